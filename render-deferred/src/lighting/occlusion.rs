//! Ambient occlusion.

use crate::Targets;
use crate::gpu::{Context, Image, Shader, bindings, size_of_view};

pub(super) static SHADER: Shader = Shader {
    label: "occlusion",
    files: &[crate::targets::GBUFFER, super::DEPTH_NORMALS, include_str!("occlusion.wgsl")],
};

#[derive(Default)]
pub(super) struct Occlusion {
    noisy: Option<wgpu::TextureView>,
}

impl Occlusion {
    pub fn record(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        slices: u32,
    ) {
        self.noisy.take_if(|noisy| slices == 0 || size_of_view(noisy) != targets.size);
        let Some(denoised) = &targets.occlusion else { return };
        let image = Image::new("noisy occlusion", wgpu::TextureFormat::R32Float, targets.size);
        let noisy = self.noisy.get_or_insert_with(|| image.storage().create(&context.device));
        let mut pass = context.compute(encoder, "occlusion");
        let threads = targets.size.extend(1);
        let constants = [("SLICES", slices.into())];
        let uses = bindings![0 => context.frame, 3 => targets.depth, 30 => noisy];
        context.kernels.run(&mut pass, SHADER.kernel("search").with(&constants), &uses, threads);
        let uses = bindings![0 => context.frame, 3 => targets.depth, 28 => noisy, 30 => denoised];
        context.kernels.run(&mut pass, SHADER.kernel("denoise"), &uses, threads);
    }
}
