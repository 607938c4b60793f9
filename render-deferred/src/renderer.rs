//! The facade: four stages in a fixed order.

use glam::{DAffine3, DMat3, UVec2};

use crate::error::{Error, ensure, fits};
use crate::frame::{Frame, Timeline};
use crate::geometry::{self, Geometry, ShadowMaps};
use crate::gpu::{Context, Fate, Receipt};
use crate::lighting::{self, Lighting};
use crate::post::{self, Bloom, Metering, Output, Picture, Taa};
use crate::sky::Sky;
use crate::{Assets, DecalLayers, Exposure, FrameInfo, PassTime, Scene, Settings, Targets};

/// What the last [`Renderer::geometry`] drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Draws in view.
    pub draws: u32,
    /// Draws out of view.
    pub culled: u32,
    /// Draw calls over all passes.
    pub draw_calls: u32,
    /// Triangles over all passes.
    pub triangles: u64,
    /// Those of them drawn into shadow maps. A cascade in which nothing changed draws none.
    pub shadow_triangles: u64,
    /// Point and spot lights in view and used.
    pub lights: u32,
    /// The farthest lights in view, past the 1,024 that there is room for.
    pub lights_dropped: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Geometry,
    Lighting,
    Resolve,
    Present,
}

impl Stage {
    fn name(self) -> &'static str {
        ["geometry", "lighting", "resolve", "present"][self as usize]
    }
}

/// A deferred renderer for one view.
///
/// A frame is [`geometry`](Self::geometry), [`lighting`](Self::lighting),
/// [`resolve`](Self::resolve) and [`present`](Self::present), or [`render`](Self::render) for
/// all four. They only record: the host submits, in the order of recording. A submit may hold
/// part of a frame or several frames, and a frame may be dropped unsubmitted before the next.
pub struct Renderer {
    context: Context,
    assets: Assets,
    settings: Settings,
    /// As the host gave it, so possibly empty.
    size: UVec2,
    targets: Targets,
    timeline: Timeline,
    geometry: Geometry,
    sky: Sky,
    lighting: Lighting,
    taa: Option<Taa>,
    metering: Metering,
    bloom: Option<Bloom>,
    output: Output,
    next: Stage,
    /// Of the stages whose results later frames rest on, until their commands have run.
    receipts: Vec<Receipt>,
    is_metered: bool,
    info: FrameInfo,
    stats: FrameStats,
}

impl Renderer {
    /// A renderer of size zero, on a device with at least WebGPU's default limits.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        settings: Settings,
    ) -> Result<Self, Error> {
        check_limits(&device.limits())?;
        settings.validate(&device.limits())?;
        let context = Context::new::<Frame>(device, queue, &crate::prelude::source());
        let assets = Assets::new(device, queue);
        assets.refill_budget(settings.upload_budget);
        Ok(Self {
            size: UVec2::ZERO,
            targets: Targets::new(device, UVec2::ZERO, &settings),
            timeline: Timeline::new(),
            geometry: Geometry::new(&context, &assets, &settings),
            sky: Sky::new(device, settings.shading),
            lighting: Lighting::new(device, &settings),
            taa: None,
            metering: Metering::new(device),
            bloom: None,
            output: Output::default(),
            next: Stage::Geometry,
            receipts: Vec::new(),
            is_metered: false,
            info: FrameInfo::default(),
            stats: FrameStats::default(),
            context,
            assets,
            settings,
        })
    }

    /// Uploads what this renderer draws.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes the settings, abandoning any frame in progress.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        let device = self.context.device.clone();
        settings.validate(&device.limits())?;
        self.abandon_frame();
        let old = std::mem::replace(&mut self.settings, settings);
        let new = &self.settings;
        let shadows = |s: &Settings| (s.shadow_cascades, s.shadow_resolution, s.shadow_far);
        if shadows(&old) != shadows(new) {
            self.geometry.shadows = ShadowMaps::new(&device, new);
        }
        if old.shading != new.shading {
            self.sky = Sky::new(&device, new.shading);
            self.lighting = Lighting::new(&device, new);
        }
        if !new.bloom {
            self.bloom = None;
        }
        if (old.taa, old.occlusion_slices > 0) != (new.taa, new.occlusion_slices > 0) {
            self.replace_targets();
        }
        Ok(())
    }

    /// Sets the targets' size, abandoning any frame in progress if it differs. While either side
    /// is zero the stages record nothing.
    pub fn resize(&mut self, width: u32, height: u32) -> Result<(), Error> {
        let size = UVec2::new(width, height);
        let largest = self.context.device.limits().max_texture_dimension_2d;
        fits("the picture's longer side", size.max_element().into(), largest.into())?;
        if std::mem::replace(&mut self.size, size) != size {
            self.abandon_frame();
            self.replace_targets();
        }
        Ok(())
    }

    /// Draws the shadow maps and the G-buffer. Afterwards depth, normals and the receiver mask
    /// can be read, and [`Self::frame_info`] describes this frame.
    pub fn geometry(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
    ) -> Result<(), Error> {
        scene.validate(&self.assets)?;
        geometry::check_capacity(scene, &self.context.device.limits())?;
        let was_finished = !self.any_stage_was_dropped() && self.next == Stage::Geometry;
        if !was_finished {
            self.forget_recorded();
        }
        self.next = Stage::Lighting;
        self.assets.refill_budget(self.settings.upload_budget);
        self.context.kernels.begin_frame();
        if !self.timeline.has_history() {
            self.geometry.forget();
        }

        let daylight = self.sky.daylight(&scene.environment);
        let (mut frame, info) =
            self.timeline.advance(scene, &self.settings, &daylight, self.targets.size);
        (self.info, self.stats) = (info, FrameStats::default());
        self.is_metered = matches!(scene.look.exposure, Exposure::Auto { .. });
        if self.is_empty() {
            return Ok(());
        }
        self.receipts.push(Receipt::new(encoder));
        let Self { context, settings, targets, .. } = self;
        context.timer.begin_frame(encoder, was_finished);
        let (lights, lights_dropped) = self.lighting.prepare(context, scene, &info);
        frame.light_count = lights;
        context.uploads.write(&context.frame, bytemuck::bytes_of(&frame));
        let drawn = self.geometry.record(context, encoder, (scene, &info), settings, targets);
        self.stats = FrameStats { lights, lights_dropped, ..drawn };
        Ok(())
    }

    /// Lights the G-buffer and adds the sky and fog. Afterwards [`Targets::lit`] can be drawn on.
    pub fn lighting(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        decals: Option<DecalLayers>,
    ) -> Result<(), Error> {
        if let Some(decals) = decals.filter(|_| !self.is_empty()) {
            decals.validate(self.size)?;
        }
        self.advance(Stage::Lighting, Stage::Resolve)?;
        if !self.is_empty() {
            self.receipts.push(Receipt::new(encoder));
            self.sky.record_tables(&mut self.context, encoder);
            let (targets, shadows) = (&self.targets, &self.geometry.shadows);
            let (settings, sky) = (&self.settings, &self.sky);
            if settings.taa && self.taa.is_none() {
                self.taa = Some(Taa::new(&self.context.device, targets));
            }
            let last_picture = self.taa.as_ref().map(Taa::last_picture);
            let inputs = lighting::Inputs { settings, targets, shadows, sky, decals, last_picture };
            self.lighting.record(&mut self.context, encoder, inputs);
        }
        Ok(())
    }

    /// Runs TAA and meters the exposure. Afterwards [`Targets::resolved`] can be drawn on.
    pub fn resolve(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<(), Error> {
        self.advance(Stage::Resolve, Stage::Present)?;
        if !self.is_empty() {
            self.receipts.push(Receipt::new(encoder));
            let Self { context, targets, .. } = self;
            if let Some(taa) = &mut self.taa {
                taa.record(context, encoder, targets);
            }
            self.metering.record(context, encoder, targets, self.is_metered);
        }
        Ok(())
    }

    /// Adds bloom and tone-maps into the first layer and mip of `output`, stretching to its size.
    ///
    /// A float format receives linear light and any other sRGB, whether or not its name says so.
    /// An 8-bit output of the targets' size that also has `COPY_DST` usage needs no raster pass.
    pub fn present(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        output: &wgpu::Texture,
    ) -> Result<(), Error> {
        post::validate_output(&self.context.device, output)?;
        self.advance(Stage::Present, Stage::Geometry)?;
        if self.is_empty() {
            return Ok(());
        }
        let Self { context, targets, settings, .. } = self;
        if let Some(view) = settings.debug_view {
            post::record_debug_view(context, encoder, view, targets, &self.geometry.shadows);
        }
        let is_graded = settings.debug_view.is_none();
        let mut bloom = None;
        if settings.bloom && is_graded {
            let pyramid = self.bloom.get_or_insert_with(|| Bloom::new(&context.device, targets));
            bloom = Some(pyramid.record(context, encoder, targets));
        }
        let (hdr, exposure) = (&targets.resolved, &self.metering.state);
        let picture = Picture { hdr, bloom, exposure, is_sharpened: settings.taa, is_graded };
        self.output.record(context, encoder, &picture, output);
        Ok(())
    }

    /// Records all four stages.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        output: &wgpu::Texture,
    ) -> Result<(), Error> {
        post::validate_output(&self.context.device, output)?;
        self.geometry(encoder, scene)?;
        self.lighting(encoder, None)?;
        self.resolve(encoder)?;
        self.present(encoder, output)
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

    /// The textures that the stages write.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// The matrices and light of the frame that [`Self::geometry`] last began.
    pub fn frame_info(&self) -> FrameInfo {
        self.info
    }

    /// What that frame drew.
    pub fn stats(&self) -> FrameStats {
        self.stats
    }

    /// GPU times of the passes of a frame two or more ago. They arrive when the host polls or
    /// submits, and only on a device with `TIMESTAMP_QUERY`.
    pub fn timings(&self) -> &[PassTime] {
        &self.context.timer.latest
    }

    /// How many pipelines have been compiled. Each is compiled when a frame first needs it, so a
    /// host can tell when its warm-up frames have met them all.
    pub fn pipeline_count(&self) -> usize {
        let rasters = self.geometry.pipeline_count() + self.output.pipeline_count();
        self.context.kernels.pipeline_count() + rasters
    }

    /// Makes the next frame owe nothing to the last, as after a camera cut: TAA starts again and
    /// exposure snaps.
    pub fn reset_history(&mut self) {
        self.timeline.forget();
    }

    /// Tells the renderer, between frames, that the world's coordinates have changed by a
    /// rotation and a translation. TAA's history, motion and the detail layer carry over.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<(), Error> {
        let axes = new_from_old.matrix3;
        let is_rigid = new_from_old.is_finite()
            && (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, 1e-3)
            && axes.determinant() > 0.0;
        ensure(is_rigid, "new_from_old", "must be a rotation and a translation")?;
        self.timeline.rebase(&new_from_old.into());
        self.geometry.rebase(&new_from_old.into());
        Ok(())
    }

    fn is_empty(&self) -> bool {
        self.size.min_element() == 0
    }

    fn advance(&mut self, stage: Stage, next: Stage) -> Result<(), Error> {
        if self.next != stage {
            return Err(Error::StageOrder { called: stage.name(), expected: self.next.name() });
        }
        self.next = next;
        Ok(())
    }

    /// The commands of an unfinished frame may never be submitted, so nothing may rest on them.
    fn abandon_frame(&mut self) {
        if std::mem::replace(&mut self.next, Stage::Geometry) != Stage::Geometry {
            self.forget_recorded();
        }
    }

    fn forget_recorded(&mut self) {
        self.timeline.forget();
        self.sky.forget();
        self.lighting.forget();
    }

    /// Whether an encoder has been dropped unsubmitted since the last call.
    fn any_stage_was_dropped(&mut self) -> bool {
        let mut was_dropped = false;
        self.receipts.retain_mut(|receipt| {
            let fate = receipt.fate();
            was_dropped |= fate == Fate::Dropped;
            fate == Fate::Pending
        });
        was_dropped
    }

    fn replace_targets(&mut self) {
        self.targets = Targets::new(&self.context.device, self.size, &self.settings);
        (self.taa, self.bloom) = (None, None);
        self.timeline.forget();
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Renderer");
        fields.field("size", &self.size).field("settings", &self.settings).finish_non_exhaustive()
    }
}

/// The limits that a downlevel device, such as WebGL's, falls short of.
fn check_limits(limits: &wgpu::Limits) -> Result<(), Error> {
    let needs = [
        ("the compute workgroup's size", 256, limits.max_compute_invocations_per_workgroup),
        ("the number of sampled textures", 16, limits.max_sampled_textures_per_shader_stage),
        ("the number of storage textures", 2, limits.max_storage_textures_per_shader_stage),
        ("the number of storage buffers", 2, limits.max_storage_buffers_per_shader_stage),
        ("the G-buffer's bytes a pixel", 28, limits.max_color_attachment_bytes_per_sample),
    ];
    needs.into_iter().try_for_each(|(what, size, limit)| fits(what, size, limit.into()))
}
