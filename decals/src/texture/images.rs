//! The pictures that a host supplies.

use glam::UVec2;

use crate::error::{Result, require, within};

/// The most texels along a frame's side.
const LONGEST_SIDE: u32 = 16_384;

/// The maps of one decal: rows from the top, and for a flipbook one whole frame after another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Images {
    /// The width and height of a frame, each at most 16,384.
    pub size: UVec2,
    /// sRGB colour with straight alpha. The alpha is the decal's shape, for every channel.
    pub color: Vec<[u8; 4]>,
    /// A normal map in glTF's convention: linear, with red to the right and green to the top.
    pub normal: Option<Vec<[u8; 3]>>,
    /// A linear multiplier of [`Lit::roughness`](crate::Lit::roughness).
    pub roughness: Option<Vec<u8>>,
}

impl Images {
    /// A colour map alone. Its length decides the number of frames.
    pub fn new(size: UVec2, color: Vec<[u8; 4]>) -> Self {
        Self { size, color, normal: None, roughness: None }
    }

    pub(super) fn texels(&self) -> usize {
        (self.size.x as usize).saturating_mul(self.size.y as usize)
    }

    /// Checks the maps against each other, and returns the number of frames.
    pub(super) fn frames(&self) -> Result<u32> {
        require(self.texels() > 0, "the images' size", "at least one texel", self.size.to_array())?;
        within("the images' longer side", self.size.max_element(), 1, LONGEST_SIDE)?;
        let (length, texels) = (self.color.len(), self.texels());
        let whole = length > 0 && length.is_multiple_of(texels);
        require(whole, "the colour map's length", format_args!("frames of {texels}"), length)?;
        let others = [
            ("the normal map's length", self.normal.as_ref().map(Vec::len)),
            ("the roughness map's length", self.roughness.as_ref().map(Vec::len)),
        ];
        for (name, found) in others {
            let found = found.unwrap_or(length);
            require(found == length, name, format_args!("the colour map's {length}"), found)?;
        }
        Ok(u32::try_from(length / texels).unwrap_or(u32::MAX))
    }
}
