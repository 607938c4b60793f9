//! What the GPU at hand is asked to carry.

use tracing::info;

use crate::Flags;
use crate::flags::Quality;
use crate::gpu::Gpu;

/// The quality and size of a run.
pub struct Profile {
    /// The renderer's preset.
    pub quality: render_deferred::Quality,
    /// In pixels.
    pub size: [u32; 2],
    /// Terrain triangles in view. The shadow passes draw about as many again.
    pub triangles: usize,
}

impl Profile {
    /// The flags, with defaults that suit the GPU.
    pub(crate) fn choose(flags: &Flags, gpu: &Gpu) -> Self {
        // Headless, a software GPU draws a handful of frames, so they can be good ones.
        let few_frames = flags.headless && flags.draw_every.is_none();
        let has_few_cores = std::thread::available_parallelism().is_ok_and(|cores| cores.get() < 4);
        let (quality, size) = match (gpu.is_software(), few_frames) {
            (true, true) => (Quality::Medium, [1280, 720]),
            (true, false) => (Quality::Low, if has_few_cores { [448, 252] } else { [640, 360] }),
            (false, _) if flags.headless => (Quality::High, [1920, 1080]),
            (false, _) => (Quality::High, [1600, 900]),
        };
        let (quality, triangles) = match flags.quality.unwrap_or(quality) {
            Quality::Low => (render_deferred::Quality::Low, 35_000),
            Quality::Medium => (render_deferred::Quality::Medium, 250_000),
            Quality::High => (render_deferred::Quality::High, 600_000),
        };
        let size = flags.size.unwrap_or(size);
        let kind = if gpu.is_software() { " (software, so the defaults are modest)" } else { "" };
        let [width, height] = size;
        info!("GPU: {}{kind}. {quality:?} quality, {width}x{height}.", gpu.adapter.get_info().name);
        Self { quality, size, triangles }
    }
}
