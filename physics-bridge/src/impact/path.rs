//! A body's way through one step, and the search along it for an impact.

use glam::{DVec3, Quat, Vec3};
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::Aabb;

/// Halvings of a stride, which place an impact to a few millionths of it.
const BISECTIONS: u32 = 18;

/// A parabola with a steady spin. Times are in seconds from the start of the step.
#[derive(Clone, Copy, Default)]
pub(super) struct Path {
    /// When it begins: at the start of the step, or at an impact.
    pub start: f64,
    pub from: DVec3,
    pub velocity: DVec3,
    pub acceleration: DVec3,
    /// At the start of the step.
    pub rotation: Quat,
    pub spin: Vec3,
}

impl Path {
    pub fn still(pose: &Pose) -> Self {
        Self { from: pose.translation.as_dvec3(), rotation: pose.rotation, ..Self::default() }
    }

    pub fn between(from: &Pose, to: &Pose, acceleration: DVec3, dt: f64) -> Self {
        let chord = to.translation.as_dvec3() - from.translation.as_dvec3();
        let turn = to.rotation * from.rotation.inverse();
        let turn = if turn.w < 0.0 { -turn } else { turn };
        Self {
            velocity: chord / dt - acceleration * dt / 2.0,
            acceleration,
            spin: turn.to_scaled_axis() / dt as f32,
            ..Self::still(from)
        }
    }

    pub fn position(&self, time: f64) -> DVec3 {
        let time = time - self.start;
        self.from + (self.velocity + self.acceleration * time / 2.0) * time
    }

    pub fn rotation(&self, time: f64) -> Quat {
        Quat::from_scaled_axis(self.spin * time as f32) * self.rotation
    }

    pub fn velocity(&self, time: f64) -> DVec3 {
        self.velocity + self.acceleration * (time - self.start)
    }

    /// The velocity of the point of the body that is at `point`.
    pub fn velocity_at(&self, point: DVec3, time: f64) -> DVec3 {
        self.velocity(time) + self.spin.as_dvec3().cross(point - self.position(time))
    }

    /// Its greatest speed relative to another path, between two times.
    pub fn top_speed(&self, other: &Self, times: [f64; 2]) -> f64 {
        let [a, b] = times.map(|time| self.velocity(time).distance(other.velocity(time)));
        a.max(b)
    }

    /// A box around everything within `reach` of it until `end`.
    pub fn bounds(&self, reach: f32, end: f64) -> Aabb {
        let sag = self.acceleration.length() * (end - self.start).powi(2) / 8.0;
        let (from, to) = (self.from.as_vec3(), self.position(end).as_vec3());
        let margin = reach + sag as f32;
        Aabb::new(from.min(to) - margin, from.max(to) + margin)
    }
}

/// How a sphere stands to an obstacle at one time.
#[derive(Clone, Copy, Default)]
pub(super) struct Approach {
    pub time: f64,
    /// Negative for an overlap.
    pub gap: f64,
    /// Pointing at the sphere.
    pub normal: DVec3,
    /// How fast the gap shrinks.
    pub closing: f64,
}

/// A search for the first moment at which a sphere overlaps an obstacle and closes on it.
pub(super) struct Search {
    pub times: [f64; 2],
    pub radius: f64,
    /// The gap shrinks no faster than this.
    pub top_speed: f64,
    /// Slower overlaps are left to rapier.
    pub min_closing: f64,
}

impl Search {
    /// Conservative advancement: each stride is the gap, or half the radius if that is more, so no
    /// obstacle is stepped over. `sample` takes a time, and the widest gap that matters.
    pub fn run(&self, sample: impl Fn(f64, f64) -> Option<Approach>) -> Option<Approach> {
        let [start, end] = self.times;
        if !(self.min_closing..f64::INFINITY).contains(&self.top_speed) {
            return None;
        }
        let is_impact = |found: &Approach| found.gap < 0.0 && found.closing >= self.min_closing;
        let after = |time: f64, gap: f64| time + gap.max(self.radius / 2.0) / self.top_speed;
        let (mut clear, mut time) = (start, after(start, 0.0).min(end));
        let mut impact = loop {
            let found = sample(time, self.top_speed * (end - time))?;
            if is_impact(&found) {
                break found;
            }
            let next = after(time, found.gap).min(end);
            if next <= time {
                return None;
            }
            (clear, time) = (time, next);
        };
        for _ in 0..if clear < time { BISECTIONS } else { 0 } {
            let middle = clear.midpoint(impact.time);
            match sample(middle, 0.0).filter(is_impact) {
                Some(found) => impact = found,
                None => clear = middle,
            }
        }
        Some(impact)
    }
}
