//! Copying buffers and textures back to the CPU.

use crate::Gpu;

impl Gpu {
    /// The whole of a buffer that has `COPY_SRC` usage.
    pub fn read_buffer(&self, buffer: &wgpu::Buffer) -> Vec<u8> {
        self.read_back(buffer.size(), |encoder, staging| {
            encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, buffer.size());
        })
    }

    /// Mip 0 of every layer of a colour or `Depth32Float` texture that has `COPY_SRC` usage, as
    /// rows without padding.
    pub fn read_texture(&self, texture: &wgpu::Texture) -> Vec<u8> {
        let texel = texture.format().block_copy_size(None).expect("the format cannot be copied");
        let row = texture.width() * texel;
        let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let rows = texture.height() * texture.depth_or_array_layers();
        let padded = self.read_back(u64::from(padded_row) * u64::from(rows), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(padded_row),
                rows_per_image: Some(texture.height()),
            };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        });
        padded.chunks(padded_row as usize).flat_map(|line| &line[..row as usize]).copied().collect()
    }

    /// Every channel of a texture of 16-bit or 32-bit floats, in the order of [`Self::read_texture`].
    pub fn read_floats(&self, texture: &wgpu::Texture) -> Vec<f32> {
        use wgpu::TextureFormat::*;
        let bytes = self.read_texture(texture);
        match texture.format() {
            R16Float | Rg16Float | Rgba16Float => {
                bytes.as_chunks().0.iter().map(|&half| widen(u16::from_le_bytes(half))).collect()
            }
            R32Float | Rg32Float | Rgba32Float | Depth32Float => {
                bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
            }
            other => panic!("{other:?} does not hold floats"),
        }
    }

    fn read_back(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Vec<u8> {
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read-back"),
            size,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        self.run(|encoder| copy(encoder, &staging));
        // Tests share a device, so the callback may run in another thread's poll.
        let (done, mapped) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(done.send(result)));
        self.wait();
        mapped.recv().expect("the mapping was abandoned").expect("the mapping failed");
        staging.get_mapped_range(..).expect("the buffer is mapped").to_vec()
    }
}

/// IEEE 754 binary16 to binary32.
fn widen(half: u16) -> f32 {
    let fraction = f32::from(half & 0x3ff) / 1024.0;
    let magnitude = match (half >> 10) & 0x1f {
        0 => fraction * 2f32.powi(-14),
        31 if fraction == 0.0 => f32::INFINITY,
        31 => f32::NAN,
        exponent => (1.0 + fraction) * 2f32.powi(i32::from(exponent) - 15),
    };
    if half & 0x8000 == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    use super::widen;

    #[test]
    fn halves_widen_exactly() {
        assert_eq!(widen(0x3c00), 1.0);
        assert_eq!(widen(0xc100), -2.5);
        assert_eq!(widen(0x7bff), 65504.0);
        assert_eq!(widen(0x0001), 2f32.powi(-24));
        assert_eq!(widen(0x7c00), f32::INFINITY);
        assert!(widen(0x7e00).is_nan());
    }
}
