//! The crate's error, and the checks on input that raise it.

use std::fmt::Debug;

use glam::{DAffine3, DMat3, DQuat, Vec3};
use rapier3d::prelude::RigidBodyHandle;

use crate::{BodyHandle, GroundHandle, ObstaclesHandle, SensorHandle};

/// Why a call was refused. A refused call changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument or a setting is out of range.
    #[error("{name} must be {expected}, but is {found}")]
    #[non_exhaustive]
    InvalidValue {
        /// The argument or field.
        name: &'static str,
        /// What it has to be.
        expected: String,
        /// What it was.
        found: String,
    },
    /// A mesh or a world would be larger than this crate takes.
    #[error("{count} {what} are over the limit of {limit}")]
    #[non_exhaustive]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// How many there would be.
        count: usize,
        /// How many there may be.
        limit: usize,
    },
    /// A ground mesh has no triangles.
    #[error("the ground mesh has no triangles")]
    EmptyMesh,
    /// No triangle of a ground mesh has any area.
    #[error("none of the ground mesh's {triangles} triangles has any area")]
    #[non_exhaustive]
    DegenerateMesh {
        /// How many triangles it has.
        triangles: usize,
    },
    /// A vertex of a ground mesh is NaN, infinite or too large to compute with.
    #[error("vertex {index} of the ground mesh is {vertex}, which is not a usable position")]
    #[non_exhaustive]
    InvalidVertex {
        /// The vertex's index.
        index: usize,
        /// Its value.
        vertex: Vec3,
    },
    /// A triangle of a ground mesh names a vertex that the mesh lacks.
    #[error("triangle {triangle} of the ground mesh names vertex {index} of {vertices}")]
    #[non_exhaustive]
    IndexOutOfRange {
        /// The triangle's index.
        triangle: usize,
        /// The vertex that it names.
        index: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// A ground build ended without a shape.
    #[error("the ground was not built: {0}")]
    BuildFailed(String),
    /// The system refused a worker thread.
    #[error("could not start a ground builder thread: {0}")]
    Thread(std::io::Error),
    /// The ground was removed earlier, or is named twice in one swap.
    #[error("{0:?} is not in the world, or is named twice")]
    StaleGround(GroundHandle),
    /// The body was removed earlier.
    #[error("{0:?} is not in the world")]
    StaleBody(BodyHandle),
    /// The ground's handle was made by another world.
    #[error("{0:?} belongs to another world")]
    ForeignGround(GroundHandle),
    /// The body's handle was made by another world.
    #[error("{0:?} belongs to another world")]
    ForeignBody(BodyHandle),
    /// A move would tear a joint from a fixed or kinematic body, which does not go along.
    #[error("{body:?} is jointed to the fixed or kinematic {anchor:?}, and cannot go that far")]
    #[non_exhaustive]
    Anchored {
        /// The body that was to move.
        body: BodyHandle,
        /// The host's body that holds it back, directly or through others.
        anchor: RigidBodyHandle,
    },
    /// Rapier can fix a multibody in place only by its root.
    #[error("{0:?} is a link of a multibody, of which only the root can be pinned")]
    MultibodyLink(BodyHandle),
    /// A call for characters was given another kind of body.
    #[error("{0:?} is not a character")]
    NotACharacter(BodyHandle),
    /// A call for vehicles was given another kind of body.
    #[error("{0:?} is not a vehicle")]
    NotAVehicle(BodyHandle),
    /// The sensor was removed earlier, or is another world's.
    #[error("{0:?} is not in this world")]
    StaleSensor(SensorHandle),
    /// The obstacles were removed earlier, or are another world's.
    #[error("{0:?} is not in this world")]
    StaleObstacles(ObstaclesHandle),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Beyond any use in metres or kilograms, and small enough that a cube of it fits an `f32`.
pub(crate) const LARGEST: f32 = 1e9;

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    expected: &'static str,
    found: impl Debug,
) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::InvalidValue { name, expected: expected.into(), found: format!("{found:?}") })
}

pub(crate) fn positive(name: &'static str, value: f32) -> Result<()> {
    require((1e-4..=LARGEST).contains(&value), name, "between 0.0001 and 1e9", value)
}

/// A smaller sphere would be lost in the millimetres of overlap that contacts allow.
pub(crate) fn radius(name: &'static str, value: f32) -> Result<()> {
    require((0.01..=LARGEST).contains(&value), name, "between 0.01 and 1e9", value)
}

pub(crate) fn not_negative(name: &'static str, value: f32) -> Result<()> {
    require((0.0..=LARGEST).contains(&value), name, "between 0 and 1e9", value)
}

pub(crate) fn is_usable(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(LARGEST)).all()
}

pub(crate) fn finite(name: &'static str, vector: Vec3) -> Result<()> {
    require(is_usable(vector), name, "finite and within 1e9", vector)
}

/// Checks that a transform only turns and moves, and removes the rounding of an `f32` source.
pub(crate) fn rigid(name: &'static str, transform: DAffine3) -> Result<DAffine3> {
    let axes = transform.matrix3;
    let holds = is_usable(transform.translation.as_vec3())
        && (axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, 1e-3)
        && axes.determinant() > 0.0;
    require(holds, name, "a finite rotation and translation, with no scale or mirror", transform)?;
    let rotation = DQuat::from_mat3(&axes).normalize();
    Ok(DAffine3::from_rotation_translation(rotation, transform.translation))
}
