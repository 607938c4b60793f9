//! The shaders that all effects share.

use super::{
    BINS, DRAW_ARGUMENTS, GAPS, LAYER, MARKS, RESOLVE, SIMULATION_BINDINGS, SUMS, TILES, VIEW,
    WRITE_ARGUMENTS,
};

const TILE_QUADS: &str = include_str!("../draw/tile_quads.wgsl");

pub(crate) fn upkeep_shader() -> String {
    [LAYER, SIMULATION_BINDINGS, GAPS, include_str!("../simulate/upkeep.wgsl")].concat()
}

/// The shader that builds and sorts any layer's list.
pub(crate) fn list_shader() -> String {
    let own = [include_str!("../draw/list.wgsl"), include_str!("../draw/sort.wgsl")].concat();
    [LAYER, VIEW, DRAW_ARGUMENTS, WRITE_ARGUMENTS, MARKS, &own].concat()
}

pub(crate) fn allot_shader() -> String {
    [VIEW, TILES, SUMS, BINS, include_str!("../draw/allot.wgsl")].concat()
}

pub(crate) fn clear_sums_shader() -> String {
    [VIEW, TILES, SUMS, include_str!("../draw/clear_sums.wgsl")].concat()
}

pub(crate) fn composite_shader() -> String {
    [VIEW, TILES, TILE_QUADS, SUMS, RESOLVE, include_str!("../draw/composite.wgsl")].concat()
}

/// The same for a multisampled target: for the nearer samples of each pixel, or for the `farther`.
pub(crate) fn composite_samples_shader(samples: u32, farther: bool) -> String {
    let (depth, own) = (scene_depth(samples), include_str!("../draw/composite_samples.wgsl"));
    format!("const FARTHER = {farther};\n{depth}{VIEW}{TILES}{TILE_QUADS}{SUMS}{RESOLVE}{own}")
}

pub(super) fn scene_depth(samples: u32) -> String {
    let kind = if samples > 1 { "texture_depth_multisampled_2d" } else { "texture_depth_2d" };
    let own = include_str!("../draw/scene_depth.wgsl");
    format!("alias SceneDepth = {kind};\nconst SAMPLES = {samples}u;\n{own}")
}

/// `clips` tells whether the host's target holds nothing above 1.
pub(crate) fn flatten_shader(clips: bool) -> String {
    let own = include_str!("../draw/flatten.wgsl");
    format!("const CLIPS = {clips};\n{VIEW}{TILES}{SUMS}{RESOLVE}{own}")
}

pub(crate) fn wipe_shader(clips: bool) -> String {
    format!("const CLIPS = {clips};\n{VIEW}{TILES}{}", include_str!("../draw/wipe.wgsl"))
}

/// The shader that applies the flattened picture's light, or else its `ceiling`.
pub(crate) fn picture_shader(ceiling: bool) -> String {
    format!(
        "const CEILING = {ceiling};\n{VIEW}{TILES}{TILE_QUADS}{}",
        include_str!("../draw/picture.wgsl")
    )
}
