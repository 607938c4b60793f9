//! Worlds to test in.

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use shell::STEP;

use crate::game::score::Score;
use crate::game::world::{Cast, Events, MATHER_POINT, Script, Start, World};
use geo_terrain::{GeoScene, SceneSettings, SourceOptions, TerrainSource};
use glam::Vec3;
use physics_bridge::{BodyState, CharacterState};

/// The terrain's budget: small, so that tests fill it.
pub const MEMORY_MEGABYTES: usize = 96;

/// How far a body may be in the ground, in metres. The solver itself allows 0.002.
pub const LEAST_CLEARANCE: f32 = -0.005;

/// A world, and the count of its steps.
pub struct Run {
    world: World,
    pub score: Score,
}

impl Run {
    pub fn step(&mut self, velocity: Vec3, dt: f32) -> anyhow::Result<Events> {
        self.score.watch_step(&mut self.world, velocity, dt)
    }
}

impl Deref for Run {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Run {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

/// A file or folder of the real data.
pub fn data(path: &str) -> String {
    let root = std::env::var_os("FOXRAIN_TEST_DATA").expect("FOXRAIN_TEST_DATA is not set");
    let path = PathBuf::from(root).join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path.to_string_lossy().into_owned()
}

/// A world that has not begun to load.
pub fn world(source: &str, start: Start) -> Run {
    let mut options = SourceOptions::default();
    options.offline = true;
    if (start.at.lat - MATHER_POINT.lat).abs() > 1.0 {
        options.generated_at = (start.at.lon, start.at.lat);
    }
    world_on(TerrainSource::open(source, &options).unwrap(), start)
}

pub fn world_on(terrain: TerrainSource, start: Start) -> Run {
    world_with(terrain, start, 1.0)
}

pub fn world_with(terrain: TerrainSource, start: Start, relief: f32) -> Run {
    let mut settings = SceneSettings::default();
    (settings.triangle_budget, settings.relief, settings.water) = (30_000, relief, true);
    settings.memory_budget = MEMORY_MEGABYTES << 20;
    let scene = GeoScene::new(terrain, None, settings);
    Run { world: World::new(scene.unwrap(), start, [320, 180]).unwrap(), score: Score::default() }
}

/// A world whose gate has just opened.
pub fn loaded(source: &str, start: Start) -> Run {
    let mut world = world(source, start);
    open_gate(&mut world);
    world
}

pub fn open_gate(world: &mut Run) {
    while !world.gate.is_open() {
        step(world, Vec3::ZERO);
        assert!(world.gate.waited() < 120.0, "the gate stays shut");
    }
}

pub fn stream_until(world: &mut Run, done: impl Fn(&World) -> bool) {
    let began = Instant::now();
    world.stream().unwrap();
    while !done(world) {
        assert!(began.elapsed() < Duration::from_secs(300), "the terrain never settled");
        std::thread::sleep(Duration::from_millis(1));
        world.stream().unwrap();
    }
}

/// One step that waits for its ground, as the headless demo's do.
pub fn step(world: &mut Run, velocity: Vec3) {
    stream_until(world, |world| world.ground_is_ready().unwrap());
    world.step(velocity, STEP).unwrap();
}

pub fn play(world: &mut Run, script: &mut Script, seconds: u32) {
    for _ in 0..seconds * 60 {
        let velocity = script.play(world, STEP).unwrap();
        step(world, velocity);
    }
}

pub fn cast(world: &World) -> &Cast {
    world.cast.as_ref().expect("the fox and the ball have been placed")
}

pub fn fox(world: &World) -> CharacterState {
    cast(world).fox.state(&world.land.physics).unwrap()
}

pub fn ball(world: &World) -> BodyState {
    cast(world).ball.state(&world.land.physics).unwrap()
}

/// The least clearance of either body, and the rescues of both.
pub fn safety(world: &Run) -> (f32, u32) {
    let Cast { fox, ball, .. } = cast(world);
    let least = world.score.clearances.into_iter().flatten().reduce(f32::min);
    let rescues = [fox.body, ball.body].map(|body| world.land.physics.body(body).unwrap().rescues);
    (least.expect("a body has been on the ground"), rescues.iter().sum())
}

#[track_caller]
pub fn assert_nothing_fell_through(world: &Run) {
    let (clearance, rescues) = safety(world);
    assert!(
        clearance >= LEAST_CLEARANCE && rescues == 0,
        "clearance {clearance} m, {rescues} rescues"
    );
    assert_eq!(world.score.sinkings, 0);
}

/// SplitMix64, as a number from 0 to 1.
pub struct Dice(pub u64);

impl Dice {
    pub fn roll(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (z >> 40) as f32 / (1 << 24) as f32
    }

    /// From -1 to 1.
    pub fn signed(&mut self) -> f32 {
        2.0 * self.roll() - 1.0
    }
}
