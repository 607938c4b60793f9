// Events: how a particle asks another layer for children.
//
// An event is the place and the first child's ticket; then the contact normal, the count, a seed and
// the rest of the step. Where some rule needs them there follow: the inherited velocity and the share
// of colour; the colour; the change in place and time from one child to the next; and that in velocity.

const ON_CONTACT_BIT = 0x80000000u;

// Where a layer's events are kept.
struct Inbox {
    layer_index: u32,
    first_quad: u32,
    event_quads: u32,
    // Of velocity and colour.
    inherited_quads: u32,
    // The most in one step.
    events: u32,
}

// An entry of `on_death`, `on_contact` or `on_alive`.
struct Rule {
    inbox: Inbox,
    channel: u32,
    velocity_share: f32,
    color_share: f32,
    // 1 from a world layer into a local one, -1 the other way, and otherwise 0.
    into_local: f32,
}

fn event_quad(inbox: Inbox, event: u32) -> u32 {
    return emitter.slot * EVENT_QUADS_IN_SLOT + inbox.first_quad + event * inbox.event_quads;
}

fn octahedron_fold(v: vec2f) -> vec2f {
    return (1.0 - abs(v.yx)) * select(vec2f(-1.0), vec2f(1.0), v >= vec2f());
}

// The octahedral mapping of Cigolle et al. (2014), with Y as the pole so that level ground is exact.
fn pack_normal(normal: vec3f) -> u32 {
    let flat = normal.xz / max(dot(abs(normal), vec3f(1.0)), 1e-20);
    return pack2x16snorm(select(flat, octahedron_fold(flat), normal.y < 0.0));
}

fn unpack_normal(bits: u32) -> vec3f {
    let flat = unpack2x16snorm(bits);
    let y = 1.0 - abs(flat.x) - abs(flat.y);
    let around = select(flat, octahedron_fold(flat), y < 0.0);
    return normalize(vec3f(around.x, y, around.y));
}

// A point of the parent's path, as the children's layer has it. In a local layer, the emitter has made
// its whole move already.
fn handed_on(rule: Rule, point: Waypoint) -> Waypoint {
    if rule.into_local == 0.0 {
        return point;
    }
    let earlier = share_of_step(point.seconds_left);
    let then = emitter.origin - bitcast<vec3f>(inputs[emitter.record + TRAVEL].xyz) * earlier;
    let back = bitcast<vec4f>(inputs[emitter.record + TURN_BACK]);
    let is_caught = rule.into_local > 0.0;
    let offset = turned(point.position - select(emitter.origin, then, is_caught), back.xyz, -rule.into_local * back.w * earlier);
    let velocity = point.velocity - rule.into_local * emitter_velocity();
    return Waypoint(select(then, emitter.origin, is_caught) + offset, velocity, point.seconds_left);
}

// `count` children, the first at `point` and each a `gap` from the last. A `normal` of zero is no contact.
fn send(rule: Rule, count: u32, seed: u32, point: Waypoint, gap: Waypoint, normal: vec3f) {
    if count == 0u {
        return;
    }
    let inbox = rule.inbox;
    let at = state_of(emitter.slot, inbox.layer_index);
    let event = atomicAdd(&tallies[at + EVENTS], 1u);
    if event >= inbox.events {
        atomicAdd(&tallies[at + UNSENT], count);
        return;
    }
    let ticket = atomicAdd(&tallies[at + CHILDREN], count);
    let quad = event_quad(inbox, event);
    let flagged = count | select(0u, ON_CONTACT_BIT, any(normal != vec3f()));
    events[quad] = vec4u(bitcast<vec3u>(point.position), ticket);
    events[quad + 1u] = vec4u(pack_normal(normal), flagged, seed, bitcast<u32>(point.seconds_left));
    if inbox.inherited_quads > 0u {
        events[quad + 2u] = bitcast<vec4u>(vec4f(point.velocity * rule.velocity_share, rule.color_share));
    }
    if inbox.inherited_quads > 1u {
        events[quad + 3u] = bitcast<vec4u>(p.color);
    }
    let gaps = 2u + inbox.inherited_quads;
    if inbox.event_quads > gaps {
        events[quad + gaps] = bitcast<vec4u>(vec4f(gap.position, gap.seconds_left));
    }
    if inbox.event_quads > gaps + 1u {
        events[quad + gaps + 1u] = bitcast<vec4u>(vec4f(gap.velocity * rule.velocity_share, 0.0));
    }
}

fn drawn_count(counts: vec2u, seed: u32) -> u32 {
    return counts.x + seed % (counts.y - counts.x + 1u);
}

// Another for each moment of a life.
fn seed_at(rule: Rule, point: Waypoint) -> u32 {
    return hash(random_bits(rule.channel) ^ hash(hash(emitter_step()) + bitcast<u32>(point.seconds_left)));
}

fn send_at_death(rule: Rule, counts: vec2u) {
    let seed = random_bits(rule.channel);
    let normal = select(vec3f(), fate.normal, fate.on_contact);
    send(rule, drawn_count(counts, seed), seed, handed_on(rule, waypoint(overtime)), Waypoint(), normal);
}

fn send_at_impact(rule: Rule, counts: vec2u, point: Waypoint, normal: vec3f) {
    let seed = seed_at(rule, point);
    send(rule, drawn_count(counts, seed), seed, handed_on(rule, point), Waypoint(), normal);
}

// Along the straight way from `behind` to `here`, at `rates` a second and a metre. `owed` is the
// fraction of a child that was earned before, and the result is what is owed after.
fn send_along(rule: Rule, rates: vec2f, owed: f32, here: Waypoint) -> f32 {
    let start = handed_on(rule, behind);
    let end = handed_on(rule, here);
    let way = Waypoint(end.position - start.position, end.velocity - start.velocity, min(end.seconds_left - start.seconds_left, 0.0));
    let earned = min(dot(rates, vec2f(-way.seconds_left, length(way.position))), 1e9);
    let due = floor(owed + earned);
    if due >= 1.0 {
        // Tickets have 32 bits, whatever all the events ask for.
        let count = min(u32(due), max(0x40000000u / rule.inbox.events, 1u));
        if count < u32(due) {
            atomicAdd(&tallies[state_of(emitter.slot, rule.inbox.layer_index) + UNSENT], u32(due) - count);
        }
        let first = (1.0 - owed) / earned;
        let gap = due / (f32(count) * earned);
        send(
            rule,
            count,
            seed_at(rule, start),
            Waypoint(start.position + way.position * first, start.velocity + way.velocity * first, start.seconds_left + way.seconds_left * first),
            Waypoint(way.position * gap, way.velocity * gap, way.seconds_left * gap),
            vec3f(),
        );
    }
    return owed + earned - due;
}
