// A mesh for each particle.

struct Vertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
}

// Three for each triangle.
@group(1) @binding(5) var<storage, read> vertices: array<Vertex>;

fn coverage(uv: vec2f, pixel: vec2f) -> f32 {
    return 1.0;
}

fn orientation() -> mat3x3f {
    let turn = vec2f(cos(p.rotation), sin(p.rotation));
    let spin = mat3x3f(vec3f(turn.x, 0.0, -turn.y), vec3f(0.0, 1.0, 0.0), vec3f(turn.y, 0.0, turn.x));
    if FACING == CAMERA {
        let own = turn_up_to(random_direction(TUMBLE_CHANNELS, -1.0));
        return own * spin * transpose(own);
    }
    return turn_up_to(select(FACING_AXIS, unit_or(p.velocity, FACING_AXIS), FACING == VELOCITY)) * spin;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    load_for_drawing(list[instance]);
    let corner = vertices[index];
    let turn = orientation();
    let place = p.position - view.camera + turn * corner.position * max(p.size, 0.0);
    let light = view.ambient + view.light_color * max(dot(turn * corner.normal, view.light_direction), 0.0);
    let uv = vec2f(2.0 * corner.u - 1.0, 1.0 - 2.0 * corner.v);
    return varyings(view.clip_from_relative * vec4f(place, 1.0), uv, paint(place, light));
}
