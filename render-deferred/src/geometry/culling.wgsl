// Culling a cluster's instances, and sorting those that are left by level. A workgroup takes one slice of a job.

@group(0) @binding(3) var<uniform> view: CullView;
@group(0) @binding(4) var<storage> prototypes: array<CullPrototype>;
@group(0) @binding(5) var<storage> jobs: array<CullJob>;
@group(0) @binding(6) var<storage> stored: array<PackedInstance>;
// Five words for each indirect draw, of which the second counts its instances.
@group(0) @binding(30) var<storage, read_write> arguments: array<atomic<u32>>;
@group(0) @binding(31) var<storage, read_write> chosen: array<PackedInstance>;

const LEVELS = 5u;
const FADE_START = 0.9;
const THREADS = 256u;

// Of the slice's instances, so that the workgroup makes one atomic call to memory for each draw.
var<workgroup> counts: array<atomic<u32>, LEVELS>;
var<workgroup> firsts: array<u32, LEVELS>;

struct Choice {
    instance: PackedInstance,
    center: vec3f,
    // LEVELS if it is not drawn.
    level: u32,
    // The share of its pixels that the next level has taken over.
    handed_over: f32,
}

fn multiply(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn choose(job: CullJob, index: u32) -> Choice {
    var choice = Choice(stored[min(index, job.end - 1u)], vec3f(0.0), LEVELS, 0.0);
    let kind = &prototypes[job.prototype];
    let scale = choice.instance.scale;
    let words = choice.instance.rotation;
    let own = normalize(vec4f(unpack2x16snorm(words[0]), unpack2x16snorm(words[1])));
    let rotation = multiply(job.rotation, own);
    let position = job.origin + rotate(job.rotation, choice.instance.position);
    let offset = rotate(rotation, kind.center) * scale;
    let center = position + offset;
    let growth = saturate((1.0 - length(center) / kind.reach) / (1.0 - FADE_START));
    var is_drawn = index < job.end && growth > 0.0;
    for (var side = 0; side < 6; side++) {
        let inside = dot(view.planes[side], vec4f(center, 1.0));
        is_drawn = is_drawn && inside >= -kind.swaying_radius * scale;
    }
    if !is_drawn {
        return choice;
    }
    let seen_from = max(distance(center, view.eye) * view.per_metre, view.least) / scale;
    choice.level = dot(vec4u(kind.ends < vec4f(seen_from)), vec4u(1u));
    if view.fades != 0u && choice.level + 1u < LEVELS {
        let progress = seen_from / kind.ends[choice.level];
        choice.handed_over = saturate((progress - FADE_START) / (1.0 - FADE_START));
    }
    choice.center = position + offset * growth;
    choice.instance.position = position;
    choice.instance.scale *= growth;
    choice.instance.rotation = array(pack2x16snorm(rotation.xy), pack2x16snorm(rotation.zw));
    return choice;
}

fn emit(prototype: u32, choice: Choice, level: u32, rank: u32, fade: f32) {
    let kind = &prototypes[prototype];
    var instance = choice.instance;
    instance.fade = fade;
    // An impostor is given as its sphere.
    if level == kind.impostor_level {
        instance.position = choice.center;
        instance.scale *= kind.radius;
    }
    let slot = kind.outputs[level] + firsts[level] + rank;
    if slot < kind.outputs[level + 1u] {
        chosen[slot] = instance;
    }
}

@compute @workgroup_size(THREADS)
fn cull(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = jobs[group.z];
    let first = job.first + group.x * THREADS;
    if first >= job.end {
        return;
    }
    if thread < LEVELS {
        atomicStore(&counts[thread], 0u);
    }
    workgroupBarrier();
    let choice = choose(job, first + thread);
    var ranks: vec2u;
    if choice.level < LEVELS {
        ranks.x = atomicAdd(&counts[choice.level], 1u);
    }
    if choice.handed_over > 0.0 {
        ranks.y = atomicAdd(&counts[choice.level + 1u], 1u);
    }
    workgroupBarrier();
    if thread < LEVELS {
        let count = atomicLoad(&counts[thread]);
        let calls = &prototypes[job.prototype].arguments;
        // The meshes of a level all draw the same instances, and the first one's count places them.
        for (var call = calls[thread]; count > 0u && call < calls[thread + 1u]; call++) {
            let before = atomicAdd(&arguments[5u * call + 1u], count);
            if call == calls[thread] {
                firsts[thread] = before;
            }
        }
    }
    workgroupBarrier();
    let kept = 1.0 - choice.handed_over;
    if choice.level < LEVELS {
        emit(job.prototype, choice, choice.level, ranks.x, kept);
    }
    if choice.handed_over > 0.0 {
        emit(job.prototype, choice, choice.level + 1u, ranks.y, -max(kept, 1e-6));
    }
}
