//! The host's render pass.

use wgpu::TextureFormat;

use crate::error::{Result, require};
use crate::gpu::{self, Layout};

/// Which end of the depth range is near.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthDirection {
    /// 0 is near.
    Standard,
    /// 1 is near.
    Reversed,
}

/// The attachments of the passes in which the host draws particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub(super) color: TextureFormat,
    pub(super) depth: Option<TextureFormat>,
    pub(super) direction: DepthDirection,
    pub(crate) samples: u32,
    pub(crate) is_as_on_a_card: bool,
    /// For [canted](super::View::is_canted) views, which need shaders of their own.
    pub(crate) is_canted: bool,
}

impl Target {
    /// One blendable colour attachment, with no depth and one sample.
    pub fn new(color: TextureFormat) -> Self {
        Self {
            color,
            depth: None,
            direction: DepthDirection::Standard,
            samples: 1,
            is_as_on_a_card: false,
            is_canted: false,
        }
    }

    /// A depth attachment, which particles test against. Only `opaque` ones write it.
    #[must_use]
    pub fn depth(self, format: TextureFormat, direction: DepthDirection) -> Self {
        Self { depth: Some(format), direction, ..self }
    }

    /// Samples in each pixel.
    #[must_use]
    pub fn sample_count(self, count: u32) -> Self {
        Self { samples: count, ..self }
    }

    /// Has a software GPU use bins and stacks, which are slower there, so that tests can reach them. Not
    /// a part of the API.
    #[doc(hidden)]
    #[must_use]
    pub fn as_on_a_card(self) -> Self {
        Self { is_as_on_a_card: true, ..self }
    }

    pub(super) fn check(&self, device: &wgpu::Device) -> Result<()> {
        use wgpu::{Features, TextureFormatFeatureFlags as Flags, TextureSampleType};
        let (color, features) = (self.color, device.features());
        // With this feature only the adapter knows what a format can do.
        let adapter_decides = features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
        let can = color.guaranteed_format_features(features);
        let blends = can.flags.contains(Flags::BLENDABLE)
            && can.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT);
        let is_float =
            matches!(color.sample_type(None, None), Some(TextureSampleType::Float { .. }));
        let problem = format_args!("{color:?} is not a colour format that this device can blend");
        let exists = features.contains(color.required_features()) && !color.is_compressed();
        require(exists && is_float && (blends || adapter_decides), "the target's colour", problem)?;
        if let Some(depth) = self.depth {
            let problem = format_args!("{depth:?} is not a depth format of this device");
            let exists = features.contains(depth.required_features());
            require(exists && depth.has_depth_aspect(), "the target's depth", problem)?;
        }
        let supported = can.flags.sample_count_supported(self.samples)
            || (adapter_decides && [2, 4, 8, 16].contains(&self.samples));
        let problem = format_args!("{color:?} cannot have {} samples on this device", self.samples);
        require(supported, "the target's sample count", problem)
    }

    pub(crate) fn is_multisampled(&self) -> bool {
        self.samples > 1
    }

    /// Whether it holds nothing above 1.
    pub(crate) fn clips(&self) -> bool {
        use TextureFormat::*;
        !matches!(
            self.color,
            R16Float | Rg16Float | Rgba16Float | R32Float | Rg32Float | Rgba32Float | Rg11b10Ufloat
        )
    }

    /// A pipeline for the host's pass.
    pub(super) fn pipeline(
        &self,
        device: &wgpu::Device,
        module: &wgpu::ShaderModule,
        groups: &[&Layout],
        options: PipelineOptions,
    ) -> wgpu::RenderPipeline {
        let compare = match (options.depth_test, self.direction) {
            (false, _) => wgpu::CompareFunction::Always,
            (true, DepthDirection::Standard) => wgpu::CompareFunction::LessEqual,
            (true, DepthDirection::Reversed) => wgpu::CompareFunction::GreaterEqual,
        };
        let depth = self.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(options.depth_write),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        });
        render_pipeline(device, module, groups, options, &[self.color], depth, self.samples)
    }
}

pub(super) struct PipelineOptions {
    /// The entry point.
    pub fragment: &'static str,
    pub blend: wgpu::BlendState,
    pub depth_test: bool,
    pub depth_write: bool,
    pub cull_mode: Option<wgpu::Face>,
}

impl Default for PipelineOptions {
    fn default() -> Self {
        let blend = wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING;
        Self { fragment: "fragment", blend, depth_test: false, depth_write: false, cull_mode: None }
    }
}

pub(super) fn render_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    groups: &[&Layout],
    options: PipelineOptions,
    colors: &[TextureFormat],
    depth_stencil: Option<wgpu::DepthStencilState>,
    samples: u32,
) -> wgpu::RenderPipeline {
    let (blend, write_mask) = (Some(options.blend), wgpu::ColorWrites::ALL);
    let targets =
        colors.iter().map(|&format| Some(wgpu::ColorTargetState { format, blend, write_mask }));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("particles"),
        layout: Some(&gpu::pipeline_layout(device, groups)),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("vertex"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(options.fragment),
            compilation_options: Default::default(),
            targets: &targets.collect::<Vec<_>>(),
        }),
        primitive: wgpu::PrimitiveState { cull_mode: options.cull_mode, ..Default::default() },
        depth_stencil,
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
