// A stable radix sort of the list, a byte a round from the lowest. Each workgroup owns one run of it.

// A key and a particle. Rounds go back and forth between the two halves.
@group(2) @binding(0) var<storage, read_write> pairs: array<vec2u>;
// For each workgroup, how many of its keys have each byte.
@group(2) @binding(1) var<storage, read_write> histograms: array<u32>;
@group(2) @binding(2) var<uniform> dispatched_round: u32;

const LAST_ROUND = 3u;

var<workgroup> shared_count: u32;
var<workgroup> bins: array<atomic<u32>, WORKGROUP>;
// For each byte, a bit for each lane that holds it.
var<workgroup> holders: array<array<atomic<u32>, 8>, WORKGROUP>;

fn key_of(particle: u32) -> u32 {
    let quad = particle * layer.particle_quads;
    if layer.serial_quad == 0u {
        // Far first. The bits of a float order as it does once negative ones are flipped.
        let z = bitcast<u32>(dot(bitcast<vec3f>(particles[quad].xyz) - view.camera, view.back));
        return select(z | 0x80000000u, ~z, z >= 0x80000000u);
    }
    // A ribbon: by emitter, then newest first.
    let slot = particle / layer.capacity;
    let births_since = state[state_of(slot, layer.index) + BORN] - particles[quad + layer.serial_quad].w;
    let low_bits = countLeadingZeros(layer.slots);
    return (slot << low_bits) | min(births_since, (1u << low_bits) - 1u);
}

fn write_keys(thread: u32, workgroups: u32) {
    for (var i = thread; i < arguments.count; i += workgroups * WORKGROUP) {
        pairs[i] = vec2u(key_of(list[i]), list[i]);
    }
}

fn half_start(which: u32) -> u32 {
    return (which % 2u) * (arrayLength(&pairs) / 2u);
}

fn byte_of(key: u32, round: u32) -> u32 {
    return (key >> (8u * round)) & 255u;
}

// The start and end of a workgroup's run.
fn run_of(workgroup: u32, workgroups: u32, lane: u32) -> vec2u {
    if lane == 0u {
        shared_count = arguments.count;
    }
    let count = workgroupUniformLoad(&shared_count);
    let share = (groups_for(count) + workgroups - 1u) / workgroups * WORKGROUP;
    return min(vec2u(workgroup, workgroup + 1u) * share, vec2u(count));
}

fn count_run(round: u32, workgroup: vec3u, grid: vec3u, lane: u32) {
    let run = run_of(workgroup.x, grid.x, lane);
    atomicStore(&bins[lane], 0u);
    workgroupBarrier();
    for (var i = run.x + lane; i < run.y; i += WORKGROUP) {
        atomicAdd(&bins[byte_of(pairs[half_start(round) + i].x, round)], 1u);
    }
    workgroupBarrier();
    histograms[workgroup.x * WORKGROUP + lane] = atomicLoad(&bins[lane]);
}

fn scatter_run(round: u32, workgroup: vec3u, grid: vec3u, lane: u32) {
    let run = run_of(workgroup.x, grid.x, lane);
    // The barriers in `sum_before` come between this and its first use.
    for (var word = 0u; word < 8u; word++) {
        atomicStore(&holders[lane][word], 0u);
    }
    // Each lane finds where this workgroup's keys with the byte of its own number go.
    var everywhere = 0u;
    var in_earlier_runs = 0u;
    for (var other = 0u; other < grid.x; other++) {
        let count = histograms[other * WORKGROUP + lane];
        everywhere += count;
        in_earlier_runs += select(0u, count, other < workgroup.x);
    }
    atomicStore(&bins[lane], sum_before(lane, everywhere) + in_earlier_runs);

    for (var tile = run.x; tile < run.y; tile += WORKGROUP) {
        let present = tile + lane < run.y;
        let pair = pairs[half_start(round) + min(tile + lane, run.y - 1u)];
        let byte = byte_of(pair.x, round);
        if present {
            atomicOr(&holders[byte][lane / 32u], 1u << (lane % 32u));
        }
        workgroupBarrier();
        if present {
            let earlier_lanes = (1u << (lane % 32u)) - 1u;
            var place = atomicLoad(&bins[byte]) + countOneBits(atomicLoad(&holders[byte][lane / 32u]) & earlier_lanes);
            for (var word = 0u; word < lane / 32u; word++) {
                place += countOneBits(atomicLoad(&holders[byte][word]));
            }
            if round == LAST_ROUND {
                list[place] = pair.y;
            } else {
                pairs[half_start(round + 1u) + place] = pair;
            }
        }
        workgroupBarrier();
        if present {
            atomicAdd(&bins[byte], 1u);
            atomicStore(&holders[byte][lane / 32u], 0u);
        }
        workgroupBarrier();
    }
}

@compute @workgroup_size(WORKGROUP)
fn make_keys(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    write_keys(id.x, grid.x);
}

@compute @workgroup_size(WORKGROUP)
fn count_bytes(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    count_run(dispatched_round, workgroup, grid, lane);
}

@compute @workgroup_size(WORKGROUP)
fn scatter(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    scatter_run(dispatched_round, workgroup, grid, lane);
}

// One workgroup can wait for itself, which saves a short list eight dispatches.
@compute @workgroup_size(WORKGROUP)
fn sort_alone(@builtin(local_invocation_index) lane: u32) {
    write_keys(lane, 1u);
    for (var round = 0u; round <= LAST_ROUND; round++) {
        storageBarrier();
        count_run(round, vec3u(0u), vec3u(1u), lane);
        scatter_run(round, vec3u(0u), vec3u(1u), lane);
    }
}
