// Closing the gaps that a step leaves. Threads stride over one slot, which is z of their `id`.

const FILLED = 0xffffffffu;

fn add_to_total(word: u32, amount: vec2u) {
    let low = state[word] + amount.x;
    state[word] = low;
    state[word + 1u] += amount.y + u32(low < amount.x);
}

fn move_particle(source: u32, hole: u32) {
    for (var quad = 0u; quad < layer.particle_quads; quad++) {
        particles[hole * layer.particle_quads + quad] = particles[source * layer.particle_quads + quad];
    }
}

// With h holes, the last h places must empty. This pairs the ith hole with the ith of those
// places, which settles nearly all of them without an atomic. A live particle whose hole is itself
// among the last places is listed for `move_rest`.
fn move_pairs(id: vec3u, grid: vec3u) {
    let at = state_of(id.z, layer.index);
    let first = id.z * layer.capacity;
    let holes = atomicLoad(&tallies[at + HOLES]);
    let kept = counts_before_deaths(id.z).y - holes;
    if id.x == 0u {
        state[at + KEPT] = kept;
        state[at + HOLE_COUNT] = holes;
        atomicStore(&tallies[at + TAKERS], 0u);
    }
    for (var i = id.x; i < holes; i += grid.x * WORKGROUP) {
        let hole = scratch[first + i];
        let source = first + kept + i;
        let live = particles[source * layer.particle_quads].w != DEAD;
        if hole >= kept {
            scratch[first + i] = FILLED;
            if live {
                // There is room: holes and live particles together fit the capacity.
                scratch[first + holes + atomicAdd(&tallies[at + MOVERS], 1u)] = source;
            }
        } else if live {
            scratch[first + i] = FILLED;
            move_particle(source, first + hole);
        }
    }
}

// There are exactly as many holes left as listed particles.
fn move_rest(id: vec3u, grid: vec3u) {
    let at = state_of(id.z, layer.index);
    let first = id.z * layer.capacity;
    let holes = state[at + HOLE_COUNT];
    for (var i = id.x; i < holes; i += grid.x * WORKGROUP) {
        let hole = scratch[first + i];
        if hole != FILLED {
            move_particle(scratch[first + holes + atomicAdd(&tallies[at + TAKERS], 1u)], first + hole);
        }
    }
    if id.x == 0u {
        close_step(id.z);
    }
}

// Accepts the children that fit, adds this step to the totals, and clears its tallies.
fn close_step(slot: u32) {
    let at = state_of(slot, layer.index);
    let order = order_of(slot);
    let counts = counts_before_deaths(slot);
    let sent = atomicExchange(&tallies[at + CHILDREN], 0u);
    let children = min(sent, layer.capacity - state[at + KEPT]);
    state[at + ALIVE] = state[at + KEPT] + children;
    state[at + FADING] += atomicExchange(&tallies[at + FADING], 0u);
    let flags = inputs[slot * layer.record_quads + BASIS + 2u].w;
    state[at + ASLEEP] = flags & IS_ASLEEP;
    if (flags & HAS_EMPTIED) != 0u {
        state[at + ALIVE] = 0u;
        state[at + FADING] = 0u;
    }
    state[at + EVENT_COUNT] = atomicExchange(&tallies[at + EVENTS], 0u);
    atomicStore(&tallies[at + HOLES], 0u);
    atomicStore(&tallies[at + MOVERS], 0u);
    atomicStore(&tallies[at + WAITING], 0u);
    let by_order = counts.y - counts.x + atomicExchange(&tallies[at + REPLACED], 0u);
    if order.by_rate > 0u {
        state[at + CROWDED] = u32(by_order < order.in_bursts + order.by_rate);
    }
    add_to_total(at + BORN, vec2u(by_order + children, 0u));
    add_to_total(at + DROPPED, vec2u(order.in_bursts + order.by_rate - by_order, 0u));
    add_to_total(at + DROPPED, vec2u(sent - children, 0u));
    add_to_total(at + DROPPED, vec2u(atomicExchange(&tallies[at + UNSENT], 0u), 0u));
    add_to_total(at + DROPPED, order.excess);
    for (var collider = 0u; collider < layer.colliders; collider++) {
        let contacts = atomicExchange(&tallies[at + CONTACTS + collider], 0u);
        add_to_total(at + CONTACTS + 2u * collider, vec2u(contacts, 0u));
    }
}
