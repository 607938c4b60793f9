// Lit decals: four premultiplied layers, each with its own coverage.

@group(1) @binding(5) var color_layer: texture_storage_2d<rgba16float, write>;
@group(1) @binding(6) var normal_layer: texture_storage_2d<rgba16float, write>;
@group(1) @binding(7) var roughness_layer: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(8) var emission_layer: texture_storage_2d<rgba16float, write>;

var<private> color_sum: vec4<f32>;
var<private> normal_sum: vec4<f32>;
var<private> roughness_sum: vec2<f32>;
var<private> emission_sum: vec4<f32>;

fn over(top: vec4<f32>, bottom: vec4<f32>) -> vec4<f32> {
    return top + bottom * (1.0 - top.a);
}

// Lays a normal map's texel on a surface. The tangents come from the projector's unit axes, so
// its size, however uneven, does not bend the result.
fn tilt(decal: Live, base: vec3<f32>, texel: vec2<f32>, strength: f32) -> vec3<f32> {
    let tangent = unit_or(cross(decal.up, base), decal.right);
    let right = select(-tangent, tangent, dot(tangent, decal.right) >= 0.0);
    let across = cross(base, right);
    let up = select(-across, across, dot(across, decal.up) >= 0.0);
    let height = sqrt(max(1.0 - dot(texel, texel), 1e-4));
    return normalize((right * texel.x + up * texel.y) * strength + base * height);
}

fn blend(decal: Live, at: Footprint) {
    let color = sample_color(decal, at);
    if color.a <= 0.0 {
        return;
    }
    let slot = decal.slot;
    let weights = decals[slot].weights;
    color_sum = over(color * weights.x, color_sum);
    emission_sum = over(color * vec4(decals[slot].emission, 1.0) * weights.w, emission_sum);
    if weights.y + weights.z == 0.0 {
        return;
    }

    // The normal's x and y, the spread of the normals that were averaged into it, and roughness.
    var texel = vec4(0.0, 0.0, 0.0, 1.0);
    if frame_count(slot) > 0u {
        texel = sample_frames(surface_maps, decal, at);
    }
    var base = surface.face;
    if (decals[slot].flags & REPLACES_NORMAL) == 0u {
        base = unit_or(surface.normal * (1.0 - normal_sum.a) + normal_sum.xyz, base);
    }
    let strength = decals[slot].normal_strength;
    let normal = tilt(decal, base, texel.xy, strength);
    normal_sum = over(vec4(normal, 1.0) * color.a * weights.y, normal_sum);

    // Bumps too small to see widen the highlight (Toksvig). Variances add to GGX's alpha squared,
    // which is the fourth power of perceptual roughness.
    let plain = decals[slot].roughness * texel.w;
    let spread = texel.z * strength * weights.y;
    let roughness = min(sqrt(sqrt(plain * plain * plain * plain + 2.0 * spread * spread)), 1.0);
    roughness_sum = mix(roughness_sum, vec2(roughness, 1.0), color.a * weights.z);
}

fn store() {
    textureStore(color_layer, pixel, storable(color_sum));
    textureStore(normal_layer, pixel, normal_sum);
    textureStore(roughness_layer, pixel, vec4(roughness_sum.x, 0.0, 0.0, roughness_sum.y));
    textureStore(emission_layer, pixel, storable(emission_sum));
}
