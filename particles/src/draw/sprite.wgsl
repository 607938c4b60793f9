// Sprites as hardware quads.

@group(1) @binding(5) var<storage, read> listed: Arguments;

fn coverage(uv: vec2f, pixel: vec2f) -> f32 {
    return sprite_coverage(uv, pixel);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    if quad_of(index, instance) >= listed.count {
        return NOWHERE;
    }
    load_for_drawing(list[quad_of(index, instance)]);
    let quad = sprite_quad();
    let f = footprint(quad);
    // A quad seen edge on would grow without bound, and through the camera.
    let room = 0.25 * max(f.clip.w, 0.0) / max(abs(vec2f(f.clip_u.w, f.clip_v.w)), vec2f(1e-20));
    let uv = corner_of(index) * (1.0 + min(view.margin * f.pixel, room));
    let clip = f.clip + f.clip_u * uv.x + f.clip_v * uv.y;
    return varyings(clip, uv, paint(quad.center, scattered_light(quad.center)));
}
