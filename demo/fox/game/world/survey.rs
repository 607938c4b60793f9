//! Choosing the ledge from ground that is loaded a piece at a time.
//!
//! With most sources one circle of the finest ground covers the whole search. Where the finest tiles
//! are small, that would take gigabytes. Then the drawn ground, coarse as it is, suggests a ledge,
//! and a small circle moves there, until the ledge lies on ground that has been seen at its finest.

use anyhow::Result;
use demo::Land;
use geo_terrain::Grid;
use glam::{DVec2, Vec2};

use super::ledge::{self, Ledge};

/// After this many circles, the ledge is the best one within them.
const MOST_CIRCLES: usize = 6;

/// The search for the ledge.
#[derive(Default)]
pub struct Survey {
    /// Where the finest ground is wanted, in world x and z.
    pub center: Vec2,
    /// The circles that have been loaded.
    seen: Vec<Vec2>,
    /// The heights within them, and NaN elsewhere.
    finest: Vec<f32>,
    /// What was found from them, while its own ground loads.
    chosen: Option<Ledge>,
    ignores_drops: bool,
}

/// How a round of the survey ends.
pub enum Finding {
    /// The ledge, whose ground is loaded.
    Ledge(Ledge),
    /// [`Survey::center`] has moved, and the ground there has to load first.
    LookFurther,
    /// There are no heights.
    NoGround,
}

impl Survey {
    /// One that only waits for the ground of a ledge that is known.
    pub fn ending_at(ledge: Ledge) -> Self {
        Self { center: ledge.spot, chosen: Some(ledge), ..Self::default() }
    }

    /// One that takes the nearest flat spot, so that the ball stays by a shore.
    pub fn without_drops() -> Self {
        Self { ignores_drops: true, ..Self::default() }
    }

    /// Looks for the ledge, once the ground within `radius` of the centre is at its finest.
    /// It passes over spots beside `keep_clear`.
    pub fn look(&mut self, land: &Land, radius: f32, keep_clear: Option<Vec2>) -> Result<Finding> {
        if let Some(ledge) = self.chosen {
            return Ok(Finding::Ledge(ledge));
        }
        let find = if self.ignores_drops { ledge::find_flat } else { ledge::find };
        let mut heights = drawn_heights(land)?;
        if radius >= ledge::SEARCH_RADIUS {
            return Ok(find(&heights, keep_clear).map_or(Finding::NoGround, Finding::Ledge));
        }
        self.seen.push(self.center);
        self.finest.resize(heights.len(), f32::NAN);
        for ((height, finest), place) in
            heights.iter_mut().zip(&mut self.finest).zip(ledge::places())
        {
            if place.distance(self.center) <= radius {
                *finest = *height;
            } else if !finest.is_nan() {
                *height = *finest;
            }
        }

        let Some(mut found) = find(&heights, keep_clear) else {
            return Ok(Finding::NoGround);
        };
        // Well inside a circle, so that the lip beyond it was seen too.
        let is_sure = self.seen.iter().any(|seen| seen.distance(found.spot) <= radius / 2.0);
        let gives_up = self.seen.len() == MOST_CIRCLES;
        if gives_up && !is_sure {
            found = find(&self.finest, keep_clear).unwrap_or(found);
        }
        self.chosen = (is_sure || gives_up).then_some(found);
        self.center = found.spot;
        Ok(Finding::LookFurther)
    }
}

/// Water counts as unknown.
fn drawn_heights(land @ Land { scene, frame, .. }: &Land) -> Result<Vec<f32>> {
    let side = 2 * ledge::REACH as usize + 1;
    let step = DVec2::splat(ledge::CELL.into());
    let grid = Grid { origin: -step * f64::from(ledge::REACH), step, columns: side, rows: side };
    let mut heights = vec![f32::NAN; side * side];
    scene.fill_ground_y(frame, &grid, &mut heights, side)?;
    if scene.colliders().any(|tile| tile.has_water()) {
        let is_wet = |place: Vec2| land.water_depth(glam::vec3(place.x, 0.0, place.y)) > 0.0;
        heights
            .iter_mut()
            .zip(ledge::places())
            .filter(|it| is_wet(it.1))
            .for_each(|it| *it.0 = f32::NAN);
    }
    Ok(heights)
}
