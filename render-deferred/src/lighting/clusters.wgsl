// Marking the lights whose spheres touch each cluster's box.

@group(0) @binding(22) var<storage, read_write> masks_out: array<u32>;

@compute @workgroup_size(8, 8)
fn assign(@builtin(global_invocation_id) cell: vec3u) {
    let tile = frame.size / vec2f(CLUSTERS.xy);
    // A pixel wider each way, for the jitter.
    let corners = mat2x2f(vec2f(cell.xy) * tile - 1.0, vec2f(cell.xy + 1u) * tile + 1.0);
    let first = view_ray(corners[0]);
    let last = view_ray(corners[1]);
    let origins = mat2x3f(view_origin(corners[0]), view_origin(corners[1]));
    let near = select(exp2((f32(cell.z) - 1.0) / SLICES_PER_DOUBLING), 0.0, cell.z == 0u);
    let far = select(exp2(f32(cell.z) / SLICES_PER_DOUBLING), 1e9, cell.z + 1u == CLUSTERS.z);
    let low = min(min(first * near, first * far), min(last * near, last * far))
        + min(origins[0], origins[1]);
    let high = max(max(first * near, first * far), max(last * near, last * far))
        + max(origins[0], origins[1]);
    for (var word = 0u; word * 32u < frame.light_count; word++) {
        var mask = 0u;
        for (var bit = 0u; bit < min(32u, frame.light_count - word * 32u); bit++) {
            let light = lights[word * 32u + bit];
            let center = light.position * frame.world_from_view;
            mask |= u32(distance(center, clamp(center, low, high)) < light.range) << bit;
        }
        masks_out[cluster_index(cell) * MASK_WORDS + word] = mask;
    }
}
