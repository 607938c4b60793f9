// What hangs under the cloud deck: fog in banks, and rain in curtains. Both are marched, and so carry shadows as
// shafts (after Hillaire 2015). The shader that takes this in gives `land_light`.

override FOG_STEPS: u32;
// Whether there may be a deck whose shadow is mapped.
override DECK: bool;

@group(0) @binding(25) var cloud_shadow: texture_2d<f32>;

// Metres from the camera to the edge of that map.
const CLOUD_SHADOW_REACH = 40000.0;
// Per metre, in the thick of a curtain.
const RAIN_EXTINCTION = 3.2e-4;

// In the sky's frame. A lower light would draw the shadows out for ever.
fn way_through_deck() -> vec3f {
    let to_key = frame.sky_from_world * frame.key_direction;
    return normalize(vec3f(to_key.x, max(to_key.y, 0.07), to_key.z));
}

// The share of the key light that the deck lets through. The map lies level with the camera, and its texels crowd towards that.
fn cloud_light(position: vec3f) -> f32 {
    if !DECK || frame.deck_cover == 0.0 {
        return 1.0;
    }
    let local = frame.sky_from_world * position;
    let way = way_through_deck();
    let place = (local.xz - way.xz * local.y / way.y) / CLOUD_SHADOW_REACH;
    let lit = textureSampleLevel(cloud_shadow, clamped, 0.5 + 0.5 * sign(place) * sqrt(abs(place)), 0.0).r;
    return mix(lit, 1.0, saturate((altitude_of(position) - frame.deck_base) / frame.deck_thickness));
}

// A factor on the fog's density whose mean is about 1.
fn mist_banks(position: vec3f, altitude: f32) -> f32 {
    let noise = noise_map((map_place(position) + altitude * 1.5) / 8192.0 + vec2f(frame.time / TIME_PERIOD, 0.0), 2.0);
    return mix(1.0, 2.6 * smoothstep(-0.12, 0.35, noise.w), frame.fog_patchiness);
}

// The extinction of the rain, which trails behind its clouds as it falls. The host's own drops stand for what is near.
fn curtains(position: vec3f, altitude: f32) -> f32 {
    if !DECK {
        return 0.0;
    }
    let fallen = frame.deck_base - altitude;
    let noise = noise_map((map_place(position) - frame.deck_drift + fallen * vec2f(0.22, 0.1)) / 16384.0, 1.0);
    let showers = smoothstep(0.16, 0.4, noise.y + 0.7 * noise.z) * smoothstep(700.0, 3000.0, length(position));
    return frame.curtains * RAIN_EXTINCTION * (0.02 + showers) * saturate(1.0 + fallen / 200.0);
}

// The optical depth between two points, and the share of it that the key light reaches.
fn march_mist(origin: vec3f, end: vec3f, noise: f32) -> vec2f {
    let metres = distance(origin, end);
    var through = 1.0;
    var lit = 0.0;
    var near = vec2f(0.0, altitude_of(origin));
    for (var step = 0u; step < FOG_STEPS; step++) {
        let share = f32(step + 1u) / f32(FOG_STEPS);
        let far = vec2f(share, altitude_of(mix(origin, end, share)));
        let sample = mix(near, far, noise);
        let position = mix(origin, end, sample.x);
        let stride = (far.x - near.x) * metres;
        let depth = fog_depth(stride, near.y, far.y) * mist_banks(position, sample.y) + stride * curtains(position, sample.y);
        let stopped = through * (1.0 - exp(-depth));
        lit += stopped * land_light(position) * cloud_light(position);
        through -= stopped;
        near = far;
    }
    return vec2f(-log(max(through, 1e-9)), lit / max(1.0 - through, 1e-6));
}
