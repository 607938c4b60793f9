// Temporal anti-aliasing (Karis 2014) with variance clipping (Salvi 2016).

@group(0) @binding(28) var lit: texture_2d<f32>;
// Alpha counts the frames gathered, and is negative on and beside moving draws.
@group(0) @binding(29) var history: texture_2d<f32>;
@group(0) @binding(30) var history_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(31) var resolved_out: texture_storage_2d<rgba16float, write>;

// Blending happens in a compressed YCoCg, so that one glint cannot outweigh many frames.
fn compress(color: vec3f) -> vec3f {
    let c = storable(color) * frame.estimated_exposure * 0.5;
    let ycocg =
        vec3f(0.25 * (c.r + c.b) + 0.5 * c.g, 0.5 * (c.r - c.b), 0.5 * c.g - 0.25 * (c.r + c.b));
    return ycocg / (1.0 + ycocg.x);
}

fn expand(compressed: vec3f) -> vec3f {
    let c = compressed / (max(1.0 - compressed.x, 1e-6) * frame.estimated_exposure * 0.5);
    return storable(vec3f(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z));
}

fn history_tap(x: f32, y: f32, weight: f32) -> vec4f {
    return vec4f(textureSampleLevel(history, clamped, vec2f(x, y) * frame.texel, 0.0).rgb, 1.0)
        * weight;
}

// Catmull-Rom in five bilinear taps, without the corners (Jimenez 2016).
fn sharp_history(point: vec2f) -> vec3f {
    let base = floor(point - 0.5) + 0.5;
    let f = point - base;
    let before = f * (f * (1.0 - 0.5 * f) - 0.5);
    let after = f * f * (0.5 * f - 0.5);
    let inner = 1.0 - before - after;
    let middle = base + f * (0.5 + f * (2.0 - 1.5 * f)) / inner;
    let sum = history_tap(middle.x, middle.y, inner.x * inner.y)
        + history_tap(base.x - 1.0, middle.y, before.x * inner.y)
        + history_tap(base.x + 2.0, middle.y, after.x * inner.y)
        + history_tap(middle.x, base.y - 1.0, inner.x * before.y)
        + history_tap(middle.x, base.y + 2.0, inner.x * after.y);
    return sum.rgb / sum.a;
}

struct Neighbourhood {
    mean: vec3f,
    deviation: vec3f,
    low: vec3f,
    high: vec3f,
    // An edge moves with whatever is in front.
    nearest: vec2i,
    nearest_depth: f32,
}

fn neighbourhood(pixel: vec2i) -> Neighbourhood {
    var around =
        Neighbourhood(vec3f(0.0), vec3f(0.0), vec3f(9.0), vec3f(-9.0), pixel, depth_at(pixel));
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let at = clamp_pixel(pixel + vec2i(x, y));
            let color = compress(textureLoad(lit, at, 0).rgb);
            around.mean += color / 9.0;
            around.deviation += color * color / 9.0;
            around.low = min(around.low, color);
            around.high = max(around.high, color);
            let depth = depth_at(at);
            if depth > around.nearest_depth {
                around.nearest = at;
                around.nearest_depth = depth;
            }
        }
    }
    around.deviation = sqrt(max(around.deviation - around.mean * around.mean, vec3f(0.0)));
    return around;
}

@compute @workgroup_size(8, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    if outside(id, vec2u(frame.size)) {
        return;
    }
    let pixel = vec2i(id.xy);
    let around = neighbourhood(pixel);
    let flags = textureLoad(material_target, around.nearest, 0).a;
    let is_moving = (flags & FLAG_MOVING) != 0u;
    let stored = textureLoad(extra_target, around.nearest, 0).x;
    let motion = pixel_motion(around.nearest, around.nearest_depth, flags, stored) * frame.size;
    let before = vec2f(pixel) + 0.5 - motion;
    let gathered = textureLoad(history, clamp_pixel(vec2i(before)), 0).a;

    // Ground that a moving draw has just uncovered starts afresh: on busy texture, clipping
    // alone would leave a ghost.
    let is_uncovered = gathered < 0.0 && !is_moving;
    let is_on_screen = all(before >= vec2f(0.0)) && all(before <= frame.size);
    let is_valid = frame.has_history != 0u && is_on_screen && !is_uncovered;
    // Resampling blurs, so a moving picture keeps fewer frames and is clipped harder.
    let speed = saturate(length(motion) * 0.5);
    let count = select(1.0, min(abs(gathered) + 1.0, mix(32.0, 8.0, speed)), is_valid);

    var color = compress(textureLoad(lit, pixel, 0).rgb);
    if is_valid {
        let spread = around.deviation * mix(3.0, 1.1, speed);
        // At rest, a glint that this frame's samples have missed stays in the history.
        let slack = vec3f((around.high.x - around.low.x) * 0.5 * (1.0 - speed), 0.0, 0.0);
        let low = max(around.low, around.mean - spread);
        let high = min(around.high, around.mean + spread) + slack;
        let past = min(max(compress(sharp_history(before)), min(low, color)), max(high, color));
        // Among glints, one sample says too little about its pixel.
        color = mix(color, around.mean, 0.55 * smoothstep(0.04, 0.2, around.deviation.x));
        color = mix(past, color, 1.0 / count);
    }
    let result = expand(color);
    textureStore(history_out, pixel, vec4f(result, select(count, -count, is_moving)));
    textureStore(resolved_out, pixel, vec4f(result, 1.0));
}
