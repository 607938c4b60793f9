//! A list of the shaders, for tests that give them to a compiler other than the device's.

use crate::codegen::{self, EffectLayout, Host, LayerShaders, Residence};
use crate::draw::Target;
use crate::effect::Effect;
use crate::error::Result;
use crate::gpu;

/// The label and WGSL of every module that simulating `effect` and drawing it into `target` can
/// compile, on a software GPU or on another, baked or editable. Not a part of the API.
#[doc(hidden)]
pub fn shader_sources(
    effect: &Effect,
    target: Target,
    is_software: bool,
    is_editable: bool,
) -> Result<Vec<(String, String)>> {
    let (layout, clips) = (EffectLayout::new(effect, is_editable)?, target.clips());
    let shared = [
        ("upkeep", codegen::upkeep_shader()),
        ("depth copy", codegen::depth_copy_shader(target.is_multisampled())),
        ("lists", codegen::list_shader()),
        ("allot", codegen::allot_shader()),
        ("clear sums", codegen::clear_sums_shader()),
        ("composite", codegen::composite_shader()),
        ("flatten", codegen::flatten_shader(clips)),
        ("wipe", codegen::wipe_shader(clips)),
        ("picture", codegen::picture_shader(false)),
        ("ceiling", codegen::picture_shader(true)),
    ];
    let mut all = shared.map(|(label, source)| (label.to_owned(), source)).to_vec();
    for farther in [false, true].into_iter().filter(|_| target.is_multisampled()) {
        all.push((
            format!("composite samples, {farther}"),
            codegen::composite_samples_shader(target.samples, farther),
        ));
    }
    for (index, layer) in effect.layers.iter().enumerate() {
        let mut add = |stage: &str, source| all.push((format!("{}: {stage}", layer.name), source));
        let shaders = LayerShaders::new(effect, &layout, index, Host { target, is_software }, 1.0);
        shaders
            .keys()
            .for_each(|(kind, _)| add(&format!("{kind:?}"), shaders.wgsl(effect, &layout, kind)));
        add("snapshot", codegen::snapshot_shader(effect, &layout, index));
        let migration =
            codegen::migration_shader(&Residence::of(&layout, index), effect, &layout, index);
        migration.into_iter().filter(|_| is_editable).for_each(|source| add("migration", source));
    }
    let adapt = |(label, source): (_, String)| (label, gpu::adapted(&source, is_software).into());
    Ok(all.into_iter().map(adapt).collect())
}
