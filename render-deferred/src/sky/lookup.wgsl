// Reading the sky's tables, and fog. Directions are in the sky's frame, whose Y is up.

// Transmittance in the second half of its depth, in-scattered light in the first.
@group(0) @binding(16) var aerial_table: texture_3d<f32>;
// Octahedral maps: radiance blurred for each roughness, then irradiance over pi.
@group(0) @binding(17) var ambient_table: texture_2d_array<f32>;
@group(0) @binding(26) var sky_view_table: texture_2d<f32>;

const TOP_RADIUS_KM = 6460.0;
const AERIAL_SLICES = 32u;
const AERIAL_RANGE_KM = 1024.0;
const IRRADIANCE_LAYER = 5;
// Tables hold radiance times this, so that a night sky stays clear of half floats' denormals.
const TABLE_GAIN = 32.0;

// The distances at which a ray enters and leaves a sphere; both negative if it misses.
fn sphere_crossings(radius: f32, cos_zenith: f32, sphere: f32) -> vec2f {
    let closest = -radius * cos_zenith;
    let chord_squared = closest * closest + (sphere - radius) * (sphere + radius);
    if chord_squared < 0.0 {
        return vec2f(-1.0);
    }
    return closest + vec2f(-1.0, 1.0) * sqrt(chord_squared);
}

// Kilometres of empty space before the air begins.
fn distance_to_air(direction: vec3f) -> f32 {
    return max(sphere_crossings(frame.orbit, direction.y, TOP_RADIUS_KM).x, 0.0);
}

// Azimuth across. Down, half the rows lie each side of the horizon and crowd towards it.
fn panorama_uv(direction: vec3f) -> vec2f {
    let below = acos(clamp(direction.y, -1.0, 1.0)) - frame.horizon_angle;
    let span =
        select(frame.horizon_angle - frame.limb_angle, PI - frame.horizon_angle, below > 0.0);
    let v = 0.5 + 0.5 * sign(below) * sqrt(abs(below) / span);
    return vec2f(atan2(direction.z, direction.x + 1e-9) / TAU, v);
}

fn panorama_direction(uv: vec2f) -> vec3f {
    let side = uv.y * 2.0 - 1.0;
    let span = select(frame.horizon_angle - frame.limb_angle, PI - frame.horizon_angle, side > 0.0);
    return spherical(cos(frame.horizon_angle + side * abs(side) * span), uv.x).xzy;
}

fn sky_radiance(direction: vec3f) -> vec3f {
    let uv = panorama_uv(direction);
    let scattered = textureSampleLevel(sky_view_table, panoramic, uv, 0.0).rgb / TABLE_GAIN;
    return select(scattered, vec3f(0.0), uv.y < 0.0) + frame.glow;
}

fn octahedral_uv(direction: vec3f) -> vec2f {
    let p = direction.xz / dot(abs(direction), vec3f(1.0));
    let folded = (1.0 - abs(p.yx)) * select(vec2f(-1.0), vec2f(1.0), p >= vec2f(0.0));
    return select(p, folded, direction.y < 0.0) * 0.5 + 0.5;
}

fn ambient_layer(uv: vec2f, layer: i32) -> vec3f {
    return textureSampleLevel(ambient_table, clamped, uv, layer, 0.0).rgb / TABLE_GAIN;
}

// What a white matt surface shows by the sky's light.
fn ambient_diffuse(normal: vec3f) -> vec3f {
    return ambient_layer(octahedral_uv(normal), IRRADIANCE_LAYER);
}

fn ambient_specular(direction: vec3f, roughness: f32) -> vec3f {
    let uv = octahedral_uv(direction);
    let level = roughness * f32(IRRADIANCE_LAYER - 1);
    return mix(ambient_layer(uv, i32(level)), ambient_layer(uv, i32(level) + 1), fract(level));
}

fn aerial_slice_distance(slice: f32) -> f32 {
    let share = slice / f32(AERIAL_SLICES - 1u);
    return AERIAL_RANGE_KM * share * share * share;
}

fn through_air(color: vec3f, direction: vec3f, metres: f32) -> vec3f {
    let distance =
        clamp(metres * 0.001 - distance_to_air(direction), 1e-9, AERIAL_RANGE_KM * 0.999);
    let slice = floor(pow(distance / AERIAL_RANGE_KM, 1.0 / 3.0) * f32(AERIAL_SLICES - 1u));
    let near = aerial_slice_distance(slice);
    let between = saturate((distance - near) / (aerial_slice_distance(slice + 1.0) - near));
    let at = vec3f(panorama_uv(direction), (slice + between + 0.5) / f32(2u * AERIAL_SLICES));
    let scattered = textureSampleLevel(aerial_table, panoramic, at, 0.0).rgb / TABLE_GAIN;
    let through = textureSampleLevel(aerial_table, panoramic, at + vec3f(0.0, 0.0, 0.5), 0.0).rgb;
    // Under the deck, the air has only the deck's light to scatter.
    let haze = mix(scattered + frame.glow * (1.0 - through), frame.overcast * (1.0 - through), 0.9 * frame.gloom);
    return color * through + haze;
}

// The closed-form optical depth of exponential fog, along a ray that climbs evenly.
fn fog_depth(metres: f32, start_altitude: f32, end_altitude: f32) -> f32 {
    let heights = (vec2f(start_altitude, end_altitude) - frame.fog_altitude) / frame.fog_falloff;
    let densities = exp(min(-heights, vec2f(20.0)));
    let climb = heights.y - heights.x;
    let mean = select((densities.x - densities.y) / climb, densities.x, abs(climb) < 0.005);
    return frame.fog_density * max(mean, min(densities.x, densities.y)) * metres;
}

// What a white surface shows by lightning.
fn flash() -> vec3f {
    return vec3f(0.85, 0.9, 1.25) * frame.flash_illuminance / PI;
}

// Mist takes the colour of the low sky behind it, and glows towards the key light.
// `lit` is the share of it that the key light reaches.
fn through_fog(color: vec3f, direction: vec3f, optical_depth: f32, lit: f32) -> vec3f {
    let low_sky = vec3f(direction.x, max(direction.y, 0.0) + 0.5, direction.z);
    let to_key = dot(direction, frame.sky_from_world * frame.key_direction);
    // Some of the key light is lost in the mist on its way in.
    let direct = frame.key_illuminance * 0.7 * lit * phase_forward(to_key, 0.3);
    let flashed = flash() * phase_forward(dot(direction, frame.sky_from_world * frame.flash_direction), 0.5);
    let mist = frame.fog_albedo * (ambient_layer(octahedral_uv(low_sky), 2) + direct + flashed);
    return mix(mist, color, exp(-optical_depth));
}
