// Each pixel's surface: the G-buffer's, under its ground layers, water and decals.

override FINE: bool;
override DECALS: bool;
override DETAIL: bool;
override WETNESS: bool;
override WATER: bool;

@group(0) @binding(12) var decal_color: texture_2d<f32>;
@group(0) @binding(13) var decal_normal: texture_2d<f32>;
@group(0) @binding(14) var decal_roughness: texture_2d<f32>;
@group(0) @binding(15) var decal_emission: texture_2d<f32>;
@group(0) @binding(30) var surfaces_out: texture_storage_2d<rgba32uint, write>;

fn under_layer(value: vec3f, layer: vec4f) -> vec3f {
    return value * (1.0 - layer.a) + layer.rgb;
}

fn apply_decals(surface: ptr<function, Surface>, pixel: vec2i) {
    surface.albedo = saturate(under_layer(surface.albedo, textureLoad(decal_color, pixel, 0)));
    let normal = under_layer(surface.normal, textureLoad(decal_normal, pixel, 0));
    surface.normal = normalize_or(normal, surface.normal);
    let roughness = under_layer(vec3f(surface.roughness), textureLoad(decal_roughness, pixel, 0));
    surface.roughness = saturate(roughness.r);
    surface.emission = under_layer(surface.emission, textureLoad(decal_emission, pixel, 0));
}

// Metres within which a texel of a terrain's normals is large on the screen.
const BRINK_REACH = 40.0;

// A cliff's normal bleeds onto the level ground above it, which would be dressed as cliff. There the triangle's own takes over.
fn up_to_the_brink(normal: vec3f, pixel: vec2i, depth: f32, distance: f32) -> vec3f {
    let own = frame.world_from_view * normal_from_depth(pixel, depth);
    let is_level = smoothstep(0.85, 0.95, dot(own, frame.up)) * fade_out(0.5 * BRINK_REACH, BRINK_REACH, distance);
    return normalize_or(mix(normal, own, is_level * smoothstep(0.04, 0.16, dot(own - normal, frame.up))), normal);
}

@compute @workgroup_size(8, 8)
fn dress(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    let depth = depth_at(clamp_pixel(pixel));
    if outside(id, vec2u(frame.size)) || depth == 0.0 {
        return;
    }
    let albedo = textureLoad(albedo_target, pixel, 0);
    let normal = textureLoad(normal_target, pixel, 0);
    let material = textureLoad(material_target, pixel, 0);
    let extra = textureLoad(extra_target, pixel, 0).y;
    let position = frame.world_from_view * sample_position(pixel, depth);
    let detail = f32(material.b & ~HAS_LAYER_WEIGHTS) / 127.0;
    var facing = normalize(normal.xyz);
    if FINE && DETAIL && detail > 0.0 && length(position) < BRINK_REACH {
        facing = up_to_the_brink(facing, pixel, depth, length(position));
    }
    var surface = surface_at(position, facing);
    surface.albedo = albedo.rgb;
    surface.roughness = normal.w;
    surface.metallic = unpack_substance(material.g).x;
    surface.emission = unpack_emission(material.a, extra);
    surface.occlusion = albedo.a;

    let place = place_of(surface);
    var bed: Bed;
    let weights = unpack4x8unorm(extra) * f32((material.b & HAS_LAYER_WEIGHTS) != 0u);
    if DETAIL && detail > 0.0 {
        bed = apply_ground(&surface, place, detail, weights);
    }
    let wetness = f32(material.a >> 3u) / 31.0 * frame.wetness;
    if WETNESS && wetness > 0.0 {
        apply_wetness(&surface, place, bed, wetness, (material.a & FLAG_PUDDLES) != 0u);
    }
    if WATER && ground.waves >= 0.0 && detail > 0.0 && water_depth(weights.w) > -2.0 * SWASH {
        apply_water(&surface, place, weights.w);
    }
    if DECALS && all(textureDimensions(decal_color) >= vec2u(frame.size)) {
        apply_decals(&surface, pixel);
    }
    // What only emits has no albedo to be metered by.
    surface.albedo *= f32(!is_unlit(material.a));
    textureStore(surfaces_out, pixel, pack_surface(surface));
}
