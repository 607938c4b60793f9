//! Finding land for a start that is in water.

use std::f32::consts::TAU;

use glam::Vec2;

/// Metres from the start within which land is sought.
pub const REACH: f32 = 5000.0;
/// Metres that the start moves on past the waterline, if there is land for that.
const INLAND: f32 = 20.0;
const BEARINGS: u16 = 180;

/// A place on the shore nearest to the origin, in world x and z.
pub fn nearest(is_land: impl Fn(Vec2) -> bool) -> Option<Vec2> {
    let radii =
        std::iter::successors(Some(4.0f32), |radius| Some(radius + (0.02 * radius).max(4.0)));
    let ring = |radius: f32| {
        (0..BEARINGS)
            .map(move |nth| Vec2::from_angle(TAU * f32::from(nth) / f32::from(BEARINGS)) * radius)
    };
    let shore = radii
        .take_while(|&radius| radius < REACH)
        .chain([REACH])
        .flat_map(ring)
        .find(|&place| is_land(place))?;
    Some(Some(shore + shore.normalize() * INLAND).filter(|&place| is_land(place)).unwrap_or(shore))
}
