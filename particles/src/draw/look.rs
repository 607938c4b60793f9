//! How one layer looks: its assets and its pipelines, which all its pools share.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::OnceLock;

use wgpu::{ComputePipeline, RenderPipeline};

use super::mesh::GpuMesh;
use super::painter::{MOST_QUADS_IN_INSTANCE, QUADS_IN_INSTANCE};
use super::runs::Load;
use super::{DrawCompiler, Phase};
use crate::assets::Assets;
use crate::check::Place;
use crate::codegen::{ShaderKind, sprite_lanes};
use crate::effect::{Blend, Effect, Geometry};
use crate::error::{Result, require};
use crate::gpu;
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
    /// Threads that rasterise one sprite: 1 or 4.
    pub sprite_lanes: u32,
    /// Those of one trail.
    trail_quads: Option<u32>,
    pub texture: Option<wgpu::TextureView>,
    pub mesh: Option<GpuMesh>,
    cull: OnceLock<ComputePipeline>,
    /// For each [`Destination`].
    pipelines: [OnceLock<RenderPipeline>; 2],
}

/// Where the hardware draws a layer.
#[derive(Clone, Copy)]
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

/// Pipelines by their shader's key.
#[derive(Default)]
pub(crate) struct KnownPipelines {
    kernels: HashMap<u64, ComputePipeline>,
    draws: HashMap<u64, RenderPipeline>,
}

impl LayerLook {
    /// One for each layer that is drawn.
    pub fn all(compiler: &DrawCompiler, effect: &Effect, assets: &Assets) -> Result<Vec<Self>> {
        let device = &compiler.device;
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
                sprite_lanes: sprite_lanes(render, gpu::is_software(device)),
                // Both ends of a trail lie between its points.
                trail_quads: render.trails().map(|trail| trail.segments + 2),
                texture: render.texture.as_deref().map(texture).transpose()?,
                mesh: render.mesh.as_deref().map(|name| meshes[name].clone()),
                cull: OnceLock::new(),
                pipelines: Default::default(),
            })
        });
        looks.collect()
    }

    /// With `room` for so many particles.
    pub fn load(&self, room: u64) -> Load {
        Load { additive: self.additive, room: if self.may_splat { room } else { 0 } }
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

    /// By depth, or for a ribbon by birth.
    pub fn needs_sorting(&self) -> bool {
        self.sort || self.geometry == Geometry::Ribbon
    }

    /// Whether the particles of all pools must be drawn in one order.
    pub fn spans_pools(&self) -> bool {
        self.sort && !self.additive
    }

    /// Compiles it, unless that has been done.
    pub fn cull_kernel(&self, compiler: &DrawCompiler, plan: &Plan) -> &ComputePipeline {
        self.cull.get_or_init(|| compiler.cull_kernel(plan, self.index))
    }

    /// Compiles it, unless that has been done.
    pub fn pipeline(
        &self,
        compiler: &DrawCompiler,
        plan: &Plan,
        destination: Destination,
    ) -> &RenderPipeline {
        self.pipelines[destination as usize]
            .get_or_init(|| compiler.pipeline(plan, self.index, destination))
    }

    /// Adds those that it has compiled to `known`.
    pub fn share_pipelines(&self, plan: &Plan, known: &mut KnownPipelines) {
        let key = |kind| plan.shaders[self.index].key(kind);
        known.kernels.extend(key(ShaderKind::Cull).zip(self.cull.get().cloned()));
        for destination in Destination::ALL {
            known.draws.extend(
                key(destination.shader()).zip(self.pipelines[destination as usize].get().cloned()),
            );
        }
    }

    /// Compiles all that a view could need, apart from the `known`.
    pub fn compile_all(&self, compiler: &DrawCompiler, plan: &Plan, known: &KnownPipelines) {
        let key = |kind| plan.shaders[self.index].key(kind);
        let kernel = key(ShaderKind::Cull).and_then(|key| known.kernels.get(&key).cloned());
        self.cull.get_or_init(|| kernel.unwrap_or_else(|| compiler.cull_kernel(plan, self.index)));
        for destination in Destination::ALL {
            let Some(key) = key(destination.shader()) else { continue };
            let compile = || compiler.pipeline(plan, self.index, destination);
            self.pipelines[destination as usize]
                .get_or_init(|| known.draws.get(&key).cloned().unwrap_or_else(compile));
        }
    }
}
