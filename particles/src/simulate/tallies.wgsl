// A workgroup counts its deaths and contacts in its own memory, and hands them on at its end. Otherwise
// all of a slot's would queue for one cache line.

// Further ones are handed on at once.
const HELD_HOLES = 1024u;
const MOST_COLLIDERS = 32u;

var<workgroup> holes: array<u32, HELD_HOLES>;
var<workgroup> hole_count: atomic<u32>;
var<workgroup> first_hole: u32;
var<workgroup> contact_counts: array<atomic<u32>, MOST_COLLIDERS>;

fn begin_tallies(lane: u32) {
    if lane < MOST_COLLIDERS {
        atomicStore(&contact_counts[lane], 0u);
    }
    if lane == 0u {
        atomicStore(&hole_count, 0u);
    }
    workgroupBarrier();
}

// Gives the place in `scratch` for the first of them.
fn claim_holes(count: u32) -> u32 {
    return emitter.slot * layer.capacity + atomicAdd(&tallies[state_of(emitter.slot, layer.index) + HOLES], count);
}

fn count_hole(index: u32) {
    let nth = atomicAdd(&hole_count, 1u);
    if nth < HELD_HOLES {
        holes[nth] = index;
    } else {
        scratch[claim_holes(1u)] = index;
    }
}

fn count_contact(collider: u32) {
    atomicAdd(&contact_counts[collider], 1u);
}

fn hand_on_tallies(lane: u32) {
    workgroupBarrier();
    let count = min(atomicLoad(&hole_count), HELD_HOLES);
    if lane == 0u && count > 0u {
        first_hole = claim_holes(count);
    }
    if lane < layer.colliders && atomicLoad(&contact_counts[lane]) != 0u {
        atomicAdd(&tallies[state_of(emitter.slot, layer.index) + CONTACTS + lane], atomicLoad(&contact_counts[lane]));
    }
    workgroupBarrier();
    for (var nth = lane; nth < count; nth += WORKGROUP) {
        scratch[first_hole + nth] = holes[nth];
    }
}
