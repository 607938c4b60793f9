// The hardware path for a layer that will be flattened. The host's depth may not be attachable, so it
// is tested here, as the compute rasteriser does.

@group(0) @binding(5) var<storage, read_write> tiles: array<AtomicTile>;

@fragment
fn offscreen(in: Varyings) -> Planes {
    let found = surface(in);
    let place = vec2u(in.clip.xy);
    if view.has_depth != 0u && (in.clip.z - textureLoad(scene_depth, view.origin + place, 0)) * view.nearer < 0.0 {
        discard;
    }
    atomicStore(&tiles[tile_index(place / TILE)].drawn, 1u);
    return planes_of(shade(found, view.origin + place, in.clip.z));
}
