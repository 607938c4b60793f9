//! GPU time for each pass, read back without waiting.

use std::sync::{Arc, OnceLock};

const MAX_PASSES: u32 = 96;
/// Frames whose times can be on their way back at once. Any more go untimed.
const SLOTS: usize = 5;

/// How long the GPU spent on one pass of a recent frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassTime {
    /// One of `impostors`, `culling`, `shadows`, `g-buffer`, `detail maps`, `sky tables`, `light clusters`,
    /// `occlusion`, `surfaces`, `lighting`, `sky`, `beams`, `glass`, `taa`, `metering`, `bloom`, `debug view` and
    /// `tone map`.
    pub name: &'static str,
    /// Its duration.
    pub milliseconds: f32,
}

/// Set to whether the mapping succeeded. A callback that is dropped unrun leaves it empty.
type Mapped = Arc<OnceLock<bool>>;

struct Slot {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    names: Vec<&'static str>,
    frame: u64,
    in_flight: Option<Mapped>,
}

pub(crate) struct Timer {
    /// Empty on a device without timestamps.
    slots: Vec<Slot>,
    recording: Option<usize>,
    frame: u64,
    milliseconds_per_tick: f32,
    pub latest: Vec<PassTime>,
}

impl Timer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        use wgpu::BufferUsages as Usage;
        let size = u64::from(MAX_PASSES) * 16;
        let slot = |_| Slot {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("pass times"),
                ty: wgpu::QueryType::Timestamp,
                count: MAX_PASSES * 2,
            }),
            resolved: super::buffer(device, "ticks", size, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            readable: super::buffer(device, "ticks", size, Usage::MAP_READ),
            names: Vec::new(),
            frame: 0,
            in_flight: None,
        };
        let supported = device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        Self {
            slots: (0..if supported { SLOTS } else { 0 }).map(slot).collect(),
            recording: None,
            frame: 0,
            milliseconds_per_tick: queue.get_timestamp_period() * 1e-6,
            latest: Vec::new(),
        }
    }

    /// Collects what has come back, sends for the last frame's times if that frame was
    /// `finished`, and starts on this one's.
    pub fn begin_frame(&mut self, encoder: &mut wgpu::CommandEncoder, finished: bool) {
        if let Some(index) = self.recording.take().filter(|_| finished) {
            self.slots[index].send(encoder);
        }
        self.slots.sort_by_key(|slot| slot.frame);
        for slot in &mut self.slots {
            if let Some(times) = slot.collect(self.milliseconds_per_tick) {
                self.latest = times;
            }
        }
        self.frame += 1;
        self.recording = self.slots.iter().position(|slot| slot.in_flight.is_none());
        if let Some(index) = self.recording {
            self.slots[index].names.clear();
            self.slots[index].frame = self.frame;
        }
    }

    fn reserve(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let slot = &mut self.slots[self.recording?];
        let index = slot.names.len() as u32;
        (index < MAX_PASSES).then(|| {
            slot.names.push(name);
            (&slot.queries, index * 2)
        })
    }

    pub fn compute_pass(
        &mut self,
        name: &'static str,
    ) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        self.reserve(name).map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    pub fn render_pass(
        &mut self,
        name: &'static str,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        self.reserve(name).map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }
}

impl Slot {
    fn send(&mut self, encoder: &mut wgpu::CommandEncoder) {
        encoder.resolve_query_set(&self.queries, 0..self.names.len() as u32 * 2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, self.resolved.size());
        let mapped = self.in_flight.insert(Mapped::default()).clone();
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |result| {
            mapped.get_or_init(|| result.is_ok());
        });
    }

    fn collect(&mut self, milliseconds_per_tick: f32) -> Option<Vec<PassTime>> {
        // The callback holds the other reference until it has run or been dropped.
        let mapped = self.in_flight.take_if(|mapped| Arc::strong_count(mapped) == 1)?;
        if mapped.get() != Some(&true) {
            return None;
        }
        let bytes = self.readable.get_mapped_range(..).ok()?.to_vec();
        self.readable.unmap();
        let mut times: Vec<PassTime> = Vec::new();
        for (&name, pair) in self.names.iter().zip(bytes.chunks(16)) {
            let [begin, end]: [u64; 2] = bytemuck::pod_read_unaligned(pair);
            let milliseconds = end.saturating_sub(begin) as f32 * milliseconds_per_tick;
            match times.iter_mut().find(|last| last.name == name) {
                Some(last) => last.milliseconds += milliseconds,
                None => times.push(PassTime { name, milliseconds }),
            }
        }
        Some(times)
    }
}
