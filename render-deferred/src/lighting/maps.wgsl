// The procedural maps. Each tiles, and every channel is signed.

@group(0) @binding(19) var detail_maps: texture_2d_array<f32>;
@group(0) @binding(20) var detail_sampler: sampler;

// Four unrelated fractal noises; z is finer than the others.
const NOISE = 0;
// The rest hold slope along u and v over SLOPE_RANGE, height over HEIGHT_RANGE, and tone.
const GULLIES = 1;
// Bedded rock seen from the side, with v up. The patterns of the ground's layers follow it.
const STRATA = 2;
const SLOPE_RANGE = 2.5;
// In tiles.
const HEIGHT_RANGE = 0.02;

fn noise_map(uv: vec2f, level: f32) -> vec4f {
    return textureSampleLevel(detail_maps, detail_sampler, uv, NOISE, level);
}
