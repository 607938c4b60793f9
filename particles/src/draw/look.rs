//! How one layer looks: its assets and its pipelines, which all its pools share.

use std::sync::OnceLock;

use wgpu::Buffer;

use super::Painter;
use crate::assets::{Assets, Mesh};
use crate::codegen::{DrawStage, draw_shader};
use crate::effect::{Effect, Facing, Geometry, Render};
use crate::error::{Result, require};
use crate::gpu;
use crate::json::Place;
use crate::simulate::Compiled;

/// How one layer of an effect looks.
pub(crate) struct LayerLook {
    pub(super) index: usize,
    geometry: Geometry,
    pub(super) sorted: bool,
    /// Threads that rasterise one sprite: 1 or 4.
    pub(super) sprite_lanes: u32,
    pub(super) texture: Option<wgpu::TextureView>,
    pub(super) mesh: Option<GpuMesh>,
    pipelines: OnceLock<(wgpu::ComputePipeline, wgpu::RenderPipeline)>,
}

pub(super) struct GpuMesh {
    pub vertices: Buffer,
    pub count: u32,
    radius: f32,
}

impl LayerLook {
    /// One for each layer that is drawn.
    pub fn all(device: &wgpu::Device, effect: &Effect, assets: &Assets) -> Result<Vec<Self>> {
        let layers = effect.layers.iter().map(|layer| &layer.render).enumerate();
        let drawn = layers.filter(|(_, render)| render.geometry != Geometry::None);
        let looks = drawn.map(|(index, render)| {
            let layer = const { &Place::argument("layers") }.index(index);
            let place = layer.key("render");
            let texture = |name| checked_texture(device, assets, name, place.key("texture"));
            let mesh =
                |name| GpuMesh::new(device, assets.find_mesh(name, place.key("mesh"))?, name);
            Ok(Self {
                index,
                geometry: render.geometry,
                sorted: render.sort || render.geometry == Geometry::Ribbon,
                sprite_lanes: sprite_lanes(device, render),
                texture: render.texture.as_deref().map(texture).transpose()?,
                mesh: render.mesh.as_deref().map(mesh).transpose()?,
                pipelines: OnceLock::new(),
            })
        });
        looks.collect()
    }

    pub fn may_splat(&self) -> bool {
        self.geometry == Geometry::Sprite && !self.sorted
    }

    /// Compiles the pipelines, unless that has been done.
    pub fn pipelines(
        &self,
        painter: &Painter,
        compiled: &Compiled,
    ) -> &(wgpu::ComputePipeline, wgpu::RenderPipeline) {
        self.pipelines.get_or_init(|| {
            let (device, target) = (&painter.device, &painter.target);
            let (layer, layout) =
                (&compiled.effect.layers[self.index], &compiled.layout.layers[self.index]);
            let mesh_radius = self.mesh.as_ref().map_or(0.0, |mesh| mesh.radius);
            let [cull, hardware] = [
                DrawStage::Cull { mesh_radius, sprite_lanes: self.sprite_lanes },
                DrawStage::Hardware,
            ]
            .map(|stage| {
                gpu::shader(
                    device,
                    &layer.name,
                    &draw_shader(layer, layout, stage, target.samples > 1),
                )
            });
            let hidden_face = self.mesh.as_ref().map(|_| wgpu::Face::Back);
            (
                gpu::kernel(device, &cull, "cull", &painter.cull_layouts.each_ref()),
                target.pipeline(
                    device,
                    &hardware,
                    &painter.draw_layouts.each_ref(),
                    true,
                    hidden_face,
                ),
            )
        })
    }
}

/// Four threads each add to one of a pixel's words, which memory serves as one request, but they
/// repeat the arithmetic. That pays for compact sprites, and not for streaks or on a software GPU.
fn sprite_lanes(device: &wgpu::Device, render: &Render) -> u32 {
    let compact =
        render.geometry == Geometry::Sprite && render.facing == Facing::Camera && !render.sort;
    if compact && device.adapter_info().device_type != wgpu::DeviceType::Cpu { 4 } else { 1 }
}

fn checked_texture(
    device: &wgpu::Device,
    assets: &Assets,
    name: &str,
    place: Place,
) -> Result<wgpu::TextureView> {
    let view = assets.find_texture(name, place)?;
    let texture = view.texture();
    let kind = texture.format().sample_type(None, Some(device.features()));
    let usable = kind == Some(wgpu::TextureSampleType::Float { filterable: true })
        && texture.dimension() == wgpu::TextureDimension::D2
        && texture.sample_count() == 1
        && texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING);
    let problem = format_args!("`{name}` must be a filterable 2D texture with TEXTURE_BINDING");
    require(usable, place, problem).map(|()| view.clone())
}

impl GpuMesh {
    fn new(device: &wgpu::Device, mesh: &Mesh, name: &str) -> Result<Self> {
        let corners = mesh.corners.iter();
        let quads: Vec<_> = corners
            .flat_map(|it| [it.position.extend(it.uv.x), it.normal.extend(it.uv.y)])
            .collect();
        gpu::check_fits(device, size_of_val(&*quads) as u64, format_args!("the mesh `{name}`"))?;
        let vertices = gpu::filled(device, "particle mesh", &quads);
        Ok(Self { vertices, count: mesh.corners.len() as u32, radius: mesh.radius() })
    }
}
