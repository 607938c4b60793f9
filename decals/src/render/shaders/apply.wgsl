// The part of a surface that lit decals change.
struct DecalSurface {
    color: vec3<f32>,
    // A unit vector in world space.
    normal: vec3<f32>,
    // Perceptual.
    roughness: f32,
    emission: vec3<f32>,
}

// Lays one texel of each decal layer over a surface.
fn apply_decals(
    surface: DecalSurface,
    color: vec4<f32>,
    normal: vec4<f32>,
    roughness: vec4<f32>,
    emission: vec4<f32>,
) -> DecalSurface {
    return DecalSurface(
        surface.color * (1.0 - color.a) + color.rgb,
        normalize(surface.normal * (1.0 - normal.a) + normal.xyz),
        surface.roughness * (1.0 - roughness.a) + roughness.r,
        surface.emission * (1.0 - emission.a) + emission.rgb,
    );
}
