// The points of strips through each emitter's particles, which `list` holds from the newest to the
// oldest.

@group(1) @binding(4) var<storage, read> listed: Arguments;

// The emitter's slot, and what tells the strip from that emitter's others.
var<private> own_strip: vec3u;

// Loads the nth particle of the list, and tells its strip.
fn load_listed(nth: u32) -> vec3u {
    let particle = list[min(nth, listed.count - 1u)];
    load_for_drawing(particle);
    return vec3u(particle / layer.capacity, p.serial / STRIP_POINTS, p.breaks);
}

fn begin_segment(vertex: u32, instance: u32) -> u32 {
    let first = quad_of(vertex, instance);
    own_strip = load_listed(first);
    return first;
}

fn strip_point(nth: u32) -> StripPoint {
    let strip = load_listed(nth);
    let exists = nth < listed.count && all(strip == own_strip);
    return StripPoint(exists, p.position - view.camera, 0.5 * max(p.size, 0.0), p.color, life());
}
