// Zeroes the tiles of sums that the last view touched.

@group(0) @binding(0) var<storage, read_write> sums: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> sum_tiles: array<SumTile>;

// Whether the tile was touched, and whether it has carries.
var<workgroup> flags: vec2u;

// One workgroup a tile.
@compute @workgroup_size(TILE)
fn clear_sums(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = workgroup.y * grid.x + workgroup.x;
    if lane == 0u {
        flags = vec2u(sum_tiles[tile].touched, sum_tiles[tile].carried);
        sum_tiles[tile].touched = 0u;
        sum_tiles[tile].carried = 0u;
    }
    let used = workgroupUniformLoad(&flags);
    for (var pixel = lane; pixel < used.x * TILE_PIXELS; pixel += TILE) {
        sums[tile * TILE_PIXELS + pixel] = vec4u();
    }
    for (var word = lane; word < used.y * 2u * TILE_PIXELS; word += TILE) {
        sum_tiles[tile].carries[word] = 0u;
    }
}
