//! 10,000 decals in view at 1080p, beside the same decals drawn as boxes.
//!
//! `gpu` is the time between timestamps around a frame's work. `cpu` is the time to update, record
//! and submit it, without the wait, and `calls` is the part of that before wgpu's `finish`.

mod baseline;
mod scene;

use std::time::{Duration, Instant};

use baseline::Baseline;
use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use decals::glam::Vec3;
use decals::*;
use harness::Gpu;
use scene::{SIZE, Scene, describe};
use wgpu::{CommandEncoder, TextureFormat, TextureUsages};

const COUNT: u32 = 10_000;

/// How many decals each frame inserts, recycling as many.
const TURNOVER: usize = 100;

fn measure(c: &mut Criterion, gpu: &Gpu, name: &str, mut frame: impl FnMut(&mut CommandEncoder)) {
    let mut group = c.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("gpu", |b| b.iter_custom(|n| (0..n).map(|_| gpu.time(&mut frame)).sum()));
    let mut on_cpu = || {
        let start = Instant::now();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        frame(&mut encoder);
        let recorded = start.elapsed();
        gpu.queue.submit([encoder.finish()]);
        let submitted = start.elapsed();
        gpu.wait();
        [recorded, submitted]
    };
    for (part, name) in ["calls", "cpu"].into_iter().enumerate() {
        group.bench_function(name, |b| b.iter_custom(|n| (0..n).map(|_| on_cpu()[part]).sum()));
    }
}

fn covered(gpu: &Gpu, layer: &wgpu::TextureView) -> f64 {
    let texels = gpu.read_floats(layer.texture());
    texels.chunks(4).filter(|texel| texel[3] > 0.0).count() as f64 / (texels.len() / 4) as f64
}

/// Opaque to the corners, so that no pixel of a box is skipped.
fn footprint(decals: &mut Decals) -> Decal {
    let mut ripple = Ripple::default();
    ripple.frames = 1;
    let mut images = ripple.images().unwrap();
    images.color.iter_mut().for_each(|texel| texel[3] = 200);
    let mut lit = Lit::default();
    lit.roughness_weight = 1.0;
    let mut decal = Decal::new(Projector::downward(Vec3::ZERO, Vec3::splat(0.3)));
    (decal.texture, decal.shading) =
        (Some(decals.add_texture(&images).unwrap()), Shading::Lit(lit));
    decal
}

fn passes(c: &mut Criterion) {
    let gpu = &Gpu::with_everything();
    let scene = Scene::new(gpu);
    let (view, surface, places) = (scene.view, scene.surface(), scene.places(COUNT as usize));
    let mut host = Host::new(DepthDirection::Reversed);
    (host.normals, host.receivers) = (Normals::Signed, Receivers::Bits { channel: 0 });
    host.unlit_format = Some(TextureFormat::Rgba16Float);
    let mut settings = Settings::default();
    settings.capacity = COUNT;
    let mut decals = Decals::new(&gpu.device, &gpu.queue, host, settings).unwrap();
    let picture = describe(SIZE, TextureFormat::Rgba16Float, TextureUsages::RENDER_ATTACHMENT);
    let picture = gpu.device.create_texture(&picture).create_view(&Default::default());

    let mut next_place = places.iter().cycle();
    let mut insert = |decals: &mut Decals, mut decal: Decal, count: usize| {
        for &place in next_place.by_ref().take(count) {
            decal.projector.position = place;
            decals.insert(decal).unwrap();
        }
    };
    let draw = |decals: &mut Decals, encoder: &mut CommandEncoder| {
        decals.advance(1.0 / 60.0).unwrap();
        decals.render_lit(encoder, &view, &surface).unwrap();
        decals.render_unlit(encoder, &view, &surface, &picture).unwrap();
    };
    measure(c, gpu, "empty submit", |_| {});
    measure(c, gpu, "none alive", |encoder| draw(&mut decals, encoder));

    let footprint = footprint(&mut decals);
    insert(&mut decals, footprint, places.len());
    let boxes: Vec<_> = places.iter().map(|place| place.extend(0.3)).collect();
    let baseline = Baseline::new(gpu, &scene, &boxes);
    let layers = gpu.run(|encoder| {
        baseline.record(encoder, 1);
        decals.render_lit(encoder, &view, &surface).unwrap().unwrap().clone()
    });
    let (ours, theirs) = (covered(gpu, &layers.color), covered(gpu, &baseline.layers[0]));
    println!("{}: footprints cover {ours:.4} of the screen; as boxes, {theirs:.4}", gpu.info.name);
    assert!(ours > 0.1 && (ours - theirs).abs() < 0.002, "the two do not draw the same decals");
    measure(c, gpu, "boxes, a draw each", |encoder| baseline.record(encoder, 1));
    measure(c, gpu, "boxes, one instanced draw", |encoder| baseline.record(encoder, COUNT));
    measure(c, gpu, "footprints, at rest", |encoder| draw(&mut decals, encoder));

    let mut unlit = footprint;
    unlit.shading = Shading::Unlit(Blend::Alpha);
    let rings = decals.add_texture(&Ripple::default().images().unwrap()).unwrap();
    let ripple = Ripple::default().decal(rings, Vec3::ZERO, 0.7);
    for (name, decal) in
        [("footprints", footprint), ("unlit footprints", unlit), ("ripples", ripple)]
    {
        for _ in 0..places.len() / TURNOVER {
            insert(&mut decals, decal, TURNOVER);
            decals.advance(1.0 / 60.0).unwrap();
        }
        measure(c, gpu, &format!("{name}, {TURNOVER} new a frame"), |encoder| {
            insert(&mut decals, decal, TURNOVER);
            draw(&mut decals, encoder);
        });
        assert_eq!(decals.stats().alive, COUNT);
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(600));
    targets = passes
}
criterion_main!(benches);
