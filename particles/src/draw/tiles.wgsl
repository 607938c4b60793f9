// Blending and flattening go by tiles, so that a layer costs only where it lies.

// Pixels a side.
const TILE = 32u;
// Each way, in a workgroup that goes over a tile.
const THREADS_ACROSS = 16u;

// Three flags of the flattened picture.
struct Tile {
    // The hardware has touched it, for the run in hand.
    drawn: u32,
    // The picture holds something here. Elsewhere it is left over from another view.
    flattened: u32,
    // The picture's ceiling matters here.
    clipped: u32,
}

// For the shaders that mark tiles.
struct AtomicTile {
    drawn: atomic<u32>,
    flattened: u32,
    clipped: u32,
}

fn tiles_in_row() -> u32 {
    return (u32(view.size.x) + TILE - 1u) / TILE;
}

fn tile_index(tile: vec2u) -> u32 {
    return tile.y * tiles_in_row() + tile.x;
}

fn tile_end(tile: vec2u) -> vec2u {
    return min((tile + 1u) * TILE, vec2u(view.size));
}

// The picture is four 16-bit floats a pixel: all the light and transmittance, then all the ceilings.
fn ceiling_of(pixel: u32) -> u32 {
    return u32(view.size.x) * u32(view.size.y) + pixel;
}

fn unpack(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}
