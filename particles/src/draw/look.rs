//! How one layer looks: its assets and its pipelines, which all its pools share.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, OnceLock};

use wgpu::{ComputePipeline, RenderPipeline};

use super::mesh::GpuMesh;
use super::painter::{MOST_QUADS_IN_INSTANCE, QUADS_IN_INSTANCE};
use super::runs::Load;
use super::{DrawCompiler, MOST_TARGETS, Phase, stack};
use crate::assets::Assets;
use crate::check::Place;
use crate::codegen::ShaderKind;
use crate::effect::{Blend, Geometry};
use crate::error::{Result, require};

use crate::simulate::Plan;

/// How one layer of an effect looks.
pub(super) struct LayerLook {
    pub index: usize,
    pub phase: Phase,
    pub is_shown: bool,
    geometry: Geometry,
    may_splat: bool,
    sort: bool,
    additive: bool,
    /// In metres, if its sprites may be stacked.
    pub puff_size: Option<f32>,
    /// Those of one trail.
    trail_quads: Option<u32>,
    pub texture: Option<wgpu::TextureView>,
    pub mesh: Option<GpuMesh>,
    /// For each painter.
    pipelines: [OnceLock<Box<Pipelines>>; MOST_TARGETS],
}

#[derive(Default)]
struct Pipelines {
    /// For each [`Stage`].
    kernels: [OnceLock<Arc<Vec<ComputePipeline>>>; Stage::ALL.len()],
    /// For each [`Destination`].
    draws: [OnceLock<Arc<RenderPipeline>>; 2],
}

/// What a layer's own kernels do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Cull,
    ShortList,
    Bins,
    Stack,
}

impl Stage {
    const ALL: [Self; 4] = [Self::Cull, Self::ShortList, Self::Bins, Self::Stack];

    fn shader(self) -> ShaderKind {
        match self {
            Self::Cull => ShaderKind::Cull,
            Self::ShortList => ShaderKind::ShortList,
            Self::Bins => ShaderKind::Bins,
            Self::Stack => ShaderKind::Stack,
        }
    }
}

/// Where the hardware draws a layer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Destination {
    Host,
    Offscreen,
}

impl Destination {
    const ALL: [Self; 2] = [Self::Host, Self::Offscreen];

    pub fn shader(self) -> ShaderKind {
        match self {
            Self::Host => ShaderKind::Hardware,
            Self::Offscreen => ShaderKind::Offscreen,
        }
    }
}

impl LayerLook {
    /// One for each layer that is drawn.
    pub fn all(compiler: &DrawCompiler, plan: &Plan, assets: &Assets) -> Result<Vec<Self>> {
        let (device, effect) = (&compiler.device, &plan.effect);
        let layers = effect.layers.iter().map(|layer| &layer.render).enumerate();
        let drawn = layers.filter(|(_, render)| render.geometry != Geometry::None);
        // Layers that name one mesh share its buffers.
        let mut meshes = HashMap::<&str, GpuMesh>::new();
        let looks = drawn.map(|(index, render)| {
            let layer = const { &Place::argument("layers") }.index(index);
            let place = layer.key("render");
            let is_opaque = render.blend == Blend::Opaque;
            let problem = "`opaque` writes depth, and the `Target` has none";
            require(!is_opaque || compiler.target.depth.is_some(), place.key("blend"), problem)?;
            let texture =
                |name| assets.filterable_texture(device, name, place.key("texture")).cloned();
            if let Some(name) = render.mesh.as_deref()
                && let Entry::Vacant(entry) = meshes.entry(name)
            {
                entry.insert(GpuMesh::new(
                    device,
                    assets.find_mesh(name, place.key("mesh"))?,
                    name,
                )?);
            }
            Ok(Self {
                index,
                phase: if is_opaque { Phase::Opaque } else { Phase::Blended },
                is_shown: true,
                geometry: render.geometry,
                may_splat: render.may_splat(),
                sort: render.sort,
                additive: render.blend == Blend::Additive,
                puff_size: stack::puff_size(&effect.layers[index]).filter(|_| {
                    plan.shaders[index].key(ShaderKind::Stack).is_some() && stack::fits(device)
                }),
                // Both ends of a trail lie between its points.
                trail_quads: render.trails().map(|trail| trail.segments + 2),
                texture: render.texture.as_deref().map(texture).transpose()?,
                mesh: render.mesh.as_deref().map(|name| meshes[name].clone()),

                pipelines: Default::default(),
            })
        });
        looks.collect()
    }

    /// With `room` for so many particles.
    pub fn load(&self, room: u64, stacks: bool) -> Load {
        Load { stacks, additive: self.additive, room: if self.may_splat { room } else { 0 } }
    }

    /// The corners and the particles in one instance of the hardware's draw.
    pub fn instance(&self) -> (u32, u32) {
        match (&self.mesh, self.trail_quads) {
            (Some(mesh), _) => (mesh.corners, 1),
            (None, Some(quads)) => {
                let trails = MOST_QUADS_IN_INSTANCE / quads;
                (6 * quads * trails, trails)
            }
            (None, None) => (6 * QUADS_IN_INSTANCE, QUADS_IN_INSTANCE),
        }
    }

    /// Whether the hardware may draw each particle as one triangle. An opaque one would fill it.
    pub fn may_be_triangles(&self) -> bool {
        self.geometry == Geometry::Sprite && self.phase == Phase::Blended
    }

    /// By depth, or for a ribbon by birth.
    pub fn needs_sorting(&self) -> bool {
        self.sort || self.geometry == Geometry::Ribbon
    }

    /// Whether the particles of all pools must be drawn in one order.
    pub fn spans_pools(&self) -> bool {
        self.sort && !self.additive
    }

    fn of(&self, compiler: &DrawCompiler) -> &Pipelines {
        self.pipelines[compiler.index].get_or_init(Box::default)
    }

    /// Those that a view could need of it.
    pub fn stages(&self, plan: &Plan) -> impl Iterator<Item = Stage> {
        Stage::ALL.into_iter().filter(|&stage| {
            plan.shaders[self.index].key(stage.shader()).is_some()
                && (stage != Stage::Stack || self.puff_size.is_some())
        })
    }

    /// Compiles them, unless that has been done.
    pub fn kernels(
        &self,
        compiler: &DrawCompiler,
        plan: &Plan,
        stage: Stage,
    ) -> &[ComputePipeline] {
        self.of(compiler).kernels[stage as usize]
            .get_or_init(|| compiler.kernels(plan, self.index, stage.shader()))
    }

    /// Compiles it, unless that has been done.
    pub fn pipeline(
        &self,
        compiler: &DrawCompiler,
        plan: &Plan,
        destination: Destination,
    ) -> &RenderPipeline {
        self.of(compiler).draws[destination as usize]
            .get_or_init(|| compiler.pipeline(plan, self.index, destination))
    }

    /// Compiles all that a view could need.
    pub fn compile_all(&self, compiler: &DrawCompiler, plan: &Plan) {
        if self.phase == Phase::Opaque && compiler.target.depth.is_none() {
            return;
        }
        for stage in self.stages(plan) {
            self.kernels(compiler, plan, stage);
        }
        for destination in Destination::ALL {
            let is_possible =
                destination == Destination::Host || !compiler.target.is_multisampled();
            if is_possible && plan.shaders[self.index].key(destination.shader()).is_some() {
                self.pipeline(compiler, plan, destination);
            }
        }
    }
}
