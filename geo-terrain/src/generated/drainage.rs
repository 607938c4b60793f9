//! The canyon's plan: how far each point is from the river, as the walls see it.
//!
//! Streams grow from the river as a tree of cheapest paths. A stream's bed climbs less the more land it drains (the steady
//! state of the stream power law), and the walls climb from every bed at one rate. The result, the *run*, is in metres;
//! the strata turn it into height.

use crate::noise::{NoiseGrid, random, smoothstep};
use glam::Vec2;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::TAU;

/// The plan repeats along the river, which follows x, after this many metres.
const LENGTH: f32 = 49_152.0;
const CELL: f32 = 48.0;
const COLUMNS: usize = (LENGTH / CELL) as usize;
const ROWS: usize = 640;
/// Cells between the springs that streams start from.
const SPACING: usize = 4;
/// No stream reaches further from the river's axis than this.
pub(super) const HALF_WIDTH: f32 = ROWS as f32 * CELL / 2.0;
/// The run of the plateau far from any stream.
pub(super) const FAR: f32 = 6000.0;

pub(super) struct Plan {
    run: Vec<f32>,
}

struct Spring {
    place: Vec2,
    /// The next one downstream; itself on the river.
    outlet: usize,
    run: f32,
}

/// Where the river crosses a given x.
pub(super) fn river(x: f32, seed: u64) -> f32 {
    let bend = |(turns, reach): (i64, f32)| {
        reach * (TAU * (turns as f32 * x / LENGTH + random(turns, 1, seed))).sin()
    };
    [(2, 1300.0), (5, 800.0), (11, 380.0), (23, 130.0)].map(bend).iter().sum()
}

/// From `from` to `to`, the short way round.
fn between(from: Vec2, to: Vec2) -> Vec2 {
    let apart = to - from;
    apart.with_x(
        apart.x
            - LENGTH
                * f32::from(i8::from(apart.x > LENGTH / 2.0) - i8::from(apart.x < -LENGTH / 2.0)),
    )
}

impl Plan {
    pub fn new(seed: u64) -> Self {
        let mut plan = Self { run: vec![FAR; COLUMNS * ROWS] };
        let springs = grow_streams(seed);
        for spring in springs.iter().filter(|spring| spring.run < FAR) {
            let outlet = &springs[spring.outlet];
            plan.carve(
                (spring.place, spring.run),
                (spring.place + between(spring.place, outlet.place), outlet.run),
            );
        }
        for column in 0..COLUMNS / 2 {
            let [from, to] = [column, column + 1]
                .map(|step| step as f32 * 2.0 * CELL)
                .map(|x| (Vec2::new(x, river(x, seed)), 0.0));
            plan.carve(from, to);
        }
        plan
    }

    /// Cuts a V-shaped valley along a stretch of stream, given by its two ends and their runs.
    fn carve(&mut self, (from, from_run): (Vec2, f32), (to, to_run): (Vec2, f32)) {
        let (along, reach) = (to - from, 1.2 * SPACING as f32 * CELL);
        let per_length = along / along.length_squared().max(1.0);
        let (low, high) = ((from.min(to) - reach) / CELL, (from.max(to) + reach) / CELL);
        let rows = (low.y + ROWS as f32 / 2.0) as usize
            ..((high.y + ROWS as f32 / 2.0) as usize + 1).min(ROWS);
        for row in rows {
            for column in low.x as i32..=high.x as i32 {
                let offset = Vec2::new(column as f32 * CELL, row as f32 * CELL - HALF_WIDTH) - from;
                let share = offset.dot(per_length).clamp(0.0, 1.0);
                let run = &mut self.run[row * COLUMNS + column as usize % COLUMNS];
                *run = run.min(
                    from_run + (to_run - from_run) * share + (offset - along * share).length(),
                );
            }
        }
    }

    /// Cuts a side canyon from a point of the near rim, whose run is `rim`, down to the river, which shows through it.
    pub fn open_view(&mut self, from: Vec2, rim: f32, seed: u64) {
        let length = river(from.x, seed) - from.y;
        for row in 0..ROWS {
            let ahead = row as f32 * CELL - HALF_WIDTH - from.y;
            let share = (ahead / length).clamp(0.0, 1.0);
            let bed = rim * (1.0 - share).powf(1.9) + 2.0 * (ahead - share * length).abs();
            let axis = from.x + 170.0 * (ahead / 330.0).sin() * (share * TAU / 2.0).sin();
            for column in ((axis - rim) / CELL) as i32..((axis + rim) / CELL) as i32 {
                let run = &mut self.run[row * COLUMNS + column as usize % COLUMNS];
                let cut = bed + 0.75 * (column as f32 * CELL - axis).abs();
                // A part of the old relief stays, and gives the new walls their gullies.
                *run = run.min(cut + 0.25 * (*run - cut) * smoothstep(0.0, 500.0, cut - bed));
            }
        }
    }

    /// Leaves a butte standing, whose run is `summit` at `place`.
    pub fn raise(&mut self, place: Vec2, summit: f32) {
        const STEEPNESS: f32 = 1.5;
        let reach = (1.5 * summit / STEEPNESS / CELL) as i32;
        let (x, y) = ((place.x / CELL) as i32, ((place.y + HALF_WIDTH) / CELL) as i32);
        for row in (y - reach).max(0)..(y + reach).min(ROWS as i32) {
            for column in x - reach..x + reach {
                let offset = Vec2::new((column - x) as f32, (row - y) as f32) * CELL;
                // Spurs and bays, turned differently for each butte.
                let bearing = offset.to_angle() + summit;
                let steepening = 0.72
                    + 0.3 * (1.5 * bearing).sin().abs()
                    + 0.16 * (2.5 * bearing + 1.0).sin().abs();
                let cone = summit - STEEPNESS * offset.length() * steepening;
                let run = &mut self.run[row as usize * COLUMNS + column as usize % COLUMNS];
                // The river and the low streams keep their beds.
                *run += (cone - *run).max(0.0) * smoothstep(150.0, 900.0, *run);
            }
        }
    }

    /// A quadratic B-spline through the cells, so that slopes show no grid.
    #[inline]
    pub fn run_at(&self, x: f64, y: f64) -> f32 {
        let (x, y) =
            (x / f64::from(CELL) + 1048576.5, (y + f64::from(HALF_WIDTH)) / f64::from(CELL) + 0.5);
        if !(1.0..(ROWS - 1) as f64).contains(&y) {
            return FAR;
        }
        let taps = |at: f64| {
            let t = (at - at as i32 as f64) as f32;
            (
                at as i32 as usize - 1,
                glam::Vec3::new(0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t),
            )
        };
        let ((column, across), (row, down)) = (taps(x), taps(y));
        let cell = |row: usize, step: usize| self.run[row * COLUMNS + (column + step) % COLUMNS];
        let line = |row: usize| {
            across.x * cell(row, 0) + across.y * cell(row, 1) + across.z * cell(row, 2)
        };
        down.x * line(row) + down.y * line(row + 1) + down.z * line(row + 2)
    }
}

fn grow_streams(seed: u64) -> Vec<Spring> {
    let (columns, rows, step) = (COLUMNS / SPACING, ROWS / SPACING, SPACING as f32 * CELL);
    let axis =
        |count: usize| (0..count).map(|index| index as f64 * f64::from(step)).collect::<Vec<_>>();
    let grid = NoiseGrid { xs: &axis(columns), ys: &axis(rows) };
    let hardness = grid.octaves(&[(2600.0, 0.8), (900.0, 0.9)], 0.0, seed ^ 11, |noise| noise);

    let (mut springs, mut costs, mut front) =
        (Vec::new(), vec![u32::MAX; columns * rows], BinaryHeap::new());
    for (index, cost) in costs.iter_mut().enumerate() {
        let (column, row) = ((index % columns) as i64, (index / columns) as i64);
        let jitter =
            Vec2::new(random(column, row, seed ^ 13), random(column, row, seed ^ 14)) * 0.8 - 0.4;
        let mut place =
            (Vec2::new(column as f32, row as f32) + jitter) * step - Vec2::Y * HALF_WIDTH;
        if (place.y - river(place.x, seed)).abs() < 0.7 * step {
            (place.y, *cost) = (river(place.x, seed), 0);
            front.push(Reverse((0, index)));
        }
        springs.push(Spring { place, outlet: index, run: 0.0 });
    }
    let mut order = Vec::with_capacity(springs.len());
    while let Some(Reverse((cost, index))) = front.pop() {
        if cost > costs[index] {
            continue;
        }
        order.push(index);
        for row in (index / columns).saturating_sub(1)..(index / columns + 2).min(rows) {
            for other in [columns - 1, 0, 1].map(|step| row * columns + (index + step) % columns) {
                let resistance = (hardness[other] + 1.6 * random(other as i64, 0, seed ^ 15)).exp();
                let cost = cost
                    + 1
                    + (between(springs[index].place, springs[other].place).length() * resistance)
                        as u32;
                if cost < costs[other] {
                    (costs[other], springs[other].outlet) = (cost, index);
                    front.push(Reverse((cost, other)));
                }
            }
        }
    }

    let mut drained = vec![1.0f32; springs.len()];
    for &index in order.iter().rev().filter(|&&index| springs[index].outlet != index) {
        drained[springs[index].outlet] += drained[index];
    }
    for &index in &order {
        let (spring, outlet) = (&springs[index], &springs[springs[index].outlet]);
        // Streams give out towards the plan's border, so that the plateau closes around every side canyon.
        let waning = 1.5 * smoothstep(0.45, 0.9, spring.place.y.abs() / HALF_WIDTH);
        let climb = (2.1 * drained[index].powf(-0.36)).min(1.2) + waning;
        springs[index].run = outlet.run + between(spring.place, outlet.place).length() * climb;
    }
    springs
}
