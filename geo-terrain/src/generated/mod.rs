//! A seeded canyon, served as tiles like any other source.

pub(crate) mod by_seed;
mod drainage;
mod strata;

use crate::geodesy::{EQUATORIAL_RADIUS, wrap_longitude};
use crate::noise::{NoiseGrid, random, smoothstep};
use crate::{Error, HeightRaster, Palette, SourceInfo, SourceOptions, TileId, Tiling};
use drainage::Plan;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};
use std::f64::consts::FRAC_1_SQRT_2;
use strata::{RIM_RUN, Section};

const SIZE: usize = 256;
const MAX_ZOOM: u8 = 16;
/// Metres from the chosen place north-east to the rim's edge.
const SETBACK: f64 = 30.0;
/// The canyon closes between these distances along the river. Beyond, the whole Earth is plateau.
const ENDS: [f32; 2] = [120_000.0, 160_000.0];
/// The plateau is level at the rim, and begins to roll between these runs behind it.
const SWELL: [f32; 2] = [40.0, 2200.0];
/// Buttes in the view from the rim: metres to the right, metres beyond the river, and the run of the summit.
const BUTTES: [(f32, f32, f32); 5] = [
    (-1300.0, 2300.0, 2900.0),
    (2300.0, 2400.0, 2780.0),
    (-5200.0, 2100.0, 2480.0),
    (5600.0, -2000.0, 2420.0),
    (-3000.0, -1700.0, 1900.0),
];

/// All that a canyon is made from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Origin {
    place: (f64, f64),
    max_zoom: u8,
    seed: u64,
}

pub(crate) struct Canyon {
    origin: Origin,
    plan: Plan,
    section: Section,
    palette: Palette,
    /// Where the chosen place lies on the plan, whose y points north-east.
    viewpoint: DVec2,
    /// What brings the rim's edge to exactly [`SETBACK`] ahead.
    rim_correction: f32,
}

impl Canyon {
    pub fn new(options: &SourceOptions) -> Result<Self, Error> {
        Self::of(Origin {
            place: options.generated_at,
            max_zoom: options.max_zoom.unwrap_or(MAX_ZOOM).min(MAX_ZOOM),
            seed: options.generated_seed.wrapping_mul(1000),
        })
    }

    fn of(origin: Origin) -> Result<Self, Error> {
        let Origin { place: (lon, lat), seed, .. } = origin;
        let refuse = |cause| Err(Error::invalid("place for the generated canyon", cause));
        if !(lon.is_finite() && lat.is_finite()) {
            return refuse(format!("{lon}, {lat} is not a longitude and a latitude"));
        }
        if lat.abs() > 85.0 {
            return refuse(format!("latitude {lat} is too near a pole; choose one from -85 to 85"));
        }
        let mut plan = Plan::new(seed);
        let viewpoint = find_viewpoint(&plan, seed);
        plan.open_view(viewpoint.as_vec2() + Vec2::Y * SETBACK as f32, RIM_RUN, seed);
        for (right, beyond, summit) in BUTTES {
            let x = viewpoint.x as f32 + right + 500.0 * (random(right as i64, 0, seed) - 0.5);
            plan.raise(Vec2::new(x, drainage::river(x, seed) + beyond), summit);
        }
        let mut canyon = Self {
            origin,
            plan,
            section: Section::new(),
            palette: strata::palette()?,
            viewpoint,
            rim_correction: 0.0,
        };
        let edge = [SETBACK * FRAC_1_SQRT_2];
        canyon.rim_correction = RIM_RUN - canyon.runs(&NoiseGrid { xs: &edge, ys: &edge }, 0.0)[0];
        Ok(canyon)
    }

    /// The run at metres east and north of the chosen place, without detail finer than `pixel`.
    fn runs(&self, grid: &NoiseGrid, pixel: f64) -> Vec<f32> {
        let on_plan =
            |east: f64, north: f64| DVec2::new(east - north, east + north) * FRAC_1_SQRT_2;
        let places = || {
            grid.ys.iter().flat_map(|&north| grid.xs.iter().map(move |&east| on_plan(east, north)))
        };
        let mut plans = Vec::with_capacity(grid.xs.len() * grid.ys.len());
        places().for_each(|place| {
            plans.push(self.plan.run_at(self.viewpoint.x + place.x, self.viewpoint.y + place.y))
        });
        // No noise could bring the open plateau within reach of the canyon.
        if plans.iter().all(|&planned| planned > RIM_RUN + SWELL[1] + 600.0) {
            return plans;
        }
        // Creases in the noise cut alcoves and gullies. Two fields take turns, so that each cliff has its own outline.
        let creases = |octaves: &[(f64, f32)], seed| {
            grid.octaves(octaves, 2.0 * pixel, self.origin.seed.wrapping_add(seed), |noise| {
                noise.abs() * 2.0 - 0.6
            })
        };
        let lower = creases(&[(430.0, 52.0), (170.0, 24.0), (67.0, 10.0)], 20);
        let upper = creases(&[(390.0, 52.0), (150.0, 24.0), (59.0, 10.0)], 30);
        let mut runs = creases(&[(27.0, 3.6), (11.0, 1.0), (4.7, 0.25)], 40);

        for (index, place) in places().enumerate() {
            let (run, lower, upper, planned) =
                (&mut runs[index], lower[index], upper[index], plans[index]);
            let turn = ((planned / 900.0 - (planned / 900.0) as i32 as f32) * 2.0 - 1.0).abs();
            let rough = (*run + lower + (upper - lower) * smoothstep(0.2, 0.8, turn))
                * smoothstep(30.0, 260.0, planned);
            let (right, ahead) = place.as_vec2().into();
            *run = planned + rough + drainage::FAR * smoothstep(ENDS[0], ENDS[1], right.abs());
            let from_viewpoint = right * right + ahead * ahead;
            if from_viewpoint < 500.0 * 500.0 {
                // The viewpoint is a blunt prow, with a clean drop ahead and open ground behind.
                let prow = RIM_RUN + 1.3 * (SETBACK as f32 - ahead)
                    - 0.45 * (right.hypot(40.0) - 40.0)
                    + 0.3 * rough
                    + self.rim_correction;
                *run += (prow - *run) * smoothstep(500.0, 120.0, from_viewpoint.sqrt());
            }
        }
        runs
    }

    fn heights(&self, grid: &NoiseGrid, pixel: f64) -> Vec<f32> {
        let octaves = [(5200.0, 26.0), (1300.0, 9.0), (310.0, 2.6), (70.0, 0.6)];
        let swell =
            grid.octaves(&octaves, 2.0 * pixel, self.origin.seed.wrapping_add(50), |noise| {
                noise + 0.7
            });
        let aheads = grid.ys.iter().flat_map(|&north| {
            grid.xs.iter().map(move |&east| ((east + north) * FRAC_1_SQRT_2) as f32)
        });
        let height = |((run, swell), ahead): ((f32, f32), f32)| {
            // The far rim is the higher, as the North Rim is.
            let uplift =
                130.0 * smoothstep(5000.0, 12_000.0, ahead) * smoothstep(90_000.0, 30_000.0, ahead);
            self.section.height(run)
                + (swell + uplift) * smoothstep(SWELL[0], SWELL[1], run - RIM_RUN)
        };
        self.runs(grid, pixel).into_iter().zip(swell).zip(aheads).map(height).collect()
    }
}

/// The point of the near rim that is close to the river, with deep canyon ahead of it and plateau behind.
fn find_viewpoint(plan: &Plan, seed: u64) -> DVec2 {
    let run = |place: DVec2| plan.run_at(place.x, place.y);
    let rim = |x: f64| {
        let mut places = (0..640)
            .map(|step| DVec2::new(x, f64::from(step) * 24.0 - f64::from(drainage::HALF_WIDTH)));
        places.find(|&place| run(place) < RIM_RUN).map(|edge| edge - DVec2::Y * SETBACK)
    };
    let score = |place: DVec2| {
        let ahead = (-4..=4).flat_map(|turn| {
            [400.0, 900.0, 1800.0, 3000.0]
                .map(|far| DVec2::from_angle(f64::from(turn) * 0.3).perp() * far)
        });
        let behind = [-0.5, 0.0, 0.5]
            .map(|turn| (run(place - DVec2::from_angle(turn).perp() * 450.0) - RIM_RUN).min(150.0));
        let to_river = drainage::river(place.x as f32, seed) - place.y as f32;
        -10.0 * to_river + 12.0 * behind.iter().sum::<f32>()
            - ahead.map(|offset| run(place + offset)).sum::<f32>()
    };
    let candidates =
        (0..512).filter_map(|step| rim(f64::from(step) * 96.0)).map(|place| (score(place), place));
    candidates.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(DVec2::ZERO, |best| best.1)
}

impl Canyon {
    pub fn info(&self) -> SourceInfo {
        let credit = "Generated terrain".into();
        SourceInfo {
            credit,
            bordered: true,
            palette: self.palette.clone(),
            ..SourceInfo::new("generated", self.origin.max_zoom)
        }
    }

    pub fn raster(&self, tile: TileId) -> Result<HeightRaster, Error> {
        let (tiling, (lon, lat)) = (Tiling::WebMercator, self.origin.place);
        let metres = |index: usize| {
            let map = tile.to_map(DVec2::splat((index as f64 - 0.5) / SIZE as f64));
            let degrees = DVec2::new(
                wrap_longitude(tiling.lon(map.x.rem_euclid(1.0)) - lon) * lat.to_radians().cos(),
                tiling.lat(map.y) - lat,
            );
            (degrees * EQUATORIAL_RADIUS.to_radians()).into()
        };
        let (xs, ys): (Vec<f64>, Vec<f64>) = (0..SIZE + 2).map(metres).unzip();
        let pixel = tiling.scale(lat).x * tile.span() / SIZE as f64;
        HeightRaster::with_border(SIZE, self.heights(&NoiseGrid { xs: &xs, ys: &ys }, pixel))
    }
}
