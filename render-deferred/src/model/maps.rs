//! A glTF material's reference to a texture: its image, coordinates, transform and sampler.

use glam::{Affine2, Vec2};
use wgpu::{AddressMode, FilterMode, MipmapFilterMode};

use super::document::File;
use super::extensions::{BASIS, TEXTURE_TRANSFORM, WEBP};
use super::images::Images;
use super::json::Whole;
use super::schema::{self, Sampler, TextureInfo, TextureTransform};
use super::{Ignored, Loaded, malformed};
use crate::ColorSpace;
use crate::assets::Sampling;

#[derive(Clone, Copy, Debug)]
pub(super) struct MapSource {
    pub texture: usize,
    pub transform: Affine2,
    /// The `n` of `TEXCOORD_n`.
    pub uv_set: usize,
    pub sampling: Sampling,
}

/// `None` for a texture that has no image.
pub(super) fn plan<'f>(
    file: &'f File,
    images: &mut Images<'f>,
    info: &TextureInfo,
    space: ColorSpace,
    material: &str,
) -> Loaded<Option<MapSource>> {
    file.check_extensions(&info.extensions)?;
    let texture: &schema::Texture = file.get(info.index, material)?;
    let part = &format!("texture {}", info.index.get());
    let webp = texture.extensions.get::<schema::Texture>(WEBP, part)?;
    let basis =
        texture.extensions.get::<schema::Texture>(BASIS, part)?.filter(|_| cfg!(feature = "ktx2"));
    // All become RGBA8, so a KTX2 image has nothing over its fallback.
    let Some(image) = webp
        .and_then(|webp| webp.source)
        .or(texture.source)
        .or(basis.and_then(|basis| basis.source))
    else {
        file.ignore(Ignored::EmptyTextures);
        return Ok(None);
    };
    let TextureTransform { offset, rotation, scale, tex_coord } =
        info.extensions.get(TEXTURE_TRANSFORM, material)?.unwrap_or_default();
    // The extension turns coordinates anticlockwise as seen on the image, whose v runs down.
    let scale = scale.map_or(Vec2::ONE, Vec2::from);
    let transform = Affine2::from_scale_angle_translation(scale, -rotation, offset.into());
    let sampling = match texture.sampler {
        Some(index) => sampling(file.get(index, part)?, &format!("sampler {}", index.get()))?,
        None => sampling(&Sampler::default(), part)?,
    };
    Ok(Some(MapSource {
        texture: images.add(file, image, space, part)?,
        transform,
        uv_set: tex_coord.unwrap_or(info.tex_coord).get(),
        sampling,
    }))
}

fn sampling(sampler: &Sampler, part: &str) -> Loaded<Sampling> {
    let wrap = |code: Option<Whole>| match code.map(Whole::get) {
        Some(33071) => Ok(AddressMode::ClampToEdge),
        Some(33648) => Ok(AddressMode::MirrorRepeat),
        Some(10497) | None => Ok(AddressMode::Repeat),
        Some(code) => Err(malformed(part, format!("{code} is not a wrapping mode"))),
    };
    let filters = |code: Option<Whole>| match code.map(Whole::get) {
        Some(9728) => Ok((FilterMode::Nearest, None)),
        Some(9729) => Ok((FilterMode::Linear, None)),
        Some(9984) => Ok((FilterMode::Nearest, Some(MipmapFilterMode::Nearest))),
        Some(9985) => Ok((FilterMode::Linear, Some(MipmapFilterMode::Nearest))),
        Some(9986) => Ok((FilterMode::Nearest, Some(MipmapFilterMode::Linear))),
        Some(9987) | None => Ok((FilterMode::Linear, Some(MipmapFilterMode::Linear))),
        Some(code) => Err(malformed(part, format!("{code} is not a filter"))),
    };
    let (min_filter, mipmap_filter) = filters(sampler.min_filter)?;
    Ok(Sampling {
        wrap: [wrap(sampler.wrap_s)?, wrap(sampler.wrap_t)?],
        filter: filters(sampler.mag_filter)?.0,
        min_filter,
        mipmap_filter,
        ..Sampling::TRILINEAR
    })
}
