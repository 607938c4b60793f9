// What every kernel knows of a layer. Its buffers hold one segment for each emitter's slot.

const WORKGROUP = 256u;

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
    // Not 0 in the dispatches that take a step's children through the rest of that step.
    catching_up: u32,
    // The first quad of a trail's points, or 0, and the quads of each.
    trail_quad: u32,
    trail_point_quads: u32,
    // The quad that begins with a heading in the world, or 0.
    heading_quad: u32,
    // Which of how many parts of the layer these buffers hold.
    part: u32,
    parts: u32,
    // An editable effect's numbers follow.
}

fn state_of(slot: u32, layer_index: u32) -> u32 {
    return (slot * layer.layers + layer_index) * layer.state_words;
}

// The place in the whole layer's order of birth, of this part's birth number `nth`.
fn serial_of(nth: u32) -> u32 {
    return nth * layer.parts + layer.part;
}

fn groups_for(count: u32) -> u32 {
    return (count + WORKGROUP - 1u) / WORKGROUP;
}
