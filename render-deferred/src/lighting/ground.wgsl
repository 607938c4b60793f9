// Ground layers, in world space: patterns underfoot, gullies afar, and strata on steep faces.
//
// Slopes from each projection add up as a surface gradient (Mikkelsen 2020). Every scale divides
// the period of `detail_origin`, so nothing jumps when that wraps.

// Whether any layer is an image. A software GPU pays for a branch that is not taken.
override IMAGES: bool;

@group(0) @binding(21) var<uniform> ground: PackedGround;

// Metres across the noise for patches, and the one for regions.
const PATCH_NOISE = 64.0;
const REGION_NOISE = 2048.0;
// How ragged the edges of a layer's slopes are, in degrees, and of its heights, in metres.
const SLOPE_EDGE = 6.0;
const HEIGHT_EDGE = 20.0;
// The same for the greenness and the lightness of the material's colour.
const GREEN_EDGE = 0.03;
const LIGHT_EDGE = 0.06;
// The radians that a pixel usually spans. They tell an orthographic view how far off it seems.
const USUAL_PIXEL = 0.001;

// A point in the ground's frame, with altitude for y.
struct Place {
    position: vec3f,
    normal: vec3f,
    // Metres that a pixel spans: between its width and its slanted length.
    footprint: f32,
    distance: f32,
}

struct Relief {
    gradient: vec3f,
    height: f32,
    tone: f32,
}

// What water finds.
struct Bed {
    // About its mean, from -1 to 1. Water fills it from below.
    height: f32,
    absorbency: f32,
}

// One layer at one place.
struct Coat {
    relief: Relief,
    albedo: vec3f,
    // Where in its pattern the greater part of it was read.
    metres: vec2f,
}

// The plane in which patterns lie.
struct Projection {
    axes: mat2x3f,
    metres: vec2f,
}

fn place_of(surface: Surface) -> Place {
    let position = frame.detail_origin + frame.detail_from_world * surface.position;
    let slant = max(abs(dot(surface.base_normal, surface.to_eye)), 0.02);
    let span = pixel_span(surface.distance);
    return Place(
        vec3f(position.x, altitude_of(surface.position), position.z),
        frame.detail_from_world * surface.base_normal,
        // With TAA the jitter averages along the slant, as anisotropic filtering would. The mip bias
        // is left out, since finer slopes would make the glints flicker.
        span * inverseSqrt(slant),
        select(surface.distance, span / USUAL_PIXEL, is_orthographic()),
    );
}

// `size` is a tile's side in metres.
fn read_map(map: i32, metres: vec2f, size: f32, place: Place) -> vec4f {
    let level = log2(place.footprint / size * f32(textureDimensions(detail_maps).x));
    return textureSampleLevel(detail_maps, detail_sampler, metres / size, map, level);
}

fn add_relief(a: Relief, b: Relief, weight: f32) -> Relief {
    return Relief(
        a.gradient + b.gradient * weight,
        a.height + b.height * weight,
        a.tone + b.tone * weight,
    );
}

// Moves a share of one pattern over another so that the higher one shows first. 0 and 1 stay, and
// so does any share where the patterns are too far off to have heights.
fn by_height(share: f32, higher: f32) -> f32 {
    const SHARPNESS = 14.0;
    return saturate(share + SHARPNESS * higher * share * (1.0 - share));
}

fn inside(value: f32, window: vec2f, edge: f32) -> f32 {
    return smoothstep(-edge, edge, min(value - window.x, window.y - value));
}

// Greenness and lightness. A square root is near enough to sRGB.
fn swatch_of(albedo: vec3f) -> vec2f {
    let code = sqrt(albedo);
    let sum = code.r + code.g + code.b;
    return vec2f(3.0 * code.g / max(sum, 1e-3) - 1.0, sum / 3.0);
}

// How much a layer covers those before it.
fn coverage(index: u32, place: Place, slope: f32, swatch: vec2f, patches: vec4f, regions: vec4f, given: vec4f) -> f32 {
    let layer = &ground.layers[index];
    // Patches are some times as large as the pattern, and each layer has its own.
    let noises = select(patches + 0.5 * regions.zwxy, regions + 0.5 * regions.zwxy, layer.size >= 32.0);
    let noise = 0.7 * noises[index % 2u] * select(1.0, -1.0, index > 3u) + 0.6 * noises[2u + index / 2u % 2u];
    let bare = mix(-1.0, 1.0, layer.patchiness);
    let threshold = bare * (0.3 + 1.3 * square(square(bare * bare)));
    // Patches too small to see blur into a share.
    let edge = 0.1 + 0.25 * smoothstep(0.1, 2.0, place.footprint / layer.size);
    let near = place.distance / layer.distances;
    return (layer.weight + dot(layer.channels, given)) * smoothstep(-edge, edge, noise - threshold)
        * inside(slope, layer.slopes, SLOPE_EDGE)
        * inside(swatch.x + GREEN_EDGE * noise, layer.greenness, GREEN_EDGE)
        * inside(swatch.y + LIGHT_EDGE * noise, layer.lightness, LIGHT_EDGE)
        * inside(place.position.y + 2.0 * HEIGHT_EDGE * noise, layer.heights, 0.5 * HEIGHT_EDGE)
        * smoothstep(1.0, 3.0, near.x) * (1.0 - smoothstep(0.25, 1.0, near.y));
}

// From above, or from the side that a steep face is turned to. `noise` frays the border.
fn projection_at(place: Place, noise: f32) -> Projection {
    let size = abs(place.normal);
    var axes = mat2x3f(1, 0, 0, 0, 0, 1);
    if size.y + noise < 0.8 * max(size.x, size.z) {
        let across_x = vec3f(0.0, 0.0, -sign(place.normal.x));
        let across_z = vec3f(sign(place.normal.z), 0.0, 0.0);
        axes = mat2x3f(select(across_z, across_x, size.x + noise > size.z), vec3f(0.0, -1.0, 0.0));
    }
    return Projection(axes, place.position * axes);
}

// A noise says which of many shifted copies of the pattern lies here, and two are blended where it
// passes from one to the next, so that no repeat shows (Quilez 2017).
fn coat_of(index: u32, base: vec3f, place: Place, plane: Projection, patches: vec4f, regions: vec4f) -> Coat {
    let layer = &ground.layers[index];
    let map = i32(abs(layer.map));
    // At low quality, the noise at hand whose features are nearest to two tiles.
    var noise = select(select(patches.z, patches.x, layer.size >= 8.0), regions.z, layer.size >= 32.0);
    if FINE {
        var blurred = place;
        blurred.footprint = max(place.footprint, 0.25 * layer.size);
        noise = read_map(NOISE, plane.metres, 32.0 * layer.size, blurred).z;
    }
    let copy = 4.0 * noise + 9.0 * regions.w;
    // Steps of the plastic ratio spread the shifts evenly (Roberts 2018).
    const STEP = vec2f(0.7548777, 0.5698403);
    let first = plane.metres + fract(floor(copy) * STEP) * layer.size;
    let second = plane.metres + fract((floor(copy) + 1.0) * STEP) * layer.size;
    let a = read_map(map, first, layer.size, place);
    let b = read_map(map, second, layer.size, place);
    let share = by_height(smoothstep(0.3, 0.7, fract(copy)), b.z - a.z);
    let texel = mix(a, b, share);
    var albedo = mix(base, layer.color, layer.paint);
    if IMAGES && layer.map < 0.0 {
        let roots = 0.5 + 0.5 * mix(
            read_map(map + 1, first, layer.size, place).rgb,
            read_map(map + 1, second, layer.size, place).rgb,
            share,
        );
        let mean = 0.5 + 0.5 * textureSampleLevel(detail_maps, detail_sampler, first, map + 1, 99.0).rgb;
        let variation = luminance(roots * roots) / max(luminance(mean * mean), 1e-3);
        albedo = mix(base * variation, layer.color * roots * roots, layer.paint);
    }
    return Coat(
        Relief(plane.axes * texel.xy * SLOPE_RANGE * layer.relief, texel.z, texel.w),
        albedo * exp2(texel.w * layer.contrast),
        select(first, second, share > 0.5),
    );
}

// How much of the key light clears the bumps of a pattern that stand in its way.
fn bump_light(index: u32, coat: Coat, place: Place, plane: Projection) -> f32 {
    let layer = &ground.layers[index];
    let to_light = frame.detail_from_world * frame.key_direction;
    let along = (to_light - place.normal * dot(to_light, place.normal)) * plane.axes;
    let rise = max(dot(to_light, place.normal), 0.0);
    var light = 1.0;
    for (var tiles = 0.006; tiles < 0.05; tiles *= 2.4) {
        let metres = coat.metres + along * tiles * layer.size;
        let there = read_map(i32(abs(layer.map)), metres, layer.size, place).z;
        let clearance = (coat.relief.height - there) * HEIGHT_RANGE * layer.relief + rise * tiles;
        light = min(light, saturate(1.0 + clearance / (0.25 * tiles)));
    }
    return light;
}

fn strata_at(place: Place, size: f32) -> Relief {
    let p = place.position;
    let facing = place.normal.xz * place.normal.xz + 1e-6;
    let share = smoothstep(0.25, 0.75, facing.x / (facing.x + facing.y));
    let along_x = read_map(STRATA, p.xy, size, place) * (1.0 - share);
    let along_z = read_map(STRATA, p.zy, size, place) * share;
    let sum = along_x + along_z;
    return Relief(vec3f(along_x.x, sum.y, along_z.x) * SLOPE_RANGE, sum.z, sum.w);
}

// Three octaves of gullies and strata, whose sizes follow the distance, so that there is always relief to see.
fn landscape(place: Place, erosion: f32, bedding: f32) -> Relief {
    var relief: Relief;
    if !FINE {
        return add_relief(relief, strata_at(place, select(32.0, 512.0, place.distance > 150.0)), bedding);
    }
    let level = clamp(0.5 * log2(place.distance / 10.0), 0.0, 3.999);
    for (var octave = 0; octave < 3; octave++) {
        let size = 8.0 * exp2(2.0 * (floor(level) + f32(octave)));
        let weight =
            saturate(1.0 + min(f32(octave) - fract(level), 1.0 + fract(level) - f32(octave)));
        let map = read_map(GULLIES, place.position.xz + size * 0.3, size, place);
        let gullies = Relief(vec3f(map.x, 0.0, map.y) * SLOPE_RANGE, map.z, map.w);
        relief = add_relief(relief, gullies, weight * mix(0.25, 0.45, saturate(level)) * erosion);
        if bedding > 0.0 {
            relief = add_relief(relief, strata_at(place, size), weight * 0.75 * bedding);
        }
    }
    return relief;
}

// `given` holds the material's four weights.
fn apply_ground(surface: ptr<function, Surface>, place: Place, strength: f32, given: vec4f) -> Bed {
    let regions = read_map(NOISE, place.position.xz, REGION_NOISE, place);
    // The sum of two that do not line up, one of them pushed about, or its repeats would show from above.
    let pushed = place.position.xz + 0.5 * PATCH_NOISE * regions.xy;
    let turned = mat2x2f(3, 2, -2, 3) * place.position.xz / 4.0;
    let patches = 0.71
        * (read_map(NOISE, pushed, PATCH_NOISE, place) + read_map(NOISE, turned, PATCH_NOISE, place).yxzw);
    let slope = degrees(acos(saturate(abs(place.normal.y)))) + SLOPE_EDGE * patches.z;

    let swatch = swatch_of(surface.albedo);
    // The three greatest weights, and the layers that have the first two.
    var greatest: vec3f;
    var shown: vec2u;
    var uncovered = 1.0;
    for (var above = 0u; above < ground.count; above++) {
        let index = ground.count - 1u - above;
        let covers = saturate(coverage(index, place, slope, swatch, patches, regions, given));
        let weight = uncovered * select(covers, 1.0, index == 0u);
        uncovered -= weight;
        shown.y = select(shown.y, index, weight > greatest.y);
        shown = select(shown, vec2u(index, shown.x), weight > greatest.x);
        greatest = max(greatest, min(vec3f(weight), vec3f(weight, greatest.xy)));
    }
    // Less the third's, so that a layer has no weight left when it drops out of the two.
    let weights = greatest.xy - greatest.z + vec2f(1e-6, 0.0);
    var share = weights.y / (weights.x + weights.y);

    let plane = projection_at(place, 0.15 * patches.z);
    let top = coat_of(shown.x, surface.albedo, place, plane, patches, regions);
    var other = top;
    if share > 0.0 {
        other = coat_of(shown.y, surface.albedo, place, plane, patches, regions);
        share = by_height(share, other.relief.height - top.relief.height);
    }
    let near = add_relief(add_relief(Relief(), top.relief, 1.0 - share), other.relief, share);
    let a = &ground.layers[shown.x];
    let b = &ground.layers[shown.y];

    // Beds dip and swell a little, or they would read as contour lines.
    var bent = place;
    bent.position.y += 14.0 * regions.x + 0.8 * patches.y;
    let steepness = smoothstep(20.0, 42.0, slope);
    let bedding = mix(a.bedding, b.bedding, share) * steepness;
    let far = landscape(bent, ground.erosion * (1.0 - 0.5 * steepness), bedding);
    let mottling = far.tone + 0.3 * patches.w * (1.0 - steepness);
    let albedo = mix(top.albedo, other.albedo, share) * exp2(mottling * mix(a.contrast, b.contrast, share));

    let gradient = ((near.gradient + far.gradient) * strength) * frame.detail_from_world;
    surface.normal = normalize(surface.normal * (1.0 + dot(gradient, surface.normal)) - gradient);
    surface.albedo = mix(surface.albedo, albedo / max(max3(albedo), 1.0), strength);
    let height = near.height * mix(a.relief, b.relief, share);
    surface.occlusion *= 1.0 - strength * saturate(0.08 - 0.5 * (height + 0.5 * far.height));
    // Brush and boulders too small to draw break up the sheen that a smooth slope would have.
    // Far off it stays, to pick out the ridges.
    surface.sheen = 1.0 - 0.7 * strength * smoothstep(15.0, 120.0, place.distance)
        * (1.0 - smoothstep(800.0, 3000.0, place.distance));
    // The darkest tones are the insides of cracks, which the key light hardly reaches.
    var light = 1.0 - 0.85 * smoothstep(0.15, 0.4, -near.tone);
    if FINE && place.footprint < 0.03 * a.size {
        light *= mix(bump_light(shown.x, top, place, plane), 1.0, saturate(2.0 * share));
    }
    surface.relief_light = mix(1.0, light, strength);
    // Pale parts are stones, on which water lies as a film.
    let absorbency = mix(a.absorbency, b.absorbency, share) * saturate(1.0 - 2.5 * near.tone);
    return Bed(height * strength, absorbency * strength);
}
