// A local layer.
//
// Its particles are stored in the world like any others, and each step begins by carrying them as the
// emitter has moved. So colliders, children, sorting and drawing need know nothing of it. For the
// rest of the step the emitter counts as standing still where it ends.
//
// The frame's parameters are the origin from which they are carried, with a flag; three columns of the
// change of axes less the identity, which keeps a small change exact; and the emitter's turn as a
// quaternion, times its scale.

fn is_carried() -> bool {
    return parameter_bits(FRAME_PARAMETER).w != 0u;
}

fn emitter_turn() -> vec4f {
    return normalize(parameter(FRAME_PARAMETER + 4u));
}

fn emitter_scale() -> f32 {
    return length(parameter(FRAME_PARAMETER + 4u));
}

fn from_axes(vector: vec3f) -> vec3f {
    return rotated(emitter_turn(), vector) * emitter_scale();
}

fn to_own_turn(vector: vec3f) -> vec3f {
    return rotated(emitter_turn() * vec4f(1.0, 1.0, 1.0, -1.0), vector);
}

fn to_axes(vector: vec3f) -> vec3f {
    return to_own_turn(vector) / emitter_scale();
}

fn take_turn() {
    p.turn = parameter(FRAME_PARAMETER + 4u);
}

fn change_of(vector: vec3f) -> vec3f {
    let first = FRAME_PARAMETER + 1u;
    return mat3x3f(parameter(first).xyz, parameter(first + 1u).xyz, parameter(first + 2u).xyz) * vector;
}

fn carried(point: vec3f) -> vec3f {
    let last_origin = parameter(FRAME_PARAMETER).xyz;
    let offset = point - last_origin;
    return moved(select(emitter.origin + offset, point, last_origin == emitter.origin), change_of(offset));
}

fn carry(particle: u32) {
    take_turn();
    p.position = carried(p.position);
    p.velocity += change_of(p.velocity);
    if p.stuck {
        p.velocity = unit_or(p.velocity, vec3f());
    }
    if layer.trail_quad != 0u {
        for (var quad = layer.trail_quad; quad < PARTICLE_QUADS; quad += layer.trail_point_quads) {
            let point = particles[particle * PARTICLE_QUADS + quad];
            particles[particle * PARTICLE_QUADS + quad] = vec4u(bitcast<vec3u>(carried(bitcast<vec3f>(point.xyz))), point.w);
        }
    }
}
