//! Compiling the renderer's shaders before the first frame needs them.

use anyhow::Result;
use glam::{Mat4, Vec3};
use render_deferred::{Draw, Light, MaterialData, MeshData, Renderer, Scene};

use super::weather;

/// Warms the renderer up on wet ground in the game's weather.
pub fn run(renderer: &mut Renderer, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<()> {
    let (assets, mut scene, mut ground) =
        (renderer.assets(), Scene::default(), MaterialData::default());
    ground.detail = 1.0;
    let (mesh, material) = (assets.mesh(&MeshData::plane(1.0))?, assets.material(&ground)?);
    scene.draws.push(Draw::new(&mesh, &material, Mat4::IDENTITY));
    scene.lights.push(Light::point(Vec3::ZERO, Vec3::ONE, 10.0));
    weather::set(&mut scene);
    let mut encoder = device.create_command_encoder(&Default::default());
    renderer.warm_up(&mut encoder, &scene, wgpu::TextureFormat::Rgba8Unorm)?;
    queue.submit([encoder.finish()]);
    Ok(())
}
