//! Whole frames, made of the four stages.

use glam::UVec2;

use super::{Renderer, Stage, check_part};
use crate::error::{Error, ensure};
use crate::{DecalLayers, Scene, post};

impl Renderer {
    /// Records all four stages.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        output: &wgpu::Texture,
    ) -> Result<(), Error> {
        post::validate_output(&self.context.device, output)?;
        self.render_until_resolved(encoder, scene)?;
        self.present(encoder, output)
    }

    /// Records all four stages, into the part of `output` that has the view's size and this top left corner.
    pub fn render_at(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        output: &wgpu::Texture,
        corner: UVec2,
    ) -> Result<(), Error> {
        post::validate_output(&self.context.device, output)?;
        check_part(output, corner, self.size)?;
        self.render_until_resolved(encoder, scene)?;
        self.present_within(encoder, output, corner, self.size)
    }

    /// Records a frame that ends in [`Targets::resolved`](crate::Targets::resolved) and is not presented, as for a mirror.
    pub fn render_offscreen(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
    ) -> Result<(), Error> {
        self.render_until_resolved(encoder, scene)?;
        self.advance(Stage::Present, Stage::Geometry)
    }

    fn render_until_resolved(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
    ) -> Result<(), Error> {
        self.geometry(encoder, scene)?;
        self.lighting(encoder, None)?;
        self.resolve(encoder)
    }

    /// Records tiny frames of a scene, with decal layers and without, so that later frames like it wait
    /// for no shader. Submit them too, since some drivers compile only then.
    ///
    /// It covers the draws in view of the scene's camera, and outputs of `format`. The size stays as
    /// it was, and the history starts again.
    pub fn warm_up(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        format: wgpu::TextureFormat,
    ) -> Result<(), Error> {
        const SIDE: u32 = 8;
        let device = &self.context.device;
        let features = format.guaranteed_format_features(device.features());
        let drawn = wgpu::TextureUsages::RENDER_ATTACHMENT;
        let is_drawable = device.features().contains(format.required_features())
            && features.allowed_usages.contains(drawn)
            && format.has_color_aspect();
        ensure(is_drawable, "format", "must be one that colour can be drawn into")?;
        // `present` has one path for an output that it can copy into, and one for the others.
        let outputs = [drawn | wgpu::TextureUsages::COPY_DST, drawn].map(|usage| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: Some("warm-up"),
                size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage,
                view_formats: &[],
            })
        });
        let size = self.size;
        self.resize(SIDE, SIDE)?;
        let any = self.targets.normal.clone();
        let layers = [None, Some(DecalLayers::new(&any, &any, &any, &any))];
        let recorded = layers.into_iter().zip(&outputs).try_for_each(|(layers, output)| {
            self.geometry(encoder, scene)?;
            self.lighting(encoder, layers)?;
            self.resolve(encoder)?;
            self.present(encoder, output)
        });
        self.reset_history();
        self.resize(size.x, size.y).and(recorded)
    }
}
