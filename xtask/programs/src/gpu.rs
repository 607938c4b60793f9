//! A device and a small picture, for the programs that draw.

use std::error::Error;

use wgpu::{TextureFormat, TextureUsages};

/// The picture's width and height. A row is then the 256 bytes that a copy needs.
pub const SIDE: u32 = 64;
pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Starts as transparent black.
    pub picture: wgpu::TextureView,
}

impl Gpu {
    /// With WebGPU's default limits and no optional feature.
    pub fn open() -> Result<Self, Box<dyn Error>> {
        let instance = wgpu::Instance::default();
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let picture = texture(&device, FORMAT, TextureUsages::COPY_SRC);
        Ok(Self { device, queue, picture })
    }

    /// Submits `encoder`, waits, and gives the picture's pixels.
    pub fn finish(
        &self,
        mut encoder: wgpu::CommandEncoder,
    ) -> Result<Vec<[u8; 4]>, Box<dyn Error>> {
        let buffer = &self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(4 * SIDE * SIDE),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let picture = self.picture.texture();
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
        encoder.copy_texture_to_buffer(picture.as_image_copy(), destination, picture.size());
        // If the mapping fails, so does the reading below.
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.as_chunks().0.to_vec())
    }
}

/// An attachment of the picture's size that has the `also` usages too.
pub fn texture(
    device: &wgpu::Device,
    format: TextureFormat,
    also: TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | also,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
