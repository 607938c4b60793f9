// Copies a layer's particles and totals into the buffers of a changed effect. What a particle did not
// store before starts as it would at a birth.

struct Residence {
    capacity: u32,
    particle_quads: u32,
    first_word: u32,
    slot_words: u32,
}

@group(0) @binding(0) var<storage, read> old_state: array<u32>;
@group(0) @binding(1) var<storage, read> old_particles: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> state: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> particles: array<vec4u>;

@compute @workgroup_size(256)
fn migrate(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let old_at = OLD.first_word + id.z * OLD.slot_words;
    let at = NEW.first_word + id.z * NEW.slot_words;
    let alive = min(old_state[old_at + ALIVE], NEW.capacity);
    for (var index = id.x; index < alive; index += grid.x * 256u) {
        let old_quad = (id.z * OLD.capacity + index) * OLD.particle_quads;
        let quad = (id.z * NEW.capacity + index) * NEW.particle_quads;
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
    if id.x == 0u {
        atomicStore(&state[at + ALIVE], alive);
        atomicStore(&state[at + ASLEEP], old_state[old_at + ASLEEP]);
        for (var word = BORN; word < DROPPED + 2u; word++) {
            atomicStore(&state[at + word], old_state[old_at + word]);
        }
    }
}
