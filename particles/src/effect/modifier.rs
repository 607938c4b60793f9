//! The kinds of [`Modifier`]: `modifier::Wind::new(Vec3::X, 3.0).turbulence(0.5)`.

use glam::{Quat, Vec3, Vec4};

use super::{NOT_NEGATIVE, POSITIVE, Space, UNIT};
use crate::description::{Role, tagged};
use crate::logic::Graph;

tagged! {
    /// One operation on a particle. A layer's modifiers run in order, each seeing what the earlier
    /// ones wrote. The move happens just before the first contact modifier, or last if there is none.
    ///
    /// In formulas `p` is the position, `v` the velocity, `t` the emitter's time at the end of the
    /// step, and `life` age over lifetime.
    pub enum Modifier {
        /// Accelerates along -Y: `v.y -= strength·dt`.
        Gravity = "gravity" in "Forces" {
            /// The acceleration.
            strength: f32 ["m/s²"] => suggest("9.8"),
        },
        /// Slows in proportion to speed: `v -= v·min(1, coefficient·dt)`.
        Drag = "drag" in "Forces" {
            /// The share of velocity lost a second.
            coefficient: f32 ["1/s"] => within(NOT_NEGATIVE),
        },
        /// Accelerates in a fixed direction: `v += direction·strength·dt`.
        Force = "force" in "Forces" {
            /// Which way. Its length does not matter.
            direction: Vec3 => role(Role::Direction),
            /// The acceleration.
            strength: f32 ["m/s²"],
        },
        /// Accelerates in a horizontal direction that turns with time:
        /// `v.xz += (cos, sin)(speed·t)·strength·dt`.
        SwirlForce = "swirl_force" in "Forces" {
            /// How fast the direction turns.
            speed: f32 ["rad/s"],
            /// The acceleration.
            strength: f32 ["m/s²"],
        },
        /// Accelerates around a line through the emitter: `v += cross(p - emitter, axis)·strength·dt`.
        Vortex = "vortex" in "Forces" {
            /// The acceleration for each metre from the line.
            strength: f32 ["1/s²"],
            /// The line's direction. Seen from its tip, the turn is clockwise.
            axis: Vec3 = Vec3::Y => role(Role::Direction),
        },
        /// Turbulence without sources or sinks.
        CurlNoise = "curl_noise" in "Forces" {
            /// The spatial frequency.
            scale: f32 ["1/m"] => within(POSITIVE),
            /// The typical acceleration.
            strength: f32 ["m/s²"],
            /// How fast the field drifts.
            time_scale: f32 ["1/s"] = 0.0,
            /// Each has twice the frequency and half the strength of the last.
            octaves: u32 = 1 => within(1..=16),
        },
        /// Plain vector noise: cheaper than curl noise, and it has sinks.
        Noise = "noise" in "Forces" {
            /// The spatial frequency.
            scale: f32 ["1/m"] => within(POSITIVE),
            /// The typical acceleration.
            strength: f32 ["m/s²"],
            /// How fast the field drifts.
            time_scale: f32 ["1/s"] = 0.0,
        },
        /// As `force`, times `mix(1, gust, turbulence)`. The gust wanders from 0 to 2 with time.
        Wind = "wind" in "Forces" {
            /// Which way. Its length does not matter.
            direction: Vec3 => role(Role::Direction),
            /// The mean acceleration.
            strength: f32 ["m/s²"],
            /// 0 is steady; at 1 the force wanders between none and twice `strength`.
            turbulence: f32 = 0.0 => within(UNIT),
            /// Gusts a second.
            frequency: f32 ["1/s"] = 0.5 => within(NOT_NEGATIVE),
        },
        /// Pulls towards a point by `strength·max(0, 1 - distance/radius)`.
        Attractor = "attractor" in "Forces" {
            /// The point.
            position: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
            /// The acceleration next to the point.
            strength: f32 ["m/s²"],
            /// Where the pull has fallen to nothing.
            radius: f32 ["m"] => within(POSITIVE),
            /// What `position` is measured from.
            space: Space = Space::World,
        },
        /// Pushes away from a point, equally at any distance.
        RadialForce = "radial_force" in "Forces" {
            /// The point.
            center: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
            /// The acceleration. A negative one pulls.
            strength: f32 ["m/s²"],
            /// What `center` is measured from.
            space: Space = Space::World,
        },
        /// Accelerates by a sampled field, which is zero outside its box: `v += field(p)·strength·dt`.
        ForceField = "force_field" in "Forces" {
            /// The name of a `ForceGrid` in the host's `Assets`.
            grid: String as Into => role(Role::ForceGrid),
            /// Multiplies its vectors.
            strength: f32 = 1.0,
            /// What its box is measured from.
            space: Space = Space::World,
        },
        /// Clamps the speed.
        SpeedLimit = "speed_limit" in "Forces" {
            /// The greatest speed.
            max: f32 ["m/s"] => within(NOT_NEGATIVE),
        },
        /// A critically damped spring to the surface of the effect's `sdf`, which it must have. With
        /// `d = sdf(p) - offset` and the unit gradient `g`:
        /// `v -= g·(d·strength + 2·√strength·dot(v, g))·dt`.
        SdfAttractor = "sdf_attractor" in "Forces" {
            /// The acceleration for each metre of distance. To stay stable, it counts as at most
            /// `(0.7/dt)²`.
            strength: f32 ["1/s²"] => within(NOT_NEGATIVE),
            /// The distance at which particles settle.
            offset: f32 ["m"] = 0.0,
        },
        /// Sets a random size, the same all the particle's life.
        SizeRandom = "size_random" in "Looks" {
            /// The least size.
            min: f32 ["m"] => within(NOT_NEGATIVE).suggest("0.05"),
            /// The greatest size: at least `min`.
            max: f32 ["m"] => within(NOT_NEGATIVE).suggest("0.2"),
        },
        /// Sets the size, linear in `life`.
        SizeOverLifetime = "size_over_lifetime" in "Looks" {
            /// At birth.
            start: f32 ["m"] => within(NOT_NEGATIVE).suggest("0.1"),
            /// At death.
            end: f32 ["m"] => within(NOT_NEGATIVE).suggest("0"),
        },
        /// Sets the size, linear in speed between two speeds.
        SizeBySpeed = "size_by_speed" in "Looks" {
            /// The lower speed.
            speed_min: f32 ["m/s"] => within(NOT_NEGATIVE).suggest("0"),
            /// The higher speed: more than `speed_min`.
            speed_max: f32 ["m/s"] => within(NOT_NEGATIVE).suggest("5"),
            /// At the lower speed and below.
            size_min: f32 ["m"] => within(NOT_NEGATIVE).suggest("0.05"),
            /// At the higher speed and above.
            size_max: f32 ["m"] => within(NOT_NEGATIVE).suggest("0.2"),
        },
        /// Spins: `rotation += speed·dt`. After `rotation_over_lifetime`, which starts afresh in
        /// each step, it adds `speed/60`.
        RotationRate = "rotation_rate" in "Looks" {
            /// How fast.
            speed: f32 ["rad/s"],
        },
        /// Sets the rotation, linear in `life`.
        RotationOverLifetime = "rotation_over_lifetime" in "Looks" {
            /// At birth.
            start: f32 ["rad"] => suggest("0"),
            /// At death.
            end: f32 ["rad"],
        },
        /// Sets RGBA, linear in `life`.
        ColorOverLifetime = "color_over_lifetime" in "Looks" {
            /// At birth.
            start_color: Vec4 => within(NOT_NEGATIVE).role(Role::Color),
            /// At death.
            end_color: Vec4 => within(NOT_NEGATIVE).role(Role::Color).suggest("[1, 1, 1, 0]"),
        },
        /// Sets alpha, linear in `life`.
        AlphaOverLifetime = "alpha_over_lifetime" in "Looks" {
            /// At birth.
            start: f32 => within(UNIT),
            /// At death.
            end: f32 => within(UNIT).suggest("0"),
        },
        /// Inside a box, sets RGB to the position within it as 0 to 1. Outside, it is unchanged.
        ColorByPosition = "color_by_position" in "Looks" {
            /// The black corner.
            min: Vec3 ["m"] => role(Role::Position).suggest("[-1, -1, -1]"),
            /// The white corner: beyond `min` on every axis.
            max: Vec3 ["m"] => role(Role::Position).suggest("[1, 1, 1]"),
            /// What the corners are measured from.
            space: Space = Space::World,
        },
        /// Sets RGB to `normalize(abs(v))`. At rest, it is unchanged.
        ColorByVelocity = "color_by_velocity" in "Looks",
        /// Kills what leaves a box, where it leaves. That is no contact.
        Bounds = "bounds" in "Contacts" {
            /// The lower corner.
            min: Vec3 ["m"] => role(Role::Position).suggest("[-5, -5, -5]"),
            /// The upper corner: at least `min` on every axis.
            max: Vec3 ["m"] => role(Role::Position).suggest("[5, 5, 5]"),
            /// What the corners are measured from.
            space: Space = Space::World,
        },
        /// Collides with a plane that is solid on the side opposite its normal.
        PlaneCollision = "plane_collision" in "Contacts" {
            /// A point on the plane.
            center: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
            /// Points out of the solid.
            normal: Vec3 = Vec3::Y => role(Role::Direction),
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => within(UNIT),
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => within(UNIT),
            /// Ends the particle at the point of contact. Wins over `settle`.
            kill: bool = false,
            /// Holds the particle there for life, lying flat on the surface.
            settle: bool = false,
            /// What `center` is measured from.
            space: Space = Space::World,
        },
        /// Keeps particles outside a sphere.
        SphereCollision = "sphere_collision" in "Contacts" {
            /// The sphere's centre.
            center: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
            /// 0 turns the collider off.
            radius: f32 ["m"] => within(NOT_NEGATIVE),
            /// Lets the host move and resize it, with `EmitterMut::set_sphere`.
            dynamic: bool = false,
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => within(UNIT),
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => within(UNIT),
            /// Ends the particle at the point of contact. Wins over `settle`.
            kill: bool = false,
            /// Holds the particle there for life, lying flat on the surface.
            settle: bool = false,
            /// What `center` is measured from.
            space: Space = Space::World,
        },
        /// Keeps particles outside a box.
        BoxCollision = "box_collision" in "Contacts" {
            /// The box's centre.
            center: Vec3 ["m"] = Vec3::ZERO => role(Role::Position),
            /// Half its size. Three zeros turn the collider off.
            half_extents: Vec3 ["m"] => within(NOT_NEGATIVE),
            /// Turns it about X, then Y, then Z.
            rotation: Vec3 ["rad"] = Vec3::ZERO,
            /// Lets the host move, turn and resize it, with `EmitterMut::set_box`.
            dynamic: bool = false,
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => within(UNIT),
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => within(UNIT),
            /// Ends the particle at the point of contact. Wins over `settle`.
            kill: bool = false,
            /// Holds the particle there for life, lying flat on the surface.
            settle: bool = false,
            /// What `center` is measured from.
            space: Space = Space::World,
        },
        /// Keeps particles away from a line segment.
        CapsuleCollision = "capsule_collision" in "Contacts" {
            /// One end.
            start: Vec3 ["m"] => role(Role::Position),
            /// The other end.
            end: Vec3 ["m"] => role(Role::Position).suggest("[0, 1, 0]"),
            /// How far away. 0 turns the collider off.
            radius: f32 ["m"] => within(NOT_NEGATIVE),
            /// Lets the host move and resize it, with `EmitterMut::set_capsule`.
            dynamic: bool = false,
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => within(UNIT),
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => within(UNIT),
            /// Ends the particle at the point of contact. Wins over `settle`.
            kill: bool = false,
            /// Holds the particle there for life, lying flat on the surface.
            settle: bool = false,
            /// What the ends are measured from.
            space: Space = Space::World,
        },
        /// Collides with what the host's depth buffer shows. There is no contact out of its view.
        DepthCollision = "depth_collision" in "Contacts" {
            /// How far behind a surface, as the camera sees it, is taken to be solid.
            thickness: f32 ["m"] = 0.25 => within(NOT_NEGATIVE),
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => within(UNIT),
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => within(UNIT),
            /// Ends the particle at the point of contact. Wins over `settle`.
            kill: bool = false,
            /// Holds the particle there for life, lying flat on the surface.
            settle: bool = false,
        },
        /// Collides with the host's `Heightmap`, bilinear, with its slope as the normal. There is no
        /// contact outside it or on unknown cells.
        HeightmapCollision = "heightmap_collision" | "block_collision" in "Contacts" {
            /// Ends the particle at the point of contact. Wins over `settle` and `stick`.
            kill: bool = false,
            /// Holds the particle there for life, lying flat on the surface. Wins over `stick`.
            settle: bool = false,
            /// Holds the particle there for life, with its unit impact direction as its velocity.
            stick: bool = false,
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => within(UNIT),
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => within(UNIT),
        },
        /// Keeps particles where the effect's `sdf`, which it must have, is positive.
        SdfCollision = "sdf_collision" in "Contacts" {
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => within(UNIT),
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => within(UNIT),
            /// Ends the particle at the point of contact. Wins over `settle`.
            kill: bool = false,
            /// Holds the particle there for life, lying flat on the surface.
            settle: bool = false,
        },
        /// Snaps a particle to the surface of the effect's `sdf`, which it must have, at rest and
        /// for life.
        SdfStick = "sdf_stick" in "Contacts" {
            /// It sticks at this distance or less.
            threshold: f32 ["m"] = 0.0 => within(NOT_NEGATIVE),
        },
        /// Runs logic of the user's own, at its place in the list.
        Expression = "expression" in "Logic" {
            /// The logic. Equal logic in either form gives an identical shader.
            graph: Graph,
        },
    }
}

impl Modifier {
    /// Whether it has a contact counter.
    pub(crate) fn is_collider(&self) -> bool {
        self.response().is_some()
    }

    /// What a collider does to a particle that meets it.
    pub(crate) fn response(&self) -> Option<Response> {
        Some(match *self {
            Self::SdfStick(_) => Response::StickAtRest,
            Self::PlaneCollision(PlaneCollision { kill, settle, bounce, friction, .. })
            | Self::SphereCollision(SphereCollision { kill, settle, bounce, friction, .. })
            | Self::BoxCollision(BoxCollision { kill, settle, bounce, friction, .. })
            | Self::CapsuleCollision(CapsuleCollision { kill, settle, bounce, friction, .. })
            | Self::DepthCollision(DepthCollision { kill, settle, bounce, friction, .. })
            | Self::HeightmapCollision(HeightmapCollision {
                kill, settle, bounce, friction, ..
            })
            | Self::SdfCollision(SdfCollision { kill, settle, bounce, friction }) => match self {
                _ if kill => Response::Kill,
                _ if settle => Response::Settle,
                Self::HeightmapCollision(it) if it.stick => Response::Stick,
                _ => Response::Bounce { bounce, friction },
            },
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Response {
    Bounce {
        bounce: f32,
        friction: f32,
    },
    Kill,
    /// With its impact direction as its velocity.
    Stick,
    StickAtRest,
    /// With the way into the surface as its velocity.
    Settle,
}

impl BoxCollision {
    pub(crate) fn turn(&self) -> Quat {
        super::turn_by(self.rotation)
    }
}
