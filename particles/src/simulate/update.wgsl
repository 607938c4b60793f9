// One step of one layer: births, modifiers and deaths in a single pass, in place.

// Births that one thread makes in a step in place of the dead: `MAX_TURNOVER` in `layout.rs`.
const MAX_TURNOVER = 64u;

struct Emitter {
    slot: u32,
    // The first quad of its record in `inputs`.
    record: u32,
    // At the end of the step.
    origin: vec3f,
    // From the start of the step to its end. A local layer's particles see none.
    travel: vec3f,
    step_seconds: f32,
}

struct Fate {
    dead: bool,
    // Whether a collider killed it, and the surface's normal there.
    on_contact: bool,
    normal: vec3f,
}

// A point of a particle's path, so long before the step's end.
struct Waypoint {
    position: vec3f,
    velocity: vec3f,
    seconds_left: f32,
}

// Stands in place of the age of a child that `on_spawn` has killed.
const STILLBORN = -3e38;

var<private> emitter: Emitter;
var<private> fate: Fate;
// The part of the step that this particle lives through.
var<private> dt: f32;
// Seconds from the particle's death to the end of the step. Its children live through them.
var<private> overtime: f32;
// The particle's place in its layer's buffer.
var<private> own_place: u32;
// Where the straight piece of its path that is in hand began.
var<private> behind: Waypoint;
// The normal of the last surface that it touched in this step.
var<private> touched: vec3f;

fn load_emitter(slot: u32) {
    let record = slot * layer.record_quads;
    let head = bitcast<vec4f>(inputs[record + ORIGIN_AND_DT]);
    let travel = select(bitcast<vec3f>(inputs[record + TRAVEL].xyz), vec3f(), LOCAL);
    emitter = Emitter(slot, record, head.xyz, travel, head.w);
}

fn emitter_seed() -> u32 {
    return inputs[emitter.record + BASIS].w;
}

fn emitter_step() -> u32 {
    return inputs[emitter.record + BASIS + 1u].w;
}

// A quad of a dynamic collider, a property, a phase or the like.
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

// User logic can overflow. A particle whose motion is no longer a number ends.
fn has_overflowed() -> bool {
    let bits = bitcast<vec4u>(vec4f(p.position + p.velocity, p.age));
    return any((bits & vec4u(0x7f800000u)) == vec4u(0x7f800000u));
}

// One that is stuck is at rest, whatever its velocity stands for.
fn waypoint(seconds_left: f32) -> Waypoint {
    return Waypoint(p.position, select(p.velocity, vec3f(), p.stuck), seconds_left);
}

// Takes `p` through the last `seconds` of the step, or as far as its death.
fn live(seconds: f32) {
    fate = Fate();
    dt = seconds;
    overtime = 0.0;
    age_remainder = 0.0;
    touched = vec3f();
    if seconds > 0.0 {
        behind = waypoint(seconds);
        let expires = grow_older();
        // The last moments of a life show only in contacts and children.
        if select(true, LAST_MOMENTS_SHOW && dt > 0.0, expires) {
            run_modifiers();
            if !has_overflowed() {
                arrive(waypoint(overtime), false);
            }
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
    var is_gone = false;
    own_place = first + index;
    if !newborn {
        load(own_place);
        is_gone = has_died() || (HAS_PARENTS && HAS_ON_SPAWN && p.age == STILLBORN);
        if HAS_PARENTS && layer.catching_up != 0u {
            seconds = max(p.age, 0.0);
            p.age = select(0.0, p.first_age, HAS_FIRST_AGE);
        } else {
            carry(own_place);
        }
    }
    for (var turnover = 0u;; turnover++) {
        if newborn {
            seconds = emitter.step_seconds * (1.0 - bear_by_order(ticket, nth_born, counts.y - counts.x, freed));
            is_gone = !survives_birth(seconds);
            if seconds == 0.0 {
                looks_at_birth();
            }
        }
        if is_gone {
            overtime = seconds;
        } else {
            live(seconds);
            is_gone = fate.dead;
            if is_gone {
                // What `before_death` changes is for its children, and not for its trail.
                let own = p;
                split();
                p = own;
            }
        }
        if !is_gone || lingers() {
            store(own_place);
            return;
        }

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
    particles[own_place * PARTICLE_QUADS].w = DEAD;
    count_hole(index);
}

@compute @workgroup_size(WORKGROUP)
fn update(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let lane = id.x % WORKGROUP;
    begin_tallies(lane);
    load_emitter(id.z);
    let counts = counts_before_deaths(id.z);
    // When no time passes, only the newborn and the carried have anything to do.
    var start = select(0u, counts.x, emitter.step_seconds == 0.0 && !is_carried());
    if HAS_PARENTS && layer.catching_up != 0u {
        start = state[state_of(id.z, layer.index) + KEPT];
    }
    for (var index = id.x + start; index < counts.y; index += grid.x * WORKGROUP) {
        update_place(index, counts);
    }
    hand_on_tallies(lane);
    // One workgroup can wait for itself, which saves a small layer two dispatches.
    if IS_SOLITARY && grid.x == 1u {
        storageBarrier();
        move_pairs(id, grid);
        storageBarrier();
        move_rest(id, grid);
    }
}
