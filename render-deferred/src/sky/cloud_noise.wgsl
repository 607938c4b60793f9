// The billows of clouds, as a volume that tiles: Worley noise turned inside out, in octaves (Schneider 2015).

@group(0) @binding(30) var billows_out: texture_storage_3d<rgba8unorm, write>;

fn billow(place: vec3f, cells: i32) -> f32 {
    let p = place * f32(cells);
    var nearest = 1.0;
    for (var i = 0; i < 27; i++) {
        let cell = vec3i(floor(p)) + vec3i(i % 3, i / 3 % 3, i / 9) - 1;
        nearest = min(nearest, distance(p, vec3f(cell) + hash3((cell + cells) % cells + 64 * cells)));
    }
    return 1.0 - nearest;
}

@compute @workgroup_size(8, 8)
fn paint_billows(@builtin(global_invocation_id) id: vec3u) {
    let place = (vec3f(id) + 0.5) / vec3f(textureDimensions(billows_out));
    let sum = 0.57 * billow(place, 4) + 0.29 * billow(place, 9) + 0.14 * billow(place, 19);
    textureStore(billows_out, id, vec4f(saturate(0.5 + 2.0 * (sum - 0.48))));
}
