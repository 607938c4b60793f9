// Lighting each covered pixel.

override OCCLUSION: bool;

@group(0) @binding(8) var occlusion_target: texture_2d<f32>;
@group(0) @binding(28) var surfaces: texture_2d<u32>;
@group(0) @binding(30) var lit_out: texture_storage_2d<rgba16float, write>;

// What a glossy surface mirrors of the screen, and that share of its reflection.
fn screen_reflection(surface: Surface, response: Response, noise: f32) -> vec4f {
    let gloss = 1.0 - smoothstep(0.2, 0.45, surface.roughness);
    if REFLECTION_STEPS == 0u || gloss == 0.0 {
        return vec4f(0.0);
    }
    // One ray from the lobe's core, for TAA to average.
    let stray = spherical(0.0, hash3(vec3i(i32(noise * 4096.0), 0, 0)).x) * response.alpha * 0.4;
    let way = basis_around(normalize(lobe_direction(response))) * vec3f(stray.xy, 1.0);
    let traced = traced_reflection(surface.position, normalize(way), noise);
    // The key light's disc has its own highlight, and must not be counted twice.
    let dimming = min(1.0, 8.0 / (luminance(traced.rgb) * frame.estimated_exposure + 1e-9));
    return vec4f(traced.rgb * dimming, traced.a * gloss);
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    let depth = depth_at(clamp_pixel(pixel));
    if outside(id, vec2u(frame.size)) || depth == 0.0 {
        return;
    }
    let material = textureLoad(material_target, pixel, 0);
    let position = frame.world_from_view * sample_position(pixel, depth);
    var surface = surface_at(position, normalize(textureLoad(normal_target, pixel, 0).xyz));
    unpack_surface(&surface, textureLoad(surfaces, pixel, 0));
    let substance = unpack_substance(material.g);
    surface.metallic = substance.x;
    surface.translucency = substance.y;
    if OCCLUSION {
        surface.occlusion *= textureLoad(occlusion_target, pixel, 0).r;
    }
    let response = response_of(surface);
    let noise = pixel_noise(vec2f(pixel));
    let lit = all_light(surface, response, pixel, screen_reflection(surface, response, noise), noise);
    let color = surface.emission + select(lit, vec3f(0.0), is_unlit(material.a));
    textureStore(lit_out, pixel, vec4f(storable(through_atmosphere(color, surface, noise)), 1.0));
}
