//! Textures on the GPU.
//!
//! A material that uses alpha must filter premultiplied colour, or its transparent texels bleed
//! into the rest. One that ignores alpha shows those texels, whose colour premultiplying destroys.
//! A texture therefore has up to two uploads, and each material takes the one that it needs.

use std::sync::{Arc, OnceLock};

use super::{Allocation, Assets, ColorSpace, TextureData};
use crate::error::{Error, ensure, fits};

/// An uploaded texture. Clones and materials share it, and the last one to drop frees it.
///
/// If its alpha varies, the first material that cuts or dithers by it uploads a premultiplied
/// copy. For that the handle keeps the image in memory; materials do not.
#[derive(Clone)]
pub struct Texture(Arc<Uploads>);

struct Uploads {
    /// Of no bytes: it names the renderer.
    owner: Allocation,
    /// `None` only if `straight` is set and alpha is the same throughout.
    source: Option<Arc<TextureData>>,
    straight: OnceLock<Arc<Upload>>,
    /// `None` inside if alpha is the same throughout, so that it would change nothing.
    premultiplied: OnceLock<Option<Arc<Upload>>>,
}

#[derive(Debug)]
pub(super) struct Upload {
    pub view: wgpu::TextureView,
    pub is_premultiplied: bool,
    _allocation: Allocation,
}

impl Upload {
    pub fn has_every_mip(&self) -> bool {
        let texture = self.view.texture();
        texture.mip_level_count() == texture.size().max_mips(wgpu::TextureDimension::D2)
    }
}

impl Texture {
    pub(crate) fn owner(&self) -> &Allocation {
        &self.0.owner
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The upload for a map whose alpha is coverage, or for one whose alpha is not.
    pub(super) fn upload(&self, assets: &Assets, alpha_is_coverage: bool) -> Arc<Upload> {
        let source = self.0.source.as_deref();
        let premultiply = || {
            let source = source.filter(|source| source.alpha_varies())?;
            Some(assets.upload_fitted(&source.premultiplied(), true))
        };
        if alpha_is_coverage && let Some(upload) = self.0.premultiplied.get_or_init(premultiply) {
            return upload.clone();
        }
        let upload = || assets.upload_fitted(source.expect("it is kept until uploaded"), false);
        self.0.straight.get_or_init(upload).clone()
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Texture").field("id", &self.0.owner.id).finish_non_exhaustive()
    }
}

impl Assets {
    /// Uploads a texture.
    pub fn texture(&self, data: &TextureData) -> Result<Texture, Error> {
        data.validate()?;
        let limit = self.device.limits().max_texture_dimension_2d;
        fits("the texture's longer side", data.level_size(0).max_element().into(), limit.into())?;
        let source = data.alpha_varies().then(|| Arc::new(data.clone()));
        Ok(self.texture_of(source, self.upload_fitted(data, false).into()))
    }

    /// A texture that the host has made and goes on drawing into, such as another view's target or output.
    /// The view must be two-dimensional, with a format that can be filtered.
    pub fn texture_from(&self, view: &wgpu::TextureView) -> Result<Texture, Error> {
        let texture = view.texture();
        let kind = texture.format().sample_type(None, Some(self.device.features()));
        ensure(
            kind == Some(wgpu::TextureSampleType::Float { filterable: true }),
            "view",
            "needs a format that can be filtered",
        )?;
        let is_plain = texture.dimension() == wgpu::TextureDimension::D2
            && texture.depth_or_array_layers() == 1
            && texture.sample_count() == 1;
        ensure(is_plain, "view", "must be two-dimensional and single-sampled")?;
        ensure(
            texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING),
            "view",
            "needs the TEXTURE_BINDING usage",
        )?;
        Ok(self.adopt_texture(view, false, 0))
    }

    pub(super) fn adopt_texture(
        &self,
        view: &wgpu::TextureView,
        is_premultiplied: bool,
        bytes: u64,
    ) -> Texture {
        let upload =
            Upload { view: view.clone(), is_premultiplied, _allocation: self.allocate(bytes) };
        self.texture_of(None, Arc::new(upload).into())
    }

    pub(crate) fn view_of(&self, texture: &Texture) -> wgpu::TextureView {
        texture.upload(self, false).view.clone()
    }

    /// A texture that is uploaded when a material takes it. `data` is valid and has every mipmap.
    pub(crate) fn deferred_texture(&self, data: Arc<TextureData>) -> Texture {
        self.texture_of(Some(data), OnceLock::new())
    }

    fn texture_of(
        &self,
        source: Option<Arc<TextureData>>,
        straight: OnceLock<Arc<Upload>>,
    ) -> Texture {
        let (owner, premultiplied) = (self.allocate(0), OnceLock::new());
        Texture(Arc::new(Uploads { owner, source, straight, premultiplied }))
    }

    /// Uploads the levels that the device can hold.
    fn upload_fitted(&self, data: &TextureData, is_premultiplied: bool) -> Arc<Upload> {
        let limit = self.device.limits().max_texture_dimension_2d;
        let is_too_large = |&level: &usize| data.level_size(level).max_element() > limit;
        let first = (0..data.levels().len()).take_while(is_too_large).count();
        if first > 0 {
            let (size, fitted) = (data.level_size(0), data.level_size(first));
            tracing::warn!("an image of {size} texels is drawn at {fitted}, to fit the device");
        }
        let bytes = data.levels()[first..].iter().map(|level| level.len() as u64).sum();
        let view = upload(&self.device, &self.queue, data, first);
        Arc::new(Upload { view, is_premultiplied, _allocation: self.allocate(bytes) })
    }
}

/// Uploads the levels from `first` down.
pub(super) fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    data: &TextureData,
    first: usize,
) -> wgpu::TextureView {
    let format = match data.color_space() {
        ColorSpace::Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
        ColorSpace::Linear => wgpu::TextureFormat::Rgba8Unorm,
    };
    let levels = &data.levels()[first..];
    let image = crate::gpu::Image::new("material map", format, data.level_size(first));
    let view = image.mips(levels.len() as u32).uploaded().create(device);
    let texture = view.texture();
    for (mip_level, bytes) in (0..).zip(levels) {
        let size = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        // In bands, since each write is staged in one buffer, whose size the device limits.
        let rows = (device.limits().max_buffer_size / 2 / u64::from(size.width * 4))
            .clamp(1, size.height.into()) as usize;
        let row_bytes = size.width as usize * 4;
        for (y, band) in (0..).step_by(rows).zip(bytes.chunks(rows * row_bytes)) {
            let origin = wgpu::Origin3d { y, ..wgpu::Origin3d::ZERO };
            let destination =
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() };
            let bytes_per_row = Some(row_bytes as u32);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            let height = (band.len() / row_bytes) as u32;
            queue.write_texture(destination, band, layout, wgpu::Extent3d { height, ..size });
        }
    }
    view
}
