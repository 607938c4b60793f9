//! Geodetic and Earth-centred, Earth-fixed (ECEF) coordinates on WGS84.

use super::series::sin_cos;
use glam::DVec3;
use serde::{Deserialize, Serialize};

pub(crate) const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const POLAR_RADIUS: f64 = EQUATORIAL_RADIUS * (1.0 - FLATTENING);
const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);

/// A place on or near the Earth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Geodetic {
    /// Degrees east of Greenwich.
    pub lon: f64,
    /// Degrees north of the equator.
    pub lat: f64,
    /// Metres above the ellipsoid.
    pub height: f64,
}

impl Geodetic {
    /// From degrees and metres.
    pub const fn new(lon: f64, lat: f64, height: f64) -> Self {
        Self { lon, lat, height }
    }

    /// The same place in ECEF metres.
    pub fn to_ecef(self) -> DVec3 {
        Parallel::new(self.lat).point(Meridian::new(self.lon), self.height)
    }

    /// The place at an ECEF position, within a micrometre from the sea floor to the Moon.
    pub fn from_ecef(ecef: DVec3) -> Self {
        // Bowring's (1976) iteration on the parametric latitude, kept as a sine and a cosine.
        let from_axis = ecef.truncate().length();
        let mut parametric =
            glam::dvec2(from_axis * (1.0 - FLATTENING), ecef.z).normalize_or(glam::DVec2::X);
        let mut latitude = parametric;
        for _ in 0..3 {
            latitude = glam::dvec2(
                from_axis - ECCENTRICITY_SQUARED * EQUATORIAL_RADIUS * parametric.x.powi(3),
                ecef.z
                    + ECCENTRICITY_SQUARED / (1.0 - ECCENTRICITY_SQUARED)
                        * POLAR_RADIUS
                        * parametric.y.powi(3),
            );
            parametric = glam::dvec2(latitude.x, latitude.y * (1.0 - FLATTENING))
                .normalize_or(glam::DVec2::X);
        }
        let (cos, sin) = latitude.normalize_or(glam::DVec2::X).into();
        let surface = EQUATORIAL_RADIUS * (1.0 - ECCENTRICITY_SQUARED * sin * sin).sqrt();
        Self::new(
            ecef.y.atan2(ecef.x).to_degrees(),
            sin.atan2(cos).to_degrees(),
            from_axis * cos + ecef.z * sin - surface,
        )
    }

    /// The ellipsoid's outward normal here, in ECEF.
    pub fn up(self) -> DVec3 {
        Parallel::new(self.lat).up(Meridian::new(self.lon))
    }
}

/// Brings a longitude, or a difference of two, into -180..180.
#[inline]
pub(crate) fn wrap_longitude(lon: f64) -> f64 {
    if (-180.0..180.0).contains(&lon) {
        lon
    } else {
        (lon % 360.0 + 180.0).rem_euclid(360.0) - 180.0
    }
}

/// What all points of one longitude share. Grids compute it once a column.
#[derive(Clone, Copy)]
pub(crate) struct Meridian {
    pub sin: f64,
    pub cos: f64,
}

impl Meridian {
    #[inline]
    pub fn new(lon: f64) -> Self {
        let (sin, cos) = sin_cos(lon);
        Self { sin, cos }
    }
}

/// What all points of one latitude share. Grids compute it once a row.
#[derive(Clone, Copy)]
pub(crate) struct Parallel {
    pub sin: f64,
    pub cos: f64,
    /// The radius of curvature from east to west.
    prime_vertical: f64,
}

impl Parallel {
    #[inline]
    pub fn new(lat: f64) -> Self {
        let (sin, cos) = sin_cos(lat);
        Self {
            sin,
            cos,
            prime_vertical: EQUATORIAL_RADIUS / (1.0 - ECCENTRICITY_SQUARED * sin * sin).sqrt(),
        }
    }

    #[inline]
    pub fn point(self, meridian: Meridian, height: f64) -> DVec3 {
        let from_axis = (self.prime_vertical + height) * self.cos;
        let z = (self.prime_vertical * (1.0 - ECCENTRICITY_SQUARED) + height) * self.sin;
        DVec3::new(from_axis * meridian.cos, from_axis * meridian.sin, z)
    }

    #[inline]
    pub fn up(self, meridian: Meridian) -> DVec3 {
        DVec3::new(self.cos * meridian.cos, self.cos * meridian.sin, self.sin)
    }
}
