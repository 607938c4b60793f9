//! Particles and renderer: particles go on the resolved picture, since TAA would smear them.

use anyhow::Result;
use particles::{DepthDirection, Particles, Target, View};
use render_deferred::{Renderer, Targets};

/// What the particles draw into.
pub fn particle_target() -> Target {
    Target::new(Targets::HDR_FORMAT).depth(Targets::DEPTH_FORMAT, DepthDirection::Reversed)
}

/// The camera, light and fog of the frame that the renderer is recording.
pub fn particle_view(renderer: &Renderer) -> View {
    let info = renderer.frame_info();
    let mut view = View::new(info.view, info.projection, renderer.targets().size);
    view.light_direction = info.key_direction;
    view.light_color = info.key_illuminance / std::f32::consts::PI;
    view.ambient = info.ambient;
    (view.fog_color, view.fog_density) = (info.fog_color, info.fog_density);
    view
}

/// Goes between the renderer's `resolve` and its `present`.
pub fn draw_particles(
    encoder: &mut wgpu::CommandEncoder,
    renderer: &Renderer,
    particles: &mut Particles,
    view: &View,
) -> Result<()> {
    let Targets { resolved, depth, .. } = renderer.targets();
    particles.prepare_view(encoder, view, Some(depth))?;
    particles.draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("particles"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: resolved,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: None,
            stencil_ops: None,
        }),
        ..Default::default()
    }))?;
    Ok(())
}
