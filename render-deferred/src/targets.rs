//! The textures that the stages draw into.

use glam::UVec2;
use wgpu::TextureFormat;

use crate::Settings;
use crate::gpu::Image;

/// Its bindings, for the shaders that read it.
pub(crate) const GBUFFER: &str = include_str!("gbuffer.wgsl");

/// Albedo, normal, material, and motion with emission: 28 of WebGPU's 32 bytes a pixel.
pub(crate) const GBUFFER_FORMATS: [TextureFormat; 4] = [
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Rgba16Float,
    TextureFormat::Rgba8Uint,
    TextureFormat::Rg32Uint,
];

/// The renderer's targets, for a host to read and draw on between stages.
///
/// Each can be sampled and copied from. They are replaced only by a resize, or by settings that
/// turn TAA or occlusion on or off.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Targets {
    /// Width and height in pixels, each at least 1.
    pub size: UVec2,
    /// [`Self::DEPTH_FORMAT`], reversed: the near plane's distance over the surface's, 0 at the sky.
    /// For an orthographic camera it falls evenly from 1 at the near plane to 0 at the far one.
    pub depth: wgpu::TextureView,
    /// `Rgba16Float`: the signed world normal, then perceptual roughness. Stale at the sky.
    pub normal: wgpu::TextureView,
    /// `Rgba8Uint`: red is the material's `receiver_mask`, 0 at the sky. The rest is private.
    pub receiver_mask: wgpu::TextureView,
    /// `R32Float`, 1 where nothing occludes. Written by the lighting stage, if occlusion is on.
    pub occlusion: Option<wgpu::TextureView>,
    /// [`Self::HDR_FORMAT`]: the lit, jittered picture. Draw on it between lighting and resolve.
    pub lit: wgpu::TextureView,
    /// [`Self::HDR_FORMAT`]: the steady picture. What is drawn on it between resolve and present
    /// never enters TAA's history or the metering. Without TAA it is `lit`.
    pub resolved: wgpu::TextureView,
    /// Base colour, then baked occlusion.
    pub(crate) albedo: wgpu::TextureView,
    /// Motion, and emission or ground layers' weights, valid only where the material's flags say so.
    pub(crate) extra: wgpu::TextureView,
    /// The surface under its ground layers, water and decals, as `surface.wgsl` packs it.
    pub(crate) surfaces: wgpu::TextureView,
}

impl Targets {
    /// The format of `depth`.
    pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
    /// The format of `lit` and `resolved`.
    pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

    pub(crate) fn new(device: &wgpu::Device, size: UVec2, settings: &Settings) -> Self {
        let size = size.max(UVec2::ONE);
        let attachment =
            |label, format| Image::new(label, format, size).attachment().create(device);
        let hdr = |label| Image::hdr(label, size).attachment().uploaded().create(device);
        let [albedo, normal, material, extra] = GBUFFER_FORMATS;
        let occlusion = Image::new("occlusion", TextureFormat::R32Float, size).storage();
        let lit = hdr("lit");
        Self {
            size,
            depth: attachment("depth", Self::DEPTH_FORMAT),
            normal: attachment("normal", normal),
            receiver_mask: attachment("material", material),
            occlusion: (settings.occlusion_slices > 0).then(|| occlusion.create(device)),
            resolved: if settings.taa { hdr("resolved") } else { lit.clone() },
            lit,
            surfaces: Image::new("surfaces", TextureFormat::Rgba32Uint, size)
                .storage()
                .create(device),
            albedo: attachment("albedo", albedo),
            extra: attachment("motion and emission", extra),
        }
    }
}
