// Making a newborn, at its own moment of the step.

// Fractions of a step that differ by less than this differ by the rounding of ages.
const SAME_MOMENT = 0.01;

// A point of the layer's shape, and the shape's own direction there.
struct Start {
    place: vec3f,
    heading: vec3f,
    uv: vec2f,
}

fn point_on_circle() -> vec3f {
    let turn = TAU * random(PLACE_CHANNELS + 1u);
    return vec3f(cos(turn), 0.0, sin(turn));
}

fn point_in_disc() -> vec3f {
    return sqrt(random(PLACE_CHANNELS)) * point_on_circle();
}

// Takes three channels.
fn random_in_cube(channel: u32) -> vec3f {
    return vec3f(random(channel), random(channel + 1u), random(channel + 2u));
}

// Rodrigues' formula.
fn turned(vector: vec3f, axis: vec3f, angle: f32) -> vec3f {
    let along = axis * dot(axis, vector);
    return along + (vector - along) * cos(angle) + cross(axis, vector) * sin(angle);
}

// One of the emitter's axes, as it was the share `earlier` of the step before its end.
fn emitter_axis(axis: u32, earlier: f32) -> vec3f {
    let share = select(earlier, 0.0, LOCAL);
    let stretch = 1.0 + share * bitcast<f32>(inputs[emitter.record + SCALE_BACK][axis]);
    let back = bitcast<vec4f>(inputs[emitter.record + TURN_BACK]);
    return turned(bitcast<vec3f>(inputs[emitter.record + BASIS + axis].xyz) * stretch, back.xyz, back.w * share);
}

// Makes `p` a newborn around `center`, with the emitter's axes as they were the share `before_end` of
// the step before its end. With a `normal` that is not zero, the shape's +Y turns to it.
fn bear(seed: u32, serial: u32, center: vec3f, normal: vec3f, before_end: f32) {
    let earlier = select(before_end, 0.0, LOCAL);
    p = Particle();
    p.seed = seed & SEED_BITS;
    p.serial = serial;
    p.breaks = inputs[emitter.record + BASIS + 2u].w >> BREAKS_SHIFT;
    initial_attributes();
    take_turn();
    touched = normal;

    let x = bitcast<vec3f>(inputs[emitter.record + BASIS].xyz);
    let y = bitcast<vec3f>(inputs[emitter.record + BASIS + 1u].xyz);
    let z = bitcast<vec3f>(inputs[emitter.record + BASIS + 2u].xyz);
    let turn = mat3x3f(normalize(x), normalize(y), normalize(z));
    var start = shape_start();
    if !ON_SDF {
        start.place *= 1.0 + earlier * bitcast<vec3f>(inputs[emitter.record + SCALE_BACK].xyz);
    }
    var place = mat3x3f(x, y, z) * start.place;
    var heading = turn * start.heading;
    var velocity = turn * INITIAL_VELOCITY;
    let back = bitcast<vec4f>(inputs[emitter.record + TURN_BACK]);
    if back.w != 0.0 {
        place = turned(place, back.xyz, back.w * earlier);
        heading = turned(heading, back.xyz, back.w * earlier);
        velocity = turned(velocity, back.xyz, back.w * earlier);
    }
    if any(normal != vec3f()) {
        let to_surface = turn_up_to(normal);
        place = to_surface * (vec3f(length(x), length(y), length(z)) * start.place);
        heading = to_surface * start.heading;
    }
    p.position = center + place;
    if ON_SDF {
        p.position = select(vec3f(), emitter.origin - emitter.travel * earlier, SDF_FOLLOWS) + start.place;
        heading = start.heading;
    }
    p.velocity = first_velocity(heading * initial_speed() + velocity);
    p.heading = to_own_turn(heading);
    p.shape_uv = start.uv;
}

// Whether the newborn lives, with `seconds` of the step to go.
fn survives_birth(seconds: f32) -> bool {
    overtime = seconds;
    age_remainder = 0.0;
    return on_spawn();
}

// The centre of the burst that holds the birth number `ticket`, and its fraction of the step.
fn burst_of(ticket: u32) -> vec4f {
    let order = order_of(emitter.slot);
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
    let quad = order.first_burst_quad + 2u * low;
    return bitcast<vec4f>(vec4u(inputs[quad].xyz, inputs[quad + 1u].x));
}

// The step's birth number `ticket`; bursts come first. The first `accepted` found room as the step
// began, and a later one takes a place that was `freed` at that fraction of the step. Gives the
// fraction at which it happens.
fn bear_by_order(ticket: u32, nth_born: u32, accepted: u32, freed: f32) -> f32 {
    let order = order_of(emitter.slot);
    var center: vec3f;
    var fraction: f32;
    var earlier: f32;
    if ticket < order.in_bursts {
        let burst = burst_of(ticket);
        center = burst.xyz;
        fraction = burst.w;
        // A host that aims the emitter and then asks for a burst means the new aim.
        earlier = select(1.0 - fraction, 0.0, fraction == 0.0);
    } else {
        // Where all find room, each keeps its own moment, whichever place it gets. So do a ribbon's
        // points, which it joins in the order of their tickets.
        let on_time = layer.serial_quad != 0u || state[state_of(emitter.slot, layer.index) + CROWDED] == 0u;
        let among = select(accepted - order.in_bursts, order.by_rate, on_time);
        let share = f32(ticket - order.in_bursts) / f32(max(among, 1u));
        fraction = saturate(select(freed, order.rate_start + order.rate_span * share, on_time || ticket < accepted));
        earlier = 1.0 - fraction;
        center = emitter.origin - emitter.travel * earlier;
    }
    let serial = serial_of(state[state_of(emitter.slot, layer.index) + BORN] + nth_born);
    bear(hash(hash(serial) ^ hash(emitter_seed() + hash(layer.index))), serial, center, vec3f(), earlier);
    return fraction;
}
