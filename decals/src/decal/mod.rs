//! A decal, as plain data.

mod animation;
mod projector;
mod shading;

pub use animation::{Fade, Growth, Playback};
use glam::Vec4;
pub use projector::{Projector, Volume};
pub use shading::{Blend, Lit, NormalBlend, Shading};

use crate::TextureHandle;
use crate::error::{Result, fraction, positive, within};

/// The largest value of the 16-bit floats in which colours end up.
const BRIGHTEST: f32 = 65504.0;

/// An image, where it is projected, and what it does to the surfaces there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decal {
    /// Where it lands.
    pub projector: Projector,
    /// What it shows. Default: none, which is opaque white and flat.
    pub texture: Option<TextureHandle>,
    /// Multiplies the texture's linear colour and its alpha. Default: white.
    pub tint: Vec4,
    /// Whether it is lit, and what it changes. Default: lit, changing colour and normal.
    pub shading: Shading,
    /// A higher priority lies on top; among equals, the newer does. Default: 0.
    pub priority: i8,
    /// With [`Receivers::Bits`](crate::Receivers::Bits), the receivers that it lands on.
    /// Default: all.
    pub mask: u32,
    /// Seconds until it expires. Default: none, so it stays until removed or recycled.
    pub lifetime: Option<f32>,
    /// Where and when it fades.
    pub fade: Fade,
    /// How it spreads. Default: it does not.
    pub growth: Option<Growth>,
    /// How a texture of several frames plays.
    pub playback: Playback,
}

impl Decal {
    /// A plain white decal.
    pub fn new(projector: Projector) -> Self {
        Self {
            projector,
            texture: None,
            tint: Vec4::ONE,
            shading: Shading::Lit(Lit::default()),
            priority: 0,
            mask: u32::MAX,
            lifetime: None,
            fade: Fade::default(),
            growth: None,
            playback: Playback::default(),
        }
    }

    pub(crate) fn is_lit(&self) -> bool {
        matches!(self.shading, Shading::Lit(_))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.projector.validate()?;
        for channel in self.tint.truncate().to_array() {
            within("tint", channel, 0.0, BRIGHTEST)?;
        }
        fraction("the tint's alpha", self.tint.w)?;
        if let Shading::Lit(lit) = &self.shading {
            lit.validate()?;
        }
        self.lifetime.map_or(Ok(()), |lifetime| positive("lifetime", lifetime))?;
        self.fade.validate()?;
        self.growth.map_or(Ok(()), |growth| growth.validate())?;
        self.playback.validate()
    }
}
