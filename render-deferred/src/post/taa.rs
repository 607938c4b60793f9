//! Temporal anti-aliasing.

use crate::Targets;
use crate::gpu::{Context, Image, Shader, bindings};

pub(super) static SHADER: Shader =
    Shader { label: "taa", files: &[crate::targets::GBUFFER, include_str!("taa.wgsl")] };

/// The history is kept apart from the resolved picture, which the host draws on.
pub(crate) struct Taa {
    history: [wgpu::TextureView; 2],
}

impl Taa {
    pub fn new(device: &wgpu::Device, targets: &Targets) -> Self {
        Self { history: [(); 2].map(|()| Image::hdr("history", targets.size).create(device)) }
    }

    pub fn last_picture(&self) -> &wgpu::TextureView {
        &self.history[1]
    }

    pub fn record(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
    ) {
        self.history.swap(0, 1);
        let mut pass = context.compute(encoder, "taa");
        let uses = bindings![
            0 => context.frame, 1 => context.clamped, 3 => targets.depth,
            6 => targets.receiver_mask, 7 => targets.extra, 28 => targets.lit,
            29 => self.history[0], 30 => self.history[1], 31 => targets.resolved,
        ];
        context.kernels.run(&mut pass, SHADER.kernel("resolve"), &uses, targets.size.extend(1));
    }
}
