//! The camera that orbits and follows the fox.

use std::ops::RangeInclusive;

use geo_terrain::{GeoFrame, GeoScene};
use glam::{Affine3A, Vec2, Vec3, vec3};
use physics_bridge::{CharacterState, PhysicsWorld};

/// The horizontal unit vector of a compass bearing in degrees.
pub fn direction(bearing: f32) -> Vec3 {
    let (sin, cos) = bearing.to_radians().sin_cos();
    vec3(sin, 0.0, -cos)
}

/// The compass bearing of a vector, from 0 to 360 degrees.
pub fn bearing(direction: Vec3) -> f32 {
    direction.x.atan2(-direction.z).to_degrees().rem_euclid(360.0)
}

/// Where the camera is, seen from the fox.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// The compass bearing along which it looks, in degrees.
    pub yaw: f32,
    /// Its angle above the fox, in degrees.
    pub pitch: f32,
    /// In metres.
    pub distance: f32,
}

impl Orbit {
    /// The pitches that it can take.
    pub const PITCHES: RangeInclusive<f32> = -30.0..=85.0;
    /// The distances that it can take.
    pub const DISTANCES: RangeInclusive<f32> = 1.5..=400.0;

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
}

/// The ground, as it gets in the camera's way.
pub(super) struct Obstacles<'a> {
    pub scene: &'a GeoScene,
    pub frame: &'a GeoFrame,
    pub physics: &'a PhysicsWorld,
}

impl Obstacles<'_> {
    /// How far the way from one point to another is clear, if not to its end. It goes by the drawn
    /// ground, since colliders reach only a few metres from a body.
    fn hit(&self, from: Vec3, to: Vec3) -> Option<f32> {
        Some(self.scene.cast_ray(self.frame, from, to - from, from.distance(to))?.distance)
    }
}

/// Follows a point with a little lag, stays above the ground, and looks over what hides the point.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// Set by the player or the script.
    pub orbit: Orbit,
    /// Where it is.
    pub eye: Vec3,
    /// What it looks at.
    pub target: Vec3,
    subject: Vec3,
    /// The way that the subject faces, lag included.
    facing: Vec3,
    /// How far it has swung up to see the subject, from 0 on its orbit to 1 overhead.
    lift: f32,
}

impl Camera {
    /// The vertical field of view, in radians.
    pub const FOV_Y: f32 = 0.8;
    const GROUND_MARGIN: f32 = 0.5;
    /// The most that it lags on each axis, as shares of its distance. More would lose a falling fox.
    const LONGEST_LAG: Vec3 = vec3(0.15, 0.06, 0.15);
    /// Its angle above the fox at full lift, in degrees. Ground has no overhangs, so that view is clear.
    const OVERHEAD: f32 = 88.0;
    /// How fast it sinks back to its orbit, as a share of its lift a second.
    const SINKING: f32 = 1.5;

    /// A camera that is already settled on `subject`, which faces `facing`.
    pub fn new(orbit: Orbit, subject: Vec3, facing: Vec3) -> Self {
        let mut camera = Self { orbit, eye: subject, target: subject, subject, facing, lift: 0.0 };
        camera.aim();
        camera
    }

    /// The point that it follows, lag included.
    pub fn subject(&self) -> Vec3 {
        self.subject
    }

    /// Moves after the fox.
    pub(super) fn follow(&mut self, fox: &CharacterState, dt: f32) {
        let longest = Self::LONGEST_LAG * self.orbit.distance;
        let lag = (self.subject - fox.feet) * (-9.0 * dt).exp();
        self.subject = fox.feet + lag.clamp(-longest, longest);
        self.facing = self.facing.lerp(fox.facing, 1.0 - (-1.2 * dt).exp());
        self.aim();
    }

    /// After [`Self::follow`], swings up as little as brings the point `fox` into sight.
    pub(super) fn keep_in_sight(&mut self, fox: Vec3, obstacles: &Obstacles, dt: f32) {
        let (sin, cos) = Self::OVERHEAD.to_radians().sin_cos();
        let arm = self.eye - fox;
        let overhead = (Vec3::Y * sin - direction(self.orbit.yaw) * cos) * arm.length();
        let eye = |lift: f32| {
            obstacles
                .physics
                .keep_above_ground(fox + arm.slerp(overhead, lift), Self::GROUND_MARGIN)
        };
        self.lift *= (-Self::SINKING * dt).exp();
        self.eye = eye(self.lift);
        if obstacles.hit(fox, self.eye).is_some() {
            let (mut hidden, mut clear) = (self.lift, 1.0);
            for _ in 0..10 {
                let middle = hidden.midpoint(clear);
                let is_hidden = obstacles.hit(fox, eye(middle)).is_some();
                (hidden, clear) = if is_hidden { (middle, clear) } else { (hidden, middle) };
            }
            (self.lift, self.eye) = (clear, eye(clear));
            // In a crack narrower than that, it comes closer.
            if let Some(distance) = obstacles.hit(fox, self.eye) {
                self.eye = fox.move_towards(self.eye, 0.9 * distance);
            }
        }
        // From above there is no view to leave room for.
        let chest = self.subject + Vec3::Y * 0.3;
        self.target = self.target.lerp(chest, (3.0 * self.lift).min(1.0));
    }

    /// Carries the camera over to another origin.
    pub fn rebase(&mut self, new_from_old: Affine3A) {
        self.orbit.yaw = bearing(new_from_old.transform_vector3(direction(self.orbit.yaw)));
        self.facing = new_from_old.transform_vector3(self.facing);
        for point in [&mut self.eye, &mut self.target, &mut self.subject] {
            *point = new_from_old.transform_point3(*point);
        }
    }

    fn aim(&mut self) {
        let Orbit { yaw, pitch, distance } = self.orbit;
        // Aiming above the fox, and ahead of it, leaves most of the picture to the canyon and the sky.
        let ahead = self.facing.project_onto_normalized(direction(yaw + 90.0));
        let lead = Vec3::Y * 0.27 + ahead * 0.34;
        self.target = self.subject + Vec3::Y * 0.3 + lead * distance.min(15.0);
        let (sin, cos) = pitch.to_radians().sin_cos();
        self.eye = self.target + (Vec3::Y * sin - direction(yaw) * cos) * distance;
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
        let mut orbit = Orbit { yaw: 350.0, pitch: 0.0, distance: 4.0 };
        orbit.approach(Orbit { yaw: 30.0, pitch: 10.0, distance: 16.0 }, 0.5);
        assert_eq!(orbit, Orbit { yaw: 10.0, pitch: 5.0, distance: 8.0 });
        orbit.adjust(Vec2::new(0.0, 500.0), 0.0);
        assert_eq!((orbit.pitch, orbit.distance), (85.0, 1.5));
    }
}
