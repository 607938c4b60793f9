// Swept contact with the effect's distance field.

// In metres.
const THINNEST = 0.002;

// Newton steps, since blended and sampled fields are not exact distances.
fn hit_on_sdf(t: f32, near: vec3f, origin: vec3f) -> Hit {
    var point = near;
    var normal: vec3f;
    for (var round = 0u; round < 6u; round++) {
        let depth = sdf(point - origin);
        normal = sdf_gradient(point - origin);
        if abs(depth) <= skin(point) {
            break;
        }
        point -= normal * depth;
    }
    return Hit(t, point, normal);
}

// Sphere tracing (Hart, 1996) to where the distance is `threshold`. With `touching`, a start that
// is already there is a contact even if the particle is leaving.
fn sweep_sdf(a: vec3f, b: vec3f, origin: vec3f, threshold: f32, touching: bool) -> Hit {
    let span = distance(a, b);
    var clearance = sdf(a - origin) - threshold;
    if clearance > span {
        return MISS;
    }
    var found = clearance <= skin(a)
        && (touching || sdf(b - origin) < 0.0 || dot(sdf_gradient(a - origin), b - a) < 0.0);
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
        t = select(next, mix(t, next, saturate(clearance / max(clearance - there, 1e-20))), found);
        clearance = there;
    }
    if !found {
        return MISS;
    }
    return hit_on_sdf(t, a + (b - a) * t, origin);
}
