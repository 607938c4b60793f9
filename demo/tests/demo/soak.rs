//! Nothing falls through the world, however badly its tiles arrive and however far it goes.
//!
//! These are the short forms. `cargo xtask soak` sets `FOXRAIN_SOAK=long`.

use std::time::Duration;

use glam::Vec3;
use physics_bridge::{Orbit, bearing, direction};
use shell::{Place, STEP};

use crate::game::world::{Fox, MATHER_POINT, Script, ScriptKind, Start};
use crate::rig::{self, Dice};
use crate::server::{Service, TileServer};

fn is_long() -> bool {
    std::env::var("FOXRAIN_SOAK").is_ok_and(|length| length == "long")
}

/// One step that waits for nothing.
fn hurry(world: &mut rig::Run, velocity: Vec3) {
    world.stream().unwrap();
    world.step(velocity, STEP).unwrap();
}

/// From a random place, the ball is kicked and the fox runs blindly, over cliffs too, for a minute
/// of play. That takes about a second, in which tiles are as late as a slow network would make them.
fn reckless_run(folder: &str, seed: u64) -> rig::Run {
    let mut dice = Dice(seed);
    let service =
        Service { latency_ms: [0.0, 120.0 * dice.roll()], missing: 0.3 * dice.roll(), seed };
    let server = TileServer::start(folder, service);
    let Place { lon, lat } = MATHER_POINT;
    let at = Place {
        lon: lon + 0.03 * f64::from(dice.signed()),
        lat: lat + 0.025 * f64::from(dice.signed()),
    };
    let heading = (dice.roll() < 0.5).then(|| 360.0 * dice.roll());
    let mut world =
        rig::world(&server.url("tiles.json"), Start { at, heading, ..Start::default() });
    while !world.gate.is_open() {
        hurry(&mut world, Vec3::ZERO);
        assert!(world.gate.waited() < 1000.0, "seed {seed}: the gate stays shut");
        std::thread::sleep(Duration::from_millis(1));
    }

    let mut velocity = Vec3::ZERO;
    for frame in 0..3600 {
        let (cast, feet) = (rig::cast(&world), rig::fox(&world).feet);
        let (ball, outward) = (cast.ball.body, cast.outward);
        if frame % 600 == 0 {
            let kick = direction(outward + 60.0 * dice.signed()) * (10.0 + 50.0 * dice.roll());
            world.land.physics.set_velocity(ball, kick).unwrap();
            velocity = direction(outward + 120.0 * dice.signed()) * Fox::RUN;
        }
        if frame == 1500 && seed.is_multiple_of(2) {
            world.move_anchor(feet).unwrap();
        }
        let away = bearing(rig::fox(&world).feet - rig::ball(&world).position);
        world.camera.orbit = Orbit { yaw: away, pitch: 5.0, distance: 5.0 };
        hurry(&mut world, velocity);
        if frame % 4 == 0 {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    world
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn nothing_falls_through_late_and_missing_tiles() {
    let folder = rig::data("mather-point/terrain");
    let runs = if is_long() { 200 } else { 8 };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let outcome = |seed: u64| {
        let world = reckless_run(&folder, seed);
        let sinkings = world.score.sinkings;
        let (clearance, rescues) = rig::safety(&world);
        let ledge = world.land.frame.to_world(rig::cast(&world).ball.home);
        let failure = (clearance < rig::LEAST_CLEARANCE
            || rescues + sinkings > 0
            || world.score.releases != 1)
            .then(|| {
                format!(
                    "seed {seed}: clearance {clearance} m, {rescues} rescues, {sinkings} sinkings"
                )
            });
        (clearance, ledge.distance(rig::ball(&world).position), failure)
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let share = |first| {
            scope.spawn(move || (first..runs).step_by(threads).map(outcome).collect::<Vec<_>>())
        };
        let shares: Vec<_> = (0..threads as u64).map(share).collect();
        shares.into_iter().flat_map(|share| share.join().unwrap()).collect()
    });
    let worst = outcomes.iter().map(|outcome| outcome.0).fold(0.0, f32::min);
    let mean = outcomes.iter().map(|outcome| outcome.1).sum::<f32>() / runs as f32;
    let failures: Vec<_> = outcomes.into_iter().filter_map(|outcome| outcome.2).collect();
    println!("{runs} runs: least clearance {worst:.3} m, and the ball went {mean:.0} m on average");
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(mean > 100.0, "the balls hardly moved, so nothing was tested");
}

/// The process's resident memory in megabytes, where the system says.
fn resident_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<f64>().ok()? / 1024.0)
}

#[test]
#[ignore = "slow"]
fn a_long_roam_ends_with_the_memory_it_had() {
    let kilometres = if is_long() { 50 } else { 5 };
    let mut world = rig::loaded("generated", Start { reanchor: true, ..Start::default() });
    let mut script = Script::new(ScriptKind::Roam, true);
    let home = rig::cast(&world).ball.home;
    let mut marks = Vec::new();
    for fifth in 1..=5 {
        while world.score.distance < f64::from(kilometres * fifth * 200) {
            let before = world.score.distance;
            rig::play(&mut world, &mut script, 10);
            assert!(world.score.distance > before + 20.0, "the fox is stuck after {before} m");
        }
        let tiles = world.land.scene.stats().memory_bytes as f64 / f64::from(1 << 20);
        let (colliders, resident) = (world.land.physics.ground_count(), resident_megabytes());
        println!(
            "{} km: {tiles:.0} MB of tiles, {colliders} colliders, {resident:.0?} MB resident",
            kilometres * fifth / 5
        );
        assert!(colliders < 30 && tiles <= rig::MEMORY_MEGABYTES as f64 * 1.1);
        marks.extend(resident);
    }
    let away = world.land.frame.to_world(home).distance(rig::fox(&world).feet) / 1000.0;
    println!(
        "{away:.1} km from home, {} anchors, {:?}",
        world.score.reanchors,
        rig::safety(&world)
    );
    assert!(away > 0.7 * kilometres as f32 && world.score.reanchors >= (away / 2.1) as u32);
    rig::assert_nothing_fell_through(&world);
    // The long form has the process to itself, so its size says something.
    if let (true, [_, settled, .., last]) = (is_long(), marks.as_slice()) {
        assert!(*last < 1.1 * settled, "memory grew from {settled} to {last} MB");
    }
}
