//! What the renderer refuses, and why.

/// A request that the renderer refused. Nothing was recorded or changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A field holds a value that it may not.
    #[error("{field} {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The field's path, such as `camera.near`.
        field: String,
        /// What is wrong with it.
        problem: String,
    },
    /// Something is larger than the device allows.
    #[error("{what} is {size}, over the device's limit of {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// What was measured, and in which unit.
        what: &'static str,
        /// Its size.
        size: u64,
        /// The most that the device takes.
        limit: u64,
    },
    /// A stage was called out of turn.
    #[error("`{called}` was called when `{expected}` was due")]
    #[non_exhaustive]
    StageOrder {
        /// The stage that was called.
        called: &'static str,
        /// The stage that comes next.
        expected: &'static str,
    },
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

pub(crate) fn invalid(field: impl Into<String>, problem: impl Into<String>) -> Error {
    Error::Invalid { field: field.into(), problem: problem.into() }
}

impl Error {
    /// Prefixes the field's path with the list item that holds it.
    pub(crate) fn in_item(self, list: &str, index: usize) -> Self {
        match self {
            Self::Invalid { field, problem } => {
                invalid(format!("{list}[{index}].{field}"), problem)
            }
            other => other,
        }
    }
}

pub(crate) fn ensure(holds: bool, field: &str, problem: &str) -> Result {
    if holds { Ok(()) } else { Err(invalid(field, problem)) }
}

/// Rejects a value outside `low..=high`, and so a NaN.
pub(crate) fn within<T>(field: &str, value: T, low: T, high: T) -> Result
where
    T: PartialOrd + std::fmt::Display,
{
    if low <= value && value <= high {
        return Ok(());
    }
    Err(invalid(field, format!("is {value}, but must be from {low} to {high}")))
}

/// Rejects a colour with a channel that is negative, over `high` or NaN.
pub(crate) fn color_within(field: &str, color: glam::Vec3, high: f32) -> Result {
    color.to_array().into_iter().try_for_each(|channel| within(field, channel, 0.0, high))
}

pub(crate) fn direction(field: &str, vector: glam::Vec3) -> Result {
    ensure(vector.try_normalize().is_some(), field, "must be finite and not zero")
}

pub(crate) fn rotation(field: &str, rotation: glam::Quat) -> Result {
    ensure((rotation.length() - 1.0).abs() < 0.01, field, "must be a unit quaternion")
}

pub(crate) fn fits(what: &'static str, size: u64, limit: u64) -> Result {
    if size <= limit { Ok(()) } else { Err(Error::TooLarge { what, size, limit }) }
}
