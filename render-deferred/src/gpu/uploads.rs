//! A frame's writes to buffers, in order with its other commands.
//!
//! `Queue::write_buffer` would not do: its writes all land before the submit, so every frame in
//! that submit would see the last one's.

/// Writes are gathered, so that they share one staging buffer.
pub(crate) struct Uploads {
    device: wgpu::Device,
    largest_buffer: u64,
    batches: Vec<Batch>,
}

#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    /// Each destination, and how many of the next bytes are its own.
    copies: Vec<(wgpu::Buffer, u64)>,
}

impl Uploads {
    pub fn new(device: &wgpu::Device) -> Self {
        let largest_buffer = device.limits().max_buffer_size;
        Self { device: device.clone(), largest_buffer, batches: Vec::new() }
    }

    /// Writes the start of `buffer`, at the next [`Self::record`].
    pub fn write(&mut self, buffer: &wgpu::Buffer, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        let batch = match self.batches.last_mut() {
            Some(last) if (last.bytes.len() + bytes.len()) as u64 <= self.largest_buffer => last,
            _ => self.batches.push_mut(Batch::default()),
        };
        batch.bytes.extend_from_slice(bytes);
        batch.copies.push((buffer.clone(), bytes.len() as u64));
    }

    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder) {
        for Batch { bytes, copies } in self.batches.drain(..) {
            let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("staging"),
                size: bytes.len() as u64,
                usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            });
            // It fails only on a device that is lost or full, which the host hears of from wgpu.
            if let Ok(mut mapped) = staging.get_mapped_range_mut(..) {
                mapped.copy_from_slice(&bytes);
            }
            staging.unmap();
            let mut offset = 0;
            for (buffer, size) in copies {
                encoder.copy_buffer_to_buffer(&staging, offset, &buffer, 0, size);
                offset += size;
            }
        }
    }
}
