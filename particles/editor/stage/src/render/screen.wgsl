// One triangle that covers the target.

struct Pixel {
    @builtin(position) position: vec4f,
    // From the top left.
    @location(0) uv: vec2f,
}

fn clip_from_uv(uv: vec2f) -> vec2f {
    return vec2f(2.0, -2.0) * (uv - 0.5);
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Pixel {
    let uv = 2.0 * vec2f(vec2u(index & 1u, index >> 1u));
    return Pixel(vec4f(clip_from_uv(uv), 0.0, 1.0), uv);
}
