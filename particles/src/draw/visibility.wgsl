// Which of a layer's particles a view may show.

@group(1) @binding(3) var<storage, read> state: array<u32>;
@group(1) @binding(4) var<storage, read_write> marks: Marks;

var<workgroup> chosen_slot: u32;

fn in_view(center: vec3f, radius: f32) -> bool {
    let clip = view.clip_from_relative * vec4f(center, 1.0);
    let reach = view.clip_per_metre * radius;
    let w = clip.w + reach.w;
    // Two pixels of slack hold the filtered edge.
    return all(abs(clip.xy) - reach.xy <= w * (1.0 + 4.0 / view.size))
        && clip.z + reach.z >= 0.0 && clip.z - reach.z <= w;
}

// `radius` holds the mesh at size 1.
fn mesh_in_view(radius: f32) -> bool {
    return in_view(p.position - view.camera, p.size * max(p.aspect, 1.0) * (radius + length(PIVOT)));
}

// By a ball that holds the sprite whichever way it turns.
fn sprite_in_view() -> bool {
    var radius = p.size * (1.0 + max(p.aspect, 0.0)) * (0.5 + length(PIVOT));
    if FACING == VELOCITY {
        radius += length(p.velocity) * STRETCH;
    }
    return in_view(p.position - view.camera, radius);
}

fn looks_in_range() -> bool {
    return in_range(p.color) && in_range(vec4f(p.size, p.rotation, p.aspect, p.size * p.aspect));
}

fn slot_of(nth: u32, lane: u32) -> u32 {
    if view.chooses_slots == 0u {
        return nth;
    }
    if lane == 0u {
        chosen_slot = atomicLoad(&marks.words[first_chosen_slot() + nth]);
    }
    return workgroupUniformLoad(&chosen_slot);
}

// The places in use, unless the emitter is asleep or hidden.
fn shown_in(slot: u32) -> u32 {
    let at = state_of(slot, layer.index);
    return select(state[at + ALIVE], 0u, state[at + ASLEEP] != 0u);
}
