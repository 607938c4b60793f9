// What every kernel knows of a layer. Its buffers hold one segment for each emitter's slot.

const WORKGROUP = 256u;
// Workgroups along x in a two-dimensional dispatch. z is the slot.
const ROW = 256u;

struct Layer {
    index: u32,
    layers: u32,
    // Particles in one slot.
    capacity: u32,
    slots: u32,
    // Sizes in quads, which are four words.
    particle_quads: u32,
    record_quads: u32,
    state_words: u32,
    colliders: u32,
    // The quad that holds a ribbon's serial, or 0.
    serial_quad: u32,
}

// Words of `state`. Totals take two, low word first.
const ALIVE = 0u;
// Alive before this step's births.
const OLD = 1u;
// Alive after them, and before its deaths.
const TOTAL = 2u;
const FIRST_CHILD_SERIAL = 3u;
const BORN = 4u;
const DROPPED = 6u;
const CONTACTS = 8u;

fn state_of(slot: u32, layer_index: u32) -> u32 {
    return (slot * layer.layers + layer_index) * layer.state_words;
}

fn index_in_slot(workgroup: vec3u, lane: u32) -> u32 {
    return (workgroup.y * ROW + workgroup.x) * WORKGROUP + lane;
}

fn groups_for(count: u32) -> u32 {
    return (count + WORKGROUP - 1u) / WORKGROUP;
}

fn dispatch_for(groups: u32) -> vec3u {
    return vec3u(min(groups, ROW), (groups + ROW - 1u) / ROW, layer.slots);
}
