//! The kinds of [`Modifier`]: `modifier::Wind::new(Vec3::X, 3.0).turbulence(0.5)`.

use glam::{Vec3, Vec4};

use super::{NOT_NEGATIVE, POSITIVE, Space, UNIT};
use crate::json::tagged;
use crate::logic::Graph;

tagged! {
    /// One operation on a particle. A layer's modifiers run in order, each seeing what the earlier
    /// ones wrote. The move happens just before the first contact modifier, or last if there is none.
    pub enum Modifier {
        /// Accelerates along -Y.
        Gravity = "gravity" {
            /// In m/s².
            strength: f32,
        },
        /// Slows in proportion to speed.
        Drag = "drag" {
            /// The share of velocity lost a second.
            coefficient: f32 => NOT_NEGATIVE,
        },
        /// Accelerates in a fixed direction.
        Force = "force" {
            /// Of any length but zero.
            direction: Vec3,
            /// In m/s².
            strength: f32,
        },
        /// Accelerates in a horizontal direction that turns with time.
        SwirlForce = "swirl_force" {
            /// Radians a second.
            speed: f32,
            /// In m/s².
            strength: f32,
        },
        /// Accelerates around the vertical line through the emitter.
        Vortex = "vortex" {
            /// In m/s² for each metre from the line.
            strength: f32,
        },
        /// Turbulence without sources or sinks.
        CurlNoise = "curl_noise" {
            /// Spatial frequency, per metre.
            scale: f32 => POSITIVE,
            /// In m/s².
            strength: f32,
            /// How fast the field drifts.
            time_scale: f32 = 0.0,
            /// Each has twice the frequency and half the strength of the last.
            octaves: u32 = 1 => 1..=16,
        },
        /// Plain vector noise: cheaper than curl noise, and it has sinks.
        Noise = "noise" {
            /// Spatial frequency, per metre.
            scale: f32 => POSITIVE,
            /// In m/s².
            strength: f32,
            /// How fast the field drifts.
            time_scale: f32 = 0.0,
        },
        /// A force that comes in gusts.
        Wind = "wind" {
            /// Of any length but zero.
            direction: Vec3,
            /// In m/s².
            strength: f32,
            /// 0 is steady; at 1 the force wanders between none and twice `strength`.
            turbulence: f32 = 0.0 => UNIT,
            /// Gusts a second.
            frequency: f32 = 0.5 => NOT_NEGATIVE,
        },
        /// Pulls towards a point, less with distance.
        Attractor = "attractor" {
            /// The point.
            position: Vec3 = Vec3::ZERO,
            /// In m/s², next to the point.
            strength: f32,
            /// Where the pull has fallen to nothing.
            radius: f32 => POSITIVE,
            /// Of `position`.
            space: Space = Space::World,
        },
        /// Pushes away from a point, equally at any distance.
        RadialForce = "radial_force" {
            /// The point.
            center: Vec3 = Vec3::ZERO,
            /// In m/s². A negative one pulls.
            strength: f32,
            /// Of `center`.
            space: Space = Space::World,
        },
        /// Clamps the speed.
        SpeedLimit = "speed_limit" {
            /// In m/s.
            max: f32 => NOT_NEGATIVE,
        },
        /// A critically damped spring to the surface of the effect's distance field.
        SdfAttractor = "sdf_attractor" {
            /// In m/s² for each metre of distance.
            strength: f32 => NOT_NEGATIVE,
            /// The distance at which particles settle.
            offset: f32 = 0.0,
        },
        /// Sets a random size, the same all the particle's life.
        SizeRandom = "size_random" {
            /// The least size.
            min: f32 => NOT_NEGATIVE,
            /// The greatest size.
            max: f32 => NOT_NEGATIVE,
        },
        /// Sets the size, linear in age.
        SizeOverLifetime = "size_over_lifetime" {
            /// At birth.
            start: f32 => NOT_NEGATIVE,
            /// At death.
            end: f32 => NOT_NEGATIVE,
        },
        /// Sets the size, linear in speed between two speeds.
        SizeBySpeed = "size_by_speed" {
            /// The lower speed.
            speed_min: f32 => NOT_NEGATIVE,
            /// The higher speed.
            speed_max: f32 => NOT_NEGATIVE,
            /// At the lower speed and below.
            size_min: f32 => NOT_NEGATIVE,
            /// At the higher speed and above.
            size_max: f32 => NOT_NEGATIVE,
        },
        /// Spins.
        RotationRate = "rotation_rate" {
            /// Radians a second.
            speed: f32,
        },
        /// Sets the rotation, linear in age.
        RotationOverLifetime = "rotation_over_lifetime" {
            /// At birth.
            start: f32,
            /// At death.
            end: f32,
        },
        /// Sets RGBA, linear in age.
        ColorOverLifetime = "color_over_lifetime" {
            /// At birth.
            start_color: Vec4 => NOT_NEGATIVE,
            /// At death.
            end_color: Vec4 => NOT_NEGATIVE,
        },
        /// Sets alpha, linear in age.
        AlphaOverLifetime = "alpha_over_lifetime" {
            /// At birth.
            start: f32 => UNIT,
            /// At death.
            end: f32 => UNIT,
        },
        /// Inside a box, sets RGB to the position within it as 0 to 1.
        ColorByPosition = "color_by_position" {
            /// The black corner.
            min: Vec3,
            /// The white corner.
            max: Vec3,
            /// Of both corners.
            space: Space = Space::World,
        },
        /// Sets RGB to the normalised absolute velocity, unless at rest.
        ColorByVelocity = "color_by_velocity",
        /// Kills what leaves a box, where it leaves. That is no contact.
        Bounds = "bounds" {
            /// The lower corner.
            min: Vec3,
            /// The upper corner.
            max: Vec3,
            /// Of both corners.
            space: Space = Space::World,
        },
        /// Collides with a plane that is solid on the side opposite its normal.
        PlaneCollision = "plane_collision" {
            /// A point on the plane.
            center: Vec3 = Vec3::ZERO,
            /// Of any length but zero.
            normal: Vec3 = Vec3::Y,
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => UNIT,
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => UNIT,
            /// Ends the particle at the point of contact.
            kill: bool = false,
            /// Of `center`.
            space: Space = Space::World,
        },
        /// Keeps particles outside a sphere.
        SphereCollision = "sphere_collision" {
            /// The sphere's centre.
            center: Vec3 = Vec3::ZERO,
            /// 0 turns the collider off.
            radius: f32 => NOT_NEGATIVE,
            /// Lets the host move and resize it with [`EmitterMut::set_sphere`](crate::EmitterMut::set_sphere).
            dynamic: bool = false,
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => UNIT,
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => UNIT,
            /// Ends the particle at the point of contact.
            kill: bool = false,
            /// Of `center`.
            space: Space = Space::World,
        },
        /// Collides with the host's [`Heightmap`](crate::Heightmap).
        HeightmapCollision = "heightmap_collision" | "block_collision" {
            /// Ends the particle at the point of contact. Wins over `stick`.
            kill: bool = false,
            /// Holds the particle there for life, with its unit impact direction as its velocity.
            stick: bool = false,
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => UNIT,
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => UNIT,
        },
        /// Keeps particles where the effect's distance field is positive.
        SdfCollision = "sdf_collision" {
            /// The share of inward speed that is reflected.
            bounce: f32 = 0.0 => UNIT,
            /// The share of tangential speed that is lost in an impact, and in each 1/60 s of a slide.
            friction: f32 = 0.0 => UNIT,
            /// Ends the particle at the point of contact.
            kill: bool = false,
        },
        /// Snaps a particle near the distance field's surface to it, at rest and for life.
        SdfStick = "sdf_stick" {
            /// How near.
            threshold: f32 = 0.0 => NOT_NEGATIVE,
        },
        /// Runs logic of the user's own.
        Expression = "expression" {
            /// The logic.
            graph: Graph,
        },
    }
}

impl Modifier {
    /// Whether it has a contact counter.
    pub(crate) fn is_collider(&self) -> bool {
        matches!(
            self,
            Self::PlaneCollision(_)
                | Self::SphereCollision(_)
                | Self::HeightmapCollision(_)
                | Self::SdfCollision(_)
                | Self::SdfStick(_)
        )
    }
}
