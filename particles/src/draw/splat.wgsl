// Culls a layer, rasterises its small sprites, and marks the rest for the hardware.
//
// Small sprites are summed as a medium that emits and absorbs. Sums do not depend on order, and for
// sprites that are additive or of one colour they give exactly what blending would.

struct Group {
    count: atomic<u32>,
    offset: u32,
    marks: array<atomic<u32>, 8>,
}

struct AtomicCarries {
    used: atomic<u32>,
    words: array<atomic<u32>, BLOCK_WORDS>,
}

@group(0) @binding(5) var<storage, read_write> sums: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> carries: array<AtomicCarries>;
@group(0) @binding(7) var<storage, read_write> tiles: array<AtomicTile>;
@group(1) @binding(3) var<storage, read> state: array<u32>;
@group(1) @binding(4) var<storage, read_write> groups: array<Group>;

// Keeps optical depth finite, at 11.5.
const MOST_OPAQUE = 0.99999;
// Brighter sprites would soon fill the fixed-point sums.
const BRIGHTEST = 256.0;
// The most by which a sprite's distance may vary, as a share of its centre's.
const DEEPEST = 0.05;
// A sprite that faces the camera is all at one distance.
const RECEDES = FACING != CAMERA || CAN_STICK;

// The first of a pixel's four words that this lane adds to.
var<private> channel: u32;
// Where it last added, how much, and what was there before.
var<private> last_word: u32;
var<private> last_amount: vec4u;
var<private> last_sums: vec4u;

fn in_view(center: vec3f, radius: f32) -> bool {
    let clip = view.clip_from_relative * vec4f(center, 1.0);
    let reach = view.clip_per_metre * radius;
    let w = clip.w + reach.w;
    // Two pixels of slack hold the filtered edge.
    return all(abs(clip.xy) - reach.xy <= w * (1.0 + 4.0 / view.size))
        && clip.z + reach.z >= 0.0 && clip.z - reach.z <= w;
}

// `radius` holds the mesh at size 1.
fn mesh_in_view(radius: f32) -> bool {
    return in_view(p.position - view.camera, p.size * max(p.aspect, 1.0) * (radius + length(PIVOT)));
}

fn looks_in_range() -> bool {
    return in_range(p.color) && in_range(vec4f(p.size, p.rotation, p.aspect, p.size * p.aspect));
}

// Looking for a wrapped sum one pixel late hides the wait for the atomic's answer.
fn carry_last_sums() {
    let wrapped = vec4u(last_sums > ~last_amount);
    if any(wrapped != vec4u()) {
        let block = last_word / (4u * BLOCK_PIXELS);
        atomicStore(&carries[block].used, 1u);
        for (var part = 0u; part < 4u / SPRITE_LANES; part++) {
            let word = last_word + part;
            atomicAdd(&carries[block].words[word / 2u % BLOCK_WORDS], wrapped[part] << (16u * (word % 2u)));
        }
    }
}

fn mark_tiles(low: vec2f, high: vec2f) {
    if any(low > high) {
        return;
    }
    for (var y = u32(low.y) / TILE; y <= u32(high.y) / TILE; y++) {
        for (var x = u32(low.x) / TILE; x <= u32(high.x) / TILE; x++) {
            atomicStore(&tiles[y * tiles_in_row() + x].splatted, 1u);
        }
    }
}

fn accumulate(pixel: u32, color: vec4f, dither: f32) {
    let alpha = min(color.a, MOST_OPAQUE);
    // -ln(1 - alpha) / alpha, by its series where the logarithm loses precision.
    let gain = select(-log(1.0 - alpha) / alpha, 1.0 + 0.5 * alpha, alpha < 0.01);
    // Rounding at random keeps the mean of contributions smaller than one step.
    let amount = vec4u(vec4f(color.rgb, alpha) * (gain * SPLAT_ONE) + dither);
    carry_last_sums();
    last_word = 4u * pixel + channel;
    if SPRITE_LANES == 4u {
        let pair = select(amount.xy, amount.zw, channel >= 2u);
        last_amount.x = select(pair.x, pair.y, channel % 2u == 1u);
        last_sums.x = atomicAdd(&sums[last_word], last_amount.x);
    } else {
        last_amount = amount;
        last_sums.x = atomicAdd(&sums[last_word], amount.x);
        last_sums.y = atomicAdd(&sums[last_word + 1u], amount.y);
        last_sums.z = atomicAdd(&sums[last_word + 2u], amount.z);
        if BLEND != ADDITIVE {
            last_sums.w = atomicAdd(&sums[last_word + 3u], amount.w);
        }
    }
}

// The offsets along x, in a row `y` from the centre, within which a coordinate stays inside `reach`.
fn row_span(rate: vec2f, y: f32, reach: f32) -> vec2f {
    let per_rate = 1.0 / select(rate.x, 1e-12, abs(rate.x) < 1e-12);
    return -rate.y * y * per_rate + vec2f(-reach, reach) * abs(per_rate);
}

// `recession` is the share of the centre's distance that the quad gains along each half-axis.
fn rasterise(f: Footprint, recession: vec2f, reach: vec2f, extent: vec2f, color: Paint) {
    let low = max(ceil(f.center.xy - extent - 0.5), vec2f());
    let high = min(floor(f.center.xy + extent - 0.5), view.size - 1.0);
    if view.marks_tiles != 0u && channel == 0u {
        mark_tiles(low, high);
    }
    let dither = unit_float(hash(p.seed));
    for (var y = low.y; y <= high.y; y += 1.0) {
        let down = y + 0.5 - f.center.y;
        let within_u = row_span(f.u_rate, down, reach.x);
        let within_v = row_span(f.v_rate, down, reach.y);
        let first = max(ceil(f.center.x + max(within_u.x, within_v.x) - 0.5), low.x);
        let last = min(floor(f.center.x + min(within_u.y, within_v.y) - 0.5), high.x);
        for (var x = first; x <= last; x += 1.0) {
            let offset = vec2f(x + 0.5 - f.center.x, down);
            let flat = vec2f(dot(f.u_rate, offset), dot(f.v_rate, offset));
            var uv = flat;
            var width = f.pixel;
            if RECEDES {
                // Perspective, as the hardware would interpolate it.
                let farther = 1.0 / (1.0 - dot(recession, flat));
                let rate = recession.x * f.u_rate + recession.y * f.v_rate;
                uv *= farther;
                width = vec2f(length(f.u_rate + uv.x * rate), length(f.v_rate + uv.y * rate)) * farther;
            }
            var coverage = sprite_coverage(uv, width);
            let pixel = vec2u(vec2f(x, y));
            if view.has_depth != 0u {
                let depth = f.center.z + f.u.z * flat.x + f.v.z * flat.y;
                let scene = textureLoad(scene_depth, view.origin + pixel, 0);
                coverage *= f32((depth - scene) * view.nearer >= 0.0);
                if SOFTNESS > 0.0 {
                    coverage *= soft_edge(depth, scene);
                }
            }
            if coverage > 0.0 {
                accumulate(pixel.y * u32(view.size.x) + pixel.x, textured(color, uv, width) * coverage, dither);
            }
        }
    }
}

// Whether the sprite is left for the hardware.
fn splat_sprite() -> bool {
    let quad = sprite_quad();
    if !in_view(quad.center, length(quad.u) + length(quad.v)) {
        return false;
    }
    let f = footprint(quad);
    var light = vec3f(1.0);
    if MAY_SPLAT {
        light = sprite_light(quad);
    }
    let color = paint(quad.center, p.color, light);
    if !(f.area > 1e-12) || all(color.color == vec4f()) {
        return false;
    }
    let recession = vec2f(f.clip_u.w, f.clip_v.w) / max(f.clip.w, 1e-6);
    let deep = dot(abs(recession), 1.0 + 0.5 * f.pixel);
    let reach = (1.0 + 0.5 * f.pixel) / (1.0 - min(deep, DEEPEST));
    let extent = abs(f.u.xy) * reach.x + abs(f.v.xy) * reach.y;
    let pixels = max(4.0 * f.area * reach.x * reach.y, 2.0 * max(extent.x, extent.y));
    let small = pixels <= view.splat_limit && deep < DEEPEST && f.clip.w > 1e-6
        && f.center.z >= 0.0 && f.center.z <= 1.0 && all(color.color.rgb + color.haze <= vec3f(BRIGHTEST));
    if !MAY_SPLAT || !small {
        return true;
    }
    rasterise(f, recession, reach, extent, color);
    carry_last_sums();
    return false;
}

@compute @workgroup_size(WORKGROUP)
fn cull(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let slot = workgroup.z;
    let index = ((workgroup.y * ROW + workgroup.x) * WORKGROUP + lane) / SPRITE_LANES;
    channel = lane % SPRITE_LANES;
    let at = state_of(slot, layer.index);
    if index >= state[at + ALIVE] || state[at + ASLEEP] != 0u {
        return;
    }
    let particle = slot * layer.capacity + index;
    load_for_drawing(particle);
    if !looks_in_range() {
        return;
    }
    if needs_hardware(particle) && channel == 0u {
        // Marks, not a list: a list's order would change from frame to frame, and blending flicker.
        let group = slot * groups_for(layer.capacity) + index / WORKGROUP;
        atomicOr(&groups[group].marks[index % WORKGROUP / 32u], 1u << (index % 32u));
        atomicAdd(&groups[group].count, 1u);
    }
}
