//! Bodies that the host has jointed together.

use physics_bridge::glam::{DAffine3, DQuat, DVec3, Vec3};
use physics_bridge::rapier3d::prelude::*;
use physics_bridge::{Activity, Ball, BodyHandle, Character, PhysicsWorld};

use crate::host::add_crate;
use crate::scene::*;

#[derive(Clone, Copy, Debug)]
pub enum Build {
    PlainWheels,
    AdoptedWheels,
    Multibody,
}

pub const BUILDS: [Build; 3] = [Build::PlainWheels, Build::AdoptedWheels, Build::Multibody];

pub struct Car {
    pub chassis: BodyHandle,
    wheels: Vec<(RigidBodyHandle, Vec3)>,
    adopted_wheels: Vec<BodyHandle>,
}

impl Car {
    /// At rest, its chassis is 0.9 m up.
    pub fn new(world: &mut PhysicsWorld, build: Build, at: Vec3) -> Self {
        let body = RigidBodyBuilder::dynamic().translation(at);
        let (chassis, _) = world.rapier_mut().insert(body, ColliderBuilder::cuboid(1.5, 0.2, 0.5));
        let mut wheels = Vec::new();
        for [x, z] in [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]] {
            let offset = Vec3::new(x, -0.5, z);
            let rapier = world.rapier_mut();
            let body = RigidBodyBuilder::dynamic().translation(at + offset);
            let (wheel, _) = rapier.insert(body, ColliderBuilder::ball(0.4));
            let axle = RevoluteJointBuilder::new(Vec3::Z).local_anchor1(offset);
            match build {
                Build::Multibody => drop(rapier.insert_multibody_joint(chassis, wheel, axle)),
                _ => drop(rapier.insert_impulse_joint(chassis, wheel, axle)),
            }
            wheels.push((wheel, offset));
        }
        // Only once it is whole, since adopting a buried wheel lifts what is jointed to it.
        let adopted = wheels.iter().filter(|_| !matches!(build, Build::PlainWheels));
        let adopted_wheels = adopted.map(|&(wheel, _)| world.adopt(wheel, 0.4).unwrap()).collect();
        Self { chassis: world.adopt(chassis, 0.2).unwrap(), wheels, adopted_wheels }
    }

    pub fn launch(&self, world: &mut PhysicsWorld, velocity: Vec3) {
        world.set_velocity(self.chassis, velocity).unwrap();
        for &(wheel, _) in &self.wheels {
            world.rapier_mut().bodies[wheel].set_linvel(velocity, true);
        }
    }

    /// How far the worst wheel is from its axle.
    fn strain(&self, world: &PhysicsWorld) -> f32 {
        let bodies = &world.rapier().bodies;
        let chassis = bodies[self.chassis.rapier()].position();
        let strain = |&(wheel, offset): &(RigidBodyHandle, Vec3)| {
            bodies[wheel].translation().distance(chassis.transform_point(offset))
        };
        self.wheels.iter().map(strain).fold(0.0, f32::max)
    }

    #[track_caller]
    fn assert_whole(&self, world: &PhysicsWorld) {
        assert_near(self.strain(world), 0.0, 0.02);
    }

    #[track_caller]
    fn assert_rests_at(&self, world: &mut PhysicsWorld, at: Vec3) {
        for _ in 0..60 {
            self.assert_whole(world);
            assert_near(state(world, self.chassis).position.distance(at), 0.0, 0.05);
            assert_near(state(world, self.chassis).velocity.length(), 0.0, 0.5);
            run(world, DT);
        }
    }
}

#[test]
fn a_teleport_takes_the_wheels_along_and_sets_them_on_the_ground() {
    for build in BUILDS {
        let mut world = world_on(flat);
        let car = Car::new(&mut world, build, Vec3::Y * 9.0);
        run(&mut world, 0.5);
        for (x, y) in [(50.0, 0.9), (-30.0, 0.3), (10.0, -20.0)] {
            world.teleport(car.chassis, Vec3::new(x, y, 0.0)).unwrap();
            car.assert_rests_at(&mut world, Vec3::new(x, 0.9, 0.0));
        }
        if let Some(&wheel) = car.adopted_wheels.first() {
            world.teleport(wheel, Vec3::new(-1.0, 0.4, -1.0)).unwrap();
            car.assert_rests_at(&mut world, Vec3::Y * 0.9);
        }
    }
}

#[test]
fn a_lift_or_a_rescue_takes_them_along_too() {
    for build in BUILDS {
        for rise in [0.3, 0.8, 40.0] {
            let mut world = world();
            let old = add(&mut world, tile([-20.0; 2], 40.0, 4, flat));
            let car = Car::new(&mut world, build, Vec3::Y * 0.9);
            run(&mut world, 0.5);
            let (shape, pose) = tile([-20.0; 2], 40.0, 4, |_, _| f64::from(rise));
            world.swap_ground(&[old], &[(&shape, pose)]).unwrap();
            car.assert_rests_at(&mut world, Vec3::Y * (0.9 + rise));
            assert_eq!(state(&world, car.chassis).lifts, 1);

            assert!(world.rescue(|_| Some(90.0)) >= 1);
            run(&mut world, 0.1);
            car.assert_whole(&world);
            assert_near(state(&world, car.chassis).position.y, 90.5, 0.5);
        }
    }
}

#[test]
fn a_car_that_outruns_the_ground_waits_whole_and_goes_on() {
    for build in BUILDS {
        let mut world = world();
        world.set_gravity(Vec3::ZERO).unwrap();
        let car = Car::new(&mut world, build, Vec3::Y * 5.0);
        run(&mut world, 0.1);
        add(&mut world, tile([-10.0; 2], 20.0, 2, flat));
        run(&mut world, 0.1);
        car.launch(&mut world, Vec3::X * 20.0);
        watch(&mut world, 2.0, |world| car.assert_whole(world));
        let held = state(&world, car.chassis);
        assert_eq!(held.activity, Activity::Held, "{build:?}");
        add(&mut world, tile([10.0, -50.0], 100.0, 2, flat));
        run(&mut world, 1.0);
        let travel = state(&world, car.chassis).position - held.position;
        assert!(travel.distance(Vec3::X * 20.0) < 0.5, "{build:?}: {travel}");
    }
}

#[test]
fn a_car_that_crashes_into_a_car_or_a_wall_stops_in_one_piece() {
    let mut random = Random(25);
    for shot in 0..36 {
        let (mut world, speed) = (plain_at(60.0, flat), random.range(20.0, 100.0));
        let away = 2.0 + speed * random.range(0.05, 0.07);
        let sides = if shot % 2 == 0 { &[-1.0, 1.0][..] } else { &[-1.0] };
        if sides.len() == 1 {
            world.rapier_mut().insert_collider(ColliderBuilder::cuboid(0.05, 9.0, 9.0), None);
        }
        let launch = |&side: &f32| {
            let car = Car::new(&mut world, BUILDS[shot % 3], Vec3::new(side * away, 0.9, 0.0));
            car.launch(&mut world, Vec3::X * -side * speed);
            car
        };
        let cars: Vec<_> = sides.iter().map(launch).collect();
        watch(&mut world, 0.2, |world| {
            let strain = cars.iter().map(|car| car.strain(world)).fold(0.0, f32::max);
            assert!(strain < 0.25 * speed * DT, "shot {shot}: {strain} m at {speed} m/s");
        });
        let [first, second] =
            [0, 1].map(|i| cars.get(i).map(|c| state(&world, c.chassis).position.x));
        assert!(first.unwrap() < second.unwrap_or(0.0), "shot {shot} went through");
    }
}

fn every_joint() -> [GenericJoint; 6] {
    [
        FixedJointBuilder::new().local_anchor1(Vec3::X).into(),
        SphericalJointBuilder::new().local_anchor1(Vec3::X).into(),
        RevoluteJointBuilder::new(Vec3::Z).local_anchor1(Vec3::X).into(),
        PrismaticJointBuilder::new(Vec3::X).limits([0.5, 1.5]).into(),
        RopeJointBuilder::new(1.5).into(),
        SpringJointBuilder::new(1.0, 500.0, 5.0).into(),
    ]
}

#[test]
fn a_chain_of_every_kind_of_joint_goes_along_from_any_link() {
    let mut world = world_on(flat);
    let mut chain: Vec<_> =
        (0..6).map(|i| rest_ball(&mut world, Ball::new(0.3, 2.0), i as f32, 0.0)).collect();
    let feet = Vec3::X * 5.7;
    chain.push(world.add_character(Character::default(), feet, Vec3::X).unwrap());
    for (pair, joint) in chain.windows(2).zip(every_joint()) {
        world.rapier_mut().insert_impulse_joint(pair[0].rapier(), pair[1].rapier(), joint);
    }
    world.pin(chain[2]).unwrap();
    for moved in 0..7 {
        let origin = Vec3::new(-40.0, 0.3, 10.0 * moved as f32);
        match moved {
            6 => world.place_character(chain[6], origin.with_y(0.0) + feet, Vec3::X).unwrap(),
            _ => world.teleport(chain[moved], origin + Vec3::X * moved as f32).unwrap(),
        }
        for _ in 0..20 {
            for (index, &link) in chain.iter().enumerate() {
                let drawn = world.pose(link).unwrap().translation;
                assert_near(drawn.distance(origin + Vec3::X * index as f32), 0.0, 0.02);
            }
            run(&mut world, DT);
        }
    }
}

#[test]
fn a_teleport_that_would_tear_a_joint_from_its_anchor_is_refused() {
    let anchors = [RigidBodyBuilder::fixed(), RigidBodyBuilder::kinematic_position_based()];
    for (index, joint) in every_joint().into_iter().enumerate() {
        for (anchor, multibody) in anchors.clone().into_iter().zip([index < 3, false]) {
            let mut world = world_on(flat);
            let post = world.rapier_mut().insert_body(anchor.translation(Vec3::Y * 0.3));
            let ball = rest_ball(&mut world, Ball::new(0.3, 2.0), 1.0, 0.0);
            if multibody {
                world.rapier_mut().insert_multibody_joint(post, ball.rapier(), joint).unwrap();
            } else {
                world.rapier_mut().insert_impulse_joint(post, ball.rapier(), joint);
            }
            let before = state(&world, ball);
            let refusal = world.teleport(ball, Vec3::new(50.0, 0.3, 0.0)).unwrap_err();
            assert!(refusal.to_string().contains("jointed"), "{refusal}");
            assert_eq!(state(&world, ball), before);
            // A slider, a rope and a spring all have room for this.
            assert_eq!(world.teleport(ball, Vec3::new(1.3, 0.3, 0.0)).is_ok(), index >= 3);
            assert_eq!(world.rapier().bodies[post].translation(), Vec3::Y * 0.3);
        }
    }
}

#[test]
fn a_disabled_joint_carries_nothing_and_an_attached_soft_body_goes_along() {
    let mut world = world_on(flat);
    let ball = rest_ball(&mut world, toy(), 0.0, 0.0);
    let left = add_crate(&mut world, Vec3::new(5.0, 0.5, 0.0));
    let rapier = world.rapier_mut();
    let mut joint: GenericJoint = RopeJointBuilder::new(9.0).into();
    joint.set_enabled(false);
    rapier.insert_impulse_joint(ball.rapier(), left, joint);
    let tail = SoftBodyBuilder::rope(Vec3::new(0.0, 1.5, 1.8), Vec3::new(0.0, 1.5, 3.0), 4);
    let tail = rapier.insert_soft_body(tail);
    rapier.soft_bodies.get_mut(tail).unwrap().attach_particle(0, ball.rapier(), &rapier.bodies);
    run(&mut world, 0.1);
    world.teleport(ball, Vec3::new(-60.0, 1.5, 0.0)).unwrap();
    for _ in 0..20 {
        let tail = world.rapier().soft_bodies.get(tail).unwrap();
        assert!(tail.particle_positions().all(|at| (at.x + 60.0).abs() < 1.0));
        run(&mut world, DT);
    }
    assert_near(world.rapier().bodies[left].translation().x, 5.0, 0.01);
}

#[test]
fn a_multibody_is_pinned_by_its_root_only() {
    let mut world = world_on(flat);
    let car = Car::new(&mut world, Build::Multibody, Vec3::Y * 5.0);
    let refusal = world.pin(car.adopted_wheels[0]).unwrap_err();
    assert!(refusal.to_string().contains("root"), "{refusal}");
    world.pin(car.chassis).unwrap();
    car.assert_rests_at(&mut world, Vec3::Y * 5.0);
    world.release(car.chassis).unwrap();
    world.set_velocity(car.adopted_wheels[0], Vec3::X * 4.0).unwrap();
    run(&mut world, 0.5);
    assert_near(state(&world, car.chassis).position.x, 2.0, 0.2);
}

#[test]
fn no_order_of_calls_flings_a_car_or_hides_the_ground() {
    for seed in 0..60 {
        let (mut world, mut random) = (world(), Random(seed));
        let mut car = Car::new(&mut world, BUILDS[seed as usize % 3], Vec3::Y * 0.9);
        let mut ball = world.add_ball(toy(), Vec3::X * 60.0).unwrap();
        let (mut ground, mut frame) = (None, DAffine3::IDENTITY);
        for call in 0..60 {
            let spot = random.vector(30.0).with_y(0.0).as_dvec3();
            let spot = frame.transform_point3(spot).as_vec3();
            match random.range(0.0, 10.0) as u32 {
                0 | 1 => {
                    let height = f64::from(random.range(0.0, 2.0));
                    let (shape, pose) = upright_tile([-90.0; 2], 180.0, 3, |_, _| height);
                    let new = [(&shape, frame * pose)];
                    ground = world.swap_ground(ground.as_slice(), &new).unwrap().pop();
                }
                2 => ground.take().into_iter().for_each(|old| world.remove_ground(old).unwrap()),
                3 => world.teleport(car.chassis, spot).unwrap(),
                4 => world.pin(car.chassis).unwrap(),
                5 => world.release(car.chassis).unwrap(),
                6 => {
                    let turn = DQuat::from_scaled_axis(random.vector(0.2).as_dvec3());
                    let change = DAffine3::from_rotation_translation(turn, DVec3::X * 40.0);
                    world.rebase(change).unwrap();
                    frame = change * frame;
                }
                7 => {
                    world.remove_body(ball).unwrap();
                    let center = frame.transform_point3(DVec3::X * 60.0).as_vec3();
                    ball = world.add_ball(toy(), center).unwrap();
                }
                8 => {
                    world.remove_body(car.chassis).unwrap();
                    for (wheel, _) in car.wheels {
                        world.rapier_mut().remove_body(wheel);
                    }
                    car = Car::new(&mut world, BUILDS[seed as usize % 3], spot + Vec3::Y * 3.0);
                }
                _ => run(&mut world, 0.3),
            }
            let from = frame.transform_point3(DVec3::new(-71.0, 9.0, 3.0)).as_vec3();
            let ray = Ray::new(from, world.gravity().normalize());
            let hit = world.rapier().cast_ray(&ray, 99.0, true, QueryFilter::default());
            assert_eq!(hit.map(|hit| hit.0), ground.map(|g| g.rapier()), "seed {seed}, {call}");
            for (_, body) in world.rapier().bodies.iter() {
                assert!(body.is_enabled() && body.linvel().length() < 20.0, "seed {seed}, {call}");
            }
        }
    }
}
