//! PNG and JPEG files as textures with mips.

use std::io::Cursor;

use image::{ImageFormat, ImageReader, Rgba, RgbaImage};
use particles::glam::{UVec2, Vec3, Vec4};
use particles::wgpu;

use crate::Result;

/// In all of an effect's textures: two of 8192 by 8192.
const MAX_TEXELS: u64 = 1 << 27;

/// Whether a picture's colour is already weighted by its alpha.
#[derive(Clone, Copy, PartialEq)]
pub enum Alpha {
    /// It is not.
    Straight,
    /// It is.
    Premultiplied,
}

/// The content decides the format, whatever the file is called.
fn open(file: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let reader = ImageReader::new(Cursor::new(file)).with_guessed_format()?;
    match reader.format() {
        Some(ImageFormat::Png | ImageFormat::Jpeg) => Ok(reader),
        _ => Err("is neither a PNG nor a JPEG picture".into()),
    }
}

/// Adds a picture's texels to `texels`, from its header alone.
pub fn check_size(device: &wgpu::Device, file: &[u8], texels: &mut u64) -> Result<()> {
    let size = UVec2::from(open(file)?.into_dimensions()?);
    let most = device.limits().max_texture_dimension_2d;
    *texels += u64::from(size.x) * u64::from(size.y);
    if *texels > MAX_TEXELS {
        let problem =
            format!("is {size} pixels, and an effect's textures may have {MAX_TEXELS} in all");
        return Err(problem.into());
    }
    if size.max_element() > most {
        return Err(format!("is {size} pixels, and the device allows {most} a side").into());
    }
    Ok(())
}

pub fn load(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    file: &[u8],
    alpha: Alpha,
) -> Result<wgpu::TextureView> {
    let mut reader = open(file)?;
    let mut limits = image::Limits::default();
    // Four channels of 16 bits, and as much again as the default for the decoder's own use.
    limits.max_alloc = limits.max_alloc.map(|spare| spare + 8 * MAX_TEXELS);
    reader.limits(limits);
    let mut image = reader.decode()?.into_rgba8();
    let extent = |image: &RgbaImage| wgpu::Extent3d {
        width: image.width(),
        height: image.height(),
        depth_or_array_layers: 1,
    };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: extent(&image),
        mip_level_count: extent(&image).max_mips(wgpu::TextureDimension::D2),
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    for mip_level in 0..texture.mip_level_count() {
        if mip_level > 0 {
            image = halve(&image, alpha);
        }
        let level = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        let bytes_per_row = Some(4 * image.width());
        let rows = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        queue.write_texture(level, &image, rows, extent(&image));
    }
    Ok(texture.create_view(&Default::default()))
}

/// The next mip: means of linear light, in which a transparent texel's colour counts for nothing.
pub fn halve(image: &RgbaImage, alpha: Alpha) -> RgbaImage {
    let linear: [f32; 256] = std::array::from_fn(|code| decode_srgb(code as f32 / 255.0));
    let size = UVec2::from(image.dimensions());
    let half = (size / 2).max(UVec2::ONE);
    RgbaImage::from_fn(half.x, half.y, |x, y| {
        // Along an odd side the last texel takes in three.
        let [start, end] = [0, 1].map(|next| (UVec2::new(x, y) + next) * size / half);
        let (mut sum, mut weights) = (Vec4::ZERO, 0.0);
        for row in start.y..end.y {
            for column in start.x..end.x {
                let Rgba([r, g, b, a]) = *image.get_pixel(column, row);
                let color = Vec3::new(linear[r as usize], linear[g as usize], linear[b as usize]);
                let weight = if alpha == Alpha::Straight { f32::from(a) } else { 1.0 };
                sum += (color * weight).extend(a.into());
                weights += weight;
            }
        }
        let color = (sum.truncate() / f32::max(weights, 1.0)).map(encode_srgb) * 255.0;
        let mean = color.extend(sum.w / (end - start).element_product() as f32);
        Rgba(mean.round().to_array().map(|it| it as u8))
    })
}

fn decode_srgb(code: f32) -> f32 {
    if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) }
}

fn encode_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}
