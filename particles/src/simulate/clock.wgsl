// The emitter's time and a particle's age, however long they have run.

// From this age on, in seconds, f32 adds a short step too coarsely: `OLD_AGE` in `layout.rs`.
const OLD_AGE = 256.0;

// What `p.age` is too coarse to hold.
var<private> age_remainder: f32;

// The emitter's time at the start of the step and at its end, each as a sum of two parts.
fn clock() -> vec4f {
    return bitcast<vec4f>(inputs[emitter.record + CLOCK]);
}

// Exact, since `tick` is a power of two.
fn since_tick(time: vec2f, tick: f32) -> f32 {
    let ticks = time / tick;
    let parts = ticks - round(ticks);
    return fract(parts.x + parts.y) * tick;
}

// Adds `dt` to the age. If the lifetime ends first, it cuts `dt` there and gives true.
//
// An old particle's age counts ticks of the emitter's clock, each the least that f32 can add to it,
// and the time since the last tick is the remainder. So it never drifts, and takes no more storage.
fn grow_older() -> bool {
    var left = p.lifetime - p.age;
    var gain = dt;
    if LONG_LIVED && p.age >= OLD_AGE {
        let tick = bitcast<f32>((bitcast<u32>(p.age) & 0x7f800000u) - (23u << 23u));
        let before = since_tick(clock().xy, tick);
        age_remainder = since_tick(clock().zw, tick);
        gain = round((before + dt - age_remainder) / tick) * tick;
        left -= before;
    }
    p.age += gain;
    let expires = p.age >= p.lifetime;
    if expires {
        overtime = dt - clamp(left, 0.0, dt);
        dt -= overtime;
        p.age = p.lifetime;
        age_remainder = 0.0;
    }
    return expires;
}

// A multiple of the emitter's time, as whole cycles, which wrap, and the part of one.
struct Phase {
    whole: vec3u,
    part: vec3f,
}

// One that the CPU has worked out, from the parameter `index` on.
fn phase(index: u32) -> Phase {
    return Phase(parameter_bits(index).xyz, parameter(index + 1u).xyz);
}
