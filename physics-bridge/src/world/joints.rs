//! Reading rapier's joints: what they join, and what they allow.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::pipeline::PhysicsWorld as Rapier;
use rapier3d::prelude::{GenericJoint, JointAxesMask, RigidBodyHandle, SoftBodyHandle};

use super::PhysicsWorld;

/// A move may strain a joint by this much more than before, in metres.
const STRAIN: f32 = 0.01;

/// A spring may be stretched by its own length, or by this many metres if that is more.
const SPRING_TRAVEL: f32 = 1.0;

/// The soft bodies that are attached to each rigid one. Rapier keeps only the reverse.
pub(super) struct Attachments(HashMap<RigidBodyHandle, Vec<SoftBodyHandle>>);

impl Attachments {
    pub fn of(rapier: &Rapier) -> Self {
        let mut attached = HashMap::<_, Vec<_>>::new();
        for (handle, soft) in rapier.soft_bodies.iter() {
            for attachment in soft.particle_attachments() {
                attached.entry(attachment.body).or_default().push(handle);
            }
        }
        Self(attached)
    }

    pub fn on(&self, body: RigidBodyHandle) -> &[SoftBodyHandle] {
        self.0.get(&body).map_or(&[], Vec::as_slice)
    }
}

/// A joint between an assembly and a fixed or kinematic body of the host's.
pub(super) struct Anchor {
    pub body: RigidBodyHandle,
    /// With its first and second body. A soft body's attachment allows no move, and has none.
    joint: Option<(RigidBodyHandle, RigidBodyHandle, GenericJoint)>,
}

/// Everything that is jointed together, directly or not.
#[derive(Default)]
pub(super) struct Assembly {
    pub rigid: Vec<RigidBodyHandle>,
    pub soft: Vec<SoftBodyHandle>,
    pub anchors: Vec<Anchor>,
}

impl Assembly {
    pub fn is_one_body(&self) -> bool {
        self.rigid.len() == 1 && self.soft.is_empty()
    }

    /// The anchor, if any, whose joint would not allow the whole assembly to be moved.
    pub fn held_back_by(&self, rapier: &Rapier, offset: Vec3) -> Option<RigidBodyHandle> {
        let torn = self.anchors.iter().find(|anchor| {
            let Some((first, second, joint)) = &anchor.joint else {
                return offset.length() > STRAIN;
            };
            let strain = |offset: Vec3| {
                let pose = |body: RigidBodyHandle| {
                    let offset = if body == anchor.body { Vec3::ZERO } else { offset };
                    Pose::from_translation(offset) * *rapier.bodies[body].position()
                };
                let frame = pose(*first) * joint.local_frame1;
                strain(joint, frame.inv_mul(&(pose(*second) * joint.local_frame2)).translation)
            };
            strain(offset) > strain(Vec3::ZERO) + STRAIN
        });
        torn.map(|anchor| anchor.body)
    }
}

/// How far a joint's second frame lies beyond what the joint allows, in metres.
fn strain(joint: &GenericJoint, offset: Vec3) -> f32 {
    let has = |mask: JointAxesMask, axis: usize| mask.bits() & (1 << axis) != 0;
    let coupled = Vec3::from_array([0, 1, 2].map(|i| f32::from(has(joint.coupled_axes, i))));
    let along = |axis: usize| {
        let at =
            if has(joint.coupled_axes, axis) { (offset * coupled).length() } else { offset[axis] };
        let (limits, motor) = (&joint.limits[axis], &joint.motors[axis]);
        if has(joint.locked_axes, axis) {
            offset[axis].abs()
        } else if has(joint.limit_axes, axis) {
            (at - limits.max).max(limits.min - at)
        } else if has(joint.motor_axes, axis) && motor.stiffness > 0.0 {
            (at - motor.target_pos).abs() - motor.target_pos.abs().max(SPRING_TRAVEL)
        } else {
            0.0
        }
    };
    (0..3).map(along).fold(0.0, f32::max)
}

impl PhysicsWorld {
    /// The assembly of a body, which is its first member.
    pub(super) fn assembly(&self, seed: RigidBodyHandle, attachments: &Attachments) -> Assembly {
        let rapier = &self.rapier;
        let mut assembly = Assembly::default();
        let (mut seen, mut seen_soft) = (HashSet::from([seed]), HashSet::new());
        let mut open = vec![seed];
        while let Some(body) = open.pop() {
            let rigid = &rapier.bodies[body];
            if !rigid.is_soft_frame() {
                assembly.rigid.push(body);
            }
            let mut joined = Vec::new();
            for (first, second, _, joint) in rapier.impulse_joints.attached_enabled_joints(body) {
                let other = if first == body { second } else { first };
                joined.push((other, Some((first, second, joint.data))));
            }
            // A multibody's coordinates are not the host's to set, so its joints allow no move.
            joined.extend(rapier.multibody_joints.attached_bodies(body).map(|other| (other, None)));
            for handle in attachments.on(body).iter().copied().chain(rigid.soft_body()) {
                if let Some(soft) = rapier.soft_bodies.get(handle)
                    && seen_soft.insert(handle)
                {
                    assembly.soft.push(handle);
                    let frames = soft.live_clusters().map(|(_, cluster)| cluster.proxy());
                    let attached = soft.particle_attachments().iter().map(|a| a.body);
                    joined.extend(frames.chain(attached).map(|other| (other, None)));
                }
            }
            for (other, joint) in joined {
                let Some(rigid) = rapier.bodies.get(other) else { continue };
                let handle = self.handle(other);
                let frozen = self.bodies.contains_key(&handle) || self.parked.contains_key(&handle);
                if !(rigid.is_dynamic() || rigid.is_soft_frame() || frozen) {
                    assembly.anchors.push(Anchor { body: other, joint });
                } else if seen.insert(other) {
                    open.push(other);
                }
            }
        }
        assembly
    }
}
