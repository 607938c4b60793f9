// Blends the sums of a view's only run into the host's target.

@group(1) @binding(0) var<storage, read> sums: array<vec4u>;
@group(1) @binding(1) var<storage, read> sum_tiles: array<SumTile>;

fn is_shown(tile: u32) -> bool {
    return sum_tiles[tile].touched != 0u;
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let medium = medium_at(sum_index(vec2u(in.place)));
    if all(medium == vec4f()) {
        discard;
    }
    return color_of(medium);
}
