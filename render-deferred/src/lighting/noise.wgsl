// Noises that tile over the unit square. `cells` counts the lattice's cells along each side.

fn cell_hash(cell: vec2f, cells: vec2f, seed: i32) -> vec3f {
    return hash3(vec3i(vec2i(cell - cells * floor((cell + 0.5) / cells)), seed));
}

fn corner_slope(p: vec2f, cell: vec2f, cells: vec2f, seed: i32) -> f32 {
    return dot(cell_hash(cell, cells, seed).xy * 2.0 - 1.0, p - cell);
}

// Gradient noise (Perlin 2002), within about -1 to 1.
fn gradient_noise(uv: vec2f, cells: vec2f, seed: i32) -> f32 {
    let p = uv * cells;
    let cell = floor(p);
    let f = p - cell;
    let ease = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    let left = vec2f(
        corner_slope(p, cell, cells, seed),
        corner_slope(p, cell + vec2f(0.0, 1.0), cells, seed),
    );
    let right = vec2f(
        corner_slope(p, cell + vec2f(1.0, 0.0), cells, seed),
        corner_slope(p, cell + 1.0, cells, seed),
    );
    let across = mix(left, right, ease.x);
    return 1.6 * mix(across.x, across.y, ease.y);
}

// Octaves, each twice as fine and `gain` times as strong as the last.
fn fractal(uv: vec2f, cells: vec2f, octaves: i32, gain: f32, seed: i32) -> f32 {
    var sum = 0.0;
    var strength = 1.0;
    for (var octave = 0; octave < octaves; octave++) {
        let shifted = uv + f32(octave) * vec2f(0.137, 0.291);
        sum += strength * gradient_noise(shifted, cells * exp2(f32(octave)), seed + octave);
        strength *= gain;
    }
    return sum;
}

fn warp(uv: vec2f, cells: f32, amount: f32, seed: i32) -> vec2f {
    let x = fractal(uv, vec2f(cells), 3, 0.5, seed);
    return uv + amount * vec2f(x, fractal(uv, vec2f(cells), 3, 0.5, seed + 50));
}

struct Cell {
    // From the nearest site, in cells.
    offset: vec2f,
    // About twice the distance to the cell's border.
    margin: f32,
    random: vec3f,
}

// Cellular noise (Worley 1996).
fn nearest_cell(uv: vec2f, cells: vec2f, seed: i32) -> Cell {
    let p = uv * cells;
    var nearest: Cell;
    var distances = vec2f(9.0);
    for (var i = 0; i < 9; i++) {
        let cell = floor(p) + vec2f(f32(i % 3 - 1), f32(i / 3 - 1));
        let random = cell_hash(cell, cells, seed);
        let offset = p - cell - 0.1 - 0.8 * random.xy;
        let distance = length(offset);
        if distance < distances.x {
            nearest = Cell(offset, 0.0, fract(random.z * vec3f(1.0, 61.0, 997.0)));
        }
        distances = vec2f(min(distance, distances.x), clamp(distance, distances.x, distances.y));
    }
    nearest.margin = distances.y - distances.x;
    return nearest;
}
