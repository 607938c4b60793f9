// Copies a layer's particles and totals into the buffers of a changed effect. What a particle did not
// store before starts as it would at a birth.

struct Residence {
    capacity: u32,
    particle_quads: u32,
    first_word: u32,
    slot_words: u32,
}

// The particles that go from one old part to one new part: that numbered `first`, and every `spacing`th.
struct Share {
    first: u32,
    spacing: u32,
    // The new part's.
    capacity: u32,
    // Which of how many parts each is.
    source: u32,
    sources: u32,
    destination: u32,
    destinations: u32,
}

@group(0) @binding(0) var<storage, read> old_state: array<u32>;
@group(0) @binding(1) var<storage, read> old_particles: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> state: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> particles: array<vec4u>;
@group(0) @binding(4) var<uniform> share: Share;

fn share_of(count: u32) -> u32 {
    return count / share.spacing + u32(count % share.spacing > share.first);
}

// Of an old part's first `count` births, those that would have been dealt to the new part.
fn births_of(count: u32) -> u32 {
    var births = 0u;
    for (var nth = 0u; nth < share.destinations; nth++) {
        if (nth * share.sources + share.source) % share.destinations == share.destination {
            births += count / share.destinations + u32(count % share.destinations > nth);
        }
    }
    return births;
}

// The places that the new part has in use, and the migrants that then fit.
fn places_and_migrants(slot: u32) -> vec2u {
    let taken = atomicLoad(&state[NEW.first_word + slot * NEW.slot_words + ALIVE]);
    let offered = share_of(old_state[OLD.first_word + slot * OLD.slot_words + ALIVE]);
    return vec2u(taken, min(offered, share.capacity - taken));
}

@compute @workgroup_size(256)
fn migrate(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let at = NEW.first_word + id.z * NEW.slot_words;
    let counts = places_and_migrants(id.z);
    for (var index = id.x; index < counts.y; index += grid.x * 256u) {
        let old_quad = (id.z * OLD.capacity + share.first + index * share.spacing) * OLD.particle_quads;
        let quad = (id.z * NEW.capacity + counts.x + index) * NEW.particle_quads;
        particles[quad] = old_particles[old_quad];
        particles[quad + 1u] = old_particles[old_quad + 1u];
        p = Particle();
        load_motion(quad);
        initial_attributes();
        p.turn = vec4f(0.0, 0.0, 0.0, 1.0);
        p.heading = unit_or(p.velocity, vec3f(0.0, 1.0, 0.0));
        load_old_fields(old_quad);
        store_fields(quad);
        // A trail's points end a particle.
        for (var nth = 0u; nth < KEPT_TRAIL_QUADS; nth++) {
            particles[quad + NEW.particle_quads - KEPT_TRAIL_QUADS + nth] = old_particles[old_quad + OLD_TRAIL_QUAD + nth];
        }
        if has_died() {
            atomicAdd(&state[at + FADING], 1u);
        }
    }
}

@compute @workgroup_size(1)
fn count_migrants(@builtin(global_invocation_id) id: vec3u) {
    let old_at = OLD.first_word + id.z * OLD.slot_words;
    let at = NEW.first_word + id.z * NEW.slot_words;
    atomicAdd(&state[at + ALIVE], places_and_migrants(id.z).y);
    atomicStore(&state[at + ASLEEP], old_state[old_at + ASLEEP]);
    for (var word = BORN; word <= DROPPED; word += 2u) {
        let low = select(share_of(old_state[old_at + word]), births_of(old_state[old_at + word]), word == BORN);
        let wraps = atomicAdd(&state[at + word], low) > ~low;
        atomicAdd(&state[at + word + 1u], share_of(old_state[old_at + word + 1u]) + u32(wraps));
    }
}
