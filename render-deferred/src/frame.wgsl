// What every shader may use: the frame, its samplers, and small helpers.

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var clamped: sampler;
@group(0) @binding(2) var panoramic: sampler;

const PI = 3.14159265;
const TAU = 6.28318531;
const PLANET_RADIUS_KM = 6360.0;
// Seconds after which `frame.time` wraps. Whatever it drives must repeat in that time.
const TIME_PERIOD = 4096.0;

// The material target's alpha holds these flags, under five bits of wetness.
const FLAG_MOVING = 1u;
const FLAG_EMISSIVE = 2u;
const FLAG_PUDDLES = 4u;
// Puddles without wetness mean nothing, so that pattern marks a surface that only emits.
const FLAGS_UNLIT = FLAG_EMISSIVE | FLAG_PUDDLES;
// Over the seven bits of detail strength: the extra target holds the weights of ground layers.
const HAS_LAYER_WEIGHTS = 128u;

// The material target's green holds metalness up to this code, and translucency above it.
const MOST_METALLIC = 224.0;

// Metalness and translucency, of which a surface has only one.
fn pack_substance(substance: vec2f) -> u32 {
    let translucent = MOST_METALLIC + substance.y * (255.0 - MOST_METALLIC);
    return u32(select(substance.x * MOST_METALLIC, max(translucent, MOST_METALLIC + 1.0), substance.y > 0.0) + 0.5);
}

fn unpack_substance(code: u32) -> vec2f {
    let above = f32(code) - MOST_METALLIC;
    return select(vec2f(f32(code) / MOST_METALLIC, 0.0), vec2f(0.0, above / (255.0 - MOST_METALLIC)), above > 0.0);
}

fn square(x: f32) -> f32 {
    return x * x;
}

// 1 up to `start`, and 0 from `end`.
fn fade_out(start: f32, end: f32, x: f32) -> f32 {
    return 1.0 - smoothstep(start, end, x);
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Within what a half float can hold.
fn storable(light: vec3f) -> vec3f {
    return clamp(light, vec3f(0.0), vec3f(60000.0));
}

fn max3(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let length_squared = dot(v, v);
    return select(fallback, v * inverseSqrt(length_squared), length_squared > 1e-30);
}

fn outside(id: vec3u, size: vec2u) -> bool {
    return any(id.xy >= size);
}

fn clamp_pixel(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), vec2i(frame.size) - 1);
}

// The view-space ray through a point of the unjittered picture, one metre deep.
fn view_ray(point: vec2f) -> vec3f {
    let ndc = point * frame.texel * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    return vec3f(ndc * frame.tan_half_fov, -1.0);
}

// The ray along which the G-buffer sampled a pixel.
fn sample_ray(pixel: vec2i) -> vec3f {
    return view_ray(vec2f(pixel) + 0.5 - frame.jitter);
}

fn is_orthographic() -> bool {
    return frame.far > 0.0;
}

// Where that ray starts, which in perspective is at the camera.
fn view_origin(point: vec2f) -> vec3f {
    let ndc = point * frame.texel * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    return vec3f(ndc * frame.half_extent, 0.0);
}

// Metres along the camera's axis, for a value of the depth target.
fn view_depth(depth: f32) -> f32 {
    return select(frame.near / depth, mix(frame.far, frame.near, depth), is_orthographic());
}

// Where the G-buffer sampled a pixel, in view space.
fn sample_position(pixel: vec2i, depth: f32) -> vec3f {
    return view_origin(vec2f(pixel) + 0.5 - frame.jitter) + sample_ray(pixel) * view_depth(depth);
}

// Metres that a pixel spans at a distance.
fn pixel_span(distance: f32) -> f32 {
    return 2.0 * (frame.tan_half_fov.y * distance + frame.half_extent.y) * frame.texel.y;
}

// Radians that a pixel spans at the picture's centre.
fn pixel_angle() -> f32 {
    return max(2.0 * frame.tan_half_fov.y * frame.texel.y, 1e-9);
}

// Maps [0, 1] onto the span from a table's first texel centre to its last.
fn table_uv(unit: vec2f, size: vec2u) -> vec2f {
    return (saturate(unit) * vec2f(size - 1u) + 0.5) / vec2f(size);
}

fn uv_from_clip(clip: vec4f) -> vec2f {
    return clip.xy / max(clip.w, 1e-9) * vec2f(0.5, -0.5) + 0.5;
}

// How far a pixel's surface has moved across the picture since the last frame, in uv. The
// G-buffer stores it for moving draws; for the rest it follows from depth and the camera.
fn pixel_motion(pixel: vec2i, depth: f32, flags: u32, stored: u32) -> vec2f {
    if (flags & FLAG_MOVING) != 0u {
        return unpack2x16float(stored);
    }
    var seen = vec4f(sample_ray(pixel), depth / frame.near);
    if is_orthographic() {
        seen = vec4f(sample_position(pixel, depth), 1.0);
    }
    let homogeneous = vec4f(frame.world_from_view * seen.xyz, seen.w);
    let now = (vec2f(pixel) + 0.5 - frame.jitter) * frame.texel;
    return now - uv_from_clip(frame.previous_clip_from_relative * homogeneous);
}

// Height above sea level, allowing for the planet's curve.
fn altitude_of(relative: vec3f) -> f32 {
    let rise = dot(relative, frame.up);
    let level_squared = max(dot(relative, relative) - rise * rise, 0.0);
    return frame.altitude + rise + level_squared / (2000.0 * PLANET_RADIUS_KM);
}

// Where a point lies on the map, in metres that do not change when the world is rebased.
fn map_place(relative: vec3f) -> vec2f {
    return (frame.detail_origin + frame.detail_from_world * relative).xz;
}

// Interleaved gradient noise (Jimenez 2014), stepped each frame for TAA to average.
fn pixel_noise(pixel: vec2f) -> f32 {
    let base = fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
    return fract(base + 0.618034 * f32(frame.noise_index));
}

// Three numbers in [0, 1) by the pcg3d hash (Jarzynski and Olano 2020).
fn hash3(seed: vec3i) -> vec3f {
    var v = vec3u(seed) * 1664525u + 1013904223u;
    for (var round = 0; round < 2; round++) {
        v.x += v.y * v.z;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v ^= v >> vec3u(16u);
    }
    return vec3f(v >> vec3u(8u)) / 16777216.0;
}

// Nine bits a channel under a shared exponent.
fn pack_emission(color: vec3f) -> u32 {
    let exponent = clamp(floor(log2(max(max3(color), 1e-9))) + 1.0, -15.0, 16.0);
    let code = vec3u(min(color * exp2(9.0 - exponent) + 0.5, vec3f(511.0)));
    return code.r | (code.g << 9u) | (code.b << 18u) | (u32(exponent + 15.0) << 27u);
}

fn unpack_emission(flags: u32, packed: u32) -> vec3f {
    let code = (vec3u(packed) >> vec3u(0u, 9u, 18u)) & vec3u(511u);
    let color = vec3f(code) * exp2(f32(packed >> 27u) - 24.0);
    return select(vec3f(0.0), color, (flags & FLAG_EMISSIVE) != 0u);
}

fn rotate(quaternion: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

// Two unit vectors and `z`, at right angles (Duff et al. 2017).
fn basis_around(z: vec3f) -> mat3x3f {
    let s = select(-1.0, 1.0, z.z >= 0.0);
    let a = -1.0 / (s + z.z);
    let b = z.x * z.y * a;
    return mat3x3f(
        vec3f(1.0 + s * z.x * z.x * a, s * b, -s * z.x),
        vec3f(b, s + z.y * z.y * a, -z.y),
        z,
    );
}

// Point `i` of `count` on the golden-ratio lattice of the unit square.
fn lattice(i: u32, count: u32) -> vec2f {
    return vec2f((f32(i) + 0.5) / f32(count), fract(f32(i) * 0.618034));
}

fn spherical(cos_polar: f32, turns: f32) -> vec3f {
    let sin_polar = sqrt(max(1.0 - cos_polar * cos_polar, 0.0));
    return vec3f(sin_polar * cos(TAU * turns), sin_polar * sin(TAU * turns), cos_polar);
}

// The Henyey-Greenstein phase function.
fn phase_forward(cos_angle: f32, g: f32) -> f32 {
    let d = 1.0 + g * g - 2.0 * g * cos_angle;
    return (1.0 - g * g) / (4.0 * PI * d * sqrt(d));
}
