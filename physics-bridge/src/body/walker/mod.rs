//! How a character moves.

mod brace;
mod drive;
mod feet;
mod stairs;
mod wedge;

use glam::{DVec3, Quat, Vec3};
use rapier3d::prelude::{ColliderHandle, RigidBody};

use self::brace::Brace;
use self::feet::Floors;
use self::stairs::Stair;
use super::{Character, CharacterState, Prop, Surroundings, resting};
use crate::ground::{Column, OnImpact, Sphere, Touch};

/// How far down it finds the ground when standing still, in metres.
const STANDING_REACH: f64 = 0.03;

/// How fast the feet return to the bottom of the sphere in the air, in m/s.
const FEET_RETURN: f32 = 1.5;

/// Its controller's state.
pub(crate) struct Walker {
    pub settings: Character,
    wanted: Vec3,
    /// The direction to turn to.
    aim: Vec3,
    jump: Option<f32>,
    now: Stance,
    /// At the start of the last step.
    pub before: Stance,
    /// The normal of what it stands on.
    support: Option<Vec3>,
    /// Whether it left the ground on purpose and is still going up.
    rising: bool,
    speed: f32,
    /// Whether it stands on something other than the ground.
    on_prop: bool,
    /// The velocity of what it stands on, or last stood on. It walks and jumps relative to this.
    carried: Vec3,
    /// The kinematic collider that it stands on.
    platform: Option<ColliderHandle>,
    /// How much less it moves in this step than its velocity says, for having had to reach it.
    lag: Vec3,
    brace: Brace,
    stair: Option<Stair>,
}

#[derive(Clone, Copy)]
pub(crate) struct Stance {
    facing: Vec3,
    /// How far the feet are below the sphere's centre.
    feet_drop: f32,
}

impl Walker {
    pub fn new(settings: Character, facing: Vec3) -> Self {
        let now = Stance { facing, feet_drop: settings.radius };
        Self {
            settings,
            wanted: Vec3::ZERO,
            aim: facing,
            jump: None,
            now,
            before: now,
            support: None,
            rising: false,
            speed: 0.0,
            on_prop: false,
            carried: Vec3::ZERO,
            platform: None,
            lag: Vec3::ZERO,
            brace: Brace::default(),
            stair: None,
        }
    }

    /// Faces this way at once, and returns the centre that puts the feet there.
    pub fn place(&mut self, feet: Vec3, facing: Vec3, up: Vec3) -> Vec3 {
        *self = Self { wanted: self.wanted, ..Self::new(self.settings, facing) };
        feet + facing * self.settings.forward_offset + up * self.settings.radius
    }

    pub fn steer(&mut self, velocity: Vec3) {
        self.wanted = velocity;
    }

    pub fn face(&mut self, direction: Vec3) {
        self.aim = direction;
    }

    pub fn jump(&mut self, speed: f32) -> bool {
        self.jump = self.support.map(|_| speed);
        self.jump.is_some()
    }

    pub fn call_off_jump(&mut self) {
        (self.jump, self.rising) = (None, false);
    }

    /// Forgets how it was moving and what was carrying it.
    pub fn stop(&mut self) {
        self.call_off_jump();
        (self.carried, self.platform, self.on_prop) = (Vec3::ZERO, None, false);
        (self.brace, self.stair) = (Brace::default(), None);
    }

    /// From the sphere's centre to the vertical through the feet.
    pub fn feet_offset(&self) -> Vec3 {
        -self.now.facing * self.settings.forward_offset
    }

    /// Lets go of the ground, as when the host throws it.
    pub fn take_off(&mut self) {
        self.rising = true;
        (self.support, self.stair) = (None, None);
    }

    pub fn turn_frame(&mut self, rotation: Quat) {
        let vectors = [&mut self.wanted, &mut self.aim, &mut self.now.facing, &mut self.carried];
        for vector in vectors.into_iter().chain([&mut self.before.facing]).chain(&mut self.support)
        {
            *vector = rotation * *vector;
        }
        self.brace.turn_frame(rotation);
        self.stair = None;
    }

    /// Begins a step in which it may not move. Returns whether it has a reason to.
    pub fn begin_step(&mut self) -> bool {
        self.before = self.now;
        self.speed = 0.0;
        let turning = self.settings.turn_rate > 0.0 && self.aim.distance(self.now.facing) > 1e-3;
        self.wanted != Vec3::ZERO || self.jump.is_some() || turning
    }

    fn min_rise(&self) -> f32 {
        self.settings.max_slope.cos()
    }

    /// Where the sphere ends a step that began at `start` and that the solver has just taken.
    pub fn follow_step(
        &mut self,
        rigid: &mut RigidBody,
        start: Sphere,
        around: Surroundings,
    ) -> DVec3 {
        self.brace.observe(rigid.linvel(), around);
        let (ground, up) = (around.ground, start.up);
        let min_rise = f64::from(self.min_rise());
        // The sphere swings about the feet, so that turning leaves them where they are.
        let swing = (self.now.facing - self.before.facing) * self.settings.forward_offset;
        let swing = if swing.length() > 1e-5 { swing.as_dvec3() } else { DVec3::ZERO };
        let mut goal = rigid.translation().as_dvec3() + swing - self.lag.as_dvec3();
        // The rim of the loaded ground is a wall. Held beyond it, it could not walk back.
        if matches!(ground.footing(start.at(goal)), Column::Empty) {
            goal = start.center + up * (goal - start.center).dot(up);
            rigid.set_linvel(around.up * rigid.linvel().dot(around.up), false);
        }
        // Floors push straight up and walls straight out, so that a wall gives it no height.
        let way = |normal: DVec3| match normal.dot(up) {
            rise if rise >= min_rise => up,
            rise if rise > 0.0 => (normal - up * rise).normalize(),
            _ => normal,
        };
        let mut center = ground.sweep(start, goal, OnImpact::Slide, way);

        let is_on_riser = self
            .stair
            .is_some_and(|stair| stair.rise(center.as_vec3(), around.up) < self.min_rise());
        if self.support.is_some() && !is_on_riser {
            // Over a crest, the ground may rise by the steepest slope and then fall by it.
            let travel = (goal - start.center).reject_from_normalized(up).length();
            let reach = 2.0 * travel * f64::from(self.settings.max_slope.tan()) + STANDING_REACH;
            // Lowering knows only the ground, and would pull it through anything else.
            let lowered = (!self.on_prop).then(|| ground.lower(start.at(center), reach, min_rise));
            match lowered.flatten() {
                Some(lowered) => center = lowered,
                None => {
                    let upward = (rigid.linvel() - self.carried).dot(around.up).max(0.0);
                    rigid.set_linvel(rigid.linvel() - around.up * upward, false);
                }
            }
        }
        let stride = (center - swing - start.center).as_vec3() + self.lag;
        let pace = |velocity: Vec3| level(velocity - self.carried, around.up).length();
        self.speed = pace(stride / around.dt).min(pace(rigid.linvel()));
        self.lag = Vec3::ZERO;
        center
    }

    /// Notes what it stands on, for a character that was put in place and not stepped there.
    pub fn find_support(&mut self, touches: &[Touch], up: Vec3) {
        self.support = self.floor(touches, up);
    }

    /// Whether it stood on the ground, and now has none to stand on.
    pub fn has_lost_ground(&self, touches: &[Touch], up: Vec3) -> bool {
        self.support.is_some()
            && !self.on_prop
            && self.stair.is_none()
            && self.floor(touches, up).is_none()
    }

    fn floor(&self, touches: &[Touch], up: Vec3) -> Option<Vec3> {
        let normals = resting(touches).map(|touch| touch.normal.as_vec3());
        let floor =
            normals.clone().find(|normal| normal.dot(up) >= self.min_rise() && !self.rising);
        floor.or_else(|| self.wedge(normals, up).map(|(_, normal)| normal))
    }

    /// Finds the height of the feet. On a slope the floor there is not one radius down.
    pub fn plant_feet(
        &mut self,
        center: Vec3,
        props: &[Prop],
        around: Surroundings,
        at_once: bool,
    ) {
        let (radius, support) = (self.settings.radius, self.support.unwrap_or(around.up));
        let floors = Floors { around, props };
        let to_ground = floors.drop(&self.settings, center, self.now.facing, support);

        let most = if at_once { f32::INFINITY } else { FEET_RETURN * around.dt };
        let eased = self.now.feet_drop + (radius - self.now.feet_drop).clamp(-most, most);
        self.now.feet_drop = match to_ground {
            Some(drop) if self.support.is_some() => drop,
            Some(drop) => eased.min(drop),
            None => eased,
        };
        if at_once {
            self.before.feet_drop = self.now.feet_drop;
        }
    }

    pub fn state(&self, center: Vec3, velocity: Vec3, up: Vec3, blend: f32) -> CharacterState {
        let (before, now) = (self.before, self.now);
        let ahead = before.facing.lerp(now.facing, blend);
        let drop = before.feet_drop + (now.feet_drop - before.feet_drop) * blend;
        CharacterState {
            feet: center - ahead * self.settings.forward_offset - up * drop,
            facing: ahead.normalize_or(now.facing),
            velocity,
            speed: self.speed,
            grounded: self.support.is_some(),
            ground_normal: self.support.unwrap_or(up),
        }
    }
}

/// The part of a vector that lies in the plane of a unit normal.
fn level(vector: Vec3, normal: Vec3) -> Vec3 {
    vector - normal * vector.dot(normal)
}
