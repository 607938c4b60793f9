//! Moving the origin.

use glam::{DAffine3, DQuat, Quat, Vec3};
use rapier3d::math::Pose;
use rapier3d::prelude::{RigidBody, RigidBodyType, SoftBody};

use super::{PhysicsWorld, surroundings};
use crate::body::{Kind, Motion};
use crate::error::{Result, rigid};

impl PhysicsWorld {
    /// Carries the whole world into another frame: every pose, velocity, force, collider and
    /// steering input, the host's rigid bodies, multibodies and soft bodies included, and gravity.
    ///
    /// No shape is rebuilt and no sleeper wakes.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<()> {
        let new_from_old = rigid("new_from_old", new_from_old)?;
        if self.changes.by_host {
            self.flush();
        }
        self.review_bodies();
        let turn = DQuat::from_mat3(&new_from_old.matrix3).as_quat().normalize();
        // In `f64`, since the shift is large and most of it cancels.
        let carry_point = |point: Vec3| new_from_old.transform_point3(point.as_dvec3()).as_vec3();
        let carry = |pose: &Pose| {
            Pose::from_parts(carry_point(pose.translation), (turn * pose.rotation).normalize())
        };
        let turned = |m: Motion| Motion { linear: turn * m.linear, angular: turn * m.angular };

        self.rapier.gravity = turn * self.rapier.gravity;
        for (_, rigid) in self.rapier.bodies.iter_mut() {
            let next = carry(rigid.next_position());
            rigid.set_position(carry(rigid.position()), false);
            if rigid.is_kinematic() && next != *rigid.position() {
                rigid.set_next_kinematic_position(next);
            }
            rigid.set_linvel(turn * rigid.linvel(), false);
            rigid.set_angvel(turn * rigid.angvel(), false);
            turn_load(rigid, turn);
        }
        let roots =
            self.rapier.multibody_joints.multibodies().map(|m| m.root().rigid_body_handle());
        for root in roots.collect::<Vec<_>>() {
            self.change_root_motion(root, turned);
        }
        for (_, soft) in self.rapier.soft_bodies.iter_mut() {
            carry_soft_body(soft, carry_point, |velocity| turn * velocity, |force| turn * force);
        }
        self.parked.values_mut().for_each(|motion| *motion = turned(*motion));
        for (_, collider) in self.rapier.colliders.iter_mut().filter(|(_, c)| c.parent().is_none())
        {
            collider.set_position(carry(collider.position()));
        }
        self.ground.rebase(new_from_old);
        self.obstacles.rebase(new_from_old);
        for tile in self.ground.tiles() {
            if let Some(collider) = self.rapier.colliders.get_mut(tile.handle.0) {
                collider.set_position(tile.pose());
            }
        }
        let around = surroundings!(self);
        for (handle, body) in &mut self.bodies {
            body.previous = carry(&body.previous);
            body.motion = turned(body.motion);
            body.find_touches(&self.rapier.bodies[handle.rapier()], around);
            match &mut body.kind {
                Kind::Character(walker) => walker.turn_frame(turn),
                Kind::Vehicle(chassis) => chassis.turn_frame(turn),
                _ => {}
            }
        }
        self.flush_quietly();
        Ok(())
    }
}

fn turn_load(rigid: &mut RigidBody, turn: Quat) {
    // A pinned or held body keeps its forces, but only a dynamic one shows or takes any.
    let (kind, mut copy) = (rigid.body_type(), rigid.clone());
    copy.set_body_type(RigidBodyType::Dynamic, false);
    let (force, torque) = (copy.user_force(), copy.user_torque());
    if force != Vec3::ZERO || torque != Vec3::ZERO {
        rigid.set_body_type(RigidBodyType::Dynamic, false);
        rigid.reset_forces(false);
        rigid.reset_torques(false);
        rigid.add_force(turn * force, false);
        rigid.add_torque(turn * torque, false);
        rigid.set_body_type(kind, false);
    }
}

/// Maps the position, target, velocity and force of every particle.
pub(super) fn carry_soft_body(
    soft: &mut SoftBody,
    position: impl Fn(Vec3) -> Vec3,
    velocity: impl Fn(Vec3) -> Vec3,
    force: impl Fn(Vec3) -> Vec3,
) {
    let before = soft.particles().to_vec();
    soft.reset_forces(false);
    for (index, particle) in before.iter().enumerate() {
        soft.set_particle_position(index, position(particle.position()));
        soft.set_particle_velocity(index, velocity(particle.velocity()));
        soft.add_particle_force(index, force(particle.force()), false);
        if let Some(target) = particle.kinematic_target() {
            soft.set_particle_kinematic_target(index, position(target));
        }
    }
}
