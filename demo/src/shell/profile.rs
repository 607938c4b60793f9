//! What the GPU at hand is asked to carry.

use tracing::info;

use super::gpu::Gpu;
use crate::Flags;
use crate::flags::Quality;

pub struct Profile {
    pub quality: render_deferred::Quality,
    pub size: [u32; 2],
    pub drops: u32,
    /// Terrain triangles in view. The shadow passes draw about as many again.
    pub triangles: usize,
}

impl Profile {
    /// The flags, with defaults that suit the GPU.
    pub fn choose(flags: &Flags, gpu: &Gpu) -> Self {
        // Headless, a software GPU draws a handful of frames, so they can be good ones.
        let few_frames = flags.headless && flags.draw_every.is_none();
        let has_few_cores = std::thread::available_parallelism().is_ok_and(|cores| cores.get() < 4);
        let (quality, size) = match (gpu.is_software(), few_frames) {
            (true, true) => (Quality::Medium, [1280, 720]),
            (true, false) => (Quality::Low, if has_few_cores { [448, 252] } else { [640, 360] }),
            (false, _) if flags.headless => (Quality::High, [1920, 1080]),
            (false, _) => (Quality::High, [1600, 900]),
        };
        let (quality, triangles, drops) = match flags.quality.unwrap_or(quality) {
            Quality::Low => (render_deferred::Quality::Low, 35_000, 8_000),
            Quality::Medium => (render_deferred::Quality::Medium, 250_000, 200_000),
            Quality::High => (render_deferred::Quality::High, 600_000, 1_000_000),
        };
        let drops = flags.rain.unwrap_or(if gpu.is_software() { drops.min(40_000) } else { drops });
        let size = flags.size.unwrap_or(size);
        let kind = if gpu.is_software() { " (software, so the defaults are modest)" } else { "" };
        let [width, height] = size;
        info!(
            "GPU: {}{kind}. {quality:?} quality, {width}x{height}, {drops} drops.",
            gpu.adapter.get_info().name
        );
        Self { quality, size, drops, triangles }
    }
}
