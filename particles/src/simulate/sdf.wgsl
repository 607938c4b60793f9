// Distance fields. Points are measured from the field's own origin.

struct SdfGrid {
    low: vec3f,
    // Samples along x and y.
    columns: u32,
    high: vec3f,
    rows: u32,
    cells: vec3f,
    distances: array<f32>,
}

@group(0) @binding(7) var<storage, read> sdf_samples: SdfGrid;

fn sdf_box(point: vec3f, half_extents: vec3f) -> f32 {
    let beyond = abs(point) - half_extents;
    return length(max(beyond, vec3f())) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
}

// The distance from an axis, and along it.
fn about_axis(point: vec3f, axis: vec3f) -> vec2f {
    let along = dot(point, axis);
    return vec2f(length(point - axis * along), along);
}

fn sdf_cylinder(point: vec3f, axis: vec3f, size: vec2f) -> f32 {
    let beyond = abs(about_axis(point, axis)) - size;
    return length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0.0);
}

fn sdf_segment(point: vec3f, end: vec3f) -> f32 {
    return distance(point, end * saturate(dot(point, end) / max(dot(end, end), 1e-20)));
}

// The quadratic smooth minimum, which equals `min` once the two differ by `width`.
fn smooth_min(a: f32, b: f32, width: f32) -> f32 {
    let overlap = max(width - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / max(4.0 * width, 1e-20);
}

// Trilinear. Outside the grid, the distance to it is added.
fn sdf_grid(point: vec3f) -> f32 {
    let inside = clamp(point, sdf_samples.low, sdf_samples.high);
    let place = (inside - sdf_samples.low) / (sdf_samples.high - sdf_samples.low) * sdf_samples.cells;
    let cell = min(floor(place), sdf_samples.cells - 1.0);
    let within = place - cell;
    var sum = 0.0;
    for (var corner = 0u; corner < 8u; corner++) {
        let side = (vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let node = vec3u(cell) + side;
        let weight = mix(1.0 - within, within, vec3f(side));
        let index = (node.z * sdf_samples.rows + node.y) * sdf_samples.columns + node.x;
        sum += weight.x * weight.y * weight.z * sdf_samples.distances[index];
    }
    return sum + distance(point, inside);
}

// By central differences over `reach` each way.
fn sdf_slope(point: vec3f, reach: f32) -> vec3f {
    var gradient = vec3f();
    for (var tap = 0u; tap < 6u; tap++) {
        let toward = vec3f(vec3u(tap / 2u) == vec3u(0u, 1u, 2u)) * (f32(tap % 2u) * 2.0 - 1.0);
        gradient += toward * sdf(point + toward * reach);
    }
    return gradient / (2.0 * reach);
}

// Wide enough for f32 to resolve the difference this far from the origin.
fn usual_reach(point: vec3f) -> f32 {
    return max(1e-3, 2e-6 * length(point));
}

// Of unit length; +Y where the field is flat.
fn sdf_gradient(point: vec3f) -> vec3f {
    return unit_or(sdf_slope(point, usual_reach(point)), vec3f(0.0, 1.0, 0.0));
}

fn attract_to_sdf(point: vec3f, strength: f32, offset: f32) {
    // The explicit spring diverges once its frequency times dt passes 0.83, so a long step softens it.
    let frequency = min(sqrt(strength), 0.7 / dt);
    let gradient = sdf_gradient(point);
    let spring = (sdf(point) - offset) * frequency * frequency;
    push(-gradient * (spring + 2.0 * frequency * dot(p.velocity, gradient)));
}
