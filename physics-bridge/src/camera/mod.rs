//! A camera that orbits and follows a body, and keeps it in sight.

mod orbit;

use glam::{DAffine3, Vec3, vec3};
pub use orbit::{Orbit, bearing, direction};

use crate::error::{Result, finite, not_negative, rigid};
use crate::{BodyHandle, PhysicsWorld};

/// The most that it lags on each axis, as shares of its distance. More would lose a falling body.
const LONGEST_LAG: Vec3 = vec3(0.15, 0.06, 0.15);
/// Beyond this many metres the lead stops growing, so that a distant view centres on the subject.
const LONGEST_LEAD: f32 = 15.0;
/// Its pitch at full lift, in degrees. Terrain has no overhangs, so that view is clear.
const OVERHEAD: f32 = 88.0;
/// Lift beyond the least that clears the view, at which the ground's edge would cut the subject in two.
const SPARE_LIFT: f32 = 0.15;
/// The rates, a second, at which it catches up with the subject's place and with its facing, and
/// at which it sinks back to its orbit.
const FOLLOWING: f32 = 9.0;
const TURNING: f32 = 1.2;
const SINKING: f32 = 1.5;

/// What a camera follows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Subject {
    /// The point that the picture is composed around.
    pub position: Vec3,
    /// The level unit vector along which it faces, or zero.
    pub facing: Vec3,
    /// A point that is never in the ground, to which the view is kept clear.
    pub core: Vec3,
}

impl Subject {
    /// Something at `position` that is clear of the ground.
    pub fn new(position: Vec3, facing: Vec3) -> Self {
        Self { position, facing, core: position }
    }

    /// A character at its feet, or another body at its centre and facing the way it moves.
    pub fn of(world: &PhysicsWorld, body: BodyHandle) -> Result<Self> {
        let core = world.pose(body)?.translation;
        Ok(match world.character(body) {
            Ok(character) => Self { position: character.feet, facing: character.facing, core },
            Err(_) => Self::new(core, world.body(body)?.velocity.with_y(0.0).clamp_length_max(1.0)),
        })
    }

    fn validate(&self) -> Result<()> {
        finite("subject.position", self.position)?;
        finite("subject.facing", self.facing)?;
        finite("subject.core", self.core)
    }
}

/// Where in the picture the subject stands. By default it is in the middle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Framing {
    /// Metres from the subject's position up to its middle. Default: 0.
    pub height: f32,
    /// How far above that the camera aims, as a share of its distance. Default: 0.
    pub headroom: f32,
    /// How far ahead of a subject seen in profile it aims, as a share of its distance. Default: 0.
    pub lead: f32,
    /// Metres that the eye keeps from the ground. Default: 0.5.
    pub margin: f32,
}

impl Default for Framing {
    fn default() -> Self {
        Self { height: 0.0, headroom: 0.0, lead: 0.0, margin: 0.5 }
    }
}

impl Framing {
    fn validate(&self) -> Result<()> {
        not_negative("framing.height", self.height)?;
        not_negative("framing.headroom", self.headroom)?;
        not_negative("framing.lead", self.lead)?;
        not_negative("framing.margin", self.margin)
    }
}

/// Follows a subject with a little lag, stays clear of the ground, and swings up over ground that
/// would hide the subject. Where that does not help, as under a roof, it comes closer. Y is up.
#[derive(Clone, Copy, Debug)]
pub struct FollowCamera {
    /// Set by the player or a script. It takes effect in the next [`Self::follow`].
    pub orbit: Orbit,
    /// Likewise.
    pub framing: Framing,
    eye: Vec3,
    target: Vec3,
    /// The subject's position and facing, lag included.
    position: Vec3,
    facing: Vec3,
    /// How far it has swung up to see the subject, from 0 on its orbit to 1 overhead.
    lift: f32,
}

impl FollowCamera {
    /// A camera that has settled on a subject, whatever the ground.
    pub fn new(orbit: Orbit, framing: Framing, subject: Subject) -> Result<Self> {
        let Subject { position, facing, .. } = subject;
        let (eye, target) = (position, position);
        let mut camera = Self { orbit, framing, eye, target, position, facing, lift: 0.0 };
        camera.validate(&subject)?;
        camera.aim();
        Ok(camera)
    }

    /// Where it is.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// What it looks at.
    pub fn target(&self) -> Vec3 {
        self.target
    }

    /// The subject's position as the camera has it, lag included.
    pub fn subject(&self) -> Vec3 {
        self.position
    }

    /// Moves after a subject for `seconds`, minding the world's ground.
    pub fn follow(&mut self, subject: Subject, world: &PhysicsWorld, seconds: f32) -> Result<()> {
        let cast_ray = |from, way, reach| Some(world.cast_ray(from, way, reach)?.distance);
        self.follow_over(subject, world, seconds, cast_ray)
    }

    /// [`Self::follow`], for a host that draws more ground than it has colliders for. `cast_ray`
    /// takes an origin, a direction and a reach, and gives the distance to the first obstacle.
    pub fn follow_over(
        &mut self,
        subject: Subject,
        world: &PhysicsWorld,
        seconds: f32,
        cast_ray: impl Fn(Vec3, Vec3, f32) -> Option<f32>,
    ) -> Result<()> {
        self.validate(&subject)?;
        not_negative("seconds", seconds)?;
        let left = |rate: f32| (-rate * seconds).exp();
        let longest = LONGEST_LAG * self.orbit.distance;
        let lag = (self.position - subject.position) * left(FOLLOWING);
        self.position = subject.position + lag.clamp(-longest, longest);
        self.facing = subject.facing.lerp(self.facing, left(TURNING));
        self.lift *= left(SINKING);
        self.aim();
        let core = subject.core;
        self.keep_in_sight(core, world, |eye| cast_ray(core, eye - core, core.distance(eye)));
        Ok(())
    }

    /// Carries the camera into another frame, by a rotation and a translation.
    pub fn rebase(&mut self, new_from_old: DAffine3) -> Result<()> {
        let new_from_old = rigid("new_from_old", new_from_old)?;
        let turn = |vector: Vec3| new_from_old.transform_vector3(vector.as_dvec3()).as_vec3();
        self.orbit.yaw = bearing(turn(direction(self.orbit.yaw)));
        self.facing = turn(self.facing);
        for point in [&mut self.eye, &mut self.target, &mut self.position] {
            *point = new_from_old.transform_point3(point.as_dvec3()).as_vec3();
        }
        Ok(())
    }

    fn validate(&self, subject: &Subject) -> Result<()> {
        self.orbit.validate()?;
        self.framing.validate()?;
        subject.validate()
    }

    fn middle(&self) -> Vec3 {
        self.position + Vec3::Y * self.framing.height
    }

    fn aim(&mut self) {
        let Orbit { yaw, pitch, distance } = self.orbit;
        let ahead = self.facing.project_onto_normalized(direction(yaw + 90.0));
        let lead = Vec3::Y * self.framing.headroom + ahead * self.framing.lead;
        self.target = self.middle() + lead * distance.min(LONGEST_LEAD);
        self.eye = self.target + self.orbit.arm(pitch) * distance;
    }

    /// Swings up as little as clears the view. `hit` is the distance from `core` to what hides an eye.
    fn keep_in_sight(
        &mut self,
        core: Vec3,
        world: &PhysicsWorld,
        hit: impl Fn(Vec3) -> Option<f32>,
    ) {
        let (arm, margin) = (self.eye - core, self.framing.margin);
        let overhead = self.orbit.arm(OVERHEAD) * arm.length();
        let eye = |lift: f32| world.keep_above_ground(core + arm.slerp(overhead, lift), margin);
        self.eye = eye(self.lift);
        let mut room = hit(self.eye);
        if let Some(on_this_arm) = room {
            // Of two blocked views, the one with more room is better.
            match hit(eye(1.0)) {
                None => self.lift = least_clear(self.lift, |lift| hit(eye(lift)).is_none()),
                Some(above) if above > on_this_arm => self.lift = 1.0,
                Some(_) => {}
            }
        }
        // On its orbit, as it mostly is, the camera needs no second ray.
        if self.lift > 0.0 {
            self.eye = eye((self.lift + self.lift.min(SPARE_LIFT)).min(1.0));
            room = hit(self.eye);
        }
        if let Some(room) = room {
            self.eye = core.move_towards(self.eye, (room - margin).max(room / 2.0));
            self.target = self.middle();
        }
        // From above there is no view to leave room for.
        self.target = self.target.lerp(self.middle(), (3.0 * self.lift).min(1.0));
    }
}

/// By bisection between a lift whose view is hidden and 1, whose view is clear.
fn least_clear(mut hidden: f32, is_clear: impl Fn(f32) -> bool) -> f32 {
    let mut clear = 1.0;
    for _ in 0..10 {
        let middle = hidden.midpoint(clear);
        (hidden, clear) = if is_clear(middle) { (hidden, middle) } else { (middle, clear) };
    }
    clear
}
