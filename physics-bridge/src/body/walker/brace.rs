//! Holding a character's pace against what pushes back.
//!
//! A velocity that is set once a step is worn down during it, by more the longer the step is. So a
//! steady load is met with a force, which lasts as the load does.

use glam::Vec3;
use rapier3d::prelude::ColliderHandle;

use super::level;
use crate::body::{Prop, Surroundings};

/// A prop whose normal has less than this across is over the character, and not in its way.
const MIN_ACROSS: f32 = 0.1;

/// What the last step has shown of the load. All vectors are horizontal.
#[derive(Default)]
pub(super) struct Brace {
    /// The velocity with which the step would end if nothing touched it.
    expected: Option<Vec3>,
    /// The acceleration that contacts and joints took from it.
    taken: Vec3,
    /// What it was pushing, and how fast that gave way.
    pushed: Option<(ColliderHandle, f32)>,
}

impl Brace {
    pub fn expect(&mut self, velocity: Option<Vec3>) {
        self.expected = velocity;
    }

    pub fn observe(&mut self, velocity: Vec3, around: Surroundings) {
        let lost = self.expected.take().map_or(Vec3::ZERO, |expected| expected - velocity);
        self.taken = level(lost, around.up) / around.dt;
    }

    pub fn turn_frame(&mut self, rotation: glam::Quat) {
        self.taken = rotation * self.taken;
    }

    /// The acceleration that would have kept its pace against its joints.
    pub fn against_joints(&self) -> Vec3 {
        self.taken
    }

    /// The acceleration, for a character of `mass`, that brings the heaviest body on which it
    /// presses to the `wanted` velocity, and keeps it there against friction.
    pub fn against_props<'a>(
        &mut self,
        props: impl Iterator<Item = &'a Prop>,
        wanted: Vec3,
        mass: f32,
        around: Surroundings,
    ) -> Vec3 {
        let before = self.pushed.take();
        let across = |prop: &Prop| level(-prop.normal, around.up);
        let pressed = props.filter(|prop| {
            prop.kind.is_dynamic()
                && across(prop).length() > MIN_ACROSS
                && self.taken.dot(across(prop)) > 0.0
        });
        let Some(prop) = pressed.max_by(|a, b| a.mass.total_cmp(&b.mass)) else {
            return Vec3::ZERO;
        };
        let (way, share) = across(prop).normalize_and_length();
        let (speed, heft) = (prop.retreat / share, prop.mass * share * share / mass);
        self.pushed = Some((prop.collider, speed));
        // What it took beyond its own gain in speed went into friction.
        let friction = before
            .filter(|before| before.0 == prop.collider)
            .map_or(0.0, |before| self.taken.dot(way) - heft * (speed - before.1) / around.dt);
        way * (friction + heft * (wanted.dot(way) - speed) / around.dt).max(0.0)
    }
}
