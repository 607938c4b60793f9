// Turns the marks that culling leaves into the hardware path's list, in the order of storage.

@group(1) @binding(0) var<uniform> layer: Layer;
@group(1) @binding(1) var<storage, read> state: array<u32>;
@group(1) @binding(2) var<storage, read> particles: array<vec4u>;
@group(1) @binding(3) var<storage, read_write> marks: Marks;
@group(1) @binding(4) var<storage, read_write> list: array<u32>;
@group(1) @binding(5) var<storage, read_write> arguments: Arguments;

var<workgroup> partial_sums: array<u32, WORKGROUP>;
var<workgroup> handed: vec2u;
var<workgroup> is_last_reader: u32;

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

// One workgroup a share. It also clears the marks for the next view.
@compute @workgroup_size(WORKGROUP)
fn make_list(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let shares = share_count();
    var in_share = 0u;
    if lane < shares {
        in_share = atomicLoad(&marks.words[lane]);
    }
    let before_share = sum_before(lane, in_share);
    storageBarrier();
    if lane == workgroup.x {
        handed = vec2u(before_share, before_share + in_share);
        is_last_reader = u32(atomicAdd(&marks.readers, 1u) == shares - 1u);
    }
    // The part of the list that is still to be written.
    var part = workgroupUniformLoad(&handed);
    if is_last_reader != 0u && lane < shares {
        atomicStore(&marks.words[lane], 0u);
        if lane == shares - 1u {
            atomicStore(&marks.readers, 0u);
            write_arguments(before_share + in_share, atomicExchange(&marks.area, 0u));
        }
    }

    let end = min((workgroup.x + 1u) * words_in_share(), layer.slots * mark_words_in_slot());
    for (var first = workgroup.x * words_in_share(); first < end && part.x < part.y; first += WORKGROUP) {
        let word = first + lane;
        var bits = 0u;
        if word < end {
            bits = atomicExchange(&marks.words[shares + word], 0u);
        }
        var place = part.x + sum_before(lane, countOneBits(bits));
        let particle = word / mark_words_in_slot() * layer.capacity + word % mark_words_in_slot() * 32u;
        for (; bits != 0u; bits &= bits - 1u) {
            list[place] = particle + firstTrailingBit(bits);
            place++;
        }
        if lane == WORKGROUP - 1u {
            handed.x = place;
        }
        part = workgroupUniformLoad(&handed);
    }
}
