// Rasterises the jobs of the bins. Each sums its sprites in workgroup memory, where an atomic costs a
// small part of what it does in a buffer, and then adds its cell to the view's sums.

const BIN_PIXELS = BIN.x * BIN.y;

// Only a texture can be brighter than culling knows.
const MAY_WRAP = TEXTURED;
// The most by which taking perspective only to the first order may change a pixel.
const PERSPECTIVE_ERROR = 0.003;

// A job of few large sprites would last as long as its largest, while most lanes idle. So each is cut into
// bands of rows, up to this many, and up to so many bands in all.
const MOST_BANDS = 16u;
const BUSY_LANES = 2u * WORKGROUP;

struct Job {
    // Its first entry, and the one after its last. There are no more jobs if `first` is 0.
    first: u32,
    end: u32,
    corner: vec2u,
    // Each sprite has two to this power of bands.
    band_bits: u32,
}

// A plane for each channel, which spreads the lanes over the memory's banks.
var<workgroup> cell_sums: array<atomic<u32>, 4u * BIN_PIXELS>;
var<workgroup> shared_job: Job;
// The least and the greatest of the host's depths in the cell. Their bits order as they do.
var<workgroup> depth_bits: array<atomic<u32>, 2>;
var<private> cell_corner: vec2u;

fn add_light(place: vec2u, amount: vec4u) -> vec4u {
    let word = (place.y - cell_corner.y) * BIN.x + place.x - cell_corner.x;
    var before = vec4u();
    before.x = atomicAdd(&cell_sums[word], amount.x);
    before.y = atomicAdd(&cell_sums[word + BIN_PIXELS], amount.y);
    before.z = atomicAdd(&cell_sums[word + 2u * BIN_PIXELS], amount.z);
    if BLEND != ADDITIVE {
        before.w = atomicAdd(&cell_sums[word + 3u * BIN_PIXELS], amount.w);
    }
    return before;
}

fn job_at(nth: u32) -> Job {
    if nth >= atomicLoad(&bins.words[JOB_COUNT]) {
        return Job();
    }
    let bin = atomicLoad(&bins.words[JOBS + 2u * nth]);
    let first = atomicLoad(&bins.words[JOBS + 2u * nth + 1u]);
    let filled = min(atomicLoad(&bins.words[cursor_of(bin)]), bins.ends[bin]);
    let end = min(filled, first + JOB_ENTRIES);
    let most_bands = select(1u, MOST_BANDS, bin < cells().x * cells().y);
    let bands = clamp(BUSY_LANES / max(end - first, 1u), 1u, most_bands);
    return Job(first, end, corner_of_bin(bin), firstLeadingBit(bands));
}

fn measure_depth(lane: u32) {
    var range = vec2f(1.0, 0.0);
    for (var within = lane; within < BIN_PIXELS; within += WORKGROUP) {
        let place = min(cell_corner + vec2u(within % BIN.x, within / BIN.x), vec2u(view.size) - 1u);
        let depths = scene_at(place);
        range = vec2f(min(range.x, min(depths.x, depths.y)), max(range.y, max(depths.x, depths.y)));
    }
    atomicMin(&depth_bits[0], bitcast<u32>(abs(range.x)));
    atomicMax(&depth_bits[1], bitcast<u32>(abs(range.y)));
}

fn is_shallow(s: Splat) -> bool {
    let color = s.paint.color + vec4f(s.paint.haze * s.paint.color.a, 0.0);
    let cover = min(2.0 / s.f.pixel, vec2f(1.0));
    let brightest = max(max(color.r, color.g), max(color.b, color.a)) * cover.x * cover.y;
    return brightest * s.deep * (2.0 + s.deep * max(s.extent.x, s.extent.y)) < PERSPECTIVE_ERROR;
}

// Most sprites are wholly in front of the cell's scene, or wholly behind it.
fn splat_in_cell(s: Splat, band: u32, band_bits: u32) {
    let scene = bitcast<vec2f>(vec2u(atomicLoad(&depth_bits[0]), atomicLoad(&depth_bits[1])));
    let own = s.f.center.z + vec2f(-1.0, 1.0) * dot(abs(vec2f(s.f.u.z, s.f.v.z)), s.reach);
    // The farthest first.
    let sprite = select(own.yx, own, view.nearer > 0.0);
    let cell = select(scene.yx, scene, view.nearer > 0.0);
    if view.has_depth == 0u || (sprite.y - cell.x) * view.nearer >= 0.0 {
        let in_front = view.has_depth == 0u || share_shown(sprite.x, cell.y) == 1.0;
        var part = within_cell(pixels_of(s), cell_corner, BIN);
        if band_bits != 0u {
            let rows = ceil((part.high.y - part.low.y + 1.0) / f32(1u << band_bits));
            part.low.y += rows * f32(band);
            part.high.y = min(part.low.y + rows - 1.0, part.high.y);
        }
        // Two calls, so that the compiler makes a tight loop of the first.
        if in_front && (!RECEDES || is_shallow(s)) {
            rasterise(s, part, true);
        } else {
            rasterise(s, part, false);
        }
    }
}

// Neighbouring lanes take the words of a pixel, which memory serves as one request.
fn add_cell_to_sums(lane: u32) {
    let channel = lane % 4u;
    for (var within = lane / 4u; within < BIN_PIXELS; within += WORKGROUP / 4u) {
        let amount = atomicLoad(&cell_sums[channel * BIN_PIXELS + within]);
        if amount != 0u {
            let pixel = sum_index(cell_corner + vec2u(within % BIN.x, within / BIN.x));
            if atomicAdd(&sums[4u * pixel + channel], amount) > ~amount {
                carry(pixel, channel);
            }
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn splat_bins(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    for (var nth = workgroup.x;; nth += grid.x) {
        if lane == 0u {
            shared_job = job_at(nth);
            atomicStore(&depth_bits[0], 0xffffffffu);
            atomicStore(&depth_bits[1], 0u);
        }
        let job = workgroupUniformLoad(&shared_job);
        if job.first == 0u {
            return;
        }
        if job.first >= job.end {
            continue;
        }
        cell_corner = job.corner;
        for (var word = lane; word < 4u * BIN_PIXELS; word += WORKGROUP) {
            atomicStore(&cell_sums[word], 0u);
        }
        if view.has_depth != 0u {
            measure_depth(lane);
        }
        if lane == 0u {
            mark_tiles(within_cell(Pixels(vec2f(), view.size - 1.0), job.corner, BIN));
        }
        workgroupBarrier();
        for (var task = lane; task < (job.end - job.first) << job.band_bits; task += WORKGROUP) {
            load_for_drawing(atomicLoad(&bins.words[job.first + (task >> job.band_bits)]));
            splat_in_cell(splat_of(sprite_quad()), task & ((1u << job.band_bits) - 1u), job.band_bits);
        }
        workgroupBarrier();
        add_cell_to_sums(lane);
    }
}
