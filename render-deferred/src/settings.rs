//! What trades the picture's quality against its cost.

use crate::error::{Result, fits, within};

pub(crate) const MAX_CASCADES: usize = 6;
pub(crate) const MAX_LIGHT_MAPS: usize = 48;

/// A starting point for [`Settings`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// Cheap enough for a software GPU: no occlusion, traced reflections, TAA or bloom.
    Low,
    /// Every feature, with fewer samples.
    Medium,
    /// Every feature in full.
    #[default]
    High,
}

/// A target to show in place of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugView {
    /// Base colour, before ground layers, wetness and decals.
    Albedo,
    /// World normals.
    Normal,
    /// Perceptual roughness.
    Roughness,
    /// Metalness.
    Metallic,
    /// Emitted light.
    Emission,
    /// Distance on a logarithmic scale: white at the near plane, black at the sky.
    Depth,
    /// Motion in red (right) and green (down); mid grey is none.
    Motion,
    /// The receiver mask's three lowest bits as red, green and blue.
    ReceiverMask,
    /// Ambient occlusion.
    Occlusion,
    /// The shadow cascades side by side, nearest first.
    ShadowMaps,
}

impl DebugView {
    /// Every view, for a key that steps through them.
    pub const ALL: &[Self] = &[
        Self::Albedo,
        Self::Normal,
        Self::Roughness,
        Self::Metallic,
        Self::Emission,
        Self::Depth,
        Self::Motion,
        Self::ReceiverMask,
        Self::Occlusion,
        Self::ShadowMaps,
    ];
}

/// The renderer's features and sample counts. A feature that is off is never compiled.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Shadow cascades, up to 6. Zero turns shadows off.
    pub shadow_cascades: u32,
    /// Texels along a cascade's side.
    pub shadow_resolution: u32,
    /// Filter taps for each pixel's shadow, 1 to 32.
    pub shadow_taps: u32,
    /// Metres that the first cascade reaches. The others grow by equal ratios.
    pub shadow_near: f32,
    /// Metres that the last cascade reaches.
    pub shadow_far: f32,
    /// Shadow maps for point and spot lights, up to 48. The nearest lights in view get them, and they take no memory until then.
    pub light_shadow_maps: u32,
    /// Texels along the side of each.
    pub light_shadow_resolution: u32,
    /// Multiplies the distances at which instances change their level of detail, 0.01 to 100.
    pub instance_detail: f32,
    /// Directions that ambient occlusion searches for each pixel, up to 8. Zero turns it off.
    pub occlusion_slices: u32,
    /// Metres within which geometry occludes. Far away it grows, to span some pixels still.
    pub occlusion_radius: f32,
    /// Steps in which screen-space reflections are traced, up to 64. They need TAA, and with zero
    /// glossy surfaces reflect only the sky.
    pub reflection_steps: u32,
    /// Steps in which fog is marched, up to 32. With zero it is even and takes no shadows.
    pub fog_steps: u32,
    /// Temporal anti-aliasing.
    pub taa: bool,
    /// Whether [`Look::bloom`](crate::Look::bloom) is drawn.
    pub bloom: bool,
    /// The most samples that texture filtering takes on a slanted surface, 1 to 16.
    pub anisotropy: u16,
    /// How finely ground layers, puddles, clouds and the sky's tables are computed.
    pub shading: Quality,
    /// Bytes that [`Assets::budget_left`](crate::Assets::budget_left) starts each frame with.
    pub upload_budget: u64,
    /// A target to show in place of the picture.
    pub debug_view: Option<DebugView>,
}

impl Settings {
    /// The settings of a quality level.
    pub fn preset(quality: Quality) -> Self {
        let high = Self {
            shadow_cascades: 5,
            shadow_resolution: 1536,
            shadow_taps: 8,
            shadow_near: 12.0,
            shadow_far: 16_000.0,
            light_shadow_maps: 16,
            light_shadow_resolution: 768,
            instance_detail: 1.0,
            occlusion_slices: 3,
            occlusion_radius: 0.8,
            reflection_steps: 12,
            fog_steps: 8,
            taa: true,
            bloom: true,
            anisotropy: 8,
            shading: quality,
            upload_budget: 4 << 20,
            debug_view: None,
        };
        match quality {
            Quality::High => high,
            Quality::Medium => Self {
                shadow_cascades: 4,
                shadow_resolution: 1024,
                shadow_taps: 4,
                shadow_far: 8000.0,
                light_shadow_resolution: 512,
                instance_detail: 0.7,
                occlusion_slices: 2,
                reflection_steps: 8,
                fog_steps: 4,
                anisotropy: 4,
                ..high
            },
            Quality::Low => Self {
                shadow_cascades: 2,
                shadow_resolution: 512,
                shadow_taps: 1,
                shadow_far: 2500.0,
                light_shadow_maps: 8,
                light_shadow_resolution: 256,
                instance_detail: 0.35,
                occlusion_slices: 0,
                reflection_steps: 0,
                fog_steps: 0,
                taa: false,
                bloom: false,
                anisotropy: 1,
                ..high
            },
        }
    }

    pub(crate) fn validate(&self, limits: &wgpu::Limits) -> Result {
        within("shadow_cascades", self.shadow_cascades, 0, MAX_CASCADES as u32)?;
        let largest = limits.max_texture_dimension_2d.into();
        fits("shadow_resolution", self.shadow_resolution.into(), largest)?;
        within("shadow_resolution", self.shadow_resolution, 64, 16_384)?;
        within("shadow_taps", self.shadow_taps, 1, 32)?;
        within("shadow_near", self.shadow_near, 0.001, 1e6)?;
        within("shadow_far", self.shadow_far, self.shadow_near, 1e6)?;
        within("light_shadow_maps", self.light_shadow_maps, 0, MAX_LIGHT_MAPS as u32)?;
        fits("light_shadow_resolution", self.light_shadow_resolution.into(), largest)?;
        within("light_shadow_resolution", self.light_shadow_resolution, 64, 4096)?;
        within("instance_detail", self.instance_detail, 0.01, 100.0)?;
        within("occlusion_slices", self.occlusion_slices, 0, 8)?;
        within("occlusion_radius", self.occlusion_radius, 0.001, 1e4)?;
        within("reflection_steps", self.reflection_steps, 0, 64)?;
        within("fog_steps", self.fog_steps, 0, 32)?;
        within("anisotropy", self.anisotropy, 1, 16)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::preset(Quality::default())
    }
}
