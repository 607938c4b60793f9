// What the GPU decides about drawing a layer.

// Workgroups along x in the culling dispatch. y counts the rows, and z is the slot.
const ROW = 256u;
// Sprites and ribbons are drawn as instances of this many quads, whose corners an index buffer shares.
const QUADS_IN_INSTANCE = 64u;
// An instance holds as many whole trails as fit in so many.
const MOST_QUADS_IN_INSTANCE = 256u;

struct Arguments {
    cull_dispatch: vec3u,
    // Groups of WORKGROUP particles in the fullest slot.
    groups: u32,
    // These two begin the arguments of a draw, indexed or not. The CPU sets the first.
    corners: u32,
    instances: u32,
    zeros: array<u32, 3>,
    // Both set by the CPU.
    particles_in_instance: u32,
    sprite_lanes: u32,
    // Particles in the hardware path's list.
    count: u32,
}
