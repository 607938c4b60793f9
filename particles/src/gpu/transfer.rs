//! Copies to and from the GPU, in the encoder's order and without waiting.
//!
//! `Queue::write_buffer` would not do: all its writes land before the submit's first command, so
//! several steps in one submit would see only the last one's inputs.

use std::sync::{Arc, Mutex, PoisonError};

use wgpu::{BufferUsages, MapMode};

/// Staging buffers kept in each direction. More are made while these are in flight.
const SPARES: usize = 16;
/// Larger ones are for one-off transfers, and not worth keeping.
const LARGEST_SPARE: u64 = 8 << 20;

pub(crate) struct Transfers {
    device: wgpu::Device,
    /// Mapped, and ready to be written.
    uploads: Spares,
    downloads: Spares,
}

type Receiver = Box<dyn FnOnce(&[u8]) + Send>;

/// Buffers to read, and what receives their bytes, one buffer after another.
pub(crate) struct Download {
    pub sources: Vec<wgpu::Buffer>,
    pub receive: Receiver,
}

impl Download {
    fn size(&self) -> u64 {
        self.sources.iter().map(wgpu::Buffer::size).sum()
    }
}

#[derive(Clone, Default)]
struct Spares(Arc<Mutex<Vec<wgpu::Buffer>>>);

impl Spares {
    fn take(&self, size: u64) -> Option<wgpu::Buffer> {
        let mut spares = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = spares.iter().rposition(|spare| spare.size() == size)?;
        Some(spares.remove(index))
    }

    fn give(&self, buffer: wgpu::Buffer) {
        let mut spares = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if buffer.size() <= LARGEST_SPARE {
            spares.push(buffer);
        }
        if spares.len() > SPARES {
            spares.remove(0);
        }
    }
}

impl Transfers {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), uploads: Spares::default(), downloads: Spares::default() }
    }

    /// Writes `bytes` to the start of `target`.
    pub fn upload(&self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::Buffer, bytes: &[u8]) {
        self.upload_at(encoder, target, 0, bytes);
    }

    /// Writes `bytes` to `target`, from the byte `offset` on.
    pub fn upload_at(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Buffer,
        offset: u64,
        bytes: &[u8],
    ) {
        let size = bytes.len() as u64;
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        let staging = self.staging(&self.uploads, size, usage);
        // It fails only on a lost device, of which the host hears through its own handler.
        let Ok(mut mapped) = staging.get_mapped_range_mut(..size) else { return };
        mapped.copy_from_slice(bytes);
        drop(mapped);
        staging.unmap();
        encoder.copy_buffer_to_buffer(&staging, 0, target, offset, size);
        let (spares, spare) = (self.uploads.clone(), staging.clone());
        encoder.map_buffer_on_submit(&staging, MapMode::Write, .., move |mapping| {
            if mapping.is_ok() {
                spares.give(spare);
            }
        });
    }

    /// They arrive in the host's first poll after the GPU has got here.
    pub fn download(&self, encoder: &mut wgpu::CommandEncoder, mut downloads: Vec<Download>) {
        // Small ones share a staging buffer, since each takes a mapping.
        while !downloads.is_empty() {
            let mut bytes = 0;
            let fitting = downloads.iter().take_while(|it| {
                bytes += it.size();
                bytes <= LARGEST_SPARE
            });
            let count = fitting.count().max(1);
            self.download_together(encoder, downloads.drain(..count).collect());
        }
    }

    fn download_together(&self, encoder: &mut wgpu::CommandEncoder, downloads: Vec<Download>) {
        let size = downloads.iter().map(Download::size).sum();
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let staging = self.staging(&self.downloads, size, usage);
        let (mut offset, mut receivers) = (0, Vec::new());
        for Download { sources, receive } in downloads {
            let start = offset as usize;
            for source in sources {
                encoder.copy_buffer_to_buffer(&source, 0, &staging, offset, source.size());
                offset += source.size();
            }
            receivers.push((start..offset as usize, receive));
        }
        let (spares, spare) = (self.downloads.clone(), staging.clone());
        encoder.map_buffer_on_submit(&staging, MapMode::Read, ..size, move |mapping| {
            let deliver = |bytes: wgpu::BufferView| {
                receivers.into_iter().for_each(|(range, receive)| receive(&bytes[range]));
            };
            if mapping.is_ok() && spare.get_mapped_range(..size).map(deliver).is_ok() {
                spare.unmap();
                spares.give(spare);
            }
        });
    }

    fn staging(&self, spares: &Spares, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        // Few sizes, so that a spare usually fits.
        let size = if size < LARGEST_SPARE { size.next_power_of_two().max(1024) } else { size };
        spares.take(size).unwrap_or_else(|| {
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("particle staging"),
                size,
                usage,
                mapped_at_creation: usage.contains(BufferUsages::MAP_WRITE),
            })
        })
    }
}
