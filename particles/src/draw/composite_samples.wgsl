// Blends a run's sums into a multisampled target. Where the second plane holds something, the pixel
// has an edge in the host's depth: one draw then takes its nearer samples, and another the FARTHER.

@group(1) @binding(0) var<storage, read> sums: array<vec4u>;
@group(1) @binding(1) var<storage, read> sum_tiles: array<SumTile>;

struct Samples {
    @location(0) color: vec4f,
    @builtin(sample_mask) mask: u32,
}

fn is_shown(tile: u32) -> bool {
    return sum_tiles[tile + select(0u, sum_index(in_second_plane(vec2u())) / TILE_PIXELS, FARTHER)].touched != 0u;
}

// A bit for each sample whose depth is more like the farthest than like the nearest.
fn farther_samples(place: vec2u) -> u32 {
    let range = scene_at(place);
    var mask = 0u;
    for (var sample = 0u; sample < SAMPLES; sample++) {
        let depth = textureLoad(scene_depth, view.origin + place, sample);
        mask |= u32(abs(depth - range.y) < abs(depth - range.x)) << sample;
    }
    return mask;
}

@fragment
fn fragment(in: Corner) -> Samples {
    let place = vec2u(in.place);
    let second = sum_index(in_second_plane(place));
    var beyond = vec4f();
    var farther = 0u;
    if sum_tiles[second / TILE_PIXELS].touched != 0u {
        beyond = medium_at(second);
    }
    if any(beyond != vec4f()) {
        farther = farther_samples(place);
    }
    let medium = medium_at(sum_index(place)) + select(vec4f(), beyond, FARTHER);
    let mask = select(~farther, farther, FARTHER);
    if mask == 0u || all(medium == vec4f()) {
        discard;
    }
    return Samples(color_of(medium), mask);
}
