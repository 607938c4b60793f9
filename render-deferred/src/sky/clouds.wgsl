// The cloud deck, marched as in Schneider's "Nubis" (2017): its shadow, and its picture with the mist under it.

override CLOUD_STEPS: u32;

@group(0) @binding(27) var billows: texture_3d<f32>;
@group(0) @binding(30) var deck_out: texture_storage_2d<rgba16float, write>;

// Per metre, where a cloud is whole. Nature's is higher, and would need shorter steps.
const CLOUD_EXTINCTION = 0.011;
// Metres across the map of cover, across the billows, and across the wisps that fray them. Each divides the map's period.
const COVER_SIZE = 32768.0;
const BILLOW_SIZE = 4096.0;
const WISP_SIZE = 1024.0;
// Metres of deck that a ray is followed for, and metres of mist.
const LONGEST_MARCH = 14000.0;
const LONGEST_MIST = 24000.0;

fn land_light(position: vec3f) -> f32 {
    return 1.0;
}

fn billows_at(place: vec3f, size: f32) -> f32 {
    return textureSampleLevel(billows, detail_sampler, place / size, 0.0).r;
}

// 0 on the line from the camera to the key light, and 1 outside the opening around it.
fn outside_opening(position: vec3f, raggedness: f32) -> f32 {
    let way = way_through_deck();
    let local = frame.sky_from_world * position;
    let aside = local - way * dot(local, way);
    // It is wider than it is high, as a gap seen from the side is.
    let gap = length(aside * vec3f(0.42, 1.0, 0.42)) / max(frame.deck_opening, 1e-3);
    return smoothstep(0.1, 2.6, gap * exp2(raggedness));
}

// Per metre.
fn cloud_density(position: vec3f, is_frayed: bool) -> f32 {
    let altitude = altitude_of(position);
    let rise = (altitude - frame.deck_base) / frame.deck_thickness;
    let place = map_place(position) - frame.deck_drift;
    let weather = noise_map(place / COVER_SIZE, 1.0);
    let cover = saturate(0.95 * frame.deck_cover - 0.02 + 0.8 * weather.x + 0.5 * weather.z) * outside_opening(position, 2.6 * weather.z + 1.5 * weather.w);
    // A full deck hangs in lumps, and fair-weather clouds have flat bottoms.
    let profile = smoothstep(0.0, mix(0.08, 0.42, frame.gloom), rise) * fade_out(0.35, 1.0, rise);
    let volume = vec3f(place.x, 1.6 * altitude, place.y);
    var body = 1.25 * cover * profile - 0.16 - 0.72 * (1.0 - billows_at(volume, BILLOW_SIZE));
    if is_frayed && body > -0.1 {
        body += 0.26 * (billows_at(volume, WISP_SIZE) - 0.6);
    }
    return CLOUD_EXTINCTION * saturate(3.5 * body);
}

// Along a line, in steps that lengthen threefold.
fn optical_depth(start: vec3f, way: vec3f, first: f32, steps: i32, noise: f32) -> f32 {
    var depth = 0.0;
    var span = vec2f(0.0, first);
    for (var step = 0; step < steps; step++) {
        depth += span.y * cloud_density(start + way * (span.x + span.y * noise), false);
        span = vec2f(span.x + span.y, 3.0 * span.y);
    }
    return depth;
}

// What a point of a cloud sends along `way`, back to the eye.
fn cloud_radiance(position: vec3f, way: vec3f, noise: f32) -> vec3f {
    let to_key = optical_depth(position, frame.key_direction, 70.0, 4, noise);
    let angle = dot(way, frame.key_direction);
    // Each octave stands for more bounces: weaker, deeper and less directed (Wrenninge et al. 2013).
    let direct = exp(-to_key) * phase_forward(angle, 0.75)
        + 0.9 * exp(-0.3 * to_key) * phase_forward(angle, 0.35)
        + 0.9 * exp(-0.09 * to_key) / (4.0 * PI);
    // Light from above diffuses down, and is lost only as the inverse of the depth.
    let above = optical_depth(position, frame.up, 0.07 * frame.deck_thickness, 3, noise);
    let diffuse = frame.deck_light * mix(0.8, 0.95, frame.gloom) / (1.0 + mix(0.3, 0.7, frame.gloom) * above);
    let from_bolt = distance(position, frame.flash_direction * frame.flash_distance);
    let flashed = flash() * (0.1 + 9.0 * exp(-from_bolt / 1300.0)) / (1.0 + 0.15 * above);
    return frame.key_illuminance * direct * mix(1.0, 0.55, frame.gloom) + diffuse + flashed;
}

// Metres along a ray in the sky's frame at which it enters the deck, and leaves it.
fn deck_crossing(direction: vec3f) -> vec2f {
    let base = PLANET_RADIUS_KM + 0.001 * frame.deck_base;
    let under = sphere_crossings(frame.orbit, direction.y, base);
    let over = sphere_crossings(frame.orbit, direction.y, base + 0.001 * frame.deck_thickness);
    if frame.orbit < base {
        return 1000.0 * vec2f(under.y, over.y);
    }
    return 1000.0 * max(vec2f(over.x, select(over.y, under.x, under.x > 0.0)), vec2f(0.0));
}

// Light, and transmittance.
fn march_deck(way: vec3f, crossing: vec2f, noise: f32) -> vec4f {
    let span = min(crossing.y - crossing.x, LONGEST_MARCH);
    var sum = vec4f(0.0, 0.0, 0.0, 1.0);
    var seen_at = 0.0;
    for (var step = 0u; step < CLOUD_STEPS && sum.a > 0.02; step++) {
        // Steps lengthen, since the first cloud hides the rest.
        let share = (f32(step) + noise) / f32(CLOUD_STEPS);
        let metres = crossing.x + span * share * (0.4 + 0.6 * share);
        let density = cloud_density(way * metres, true);
        if density > 0.0 {
            let stopped = sum.a * (1.0 - exp(-density * span * (0.4 + 1.2 * share) / f32(CLOUD_STEPS)));
            sum += vec4f(cloud_radiance(way * metres, way, 0.3 + 0.4 * fract(noise + 0.618 * f32(step))), -1.0) * stopped;
            seen_at += metres * stopped;
        }
    }
    let opacity = max(1.0 - sum.a, 1e-5);
    let hazed = through_air(sum.rgb / opacity, frame.sky_from_world * way, seen_at / opacity);
    return vec4f(hazed, -1.0) * saturate(opacity / 0.98) + vec4f(0.0, 0.0, 0.0, 1.0);
}

// A channel that wanders down from the deck, and two forks that leave it.
fn bolt(way: vec3f) -> vec3f {
    let ahead = normalize_or(frame.flash_direction - frame.up * dot(frame.flash_direction, frame.up), frame.up);
    let top = frame.flash_direction * frame.flash_distance;
    let metres = dot(top, ahead) / max(dot(way, ahead), 1e-3);
    let offset = way * metres - top;
    let place = vec2f(dot(offset, cross(ahead, frame.up)), -dot(offset, frame.up));
    let random = hash3(vec3i(i32(frame.flash_seed), 0, 0));
    let wander = noise_map(vec2f(place.y / 5000.0, 0.0) + random.xy, 0.0);
    let width = max(4.0, 1.2 * pixel_angle() * metres);
    var light = 0.0;
    for (var fork = 0; fork < 3; fork++) {
        let past = max(place.y - 500.0 * random[fork], 0.0) * f32(fork > 0);
        let aside = 330.0 * wander.x + 130.0 * wander.z + past * (0.7 * (f32(fork) - 1.5) + 0.6 * wander[3 - fork]);
        let gap = abs(place.x - aside) / width;
        light += (exp(-gap * gap) + 0.015 / (1.0 + 0.1 * gap)) * select(0.35 * exp(-past / 350.0), 1.0, fork == 0);
    }
    return flash() * 40.0 * light * smoothstep(-350.0, 0.0, place.y) * f32(dot(way, ahead) > 0.0);
}

// At half the picture's size: the light of deck and mist, and the share of the sky behind them that shows.
@compute @workgroup_size(8, 8)
fn draw_deck(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(deck_out);
    if outside(id, size) {
        return;
    }
    let way = frame.world_from_view * normalize(view_ray((vec2f(id.xy) + 0.5) / vec2f(size) * frame.size));
    let direction = frame.sky_from_world * way;
    let noise = fract(pixel_noise(vec2f(id.xy)) + 0.25 * hash3(vec3i(vec2i(id.xy), i32(frame.noise_index))).x);
    let crossing = deck_crossing(direction);
    // Far off, the deck closes up into a haze of its own colour.
    let closed = smoothstep(20000.0, 70000.0, crossing.x);
    var deck = vec4f(0.0, 0.0, 0.0, 1.0);
    if closed < 1.0 && crossing.y > crossing.x {
        deck = march_deck(way, crossing, noise);
    }
    let far = vec4f(through_air(mix(0.8 * frame.deck_light, frame.overcast, frame.gloom), direction, 60000.0), -1.0);
    deck = mix(deck, far * smoothstep(0.1, 0.45, frame.deck_cover) + vec4f(0.0, 0.0, 0.0, 1.0), closed);

    let reach = select(LONGEST_MIST, clamp(crossing.x, 1.0, LONGEST_MIST), crossing.y > 0.0);
    var mist = vec2f(fog_depth(reach, frame.altitude, altitude_of(way * reach)), 0.5);
    if FOG_STEPS > 0u {
        mist = march_mist(vec3f(0.0), way * reach, noise);
    }
    var light = through_fog(deck.rgb, direction, mist.x, mist.y);
    if frame.flash_illuminance > 0.0 {
        light += bolt(way) * exp(-0.4 * mist.x);
    }
    textureStore(deck_out, id.xy, vec4f(storable(light * TABLE_GAIN), deck.a * exp(-mist.x)));
}

// The twin of `cloud_light`.
@compute @workgroup_size(8, 8)
fn map_shadow(@builtin(global_invocation_id) id: vec3u) {
    const STEPS = 24;
    // What diffuses through the thickest cloud still comes mostly from the light's side.
    const LEAK = 0.1;
    let side = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(deck_out)) * 2.0 - 1.0;
    let place = side * abs(side) * CLOUD_SHADOW_REACH;
    let way = way_through_deck();
    let stride = frame.deck_thickness / way.y / f32(STEPS);
    var start = vec3f(place.x, 0.0, place.y);
    // Twice, since the planet curves away under the way there.
    for (var round = 0; round < 2; round++) {
        start += way * (frame.deck_base - altitude_of(start * frame.sky_from_world)) / way.y;
    }
    var depth = 0.0;
    for (var step = 0; step < STEPS; step++) {
        depth += stride * cloud_density((start + way * stride * (f32(step) + 0.5)) * frame.sky_from_world, false);
    }
    textureStore(deck_out, id.xy, vec4f(mix(exp(-0.6 * depth), 1.0, LEAK)));
}
