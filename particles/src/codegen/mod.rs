//! From a valid effect to WGSL that holds only what the effect uses.
//!
//! The fixed parts are `.wgsl` files beside their passes. They call a few functions and constants
//! that this module writes. Only numbers and fixed names are ever written: no text from an effect.

mod anchor;
mod birth;
mod children;
mod contacts;
mod drawing;
mod forces;
mod layout;
mod logic;
mod looks;
mod migration;
mod parts;
mod sdf;
mod shaders;
mod shared;
mod source;
mod step;
mod storage;
mod text;
mod wide;

pub(crate) use anchor::Anchor;
pub(crate) use layout::{
    Asset, CAMERA_QUADS, EffectLayout, FRAME_QUADS, LayerLayout, MAX_TURNOVER, RECORD_HEAD_QUADS,
    STATE_HEAD_WORDS,
};
pub(crate) use migration::{Residence, migration_shader};
pub(crate) use parts::dealt;
pub(crate) use shaders::{Host, LayerShaders, ShaderKind};
pub(crate) use shared::{
    allot_shader, clear_sums_shader, composite_samples_shader, composite_shader, flatten_shader,
    list_shader, picture_shader, upkeep_shader, wipe_shader,
};

use crate::effect::Effect;
use crate::error::Result;

const LAYER: &str = concat!(include_str!("layer.wgsl"), "\n", include_str!("state.wgsl"));
const SIMULATION_BINDINGS: &str = include_str!("../simulate/bindings.wgsl");
const GAPS: &str = include_str!("../simulate/gaps.wgsl");
const VIEW: &str = include_str!("../draw/view.wgsl");
const SUMS: &str = include_str!("../draw/sums.wgsl");
const RESOLVE: &str = include_str!("../draw/resolve.wgsl");
const BINS: &str = include_str!("../draw/bins.wgsl");
const MARKS: &str = include_str!("../draw/marks.wgsl");
const TILES: &str = include_str!("../draw/tiles.wgsl");
const WRITE_ARGUMENTS: &str = include_str!("../draw/write_arguments.wgsl");
const DRAW_ARGUMENTS: &str = include_str!("../draw/arguments.wgsl");

/// The shader that copies the host's depth for particles to collide with.
pub(crate) fn depth_copy_shader(multisampled: bool) -> String {
    let depth = if multisampled { "texture_depth_multisampled_2d" } else { "texture_depth_2d" };
    format!("alias HostDepth = {depth};\n{}", include_str!("../simulate/depth_copy.wgsl"))
}

pub(crate) fn snapshot_shader(effect: &Effect, layout: &EffectLayout, index: usize) -> String {
    let particle = looks::particle(&effect.layers[index], &layout.layers[index]);
    source::Source(particle + include_str!("../simulate/snapshot.wgsl")).wgsl(None)
}

impl Effect {
    /// The WGSL that simulates the named layer, for reading and debugging. Its form may change in
    /// any release.
    pub fn wgsl(&self, layer: &str) -> Result<String> {
        let layout = EffectLayout::new(self, false)?;
        Ok(step::step_shader(self, &layout, self.find_layer(layer)?).wgsl(None))
    }
}
