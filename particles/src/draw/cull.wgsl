// Culls a layer, rasterises or bins its small sprites, and marks the rest for the hardware.
//
// A workgroup takes a *section* of a slot at a time. It first queues the particles that may be in view,
// and then shares those out afresh, so that few lanes idle however little of the layer is seen.

// A section has up to this many particles for each lane, and one more for each so many that are alive.
const MOST_ROUNDS = 8u;
const PARTICLES_FOR_ROUND = 524288u;

const MAY_WRAP = true;
// Brighter sprites would soon fill the fixed-point sums.
const BRIGHTEST = 256.0;
// A bin cuts a streak short, so one of up to this width in pixels may touch so many times the limit.
const WIDEST_STREAK = 16.0;
const STREAK_ALLOWANCE = 32.0;

var<workgroup> queue: array<u32, MOST_ROUNDS * WORKGROUP>;
var<workgroup> queued: atomic<u32>;
var<workgroup> section_marks: array<atomic<u32>, MOST_ROUNDS * WORKGROUP / 32u>;
var<workgroup> section_area: atomic<u32>;

fn add_light(place: vec2u, amount: vec4u) -> vec4u {
    let word = 4u * sum_index(place);
    var before = vec4u();
    before.x = atomicAdd(&sums[word], amount.x);
    before.y = atomicAdd(&sums[word + 1u], amount.y);
    before.z = atomicAdd(&sums[word + 2u], amount.z);
    if BLEND != ADDITIVE {
        before.w = atomicAdd(&sums[word + 3u], amount.w);
    }
    return before;
}

// Leaves out the columns that the sprite touches in none of the band's rows, which for a slanted streak is most.
fn narrowed(s: Splat, band: Pixels) -> Pixels {
    let down = vec2f(band.low.y, band.high.y) + 0.5 - s.f.center.y;
    let u = vec4f(row_span(s.f.u_rate, down.x, s.reach.x), row_span(s.f.u_rate, down.y, s.reach.x));
    let v = vec4f(row_span(s.f.v_rate, down.x, s.reach.y), row_span(s.f.v_rate, down.y, s.reach.y));
    let first = floor(s.f.center.x + max(min(u.x, u.z), min(v.x, v.z)) - 0.5);
    let last = ceil(s.f.center.x + min(max(u.y, u.w), max(v.y, v.w)) - 0.5);
    return Pixels(vec2f(max(first, band.low.x), band.low.y), vec2f(min(last, band.high.x), band.high.y));
}

// Lists the sprite in each bin that it touches, and rasterises the parts for which no bin has room.
fn bin_or_rasterise(particle: u32, s: Splat, area: f32) {
    let touched = pixels_of(s);
    if any(touched.low > touched.high) {
        return;
    }
    let alpha = min(s.paint.color.a, MOST_OPAQUE);
    let most = (s.paint.color.rgb + s.paint.haze * alpha) * depth_per_alpha(alpha);
    let has_bins = MAY_BIN && view.rasteriser != DIRECT && (TEXTURED || all(most <= vec3f(BRIGHTEST_IN_JOB)));
    if view.rasteriser == SURVEY && !has_bins {
        return;
    }
    // Without bins, one cell holds the whole view.
    let cell = select(vec2u(view.size), BIN, has_bins);
    let rows = select(vec2u(), vec2u(vec2f(touched.low.y, touched.high.y)) / BIN.y, has_bins);
    let area_of_row = area / (2.0 * s.extent.y);
    for (var y = rows.x; y <= rows.y; y++) {
        var band = within_cell(touched, vec2u(0u, y * cell.y), vec2u(u32(view.size.x), cell.y));
        if rows.y > rows.x + 1u {
            band = narrowed(s, band);
            if band.low.x > band.high.x {
                continue;
            }
        }
        let columns = select(vec2u(), vec2u(vec2f(band.low.x, band.high.x)) / BIN.x, has_bins);
        // The share of the band's pixels that it touches.
        let density = min(area_of_row / (band.high.x - band.low.x + 1.0), 1.0);
        for (var x = columns.x; x <= columns.y; x++) {
            let part = within_cell(band, vec2u(x, y) * cell, cell);
            let sides = part.high - part.low + 1.0;
            if !has_bins || !offer_to_bin(bin_index(vec2u(x, y), density * sides.x * sides.y), particle) {
                mark_tiles(part);
                rasterise(s, part, false);
            }
        }
    }
}

// Whether the sprite is left for the hardware.
fn splat_sprite(particle: u32) -> bool {
    let s = splat_of(sprite_quad());
    let f = s.f;
    if !(f.area > 1e-12) || all(s.paint.color == vec4f()) {
        return false;
    }
    let area = 4.0 * f.area * s.reach.x * s.reach.y;
    let span = 2.0 * max(s.extent.x, s.extent.y);
    let is_streak = view.rasteriser >= SURVEY && area <= WIDEST_STREAK * span && span > 2.0 * WIDEST_STREAK;
    let limit = view.splat_limit * select(1.0, STREAK_ALLOWANCE, is_streak);
    let small = max(area, span) <= limit && s.deep < DEEPEST && f.clip.w > 1e-6
        && f.center.z >= 0.0 && f.center.z <= 1.0 && all(s.paint.color.rgb + s.paint.haze <= vec3f(BRIGHTEST));
    if MAY_SPLAT && small {
        bin_or_rasterise(particle, s, area);
        return false;
    }
    atomicAdd(&section_area, area_units(area));
    return true;
}

// Moves a word of the section's marks to the layer's. The section begins at particle `first`.
fn hand_on_marks(slot: u32, first: u32, lane: u32) {
    let bits = atomicLoad(&section_marks[lane]);
    if bits != 0u {
        let word = slot * mark_words_in_slot() + first / 32u + lane;
        atomicStore(&marks.words[share_count() + word], bits);
        atomicAdd(&marks.words[word / words_in_share()], countOneBits(bits));
    }
}

@compute @workgroup_size(WORKGROUP)
fn cull(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let slot = slot_of(workgroup.z, lane);
    let alive = shown_in(slot);
    let surveys = MAY_BIN && view.rasteriser == SURVEY;
    let spacing = select(1u, SURVEY_SPACING, surveys);
    let rounds = min(1u + alive / spacing * grid.z / PARTICLES_FOR_ROUND, MOST_ROUNDS);
    let section = rounds * WORKGROUP * spacing;
    if surveys && all(workgroup == vec3u()) && lane == 0u {
        begin_survey();
    }
    for (var first = workgroup.x * section; first < alive; first += grid.x * section) {
        if lane < MOST_ROUNDS * WORKGROUP / 32u {
            atomicStore(&section_marks[lane], 0u);
        }
        if lane == 0u {
            atomicStore(&queued, 0u);
            atomicStore(&section_area, 0u);
        }
        workgroupBarrier();
        for (var round = 0u; round < rounds; round++) {
            var index = first + (round * WORKGROUP + lane) * spacing;
            if surveys {
                index += hash(index) % SURVEY_SPACING;
            }
            if index < alive {
                load_for_drawing(slot * layer.capacity + index);
                if may_be_seen() {
                    queue[atomicAdd(&queued, 1u)] = index;
                }
            }
        }
        workgroupBarrier();
        let count = atomicLoad(&queued);
        for (var nth = lane; nth < count; nth += WORKGROUP) {
            let index = queue[nth];
            let particle = slot * layer.capacity + index;
            load_for_drawing(particle);
            if looks_in_range() && needs_hardware(particle) && !surveys {
                atomicOr(&section_marks[(index - first) / 32u], 1u << (index % 32u));
            }
        }
        workgroupBarrier();
        if lane < MOST_ROUNDS * WORKGROUP / 32u {
            hand_on_marks(slot, first, lane);
        }
        if lane == 0u && !surveys && atomicLoad(&section_area) != 0u {
            atomicAdd(&marks.area, atomicLoad(&section_area));
        }
    }
}
