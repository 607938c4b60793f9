//! What the GPU at hand is asked to carry.

use std::sync::LazyLock;

use render_deferred::Settings;
use tracing::info;

use crate::Flags;
use crate::flags::Quality;
use crate::gpu::Gpu;

static HAS_MANY_CORES: LazyLock<bool> =
    LazyLock::new(|| std::thread::available_parallelism().is_ok_and(|cores| cores.get() >= 4));

/// The quality and size of a run.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// How much the picture may cost.
    pub quality: Quality,
    /// In pixels.
    pub size: [u32; 2],
    /// Whether the GPU runs on the CPU.
    pub is_software: bool,
}

impl Profile {
    /// The flags, with defaults that suit the kind of GPU.
    pub(crate) fn suit(flags: &Flags, gpu: &Gpu) -> Self {
        // Headless, a software GPU draws a handful of frames, so they can be good ones.
        let few_frames = flags.headless && flags.draw_every.is_none();
        let (quality, size) = match (gpu.is_software, few_frames) {
            (true, true) => (Quality::Medium, [1280, 720]),
            (true, false) => (Quality::Low, if *HAS_MANY_CORES { [640, 360] } else { [448, 252] }),
            (false, _) if flags.headless => (Quality::High, [1920, 1080]),
            (false, _) => (Quality::High, [1600, 900]),
        };
        let (quality, size) = (flags.quality.unwrap_or(quality), flags.size.unwrap_or(size));
        Self { quality, size, is_software: gpu.is_software }
    }

    /// The same, with a line in the log.
    pub(crate) fn choose(flags: &Flags, gpu: &Gpu) -> Self {
        let profile @ Self { quality, size: [width, height], is_software } = Self::suit(flags, gpu);
        let kind = if is_software { " (software, so the defaults are modest)" } else { "" };
        info!("GPU: {}{kind}. {quality:?} quality, {width}x{height}.", gpu.name());
        profile
    }

    /// The renderer's preset.
    pub fn settings(&self) -> Settings {
        Settings::preset(match self.quality {
            Quality::Low => render_deferred::Quality::Low,
            Quality::Medium => render_deferred::Quality::Medium,
            Quality::High => render_deferred::Quality::High,
        })
    }

    /// Terrain triangles in view. The shadow passes draw about as many again.
    pub fn triangles(&self) -> usize {
        match self.quality {
            Quality::Low => 30_000,
            Quality::Medium => 250_000,
            Quality::High => 600_000,
        }
    }
}
