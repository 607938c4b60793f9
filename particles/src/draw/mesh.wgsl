// A mesh for each particle.

struct Vertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
}

// The triangles from far to near, seen through each cell of a grid on a cube's +X, +Y and +Z faces.
struct Orders {
    cells: u32,
    triangles: u32,
    indices: array<u32>,
}

// Three for each triangle.
@group(1) @binding(4) var<storage, read> vertices: array<Vertex>;
@group(1) @binding(5) var<storage, read> orders: Orders;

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

// The nth triangle to draw, for a camera in this direction from the mesh, in its own axes.
fn triangle_at(nth: u32, to_camera: vec3f) -> u32 {
    let size = abs(to_camera);
    var face = 0u;
    var along = to_camera;
    if size.y > size.x && size.y >= size.z {
        face = 1u;
        along = to_camera.yzx;
    } else if size.z > size.x {
        face = 2u;
        along = to_camera.zxy;
    }
    let cell = min(vec2u((0.5 * along.yz / along.x + 0.5) * f32(orders.cells)), vec2u(orders.cells - 1u));
    let order = (face * orders.cells + cell.y) * orders.cells + cell.x;
    return orders.indices[order * orders.triangles + select(nth, orders.triangles - 1u - nth, along.x < 0.0)];
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    load_for_drawing(list[instance]);
    let turn = orientation();
    let first = 3u * triangle_at(index / 3u, -view_ray(p.position - view.camera) * turn);
    let corner = vertices[first + select(index % 3u, 2u - index % 3u, view.mirrored != 0u)];
    let place = p.position - view.camera + turn * corner.position * max(p.size, 0.0);
    let light = view.ambient + view.light_color * max(dot(turn * corner.normal, view.light_direction), 0.0);
    let uv = vec2f(2.0 * corner.u - 1.0, 1.0 - 2.0 * corner.v);
    return varyings(view.clip_from_relative * vec4f(place, 1.0), uv, paint(place, light));
}
