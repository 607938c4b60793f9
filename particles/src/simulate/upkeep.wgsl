// The kernels that are the same for every layer: closing the gaps that a step leaves, and rebasing.

@group(1) @binding(0) var<uniform> new_from_old: mat4x4f;

@compute @workgroup_size(WORKGROUP)
fn fill_pairs(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    move_pairs(id, grid);
}

@compute @workgroup_size(WORKGROUP)
fn fill_rest(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    move_rest(id, grid);
}

@compute @workgroup_size(WORKGROUP)
fn rebase(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let alive = state[state_of(id.z, layer.index) + ALIVE];
    for (var i = id.x; i < alive; i += grid.x * WORKGROUP) {
        let quad = (id.z * layer.capacity + i) * layer.particle_quads;
        let first = particles[quad];
        let second = particles[quad + 1u];
        let position = new_from_old * vec4f(bitcast<vec3f>(first.xyz), 1.0);
        let velocity = new_from_old * vec4f(bitcast<vec3f>(second.xyz), 0.0);
        particles[quad] = vec4u(bitcast<vec3u>(position.xyz), first.w);
        particles[quad + 1u] = vec4u(bitcast<vec3u>(velocity.xyz), second.w);
        if layer.heading_quad != 0u {
            let words = particles[quad + layer.heading_quad];
            let heading = new_from_old * vec4f(bitcast<vec3f>(words.xyz), 0.0);
            particles[quad + layer.heading_quad] = vec4u(bitcast<vec3u>(heading.xyz), words.w);
        }
        for (var at = layer.trail_quad; at != 0u && at < layer.particle_quads; at += layer.trail_point_quads) {
            let point = particles[quad + at];
            let place = new_from_old * vec4f(bitcast<vec3f>(point.xyz), 1.0);
            particles[quad + at] = vec4u(bitcast<vec3u>(place.xyz), point.w);
        }
    }
}
