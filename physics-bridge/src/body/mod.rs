//! The bodies that the world keeps on top of the ground.

mod ball;
mod character;
mod guard;
mod spin;
mod state;
mod walker;

pub use ball::Ball;
pub use character::{Character, CharacterState};
use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::prelude::{ColliderHandle, RigidBody, RigidBodyType};
pub use state::{Activity, BodyHandle, BodyState};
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
}

pub(crate) enum Kind {
    Ball(Ball),
    Character(Walker),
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
    pub held: bool,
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

    pub fn current_motion(&self, rigid: &RigidBody) -> Motion {
        if self.is_frozen() {
            return self.motion;
        }
        Motion { linear: rigid.linvel(), angular: rigid.angvel() }
    }

    pub fn set_motion(&mut self, rigid: &mut RigidBody, motion: Motion) {
        self.motion = motion;
        rigid.set_linvel(motion.linear, true);
        rigid.set_angvel(motion.angular, true);
    }

    /// A pinned or held body is a fixed one to rapier, so others still run into it.
    pub fn freeze(&mut self, rigid: &mut RigidBody, pinned: bool, held: bool) {
        let (motion, was_frozen) = (self.current_motion(rigid), self.is_frozen());
        (self.pinned, self.held) = (pinned, held);
        if self.is_frozen() != was_frozen {
            let kind = if was_frozen { RigidBodyType::Dynamic } else { RigidBodyType::Fixed };
            rigid.set_body_type(kind, true);
            self.set_motion(rigid, motion);
        }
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
            on_ground: self.ground_touch().is_some(),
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
