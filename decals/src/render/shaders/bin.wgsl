// A decal's rectangle covers a tile exactly when it covers the tile's row and its column. So one
// bit set for each row and each column stands in for a list for each tile, and cannot overflow.

// Indirect arguments: a dispatch over the listed tiles, and a draw of a quad for each.
struct Work {
    groups_x: atomic<u32>,
    groups_y: atomic<u32>,
    groups_z: u32,
    @align(16) vertices: u32,
    tiles: atomic<u32>,
    first_vertex: u32,
    first_instance: u32,
}

@group(1) @binding(2) var<storage, read_write> lines: array<u32>;
@group(1) @binding(3) var<storage, read_write> tiles: array<u32>;
@group(1) @binding(4) var<storage, read_write> work: Work;
// Whether each tile had a decal in the pass before.
@group(1) @binding(5) var<storage, read_write> marked: array<u32>;

fn reset_work() {
    atomicStore(&work.groups_x, 0u);
    atomicStore(&work.groups_y, 0u);
    atomicStore(&work.tiles, 0u);
    work.groups_z = 1u;
    work.vertices = 4u;
}

// One thread for each word of each line.
@compute @workgroup_size(GROUP)
fn mark_lines(@builtin(global_invocation_id) id: vec3<u32>) {
    let line = id.x;
    let word = id.y;
    if line >= frame.tiles.x + frame.tiles.y {
        return;
    }
    let axis = u32(line >= frame.tiles.x);
    let tile = line - axis * frame.tiles.x;
    var bits = 0u;
    for (var bit = 0u; bit < min(32u, frame.count - word * 32u); bit++) {
        let rectangle = bounds[word * 32u + bit];
        let first = unpack_tile(rectangle.first)[axis];
        let last = unpack_tile(rectangle.last)[axis];
        bits |= u32(first <= tile && tile <= last) << bit;
    }
    lines[line_index(line, word)] = bits;
}

fn any_of_four(tile: vec2<u32>, first: u32) -> u32 {
    let words = min(first + vec4(0u, 1u, 2u, 3u), vec4(frame.words - 1u));
    return tile_word(tile, words.x) | tile_word(tile, words.y) | tile_word(tile, words.z)
        | tile_word(tile, words.w);
}

// One thread for each tile. A tile that has just lost its last decal is listed once more, to be
// wiped; the rest of the screen is never touched.
@compute @workgroup_size(GROUP)
fn list_tiles(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= frame.tiles.x {
        return;
    }
    var found = 0u;
    // Eight words between tests, so that their loads overlap and do not wait on each other.
    for (var word = 0u; word < frame.words && found == 0u; word += 8u) {
        found = any_of_four(id.xy, word) | any_of_four(id.xy, word + 4u);
    }
    let tile = id.y * frame.tiles.x + id.x;
    if (found | marked[tile]) != 0u {
        marked[tile] = found;
        let index = atomicAdd(&work.tiles, 1u);
        tiles[index] = pack_tile(id.xy);
        if index < DISPATCH_ROW {
            atomicMax(&work.groups_x, index + 1u);
        }
        if index % DISPATCH_ROW == 0u {
            atomicMax(&work.groups_y, index / DISPATCH_ROW + 1u);
        }
    }
}
