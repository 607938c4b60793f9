// Turns the marks that culling leaves into the hardware path's list, in the order of storage.

struct Group {
    count: u32,
    offset: u32,
    marks: array<u32, 8>,
}

@group(1) @binding(0) var<uniform> layer: Layer;
@group(1) @binding(1) var<storage, read> state: array<u32>;
@group(1) @binding(2) var<storage, read> particles: array<vec4u>;
@group(1) @binding(3) var<storage, read_write> groups: array<Group>;
@group(1) @binding(4) var<storage, read_write> list: array<u32>;
@group(1) @binding(5) var<storage, read_write> arguments: Arguments;

var<workgroup> most: atomic<u32>;
var<workgroup> partial_sums: array<u32, WORKGROUP>;

// The sum of `value` over the lanes before this one (Hillis and Steele, 1986).
fn sum_before(lane: u32, value: u32) -> u32 {
    var sum = value;
    for (var gap = 1u; gap < WORKGROUP; gap *= 2u) {
        partial_sums[lane] = sum;
        workgroupBarrier();
        if lane >= gap {
            sum += partial_sums[lane - gap];
        }
        workgroupBarrier();
    }
    return sum - value;
}

@compute @workgroup_size(WORKGROUP)
fn plan(@builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        atomicStore(&most, 0u);
    }
    workgroupBarrier();
    for (var slot = lane; slot < layer.slots; slot += WORKGROUP) {
        let at = state_of(slot, layer.index);
        atomicMax(&most, select(state[at + ALIVE], 0u, state[at + ASLEEP] != 0u));
    }
    workgroupBarrier();
    if lane == 0u {
        arguments.groups = groups_for(atomicLoad(&most));
        let workgroups = arguments.groups * arguments.sprite_lanes;
        arguments.cull_dispatch = vec3u(min(workgroups, ROW), (workgroups + ROW - 1u) / ROW, layer.slots);
    }
}

// The place in `groups` of the nth group that was culled, of `used` in each slot.
fn group_at(nth: u32, used: u32) -> u32 {
    return nth / used * groups_for(layer.capacity) + nth % used;
}

@compute @workgroup_size(WORKGROUP)
fn scan(@builtin(local_invocation_index) lane: u32) {
    let used = arguments.groups;
    let share = groups_for(used * layer.slots);
    let end = min((lane + 1u) * share, used * layer.slots);
    var own = 0u;
    for (var nth = lane * share; nth < end; nth++) {
        own += groups[group_at(nth, used)].count;
    }
    var offset = sum_before(lane, own);
    if lane == WORKGROUP - 1u {
        arguments.count = offset + own;
        arguments.instances = (offset + own + arguments.particles_in_instance - 1u) / arguments.particles_in_instance;
    }
    for (var nth = lane * share; nth < end && own > 0u; nth++) {
        let group = group_at(nth, used);
        groups[group].offset = offset;
        offset += groups[group].count;
    }
}

// Also clears the marks for the next view.
@compute @workgroup_size(WORKGROUP)
fn expand(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let used = arguments.groups;
    for (var nth = id.x; nth < used * layer.slots; nth += grid.x * WORKGROUP) {
        let group = group_at(nth, used);
        if groups[group].count == 0u {
            continue;
        }
        let first = nth / used * layer.capacity + nth % used * WORKGROUP;
        var place = groups[group].offset;
        for (var word = 0u; word < 8u; word++) {
            for (var marks = groups[group].marks[word]; marks != 0u; marks &= marks - 1u) {
                list[place] = first + 32u * word + firstTrailingBit(marks);
                place++;
            }
        }
        groups[group] = Group();
    }
}
