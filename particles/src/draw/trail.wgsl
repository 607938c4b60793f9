// The points of a strip behind each particle in `list`, from its head to its tail.

@group(1) @binding(4) var<storage, read> listed: Arguments;

const TRAIL_QUADS = TRAIL_POINTS - 1u;
const TRAILS_IN_INSTANCE = MOST_QUADS_IN_INSTANCE / TRAIL_QUADS;

var<private> own_particle: u32;
var<private> own_length: u32;

fn begin_segment(vertex: u32, instance: u32) -> u32 {
    let nth = instance * TRAILS_IN_INSTANCE + vertex / 4u / TRAIL_QUADS;
    if nth < listed.count {
        own_particle = list[nth];
        load_for_drawing(own_particle);
        own_length = trail_length(own_particle);
    }
    return vertex / 4u % TRAIL_QUADS;
}

fn strip_point(nth: u32) -> StripPoint {
    if nth >= own_length {
        return StripPoint();
    }
    let point = trail_point(own_particle, nth);
    // Culling has checked the looks of the head alone.
    let shows = in_range(point.color) && in_range(vec4f(point.size));
    let radius = select(0.0, 0.5 * max(point.size, 0.0), shows);
    return StripPoint(true, point.position - view.camera, radius, select(vec4f(), point.color, shows), point.along);
}
