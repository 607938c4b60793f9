//! WGS84, its geoid, and the local frames in which `f32` is precise enough.

mod aabb;
mod egm96;
mod ellipsoid;
mod frame;
mod geoid;
mod series;

pub use aabb::Aabb;
pub use ellipsoid::Geodetic;
pub(crate) use ellipsoid::{EQUATORIAL_RADIUS, Meridian, Parallel, wrap_longitude};
pub use frame::{GeoFrame, Rigid};
pub(crate) use geoid::Geoid;
pub(crate) use series::{arc_cosine, mercator_northing};
