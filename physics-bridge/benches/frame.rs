//! What the frame thread pays, on nine tiles of 1 km with 131,072 triangles each.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use physics_bridge::glam::{DAffine3, DQuat, DVec3, Vec3};
use physics_bridge::rapier3d::prelude::*;
use physics_bridge::{
    Activity, Ball, BodyHandle, Character, GroundBuilder, GroundHandle, GroundMesh, GroundShape,
    PhysicsWorld, Settings,
};

const DT: f32 = 1.0 / 60.0;
const SIDE: f32 = 1024.0;

/// A rough slope that falls towards +X.
fn tile(center: Vec3, cells: u32) -> GroundMesh {
    let row = cells + 1;
    let vertices = (0..row * row).map(|i| {
        let local =
            (Vec3::new((i % row) as f32, 0.0, (i / row) as f32) / cells as f32 - 0.5) * SIDE;
        let Vec3 { x, z, .. } = center + local;
        local.with_y(-0.45 * x + 1.5 * (x * 0.11).sin() * (z * 0.13).cos())
    });
    let corners = (0..cells * cells).map(|i| i / cells * row + i % cells);
    let triangles = corners.flat_map(|a| [[a, a + row, a + 1], [a + 1, a + row, a + row + 1]]);
    GroundMesh::new(vertices.collect(), triangles.collect())
}

struct Scene {
    world: PhysicsWorld,
    /// The tile under the bodies comes first.
    tiles: Vec<(GroundShape, DAffine3, GroundHandle)>,
    ball: BodyHandle,
    fox: BodyHandle,
}

impl Scene {
    fn new() -> Self {
        let mut world = PhysicsWorld::new(Settings::default()).unwrap();
        let centers =
            (4..13).map(|i| Vec3::new((i % 3 - 1) as f32, 0.0, (i / 3 % 3 - 1) as f32) * SIDE);
        let tiles = centers.map(|center| {
            let shape = GroundShape::new(tile(center, 256)).unwrap();
            let pose = DAffine3::from_translation(center.as_dvec3());
            let handle = world.add_ground(&shape, pose).unwrap();
            (shape, pose, handle)
        });
        let tiles = tiles.collect();
        let ball = world.add_ball(Ball::new(1.5, 20.0), Vec3::ZERO).unwrap();
        let fox = world.add_character(Character::default(), Vec3::X * -4.0, Vec3::X).unwrap();
        world.steer(fox, Vec3::X * 8.0).unwrap();
        Self { world, tiles, ball, fox }
    }

    /// Every 20 s the fox starts again, running at the ball.
    fn step(&mut self) {
        if self.world.steps().is_multiple_of(1200) {
            assert_eq!(self.world.body(self.ball).unwrap().activity, Activity::Awake);
            self.world.teleport(self.ball, Vec3::ZERO).unwrap();
            self.world.place_character(self.fox, Vec3::X * -4.0, Vec3::X).unwrap();
        }
        self.world.advance(DT).unwrap();
    }
}

fn stepping(c: &mut Criterion, scene: &mut Scene) {
    c.bench_function("step/fox and ball", |b| b.iter(|| scene.step()));

    // The same two spheres on the same triangles, with none of this crate's care.
    let mut plain = physics_bridge::rapier3d::pipeline::PhysicsWorld::new();
    for (_, _, ground) in &scene.tiles {
        let collider = &scene.world.rapier().colliders[ground.rapier()];
        let copy = ColliderBuilder::new(collider.shared_shape().clone());
        plain.insert_collider(copy.position(*collider.position()), None);
    }
    let spheres =
        [(1.5, Vec3::Y * 2.0), (0.3, Vec3::new(-4.0, 2.0, 0.0))].map(|(radius, start)| {
            let body = RigidBodyBuilder::dynamic().linear_damping(0.25);
            (plain.insert(body, ColliderBuilder::ball(radius)).0, start)
        });
    let mut steps = 0u64;
    c.bench_function("step/plain rapier", |b| {
        b.iter(|| {
            for (body, start) in spheres.into_iter().filter(|_| steps.is_multiple_of(1200)) {
                plain.bodies[body].set_translation(start, true);
                plain.bodies[body].set_linvel(Vec3::ZERO, true);
            }
            steps += 1;
            plain.step();
        });
    });

    let mut crowd = Scene::new();
    let places =
        (0..200).map(|i| Vec3::new((i % 20) as f32 * 5.0, -99.0, (i / 20 + 2) as f32 * 5.0));
    let add = |place| (crowd.world.add_ball(Ball::new(0.5, 2.0), place).unwrap(), place);
    let balls: Vec<_> = places.map(add).collect();
    c.bench_function("step/200 more balls", |b| {
        b.iter(|| {
            if crowd.world.steps().is_multiple_of(300) {
                balls.iter().for_each(|&(ball, place)| crowd.world.teleport(ball, place).unwrap());
            }
            crowd.step();
        });
    });
}

fn streaming(c: &mut Criterion, scene: &mut Scene) {
    let (parent, pose, handle) = scene.tiles[0].clone();
    let mesh = tile(Vec3::ZERO, 256);
    let mut fixed = mesh.clone();
    fixed.fix_internal_edges = true;
    for (name, mesh) in [("worker/build", &mesh), ("worker/build with FIX_INTERNAL_EDGES", &fixed)]
    {
        c.bench_function(name, |b| b.iter(|| GroundShape::new(mesh.clone()).unwrap()));
    }

    // A tile's whole life as the frame thread sees it. The wait for the worker is left out, and
    // the caches are as cold as that wait leaves them.
    let builder = GroundBuilder::new(1).unwrap();
    let mut under = handle;
    let mut replace = || {
        let start = Instant::now();
        let pending = builder.build(|| tile(Vec3::ZERO, 256));
        let queued = start.elapsed();
        let shape = pending.wait().unwrap();
        scene.step();
        let start = Instant::now();
        under = scene.world.swap_ground(&[under], &[(&shape, pose)]).unwrap()[0];
        drop(shape);
        queued + start.elapsed()
    };
    c.bench_function("ground/queue, swap in and free the old", |b| {
        b.iter_custom(|count| (0..count).map(|_| replace()).sum());
    });

    let world = &mut scene.world;
    let coarse = GroundShape::new(tile(Vec3::ZERO, 64)).unwrap();
    let mut shapes = [&coarse, &parent].into_iter().cycle();
    c.bench_function("ground/swap under the bodies", |b| {
        b.iter(|| {
            under = world.swap_ground(&[under], &[(shapes.next().unwrap(), pose)]).unwrap()[0]
        });
    });
    let far = DAffine3::from_translation(DVec3::X * 2048.0);
    c.bench_function("ground/add and remove", |b| {
        b.iter(|| {
            let added = world.add_ground(&parent, far).unwrap();
            world.remove_ground(added).unwrap();
        });
    });
    let turn = DQuat::from_rotation_z(3e-4);
    let change = DAffine3::from_rotation_translation(turn, DVec3::X * 2000.0);
    c.bench_function("rebase there and back", |b| {
        b.iter(|| [change, change.inverse()].map(|change| world.rebase(change).unwrap()));
    });
}

/// Ten times the count should take about ten times as long.
fn scaling(c: &mut Criterion) {
    let shape = GroundShape::new(tile(Vec3::ZERO, 1)).unwrap();
    let spot = |i: u32| Vec3::new((i % 100) as f32, 0.0, (i / 100) as f32);
    for count in [800, 8000] {
        c.bench_function(&format!("scale/add, step and remove {count} balls"), |b| {
            b.iter(|| {
                let mut world = PhysicsWorld::new(Settings::default()).unwrap();
                world.add_ground(&shape, DAffine3::IDENTITY).unwrap();
                let add = |i| world.add_ball(Ball::new(0.5, 2.0), spot(i) * 4.0 - Vec3::Y * 999.0);
                let balls: Vec<_> = (0..count).map(add).collect();
                world.advance(DT).unwrap();
                balls.into_iter().for_each(|ball| world.remove_body(ball.unwrap()).unwrap());
                world.advance(DT).unwrap();
            });
        });
        c.bench_function(&format!("scale/add, query and remove {count} meshes"), |b| {
            b.iter(|| {
                let mut world = PhysicsWorld::new(Settings::default()).unwrap();
                let pose = |i| DAffine3::from_translation((spot(i) * SIDE).as_dvec3());
                let tiles: Vec<_> = (0..count).map(|i| world.add_ground(&shape, pose(i))).collect();
                world.advance(DT).unwrap();
                assert!((0..count).all(|i| world.ground_at(spot(i) * SIDE).is_some()));
                tiles.into_iter().for_each(|tile| world.remove_ground(tile.unwrap()).unwrap());
                world.advance(DT).unwrap();
            });
        });
    }
}

fn frame(c: &mut Criterion) {
    let mut scene = Scene::new();
    let mut x = 0.0;
    c.bench_function("ray down", |b| {
        b.iter(|| {
            x = (x + 37.3) % 3000.0;
            let from = Vec3::new(x - 1500.0, 2000.0, (x * 7.7) % 3000.0 - 1500.0);
            scene.world.cast_ray(black_box(from), Vec3::NEG_Y, 1e4).unwrap()
        });
    });
    stepping(c, &mut scene);
    streaming(c, &mut scene);
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800));
    targets = frame, scaling
}
criterion_main!(benches);
