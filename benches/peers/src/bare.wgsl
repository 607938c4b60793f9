// The least that a step could do: 32 bytes read and written, with no births, deaths or counts.

struct Particle {
    position_age: vec4f,
    velocity_seed: vec4f,
}

@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;

const DT = 1.0 / 60.0;

@compute @workgroup_size(256)
fn step(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let index = id.y * grid.x * 256u + id.x;
    if index < arrayLength(&particles) {
        let old = particles[index];
        let velocity = (old.velocity_seed.xyz - vec3f(0.0, 9.8 * DT, 0.0)) * (1.0 - 0.5 * DT);
        particles[index] = Particle(old.position_age + vec4f(velocity, 1.0) * DT, vec4f(velocity, old.velocity_seed.w));
    }
}
