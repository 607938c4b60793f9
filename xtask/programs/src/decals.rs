//! Projects a lit ripple and an unlit red square on a floor that is seen from above.

mod gpu;

use decals::glam::{UVec2, Vec3, Vec4, camera::rh};
use decals::*;
use gpu::{FORMAT, Gpu, SIDE};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::open()?;
    let mut host = Host::new(DepthDirection::Standard);
    host.unlit_format = Some(FORMAT);
    let mut decals = Decals::new(&gpu.device, &gpu.queue, host, Settings::default())?;
    let mut ripple = Ripple::default();
    ripple.frames = 1;
    let rings = decals.add_texture(&ripple.images()?)?;
    decals.insert(ripple.decal(rings, Vec3::ZERO, 2.0))?;
    let mut square = Decal::new(Projector::downward(Vec3::ZERO, Vec3::ONE));
    (square.tint, square.shading) = (Vec4::new(1.0, 0.0, 0.0, 1.0), Shading::Unlit(Blend::Alpha));
    decals.insert(square)?;

    // The view is 2 m wide and deep, with the floor half way through it.
    let camera = rh::view::look_at_mat4(Vec3::Y, Vec3::ZERO, Vec3::NEG_Z);
    let lens = rh::proj::directx::orthographic(-1.0, 1.0, -1.0, 1.0, 0.0, 2.0);
    let view = View::new(camera, lens, UVec2::splat(SIDE));
    let readable = wgpu::TextureUsages::TEXTURE_BINDING;
    let depth = gpu::texture(&gpu.device, wgpu::TextureFormat::Depth32Float, readable);
    let floor = wgpu::Operations { load: wgpu::LoadOp::Clear(0.5), store: wgpu::StoreOp::Store };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth,
            depth_ops: Some(floor),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    let surface = Surface::new(&depth);
    decals.render_lit(&mut encoder, &view, &surface)?.ok_or("the ripple made no layers")?;
    decals.render_unlit(&mut encoder, &view, &surface, &gpu.picture)?;

    let red = gpu.finish(encoder)?.iter().filter(|[red, ..]| *red > 128).count() as u32;
    println!("the square covers {red} of {} pixels", SIDE * SIDE);
    assert_eq!(red, SIDE * SIDE / 4);
    Ok(())
}
