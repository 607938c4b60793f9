// The form of the compute rasteriser's sums: four words a pixel, light in three and optical depth in
// the fourth. They lie tile by tile, and only a tile that was touched is blended or cleared.

// They are fixed point, with this many steps to 1.
const SPLAT_ONE = 16384.0;
// Keeps optical depth finite, at 11.5.
const MOST_OPAQUE = 0.99999;

const TILE_PIXELS = TILE * TILE;

// A sum that wraps carries into 16 more bits, since a pile of sprites would otherwise lose the ratio
// of light to depth, which is its colour. That is rare, so the carries lie apart, and are read only
// in a tile that has some.
struct SumTile {
    touched: u32,
    carried: u32,
    carries: array<u32, 2 * TILE_PIXELS>,
}

// A pixel's place among the sums.
fn sum_index(place: vec2u) -> u32 {
    return tile_index(place / TILE) * TILE_PIXELS + place.y % TILE * TILE + place.x % TILE;
}

// With several samples a pixel, the sums have a second plane, under the first as if the view were twice
// as tall. It holds what a pixel's farther samples see beyond what its nearer ones do.
fn in_second_plane(place: vec2u) -> vec2u {
    return place + vec2u(0u, (u32(view.size.y) + TILE - 1u) / TILE * TILE);
}

// Optical depth over alpha, -ln(1 - alpha) / alpha, by its series where the logarithm loses precision.
fn depth_per_alpha(alpha: f32) -> f32 {
    return select(-log(1.0 - alpha) / alpha, 1.0 + 0.5 * alpha, alpha < 0.01);
}
