//! The seams that have a GPU on one side.

use demo::seams::foot_splash::FootSplash;
use demo::seams::terrain_draws::TerrainDraws;
use demo::stage::{Setup, Stage};
use demo::world::{Fox, STEP, Start, World, direction};
use glam::{Vec3, vec3};
use harness::Gpu;
use particles::{Particles, Target};
use render_deferred::{Quality, Renderer, Settings};

use crate::rig;

const SIZE: [u32; 2] = [240, 135];

#[test]
fn foot_splashes_follow_the_speed_and_stop_at_rest_and_in_the_air() {
    let gpu = Gpu::shared();
    let mut fox = rig::fox(&rig::loaded("generated", Start::default()));
    let mut particles =
        Particles::new(&gpu.device, Target::new(wgpu::TextureFormat::Rgba16Float)).unwrap();
    let splash = FootSplash::new(&mut particles).unwrap();
    let mut thrown_in_a_second = |speed, grounded| {
        let before = splash.thrown(&mut particles).unwrap();
        (fox.speed, fox.grounded) = (speed, grounded);
        for _ in 0..20 {
            splash.follow(&mut particles, &fox).unwrap();
            gpu.run(|encoder| particles.simulate(encoder, 0.05)).unwrap();
        }
        (splash.thrown(&mut particles).unwrap() - before) as f32
    };
    assert_eq!(thrown_in_a_second(0.0, true), 0.0);
    assert_eq!(thrown_in_a_second(6.0, false), 0.0);
    let (walking, running) = (thrown_in_a_second(2.0, true), thrown_in_a_second(6.0, true));
    assert!(walking > 50.0 && (running / walking - 3.0).abs() < 0.1, "{walking} and {running}");
}

#[test]
fn tiles_are_uploaded_as_they_come_and_freed_as_they_go() {
    let gpu = Gpu::with_defaults();
    let renderer = Renderer::new(&gpu.device, &gpu.queue, Settings::preset(Quality::Low)).unwrap();
    let textures = || {
        gpu.run(|_| ());
        gpu.device.get_internal_counters().hal.texture_views.read() as usize
    };
    let before = textures();
    let mut world = rig::world("generated", Start::default());
    let mut terrain = TerrainDraws::default();
    let mut seen = std::collections::HashSet::new();
    while world.cast.is_none() || !world.scene.is_idle() {
        rig::stream_until(&mut world, |_| true);
        let mut draws = Vec::new();
        terrain.append(&world.scene, &world.frame, renderer.assets(), &mut draws).unwrap();
        assert_eq!(draws.len(), world.scene.tiles().count());
        seen.extend(world.scene.tiles().map(|tile| tile.mesh.id()));
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let tiles = world.scene.tiles().count();
    assert!(seen.len() > tiles + 4, "no tile has gone");
    assert!(
        (1..=2 * tiles).contains(&(textures() - before)),
        "{} for {tiles} tiles",
        textures() - before
    );
}

struct Theatre {
    world: World,
    stage: Stage,
    picture: wgpu::TextureView,
}

impl Theatre {
    fn new() -> Self {
        let Gpu { device, queue, .. } = Gpu::shared();
        let setup = Setup { quality: Quality::Medium, drops: 3000, fox: None, hours: Some(10.0) };
        let mut stage = Stage::new(device, queue, &setup).unwrap();
        stage.renderer.resize(SIZE[0], SIZE[1]).unwrap();
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let world = rig::loaded("generated", Start { nose: stage.nose(), ..Start::default() });
        Self { world, stage, picture: texture.create_view(&Default::default()) }
    }

    fn play(&mut self, velocity: Vec3, frames: u32) {
        for _ in 0..frames {
            rig::step(&mut self.world, velocity);
            Gpu::shared().run(|encoder| self.stage.simulate(encoder, &self.world, STEP)).unwrap();
        }
    }

    fn draw(&mut self) -> Vec<u8> {
        Gpu::shared().run(|encoder| self.stage.draw(encoder, &self.world, &self.picture)).unwrap();
        Gpu::shared().read_texture(self.picture.texture())
    }
}

fn mean_difference(a: &[u8], b: &[u8]) -> f32 {
    a.iter().zip(b).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / a.len() as f32
}

#[test]
fn the_picture_does_not_jump_when_the_anchor_moves() {
    let mut theatre = Theatre::new();
    theatre.play(direction(rig::cast(&theatre.world).outward + 90.0) * Fox::WALK, 90);
    let counts = theatre.stage.counts().unwrap();
    assert!(counts.ripples >= 4 && counts.rain.ground_hits > 0 && counts.foot_splashes > 0);
    let settled: Vec<_> = (0..14).map(|_| theatre.draw()).collect();
    let flicker = mean_difference(&settled[12], &settled[13]);

    let new_from_old = theatre.world.move_anchor(vec3(1500.0, -20.0, 1400.0)).unwrap();
    theatre.stage.rebase(new_from_old).unwrap();
    Gpu::shared().run(|encoder| theatre.stage.simulate(encoder, &theatre.world, 0.0)).unwrap();
    let after = theatre.draw();
    let jump = mean_difference(&settled[13], &after);
    // Ground detail that slid, or rain left behind, would show only as the history fades.
    let later = (0..12).map(|_| theatre.draw()).last().unwrap();
    let drift = mean_difference(&settled[13], &later);
    println!("flicker {flicker}, jump {jump}, drift {drift}");
    assert!(jump < 1.5 * flicker + 0.1 && drift < 3.0 * flicker + 0.3);

    theatre.play(Vec3::ZERO, 20);
    assert!(mean_difference(&later, &theatre.draw()) > 2.0 * drift, "the measure sees real change");
    assert!(theatre.stage.counts().unwrap().rain.ground_hits > counts.rain.ground_hits);
}
