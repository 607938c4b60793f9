// A strip through each emitter's particles, which `list` holds from the newest to the oldest.

@group(1) @binding(4) var<storage, read> listed: Arguments;

fn coverage(uv: vec2f, pixel: vec2f) -> f32 {
    return axis_coverage(uv, pixel).x;
}

fn same_emitter(a: u32, b: u32) -> bool {
    return list[a] / layer.capacity == list[b] / layer.capacity;
}

// The position of a neighbour in the list, or of the point itself at the ribbon's end.
fn neighbour(point: u32, other: u32) -> vec3f {
    let chosen = select(point, other, other < listed.count && same_emitter(point, min(other, listed.count - 1u)));
    return bitcast<vec3f>(particles[list[chosen] * PARTICLE_QUADS].xyz);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let segment = quad_of(index, instance);
    if segment + 1u >= listed.count || !same_emitter(segment, segment + 1u) {
        return NOWHERE;
    }
    let corner = corner_of(index);
    let point = segment + u32(corner.y > 0.0);
    load_for_drawing(list[point]);
    let center = p.position - view.camera;
    let tangent = neighbour(point, point + 1u) - neighbour(point, point - 1u);
    let toward = select(view_ray(center), FACING_AXIS, FACING == AXIS);
    let side = unit_or(cross(toward, tangent), view.right);

    // No thinner than a pixel; a thinner ribbon is fainter instead.
    let pixel = max((view.clip_from_relative * vec4f(center, 1.0)).w, 1e-6) / view.focal;
    let width = max(p.size, pixel);
    var color = paint(center, scattered_light(center));
    color.color *= max(p.size, 0.0) / width;
    let u = corner.x * (1.0 + 2.0 * view.margin * pixel / width);
    let clip = view.clip_from_relative * vec4f(center + side * (0.5 * width * u), 1.0);
    return varyings(clip, vec2f(u, 1.0 - 2.0 * life()), color);
}
