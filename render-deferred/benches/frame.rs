//! A wet canyon at night: GPU time for each stage and pass, and CPU time to record a frame.
//!
//! A GPU draws 1920x1080 at high quality, and a software adapter 640x360 at low.

#[path = "../tests/rendering/canyon.rs"]
mod canyon;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use harness::Gpu;
use render_deferred::glam::{Mat4, Quat, Vec3};
use render_deferred::*;

struct Bench {
    gpu: Gpu,
    renderer: Renderer,
    scene: Scene,
    output: wgpu::Texture,
    frames: u32,
}

impl Bench {
    fn new() -> Self {
        let gpu = Gpu::with_everything();
        let (quality, width, height, rings) = if gpu.is_software() {
            (Quality::Low, 640, 360, 208)
        } else {
            (Quality::High, 1920, 1080, 448)
        };
        println!("{}, {width}x{height}, {quality:?} quality", gpu.info.name);
        let mut renderer =
            Renderer::new(&gpu.device, &gpu.queue, Settings::preset(quality)).unwrap();
        renderer.resize(width, height).unwrap();
        let output = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("output"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Bgra8UnormSrgb,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let scene = canyon::scene(renderer.assets(), TimeOfDay::DUSK_HOURS, rings);
        Self { gpu, renderer, scene, output, frames: 0 }
    }

    /// GPU time of geometry and of all that follows. The ball and the camera keep moving, so that
    /// the near cascades are drawn every frame.
    fn frame(&mut self) -> [Duration; 2] {
        let Self { gpu, renderer, scene, output, frames } = self;
        *frames += 1;
        let sway = (*frames as f32 * 0.05).cos();
        scene.camera.position.x += 0.02 * sway;
        scene.draws[canyon::BALL].transform.w_axis.x += 0.03 * sway;
        let geometry = gpu.time(|encoder| renderer.geometry(encoder, scene).unwrap());
        let screen_space = gpu.time(|encoder| {
            renderer.lighting(encoder, None).unwrap();
            renderer.resolve(encoder).unwrap();
            renderer.present(encoder, output).unwrap();
        });
        [geometry, screen_space]
    }

    fn print_passes(&mut self, title: &str) {
        let mut times = BTreeMap::<_, Vec<f32>>::new();
        for frame in 0..70 {
            self.frame();
            for pass in self.renderer.timings().iter().filter(|_| frame >= 10) {
                times.entry(pass.name).or_default().push(pass.milliseconds);
            }
        }
        println!("{title}: {} triangles; median ms of each pass", self.renderer.stats().triangles);
        for (name, mut times) in times {
            times.sort_by(f32::total_cmp);
            println!("  {name:<16}{:8.3}", times[times.len() / 2]);
        }
    }

    fn measure(&mut self, criterion: &mut Criterion, title: &str) {
        self.print_passes(title);
        let mut group = criterion.benchmark_group(title);
        group.sampling_mode(SamplingMode::Flat);
        for (stage, name) in ["geometry", "screen space"].into_iter().enumerate() {
            group.bench_function(name, |b| {
                b.iter_custom(|n| (0..n).map(|_| self.frame()[stage]).sum())
            });
        }
    }

    /// CPU time to record all four stages, and then to finish the encoder, in which wgpu does most of its work.
    fn record(&mut self) -> [Duration; 2] {
        self.scene.draws[canyon::BALL].transform.w_axis.x *= -1.0;
        let start = Instant::now();
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.render(&mut encoder, &self.scene, &self.output).unwrap();
        let recorded = start.elapsed();
        let (commands, elapsed) = (encoder.finish(), start.elapsed());
        self.gpu.queue.submit([commands]);
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        [recorded, elapsed - recorded]
    }
}

/// A million swaying cones, 5 m apart and all around the camera, with two levels and an impostor.
fn forest(assets: &Assets) -> InstanceDraw {
    let material = assets.material(&MaterialData::default()).unwrap();
    let level = |segments| {
        vec![Draw::new(
            &assets.mesh(&MeshData::cone(1.0, 6.0, segments)).unwrap(),
            &material,
            Mat4::from_translation(Vec3::Y * 3.0),
        )]
    };
    let mut tree =
        PrototypeData::new(4000.0).with_level(level(128), 60.0).with_level(level(12), 200.0);
    tree.sway = 0.05;
    let one = |at: u32| {
        Instance::new(
            (Vec3::new((at % 1000) as f32, 499.0, (at / 1000) as f32) - 499.5) * 5.0,
            Quat::from_rotation_y(at as f32),
            1.0,
        )
    };
    let set = assets
        .instances(&assets.prototype(&tree).unwrap(), &(0..1_000_000).map(one).collect::<Vec<_>>());
    InstanceDraw::new(&set.unwrap(), Mat4::IDENTITY)
}

fn frame(criterion: &mut Criterion) {
    let mut bench = Bench::new();
    bench.measure(criterion, "vista");
    // Every pixel takes the whole lighting shader.
    let vista = bench.scene.camera;
    bench.scene.camera.rotation *= Quat::from_rotation_x(-0.4);
    bench.measure(criterion, "no sky");
    bench.scene.camera = vista;

    let assets = bench.renderer.assets().clone();
    bench.scene.environment.wind = Vec3::X * 5.0;
    for (name, instances) in
        [("a million instances", vec![forest(&assets)]), ("no instances", Vec::new())]
    {
        bench.scene.instances = instances;
        bench.print_passes(name);
        println!("  {} instances were culled on the GPU", bench.renderer.stats().instances);
        for (nth, stage) in ["record", "finish"].into_iter().enumerate() {
            criterion.bench_function(&format!("cpu/{stage} with {name}"), |b| {
                b.iter_custom(|n| (0..n).map(|_| bench.record()[nth]).sum());
            });
        }
    }
    bench.scene.draws.extend((0..500).map(|index| {
        let mesh = assets.mesh(&MeshData::uv_sphere(0.1, 4, 2)).unwrap();
        let material = assets.material(&MaterialData::default()).unwrap();
        let place =
            Vec3::new((index % 25) as f32 * 0.3 - 3.6, 0.1, (index / 25) as f32 * -0.3 - 5.0);
        Draw::new(&mesh, &material, Mat4::from_translation(place))
    }));
    criterion.bench_function("cpu/record 500 distinct draws", |b| {
        b.iter_custom(|n| (0..n).map(|_| bench.record()[0]).sum());
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = frame
}
criterion_main!(benches);
