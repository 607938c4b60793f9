// Blends the last run's sums into the host's target.

@group(1) @binding(0) var<storage, read> sums: array<vec4u>;
@group(1) @binding(1) var<storage, read> carries: array<Carries>;

@fragment
fn fragment(in: Screen) -> @location(0) vec4f {
    let pixel = pixel_of(in);
    let medium = medium_at(pixel.y * u32(view.size.x) + pixel.x);
    if all(medium == vec4f()) {
        discard;
    }
    return color_of(medium);
}
