//! Results agree within 5% from 30 to 240 Hz, whether that is the step rate or the frame rate.

use physics_bridge::glam::Vec3;
use physics_bridge::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder, RopeJointBuilder};
use physics_bridge::{Ball, BodyHandle, Character, PhysicsWorld};

use crate::joints::{Build, Car};
use crate::scene::*;

/// Steps and frames a second.
const RATES: [(f32, f32); 8] = [
    (240.0, 240.0),
    (120.0, 120.0),
    (90.0, 90.0),
    (60.0, 60.0),
    (30.0, 30.0),
    (60.0, 30.0),
    (60.0, 240.0),
    (30.0, 150.0),
];

struct Trial {
    world: PhysicsWorld,
    frame_rate: f32,
}

impl Trial {
    /// Plays for a time, and returns where the body was after each frame.
    fn play(&mut self, body: BodyHandle, seconds: f32) -> Vec<Vec3> {
        let frames = 0..(seconds * self.frame_rate).round() as u32;
        let frame = |_| {
            self.world.advance(self.frame_rate.recip()).unwrap();
            state(&self.world, body).position
        };
        frames.map(frame).collect()
    }

    /// Plays for a time, and returns how far the body moved.
    fn travel(&mut self, body: BodyHandle, seconds: f32) -> f32 {
        let start = state(&self.world, body).position;
        self.play(body, seconds).last().unwrap().distance(start)
    }
}

/// Runs a scene on a seeded slope of up to `steepest` degrees, and compares what it measures.
#[track_caller]
fn assert_agrees<const N: usize>(steepest: f32, scene: fn(&mut Trial, &mut Random) -> [f32; N]) {
    for seed in 0..24 {
        let results = RATES.map(|(step_rate, frame_rate)| {
            let mut random = Random(seed);
            let world = plain_at(step_rate, slope(random.range(-steepest, steepest).into()));
            scene(&mut Trial { world, frame_rate }, &mut random)
        });
        for index in 0..N {
            let values = results.map(|result| result[index]);
            let least = values.into_iter().fold(f32::MAX, f32::min);
            let most = values.into_iter().fold(0.0, f32::max);
            assert!(least > 0.0 && most < 1.05 * least, "seed {seed}, value {index}: {values:?}");
        }
    }
}

fn highest(path: &[Vec3]) -> f32 {
    path.iter().map(|at| at.y).fold(f32::MIN, f32::max)
}

fn heading(random: &mut Random) -> Vec3 {
    let (x, z) = random.range(0.0, std::f32::consts::TAU).sin_cos();
    Vec3::new(x, 0.0, z)
}

#[test]
fn walking_off_and_stopping() {
    assert_agrees(40.0, |trial, random| {
        let way = heading(random);
        let fox = stand(&mut trial.world, Character::default(), 0.0, way);
        trial.world.steer(fox, way * random.range(2.0, 9.0)).unwrap();
        let (start, walk) = (trial.travel(fox, 0.2), trial.travel(fox, 1.0));
        trial.world.steer(fox, Vec3::ZERO).unwrap();
        [start, walk, trial.travel(fox, 0.5)]
    });
}

#[test]
fn jumping() {
    assert_agrees(10.0, |trial, random| {
        let way = heading(random);
        let fox = stand(&mut trial.world, Character::default(), 0.0, way);
        trial.world.steer(fox, way * random.range(1.0, 7.0)).unwrap();
        trial.play(fox, 0.5);
        let start = state(&trial.world, fox).position;
        assert!(trial.world.jump(fox, random.range(2.0, 7.0)).unwrap());
        let (flight, after) = (trial.play(fox, 0.2), trial.play(fox, 1.8));
        [highest(&flight) - start.y, after.last().unwrap().distance(start)]
    });
    assert_agrees(0.0, |trial, random| {
        let fox = stand(&mut trial.world, Character::default(), 0.0, Vec3::X);
        assert!(trial.world.jump(fox, random.range(1.5, 7.0)).unwrap());
        [highest(&trial.play(fox, 1.0)) - 0.3]
    });
}

#[test]
fn rolling() {
    assert_agrees(25.0, |trial, random| {
        let ball = Ball::new(random.range(0.05, 1.5), random.range(1.0, 20.0));
        let ball = rest_ball(&mut trial.world, ball, 0.0, 0.0);
        trial.world.set_velocity(ball, Vec3::Z * random.range(2.0, 12.0)).unwrap();
        [trial.travel(ball, 0.5), trial.travel(ball, 2.0)]
    });
}

fn bounce(trial: &mut Trial, random: &mut Random, floor: f32) -> [f32; 3] {
    let mut ball = Ball::new(random.range(0.03, 0.5), random.range(1.0, 5.0));
    ball.restitution = random.range(0.5, 1.0);
    let (rest, height) = (floor + ball.radius, random.range(0.5, 3.0));
    let ball = trial.world.add_ball(ball, Vec3::Y * (rest + height)).unwrap();
    trial.world.set_velocity(ball, heading(random) * random.range(1.0, 8.0)).unwrap();
    let path = trial.play(ball, 3.0);
    let rebound = path.windows(2).position(|pair| pair[1].y > pair[0].y).unwrap();
    let rest_of_path = path[rebound..].iter();
    let mean_height = rest_of_path.map(|at| at.y - rest).sum::<f32>() / trial.frame_rate;
    [highest(&path[rebound..]) - rest, mean_height, path.last().unwrap().with_y(0.0).length()]
}

#[test]
fn bouncing_on_the_ground() {
    assert_agrees(0.0, |trial, random| bounce(trial, random, 0.0));
}

#[test]
fn bouncing_on_the_hosts_collider() {
    assert_agrees(0.0, |trial, random| {
        let deck = ColliderBuilder::cuboid(50.0, 5.0, 50.0);
        trial.world.rapier_mut().insert_collider(deck, None);
        bounce(trial, random, 5.0)
    });
}

#[test]
fn bouncing_down_a_slope() {
    assert_agrees(30.0, |trial, random| {
        let ball = trial.world.add_ball(toy(), Vec3::Y * random.range(3.0, 9.0)).unwrap();
        trial.world.set_velocity(ball, Vec3::Z * random.range(2.0, 9.0)).unwrap();
        [trial.travel(ball, 2.0), trial.travel(ball, 2.0)]
    });
}

#[test]
fn one_ball_striking_another() {
    assert_agrees(0.0, |trial, random| {
        let ball = Ball::new(random.range(0.03, 0.5), 1.0);
        let target = rest_ball(&mut trial.world, ball, 0.0, 0.0);
        let (x, z) = (-2.0 * ball.radius - random.range(0.1, 0.5), random.range(0.0, ball.radius));
        let cue = rest_ball(&mut trial.world, ball, x, z);
        trial.world.set_velocity(cue, Vec3::X * random.range(6.0, 20.0)).unwrap();
        [trial.travel(target, 1.0)]
    });
}

#[test]
fn a_sliding_cue_ball_striking_another_that_rolls_to_rest() {
    assert_agrees(0.0, |trial, random| {
        let ball = Ball::new(0.03, 0.17);
        let target = rest_ball(&mut trial.world, ball, random.range(0.2, 0.3), 0.0);
        let cue = rest_ball(&mut trial.world, ball, 0.0, 0.0);
        trial.world.set_velocity(cue, Vec3::X * random.range(3.0, 4.0)).unwrap();
        [trial.travel(target, 3.0)]
    });
}

/// Much faster, it runs under the ball while that hops, and the outcome turns on a hair.
#[test]
fn a_character_pushing_a_ball() {
    assert_agrees(0.0, |trial, random| {
        let ball = rest_ball(&mut trial.world, toy(), 0.0, 0.3);
        let fox = stand(&mut trial.world, Character::default(), -random.range(3.0, 4.0), Vec3::X);
        trial.world.steer(fox, Vec3::X * random.range(2.0, 5.0)).unwrap();
        [trial.travel(ball, 4.0)]
    });
}

#[test]
fn walking_over_hills() {
    assert_agrees(0.0, |trial, random| {
        let hills = |x: f64, z: f64| 3.0 + (x * 0.5).sin() + (z * 0.4).cos();
        add(&mut trial.world, upright_tile([-30.0; 2], 60.0, 30, hills));
        let way = heading(random);
        let fox = trial.world.add_character(Character::default(), Vec3::Y * 4.0, way).unwrap();
        trial.world.steer(fox, way * random.range(2.0, 9.0)).unwrap();
        [trial.travel(fox, 1.0), trial.travel(fox, 2.0)]
    });
}

/// A cube of 1 m, adopted.
fn add_box(world: &mut PhysicsWorld, center: Vec3, mass: f32) -> BodyHandle {
    let body = RigidBodyBuilder::dynamic().translation(center);
    let (body, _) =
        world.rapier_mut().insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5).mass(mass));
    world.adopt(body, 0.5).unwrap()
}

#[test]
fn pushing_or_dragging_a_load() {
    assert_agrees(0.0, |trial, random| {
        let fox = stand(&mut trial.world, Character::default(), 0.0, Vec3::X);
        let (mass, ahead) = (random.range(5.0, 28.0), Vec3::new(1.5, 0.5, 0.3));
        let load = match random.range(0.0, 3.0) as u32 {
            0 => add_box(&mut trial.world, ahead, mass),
            1 => {
                // As tall as the character, so that neither rides up on the other.
                let mut boulder = Ball::new(0.3, 7.0 * mass);
                boulder.restitution = 0.0;
                rest_ball(&mut trial.world, boulder, ahead.x, ahead.z)
            }
            _ => {
                let sled = add_box(&mut trial.world, ahead.with_x(-1.5), mass);
                let rope = RopeJointBuilder::new(2.0);
                trial.world.rapier_mut().insert_impulse_joint(fox.rapier(), sled.rapier(), rope);
                sled
            }
        };
        trial.world.steer(fox, Vec3::X * random.range(1.0, 2.5)).unwrap();
        [trial.travel(load, 3.0)]
    });
}

#[test]
fn a_character_holds_its_course_in_a_wind_that_it_can_withstand() {
    for (rate, pace) in [(30.0, 0.0), (60.0, 0.0), (240.0, 0.0), (60.0, 2.0)] {
        let [calm, windy, blown_away] = [0.0, 200.0, 400.0].map(|force| {
            let mut world = plain_at(rate, slope(15.0));
            let fox = stand(&mut world, Character::default(), 0.0, Vec3::X);
            world.steer(fox, Vec3::X * pace).unwrap();
            world.advance(0.5).unwrap();
            world.rapier_mut().bodies[fox.rapier()].add_force(Vec3::X * -force, true);
            world.advance(3.0).unwrap();
            state(&world, fox).position.x
        });
        assert_near(windy, calm, 0.01);
        assert!(blown_away < calm - 20.0, "{blown_away}");
    }
}

#[test]
fn jumping_and_setting_off_at_once() {
    assert_agrees(0.0, |trial, random| {
        let fox = stand(&mut trial.world, Character::default(), 0.0, Vec3::X);
        assert!(trial.world.jump(fox, random.range(4.5, 7.0)).unwrap());
        trial.world.steer(fox, Vec3::X * random.range(2.0, 9.0)).unwrap();
        [trial.play(fox, 0.8).last().unwrap().x - 0.3]
    });
}

#[test]
fn a_ball_bouncing_on_a_crate() {
    assert_agrees(0.0, |trial, random| {
        add_box(&mut trial.world, Vec3::Y * 0.5, 200.0);
        let from = Vec3::Y * random.range(2.5, 4.0);
        let ball = trial.world.add_ball(Ball::new(0.1, 0.4), from).unwrap();
        let path = trial.play(ball, 1.5);
        let rebound = path.windows(2).position(|pair| pair[1].y > pair[0].y).unwrap();
        [highest(&path[rebound..]) - 1.1]
    });
}

#[test]
fn a_car_coasting_on_the_hosts_wheels() {
    assert_agrees(0.0, |trial, random| {
        add(&mut trial.world, upright_tile([-20.0, -40.0], 80.0, 20, |_, _| 1.0));
        let car = Car::new(&mut trial.world, Build::PlainWheels, Vec3::Y * 1.9);
        car.launch(&mut trial.world, Vec3::X * random.range(10.0, 28.0));
        [trial.travel(car.chassis, 2.0)]
    });
}

#[test]
fn a_swing_dying_down() {
    assert_agrees(0.0, |trial, random| {
        let length = random.range(0.5, 2.0);
        let bob = trial.world.add_ball(Ball::new(0.1, 2.0), Vec3::new(length, 5.0, 0.0)).unwrap();
        let rapier = trial.world.rapier_mut();
        let hook = rapier.insert_body(RigidBodyBuilder::fixed().translation(Vec3::Y * 5.0));
        rapier.insert_impulse_joint(hook, bob.rapier(), RopeJointBuilder::new(length));
        trial.play(bob, 4.0);
        [highest(&trial.play(bob, 2.0)) - (5.0 - length)]
    });
}
