// Fog marched in steps, so that it can lie in banks and carry the land's shadows.

override FOG_STEPS: u32;

// One tap of the two widest cascades, which is all that mist can show.
fn mist_visibility(position: vec3f) -> f32 {
    if CASCADES == 0u {
        return 1.0;
    }
    let inner = max(CASCADES, 2u) - 2u;
    let cascade = select(CASCADES - 1u, inner, cascade_extent(inner, position) < 0.98);
    let clip = cascades.from_relative[cascade] * vec4f(position, 1.0);
    let lit =
        textureSampleCompareLevel(shadow_maps, shadow_sampler, uv_from_clip(clip), cascade, clip.z);
    return mix(lit, 1.0, smoothstep(0.9, 1.0, cascade_extent(cascade, position)));
}

// A factor on the density whose mean is about 1.
fn mist_banks(position: vec3f, altitude: f32) -> f32 {
    let ground = (frame.detail_origin + frame.detail_from_world * position).xz;
    let noise =
        noise_map((ground + altitude * 1.5) / 8192.0 + vec2f(frame.time / TIME_PERIOD, 0.0), 2.0);
    return mix(1.0, 2.6 * smoothstep(-0.12, 0.35, noise.w), frame.fog_patchiness);
}

fn through_mist(color: vec3f, surface: Surface, noise: f32) -> vec3f {
    let direction = frame.sky_from_world * -surface.to_eye;
    let origin = (surface.position + surface.to_eye * surface.distance) * f32(is_orthographic());
    let whole = fog_depth(surface.distance, altitude_of(origin), altitude_of(surface.position));
    // Too thin for its structure to show.
    if FOG_STEPS == 0u || whole < 0.004 {
        return through_fog(color, direction, whole, select(0.5, 1.0, FOG_STEPS > 0u));
    }
    var through = 1.0;
    var lit = 0.0;
    var near = vec2f(0.0, altitude_of(origin));
    for (var step = 0u; step < FOG_STEPS; step++) {
        let share = f32(step + 1u) / f32(FOG_STEPS);
        let far = vec2f(share, altitude_of(mix(origin, surface.position, share)));
        let sample = mix(near, far, noise);
        let position = mix(origin, surface.position, sample.x);
        let depth = fog_depth((far.x - near.x) * surface.distance, near.y, far.y);
        let stopped = through * (1.0 - exp(-depth * mist_banks(position, sample.y)));
        lit += stopped * mist_visibility(position);
        through -= stopped;
        near = far;
    }
    return through_fog(color, direction, -log(max(through, 1e-9)), lit / max(1.0 - through, 1e-6));
}
