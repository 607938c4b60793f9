//! A body as the search for impacts sees it.

use glam::{DVec3, Vec3};
use rapier3d::math::Pose;
use rapier3d::pipeline::PhysicsWorld as Rapier;
use rapier3d::prelude::{ColliderHandle, RigidBodyHandle};

use super::path::Path;
use crate::body::{Body, Kind, Linkage, reach};

/// A body before rapier's step.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub body: RigidBodyHandle,
    pub pose: Pose,
    pub velocity: Vec3,
}

/// The sphere about a body's origin with which it meets other shapes.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    pub radius: f64,
    pub collider: ColliderHandle,
    /// Whether the collider is this sphere, and does not merely hold it.
    pub exact: bool,
}

/// What an impact can do to a body.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Response {
    /// Nothing: it is fixed or kinematic.
    #[default]
    Immovable,
    /// Nothing here, but the solver can move it: it is a link of a multibody.
    SolverOnly,
    /// It stops at the impact, if the other cannot, since that strains its joints.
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
        let path = start.map_or(Path::still(rigid.position()), |start| {
            let acceleration = steady_acceleration(start, rigid.translation(), velocity, dt);
            Path::between(&start.pose, rigid.position(), acceleration, dt)
        });
        let probe = ours.filter(|_| rigid.is_dynamic()).and_then(|body| {
            let solid = rigid.colliders().iter().find(|&&c| !rapier.colliders[c].is_sensor());
            let sphere = body.collider.filter(|&sphere| rapier.colliders.contains(sphere));
            let (radius, exact) = (body.radius.into(), sphere.is_some());
            Some(Probe { radius, collider: sphere.or(solid.copied())?, exact })
        });
        let is_sphere = probe.is_some_and(|probe| probe.exact);
        let response = match ours.map_or_else(|| Linkage::of(rapier, handle), |body| body.linkage) {
            _ if !rigid.is_dynamic() => Response::Immovable,
            Linkage::Root | Linkage::Link => Response::SolverOnly,
            Linkage::Jointed => Response::StopsJointed,
            Linkage::Free if is_sphere => Response::Bounces,
            Linkage::Free => Response::Stops,
        };
        let gravity = (rapier.gravity * rigid.gravity_scale()).as_dvec3();
        let reach = if rigid.is_fixed() { 0.0 } else { reach(rapier, handle) };
        let round = is_sphere && rigid.colliders().len() == 1;
        Self {
            body: Some(handle),
            path,
            velocity,
            spin: rigid.angvel().as_dvec3(),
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
        }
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
}

/// The acceleration that explains a step's move, or zero if the solver gave it a jolt.
fn steady_acceleration(start: &Start, end: Vec3, velocity: DVec3, dt: f64) -> DVec3 {
    let change = velocity - start.velocity.as_dvec3();
    let mean = (end.as_dvec3() - start.pose.translation.as_dvec3()) / dt;
    let rounding = f64::from(4.0 * f32::EPSILON * end.length()) / dt;
    // Rapier's integration leads the true mean by up to an eighth of the change.
    let steady = mean.distance(velocity - change / 2.0) <= 0.15 * change.length() + rounding;
    if steady { change / dt } else { DVec3::ZERO }
}
