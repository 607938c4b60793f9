// Gives each bin room for what the survey foretells, and lists the jobs that will rasterise it.

// Room is left for a sample that fell short by this many standard deviations.
const DEVIATIONS = 3.0;
// And, for each class from the largest, for this many more samples, which counts where there are few. One part
// of a streak that finds no room can hold up the culling for longer than all the rest takes.
const SPARE_SAMPLES = vec3f(12.0, 8.0, 4.0);
// A bin with a smaller sample gets no room, since a job goes over its whole cell.
const LEAST_SAMPLES = vec3f(0.0, 0.0, 1.0);
// Room is given in blocks of this many entries.
const BLOCK = 96u;
const MOST_BLOCKS = 0xffffffffu / MOST_BINS;

// One thread a bin.
@compute @workgroup_size(64)
fn allot(@builtin(global_invocation_id) id: vec3u) {
    let bin = id.x;
    if bin >= cells().x * cells().y * CLASSES {
        return;
    }
    let room = (arrayLength(&bins.words) - ENTRIES) / BLOCK;
    let sampled = f32(atomicExchange(&bins.words[cursor_of(bin) + 1u], 0u));
    let size_class = bin / (cells().x * cells().y);
    let wanted = (sampled + DEVIATIONS * sqrt(sampled) + SPARE_SAMPLES[size_class]) * f32(SURVEY_SPACING);
    let is_worth_a_job = sampled >= LEAST_SAMPLES[size_class];
    let blocks = select(0u, min(u32(wanted / f32(BLOCK)) + 1u, MOST_BLOCKS), is_worth_a_job);
    // Counted in blocks, so that all that the bins could want fits a word.
    let before = atomicAdd(&bins.words[ALLOTTED], blocks);
    let first = ENTRIES + min(before, room) * BLOCK;
    let entries = min(blocks, room - min(before, room)) * BLOCK;
    let jobs = (entries + JOB_ENTRIES - 1u) / JOB_ENTRIES;
    let first_job = atomicAdd(&bins.words[JOB_COUNT], jobs);
    atomicStore(&bins.words[cursor_of(bin)], first);
    bins.ends[bin] = first + entries;
    for (var job = 0u; job < jobs; job++) {
        atomicStore(&bins.words[JOBS + 2u * (first_job + job)], bin);
        atomicStore(&bins.words[JOBS + 2u * (first_job + job) + 1u], first + job * JOB_ENTRIES);
    }
}
