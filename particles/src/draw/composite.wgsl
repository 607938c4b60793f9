// Blends the compute rasteriser's sums into the host's target.

@group(0) @binding(2) var<storage, read> sums: array<vec4u>;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) place: vec4f) -> @location(0) vec4f {
    let sum = sums[u32(place.y) * u32(view.size.x) + u32(place.x)];
    if all(sum == vec4u()) {
        discard;
    }
    let medium = vec4f(sum) / SPLAT_ONE;
    let alpha = 1.0 - exp(-medium.a);
    // The share of the emitted light that leaves the medium; by its series when it is thin.
    let escaping = select(alpha / medium.a, 1.0 - 0.5 * medium.a, medium.a < 0.01);
    // The largest 16-bit float.
    return vec4f(min(medium.rgb * escaping, vec3f(65504.0)), alpha);
}
