// One triangle over the whole view.

struct Screen {
    @builtin(position) clip: vec4f,
    // In the view's pixels, wherever the host's viewport lies in its target.
    @location(0) place: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Screen {
    let clip = vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0;
    return Screen(vec4f(clip, 0.0, 1.0), (vec2f(0.5, -0.5) * clip + 0.5) * view.size);
}

fn pixel_of(in: Screen) -> vec2u {
    return vec2u(min(in.place, view.size - 0.5));
}
