// Blends a list of large sprites that lie many deep, in place of the hardware.
//
// Each pixel goes through the sprites over its block from front to back, in registers, and stops when
// nothing more would show (Thomas, "Compute-based GPU particle systems", 2014). So the order is the
// hardware's, at full resolution. The result goes over the run's sums, in their own form.

// A sprite, ready for any pixel.
struct Sheet {
    // Give u / w, v / w, 1 / w and the depth from (x, y, 1), in pixels from the view's centre.
    planes: mat3x4f,
    paint: Paint,
}

struct Stack {
    // The first and the last block that each sprite may touch, as two pairs of 16 bits.
    blocks: array<vec2u, MOST_STACKED>,
    sheets: array<Sheet>,
}

@group(0) @binding(5) var<storage, read_write> sums: array<vec4u>;
@group(0) @binding(6) var<storage, read_write> sum_tiles: array<SumTile>;
@group(0) @binding(7) var<storage, read_write> stack: Stack;
@group(1) @binding(3) var<storage, read> list: array<u32>;
@group(1) @binding(4) var<storage, read_write> arguments: Arguments;

// Pixels a side, for a workgroup.
const BLOCK = 16u;
// The light and transmittance of nothing.
const CLEAR = vec4f(0.0, 0.0, 0.0, 1.0);
// Its first block comes after its last.
const NO_BLOCKS = vec2u(0xffffffffu, 0u);

// A bit for each sprite that may touch the block.
var<workgroup> over_block: array<atomic<u32>, MOST_STACKED / 32u>;
var<workgroup> shared_count: u32;

// From clip x, y and w to the same in pixels from the view's centre.
fn in_pixels(clip: vec4f) -> vec3f {
    return clip.xyw * vec3f(vec2f(0.5, -0.5) * view.size, 1.0);
}

fn blocks_under(center: vec3f, u: vec3f, v: vec3f) -> vec2u {
    var low = vec2f(1e30);
    var high = vec2f(-1e30);
    for (var corner = 0u; corner < 4u; corner++) {
        let place = center + select(-u, u, corner % 2u == 1u) + select(-v, v, corner >= 2u);
        // A sprite that reaches behind the camera may be anywhere.
        let is_behind = place.z < 1e-6;
        low = min(low, select(place.xy / place.z, -view.size, is_behind));
        high = max(high, select(place.xy / place.z, view.size, is_behind));
    }
    // A pixel more holds the filtered edge.
    low = max(low + 0.5 * view.size - 1.0, vec2f());
    high = min(high + 0.5 * view.size + 1.0, view.size - 1.0);
    let first = vec2u(low) / BLOCK;
    let last = vec2u(max(high, vec2f())) / BLOCK;
    return select(vec2u(first.x | (first.y << 16u), last.x | (last.y << 16u)), NO_BLOCKS, any(low > high));
}

// One thread a sprite.
@compute @workgroup_size(WORKGROUP)
fn lay_sheets(@builtin(global_invocation_id) id: vec3u) {
    if arguments.are_stacked == 0u || id.x >= arguments.count {
        return;
    }
    load_for_drawing(list[id.x]);
    let quad = sprite_quad();
    let f = footprint(quad);
    let center = in_pixels(f.clip);
    let u = in_pixels(f.clip_u);
    let v = in_pixels(f.clip_v);
    // The rows of the inverse of the map from (u, v, 1) to the pixel.
    let volume = dot(center, cross(u, v));
    let rows = mat3x3f(cross(v, center), cross(center, u), cross(u, v)) * (1.0 / volume);
    let planes = transpose(mat4x3f(rows[0], rows[1], rows[2], rows * vec3f(f.clip_u.z, f.clip_v.z, f.clip.z)));
    let color = paint(quad.center, p.color, sprite_light(quad));
    stack.sheets[id.x] = Sheet(planes, color);
    stack.blocks[id.x] = select(NO_BLOCKS, blocks_under(center, u, v), abs(volume) > 1e-20);

    // A target that clips does so after each blend, which only the hardware can follow. And it cuts
    // off a sprite that is too vast for these numbers.
    let may_clip = CLIPS && BLEND != ADDITIVE && any(color.color.rgb + color.haze * color.color.a > vec3f(1.001 * color.color.a));
    if may_clip || !in_range(vec4f(abs(u) + abs(v), volume * 1e-20)) {
        arguments.are_stacked = 0u;
    }
}

// Premultiplied, in front of each of the host's two depths there.
fn sheet_at(nth: u32, place: vec3f, scene: vec2f) -> mat2x4f {
    let planes = stack.sheets[nth].planes;
    let found = planes * place;
    if !(found.z > 0.0 && found.w >= 0.0 && found.w <= 1.0) {
        return mat2x4f();
    }
    let w = 1.0 / found.z;
    let uv = found.xy * w;
    let across = planes[0].xy - uv * planes[0].z;
    let down = planes[1].xy - uv * planes[1].z;
    let pixel = max(sqrt(across * across + down * down) * w, vec2f(FINEST_PIXEL));
    var shown = vec2f(f32(all(abs(uv) < 1.0 + 0.5 * pixel)));
    if view.has_depth != 0u {
        shown *= vec2f(share_shown(found.w, scene.x), share_shown(found.w, scene.y));
    }
    if shown.y == 0.0 {
        return mat2x4f();
    }
    let color = textured(stack.sheets[nth].paint, uv, pixel) * sprite_coverage(uv, pixel);
    let both = mat2x4f(color * shown.x, color * shown.y);
    return mat2x4f(select(both[0], saturate(both[0]), CLIPS), select(both[1], saturate(both[1]), CLIPS));
}

// `front` is light and transmittance, and `color` is premultiplied.
fn with_behind(front: vec4f, color: vec4f) -> vec4f {
    return vec4f(front.rgb + front.a * color.rgb, front.a * (1.0 - color.a));
}

// The medium that looks like `front` over `medium`.
fn over_medium(front: vec4f, medium: vec4f) -> vec4f {
    let both = with_behind(front, color_of(medium));
    let alpha = min(1.0 - both.a, MOST_OPAQUE);
    return vec4f(both.rgb, alpha) * depth_per_alpha(alpha);
}

fn store_medium(pixel: u32, medium: vec4f) {
    let total = min(medium * SPLAT_ONE + 0.5, vec4f(WRAP * 65535.0));
    let wraps = floor(total / WRAP);
    sums[pixel] = vec4u(total - wraps * WRAP);
    let tile = pixel / TILE_PIXELS;
    sum_tiles[tile].touched = 1u;
    if any(wraps != vec4f()) || sum_tiles[tile].carried != 0u {
        let carries = vec2u(wraps.xz) | (vec2u(wraps.yw) << vec2u(16u));
        sum_tiles[tile].carried = 1u;
        sum_tiles[tile].carries[2u * (pixel % TILE_PIXELS)] = carries.x;
        sum_tiles[tile].carries[2u * (pixel % TILE_PIXELS) + 1u] = carries.y;
    }
}

fn blend_pixel(place: vec2u, words: u32) {
    let from_center = vec3f(vec2f(place) + 0.5 - 0.5 * view.size, 1.0);
    var scene = vec2f();
    if view.has_depth != 0u {
        scene = scene_at(place);
    }
    // For the nearest sample, and for the farthest.
    var near = CLEAR;
    var far = CLEAR;
    for (var word = words; word > 0u && near.a > 1.0 - MOST_OPAQUE; word--) {
        var bits = atomicLoad(&over_block[word - 1u]);
        while bits != 0u && near.a > 1.0 - MOST_OPAQUE {
            let bit = firstLeadingBit(bits);
            bits ^= 1u << bit;
            let colors = sheet_at(32u * (word - 1u) + bit, from_center, scene);
            near = with_behind(near, colors[0]);
            far = with_behind(far, colors[1]);
        }
    }
    if all(select(near, far, SAMPLES > 1u) == CLEAR) {
        return;
    }
    let under = medium_at(sum_index(place));
    let medium = over_medium(near, under);
    store_medium(sum_index(place), medium);
    if SAMPLES > 1u {
        let second = sum_index(in_second_plane(place));
        let beyond = medium_at(second);
        if any(far != near) || any(beyond != vec4f()) {
            store_medium(second, max(over_medium(far, under + beyond) - medium, vec4f()));
        }
    }
}

// One workgroup a block.
@compute @workgroup_size(BLOCK, BLOCK)
fn blend_sheets(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if lane == 0u {
        shared_count = arguments.count * arguments.are_stacked;
    }
    let count = workgroupUniformLoad(&shared_count);
    if count == 0u {
        return;
    }
    if all(id == vec3u()) {
        arguments.instances = 0u;
    }
    let words = (count + 31u) / 32u;
    for (var word = lane; word < words; word += BLOCK * BLOCK) {
        atomicStore(&over_block[word], 0u);
    }
    workgroupBarrier();
    for (var nth = lane; nth < count; nth += BLOCK * BLOCK) {
        let ends = (stack.blocks[nth].xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
        if all(ends.xy <= workgroup.xy) && all(workgroup.xy <= ends.zw) {
            atomicOr(&over_block[nth / 32u], 1u << (nth % 32u));
        }
    }
    workgroupBarrier();
    if all(id.xy < vec2u(view.size)) {
        blend_pixel(id.xy, words);
    }
}
