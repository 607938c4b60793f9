//! Moving, lifting and holding jointed bodies as one. Done to a single member, any of these would
//! stretch its joints, and the solver would fling the lot.

use std::collections::HashSet;

use glam::Vec3;
use rapier3d::prelude::{Multibody, RigidBodyHandle, RigidBodyType};

use super::joints::{Assembly, Attachments};
use super::{PhysicsWorld, surroundings};
use crate::BodyHandle;
use crate::body::{Linkage, Motion};
use crate::error::{Error, Result};
use crate::ground::{Column, Sphere};

/// The host's bodies may lie this deep in the ground, in metres, before their assembly is lifted.
const HOST_OVERLAP: f32 = 0.02;

/// A lift that frees one member can bury another, on a cliff. This many rounds settle that.
const LIFT_ROUNDS: u32 = 8;

impl PhysicsWorld {
    /// The assembly that a move of a body to `center` would take along, if its anchors allow that.
    pub(super) fn movable_assembly(&self, body: BodyHandle, center: Vec3) -> Result<Assembly> {
        let offset = center - self.find(body)?.1.translation();
        let assembly = self.assembly(body.rapier(), &Attachments::of(&self.rapier));
        match assembly.held_back_by(&self.rapier, offset) {
            Some(anchor) => Err(Error::Anchored { body, anchor }),
            None => Ok(assembly),
        }
    }

    /// Puts an assembly's first member at `center` and the others around it, at rest and on top of
    /// the ground.
    pub(super) fn place(&mut self, assembly: &Assembly, center: Vec3) {
        let first = assembly.rigid[0];
        let offset = center - self.rapier.bodies[first].translation();
        // A body that the host gave a NaN has no offset to pass on.
        let offset = if offset.is_finite() { offset } else { Vec3::ZERO };
        for &member in &assembly.rigid {
            self.wake_neighbours(member);
            self.review_linkage(member);
            if let Some(multibody) = multibody_mut(&mut self.rapier.multibody_joints, member) {
                multibody.generalized_velocity_mut().fill(0.0);
            }
            let (around, handle) = (surroundings!(self), self.handle(member));
            let rigid = &mut self.rapier.bodies[member];
            let to = if member == first { center } else { rigid.translation() + offset };
            if let Some(body) = self.bodies.get_mut(&handle) {
                body.place(rigid, to, around);
            } else {
                rigid.set_translation(to, true);
                Motion::default().give(rigid);
                self.parked.entry(handle).and_modify(|motion| *motion = Motion::default());
            }
        }
        self.move_soft_members(assembly, offset, 0.0);
        self.lift(assembly, true);
        self.hold(assembly);
        assembly.rigid.iter().for_each(|&member| self.publish(member));
    }

    /// Passes on to the whole assembly of each of these bodies the lifts and holds of its members.
    /// `ground_changed` says that the host's members may be buried too.
    pub(super) fn settle_assemblies(&mut self, seeds: &[BodyHandle], ground_changed: bool) {
        let attachments = Attachments::of(&self.rapier);
        let mut done = HashSet::new();
        for seed in seeds.iter().map(|seed| seed.rapier()) {
            let body = self.bodies.get_mut(&BodyHandle::new(self.id, seed));
            let alone = |body: &&mut crate::body::Body| {
                body.linkage == Linkage::Free && !body.waits && attachments.on(seed).is_empty()
            };
            if let Some(body) = body.filter(alone) {
                body.unshared_lift = Vec3::ZERO;
                continue;
            }
            if done.contains(&seed) {
                continue;
            }
            let assembly = self.assembly(seed, &attachments);
            done.extend(assembly.rigid.iter().copied());
            let in_our_care =
                |&member: &RigidBodyHandle| self.bodies.contains_key(&self.handle(member));
            let ground_changed = ground_changed && assembly.rigid.iter().any(in_our_care);
            for handle in self.lift(&assembly, ground_changed) {
                self.bodies.entry(handle).and_modify(|body| body.lifts += 1);
            }
            self.hold(&assembly);
        }
    }

    /// Gives every member the longest lift that any had or needs. Returns this crate's members
    /// that had none of their own.
    fn lift(&mut self, assembly: &Assembly, ground_changed: bool) -> Vec<BodyHandle> {
        let mut carried = Vec::new();
        for round in 0..LIFT_ROUNDS {
            let had: Vec<_> = assembly.rigid.iter().map(|&member| self.take_lift(member)).collect();
            if assembly.is_one_body() {
                break;
            }
            let thorough = ground_changed || had.iter().any(|&lift| lift != Vec3::ZERO);
            let needs = assembly.rigid.iter().filter(|_| thorough).map(|&m| self.host_lift(m));
            let lifts = had.iter().copied().chain(needs);
            let longest =
                lifts.fold(Vec3::ZERO, |a, b| if b.length() > a.length() { b } else { a });
            if longest == Vec3::ZERO || assembly.held_back_by(&self.rapier, longest).is_some() {
                break;
            }
            for (&member, had) in assembly.rigid.iter().zip(had) {
                let (around, handle) = (surroundings!(self), self.handle(member));
                let rigid = &mut self.rapier.bodies[member];
                let to = rigid.translation() + longest - had;
                if let Some(body) = self.bodies.get_mut(&handle) {
                    body.shift(rigid, to);
                    body.resettle(rigid, around);
                    carried.extend((round == 0 && had == Vec3::ZERO).then_some(handle));
                } else {
                    rigid.set_translation(to, true);
                }
                self.publish(member);
            }
            self.move_soft_members(assembly, longest, 1.0);
        }
        carried
    }

    fn take_lift(&mut self, member: RigidBodyHandle) -> Vec3 {
        let body = self.bodies.get_mut(&BodyHandle::new(self.id, member));
        body.map_or(Vec3::ZERO, |body| std::mem::take(&mut body.unshared_lift))
    }

    /// The move that frees one of the host's bodies, going by a sphere inside each convex collider.
    fn host_lift(&self, member: RigidBodyHandle) -> Vec3 {
        if self.bodies.contains_key(&self.handle(member)) {
            return Vec3::ZERO;
        }
        let rigid = &self.rapier.bodies[member];
        let colliders = rigid.colliders().iter().map(|&handle| &self.rapier.colliders[handle]);
        let lifts = colliders.filter(|collider| !collider.is_sensor()).map(|collider| {
            let (shape, offset) = (collider.shape(), collider.position_wrt_parent());
            let pose = *rigid.position() * offset.copied().unwrap_or_default();
            let local = shape.compute_local_aabb().center();
            let radius =
                if shape.is_convex() { shape.distance_to_local_point(local, false) } else { 0.0 };
            let (center, up) = (pose.transform_point(local).as_dvec3(), self.up().as_dvec3());
            let sphere = Sphere { center, radius: radius.abs().into(), up };
            let buried = matches!(self.ground.footing(sphere), Column::Under(_))
                || self.ground.nearest(sphere, -f64::from(HOST_OVERLAP)).is_some();
            if buried { (self.ground.unbury(sphere) - center).as_vec3() } else { Vec3::ZERO }
        });
        lifts.fold(Vec3::ZERO, |a, b| if b.length() > a.length() { b } else { a })
    }

    fn move_soft_members(&mut self, assembly: &Assembly, offset: Vec3, velocity_kept: f32) {
        for &handle in &assembly.soft {
            if let Some(soft) = self.rapier.soft_bodies.get_mut(handle) {
                super::rebase::carry_soft_body(
                    soft,
                    |at| at + offset,
                    |v| v * velocity_kept,
                    |f| f,
                );
            }
        }
    }

    /// Holds every member while any of this crate's has no ground, and lets all go on otherwise.
    fn hold(&mut self, assembly: &Assembly) {
        let ours = |&member: &RigidBodyHandle| self.bodies.get(&self.handle(member));
        let held = assembly.rigid.iter().filter_map(ours).any(|body| body.groundless);
        for &member in &assembly.rigid {
            let handle = self.handle(member);
            let is_link = Linkage::of(&self.rapier, member) == Linkage::Link;
            if let Some(body) = self.bodies.get_mut(&handle) {
                let waits = held && !assembly.is_one_body();
                if body.waits != waits {
                    body.waits = waits;
                    body.freeze(&mut self.rapier.bodies[member], body.pinned);
                }
            } else if !held || is_link {
                self.unpark(handle);
            } else if !self.parked.contains_key(&handle) {
                let rigid = &mut self.rapier.bodies[member];
                self.parked.insert(handle, Motion::of(rigid));
                rigid.set_body_type(RigidBodyType::Fixed, false);
            }
        }
    }

    pub(super) fn unpark(&mut self, handle: BodyHandle) {
        if let Some(motion) = self.parked.remove(&handle) {
            let rigid = &mut self.rapier.bodies[handle.rapier()];
            rigid.set_body_type(RigidBodyType::Dynamic, true);
            motion.give(rigid);
            self.set_root_motion(handle.rapier(), motion);
        }
    }

    /// Notes how the host has jointed a body since this was last asked.
    pub(super) fn review_linkage(&mut self, member: RigidBodyHandle) {
        let linkage = Linkage::of(&self.rapier, member);
        if let Some(body) = self.bodies.get_mut(&BodyHandle::new(self.id, member)) {
            body.set_linkage(linkage, &mut self.rapier.bodies, member);
        }
    }

    /// A multibody has velocities of its own, and ignores those of its bodies.
    pub(super) fn set_root_motion(&mut self, root: RigidBodyHandle, motion: Motion) {
        if Linkage::of(&self.rapier, root) == Linkage::Root {
            self.change_root_motion(root, |_| motion);
        }
    }

    /// The same for any link, by way of the root, which may be waiting to go on.
    pub(super) fn change_multibody_motion(
        &mut self,
        link: RigidBodyHandle,
        change: impl FnOnce(Motion) -> Motion,
    ) {
        let Some(multibody) = multibody_mut(&mut self.rapier.multibody_joints, link) else {
            return;
        };
        let root = BodyHandle::new(self.id, multibody.root().rigid_body_handle());
        if let Ok((body, rigid, _)) = self.find_mut(root) {
            body.set_motion(rigid, change(body.current_motion(rigid)));
        } else if let Some(motion) = self.parked.get_mut(&root) {
            *motion = change(*motion);
        } else {
            self.change_root_motion(link, change);
        }
    }

    /// Changes the motion of the root of a body's multibody, if that root is free to move.
    pub(super) fn change_root_motion(
        &mut self,
        link: RigidBodyHandle,
        change: impl FnOnce(Motion) -> Motion,
    ) {
        let rapier = &mut self.rapier;
        let Some(multibody) = multibody_mut(&mut rapier.multibody_joints, link) else { return };
        let is_dynamic = |link: &rapier3d::prelude::MultibodyLink| {
            rapier.bodies[link.rigid_body_handle()].is_dynamic()
        };
        if !multibody.links().all(is_dynamic) {
            return;
        }
        // This gives a root that was fixed its six degrees of freedom, which come first.
        multibody.forward_kinematics(&rapier.bodies, true);
        let mut velocities = multibody.generalized_velocity_mut();
        let [linear, angular] =
            [0, 3].map(|at| Vec3::new(velocities[at], velocities[at + 1], velocities[at + 2]));
        let Motion { linear, angular } = change(Motion { linear, angular });
        for axis in 0..3 {
            (velocities[axis], velocities[axis + 3]) = (linear[axis], angular[axis]);
        }
    }
}

fn multibody_mut(
    joints: &mut rapier3d::prelude::MultibodyJointSet,
    link: RigidBodyHandle,
) -> Option<&mut Multibody> {
    let index = joints.rigid_body_link(link)?.multibody;
    joints.get_multibody_mut(index)
}
