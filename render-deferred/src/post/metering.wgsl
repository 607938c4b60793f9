// Metering from a centre-weighted histogram, in one workgroup.

@group(0) @binding(3) var depth_target: texture_depth_2d;
@group(0) @binding(8) var surfaces: texture_2d<u32>;
@group(0) @binding(28) var picture: texture_2d<f32>;
@group(0) @binding(30) var<storage, read_write> state: vec4f;

const BINS = 256u;
// The histogram's span, in stops.
const DARKEST = -14.0;
const BRIGHTEST = 8.0;
// Samples along each side for each of 16x16 threads.
const SAMPLES = 5u;

var<workgroup> histogram: array<atomic<u32>, BINS>;

// Below daylight the eye makes up only three quarters of each stop, so night looks like night.
fn exposure_stops(luminance_stops: f32) -> f32 {
    let stops = clamp(luminance_stops, -11.0, BRIGHTEST);
    return log2(0.22) - stops - 0.24 * max(-2.0 - stops, 0.0);
}

// A meter takes all that it sees for grey, and so would make snow grey. What is white is therefore
// counted as the grey card that would lie in its place.
fn metered_light(pixel: vec2u) -> f32 {
    const GREY_CARD = 0.13;
    let light = luminance(textureLoad(picture, pixel, 0).rgb);
    let albedo = unpack_albedo(textureLoad(surfaces, pixel, 0).y);
    let least = min(albedo.r, min(albedo.g, albedo.b));
    let whiteness = smoothstep(0.35, 0.75, least) * f32(textureLoad(depth_target, pixel, 0) > 0.0);
    return light * mix(1.0, GREY_CARD / max(least, GREY_CARD), whiteness);
}

// The mean between two percentiles, which ignores deep shadow, glints and the sun.
fn trimmed_mean() -> f32 {
    var total = 0.0;
    for (var bin = 1u; bin < BINS; bin++) {
        total += f32(atomicLoad(&histogram[bin]));
    }
    var below = 0.0;
    var sum = vec2f(DARKEST, 1.0) * 1e-6;
    for (var bin = 1u; bin < BINS; bin++) {
        let above = below + f32(atomicLoad(&histogram[bin]));
        let kept = max(min(above, 0.95 * total) - max(below, 0.3 * total), 0.0);
        sum += vec2f(mix(DARKEST, BRIGHTEST, (f32(bin) + 0.5) / f32(BINS)), 1.0) * kept;
        below = above;
    }
    return sum.x / sum.y;
}

@compute @workgroup_size(16, 16)
fn meter(@builtin(local_invocation_id) id: vec3u) {
    // There is one thread for each bin.
    atomicStore(&histogram[id.y * 16u + id.x], 0u);
    workgroupBarrier();
    for (var i = 0u; i < SAMPLES * SAMPLES; i++) {
        let uv = (vec2f(id.xy + 16u * vec2u(i % SAMPLES, i / SAMPLES)) + 0.5) / f32(16u * SAMPLES);
        let stops = log2(max(metered_light(vec2u(uv * frame.size)), 1e-9));
        // The first bin takes what is black, and is not counted.
        let bin = u32(saturate((stops - DARKEST) / (BRIGHTEST - DARKEST)) * f32(BINS));
        atomicAdd(&histogram[min(bin, BINS - 1u)], u32(16.0 - 16.0 * distance(uv, vec2f(0.5))));
    }
    workgroupBarrier();
    if all(id.xy == vec2u(0u)) {
        let wanted = exposure_stops(trimmed_mean());
        let is_easing = frame.has_history != 0u && state.y != 0.0;
        let lag = select(0.0, exp(-1.5 * frame.delta_time), is_easing);
        state = vec4f(mix(wanted, state.x, lag), 1.0, 0.0, 0.0);
    }
}
