// What the hardware path's geometries share.

// The particles to draw, in order.
@group(1) @binding(3) var<storage, read> list: array<u32>;

// Outside the view.
const NOWHERE = vec4f(2.0, 2.0, 2.0, 1.0);

// What a geometry's `surface` finds at a pixel.
struct Surface {
    paint: Paint,
    uv: vec2f,
    // How much `uv` changes over the pixel.
    pixel: vec2f,
    coverage: f32,
}

fn no_vertex() -> Varyings {
    var out: Varyings;
    out.clip = NOWHERE;
    return out;
}

// From -1 to 1. Each quad has four vertices.
fn corner_of(vertex: u32) -> vec2f {
    return vec2f(vec2u(vertex, vertex >> 1u) & vec2u(1u)) * 2.0 - 1.0;
}

fn quad_of(vertex: u32, instance: u32) -> u32 {
    return instance * QUADS_IN_INSTANCE + vertex / 4u;
}

// How much two values change over a pixel.
fn rates_of(values: vec2f) -> vec2f {
    let across = dpdx(values);
    let down = dpdy(values);
    return sqrt(across * across + down * down);
}

// `place` is the pixel's in the host's depth.
fn shade(found: Surface, place: vec2u, depth: f32) -> vec4f {
    var covered = found.coverage;
    if SOFTNESS > 0.0 && view.has_depth != 0u {
        covered *= soft_edge(depth, textureLoad(scene_depth, place, 0));
    }
    return textured(found.paint, found.uv, found.pixel) * covered;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return finished(shade(surface(in), vec2u(in.clip.xy), in.clip.z));
}
