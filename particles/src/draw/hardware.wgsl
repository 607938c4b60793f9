// What the hardware path's three geometries share.

// The particles to draw, in order.
@group(1) @binding(4) var<storage, read> list: array<u32>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
    @location(2) haze: vec3f,
    @location(3) @interpolate(flat) frame: f32,
}

// Corner `index` of a square's two triangles, from -1 to 1.
fn corner_of(index: u32) -> vec2f {
    return vec2f((vec2u(0x32u, 0x2cu) >> vec2u(index)) & vec2u(1u)) * 2.0 - 1.0;
}

fn varyings(clip: vec4f, uv: vec2f, paint: Paint) -> Varyings {
    return Varyings(clip, uv, paint.color, paint.haze, paint.frame);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let across = dpdx(in.uv);
    let down = dpdy(in.uv);
    let pixel = max(sqrt(across * across + down * down), vec2f(1e-4));
    var covered = coverage(in.uv, pixel);
    if SOFTNESS > 0.0 && view.has_depth != 0u {
        covered *= soft_edge(in.clip.z, textureLoad(scene_depth, vec2u(in.clip.xy), 0));
    }
    return textured(Paint(in.color, in.haze, in.frame), in.uv, pixel) * covered;
}
