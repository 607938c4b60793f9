// The camera and its light. Positions are measured from the camera, which keeps their precision.

struct View {
    clip_from_relative: mat4x4f,
    // How far each clip coordinate can change in one metre.
    clip_per_metre: vec4f,
    // Maps a depth d to view-space z as (x d + y) / (z d + w).
    unproject: vec4f,
    camera: vec3f,
    exposure: f32,
    right: vec3f,
    // 1 when nearer is greater, and -1 when it is less.
    nearer: f32,
    up: vec3f,
    // Sprites that touch more pixels than this take the hardware path.
    splat_limit: f32,
    back: vec3f,
    // Pixels that a hardware quad adds on each side, to hold the whole filtered edge.
    margin: f32,
    light_direction: vec3f,
    has_depth: u32,
    light_color: vec3f,
    orthographic: u32,
    ambient: vec3f,
    // Whether it shows only the slots that each layer's marks list.
    chooses_slots: u32,
    fog_color: vec3f,
    // Pixels in a metre at a clip w of 1.
    focal: f32,
    size: vec2f,
    // What the compute rasteriser does with a small sprite: one of the constants below.
    rasteriser: u32,
    // Whether the view reverses the winding of triangles.
    mirrored: u32,
    // Its top left pixel in the host's depth.
    origin: vec2u,
    // How many of each `view_lights` holds.
    lights: u32,
    cascades: u32,
    // Fog is the product of three kinds: by these two rates, by the square of this density times the
    // distance, and along a ramp with this start and slope.
    extinction: vec3f,
    squared_density: f32,
    inscattering: vec3f,
    fog_opacity: f32,
    fog_ramp: vec2f,
}

// Nothing.
const OFF = 0u;
// Adds it to the sums.
const DIRECT = 1u;
// Counts it in the bins that it touches.
const SURVEY = 2u;
// Lists it in them.
const BINNED = 3u;

@group(0) @binding(0) var<uniform> view: View;
