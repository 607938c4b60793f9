//! The bodies that the world keeps on top of the ground.

mod ball;
mod character;
mod guard;
mod linkage;
mod spin;
mod state;
mod vehicle;
mod walker;

pub use ball::Ball;
pub use character::{Character, CharacterState};
use glam::{DVec3, Vec3};
pub(crate) use linkage::{Linkage, reach};
use rapier3d::math::Pose;
use rapier3d::prelude::{
    ColliderHandle, ColliderSet, RigidBody, RigidBodyHandle, RigidBodySet, RigidBodyType,
};
pub use state::{Activity, BodyHandle, BodyState};
pub(crate) use vehicle::{Chassis, Footing};
pub use vehicle::{Vehicle, VehicleState, Wheel, WheelContact, WheelState};
pub(crate) use walker::Walker;

use crate::ground::{Ground, Sphere, Touch};

/// A body with less of a gap than this, in metres, is on the ground.
const RESTING_GAP: f64 = 0.01;

fn resting(touches: &[Touch]) -> impl Iterator<Item = &Touch> + Clone {
    touches.iter().filter(|touch| touch.gap < RESTING_GAP)
}

/// What a body needs to know of its world.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub ground: &'a Ground,
    pub colliders: &'a ColliderSet,
    pub gravity: Vec3,
    pub up: Vec3,
    pub air_density: f32,
    /// The length of a step, in seconds.
    pub dt: f32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Motion {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Motion {
    pub fn of(rigid: &RigidBody) -> Self {
        Self { linear: rigid.linvel(), angular: rigid.angvel() }
    }

    pub fn give(self, rigid: &mut RigidBody) {
        rigid.set_linvel(self.linear, true);
        rigid.set_angvel(self.angular, true);
    }
}

/// A force and a torque.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub force: Vec3,
    pub torque: Vec3,
}

/// A sphere's contact with another body or with a collider of the host's.
pub(crate) struct Prop {
    /// Pointing at the sphere.
    pub normal: Vec3,
    /// Fixed, for a collider with no body.
    pub kind: RigidBodyType,
    pub collider: ColliderHandle,
    /// How it would carry a character's feet in the coming step.
    pub motion: Motion,
    /// The mass that a push along the normal feels. Less than its body's, if the push turns that.
    pub mass: f32,
    /// How fast it moves away along the normal, in m/s.
    pub retreat: f32,
}

#[allow(
    clippy::large_enum_variant,
    reason = "a box would cost each character an indirection in every step"
)]
pub(crate) enum Kind {
    Ball(Ball),
    Character(Walker),
    /// Rapier finds its hull's contacts.
    Vehicle(Box<Chassis>),
    /// A body of the host's, of any shape. Rapier finds its contacts.
    Adopted,
}

/// What the world knows of a body beyond rapier's record of it.
pub(crate) struct Body {
    pub kind: Kind,
    /// The sphere of a ball or a character.
    pub collider: Option<ColliderHandle>,
    pub radius: f32,
    pub pinned: bool,
    /// Whether it is groundless or waits.
    pub held: bool,
    pub groundless: bool,
    /// Whether a body that it is jointed to is groundless.
    pub waits: bool,
    pub linkage: Linkage,
    /// How far it has been lifted without the bodies that are jointed to it.
    pub unshared_lift: Vec3,
    /// Whether its velocity was set since the last step, which a multibody has to be told.
    pub motion_set: bool,
    /// Where it had impacts in the last step.
    pub corners: Vec<DVec3>,
    /// Whether one of them was a bounce off the ground.
    pub bounced: bool,
    /// Whether they were too many, so that the solver has to take the next ones.
    pub jammed: bool,
    /// Whether it was teleported since the last step, so that rapier's contacts are out of date.
    pub placed: bool,
    /// The pose before the last step.
    pub previous: Pose,
    /// The motion before the last step, or while pinned or held, the motion to go on with.
    pub motion: Motion,
    /// What the host applies through rapier, set aside while a step adds this crate's own.
    pub host_load: Option<Load>,
    /// Where it was when `touches` were found.
    pub tended_at: Vec3,
    /// Zero between steps.
    pub hidden_spin: Vec3,
    pub touches: Vec<Touch>,
    pub props: Vec<Prop>,
    pub rescues: u32,
    pub lifts: u32,
}

impl Body {
    pub fn new(kind: Kind, collider: Option<ColliderHandle>, radius: f32, pose: Pose) -> Self {
        Self {
            kind,
            collider,
            radius,
            pinned: false,
            held: false,
            groundless: false,
            waits: false,
            linkage: Linkage::Free,
            unshared_lift: Vec3::ZERO,
            motion_set: false,
            corners: Vec::new(),
            bounced: false,
            jammed: false,
            placed: false,
            previous: pose,
            motion: Motion::default(),
            host_load: None,
            tended_at: pose.translation,
            hidden_spin: Vec3::ZERO,
            touches: Vec::new(),
            props: Vec::new(),
            rescues: 0,
            lifts: 0,
        }
    }

    pub fn is_frozen(&self) -> bool {
        self.pinned || self.held
    }

    pub fn sphere(&self, rigid: &RigidBody, up: Vec3) -> Sphere {
        let center = rigid.translation().as_dvec3();
        Sphere { center, radius: self.radius.into(), up: up.as_dvec3() }
    }

    pub fn ground_touch(&self) -> Option<&Touch> {
        resting(&self.touches).next()
    }

    pub fn is_airborne(&self) -> bool {
        self.ground_touch().is_none() && self.props.is_empty()
    }

    pub fn current_motion(&self, rigid: &RigidBody) -> Motion {
        if self.is_frozen() { self.motion } else { Motion::of(rigid) }
    }

    pub fn set_motion(&mut self, rigid: &mut RigidBody, motion: Motion) {
        (self.motion, self.motion_set) = (motion, true);
        motion.give(rigid);
    }

    /// A pinned or held body is a fixed one to rapier, so others still run into it. A multibody's
    /// link has to stay dynamic, and hangs from its fixed root.
    pub fn freeze(&mut self, rigid: &mut RigidBody, pinned: bool) {
        let (motion, was_frozen) = (self.current_motion(rigid), self.is_frozen());
        (self.pinned, self.held) = (pinned, self.groundless || self.waits);
        if self.is_frozen() != was_frozen {
            let dynamic = was_frozen || self.linkage == Linkage::Link;
            let kind = if dynamic { RigidBodyType::Dynamic } else { RigidBodyType::Fixed };
            rigid.set_body_type(kind, true);
            self.set_motion(rigid, motion);
        }
    }

    pub fn set_linkage(&mut self, linkage: Linkage, set: &mut RigidBodySet, own: RigidBodyHandle) {
        let became_link = linkage == Linkage::Link;
        if self.is_frozen() && became_link != (self.linkage == Linkage::Link) {
            let kind = if became_link { RigidBodyType::Dynamic } else { RigidBodyType::Fixed };
            set[own].set_body_type(kind, true);
            self.pinned &= !became_link;
        }
        self.linkage = linkage;
    }

    /// Moves the body in a way that interpolation does not show as motion.
    pub fn shift(&mut self, rigid: &mut RigidBody, center: Vec3) {
        self.previous.translation += center - rigid.translation();
        rigid.set_translation(center, true);
    }

    pub fn state(&self, rigid: &RigidBody) -> BodyState {
        let motion = self.current_motion(rigid);
        let activity = match (self.pinned, self.held, rigid.is_sleeping()) {
            _ if !rigid.is_enabled() => Activity::Disabled,
            (true, ..) => Activity::Pinned,
            (_, true, _) => Activity::Held,
            (.., true) => Activity::Asleep,
            _ => Activity::Awake,
        };
        BodyState {
            position: rigid.translation(),
            rotation: *rigid.rotation(),
            velocity: motion.linear,
            angular_velocity: motion.angular,
            activity,
            on_ground: self.bounced || self.ground_touch().is_some(),
            rescues: self.rescues,
            lifts: self.lifts,
        }
    }

    pub fn pose(&self, rigid: &RigidBody, blend: f32) -> Pose {
        Pose::from_parts(
            self.previous.translation.lerp(rigid.translation(), blend),
            self.previous.rotation.slerp(*rigid.rotation(), blend),
        )
    }
}
