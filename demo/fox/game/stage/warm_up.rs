//! Compiling the renderer's shaders before the first frame needs them.

use anyhow::Result;
use glam::Mat4;
use render_deferred::{Draw, Ground, MaterialData, MeshData, Renderer, Scene, Weather};

use super::weather;

/// Warms the renderer up on wet ground in the game's weather.
pub fn run(
    renderer: &mut Renderer,
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    layers: &Ground,
) -> Result<()> {
    let (assets, mut scene, mut ground) =
        (renderer.assets(), Scene::default(), MaterialData::default());
    ground.detail = 1.0;
    let (mesh, material) = (assets.mesh(&MeshData::plane(1.0))?, assets.material(&ground)?);
    scene.draws.push(Draw::new(&mesh, &material, Mat4::IDENTITY));

    weather::set(&mut scene);
    Weather::new(1.0).apply(&mut scene.environment, 0.0, 0.0);
    (scene.ground, scene.environment.fog.density) = (layers.clone(), 1e-4);
    let mut encoder = device.create_command_encoder(&Default::default());
    renderer.warm_up(&mut encoder, &scene, wgpu::TextureFormat::Rgba8Unorm)?;
    queue.submit([encoder.finish()]);
    Ok(())
}
