//! A picture in GPU memory that can be saved.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::gpu::Gpu;

pub struct Canvas {
    pub view: wgpu::TextureView,
}

impl Canvas {
    /// egui blends in gamma space, and the renderer encodes sRGB itself.
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub fn new(gpu: &Gpu, [width, height]: [u32; 2]) -> Result<Self> {
        let most = gpu.device.limits().max_texture_dimension_2d;
        ensure!(
            width.max(height) <= most,
            "--size {width}x{height}: this GPU stops at {most} a side"
        );
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("canvas"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: Self::FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                | wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        Ok(Self { view: texture.create_view(&Default::default()) })
    }

    pub fn size(&self) -> [u32; 2] {
        [self.view.texture().width(), self.view.texture().height()]
    }

    /// Waits for the GPU and writes a PNG.
    pub fn save(&self, gpu: &Gpu, path: &Path) -> Result<()> {
        let texture = self.view.texture();
        let pitch = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("screenshot"),
            size: u64::from(pitch) * u64::from(texture.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let target = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        gpu.wait(Some(gpu.queue.submit([encoder.finish()])))?;

        let bytes = buffer.get_mapped_range(..).context("cannot read the picture back")?;
        let picture = image::RgbImage::from_fn(texture.width(), texture.height(), |x, y| {
            let texel = y as usize * pitch as usize + 4 * x as usize;
            image::Rgb(std::array::from_fn(|channel| bytes[texel + channel]))
        });
        picture
            .save_with_format(path, image::ImageFormat::Png)
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
