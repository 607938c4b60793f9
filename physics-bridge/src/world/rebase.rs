//! Moving the origin.

use glam::{DAffine3, DQuat};
use rapier3d::math::Pose;

use super::{PhysicsWorld, surroundings};
use crate::body::{Kind, Motion};
use crate::error::{Result, rigid};

impl PhysicsWorld {
    /// Carries the whole world into another frame: every pose, velocity, force, collider and
    /// steering input, the host's own bodies included, and gravity.
    ///
    /// No shape is rebuilt and no sleeper wakes. Soft bodies and multibodies are not moved.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<()> {
        let new_from_old = rigid("new_from_old", new_from_old)?;
        self.flush();
        let turn = DQuat::from_mat3(&new_from_old.matrix3).as_quat().normalize();
        // In `f64`, since the shift is large and most of it cancels.
        let carry = |pose: &Pose| {
            let translation = new_from_old.transform_point3(pose.translation.as_dvec3());
            Pose::from_parts(translation.as_vec3(), (turn * pose.rotation).normalize())
        };

        self.rapier.gravity = turn * self.rapier.gravity;
        for (_, rigid) in self.rapier.bodies.iter_mut() {
            let next = carry(rigid.next_position());
            rigid.set_position(carry(rigid.position()), false);
            if rigid.is_kinematic() && next != *rigid.position() {
                rigid.set_next_kinematic_position(next);
            }
            rigid.set_linvel(turn * rigid.linvel(), false);
            rigid.set_angvel(turn * rigid.angvel(), false);
            let (force, torque) = (rigid.user_force(), rigid.user_torque());
            if rigid.is_dynamic() {
                rigid.reset_forces(false);
                rigid.reset_torques(false);
                rigid.add_force(turn * force, false);
                rigid.add_torque(turn * torque, false);
            }
        }
        for (_, collider) in self.rapier.colliders.iter_mut().filter(|(_, c)| c.parent().is_none())
        {
            collider.set_position(carry(collider.position()));
        }
        // Tiles keep their poses in `f64`, so that seams stay shut after any number of rebases.
        for tile in &mut self.ground.tiles {
            tile.rebase(new_from_old);
            if let Some(collider) = self.rapier.colliders.get_mut(tile.handle.0) {
                collider.set_position(tile.pose());
            }
        }
        let around = surroundings!(self);
        for (handle, body) in &mut self.bodies {
            body.previous = carry(&body.previous);
            body.motion =
                Motion { linear: turn * body.motion.linear, angular: turn * body.motion.angular };
            body.find_touches(&self.rapier.bodies[handle.rapier()], around);
            if let Kind::Character(walker) = &mut body.kind {
                walker.turn_frame(turn);
            }
        }
        self.flush_quietly();
        Ok(())
    }
}
