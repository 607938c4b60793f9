//! The step, and each camera's passes.
//!
//! Opaque particles follow Bevy's opaque pass. Blended ones follow its transparent pass or, since they have no
//! motion vectors and would be smeared, its temporal anti-aliasing.

use bevy::camera::MainPassResolutionOverride;
use bevy::core_pipeline::core_2d::{main_opaque_pass_2d, main_transparent_pass_2d};
use bevy::core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::{Core2d, Core2dSystems, Core3d, Core3dSystems, core_2d};
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, TemporalJitter};
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{
    RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, ViewQuery,
};
use bevy::render::sync_world::MainEntity;
use bevy::render::texture::{GpuImage, TextureCache};
use bevy::render::view::{ExtractedView, ViewDepthStencilTexture, ViewTarget};
use bevy::render::{Render, RenderSystems};
use particles::wgpu::{self, LoadOp, StoreOp, TextureFormat, TextureUsages};
use particles::{DepthDirection, Error, Particles, Target, View};

use crate::sync::Player;

/// Marks the camera whose depth every `depth_collision` meets. Without one, it is the camera whose `order` is nearest to 0.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Debug, Clone)]
pub struct CollisionCamera;

pub(crate) fn add_to(render_app: &mut SubApp) {
    let depth_2d = make_2d_depth_readable.after(core_2d::prepare_core_2d_depth_textures);
    let in_3d = (
        draw_opaque.after(main_opaque_pass_3d).before(main_transparent_pass_3d),
        draw_blended::<false>.after(main_transparent_pass_3d),
    );
    let after_taa = draw_blended::<true>
        .after(Core3dSystems::EarlyPostProcess)
        .before(Core3dSystems::PostProcess);
    let in_2d = (
        draw_opaque.after(main_opaque_pass_2d).before(main_transparent_pass_2d),
        draw_blended::<false>.after(main_transparent_pass_2d),
    );
    render_app
        .add_systems(Render, depth_2d.in_set(RenderSystems::PrepareResources))
        .add_systems(RenderGraph, simulate.in_set(RenderGraphSystems::Begin))
        .add_systems(
            Core3d,
            (in_3d.in_set(Core3dSystems::MainPass), after_taa.after(Core3dSystems::MainPass)),
        )
        .add_systems(Core2d, in_2d.in_set(Core2dSystems::MainPass));
}

/// Small sprites are rasterised in compute, which reads the depth. So do soft edges and collisions.
pub(crate) fn make_depth_readable(mut cameras: Query<&mut Camera3d, Changed<Camera3d>>) {
    for mut camera in &mut cameras {
        let usages = TextureUsages::from(camera.depth_texture_usages);
        if !usages.contains(TextureUsages::TEXTURE_BINDING) {
            camera.depth_texture_usages = (usages | TextureUsages::TEXTURE_BINDING).into();
        }
    }
}

/// A 2D camera has no setting for it.
fn make_2d_depth_readable(
    mut depths: Query<&mut ViewDepthStencilTexture, With<Camera2d>>,
    mut cache: ResMut<TextureCache>,
    device: Res<RenderDevice>,
) {
    for mut depth in &mut depths {
        let old = depth.texture();
        let descriptor = wgpu::TextureDescriptor {
            label: Some("readable 2D depth"),
            size: old.size(),
            mip_level_count: 1,
            sample_count: old.sample_count(),
            dimension: old.dimension(),
            format: old.format(),
            usage: old.usage() | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        *depth = ViewDepthStencilTexture::new(cache.get(&device, descriptor), Some(0.0), None);
    }
}

#[derive(QueryData)]
struct CameraView {
    main: MainEntity,
    camera: &'static ExtractedCamera,
    view: &'static ExtractedView,
    color: &'static ViewTarget,
    depth: &'static ViewDepthStencilTexture,
    jitter: Option<&'static TemporalJitter>,
    resolution: Option<&'static MainPassResolutionOverride>,
}

impl CameraViewItem<'_, '_> {
    fn target(&self) -> Target {
        let depth = self.depth.texture();
        let target =
            Target::new(self.color.main_texture_format()).sample_count(depth.sample_count());
        target.depth(depth.format(), DepthDirection::Reversed)
    }

    /// An upscaler leaves no depth of the picture's size, so with one they are drawn before it.
    fn blends_after_taa(&self) -> bool {
        self.jitter.is_some() && self.resolution.is_none()
    }

    fn depth_view(&self) -> &wgpu::TextureView {
        &self.depth.attachment.texture.default_view
    }

    fn view(&self, player: &Player, is_jittered: bool) -> View {
        let ExtractedView { world_from_view, clip_from_view, viewport, .. } = *self.view;
        let size = self.resolution.map_or(viewport.zw(), |size| size.0);
        let mut view = View::new(world_from_view.to_matrix().inverse(), clip_from_view, size);
        (view.origin, view.target, view.sorts_effects) =
            (Some(viewport.xy()), Some(self.target()), true);
        view.groups = player.library.groups_seen_by(player.lighting.layers_of(self.main));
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

    fn begin_pass<'a>(
        &self,
        context: &'a mut RenderContext,
        writes_depth: bool,
    ) -> wgpu::RenderPass<'a> {
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: self.depth_view(),
            depth_ops: writes_depth
                .then_some(wgpu::Operations { load: LoadOp::Load, store: StoreOp::Store }),
            stencil_ops: None,
        };
        context.command_encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("particles"),
            color_attachments: &[Some(self.color.get_color_attachment())],
            depth_stencil_attachment: Some(depth),
            ..default()
        })
    }

    /// Bevy clears the depth in its first pass, and a 2D camera may have had none.
    fn clear_depth_if_due(&self, context: &mut RenderContext) {
        let depth = self.depth.get_attachment(StoreOp::Store);
        if depth.depth_ops.is_some_and(|ops| ops.load != LoadOp::Load) {
            let descriptor =
                wgpu::RenderPassDescriptor { depth_stencil_attachment: Some(depth), ..default() };
            context.command_encoder().begin_render_pass(&descriptor);
        }
    }
}

/// Logs each problem once in a row, since it would come again in every frame.
fn report(last: &mut String, outcome: Result<(), Error>) {
    if let Some(problem) = outcome.err().map(|error| error.to_string()).filter(|it| it != last) {
        error!("Particles: {problem}");
        *last = problem;
    }
}

fn simulate(
    (mut commands, mut context): (Commands, RenderContext),
    player: Option<ResMut<Player>>,
    cameras: Query<CameraView>,
    images: Res<RenderAssets<GpuImage>>,
    mut last_problem: Local<String>,
) {
    let mut targets = cameras.iter().map(|camera| camera.target());
    let outcome = match player.map(ResMut::into_inner) {
        Some(Player { particles, library, dt, .. }) => {
            let added = targets.try_for_each(|target| particles.add_target(target));
            library.advance(particles, context.command_encoder(), &images);
            particles.simulate(context.command_encoder(), *dt).and(added)
        }
        None => {
            let usual =
                Target::new(TextureFormat::Rgba8UnormSrgb).sample_count(Msaa::default().samples());
            let usual = usual.depth(TextureFormat::Depth32Float, DepthDirection::Reversed);
            let particles = Particles::new(
                context.render_device().wgpu_device(),
                targets.next().unwrap_or(usual),
            );
            particles.map(|particles| commands.insert_resource(Player::new(particles)))
        }
    };
    report(&mut last_problem, outcome);
}

fn draw_opaque(
    camera: ViewQuery<CameraView>,
    player: If<ResMut<Player>>,
    mut context: RenderContext,
    mut last_problem: Local<String>,
) {
    let (camera, player) = (camera.into_inner(), player.into_inner().into_inner());
    camera.clear_depth_if_due(&mut context);
    let mut record = || {
        if player.library.meets_depth() && player.lighting.collision_camera == Some(camera.main) {
            let view = camera.view(player, true);
            player.particles.set_collision_depth(
                context.command_encoder(),
                &view,
                camera.depth_view(),
            )?;
        }
        if player.library.has_opaque_layers() {
            let view = camera.view(player, true);
            let prepared = player.particles.prepare_opaque(context.command_encoder(), &view)?;
            prepared.draw(&mut camera.begin_pass(&mut context, true))?;
        }
        Ok(())
    };
    report(&mut last_problem, record());
}

fn draw_blended<const AFTER_TAA: bool>(
    camera: ViewQuery<CameraView>,
    player: If<ResMut<Player>>,
    mut context: RenderContext,
    mut last_problem: Local<String>,
) {
    let (camera, player) = (camera.into_inner(), player.into_inner().into_inner());
    if camera.blends_after_taa() == AFTER_TAA {
        let view = camera.view(player, !AFTER_TAA);
        let prepared = player.particles.prepare_blended(
            context.command_encoder(),
            &view,
            Some(camera.depth_view()),
        );
        let outcome = prepared.and_then(|prepared| match prepared.is_empty() {
            true => Ok(()),
            false => prepared.draw(&mut camera.begin_pass(&mut context, false)),
        });
        report(&mut last_problem, outcome);
    }
}
