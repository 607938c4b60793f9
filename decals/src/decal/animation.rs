//! How a decal changes over its life and across its volume.

use std::f32::consts::PI;

use crate::error::{LARGEST, Result, fraction, not_negative, positive, within};

/// Where and when a decal fades. A pair runs from full strength to none.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fade {
    /// Seconds over which it appears. Default: 0.
    pub in_seconds: f32,
    /// Seconds over which it goes, at the end of its lifetime. Default: 0.
    pub out_seconds: f32,
    /// The angle between the surface and one that faces the projector squarely, in radians. It
    /// keeps the image from smearing down steep faces. Default: 60° to 75°.
    pub angle: Option<[f32; 2]>,
    /// The share of the volume's depth that fades, half at each end. Default: 0.2.
    pub depth: f32,
    /// The distance from the camera, in metres. Default: none.
    pub distance: Option<[f32; 2]>,
}

impl Default for Fade {
    fn default() -> Self {
        Self {
            in_seconds: 0.0,
            out_seconds: 0.0,
            angle: Some([60.0, 75.0].map(f32::to_radians)),
            depth: 0.2,
            distance: None,
        }
    }
}

impl Fade {
    pub(super) fn validate(&self) -> Result<()> {
        not_negative("fade.in_seconds", self.in_seconds)?;
        not_negative("fade.out_seconds", self.out_seconds)?;
        fraction("fade.depth", self.depth)?;
        let pairs = [("fade.angle", self.angle, PI), ("fade.distance", self.distance, LARGEST)];
        for (name, pair, most) in pairs {
            if let Some([full, none]) = pair {
                within(name, full, 0.0, most)?;
                within(name, none, full, most)?;
            }
        }
        Ok(())
    }
}

/// An image that spreads to its projector's full width, fast at first and then more slowly.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Growth {
    /// Its first width, as a multiple of its last. Over 1, it shrinks.
    pub from: f32,
    /// How long it takes.
    pub seconds: f32,
}

impl Growth {
    /// Growth from a multiple of the full width, over a time.
    pub fn new(from: f32, seconds: f32) -> Self {
        Self { from, seconds }
    }

    pub(super) fn validate(&self) -> Result<()> {
        within("growth.from", self.from, 0.0, 1e3)?;
        positive("growth.seconds", self.seconds)
    }
}

/// How a flipbook plays. Neighbouring frames are cross-faded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Playback {
    /// From the first frame at birth to the last at expiry. With no lifetime, the first stays.
    #[default]
    OverLife,
    /// Once, at this many frames a second; the last frame stays.
    Once(f32),
    /// Round and round, at this many frames a second.
    Loop(f32),
}

impl Playback {
    pub(super) fn validate(&self) -> Result<()> {
        match *self {
            Self::OverLife => Ok(()),
            Self::Once(rate) | Self::Loop(rate) => within("playback", rate, 0.0, 1e4),
        }
    }
}
