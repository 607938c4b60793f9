// Writes out a run of one emitter's particles, with the values that they would be drawn with.

struct Run {
    alive_word: u32,
    slot_start: u32,
    first: u32,
}

struct Row {
    position: vec3f,
    age: f32,
    velocity: vec3f,
    lifetime: f32,
    color: vec4f,
    size: f32,
    rotation: f32,
    stuck: u32,
    // 0 past the last particle, 1 for a live one, and 2 for the trail of a dead one.
    status: u32,
    aspect: f32,
}

@group(0) @binding(0) var<uniform> run: Run;
@group(0) @binding(1) var<storage, read> state: array<u32>;
@group(0) @binding(2) var<storage, read> particles: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> rows: array<Row>;

@compute @workgroup_size(256)
fn snapshot(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&rows) && run.first + id.x < state[run.alive_word] {
        load_for_drawing(run.slot_start + run.first + id.x);
        rows[id.x] = Row(p.position, p.age, p.velocity, p.lifetime, p.color, p.size, p.rotation, u32(p.stuck), 1u + u32(has_died()), p.aspect);
    }
}
