//! Plays half a second of a fountain, and draws it.

mod gpu;

use gpu::{FORMAT, Gpu, SIDE};
use particles::glam::{Mat4, UVec2, Vec3, camera::rh};
use particles::{Assets, Effect, Particles, Target, View};

const FOUNTAIN: &str = r#"{ "version": 1, "layers": [{
    "name": "drops", "capacity": 5000, "spawn": { "rate": 2000 },
    "shape": { "type": "cone", "angle": 0.4 }, "initial": { "lifetime": 2, "speed": [3, 6] },
    "modifiers": [{ "type": "gravity", "strength": 9.8 }]
}] }"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::open()?;
    let mut particles = Particles::new(&gpu.device, Target::new(FORMAT))?;
    let effect = particles.add_effect(&Effect::from_json(FOUNTAIN)?, &Assets::default())?;
    let fountain = particles.add_emitter(effect, Mat4::IDENTITY)?;

    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    for _ in 0..30 {
        particles.simulate(&mut encoder, 1.0 / 60.0)?;
    }
    let camera = rh::view::look_at_mat4(Vec3::new(0.0, 1.0, 5.0), Vec3::Y, Vec3::Y);
    let lens = rh::proj::directx::perspective(1.0, 1.0, 0.1, 100.0);
    particles.prepare_view(&mut encoder, &View::new(camera, lens, UVec2::splat(SIDE)), None)?;
    particles.draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &gpu.picture,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        ..Default::default()
    }))?;

    let lit = gpu.finish(encoder)?.iter().filter(|[red, ..]| *red > 128).count();
    let alive = particles.counters(fountain, "drops")?.alive;
    println!("{alive} drops light {lit} pixels");
    assert_eq!(alive, 1000);
    assert!((50..1000).contains(&lit));
    Ok(())
}
