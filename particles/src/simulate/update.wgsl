// One step of one layer: births, modifiers and deaths in a single pass, in place.

struct Emitter {
    slot: u32,
    // The first quad of its record in `inputs`.
    record: u32,
    origin: vec3f,
    // At the end of the step.
    time: f32,
}

struct Fate {
    dead: bool,
    // Whether a collider killed it, and the surface's normal there.
    on_contact: bool,
    normal: vec3f,
}

// A point of the layer's shape, and the shape's own direction there.
struct Start {
    place: vec3f,
    heading: vec3f,
}

var<private> emitter: Emitter;
var<private> fate: Fate;
// The part of the step that this particle lives through.
var<private> dt: f32;

fn load_emitter(slot: u32) {
    let record = slot * layer.record_quads;
    let origin = bitcast<vec3f>(inputs[record + ORIGIN_AND_DT].xyz);
    emitter = Emitter(slot, record, origin, bitcast<f32>(inputs[record + LAST_ORIGIN_AND_TIME].w));
}

// The seed and the step's number ride in the spare words of the basis.
fn emitter_seed() -> u32 {
    return inputs[emitter.record + BASIS].w;
}

fn emitter_step() -> u32 {
    return inputs[emitter.record + BASIS + 1u].w;
}

// A dynamic sphere or a property.
fn parameter(index: u32) -> vec4f {
    return bitcast<vec4f>(inputs[emitter.record + ORDERS + 2u * layer.layers + index]);
}

fn store_motion(quad: u32) {
    particles[quad] = bitcast<vec4u>(vec4f(p.position, p.age));
    let flags = select(0u, STUCK_BIT, p.stuck) | select(0u, TOUCHING_BIT, p.touching);
    particles[quad + 1u] = vec4u(bitcast<vec3u>(p.velocity), p.seed | flags);
}

fn point_in_disc() -> vec3f {
    let turn = TAU * random(PLACE_CHANNELS + 1u);
    return sqrt(random(PLACE_CHANNELS)) * vec3f(cos(turn), 0.0, sin(turn));
}

// Makes `p` a newborn around `center`. With a `normal` that is not zero, the shape's +Y turns to it.
fn bear(seed: u32, serial: u32, center: vec3f, normal: vec3f) {
    p = Particle();
    p.seed = seed & SEED_BITS;
    p.serial = serial;
    initial_attributes();

    let x = bitcast<vec3f>(inputs[emitter.record + BASIS].xyz);
    let y = bitcast<vec3f>(inputs[emitter.record + BASIS + 1u].xyz);
    let z = bitcast<vec3f>(inputs[emitter.record + BASIS + 2u].xyz);
    let turn = mat3x3f(normalize(x), normalize(y), normalize(z));
    let start = shape_start();
    var place = mat3x3f(x, y, z) * start.place;
    var heading = turn * start.heading;
    if any(normal != vec3f()) {
        let to_surface = turn_up_to(normal);
        place = to_surface * (vec3f(length(x), length(y), length(z)) * start.place);
        heading = to_surface * start.heading;
    }
    p.position = center + place;
    p.velocity = heading * initial_speed() + turn * INITIAL_VELOCITY;
}

// The step's birth number `ticket` of `accepted`. Bursts come first. Gives the fraction of the
// step at which it happens.
fn bear_by_order(ticket: u32, accepted: u32, serial: u32) -> f32 {
    let order = order_of(emitter.slot);
    var center: vec3f;
    var fraction: f32;
    if ticket < order.in_bursts {
        // Each burst holds the ticket after its last.
        var low = 0u;
        var high = order.bursts - 1u;
        while low < high {
            let middle = (low + high) / 2u;
            if ticket < inputs[order.first_burst_quad + 2u * middle].w {
                high = middle;
            } else {
                low = middle + 1u;
            }
        }
        center = bitcast<vec3f>(inputs[order.first_burst_quad + 2u * low].xyz);
        fraction = bitcast<f32>(inputs[order.first_burst_quad + 2u * low + 1u].x);
    } else {
        let share = f32(ticket - order.in_bursts) / f32(accepted - order.in_bursts);
        fraction = min(order.rate_start + order.rate_span * share, 1.0);
        let last_origin = bitcast<vec3f>(inputs[emitter.record + LAST_ORIGIN_AND_TIME].xyz);
        center = last_origin + (emitter.origin - last_origin) * fraction;
    }
    bear(hash(hash(serial) ^ hash(emitter_seed() + hash(layer.index))), serial, center, vec3f());
    return fraction;
}

fn live_through_dt(index: u32) {
    let first = emitter.slot * layer.capacity;
    fate = Fate();
    if dt > 0.0 {
        p.age += dt;
        fate.dead = p.age >= p.lifetime;
        if !fate.dead {
            run_modifiers();
        }
    }
    if fate.dead {
        particles[(first + index) * PARTICLE_QUADS].w = DEAD;
        scratch[first + atomicAdd(&tallies[state_of(emitter.slot, layer.index) + HOLES], 1u)] = index;
        split();
    } else {
        store(first + index);
    }
}

@compute @workgroup_size(WORKGROUP)
fn update(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    load_emitter(id.z);
    let whole_step = bitcast<f32>(inputs[emitter.record + ORIGIN_AND_DT].w);
    let counts = counts_before_deaths(id.z);
    let old = counts.x;
    // When no time passes, only the newborn have anything to do.
    for (var index = id.x + select(0u, old, whole_step == 0.0); index < counts.y; index += grid.x * WORKGROUP) {
        dt = whole_step;
        if index < old {
            load(id.z * layer.capacity + index);
        } else {
            let serial = state[state_of(id.z, layer.index) + BORN] + index - old;
            dt *= 1.0 - bear_by_order(index - old, counts.y - old, serial);
            if dt == 0.0 {
                looks_at_birth();
            }
        }
        live_through_dt(index);
    }
}
