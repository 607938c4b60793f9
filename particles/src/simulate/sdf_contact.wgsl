// Swept contact with the effect's distance field.

// In metres.
const THINNEST = 0.002;

// Beside a corner the usual gradient mixes two faces, which shows in its length. A much shorter reach
// tells them apart, and is believed where it differs by more than its own rounding.
fn face_normal(point: vec3f) -> vec3f {
    var normal = vec3f();
    var reach = usual_reach(point);
    for (var round = 0u; round < 2u; round++) {
        let slope = sdf_slope(point, reach);
        let found = unit_or(slope, vec3f(0.0, 1.0, 0.0));
        let rounding = 5e-7 * max(length(point), 1.0) / reach;
        normal = select(normal, found, round == 0u || distance(found, normal) > rounding);
        if dot(slope, slope) > 0.999 {
            break;
        }
        reach = 4.0 * skin(point);
    }
    return normal;
}

// Newton steps, since blended and sampled fields are not exact distances.
fn hit_on_sdf(t: f32, near: vec3f, origin: vec3f) -> Hit {
    var point = near;
    var normal: vec3f;
    for (var round = 0u; round < 6u; round++) {
        let depth = sdf(point - origin);
        normal = face_normal(point - origin);
        if abs(depth) <= skin(point) {
            break;
        }
        point -= normal * depth;
    }
    return Hit(t, point, normal);
}

// Halves the span from a place outside to one inside. Near a corner the distance is to another face
// than the one crossed, so the two distances do not tell where.
fn crossing(a: vec3f, b: vec3f, threshold: f32, span: vec2f) -> f32 {
    var ends = span;
    for (var round = 0u; round < 12u; round++) {
        let middle = (ends.x + ends.y) / 2.0;
        let inside = sdf(a + (b - a) * middle) < threshold;
        ends = select(vec2f(middle, ends.y), vec2f(ends.x, middle), inside);
    }
    return ends.y;
}

// Sphere tracing (Hart, 1996) to where the distance is `threshold`. With `touching`, a start that
// is already there is a contact even if the particle is leaving.
fn sweep_sdf(a: vec3f, b: vec3f, origin: vec3f, threshold: f32, touching: bool) -> Hit {
    let span = distance(a, b);
    var clearance = sdf(a - origin) - threshold;
    if clearance > span {
        return MISS;
    }
    var found = clearance <= skin(a) && (touching || dot(face_normal(a - origin), b - a) < 0.0);
    // A particle that is leaving the surface must get clear of it before it can meet it again.
    var been_clear = false;
    var t = 0.0;
    let per_metre = 1.0 / max(span, 1e-20);
    for (var round = 0u; round < 64u && !found && t < 1.0; round++) {
        been_clear = been_clear || clearance > skin(a);
        // Short least steps catch thin shapes. Long ones later see a grazing segment to its end.
        let least = select(1.0 / 32.0, THINNEST * per_metre, round < 32u);
        let next = min(t + max(clearance * per_metre, least), 1.0);
        let there = sdf(a - origin + (b - a) * next) - threshold;
        found = been_clear && there <= skin(a);
        if !found {
            t = next;
        } else if there < -skin(a) {
            t = crossing(a - origin, b - origin, threshold, vec2f(t, next));
        } else {
            t = mix(t, next, saturate(clearance / max(clearance - there, 1e-20)));
        }
        clearance = there;
    }
    // One that never got clear, and ends inside, was in contact from the start.
    if !found && (been_clear || clearance >= 0.0) {
        return MISS;
    }
    t = select(0.0, t, found);
    return hit_on_sdf(t, a + (b - a) * t, origin);
}
