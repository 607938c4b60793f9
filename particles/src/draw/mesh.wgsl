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
    let turn = mesh_orientation();
    let stretch = vec3f(1.0, max(p.aspect, 0.0), 1.0);
    var triangle = index / 3u;
    if BLEND != OPAQUE {
        triangle = triangle_at(triangle, (-view_ray(p.position - view.camera) * turn) * stretch);
    }
    let corner = vertices[3u * triangle + select(index % 3u, 2u - index % 3u, view.mirrored != 0u)];
    let offset = (corner.position - vec3f(PIVOT, 0.0)) * stretch * max(p.size, 0.0);
    let place = p.position - view.camera + turn * offset;
    // Stretching a surface along one axis turns its normals towards the other two.
    let normal = turn * select(unit_or(corner.normal * stretch.yxy, corner.normal), corner.normal, p.aspect == 1.0);
    let uv = vec2f(2.0 * corner.u - 1.0, 1.0 - 2.0 * corner.v);
    let painted = paint(place, p.color, particle_light(place, normal, 0.0));
    return varyings(view.clip_from_relative * vec4f(place, 1.0), uv, painted, place, normal);
}
