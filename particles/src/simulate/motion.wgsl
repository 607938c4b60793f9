// How forces shape a particle's path through a step.
//
// Moving by the velocity after the forces (semi-implicit Euler) gives a steady force half a step's
// head start, so a throw would rise less with longer steps. Here the head start is always half a
// reference step: every step length follows one parabola, and at the reference rate the move is the
// plain one. A force that varies with place keeps the plain move, under which orbits do not decay
// or grow.
//
// Once drag balances the forces, the velocity is steady at a value that depends on the step's length
// and on the modifiers' order. A second correction, which takes over as that balance is reached,
// makes the particle cover the ground that it would at the reference rate.

const REFERENCE_STEP = 1.0 / 60.0;

// The mean velocity of this step's move.
var<private> pace: vec3f;
// The acceleration, which bends the path between the move's ends.
var<private> pull: vec3f;
// The part of `pull` that is listed after the move, and so is not yet in the velocity.
var<private> later_pull: vec3f;
// By how much `pull` falls for each m/s of velocity.
var<private> damping: f32;
// What `clamp_speed` has taken out of `pull`.
var<private> held_back: vec3f;
// The velocity before any force.
var<private> before_step: vec3f;
// What drag has taken out of `pull`.
var<private> resistance: vec3f;
// What `pace` lacks if drag balances the forces.
var<private> steady_gain: vec3f;
// The seconds for which a force then counts in the move: the step's, or after a drag a reference step's.
var<private> steady_lead: f32;
// The varying forces that are listed between the move and a drag.
var<private> expected: vec3f;

fn before_forces() {
    held_back = vec3f();
    resistance = vec3f();
    steady_gain = vec3f();
    steady_lead = dt;
    expected = vec3f();
    damping = 0.0;
    pace = p.velocity;
    before_step = p.velocity;
    pull = vec3f();
    later_pull = vec3f();
}

// Where the emitter was when the particle was where it is before the move.
fn origin_before_move() -> vec3f {
    return emitter.origin - emitter.travel * share_of_step(dt + overtime);
}

// `start + way`. Far from the origin, f32 would round a slow particle's short way alike in every step,
// at worst to nothing. So it is rounded up in the right share of the steps, spread by the golden ratio.
fn moved(start: vec3f, way: vec3f) -> vec3f {
    let exponent = max(bitcast<vec3u>(start) & vec3u(0x7f800000u), vec3u(48u << 23u));
    let spacing = bitcast<vec3f>(exponent - vec3u(23u << 23u));
    let spaces = way / spacing;
    let dither = unit_float((emitter_step() + p.seed) * 0x9e3779b9u);
    return start + select(way, floor(spaces + dither) * spacing, abs(spaces) < vec3f(128.0));
}

// For a force that is the same everywhere.
fn push_evenly(acceleration: vec3f) {
    p.velocity += acceleration * dt;
    let lead = 0.5 * (dt + REFERENCE_STEP);
    pace += acceleration * lead;
    steady_gain += acceleration * (steady_lead - lead);
    pull += acceleration;
}

// Bends the move by such a force that is listed after it, and perhaps `before_drag`.
fn foresee(acceleration: vec3f, before_drag: bool) {
    let lead = 0.5 * (dt - REFERENCE_STEP);
    pace += acceleration * lead;
    steady_gain += acceleration * select(-lead, lead, before_drag);
    pull += acceleration;
    later_pull += acceleration;
}

// For a force that varies with the particle's place or velocity.
fn push(acceleration: vec3f) {
    p.velocity += acceleration * dt;
    pace += acceleration * dt;
    steady_gain += acceleration * (steady_lead - dt);
    pull += acceleration;
}

// For such a force that is listed after the move and before a drag.
fn expect(acceleration: vec3f) {
    steady_gain += acceleration * (dt - REFERENCE_STEP);
    expected += acceleration;
}

// A particle coasts the same distance whatever the step.
fn drag(coefficient: f32) {
    let loss = p.velocity * min(1.0, coefficient * dt);
    p.velocity -= loss;
    let kept = (1.0 - min(1.0, coefficient * REFERENCE_STEP)) / max(1.0, coefficient * dt);
    pace *= kept;
    steady_gain *= kept;
    steady_lead = REFERENCE_STEP;
    pull -= loss / dt;
    resistance += loss / dt;
    damping = min(damping + coefficient, 1.0 / dt);
}

// Just before the move of a layer with drag, of which `later_drag` is listed after the move.
fn balance_drag(later_drag: f32) {
    let forces = pull + resistance + expected;
    let against = resistance + (p.velocity + (later_pull + expected) * dt) * min(later_drag, 1.0 / dt);
    // A surface takes the part of the forces that is across the slide.
    let way = select(forces, before_step, p.touching);
    let driving = dot(forces, way);
    let share = select(0.0, saturate(dot(against, way) / max(driving, 1e-20)), driving > 0.0);
    // Squared, so that a throw or a bounce under light drag keeps its parabola.
    pace += steady_gain * (share * share);
    // A drag that stops the particle within a step lets it coast for only part of that step.
    pace *= max(1.0, later_drag * REFERENCE_STEP) / max(1.0, later_drag * dt);
}

fn clamp_speed(most: f32) {
    let speed = max(length(p.velocity), 1e-20);
    if speed > most {
        let heading = p.velocity / speed;
        let excess = heading * max(dot(pull, heading), 0.0);
        pull -= excess;
        held_back += excess;
        p.velocity *= most / speed;
        steady_gain = vec3f();
    }
    pace *= min(1.0, most / max(length(pace), 1e-20));
}

// Ends a particle that the move has taken out of a box. Its place is free from when it crossed.
// `place` and `velocity` are as the box measures them.
fn leave_box(place: vec3f, low: vec3f, high: vec3f, velocity: vec3f) {
    let seconds = abs(place - clamp(place, low, high)) / max(abs(velocity), vec3f(1e-9));
    overtime += select(min(max(seconds.x, max(seconds.y, seconds.z)), dt), 0.0, p.stuck);
    fate.dead = true;
}

fn swirl(turns: Phase) -> vec3f {
    return vec3f(cos(TAU * turns.part.x), 0.0, sin(TAU * turns.part.x));
}

fn attraction(offset: vec3f, radius: f32) -> vec3f {
    return unit_or(-offset, vec3f()) * max(0.0, 1.0 - length(offset) / radius);
}
