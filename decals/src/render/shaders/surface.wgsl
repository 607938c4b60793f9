// Reading the host's G-buffer.

@group(2) @binding(0) var host_depth: HostTexture;
@group(2) @binding(1) var host_normal: HostTexture;
@group(2) @binding(2) var host_receivers: ReceiverTexture;

// The surface in a pixel, in local space.
struct Surface {
    position: vec3<f32>,
    // To the same plane one pixel to the right, and one down.
    across: vec3<f32>,
    down: vec3<f32>,
    // Of the geometry itself, and as the host shades it.
    face: vec3<f32>,
    normal: vec3<f32>,
}

// Where a texture has one sample, this is its mip level.
fn host_sample() -> i32 {
    return select(0, i32(frame.sample), MULTISAMPLED);
}

fn load_depth(pixel: vec2<i32>) -> f32 {
    // Beyond the view there is no surface to continue, so any far-fetched value will do.
    if any(vec2<u32>(pixel) >= frame.size) {
        return -9.0 * f32(pixel.x + pixel.y + 9);
    }
    return textureLoad(host_depth, pixel, host_sample()).r;
}

// The decal masks that a pixel accepts: none for the sky.
fn load_receiver(pixel: vec2<i32>, depth: f32) -> u32 {
    if depth < 0.0 || depth > 1.0 || depth == select(1.0, 0.0, REVERSED_DEPTH) {
        return 0u;
    }
    if !HAS_RECEIVERS {
        return ~0u;
    }
    let value = textureLoad(host_receivers, pixel, host_sample())[RECEIVER_CHANNEL];
    if RECEIVER_BITS {
        return u32(value);
    }
    return select(0u, ~0u, f32(value) > 0.5);
}

fn load_normal(pixel: vec2<i32>) -> vec3<f32> {
    var normal = textureLoad(host_normal, pixel, host_sample()).xyz;
    if UNSIGNED {
        normal = normal * 2.0 - 1.0;
    }
    if OCTAHEDRAL {
        // Cigolle et al., "A Survey of Efficient Representations for Independent Unit Vectors".
        let z = 1.0 - abs(normal.x) - abs(normal.y);
        let fold = max(-z, 0.0);
        normal = vec3(normal.xy - select(vec2(-fold), vec2(fold), normal.xy >= vec2(0.0)), z);
    }
    if VIEW_SPACE {
        normal = frame.world_from_view * normal;
    }
    return normal;
}

fn unproject(pixel: vec2<i32>, depth: f32) -> vec4<f32> {
    let uv = (vec2<f32>(pixel) + 0.5) / vec2<f32>(frame.size);
    return frame.local_from_clip * vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, depth, 1.0);
}

// The change of depth over one `step`, and 1 if that can be trusted.
//
// Across a plane, depth is linear in screen space. Of the runs of three pixels that hold this one,
// the straightest therefore lies on its own surface. A plain difference would straddle depth edges
// and leave a line of the wrong mip level there.
fn depth_slope(pixel: vec2<i32>, step: vec2<i32>, depth: f32, tolerance: f32) -> vec2<f32> {
    let ahead = load_depth(pixel + step);
    let behind = load_depth(pixel - step);
    let rise = ahead - depth;
    let fall = depth - behind;
    // Each is a slope and how far its run is from straight.
    var best = vec2((rise + fall) / 2.0, abs(rise - fall));
    let forward = vec2(rise, abs(load_depth(pixel + 2 * step) - ahead - rise));
    let backward = vec2(fall, abs(behind - load_depth(pixel - 2 * step) - fall));
    best = select(best, forward, forward.y < best.y);
    best = select(best, backward, backward.y < best.y);
    // On something under three pixels wide, no run is straight. Take it to face the camera.
    return select(vec2(0.0), vec2(best.x, 1.0), best.y <= 0.5 * abs(best.x) + tolerance);
}

fn unit_or(vector: vec3<f32>, fallback: vec3<f32>) -> vec3<f32> {
    let square = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(square), square > 1e-30);
}

fn load_surface(pixel: vec2<i32>, depth: f32) -> Surface {
    let point = unproject(pixel, depth);
    let step = vec2(2.0, -2.0) / vec2<f32>(frame.size);
    let m = frame.local_from_clip;
    var surface: Surface;
    surface.position = point.xyz / point.w;
    // How the position moves with each coordinate: the quotient rule, for the division by w.
    let by_x = (m[0].xyz - surface.position * m[0].w) / point.w * step.x;
    let by_y = (m[1].xyz - surface.position * m[1].w) / point.w * step.y;
    let by_depth = (m[2].xyz - surface.position * m[2].w) / point.w;

    // A kink no deeper than a pixel is wide is no edge, and nor is the rounding of depth.
    let tolerance = length(by_x) / length(by_depth) + 3e-7 * depth;
    let slope_x = depth_slope(pixel, vec2(1, 0), depth, tolerance);
    let slope_y = depth_slope(pixel, vec2(0, 1), depth, tolerance);
    surface.across = by_x + by_depth * slope_x.x;
    surface.down = by_y + by_depth * slope_y.x;
    let nearer = select(-by_depth, by_depth, REVERSED_DEPTH);
    let face = unit_or(cross(surface.down, surface.across), vec3(0.0, 1.0, 0.0));
    surface.face = select(-face, face, dot(face, nearer) >= 0.0);
    surface.normal = surface.face;
    if HAS_NORMALS {
        surface.normal = unit_or(load_normal(pixel), surface.face);
        surface.face = select(surface.normal, surface.face, slope_x.y * slope_y.y > 0.0);
    }
    return surface;
}
