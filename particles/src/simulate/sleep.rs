//! Emitters that no view can see.
//!
//! A sleeping emitter takes no steps, and the time that it misses adds up. What is older than any of its
//! particles could be is skipped. It takes the rest in a few long steps when it wakes, and so looks as
//! if it had never slept.

use glam::{Affine3A, DMat4, DVec3, DVec4};

use super::frame::scales;
use crate::effect::Culling;

/// Seconds for which an emitter stays awake after it was seen, so that a view that is drawn only in
/// some frames keeps it so.
const GRACE: f64 = 0.25;
/// The share of its distance by which a ball is widened. Views are a frame old, and the camera may
/// turn by this many radians in one.
const TURN_MARGIN: f64 = 0.2;
/// Seconds that are made up for. In the rest of a longer sleep, nothing was born or grew older.
const LONGEST_CATCH_UP: f64 = 30.0;
const MAX_CATCH_UP_STEPS: f64 = 32.0;
const SHORTEST_CATCH_UP_STEP: f64 = 1.0 / 20.0;
/// A host that prepares ever more views between steps sees everything.
const MAX_VIEWS: usize = 256;

/// What the views since the last step, or else the latest ones, can see.
#[derive(Default)]
pub(crate) struct Watchers {
    views: Vec<Frustum>,
    /// Whether a step has come since the last view.
    stepped: bool,
}

#[derive(Clone, PartialEq)]
struct Frustum {
    camera: DVec3,
    /// Of unit length, and facing inwards.
    planes: [DVec4; 6],
}

impl Watchers {
    pub fn note_view(&mut self, view_from_world: DMat4, clip_from_view: DMat4) {
        if std::mem::take(&mut self.stepped) {
            self.views.clear();
        }
        // The planes of Gribb and Hartmann (2001). One at infinity has no normal, and holds everything.
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| (clip_from_view * view_from_world).row(row));
        let planes = [w + x, w - x, w + y, w - y, z, w - z].map(|plane| {
            Some(plane / plane.truncate().length()).filter(|it| it.is_finite()).unwrap_or(DVec4::W)
        });
        let frustum = Frustum { camera: view_from_world.inverse().w_axis.truncate(), planes };
        if self.views.len() < MAX_VIEWS && !self.views.contains(&frustum) {
            self.views.push(frustum);
        }
    }

    pub fn note_step(&mut self) {
        self.stepped = true;
    }

    pub fn rebase(&mut self, new_from_old: DMat4) {
        let for_planes = new_from_old.inverse().transpose();
        for Frustum { camera, planes } in &mut self.views {
            *camera = new_from_old.transform_point3(*camera);
            *planes = planes.map(|plane| for_planes * plane);
        }
    }

    /// Before the first view, everything is seen.
    pub(super) fn see(&self, ball: &Culling, transform: Affine3A) -> bool {
        let center = transform.transform_point3(ball.center).as_dvec3();
        let radius = f64::from(ball.radius) * f64::from(scales(transform.matrix3).max_element());
        let sees = |view: &Frustum| {
            let distance = view.camera.distance(center);
            let reach = radius + TURN_MARGIN * distance;
            ball.max_distance.is_none_or(|most| distance - radius <= most.into())
                && view.planes.iter().all(|plane| plane.dot(center.extend(1.0)) >= -reach)
        };
        [0, MAX_VIEWS].contains(&self.views.len()) || self.views.iter().any(sees)
    }
}

#[derive(Default)]
pub(super) struct Sleep {
    pub is_asleep: bool,
    /// Seconds.
    unseen: f64,
    /// Seconds that it has missed.
    missed: f64,
    /// Whether all that was alive when it fell asleep would have died by now.
    pub has_emptied: bool,
}

impl Sleep {
    /// Decides whether it takes a step of `dt`. Gives the seconds that its clock is to skip.
    pub fn update(&mut self, is_seen: bool, must_run: bool, dt: f64, longest_life: f64) -> f64 {
        self.is_asleep = !is_seen && !must_run && self.unseen >= GRACE;
        self.unseen = if is_seen { 0.0 } else { self.unseen + dt };
        if !self.is_asleep {
            self.has_emptied = false;
            return self.skip_beyond(LONGEST_CATCH_UP);
        }
        self.missed += dt;
        let skipped = self.skip_beyond(longest_life);
        self.has_emptied |= skipped > 0.0;
        skipped
    }

    fn skip_beyond(&mut self, seconds: f64) -> f64 {
        let skipped = (self.missed - seconds).max(0.0);
        self.missed -= skipped;
        skipped
    }

    /// Seconds by which its clock is behind.
    pub fn missed(&self) -> f64 {
        self.missed
    }

    /// The steps that make up for what it has missed, if it is awake: how many, and their seconds.
    pub fn take_catch_up(&mut self) -> (u32, f32) {
        if self.is_asleep || self.missed == 0.0 {
            return (0, 0.0);
        }
        let missed = std::mem::take(&mut self.missed);
        let steps = (missed / SHORTEST_CATCH_UP_STEP).ceil().min(MAX_CATCH_UP_STEPS);
        (steps as u32, (missed / steps) as f32)
    }
}
