// From a pixel's sums to a premultiplied colour.

const WRAP = 4294967296.0;
const LARGEST_HALF_FLOAT = 65504.0;
// Just under that of one opaque sprite. Blending may round an alpha of nearly 1 down to 0.9995.
const OPAQUE_DEPTH = 11.0;

// Emitted light and optical depth, at a `sum_index`.
fn medium_at(pixel: u32) -> vec4f {
    var total = vec4f(sums[pixel]);
    let tile = pixel / TILE_PIXELS;
    if sum_tiles[tile].carried != 0u {
        let word = 2u * (pixel % TILE_PIXELS);
        let both = vec2u(sum_tiles[tile].carries[word], sum_tiles[tile].carries[word + 1u]);
        total += WRAP * vec4f((both.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu));
    }
    return total / SPLAT_ONE;
}

fn color_of(medium: vec4f) -> vec4f {
    let alpha = 1.0 - exp(-medium.a);
    // The share of the emitted light that leaves the medium; by its series when it is thin.
    let escaping = select(alpha / medium.a, 1.0 - 0.5 * medium.a, medium.a < 0.01);
    return vec4f(min(medium.rgb * escaping, vec3f(LARGEST_HALF_FLOAT)), select(alpha, 1.0, medium.a > OPAQUE_DEPTH));
}
