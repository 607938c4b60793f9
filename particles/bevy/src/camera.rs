//! A camera of the render world, as the library's view and target.

use bevy::camera::{MainPassResolutionOverride, Viewport};
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, TemporalJitter};
use bevy::render::render_phase::TrackedRenderPass;
use bevy::render::renderer::RenderContext;
use bevy::render::sync_world::MainEntity;
use bevy::render::view::{ExtractedView, ViewDepthStencilTexture, ViewTarget};
use particles::wgpu::{self, LoadOp, StoreOp};
use particles::{DepthDirection, EmitterHandle, Error, Target, View};

use crate::sync::Player;

/// What a pass does with a multisampled picture. One that another follows need not resolve it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Samples {
    Kept,
    Resolved,
}

#[derive(QueryData)]
pub(crate) struct CameraView {
    pub main: MainEntity,
    camera: &'static ExtractedCamera,
    pub view: &'static ExtractedView,
    color: &'static ViewTarget,
    depth: &'static ViewDepthStencilTexture,
    jitter: Option<&'static TemporalJitter>,
    resolution: Option<&'static MainPassResolutionOverride>,
}

impl CameraViewItem<'_, '_> {
    pub fn target(&self) -> Target {
        let depth = self.depth.texture();
        let target =
            Target::new(self.color.main_texture_format()).sample_count(depth.sample_count());
        target.depth(depth.format(), DepthDirection::Reversed)
    }

    /// An upscaler leaves no depth of the picture's size, so with one they are drawn before it.
    pub fn blends_after_taa(&self) -> bool {
        self.jitter.is_some() && self.resolution.is_none()
    }

    pub fn depth_view(&self) -> &wgpu::TextureView {
        &self.depth.attachment.texture.default_view
    }

    pub fn view(&self, player: &Player, is_jittered: bool) -> View {
        let ExtractedView { world_from_view, clip_from_view, viewport, .. } = *self.view;
        let size = self.resolution.map_or(viewport.zw(), |size| size.0);
        let mut view = View::new(world_from_view.to_matrix().inverse(), clip_from_view, size);
        (view.origin, view.target, view.sorts_effects) =
            (Some(viewport.xy()), Some(self.target()), true);
        view.groups = player.audience.groups_seen_by(self.main);
        view.jitter =
            self.jitter.filter(|_| is_jittered).map_or(Vec2::ZERO, |jitter| -jitter.offset);
        player.lighting.light(
            &mut view,
            self.main,
            world_from_view.translation(),
            self.camera.exposure,
        );
        view
    }

    /// Draws the blended layers of some `emitters`, or of all.
    pub fn blend(
        &self,
        Player { particles, .. }: &mut Player,
        context: &mut RenderContext,
        (view, emitters): (&View, Option<&[EmitterHandle]>),
        samples: Samples,
    ) -> Result<(), Error> {
        let (encoder, depth) = (context.command_encoder(), Some(self.depth_view()));
        let prepared = match emitters {
            Some(emitters) => particles.prepare_emitters(encoder, view, depth, emitters)?,
            None => particles.prepare_blended(encoder, view, depth)?,
        };
        match prepared.is_empty() {
            true => Ok(()),
            false => prepared.draw(&mut self.begin_pass(context, false, samples)),
        }
    }

    fn color_attachment(&self, samples: Samples) -> wgpu::RenderPassColorAttachment<'_> {
        let mut color = self.color.get_color_attachment();
        color.resolve_target = color.resolve_target.filter(|_| samples == Samples::Resolved);
        color
    }

    /// One like Bevy's own for transparent things.
    pub fn begin_bevys_pass<'a>(
        &self,
        context: &'a mut RenderContext,
        samples: Samples,
    ) -> TrackedRenderPass<'a> {
        let mut pass = context.begin_tracked_render_pass(wgpu::RenderPassDescriptor {
            label: Some("transparent items among particles"),
            color_attachments: &[Some(self.color_attachment(samples))],
            depth_stencil_attachment: Some(self.depth.get_attachment(StoreOp::Store)),
            ..default()
        });
        Viewport::from_viewport_and_override(self.camera.viewport.as_ref(), self.resolution)
            .inspect(|viewport| pass.set_camera_viewport(viewport));
        pass
    }

    pub fn begin_pass<'a>(
        &self,
        context: &'a mut RenderContext,
        writes_depth: bool,
        samples: Samples,
    ) -> wgpu::RenderPass<'a> {
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: self.depth_view(),
            depth_ops: writes_depth
                .then_some(wgpu::Operations { load: LoadOp::Load, store: StoreOp::Store }),
            stencil_ops: None,
        };
        context.command_encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("particles"),
            color_attachments: &[Some(self.color_attachment(samples))],
            depth_stencil_attachment: Some(depth),
            ..default()
        })
    }

    /// Bevy clears the depth in its first pass, and a 2D camera may have had none.
    pub fn clear_depth_if_due(&self, context: &mut RenderContext) {
        let depth = self.depth.get_attachment(StoreOp::Store);
        if depth.depth_ops.is_some_and(|ops| ops.load != LoadOp::Load) {
            let descriptor =
                wgpu::RenderPassDescriptor { depth_stencil_attachment: Some(depth), ..default() };
            context.command_encoder().begin_render_pass(&descriptor);
        }
    }
}
