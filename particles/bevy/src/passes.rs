//! The step, and each camera's passes.
//!
//! Opaque particles follow Bevy's opaque pass. Blended ones that lie behind something transparent are drawn by
//! `sorting`. The rest follow Bevy's transparent pass or, since they have no motion vectors and would be smeared, its
//! temporal anti-aliasing.

use bevy::core_pipeline::core_2d::{Transparent2d, main_opaque_pass_2d, main_transparent_pass_2d};
use bevy::core_pipeline::core_3d::{Transparent3d, main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::oit::resolve::node::oit_resolve;
use bevy::core_pipeline::{Core2d, Core2dSystems, Core3d, Core3dSystems, core_2d};
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{
    RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, ViewQuery,
};
use bevy::render::texture::{GpuImage, TextureCache};
use bevy::render::view::ViewDepthStencilTexture;
use bevy::render::{Render, RenderSystems};
use particles::wgpu::{self, TextureFormat, TextureUsages};
use particles::{DepthDirection, Error, Particles, Target};

use crate::camera::{CameraView, Samples};
use crate::log::Log;
use crate::sorting::{self, Order};
use crate::sync::{Player, SharedPlayer};

pub(crate) fn add_to(render_app: &mut SubApp) {
    let depth_2d = make_2d_depth_readable.after(core_2d::prepare_core_2d_depth_textures);
    let queue = (sorting::queue::<Transparent3d>, sorting::queue::<Transparent2d>);
    let opaque_3d = draw_opaque.after(main_opaque_pass_3d).before(main_transparent_pass_3d);
    // So that glass refracts them.
    #[cfg(feature = "pbr")]
    let opaque_3d = opaque_3d.before(bevy::pbr::main_transmissive_pass_3d);
    let in_3d = (
        opaque_3d,
        sorting::around::<Transparent3d, _>(main_transparent_pass_3d).before(oit_resolve),
        draw_in_front::<false>.after(oit_resolve).after(sorting::draw::<Transparent3d>),
    );
    let after_taa = draw_in_front::<true>
        .after(Core3dSystems::EarlyPostProcess)
        .before(Core3dSystems::PostProcess);
    let in_2d = (
        draw_opaque.after(main_opaque_pass_2d).before(main_transparent_pass_2d),
        sorting::around::<Transparent2d, _>(main_transparent_pass_2d),
        draw_in_front::<false>.after(sorting::draw::<Transparent2d>),
    );
    render_app
        .init_resource::<Order>()
        .add_systems(Render, queue.after(RenderSystems::Queue).before(RenderSystems::PhaseSort))
        .add_systems(Render, depth_2d.in_set(RenderSystems::PrepareResources))
        .add_systems(RenderGraph, simulate.in_set(RenderGraphSystems::Begin))
        .add_systems(
            Core3d,
            (in_3d.in_set(Core3dSystems::MainPass), after_taa.after(Core3dSystems::MainPass)),
        )
        .add_systems(Core2d, in_2d.in_set(Core2dSystems::MainPass));
    #[cfg(feature = "pbr")]
    render_app.add_systems(Render, crate::shadows::gather.in_set(RenderSystems::PrepareResources));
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

fn simulate(
    (mut commands, mut context): (Commands, RenderContext),
    player: Option<Res<SharedPlayer>>,
    cameras: Query<CameraView>,
    images: Res<RenderAssets<GpuImage>>,
    mut log: Local<Log>,
) {
    let mut targets = cameras.iter().map(|camera| camera.target());
    let outcome = match player.as_ref().map(|it| it.lock()).as_deref_mut() {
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
            particles.map(|particles| commands.insert_resource(SharedPlayer::new(particles)))
        }
    };
    log.report(outcome);
}

fn draw_opaque(
    camera: ViewQuery<CameraView>,
    player: If<Res<SharedPlayer>>,
    mut context: RenderContext,
    mut log: Local<Log>,
) {
    let (camera, player) = (camera.into_inner(), &mut *player.lock());
    camera.clear_depth_if_due(&mut context);
    let mut record = || -> Result<(), Error> {
        if player.audience.collision_camera == Some(camera.main) {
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
            prepared.draw(&mut camera.begin_pass(&mut context, true, Samples::Resolved))?;
        }
        Ok(())
    };
    log.report(record());
}

fn draw_in_front<const AFTER_TAA: bool>(
    camera: ViewQuery<CameraView>,
    (player, order): (If<Res<SharedPlayer>>, Res<Order>),
    mut context: RenderContext,
    mut log: Local<Log>,
) {
    let (camera, player) = (camera.into_inner(), &mut *player.lock());
    if camera.blends_after_taa() == AFTER_TAA {
        let shown = (&camera.view(player, !AFTER_TAA), order.in_front.as_deref());
        log.report(camera.blend(player, &mut context, shown, Samples::Resolved));
    }
}
