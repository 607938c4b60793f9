// The light that a surface sends to the eye.

override LIGHTS: bool;

@group(0) @binding(18) var reflectance_table: texture_2d<f32>;
@group(0) @binding(22) var<storage> cluster_masks: array<u32>;

// The surface's response, the same for every light.
struct Response {
    normal: vec3f,
    to_eye: vec3f,
    n_dot_v: f32,
    alpha: f32,
    f0: vec3f,
    // Gives back what a single bounce between microfacets loses (Turquin 2019).
    boost: vec3f,
    specular_albedo: vec3f,
    // Only what the specular lobe lets through, so that the two never exceed the light received.
    diffuse_albedo: vec3f,
    translucency: f32,
}

fn response_of(surface: Surface) -> Response {
    var response: Response;
    // A mapped normal may face away from the eye; it is bent back to the silhouette.
    let behind = max(0.02 - dot(surface.normal, surface.to_eye), 0.0);
    response.normal = normalize_or(surface.normal + surface.to_eye * behind, surface.to_eye);
    response.to_eye = surface.to_eye;
    response.n_dot_v = saturate(dot(response.normal, surface.to_eye));
    response.alpha = square(max(surface.roughness, 0.045));
    response.f0 = mix(vec3f(0.04), surface.albedo, surface.metallic);
    let at =
        table_uv(vec2f(response.n_dot_v, surface.roughness), textureDimensions(reflectance_table));
    let table = textureSampleLevel(reflectance_table, clamped, at, 0.0).xy;
    response.boost = 1.0 + response.f0 * (1.0 / (table.x + table.y) - 1.0);
    response.specular_albedo = (response.f0 * table.x + table.y) * response.boost;
    // Leaves and hairs face every way, whatever their common normal, and so have no mirror's rim until water slicks them.
    let smoothness = 1.0 - 0.85 * saturate(2.0 * surface.translucency) * smoothstep(0.25, 0.55, surface.roughness);
    response.boost *= surface.sheen * smoothness;
    response.specular_albedo *= smoothness;
    response.translucency = surface.translucency;
    response.diffuse_albedo =
        surface.albedo * (1.0 - surface.metallic) * (1.0 - response.specular_albedo);
    return response;
}

// Radiance for each unit of illuminance. A light's angular `radius` widens its highlight.
fn reflected(response: Response, to_light: vec3f, radius: f32) -> vec3f {
    let n_dot_l = saturate(dot(response.normal, to_light));
    let half = normalize_or(to_light + response.to_eye, response.normal);
    let alpha = min(length(vec2f(response.alpha, 0.5 * radius)), 1.0);
    let lobe = ggx_distribution(saturate(dot(response.normal, half)), alpha)
        * smith_visibility(response.n_dot_v, n_dot_l, alpha);
    let fresnel = mix(response.f0, vec3f(1.0), schlick_weight(dot(to_light, half)));
    return (response.diffuse_albedo / PI + fresnel * lobe * response.boost) * n_dot_l;
}

// What comes through a thin surface: some all round, and more towards an eye that looks into the light
// (after Barré-Brisebois and Bouchard 2011).
fn transmitted(response: Response, to_light: vec3f) -> vec3f {
    let behind = saturate(0.35 - 0.65 * dot(response.normal, to_light));
    let onwards = square(square(saturate(-dot(response.to_eye, to_light))));
    return response.diffuse_albedo / PI * response.translucency * behind * (0.6 + 2.0 * onwards);
}

// Occlusion with the light that bounces inside the crevice (Jimenez et al. 2016).
fn with_bounces(visible: f32, albedo: vec3f) -> vec3f {
    let a = 2.0404 * albedo - 0.3324;
    let b = -4.7951 * albedo + 0.6417;
    let c = 2.7552 * albedo + 0.6903;
    return clamp(((a * visible + b) * visible + c) * visible, vec3f(visible), vec3f(1.0));
}

// A rough lobe peaks short of the mirror direction (Lagarde and de Rousiers 2014).
fn lobe_direction(response: Response) -> vec3f {
    return mix(reflect(-response.to_eye, response.normal), response.normal, square(response.alpha));
}

// `traced` is what a reflection has found on the screen, and its share.
fn sky_light(surface: Surface, response: Response, traced: vec4f) -> vec3f {
    let visible = surface.occlusion;
    var diffuse = ambient_diffuse(frame.sky_from_world * response.normal);
    // The fill stands for the lit cloud above and behind the viewer, which has lost the key light's hue. From so
    // high it lights the ground as much as what stands on it, and leaves undersides dark.
    let key_height = dot(frame.key_direction, frame.up);
    let from_behind = normalize(frame.up * (key_height + 2.0) - frame.key_direction);
    let fill = luminance(frame.key_illuminance) * frame.fill;
    diffuse += fill / PI * saturate(dot(response.normal, from_behind) * 0.95 + 0.05);

    diffuse += flash() * saturate(dot(response.normal, frame.flash_direction) * 0.6 + 0.5);

    let mirrored = frame.sky_from_world * lobe_direction(response);
    // Specular occlusion, from the same course notes.
    let open = saturate(
        pow(response.n_dot_v + visible, exp2(-16.0 * response.alpha - 1.0)) - 1.0 + visible,
    );
    let specular = mix(ambient_specular(mirrored, surface.roughness) * open, traced.rgb, traced.a);
    return diffuse * response.diffuse_albedo * with_bounces(visible, response.diffuse_albedo)
        + specular * response.specular_albedo;
}

fn key_light(surface: Surface, response: Response, noise: f32) -> vec3f {
    // Relief cannot catch light from behind the surface that carries it.
    let facing = dot(surface.base_normal, frame.key_direction);
    let caught = surface.relief_light * saturate(facing * 8.0 + 1.0);
    var visible = cloud_light(surface.position);
    if CASCADES > 0u {
        // Light that comes through is sought on the side that it comes from.
        let lift = select(surface.base_normal, frame.key_direction, surface.translucency > 0.0 && facing < 0.0);
        visible *= key_visibility(surface.position, lift, noise);
    }
    let light = reflected(response, frame.key_direction, frame.key_radius) * caught + transmitted(response, frame.key_direction);
    return light * frame.key_illuminance * visible;
}

fn local_lights(surface: Surface, response: Response, pixel: vec2i, noise: f32) -> vec3f {
    let first = cluster_at(pixel, -dot(surface.position, frame.world_from_view[2])) * MASK_WORDS;
    var sum = vec3f(0.0);
    for (var word = 0u; word * 32u < frame.light_count; word++) {
        for (var mask = cluster_masks[first + word]; mask != 0u; mask &= mask - 1u) {
            let light = lights[word * 32u + firstTrailingBit(mask)];
            var share = falloff(light, surface.position);
            if LIGHT_SHADOWS && light.map_count > 0u && share > 0.0 {
                let taps = min(SHADOW_TAPS, 4u);
                share *= light_visibility(light, surface.position, surface.base_normal, taps, noise);
            }
            let to_light = normalize_or(light.position - surface.position, surface.normal);
            sum += (reflected(response, to_light, 0.0) + transmitted(response, to_light)) * light.intensity * share;
        }
    }
    return sum;
}

fn all_light(surface: Surface, response: Response, pixel: vec2i, traced: vec4f, noise: f32) -> vec3f {
    var color = sky_light(surface, response, traced) + key_light(surface, response, noise);
    if LIGHTS {
        color += local_lights(surface, response, pixel, noise);
    }
    return color;
}

fn through_atmosphere(color: vec3f, surface: Surface, noise: f32) -> vec3f {
    let hazy = through_air(color, frame.sky_from_world * -surface.to_eye, surface.distance);
    return through_mist(hazy, surface, noise);
}
