// The move of a particle that has colliders, from contact to contact until its time is used up.

const BOUNCE = 0u;
const KILL = 1u;
// Keeps the unit impact direction as the velocity.
const STICK = 2u;
const STICK_AT_REST = 3u;
// Out of `bounds`, which is a death and no contact.
const LEAVE = 4u;
// Keeps the way into the surface as the velocity.
const SETTLE = 5u;
// The share of its size by which a settled particle lies above the surface, so that depth does not hide it.
const SETTLED_HEIGHT = 0.04;

// Among the colliders, for one step. A particle that meets more waits out the step at the last.
const MAX_CONTACTS = 32u;

// What a query asks: whether the path meets another collider; whether a slide runs into a steep part
// of the collider that it is on; or where the surface is under the end of a slide.
const AHEAD = 0u;
const CORNER = 1u;
const BENEATH = 2u;
// A corner is looked for this many metres above the slide, where a distance field's gradient is that
// of one face, and on this slope, so that a surface that curves up gently hides none.
const CORNER_HEIGHT = 0.002;
const CORNER_SLOPE = 0.03;
// A slide stops this many skins short of a corner, which leaves it on one face alone.
const CORNER_GAP = 6.0;
// And this share of the height at which it looked, since a normal's rounding tilts the way back down.
const CORNER_TILT = 0.05;

struct Contact {
    hit: Hit,
    collider: u32,
    response: u32,
    bounce: f32,
    friction: f32,
    // How far the collider moves while the particle crosses the segment.
    drift: vec3f,
    // Of a sphere that can move. Otherwise 0.
    radius: f32,
}

const NO_CONTACT = Contact(MISS, 0u, BOUNCE, 0.0, 0.0, vec3f(), 0.0);

fn earlier(best: Contact, other: Contact) -> Contact {
    if other.hit.t < best.hit.t {
        return other;
    }
    return best;
}

// Ends the move in a death, or stuck. `velocity` is the particle's as it arrives.
fn stop(contact: Contact, velocity: vec3f, seconds_left: f32) {
    p.position = contact.hit.point;
    p.velocity = velocity;
    if contact.response != LEAVE {
        count_contact(contact.collider);
        touched = contact.hit.normal;
    }
    if contact.response == KILL || contact.response == LEAVE {
        // Moving colliders are tested where they end up.
        p.position -= contact.drift * (1.0 - contact.hit.t);
        fate = Fate(true, contact.response == KILL, contact.hit.normal);
        p.age -= seconds_left;
        overtime += seconds_left;
    } else {
        p.stuck = true;
        p.held_since = p.age - seconds_left;
        p.velocity = select(vec3f(), unit_or(velocity, -contact.hit.normal), contact.response == STICK);
        if contact.response == SETTLE {
            p.velocity = -touched;
            p.position += touched * (SETTLED_HEIGHT * p.size);
        }
        impact(waypoint(overtime + seconds_left), velocity, touched, max(speed_of_surface(contact) - dot(velocity, touched), 0.0));
    }
}

// Moves the particle through `dt` among the colliders whose bits are in `among`.
fn move_among(among: u32) {
    let half_gain = pull * (dt / 2.0);
    path = Path(p.position, moved(p.position, pace * dt), dt, pace - half_gain, pace + half_gain);
    head_start = path.last_velocity - p.velocity;
    if !CAN_BOUNCE {
        let contact = first_contact(path.start, path.end, among, share_of_step(dt), 0u);
        p.position = path.end;
        if contact.hit.t <= 1.0 {
            let seconds_left = dt * (1.0 - contact.hit.t);
            stop(contact, p.velocity - (pull - later_pull) * seconds_left, seconds_left);
        }
        return;
    }

    support = no_support();
    var contacts = 0u;
    // A bit for each moving collider that has been met, and so has pushed to the end of its way.
    var arrived = 0u;
    var query = AHEAD;
    var corner = NO_CONTACT;
    // Every query goes through one call, so that the shader holds the colliders once.
    loop {
        var a = path.start;
        var b = path.end;
        let up = support.normal + support.other_normal;
        let lift = CORNER_HEIGHT + 2.0 * skin(a) + vec2f(0.0, CORNER_SLOPE * distance(a, b));
        let gap = CORNER_GAP * skin(a) + CORNER_TILT * lift.x;
        // From the slide to the segment that looks for a corner, at each end.
        let shift = mat2x3f(up * lift.x, up * lift.y + unit_or(b - a, vec3f()) * gap);
        if query == CORNER {
            b += shift[1];
            a += shift[0];
        } else if query == BENEATH {
            a = path.end;
            b = beneath();
        }
        let open = select(support.colliders, among & ~support.colliders, query == AHEAD);
        var contact = first_contact(a, b, open, select(0.0, share_of_step(path.seconds), query == AHEAD), arrived);
        if query == BENEATH {
            follow_surface(contact);
            break;
        }
        if query == CORNER {
            let alike = max(dot(contact.hit.normal, support.normal), dot(contact.hit.normal, support.other_normal));
            // The lift itself may have reached a low ceiling.
            let overhead = contact.hit.t == 0.0 && dot(contact.hit.normal, up) < -CURVE_SINE;
            if alike < CURVE_COSINE && !overhead {
                corner = contact;
                let shifted = mix(shift[0], shift[1], min(contact.hit.t, 1.0));
                corner.hit.point += contact.hit.normal * gap - along_surface(shifted, contact.hit.normal);
            }
            query = AHEAD;
            continue;
        }

        contact = earlier(contact, corner);
        corner = NO_CONTACT;
        if contact.hit.t > 1.0 {
            if support.colliders == 0u {
                break;
            }
            query = BENEATH;
            continue;
        }
        if contact.response != BOUNCE {
            let velocity = mix(path.first_velocity, path.last_velocity, contact.hit.t);
            stop(contact, velocity - unsupported_head_start(), path.seconds * (1.0 - contact.hit.t));
            return;
        }
        respond(contact);
        contacts++;
        arrived |= u32(any(contact.drift != vec3f())) << contact.collider;
        if contacts == MAX_CONTACTS {
            path = Path(path.start, path.start, 0.0, path.first_velocity, path.first_velocity);
            break;
        }
        let slides = support.surfaces > 0u && support.surfaces < 3u && any(path.start != path.end);
        query = select(AHEAD, CORNER, HAS_CORNERS && slides);
    }
    p.position = path.end;
    p.touching = (support.colliders | arrived) != 0u;
    if contacts > 0u {
        p.velocity = path.last_velocity - unsupported_head_start();
    }
}

// For a particle that logic has moved from `start` after the move.
fn jump_among(start: vec3f, among: u32) {
    let contact = first_contact(start, p.position, among, 0.0, 0u);
    let hit = contact.hit;
    if hit.t > 1.0 {
        return;
    }
    if contact.response != BOUNCE {
        stop(contact, p.velocity, 0.0);
    } else {
        p.position = hit.point + along_surface(p.position - start, hit.normal) * f32(hit.t == 0.0);
        let arrival = p.velocity;
        let approach = max(-dot(arrival, hit.normal), 0.0);
        p.velocity += hit.normal * approach * (1.0 + contact.bounce);
        touched = hit.normal;
        if hit.t > 0.0 {
            count_contact(contact.collider);
            impact(waypoint(overtime), arrival, hit.normal, approach);
        }
    }
}
