// Culls a layer of few particles and makes its list for the hardware, all in one workgroup.
//
// It writes only the layer's own buffers. So wgpu puts no barrier between one layer's dispatch and the
// next one's, and the GPU runs those of many effects at once.

@group(1) @binding(5) var<storage, read_write> list: array<u32>;
@group(1) @binding(6) var<storage, read_write> arguments: Arguments;

// It takes this many particles of a slot at a time, with a bit for each.
const SECTION = 2048u;
const SECTION_WORDS = SECTION / 32u;

var<workgroup> section_marks: array<atomic<u32>, SECTION_WORDS>;
var<workgroup> covered: atomic<u32>;

// Whether the sprite shows at all.
fn measure_sprite() -> bool {
    let quad = sprite_quad();
    let f = footprint(quad);
    if !(f.area > 1e-12) || all(paint(quad.center, p.color, vec3f(1.0)).color == vec4f()) {
        return false;
    }
    let reach = 1.0 + 0.5 * f.pixel;
    atomicAdd(&covered, area_units(4.0 * f.area * reach.x * reach.y));
    return true;
}

// Appends the marked particles of one word of the section that begins at particle `first`, to a list
// of `length`. Gives its length with those of all the words.
fn list_word(own_word: u32, first: u32, length: u32) -> u32 {
    var place = length;
    var end = length;
    for (var word = 0u; word < SECTION_WORDS; word++) {
        let count = countOneBits(atomicLoad(&section_marks[word]));
        place += select(0u, count, word < own_word);
        end += count;
    }
    for (var bits = atomicLoad(&section_marks[own_word]); bits != 0u; bits &= bits - 1u) {
        list[place] = first + 32u * own_word + firstTrailingBit(bits);
        place++;
    }
    return end;
}

// The grid's z gives the number of slots. Only its first workgroup works.
@compute @workgroup_size(WORKGROUP)
fn make_short_list(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if workgroup.z != 0u {
        return;
    }
    if lane == 0u {
        atomicStore(&covered, 0u);
    }
    var listed = 0u;
    for (var nth = 0u; nth < grid.z; nth++) {
        let slot = slot_of(nth, lane);
        let end = slot * layer.capacity + shown_in(slot);
        for (var first = slot * layer.capacity; first < end; first += SECTION) {
            if lane < SECTION_WORDS {
                atomicStore(&section_marks[lane], 0u);
            }
            workgroupBarrier();
            for (var index = lane; index < min(end - first, SECTION); index += WORKGROUP) {
                load_for_drawing(first + index);
                if may_be_seen() && looks_in_range() && needs_hardware(first + index) {
                    atomicOr(&section_marks[index / 32u], 1u << (index % 32u));
                }
            }
            workgroupBarrier();
            if lane < SECTION_WORDS {
                listed = list_word(lane, first, listed);
            }
            workgroupBarrier();
        }
    }
    if lane == 0u {
        write_arguments(listed, atomicLoad(&covered));
    }
}
