// What every compute shader shares. "Local" space has the world's axes and the camera's origin,
// so that positions stay exact far from the world's origin.

struct Moment {
    seconds: u32,
    fraction: f32,
}

struct Frame {
    clip_from_local: mat4x4<f32>,
    local_from_clip: mat4x4<f32>,
    world_from_view: mat3x3<f32>,
    camera: vec3<f32>,
    // How many decals this pass draws.
    count: u32,
    // A `Moment`, which as a struct would need padding here.
    seconds: u32,
    fraction: f32,
    size: vec2<u32>,
    tiles: vec2<u32>,
    // The length of a set that has one bit for each of its decals.
    words: u32,
    // Of a multisampled G-buffer, the one to read.
    sample: u32,
}

// A decal as it was inserted. It fills the range from `near` to `far` along `forward`.
struct Decal {
    origin: vec3<f32>,
    mask: u32,
    right: vec3<f32>,
    near: f32,
    up: vec3<f32>,
    far: f32,
    forward: vec3<f32>,
    first_scale: f32,
    // Half the image's size at the origin, and what each metre along `forward` adds to that.
    extent: vec4<f32>,
    tint: vec4<f32>,
    // Of colour, normal, roughness and emission.
    weights: vec4<f32>,
    emission: vec3<f32>,
    roughness: f32,
    birth: Moment,
    lifetime: f32,
    growth_seconds: f32,
    // In and out.
    fade_seconds: vec2<f32>,
    // At full strength and at none.
    fade_cosines: vec2<f32>,
    fade_distances: vec2<f32>,
    // In metres, at each end.
    fade_depth: f32,
    normal_strength: f32,
    // Two halves: its first layer, and its number of frames, which is zero with no texture.
    layers: u32,
    frame_rate: f32,
    // What a whole second adds to a loop's phase, where 2^32 is one cycle.
    cycle_step: u32,
    flags: u32,
}

// A decal at this moment, in local space.
struct Live {
    origin: vec3<f32>,
    mask: u32,
    right: vec3<f32>,
    near: f32,
    up: vec3<f32>,
    far: f32,
    forward: vec3<f32>,
    opacity: f32,
    extent: vec4<f32>,
    layers: vec2<u32>,
    // The share of the second layer.
    crossfade: f32,
    slot: u32,
}

// What a decal can reach: its first and last tile, packed, and its range along the view's Z.
struct Bounds {
    first: u32,
    last: u32,
    depths: vec2<f32>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage> decals: array<Decal>;

// Tiles are dispatched in rows of this many, to stay within the limit on one dimension.
const DISPATCH_ROW = 256u;

fn frame_count(slot: u32) -> u32 {
    return decals[slot].layers >> 16u;
}

fn pack_tile(tile: vec2<u32>) -> u32 {
    return tile.x | (tile.y << 16u);
}

fn unpack_tile(packed: u32) -> vec2<u32> {
    return vec2(packed & 0xffffu, packed >> 16u);
}

// The sets of all columns and then all rows are interleaved, word by word.
fn line_index(line: u32, word: u32) -> u32 {
    return word * (frame.tiles.x + frame.tiles.y) + line;
}

// One word of a tile's set. The shader that includes this binds `lines`.
fn tile_word(tile: vec2<u32>, word: u32) -> u32 {
    return lines[line_index(tile.x, word)] & lines[line_index(frame.tiles.x + tile.y, word)];
}

fn view_depth(local: vec3<f32>) -> f32 {
    return dot(local, frame.world_from_view[2]);
}

// Rises smoothly from 0 to 1 as `value` goes from 0 to `width`; a step if the width is 0.
fn ramp(value: f32, width: f32) -> f32 {
    if value >= width {
        return 1.0;
    }
    let t = saturate(value / max(width, 1e-20));
    return t * t * (3.0 - 2.0 * t);
}
