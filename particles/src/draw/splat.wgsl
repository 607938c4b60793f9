// Rasterises a small sprite. The kernel supplies `add_light`, and says whether that `MAY_WRAP`.
//
// Small sprites are summed as a medium that emits and absorbs. Sums do not depend on order, and for
// sprites that are additive or of one colour they give exactly what blending would.

struct AtomicSumTile {
    touched: atomic<u32>,
    carried: atomic<u32>,
    carries: array<atomic<u32>, 2 * TILE_PIXELS>,
}

@group(0) @binding(5) var<storage, read_write> sums: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> sum_tiles: array<AtomicSumTile>;

// The most by which a sprite's distance may vary, as a share of its centre's.
const DEEPEST = 0.05;
// A sprite that faces the camera is all at one distance.
const RECEDES = FACING != CAMERA || CAN_STICK;

// Where this lane last added, how much, and what was there before.
var<private> last_place: vec2u;
var<private> last_amount: vec4u;
var<private> last_sums: vec4u;

// A sprite on the screen.
struct Splat {
    f: Footprint,
    paint: Paint,
    // The share of the centre's distance that the quad gains along each half-axis.
    recession: vec2f,
    // How much its distance varies, as such a share.
    deep: f32,
    // How far u and v go, with the filtered edge, and how far that takes x and y from the centre.
    reach: vec2f,
    extent: vec2f,
}

// The first and last pixel of a rectangle.
struct Pixels {
    low: vec2f,
    high: vec2f,
}

fn splat_of(quad: Quad) -> Splat {
    var s: Splat;
    s.f = footprint(quad);
    var light = vec3f(1.0);
    if MAY_SPLAT {
        light = sprite_light(quad);
    }
    s.paint = paint(quad.center, p.color, light);
    s.recession = vec2f(s.f.clip_u.w, s.f.clip_v.w) / max(s.f.clip.w, 1e-6);
    s.deep = dot(abs(s.recession), 1.0 + 0.5 * s.f.pixel);
    s.reach = (1.0 + 0.5 * s.f.pixel) / (1.0 - min(s.deep, DEEPEST));
    s.extent = abs(s.f.u.xy) * s.reach.x + abs(s.f.v.xy) * s.reach.y;
    return s;
}

// Those of the view that it may touch.
fn pixels_of(s: Splat) -> Pixels {
    let center = s.f.center.xy - 0.5;
    return Pixels(max(ceil(center - s.extent), vec2f()), min(floor(center + s.extent), view.size - 1.0));
}

fn within_cell(all_of: Pixels, corner: vec2u, size: vec2u) -> Pixels {
    return Pixels(max(all_of.low, vec2f(corner)), min(all_of.high, vec2f(corner + size - 1u)));
}

fn mark_tiles(touched: Pixels) {
    for (var y = u32(touched.low.y) / TILE; y <= u32(touched.high.y) / TILE; y++) {
        for (var x = u32(touched.low.x) / TILE; x <= u32(touched.high.x) / TILE; x++) {
            atomicStore(&sum_tiles[tile_index(vec2u(x, y))].touched, 1u);
        }
    }
}

// One of the words of the pixel at a `sum_index` has wrapped.
fn carry(pixel: u32, channel: u32) {
    let tile = pixel / TILE_PIXELS;
    atomicStore(&sum_tiles[tile].carried, 1u);
    atomicAdd(&sum_tiles[tile].carries[pixel % TILE_PIXELS * 2u + channel / 2u], 1u << (16u * (channel % 2u)));
}

// Looking for a wrapped sum one pixel late hides the wait for the atomic's answer.
fn carry_last_sums() {
    let wrapped = last_sums > ~last_amount;
    if MAY_WRAP && any(wrapped) {
        for (var channel = 0u; channel < 4u; channel++) {
            if wrapped[channel] {
                carry(sum_index(last_place), channel);
            }
        }
    }
    last_amount = vec4u();
}

fn amount_of(color: vec4f, dither: f32) -> vec4u {
    let alpha = min(color.a, MOST_OPAQUE);
    let gain = select(depth_per_alpha(alpha), 1.0, BLEND == ADDITIVE);
    // Rounding at random keeps the mean of contributions smaller than one step.
    return vec4u(vec4f(color.rgb, alpha) * (gain * SPLAT_ONE) + dither);
}

// Only at an edge in the host's depth, so it need not be quick.
fn accumulate_beyond(place: vec2u, amount: vec4u) {
    let pixel = sum_index(in_second_plane(place));
    atomicStore(&sum_tiles[pixel / TILE_PIXELS].touched, 1u);
    for (var channel = 0u; channel < 4u; channel++) {
        if atomicAdd(&sums[4u * pixel + channel], amount[channel]) > ~amount[channel] {
            carry(pixel, channel);
        }
    }
}

fn accumulate(place: vec2u, amount: vec4u) {
    carry_last_sums();
    last_place = place;
    last_amount = amount;
    last_sums = add_light(place, amount);
}

// The offsets along x, in a row `y` from the centre, within which a coordinate stays inside `reach`.
fn row_span(rate: vec2f, y: f32, reach: f32) -> vec2f {
    let per_rate = 1.0 / select(rate.x, 1e-12, abs(rate.x) < 1e-12);
    return -rate.y * y * per_rate + vec2f(-reach, reach) * abs(per_rate);
}

// The pixel at `place` lies `offset` from the centre.
fn splat_pixel(s: Splat, place: vec2u, offset: vec2f, is_plain: bool, dither: f32) {
    let f = s.f;
    let flat = vec2f(dot(f.u_rate, offset), dot(f.v_rate, offset));
    var uv = flat;
    var width = f.pixel;
    if RECEDES && is_plain {
        uv *= 1.0 + dot(s.recession, flat);
    } else if RECEDES {
        // Perspective, as the hardware would interpolate it.
        let farther = 1.0 / (1.0 - dot(s.recession, flat));
        let rate = s.recession.x * f.u_rate + s.recession.y * f.v_rate;
        uv *= farther;
        width = vec2f(length(f.u_rate + uv.x * rate), length(f.v_rate + uv.y * rate)) * farther;
    }
    // At the pixel's nearest sample, and at its farthest.
    var coverage = vec2f(sprite_coverage(uv, width));
    if !is_plain && view.has_depth != 0u {
        let depth = f.center.z + f.u.z * flat.x + f.v.z * flat.y;
        let scene = scene_at(place);
        coverage *= vec2f(share_shown(depth, scene.x), share_shown(depth, scene.y));
    }
    if coverage.y > 0.0 {
        let color = textured(s.paint, uv, width);
        let amount = amount_of(color * coverage.x, dither);
        accumulate(place, amount);
        if SAMPLES > 1u && !is_plain && coverage.y > coverage.x {
            accumulate_beyond(place, max(amount_of(color * coverage.y, dither), amount) - amount);
        }
    }
}

// One that `is_plain` needs no depth test, and perspective only to the first order.
fn rasterise(s: Splat, within: Pixels, is_plain: bool) {
    let f = s.f;
    let dither = unit_float(hash(p.seed));
    var place = vec2u(within.low);
    for (var y = within.low.y; y <= within.high.y; y += 1.0) {
        let down = y + 0.5 - f.center.y;
        let within_u = row_span(f.u_rate, down, s.reach.x);
        let within_v = row_span(f.v_rate, down, s.reach.y);
        let first = max(ceil(f.center.x + max(within_u.x, within_v.x) - 0.5), within.low.x);
        let last = min(f.center.x + min(within_u.y, within_v.y) - 0.5, within.high.x);
        place.x = u32(first);
        for (var x = first; x <= last; x += 1.0) {
            splat_pixel(s, place, vec2f(x + 0.5 - f.center.x, down), is_plain, dither);
            place.x++;
        }
        place.y++;
    }
    carry_last_sums();
}
