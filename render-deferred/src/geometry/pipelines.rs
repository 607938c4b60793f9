//! The raster pipelines, each compiled when a draw first needs it.

use std::collections::HashMap;

use crate::assets::{MAP_COUNT, MaterialFeatures, Sampling, vertex_streams};
use crate::gpu::{self, Shader};
use crate::targets::GBUFFER_FORMATS;
use crate::{Assets, Draw, Targets};

pub(super) static SHADER: Shader = Shader {
    label: "geometry",
    files: &[include_str!("vertex.wgsl"), include_str!("material.wgsl")],
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Shadow,
    Surface,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Variant {
    pub material: MaterialFeatures,
    skinned: bool,
    moving: bool,
    solid: bool,
    flat: bool,
    extra_uvs: bool,
    /// The transform turns the winding round.
    mirrored: bool,
}

impl Variant {
    pub fn of(draw: &Draw) -> Self {
        Self {
            material: draw.material.0.features,
            skinned: draw.mesh.0.joint_count() > 0,
            moving: draw.motion_id.is_some(),
            solid: draw.mesh.0.solid,
            flat: draw.mesh.0.flat,
            extra_uvs: draw.mesh.0.has_extra_uvs,
            mirrored: (draw.transform.determinant() < 0.0)
                != draw.mesh.0.is_mirrored_by(&draw.joints),
        }
    }

    /// Drops what the pass does not depend on.
    pub fn for_purpose(self, purpose: Purpose) -> Self {
        if purpose == Purpose::Surface {
            return Self { solid: false, ..self };
        }
        let cutout = self.material.cutout;
        let material = MaterialFeatures {
            cutout,
            color_map: cutout,
            double_sided: true,
            ..Default::default()
        };
        let (mirrored, extra_uvs) = (self.mirrored && self.solid, self.extra_uvs && cutout);
        Self { material, moving: false, flat: false, extra_uvs, mirrored, ..self }
    }
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    pub view_layout: wgpu::BindGroupLayout,
    sampler_layout: wgpu::BindGroupLayout,
    material_layout: wgpu::BindGroupLayout,
    compiled: HashMap<(Purpose, Variant), wgpu::RenderPipeline>,
    samplers: HashMap<[Sampling; MAP_COUNT], wgpu::BindGroup>,
    anisotropy: u16,
}

impl Pipelines {
    pub fn new(gpu::Context { device, compiler, .. }: &gpu::Context, assets: &Assets) -> Self {
        let uniform = gpu::buffer_binding(wgpu::BufferBindingType::Uniform);
        let storage = gpu::buffer_binding(wgpu::BufferBindingType::Storage { read_only: true });
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let view = [(0, uniform), (3, uniform), (4, storage), (5, storage)];
        Self {
            device: device.clone(),
            module: compiler.compile(&SHADER),
            view_layout: gpu::raster_layout(device, "view", view),
            sampler_layout: gpu::raster_layout(device, "samplers", (0..).zip([sampler; MAP_COUNT])),
            material_layout: assets.material_layout.clone(),
            compiled: HashMap::new(),
            samplers: HashMap::new(),
            anisotropy: 1,
        }
    }

    pub fn count(&self) -> usize {
        self.compiled.len()
    }

    pub fn set_anisotropy(&mut self, anisotropy: u16) {
        if std::mem::replace(&mut self.anisotropy, anisotropy) != anisotropy {
            self.samplers.clear();
        }
    }

    pub fn samplers(&mut self, sampling: [Sampling; MAP_COUNT]) -> &wgpu::BindGroup {
        self.samplers.entry(sampling).or_insert_with(|| {
            let samplers =
                sampling.map(|each| self.device.create_sampler(&each.descriptor(self.anisotropy)));
            let resources = samplers.iter().map(wgpu::BindingResource::Sampler);
            gpu::bind_group(&self.device, &self.sampler_layout, (0..).zip(resources))
        })
    }

    pub fn get(&mut self, purpose: Purpose, variant: Variant) -> &wgpu::RenderPipeline {
        if !self.compiled.contains_key(&(purpose, variant)) {
            self.compiled.insert((purpose, variant), self.compile(purpose, variant));
        }
        &self.compiled[&(purpose, variant)]
    }

    fn compile(&self, purpose: Purpose, variant: Variant) -> wgpu::RenderPipeline {
        let Variant { material, skinned, moving, solid, flat, extra_uvs, mirrored } = variant;
        let is_shadow = purpose == Purpose::Shadow;
        let depth_only = is_shadow && !material.cutout;
        let constants = [
            ("COLOR_MAP", material.color_map),
            ("TANGENT_NORMALS", material.tangent_normals),
            ("OBJECT_NORMALS", material.object_normals),
            ("PROPERTY_MAPS", material.property_maps),
            ("SPECULAR_GLOSSINESS", material.specular_glossiness),
            ("EMISSIVE", material.emissive),
            ("UNLIT", material.unlit),
            ("CUTOUT", material.cutout),
            ("DOUBLE_SIDED", material.double_sided),
            ("MOVING", moving),
            ("FLAT", flat),
            ("EXTRA_UVS", extra_uvs),
        ]
        .map(|(name, on)| (name, f64::from(on)));
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };

        let groups = [&self.view_layout, &self.sampler_layout, &self.material_layout].map(Some);
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups[..if depth_only { 1 } else { 3 }],
            ..Default::default()
        });
        let [positions, shading, skin] = vertex_streams(extra_uvs);
        let streams = [positions, shading.filter(|_| !depth_only), skin.filter(|_| skinned)];
        let vertex_entry = match (depth_only, skinned) {
            (true, false) => "rigid_depth",
            (true, true) => "skinned_depth",
            (false, false) => "rigid",
            (false, true) => "skinned",
        };
        let mut targets = GBUFFER_FORMATS.map(wgpu::ColorTargetState::from);
        if !moving && !material.emissive {
            targets[3].write_mask = wgpu::ColorWrites::empty();
        }
        let targets = targets.map(Some);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex_entry),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(vertex_entry),
                compilation_options: options.clone(),
                buffers: &streams,
            },
            primitive: wgpu::PrimitiveState {
                front_face: if mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: if solid {
                    Some(wgpu::Face::Front)
                } else {
                    (!material.double_sided).then_some(wgpu::Face::Back)
                },
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: Targets::DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Greater),
                stencil: Default::default(),
                // Covers the filter's reach on a slanted caster. Depth is reversed, hence the sign.
                bias: wgpu::DepthBiasState {
                    slope_scale: if is_shadow && !solid { -1.5 } else { 0.0 },
                    ..Default::default()
                },
            }),
            multisample: Default::default(),
            fragment: (!depth_only).then_some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(if is_shadow { "cutout_shadow" } else { "surface" }),
                compilation_options: options,
                targets: if is_shadow { &[] } else { &targets },
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
