// Painting the procedural maps. A relief is a height, in tiles, and a tone about zero.

override LAYER: i32 = 0;

@group(0) @binding(28) var heights: texture_2d<f32>;
@group(0) @binding(30) var map_out: texture_storage_2d_array<rgba8snorm, write>;
@group(0) @binding(31) var heights_out: texture_storage_2d<rg32float, write>;

// The height that is stored as 1.
const HEIGHT_RANGE = 0.02;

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
    if LAYER == GRAVEL {
        relief = gravel(uv);
    } else if LAYER == SLABS {
        relief = slabs(uv);
    } else if LAYER == GULLIES {
        relief = gullies(uv);
    } else {
        relief = strata(uv);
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
