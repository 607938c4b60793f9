// Bins: lists of the small sprites that touch each cell of the screen, so that a workgroup can sum a
// cell in its own memory.
//
// Counting every sprite first, to size the lists, would take a second pass over the layer. A survey of
// a sample does nearly as well, since a sprite that finds its bin full is rasterised on the spot, and
// the sums come out the same. `bins.rs` has the same sizes.

// Pixels. A cell's sums just fit the workgroup memory that WebGPU promises.
const BIN = vec2u(30u, 32u);
// A cell has a bin for each class of size, since lanes that run together wait for the largest sprite.
// These are the pixels in the cell at which the later classes begin.
const CLASS_AREAS = vec2f(10.0, 28.0);
const CLASSES = 3u;
// A survey takes one particle of this many.
const SURVEY_SPACING = 16u;
// A job is up to this many of a bin's entries.
const JOB_ENTRIES = 2048u;
// A job of sprites that add no more than this each cannot wrap its sums.
const BRIGHTEST_IN_JOB = 4e9 / (SPLAT_ONE * f32(JOB_ENTRIES));
const MOST_BINS = 32768u;
const MOST_JOBS = 49152u;

struct Bins {
    // For each bin, the place after its last entry. Atomic loads would miss the nearest cache.
    ends: array<u32, MOST_BINS>,
    words: array<atomic<u32>>,
}

@group(0) @binding(7) var<storage, read_write> bins: Bins;

// Places in `words`.
const ALLOTTED = 0u;
const JOB_COUNT = 1u;
// For each bin, the place of its next entry and the survey's count. The spacing keeps the atomics of
// neighbours from queueing for one cache sector.
const CURSORS = 8u;
const CURSOR_SPACING = 8u;
// For each job, its bin and the place of its first entry.
const JOBS = CURSORS + CURSOR_SPACING * MOST_BINS;
const ENTRIES = JOBS + 2u * MOST_JOBS;

fn cells() -> vec2u {
    return (vec2u(view.size) + BIN - 1u) / BIN;
}

fn bin_index(cell: vec2u, area: f32) -> u32 {
    let size_class = u32(area > CLASS_AREAS.x) + u32(area > CLASS_AREAS.y);
    // The largest sprites come first, and so do their jobs.
    return ((CLASSES - 1u - size_class) * cells().y + cell.y) * cells().x + cell.x;
}

// Its top left pixel.
fn corner_of_bin(bin: u32) -> vec2u {
    return vec2u(bin % cells().x, bin / cells().x % cells().y) * BIN;
}

fn cursor_of(bin: u32) -> u32 {
    return CURSORS + CURSOR_SPACING * bin;
}

fn begin_survey() {
    atomicStore(&bins.words[ALLOTTED], 0u);
    atomicStore(&bins.words[JOB_COUNT], 0u);
}

// Whether the bin has dealt with it.
fn offer_to_bin(bin: u32, particle: u32) -> bool {
    if view.rasteriser == SURVEY {
        atomicAdd(&bins.words[cursor_of(bin) + 1u], 1u);
        return true;
    }
    let end = bins.ends[bin];
    let place = atomicAdd(&bins.words[cursor_of(bin)], 1u);
    if place < end {
        atomicStore(&bins.words[place], particle);
    }
    return place < end;
}
