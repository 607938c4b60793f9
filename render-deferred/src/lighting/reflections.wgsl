// Screen-space reflections: a march through depth, coloured from the last frame's picture.
//
// Reversed depth is linear across the screen, so the ray is a straight line in pixel and depth
// (McGuire and Mara 2014).

override REFLECTION_STEPS: u32;

@group(0) @binding(29) var last_picture: texture_2d<f32>;

// Pixel coordinates and depth of a homogeneous point in view space.
fn project(point: vec4f) -> vec3f {
    let ndc = point.xy / (-point.z * frame.tan_half_fov);
    return vec3f(
        (ndc * vec2f(0.5, -0.5) + 0.5) * frame.size + frame.jitter,
        point.w * frame.near / -point.z,
    );
}

fn depth_under(point: vec3f) -> f32 {
    return depth_at(clamp_pixel(vec2i(point.xy)));
}

// The colour at a pixel, and a weight that fades towards the picture's edge.
fn last_color(point: vec3f) -> vec4f {
    let pixel = vec2i(point.xy);
    let motion = pixel_motion(clamp_pixel(pixel), depth_under(point), 0u, 0u);
    let uv = (point.xy - frame.jitter) * frame.texel - motion;
    let margin = min(uv, 1.0 - uv);
    let color = textureSampleLevel(last_picture, clamped, uv, 0.0).rgb;
    return vec4f(color, saturate(min(margin.x, margin.y) * 20.0));
}

// Rings of rain break up a thing's image, more the further it is from the water, so that it does not stand alone
// in some puddle. The land far off is wide enough to show through them.
fn through_rings(travel: f32) -> f32 {
    return mix(1.0 / (1.0 + square(square(0.7 * frame.rain * travel))), 1.0, smoothstep(20.0, 60.0, travel));
}

// What a mirror ray sees, and how far to trust it.
fn traced_reflection(position: vec3f, direction: vec3f, noise: f32) -> vec4f {
    let origin = position * frame.world_from_view;
    let ray = direction * frame.world_from_view;
    // What lies back towards the camera is seldom on the screen.
    let is_ahead = smoothstep(0.05, 0.25, -ray.z) * f32(frame.has_history);
    if is_ahead == 0.0 || is_orthographic() {
        return vec4f(0.0);
    }
    let start = project(vec4f(origin, 1.0)) * vec3f(1.0, 1.0, 1.002);
    let span = project(vec4f(ray, 0.0)) - start;
    let to_edges = select(start.xy, frame.size - start.xy, span.xy > vec2f(0.0))
        / max(abs(span.xy), vec2f(1e-6));
    let limit = min(1.0, min(to_edges.x, to_edges.y));
    var clear = 0.0;
    for (var step = 0u; step < REFLECTION_STEPS; step++) {
        let share = (f32(step) + noise) / f32(REFLECTION_STEPS);
        let reached = limit * (0.01 + 0.99 * share * sqrt(share));
        var blocked = reached;
        if depth_under(start + span * blocked) <= start.z + span.z * blocked {
            clear = blocked;
            continue;
        }
        for (var halving = 0; halving < 3; halving++) {
            let middle = 0.5 * (clear + blocked);
            let is_blocked = depth_under(start + span * middle) > start.z + span.z * middle;
            blocked = select(blocked, middle, is_blocked);
            clear = select(middle, clear, is_blocked);
        }
        // A ray that passes well behind something has not hit it.
        let point = start + span * blocked;
        if depth_under(point) < (start.z + span.z * clear) * 1.03 {
            let travel = abs(frame.near / max(point.z, 1e-9) + origin.z) / -ray.z;
            return last_color(point) * vec4f(1.0, 1.0, 1.0, is_ahead * through_rings(travel));
        }
        clear = reached;
    }
    // Unblocked, it sees the sky, with its clouds, where its direction meets the screen.
    let end = start + span;
    let is_sky = limit == 1.0 && depth_under(end) < 0.02 * start.z;
    return last_color(start + span * limit) * vec4f(1.0, 1.0, 1.0, is_ahead * f32(is_sky));
}
