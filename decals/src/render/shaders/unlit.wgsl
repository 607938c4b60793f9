// Unlit decals. Any stack of the three blends comes to `picture * filter * (1 - cover.a) + cover`.

@group(1) @binding(5) var cover_layer: texture_storage_2d<rgba16float, write>;
@group(1) @binding(6) var filter_layer: texture_storage_2d<rgba16float, write>;

var<private> cover: vec4<f32>;
var<private> passed: vec3<f32> = vec3(1.0);

fn blend(decal: Live, at: Footprint) {
    let color = sample_color(decal, at);
    let flags = decals[decal.slot].flags;
    if (flags & FILTERS) != 0u {
        let factor = color.rgb + (1.0 - color.a);
        passed = storable(vec4(passed * factor, 0.0)).rgb;
        cover = storable(cover * vec4(factor, 1.0));
    } else if (flags & ADDS) != 0u {
        cover += vec4(color.rgb, 0.0);
    } else {
        cover = color + cover * (1.0 - color.a);
    }
}

fn store() {
    textureStore(cover_layer, pixel, storable(cover));
    textureStore(filter_layer, pixel, vec4(passed, 1.0));
}
