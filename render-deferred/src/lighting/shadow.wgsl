// The key light's shadow.

override CASCADES: u32;
override SHADOW_TAPS: u32;

@group(0) @binding(9) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(11) var<uniform> cascades: Cascades;

// 0 at a cascade's centre, 1 at its sides, and more outside it.
fn cascade_extent(cascade: u32, position: vec3f) -> f32 {
    let clip = cascades.from_relative[cascade] * vec4f(position, 1.0);
    return select(max(abs(clip.x), abs(clip.y)), 2.0, clip.z <= 0.0 || clip.z >= 1.0);
}

// 1 in the light, 0 in shadow.
fn key_visibility(position: vec3f, normal: vec3f, noise: f32) -> f32 {
    // The noise dithers the seam between two cascades.
    let limit = 0.98 - select(0.0, 0.1 * fract(noise * 7.0), SHADOW_TAPS > 1u);
    var cascade = 0u;
    while cascade + 1u < CASCADES && cascade_extent(cascade, position) > limit {
        cascade++;
    }
    // Lifts the point off its surface by the filter's reach, more as the light grazes.
    let grazing = sqrt(saturate(1.0 - square(dot(normal, frame.key_direction))));
    let lift =
        (normal * (0.4 + 1.3 * grazing) + frame.key_direction * 0.6) * cascades.texels[cascade].x;
    let clip = cascades.from_relative[cascade] * vec4f(position + lift, 1.0);
    let lit = filtered_shadow(shadow_maps, cascade, clip, SHADOW_TAPS, noise);
    let past_the_end = smoothstep(0.9, 1.0, cascade_extent(cascade, position));
    return mix(lit, 1.0, select(0.0, past_the_end, cascade + 1u == CASCADES));
}
