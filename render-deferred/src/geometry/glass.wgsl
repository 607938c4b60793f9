// Lighting a blended surface as it is drawn. The result is premultiplied.

@fragment
fn paint_glass(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let sample = read_material(in, is_front);
    if is_clipped(in) {
        discard;
    }
    var surface = surface_at(in.relative, sample.normal);
    surface.albedo = sample.color.rgb;
    surface.roughness = sample.roughness;
    surface.metallic = sample.metallic;
    surface.translucency = translucency();
    surface.occlusion = sample.occlusion;
    var response = response_of(surface);
    var opacity = sample.color.a;
    var emission = sample.emission;
    if material.blending == 2u && !UNLIT {
        // What is reflected does not come through. The colour below is that of a surface this opaque.
        opacity = mix(luminance(response.specular_albedo), 1.0, sample.color.a);
        let gain = 1.0 / max(opacity, 1e-4);
        response.diffuse_albedo *= sample.color.a * gain;
        response.specular_albedo *= gain;
        response.boost *= gain;
        emission *= gain;
    }
    let noise = pixel_noise(floor(in.clip.xy));
    var color = emission;
    if !UNLIT {
        color += all_light(surface, response, vec2i(in.clip.xy), vec4f(0.0), noise);
    }
    return vec4f(storable(through_atmosphere(color, surface, noise) * opacity), opacity);
}
