//! What springs and tyres do to the hull in a step.
//!
//! Their impulses are found together, by projected Gauss-Seidel on the velocity with which the step will end (Catto 2011,
//! "Soft Constraints"). Forces from the velocity with which it begins would ring at low rates, and creep down slopes.

use std::f32::consts::TAU;

use glam::{Mat3, Quat, Vec2, Vec3};
use rapier3d::prelude::RigidBody;

use super::{Chassis, Footing, Vehicle};
use crate::Touched;
use crate::body::{Load, Motion, Surroundings};

const ITERATIONS: u32 = 12;
/// In m/s².
const ROLLING_RESISTANCE: f32 = 0.15;
/// A wheel past the top of its travel is pushed back at this rate a second, and no faster than this many m/s.
const BUMP_STOP: [f32; 2] = [10.0, 1.0];
/// Tyres push this share of the way up to the centre of mass, as if it had anti-roll bars.
const ROLL_CENTRE: f32 = 0.5;

/// The hull, as the impulses so far leave it.
struct Hull {
    motion: Motion,
    inverse_mass: f32,
    inverse_inertia: Mat3,
}

impl Hull {
    fn velocity(&self, arm: Vec3) -> Vec3 {
        self.motion.linear + self.motion.angular.cross(arm)
    }

    /// The speed that a unit of impulse along a direction gives the point that takes it.
    fn compliance(&self, arm: Vec3, direction: Vec3) -> f32 {
        let lever = arm.cross(direction);
        self.inverse_mass + lever.dot(self.inverse_inertia * lever)
    }

    fn push(&mut self, arm: Vec3, impulse: Vec3) {
        self.motion.linear += impulse * self.inverse_mass;
        self.motion.angular += self.inverse_inertia * arm.cross(impulse);
    }
}

/// A wheel that touches something.
struct Tyre {
    wheel: usize,
    footing: Footing,
    /// From the centre of mass to where the spring acts, and to where friction does.
    arm: Vec3,
    friction_arm: Vec3,
    /// Forwards and to the right.
    axes: [Vec3; 2],
    /// The speed that engine or brake tries for, and the most impulse that it has.
    motor: (f32, f32),
    spring: f32,
    bump_stop: f32,
    friction: Vec2,
}

impl Tyre {
    fn slide(&self, hull: &Hull) -> Vec2 {
        let velocity = hull.velocity(self.friction_arm) - self.footing.velocity;
        Vec2::from(self.axes.map(|axis| velocity.dot(axis)))
    }

    fn grip(&mut self, hull: &mut Hull, coefficient: f32) {
        let compliance = Vec2::from(self.axes.map(|axis| hull.compliance(self.friction_arm, axis)));
        let wanted = self.friction + (Vec2::X * self.motor.0 - self.slide(hull)) / compliance;
        let most = coefficient * (self.spring + self.bump_stop);
        let motor = self.motor.1.min(most);
        let wanted = Vec2::new(wanted.x.clamp(-motor, motor), wanted.y.clamp(-most, most))
            .clamp_length_max(most);
        let change = wanted - std::mem::replace(&mut self.friction, wanted);
        hull.push(self.friction_arm, self.axes[0] * change.x + self.axes[1] * change.y);
    }

    fn impulses(&self) -> [(Vec3, Vec3); 2] {
        let friction = self.axes[0] * self.friction.x + self.axes[1] * self.friction.y;
        [
            (self.arm, self.footing.normal * (self.spring + self.bump_stop)),
            (self.friction_arm, friction),
        ]
    }
}

impl Chassis {
    /// The load on the hull for the coming step. `react` gets what each wheel rolls on, where, and its impulse on that.
    pub fn drive(
        &mut self,
        rigid: &RigidBody,
        around: Surroundings,
        mut react: impl FnMut(Touched, Vec3, Vec3),
    ) -> Load {
        let (pose, mass, dt) = (rigid.position(), &rigid.mass_properties().local_mprops, around.dt);
        self.turn_wheels(rigid.linvel().length(), around);
        let turn = Mat3::from_quat(pose.rotation * mass.principal_inertia_local_frame);
        let inverse_inertia =
            turn * Mat3::from_diagonal(mass.inv_principal_inertia) * turn.transpose();
        let mut hull =
            Hull { motion: Motion::of(rigid), inverse_mass: mass.inv_mass, inverse_inertia };
        hull.motion.linear +=
            (around.gravity * rigid.gravity_scale() + rigid.user_force() * mass.inv_mass) * dt;
        hull.motion.angular += inverse_inertia * rigid.user_torque() * dt;

        let center = pose.transform_point(mass.local_com);
        let mut tyres: Vec<_> = (0..self.corners.len())
            .filter_map(|wheel| self.tyre(wheel, rigid, center, dt))
            .collect();
        for _ in 0..ITERATIONS {
            for tyre in &mut tyres {
                self.spring(tyre, &mut hull, around);
                tyre.grip(&mut hull, self.settings.grip);
            }
        }

        let mut load = Load::default();
        for tyre in &tyres {
            for (arm, impulse) in tyre.impulses() {
                load.force += impulse / dt;
                load.torque += arm.cross(impulse) / dt;
                react(tyre.footing.on, center + tyre.arm, -impulse);
            }
            let (slide, corner) = (tyre.slide(&hull), &mut self.corners[tyre.wheel]);
            let is_locked = self.brake > 0.0 && tyre.friction.x.abs() < 0.99 * tyre.motor.1;
            corner.spin =
                if is_locked { 0.0 } else { slide.x / self.settings.wheels[tyre.wheel].radius };
            corner.skid = if is_locked { slide.length() } else { slide.y.abs() };
        }
        self.corners.iter_mut().for_each(|corner| corner.now.roll += corner.spin * dt);
        load
    }

    fn tyre(&self, index: usize, rigid: &RigidBody, center: Vec3, dt: f32) -> Option<Tyre> {
        let Vehicle { ref wheels, mass, acceleration, braking, top_speed, .. } = self.settings;
        let (wheel, corner, pose) = (wheels[index], self.corners[index], rigid.position());
        let footing @ Footing { normal, .. } = corner.footing?;
        let arm = pose.transform_point(wheel.position + Vec3::Y * (corner.now.lift - wheel.radius))
            - center;
        let axle = pose.rotation * Quat::from_rotation_y(-corner.now.steer) * Vec3::X;
        let forward = normal.cross(axle).try_normalize()?;
        let share = |among: usize| mass * dt / among as f32;
        let driven = wheels.iter().filter(|wheel| wheel.is_driven).count();
        let motor = if self.brake == 0.0 && self.throttle != 0.0 && wheel.is_driven {
            (top_speed.copysign(self.throttle), self.throttle.abs() * acceleration * share(driven))
        } else {
            (0.0, (self.brake * braking).max(ROLLING_RESISTANCE) * share(wheels.len()))
        };
        Some(Tyre {
            wheel: index,
            footing,
            arm,
            friction_arm: arm - normal * arm.dot(normal) * ROLL_CENTRE,
            axes: [forward, forward.cross(normal)],
            motor,
            spring: 0.0,
            bump_stop: 0.0,
            friction: Vec2::ZERO,
        })
    }

    fn spring(&self, tyre: &mut Tyre, hull: &mut Hull, around: Surroundings) {
        let Vehicle { mass, spring_frequency, damping, travel, .. } = self.settings;
        let (normal, lift, dt) =
            (tyre.footing.normal, self.corners[tyre.wheel].now.lift, around.dt);
        let (share, rate) = (mass / self.corners.len() as f32, TAU * spring_frequency);
        let compliance = hull.compliance(tyre.arm, normal);
        let parting = |hull: &Hull| (hull.velocity(tyre.arm) - tyre.footing.velocity).dot(normal);

        // Half the step's travel counts, since the force acts all through it.
        let softening = share * (2.0 * damping * rate + dt * rate * rate / 2.0) * dt;
        let preload = share * (around.gravity.length() + rate * rate * lift.min(travel / 2.0)) * dt;
        let change =
            (preload - softening * parting(hull) - tyre.spring) / (1.0 + softening * compliance);
        let spring = change.max(-tyre.spring);
        hull.push(tyre.arm, normal * spring);

        let excess = lift - travel / 2.0;
        let least =
            if excess > 0.0 { (excess * BUMP_STOP[0]).min(BUMP_STOP[1]) } else { excess / dt };
        let bump_stop = ((least - parting(hull)) / compliance).max(-tyre.bump_stop);
        hull.push(tyre.arm, normal * bump_stop);
        (tyre.spring, tyre.bump_stop) = (tyre.spring + spring, tyre.bump_stop + bump_stop);
    }
}
