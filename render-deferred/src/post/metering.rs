//! Automatic exposure, which never leaves the GPU.

use glam::UVec3;

use crate::Targets;
use crate::gpu::{self, Context, Shader, bindings};

pub(super) static SHADER: Shader =
    Shader { label: "metering", files: &[crate::lighting::SURFACE, include_str!("metering.wgsl")] };

/// The exposure that suits a scene of this mean luminance. The twin of the shader's.
pub(crate) fn exposure_for(luminance: f32) -> f32 {
    let stops = luminance.log2().clamp(-11.0, 8.0);
    0.22 * (-stops - 0.24 * (-2.0 - stops).max(0.0)).exp2()
}

pub(crate) struct Metering {
    /// One float: the exposure's logarithm, before compensation. A zero after it means unset.
    pub state: wgpu::Buffer,
    /// Whether the last frame was metered, so that there is something to ease from.
    is_running: bool,
}

impl Metering {
    pub fn new(device: &wgpu::Device) -> Self {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM;
        Self { state: gpu::buffer(device, "exposure", 16, usage), is_running: false }
    }

    pub fn record(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        is_wanted: bool,
    ) {
        if std::mem::replace(&mut self.is_running, is_wanted) && !is_wanted {
            encoder.clear_buffer(&self.state, 0, None);
        }
        if is_wanted {
            let mut pass = context.compute(encoder, "metering");
            let uses = bindings![0 => context.frame, 3 => targets.depth, 8 => targets.surfaces,
 28 => targets.resolved, 30 => self.state];
            context.kernels.run(&mut pass, SHADER.kernel("meter"), &uses, UVec3::ONE);
        }
    }
}
