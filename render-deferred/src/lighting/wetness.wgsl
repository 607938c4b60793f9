// Wet surfaces and puddles, after Lagarde's "Water drop" articles (2012-2013).

// Drops a second in each cell, and how many fall before `frame.time` wraps.
const DROP_RATE = 1.75;
const DROPS_A_PERIOD = i32(DROP_RATE * TIME_PERIOD);

// The slope of rings that spread from one drop in each cell.
fn rain_rings(metres: vec2f, cells_per_metre: f32, seed: i32) -> vec2f {
    let p = metres * cells_per_metre + f32(seed) * 0.37;
    let cell = vec2i(floor(p));
    let clock = frame.time * DROP_RATE + hash3(vec3i(cell, seed)).x;
    let drop = hash3(vec3i(cell, i32(clock) % DROPS_A_PERIOD * 4 + seed));
    let age = fract(clock);
    let offset = fract(p) - 0.35 - 0.3 * drop.xy;
    let radius = length(offset);
    let behind_front = (0.35 * age - radius) * 55.0;
    let wave = sin(behind_front) * saturate(behind_front) * saturate(1.0 - behind_front / 11.0);
    return offset / max(radius, 1e-4) * wave * square(1.0 - age) * f32(drop.z < frame.rain);
}

fn all_rain_rings(place: Place) -> vec2f {
    return rain_rings(place.position.xz, 2.0, 1) + rain_rings(place.position.xz, 3.0, 2);
}

// 0 on dry land to 1 under standing water.
fn puddle_cover(surface: Surface, place: Place, bed: Bed, wet: f32) -> f32 {
    let is_level = smoothstep(0.975, 0.997, dot(surface.base_normal, frame.up));
    let hollows = read_map(NOISE, place.position.xz, 16.0, place).y;
    let water = hollows - 0.9 + 0.72 * wet * is_level - 0.55 * bed.height;
    let is_near = 1.0 - smoothstep(80.0, 250.0, place.distance);
    return smoothstep(-0.03, 0.05, water) * is_level * is_near;
}

fn apply_wetness(surface: ptr<function, Surface>, place: Place, bed: Bed, wet: f32, pools: bool) {
    // Water in the pores traps light, so rough dielectrics darken and their colour deepens.
    let porosity = saturate(surface.roughness * 1.6 - 0.3) * (1.0 - surface.metallic);
    let soaked = surface.albedo * mix(vec3f(0.62), vec3f(1.0), surface.albedo);
    surface.albedo = mix(surface.albedo, soaked, wet * porosity);
    // Far away a pixel holds many glints, and they add up to a rough sheen.
    let film =
        mix(0.3 + 0.24 * bed.absorbency, 0.8, smoothstep(-8.0, 0.0, log2(place.footprint)));
    surface.roughness = mix(surface.roughness, min(surface.roughness * 0.85, film), wet);

    let puddle = puddle_cover(*surface, place, bed, wet) * saturate(wet * 8.0) * f32(pools);
    var water_normal = normalize(mix(surface.base_normal, frame.up, 0.8) + 1e-6);
    let is_resolved = 1.0 - smoothstep(0.008, 0.04, place.footprint);
    if FINE {
        let slope = all_rain_rings(place);
        let tilt = vec3f(slope.x, 0.0, slope.y) * frame.detail_from_world;
        water_normal = normalize(water_normal + tilt * 0.45 * is_resolved);
    }
    surface.normal = normalize_or(mix(surface.normal, water_normal, puddle), water_normal);
    // Rings too small to see roughen the water instead.
    let ruffled = 0.06 + frame.rain * mix(0.14, 0.04, is_resolved);
    surface.roughness = mix(surface.roughness, ruffled, puddle);
    surface.albedo *= 1.0 - 0.25 * puddle;
    // Soil shines only where water stands on it, or a moonlit slope would look like frost.
    surface.sheen *= 1.0 - 0.7 * bed.absorbency * wet * (1.0 - puddle);
    surface.relief_light = mix(surface.relief_light, 1.0, puddle);
}
