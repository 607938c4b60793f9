// Two triangles for each tile of the view, which have no area unless `is_shown` says so of the tile.

struct Corner {
    @builtin(position) clip: vec4f,
    // In the view's pixels, wherever the host's viewport lies in its target.
    @location(0) place: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let tile = index / 6u;
    if !is_shown(tile) {
        return Corner(vec4f(2.0, 2.0, 2.0, 1.0), vec2f());
    }
    // Corners 0, 1 and 2, then 1, 2 and 3.
    let corner = index % 3u + index % 6u / 3u;
    let side = vec2u(corner & 1u, corner >> 1u);
    let place = min(vec2f((vec2u(tile % tiles_in_row(), tile / tiles_in_row()) + side) * TILE), view.size);
    // Drawn a little in, so that rounding never reads another tile.
    let inset = 0.01 - 0.02 * vec2f(side);
    return Corner(vec4f(vec2f(2.0, -2.0) * (place / view.size - 0.5), 0.0, 1.0), place + inset);
}
