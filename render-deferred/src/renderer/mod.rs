//! The facade: four stages in a fixed order.

mod frames;
mod stats;

use glam::{DAffine3, DMat3, UVec2};
pub use stats::FrameStats;

use crate::error::{Error, ensure, fits};
use crate::frame::{Frame, Timeline};
use crate::geometry::{self, Geometry, LightShadows, ShadowMaps};
use crate::gpu::{Compiler, Context, Fate, Receipt};
use crate::lighting::{self, Lighting};
use crate::post::{self, Bloom, Metering, Output, Picture, Taa};
use crate::sky::Sky;
use crate::{Assets, DecalLayers, Exposure, FrameInfo, PassTime, Scene, Settings, Targets};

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

/// A deferred renderer for one view. [`add_view`](Self::add_view) makes another.
///
/// A frame is [`geometry`](Self::geometry), [`lighting`](Self::lighting),
/// [`resolve`](Self::resolve) and [`present`](Self::present), or [`render`](Self::render) for
/// all four. They only record: the host submits, in the order of recording. A submit may hold
/// part of a frame or several frames, and a frame may be dropped unsubmitted before the next.
pub struct Renderer {
    context: Context,
    assets: Assets,
    /// The round of the upload budget in which it last drew.
    round: Option<u64>,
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
        let (assets, compiler) =
            (Assets::new(device, queue), Compiler::new(device, &crate::prelude::source()));
        let round = Some(assets.refill_budget(None, settings.upload_budget));
        Ok(Self { round, ..Self::sharing(assets, compiler, settings)? })
    }

    /// Another view, of size zero, with its own targets, shadows, history and exposure. It shares this one's assets,
    /// upload budget and compiled shaders, and may record into the same encoder.
    pub fn add_view(&self, settings: Settings) -> Result<Self, Error> {
        Self::sharing(self.assets.clone(), self.context.compiler.clone(), settings)
    }

    fn sharing(assets: Assets, compiler: Compiler, settings: Settings) -> Result<Self, Error> {
        let device = &assets.device;
        settings.validate(&device.limits())?;
        let context = Context::new::<Frame>(device, &assets.queue, compiler);
        Ok(Self {
            round: None,
            size: UVec2::ZERO,
            targets: Targets::new(device, UVec2::ZERO, &settings),
            timeline: Timeline::new(),
            geometry: Geometry::new(&context, &assets, &settings),
            sky: Sky::new(device, settings.shading),
            lighting: Lighting::new(&assets, &settings),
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

    /// Uploads what this renderer and its other views draw.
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
        let light_shadows = |s: &Settings| (s.light_shadow_maps, s.light_shadow_resolution);
        if light_shadows(&old) != light_shadows(new) {
            self.geometry.light_shadows = LightShadows::new(&device);
        }
        if old.shading != new.shading {
            self.sky = Sky::new(&device, new.shading);
            self.lighting = Lighting::new(&self.assets, new);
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
        geometry::check_capacity(scene, self.context.largest_buffer)?;
        geometry::check_glass(scene, &self.targets)?;
        let was_finished = !self.any_stage_was_dropped() && self.next == Stage::Geometry;
        if !was_finished {
            self.forget_recorded();
        }
        self.next = Stage::Lighting;
        self.round = Some(self.assets.refill_budget(self.round, self.settings.upload_budget));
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
        let (lights, lights_dropped) = lighting::lights_in_view(scene, &info);
        let (maps, light_shadows_dropped) =
            self.geometry.light_shadows.assign(context, &lights, &info, settings);
        self.lighting.prepare(context, scene, &lights, &maps);
        frame.light_count = lights.len() as u32;
        frame.beam_count = self.lighting.beam_count;
        context.uploads.write(&context.frame, bytemuck::bytes_of(&frame));
        let drawn = self.geometry.record(context, encoder, (scene, &info), settings, targets);
        self.stats = FrameStats {
            lights: frame.light_count,
            lights_dropped,
            light_shadows_dropped,
            ..drawn
        };
        Ok(())
    }

    /// Lights the G-buffer and adds the sky, fog, beams and glass. Afterwards [`Targets::lit`] can be drawn on.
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
            let light_shadows = &self.geometry.light_shadows;
            let inputs = lighting::Inputs {
                settings,
                targets,
                shadows,
                light_shadows,
                sky,
                decals,
                last_picture,
            };
            let lights = self.lighting.record(&mut self.context, encoder, inputs);
            self.geometry.record_glass(&mut self.context, encoder, targets, &lights);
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
        self.present_part(encoder, output, None)
    }

    /// [`Self::present`] into the part of `output` that has this top left corner and size in pixels. The rest stays as it is.
    pub fn present_within(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        output: &wgpu::Texture,
        corner: UVec2,
        size: UVec2,
    ) -> Result<(), Error> {
        check_part(output, corner, size)?;
        self.present_part(encoder, output, Some([corner, size]))
    }

    fn present_part(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        output: &wgpu::Texture,
        part: Option<[UVec2; 2]>,
    ) -> Result<(), Error> {
        post::validate_output(&self.context.device, output)?;
        self.advance(Stage::Present, Stage::Geometry)?;
        if self.is_empty() || part.is_some_and(|[_, size]| size.min_element() == 0) {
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
        self.output.record(context, encoder, &picture, output, part);
        Ok(())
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

    /// How many pipelines have been compiled, for all views. Each is compiled when a frame first needs it, so a
    /// host can tell when its warm-up frames have met them all.
    pub fn pipeline_count(&self) -> usize {
        self.context.compiler.pipeline_count()
    }

    /// Makes the next frame owe nothing to the last, as after a camera cut: TAA starts again and
    /// exposure snaps.
    pub fn reset_history(&mut self) {
        self.timeline.forget();
    }

    /// Tells the renderer, between frames, that the world's coordinates have changed by a
    /// rotation and a translation. TAA's history, motion and ground layers carry over.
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

fn check_part(output: &wgpu::Texture, corner: UVec2, size: UVec2) -> Result<(), Error> {
    let is_inside =
        corner.saturating_add(size).cmple(UVec2::new(output.width(), output.height())).all();
    ensure(is_inside, "corner", "and the size reach past the output's edge")
}

/// The limits that a downlevel device, such as WebGL's, falls short of.
fn check_limits(limits: &wgpu::Limits) -> Result<(), Error> {
    let needs = [
        ("the compute workgroup's size", 256, limits.max_compute_invocations_per_workgroup),
        ("the number of sampled textures", 16, limits.max_sampled_textures_per_shader_stage),
        ("the number of storage textures", 2, limits.max_storage_textures_per_shader_stage),
        ("the number of storage buffers", 6, limits.max_storage_buffers_per_shader_stage),
        ("the G-buffer's bytes a pixel", 28, limits.max_color_attachment_bytes_per_sample),
    ];
    needs.into_iter().try_for_each(|(what, size, limit)| fits(what, size, limit.into()))
}
