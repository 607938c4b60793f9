// One workgroup for each listed tile. The pass that follows supplies `blend` and `store`.

@group(1) @binding(0) var<storage> live: array<Live>;
@group(1) @binding(1) var<storage> bounds: array<Bounds>;
@group(1) @binding(2) var<storage> lines: array<u32>;
@group(1) @binding(3) var<storage> tiles: array<u32>;
// `Work` in bin.wgsl, of which this reads the count of tiles.
@group(1) @binding(4) var<storage> work: array<u32, 8>;
const WORK_TILES = 5;

const THREADS = TILE * TILE;

// The range of the tile's receivers along the view's Z.
var<workgroup> least_depth: atomic<i32>;
var<workgroup> greatest_depth: atomic<i32>;
// A stretch of the tile's set of decals, and a bit for each of those words that is not zero.
var<workgroup> words: array<u32, THREADS>;
var<workgroup> summary: array<atomic<u32>, THREADS / 32u>;

// The pixel. Its surface is loaded only once a decal encloses it.
var<private> pixel: vec2<i32>;
var<private> depth: f32;
var<private> position: vec3<f32>;
var<private> receiver: u32;
var<private> surface: Surface;
var<private> has_surface: bool;

// An integer that sorts as the float does.
fn sortable(value: f32) -> i32 {
    let bits = bitcast<i32>(value);
    return bits ^ ((bits >> 31u) & 0x7fffffff);
}

// One word of the tile's set, less the decals that lie wholly before or behind its receivers.
fn gather(tile: vec2<u32>, word: u32) -> u32 {
    if word >= frame.words {
        return 0u;
    }
    let least = atomicLoad(&least_depth);
    let greatest = atomicLoad(&greatest_depth);
    var kept = tile_word(tile, word);
    for (var left = kept; left != 0u; left &= left - 1u) {
        let bit = firstTrailingBit(left);
        let depths = bounds[word * 32u + bit].depths;
        if sortable(depths.x) > greatest || sortable(depths.y) < least {
            kept ^= 1u << bit;
        }
    }
    return kept;
}

fn apply(index: u32) {
    let decal = live[index];
    let point = to_projector(decal, position - decal.origin);
    if !encloses(decal, point) || (decal.mask & receiver) == 0u {
        return;
    }
    if !has_surface {
        surface = load_surface(pixel, depth);
        has_surface = true;
    }
    let at = footprint(decal, point, surface);
    if at.opacity > 0.0 {
        blend(decal, at);
    }
}

// Applies the gathered stretch, which begins at word `base`, from the bottom up.
fn apply_gathered(base: u32) {
    for (var part = 0u; part < THREADS / 32u; part++) {
        for (var used = atomicLoad(&summary[part]); used != 0u; used &= used - 1u) {
            let word = part * 32u + firstTrailingBit(used);
            for (var bits = words[word]; bits != 0u; bits &= bits - 1u) {
                apply((base + word) * 32u + firstTrailingBit(bits));
            }
        }
    }
}

@compute @workgroup_size(TILE, TILE)
fn shade(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let listed = group.y * DISPATCH_ROW + group.x;
    if listed >= work[WORK_TILES] {
        return;
    }
    if thread == 0u {
        atomicStore(&least_depth, 0x7fffffff);
        atomicStore(&greatest_depth, -0x7fffffff);
    }
    let tile = unpack_tile(tiles[listed]);
    pixel = vec2<i32>(tile * TILE + local.xy);
    depth = load_depth(pixel);
    receiver = load_receiver(pixel, depth);
    workgroupBarrier();
    if receiver != 0u {
        let point = unproject(pixel, depth);
        position = point.xyz / point.w;
        atomicMin(&least_depth, sortable(view_depth(position)));
        atomicMax(&greatest_depth, sortable(view_depth(position)));
    }

    for (var base = 0u; base < frame.words; base += THREADS) {
        if thread < THREADS / 32u {
            atomicStore(&summary[thread], 0u);
        }
        workgroupBarrier();
        let word = gather(tile, base + thread);
        if word != 0u {
            words[thread] = word;
            atomicOr(&summary[thread / 32u], 1u << (thread % 32u));
        }
        workgroupBarrier();
        if receiver != 0u {
            apply_gathered(base);
        }
        workgroupBarrier();
    }
    if all(vec2<u32>(pixel) < frame.size) {
        store();
    }
}
