// One step of one layer: births, modifiers and deaths in a single pass, in place.

// Births that one thread makes in a step in place of the dead: `MAX_TURNOVER` in `layout.rs`.
const MAX_TURNOVER = 64u;

struct Emitter {
    slot: u32,
    // The first quad of its record in `inputs`.
    record: u32,
    // At the end of the step.
    origin: vec3f,
    // From the start of the step to its end.
    travel: vec3f,
    step_seconds: f32,
}

struct Fate {
    dead: bool,
    // Whether a collider killed it, and the surface's normal there.
    on_contact: bool,
    normal: vec3f,
}

var<private> emitter: Emitter;
var<private> fate: Fate;
// The part of the step that this particle lives through.
var<private> dt: f32;
// Seconds from the particle's death to the end of the step. Its children live through them.
var<private> overtime: f32;

fn load_emitter(slot: u32) {
    let record = slot * layer.record_quads;
    let head = bitcast<vec4f>(inputs[record + ORIGIN_AND_DT]);
    emitter = Emitter(slot, record, head.xyz, bitcast<vec3f>(inputs[record + TRAVEL].xyz), head.w);
}

// The seed and the step's number ride in the spare words of the basis.
fn emitter_seed() -> u32 {
    return inputs[emitter.record + BASIS].w;
}

fn emitter_step() -> u32 {
    return inputs[emitter.record + BASIS + 1u].w;
}

// A quad of a dynamic sphere, a property or a phase.
fn parameter_bits(index: u32) -> vec4u {
    return inputs[emitter.record + ORDERS + 2u * layer.layers + index];
}

fn parameter(index: u32) -> vec4f {
    return bitcast<vec4f>(parameter_bits(index));
}

fn share_of_step(seconds: f32) -> f32 {
    return seconds / max(emitter.step_seconds, 1e-20);
}

fn store_motion(quad: u32) {
    particles[quad] = bitcast<vec4u>(vec4f(p.position, p.age));
    let flags = select(0u, STUCK_BIT, p.stuck) | select(0u, TOUCHING_BIT, p.touching);
    particles[quad + 1u] = vec4u(bitcast<vec3u>(p.velocity), p.seed | flags);
}

// Takes `p` through the last `seconds` of the step, or as far as its death.
fn live(seconds: f32) {
    fate = Fate();
    dt = seconds;
    overtime = 0.0;
    age_remainder = 0.0;
    if seconds > 0.0 {
        let expires = grow_older();
        // The last moments of a life show only in contacts and children.
        if select(true, LAST_MOMENTS_SHOW && dt > 0.0, expires) {
            run_modifiers();
        }
        fate.dead = fate.dead || expires;
    }
}

// Takes the particle at `index` through the step. If it dies while births wait for room, one of
// them takes its place, so a layer is no fuller for having longer steps.
fn update_place(index: u32, counts: vec2u) {
    let at = state_of(emitter.slot, layer.index);
    let first = emitter.slot * layer.capacity;
    var seconds = emitter.step_seconds;
    var newborn = index >= counts.x;
    var ticket = index - counts.x;
    var nth_born = ticket;
    var freed = 0.0;
    if !newborn {
        load(first + index);
        if HAS_PARENTS && layer.catching_up != 0u {
            seconds = p.age;
            p.age = 0.0;
        }
    }
    for (var turnover = 0u;; turnover++) {
        if newborn {
            seconds = emitter.step_seconds * (1.0 - bear_by_order(ticket, nth_born, counts.y - counts.x, freed));
            if seconds == 0.0 {
                looks_at_birth();
            }
        }
        live(seconds);
        if !fate.dead {
            store(first + index);
            return;
        }
        split();

        let order = order_of(emitter.slot);
        let ordered = order.in_bursts + order.by_rate;
        if ordered == counts.y - counts.x || turnover == MAX_TURNOVER {
            break;
        }
        ticket = counts.y - counts.x + atomicAdd(&tallies[at + WAITING], 1u);
        freed = 1.0 - share_of_step(overtime);
        if ticket >= ordered || (ticket < order.in_bursts && burst_of(ticket).w < freed - SAME_MOMENT) {
            break;
        }
        let replaced = counts.y - counts.x + atomicAdd(&tallies[at + REPLACED], 1u);
        // Only a burst's tickets can go unused.
        nth_born = select(ticket, replaced, order.in_bursts > counts.y - counts.x);
        newborn = true;
    }
    particles[(first + index) * PARTICLE_QUADS].w = DEAD;
    scratch[first + atomicAdd(&tallies[at + HOLES], 1u)] = index;
}

@compute @workgroup_size(WORKGROUP)
fn update(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    load_emitter(id.z);
    let counts = counts_before_deaths(id.z);
    // When no time passes, only the newborn have anything to do.
    var start = select(0u, counts.x, emitter.step_seconds == 0.0);
    if HAS_PARENTS && layer.catching_up != 0u {
        start = state[state_of(id.z, layer.index) + KEPT];
    }
    for (var index = id.x + start; index < counts.y; index += grid.x * WORKGROUP) {
        update_place(index, counts);
    }
}
