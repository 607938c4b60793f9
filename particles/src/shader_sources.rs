//! A list of the shaders, for tests that give them to a compiler other than the device's.

use crate::codegen::{self, DrawStage, EffectLayout};
use crate::draw::{Target, sprite_lanes};
use crate::effect::{Blend, Effect, Geometry};
use crate::error::Result;
use crate::gpu;

/// The label and WGSL of every module that simulating `effect` and drawing it into `target` can
/// compile, on a software GPU or on another. Not a part of the API.
#[doc(hidden)]
pub fn shader_sources(
    effect: &Effect,
    target: Target,
    is_software: bool,
) -> Result<Vec<(String, String)>> {
    let (layout, clips) = (EffectLayout::new(effect)?, target.clips());
    let shared = [
        ("upkeep", codegen::upkeep_shader()),
        ("depth copy", codegen::depth_copy_shader(target.is_multisampled())),
        ("lists", codegen::list_shader()),
        ("carries", codegen::carries_shader()),
        ("composite", codegen::composite_shader()),
        ("flatten", codegen::flatten_shader(clips)),
        ("wipe", codegen::wipe_shader(clips)),
        ("picture", codegen::picture_shader(false)),
        ("ceiling", codegen::picture_shader(true)),
    ];
    let mut all = shared.map(|(label, source)| (label.to_owned(), source)).to_vec();
    for (index, (layer, own)) in effect.layers.iter().zip(&layout.layers).enumerate() {
        let mut add = |stage, source| all.push((format!("{}: {stage}", layer.name), source));
        add("step", codegen::step_shader(effect, &layout, index));
        add("snapshot", codegen::snapshot_shader(effect, &layout, index));
        if layer.render.geometry != Geometry::None {
            let draw = |stage| codegen::draw_shader(layer, own, stage, target.is_multisampled());
            let sprite_lanes = sprite_lanes(&layer.render, is_software);
            add("cull", draw(DrawStage::Cull { mesh_radius: 1.0, sprite_lanes }));
            add("hardware", draw(DrawStage::Hardware));
            if layer.render.blend != Blend::Opaque {
                add("offscreen", draw(DrawStage::Offscreen { clips }));
            }
        }
    }
    let adapt = |(label, source): (_, String)| (label, gpu::adapted(&source, is_software).into());
    Ok(all.into_iter().map(adapt).collect())
}
