//! The GPU time of whole frames, read without waiting.

use std::sync::mpsc::{Receiver, Sender, channel};

use crate::gpu::Gpu;

/// Two timestamps.
const BYTES: u64 = 16;

pub struct GpuClock {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    spare: Vec<wgpu::Buffer>,
    mapped: (Sender<wgpu::Buffer>, Receiver<wgpu::Buffer>),
    milliseconds_per_tick: f64,
}

impl GpuClock {
    /// `None` on a device without timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS).then(|| {
            Self {
                queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                    label: Some("frame clock"),
                    ty: wgpu::QueryType::Timestamp,
                    count: 2,
                }),
                resolved: buffer(
                    gpu,
                    wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
                ),
                spare: Vec::new(),
                mapped: channel(),
                milliseconds_per_tick: f64::from(gpu.queue.get_timestamp_period()) * 1e-6,
            }
        })
    }

    pub fn start(&self, encoder: &mut wgpu::CommandEncoder) {
        encoder.write_timestamp(&self.queries, 0);
    }

    pub fn stop(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = self.spare.pop().unwrap_or_else(|| buffer(gpu, usage));
        encoder.write_timestamp(&self.queries, 1);
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &staging, 0, BYTES);
        let (sender, done) = (self.mapped.0.clone(), staging.clone());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| {
            if result.is_ok() {
                drop(sender.send(done));
            }
        });
    }

    /// The milliseconds of the next frame that has finished.
    pub fn next(&mut self) -> Option<f64> {
        let staging = self.mapped.1.try_recv().ok()?;
        let ticks = staging.get_mapped_range(..).ok().map(|bytes| {
            let tick = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
            tick(1).saturating_sub(tick(0))
        });
        staging.unmap();
        self.spare.push(staging);
        ticks.map(|ticks| ticks as f64 * self.milliseconds_per_tick)
    }
}

fn buffer(gpu: &Gpu, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let label = Some("frame clock");
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label,
        size: BYTES,
        usage,
        mapped_at_creation: false,
    })
}
