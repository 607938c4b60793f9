// Blends the sums of a view's only run into the host's target.

@group(1) @binding(0) var<storage, read> sums: array<vec4u>;
@group(1) @binding(1) var<storage, read> carries: array<Carries>;

struct Corner {
    @builtin(position) clip: vec4f,
    // In the view's pixels, wherever the host's viewport lies in its target.
    @location(0) place: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Corner {
    let clip = vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0;
    return Corner(vec4f(clip, 0.0, 1.0), (vec2f(0.5, -0.5) * clip + 0.5) * view.size);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let pixel = vec2u(min(in.place, view.size - 0.5));
    let medium = medium_at(pixel.y * u32(view.size.x) + pixel.x);
    if all(medium == vec4f()) {
        discard;
    }
    return color_of(medium);
}
