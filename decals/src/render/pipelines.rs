//! The compute pipelines and their layouts.

use wgpu::{BindingType, ShaderStages, TextureAspect, TextureFormat};

use super::bindings::{bind_group, layout, loaded, pipeline_layout, storage, written};
use super::{Shared, TILE, source};
use crate::error::{Result, require};
use crate::{Host, Receivers, Surface};

/// Refuses a device, such as WebGL's, on which making the pipelines would be an error of wgpu's.
pub(crate) fn check_limits(limits: &wgpu::Limits) -> Result<()> {
    let needs = [
        ("max_storage_buffers_per_shader_stage", limits.max_storage_buffers_per_shader_stage, 8),
        ("max_storage_textures_per_shader_stage", limits.max_storage_textures_per_shader_stage, 4),
        (
            "max_compute_invocations_per_workgroup",
            limits.max_compute_invocations_per_workgroup,
            TILE * TILE,
        ),
    ];
    needs.into_iter().try_for_each(|(name, found, least)| {
        require(found >= least, name, format_args!("at least {least} on the device"), found)
    })
}

/// The binning pipelines, and the layouts that both passes share.
pub(super) struct Pipelines {
    pub common: wgpu::BindGroupLayout,
    pub binning: wgpu::BindGroupLayout,
    surface: wgpu::BindGroupLayout,
    /// What the receivers are read from, if their texture has both depth and stencil.
    receivers: TextureAspect,
    pub project: wgpu::ComputePipeline,
    pub mark_lines: wgpu::ComputePipeline,
    pub list_tiles: wgpu::ComputePipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, host: &Host) -> Self {
        let frame = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: None,
        };
        let array = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let stage = ShaderStages::COMPUTE;
        let common =
            layout(device, stage, [frame, storage(true), array, array, sampler, storage(true)]);
        let binning = layout(device, stage, [storage(false); 6]);
        let integer = [false, false, matches!(host.receivers, Receivers::Bits { .. })];
        let surface = layout(device, stage, integer.map(|i| loaded(i, host.sample_count > 1)));

        let module = source::compile(device, source::binning());
        let [project, mark_lines, list_tiles] = ["project", "mark_lines", "list_tiles"]
            .map(|entry| pipeline(device, &module, entry, &[&common, &binning]));
        let receivers =
            if integer[2] { TextureAspect::StencilOnly } else { TextureAspect::DepthOnly };
        Self { common, binning, surface, receivers, project, mark_lines, list_tiles }
    }
}

/// The pipeline that shades one pass's tiles.
pub(super) struct Shader {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    pub formats: &'static [TextureFormat],
    /// The last G-buffer, which is nearly always the next one too.
    surface: Option<([wgpu::TextureView; 3], wgpu::BindGroup)>,
}

impl Shader {
    pub fn lit(device: &wgpu::Device, pipelines: &Pipelines, host: &Host) -> Self {
        use TextureFormat::{Rgba8Unorm, Rgba16Float};
        let formats = &[Rgba16Float, Rgba16Float, Rgba8Unorm, Rgba16Float];
        Self::new(device, pipelines, source::shading(host, source::LIT), formats)
    }

    pub fn unlit(device: &wgpu::Device, pipelines: &Pipelines, host: &Host) -> Self {
        let formats = &[TextureFormat::Rgba16Float; 2];
        Self::new(device, pipelines, source::shading(host, source::UNLIT), formats)
    }

    fn new(
        device: &wgpu::Device,
        pipelines: &Pipelines,
        source: String,
        formats: &'static [TextureFormat],
    ) -> Self {
        let types = [storage(true); 5].into_iter().chain(formats.iter().copied().map(written));
        let layout = layout(device, ShaderStages::COMPUTE, types);
        let groups = [&pipelines.common, &layout, &pipelines.surface];
        let pipeline = pipeline(device, &source::compile(device, source), "shade", &groups);
        Self { pipeline, layout, formats, surface: None }
    }

    pub fn surface_group(&mut self, shared: &Shared, surface: &Surface) -> &wgpu::BindGroup {
        // Depth stands in for a texture that the host lacks, which the shader then never reads.
        let Surface { depth, normal, receivers, .. } = *surface;
        let views = [depth, normal.unwrap_or(depth), receivers.unwrap_or(depth)];
        self.surface.take_if(|(bound, _)| bound.each_ref() != views);
        let (_, group) = self.surface.get_or_insert_with(|| {
            let aspects =
                [TextureAspect::DepthOnly, TextureAspect::DepthOnly, shared.pipelines.receivers];
            let readable = [0, 1, 2].map(|index| one_aspect(views[index], aspects[index]));
            let resources = readable.each_ref().map(wgpu::BindingResource::TextureView);
            (
                views.map(Clone::clone),
                bind_group(&shared.device, &shared.pipelines.surface, resources),
            )
        });
        group
    }
}

/// A shader cannot read a view of both depth and stencil, and a view does not say whether it is
/// one. So where the texture leaves no doubt which layer and level are meant, it is viewed anew.
fn one_aspect(view: &wgpu::TextureView, aspect: TextureAspect) -> wgpu::TextureView {
    let texture = view.texture();
    let single = texture.depth_or_array_layers() == 1 && texture.mip_level_count() == 1;
    if single && texture.format().is_combined_depth_stencil_format() {
        return texture.create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() });
    }
    view.clone()
}

fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    entry: &str,
    groups: &[&wgpu::BindGroupLayout],
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(&format!("decals: {entry}")),
        layout: Some(&pipeline_layout(device, groups)),
        module,
        entry_point: Some(entry),
        // The shaders write their workgroup memory before they read it.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    })
}
