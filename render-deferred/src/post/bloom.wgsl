// The dual filter (Bjørge 2015). It has no threshold, and it conserves light.

@group(0) @binding(28) var source: texture_2d<f32>;
@group(0) @binding(29) var same_size: texture_2d<f32>;
@group(0) @binding(30) var bloom_out: texture_storage_2d<rgba16float, write>;

fn tap(id: vec3u, offset: vec2f) -> vec3f {
    let uv = (vec2f(id.xy) + 0.5 + offset) / vec2f(textureDimensions(bloom_out));
    // What the host drew may have overflowed.
    return storable(textureSampleLevel(source, clamped, uv, 0.0).rgb);
}

// Four taps, a quarter turn apart.
fn ring(id: vec3u, offset: vec2f) -> vec3f {
    let turned = vec2f(-offset.y, offset.x);
    return tap(id, offset) + tap(id, turned) + tap(id, -offset) + tap(id, -turned);
}

@compute @workgroup_size(8, 8)
fn shrink(@builtin(global_invocation_id) id: vec3u) {
    if !outside(id, textureDimensions(bloom_out)) {
        let color = (4.0 * tap(id, vec2f(0.0)) + ring(id, vec2f(0.5))) / 8.0;
        textureStore(bloom_out, id.xy, vec4f(color, 1.0));
    }
}

@compute @workgroup_size(8, 8)
fn spread(@builtin(global_invocation_id) id: vec3u) {
    if !outside(id, textureDimensions(bloom_out)) {
        let wider = (2.0 * ring(id, vec2f(1.0)) + ring(id, vec2f(2.0, 0.0))) / 12.0;
        let color = mix(textureLoad(same_size, id.xy, 0).rgb, wider, 0.75);
        textureStore(bloom_out, id.xy, vec4f(color, 1.0));
    }
}
