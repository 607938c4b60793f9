//! Seeded landscapes, served as tiles like any other source. Each has a viewpoint with a long drop to its north-east.

pub(crate) mod by_seed;
mod canyon;
mod coast;
mod drainage;
mod mountains;
mod strata;

use crate::geodesy::{EQUATORIAL_RADIUS, wrap_longitude};
use crate::noise::NoiseGrid;
use crate::{Climate, Error, HeightRaster, Landscape, SourceInfo, SourceOptions, TileId, Tiling};
use canyon::Canyon;
use coast::Coast;
use glam::DVec2;
use mountains::Mountains;
use serde::{Deserialize, Serialize};

const SIZE: usize = 256;
const MAX_ZOOM: u8 = 16;
/// Metres from the chosen place north-east to the edge of the drop.
const SETBACK: f64 = 30.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Canyon,
    Mountains,
    Coast,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Canyon, Self::Mountains, Self::Coast];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    fn name(self) -> &'static str {
        ["generated", "generated-mountains", "generated-coast"][self as usize]
    }
}

/// All that a landscape is made from.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Origin {
    kind: Kind,
    place: (f64, f64),
    max_zoom: u8,
    seed: u64,
}

enum Form {
    Canyon(Canyon),
    Mountains(Mountains),
    Coast(Coast),
}

pub(crate) struct Generated {
    origin: Origin,
    form: Form,
}

/// The samples of a grid of metres east and north, as metres to the right of the viewpoint and ahead of it.
fn from_viewpoint<'a>(grid: &'a NoiseGrid) -> impl Iterator<Item = DVec2> + 'a {
    let turned = |east: f64, north: f64| {
        DVec2::new(east - north, east + north) * std::f64::consts::FRAC_1_SQRT_2
    };
    grid.ys.iter().flat_map(move |&north| grid.xs.iter().map(move |&east| turned(east, north)))
}

impl Generated {
    pub fn new(kind: Kind, options: &SourceOptions) -> Result<Self, Error> {
        Self::of(Origin {
            kind,
            place: options.generated_at,
            max_zoom: options.max_zoom.unwrap_or(MAX_ZOOM).min(MAX_ZOOM),
            seed: options.generated_seed.wrapping_mul(1000),
        })
    }

    fn of(origin: Origin) -> Result<Self, Error> {
        let Origin { kind, place: (lon, lat), seed, .. } = origin;
        let refuse = |cause| Err(Error::invalid("place for the generated canyon", cause));
        if !(lon.is_finite() && lat.is_finite()) {
            return refuse(format!("{lon}, {lat} is not a longitude and a latitude"));
        }
        if lat.abs() > 85.0 {
            return refuse(format!("latitude {lat} is too near a pole; choose one from -85 to 85"));
        }
        let form = match kind {
            Kind::Canyon => Form::Canyon(Canyon::new(seed)),
            Kind::Mountains => Form::Mountains(Mountains::new(seed)),
            Kind::Coast => Form::Coast(Coast::new(seed)),
        };
        Ok(Self { origin, form })
    }

    pub fn info(&self) -> Result<SourceInfo, Error> {
        let Origin { kind, max_zoom, .. } = self.origin;
        let (climate, water_level) = match kind {
            Kind::Canyon => (Climate::only(Landscape::Desert), strata::RIVER_HEIGHT + 3.0),
            Kind::Mountains => (mountains::CLIMATE, mountains::LAKE),
            Kind::Coast => (Climate::only(Landscape::Grassland), 0.0),
        };
        Ok(SourceInfo {
            credit: "Generated terrain".into(),
            bordered: true,
            palette: if kind == Kind::Canyon { strata::palette()? } else { climate.palette() },
            climate: Some(climate),
            water_level: Some(water_level),
            ..SourceInfo::new(kind.name(), max_zoom)
        })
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
        let (grid, pixel) =
            (NoiseGrid { xs: &xs, ys: &ys }, tiling.scale(lat).x * tile.span() / SIZE as f64);
        let heights = match &self.form {
            Form::Canyon(canyon) => canyon.heights(&grid, pixel),
            Form::Mountains(mountains) => mountains.heights(&grid, pixel),
            Form::Coast(coast) => coast.heights(&grid, pixel),
        };
        HeightRaster::with_border(SIZE, heights)
    }
}
