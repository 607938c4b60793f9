//! Compiling the renderer's shaders before the first frame needs them.

use anyhow::Result;
use glam::{Mat4, Vec3};
use render_deferred::{DecalLayers, Draw, Light, MaterialData, MeshData, Renderer, Scene};

use super::weather;

/// Draws tiny frames of wet ground in the demo's weather, with ripples and without.
pub fn run(renderer: &mut Renderer, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<()> {
    let (assets, mut scene, mut ground) =
        (renderer.assets(), Scene::default(), MaterialData::default());
    ground.detail = 1.0;
    let (mesh, material) = (assets.mesh(&MeshData::plane(1.0))?, assets.material(&ground)?);
    scene.draws.push(Draw::new(&mesh, &material, Mat4::IDENTITY));
    scene.lights.push(Light::point(Vec3::ZERO, Vec3::ONE, 10.0));
    weather::set(&mut scene);
    renderer.resize(8, 8)?;
    let output = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("warm-up"),
        size: renderer.targets().lit.texture().size(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    let any = renderer.targets().normal.clone();
    for layers in [None, Some(DecalLayers::new(&any, &any, &any, &any))] {
        let mut encoder = device.create_command_encoder(&Default::default());
        renderer.geometry(&mut encoder, &scene)?;
        renderer.lighting(&mut encoder, layers)?;
        renderer.resolve(&mut encoder)?;
        renderer.present(&mut encoder, &output)?;
        queue.submit([encoder.finish()]);
    }
    Ok(())
}
