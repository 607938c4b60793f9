//! A vehicle's wheels, which are rays on springs.

mod settings;
mod tyres;

use std::f32::consts::TAU;

use glam::{Quat, Vec3, vec3};
use rapier3d::math::Pose;
pub use settings::{Vehicle, VehicleState, Wheel, WheelContact, WheelState};

use super::Surroundings;
use crate::Touched;
use crate::ground::Column;

/// From straight ahead to full lock takes this many seconds.
const STEERING_TIME: f32 = 0.25;
/// The share of its grip that steering may ask for.
const CORNERING: f32 = 0.8;
/// A wheel finds no footing on a face whose normal has less than this along its spring.
const LEAST_RISE: f32 = 0.3;
/// Metres by which it may lie in the ground without being lifted.
const TOLERANCE: f32 = 0.005;

/// What a wheel's ray met.
#[derive(Clone, Copy)]
pub(crate) struct Footing {
    pub distance: f32,
    pub normal: Vec3,
    /// Of the surface there.
    pub velocity: Vec3,
    pub on: Touched,
}

#[derive(Clone, Copy, Default)]
struct Stance {
    /// Metres up from the wheel's place at rest.
    lift: f32,
    /// Radians to the right, and rolled forwards.
    steer: f32,
    roll: f32,
}

#[derive(Clone, Copy, Default)]
struct Corner {
    now: Stance,
    before: Stance,
    footing: Option<Footing>,
    /// In radians a second.
    spin: f32,
    skid: f32,
}

/// A vehicle's controls and its wheels' state.
pub(crate) struct Chassis {
    pub settings: Vehicle,
    throttle: f32,
    steer: f32,
    brake: f32,
    /// Follows `steer`.
    lock: f32,
    corners: Vec<Corner>,
}

impl Chassis {
    /// With its brakes on.
    pub fn new(settings: Vehicle) -> Self {
        let corners = vec![Corner::default(); settings.wheels.len()];
        Self { settings, throttle: 0.0, steer: 0.0, brake: 1.0, lock: 0.0, corners }
    }

    /// Returns whether the brake is looser than it was.
    pub fn control(&mut self, throttle: f32, steer: f32, brake: f32) -> bool {
        (self.throttle, self.steer) = (throttle, steer);
        std::mem::replace(&mut self.brake, brake) > brake
    }

    /// Whether it has a reason to be awake that rapier cannot see.
    pub fn is_restless(&self) -> bool {
        let is_parked = |corner: &Corner| corner.footing.is_none_or(|it| it.on == Touched::Ground);
        self.throttle != 0.0 || self.lock != self.steer || !self.corners.iter().all(is_parked)
    }

    pub fn relax(&mut self) {
        self.corners.fill(Corner::default());
    }

    pub fn turn_frame(&mut self, rotation: Quat) {
        for footing in self.corners.iter_mut().filter_map(|corner| corner.footing.as_mut()) {
            (footing.normal, footing.velocity) =
                (rotation * footing.normal, rotation * footing.velocity);
        }
    }

    /// The origin, direction and reach of each wheel's ray, from the top of its travel.
    pub fn rays(&self, pose: &Pose) -> impl Iterator<Item = (Vec3, Vec3, f32)> {
        let travel = self.settings.travel;
        self.settings.wheels.iter().map(move |wheel| {
            let top = pose.transform_point(wheel.position + Vec3::Y * travel / 2.0);
            (top, pose.rotation * Vec3::NEG_Y, travel + wheel.radius)
        })
    }

    /// Puts the wheels on what their rays met.
    pub fn stand_on(&mut self, pose: &Pose, footings: Vec<Option<Footing>>) {
        let (up, half) = (pose.rotation * Vec3::Y, self.settings.travel / 2.0);
        for ((corner, wheel), footing) in
            self.corners.iter_mut().zip(&self.settings.wheels).zip(footings)
        {
            corner.footing = footing.filter(|it| it.normal.dot(up) >= LEAST_RISE);
            corner.now.lift = corner.footing.map_or(-half, |it| half + wheel.radius - it.distance);
        }
    }

    /// Starts a step, in which the wheels stay as they are unless it is driven.
    pub fn begin_step(&mut self) {
        for corner in &mut self.corners {
            corner.now.roll %= TAU;
            corner.before = corner.now;
        }
    }

    /// Turns each steering wheel about one point on the line of the others' axle (Ackermann's geometry).
    fn turn_wheels(&mut self, speed: f32, around: Surroundings) {
        let Vehicle { ref wheels, grip, max_steer, .. } = self.settings;
        let most = around.dt / STEERING_TIME;
        self.lock = self.steer.clamp(self.lock - most, self.lock + most);
        let fixed = || wheels.iter().filter(|wheel| !wheel.steers);
        let axle =
            fixed().map(|wheel| wheel.position.z).sum::<f32>() / fixed().count().max(1) as f32;
        let wheelbase =
            wheels.iter().map(|wheel| (wheel.position.z - axle).abs()).fold(0.01, f32::max);
        let tightest = CORNERING * grip * around.gravity.length() / (speed * speed).max(0.01);
        let curvature = self.lock * (max_steer.tan() / wheelbase).min(tightest);
        for (corner, wheel) in self.corners.iter_mut().zip(wheels).filter(|(_, wheel)| wheel.steers)
        {
            let Vec3 { x, z, .. } = wheel.position;
            corner.now.steer = ((axle - z) * curvature).atan2(1.0 - x * curvature);
        }
    }

    /// The move that brings the hull and the wheels out of the ground, if they are in it.
    pub fn burial(&self, pose: &Pose, around: Surroundings) -> Option<Vec3> {
        let treads = (self.settings.wheels.iter().zip(&self.corners)).map(|(wheel, corner)| {
            wheel.position + Vec3::Y * (corner.now.lift.max(0.0) - wheel.radius)
        });
        let side = |corner: u32, bit: u32| (corner >> bit & 1) as f32 - 0.5;
        let hull =
            (0..8).map(|at| self.settings.size * vec3(side(at, 0), side(at, 1), side(at, 2)));
        let depth = |point| match around
            .ground
            .column(pose.transform_point(point).as_dvec3(), around.up.as_dvec3())
        {
            // A wheel may reach into a cliff beside it.
            Column::Under(hit) if hit.normal.dot(around.up) >= 0.5 => hit.distance,
            _ => 0.0,
        };
        let deepest = treads.chain(hull).map(depth).fold(0.0, f32::max);
        (deepest > TOLERANCE).then_some(around.up * deepest)
    }

    pub fn state(&self, pose: Pose, velocity: Vec3, blend: f32) -> VehicleState {
        let wheel = |(wheel, corner): (&Wheel, &Corner)| {
            let between = |of: fn(&Stance) -> f32| {
                of(&corner.before) + (of(&corner.now) - of(&corner.before)) * blend
            };
            let hub =
                wheel.position + Vec3::Y * between(|it| it.lift).min(self.settings.travel / 2.0);
            let turn = Quat::from_rotation_y(-between(|it| it.steer))
                * Quat::from_rotation_x(-between(|it| it.roll));
            let point = pose.transform_point(hub - Vec3::Y * wheel.radius);
            let contact =
                |Footing { normal, on, .. }| WheelContact { point, normal, on, skid: corner.skid };
            WheelState {
                pose: pose * Pose::from_parts(hub, turn),
                contact: corner.footing.map(contact),
            }
        };
        let (forward, wheels) =
            (pose.rotation * Vec3::NEG_Z, self.settings.wheels.iter().zip(&self.corners));
        VehicleState {
            pose,
            forward,
            speed: velocity.dot(forward),
            wheels: wheels.map(wheel).collect(),
        }
    }
}
