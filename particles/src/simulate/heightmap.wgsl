// Exact contact of a segment with bilinear ground.

struct Heightmap {
    origin: vec2f,
    cells: vec2f,
    cells_per_metre: f32,
    highest: f32,
    columns: u32,
    heights: array<f32>,
}

@group(1) @binding(0) var<storage, read> ground: Heightmap;

// Unknown nodes are lower than this.
const LOWEST_KNOWN = -1e20;

// The first s >= 0 at which gap + rate s + curve s² comes down to zero, or over 1.
fn first_root(gap: f32, rate: f32, curve: f32, tolerance: f32) -> f32 {
    if gap < -tolerance || (gap <= tolerance && rate < 0.0) {
        return 0.0;
    }
    let discriminant = rate * rate - 4.0 * curve * max(gap, 0.0);
    if discriminant >= 0.0 && rate < 0.0 {
        return 2.0 * gap / (sqrt(discriminant) - rate);
    }
    if curve < 0.0 {
        return (rate + sqrt(discriminant)) / (-2.0 * curve);
    }
    return 2.0;
}

// Walks the cells under the segment (Amanatides and Woo, 1987). Within one, the height along the
// segment is a quadratic.
fn sweep_heightmap(a: vec3f, b: vec3f) -> Hit {
    if min(a.y, b.y) > ground.highest {
        return MISS;
    }
    let start = (a.xz - ground.origin) * ground.cells_per_metre;
    let travel = (b.xz - a.xz) * ground.cells_per_metre;
    let per_cell = 1.0 / select(travel, vec2f(1e-20), abs(travel) < vec2f(1e-20));
    let low_edge = -start * per_cell;
    let high_edge = (ground.cells - start) * per_cell;
    let enter = min(low_edge, high_edge);
    let leave = max(low_edge, high_edge);
    var t = max(max(enter.x, enter.y), 0.0);
    let end = min(min(leave.x, leave.y), 1.0);
    if t > end {
        return MISS;
    }

    let forward = sign(per_cell);
    var cell = clamp(floor(start + travel * t), vec2f(), ground.cells - 1.0);
    loop {
        let exits = (cell + max(forward, vec2f()) - start) * per_cell;
        let exit = min(min(exits.x, exits.y), end);
        let node = u32(cell.y) * ground.columns + u32(cell.x);
        let near = vec2f(ground.heights[node], ground.heights[node + 1u]);
        let far = vec2f(ground.heights[node + ground.columns], ground.heights[node + ground.columns + 1u]);
        if min(min(near.x, near.y), min(far.x, far.y)) > LOWEST_KNOWN {
            let rise = vec2f(near.y - near.x, far.x - near.x);
            let twist = far.y - far.x - rise.x;
            let entry = start - cell + travel * t;
            let slope = rise + twist * entry.yx;
            let gap = a.y - near.x + (b.y - a.y) * t - dot(rise, entry) - twist * entry.x * entry.y;
            let tolerance = skin(a) * (1.0 + length(slope) * ground.cells_per_metre);
            let closing = b.y - a.y - dot(slope, travel);
            let contact = t + first_root(gap, closing, -twist * travel.x * travel.y, tolerance);
            if contact <= exit {
                let uv = start - cell + travel * contact;
                let height = near.x + dot(rise, uv) + twist * uv.x * uv.y;
                let gradient = (rise + twist * uv.yx) * ground.cells_per_metre;
                var point = a + (b - a) * contact;
                point.y = select(height, a.y, contact == 0.0 && abs(gap) <= tolerance);
                return Hit(contact, point, normalize(vec3f(-gradient.x, 1.0, -gradient.y)));
            }
        }
        cell += select(vec2f(0.0, forward.y), vec2f(forward.x, 0.0), exits.x <= exits.y);
        if !(exit < end) || any(cell < vec2f()) || any(cell >= ground.cells) {
            break;
        }
        t = max(t, exit);
    }
    return MISS;
}
