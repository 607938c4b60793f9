//! How scene light becomes a picture.

use crate::error::{Result, within};

/// The factor on scene light before tone mapping.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Exposure {
    /// Metered from the picture. A dim scene stays dimmer than a bright one, as it does to the
    /// eye. It snaps on the first frame and after a reset, and otherwise eases.
    Auto {
        /// Stops added to the metered exposure.
        compensation: f32,
    },
    /// This factor.
    Manual(f32),
}

/// Exposure and grading.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// The exposure.
    pub exposure: Exposure,
    /// The share of light that is spread as bloom, 0 to 1.
    pub bloom: f32,
    /// The tone curve's steepness about middle grey, 0.5 to 3.
    pub contrast: f32,
    /// 0 is grey, 1 leaves colours alone, 2 is the most.
    pub saturation: f32,
    /// How far dim light loses its colour and turns blue, as it does to the eye at night, 0 to 1. Daylight is left alone.
    pub night_vision: f32,
    /// How much the corners darken, 0 to 1.
    pub vignette: f32,
    /// How much of the sharpness that TAA costs is restored, 0 to 1.
    pub sharpen: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            exposure: Exposure::Auto { compensation: 0.0 },
            bloom: 0.05,
            contrast: 1.45,
            saturation: 1.0,
            night_vision: 0.0,
            vignette: 0.25,
            sharpen: 0.35,
        }
    }
}

impl Look {
    pub(super) fn validate(&self) -> Result {
        match self.exposure {
            Exposure::Auto { compensation } => within("look.exposure", compensation, -20.0, 20.0)?,
            Exposure::Manual(factor) => within("look.exposure", factor, 1e-6, 1e6)?,
        }
        within("look.bloom", self.bloom, 0.0, 1.0)?;
        within("look.contrast", self.contrast, 0.5, 3.0)?;
        within("look.saturation", self.saturation, 0.0, 2.0)?;
        within("look.night_vision", self.night_vision, 0.0, 1.0)?;
        within("look.vignette", self.vignette, 0.0, 1.0)?;
        within("look.sharpen", self.sharpen, 0.0, 1.0)
    }
}
