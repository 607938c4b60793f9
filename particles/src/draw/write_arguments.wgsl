// How a finished list is to be drawn. The kernel binds `arguments`.

// Pixels. Under this mean area, a sprite's second triangle costs more than the pixels that a single,
// larger one wastes.
const LONE_TRIANGLE_AREA = 12.0;
// A list is stacked if it covers the view so many times, with sprites of this mean area in pixels.
const STACKED_DEPTH = 4.0;
const STACKED_AREA = 1024.0;

// For a list of `count`, whose sprites cover so many of AREA_UNIT between them.
fn write_arguments(count: u32, covered: u32) {
    let area = f32(covered) * AREA_UNIT;
    arguments.count = count;
    arguments.instances = (count + arguments.particles_in_instance - 1u) / arguments.particles_in_instance;
    arguments.are_stacked = u32(count <= MOST_STACKED && area >= max(STACKED_DEPTH * view.size.x * view.size.y, STACKED_AREA * f32(count)));
    if arguments.may_be_triangles != 0u {
        let are_triangles = area < LONE_TRIANGLE_AREA * f32(count);
        arguments.corners = select(6u, 3u, are_triangles) * QUADS_IN_INSTANCE;
        arguments.first_index = select(0u, FIRST_LONE_TRIANGLE, are_triangles);
    }
}
