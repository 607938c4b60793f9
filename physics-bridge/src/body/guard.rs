//! Keeping a body on top of the ground. After any call here it is either outside the ground with
//! some beneath it, or held.

use glam::Vec3;
use rapier3d::prelude::RigidBody;

use super::{Body, Kind, Motion, Surroundings};
use crate::ground::{Column, OnImpact, SLOP};

/// Contacts this near, in metres, go to the solver: rapier's own prediction distance.
const CONTACT_MARGIN: f64 = 0.02;

impl Body {
    /// Holds the body if it has no ground, lets it go on if it has, and lifts it if it is buried.
    /// Returns whether it was lifted.
    pub fn tend(&mut self, rigid: &mut RigidBody, around: Surroundings) -> bool {
        let sphere = self.sphere(rigid, around.up);
        let column = around.ground.footing(sphere);
        self.groundless = matches!(column, Column::Empty);
        self.freeze(rigid, self.pinned);
        // Twice the slop, so that rounding a swept position to `f32` does not count as a burial.
        let buried = match column {
            Column::Under(_) => true,
            Column::Over(_) => around.ground.nearest(sphere, -2.0 * SLOP).is_some(),
            Column::Empty => false,
        };
        if buried {
            let free = around.ground.unbury(sphere).as_vec3();
            self.unshared_lift += free - rigid.translation();
            self.shift(rigid, free);
        }
        self.find_touches(rigid, around);
        buried
    }

    /// The same, after the body or the ground was changed between steps.
    pub fn resettle(&mut self, rigid: &mut RigidBody, around: Surroundings) -> bool {
        let lifted = self.tend(rigid, around) | self.seat_wheels(rigid, around);
        let mut motion = self.current_motion(rigid);
        let Kind::Character(walker) = &mut self.kind else { return lifted };
        let lost = walker.has_lost_ground(&self.touches, around.up);
        if lifted || lost || self.groundless {
            walker.find_support(&self.touches, around.up);
            walker.plant_feet(rigid.translation(), &[], around, true);
        }
        // Its climb came from the slope, and with the slope gone would be a leap.
        let climb = motion.linear.dot(around.up);
        if lost && climb > 0.0 {
            motion.linear -= around.up * climb;
            self.set_motion(rigid, motion);
        }
        lifted
    }

    /// Puts the body somewhere else, at rest.
    pub fn place(&mut self, rigid: &mut RigidBody, center: Vec3, around: Surroundings) {
        rigid.set_translation(center, true);
        self.set_motion(rigid, Motion::default());
        if let Kind::Vehicle(chassis) = &mut self.kind {
            chassis.relax();
        }
        self.tend(rigid, around);
        self.seat_wheels(rigid, around);
        self.previous = *rigid.position();
        (self.placed, self.bounced) = (true, false);
        self.props.clear();
        if let Kind::Character(walker) = &mut self.kind {
            walker.stop();
            walker.find_support(&self.touches, around.up);
            walker.plant_feet(rigid.translation(), &[], around, true);
        }
    }

    /// Lifts a vehicle until new ground presses no spring harder than the old did, which would throw it.
    fn seat_wheels(&mut self, rigid: &mut RigidBody, around: Surroundings) -> bool {
        let Kind::Vehicle(chassis) = &self.kind else { return false };
        // Its hull is clear of the ground, so nothing else would wake it.
        rigid.wake_up(true);
        let Some(lift) = chassis.burial(rigid.position(), around) else { return false };
        self.unshared_lift += lift;
        self.shift(rigid, rigid.translation() + lift);
        self.find_touches(rigid, around);
        true
    }

    pub fn find_touches(&mut self, rigid: &RigidBody, around: Surroundings) {
        self.tended_at = rigid.translation();
        around.ground.touches(self.sphere(rigid, around.up), CONTACT_MARGIN, &mut self.touches);
    }

    /// Goes over the step that the solver just took, and corrects it where it entered the ground.
    pub fn follow_step(&mut self, rigid: &mut RigidBody, around: Surroundings) {
        let end = self.sphere(rigid, around.up);
        let start = end.at(self.previous.translation.as_dvec3());
        let center = match &mut self.kind {
            Kind::Character(walker) => walker.follow_step(rigid, start, around),
            _ => self.corners.iter().chain([&end.center]).fold(start.center, |from, &to| {
                around.ground.sweep(start.at(from), to, OnImpact::Stop, |normal| normal)
            }),
        };
        if center.distance_squared(end.center) > 1e-12 {
            rigid.set_translation(center.as_vec3(), true);
        }
        // The sweep keeps it from crossing a triangle, but it may have gone in under a mesh's rim.
        let (swept, unshared) = (rigid.translation(), self.unshared_lift);
        if self.tend(rigid, around) && swept.distance(rigid.translation()) > 0.1 * self.radius {
            self.lifts += 1;
        } else {
            self.unshared_lift = unshared;
        }
        if let Kind::Character(walker) = &mut self.kind {
            walker.plant_feet(rigid.translation(), &self.props, around, false);
        }
    }
}
