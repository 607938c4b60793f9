// A pixel's surface, from the G-buffer and the decal layers.

override FINE: bool;

@group(0) @binding(12) var decal_color: texture_2d<f32>;
@group(0) @binding(13) var decal_normal: texture_2d<f32>;
@group(0) @binding(14) var decal_roughness: texture_2d<f32>;
@group(0) @binding(15) var decal_emission: texture_2d<f32>;

struct Surface {
    // From the camera.
    position: vec3f,
    distance: f32,
    to_eye: vec3f,
    // As the G-buffer has it, before any layer.
    base_normal: vec3f,
    normal: vec3f,
    albedo: vec3f,
    roughness: f32,
    metallic: f32,
    emission: vec3f,
    occlusion: f32,
    // What the detail layer's relief leaves of the key light.
    relief_light: f32,
    // And what it leaves of highlights.
    sheen: f32,
    // The relief's height about its mean, from -1 to 1. Water fills it from below.
    height: f32,
    // 1 on loose soil, which drinks the water that would lie on stone as a film.
    absorbency: f32,
    detail: f32,
    wetness: f32,
    has_puddles: bool,
    is_unlit: bool,
}

fn read_surface(pixel: vec2i, depth: f32) -> Surface {
    let albedo = textureLoad(albedo_target, pixel, 0);
    let normal = textureLoad(normal_target, pixel, 0);
    let material = textureLoad(material_target, pixel, 0);
    var surface: Surface;
    surface.position = frame.world_from_view * sample_ray(pixel) * (frame.near / depth);
    surface.distance = length(surface.position);
    surface.to_eye = -surface.position / surface.distance;
    surface.base_normal = normalize(normal.xyz);
    surface.normal = surface.base_normal;
    surface.albedo = albedo.rgb;
    surface.roughness = normal.w;
    surface.metallic = f32(material.g) / 255.0;
    surface.emission = unpack_emission(material.a, textureLoad(extra_target, pixel, 0).y);
    surface.occlusion = albedo.a;
    surface.relief_light = 1.0;
    surface.sheen = 1.0;
    surface.detail = f32(material.b) / 255.0;
    surface.wetness = f32(material.a >> 3u) / 31.0 * frame.wetness;
    surface.has_puddles = (material.a & FLAG_PUDDLES) != 0u;
    surface.is_unlit = (material.a & ~FLAG_MOVING) == FLAGS_UNLIT;
    return surface;
}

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
