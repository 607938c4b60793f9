//! Where a GeoTIFF lies, from its tags and keys. The numbers are those of OGC GeoTIFF 1.1.

use super::tiff_tags::{Directory, tag};
use crate::Datum;
use crate::raster::crs::{Definition, Vertical};
use crate::raster::sheet::Facts;
use glam::{DAffine2, DVec2};
use std::fmt::Write;

const MODEL_TYPE: u64 = 1024;
const RASTER_TYPE: u64 = 1025;
const GEOGRAPHIC_CRS: u64 = 2048;
const DATUM: u64 = 2050;
const ELLIPSOID: u64 = 2056;
const SEMI_MAJOR_AXIS: u64 = 2057;
const SEMI_MINOR_AXIS: u64 = 2058;
const INVERSE_FLATTENING: u64 = 2059;
const PRIME_MERIDIAN: u64 = 2061;
const TO_WGS84: u64 = 2062;
const PROJECTED_CRS: u64 = 3072;
const PROJECTION: u64 = 3074;
const METHOD: u64 = 3075;
const LINEAR_UNIT: u64 = 3076;
const LINEAR_UNIT_SIZE: u64 = 3077;
const VERTICAL_CRS: u64 = 4096;
const VERTICAL_UNIT: u64 = 4099;

const GEOGRAPHIC_MODEL: u32 = 2;
const PIXEL_IS_POINT: u32 = 2;
const USER_DEFINED: u32 = 32767;

/// PROJ's name for a parameter, and the keys that writers keep it in.
type Parameter = (&'static str, &'static [u64]);
const LATITUDE: Parameter = ("lat_0", &[3081, 3085, 3089]);
const LONGITUDE: Parameter = ("lon_0", &[3080, 3084, 3088, 3095]);
const SCALE: Parameter = ("k_0", &[3092, 3093]);
const PARALLELS: [Parameter; 2] = [("lat_1", &[3078]), ("lat_2", &[3079])];
const OBLIQUE: [Parameter; 5] =
    [LATITUDE, ("lonc", LONGITUDE.1), SCALE, ("alpha", &[3094]), ("gamma", &[3096])];
const OFFSETS: [Parameter; 2] = [("x_0", &[3082, 3086, 3090]), ("y_0", &[3083, 3087, 3091])];

/// The methods of a system that has no code.
const METHODS: [(u32, &str, &[Parameter]); 13] = [
    (1, "tmerc", &[LATITUDE, LONGITUDE, SCALE]),
    (3, "omerc +no_uoff", &OBLIQUE),
    (7, "merc", &[LONGITUDE, SCALE, ("lat_ts", &[3078])]),
    (8, "lcc", &[LATITUDE, LONGITUDE, PARALLELS[0], PARALLELS[1]]),
    (9, "lcc", &[LATITUDE, LONGITUDE, SCALE, ("lat_1", LATITUDE.1), ("lat_2", LATITUDE.1)]),
    (10, "laea", &[LATITUDE, LONGITUDE]),
    (11, "aea", &[LATITUDE, LONGITUDE, PARALLELS[0], PARALLELS[1]]),
    (12, "aeqd", &[LATITUDE, LONGITUDE]),
    (15, "stere", &[LONGITUDE, SCALE, ("lat_ts", LATITUDE.1)]),
    (16, "sterea", &[LATITUDE, LONGITUDE, SCALE]),
    (18, "cass", &[LATITUDE, LONGITUDE]),
    (22, "poly", &[LATITUDE, LONGITUDE]),
    (9815, "omerc", &OBLIQUE),
];

struct Keys<'a>(&'a Directory);

impl Keys<'_> {
    /// The tag that holds the key's value, how many numbers it has, and where they start or else the value itself.
    fn entry(&self, key: u64) -> Option<[u64; 3]> {
        let entries = self.0.integers(tag::GEO_KEYS).as_chunks::<4>().0;
        entries.iter().skip(1).find(|entry| entry[0] == key).map(|&[_, rest @ ..]| rest)
    }

    /// `None` too if it is undefined or user-defined.
    fn code(&self, key: u64) -> Option<u32> {
        let [place, _, value] = self.entry(key)?;
        u32::try_from(value).ok().filter(|&code| place == 0 && code != 0 && code != USER_DEFINED)
    }

    fn numbers(&self, key: u64) -> Option<&[f64]> {
        let [_, count, start] =
            self.entry(key).filter(|entry| entry[0] == u64::from(tag::GEO_DOUBLES))?;
        self.0.doubles(tag::GEO_DOUBLES).get(start as usize..)?.get(..count as usize)
    }

    fn number(&self, key: u64) -> Option<f64> {
        self.numbers(key)?.first().copied()
    }

    /// In metres.
    fn unit(&self, key: u64) -> Option<f64> {
        Some(match self.code(key)? {
            9001 => 1.0,
            9002 => 0.3048,
            9003 => 1200.0 / 3937.0,
            9036 => 1000.0,
            1033 => 0.01,
            1025 => 0.001,
            _ => return None,
        })
    }

    /// The code of the geographic system. The oldest have that of their datum, less 2,000.
    fn base(&self) -> Option<u32> {
        self.code(GEOGRAPHIC_CRS).or_else(|| {
            self.code(DATUM).filter(|code| (6001..7000).contains(code)).map(|code| code - 2000)
        })
    }

    /// A datum without a code, in PROJ's words.
    fn own_datum(&self) -> Option<String> {
        let mut text = match (
            self.number(SEMI_MAJOR_AXIS),
            self.number(INVERSE_FLATTENING),
            self.number(SEMI_MINOR_AXIS),
        ) {
            (Some(a), Some(inverse), _) if inverse > 0.0 => format!("+a={a} +rf={inverse}"),
            (Some(a), _, b) => format!("+a={a} +b={}", b.unwrap_or(a)),
            _ => matches!(self.code(ELLIPSOID)?, 7019 | 7030).then_some("+ellps=GRS80")?.into(),
        };
        if let Some(shift) = self.numbers(TO_WGS84) {
            _ = write!(
                text,
                " +towgs84={}",
                shift.iter().map(f64::to_string).collect::<Vec<_>>().join(",")
            );
        }
        if let Some(meridian) = self.number(PRIME_MERIDIAN).filter(|&meridian| meridian != 0.0) {
            _ = write!(text, " +pm={meridian}");
        }
        Some(text)
    }

    /// A projection without a code, in PROJ's words.
    fn own_projection(&self, unit: f64) -> Option<String> {
        match self.code(PROJECTION) {
            Some(code @ 16001..=16060) => return Some(format!("+proj=utm +zone={}", code - 16000)),
            Some(code @ 16101..=16160) => {
                return Some(format!("+proj=utm +zone={} +south", code - 16100));
            }
            _ => {}
        }
        let code = self.code(METHOD)?;
        let Some((_, name, parameters)) = METHODS.iter().find(|method| method.0 == code) else {
            // The parser names it as the cause.
            return Some(format!("+proj=geotiff_method_{code}"));
        };
        let value = |(_, keys): &Parameter| keys.iter().find_map(|&key| self.number(key));
        let mut text = format!("+proj={name}");
        if *name == "stere" {
            _ = write!(text, " +lat_0={}", 90f64.copysign(value(&LATITUDE)?));
        }
        for (parameter, factor) in
            parameters.iter().map(|it| (it, 1.0)).chain(OFFSETS.iter().map(|it| (it, unit)))
        {
            _ = value(parameter).map(|value| write!(text, " +{}={}", parameter.0, value * factor));
        }
        Some(text)
    }

    fn crs(&self) -> Option<Definition> {
        let unit = self.unit(LINEAR_UNIT).or_else(|| self.number(LINEAR_UNIT_SIZE));
        let has_own_shift = self.numbers(TO_WGS84).is_some() && self.code(GEOGRAPHIC_CRS).is_none();
        let base = self.base().filter(|_| !has_own_shift);
        if self.code(MODEL_TYPE) == Some(GEOGRAPHIC_MODEL) {
            let own = || Some(format!("+proj=longlat {}", self.own_datum()?));
            return base.map(|code| format!("EPSG:{code}")).or_else(own).map(Definition::new);
        }
        if let Some(code) = self.code(PROJECTED_CRS) {
            return Some(Definition { text: format!("EPSG:{code}"), base: None, unit });
        }
        let unit = unit.unwrap_or(1.0);
        let spelled_out = || {
            let datum = if base.is_some() { "+datum=WGS84".into() } else { self.own_datum()? };
            Some(Definition {
                text: format!("{} {datum} +to_meter={unit}", self.own_projection(unit)?),
                base,
                unit: None,
            })
        };
        // ArcGIS, and GDAL where the keys will not do, write WKT into a citation.
        let texts = self.0.text(tag::GEO_TEXTS);
        let cited =
            texts.split_once("ESRI PE String = ").and_then(|(_, rest)| rest.split('|').next());
        cited.map(Definition::new).or_else(spelled_out)
    }
}

pub(super) fn facts(directory: &Directory) -> Result<Facts, &'static str> {
    let keys = Keys(directory);
    let tags =
        [tag::PIXEL_SCALE, tag::TIE_POINTS, tag::TRANSFORMATION].map(|tag| directory.doubles(tag));
    let affine = match tags {
        [&[width, height, ..], &[column, row, _, x, y, ..], _] if width != 0.0 => {
            let scale = DVec2::new(width, -height);
            Some(DAffine2::from_scale_angle_translation(
                scale,
                0.0,
                DVec2::new(x, y) - DVec2::new(column, row) * scale,
            ))
        }
        [_, _, &[a, b, _, x, c, d, _, y, ..]] => {
            Some(DAffine2::from_cols_array(&[a, c, b, d, x, y]))
        }
        [_, points, _] if points.len() > 6 => {
            return Err(
                "it is placed by control points; rectify it, as with `gdalwarp IN OUT.tif`",
            );
        }
        _ => None,
    };
    let to_centre = if keys.code(RASTER_TYPE) == Some(PIXEL_IS_POINT) { -0.5 } else { 0.0 };
    let vertical = keys.code(VERTICAL_CRS).and_then(|code| match code {
        // GeoTIFF 1.0 had codes of its own for heights above an ellipsoid.
        5001..=5033 => Some(Vertical { unit: 1.0, datum: Datum::Ellipsoid }),
        code => Vertical::of_code(code),
    });
    // As in GDAL, these count only with a vertical system.
    let (scale, offset) = match tags {
        [&[_, _, scale, ..], &[_, _, number, _, _, height, ..], _]
            if vertical.is_some() && scale != 0.0 =>
        {
            (Some(scale), Some(height - number * scale))
        }
        _ => (None, None),
    };
    Ok(Facts {
        crs: keys.crs(),
        crs_from_pixel: affine
            .map(|affine| affine * DAffine2::from_translation(DVec2::splat(to_centre))),
        no_data: None,
        scale,
        offset,
        unit: keys.unit(VERTICAL_UNIT).or(vertical.map(|it| it.unit)),
        datum: vertical.map(|it| it.datum),
    })
}
