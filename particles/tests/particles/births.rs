//! Shapes, rates, bursts and the emitter's controls.

use std::f32::consts::FRAC_PI_2;

use particles::Particle;
use particles::glam::{Mat4, Quat, Vec3, Vec3Swizzles};

use crate::rig::*;

fn born(shape: Value) -> Vec<Particle> {
    let changes = json!({ "shape": shape, "initial": { "speed": 2, "velocity": [0, 0, 7] } });
    let mut born = Rig::new(json!([layer(4000, changes)])).run(1, 0.0).read("a");
    born.iter_mut().for_each(|it| it.velocity = (it.velocity - Vec3::Z * 7.0) / 2.0);
    assert!(born.len() == 4000 && born.iter().all(|it| (it.velocity.length() - 1.0).abs() < 1e-3));
    born
}

/// `value` is spread evenly from 0 to 1.
#[track_caller]
fn assert_even(particles: &[Particle], value: impl Fn(&Particle) -> f32) {
    let mut values: Vec<_> = particles.iter().map(value).collect();
    values.sort_by(f32::total_cmp);
    assert!(values[0] > -1e-3 && values[values.len() - 1] < 1.001);
    for (rank, value) in values.iter().enumerate() {
        // Kolmogorov and Smirnov's bound at one chance in ten thousand.
        assert_near(*value, rank as f32 / values.len() as f32, 2.23 / (values.len() as f32).sqrt());
    }
}

fn turn(vector: Vec3) -> f32 {
    vector.z.atan2(vector.x) / std::f32::consts::TAU + 0.5
}

#[test]
fn a_point_and_a_sphere_send_particles_evenly_every_way() {
    let point = born(json!({ "type": "point" }));
    assert!(point.iter().all(|it| it.position == Vec3::ZERO));
    assert_even(&point, |it| it.velocity.y / 2.0 + 0.5);
    assert_even(&point, |it| turn(it.velocity));

    let ball = born(json!({ "type": "sphere", "radius": 3 }));
    assert_even(&ball, |it| (it.position.length() / 3.0).powi(3));
    ball.iter().for_each(|it| assert_close(it.velocity, it.position.normalize(), 1e-3));
    let shell = born(json!({ "type": "sphere", "radius": 3, "surface": true }));
    shell.iter().for_each(|it| assert_close(it.position, it.velocity * 3.0, 1e-3));
}

#[test]
fn a_box_a_disc_and_a_cone_fill_evenly_and_head_up() {
    let cuboid = born(json!({ "type": "box", "half_extents": [1, 2, 3] }));
    (0..3).for_each(|axis| {
        assert_even(&cuboid, |it| it.position[axis] / (axis + 1) as f32 / 2.0 + 0.5)
    });
    assert_near(mean(cuboid.iter().map(|it| it.position.x * it.position.y)), 0.0, 0.05);
    let disc = born(json!({ "type": "disc", "radius": 2 }));
    assert_even(&disc, |it| it.position.length_squared() / 4.0);
    assert_even(&disc, |it| turn(it.position));
    cuboid.iter().chain(&disc).for_each(|it| assert_close(it.velocity, Vec3::Y, 1e-5));
    let cone = born(json!({ "type": "cone", "radius": 2, "angle": 0.8 }));
    assert_even(&cone, |it| it.position.xz().length_squared() / 4.0);
    assert_even(&cone, |it| (1.0 - it.velocity.y) / (1.0 - 0.8f32.cos()));
}

#[test]
fn initial_ranges_are_even_and_independent() {
    let initial =
        json!({ "lifetime": [1, 3], "size": [2, 4], "rotation": [-1, 1], "speed": [5, 7] });
    let born = Rig::new(json!([layer(4000, json!({ "initial": initial }))])).run(1, 0.0).read("a");
    let shares =
        |it: &Particle| [it.lifetime - 2.0, it.size - 3.0, it.rotation, it.velocity.length() - 6.0];
    for first in 0..4 {
        assert_even(&born, |it| shares(it)[first] / 2.0 + 0.5);
        for second in 0..first {
            assert_near(
                mean(born.iter().map(|it| shares(it)[first] * shares(it)[second])),
                0.0,
                0.025,
            );
        }
    }
}

fn steady(rate: f32, capacity: u32) -> Value {
    json!([layer(
        0,
        json!({ "capacity": capacity, "spawn": { "rate": rate }, "initial": { "velocity": [0, 1, 0] } })
    )])
}

#[test]
fn half_a_birth_a_second_gives_five_in_ten_seconds() {
    let mut rig = Rig::new(steady(0.5, 9));
    for (steps, dt) in [(600, DT), (1000, 0.01), (5, 2.0)] {
        rig.emitter().reset();
        assert_eq!(rig.run(steps, dt).read("a").len(), 5);
    }
}

#[test]
fn births_spread_over_the_step_and_along_the_emitters_path_unless_it_teleports() {
    let mut rig = Rig::new(steady(1000.0, 1000));
    rig.emitter().set_transform(at(10.0, 0.0, 0.0)).unwrap();
    let trail = rig.run(1, 1.0).read("a");
    assert_even(&trail, |it| it.age);
    trail
        .iter()
        .for_each(|it| assert_close(it.position, [10.0 * (1.0 - it.age), it.age, 0.0], 1e-4));

    rig.emitter().reset();
    rig.emitter().teleport(at(-5.0, 0.0, 0.0)).unwrap();
    rig.emitter().set_rate_scale(0.25).unwrap();
    let column = rig.run(1, 1.0).read("a");
    assert!(column.len() == 250 && column.iter().all(|it| it.position.x == -5.0));
}

#[test]
fn bursts_fire_once_at_their_times_from_the_very_first_frame() {
    let bursts = json!([{ "time": 0.25, "count": 20 }, { "time": 0, "count": 3 }, { "time": 0.5, "count": [100, 200] }]);
    let mut rig = Rig::new(json!([layer(500, json!({ "spawn": { "bursts": bursts } }))]));
    assert_eq!(rig.run(1, 0.2).read("a").len(), 3);
    let ages: Vec<_> =
        rig.run(1, 0.2).read("a").iter().map(|it| (it.age * 100.0).round()).collect();
    assert_eq!(ages, [[40.0; 3].as_slice(), &[15.0; 20]].concat());
    let counts = [1, 2, 3].map(|seed| {
        rig.emitter().reset();
        rig.emitter().set_seed(seed);
        rig.run(9, 0.2).read("a").len() - 23
    });
    assert!(counts.iter().all(|count| (100..=200).contains(count)) && counts != [counts[0]; 3]);
}

#[test]
fn thousands_of_run_time_bursts_in_one_frame_keep_their_places_and_counts() {
    let mut rig = Rig::new(json!([layer(10_000, json!({ "spawn": {} }))]));
    (0..3000).for_each(|x| rig.emitter().burst("a", Vec3::X * x as f32, x % 5).unwrap());
    let mut counts = vec![0; 3000];
    rig.run(2, DT).read("a").iter().for_each(|it| counts[it.position.x as usize] += 1);
    assert_eq!(counts, (0..3000).map(|x| x % 5).collect::<Vec<_>>());
}

#[test]
fn a_full_layer_drops_and_counts_births_and_keeps_the_living() {
    let mut rig = Rig::new(steady(60.0, 100));
    rig.run(2, 1.0);
    (0..2).for_each(|_| rig.emitter().burst("a", Vec3::ZERO, u32::MAX).unwrap());
    let alive = rig.run(1, 1.0).read("a");
    let counters = rig.counters("a", 3);
    assert_eq!(
        (counters.alive, counters.born, counters.dropped),
        (100, 100, 80 + 2 * u64::from(u32::MAX))
    );
    assert!(alive.iter().all(|it| it.age >= 1.0));
}

#[test]
fn a_turned_and_scaled_emitter_three_kilometres_out_emits_the_right_way() {
    let changes = json!({ "shape": { "type": "box", "half_extents": [1, 0, 0] }, "offset": [0, 0, 1], "initial": { "speed": 5, "velocity": [0, 0, 2] } });
    let place = Vec3::new(3000.0, 50.0, -3000.0);
    let turn = Quat::from_rotation_y(FRAC_PI_2) * Quat::from_rotation_z(FRAC_PI_2);
    let transform = Mat4::from_scale_rotation_translation(Vec3::new(4.0, 2.0, 3.0), turn, place);
    let born = Rig::new(json!([layer(1000, changes)])).placed(transform).run(1, 1.0).read("a");
    assert_even(&born, |it| (it.position.y - 46.0) / 8.0);
    for particle in born {
        assert_close(particle.velocity, [2.0, 0.0, 5.0], 1e-3);
        assert_close((particle.position - place).with_y(0.0), [5.0, 0.0, 5.0], 2e-3);
    }
}

#[test]
fn instances_have_their_own_random_numbers_unless_given_one_seed() {
    let mut rig = Rig::new(json!([layer(200, json!({ "initial": { "speed": 1 } }))]));
    let [other, twin] =
        [(); 2].map(|()| rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap());
    for id in [rig.id, twin] {
        rig.particles.emitter_mut(id).unwrap().set_seed(77);
    }
    let first = rig.run(1, DT).read("a");
    assert_eq!(rig.read_of(twin, "a"), first);
    assert!(
        rig.read_of(other, "a")
            .iter()
            .all(|it| first.iter().all(|own| own.velocity != it.velocity))
    );
    rig.emitter().reset();
    assert!(rig.read("a").is_empty() && rig.particles.counters(rig.id, "a").unwrap().born == 0);
    assert_eq!(rig.run(1, DT).read("a"), first);
}

#[test]
fn a_pause_and_a_step_of_zero_change_nothing_and_a_long_step_after_them_is_exact() {
    let mut rig = Rig::new(steady(10.0, 100));
    let other = rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap();
    let before = rig.run(1, 1.0).read("a");
    assert_eq!(rig.run(3, 0.0).read("a"), before);
    rig.emitter().set_paused(true);
    rig.emitter().burst("a", Vec3::ZERO, 7).unwrap();
    assert_eq!(rig.run(3, 1.0).read("a"), before);
    assert_eq!(rig.read_of(other, "a").len(), 40);
    rig.emitter().set_paused(false);
    let after = rig.run(1, 2.0).read("a");
    assert_eq!(after.len(), 37);
    after.iter().for_each(|it| assert_close(it.position, Vec3::Y * it.age, 1e-5));
}

#[test]
fn prewarming_advances_one_emitter_alone() {
    let mut rig = Rig::new(steady(100.0, 1000));
    let cold = rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap();
    rig.emitter().prewarm(2.9).unwrap();
    let warm = rig.run(1, 0.1).read("a");
    assert_eq!((warm.len(), rig.counters_of(cold, "a", 1).alive), (300, 10));
    assert_even(&warm, |it| it.position.y / 3.0);
}
