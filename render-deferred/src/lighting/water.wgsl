// Seas and lakes. The surface is opaque: its albedo is that of the bed, less what the water above has absorbed.

// Seconds from one breaker to the next. It divides `TIME_PERIOD`.
const SURF_PERIOD = 8.0;
// Metres above the water that its swash keeps wet.
const SWASH = 0.35;

fn water_depth(code: f32) -> f32 {
    let share = (code * 255.0 - 127.5) / 128.0;
    return 2.0 * share / (1.0 - abs(share));
}

// The slope and height of sharp-crested waves, for which the map of gullies serves. `axes` has whole
// numbers, and `repeats` says how many pass in the clock's period, so that neither wrap shows.
fn wave_train(place: Place, axes: mat2x2f, size: f32, repeats: f32) -> vec3f {
    var scaled = place;
    let scale = length(axes[0]);
    scaled.footprint *= scale;
    let metres = axes * place.position.xz + vec2f(fract(frame.time / TIME_PERIOD * repeats) * size, 0.0);
    let map = read_map(GULLIES, metres, size, scaled);
    return vec3f(map.xy * axes * (SLOPE_RANGE / scale), map.z);
}

fn apply_water(surface: ptr<function, Surface>, place: Place, code: f32) {
    let noise = read_map(NOISE, place.position.xz, 64.0, place);
    let still = water_depth(code);
    // Breakers follow the lines of equal depth in to the shore.
    let breaker = fract(frame.time / SURF_PERIOD + 1.3 * sqrt(max(still, 0.0)) + 0.9 * noise.x);
    let depth = still + (0.05 * ground.waves * cos(TAU * breaker) + 0.05 * noise.z) * saturate(1.0 - still);
    let damp = smoothstep(-SWASH, -0.3 * SWASH, still + 0.1 * noise.y);
    let cover = smoothstep(0.0, 0.03, depth);

    var waves = wave_train(place, mat2x2f(2, 1, -1, 2), 128.0, 96.0);
    if FINE {
        waves += wave_train(place, mat2x2f(3, -1, 1, 3), 64.0, 144.0);
        waves += 0.45 * wave_train(place, mat2x2f(1, 1, -1, 1), 512.0, 24.0);
    }
    // Gusts ruffle some stretches and leave others slick.
    let gusts = read_map(NOISE, place.position.xz, 2048.0, place);
    let ruffling = ground.waves * saturate(0.7 + 0.9 * gusts.z + 0.6 * gusts.x) * mix(0.4, 1.0, saturate(depth));
    var slope = 0.24 * ruffling * waves.xy;
    let is_resolved = 1.0 - smoothstep(0.008, 0.04, place.footprint);
    if FINE {
        slope -= 0.45 * is_resolved * all_rain_rings(place);
    }
    let normal = normalize(frame.up - vec3f(slope.x, 0.0, slope.y) * frame.detail_from_world);

    let surf = saturate(2.0 * ground.waves - 1.0);
    let breaking = square(1.0 - breaker) * smoothstep(0.0, 0.06, breaker) * fade_out(0.4, 2.6, still) + 0.55 * fade_out(0.0, 0.18, depth);
    let whitecaps = 0.45 * surf * ruffling * smoothstep(0.35, 0.9, waves.z);
    // Foam thins into lace.
    let lace = read_map(GULLIES, place.position.xz + 2.0 * noise.xy, 8.0, place);
    let foam = saturate(1.6 * (surf * breaking + whitecaps) * (0.7 + 1.2 * noise.z + 1.4 * lace.z + 2.0 * lace.w) - 0.3);

    let bed = surface.albedo * (1.0 - 0.4 * damp);
    let body = mix(ground.water_color, bed, exp(-ground.absorption * max(depth, 0.0)));
    // Waves and rings too small to see roughen it instead.
    let roughness = 0.05 + 0.16 * ruffling * smoothstep(-4.0, 3.0, log2(place.footprint)) + 0.08 * frame.rain * (1.0 - is_resolved);
    surface.albedo = mix(bed, mix(body, vec3f(0.75), foam), cover);
    surface.roughness = mix(mix(surface.roughness, min(surface.roughness, 0.4), damp), mix(roughness, 0.8, foam), cover);
    surface.normal = normalize_or(mix(surface.normal, normal, cover), normal);
    surface.occlusion = mix(surface.occlusion, 1.0, cover);
    surface.relief_light = mix(surface.relief_light, 1.0, cover);
    surface.sheen = mix(surface.sheen, 1.0, cover);
}
