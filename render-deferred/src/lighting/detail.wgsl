// The world-space detail layer: gravel and bedrock underfoot, gullies afar, strata on steep faces.
//
// Slopes from each projection add up as a surface gradient (Mikkelsen 2020). Every scale is a
// power of two and every turn a whole-number matrix, so all of it repeats with the wrap of
// `detail_origin`.

const SOIL = vec3f(0.26, 0.17, 0.115);
const STONE = vec3f(0.36, 0.32, 0.27);

// A point in the detail layer's frame, with altitude for y.
struct Place {
    position: vec3f,
    normal: vec3f,
    // Metres that a pixel spans: between its width and its slanted length.
    footprint: f32,
}

struct Relief {
    gradient: vec3f,
    height: f32,
    tone: f32,
}

fn place_of(surface: Surface) -> Place {
    let position = frame.detail_origin + frame.detail_from_world * surface.position;
    let slant = max(abs(dot(surface.base_normal, surface.to_eye)), 0.02);
    return Place(
        vec3f(position.x, altitude_of(surface.position), position.z),
        frame.detail_from_world * surface.base_normal,
        // With TAA the jitter averages along the slant, as anisotropic filtering would. The mip bias
        // is left out, since finer slopes would make the glints flicker.
        surface.distance * pixel_angle() * inverseSqrt(slant),
    );
}

// `size` is a tile's side in metres.
fn read_layer(layer: i32, metres: vec2f, size: f32, place: Place) -> vec4f {
    let level = log2(place.footprint / size * f32(textureDimensions(detail_maps).x));
    return textureSampleLevel(detail_maps, detail_sampler, metres / size, layer, level);
}

fn from_above(map: vec4f) -> Relief {
    return Relief(vec3f(map.x, 0.0, map.y) * SLOPE_RANGE, map.z, map.w);
}

fn add_relief(a: Relief, b: Relief, weight: f32) -> Relief {
    return Relief(
        a.gradient + b.gradient * weight,
        a.height + b.height * weight,
        a.tone + b.tone * weight,
    );
}

fn strata_at(place: Place, size: f32) -> Relief {
    let p = place.position;
    let facing = place.normal.xz * place.normal.xz + 1e-6;
    let share = smoothstep(0.25, 0.75, facing.x / (facing.x + facing.y));
    let along_x = read_layer(STRATA, p.xy, size, place) * (1.0 - share);
    let along_z = read_layer(STRATA, p.zy, size, place) * share;
    let sum = along_x + along_z;
    return Relief(vec3f(along_x.x, sum.y, along_z.x) * SLOPE_RANGE, sum.z, sum.w);
}

// Three octaves whose sizes follow the distance, so that there is always relief to see.
fn landscape(place: Place, steepness: f32, distance: f32) -> Relief {
    let level = clamp(0.5 * log2(distance / 10.0), 0.0, 3.999);
    var relief: Relief;
    for (var octave = 0; octave < 3; octave++) {
        let size = 8.0 * exp2(2.0 * (floor(level) + f32(octave)));
        let weight =
            saturate(1.0 + min(f32(octave) - fract(level), 1.0 + fract(level) - f32(octave)));
        let above = from_above(read_layer(GULLIES, place.position.xz + size * 0.3, size, place));
        relief = add_relief(
            relief,
            above,
            weight * mix(0.25, 0.45, saturate(level)) * (1.0 - 0.5 * steepness),
        );
        relief = add_relief(relief, strata_at(place, size), weight * 0.75 * steepness);
    }
    return relief;
}

// Turns by 27 degrees, so that the layers' repeats do not line up.
const TURN = mat2x2f(1.0, 0.5, -0.5, 1.0);

struct Ground {
    relief: Relief,
    // 1 on bare bedrock, 0 on gravel.
    bare: f32,
    light: f32,
}

// How much of the key light clears the stones in its way.
fn gravel_light(place: Place, height: f32) -> f32 {
    let to_light = frame.detail_from_world * frame.key_direction;
    let along = to_light - place.normal * dot(to_light, place.normal);
    let rise = max(dot(to_light, place.normal), 0.0);
    var light = 1.0;
    for (var metres = 0.012; metres < 0.1; metres *= 2.4) {
        let there = read_layer(GRAVEL, place.position.xz + along.xz * metres, 2.0, place).z;
        // A stored height of 1 is 4 cm at this scale.
        light =
            min(light, saturate(1.0 + ((height - there) * 0.04 + rise * metres) / (0.25 * metres)));
    }
    return light;
}

fn underfoot(place: Place, patches: vec4f) -> Ground {
    let p = place.position.xz;
    let gravel = read_layer(GRAVEL, p, 2.0, place);
    var rock = read_layer(SLABS, TURN * p, 8.0, place);
    rock = vec4f(rock.xy * TURN, rock.zw);
    let bare = smoothstep(
        -0.04,
        0.04,
        rock.z * 0.5 + patches.x * 0.7 + patches.z * 0.9 - 0.03 - max(gravel.z, 0.0) * 0.6,
    );
    var ground = Ground(from_above(mix(gravel, rock + gravel * 0.12, bare)), bare, 1.0);
    if FINE {
        ground.light = mix(gravel_light(place, gravel.z), 1.0, bare);
    }
    return ground;
}

// Dark specks of brush on gentle ground, too far away for their flatness to show.
fn scrub_cover(place: Place, distance: f32, regions: f32) -> f32 {
    let specks = read_layer(GRAVEL, TURN * place.position.xz, 128.0, place).z;
    let is_gentle = smoothstep(0.72, 0.88, place.normal.y);
    let cover = smoothstep(0.0, 0.22, specks + 0.12 * regions) * smoothstep(-0.3, 0.2, regions);
    return cover * is_gentle * smoothstep(60.0, 180.0, distance);
}

fn apply_detail(surface: ptr<function, Surface>, at: Place) {
    var place = at;
    let patches = read_layer(NOISE, place.position.xz, 64.0, place);
    let steepness = 1.0 - smoothstep(0.74, 0.92, abs(place.normal.y) + 0.07 * patches.z);
    var relief: Relief;
    var tint = vec3f(1.0);
    if FINE {
        let regions = read_layer(NOISE, place.position.xz, 2048.0, place);
        // Beds dip and swell a little, or they would read as contour lines.
        place.position.y += 14.0 * regions.x + 0.8 * patches.y;
        relief = landscape(place, steepness, surface.distance);
        tint = mix(
            tint,
            vec3f(0.36, 0.48, 0.34),
            scrub_cover(place, surface.distance, regions.z + regions.y),
        );
    } else {
        relief = add_relief(
            relief,
            strata_at(place, select(32.0, 512.0, surface.distance > 150.0)),
            steepness,
        );
    }
    // Pale beds are buff and dark ones rusty.
    tint *= exp2(relief.tone * vec3f(0.95, 1.2, 1.35));

    let ground = underfoot(place, patches);
    let level = 1.0 - steepness;
    relief.height *= 0.5;
    relief = add_relief(relief, ground.relief, level);
    let stony = saturate(ground.bare + 2.5 * ground.relief.tone);
    let is_near = level * (1.0 - smoothstep(60.0, 400.0, surface.distance));
    tint *= exp2((ground.relief.tone * 1.1 + patches.w * 0.5) * is_near);
    // Imagery is dark where it shows treetops, which the ground beneath them is not.
    let earth = max(surface.albedo * 0.8 + 0.2 * SOIL, SOIL * 0.85);
    let stone = mix(earth, STONE, 0.5);
    let albedo = mix(surface.albedo, mix(earth, stone, stony), is_near) * tint;

    let strength = surface.detail;
    let gradient = (relief.gradient * strength) * frame.detail_from_world;
    surface.normal = normalize(surface.normal * (1.0 + dot(gradient, surface.normal)) - gradient);
    surface.albedo = saturate(mix(surface.albedo, albedo, strength));
    surface.absorbency = (1.0 - stony) * is_near * strength;
    surface.occlusion *= 1.0 - strength * saturate(0.08 - 0.5 * relief.height);
    // Brush and boulders too small to draw break up the sheen that a smooth slope would have.
    // Far off it stays, to pick out the ridges.
    surface.sheen = 1.0 - 0.7 * strength * smoothstep(15.0, 120.0, surface.distance)
        * (1.0 - smoothstep(800.0, 3000.0, surface.distance));
    // The darkest tones are the insides of cracks, which the key light hardly reaches.
    let open = 1.0 - 0.85 * smoothstep(0.15, 0.4, -ground.relief.tone);
    surface.relief_light = mix(1.0, ground.light * open, level * strength);
    surface.height = ground.relief.height * strength;
}
