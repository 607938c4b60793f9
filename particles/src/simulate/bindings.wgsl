// The buffers of one layer's simulation.

@group(0) @binding(0) var<uniform> layer: Layer;
// One record for each slot, then the bursts. `schedule.rs` writes it.
@group(0) @binding(1) var<storage, read> inputs: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> state: array<u32>;
// Laid out as `state`, and apart from it so that reading `state` takes no atomic load.
@group(0) @binding(3) var<storage, read_write> tallies: array<atomic<u32>>;
// In each slot the live particles come first, with no gaps.
@group(0) @binding(4) var<storage, read_write> particles: array<vec4u>;
// In each slot, the indices that died in this step, then those that must move.
@group(0) @binding(5) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(6) var<storage, read_write> events: array<vec4u>;

// Words of `tallies`, which count within one step. Each collider's is at CONTACTS plus its number, and
// the change in FADING is at that word.
const HOLES = 0u;
const MOVERS = 1u;
const TAKERS = 2u;
const CHILDREN = 3u;
const EVENTS = 4u;
// Births that found the layer full and were then offered a dead particle's place, and those that took it.
const WAITING = 5u;
const REPLACED = 6u;
// Children whose event found no room.
const UNSENT = 7u;

// Stands in place of a dead particle's age. It is no number.
const DEAD = 0xffffffffu;

// Quads of a slot's record.
const ORIGIN_AND_DT = 0u;
// Its last word is zero.
const TRAVEL = 1u;
// The last words of its three quads are the seed, the step's number and these flags.
const BASIS = 2u;
const IS_ASLEEP = 1u;
// It has slept for longer than any of its particles would have lived.
const HAS_EMPTIED = 2u;
// The bits from here on count the emitter's jumps and restarts.
const BREAKS_SHIFT = 2u;
// From the basis back to the one that the step began with: an axis and an angle, and the shares by
// which the axes were longer.
const TURN_BACK = 5u;
const SCALE_BACK = 6u;
const CLOCK = 7u;
const ORDERS = 8u;

// The births that the CPU asks of one layer in this step.
struct Order {
    in_bursts: u32,
    by_rate: u32,
    first_burst_quad: u32,
    bursts: u32,
    // Births by rate begin at this fraction of the step, and take this much of it.
    rate_start: f32,
    rate_span: f32,
    // More than could ever fit, so already dropped.
    excess: vec2u,
}

fn order_of(slot: u32) -> Order {
    if layer.catching_up != 0u {
        return Order();
    }
    let quad = slot * layer.record_quads + ORDERS + 2u * layer.index;
    let counts = inputs[quad];
    let rest = inputs[quad + 1u];
    let timing = bitcast<vec2f>(rest.xy);
    return Order(counts.x, counts.y, counts.z, counts.w, timing.x, timing.y, rest.zw);
}

// The particles alive before this step, and those with the births that fit.
fn counts_before_deaths(slot: u32) -> vec2u {
    let old = state[state_of(slot, layer.index) + ALIVE];
    let order = order_of(slot);
    return vec2u(old, min(old + order.in_bursts + order.by_rate, layer.capacity));
}
