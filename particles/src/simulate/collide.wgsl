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

// A particle that starts a step on a surface is at rest there if it touched a collider in the last
// step, or approaches slower than this, in m/s. It then neither bounces nor counts as a contact.
const REST_SPEED = 0.002;

// Where the segment that colliders test begins.
var<private> sweep_start: vec3f;
var<private> velocity_before_forces: vec3f;
var<private> was_touching: bool;

fn before_forces() {
    velocity_before_forces = p.velocity;
    was_touching = p.touching;
    p.touching = false;
}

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

// Between two surfaces that both push back, only motion along their crease is left.
fn along_crease(motion: vec3f, normal: vec3f, other: vec3f) -> vec3f {
    let crease = unit_or(cross(normal, other), vec3f());
    return select(motion, crease * dot(motion, crease), dot(motion, other) < 0.0 && any(crease != vec3f()));
}

// Resolves the earliest contact among the colliders whose bits are in `row`, unless one that comes
// `later` in the list is met first. An impact ends the move at the point of contact. A particle that
// began on the surface slides, and may then meet another.
fn collide(row: u32, later: u32) {
    var open = row | later;
    var slid_on = 0u;
    var last_normal = vec3f();
    loop {
        let contact = first_contact(sweep_start, p.position, open);
        let hit = contact.hit;
        let bit = 1u << contact.collider;
        open &= ~bit;
        if hit.t > 1.0 || (hit.t > 0.0 && (later & bit) != 0u) {
            break;
        }
        if (later & bit) != 0u {
            continue;
        }
        p.touching = true;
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

        let resting = hit.t == 0.0 && (was_touching || dot(velocity_before_forces, hit.normal) > -REST_SPEED);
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
        p.velocity = along_crease(p.velocity, hit.normal, last_normal);
        p.position += along_crease(motion - hit.normal * dot(motion, hit.normal), hit.normal, last_normal) * grip;
        last_normal = hit.normal;
        slid_on |= bit;
    }

    // A slide along the tangent enters a surface that curves up, or the third side of a corner.
    if CAN_BOUNCE && slid_on != 0u {
        let hit = first_contact(p.position, p.position, slid_on).hit;
        if hit.t <= 1.0 && any(hit.point != p.position) {
            let cornered = countOneBits(slid_on) > 2u;
            p.position = select(hit.point, sweep_start, cornered);
            p.velocity = select(p.velocity, vec3f(), cornered);
        }
    }
}
