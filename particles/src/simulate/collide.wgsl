// The move of a particle that has colliders, from contact to contact until its time is used up.

const BOUNCE = 0u;
const KILL = 1u;
// Keeps the unit impact direction as the velocity.
const STICK = 2u;
const STICK_AT_REST = 3u;
// Out of `bounds`, which is a death and no contact.
const LEAVE = 4u;

// Among the colliders, for one step. A particle that meets more waits out the step at the last.
const MAX_CONTACTS = 32u;

// What a query asks: whether the path meets another collider; whether a slide runs into a steep part
// of the collider that it is on; or where the surface is under the end of a slide.
const AHEAD = 0u;
const CORNER = 1u;
const BENEATH = 2u;
// The slope at which a corner is looked for, so that a surface that curves up gently hides none.
const CORNER_LIFT = 0.03;

struct Contact {
    hit: Hit,
    collider: u32,
    response: u32,
    bounce: f32,
    friction: f32,
    // How far the collider moves while the particle crosses the segment.
    drift: vec3f,
}

const NO_CONTACT = Contact(MISS, 0u, BOUNCE, 0.0, 0.0, vec3f());

fn earlier(best: Contact, other: Contact) -> Contact {
    if other.hit.t < best.hit.t {
        return other;
    }
    return best;
}

fn count_contact(collider: u32) {
    atomicAdd(&tallies[state_of(emitter.slot, layer.index) + CONTACTS + collider], 1u);
}

// Ends the move in a death, or stuck. `velocity` is the particle's as it arrives.
fn stop(contact: Contact, velocity: vec3f, seconds_left: f32) {
    p.position = contact.hit.point;
    p.velocity = velocity;
    if contact.response != LEAVE {
        count_contact(contact.collider);
    }
    if contact.response == KILL || contact.response == LEAVE {
        // Moving colliders are tested where they end up.
        p.position -= contact.drift * (1.0 - contact.hit.t);
        fate = Fate(true, contact.response == KILL, contact.hit.normal);
        p.age -= seconds_left;
        overtime += seconds_left;
    } else {
        p.stuck = true;
        p.velocity = select(vec3f(), unit_or(velocity, -contact.hit.normal), contact.response == STICK);
    }
}

// Moves the particle through `dt` among the colliders whose bits are in `among`.
fn move_among(among: u32) {
    let half_gain = pull * (dt / 2.0);
    path = Path(p.position, p.position + pace * dt, dt, pace - half_gain, pace + half_gain);
    head_start = path.last_velocity - p.velocity;
    if !CAN_BOUNCE {
        let contact = first_contact(path.start, path.end, among, share_of_step(dt));
        p.position = path.end;
        if contact.hit.t <= 1.0 {
            let seconds_left = dt * (1.0 - contact.hit.t);
            stop(contact, p.velocity - (pull - later_pull) * seconds_left, seconds_left);
        }
        return;
    }

    support = no_support();
    var contacts = 0u;
    var query = AHEAD;
    var corner = NO_CONTACT;
    // Every query goes through one call, so that the shader holds the colliders once.
    loop {
        let lift = support.normal * (CORNER_LIFT * distance(path.start, path.end));
        var a = path.start;
        var b = path.end;
        if query == CORNER {
            a += support.normal * (2.0 * skin(a));
            b += lift + support.normal * (2.0 * skin(a));
        } else if query == BENEATH {
            a = path.end;
            b = beneath();
        }
        let open = select(support.colliders, among & ~support.colliders, query == AHEAD);
        var contact = first_contact(a, b, open, select(0.0, share_of_step(dt), contacts == 0u));
        if query == BENEATH {
            follow_surface(contact);
            break;
        }
        if query == CORNER {
            if dot(contact.hit.normal, support.normal) < CURVE_COSINE && contact.hit.t > 0.0 {
                corner = contact;
                corner.hit.point -= along_surface(lift * min(contact.hit.t, 1.0), contact.hit.normal);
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
        if contacts == MAX_CONTACTS {
            path = Path(path.start, path.start, 0.0, path.first_velocity, path.first_velocity);
            break;
        }
        let slides = support.colliders != 0u && any(path.start != path.end);
        query = select(AHEAD, CORNER, HAS_CORNERS && slides);
    }
    p.position = path.end;
    p.touching = support.colliders != 0u;
    if contacts > 0u {
        p.velocity = path.last_velocity - unsupported_head_start();
    }
}

// For a particle that logic has moved from `start` after the move.
fn jump_among(start: vec3f, among: u32) {
    let contact = first_contact(start, p.position, among, 0.0);
    let hit = contact.hit;
    if hit.t > 1.0 {
        return;
    }
    if contact.response != BOUNCE {
        stop(contact, p.velocity, 0.0);
    } else {
        p.position = hit.point + along_surface(p.position - start, hit.normal) * f32(hit.t == 0.0);
        p.velocity -= hit.normal * min(dot(p.velocity, hit.normal), 0.0) * (1.0 + contact.bounce);
        if hit.t > 0.0 {
            count_contact(contact.collider);
        }
    }
}
