// Filtering an impostor's atlases. Colours and normals are weighted by coverage.

@group(0) @binding(28) var source: texture_2d<f32>;
@group(0) @binding(30) var atlas_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(31) var normals_out: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    var color: vec4f;
    var normal: vec3f;
    for (var i = 0; i < 4; i++) {
        let pixel = vec2i(id.xy) * 2 + vec2i(i % 2, i / 2);
        if depth_at(pixel) > 0.0 {
            color += vec4f(textureLoad(albedo_target, pixel, 0).rgb, 1.0);
            normal += textureLoad(normal_target, pixel, 0).xyz;
        }
    }
    textureStore(atlas_out, id.xy, color / 4.0);
    textureStore(normals_out, id.xy, vec4f(normal, color.a) / 4.0);
}

@compute @workgroup_size(8, 8)
fn shrink(@builtin(global_invocation_id) id: vec3u) {
    var sum: vec4f;
    for (var i = 0u; i < 4u; i++) {
        sum += textureLoad(source, id.xy * 2u + vec2u(i % 2u, i / 2u), 0);
    }
    textureStore(atlas_out, id.xy, sum / 4.0);
}
