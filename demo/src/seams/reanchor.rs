//! Terrain and everything else: the origin follows the fox, so that `f32` stays precise.

use geo_terrain::{GeoFrame, Rigid};
use glam::{DAffine3, Vec3};

/// How far the fox may stray, in metres. `f32` resolves a quarter of a millimetre there.
pub const LEASH: f32 = 2000.0;

/// Moves the anchor to `point`. The result carries world positions from the old frame to the new,
/// and goes to each library's `rebase` in this same frame.
pub fn move_anchor(frame: &mut GeoFrame, point: Vec3) -> DAffine3 {
    let old = std::mem::replace(frame, GeoFrame::new(frame.to_geodetic(point)));
    affine(old.transform_to(frame))
}

pub(super) fn affine(rigid: Rigid) -> DAffine3 {
    DAffine3::from_rotation_translation(rigid.rotation, rigid.translation)
}
