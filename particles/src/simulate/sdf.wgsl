// Distance fields. Points are measured from the field's own origin.

fn sdf_box(point: vec3f, half_extents: vec3f) -> f32 {
    let beyond = abs(point) - half_extents;
    return length(max(beyond, vec3f())) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
}

// The distance from an axis, and along it.
fn about_axis(point: vec3f, axis: vec3f) -> vec2f {
    let along = dot(point, axis);
    return vec2f(length(point - axis * along), along);
}

fn sdf_cylinder(point: vec3f, axis: vec3f, size: vec2f) -> f32 {
    let beyond = abs(about_axis(point, axis)) - size;
    return length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0.0);
}

fn sdf_segment(point: vec3f, end: vec3f) -> f32 {
    return distance(point, end * saturate(dot(point, end) / max(dot(end, end), 1e-20)));
}

// The quadratic smooth minimum, which equals `min` once the two differ by `width`.
fn smooth_min(a: f32, b: f32, width: f32) -> f32 {
    let overlap = max(width - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / max(4.0 * width, 1e-20);
}

// Outside the grid, the distance to it is added. It is the first of the assets.
fn sdf_grid(point: vec3f) -> f32 {
    let inside = within_grid(assets[0], point);
    return sample_grid(assets[0], 1u, inside).x + distance(point, inside);
}

// By central differences over `reach` each way.
fn sdf_slope(point: vec3f, reach: f32) -> vec3f {
    var gradient = vec3f();
    for (var tap = 0u; tap < 6u; tap++) {
        let toward = vec3f(vec3u(tap / 2u) == vec3u(0u, 1u, 2u)) * (f32(tap % 2u) * 2.0 - 1.0);
        gradient += toward * sdf(point + toward * reach);
    }
    return gradient / (2.0 * reach);
}

// Wide enough for f32 to resolve the difference this far from the origin.
fn usual_reach(point: vec3f) -> f32 {
    return max(1e-3, 2e-6 * length(point));
}

// Of unit length; +Y where the field is flat.
fn sdf_gradient(point: vec3f) -> vec3f {
    return unit_or(sdf_slope(point, usual_reach(point)), vec3f(0.0, 1.0, 0.0));
}

fn attract_to_sdf(point: vec3f, strength: f32, offset: f32) {
    // The explicit spring diverges once its frequency times dt passes 0.83, so a long step softens it.
    let frequency = min(sqrt(strength), 0.7 / dt);
    let gradient = sdf_gradient(point);
    let spring = (sdf(point) - offset) * frequency * frequency;
    push(-gradient * (spring + 2.0 * frequency * dot(p.velocity, gradient)));
}
