// Laying the points of `trail.wgsl`, and keeping a dead particle until they have faded.

const LARGEST_HALF_FLOAT = 65504.0;

fn lay_point(number: u32, position: vec3f, lateness: f32) {
    let quad = trail_quad(own_place, number);
    particles[quad] = bitcast<vec4u>(vec4f(position, lateness));
    if TRAIL_KEEPS_LOOKS {
        let color = clamp(p.color, vec4f(), vec4f(LARGEST_HALF_FLOAT));
        particles[quad + 1u] = vec4u(pack2x16float(color.rg), pack2x16float(color.ba), bitcast<u32>(p.size), 0u);
    }
    trail.laid = max(trail.laid, number + 1u);
}

// Along the straight way from `behind`.
fn lay_trail(here: Waypoint, is_corner: bool) {
    if trail.laid == 0u {
        lay_point(0u, behind.position, 0.0);
    }
    let span = clamp((behind.seconds_left - here.seconds_left) / TRAIL_INTERVAL, 0.0, 1e6);
    let reach = trail.part + span;
    let passed = u32(reach);
    // A long step passes more points than the ring holds.
    for (var nth = max(passed, TRAIL_RING) - TRAIL_RING + 1u; nth <= passed; nth++) {
        if trail.whole + nth >= trail.laid {
            lay_point(trail.whole + nth, mix(behind.position, here.position, (f32(nth) - trail.part) / span), 0.0);
        }
    }
    trail.whole += passed;
    trail.part = reach - f32(passed);
    if is_corner {
        let ahead = u32(trail.part >= 0.5 || trail.whole == 0u);
        lay_point(trail.whole + ahead, here.position, trail.part - f32(ahead));
    }
    let turns = (max(trail.whole / TRAIL_RING, 1u) - 1u) * TRAIL_RING;
    trail.whole -= turns;
    trail.laid -= turns;
}

// Whether a particle that is dead for the step's `overtime` still has some trail. If not, `overtime`
// becomes the time since it had.
fn lingers() -> bool {
    let was_fading = has_died();
    trail.fade = max(trail.fade, 0.0) + overtime / TRAIL_INTERVAL;
    let remains = trail.laid > 0u && trail.fade < f32(TRAIL_SEGMENTS);
    if remains != was_fading {
        // The sum wraps, so the second takes one away.
        atomicAdd(&tallies[state_of(emitter.slot, layer.index) + FADING], select(0xffffffffu, 1u, remains));
    }
    if trail.laid > 0u {
        overtime = max(trail.fade - f32(TRAIL_SEGMENTS), 0.0) * TRAIL_INTERVAL;
    }
    return remains;
}
