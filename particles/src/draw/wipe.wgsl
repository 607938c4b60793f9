// Empties the offscreen planes where the hardware drew. Clearing them whole for every run would cost
// more than all the rest of flattening.

@group(1) @binding(0) var<storage, read_write> tiles: array<Tile>;
@group(1) @binding(1) var drawn: texture_storage_2d<rgba16float, write>;
@group(1) @binding(2) var drawn_ceiling: texture_storage_2d<rgba8unorm, write>;

var<workgroup> was_drawn: u32;

// One workgroup a tile.
@compute @workgroup_size(THREADS_ACROSS, THREADS_ACROSS)
fn wipe(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if all(thread == vec3u()) {
        let index = tile_index(workgroup.xy);
        was_drawn = tiles[index].drawn;
        tiles[index].drawn = 0u;
    }
    if workgroupUniformLoad(&was_drawn) == 0u {
        return;
    }
    let end = tile_end(workgroup.xy);
    for (var y = workgroup.y * TILE + thread.y; y < end.y; y += THREADS_ACROSS) {
        for (var x = workgroup.x * TILE + thread.x; x < end.x; x += THREADS_ACROSS) {
            textureStore(drawn, vec2u(x, y), vec4f(0.0, 0.0, 0.0, 1.0));
            if CLIPS {
                textureStore(drawn_ceiling, vec2u(x, y), vec4f(1.0));
            }
        }
    }
}
