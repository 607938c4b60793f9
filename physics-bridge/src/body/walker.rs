//! How a character moves.

use glam::{DVec3, Quat, Vec3};
use rapier3d::prelude::RigidBody;

use super::{Character, CharacterState, Load, Prop, Surroundings, resting};
use crate::ground::{Column, Sphere, Touch};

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
    before: Stance,
    /// The normal of what it stands on.
    support: Option<Vec3>,
    /// Whether it left the ground on purpose and is still going up.
    rising: bool,
    speed: f32,
    /// Whether it stands on something other than the ground.
    on_prop: bool,
}

#[derive(Clone, Copy)]
struct Stance {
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

    /// Lets go of the ground, as when the host throws it.
    pub fn take_off(&mut self) {
        self.rising = true;
        self.support = None;
    }

    pub fn turn_frame(&mut self, rotation: Quat) {
        let vectors = [&mut self.wanted, &mut self.aim, &mut self.now.facing];
        for vector in vectors.into_iter().chain([&mut self.before.facing]).chain(&mut self.support)
        {
            *vector = rotation * *vector;
        }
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

    /// Sets the velocity for the coming step, from what it touches.
    pub fn drive(
        &mut self,
        rigid: &mut RigidBody,
        touches: &[Touch],
        props: &[Prop],
        around: Surroundings,
    ) -> Load {
        let Surroundings { up, dt, .. } = around;
        let wanted = level(self.wanted, up);
        self.turn(wanted, around);

        let mut climb = rigid.linvel().dot(up);
        self.rising &= climb > 0.0;
        let min_rise = self.min_rise();
        self.on_prop = props.iter().any(|prop| self.is_floor(prop.normal, up));
        let floors = resting(touches)
            .map(|touch| (touch.normal.as_vec3(), touch.on_face))
            .chain(props.iter().map(|prop| (prop.normal, true)))
            .filter(|&(normal, _)| self.is_floor(normal, up));
        let walls = touches
            .iter()
            .map(|touch| touch.normal.as_vec3())
            .chain(props.iter().filter(|prop| !prop.kind.is_dynamic()).map(|prop| prop.normal))
            .filter(|normal| (-0.1..min_rise).contains(&normal.dot(up)))
            .map(|normal| level(normal, up).normalize_or_zero());

        let across = level(rigid.linvel(), up);
        let towards = |rate: f32| (wanted - across).clamp_length_max(rate * dt);
        // Pressing into a cliff must neither climb it nor slow a slide down it.
        let change = match floors.clone().next() {
            Some(_) => towards(self.settings.acceleration),
            None if wanted == Vec3::ZERO => Vec3::ZERO,
            None => along_walls(towards(self.settings.air_acceleration), walls.clone()),
        };
        let across = along_walls(across + change, walls);

        // In a hollow, the floor that rises fastest ahead is the one to follow.
        let rise = |normal: Vec3| -across.dot(normal) / normal.dot(up);
        let floor = floors.max_by(|a, b| rise(a.0).total_cmp(&rise(b.0)));
        self.support = floor.map(|(normal, _)| normal);
        let mut load = Load::default();
        if let Some(speed) = self.jump.take() {
            climb = speed;
            self.take_off();
        } else if let Some((normal, on_face)) = floor {
            // Following the curve around a brink would fling it downwards.
            climb = if on_face { rise(normal) } else { rise(normal).max(0.0) };
            // Only the part of gravity that presses on the slope is left, so it cannot creep.
            load.force = -level(around.gravity, normal) * self.settings.mass;
        }
        let velocity = across + up * climb;
        rigid.set_linvel(velocity, false);
        // Looking a step ahead stops the nose at another body's surface, not inside it.
        let speed = across.length();
        rigid.set_soft_ccd_prediction(if speed > 1.0 { velocity.length() * dt } else { 0.0 });
        load
    }

    fn turn(&mut self, wanted: Vec3, around: Surroundings) {
        let up = around.up;
        let facing = level(self.now.facing, up).normalize_or(up.any_orthonormal_vector());
        self.aim = wanted.try_normalize().unwrap_or(level(self.aim, up).normalize_or(facing));
        let angle = facing.cross(self.aim).dot(up).atan2(facing.dot(self.aim));
        let most = self.settings.turn_rate * around.dt;
        self.now.facing = Quat::from_axis_angle(up, angle.clamp(-most, most)) * facing;
    }

    /// Where the sphere ends a step that began at `start` and that the solver has just taken.
    pub fn follow_step(
        &mut self,
        rigid: &mut RigidBody,
        start: Sphere,
        around: Surroundings,
    ) -> DVec3 {
        let (ground, up) = (around.ground, start.up);
        let min_rise = f64::from(self.min_rise());
        // The sphere swings about the feet, so that turning leaves them where they are.
        let swing = (self.now.facing - self.before.facing) * self.settings.forward_offset;
        let swing = if swing.length() > 1e-5 { swing.as_dvec3() } else { DVec3::ZERO };
        let mut goal = rigid.translation().as_dvec3() + swing;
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
        let mut center = ground.sweep(start, goal, way);

        if self.support.is_some() {
            // Over a crest, the ground may rise by the steepest slope and then fall by it.
            let travel = (goal - start.center).reject_from_normalized(up).length();
            let reach = 2.0 * travel * f64::from(self.settings.max_slope.tan()) + STANDING_REACH;
            // Lowering knows only the ground, and would pull it through anything else.
            let lowered = (!self.on_prop).then(|| ground.lower(start.at(center), reach, min_rise));
            match lowered.flatten() {
                Some(lowered) => center = lowered,
                None => {
                    let upward = rigid.linvel().dot(around.up).max(0.0);
                    rigid.set_linvel(rigid.linvel() - around.up * upward, false);
                }
            }
        }
        let moved = (center - swing - start.center).reject_from_normalized(up).length() as f32;
        self.speed = (moved / around.dt).min(level(rigid.linvel(), around.up).length());
        center
    }

    /// Notes what it stands on, for a character that was put in place and not stepped there.
    pub fn find_support(&mut self, touches: &[Touch], up: Vec3) {
        self.support = self.floor(touches, up);
    }

    /// Whether it stood on the ground, and now has none to stand on.
    pub fn has_lost_ground(&self, touches: &[Touch], up: Vec3) -> bool {
        self.support.is_some() && !self.on_prop && self.floor(touches, up).is_none()
    }

    fn floor(&self, touches: &[Touch], up: Vec3) -> Option<Vec3> {
        resting(touches).map(|touch| touch.normal.as_vec3()).find(|&n| self.is_floor(n, up))
    }

    fn is_floor(&self, normal: Vec3, up: Vec3) -> bool {
        normal.dot(up) >= self.min_rise() && !self.rising
    }

    /// Finds the height of the feet. On a slope the ground there is not one radius down.
    pub fn plant_feet(&mut self, center: Vec3, around: Surroundings, at_once: bool) {
        let Character { radius, forward_offset, max_slope, .. } = self.settings;
        let above_feet = center - self.now.facing * forward_offset;
        let reach = radius / max_slope.cos() + forward_offset * max_slope.tan();
        let from = (above_feet + around.up * reach).as_dvec3();
        let ground = around.ground.cast_ray(from, -around.up.as_dvec3(), 2.0 * reach + 0.05);
        let to_ground = ground.map(|hit| hit.distance - reach);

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

/// Takes from a horizontal vector whatever goes into a wall. In a corner nothing is left.
fn along_walls(mut vector: Vec3, walls: impl Iterator<Item = Vec3> + Clone) -> Vec3 {
    for wall in walls.clone() {
        vector -= wall * vector.dot(wall).min(0.0);
    }
    if walls.into_iter().any(|wall| vector.dot(wall) < -1e-3) { Vec3::ZERO } else { vector }
}
