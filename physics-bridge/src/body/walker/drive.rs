//! Choosing a character's velocity for a step, from what it touches and where it is steered.

use glam::{Quat, Vec3};
use rapier3d::prelude::RigidBody;

use super::wedge::Wedge;
use super::{Walker, level};
use crate::body::{Character, Load, Prop, Surroundings, resting};
use crate::ground::Touch;

/// It has stopped going up at less than this, in m/s, which allows for a platform's rounding.
const RISING_SPEED: f32 = 0.01;

/// What it stands on.
#[derive(Clone, Copy)]
struct Floor<'a> {
    normal: Vec3,
    /// Whether that is a face, and not an edge or a vertex.
    on_face: bool,
    /// `None` for the ground.
    prop: Option<&'a Prop>,
}

impl Walker {
    /// Sets the velocity for the coming step, from what it touches.
    pub fn drive(
        &mut self,
        rigid: &mut RigidBody,
        touches: &[Touch],
        props: &[Prop],
        is_jointed: bool,
        around: Surroundings,
    ) -> Load {
        let Surroundings { up, dt, .. } = around;
        let wanted = level(self.wanted, up);
        let was_climbing = self.stair.is_some();
        if let Some(velocity) = self.climb(rigid.translation(), touches, props, around) {
            self.turn(wanted, around);
            self.brace.expect(None);
            rigid.set_linvel(self.carried + velocity, false);
            return Load { force: -around.gravity * self.settings.mass, ..Load::default() };
        }
        if was_climbing {
            rigid.set_linvel(self.carried + wanted, false);
        }
        self.rising &= (rigid.linvel() - self.carried).dot(up) > RISING_SPEED;
        let min_rise = self.min_rise();
        let rising = self.rising;
        let ground = resting(touches).map(|touch| Floor {
            normal: touch.normal.as_vec3(),
            on_face: touch.on_face,
            prop: None,
        });
        let contacts = ground.chain(props.iter().map(|prop| Floor {
            normal: prop.normal,
            on_face: true,
            prop: Some(prop),
        }));
        let floors = contacts.clone().filter(|floor| floor.normal.dot(up) >= min_rise && !rising);
        let on_floor = floors.clone().next().is_some();
        let wedge = (!on_floor).then(|| self.wedge(contacts.clone().map(|c| c.normal), up));
        let wedge = wedge.flatten();
        let bearers = contacts.filter(|contact| match wedge {
            Some(_) => contact.normal.dot(up) > 0.0,
            None => contact.normal.dot(up) >= min_rise && !rising,
        });
        let own = self.ride(rigid.linvel(), bearers, around);
        self.turn(wanted, around);

        let walls = touches
            .iter()
            .map(|touch| touch.normal.as_vec3())
            .chain(props.iter().filter(|prop| !prop.kind.is_dynamic()).map(|prop| prop.normal))
            .filter(|normal| (-0.1..min_rise).contains(&normal.dot(up)))
            .map(|normal| level(normal, up).normalize_or_zero());
        let before = level(own, up);
        let standing = on_floor || wedge.is_some();
        let has_grip = standing && self.jump.is_none();
        let Character { mass, acceleration, air_acceleration, .. } = self.settings;
        let rate = if has_grip { acceleration } else { air_acceleration };
        let blown = level(rigid.user_force(), up) / mass;
        let in_the_way = props.iter().filter(|prop| prop.normal.dot(up) < min_rise);
        let resisted = match is_jointed {
            true => self.brace.against_joints(),
            false => self.brace.against_props(in_the_way, wanted + self.carried, mass, around),
        };
        let braced = match has_grip {
            true => (along_walls(resisted, walls.clone()) - blown).clamp_length_max(rate),
            false => Vec3::ZERO,
        };
        // Bracing and changing pace draw on the same strength.
        let change = (wanted - before + braced * dt).clamp_length_max(rate * dt) - braced * dt;
        // Pressing into a cliff must neither climb it nor slow a slide down it.
        let change = match has_grip {
            true => change,
            false if wanted == Vec3::ZERO => Vec3::ZERO,
            false => along_walls(change, walls.clone()),
        };
        let rise = |across: Vec3, normal: Vec3| -across.dot(normal) / normal.dot(up);
        let (across, floor) = match &wedge {
            Some((wedge, normal)) => {
                let way = wedge.walk(before + change, wanted);
                let (across, normal) = way.unwrap_or((Vec3::ZERO, *normal));
                (across, Some(Floor { normal, on_face: true, prop: None }))
            }
            None => {
                let across = along_walls(before + change, walls.clone());
                // In a hollow, the floor that rises fastest ahead is the one to follow.
                let rise = |floor: &Floor| rise(across, floor.normal);
                (across, floors.max_by(|a, b| rise(a).total_cmp(&rise(b))))
            }
        };
        // Against a wall or a ball, the change goes into pushing and not into speed.
        let free = walls.count() == 0 && props.iter().all(|prop| prop.normal.dot(up) >= min_rise);
        self.lag =
            if free && rate > 0.0 { change * change.length() / (2.0 * rate) } else { Vec3::ZERO };

        self.support = floor.map(|floor| floor.normal);
        let mut climb = own.dot(up);
        let mut load = Load::default();
        if let Some(speed) = self.jump.take() {
            climb = speed;
            self.take_off();
        } else if let Some(Floor { normal, on_face, .. }) = floor {
            // Following the curve around a brink would fling it downwards.
            climb = if on_face { rise(across, normal) } else { rise(across, normal).max(0.0) };
            self.lag += up * rise(self.lag, normal);
            // Only the part of gravity that presses on the slope is left, so it cannot creep.
            load.force = -level(around.gravity, normal) * mass;
        }
        let velocity = self.carried + across + up * climb;
        rigid.set_linvel(velocity, false);
        load.force += braced * mass;
        self.brace.expect(has_grip.then_some(velocity + (braced + blown) * dt));
        // Looking a step ahead stops the nose at another body's surface, not inside it.
        let looks_ahead = across.length() > 1.0 && self.carried == Vec3::ZERO;
        rigid.set_soft_ccd_prediction(if looks_ahead { velocity.length() * dt } else { 0.0 });
        load
    }

    /// The steep faces that hold it up together, and the normal of the floor that they amount to.
    pub(super) fn wedge(
        &self,
        normals: impl Iterator<Item = Vec3>,
        up: Vec3,
    ) -> Option<(Wedge, Vec3)> {
        let wedge = Wedge { normals: normals.collect(), up, min_rise: self.min_rise() };
        wedge.floor().filter(|_| !self.rising).map(|normal| (wedge, normal))
    }

    /// Takes on the motion of what bears it, and returns its own velocity relative to that.
    fn ride<'a>(
        &mut self,
        velocity: Vec3,
        bearers: impl Iterator<Item = Floor<'a>> + Clone,
        around: Surroundings,
    ) -> Vec3 {
        let props = bearers.clone().filter_map(|floor| floor.prop);
        let (was_carried, was_on) = (self.carried, self.platform);
        self.on_prop = props.clone().next().is_some();
        self.platform = props.clone().find(|prop| prop.kind.is_kinematic()).map(|p| p.collider);
        let count = bearers.count() as f32;
        if count > 0.0 {
            self.carried = props.clone().map(|prop| prop.motion.linear).sum::<Vec3>() / count;
            let yaw = props.map(|prop| prop.motion.angular.dot(around.up)).sum::<f32>() / count;
            let turn = Quat::from_axis_angle(around.up, yaw * around.dt);
            (self.now.facing, self.aim) = (turn * self.now.facing, turn * self.aim);
        }
        // A host that moves its platform once a frame, not once a step, moves it in jerks.
        velocity
            - if self.platform.is_some() && self.platform == was_on {
                was_carried
            } else {
                self.carried
            }
    }

    fn turn(&mut self, wanted: Vec3, around: Surroundings) {
        let up = around.up;
        let facing = level(self.now.facing, up).normalize_or(up.any_orthonormal_vector());
        self.aim = wanted.try_normalize().unwrap_or(level(self.aim, up).normalize_or(facing));
        let angle = facing.cross(self.aim).dot(up).atan2(facing.dot(self.aim));
        let most = self.settings.turn_rate * around.dt;
        self.now.facing = Quat::from_axis_angle(up, angle.clamp(-most, most)) * facing;
    }
}

/// Takes from a horizontal vector whatever goes into a wall. In a corner nothing is left.
fn along_walls(mut vector: Vec3, walls: impl Iterator<Item = Vec3> + Clone) -> Vec3 {
    for wall in walls.clone() {
        vector -= wall * vector.dot(wall).min(0.0);
    }
    if walls.into_iter().any(|wall| vector.dot(wall) < -1e-3) { Vec3::ZERO } else { vector }
}
