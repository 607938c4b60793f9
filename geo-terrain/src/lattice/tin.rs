//! Sampling irregular triangles.

use super::Rect;
use crate::decode::QUANTIZED_MAX;
use crate::{GeoFrame, Geodetic, QuantizedMesh, TileId, Tiling};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

/// How far outside a triangle, as a share of it, a point on its edge may round to.
const ON_EDGE: f64 = -1e-9;

/// A triangulated irregular network over one tile.
pub(crate) struct Tin {
    /// East and south, 0..1 across the tile.
    points: Vec<DVec2>,
    /// The height, and its rise per metre eastwards and southwards.
    values: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    pub complete: bool,
}

impl Tin {
    /// `None` if it has no triangles.
    pub fn new(mesh: QuantizedMesh, tile: TileId, tiling: Tiling) -> Option<Self> {
        let full = f64::from(QUANTIZED_MAX);
        let points: Vec<_> = mesh
            .uvs
            .iter()
            .map(|&[u, v]| DVec2::new(f64::from(u) / full, 1.0 - f64::from(v) / full))
            .collect();
        let size = tiling.scale(tiling.lon_lat(tile, 0.5, 0.5).1) * tile.span();
        let (mut normals, mut area) = (vec![Vec3::ZERO; points.len()], 0.0);
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle
                .map(|i| (points[i as usize] * size).extend(mesh.heights[i as usize].into()).xzy());
            let normal = (b - a).cross(c - a);
            area += normal.y.abs() / 2.0;
            triangle
                .iter()
                .for_each(|&i| normals[i as usize] += (normal * normal.y.signum()).as_vec3());
        }
        for ((normal, given), point) in
            normals.iter_mut().zip(mesh.normals.iter().flatten()).zip(&points)
        {
            let (lon, lat) = tiling.lon_lat(tile, point.x, point.y);
            let local =
                GeoFrame::new(Geodetic::new(lon, lat, 0.0)).direction_to_world(given.as_dvec3());
            if local.y > 0.0 {
                *normal = local.as_vec3();
            }
        }
        let value = |(&height, normal): (&f32, Vec3)| {
            let normal = normal.normalize_or(Vec3::Y);
            (-normal.xz() / normal.y.max(0.05)).extend(height).zxy()
        };
        let values = mesh.heights.iter().zip(normals).map(value).collect();
        (area > 0.0).then_some(Self {
            points,
            values,
            triangles: mesh.triangles,
            complete: area > size.x * size.y * (1.0 - 1e-9),
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.points) + size_of_val(&*self.values) + size_of_val(&*self.triangles)
    }

    /// The height at a point given in 0..1 across the tile.
    pub fn height_at(&self, point: DVec2) -> Option<f32> {
        self.triangles
            .iter()
            .find_map(|triangle| self.interpolate(triangle, point))
            .map(|value| value.x)
    }

    fn interpolate(&self, triangle: &[u32; 3], point: DVec2) -> Option<Vec3> {
        let [a, b, c] = triangle.map(|i| self.points[i as usize] - point);
        let weights =
            glam::dvec3(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / (b - a).perp_dot(c - a);
        (weights.is_finite() && weights.min_element() >= ON_EDGE).then(|| {
            let ([a, b, c], weights) =
                (triangle.map(|i| self.values[i as usize]), weights.as_vec3());
            a + (b - a) * weights.y + (c - a) * weights.z
        })
    }

    /// Fills the pixels of `rect` that have no height yet. `rect` counts from the tile's corner, `pixels` to its side.
    pub fn rasterise(&self, rect: Rect, pixels: f64, heights: &mut [f32], slopes: &mut [Vec2]) {
        let (last_x, last_y) = (rect.x + rect.width as i64 - 1, rect.y + rect.height as i64 - 1);
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|i| self.points[i as usize] * pixels - 0.5);
            let (low, high) = (a.min(b).min(c).ceil(), a.max(b).max(c).floor());
            for y in rect.y.max(low.y as i64)..=last_y.min(high.y as i64) {
                for x in rect.x.max(low.x as i64)..=last_x.min(high.x as i64) {
                    let index = (y - rect.y) as usize * rect.width + (x - rect.x) as usize;
                    if heights[index].is_nan()
                        && let Some(value) = self
                            .interpolate(triangle, (DVec2::new(x as f64, y as f64) + 0.5) / pixels)
                    {
                        (heights[index], slopes[index]) = (value.x, value.yz());
                    }
                }
            }
        }
    }
}
