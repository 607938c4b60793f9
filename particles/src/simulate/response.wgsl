// Bouncing and sliding: what a contact makes of the rest of the move.

// A particle that approaches a surface slower than this, in m/s, is at rest there. It neither bounces
// nor counts as a contact.
const REST_SPEED = 0.002;
// The sine and cosine of the sharpest turn that a slide takes as a curve, and not as a corner.
const CURVE_SINE = 0.4;
const CURVE_COSINE = 0.9165;

// What is left of the move: a parabola, whose chord the colliders test.
struct Path {
    start: vec3f,
    end: vec3f,
    seconds: f32,
    // At its ends. These are the rates of change of position, with the head start of `motion.wgsl`.
    first_velocity: vec3f,
    last_velocity: vec3f,
}

// What the particle slides on.
struct Support {
    // A bit for each.
    colliders: u32,
    // A collider with corners can be several.
    surfaces: u32,
    // Of the last one met, and of the one before.
    normal: vec3f,
    other_normal: vec3f,
    // The part of `pull` that they do not cancel.
    free_pull: vec3f,
    friction: f32,
}

var<private> path: Path;
var<private> support: Support;
// By how much a path's velocity is ahead of the particle's, in free flight.
var<private> head_start: vec3f;

fn no_support() -> Support {
    return Support(0u, 0u, vec3f(), vec3f(), pull, 0.0);
}

fn along_surface(vector: vec3f, normal: vec3f) -> vec3f {
    return vector - normal * dot(vector, normal);
}

// Between two surfaces that both push back, only motion along their crease is left.
fn along_crease(motion: vec3f, normal: vec3f, other: vec3f) -> vec3f {
    let crease = unit_or(cross(normal, other), vec3f());
    return select(motion, crease * dot(motion, crease), dot(motion, other) < 0.0 && any(crease != vec3f()));
}

// Takes away what points into a surface. A curve turns a particle without slowing it.
fn turned_along(velocity: vec3f, normal: vec3f) -> vec3f {
    let flat = along_surface(velocity, normal);
    let curve = length(flat) > CURVE_COSINE * length(velocity);
    return select(flat, unit_or(flat, vec3f()) * length(velocity), curve);
}

// When the parabola comes down to the plane of a hit on its chord.
fn seconds_to(hit: Hit) -> f32 {
    let gap = dot(path.start - hit.point, hit.normal);
    let rise = dot(path.first_velocity, hit.normal);
    let bend = dot(path.last_velocity - path.first_velocity, hit.normal) / max(path.seconds, 1e-20);
    let root = sqrt(max(rise * rise - 2.0 * bend * max(gap, 0.0), 0.0));
    var seconds = hit.t * path.seconds;
    if hit.t > 0.0 && rise < 0.0 {
        seconds = 2.0 * gap / (root - rise);
    } else if bend < 0.0 && (hit.t > 0.0 || (rise > REST_SPEED && gap > -skin(path.start))) {
        seconds = (rise + root) / -bend;
    }
    return clamp(seconds, 0.0, path.seconds);
}

// A slide that loses the share `friction` of its speed in each reference step: the sums of those
// steps' geometric series, which hold for any length of time.
fn slide(start: vec3f, velocity: vec3f, acceleration: vec3f, friction: f32, seconds: f32) -> Path {
    let steps = seconds / REFERENCE_STEP;
    let grip = 1.0 - friction;
    // The closed forms cancel when little is lost, and there the binomial series serves.
    let pairs = steps * (steps + 1.0) / 2.0;
    var twice_summed = grip * pairs * (1.0 - friction * (steps - 1.0) / 3.0);
    var summed = steps - friction * pairs * (1.0 - friction * (steps - 1.0) / 3.0);
    var kept = 1.0 - friction * steps * (1.0 - friction * (steps - 1.0) / 2.0);
    if friction * (steps + 1.0) > 0.05 {
        kept = select(0.0, pow(max(grip, 1e-20), steps), grip > 0.0);
        summed = grip * (1.0 - kept) / friction;
        twice_summed = grip * (steps - summed) / friction;
    }
    let kick = acceleration * REFERENCE_STEP;
    let before = velocity - kick / 2.0;
    let end = moved(start, (before * summed + kick * twice_summed) * REFERENCE_STEP);
    return Path(start, end, seconds, velocity, before * kept + kick * (summed + 0.5));
}

// What holds a particle up also cancels that part of the head start. A force that is listed after the
// move keeps its part, since it has yet to act.
fn unsupported_head_start() -> vec3f {
    let later = later_pull * (dt - REFERENCE_STEP / 2.0);
    let along = along_surface(head_start - later, support.normal);
    return later + along_crease(along, support.normal, support.other_normal);
}

// Drag's parts of the pull and of the head start follow the velocity through an impact's `change`, and
// `clamp_speed` no longer holds anything back.
fn redirect_pull(change: vec3f) {
    let lead = max(damping * (dt / 2.0 - REFERENCE_STEP), -0.5);
    pull += held_back - change * damping;
    held_back = vec3f();
    head_start += change * (lead / (1.0 + lead));
}

// Where a moving collider leaves the particle that it meets. It pushes along its normal, and does not
// carry it sideways.
fn pushed_to(contact: Contact) -> vec3f {
    let hit = contact.hit;
    let way = contact.drift * (1.0 - hit.t);
    if contact.radius > 0.0 && dot(way, hit.normal) > 0.0 {
        // A sphere's normal turns as it passes. The particle follows a tractrix, on which the tangent of
        // half the angle from the heading grows by e for each radius travelled, until the equator.
        let heading = unit_or(way, hit.normal);
        let aside = cross(cross(heading, hit.normal), heading);
        let first = length(aside) / (1.0 + dot(heading, hit.normal));
        if first > 1e-6 {
            let pushing = min(length(way), -contact.radius * log(first));
            let last = first * exp(pushing / contact.radius);
            let normal = (heading * (1.0 - last * last) + normalize(aside) * (2.0 * last)) / (1.0 + last * last);
            return hit.point + (normal - hit.normal) * contact.radius - way + heading * pushing;
        }
    }
    return hit.point - along_surface(way, hit.normal);
}

// Along its normal, while the particle crosses `path`.
fn speed_of_surface(contact: Contact) -> f32 {
    return dot(contact.drift, contact.hit.normal) / max(path.seconds, 1e-20);
}

// Replaces `path` with the bounce or the slide that follows a contact on it.
fn respond(contact: Contact) {
    let hit = contact.hit;
    touched = hit.normal;
    if hit.t == 0.0 && all(hit.point == path.start) && dot(path.end - path.start, hit.normal) > 0.0 {
        // It is leaving this face and ends under another, as out of a corner. `follow_surface` lifts it.
        support.colliders |= 1u << contact.collider;
        support.surfaces++;
        support.normal = hit.normal;
        return;
    }
    let moving = any(contact.drift != vec3f());
    let share = select(seconds_to(hit) / max(path.seconds, 1e-20), hit.t, moving);
    let seconds_left = path.seconds * (1.0 - share);
    let arrival = mix(path.first_velocity, path.last_velocity, share);
    var velocity = arrival;
    let point = pushed_to(contact);
    // The parabola lands a little off the chord's hit. The rest of the move makes that up.
    let bulge = (path.last_velocity - path.first_velocity) * (share * seconds_left / 2.0);
    let landing = point + along_surface((path.end - path.start) * (share - hit.t) - bulge, hit.normal);

    let approach = -dot(velocity, hit.normal);
    let pressure = max(-dot(pull, hit.normal), 0.0);
    // A hop of under two reference steps is rest. Without that floor, bounces would never end.
    let thrust = max(pressure, -dot(support.free_pull, hit.normal));
    let least_hop = REST_SPEED + thrust * REFERENCE_STEP;
    let sliding = hit.t == 0.0 && (p.touching || support.colliders != 0u);
    let in_corner = (support.colliders & (1u << contact.collider)) != 0u;
    let was_still = p.touching && distance(p.velocity, (pull - later_pull) * dt) < REST_SPEED;
    // A long step's head start is no approach either.
    let resting = approach < least_hop
        || (in_corner && was_still)
        || (hit.t == 0.0 && approach < REST_SPEED + thrust * dt / 2.0)
        || (sliding && approach < CURVE_SINE * length(velocity));
    let lands = hit.t > 0.0 && !in_corner;
    var rebound = max(-approach, 0.0);
    velocity = along_surface(velocity, hit.normal);
    // A collider that runs into a particle strikes it once, and from then on only pushes.
    let closing = approach + speed_of_surface(contact);
    let is_struck = moving && lands && closing >= least_hop && !(p.touching && approach < -REST_SPEED);
    if !resting {
        rebound = approach * contact.bounce;
        velocity *= 1.0 - contact.friction;
    } else if lands {
        // The friction that such a hop has missed.
        velocity *= 1.0 - contact.friction * saturate(2.0 * approach / least_hop);
    }
    if rebound > least_hop {
        velocity += hit.normal * rebound;
    }
    if !resting {
        redirect_pull(velocity - arrival);
    }
    if !resting || is_struck {
        count_contact(contact.collider);
        let met_at = select(landing, hit.point - contact.drift * (1.0 - hit.t), moving);
        impact(Waypoint(met_at, velocity, overtime + seconds_left), arrival, hit.normal, max(closing, 0.0));
    }

    if lands || !resting || rebound > least_hop {
        support = no_support();
    }
    if rebound <= least_hop {
        // Friction acts on what is pressed to the surface, or grinds along its curve.
        let grip = select(1.0, 1.0 - contact.friction, resting || pressure > 0.0);
        velocity = along_crease(velocity, hit.normal, support.normal);
        support = Support(
            support.colliders | (1u << contact.collider),
            support.surfaces + 1u,
            hit.normal,
            support.normal,
            along_crease(pull + hit.normal * max(-dot(pull, hit.normal), 0.0), hit.normal, support.normal),
            1.0 - (1.0 - support.friction) * grip,
        );
    }
    path = slide(landing, velocity, support.free_pull, support.friction, seconds_left);
    path.start = point;
}

// How far the end of a slide would have fallen without its surface.
fn fall() -> vec3f {
    return (pull - support.free_pull) * (path.seconds * path.seconds / 2.0);
}

// The surface holds the particle if it is found above this point. In a crease, only entering one counts.
fn beneath() -> vec3f {
    let reach = fall() - support.normal * (2.0 * skin(path.end));
    return path.end + select(vec3f(), reach, support.surfaces == 1u);
}

// A slide runs along the tangent. This brings its end back to a surface that curves, or lets it fly
// from one that drops away faster than it can fall.
fn follow_surface(contact: Contact) {
    let hit = contact.hit;
    let surfaces = support.surfaces;
    if hit.t > 1.0 || contact.response != BOUNCE {
        if surfaces == 1u {
            path.end += fall();
            path.last_velocity += (pull - support.free_pull) * path.seconds;
            support = no_support();
        }
    } else if surfaces == 1u {
        path.end = hit.point;
        if any(hit.normal != support.normal) {
            // The slope has changed on the way, so the slide takes the mean of its two ends' pulls.
            let change = along_surface(pull - support.free_pull, hit.normal);
            path.last_velocity = turned_along(path.last_velocity, hit.normal) + change * (path.seconds / 2.0);
            support.normal = hit.normal;
        }
    } else if any(hit.point != path.end) {
        // The third side of a corner stops it.
        path.end = select(hit.point, path.start, surfaces > 2u);
        path.last_velocity = select(path.last_velocity, unsupported_head_start(), surfaces > 2u);
    }
}
