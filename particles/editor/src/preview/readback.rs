//! Bytes from the GPU, without waiting for them.

use std::sync::{Arc, Mutex, PoisonError};

use particles::wgpu;

/// They are there once the GPU has finished, and the device has been polled.
#[derive(Clone, Default)]
pub struct Readback(Arc<Mutex<Option<Vec<u8>>>>);

impl Readback {
    /// `fill` records the copies into a buffer of `size` bytes.
    pub fn new(
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        size: u64,
        fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Self {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        fill(encoder, &buffer);
        let readback = Self::default();
        let (slot, mapped) = (readback.clone(), buffer.clone());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |_| {
            *slot.0.lock().unwrap_or_else(PoisonError::into_inner) =
                mapped.get_mapped_range(..).ok().map(|bytes| bytes.to_vec());
        });
        readback
    }

    pub fn take(&self) -> Option<Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
