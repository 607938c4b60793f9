//! Ground and bodies for the tests.

use physics_bridge::glam::{DAffine3, DQuat, DVec2, DVec3, Vec3};
use physics_bridge::*;

pub const DT: f32 = 1.0 / 60.0;

pub fn world() -> PhysicsWorld {
    PhysicsWorld::new(Settings::default()).unwrap()
}

/// A world that steps at `rate`, with 2 km of ground about the origin in two triangles.
pub fn plain_at(rate: f32, height: impl Fn(f64, f64) -> f64) -> PhysicsWorld {
    let mut settings = Settings::default();
    (settings.step_rate, settings.max_catch_up) = (rate, 10_000);
    let mut world = PhysicsWorld::new(settings).unwrap();
    add(&mut world, upright_tile([-1000.0; 2], 2000.0, 1, height));
    world
}

/// A square of `cells`² quads in the world's own frame.
pub fn upright_tile(
    corner: [f64; 2],
    size: f64,
    cells: u32,
    height: impl Fn(f64, f64) -> f64,
) -> (GroundShape, DAffine3) {
    let mesh = grid(corner, size, cells, DAffine3::IDENTITY, height);
    (GroundShape::new(mesh).unwrap(), DAffine3::IDENTITY)
}

/// A square of `cells`² quads, stored as a terrain tile is: in a frame of its own that is turned
/// and far away, so that no two tiles round a shared vertex alike.
pub fn tile(
    corner: [f64; 2],
    size: f64,
    cells: u32,
    height: impl Fn(f64, f64) -> f64,
) -> (GroundShape, DAffine3) {
    let [x, z] = corner;
    let rotation = DQuat::from_scaled_axis(DVec3::new(0.9 + x.sin(), 0.4, z.cos()));
    let pose = DAffine3::from_rotation_translation(rotation, DVec3::new(x + 700.0, -900.0, z));
    (GroundShape::new(grid(corner, size, cells, pose, height)).unwrap(), pose)
}

pub fn grid(
    corner: [f64; 2],
    size: f64,
    cells: u32,
    pose: DAffine3,
    height: impl Fn(f64, f64) -> f64,
) -> GroundMesh {
    let (side, local) = (cells + 1, pose.inverse());
    let vertices = (0..side * side).map(|i| {
        let cell = DVec2::new((i % side).into(), (i / side).into());
        let at = DVec2::from(corner) + cell * size / f64::from(cells);
        local.transform_point3(DVec3::new(at.x, height(at.x, at.y), at.y)).as_vec3()
    });
    let triangles = (0..cells * cells).flat_map(|i| {
        let a = i / cells * side + i % cells;
        [[a, a + side, a + 1], [a + 1, a + side, a + side + 1]]
    });
    GroundMesh::new(vertices.collect(), triangles.collect())
}

pub fn add(world: &mut PhysicsWorld, (shape, pose): (GroundShape, DAffine3)) -> GroundHandle {
    world.add_ground(&shape, pose).unwrap()
}

/// A world with 200 m of ground about the origin, in 2 m cells.
pub fn world_on(height: impl Fn(f64, f64) -> f64) -> PhysicsWorld {
    let mut world = world();
    add(&mut world, tile([-100.0; 2], 200.0, 100, height));
    world
}

pub fn flat(_: f64, _: f64) -> f64 {
    0.0
}

/// A plane that rises towards +X.
pub fn slope(degrees: f64) -> impl Fn(f64, f64) -> f64 {
    move |x, _| x * degrees.to_radians().tan()
}

pub fn toy() -> Ball {
    Ball::new(1.5, 20.0)
}

pub fn lossless(radius: f32) -> Ball {
    let mut ball = Ball::new(radius, 20.0);
    (ball.drag, ball.rolling_resistance) = (0.0, 0.0);
    ball
}

pub fn rest_ball(world: &mut PhysicsWorld, ball: Ball, x: f32, z: f32) -> BodyHandle {
    let center = world.resting_position(Vec3::new(x, 0.0, z), ball.radius).unwrap();
    world.add_ball(ball, center).unwrap()
}

pub fn stand(world: &mut PhysicsWorld, character: Character, x: f32, facing: Vec3) -> BodyHandle {
    let feet = world.ground_at(Vec3::new(x, 0.0, 0.3)).unwrap().point;
    world.add_character(character, feet, facing).unwrap()
}

pub fn run(world: &mut PhysicsWorld, seconds: f32) {
    watch(world, seconds, |_| {});
}

/// Steps for a time, looking at the world after each step.
pub fn watch(world: &mut PhysicsWorld, seconds: f32, mut look: impl FnMut(&mut PhysicsWorld)) {
    for _ in 0..(seconds * 60.0).round() as u32 {
        assert_eq!(world.advance(DT).unwrap(), 1);
        look(world);
    }
}

pub fn state(world: &PhysicsWorld, body: BodyHandle) -> BodyState {
    world.body(body).unwrap()
}

pub fn clearance(world: &PhysicsWorld, body: BodyHandle) -> f32 {
    world.clearance(body).unwrap().unwrap()
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * ((z ^ (z >> 31)) >> 40) as f32 / (1 << 24) as f32
    }

    pub fn vector(&mut self, most: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.range(-most, most)))
    }
}
