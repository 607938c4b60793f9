//! What a decal does to a surface.

use glam::Vec3;

use super::BRIGHTEST;
use crate::error::{Result, fraction, within};

/// Which pass draws a decal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shading {
    /// Before lighting, as a change to the surface.
    Lit(Lit),
    /// After lighting, over the picture.
    Unlit(Blend),
}

/// How an unlit decal meets the picture. Its alpha scales the effect in every case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// It covers the picture.
    Alpha,
    /// It adds light.
    Additive,
    /// It filters the picture.
    Multiply,
}

/// What a lit decal's normal map is laid on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NormalBlend {
    /// The host's normal and the decals beneath, whose bumps show through, as under paint.
    #[default]
    Add,
    /// The bare geometry, which smooths away the bumps beneath, as water does.
    Replace,
}

/// A lit decal's material. Each weight, from 0 to 1, times the decal's alpha is how much of that
/// channel it takes over.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lit {
    /// For the base colour. Default: 1.
    pub color_weight: f32,
    /// For the normal. Default: 1.
    pub normal_weight: f32,
    /// For the roughness. Default: 0.
    pub roughness_weight: f32,
    /// For the emission. Default: 0.
    pub emission_weight: f32,
    /// Perceptual roughness, which the roughness map multiplies. Default: 0.5.
    pub roughness: f32,
    /// Emitted light in the host's units, which the tinted colour multiplies. Default: 1.
    pub emission: Vec3,
    /// Scales the normal map's slopes. Default: 1.
    pub normal_strength: f32,
    /// What the normal map is laid on.
    pub normal_blend: NormalBlend,
}

impl Default for Lit {
    fn default() -> Self {
        Self {
            color_weight: 1.0,
            normal_weight: 1.0,
            roughness_weight: 0.0,
            emission_weight: 0.0,
            roughness: 0.5,
            emission: Vec3::ONE,
            normal_strength: 1.0,
            normal_blend: NormalBlend::default(),
        }
    }
}

impl Lit {
    pub(super) fn validate(&self) -> Result<()> {
        fraction("color_weight", self.color_weight)?;
        fraction("normal_weight", self.normal_weight)?;
        fraction("roughness_weight", self.roughness_weight)?;
        fraction("emission_weight", self.emission_weight)?;
        fraction("roughness", self.roughness)?;
        for channel in self.emission.to_array() {
            within("emission", channel, 0.0, BRIGHTEST)?;
        }
        within("normal_strength", self.normal_strength, -100.0, 100.0)
    }
}
