// Copies the host's depth, which may have several samples, and may be drawn over before the next step.

@group(0) @binding(0) var host_depth: HostDepth;
@group(0) @binding(1) var copy: texture_storage_2d<r32float, write>;
// The view's corner in the host's depth.
@group(0) @binding(2) var<uniform> corner: vec4u;

@compute @workgroup_size(16, 16)
fn copy_depth(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(copy)) {
        textureStore(copy, id.xy, vec4f(textureLoad(host_depth, corner.xy + id.xy, 0)));
    }
}
