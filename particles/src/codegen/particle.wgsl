// A particle in registers. Only some of it is stored; the rest follows from its seed and age.

const TAU = 6.28318531;
// The top bits of the stored seed are flags.
const STUCK_BIT = 0x80000000u;
const TOUCHING_BIT = 0x40000000u;
const SEED_BITS = 0x3fffffffu;

struct Particle {
    position: vec3f,
    age: f32,
    velocity: vec3f,
    seed: u32,
    stuck: bool,
    // Whether its last step met a collider.
    touching: bool,
    lifetime: f32,
    size: f32,
    // Height over width.
    aspect: f32,
    rotation: f32,
    color: vec4f,
    custom: vec4f,
    // What `custom` is too coarse to hold.
    custom_remainder: vec4f,
    // The age less whole loops of the flipbook, and the angle that `rotation_rate` has added.
    loop_age: f32,
    spin: f32,
    // The angle that `initial.spin` has added.
    own_spin: f32,
    // The age at which a collider caught it.
    held_since: f32,
    // In a ribbon, how often its emitter had jumped or stopped before its birth.
    breaks: u32,
    // The shape's direction at its birthplace: in a local layer, in the emitter's axes.
    heading: vec3f,
    // Where on a mesh it was born.
    shape_uv: vec2f,
    // The age that `on_spawn` gave a child, while `age` holds the rest of the step.
    first_age: f32,
    // Its place in the order of birth.
    serial: u32,
    // In a local layer, the turn of the emitter's axes, as a quaternion. Until `looks_as_drawn`, its
    // length is the emitter's scale.
    turn: vec4f,
}

var<private> p: Particle;

// The PCG hash of Jarzynski and Olano, "Hash Functions for GPU Rendering" (2020).
fn hash(value: u32) -> u32 {
    let scrambled = value * 747796405u + 2891336453u;
    let word = ((scrambled >> ((scrambled >> 28u) + 4u)) ^ scrambled) * 277803737u;
    return (word >> 22u) ^ word;
}

fn unit_float(bits: u32) -> f32 {
    return f32(bits >> 8u) / 16777216.0;
}

// Channels of `random`. Each rule for children has one, and so has each modifier.
const LIFETIME_CHANNEL = 0u;
const SIZE_CHANNEL = 1u;
const ROTATION_CHANNEL = 2u;
const SPEED_CHANNEL = 3u;
const PLACE_CHANNELS = 4u;
const HEADING_CHANNELS = 7u;
// Four of them.
const TUMBLE_CHANNELS = 9u;
const FRAME_CHANNEL = 13u;
const COLOR_CHANNEL = 14u;
const ASPECT_CHANNEL = 15u;
const CHILD_CHANNELS = 16u;
const MODIFIER_CHANNELS = 64u;
const SPIN_CHANNEL = 192u;
// As many as `start_on_sdf` needs.
const SDF_CHANNELS = 4096u;

fn random_bits(channel: u32) -> u32 {
    // The golden ratio's bits spread small channel numbers over the whole word.
    return hash(p.seed ^ (channel * 0x9e3779b9u));
}

// From 0 to 1, and the same all the particle's life.
fn random(channel: u32) -> f32 {
    return unit_float(random_bits(channel));
}

// Evenly over the directions whose cosine with +Y is at least `lowest`. Takes two channels.
fn random_direction(channel: u32, lowest: f32) -> vec3f {
    let y = 1.0 - (1.0 - lowest) * random(channel);
    let turn = TAU * random(channel + 1u);
    let across = sqrt(max(1.0 - y * y, 0.0));
    return vec3f(across * cos(turn), y, across * sin(turn));
}

fn life() -> f32 {
    return saturate(p.age / max(p.lifetime, 1e-20));
}

fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(v, v);
    return select(fallback, v * inverseSqrt(max(squared, 1e-30)), squared > 1e-24);
}

// The shortest turn from +Y to `up`.
fn turn_up_to(up: vec3f) -> mat3x3f {
    if up.y < -0.9999 {
        return mat3x3f(vec3f(1.0, 0.0, 0.0), up, vec3f(0.0, 0.0, -1.0));
    }
    let k = 1.0 / (1.0 + up.y);
    let shear = -up.x * up.z * k;
    return mat3x3f(
        vec3f(1.0 - up.x * up.x * k, -up.x, shear),
        up,
        vec3f(shear, -up.z, 1.0 - up.z * up.z * k),
    );
}

fn rotated(turn: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(turn.xyz, cross(turn.xyz, vector) + turn.w * vector);
}

// A direction in the layer's space, in the world.
fn in_world(direction: vec3f) -> vec3f {
    return select(direction, rotated(p.turn, direction), LOCAL);
}

// Reads the two quads that every layer stores.
fn load_motion(quad: u32) {
    let first = particles[quad];
    let second = particles[quad + 1u];
    p.position = bitcast<vec3f>(first.xyz);
    p.age = bitcast<f32>(first.w);
    p.velocity = bitcast<vec3f>(second.xyz);
    p.seed = second.w & SEED_BITS;
    p.touching = (second.w & TOUCHING_BIT) != 0u;
    p.stuck = CAN_STICK && (second.w & STUCK_BIT) != 0u;
}
