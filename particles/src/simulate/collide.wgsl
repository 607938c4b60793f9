// Swept contact with planes and spheres, and the response to any collider.

struct Hit {
    // The fraction of the segment; over 1 for a miss, and 0 when it starts on or in the solid.
    t: f32,
    point: vec3f,
    normal: vec3f,
}

const MISS = Hit(2.0, vec3f(), vec3f());

const BOUNCE = 0u;
const KILL = 1u;
// Keeps the unit impact direction as the velocity.
const STICK = 2u;
const STICK_AT_REST = 3u;

struct Contact {
    hit: Hit,
    collider: u32,
    response: u32,
    bounce: f32,
    friction: f32,
}

// A particle on a surface that began the step approaching it slower than this, in m/s, is at
// rest: it neither bounces nor counts as a contact.
const REST_SPEED = 0.002;

// Where the segment that colliders test begins.
var<private> sweep_start: vec3f;
var<private> velocity_before_forces: vec3f;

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

fn earlier(best: Contact, other: Contact) -> Contact {
    if other.hit.t < best.hit.t {
        return other;
    }
    return best;
}

fn count_contact(collider: u32) {
    atomicAdd(&tallies[state_of(emitter.slot, layer.index) + CONTACTS + collider], 1u);
}

// Resolves the earliest contact among the colliders whose bits are set. An impact ends the move at
// the point of contact. A particle that began on the surface slides, and may then meet another.
fn collide(colliders: u32) {
    var slid_on = 0u;
    loop {
        let contact = first_contact(sweep_start, p.position, colliders & ~slid_on);
        let hit = contact.hit;
        if hit.t > 1.0 {
            break;
        }
        let motion = p.position - sweep_start;
        p.position = hit.point;
        sweep_start = hit.point;
        if !CAN_BOUNCE || contact.response != BOUNCE {
            count_contact(contact.collider);
            if contact.response == KILL {
                fate = Fate(true, true, hit.normal);
            } else {
                p.stuck = true;
                p.velocity = select(vec3f(), unit_or(p.velocity, -hit.normal), contact.response == STICK);
            }
            return;
        }

        let resting = hit.t == 0.0 && dot(velocity_before_forces, hit.normal) > -REST_SPEED;
        let outward = dot(p.velocity, hit.normal);
        let grip = 1.0 - contact.friction;
        let rebound = select(-outward * contact.bounce, 0.0, resting);
        p.velocity = (p.velocity - hit.normal * outward) * grip + hit.normal * max(rebound, outward);
        if !resting {
            count_contact(contact.collider);
        }
        if hit.t > 0.0 {
            return;
        }
        p.position += (motion - hit.normal * dot(motion, hit.normal)) * grip;
        slid_on |= 1u << contact.collider;
    }

    // A slide along the tangent enters a surface that curves up, or the other side of a crease.
    if CAN_BOUNCE && slid_on != 0u {
        let hit = first_contact(p.position, p.position, slid_on).hit;
        if hit.t <= 1.0 && any(hit.point != p.position) {
            p.position = select(hit.point, sweep_start, countOneBits(slid_on) > 1u);
        }
    }
}
