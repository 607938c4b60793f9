//! Finding one rule's places in one tile.

use super::{ScatterPoint, ScatterRule};
use crate::edits::Placed;
use crate::geodesy::{Meridian, Parallel};
use crate::lattice::{Patch, Rect, Samples, Window};
use crate::noise::{self, smoothstep};
use crate::tiling::Fixed;
use crate::{TileId, TileMesh};
use glam::{DVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// The share of its cell over which a candidate is spread. The rest keeps neighbours apart.
const JITTER: f64 = 0.8;
/// Nothing stands lower than this many metres above water.
const DRY: f32 = 0.3;
/// Degrees by which relief may steepen the ground under a place that a coarser level chose.
const STEEPENING: f32 = 10.0;

/// The lie of the land at a place.
struct Lie {
    height: f32,
    /// In degrees.
    slope: f32,
    curvature: f32,
}

fn degrees(gradient: Vec2) -> f32 {
    gradient.length().atan().to_degrees()
}

/// A rule, without what cannot cross to a worker, and the heights of its home level around a tile.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Plot {
    density: f32,
    slopes: RangeInclusive<f32>,
    heights: RangeInclusive<f32>,
    curvatures: RangeInclusive<f32>,
    patchiness: f32,
    patch_size: f32,
    seeds: [u64; 2],
    home: TileId,
    /// Along a side of the home tile.
    pixels: usize,
    rect: Rect,
    samples: Samples,
}

/// The tile that the places are put on.
pub(crate) struct Site<'a> {
    pub mesh: &'a TileMesh,
    /// What it was meshed from.
    pub patch: &'a Patch,
    /// Of the patch's samples.
    pub normals: &'a [Vec3],
    pub has_relief: bool,
    pub is_finest: bool,
    /// In metres.
    pub width: f32,
    pub edits: &'a [Placed],
}

impl Plot {
    /// The pixels of the home level around a tile.
    pub fn rect(tile: TileId, home: TileId, pixels: usize) -> Rect {
        let finer = tile.zoom - home.zoom;
        let [x, y] = [tile.x, tile.y].map(|index| (i64::from(index) * pixels as i64) >> finer);
        let side = (pixels >> finer).max(1);
        Rect { x, y, width: side, height: side }.grown(2)
    }

    /// `index` is the rule's among the scene's, so that two that are alike do not share their places.
    pub fn new(
        (index, rule): (usize, &ScatterRule),
        (home, pixels): (TileId, usize),
        rect: Rect,
        samples: Samples,
    ) -> Self {
        let ScatterRule {
            density, slopes, heights, curvatures, patchiness, patch_size, seed, ..
        } = rule.clone();
        let seeds = [noise::hash(index as i64, home.zoom.into(), seed), seed];
        Self {
            density,
            slopes,
            heights,
            curvatures,
            patchiness,
            patch_size,
            seeds,
            home,
            pixels,
            rect,
            samples,
        }
    }

    /// Each with its longitude and latitude.
    pub fn points(&self, site: &Site) -> (Vec<ScatterPoint>, Vec<DVec2>) {
        let Some(window) = self.samples.window() else { return Default::default() };
        let (tiling, tile) = (site.patch.tiling, site.mesh.tile());
        let size = tiling.size(self.home);
        let grid = (size * f64::from(self.density).sqrt()).ceil().max(DVec2::ONE);
        let usual_share = (f64::from(self.density) * (size / grid).element_product()) as f32;
        let [first, end] =
            [DVec2::ZERO, DVec2::ONE].map(|at| self.home.within(tile.to_map(at)) * grid);
        let (first, end) = (first.floor(), end.ceil());
        // Clearings lie on the map. Its scale is taken in bands of latitude, so that they go on from tile to tile.
        let band = (tiling.lon_lat(self.home, 0.5, 0.5).1 / 10.0).trunc() * 10.0;
        let patches = tiling.scale(band) / f64::from(self.patch_size);
        let home_seed = noise::hash(self.home.x.into(), self.home.y.into(), self.seeds[0]);

        let candidate = |(x, y): (i64, i64)| {
            let id = noise::hash(x, y, home_seed);
            let random = |nth| noise::random(nth, 1, id);
            let jitter = (Vec2::new(random(0), random(1)).as_dvec2() - 0.5) * JITTER + 0.5;
            let map = self.home.to_map((DVec2::new(x as f64, y as f64) + jitter) / grid);
            let within = tile.within(map);
            let is_inside = within.min_element() >= 0.0 && within.max_element() < 1.0;
            let is_kept = is_inside
                && random(2) < usual_share * (1.0 - self.patchiness * self.clearing(map * patches))
                && self.suits(self.lie(&window, map, size), site, within)
                && site.mesh.depth_at(within) < -DRY
                && !site.edits.iter().any(|edit| edit.clears(map));
            site.stand(id, is_kept.then_some(map)?)
        };
        let row = |y| (first.x as i64..end.x as i64).map(move |x| (x, y));
        (first.y as i64..end.y as i64).flat_map(row).filter_map(candidate).unzip()
    }

    /// 1 in a clearing, and 0 outside: two octaves of value noise, cut at their median.
    fn clearing(&self, at: DVec2) -> f32 {
        let octave = |at: DVec2, seed| {
            let (cell, within) = (at.floor(), (at - at.floor()).as_vec2());
            let corner = |x, y| noise::random(cell.x as i64 + x, cell.y as i64 + y, seed);
            let [east, south] = [within.x, within.y].map(|share| smoothstep(0.0, 1.0, share));
            let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * east;
            row(0) + (row(1) - row(0)) * south
        };
        let seed = self.seeds[1];
        smoothstep(0.44, 0.56, 0.7 * octave(at, seed) + 0.3 * octave(at * 2.7, !seed))
    }

    /// Whether a place is within the rule's limits. `data` is how the home level's heights lie there.
    fn suits(&self, data: Lie, site: &Site, within: DVec2) -> bool {
        let allows = |lie: Lie| {
            self.heights.contains(&lie.height)
                && self.slopes.contains(&lie.slope)
                && self.curvatures.contains(&lie.curvature)
        };
        let own = || site.lie(within);
        match site.has_relief {
            false => allows(data),
            true if site.is_finest && site.mesh.tile() == self.home => allows(own()),
            true => allows(data) && own().slope <= self.slopes.end() + STEEPENING,
        }
    }

    /// By the home level's heights. `size` is the home tile's.
    fn lie(&self, window: &Window, map: DVec2, size: DVec2) -> Lie {
        let at = map / self.home.span() * self.pixels as f64 - 0.5;
        let (pixel, within) = (at.floor(), (at - at.floor()).as_vec2());
        let (column, row) = (pixel.x as i64 - self.rect.x, pixel.y as i64 - self.rect.y);
        let (first, width) = (row as usize * self.rect.width + column as usize, self.rect.width);
        let [a, b, c, d] = [0, 1, width, width + 1].map(|step| window.heights[first + step]);
        let (north, south) = (a + (b - a) * within.x, c + (d - c) * within.x);
        let rise = Vec2::new((b - a) + ((d - c) - (b - a)) * within.y, south - north);
        let pixel = (size / self.pixels as f64).as_vec2();
        let nearest = first + usize::from(within.x > 0.5) + width * usize::from(within.y > 0.5);
        let bend = |step: usize| {
            2.0 * window.heights[nearest]
                - window.heights[nearest - step]
                - window.heights[nearest + step]
        };
        let curvature = (Vec2::new(bend(1), bend(width)) / (pixel * pixel)).element_sum();
        Lie {
            height: north + (south - north) * within.y,
            slope: degrees(rise / pixel),
            // Beside a void it is not known.
            curvature: if curvature.is_nan() { 0.0 } else { curvature },
        }
    }
}

impl Site<'_> {
    /// At the sample nearest to a point from 0 to 1 across the tile.
    fn lie(&self, within: DVec2) -> Lie {
        /// Cells each way over which the slope's change is taken.
        const REACH: usize = 2;
        let Patch { cells, heights, slopes, .. } = self.patch;
        let [x, y] = (within * *cells as f64).round().to_array().map(|at| at as usize);
        let slope = |x: usize, y: usize| slopes[y * (cells + 1) + x];
        let [[west, east], [north, south]] =
            [x, y].map(|at| [at.saturating_sub(REACH), (at + REACH).min(*cells)]);
        let bend = (slope(west, y).x - slope(east, y).x) / (east - west) as f32
            + (slope(x, north).y - slope(x, south).y) / (south - north) as f32;
        Lie {
            height: heights[y * (cells + 1) + x],
            slope: degrees(slope(x, y)),
            curvature: bend * *cells as f32 / self.width,
        }
    }

    /// `None` over a hole.
    fn stand(&self, id: u64, map: DVec2) -> Option<(ScatterPoint, DVec2)> {
        let (tiling, cells) = (self.patch.tiling, self.patch.cells);
        let (lon, lat) = (tiling.lon(map.x), tiling.lat(map.y));
        let (meridian, parallel) = (Meridian::new(lon), Parallel::new(lat));
        let at = [Fixed::new(map.x, tiling.roots())?, Fixed::new(map.y, 1)?];
        let height = self.mesh.heights.footing(at, meridian, parallel)?.height;
        let position = self.mesh.frame.ecef_to_world(parallel.point(meridian, height)).as_vec3();
        let sample = (self.mesh.tile().within(map) * cells as f64).round();
        let normal = self.normals[sample.y as usize * (cells + 1) + sample.x as usize];
        Some((ScatterPoint { position, normal, id }, DVec2::new(lon, lat)))
    }
}
