//! Draws a red ball under the midday sky.

mod gpu;

use gpu::{Gpu, SIDE};
use render_deferred::glam::{Mat4, Vec3, Vec4};
use render_deferred::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::open()?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Settings::preset(Quality::Low))?;
    renderer.resize(SIDE, SIDE)?;
    let mut paint = MaterialData::default();
    (paint.base_color, paint.metallic) = (Vec4::new(0.8, 0.02, 0.02, 1.0), 0.0);
    let ball = renderer.assets().mesh(&MeshData::uv_sphere(1.0, 32, 16))?;
    let paint = renderer.assets().material(&paint)?;

    let mut scene = Scene::default();
    scene.camera = Camera::looking_at(Vec3::Z * 4.0, Vec3::ZERO, Vec3::Y);
    scene.environment.set_time_of_day(&TimeOfDay::new(12.0, 36.0));
    scene.draws.push(Draw::new(&ball, &paint, Mat4::IDENTITY));
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    renderer.render(&mut encoder, &scene, gpu.picture.texture())?;

    let pixels = gpu.finish(encoder)?;
    let (ball, sky) = (pixels[(SIDE * SIDE / 2 + SIDE / 2) as usize], pixels[0]);
    println!("the ball is {ball:?} and the sky is {sky:?}");
    assert!(ball[0] > ball[2].saturating_add(40) && sky[2] > sky[0]);
    Ok(())
}
