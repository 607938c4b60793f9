// What the GPU decides about drawing a layer.

struct Arguments {
    cull_dispatch: vec3u,
    // Workgroups that the fullest slot needs.
    groups: u32,
    draw: vec4u,
    // Particles in the hardware path's list.
    count: u32,
    // Set by the CPU. 0 without a mesh.
    mesh_vertices: u32,
}
