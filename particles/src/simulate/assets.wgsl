// The meshes and grids that the host has supplied, in one buffer, since a stage may have only eight.
// It begins with the first word of each. `tables.rs` writes it.

@group(0) @binding(7) var<storage, read> assets: array<u32>;

fn asset_words(at: u32) -> vec3u {
    return vec3u(assets[at], assets[at + 1u], assets[at + 2u]);
}

fn asset_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(asset_words(at));
}

// A grid is its two corners, its samples along each axis, and then their values.
const GRID_HEAD = 9u;

// The nearest point of a grid's box.
fn within_grid(grid: u32, point: vec3f) -> vec3f {
    return clamp(point, asset_vector(grid), asset_vector(grid + 3u));
}

// Trilinear, at a point within the grid. A sample has `width` numbers: 1 or 3.
fn sample_grid(grid: u32, width: u32, point: vec3f) -> vec3f {
    let low = asset_vector(grid);
    let samples = asset_words(grid + 6u);
    let cells = vec3f(samples - 1u);
    let place = (point - low) / (asset_vector(grid + 3u) - low) * cells;
    let cell = min(floor(place), cells - 1.0);
    let within = place - cell;
    var sum = vec3f();
    for (var corner = 0u; corner < 8u; corner++) {
        let side = (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let node = vec3u(cell) + side;
        let weights = mix(1.0 - within, within, vec3f(side));
        let weight = weights.x * weights.y * weights.z;
        let at = grid + GRID_HEAD + width * ((node.z * samples.y + node.y) * samples.x + node.x);
        if width == 1u {
            sum.x += weight * bitcast<f32>(assets[at]);
        } else {
            sum += weight * asset_vector(at);
        }
    }
    return sum;
}

fn force_grid(grid: u32, point: vec3f) -> vec3f {
    if any(within_grid(grid, point) != point) {
        return vec3f();
    }
    return sample_grid(grid, 3u, point);
}
