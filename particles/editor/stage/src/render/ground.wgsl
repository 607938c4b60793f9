// A matte floor at y = 0, seen from above it.

struct Ground {
    // From clip x and y, with a z of 1, to a ray that goes one metre deeper into the view.
    ray_from_clip: mat3x3f,
    // The light that falls on the floor.
    light: vec3f,
    eye_height: f32,
    sky: vec3f,
    near_plane: f32,
    eye_xz: vec2f,
    // 1 with lines, and 0 without.
    grid: f32,
}

@group(0) @binding(0) var<uniform> ground: Ground;

const ALBEDO = vec3f(0.018, 0.019, 0.023);
// The sine of the angle under which the floor fades into the sky, so that there is no hard horizon.
const HAZE = 0.3;

// How much of the sky's light the floor shows, so that it is bright by day.
const SKY_SHARE = 0.45;
// What a line adds to the floor, at night, and the share that it takes from it by day.
const LINE_GLOW = 0.025;
const LINE_SHADE = 0.35;

// The cover of lines one pixel wide, which fade out before they crowd.
fn lines(place: vec2f) -> f32 {
    let pixel = fwidth(place);
    let cover = saturate(1.0 - abs(place - round(place)) / pixel) * saturate(1.0 - 5.0 * pixel);
    return max(cover.x, cover.y);
}

struct Surface {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn floor_surface(pixel: Pixel) -> Surface {
    let ray = ground.ray_from_clip * vec3f(clip_from_uv(pixel.uv), 1.0);
    let place = ground.eye_xz + ray.xz * ground.eye_height / max(-ray.y, 1e-6);
    let line = ground.grid * (lines(place) + lines(place / 10.0));
    if ray.y >= 0.0 || ground.eye_height <= 0.0 {
        discard;
    }
    let floor = ALBEDO * ground.light + SKY_SHARE * ground.sky * (1.0 - LINE_SHADE * line) + LINE_GLOW * line;
    let color = mix(ground.sky, floor, smoothstep(0.0, HAZE, -normalize(ray).y));
    return Surface(vec4f(color, 1.0), saturate(ground.near_plane * -ray.y / ground.eye_height));
}
