// What the GPU decides about drawing a layer.

// Sprites and ribbons are drawn as instances of this many quads, whose corners an index buffer shares.
const QUADS_IN_INSTANCE = 64u;
// An instance holds as many whole trails as fit in so many.
const MOST_QUADS_IN_INSTANCE = 256u;
// After the quads, the index buffer has one instance of them without their second triangles.
const FIRST_LONE_TRIANGLE = 6u * MOST_QUADS_IN_INSTANCE;
// The most sprites in a list that is blended in compute.
const MOST_STACKED = 16384u;

struct Arguments {
    // These five are those of a draw, indexed or not. The CPU sets the first.
    corners: u32,
    instances: u32,
    first_index: u32,
    zeros: array<u32, 2>,
    // Both set by the CPU.
    particles_in_instance: u32,
    may_be_triangles: u32,
    // Particles in the hardware path's list.
    count: u32,
    // Whether they are large, and lie deep enough to be worth blending in compute.
    are_stacked: u32,
}
