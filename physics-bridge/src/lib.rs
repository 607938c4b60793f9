//! Rapier physics on ground that streams in and out.
//!
//! A [`PhysicsWorld`] keeps balls, characters and vehicles on top of triangle meshes that arrive, change and
//! leave while it runs. A body that new ground buries is lifted onto it, and one with no ground
//! waits for some.
//!
//! ```
//! use physics_bridge::glam::{DAffine3, Vec3};
//! use physics_bridge::{Ball, GroundBuilder, GroundMesh, PhysicsWorld, Settings};
//!
//! let mut world = PhysicsWorld::new(Settings::default())?;
//! let ball = world.add_ball(Ball::new(0.5, 2.0), Vec3::new(0.0, 3.0, 0.0))?;
//!
//! let builder = GroundBuilder::new(1)?;
//! let pending = builder.build(|| {
//!     let corners = [[-50.0, 0.0, -50.0], [0.0, 0.0, 50.0], [50.0, 0.0, -50.0]];
//!     GroundMesh::new(corners.map(Vec3::from).to_vec(), vec![[0, 1, 2]])
//! });
//! // A game calls `pending.poll()` once a frame instead. Until then the ball hangs in the air.
//! world.add_ground(&pending.wait()?, DAffine3::IDENTITY)?;
//!
//! for _ in 0..300 {
//!     world.advance(1.0 / 60.0)?;
//! }
//! assert!((world.pose(ball)?.translation.y - 0.5).abs() < 0.01);
//! # Ok::<(), physics_bridge::Error>(())
//! ```

#![warn(missing_debug_implementations)]

mod body;
mod camera;
mod clock;
mod error;
mod events;
mod ground;
mod impact;
mod limits;
mod parking;
mod settings;
mod solver;
mod volume;
mod world;
mod world_id;

pub use body::{
    Activity, Ball, BodyHandle, BodyState, Character, CharacterState, Vehicle, VehicleState, Wheel,
    WheelContact, WheelState,
};
pub use camera::{FollowCamera, Framing, Orbit, Subject, bearing, direction};
pub use error::Error;
pub use events::{ContactEvent, ContactPhase, Touched};
pub use glam;
pub use ground::{GroundBuilder, GroundHandle, GroundMesh, GroundShape, PendingGround, RayHit};
pub use parking::Parking;
pub use rapier3d;
pub use rapier3d::math::Pose;
pub use settings::Settings;
pub use volume::Volume;
pub use world::{Crossing, ObstaclesHandle, PhysicsWorld, SensorEvent, SensorHandle};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
