//! Sampling irregular triangles.

use super::Rect;
use super::box_tree::BoxTree;
use crate::decode::QUANTIZED_MAX;
use crate::{GeoFrame, Geodetic, QuantizedMesh, TileId, Tiling};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

/// How far outside a triangle, as a share of it, a point on its edge may round to.
const ON_EDGE: f64 = -1e-9;

/// A triangulated irregular network over one tile.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tin {
    /// `u` and `1 - v`: east and south, 0..1 across the tile.
    #[serde(with = "crate::wire::bulk")]
    points: Vec<DVec2>,
    /// The height, and its rise per metre eastwards and southwards.
    #[serde(with = "crate::wire::bulk")]
    values: Vec<Vec3>,
    #[serde(with = "crate::wire::bulk")]
    triangles: Vec<[u32; 3]>,
    index: BoxTree,
    rows: Rows,
    pub complete: bool,
}

impl Tin {
    /// `None` if it has no triangles.
    pub fn new(mesh: QuantizedMesh, tile: TileId, tiling: Tiling) -> Option<Self> {
        let (full, rows) = (f64::from(QUANTIZED_MAX), Rows::new(tile, tiling, mesh.centre));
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
            let (lon, lat) = (tiling.lon_lat(tile, point.x, 0.0).0, rows.latitude(point.y));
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
        let mut triangles = mesh.triangles;
        let index = BoxTree::new(&mut triangles, |triangle| {
            let [a, b, c] = triangle.map(|i| points[i as usize]);
            [a.min(b).min(c), a.max(b).max(c)]
        });
        (area > 0.0).then_some(Self {
            points,
            values,
            triangles,
            index,
            rows,
            complete: area > size.x * size.y * (1.0 - 1e-9),
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.points)
            + size_of_val(&*self.values)
            + size_of_val(&*self.triangles)
            + self.index.bytes()
    }

    /// The height at a point given in 0..1 across the tile's map.
    pub fn height_at(&self, within: DVec2) -> Option<f32> {
        let (point, mut found) = (within.with_y(self.rows.southing(within.y)), None);
        self.index.visit([point; 2], &mut |run| {
            let mut triangles = self.triangles[run].iter();
            found =
                found.or_else(|| triangles.find_map(|triangle| self.interpolate(triangle, point)));
        });
        found.map(|value| value.x)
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
        let centre = |pixel: i64| (pixel as f64 + 0.5) / pixels;
        let last_x = rect.x + rect.width as i64 - 1;
        let rows = (rect.y..).take(rect.height);
        let southings: Vec<f64> = rows.map(|y| self.rows.southing(centre(y))).collect();
        let area = [
            DVec2::new(centre(rect.x), southings[0]),
            DVec2::new(centre(last_x), southings[rect.height - 1]),
        ];
        self.index.visit(area, &mut |run| {
            for triangle in &self.triangles[run] {
                let [a, b, c] = triangle.map(|i| self.points[i as usize]);
                let (top, bottom) = (a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y));
                let first = southings.partition_point(|&y| y < top);
                for (row, &y) in
                    (first..).zip(&southings[first..]).take_while(|row| *row.1 <= bottom)
                {
                    // Truncation widens the span to whole pixels, and `interpolate` has the last word.
                    let [left, right] = span([a, b, c], y).map(|x| (x * pixels - 0.5) as i64);
                    for x in rect.x.max(left)..=last_x.min(right.saturating_add(1)) {
                        let index = row * rect.width + (x - rect.x) as usize;
                        if heights[index].is_nan()
                            && let Some(value) =
                                self.interpolate(triangle, DVec2::new(centre(x), y))
                        {
                            (heights[index], slopes[index]) = (value.x, value.yz());
                        }
                    }
                }
            }
        });
    }
}

/// The least and greatest x at which a triangle's edges cross a row.
fn span([a, b, c]: [DVec2; 3], y: f64) -> [f64; 2] {
    let crossing = |(from, to): (DVec2, DVec2)| {
        let share = (y - from.y) / (to.y - from.y);
        (0.0..=1.0).contains(&share).then_some(from.x + (to.x - from.x) * share)
    };
    let crossings = [(a, b), (b, c), (c, a)].into_iter().filter_map(crossing);
    crossings.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], x| [low.min(x), high.max(x)])
}

/// From the rows of the map to a quantized mesh's `v`. That is linear in latitude, which Web Mercator's rows are not.
#[derive(Serialize, Deserialize)]
struct Rows {
    tile: TileId,
    tiling: Tiling,
    north: f64,
    south: f64,
    /// Whether `v` is linear on the map.
    follows_map: bool,
}

impl Rows {
    /// tin-terrain departs from the specification: it meshes on the Web Mercator plane, `v` included. It can be known by
    /// the `centre` in its header, which is then in that plane too. The root's is zero, like that of an empty header.
    fn new(tile: TileId, tiling: Tiling, centre: DVec2) -> Self {
        let [north, south] = [0.0, 1.0].map(|y| tiling.lon_lat(tile, 0.0, y).1);
        let on_plane =
            (tile.to_map(DVec2::splat(0.5)) - 0.5) * tiling.scale(0.0) * DVec2::new(1.0, -1.0);
        let is_projected = tile.zoom > 0 && centre.distance(on_plane) < 1.0;
        Self {
            tile,
            tiling,
            north,
            south,
            follows_map: tiling == Tiling::Geographic || is_projected,
        }
    }

    /// `1 - v` at `y`, which is 0..1 down the tile's map.
    fn southing(&self, y: f64) -> f64 {
        if self.follows_map {
            return y;
        }
        (self.north - self.tiling.lon_lat(self.tile, 0.0, y).1) / (self.north - self.south)
    }

    fn latitude(&self, southing: f64) -> f64 {
        if self.follows_map {
            return self.tiling.lon_lat(self.tile, 0.0, southing).1;
        }
        self.north + (self.south - self.north) * southing
    }
}
