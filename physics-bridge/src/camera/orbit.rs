//! Where a camera is, seen from its subject.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3, vec3};

use crate::error::{Result, positive, require};

/// The level unit vector of a compass bearing in degrees: -Z is north, and +X east.
pub fn direction(bearing: f32) -> Vec3 {
    let (sin, cos) = bearing.to_radians().sin_cos();
    vec3(sin, 0.0, -cos)
}

/// The compass bearing of a vector, from 0 to 360 degrees.
pub fn bearing(direction: Vec3) -> f32 {
    direction.x.atan2(-direction.z).to_degrees().rem_euclid(360.0)
}

/// Where a [`FollowCamera`](crate::FollowCamera) would be with nothing in its way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// The compass bearing along which it looks, in degrees.
    pub yaw: f32,
    /// Its angle above the subject, in degrees.
    pub pitch: f32,
    /// In metres.
    pub distance: f32,
}

impl Orbit {
    /// The pitches to which [`Self::adjust`] keeps.
    pub const PITCHES: RangeInclusive<f32> = -30.0..=85.0;
    /// The distances to which [`Self::adjust`] keeps.
    pub const DISTANCES: RangeInclusive<f32> = 1.5..=400.0;

    /// From a bearing and a pitch in degrees, and a distance in metres.
    pub const fn new(yaw: f32, pitch: f32, distance: f32) -> Self {
        Self { yaw, pitch, distance }
    }

    /// Adds to yaw and pitch, and multiplies the distance, within their limits.
    pub fn adjust(&mut self, turn: Vec2, zoom: f32) {
        self.yaw = (self.yaw + turn.x).rem_euclid(360.0);
        self.pitch = (self.pitch + turn.y).clamp(*Self::PITCHES.start(), *Self::PITCHES.end());
        self.distance =
            (self.distance * zoom).clamp(*Self::DISTANCES.start(), *Self::DISTANCES.end());
    }

    /// Closes `share` of the gap to `goal`, turning the short way round.
    pub fn approach(&mut self, goal: Self, share: f32) {
        let yaw = (goal.yaw - self.yaw + 180.0).rem_euclid(360.0) - 180.0;
        let zoom = (goal.distance / self.distance).powf(share);
        self.adjust(Vec2::new(yaw, goal.pitch - self.pitch) * share, zoom);
    }

    /// The level way that a stick means to one who looks along this orbit: `x` right, `y` forwards.
    pub fn way(&self, stick: Vec2) -> Vec3 {
        direction(self.yaw + 90.0) * stick.x + direction(self.yaw) * stick.y
    }

    /// The unit vector from the subject to the eye, at another pitch.
    pub(super) fn arm(&self, pitch: f32) -> Vec3 {
        let (sin, cos) = pitch.to_radians().sin_cos();
        Vec3::Y * sin - direction(self.yaw) * cos
    }

    pub(super) fn validate(&self) -> Result<()> {
        require(self.yaw.is_finite(), "orbit.yaw", "finite", self.yaw)?;
        require(self.pitch.abs() < 90.0, "orbit.pitch", "between -90 and 90", self.pitch)?;
        positive("orbit.distance", self.distance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bearings_run_clockwise_from_north() {
        assert!(direction(0.0).abs_diff_eq(Vec3::NEG_Z, 1e-6));
        assert!(direction(90.0).abs_diff_eq(Vec3::X, 1e-6));
        assert!((bearing(direction(250.0)) - 250.0).abs() < 1e-3);
    }

    #[test]
    fn an_orbit_turns_the_short_way_and_keeps_its_limits() {
        let mut orbit = Orbit::new(350.0, 0.0, 4.0);
        orbit.approach(Orbit::new(30.0, 10.0, 16.0), 0.5);
        assert_eq!(orbit, Orbit::new(10.0, 5.0, 8.0));
        orbit.adjust(Vec2::new(0.0, 500.0), 0.0);
        assert_eq!((orbit.pitch, orbit.distance), (85.0, 1.5));
    }

    #[test]
    fn a_stick_moves_relative_to_the_view() {
        let east = Orbit::new(90.0, 10.0, 5.0);
        assert!(east.way(Vec2::Y).abs_diff_eq(Vec3::X, 1e-6));
        assert!(east.way(Vec2::X).abs_diff_eq(Vec3::Z, 1e-6));
    }
}
