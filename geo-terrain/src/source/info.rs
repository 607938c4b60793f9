//! What a source says about itself.

use crate::tiling::MAX_ZOOM;
use crate::{Climate, Error, Palette, TileId, Tiling};

/// What heights are measured from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Datum {
    /// Mean sea level, which is taken to be the EGM96 geoid. See [`TerrainSource::with_geoid`](crate::TerrainSource::with_geoid).
    #[default]
    SeaLevel,
    /// The WGS84 ellipsoid.
    Ellipsoid,
}

/// What a source covers, and whom to credit for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SourceInfo {
    /// A name to show. Of a URL it has only the scheme and the host, so it holds no key.
    pub name: String,
    /// The line to show wherever the data is shown, as plain text. Empty if the source states none.
    pub credit: String,
    /// Something that the user should be told once, such as terms that are not being met.
    pub notice: Option<String>,
    /// What heights are measured from.
    pub datum: Datum,
    /// How the tiles are laid out.
    pub tiling: Tiling,
    /// The coarsest zoom that has tiles.
    pub min_zoom: u8,
    /// The finest zoom that has tiles, at most 24.
    pub max_zoom: u8,
    /// West, south, east and north in degrees. West is the greater across the antimeridian.
    pub bounds: [f64; 4],
    /// Whether the tiles are [`TerrainTile::Mesh`](crate::TerrainTile::Mesh) and not rasters.
    pub meshes: bool,
    /// Whether the rasters come [with a border](crate::HeightRaster::with_border), so that no neighbour is loaded ahead.
    pub bordered: bool,
    /// The colours that suit this ground where it has no imagery.
    pub palette: Palette,
    /// Its own climate, if that is not the one of its place on Earth. Its `palette` then suits it.
    pub climate: Option<Climate>,
    /// The height below which all of its ground is under water, if it knows. No other [water](crate::SceneSettings::water) is then sought.
    pub water_level: Option<f32>,
    /// Whether every level is cut from the same data, so that a coarser one knows nothing of a void.
    pub(crate) has_exact_voids: bool,
    /// A better middle than that of the bounds.
    pub(crate) middle: Option<(f64, f64)>,
    /// The bounds of what the user came to see, if they are not those of the whole source.
    pub(crate) focus: Option<[f64; 4]>,
}

impl SourceInfo {
    /// A worldwide Web Mercator source of rasters from zoom 0 to `max_zoom`.
    pub fn new(name: impl Into<String>, max_zoom: u8) -> Self {
        Self {
            name: name.into(),
            credit: String::new(),
            notice: None,
            datum: Datum::SeaLevel,
            tiling: Tiling::WebMercator,
            min_zoom: 0,
            max_zoom,
            bounds: [-180.0, -90.0, 180.0, 90.0],
            meshes: false,
            bordered: false,
            palette: Palette::default(),
            climate: None,
            water_level: None,
            has_exact_voids: false,
            middle: None,
            focus: None,
        }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let [west, south, east, north] = self.bounds;
        if self.min_zoom > self.max_zoom || self.max_zoom > MAX_ZOOM {
            let cause = format!(
                "{} to {} is not a range within 0 to {MAX_ZOOM}",
                self.min_zoom, self.max_zoom
            );
            return Err(Error::invalid(format!("zooms of {}", self.name), cause));
        }
        if !(west.is_finite() && east.is_finite() && south <= north) {
            let cause = format!("{:?} is not west, south, east, north", self.bounds);
            return Err(Error::invalid(format!("bounds of {}", self.name), cause));
        }
        if self.water_level.is_some_and(|level| !level.is_finite()) {
            return Err(Error::invalid(
                format!("water level of {}", self.name),
                "it is not finite",
            ));
        }
        Ok(())
    }

    pub(super) fn name_of(&self, tile: TileId) -> String {
        format!("tile {tile} of {}", self.name)
    }

    /// Whether any of the tile lies within the bounds.
    pub(crate) fn overlaps(&self, tile: TileId) -> bool {
        let [(west, north), (east, south)] =
            [0.0, 1.0].map(|end| self.tiling.lon_lat(tile, end, end));
        self.overlaps_area([west, south, east, north])
    }

    /// Whether the tile is worth asking for.
    pub(crate) fn may_have(&self, tile: TileId) -> bool {
        (self.min_zoom..=self.max_zoom).contains(&tile.zoom) && self.overlaps(tile)
    }
}
