//! A texture's place on a surface, and how it is sampled.

use glam::{Affine2, Vec2};
use wgpu::{AddressMode, FilterMode, MipmapFilterMode};

use super::Texture;
use crate::gpu;

/// A texture, how a mesh's coordinates are mapped onto it, and how it is sampled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextureMap {
    /// The texture.
    pub texture: Texture,
    /// Applied to the mesh's coordinates.
    pub transform: Affine2,
    /// Whether to read [`MeshData::second_uvs`](crate::MeshData::second_uvs).
    pub second_uvs: bool,
    /// Whether to read the pixel's place in the picture, from 0 to 1, in place of the mesh's coordinates.
    pub screen_space: bool,
    /// Takes the place of [`MaterialData::wrap`](crate::MaterialData::wrap) for this map.
    pub wrap: Option<[AddressMode; 2]>,
    /// Takes the place of [`MaterialData::filter`](crate::MaterialData::filter) for this map.
    pub filter: Option<FilterMode>,
    /// How a level is minified.
    pub min_filter: FilterMode,
    /// How mipmaps are blended, or `None` to use the largest level at any distance.
    pub mipmap_filter: Option<MipmapFilterMode>,
    /// Which of `MeshData::extra_uvs` to read, if not one of the first two sets.
    pub(crate) extra_uvs: Option<u8>,
}

impl TextureMap {
    /// The texture at the mesh's own coordinates, minified trilinearly.
    pub fn new(texture: Texture) -> Self {
        Self {
            texture,
            transform: Affine2::IDENTITY,
            second_uvs: false,
            screen_space: false,
            wrap: None,
            filter: None,
            min_filter: FilterMode::Linear,
            mipmap_filter: Some(MipmapFilterMode::Linear),
            extra_uvs: None,
        }
    }

    /// Shows the picture of a [`reflected`](crate::Camera::reflected) camera on its mirror. As the base colour of an
    /// unlit material it takes that view's [`resolved`](crate::Targets::resolved) target.
    pub fn mirror(texture: Texture) -> Self {
        Self { screen_space: true, ..Self::new(texture).with_uv(Vec2::new(-1.0, 1.0), Vec2::X) }
    }

    /// Samples at `uv * scale + offset`.
    #[must_use]
    pub fn with_uv(self, scale: Vec2, offset: Vec2) -> Self {
        Self { transform: Affine2::from_scale_angle_translation(scale, 0.0, offset), ..self }
    }

    /// The number of its coordinates among a vertex's five sets, or 5 for the screen.
    pub(super) fn uv_set(&self) -> u8 {
        if self.screen_space {
            return 5;
        }
        self.extra_uvs.map_or(self.second_uvs.into(), |extra| 2 + extra)
    }
}

/// Samplers are bound apart from materials, so that anisotropy can change under them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub wrap: [AddressMode; 2],
    pub filter: FilterMode,
    pub min_filter: FilterMode,
    pub mipmap_filter: Option<MipmapFilterMode>,
    /// The texture's mipmaps go down to one texel.
    pub has_every_mip: bool,
}

impl Sampling {
    pub const TRILINEAR: Self = Self {
        wrap: [AddressMode::ClampToEdge; 2],
        filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        mipmap_filter: Some(MipmapFilterMode::Linear),
        has_every_mip: true,
    };

    /// WebGPU allows anisotropy only where every filter is linear. Without mipmaps, Mesa's software
    /// filter would visit every texel under a pixel.
    pub fn is_anisotropic(self) -> bool {
        self == Self { wrap: self.wrap, ..Self::TRILINEAR }
    }

    pub fn descriptor(self, anisotropy: u16) -> wgpu::SamplerDescriptor<'static> {
        let usual = gpu::trilinear(self.wrap, if self.is_anisotropic() { anisotropy } else { 1 });
        wgpu::SamplerDescriptor {
            mag_filter: self.filter,
            min_filter: self.min_filter,
            mipmap_filter: self.mipmap_filter.unwrap_or(MipmapFilterMode::Nearest),
            // Rounds to level 0. A clamp of exactly 0 would always pick the magnifying filter.
            lod_max_clamp: if self.mipmap_filter.is_some() { usual.lod_max_clamp } else { 0.25 },
            ..usual
        }
    }
}
