// A matte floor at y = 0, seen from above it.

struct Ground {
    // From clip x and y, with a z of 1, to a ray that goes one metre deeper into the view.
    ray_from_clip: mat3x3f,
    // The light that falls on the floor.
    light: vec3f,
    eye_height: f32,
    sky: vec3f,
    near_plane: f32,
}

@group(0) @binding(0) var<uniform> ground: Ground;

const ALBEDO = vec3f(0.018, 0.019, 0.023);
// The sine of the angle under which the floor fades into the sky, so that there is no hard horizon.
const HAZE = 0.3;

struct Surface {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn floor_surface(pixel: Pixel) -> Surface {
    let ray = ground.ray_from_clip * vec3f(clip_from_uv(pixel.uv), 1.0);
    if ray.y >= 0.0 || ground.eye_height <= 0.0 {
        discard;
    }
    let color = mix(ground.sky, ALBEDO * ground.light, smoothstep(0.0, HAZE, -normalize(ray).y));
    return Surface(vec4f(color, 1.0), saturate(ground.near_plane * -ray.y / ground.eye_height));
}
