//! A canyon, after the Grand Canyon.

use super::{SETBACK, drainage, from_viewpoint, strata};
use crate::noise::{NoiseGrid, random, smoothstep};
use drainage::Plan;
use glam::{DVec2, Vec2};

use std::f64::consts::FRAC_1_SQRT_2;
use strata::{RIM_RUN, Section};

/// The canyon closes between these distances along the river. Beyond, the whole Earth is plateau.
const ENDS: [f32; 2] = [120_000.0, 160_000.0];
/// The plateau is level at the rim, and begins to roll between these runs behind it.
const SWELL: [f32; 2] = [40.0, 2200.0];
/// Its hills begin between these runs behind the rim, and follow noise of these wavelengths and amplitudes.
const INLAND: [f32; 2] = [70.0, 700.0];
const UPLANDS: [(f64, f32); 4] = [(3100.0, 1.0), (1100.0, 0.4), (370.0, 0.12), (120.0, 0.035)];
/// Two that show from the viewpoint: metres to the right, and ahead.
const MESAS: [Vec2; 2] = [Vec2::new(-560.0, -820.0), Vec2::new(520.0, -1500.0)];
/// Buttes in the view from the rim: metres to the right, metres beyond the river, and the run of the summit.
const BUTTES: [(f32, f32, f32); 5] = [
    (-1300.0, 2300.0, 2900.0),
    (2300.0, 2400.0, 2780.0),
    (-5200.0, 2100.0, 2480.0),
    (5600.0, -2000.0, 2420.0),
    (-3000.0, -1700.0, 1900.0),
];

pub(super) struct Canyon {
    seed: u64,
    plan: Plan,
    section: Section,

    /// Where the chosen place lies on the plan, whose y points north-east.
    viewpoint: DVec2,
    /// What brings the rim's edge to exactly [`SETBACK`] ahead.
    rim_correction: f32,
}

impl Canyon {
    pub fn new(seed: u64) -> Self {
        let mut plan = Plan::new(seed);
        let viewpoint = find_viewpoint(&plan, seed);
        plan.open_view(viewpoint.as_vec2() + Vec2::Y * SETBACK as f32, RIM_RUN, seed);
        for (right, beyond, summit) in BUTTES {
            let x = viewpoint.x as f32 + right + 500.0 * (random(right as i64, 0, seed) - 0.5);
            plan.raise(Vec2::new(x, drainage::river(x, seed) + beyond), summit);
        }
        let mut canyon =
            Self { seed, plan, section: Section::new(), viewpoint, rim_correction: 0.0 };
        let edge = [SETBACK * FRAC_1_SQRT_2];
        canyon.rim_correction = RIM_RUN - canyon.runs(&NoiseGrid { xs: &edge, ys: &edge }, 0.0)[0];
        canyon
    }

    /// The run at metres east and north of the chosen place, without detail finer than `pixel`.
    fn runs(&self, grid: &NoiseGrid, pixel: f64) -> Vec<f32> {
        let places = || from_viewpoint(grid);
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
            grid.octaves(octaves, 2.0 * pixel, self.seed.wrapping_add(seed), |noise| {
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
            let squared_distance = right * right + ahead * ahead;
            if squared_distance < 500.0 * 500.0 {
                // The viewpoint is a blunt prow, with a clean drop ahead and open ground behind.
                let prow = RIM_RUN + 1.3 * (SETBACK as f32 - ahead)
                    - 0.45 * (right.hypot(40.0) - 40.0)
                    + 0.3 * rough
                    + self.rim_correction;
                *run += (prow - *run) * smoothstep(500.0, 120.0, squared_distance.sqrt());
            }
        }
        runs
    }

    pub fn heights(&self, grid: &NoiseGrid, pixel: f64) -> Vec<f32> {
        let octaves = [(5200.0, 26.0), (1300.0, 9.0), (310.0, 2.6), (70.0, 0.6)];
        let swell =
            grid.octaves(&octaves, 2.0 * pixel, self.seed.wrapping_add(50), |noise| noise + 0.7);
        let knolls = grid.octaves(
            &[(170.0, 4.5), (53.0, 1.2)],
            2.0 * pixel,
            self.seed.wrapping_add(65),
            |noise| noise + 0.5,
        );
        // Inland, hills and flat-topped mesas break the horizon.
        let uplands =
            grid.octaves(&UPLANDS, 2.0 * pixel, self.seed.wrapping_add(60), |noise| noise);
        let height = |(index, (run, place)): (usize, (f32, DVec2))| {
            let (swell, upland) = (swell[index], uplands[index]);
            let (right, ahead) = place.as_vec2().into();
            // The far rim is the higher, as the North Rim is.
            let uplift =
                130.0 * smoothstep(5000.0, 12_000.0, ahead) * smoothstep(90_000.0, 30_000.0, ahead);
            let nearby =
                |center: Vec2| smoothstep(520.0, 0.0, center.distance(Vec2::new(right, ahead)));
            let upland = upland.max(
                MESAS.map(nearby).iter().sum::<f32>() + 0.3 * upland - 0.24 + 0.022 * knolls[index],
            );
            let hills = (55.0 * smoothstep(-0.2, 0.7, upland)
                + 75.0 * smoothstep(0.52, 0.6, upland))
                * smoothstep(INLAND[0], INLAND[1], run - RIM_RUN);
            // A valley leads inland between them, and widens as it goes.
            let aside = right.abs() - 0.01 * ahead.abs();
            let hills = hills * smoothstep(40.0, 420.0, aside);
            let knoll = knolls[index] * smoothstep(-40.0, 90.0, aside);
            self.section.height(run)
                + hills
                + knoll * smoothstep(95.0, 190.0, run - RIM_RUN)
                + (swell + uplift) * smoothstep(SWELL[0], SWELL[1], run - RIM_RUN)
        };
        self.runs(grid, pixel)
            .into_iter()
            .zip(from_viewpoint(grid))
            .enumerate()
            .map(height)
            .collect()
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
