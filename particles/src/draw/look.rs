//! How one layer looks: its assets and its pipelines, which all its pools share.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::OnceLock;

use wgpu::{ComputePipeline, RenderPipeline};

use super::mesh::GpuMesh;
use super::painter::{MOST_QUADS_IN_INSTANCE, QUADS_IN_INSTANCE};
use super::runs::Load;
use super::target::PipelineOptions;
use super::{Painter, Phase};
use crate::assets::Assets;
use crate::check::Place;
use crate::codegen::{DrawStage, draw_shader};
use crate::effect::{Blend, Effect, Facing, Geometry, Render};
use crate::error::{Result, require};
use crate::gpu;
use crate::simulate::Compiled;

/// How one layer of an effect looks.
pub(super) struct LayerLook {
    pub index: usize,
    pub phase: Phase,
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

impl LayerLook {
    /// One for each layer that is drawn.
    pub fn all(painter: &Painter, effect: &Effect, assets: &Assets) -> Result<Vec<Self>> {
        let device = &painter.device;
        let layers = effect.layers.iter().map(|layer| &layer.render).enumerate();
        let drawn = layers.filter(|(_, render)| render.geometry != Geometry::None);
        // Layers that name one mesh share its buffers.
        let mut meshes = HashMap::<&str, GpuMesh>::new();
        let looks = drawn.map(|(index, render)| {
            let layer = const { &Place::argument("layers") }.index(index);
            let place = layer.key("render");
            let is_opaque = render.blend == Blend::Opaque;
            let problem = "`opaque` writes depth, and the `Target` has none";
            require(!is_opaque || painter.target.depth.is_some(), place.key("blend"), problem)?;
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
    pub fn cull_kernel(&self, painter: &Painter, compiled: &Compiled) -> &ComputePipeline {
        self.cull.get_or_init(|| {
            let mesh_radius = self.mesh.as_ref().map_or(0.0, |mesh| mesh.radius);
            let stage = DrawStage::Cull { mesh_radius, sprite_lanes: self.sprite_lanes };
            let (label, source) = self.shader(painter, compiled, stage);
            let module = gpu::shader(&painter.device, label, &source);
            gpu::kernel(&painter.device, &module, "cull", &painter.cull_layouts.each_ref())
        })
    }

    /// Compiles it, unless that has been done.
    pub fn pipeline(
        &self,
        painter: &Painter,
        compiled: &Compiled,
        destination: Destination,
    ) -> &RenderPipeline {
        self.pipelines[destination as usize].get_or_init(|| {
            let (device, [view, own]) = (&painter.device, &painter.draw_layouts);
            let cull_mode = self.mesh.as_ref().map(|_| wgpu::Face::Back);
            match destination {
                Destination::Host => {
                    let (label, source) = self.shader(painter, compiled, DrawStage::Hardware);
                    let module = gpu::shader(device, label, &source);
                    let mut options =
                        PipelineOptions { depth_test: true, cull_mode, ..Default::default() };
                    if self.phase == Phase::Opaque {
                        (options.depth_write, options.blend) = (true, wgpu::BlendState::REPLACE);
                    }
                    painter.target.pipeline(device, &module, &[view, own], options)
                }
                Destination::Offscreen => {
                    let stage = DrawStage::Offscreen { clips: painter.target.clips() };
                    let (label, source) = self.shader(painter, compiled, stage);
                    painter.offscreen.pipeline(
                        label,
                        &source,
                        &[&painter.offscreen_layout, own],
                        cull_mode,
                    )
                }
            }
        })
    }

    /// A label and the source.
    fn shader<'a>(
        &self,
        painter: &Painter,
        compiled: &'a Compiled,
        stage: DrawStage,
    ) -> (&'a str, String) {
        let (layer, layout) =
            (&compiled.effect.layers[self.index], &compiled.layout.layers[self.index]);
        (&layer.name, draw_shader(layer, layout, stage, painter.target.is_multisampled()))
    }
}

/// Four threads each add to one of a pixel's words, which memory serves as one request, but they
/// repeat the arithmetic. That pays for compact sprites, and not for streaks or on a software GPU.
pub(crate) fn sprite_lanes(render: &Render, is_software: bool) -> u32 {
    let compact = render.may_splat() && render.facing == Facing::Camera;
    if compact && !is_software { 4 } else { 1 }
}
