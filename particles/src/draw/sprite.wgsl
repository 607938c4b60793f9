// Sprites as hardware quads.

@group(1) @binding(4) var<storage, read> listed: Arguments;

fn coverage(uv: vec2f, pixel: vec2f) -> f32 {
    if BLEND == OPAQUE {
        return profile_at(uv);
    }
    return sprite_coverage(uv, pixel);
}

// Clipping loses triangles that are millions of times wider than the view. So a quad is cut off at
// this many times its distance, where it is within a ten-thousandth of a radian of its horizon.
const FARTHEST = 1e4;

fn within_reach(quad: Quad, uv: vec2f) -> vec2f {
    let squares = max(vec2f(dot(quad.u, quad.u), dot(quad.v, quad.v)), vec2f(1e-30));
    let nearest = clamp(-vec2f(dot(quad.center, quad.u), dot(quad.center, quad.v)) / squares, vec2f(-1.0), vec2f(1.0));
    // An orthographic view's height stands in for the distance.
    let range = max(length(quad.center + quad.u * nearest.x + quad.v * nearest.y), view.size.y / view.focal);
    let reach = FARTHEST * range * inverseSqrt(squares);
    return clamp(uv, nearest - reach, nearest + reach);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    if quad_of(index, instance) >= listed.count {
        return no_vertex();
    }
    load_for_drawing(list[quad_of(index, instance)]);
    let quad = sprite_quad();
    let f = footprint(quad);
    // A quad seen edge on would grow without bound, and through the camera.
    let room = 0.25 * max(f.clip.w, 0.0) / max(abs(vec2f(f.clip_u.w, f.clip_v.w)), vec2f(1e-20));
    let margin = select(min(view.margin * f.pixel, room), vec2f(), BLEND == OPAQUE);
    let uv = within_reach(quad, corner_of(index) * (1.0 + margin));
    let clip = f.clip + f.clip_u * uv.x + f.clip_v * uv.y;
    let place = quad.center + quad.u * uv.x + quad.v * uv.y;
    return varyings(clip, uv, paint(quad.center, p.color, sprite_light(quad)), place, sprite_normal(quad));
}
