//! Checks the host's views and points of interest, and notices when the views come to rest.

use super::selection::ViewMask;
use super::volume::Disc;
use super::{PointOfInterest, View};
use crate::Error;
use crate::jobs::Recipe;
use std::fmt;

/// Updates for which the views must stay the same before hysteresis ends, and selection forgets how it came about.
const REST: u32 = 30;
/// Views in one update.
const MOST_VIEWS: usize = ViewMask::BITS as usize;
/// Points of interest in one update.
const MOST_POINTS: usize = 65_536;
/// No budget binds a point of interest, and tiles get narrow towards the poles: 131,072 of them meet at one.
const MOST_TILES_A_POINT: f64 = 4096.0;

#[derive(Default)]
pub(super) struct Inputs {
    /// The latest valid one at each place in the host's list.
    pub views: Vec<Option<View>>,
    /// The ground around the points.
    pub discs: Vec<Disc>,
    /// Updates since the views changed, up to [`REST`]. `None` until an update has had something to select for.
    still_for: Option<u32>,
    /// How many views and points have been ignored.
    pub refused: u64,
    /// Why the latest update ignored the first of those that it did.
    pub error: Option<Error>,
}

impl Inputs {
    /// Takes in one update's views and points.
    pub fn read(&mut self, views: &[View], points: &[PointOfInterest], recipe: &Recipe) {
        self.error = None;
        self.discs.clear();
        for point in self.at_most(MOST_POINTS, "points", points) {
            let disc = self.disc_around(point, recipe);
            self.discs.extend(disc);
        }
        let has_moved = self.read_views(views);
        self.still_for = match self.still_for {
            None if !views.is_empty() && self.views.iter().all(Option::is_none) => None,
            None => Some(REST),
            Some(_) if has_moved => Some(0),
            Some(updates) => Some(REST.min(updates + 1)),
        };
    }

    /// False while the host has passed nothing but views that are not valid.
    pub fn has_begun(&self) -> bool {
        self.still_for.is_some()
    }

    /// Whether the views have been the same from the start, or for [`REST`] updates.
    pub fn is_resting(&self) -> bool {
        self.still_for == Some(REST)
    }

    /// Whether they have stopped, and do not yet count as resting.
    pub fn is_coming_to_rest(&self) -> bool {
        matches!(self.still_for, Some(1..REST))
    }

    /// Returns whether any has changed.
    fn read_views(&mut self, views: &[View]) -> bool {
        let views = self.at_most(MOST_VIEWS, "views", views);
        let mut has_moved = views.len() != self.views.len();
        self.views.resize(views.len(), None);
        for (index, view) in views.iter().enumerate() {
            if view.is_valid() {
                has_moved |= self.views[index].replace(*view) != Some(*view);
            } else {
                let cause =
                    format_args!("number {index} has no extent, or a value that is not finite");
                self.refuse(1, "view", cause);
            }
        }
        has_moved
    }

    /// The ground that a point forces, if the tiling reaches it. One that is out of range is refused.
    fn disc_around(&mut self, point: &PointOfInterest, recipe: &Recipe) -> Option<Disc> {
        const FIELD: &str = "point of interest";
        let PointOfInterest { place, radius } = *point;
        let circle = format_args!("{radius} m around {}, {}", place.lon, place.lat);
        if !point.is_valid() {
            let cause = format_args!("{circle} is not a radius of up to 5000 m around a place");
            self.refuse(1, FIELD, cause);
            return None;
        }
        let disc = Disc::new(recipe.info.tiling, place.lon, place.lat, radius)?;
        if disc.tiles(recipe.finest.at(place.lon, place.lat)?.zoom) > MOST_TILES_A_POINT {
            self.refuse(1, FIELD, format_args!("{circle} takes over {MOST_TILES_A_POINT} tiles"));
            return None;
        }
        Some(disc)
    }

    /// The first `most` items. The rest are refused.
    fn at_most<'a, T>(&mut self, most: usize, field: &str, items: &'a [T]) -> &'a [T] {
        let (items, excess) = items.split_at(items.len().min(most));
        if !excess.is_empty() {
            self.refuse(excess.len(), field, format_args!("there are over {most}"));
        }
        items
    }

    fn refuse(&mut self, count: usize, field: &str, cause: fmt::Arguments<'_>) {
        self.refused += count as u64;
        self.error.get_or_insert_with(|| Error::invalid(field, cause));
    }
}
