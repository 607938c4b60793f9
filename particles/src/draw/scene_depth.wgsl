// The host's depth.

@group(0) @binding(1) var scene_depth: SceneDepth;

// The depths of the nearest and the farthest sample of a pixel of the view.
fn scene_at(place: vec2u) -> vec2f {
    var range = vec2f(textureLoad(scene_depth, view.origin + place, 0));
    for (var sample = 1u; sample < SAMPLES; sample++) {
        let depth = textureLoad(scene_depth, view.origin + place, sample);
        range = vec2f(min(range.x, depth), max(range.y, depth));
    }
    return select(range, range.yx, view.nearer > 0.0);
}
