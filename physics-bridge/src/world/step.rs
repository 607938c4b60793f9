//! Time passing.

use glam::Vec3;
use rapier3d::prelude::{ColliderHandle, RigidBody};

use super::contacts::props;
use super::joints::Attachments;
use super::{PhysicsWorld, long_steps, surroundings};
use crate::BodyHandle;
use crate::body::{Kind, Linkage, Load, Motion, Prop};
use crate::error::{Result, not_negative};
use crate::impact::{self, Bounce, Start};
use crate::limits::MAX_SPEED;

/// In radians a step: half of what rapier allows.
const SPIN_NEAR_CAP: f32 = std::f32::consts::FRAC_PI_8;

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
        self.sensors.events.clear();
        let due = self.clock.advance(seconds);
        for _ in 0..due {
            before_step(self);
            match long_steps::parts(self.settings.step_rate) {
                1 => self.step(),
                parts => self.step_in_parts(parts),
            }
            self.steps += 1;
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

    pub(super) fn step(&mut self) {
        let _span = tracing::trace_span!("physics step").entered();
        self.review_bodies();
        self.notice_host_moves();
        self.tend_obstacles();
        self.prepare_step();
        self.free_spins();
        self.begin_step();
        self.drive_vehicles();
        let starts = self.starts();
        self.run_rapier(self.dt);
        self.restore_bodies();
        let bounces = self.resolve_impacts(&starts);
        self.follow_step();
        self.follow_wheels();
        self.log_contacts(&bounces);
        self.log_sensors();
    }

    /// Tends the bodies that the host moved through rapier, and those that a change of ground
    /// cannot find because rapier's tree lacks them.
    fn notice_host_moves(&mut self) {
        let mut moved = Vec::new();
        for (&handle, body) in &mut self.bodies {
            let rigid = &self.rapier.bodies[handle.rapier()];
            let is_listed =
                |&collider: &ColliderHandle| self.rapier.colliders[collider].is_enabled();
            if rigid.translation() != body.tended_at || !rigid.colliders().iter().any(is_listed) {
                moved.push(handle);
            }
        }
        for &handle in &moved {
            if let Ok((body, rigid, around)) = self.find_mut(handle) {
                body.resettle(rigid, around);
            }
        }
        // A joint may have come or gone under a held body.
        let held = self.bodies.iter().filter(|(_, body)| body.held).map(|(handle, _)| handle);
        moved.extend(held.chain(self.parked.keys()));
        self.settle_assemblies(&moved, false);
    }

    /// Rapier holds a body to an eighth of a turn in a step, so the step rate would set the top
    /// speed of whatever rolls.
    fn free_spins(&mut self) {
        let most = SPIN_NEAR_CAP / self.dt;
        let is_held_back = |rigid: &RigidBody| {
            rigid.is_dynamic()
                && !rigid.is_fast_rotation_allowed()
                && rigid.angvel().length() > most
        };
        let spinning = self.rapier.bodies.iter().filter(|(_, rigid)| is_held_back(rigid));
        for handle in spinning.map(|(handle, _)| handle).collect::<Vec<_>>() {
            self.rapier.bodies[handle].set_allow_fast_rotation(true);
        }
    }

    fn begin_step(&mut self) {
        let around = surroundings!(self);
        let mut thrown = Vec::new();
        for (handle, body) in &mut self.bodies {
            let handle = handle.rapier();
            let rigid = &self.rapier.bodies[handle];
            body.previous = *rigid.position();
            body.motion = body.current_motion(rigid);
            (body.host_load, body.bounced) = (None, false);
            body.corners.clear();
            if body.is_frozen() {
                if let Kind::Character(walker) = &mut body.kind {
                    walker.begin_step();
                }
                continue;
            }
            if std::mem::take(&mut body.motion_set) && body.linkage == Linkage::Root {
                thrown.push((handle, body.motion));
            }
            let (restless, feet) = match &mut body.kind {
                Kind::Character(walker) => (walker.begin_step(), walker.feet_offset()),
                Kind::Ball(_) if rigid.is_sleeping() => continue,
                _ => (false, Vec3::ZERO),
            };
            let Some(collider) = body.collider else { continue };
            body.props.clear();
            if !std::mem::take(&mut body.placed) {
                body.props.extend(props(
                    &self.rapier,
                    collider,
                    rigid.translation() + feet,
                    around,
                ));
            }
            let is_carried =
                |prop: &Prop| prop.kind.is_kinematic() && prop.motion.linear != Vec3::ZERO;
            if restless || body.props.iter().any(is_carried) {
                self.rapier.islands.wake_up(&mut self.rapier.bodies, handle, true);
            }
            if self.rapier.bodies[handle].is_sleeping() {
                continue;
            }
            let rigid = &mut self.rapier.bodies[handle];
            let load = match &mut body.kind {
                Kind::Ball(ball) => ball.load(body.motion, &body.touches, &body.props, around),
                Kind::Character(walker) => {
                    let is_jointed = body.linkage != Linkage::Free;
                    walker.drive(rigid, &body.touches, &body.props, is_jointed, around)
                }
                Kind::Vehicle(_) | Kind::Adopted => continue,
            };
            body.motion = body.current_motion(rigid);
            body.host_load = Some(Load { force: rigid.user_force(), torque: rigid.user_torque() });
            add_load(rigid, load);
            // A joint has to see the ball turn.
            if body.linkage == Linkage::Free {
                body.hide_spin(rigid);
            }
        }
        for (root, motion) in thrown {
            self.set_root_motion(root, motion);
        }
    }

    fn starts(&self) -> Vec<Start> {
        let movable = self.rapier.bodies.iter().filter(|(_, r)| r.is_dynamic() || r.is_kinematic());
        let start = |(body, rigid): (_, &RigidBody)| Start {
            body,
            pose: *rigid.position(),
            velocity: rigid.linvel(),
        };
        movable.map(start).collect()
    }

    /// Undoes what `begin_step` did to the bodies for rapier's sake.
    fn restore_bodies(&mut self) {
        let dt = self.dt;
        let substep = dt / self.rapier.integration_parameters.num_solver_iterations as f32;
        let fall = self.rapier.gravity.length() * dt;
        for (handle, body) in &mut self.bodies {
            body.jammed = false;
            let Some(load) = body.host_load else { continue };
            let rigid = &mut self.rapier.bodies[handle.rapier()];
            rigid.reset_forces(false);
            rigid.reset_torques(false);
            add_load(rigid, load);
            body.restore_spin(rigid, dt);
            let is_sphere = body.collider.is_some();
            if is_sphere
                && body.is_airborne()
                && body.linkage == Linkage::Free
                && !rigid.is_sleeping()
            {
                // Rapier moves a body at the velocity with which it ends each substep. That would
                // make every jump and bounce lower, and more so at a lower rate.
                let change = (rigid.linvel() - body.motion.linear).clamp_length_max(fall);
                rigid.set_translation(rigid.translation() - change * substep / 2.0, false);
            }
        }
    }

    fn resolve_impacts(&mut self, starts: &[Start]) -> Vec<Bounce> {
        let ours = |body| self.bodies.get(&self.handle(body));
        let dt = self.dt;
        let attachments = Attachments::of(&self.rapier);
        let assembly = |body| self.assembly(body, &attachments).rigid;
        let (diverted, bounces) =
            impact::resolve(&self.rapier, &self.ground, &ours, &assembly, starts, dt);
        for diverted in diverted {
            self.rapier.wake_up(diverted.body, true);
            let rigid = &mut self.rapier.bodies[diverted.body];
            rigid.set_translation(diverted.end.as_vec3(), true);
            if let Some(rotation) = diverted.rotation {
                rigid.set_rotation(rotation.normalize(), true);
            }
            let linear = diverted.motion.linear.clamp_length_max(MAX_SPEED);
            Motion { linear, ..diverted.motion }.give(rigid);
            match self.bodies.get_mut(&BodyHandle::new(self.id, diverted.body)) {
                Some(body) => (body.corners, body.jammed) = (diverted.corners, diverted.jammed),
                None => self.publish(diverted.body),
            }
        }
        for bounce in bounces.iter().filter(|bounce| self.ground.contains(bounce.collider)) {
            let body = self.bodies.entry(BodyHandle::new(self.id, bounce.body));
            body.and_modify(|body| body.bounced = true);
        }
        bounces
    }

    /// Keeps each body that moved on top of the ground, and lets rapier's queries see it there.
    fn follow_step(&mut self) {
        let around = surroundings!(self);
        let (mut corrected, mut unsettled) = (Vec::new(), Vec::new());
        for (&handle, body) in &mut self.bodies {
            if self.rapier.bodies[handle.rapier()].is_sleeping() || body.is_frozen() {
                continue;
            }
            let rigid = &mut self.rapier.bodies[handle.rapier()];
            body.follow_step(rigid, around);
            let is_behind = |&collider: &ColliderHandle| {
                let collider = &around.colliders[collider];
                let offset = collider.position_wrt_parent().copied().unwrap_or_default();
                collider.translation() != rigid.position().transform_point(offset.translation)
            };
            if rigid.colliders().iter().any(is_behind) {
                corrected.push(handle.rapier());
            }
            if body.held || body.unshared_lift != Vec3::ZERO {
                unsettled.push(handle);
            }
        }
        corrected.into_iter().for_each(|body| self.publish(body));
        self.settle_assemblies(&unsettled, false);
    }
}

pub(super) fn add_load(rigid: &mut RigidBody, load: Load) {
    rigid.add_force(load.force, false);
    rigid.add_torque(load.torque, false);
}
