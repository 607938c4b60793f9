// Applies the flattened picture, or its ceiling, to the host's target.

@group(1) @binding(0) var<storage, read> tiles: array<Tile>;
@group(1) @binding(1) var<storage, read> picture: array<vec2u>;

fn is_shown(tile: u32) -> bool {
    return select(tiles[tile].flattened, tiles[tile].clipped, CEILING) != 0u;
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let pixel = u32(in.place.y) * u32(view.size.x) + u32(in.place.x);
    if CEILING {
        return unpack(picture[ceiling_of(pixel)]);
    }
    let stored = unpack(picture[pixel]);
    return vec4f(stored.rgb, 1.0 - stored.a);
}
