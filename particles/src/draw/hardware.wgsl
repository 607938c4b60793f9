// What the hardware path's three geometries share.

// The particles to draw, in order.
@group(1) @binding(3) var<storage, read> list: array<u32>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
    @location(2) haze: vec3f,
    @location(3) @interpolate(flat) cell: vec2f,
    @location(4) @interpolate(flat) image: vec3f,
}

// Outside the view.
const NOWHERE = Varyings(vec4f(2.0, 2.0, 2.0, 1.0), vec2f(), vec4f(), vec3f(), vec2f(), vec3f());

// From -1 to 1. Each quad has four vertices.
fn corner_of(vertex: u32) -> vec2f {
    return vec2f(vec2u(vertex, vertex >> 1u) & vec2u(1u)) * 2.0 - 1.0;
}

fn quad_of(vertex: u32, instance: u32) -> u32 {
    return instance * QUADS_IN_INSTANCE + vertex / 4u;
}

fn varyings(clip: vec4f, uv: vec2f, paint: Paint) -> Varyings {
    return Varyings(clip, uv, paint.color, paint.haze, paint.cell, paint.image);
}

// How much `uv` changes over a pixel.
fn pixel_width(uv: vec2f) -> vec2f {
    let across = dpdx(uv);
    let down = dpdy(uv);
    return max(sqrt(across * across + down * down), vec2f(1e-4));
}

fn shade(in: Varyings, pixel: vec2f) -> vec4f {
    var covered = coverage(in.uv, pixel);
    if SOFTNESS > 0.0 && view.has_depth != 0u {
        covered *= soft_edge(in.clip.z, textureLoad(scene_depth, vec2u(in.clip.xy), 0));
    }
    return textured(Paint(in.color, in.haze, in.cell, in.image), in.uv, pixel) * covered;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return shade(in, pixel_width(in.uv));
}
