//! Showing a target in place of the picture.

use crate::geometry::ShadowMaps;
use crate::gpu::{Context, Shader, bindings};
use crate::{DebugView, Targets};

pub(super) static SHADER: Shader =
    Shader { label: "debug view", files: &[crate::targets::GBUFFER, include_str!("debug.wgsl")] };

/// Overwrites the resolved picture.
pub(crate) fn record_debug_view(
    context: &mut Context,
    encoder: &mut wgpu::CommandEncoder,
    view: DebugView,
    targets: &Targets,
    shadows: &ShadowMaps,
) {
    let mut pass = context.compute(encoder, "debug view");
    let uses = bindings![
        0 => context.frame, 3 => targets.depth, 4 => targets.albedo, 5 => targets.normal,
        6 => targets.receiver_mask, 7 => targets.extra,
        8 => targets.occlusion.as_ref().unwrap_or(&context.blank), 9 => shadows.maps,
        30 => targets.resolved,
    ];
    let constants = [("VIEW", (view as u32).into())];
    let kernel = SHADER.kernel("show").with(&constants);
    context.kernels.run(&mut pass, kernel, &uses, targets.size.extend(1));
}
