// What culling leaves for the list kernel: a bit for each particle that is left to the hardware.
//
// Marks, not a list: a list's order would change from frame to frame, and blending flicker.
// The list kernel gives each of its workgroups one *share* of the marks, and culling counts each
// share's, so that no workgroup waits for another to learn where its part of the list begins.

struct Marks {
    // Workgroups of the list kernel that have read the counts.
    readers: atomic<u32>,
    // What the marked sprites cover between them, in units of AREA_UNIT.
    area: atomic<u32>,
    // Each share's count, then each slot's bits, then the slots that a view of some emitters shows.
    words: array<atomic<u32>>,
}

// Pixels.
const AREA_UNIT = 4.0;

fn area_units(pixels: f32) -> u32 {
    return u32(min(pixels, view.size.x * view.size.y) / AREA_UNIT + 0.5);
}

fn mark_words_in_slot() -> u32 {
    return (layer.capacity + 31u) / 32u;
}

// As in `lists.rs`.
fn share_count() -> u32 {
    return min(groups_for(layer.slots * mark_words_in_slot()), WORKGROUP);
}

fn first_chosen_slot() -> u32 {
    return share_count() + layer.slots * mark_words_in_slot();
}

fn words_in_share() -> u32 {
    return (layer.slots * mark_words_in_slot() + share_count() - 1u) / share_count();
}
