//! The memory of the bins, which all layers use in turn. `bins.wgsl` has their form.

use std::sync::OnceLock;

use glam::UVec2;
use wgpu::{Buffer, BufferUsages, ComputePass, ComputePipeline};

use super::View;
use crate::codegen::allot_shader;
use crate::gpu::{self, Layout};

/// With fewer particles than this, the bins' three dispatches cost more than they save.
pub(crate) const FEWEST_BINNED: u64 = 1 << 17;

// As in `bins.wgsl`.
const BIN: UVec2 = UVec2::new(30, 32);
const CLASSES: u32 = 3;
pub(super) const SURVEY_SPACING: u32 = 16;
const JOB_ENTRIES: u64 = 2048;
const MOST_BINS: u64 = 32768;
const MOST_JOBS: u64 = 49152;
const HEAD_WORDS: u64 = 8 + 9 * MOST_BINS + 2 * MOST_JOBS;
/// Enough to be bound.
const LEAST_BYTES: u64 = 4 * MOST_BINS + 16;
// As in `allot.wgsl`.
const BLOCK: u64 = 96;
const ALLOT_THREADS: u32 = 64;

/// A sprite may touch several bins, and each bin has some room to spare.
const ENTRIES_FOR_PARTICLE: u64 = 2;
const SPARE_BLOCKS: u64 = 2;
/// Several times what the largest GPU runs at once.
const MOST_GROUPS: u64 = 32768;

pub(super) struct Bins {
    device: wgpu::Device,
    pub buffer: Buffer,
    allot: OnceLock<ComputePipeline>,
}

impl Bins {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            device: device.clone(),
            buffer: storage(device, LEAST_BYTES),
            allot: OnceLock::new(),
        }
    }

    /// Whether they are worth using for so many particles, and can serve the view.
    pub fn suit(view: &View, particles: u64) -> bool {
        particles >= FEWEST_BINNED && count(view) <= MOST_BINS
    }

    /// Makes room for a batch with room for so many `particles`.
    pub fn reserve(&mut self, view: &View, particles: u64) {
        let entries = ENTRIES_FOR_PARTICLE * particles + SPARE_BLOCKS * BLOCK * count(view);
        let most = 4 * (MOST_JOBS - MOST_BINS) * JOB_ENTRIES;
        let bytes =
            (4 * (HEAD_WORDS + entries)).min(most).min(gpu::storage_limit(&self.device) & !3);
        if bytes > self.buffer.size() {
            self.buffer = storage(&self.device, bytes);
        }
    }

    pub fn release(&mut self) {
        if self.buffer.size() > LEAST_BYTES {
            self.buffer = storage(&self.device, LEAST_BYTES);
        }
    }

    /// Compiles it, unless that has been done. `layout` is that of the view's group for culling.
    pub fn allot_kernel(&self, layout: &Layout) -> &ComputePipeline {
        self.allot.get_or_init(|| {
            let module = gpu::shader(&self.device, "particle bins", &allot_shader());
            gpu::kernel(&self.device, &module, "allot", &[layout])
        })
    }

    /// After a survey, with its groups bound.
    pub fn allot(&self, pass: &mut ComputePass, layout: &Layout, view: &View) {
        pass.set_pipeline(self.allot_kernel(layout));
        pass.dispatch_workgroups((count(view) as u32).div_ceil(ALLOT_THREADS), 1, 1);
    }

    /// The workgroups that share out the jobs.
    pub fn groups(view: &View, particles: u64) -> u32 {
        (count(view) + particles / JOB_ENTRIES).min(MOST_GROUPS) as u32
    }
}

fn count(view: &View) -> u64 {
    let cells = (view.size + BIN - 1) / BIN;
    u64::from(cells.x) * u64::from(cells.y) * u64::from(CLASSES)
}

fn storage(device: &wgpu::Device, bytes: u64) -> Buffer {
    gpu::storage(device, "particle bins", bytes, BufferUsages::empty())
}
