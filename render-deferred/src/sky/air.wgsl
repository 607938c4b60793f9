// The Earth's atmosphere, in kilometres, with the coefficients of Hillaire (2020).

@group(0) @binding(24) var transmittance_table: texture_2d<f32>;

const RAYLEIGH = vec3f(5.802e-3, 13.558e-3, 33.1e-3);
const MIE_SCATTERING = 3.996e-3;
const MIE_EXTINCTION = 4.44e-3;
const OZONE = vec3f(0.650e-3, 1.881e-3, 0.085e-3);
// From the ground, the distance to the atmosphere's top along the horizon.
const HORIZON_SPAN = sqrt(TOP_RADIUS_KM * TOP_RADIUS_KM - PLANET_RADIUS_KM * PLANET_RADIUS_KM);

struct Medium {
    rayleigh: vec3f,
    mie: f32,
    extinction: vec3f,
}

fn medium_at(radius: f32) -> Medium {
    let height = max(radius - PLANET_RADIUS_KM, 0.0);
    let rayleigh = RAYLEIGH * exp(-height / 8.0);
    let aerosols = exp(-height / 1.2) * frame.haze;
    let ozone = OZONE * max(1.0 - abs(height - 25.0) / 15.0, 0.0);
    return Medium(
        rayleigh,
        MIE_SCATTERING * aerosols,
        rayleigh + MIE_EXTINCTION * aerosols + ozone,
    );
}

fn horizon_distance(radius: f32) -> f32 {
    return sqrt(max((radius - PLANET_RADIUS_KM) * (radius + PLANET_RADIUS_KM), 0.0));
}

// The table's axes are Bruneton's (2008): the distance to the top, and to the horizon.
fn transmittance_to_space(radius: f32, cos_zenith: f32) -> vec3f {
    let r = clamp(radius, PLANET_RADIUS_KM, TOP_RADIUS_KM);
    let horizon = horizon_distance(r);
    let shortest = TOP_RADIUS_KM - r;
    let distance = sphere_crossings(r, cos_zenith, TOP_RADIUS_KM).y;
    let unit =
        vec2f((distance - shortest) / (horizon + HORIZON_SPAN - shortest), horizon / HORIZON_SPAN);
    let uv = table_uv(unit, textureDimensions(transmittance_table));
    return textureSampleLevel(transmittance_table, clamped, uv, 0.0).rgb;
}

// The same, in the planet's shadow too. Its edge is as soft as the sun is wide.
fn direct_light(radius: f32, cos_zenith: f32) -> vec3f {
    let above_horizon = cos_zenith + horizon_distance(radius) / radius;
    return transmittance_to_space(radius, cos_zenith) * smoothstep(-0.006, 0.006, above_horizon);
}
