// Where a segment first meets a plane or a sphere, or leaves a box.

struct Hit {
    // The fraction of the segment; over 1 for a miss, and 0 when it starts on or in the solid.
    t: f32,
    point: vec3f,
    normal: vec3f,
}

const MISS = Hit(2.0, vec3f(), vec3f());

// Within this of a surface is on it: a few steps of f32 at that distance from the origin.
fn skin(point: vec3f) -> f32 {
    let size = abs(point);
    return 1e-5 + 4e-7 * max(size.x, max(size.y, size.z));
}

// A point already on the surface stays exactly where it is, so that nothing at rest creeps.
fn onto_surface(point: vec3f, depth: f32, normal: vec3f) -> vec3f {
    return select(point - normal * depth, point, abs(depth) <= skin(point));
}

fn sweep_plane(a: vec3f, b: vec3f, center: vec3f, normal: vec3f) -> Hit {
    let start = dot(a - center, normal);
    let end = dot(b - center, normal);
    if end >= 0.0 {
        return MISS;
    }
    if start <= skin(a) {
        return Hit(0.0, onto_surface(a, start, normal), normal);
    }
    let t = start / (start - end);
    let point = a + (b - a) * t;
    return Hit(t, point - normal * dot(point - center, normal), normal);
}

fn sweep_sphere(a: vec3f, b: vec3f, center: vec3f, radius: f32) -> Hit {
    let offset = a - center;
    let start = length(offset) - radius;
    let span = distance(a, b);
    if radius <= 0.0 || start > span {
        return MISS;
    }
    let heading = unit_or(b - a, vec3f());
    let to_nearest = -dot(offset, heading);
    if start <= skin(a) {
        if to_nearest <= 0.0 && distance(b, center) >= radius {
            return MISS;
        }
        let normal = unit_or(offset, vec3f(0.0, 1.0, 0.0));
        return Hit(0.0, onto_surface(a, start, normal), normal);
    }
    // From the nearest point of the line, which keeps its precision for a small, distant sphere.
    let nearest = offset + heading * to_nearest;
    let half_chord_squared = radius * radius - dot(nearest, nearest);
    if to_nearest <= 0.0 || half_chord_squared < 0.0 {
        return MISS;
    }
    let half_chord = sqrt(half_chord_squared);
    let normal = unit_or(nearest - heading * half_chord, -heading);
    return Hit(max(to_nearest - half_chord, 0.0) / span, center + normal * radius, normal);
}

// A floor on the box's own face keeps a particle inside, so the box is taken a little larger.
fn sweep_out_of_box(a: vec3f, b: vec3f, low: vec3f, high: vec3f) -> Hit {
    let margin = 2.0 * skin(a);
    if any(a < low - margin) || any(a > high + margin) {
        return Hit(0.0, a, vec3f());
    }
    let inside = clamp(b, low - margin, high + margin);
    if all(inside == b) {
        return MISS;
    }
    let shares = select((inside - a) / (b - a), vec3f(1.0), inside == b);
    let t = min(min(shares.x, shares.y), shares.z);
    return Hit(t, clamp(a + (b - a) * t, low, high), vec3f());
}

// Where the share `t` of the way is, if that is no miss.
fn hit_at(a: vec3f, b: vec3f, t: f32) -> Hit {
    return Hit(t, a + (b - a) * min(t, 1.0), vec3f());
}
