// The fog, rain and cloud between a surface and the eye.

// One tap of the two widest cascades, which is all that mist can show.
fn land_light(position: vec3f) -> f32 {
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

// Land that reaches into the deck is lost in it.
fn through_deck(color: vec3f, surface: Surface) -> vec3f {
    if !DECK {
        return color;
    }
    let ends = vec2f(frame.altitude, altitude_of(surface.position)) - frame.deck_base;
    let within = clamp(ends, vec2f(0.0), vec2f(frame.deck_thickness));
    let climb = abs(ends.y - ends.x);
    let share = select(f32(within.x == ends.x), abs(within.y - within.x) / climb, climb > 1.0);
    let noise = noise_map((map_place(surface.position) - frame.deck_drift + ends.y) / 8192.0, 1.0);
    let density = 4e-4 * square(frame.deck_cover) * smoothstep(0.45, 1.0, frame.deck_cover + noise.x + noise.z);
    let cloud = mix(frame.overcast, frame.deck_light, square(within.x / frame.deck_thickness));
    return mix(cloud, color, exp(-density * share * surface.distance));
}

fn through_mist(color: vec3f, surface: Surface, noise: f32) -> vec3f {
    let direction = frame.sky_from_world * -surface.to_eye;
    let origin = (surface.position + surface.to_eye * surface.distance) * f32(is_orthographic());
    let whole = fog_depth(surface.distance, altitude_of(origin), altitude_of(surface.position));
    var mist = vec2f(whole, select(0.5, 1.0, FOG_STEPS > 0u));
    // Otherwise it is too thin for its structure to show.
    if FOG_STEPS > 0u && whole + frame.curtains * RAIN_EXTINCTION * 0.1 * surface.distance >= 0.004 {
        mist = march_mist(origin, surface.position, noise);
    }
    return through_fog(through_deck(color, surface), direction, mist.x, mist.y);
}
