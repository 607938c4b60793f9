// How forces shape a particle's path through a step.
//
// Moving by the velocity after the forces (semi-implicit Euler) gives a steady force half a step's
// head start, so a throw would rise less with longer steps. Here the head start is always half a
// reference step: every step length follows one parabola, and at the reference rate the move is the
// plain one. A force that varies with place keeps the plain move, under which orbits do not decay
// or grow.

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

fn before_forces() {
    held_back = vec3f();
    damping = 0.0;
    pace = p.velocity;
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
    pace += acceleration * (0.5 * (dt + REFERENCE_STEP));
    pull += acceleration;
}

// Bends the move by such a force that is listed after it.
fn foresee(acceleration: vec3f) {
    pace += acceleration * (0.5 * (dt - REFERENCE_STEP));
    pull += acceleration;
    later_pull += acceleration;
}

// For a force that varies with the particle's place or velocity.
fn push(acceleration: vec3f) {
    p.velocity += acceleration * dt;
    pace += acceleration * dt;
    pull += acceleration;
}

// A particle coasts the same distance whatever the step.
fn drag(coefficient: f32) {
    let loss = p.velocity * min(1.0, coefficient * dt);
    p.velocity -= loss;
    pace *= (1.0 - min(1.0, coefficient * REFERENCE_STEP)) / max(1.0, coefficient * dt);
    pull -= loss / dt;
    damping = min(damping + coefficient, 1.0 / dt);
}

fn clamp_speed(most: f32) {
    let speed = max(length(p.velocity), 1e-20);
    if speed > most {
        let heading = p.velocity / speed;
        let excess = heading * max(dot(pull, heading), 0.0);
        pull -= excess;
        held_back += excess;
        p.velocity *= most / speed;
    }
    pace *= min(1.0, most / max(length(pace), 1e-20));
}

fn swirl(turns: Phase) -> vec3f {
    return vec3f(cos(TAU * turns.part.x), 0.0, sin(TAU * turns.part.x));
}
