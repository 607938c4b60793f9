//! Time passing.

use rapier3d::prelude::RigidBody;

use super::contacts::props;
use super::{PhysicsWorld, surroundings};
use crate::body::{Kind, Load};
use crate::error::{Result, not_negative};

impl PhysicsWorld {
    /// Takes the fixed steps that fall due in a frame of `seconds`, and returns how many.
    pub fn advance(&mut self, seconds: f32) -> Result<u32> {
        self.advance_with(seconds, |_| {})
    }

    /// The same, calling `before_step` ahead of each step.
    ///
    /// Inputs that are given there, as a function of [`Self::steps`], lead to the same result bit
    /// for bit at any frame rate.
    pub fn advance_with(
        &mut self,
        seconds: f32,
        mut before_step: impl FnMut(&mut Self),
    ) -> Result<u32> {
        not_negative("seconds", seconds)?;
        self.contacts.events.clear();
        let due = self.clock.advance(seconds);
        for _ in 0..due {
            before_step(self);
            self.step();
        }
        Ok(due)
    }

    /// How many steps have been taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How many steps were dropped because frames were too long to catch up with.
    pub fn dropped_steps(&self) -> u64 {
        self.clock.dropped
    }

    fn step(&mut self) {
        let _span = tracing::trace_span!("physics step").entered();
        self.prune();
        self.begin_step();
        self.run_rapier(self.settings.step_rate.recip());
        self.end_step();
        self.log_contacts();
        self.steps += 1;
    }

    fn begin_step(&mut self) {
        let around = surroundings!(self);
        for (handle, body) in &mut self.bodies {
            let handle = handle.rapier();
            if let Kind::Character(walker) = &mut body.kind
                && walker.begin_step()
            {
                self.rapier.wake_up(handle, true);
            }
            let rigid = &self.rapier.bodies[handle];
            if rigid.translation() != body.tended_at {
                // The host moved it through rapier.
                body.resettle(&mut self.rapier.bodies[handle], around);
            }
            let rigid = &self.rapier.bodies[handle];
            body.previous = *rigid.position();
            body.motion = body.current_motion(rigid);
            body.host_load = None;
            if body.is_frozen() || rigid.is_sleeping() {
                continue;
            }
            if let Some(collider) = body.collider {
                body.props.clear();
                body.props.extend(props(&self.rapier, collider, around.ground));
            }
            let rigid = &mut self.rapier.bodies[handle];
            let load = match &mut body.kind {
                Kind::Ball(ball) => ball.load(body.motion, &body.touches, &body.props, around),
                Kind::Character(walker) => walker.drive(rigid, &body.touches, &body.props, around),
                Kind::Adopted => continue,
            };
            body.motion = body.current_motion(rigid);
            body.host_load = Some(Load { force: rigid.user_force(), torque: rigid.user_torque() });
            add_load(rigid, load);
            // A joint has to see the ball turn.
            if self.rapier.impulse_joints.attached_joints(handle).next().is_none() {
                body.hide_spin(rigid);
            }
        }
    }

    fn end_step(&mut self) {
        let around = surroundings!(self);
        for (handle, body) in &mut self.bodies {
            let moving = !self.rapier.bodies[handle.rapier()].is_sleeping() && !body.is_frozen();
            if !moving && body.host_load.is_none() {
                continue;
            }
            let rigid = &mut self.rapier.bodies[handle.rapier()];
            if let Some(load) = body.host_load {
                rigid.reset_forces(false);
                rigid.reset_torques(false);
                add_load(rigid, load);
            }
            body.restore_spin(rigid, around.dt);
            if moving {
                body.follow_step(rigid, around);
            }
        }
    }
}

fn add_load(rigid: &mut RigidBody, load: Load) {
    rigid.add_force(load.force, false);
    rigid.add_torque(load.torque, false);
}
