// Painting the procedural maps. A relief is a height, in tiles, and a tone about zero.

// A `Pattern`, numbered in its order.
override PATTERN: i32 = 0;

@group(0) @binding(26) var image_colors: texture_2d<f32>;
@group(0) @binding(27) var image_normals: texture_2d<f32>;
@group(0) @binding(28) var heights: texture_2d<f32>;
@group(0) @binding(30) var map_out: texture_storage_2d_array<rgba8snorm, write>;
@group(0) @binding(31) var heights_out: texture_storage_2d<rg32float, write>;

// Angular stones in `share` of the cells, lying on `ground`.
fn scatter_stones(ground: vec2f, uv: vec2f, cells: f32, share: f32, seed: i32) -> vec2f {
    let cell = nearest_cell(uv, vec2f(cells), seed);
    let radius = mix(0.22, 0.52, cell.random.y);
    // The least of a few tilted planes gives facets.
    var inside = cell.margin * 0.7;
    for (var side = 0.0; side < 5.0; side += 1.0) {
        let wobble = fract(cell.random.z * (7.0 + side * 13.0));
        let angle = TAU * (cell.random.z + (side + 0.6 * wobble) / 5.0);
        let reach = radius * mix(0.6, 1.0, fract(wobble * 9.0));
        inside = min(inside, reach - dot(cell.offset, vec2f(cos(angle), sin(angle))));
    }
    let top = radius * 0.3 + dot(cell.offset, cell.random.yz - 0.5) * 0.5 + inside * 0.25;
    let height = min(inside * 1.7, top) / cells;
    if cell.random.x > share || height <= ground.x {
        return ground;
    }
    return vec2f(height, fract(cell.random.y * 23.0) * 0.9 - 0.2);
}

fn gravel(uv: vec2f) -> vec2f {
    let grit = fractal(uv, vec2f(64.0), 3, 0.6, 10);
    let drifts = fractal(uv, vec2f(4.0), 4, 0.5, 20);
    let bent = warp(uv, 24.0, 0.003, 30);
    var relief = vec2f(0.0, -0.08 + 0.12 * drifts);
    relief = scatter_stones(relief, bent, 110.0, 0.4 + 0.5 * drifts, 1);
    relief = scatter_stones(relief, bent, 47.0, 0.35 + 0.4 * drifts, 2);
    relief = scatter_stones(relief, bent, 19.0, 0.22 + 0.2 * drifts, 3);
    relief = scatter_stones(relief, bent, 9.0, 0.07, 4);
    return relief + vec2f(0.0005 * grit + 0.004 * drifts - 0.001, 0.16 * grit);
}

// Weathered bedrock: thin beds that have flaked back in steps, cut by joints.
fn slabs(uv: vec2f) -> vec2f {
    let bent = warp(uv, 5.0, 0.035, 100);
    let block = nearest_cell(bent, vec2f(5.0, 4.0), 5);
    let level = fractal(uv, vec2f(4.0), 6, 0.52, 110) * 3.2 + block.random.x * 2.0;
    let terrace = floor(level) + smoothstep(0.84, 1.0, fract(level));
    let opening = smoothstep(-0.35, 0.35, gradient_noise(uv, vec2f(7.0), 120));
    let crack = 1.0 - smoothstep(0.0, 0.015 + 0.05 * opening, block.margin);
    let pits = fractal(uv, vec2f(48.0), 4, 0.8, 130);
    let height = (terrace - 1.0) * 0.0022 * (1.0 - crack) - 0.002 * crack * opening + 0.0004 * pits;
    let bed_tone = hash3(vec3i(i32(floor(level + 0.08)), 0, 7)).x - 0.5;
    return vec2f(height, 0.3 * bed_tone + 0.22 * pits - 0.8 * crack * opening + 0.04);
}

// Ripples that wander and fork, gentle to windward and steep in the lee.
fn sand(uv: vec2f) -> vec2f {
    let phase = fract(30.0 * uv.y + 4.0 * uv.x + 1.6 * fractal(uv, vec2f(5.0, 4.0), 3, 0.45, 500));
    let ripple = smoothstep(0.0, 0.7, phase) - smoothstep(0.7, 1.0, phase) - 0.5;
    let strength = smoothstep(-0.7, 0.5, gradient_noise(uv, vec2f(4.0), 510));
    let grains = fractal(uv, vec2f(128.0), 2, 0.9, 520);
    return vec2f(0.0026 * ripple * strength + 0.0001 * grains, 0.1 * ripple * strength + 0.08 * grains);
}

// Clods of every size, and a few pebbles.
fn soil(uv: vec2f) -> vec2f {
    let clods = fractal(warp(uv, 12.0, 0.01, 600), vec2f(14.0), 6, 0.6, 610);
    let earth = vec2f(0.0028 * clods, 0.13 * clods);
    return scatter_stones(scatter_stones(earth, uv, 90.0, 0.12, 6), uv, 37.0, 0.04, 7);
}

// Blades seen from above, in tiers. The lower ones are in the shade of the rest.
fn grass(uv: vec2f) -> vec2f {
    const TIERS = 12;
    let tufts = fractal(uv, vec2f(9.0), 3, 0.55, 700);
    var top = vec2f(-0.004, -0.26);
    for (var tier = 0; tier < TIERS; tier++) {
        let cell = nearest_cell(uv + f32(tier) * vec2f(0.173, 0.319), vec2f(f32(64 - 2 * tier)), 710 + tier);
        let way = spherical(0.0, cell.random.x).xy;
        let along = dot(cell.offset, way) / 0.7;
        let across = dot(cell.offset, vec2f(-way.y, way.x)) + 0.2 * (cell.random.z - 0.5) * along * along;
        let level = (f32(tier) + 0.5) / f32(TIERS) - 0.5;
        if abs(across) < 0.13 * (1.0 - along * along) * (1.0 - 0.4 * along) {
            top = vec2f(0.004 * level + 0.001 * along, 0.4 * level + 0.3 * cell.random.y + 0.08 * along - 0.1);
        }
    }
    return top * vec2f(0.5, 1.0) + vec2f(0.005, 0.14) * tufts;
}

// Drifts that the wind has drawn out, under a fine crust.
fn snow(uv: vec2f) -> vec2f {
    let drifts = fractal(warp(uv, 3.0, 0.04, 800), vec2f(3.0, 7.0), 5, 0.42, 810);
    let crust = fractal(uv, vec2f(96.0), 3, 0.7, 820);
    return vec2f(0.007 * drifts + 0.00012 * crust, 0.02 * crust + 0.02 * drifts);
}

// Eroded ground from above: ridges, roughest where they are high (after Musgrave 1994).
fn gullies(uv: vec2f) -> vec2f {
    let bent = warp(uv, 4.0, 0.04, 200);
    var height = 0.0;
    var strength = 1.0;
    for (var octave = 0; octave < 6; octave++) {
        let shifted = bent + f32(octave) * vec2f(0.173, 0.319);
        let ridge =
            1.0 - abs(gradient_noise(shifted, vec2f(exp2(f32(octave)) * 5.0), 210 + octave));
        height += strength * (ridge - 0.72);
        strength *= 0.35 + 0.25 * ridge;
    }
    return vec2f(height * 0.022, 0.45 * height + 0.22 * fractal(uv, vec2f(12.0), 5, 0.72, 220));
}

// Beds of uneven thickness: hard ones jut out and break into blocks, soft ones wear back.
fn beds(uv: vec2f, count: f32, seed: i32) -> vec2f {
    let level =
        uv.y * count + 0.75 * gradient_noise(vec2f(0.37, uv.y), vec2f(1.0, count - 2.0), seed);
    let bed = cell_hash(vec2f(0.0, floor(level)), vec2f(1.0, count), seed + 1);
    let within = fract(level);
    let blocks = floor(count * (0.6 + bed.z));
    let along = uv.x * blocks + bed.y * 9.0
        + 0.7 * gradient_noise(uv + bed.z, vec2f(blocks, 4.0), seed + 2);
    let block = cell_hash(vec2f(floor(along), floor(level)), vec2f(blocks, count), seed + 3);
    let joint = smoothstep(0.0, 0.12, min(fract(along), 1.0 - fract(along)));
    // Undercut below, sloping back above.
    let profile = smoothstep(0.0, 0.12, within) * (1.0 - smoothstep(0.55, 1.0, within));
    let jut =
        (0.25 + 0.75 * bed.x) * profile * (1.0 + (joint * (0.5 + block.x) - 1.0) * 0.4 * bed.x);
    let tone = (bed.y - 0.5) * 0.9 + (block.y - 0.5) * 0.15 + (profile - 0.7) * 0.3;
    return vec2f((jut - 0.4) * 0.42 / count, tone);
}

fn strata(uv: vec2f) -> vec2f {
    let bent = uv + (warp(uv, 6.0, 0.008, 300) - uv) * vec2f(1.5, 0.7);
    let flutes = fractal(uv, vec2f(12.0, 3.0), 5, 0.55, 310);
    let rough = fractal(uv, vec2f(24.0, 48.0), 4, 0.6, 320);
    let layered = beds(bent, 9.0, 330) + beds(bent, 31.0, 340) * vec2f(0.8, 0.45);
    return layered + vec2f(0.0065 * flutes + 0.0012 * rough, 0.16 * flutes + 0.14 * rough);
}

@compute @workgroup_size(8, 8)
fn sculpt(@builtin(global_invocation_id) id: vec3u) {
    let uv = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(heights_out));
    var relief: vec2f;
    switch PATTERN {
        case 0: { relief = gullies(uv); }
        case 1: { relief = strata(uv); }
        case 2: { relief = slabs(uv); }
        case 3: { relief = gravel(uv); }
        case 4: { relief = sand(uv); }
        case 5: { relief = soil(uv); }
        case 6: { relief = grass(uv); }
        default: { relief = snow(uv); }
    }
    textureStore(heights_out, id.xy, vec4f(relief, 0.0, 0.0));
}

fn height_at(texel: vec2u) -> f32 {
    return textureLoad(heights, texel % textureDimensions(heights), 0).x;
}

@compute @workgroup_size(8, 8)
fn find_slopes(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(heights);
    let at = id.xy + size;
    let ahead = vec2f(height_at(at + vec2u(1u, 0u)), height_at(at + vec2u(0u, 1u)));
    let behind = vec2f(height_at(at - vec2u(1u, 0u)), height_at(at - vec2u(0u, 1u)));
    let slope = (ahead - behind) * 0.5 * vec2f(size);
    let relief = textureLoad(heights, id.xy, 0);
    textureStore(map_out, id.xy, 0, vec4f(slope / SLOPE_RANGE, relief.x / HEIGHT_RANGE, relief.y));
}

// Bilinear at the mipmap that matches the maps' size.
fn resampled(image: texture_2d<f32>, uv: vec2f) -> vec3f {
    let level = log2(f32(textureDimensions(image).x) / f32(textureDimensions(map_out).x));
    return textureSampleLevel(image, detail_sampler, uv, level).rgb;
}

// In tiles. Brighter parts count as higher.
fn image_height(uv: vec2f) -> f32 {
    return 0.01 * sqrt(luminance(resampled(image_colors, uv)));
}

// A host's image becomes two maps: its relief, and the square root of its colour.
@compute @workgroup_size(8, 8)
fn paint_image(@builtin(global_invocation_id) id: vec3u) {
    const SAMPLES = 16u;
    let size = vec2f(textureDimensions(map_out));
    let uv = (vec2f(id.xy) + 0.5) / size;
    var height = image_height(uv);
    let step = 2.0 / size;
    let ahead = vec2f(image_height(uv + vec2f(step.x, 0.0)), image_height(uv + vec2f(0.0, step.y)));
    var slope = 0.3 * (ahead - height) / step;
    if any(textureDimensions(image_normals) > vec2u(1u)) {
        let normal = resampled(image_normals, uv) * 2.0 - 1.0;
        slope = vec2f(-normal.x, normal.y) / max(normal.z, 0.1);
    }
    for (var i = 0u; i < SAMPLES; i++) {
        height -= image_height(lattice(i, SAMPLES)) / f32(SAMPLES);
    }
    textureStore(map_out, id.xy, 0, vec4f(slope / SLOPE_RANGE, height / HEIGHT_RANGE, 0.0));
    textureStore(map_out, id.xy, 1, vec4f(sqrt(saturate(resampled(image_colors, uv))) * 2.0 - 1.0, 0.0));
}

@compute @workgroup_size(8, 8)
fn paint_noise(@builtin(global_invocation_id) id: vec3u) {
    let uv = (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(map_out));
    var noise: vec4f;
    for (var channel = 0; channel < 4; channel++) {
        let cells = vec2f(select(4.0, 16.0, channel == 2));
        noise[channel] =
            0.75 * fractal(uv + f32(channel) * 0.07, cells, 6, 0.54, 400 + 10 * channel);
    }
    textureStore(map_out, id.xy, 0, noise);
}

@compute @workgroup_size(8, 8)
fn shrink(@builtin(global_invocation_id) id: vec3u) {
    if outside(id, textureDimensions(map_out)) {
        return;
    }
    var sum = vec4f(0.0);
    for (var i = 0u; i < 4u; i++) {
        sum += textureLoad(detail_maps, id.xy * 2u + vec2u(i & 1u, i >> 1u), id.z, 0);
    }
    textureStore(map_out, id.xy, id.z, sum * 0.25);
}
