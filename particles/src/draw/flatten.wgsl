// Blends a run's sums into the offscreen picture, and zeroes them for the next run.

@group(1) @binding(0) var<storage, read_write> sums: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> carries: array<Carries>;
@group(1) @binding(2) var<storage, read> tiles: array<u32>;

// Two triangles for each tile, which have no area unless it is marked.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let tile = index / 6u;
    if tiles[tile] == 0u {
        return vec4f(2.0, 2.0, 2.0, 1.0);
    }
    // Corners 0, 1 and 2, then 1, 2 and 3.
    let corner = index % 3u + index % 6u / 3u;
    let place = (vec2u(tile % tiles_in_row(), tile / tiles_in_row()) + vec2u(corner & 1u, corner >> 1u)) * TILE;
    return vec4f(vec2f(2.0, -2.0) * (min(vec2f(place), view.size) / view.size - 0.5), 0.0, 1.0);
}

@fragment
fn offscreen(@builtin(position) place: vec4f) -> Planes {
    let pixel = u32(place.y) * u32(view.size.x) + u32(place.x);
    let medium = medium_at(pixel);
    if all(medium == vec4f()) {
        discard;
    }
    sums[pixel] = vec4u();
    let block = pixel / BLOCK_PIXELS;
    if carries[block].used != 0u {
        carries[block].words[2u * (pixel % BLOCK_PIXELS)] = 0u;
        carries[block].words[2u * (pixel % BLOCK_PIXELS) + 1u] = 0u;
    }
    return planes_of(color_of(medium));
}
