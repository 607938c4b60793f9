//! The shapes that tiles are tested with.

use super::View;
use crate::mesh::{tile_bounds, tile_frame};
use crate::{Aabb, GeoFrame, TileId, Tiling};
use glam::{DVec2, DVec3, Mat3A, Vec3, Vec3A, Vec4};
use std::f64::consts::FRAC_PI_4;

/// A box around a tile, along the tile's own axes.
#[derive(Clone, Copy)]
pub(super) struct Volume {
    centre: DVec3,
    /// Columns, in ECEF.
    axes: Mat3A,
    half: Vec3A,
}

impl Volume {
    pub fn new(frame: &GeoFrame, aabb: Aabb) -> Self {
        Self {
            centre: frame.world_to_ecef(aabb.centre().as_dvec3()),
            axes: frame.axes().as_mat3().into(),
            half: aabb.half_size().into(),
        }
    }

    /// For a tile that has no mesh yet.
    pub fn estimate(tile: TileId, tiling: Tiling, heights: [f32; 2]) -> Self {
        let (frame, steps) = (tile_frame(tile, tiling, heights), if tile.zoom < 3 { 8 } else { 1 });
        let Aabb { min, max } = tile_bounds(tile, tiling, heights, &frame, steps, None);
        Self::new(&frame, Aabb::around([min, max, Vec3::Y * (heights[1] - heights[0]) / 2.0]))
    }

    #[inline]
    pub fn offset_from(&self, eye: DVec3) -> Vec3A {
        (self.centre - eye).as_vec3a()
    }

    #[inline]
    pub fn distance(&self, offset: Vec3A) -> f32 {
        ((self.axes.transpose() * offset).abs() - self.half).max(Vec3A::ZERO).length()
    }

    /// No point of it is further away than this.
    pub fn furthest(&self, offset: Vec3A) -> f32 {
        offset.length() + self.half.length()
    }

    /// Whether any of it is inside the view's four planes: grown by `margin`, and extended downwards by `skirt`.
    #[inline]
    pub fn in_frustum(&self, offset: Vec3A, margin: f32, skirt: f32, view: &View) -> [bool; 2] {
        let along = |v: Vec3A| view.planes[0] * v.x + view.planes[1] * v.y + view.planes[2] * v.z;
        let up = along(self.axes.y_axis);
        let reach = along(self.axes.x_axis).abs() * self.half.x
            + up.abs() * self.half.y
            + along(self.axes.z_axis).abs() * self.half.z;
        let inside = along(offset) + reach + view.half_extents;
        [inside + margin, inside + (-up * skirt).max(Vec4::ZERO)]
            .map(|by| by.cmpge(Vec4::ZERO).all())
    }

    pub fn world_bounds(&self, frame: &GeoFrame) -> Aabb {
        let centre = frame.ecef_to_world(self.centre).as_vec3();
        let half = (frame.axes().transpose().as_mat3() * glam::Mat3::from(self.axes)).abs()
            * Vec3::from(self.half);
        Aabb { min: centre - half, max: centre + half }
    }
}

/// A circle on the ground.
#[derive(Clone, Copy)]
pub(super) struct Disc {
    centre: DVec2,
    metres: DVec2,
    around: f64,
    pub radius: f64,
}

impl Disc {
    /// `None` where the tiling does not reach.
    pub fn new(tiling: Tiling, lon: f64, lat: f64, radius: f64) -> Option<Self> {
        Some(Self {
            centre: tiling.to_map(lon, lat)?,
            metres: tiling.scale(lat),
            around: tiling.roots().into(),
            radius,
        })
    }

    /// About how many tiles of a zoom it touches.
    pub fn tiles(&self, zoom: u8) -> f64 {
        let across = 2.0 * self.radius / self.metres * f64::from(1u32 << zoom);
        (across * FRAC_PI_4.sqrt() + 1.0).element_product()
    }

    /// Metres from the centre to the nearest point of a tile.
    pub fn distance(&self, tile: TileId) -> f64 {
        let apart = (tile.to_map(DVec2::splat(0.5)) - self.centre).abs();
        let apart = apart.with_x(apart.x.min(self.around - apart.x));
        ((apart - tile.span() / 2.0).max(DVec2::ZERO) * self.metres).length()
    }
}
