//! The crate's error, and the checks on input that raise it.

use std::fmt::Debug;

use crate::{DecalHandle, TextureHandle};

/// Why a call was refused. A refused call changes and records nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument or a field is out of range, or a texture does not fit its description.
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
    /// The decal expired, or was removed or recycled, or is another pool's.
    #[error("{0:?} is no longer alive, or belongs to another pool")]
    StaleDecal(DecalHandle),
    /// The texture was removed, or is another pool's.
    #[error("{0:?} has been removed, or belongs to another pool")]
    StaleTexture(TextureHandle),
    /// A texture cannot be removed while a live decal shows it.
    #[error("{0:?} is still used by a live decal")]
    TextureInUse(TextureHandle),
    /// The texture array has no run of free layers long enough.
    #[error("no room for {frames} more frames among the {layers} of `Settings::texture_layers`")]
    #[non_exhaustive]
    TexturesFull {
        /// How many consecutive layers were needed.
        frames: u32,
        /// How many layers there are in all.
        layers: u32,
    },
    /// An unlit decal or pass needs [`Host::unlit_format`](crate::Host::unlit_format).
    #[error("unlit decals need `Host::unlit_format` to be set")]
    NoUnlitFormat,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Beyond any use in metres or seconds, and small enough that its square fits an `f32`.
pub(crate) const LARGEST: f32 = 1e9;

pub(crate) fn require(
    holds: bool,
    name: &'static str,
    expected: impl ToString,
    found: impl Debug,
) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::InvalidValue { name, expected: expected.to_string(), found: format!("{found:?}") })
}

/// Checks that a value, which may not be NaN, lies from `low` to `high`.
pub(crate) fn within<T: PartialOrd + Debug>(
    name: &'static str,
    value: T,
    low: T,
    high: T,
) -> Result<()> {
    let holds = low <= value && value <= high;
    require(holds, name, format_args!("from {low:?} to {high:?}"), &value)
}

pub(crate) fn positive(name: &'static str, value: f32) -> Result<()> {
    within(name, value, 1e-6, LARGEST)
}

pub(crate) fn not_negative(name: &'static str, value: f32) -> Result<()> {
    within(name, value, 0.0, LARGEST)
}

pub(crate) fn fraction(name: &'static str, value: f32) -> Result<()> {
    within(name, value, 0.0, 1.0)
}

/// Checks that a transform only turns and moves.
pub(crate) fn rigid(name: &'static str, transform: glam::DAffine3) -> Result<()> {
    let axes = transform.matrix3;
    let holds = transform.translation.abs().cmple(glam::DVec3::splat(LARGEST.into())).all()
        && (axes.transpose() * axes).abs_diff_eq(glam::DMat3::IDENTITY, 1e-3)
        && axes.determinant() > 0.0;
    require(holds, name, "a finite rotation and translation, with no scale or mirror", transform)
}
