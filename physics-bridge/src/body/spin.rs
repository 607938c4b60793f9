//! Hiding a ball's spin from the solver.
//!
//! Rapier turns a contact point with its body during a step. On a rolling ball that lifts the
//! point off the ground, so the ball sinks and chatters. For the length of a step the ball
//! therefore stops turning, and its contacts move as a conveyor belt does. Friction acts the same.

use glam::{Quat, Vec3};
use rapier3d::prelude::RigidBody;

use super::Body;

/// A slower spin, in radians a second, does no harm and is left to rapier, so the ball can sleep.
const HARMLESS: f32 = 0.1;

impl Body {
    pub fn hide_spin(&mut self, rigid: &mut RigidBody) {
        if rigid.angvel().length() > HARMLESS {
            self.hidden_spin = rigid.angvel();
            rigid.set_angvel(Vec3::ZERO, true);
        }
    }

    pub fn restore_spin(&mut self, rigid: &mut RigidBody, dt: f32) {
        let spin = std::mem::take(&mut self.hidden_spin);
        if spin != Vec3::ZERO {
            let spin = spin / (1.0 + rigid.angular_damping() * dt);
            let turned = Quat::from_scaled_axis(spin * dt) * *rigid.rotation();
            rigid.set_rotation(turned.normalize(), true);
            rigid.set_angvel(rigid.angvel() + spin, true);
        }
    }
}
