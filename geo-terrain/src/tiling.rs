//! How the Earth is cut into tiles.
//!
//! *Map coordinates* count root tiles: x grows east from the antimeridian and y south from the top edge.

use crate::geodesy::{EQUATORIAL_RADIUS, mercator_northing, wrap_longitude};
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::f64::consts::{PI, TAU};
use std::fmt;

/// The deepest zoom that a source may declare. A pixel there is under a centimetre wide.
pub(crate) const MAX_ZOOM: u8 = 24;

/// A tile's address. Rows count from the north, whatever the service's own habit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TileId {
    /// The level in the pyramid; 0 is the coarsest.
    pub zoom: u8,
    /// The column, from the antimeridian eastwards.
    pub x: u32,
    /// The row, from the north.
    pub y: u32,
}

impl TileId {
    /// From its three numbers.
    pub const fn new(zoom: u8, x: u32, y: u32) -> Self {
        Self { zoom, x, y }
    }

    /// Whether the two are the same, or one lies within the other.
    pub fn overlaps(self, other: Self) -> bool {
        self.ancestor(other.zoom) == other.ancestor(self.zoom)
    }

    /// The tile that holds this one at a zoom no deeper than its own.
    pub(crate) fn ancestor(self, zoom: u8) -> Self {
        let steps = self.zoom.saturating_sub(zoom);
        Self::new(
            self.zoom - steps,
            self.x.unbounded_shr(steps.into()),
            self.y.unbounded_shr(steps.into()),
        )
    }

    /// Quadrants run north-west, north-east, south-west, south-east.
    pub(crate) fn child(self, quadrant: usize) -> Self {
        Self::new(
            self.zoom + 1,
            self.x * 2 + (quadrant as u32 & 1),
            self.y * 2 + (quadrant as u32 >> 1),
        )
    }

    /// The row counted from the south.
    pub(crate) fn tms_row(self) -> u32 {
        (1 << self.zoom) - 1 - self.y
    }

    /// The tile's side in map coordinates.
    #[inline]
    pub(crate) fn span(self) -> f64 {
        1.0 / f64::from(1u32 << self.zoom)
    }

    /// The map coordinates of a point given in 0..1 across the tile.
    pub(crate) fn to_map(self, within: DVec2) -> DVec2 {
        (DVec2::new(self.x.into(), self.y.into()) + within) * self.span()
    }

    /// Where a point of the map lies in 0..1 across the tile.
    #[inline]
    pub(crate) fn within(self, map: DVec2) -> DVec2 {
        map * f64::from(1u32 << self.zoom) - DVec2::new(self.x.into(), self.y.into())
    }
}

impl fmt::Display for TileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.zoom, self.x, self.y)
    }
}

/// A map coordinate in fixed point, whose bits spell the way down the pyramid. A step is under 20 nm.
#[derive(Clone, Copy)]
pub(crate) struct Fixed(u64);

impl Fixed {
    const BITS: u32 = 51;

    /// `None` outside `0..=roots`, which is at most 2. The far edge counts as just inside.
    #[inline(always)]
    pub fn new(at: f64, roots: u32) -> Option<Self> {
        // Floats from 2 to 4 are evenly spaced.
        let steps = (at + 2.0).to_bits().wrapping_sub(2f64.to_bits());
        let end = u64::from(roots) << Self::BITS;
        (steps <= end).then(|| Self(steps.min(end - 1)))
    }

    /// The column or row of its tile at a zoom.
    #[inline(always)]
    pub fn tile(self, zoom: u32) -> usize {
        (self.0 >> (Self::BITS - zoom)) as usize
    }

    /// Where it lies in that tile, in 2⁻⁶⁴ths.
    #[inline(always)]
    pub fn within(self, zoom: u8) -> u64 {
        self.0 << (64 - Self::BITS + u32::from(zoom))
    }
}

/// A tiling scheme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Tiling {
    /// EPSG:3857, with one root tile. It ends at 85.05° north and south.
    #[default]
    WebMercator,
    /// EPSG:4326, with two root tiles side by side.
    Geographic,
}

impl Tiling {
    /// The tile that holds a place, if the tiling reaches it and `zoom` is at most 30.
    pub fn tile_at(self, lon: f64, lat: f64, zoom: u8) -> Option<TileId> {
        let map = self.to_map(lon, lat).filter(|_| zoom <= 30)?;
        let rows = 1u32 << zoom;
        let cell = map * f64::from(rows);
        Some(TileId::new(
            zoom,
            (cell.x as u32).min(self.roots() * rows - 1),
            (cell.y as u32).min(rows - 1),
        ))
    }

    /// The longitude and latitude of a point in a tile; `(0, 0)` is its north-west corner and `(1, 1)` its south-east.
    pub fn lon_lat(self, tile: TileId, u: f64, v: f64) -> (f64, f64) {
        let map = (DVec2::new(tile.x.into(), tile.y.into()) + DVec2::new(u, v))
            * 0.5f64.powi(tile.zoom.into());
        (self.lon(map.x), self.lat(map.y))
    }

    #[inline]
    pub(crate) fn roots(self) -> u32 {
        match self {
            Self::WebMercator => 1,
            Self::Geographic => 2,
        }
    }

    pub(crate) fn lon(self, x: f64) -> f64 {
        x * 360.0 / f64::from(self.roots()) - 180.0
    }

    pub(crate) fn lat(self, y: f64) -> f64 {
        match self {
            Self::WebMercator => (PI * (1.0 - 2.0 * y)).sinh().atan().to_degrees(),
            Self::Geographic => 90.0 - 180.0 * y,
        }
    }

    #[inline]
    pub(crate) fn x(self, lon: f64) -> f64 {
        (wrap_longitude(lon) + 180.0) * (f64::from(self.roots()) / 360.0)
    }

    /// Outside 0..1 where the tiling does not reach.
    #[inline(always)]
    pub(crate) fn y(self, lat: f64) -> f64 {
        match self {
            Self::WebMercator if lat.abs() <= 90.0 => 0.5 - mercator_northing(lat),
            _ => (90.0 - lat) / 180.0,
        }
    }

    /// `None` where the tiling does not reach.
    #[inline(always)]
    pub(crate) fn fixed(self, lon: f64, lat: f64) -> Option<[Fixed; 2]> {
        Some([Fixed::new(self.x(lon), self.roots())?, Fixed::new(self.y(lat), 1)?])
    }

    pub(crate) fn to_map(self, lon: f64, lat: f64) -> Option<DVec2> {
        let map = DVec2::new(self.x(lon), self.y(lat));
        (map.x.is_finite() && (0.0..=1.0).contains(&map.y)).then_some(map)
    }

    /// Metres in one unit of map x and y at a latitude, on a sphere.
    pub(crate) fn scale(self, lat: f64) -> DVec2 {
        let around = TAU * EQUATORIAL_RADIUS;
        let parallel = around * lat.to_radians().cos().max(1e-9);
        match self {
            Self::WebMercator => DVec2::splat(parallel),
            Self::Geographic => DVec2::new(parallel, around) * 0.5,
        }
    }

    /// The tile's extent in metres, at its latitude nearest to the equator.
    pub(crate) fn size(self, tile: TileId) -> DVec2 {
        let y = 0.5f64.clamp(tile.to_map(DVec2::ZERO).y, tile.to_map(DVec2::ONE).y);
        self.scale(self.lat(y)) * tile.span()
    }
}

/// The place of a point of the unit square along a Z-order curve, which passes through one tile after another at every zoom.
pub(crate) fn z_order(point: DVec2) -> u64 {
    let spread = |at: f64| {
        let steps = [
            (16, 0x0000_ffff_0000_ffff),
            (8, 0x00ff_00ff_00ff_00ff),
            (4, 0x0f0f_0f0f_0f0f_0f0f),
            (2, 0x3333_3333_3333_3333),
            (1, 0x5555_5555_5555_5555),
        ];
        let bits = u64::from((at * 4_294_967_296.0) as u32);
        steps.into_iter().fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    spread(point.x) | spread(point.y) << 1
}
