// The form of the compute rasteriser's sums: four words a pixel, light in three and optical depth in
// the fourth.

// They are fixed point, with this many steps to 1.
const SPLAT_ONE = 16384.0;

// A sum that wraps carries into 16 more bits, since a pile of sprites would otherwise lose the ratio
// of light to depth, which is its colour. That is rare, so the carries lie apart in blocks, and only
// a block that is used is read or cleared.
const BLOCK_PIXELS = 256u;
const BLOCK_WORDS = 2u * BLOCK_PIXELS;

struct Carries {
    used: u32,
    words: array<u32, BLOCK_WORDS>,
}
