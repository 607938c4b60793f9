//! Where sea level lies.

use super::egm96::egm96;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) enum Geoid {
    Egm96,
    /// The host's function.
    Own(Arc<dyn Fn(f64, f64) -> f64 + Send + Sync>),
}

impl Geoid {
    /// Metres from the ellipsoid up to sea level, at a longitude within ±180°.
    #[inline]
    pub fn height(&self, lon: f64, lat: f64) -> f64 {
        match self {
            Self::Egm96 => egm96(lon, lat),
            Self::Own(height) => height(lon, lat),
        }
    }
}
