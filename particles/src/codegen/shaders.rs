//! All the shaders of one layer, and the table of numbers that they share when they are editable.

use super::drawing::{DrawStage, draw_shader};
use super::layout::EffectLayout;
use super::source::Source;
use super::step::step_shader;
use crate::draw::Target;
use crate::effect::{Blend, Effect, Geometry};

/// What fits WebGPU's smallest uniform binding, after the rest of `Layer`.
const MAX_NUMBER_QUADS: usize = 4096 - 4;
/// The step's numbers begin at a multiple of this many quads, so that few changes to the drawing move them.
const STEP_ALIGNMENT: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ShaderKind {
    Cull,
    ShortList,
    Bins,
    Stack,
    Hardware,
    Offscreen,
    Step,
}

/// What a layer's shaders depend on, beside the effect.
#[derive(Clone, Copy)]
pub(crate) struct Host {
    pub target: Target,
    pub is_software: bool,
}

pub(crate) struct LayerShaders {
    index: usize,
    host: Host,
    mesh_radius: f32,
    /// Each with its key, and if it is editable, its first quad of the table.
    stages: Vec<(ShaderKind, u64, Option<usize>)>,
    /// Whole quads.
    pub numbers: Vec<u32>,
}

impl LayerShaders {
    /// The layer's mesh, if it draws one, fits in `mesh_radius`.
    pub fn new(
        effect: &Effect,
        layout: &EffectLayout,
        index: usize,
        host: Host,
        mesh_radius: f32,
    ) -> Self {
        use ShaderKind::*;
        let layer = &effect.layers[index];
        let is_drawn = layer.render.geometry != Geometry::None;
        let kinds = [
            (Cull, is_drawn),
            (ShortList, is_drawn),
            (Bins, host.is_card() && layer.render.may_splat()),
            (Stack, host.is_card() && layer.render.may_stack()),
            (Hardware, is_drawn),
            (Offscreen, is_drawn && layer.render.blend != Blend::Opaque),
            (Step, true),
        ];
        let kinds = Vec::from_iter(kinds.into_iter().filter_map(|(kind, has)| has.then_some(kind)));
        let mut shaders =
            Self { index, host, mesh_radius, stages: Vec::new(), numbers: Vec::new() };
        let sources: Vec<_> =
            kinds.iter().map(|&kind| shaders.source(effect, layout, kind, host.target)).collect();
        let (mut numbers, mut firsts) = (Vec::new(), Vec::new());
        for (&kind, source) in kinds.iter().zip(&sources).filter(|_| layout.is_editable) {
            if kind == Step {
                numbers.resize(numbers.len().next_multiple_of(4 * STEP_ALIGNMENT), 0);
            }
            firsts.push(numbers.len() / 4);
            numbers.extend(source.numbers());
            numbers.resize(numbers.len().next_multiple_of(4), 0);
        }
        // A layer with more is baked, and so compiled again at each change.
        if numbers.len() > 4 * MAX_NUMBER_QUADS {
            (numbers, firsts) = Default::default();
        }
        let stages = kinds.iter().zip(&sources).enumerate().map(|(nth, (&kind, source))| {
            let first = firsts.get(nth).copied();
            (kind, source.key(first), first)
        });
        (shaders.stages, shaders.numbers) = (stages.collect(), numbers);
        shaders
    }

    /// The shaders that it has. Those with equal keys have equal text.
    pub fn keys(&self) -> impl Iterator<Item = (ShaderKind, u64)> {
        self.stages.iter().map(|&(kind, key, _)| (kind, key))
    }

    pub fn key(&self, wanted: ShaderKind) -> Option<u64> {
        self.keys().find_map(|(kind, key)| (kind == wanted).then_some(key))
    }

    /// From the `effect` and `layout` that it was made with. Texts are large, so none is kept.
    pub fn wgsl(&self, effect: &Effect, layout: &EffectLayout, kind: ShaderKind) -> String {
        self.wgsl_for(effect, layout, kind, self.host.target)
    }

    /// The same for another target. Its key tells it from the others for that target.
    pub fn wgsl_for(
        &self,
        effect: &Effect,
        layout: &EffectLayout,
        kind: ShaderKind,
        target: Target,
    ) -> String {
        let first = self.stages.iter().find(|stage| stage.0 == kind).and_then(|stage| stage.2);
        self.source(effect, layout, kind, target).wgsl(first)
    }

    fn source(
        &self,
        effect: &Effect,
        layout: &EffectLayout,
        kind: ShaderKind,
        target: Target,
    ) -> Source {
        let layer = &effect.layers[self.index];
        let stage = match kind {
            ShaderKind::Step => return step_shader(effect, layout, self.index),
            ShaderKind::Cull => DrawStage::Cull {
                mesh_radius: self.mesh_radius,
                may_bin: self.host.is_card() && layer.render.may_splat(),
            },
            ShaderKind::ShortList => DrawStage::ShortList { mesh_radius: self.mesh_radius },
            ShaderKind::Bins => DrawStage::Bins,
            ShaderKind::Stack => DrawStage::Stack { clips: target.clips() },
            ShaderKind::Hardware => DrawStage::Hardware,
            ShaderKind::Offscreen => DrawStage::Offscreen { clips: target.clips() },
        };
        draw_shader(layer, &layout.layers[self.index], stage, target)
    }
}

impl Host {
    /// Bins and stacks lean on workgroup memory and plentiful arithmetic, which a software GPU lacks.
    fn is_card(self) -> bool {
        !self.is_software || self.target.is_as_on_a_card
    }
}
