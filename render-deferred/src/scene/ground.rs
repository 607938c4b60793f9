//! What the ground is made of.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::error::{Result, color_within, ensure, within};
use crate::{Assets, Texture};

pub(crate) const MAX_GROUND_LAYERS: usize = 8;

/// The layers that cover every material with [`detail`](crate::MaterialData::detail), in world space.
///
/// The default is soil with patches of gravel, and rock where it is steep, all in the material's own hue.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ground {
    /// One to eight. The first lies everywhere, and each later one covers those before it, as far as its rules allow.
    /// A pixel shows the two that weigh most.
    pub layers: Vec<GroundLayer>,
    /// The strength of the ridges and gullies whose size follows the distance, 0 to 2.
    pub erosion: f32,
    /// With this, the last of a material's [`layer_weights`](crate::MaterialData::layer_weights) says how deep the ground
    /// lies under water: `0.5 + 0.5 * d / (|d| + 2)` for `d` metres, which are negative on land. The mesh is the water's surface.
    pub water: Option<Water>,
}

/// A sea or a lake, with waves, surf and rings of rain.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// The linear albedo of deep water.
    pub color: Vec3,
    /// How fast the bed's red, green and blue are lost, for each metre of depth.
    pub absorption: Vec3,
    /// From 0 for a mirror to 2 for a gale. Surf begins at a half.
    pub waves: f32,
}

impl Default for Water {
    fn default() -> Self {
        Self {
            color: Vec3::new(0.003, 0.022, 0.045),
            absorption: Vec3::new(1.1, 0.36, 0.32),
            waves: 1.0,
        }
    }
}

/// A pattern that tiles.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum GroundTexture {
    /// Cracked slabs.
    Rock,
    /// Loose stones.
    Gravel,
    /// Ripples.
    Sand,
    /// Clods and grit.
    Soil,
    /// Short blades in tufts.
    Grass,
    /// Soft drifts.
    Snow,
    /// The host's own, which is resampled to the size of the detail maps when a frame first uses it.
    Image {
        /// Its brighter parts count as higher. Its hues show only as far as the layer is [`painted`](GroundLayer::painted).
        color: Texture,
        /// Tangent-space normals. Without them, slopes follow the colour's brightness.
        normals: Option<Texture>,
    },
}

/// One kind of ground, and where it lies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GroundLayer {
    /// Its pattern. Copies are shifted at random and blended, so that no repeat shows.
    pub texture: GroundTexture,
    /// Metres across the pattern, from 0.05 to 256.
    pub size: f32,
    /// Scales the pattern's slopes, 0 to 4.
    pub relief: f32,
    /// Stops between a built-in pattern's light and dark parts, in each channel. A grey keeps the hue.
    pub contrast: Vec3,
    /// Its own linear colour, which multiplies an image's.
    pub color: Vec3,
    /// How far its own colour replaces the material's, 0 to 1. With 0 the pattern only varies the material's.
    pub paint: f32,
    /// The strength of level strata on its steep faces, 0 to 2.
    pub bedding: f32,
    /// 1 for what drinks the rain, as soil does, and 0 for what wears it as a shining film.
    pub absorbency: f32,
    /// How much it covers where all else allows, 0 to 1. As that falls, its highest parts are the last to go.
    pub weight: f32,
    /// Which of a material's four [`layer_weights`](crate::MaterialData::layer_weights) multiplies `weight`.
    pub channel: Option<u8>,
    /// The share of the ground that it leaves bare, in patches, 0 to 1.
    pub patchiness: f32,
    /// In degrees. Its edges are ragged by a few.
    pub slopes: RangeInclusive<f32>,
    /// In metres above sea level, by [`Environment::altitude`](crate::Environment::altitude). Its edges are ragged by 20 m.
    pub heights: RangeInclusive<f32>,
    /// In metres from the camera. It fades in up to three times the start, and out from a quarter of the end.
    pub distances: RangeInclusive<f32>,
    /// Of the material's colour, as `(2g - r - b) / (r + g + b)` in sRGB, so that grass can follow a photograph.
    /// Sand and rock have about 0, and a meadow 0.2.
    pub greenness: RangeInclusive<f32>,
    /// The mean of that colour in sRGB, from 0 to 1, so that snow can.
    pub lightness: RangeInclusive<f32>,
}

impl GroundLayer {
    /// A layer that lies everywhere, at a size that suits its pattern, in the material's hue.
    pub fn new(texture: GroundTexture) -> Self {
        let (size, absorbency) = match texture {
            GroundTexture::Rock => (8.0, 0.0),
            GroundTexture::Snow => (8.0, 1.0),
            GroundTexture::Sand | GroundTexture::Soil => (4.0, 1.0),
            GroundTexture::Grass => (2.0, 1.0),
            GroundTexture::Gravel | GroundTexture::Image { .. } => (2.0, 0.8),
        };
        Self {
            texture,
            size,
            relief: 1.0,
            contrast: Vec3::splat(1.1),
            color: Vec3::ONE,
            paint: 0.0,
            bedding: 0.0,
            absorbency,
            weight: 1.0,
            channel: None,
            patchiness: 0.0,
            slopes: 0.0..=90.0,
            heights: f32::NEG_INFINITY..=f32::INFINITY,
            distances: 0.0..=f32::INFINITY,
            greenness: -1.0..=2.0,
            lightness: 0.0..=1.0,
        }
    }

    /// Gives it this colour in place of the material's.
    #[must_use]
    pub fn painted(self, color: Vec3) -> Self {
        Self { color, paint: 1.0, ..self }
    }

    /// Sets [`Self::slopes`].
    #[must_use]
    pub fn on_slopes(self, slopes: RangeInclusive<f32>) -> Self {
        Self { slopes, ..self }
    }

    /// Sets [`Self::heights`].
    #[must_use]
    pub fn at_heights(self, heights: RangeInclusive<f32>) -> Self {
        Self { heights, ..self }
    }

    /// Sets [`Self::patchiness`].
    #[must_use]
    pub fn patchy(self, patchiness: f32) -> Self {
        Self { patchiness, ..self }
    }

    fn validate(&self, assets: &Assets) -> Result {
        if let GroundTexture::Image { color, normals } = &self.texture {
            std::iter::once(color)
                .chain(normals)
                .try_for_each(|it| assets.check_owner("texture", it.owner()))?;
        }
        within("size", self.size, 0.05, 256.0)?;
        within("relief", self.relief, 0.0, 4.0)?;
        color_within("contrast", self.contrast, 8.0)?;
        color_within("color", self.color, 1.0)?;
        within("paint", self.paint, 0.0, 1.0)?;
        within("bedding", self.bedding, 0.0, 2.0)?;
        within("absorbency", self.absorbency, 0.0, 1.0)?;
        within("weight", self.weight, 0.0, 1.0)?;
        within("channel", self.channel.unwrap_or(0), 0, 3)?;
        within("patchiness", self.patchiness, 0.0, 1.0)?;
        let ranges = [
            ("slopes", &self.slopes),
            ("heights", &self.heights),
            ("distances", &self.distances),
            ("greenness", &self.greenness),
            ("lightness", &self.lightness),
        ];
        ranges.into_iter().try_for_each(|(name, range)| {
            ensure(!range.is_empty(), name, "must run from low to high")
        })
    }
}

impl Default for Ground {
    fn default() -> Self {
        let gravel = GroundLayer::new(GroundTexture::Gravel).patchy(0.6);
        let rock = GroundLayer {
            bedding: 0.4,
            ..GroundLayer::new(GroundTexture::Rock).on_slopes(35.0..=90.0)
        };
        Self::new(vec![GroundLayer::new(GroundTexture::Soil), gravel, rock])
    }
}

impl Ground {
    /// These layers, with the usual erosion.
    pub fn new(layers: Vec<GroundLayer>) -> Self {
        Self { layers, erosion: 1.0, water: None }
    }

    pub(super) fn validate(&self, assets: &Assets) -> Result {
        within("the number of ground.layers", self.layers.len(), 1, MAX_GROUND_LAYERS)?;
        for (index, layer) in self.layers.iter().enumerate() {
            layer.validate(assets).map_err(|error| error.in_item("ground.layers", index))?;
        }
        if let Some(water) = self.water {
            color_within("ground.water.color", water.color, 1.0)?;
            color_within("ground.water.absorption", water.absorption, 1000.0)?;
            within("ground.water.waves", water.waves, 0.0, 2.0)?;
        }
        within("ground.erosion", self.erosion, 0.0, 2.0)
    }
}
