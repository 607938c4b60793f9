//! What the seams cost the frame thread, on the generated canyon's rim.

#[path = "../demo/fox/game/mod.rs"]
#[allow(dead_code, unused_imports, reason = "what only the binary and the tests call")]
mod game;

use std::hint::black_box;
use std::time::Duration;

use crate::game::world::{Fox, Start, World};
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use demo::HeightmapBake;
use geo_terrain::{GeoScene, Geodetic, SceneSettings, SourceOptions, TerrainSource};
use glam::{Vec2, Vec3};
use physics_bridge::direction;
use shell::STEP;

fn loaded_world() -> World {
    let terrain = TerrainSource::open("generated", &SourceOptions::default()).unwrap();
    let scene = GeoScene::new(terrain, None, SceneSettings::default()).unwrap();
    let mut world = World::new(scene, Start::default(), [1920, 1080]).unwrap();
    while !world.gate.is_open() || !world.land.scene.is_idle() {
        world.stream().unwrap();
        world.step(Vec3::ZERO, STEP).unwrap();
        std::thread::sleep(Duration::from_millis(1));
    }
    world
}

/// The plain way to a node's height: convert it, query the ground, and convert back.
fn cell_by_cell(world: &World, at: Vec2) -> f32 {
    let Geodetic { lon, lat, .. } = world.land.frame.to_geodetic(Vec3::new(at.x, 0.0, at.y));
    let height = world.land.scene.height_at(lon, lat).unwrap().ellipsoidal_height;
    world.land.frame.to_world(Geodetic::new(lon, lat, height)).y
}

fn seams(criterion: &mut Criterion) {
    let mut world = loaded_world();
    let mut bake = HeightmapBake::new().unwrap();
    bake.bake(&world.land.scene, &world.land.frame, Vec3::ZERO).unwrap();
    let map = bake.map();
    let node =
        |i: u32| map.origin() + Vec2::new((i % 256) as f32, (i / 256) as f32) * map.cell_size();
    let nodes: Vec<Vec2> = (0..256 * 256).map(node).collect();
    let miss = |&at: &Vec2| Some((map.height_at(at)? - cell_by_cell(&world, at)).abs());
    println!(
        "The bake is within {} m of cell by cell.",
        nodes.iter().filter_map(miss).fold(0.0, f32::max)
    );

    let mut group = criterion.benchmark_group("heightmap");
    group.bench_function("cell by cell", |b| {
        b.iter(|| nodes.iter().map(|&at| cell_by_cell(&world, black_box(at))).sum::<f32>());
    });
    group.bench_function("full bake", |b| {
        let fresh = || HeightmapBake::new().unwrap();
        b.iter_batched_ref(
            fresh,
            |bake| bake.bake(&world.land.scene, &world.land.frame, Vec3::ZERO).unwrap(),
            BatchSize::PerIteration,
        );
    });
    // A circle of 10 m radius, at a gallop.
    let turn = (Fox::RUN * STEP / 10.0).to_degrees();
    let mut angle = 0.0;
    group.bench_function("running", |b| {
        b.iter(|| {
            angle = (angle + turn) % 360.0;
            bake.bake(&world.land.scene, &world.land.frame, direction(angle) * 10.0).unwrap()
        });
    });
    group.finish();

    let inland = world.cast.as_ref().unwrap().outward + 180.0;
    let mut frame = 0_u32;
    criterion.bench_function("world/step", |b| {
        b.iter(|| {
            // The fox runs inland and starts again, so it never leaves the loaded ground.
            frame += 1;
            if frame.is_multiple_of(240) {
                world.reset().unwrap();
            }
            world.step(direction(inland) * Fox::RUN, STEP).unwrap()
        });
    });
    criterion.bench_function("world/stream", |b| b.iter(|| world.stream().unwrap()));
}

criterion_group!(benches, seams);
criterion_main!(benches);
