// Ground-truth ambient occlusion (Jimenez et al. 2016), with XeGTAO's distance falloff.
//
// Normals come from depth, not from the G-buffer: a mapped normal that leans away from its
// triangle would see that triangle as an occluder.

override SLICES: u32 = 1u;
const STEPS = 4u;

@group(0) @binding(28) var noisy: texture_2d<f32>;
@group(0) @binding(30) var occlusion_out: texture_storage_2d<r32float, write>;

// Within 0.01 radians.
fn quick_acos(x: f32) -> f32 {
    let angle = (0.5 * PI - 0.156583 * abs(x)) * sqrt(saturate(1.0 - abs(x)));
    return select(PI - angle, angle, x >= 0.0);
}

// Cosine-weighted visibility from the view vector out to a horizon on each side, given their
// cosines, and the normal's parts across and along the view vector.
fn open_arcs(cosines: vec2f, normal: vec2f) -> f32 {
    let sines = sqrt(saturate(1.0 - cosines * cosines));
    let swept = vec2f(quick_acos(cosines.x), quick_acos(cosines.y)) - sines * cosines;
    return 0.5 * (dot(sines, sines) * normal.y + (swept.x - swept.y) * normal.x);
}

struct Probe {
    pixel: vec2i,
    position: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    inverse_radius: f32,
    // Keeps rounding from raising a sample that the border has clamped onto the pixel itself.
    least_distance: f32,
}

// The cosine, from the view vector, of the horizon that one sample raises above `lowest`.
fn horizon_cosine(probe: Probe, offset: vec2i, lowest: f32) -> f32 {
    let pixel = clamp_pixel(probe.pixel + offset);
    let delta = sample_position(pixel, max(depth_at(pixel), 1e-12)) - probe.position;
    let distance_squared = dot(delta, delta) + square(probe.least_distance);
    let nearness = inverseSqrt(distance_squared);
    // Samples snap to pixels and so leave the slice; one on the tangent plane must not count.
    let is_raised = dot(delta, probe.normal) * nearness > 0.04;
    // Full at the radius, and gone soon after.
    let weight = saturate(4.5 - 3.5 * distance_squared * nearness * probe.inverse_radius);
    return mix(lowest, dot(delta, probe.to_eye) * nearness, select(0.0, weight, is_raised));
}

// Two stratified numbers that repeat every four pixels, which the denoiser's window cancels.
fn tile_noise(pixel: vec2u) -> vec2f {
    let turn = ((((pixel.x + pixel.y) & 3u) << 2u) + (pixel.x & 3u));
    let stride = (turn * 7u) & 15u;
    let drift = f32(frame.noise_index) * vec2f(0.7548777, 0.5698403);
    return fract((vec2f(f32(turn), f32(stride)) + 0.5) / 16.0 + drift);
}

fn visibility(pixel: vec2i, depth: f32) -> f32 {
    let ray = sample_ray(pixel);
    let position = sample_position(pixel, depth);
    let metres_per_pixel = pixel_span(-position.z);
    let reach =
        clamp(frame.occlusion_radius / metres_per_pixel, 0.02 * frame.size.y, 0.15 * frame.size.y);
    let normal = normal_from_depth(pixel, depth);
    let radius = reach * metres_per_pixel;
    let probe = Probe(pixel, position, normal, normalize(-ray), 1.0 / radius, 0.003 * radius);
    let noise = tile_noise(vec2u(pixel));
    // Slices are spread evenly about the view vector, and then projected to the screen.
    let right = normalize(cross(vec3f(0.0, 1.0, 0.0), probe.to_eye));
    let up = cross(probe.to_eye, right);
    var sum = vec2f(1e-6);
    for (var slice = 0u; slice < SLICES; slice++) {
        let angle = PI * (f32(slice) + noise.x) / f32(SLICES);
        let tangent = right * cos(angle) + up * sin(angle);
        let on_screen = normalize(tangent.xy + ray.xy * tangent.z) * vec2f(1.0, -1.0);
        let in_slice =
            vec2f(dot(probe.normal, tangent), max(dot(probe.normal, probe.to_eye), 1e-4));
        let lowest = vec2f(-1.0, 1.0) * normalize(in_slice).x;
        var cosines = lowest;
        for (var step = 0u; step < STEPS; step++) {
            let share = (f32(step) + fract(noise.y + 0.618034 * f32(slice))) / f32(STEPS);
            let offset = vec2i(round(on_screen * (1.3 + share * (0.5 + 0.5 * share) * reach)));
            let found = vec2f(
                horizon_cosine(probe, offset, lowest.x),
                horizon_cosine(probe, -offset, lowest.y),
            );
            cosines = max(cosines, found);
        }
        // What `open_arcs` comes to for the lowest horizons.
        let unoccluded = in_slice.y + in_slice.x * (quick_acos(lowest.x) - 0.5 * PI);
        sum += vec2f(open_arcs(cosines, in_slice), unoccluded);
    }
    // Dividing by what the same slices see of an open plane cancels their sampling error.
    return saturate(sum.x / sum.y);
}

@compute @workgroup_size(8, 8)
fn search(@builtin(global_invocation_id) id: vec3u) {
    if outside(id, vec2u(frame.size)) {
        return;
    }
    let depth = depth_at(vec2i(id.xy));
    var visible = 1.0;
    if depth > 0.0 {
        visible = visibility(vec2i(id.xy), depth);
    }
    textureStore(occlusion_out, id.xy, vec4f(visible));
}

// Depth and visibility for the workgroup's pixels and two more on each side.
var<workgroup> tile: array<vec2f, 144>;

fn lesser(a: f32, b: f32) -> f32 {
    return select(b, a, abs(a) < abs(b));
}

// Weighted visibility, and the weight. `plane` is depth's slopes, depth, and the falloff from it.
fn tile_tap(center: i32, x: i32, y: i32, plane: vec4f) -> vec2f {
    let other = tile[center + y * 12 + x];
    let off_plane = abs(other.x - dot(plane.xyz, vec3f(f32(x), f32(y), 1.0)));
    return vec2f(other.y, 1.0) * saturate(1.0 - off_plane * plane.w);
}

// Written out, since the guards that wgpu adds to loops can stop drivers from unrolling them.
fn row_sum(center: i32, y: i32, plane: vec4f) -> vec2f {
    return 0.5 * (tile_tap(center, -2, y, plane) + tile_tap(center, 2, y, plane))
        + tile_tap(center, -1, y, plane) + tile_tap(center, 0, y, plane)
        + tile_tap(center, 1, y, plane);
}

// A 4x4 box, centred by half weights at its rim, over the pixels on this pixel's plane.
@compute @workgroup_size(8, 8)
fn denoise(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) index: u32,
) {
    for (var i = i32(index); i < 144; i += 64) {
        let pixel = clamp_pixel(vec2i(id.xy - local.xy) + vec2i(i % 12, i / 12) - 2);
        tile[i] = vec2f(depth_at(pixel), textureLoad(noisy, pixel, 0).r);
    }
    workgroupBarrier();
    let center = i32((local.y + 2u) * 12u + local.x + 2u);
    let depth = tile[center].x;
    let slopes = vec2f(
        lesser(tile[center + 1].x - depth, depth - tile[center - 1].x),
        lesser(tile[center + 12].x - depth, depth - tile[center - 12].x),
    );
    var tolerance = depth * max(0.01, 4.0 * pixel_angle());
    if is_orthographic() {
        tolerance = 4.0 * pixel_span(0.0) / (frame.far - frame.near);
    }
    let sharpness = 1.0 / (tolerance + 1e-20);
    let plane = vec4f(slopes, depth, sharpness);
    let sum = 0.5 * (row_sum(center, -2, plane) + row_sum(center, 2, plane))
        + row_sum(center, -1, plane) + row_sum(center, 0, plane) + row_sum(center, 1, plane);
    if !outside(id, vec2u(frame.size)) {
        textureStore(occlusion_out, id.xy, vec4f(sum.x / sum.y));
    }
}
