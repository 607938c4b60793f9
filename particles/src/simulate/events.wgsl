// Death events: how a dying particle asks another layer for children.
//
// An event is two to four quads: the place and the first child's ticket; the contact normal, the
// count, a seed and the rest of the step; the inherited velocity and the share of colour; the colour.

const ON_CONTACT_BIT = 0x80000000u;

// Where a layer's events are kept.
struct Inbox {
    layer_index: u32,
    first_quad: u32,
    event_quads: u32,
    // The most in one step.
    events: u32,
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

fn send(inbox: Inbox, rule: u32, counts: vec2u, velocity_share: f32, color_share: f32) {
    let seed = random_bits(CHILD_CHANNELS + rule);
    let count = counts.x + seed % (counts.y - counts.x + 1u);
    if count == 0u {
        return;
    }
    let at = state_of(emitter.slot, inbox.layer_index);
    let event = atomicAdd(&tallies[at + EVENTS], 1u);
    if event >= inbox.events {
        atomicAdd(&tallies[at + UNSENT], count);
        return;
    }
    let ticket = atomicAdd(&tallies[at + CHILDREN], count);
    let quad = event_quad(inbox, event);
    let flagged = count | select(0u, ON_CONTACT_BIT, fate.on_contact);
    events[quad] = vec4u(bitcast<vec3u>(p.position), ticket);
    events[quad + 1u] = vec4u(pack_normal(fate.normal), flagged, seed, bitcast<u32>(overtime));
    if inbox.event_quads > 2u {
        events[quad + 2u] = bitcast<vec4u>(vec4f(p.velocity * select(velocity_share, 0.0, p.stuck), color_share));
    }
    if inbox.event_quads > 3u {
        events[quad + 3u] = bitcast<vec4u>(p.color);
    }
}
