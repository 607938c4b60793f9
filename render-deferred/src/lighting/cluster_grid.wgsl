// The grid of light clusters: screen tiles, in slices of equal depth ratio (Olsson et al. 2012).

@group(0) @binding(21) var<storage> lights: array<PackedLight>;

const CLUSTERS = vec3u(16u, 8u, 24u);
const MASK_WORDS = 32u;
// The first slice ends at a metre, and the last is open-ended from 2 km.
const SLICES_PER_DOUBLING = 2.0;

fn cluster_index(cell: vec3u) -> u32 {
    return (cell.z * CLUSTERS.y + cell.y) * CLUSTERS.x + cell.x;
}

fn cluster_at(pixel: vec2i, metres_deep: f32) -> u32 {
    let tile = (vec2f(pixel) + 0.5) * frame.texel * vec2f(CLUSTERS.xy);
    let slice = max(log2(metres_deep) * SLICES_PER_DOUBLING + 1.0, 0.0);
    return cluster_index(min(vec3u(vec3f(tile, slice)), CLUSTERS - 1u));
}
