//! An alpine valley with a lake, between ridges that reach the snow.

use super::drainage::{self, Plan};
use super::{SETBACK, from_viewpoint};
use crate::noise::{NoiseGrid, smoothstep};
use crate::{Climate, Landscape};
use glam::DVec2;

pub(super) const CLIMATE: Climate =
    Climate { lowland: Landscape::Forest, tree_line: 2150.0, snow_line: 2750.0 };
/// The lake's surface, in metres.
pub(super) const LAKE: f32 = 1500.0;
/// Runs: that of the shore, and that of the viewpoint.
const SHORE: f32 = 520.0;
const LOOKOUT: f32 = 820.0;
/// Wavelengths and amplitudes of the crests, in metres.
const CRESTS: [(f64, f32); 7] = [
    (4300.0, 900.0),
    (1900.0, 430.0),
    (830.0, 190.0),
    (360.0, 80.0),
    (150.0, 30.0),
    (61.0, 10.0),
    (23.0, 3.0),
];

pub(super) struct Mountains {
    seed: u64,
    plan: Plan,
    /// Where the chosen place lies on the plan.
    viewpoint: DVec2,
    /// Of the knoll there.
    height: f32,
}

/// A valley that ice has cut: a level floor, and walls that steepen and then ease.
fn section(run: f32) -> f32 {
    let inland = run - SHORE;
    let wall = 1550.0 * (1.0 - (-(inland.max(0.0) / 2100.0).powf(1.5)).exp());
    LAKE + 0.06 * inland.min(400.0) + wall
}

impl Mountains {
    pub fn new(seed: u64) -> Self {
        let plan = Plan::new(seed.wrapping_add(1));
        // Of the places on the near wall, the one closest to the lake, where it is steepest.
        let on_wall = |step: i32| {
            let x = f64::from(step) * 96.0;
            let river = f64::from(drainage::river(x as f32, seed.wrapping_add(1)));
            let back = (0..200)
                .map(|step| f64::from(step) * 12.0)
                .find(|back| plan.run_at(x, river - back) > LOOKOUT)?;
            Some((back, DVec2::new(x, river - back)))
        };
        let viewpoint = (0..512)
            .filter_map(on_wall)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(DVec2::ZERO, |it| it.1);
        let mut mountains = Self { seed, plan, viewpoint, height: 0.0 };
        mountains.height = mountains.slopes(&NoiseGrid { xs: &[0.0], ys: &[0.0] }, 0.0)[0] + 70.0;
        mountains
    }

    /// The heights without the knoll.
    fn slopes(&self, grid: &NoiseGrid, pixel: f64) -> Vec<f32> {
        let ridged = |noise: f32| (1.0 - noise.abs()).powi(2) - 0.5;
        let crests = grid.octaves(&CRESTS, 2.0 * pixel, self.seed.wrapping_add(70), ridged);
        let bends = grid.octaves(
            &[(700.0, 90.0), (210.0, 30.0), (60.0, 7.0)],
            2.0 * pixel,
            self.seed.wrapping_add(80),
            |noise| noise,
        );
        let height = |((place, crest), bend): ((DVec2, f32), f32)| {
            let on_plan = self.viewpoint + place;
            let run = self.plan.run_at(on_plan.x, on_plan.y) + bend;
            section(run) + crest * smoothstep(SHORE, 3600.0, run)
        };
        from_viewpoint(grid).zip(crests).zip(bends).map(height).collect()
    }

    pub fn heights(&self, grid: &NoiseGrid, pixel: f64) -> Vec<f32> {
        let with_knoll = |(height, place): (f32, DVec2)| {
            let (right, ahead) = place.as_vec2().into();
            let past_edge = ahead - SETBACK as f32 + 0.5 * (right.hypot(12.0) - 12.0);
            let knoll = self.height - 1.1 * (past_edge.max(0.0).hypot(1.0) - 1.0);
            height
                + (knoll.max(height.min(self.height - 130.0)) - height)
                    * smoothstep(330.0, 90.0, right.hypot(ahead))
        };
        self.slopes(grid, pixel).into_iter().zip(from_viewpoint(grid)).map(with_knoll).collect()
    }
}
