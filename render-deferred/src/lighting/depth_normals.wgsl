// The normals of the triangles themselves, in view space, from the depth target.

fn clamped_depth(pixel: vec2i) -> f32 {
    return depth_at(clamp_pixel(pixel));
}

// Depth's change over one pixel, from the side that lies on the same plane. On a plane,
// reversed depth is linear across the screen.
fn depth_slope(pixel: vec2i, depth: f32, axis: vec2i) -> f32 {
    let ahead = vec2f(clamped_depth(pixel + axis), clamped_depth(pixel + 2 * axis));
    let behind = vec2f(clamped_depth(pixel - axis), clamped_depth(pixel - 2 * axis));
    let bends = abs(2.0 * vec2f(ahead.x, behind.x) - vec2f(ahead.y, behind.y) - depth);
    let has_ahead = all(pixel + 2 * axis < vec2i(frame.size));
    let has_behind = all(pixel - 2 * axis >= vec2i(0));
    return select(
        depth - behind.x,
        ahead.x - depth,
        has_ahead && (bends.x < bends.y || !has_behind),
    );
}

// The plane of those slopes, in closed form, which stays exact at any distance.
fn normal_from_depth(pixel: vec2i, depth: f32) -> vec3f {
    let slopes =
        vec2f(depth_slope(pixel, depth, vec2i(1, 0)), -depth_slope(pixel, depth, vec2i(0, 1)));
    if is_orthographic() {
        return normalize(vec3f(-slopes * (frame.far - frame.near) / pixel_span(0.0), 1.0));
    }
    let tilt = slopes / (depth * pixel_angle());
    return normalize(vec3f(-tilt, 1.0 - dot(tilt, sample_ray(pixel).xy)));
}
