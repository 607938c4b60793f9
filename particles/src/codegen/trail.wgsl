// The points that a particle has left behind, in a ring after its other quads.
//
// Point k is where it was k intervals after its birth, whatever the step. An impact takes the place of
// the nearest point, so that the trail turns where the particle did. So each point holds by how many
// intervals it is late.

const TRAIL_RING = TRAIL_SEGMENTS + 2u;
// With the particle itself.
const TRAIL_POINTS = TRAIL_RING + 1u;

// Times are in intervals.
struct TrailClock {
    // Since the birth, less whole turns of the ring. It stops at the death.
    whole: u32,
    part: f32,
    // The number of the next point.
    laid: u32,
    // Since the death, and negative before it.
    fade: f32,
}

const NEW_TRAIL = TrailClock(0u, 0.0, 0u, -1.0);

var<private> trail: TrailClock;

struct TrailPoint {
    position: vec3f,
    size: f32,
    color: vec4f,
    // From 0 when it is laid to 1 when it has faded.
    along: f32,
}

fn has_died() -> bool {
    return trail.fade >= 0.0;
}

fn trail_quad(particle: u32, number: u32) -> u32 {
    return particle * PARTICLE_QUADS + TRAIL_QUAD + number % TRAIL_RING * (1u + u32(TRAIL_KEEPS_LOOKS));
}

// A place, and its age in intervals. The head is the 0th.
fn trail_place(particle: u32, nth: u32) -> vec4f {
    let fade = max(trail.fade, 0.0);
    if nth == 0u {
        return vec4f(p.position, fade);
    }
    let number = trail.laid - nth;
    let point = bitcast<vec4f>(particles[trail_quad(particle, number)]);
    return vec4f(point.xyz, max(f32(trail.whole) - f32(number) + trail.part - point.w, 0.0) + fade);
}

// The points to draw, from the head to the first that has faded.
fn trail_length(particle: u32) -> u32 {
    let kept = min(trail.laid, TRAIL_RING);
    // No point is a whole interval early or late, so none of the first so many has faded.
    var last = min(u32(max(f32(TRAIL_SEGMENTS) - max(trail.fade, 0.0) - 2.0, 0.0)), kept);
    while last < kept && trail_place(particle, last).w < f32(TRAIL_SEGMENTS) {
        last++;
    }
    return last + 1u;
}

// The particle has been loaded. The last point is drawn in to where the trail's lifetime ends.
fn trail_point(particle: u32, nth: u32) -> TrailPoint {
    let end = f32(TRAIL_SEGMENTS);
    var place = trail_place(particle, nth);
    if place.w > end && nth > 0u {
        let newer = trail_place(particle, nth - 1u);
        place = mix(newer, place, saturate((end - newer.w) / max(place.w - newer.w, 1e-9)));
    }
    let own = p;
    load(particle);
    p.age -= (place.w - max(trail.fade, 0.0)) * TRAIL_INTERVAL;
    if TRAIL_KEEPS_LOOKS && nth > 0u {
        let looks = particles[trail_quad(particle, trail.laid - nth) + 1u];
        p.color = select(p.color, vec4f(unpack2x16float(looks.x), unpack2x16float(looks.y)), TRAIL_KEEPS_COLOR);
        p.size = select(p.size, bitcast<f32>(looks.z), TRAIL_KEEPS_SIZE);
    }
    looks_as_drawn();
    let point = TrailPoint(place.xyz, p.size, p.color, saturate(place.w / end));
    p = own;
    return with_trail_curves(point);
}
