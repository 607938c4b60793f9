//! A body as the search for impacts sees it.

use glam::{DVec3, Quat, Vec3};
use rapier3d::math::Pose;
use rapier3d::pipeline::PhysicsWorld as Rapier;
use rapier3d::prelude::{Collider, ColliderHandle, RigidBody, RigidBodyHandle};

use super::path::Path;
use crate::body::{Body, Kind, Linkage, reach};

/// A body before rapier's step.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub body: RigidBodyHandle,
    pub pose: Pose,
    pub velocity: Vec3,
}

/// The sphere of a ball or a character.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub radius: f64,
    pub collider: ColliderHandle,
}

/// What an impact can do to a body.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Response {
    /// Nothing: it is fixed or kinematic.
    #[default]
    Immovable,
    /// Nothing here, but the solver can move it: it is jammed, or a link of a fixed multibody.
    SolverOnly,
    /// Its whole multibody is held back, if the other cannot be. Its limbs are rapier's to pose.
    Shifts,
    /// It stops at the impact with all that is jointed to it, if the other is no freer.
    StopsJointed,
    /// It stops at the impact, and the solver takes over in the next step.
    Stops,
    /// It is a free sphere, and bounces at once.
    Bounces,
}

#[derive(Clone, Default)]
pub(super) struct Mover {
    /// `None` stands for all colliders that have no body.
    pub body: Option<RigidBodyHandle>,
    pub path: Path,
    /// At the end of the step. Where rapier or a stop cut its path short, this is not the path's.
    pub velocity: DVec3,
    pub spin: DVec3,
    /// How fast friction spins up a sphere that slides, in radians a second squared.
    pub spin_up: DVec3,
    /// Its acceleration after a bounce.
    pub fall: DVec3,
    /// The radius of a sphere about its origin that holds all of it.
    pub reach: f32,
    /// How fast its turning moves its outline, in m/s.
    pub swing: f64,
    pub probe: Option<Probe>,
    pub response: Response,
    pub bounces_on_ground: bool,
    /// Where impacts changed its path.
    pub corners: Vec<DVec3>,
    /// Whether it has stopped against another, and turns as that does.
    pub is_riding: bool,
    /// Whether its end or its motion differs from rapier's, even if its path has no corner.
    pub is_amended: bool,
    /// When rapier's own sweep stopped it, if it is jointed. `path` goes on as if it had not.
    pub cut_short_at: Option<f64>,
}

impl Mover {
    /// With no `start`, it is taken to have stood where it is now.
    pub fn new(
        rapier: &Rapier,
        handle: RigidBodyHandle,
        ours: Option<&Body>,
        start: Option<&Start>,
        dt: f64,
    ) -> Self {
        let rigid = &rapier.bodies[handle];
        let velocity = rigid.linvel().as_dvec3();
        let mut path = start.map_or(Path::still(rigid.position()), |start| {
            let acceleration =
                steady_acceleration(rapier, start, rigid.translation(), velocity, dt);
            Path::between(&start.pose, rigid.position(), acceleration, dt)
        });
        let probe = ours.filter(|_| rigid.is_dynamic()).and_then(|body| {
            let collider = body.collider.filter(|&sphere| rapier.colliders.contains(sphere))?;
            Some(Probe { radius: body.radius.into(), collider })
        });
        let response = match ours.map_or_else(|| Linkage::of(rapier, handle), |body| body.linkage) {
            _ if !rigid.is_dynamic() => Response::Immovable,
            Linkage::Root | Linkage::Link if is_free_multibody(rapier, handle) => Response::Shifts,
            Linkage::Root | Linkage::Link => Response::SolverOnly,
            Linkage::Jointed => Response::StopsJointed,
            Linkage::Free if probe.is_some() => Response::Bounces,
            Linkage::Free => Response::Stops,
        };
        let is_jointed = matches!(response, Response::Shifts | Response::StopsJointed);
        let cut_short_at = start.filter(|_| is_jointed).and_then(|s| cut_short_at(s, rigid, dt));
        if cut_short_at.is_some() {
            path = Path { velocity, acceleration: DVec3::ZERO, spin: rigid.angvel(), ..path };
        }
        let gravity = (rapier.gravity * rigid.gravity_scale()).as_dvec3();
        let reach = if rigid.is_fixed() { 0.0 } else { reach(rapier, handle) };
        let round =
            matches!(rigid.colliders(), &[only] if is_centred_ball(&rapier.colliders[only]));
        Self {
            body: Some(handle),
            path,
            velocity,
            spin: rigid.angvel().as_dvec3(),
            spin_up: match ours {
                Some(body) if response == Response::Bounces && path.acceleration != DVec3::ZERO => {
                    (rigid.angvel() - body.motion.angular).as_dvec3() / dt
                }
                _ => DVec3::ZERO,
            },
            // Drag is left out, since a bounce turns it round.
            fall: match ours {
                Some(body) if body.is_airborne() => gravity,
                _ => path.acceleration.clamp_length_max(gravity.length()),
            },
            reach,
            swing: if round { 0.0 } else { f64::from(path.spin.length() * reach) },
            probe,
            response,
            bounces_on_ground: response == Response::Bounces
                && ours.is_some_and(|body| matches!(body.kind, Kind::Ball(_))),
            corners: Vec::new(),
            is_riding: false,
            is_amended: false,
            cut_short_at,
        }
    }

    pub fn is_sphere(&self) -> bool {
        self.probe.is_some()
    }

    /// Its velocity as an impulse meets it.
    pub fn velocity_at(&self, time: f64, end: f64) -> DVec3 {
        self.velocity - self.path.acceleration * (end - time)
    }

    /// Starts a new path from where it is at `time`.
    pub fn divert(&mut self, time: f64, velocity: DVec3, acceleration: DVec3) {
        let from = self.path.position(time);
        self.corners.push(from);
        self.path = Path { start: time, from, velocity, acceleration, ..self.path };
    }

    /// From `time` until `end` it moves as if it were fixed to what takes the path of `carrier`.
    pub fn ride(&mut self, carrier: &Path, time: f64, end: f64) {
        let (from, left) = (self.path.position(time), end - time);
        let turn = |seconds: f64| Quat::from_scaled_axis(carrier.spin * seconds as f32);
        let to = carrier.position(end) + turn(left).as_dquat() * (from - carrier.position(time));
        let velocity = carrier.velocity_at(from, time);
        let bend = 2.0 * (to - from - velocity * left) / (left * left);
        self.divert(time, velocity, if left > 0.01 * end { bend } else { DVec3::ZERO });
        (self.path.rotation, self.path.spin) =
            (turn(-time) * self.path.rotation(time), carrier.spin);
        self.swing = f64::from(carrier.spin.length() * self.reach);
        self.is_riding = true;
    }
}

fn is_centred_ball(collider: &Collider) -> bool {
    let offset = collider.position_wrt_parent().map(|pose| pose.translation);
    collider.shape().as_ball().is_some() && offset == Some(Vec3::ZERO)
}

fn is_free_multibody(rapier: &Rapier, link: RigidBodyHandle) -> bool {
    let joints = &rapier.multibody_joints;
    let multibody = joints.rigid_body_link(link).and_then(|id| joints.get_multibody(id.multibody));
    multibody.is_some_and(|all| rapier.bodies[all.root().rigid_body_handle()].is_dynamic())
}

/// Rapier's sweep leaves no record but this: a fast body that kept its course, and fell short.
fn cut_short_at(start: &Start, rigid: &RigidBody, dt: f64) -> Option<f64> {
    let (before, after) = (start.velocity.as_dvec3(), rigid.linvel().as_dvec3());
    let travel = rigid.translation().as_dvec3() - start.pose.translation.as_dvec3();
    let time = |velocity: DVec3| travel.dot(velocity) / velocity.length_squared();
    let kept_course = before.distance(after) < 0.25 * after.length();
    let fell_short = time(before).max(time(after)) < 0.98 * dt;
    (rigid.is_ccd_active() && kept_course && fell_short).then(|| time(after).max(0.0))
}

/// The acceleration that explains a step's move, or zero if the solver gave it a jolt.
fn steady_acceleration(
    rapier: &Rapier,
    start: &Start,
    end: Vec3,
    velocity: DVec3,
    dt: f64,
) -> DVec3 {
    let change = velocity - start.velocity.as_dvec3();
    let mean = (end.as_dvec3() - start.pose.translation.as_dvec3()) / dt;
    let rounding = f64::from(4.0 * f32::EPSILON * end.length()) / dt;
    // A change of the size that falling or friction makes is no jolt, even if it ends midway.
    let is_gentle = change.length() < 2.0 * f64::from(rapier.gravity.length()) * dt;
    // Rapier's integration leads the true mean by an eighth of the change, at the default rate.
    let steady =
        is_gentle || mean.distance(velocity - change / 2.0) <= 0.15 * change.length() + rounding;
    if steady { change / dt } else { DVec3::ZERO }
}
