// Reading a material at a pixel.

override COLOR_MAP: bool;
override PROPERTY_MAPS: bool;
override SPECULAR_GLOSSINESS: bool;
override EMISSIVE: bool;
override UNLIT: bool;
override CUTOUT: bool;
override DOUBLE_SIDED: bool;
override LAYER_WEIGHTS: bool;
override MAY_BE_SOFTWARE: bool;

@group(2) @binding(0) var base_color_sampler: sampler;
@group(2) @binding(1) var normal_sampler: sampler;
@group(2) @binding(2) var property_sampler: sampler;
@group(2) @binding(3) var occlusion_sampler: sampler;
@group(2) @binding(4) var emissive_sampler: sampler;
@group(3) @binding(0) var<uniform> material: MaterialUniform;
@group(3) @binding(1) var base_color_map: texture_2d<f32>;
@group(3) @binding(2) var normal_map: texture_2d<f32>;
// Metallic-roughness, or specular-glossiness.
@group(3) @binding(3) var property_map: texture_2d<f32>;
@group(3) @binding(4) var occlusion_map: texture_2d<f32>;
// Emission, or the weights of ground layers.
@group(3) @binding(5) var emissive_map: texture_2d<f32>;

// What the lighting pass takes a dielectric to reflect at normal incidence.
const DIELECTRIC_F0 = 0.04;

// In repeats of a map to a pixel.
const WIDEST_FOOTPRINT = 16.0;

struct Sample {
    color: vec4f,
    normal: vec3f,
    roughness: f32,
    metallic: f32,
    occlusion: f32,
    emission: vec3f,
    layer_weights: vec4f,
}

// `slot` is the map's binding less one.
fn map_uv(slot: u32, in: Varyings) -> vec2f {
    let axes = material.uv_axes[slot];
    let offset = material.uv_offsets[slot];
    var uv = select(in.uvs.xy, in.uvs.zw, !SHADOW && offset.z > 0.0);
    if EXTRA_UVS {
        uv = select(uv, select(in.extra_uvs.xy, in.extra_uvs.zw, offset.z > 2.0), offset.z > 1.0);
        uv = select(uv, in.last_uv, offset.z > 3.0);
    }
    uv = select(uv, (in.clip.xy - frame.jitter) * frame.texel, offset.z > 4.0);
    return axes.xy * uv.x + axes.zw * uv.y + offset.xy;
}

// Mesa's software anisotropic filter visits every texel under a pixel, with no upper bound, and on a
// triangle seen edge-on that can be millions of repeats of the map. It ignores explicit gradients.
// Past a few repeats only the last mipmap counts, so coordinates two repeats apart stand in.
fn bound_footprint(uv: vec2f, pixel: vec2f) -> vec2f {
    let span = abs(dpdxCoarse(uv)) + abs(dpdyCoarse(uv));
    return select(4.0 * fract(0.5 * pixel), uv, span.x + span.y < WIDEST_FOOTPRINT);
}

fn read_map(map: texture_2d<f32>, map_sampler: sampler, slot: u32, in: Varyings) -> vec4f {
    let needs_bound = MAY_BE_SOFTWARE && (material.anisotropic_maps & (1u << slot)) != 0u;
    let exact = map_uv(slot, in);
    let uv = select(exact, bound_footprint(exact, in.clip.xy), needs_bound);
    return textureSampleBias(map, map_sampler, uv, frame.mip_bias);
}

// Undoes the weighting by alpha, which kept transparent texels out of the filter's average.
fn read_color(map: texture_2d<f32>, map_sampler: sampler, slot: u32, in: Varyings) -> vec4f {
    let texel = read_map(map, map_sampler, slot, in);
    if CUTOUT && material.uv_offsets[slot].w > 0.0 {
        return vec4f(saturate(texel.rgb / max(texel.a, 1e-4)), texel.a);
    }
    return texel;
}

fn base_color(in: Varyings) -> vec4f {
    var color = material.base_color * in.color;
    if COLOR_MAP {
        color *= read_color(base_color_map, base_color_sampler, 0u, in);
    }
    return color;
}

fn translucency() -> f32 {
    return max(-material.metallic, 0.0);
}

fn is_clipped(in: Varyings) -> bool {
    return CLIPPED && dot(frame.clip_plane, vec4f(in.relative, 1.0)) < 0.0;
}

// Where the mesh has no tangents, builds their frame from screen-space derivatives (Schüler 2006).
fn bend_normal(in: Varyings, normal: vec3f, mapped: vec3f) -> vec3f {
    let uv = map_uv(1u, in);
    let across_x = cross(normal, dpdx(in.relative));
    let across_y = cross(dpdy(in.relative), normal);
    let facing = sign(dot(dpdx(in.relative), across_y));
    let along_u = normalize_or(across_y * dpdx(uv.x) + across_x * dpdy(uv.x), vec3f(0.0));
    let along_v = normalize_or(across_y * dpdx(uv.y) + across_x * dpdy(uv.y), vec3f(0.0));
    let slope = mapped.xy * material.normal_scale;
    let derived = (along_u * slope.x - along_v * slope.y) * facing;
    let tangent = normalize_or(in.tangent.xyz - normal * dot(normal, in.tangent.xyz), vec3f(0.0));
    let stored = tangent * slope.x + cross(normal, tangent) * sign(in.tangent.w) * slope.y;
    return select(stored, derived, in.tangent.w == 0.0) + normal * mapped.z;
}

// The normal of the triangle's front. Screen y runs down, so the product points at the camera.
fn flat_normal(relative: vec3f, is_front: bool) -> vec3f {
    let right = normalize_or(dpdx(relative), vec3f(0.0));
    let down = normalize_or(dpdy(relative), vec3f(0.0));
    return cross(down, right) * select(-1.0, 1.0, is_front);
}

fn world_normal(in: Varyings, is_front: bool) -> vec3f {
    var normal = in.normal;
    if FLAT {
        normal = flat_normal(in.relative, is_front);
    }
    normal = normalize_or(normal, frame.up);
    if IMPOSTOR {
        let axes = mat3x3f(in.tangent.xyz, cross(normal, in.tangent.xyz), normal);
        return normalize_or(axes * read_map(normal_map, normal_sampler, 1u, in).xyz, normal);
    }
    if !TANGENT_NORMALS && !OBJECT_NORMALS {
        return normal;
    }
    let mapped = read_map(normal_map, normal_sampler, 1u, in).xyz * 2.0 - 1.0;
    if TANGENT_NORMALS {
        return normalize_or(bend_normal(in, normal, mapped), normal);
    }
    if INSTANCED {
        return normalize_or(rotate(in.tangent, part_normal_matrix() * mapped), normal);
    }
    return normalize_or(draws[in.draw].normal_matrix * mapped, normal);
}

// The base colour and metalness whose diffuse colour and reflectance match those of a
// specular-glossiness surface. Eliminating the base colour from the two conditions leaves a
// quadratic in metalness, which is solved for the brightest channel.
fn as_metallic(diffuse: vec3f, specular: vec3f) -> vec4f {
    let scattered = diffuse * (1.0 - max3(specular)) / (1.0 - DIELECTRIC_F0);
    let b = max3(scattered) + max3(specular) - 2.0 * DIELECTRIC_F0;
    let excess = max(max3(specular) - DIELECTRIC_F0, 0.0);
    let root = (sqrt(b * b + 4.0 * DIELECTRIC_F0 * excess) - b) / (2.0 * DIELECTRIC_F0);
    let metallic = select(0.0, saturate(root), excess > 0.0);
    let tint = max(specular - DIELECTRIC_F0 * (1.0 - metallic), vec3f(0.0));
    return vec4f(scattered + tint, metallic);
}

fn read_material(in: Varyings, is_front: bool) -> Sample {
    var color = base_color(in);
    let normal = world_normal(in, is_front) * select(1.0, -1.0, DOUBLE_SIDED && !is_front && translucency() == 0.0);
    var occlusion = 1.0;
    var mapped = vec4f(1.0);
    if PROPERTY_MAPS {
        mapped = read_map(property_map, property_sampler, 2u, in);
        let baked = read_map(occlusion_map, occlusion_sampler, 3u, in).r;
        occlusion = mix(1.0, baked, material.occlusion_strength);
    }
    var properties = vec2f(material.roughness, max(material.metallic, 0.0)) * mapped.gb;
    if SPECULAR_GLOSSINESS && !UNLIT {
        let specular = material.specular_glossiness * mapped;
        let converted = as_metallic(color.rgb, specular.rgb);
        color = vec4f(converted.rgb, color.a);
        properties = vec2f(1.0 - specular.a, converted.a);
    }
    var emission: vec3f;
    var weights: vec4f;
    if UNLIT {
        emission = color.rgb;
    } else if EMISSIVE {
        emission = material.emissive * read_color(emissive_map, emissive_sampler, 4u, in).rgb;
    } else if LAYER_WEIGHTS {
        let painted = read_map(emissive_map, emissive_sampler, 4u, in);
        weights = unpack4x8unorm(material.layer_weights) + painted * unpack4x8unorm(material.layer_map_shares);
    }
    return Sample(color, normal, properties.x, properties.y, occlusion, emission, weights);
}
