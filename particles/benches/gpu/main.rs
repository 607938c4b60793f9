//! GPU time for a step and for a view, on whatever adapter is present. Each name holds its count,
//! which is a hundredth on a software GPU.

mod scenes;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use harness::Gpu;
use particles::{Effect, wgpu};
use scenes::Scene;

/// One effect with `count` copies of the first layer, each blended over the one before.
fn layered(mut effect: Effect, count: u32) -> Effect {
    let first = effect.layers[0].clone();
    effect.layers.extend((1..count).map(|index| {
        let mut layer = first.clone();
        layer.name += &index.to_string();
        layer
    }));
    effect
}

fn benches(criterion: &mut Criterion) {
    let gpu = Gpu::with_everything();
    println!("on {}", gpu.info.name);
    let million = if gpu.is_software() { 10_000 } else { 1_000_000 };
    let mut group = criterion.benchmark_group("particles");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));

    type Work = fn(&mut Scene, &mut wgpu::CommandEncoder);
    let (simulate, draw): (Work, Work) =
        (|it, encoder| it.simulate(encoder), |it, encoder| it.draw(encoder));
    let prepare: Work = |it, encoder| it.prepare(encoder);

    let mut drops = scenes::rain(million);
    drops.layers[1].render.geometry = particles::Geometry::None;

    let cases = [
        ("simulate_cloud", scenes::cloud(4 * million), 1, simulate, 4 * million),
        (
            "simulate_emitters_of_1000",
            scenes::cloud(1000),
            million / 1000,
            simulate,
            million / 1000,
        ),
        ("simulate_rain", scenes::rain(million), 1, simulate, million),
        ("simulate_100_in_capacity", scenes::sparse(10 * million, 100), 1, simulate, 10 * million),
        ("prepare_cloud", scenes::cloud(4 * million), 1, prepare, 4 * million),
        ("prepare_rain", scenes::rain(million), 1, prepare, million),
        ("draw_cloud", scenes::cloud(4 * million), 1, draw, 4 * million),
        ("draw_cloud_sorted", scenes::sorted(scenes::cloud(million)), 1, draw, million),
        ("draw_drops", drops, 1, draw, million),
        ("draw_rain", scenes::rain(million), 1, draw, million),
        ("draw_cloud_in_8_layers", layered(scenes::cloud(million / 2), 8), 1, draw, 4 * million),
        ("draw_cloud_in_64_layers", layered(scenes::cloud(million / 16), 64), 1, draw, 4 * million),
        ("draw_layers_of_100", layered(scenes::cloud(100), 64), 1, draw, 64),
        ("draw_sparse_layers", layered(scenes::sparse(million / 10, 100), 64), 1, draw, 64),
        ("draw_emitters_of_1000", scenes::cloud(1000), million / 1000, draw, million / 1000),
        ("draw_soft_smoke", scenes::smoke(million / 100, 5.0, false), 1, draw, million / 100),
        ("draw_textured_smoke", scenes::smoke(million / 100, 5.0, true), 1, draw, million / 100),
        (
            "draw_large_smoke",
            scenes::smoke(million / 500, scenes::LARGE_PUFF, true),
            1,
            draw,
            million / 500,
        ),
        ("draw_ribbons", scenes::ribbon(), million / 1000, draw, million / 1000),
    ];
    for (name, effect, emitters, work, count) in cases {
        // Built at the first sample, so that a filter skips the churn too.
        let mut scene = None;
        group.bench_function(format!("{name}/{count}"), |bencher| {
            let scene = scene.get_or_insert_with(|| {
                let mut scene = Scene::new(&gpu, &effect, emitters).unwrap();
                if effect.layers[0].name == "rain" {
                    scene.stand_inside();
                }
                gpu.run(|encoder| scene.clear(encoder));
                assert!(scene.alive(&effect.layers[0].name) > 0);
                scene
            });
            bencher.iter_custom(|runs| {
                (0..runs).map(|_| gpu.time(|encoder| work(scene, encoder))).sum()
            });
        });
    }

    let (count, mut scene) = (million / 1000, None);
    group.bench_function(format!("simulate_different_effects/{count}"), |bencher| {
        let scene = scene.get_or_insert_with(|| {
            let effects = Vec::from_iter((0..count).map(|nth| scenes::varied_cloud(1000, nth)));
            Scene::of_many(&gpu, &effects, 1).unwrap()
        });
        bencher.iter(|| gpu.run(|encoder| scene.simulate(encoder)));
    });

    let mut scene = None;
    group.bench_function("simulate_1000_after_a_crowd/10000", |bencher| {
        let scene = scene.get_or_insert_with(|| {
            let mut scene = Scene::new(&gpu, &scenes::cloud(1000), 1).unwrap();
            scene.host_crowd(10_000).unwrap();
            scene
        });
        bencher.iter_custom(|runs| {
            (0..runs).map(|_| gpu.time(|encoder| scene.simulate(encoder))).sum()
        });
    });
}

criterion_group!(gpu, benches);
criterion_main!(gpu);
