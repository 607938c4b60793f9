//! Bloom: a pyramid of blurs, summed on the way back up.

use glam::UVec2;

use crate::Targets;
use crate::gpu::{Context, Image, Shader, bindings, size_of_view};

pub(super) static SHADER: Shader = Shader { label: "bloom", files: &[include_str!("bloom.wgsl")] };

pub(crate) struct Bloom {
    /// From half size down.
    shrunk: Vec<wgpu::TextureView>,
    /// For each of those but the last, its blend with all the smaller ones.
    spread: Vec<wgpu::TextureView>,
}

impl Bloom {
    pub fn new(device: &wgpu::Device, targets: &Targets) -> Self {
        // Stopping near 8 texels makes the glow the same share of any picture.
        let levels = targets.size.y.ilog2().saturating_sub(3).max(2);
        let level = |level: u32| {
            Image::hdr("bloom", (targets.size >> (level + 1)).max(UVec2::ONE)).create(device)
        };
        Self {
            shrunk: (0..levels).map(level).collect(),
            spread: (0..levels - 1).map(level).collect(),
        }
    }

    /// Returns the blurred picture.
    pub fn record(
        &self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
    ) -> &wgpu::TextureView {
        let mut pass = context.compute(encoder, "bloom");
        let Context { clamped, kernels, .. } = context;
        let mut source = &targets.resolved;
        for target in &self.shrunk {
            let uses = bindings![1 => clamped, 28 => source, 30 => target];
            kernels.run(&mut pass, SHADER.kernel("shrink"), &uses, size_of_view(target).extend(1));
            source = target;
        }
        for (target, level) in self.spread.iter().zip(&self.shrunk).rev() {
            let uses = bindings![1 => clamped, 28 => source, 29 => level, 30 => target];
            kernels.run(&mut pass, SHADER.kernel("spread"), &uses, size_of_view(target).extend(1));
            source = target;
        }
        &self.spread[0]
    }
}
