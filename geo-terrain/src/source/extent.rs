//! Where a source has data, for a host that has to choose a place.

use super::SourceInfo;
use super::manifest::Bounds;
use crate::Error;
use crate::geodesy::wrap_longitude;

fn width([west, _, east, _]: Bounds) -> f64 {
    if east < west { east - west + 360.0 } else { east - west }
}

fn holds(bounds @ [west, south, _, north]: Bounds, lon: f64, lat: f64) -> bool {
    (lon - west).rem_euclid(360.0) <= width(bounds) && (south..=north).contains(&lat)
}

impl SourceInfo {
    /// Degrees from west to east.
    pub(crate) fn width(&self) -> f64 {
        width(self.bounds)
    }

    /// Whether a place lies within [`Self::bounds`].
    pub fn covers(&self, lon: f64, lat: f64) -> bool {
        holds(self.bounds, lon, lat)
    }

    /// The longitude and latitude of the middle of its data, or of its top layer's. In rasters, it is a place that is no void.
    pub fn middle(&self) -> (f64, f64) {
        let [west, south, _, north] = self.bounds;
        self.middle.unwrap_or((wrap_longitude(west + self.width() / 2.0), (south + north) / 2.0))
    }

    /// Where to start if the user names no place: at this one if the source, or its top layer, covers it, and else at the [`Self::middle`].
    pub fn start_near(&self, lon: f64, lat: f64) -> (f64, f64) {
        if holds(self.focus.unwrap_or(self.bounds), lon, lat) { (lon, lat) } else { self.middle() }
    }

    /// Refuses a place that it does not cover. The error has its extent, and says so if the two numbers look swapped.
    pub fn check_place(&self, lon: f64, lat: f64) -> Result<(), Error> {
        if self.covers(lon, lat) {
            return Ok(());
        }
        let [west, south, east, north] = self.bounds;
        let mut cause = format!(
            "{lon}, {lat} is outside {}, which covers longitudes {west:.4} to {east:.4} and latitudes {south:.4} to {north:.4}",
            self.name
        );
        if self.covers(lat, lon) {
            cause += &format!("; latitude and longitude look swapped, so try {lat}, {lon}");
        } else if self.covers(-lon, lat) || self.covers(lon, -lat) {
            cause += "; west and south are negative";
        }
        Err(Error::invalid("place", cause))
    }

    /// For an area that does not wrap, and may reach beyond ±180°.
    pub(crate) fn overlaps_area(&self, [left, bottom, right, top]: Bounds) -> bool {
        let [west, south, _, north] = self.bounds;
        let east = west + self.width();
        [-360.0, 0.0, 360.0].iter().any(|turn| left + turn < east && right + turn > west)
            && (south <= -90.0 || top > south)
            && (north >= 90.0 || bottom < north)
    }
}
