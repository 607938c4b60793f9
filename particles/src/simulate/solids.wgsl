// Where a segment first meets a box or a capsule, and how far a moving one goes near a point.

// `offset` is from where its centre ends the step. `turn` is an axis and an angle.
fn box_drift(offset: vec3f, travel: vec3f, turn: vec4f) -> vec3f {
    let arm = offset + travel;
    return travel + select(vec3f(), turned(arm, turn.xyz, turn.w) - arm, turn.w != 0.0);
}

fn sweep_box(a: vec3f, b: vec3f, center: vec3f, axes: mat3x3f, half_extents: vec3f) -> Hit {
    if all(half_extents == vec3f()) {
        return MISS;
    }
    // A particle on a box of no thickness must still be on one side of it.
    let half = max(half_extents, vec3f(2.0 * skin(a)));
    let start = (a - center) * axes;
    let way = (b - a) * axes;
    let beyond = abs(start) - half;
    let depth = max(beyond.x, max(beyond.y, beyond.z));
    if depth <= skin(a) {
        // Out by the nearest face.
        let face = first_of(beyond == vec3f(depth));
        let outwards = face * select(-1.0, 1.0, dot(start, face) >= 0.0);
        if dot(way, outwards) >= 0.0 && any(abs(start + way) >= half) {
            return MISS;
        }
        return Hit(0.0, onto_surface(a, depth, axes * outwards), axes * outwards);
    }
    // The slab test of Kay and Kajiya (1986).
    let per_way = 1.0 / select(way, vec3f(1e-20), abs(way) < vec3f(1e-20));
    let enter = -start * per_way - half * abs(per_way);
    let leave = -start * per_way + half * abs(per_way);
    let t = max(enter.x, max(enter.y, enter.z));
    if t < 0.0 || t > min(min(leave.x, leave.y), min(leave.z, 1.0)) {
        return MISS;
    }
    return Hit(t, a + (b - a) * t, axes * (first_of(enter == vec3f(t)) * -sign(per_way)));
}

// The first axis that is `chosen`.
fn first_of(chosen: vec3<bool>) -> vec3f {
    return vec3f(vec3(chosen.x, chosen.y && !chosen.x, !chosen.x && !chosen.y));
}

// The share of the way from `first` to `second` that is nearest to `point`.
fn share_along(point: vec3f, first: vec3f, second: vec3f) -> f32 {
    return saturate(dot(point - first, second - first) / max(dot(second - first, second - first), 1e-20));
}

fn capsule_drift(point: vec3f, first: vec3f, second: vec3f, first_travel: vec3f, second_travel: vec3f) -> vec3f {
    return mix(first_travel, second_travel, share_along(point, first - first_travel, second - second_travel));
}

// A capsule is met where one of the balls along its axis is.
fn sweep_capsule(a: vec3f, b: vec3f, first: vec3f, second: vec3f, radius: f32) -> Hit {
    let nearest = mix(first, second, share_along(a, first, second));
    let clearance = distance(a, nearest) - radius;
    if radius <= 0.0 || clearance > distance(a, b) {
        return MISS;
    }
    if clearance <= skin(a) {
        let normal = unit_or(a - nearest, vec3f(0.0, 1.0, 0.0));
        let ends_inside = distance(b, mix(first, second, share_along(b, first, second))) < radius;
        if dot(b - a, normal) >= 0.0 && !ends_inside {
            return MISS;
        }
        return Hit(0.0, onto_surface(a, clearance, normal), normal);
    }
    // Where it enters the endless cylinder tells which ball. One that starts in it can only meet an end.
    let axis = unit_or(second - first, vec3f(0.0, 1.0, 0.0));
    let offset = along_surface(a - first, axis);
    let way = along_surface(b - a, axis);
    let heading = unit_or(way, vec3f());
    let to_nearest = -dot(offset, heading);
    let passing = offset + heading * to_nearest;
    let half_chord_squared = radius * radius - dot(passing, passing);
    if half_chord_squared < 0.0 {
        return MISS;
    }
    let entry = max(to_nearest - sqrt(half_chord_squared), 0.0) / max(length(way), 1e-20);
    return sweep_sphere(a, b, mix(first, second, share_along(a + (b - a) * min(entry, 1.0), first, second)), radius);
}
