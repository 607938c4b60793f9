//! The raster pipelines, each compiled when a draw first needs it.

use std::collections::HashMap;

use crate::assets::{MAP_COUNT, MaterialFeatures, PackedInstance, Sampling, vertex_streams};
use crate::gpu::{self, Compiler, Shader};
use crate::lighting::{self, LightOptions};
use crate::targets::GBUFFER_FORMATS;
use crate::{Assets, Draw, Material, Targets};

const VERTEX: &str = concat!(include_str!("vertex.wgsl"), include_str!("deform.wgsl"));
const MATERIAL: &str = include_str!("material.wgsl");
pub(super) static SHADER: Shader = Shader {
    label: "geometry",
    files: &[VERTEX, include_str!("instance.wgsl"), MATERIAL, include_str!("opaque.wgsl")],
};
pub(super) static GLASS: Shader = Shader {
    label: "glass",
    files: &[VERTEX, MATERIAL, lighting::ILLUMINATION, include_str!("glass.wgsl")],
};

/// The vertex buffer that holds instances.
pub(super) const INSTANCE_SLOT: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Shadow,
    Surface,
    Glass(LightOptions),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Vertices {
    #[default]
    Rigid,
    Skinned,
    Instanced,
    Impostor,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Variant {
    pub material: MaterialFeatures,
    pub vertices: Vertices,
    /// By morph targets or extra joints.
    pub deformed: bool,
    pub moving: bool,
    pub solid: bool,
    pub flat: bool,
    pub extra_uvs: bool,
    /// The transform turns the winding round.
    pub mirrored: bool,
    pub clipped: bool,
    pub dithered: bool,
    /// Of glass: only its back faces.
    pub inside: bool,
}

impl Variant {
    pub fn of(draw: &Draw) -> Self {
        let mesh = &draw.mesh.0;
        Self {
            material: draw.material.0.features,
            vertices: if mesh.joint_count() > 0 { Vertices::Skinned } else { Vertices::Rigid },
            deformed: mesh.extras.is_some(),
            moving: draw.motion_id.is_some(),
            solid: mesh.solid,
            flat: mesh.flat,
            dithered: draw.dither.start > 0.0 || draw.dither.end < 1.0,
            extra_uvs: mesh.has_extra_uvs,
            mirrored: (draw.transform.determinant() < 0.0) != mesh.is_mirrored_by(&draw.joints),
            ..Self::default()
        }
    }

    pub fn of_instances(draw: &Draw) -> Self {
        Self {
            vertices: Vertices::Instanced,
            deformed: false,
            moving: false,
            dithered: false,
            ..Self::of(draw)
        }
    }

    pub fn of_impostor(Material(material): &Material) -> Self {
        let material =
            MaterialFeatures { tangent_normals: false, double_sided: false, ..material.features };
        Self { material, vertices: Vertices::Impostor, ..Self::default() }
    }

    /// Drops what the pass does not depend on.
    pub fn for_purpose(self, purpose: Purpose, clipped: bool) -> Self {
        if purpose != Purpose::Shadow {
            return Self {
                solid: false,
                clipped,
                moving: self.moving && purpose == Purpose::Surface,
                ..self
            };
        }
        let cutout = self.material.cutout;
        let material = MaterialFeatures {
            cutout,
            color_map: cutout,
            double_sided: true,
            ..Default::default()
        };
        let (mirrored, extra_uvs) = (self.mirrored && self.solid, self.extra_uvs && cutout);
        Self { material, moving: false, dithered: false, flat: false, extra_uvs, mirrored, ..self }
    }

    fn constants(self, purpose: Purpose) -> Vec<(&'static str, f64)> {
        let material = self.material;
        let switches = [
            ("COLOR_MAP", material.color_map),
            ("TANGENT_NORMALS", material.tangent_normals),
            ("OBJECT_NORMALS", material.object_normals),
            ("PROPERTY_MAPS", material.property_maps),
            ("SPECULAR_GLOSSINESS", material.specular_glossiness),
            ("EMISSIVE", material.emissive),
            ("UNLIT", material.unlit),
            ("CUTOUT", material.cutout),
            ("DOUBLE_SIDED", material.double_sided),
            ("LAYER_WEIGHTS", material.layer_weights),
            ("INSTANCED", self.vertices >= Vertices::Instanced),
            ("IMPOSTOR", self.vertices == Vertices::Impostor),
            ("DEFORMED", self.deformed),
            ("MOVING", self.moving),
            ("FLAT", self.flat),
            ("EXTRA_UVS", self.extra_uvs),
            ("CLIPPED", self.clipped),
            ("SHADOW", purpose == Purpose::Shadow),
            ("GLASS", matches!(purpose, Purpose::Glass(_))),
        ];
        let mut constants = switches.map(|(name, on)| (name, f64::from(on))).to_vec();
        match purpose {
            Purpose::Glass(options) => constants.extend(options.constants()),
            _ => constants.push(("DITHERED", self.dithered.into())),
        }
        constants
    }
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    compiler: Compiler,
    pub view_layout: wgpu::BindGroupLayout,
    /// The same, with all that lighting reads.
    pub glass_layout: wgpu::BindGroupLayout,
    extras_layout: wgpu::BindGroupLayout,
    sampler_layout: wgpu::BindGroupLayout,
    material_layout: wgpu::BindGroupLayout,
    pub no_extras: wgpu::BindGroup,
    compiled: HashMap<(Purpose, Variant), wgpu::RenderPipeline>,
    samplers: HashMap<[Sampling; MAP_COUNT], wgpu::BindGroup>,
    anisotropy: u16,
}

impl Pipelines {
    pub fn new(gpu::Context { device, compiler, .. }: &gpu::Context, assets: &Assets) -> Self {
        let uniform = gpu::buffer_binding(wgpu::BufferBindingType::Uniform);
        let storage = gpu::buffer_binding(wgpu::BufferBindingType::Storage { read_only: true });
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let view = [(3, uniform), (4, storage), (5, storage), (6, storage)];
        Self {
            device: device.clone(),
            compiler: compiler.clone(),
            view_layout: gpu::raster_layout(device, "view", view.into_iter().chain([(0, uniform)])),
            glass_layout: gpu::raster_layout(
                device,
                "glass",
                view.into_iter().chain(lighting::Illumination::layout()),
            ),
            extras_layout: assets.extras_layout.clone(),
            sampler_layout: gpu::raster_layout(device, "samplers", (0..).zip([sampler; MAP_COUNT])),
            material_layout: assets.material_layout.clone(),
            no_extras: assets.extras(&[0]),
            compiled: HashMap::new(),
            samplers: HashMap::new(),
            anisotropy: 1,
        }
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

    pub fn get(&mut self, purpose: Purpose, variant: Variant) -> wgpu::RenderPipeline {
        self.compiled.get(&(purpose, variant)).cloned().unwrap_or_else(|| {
            let shared =
                self.compiler.rasters.get_or_compile(format!("{purpose:?} {variant:?}"), || {
                    self.compile(purpose, variant)
                });
            self.compiled.insert((purpose, variant), shared.clone());
            shared
        })
    }

    fn compile(&self, purpose: Purpose, variant: Variant) -> wgpu::RenderPipeline {
        let Variant { material, vertices, solid, .. } = variant;
        let (is_shadow, is_glass) =
            (purpose == Purpose::Shadow, matches!(purpose, Purpose::Glass(_)));
        let depth_only = is_shadow && !material.cutout;
        let module = &self.compiler.module(if is_glass { &GLASS } else { &SHADER });
        let is_card = matches!(
            self.device.adapter_info().device_type,
            wgpu::DeviceType::DiscreteGpu | wgpu::DeviceType::IntegratedGpu
        );
        let mut constants = variant.constants(purpose);
        constants.push(("MAY_BE_SOFTWARE", (!is_card).into()));
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };

        let view = if is_glass { &self.glass_layout } else { &self.view_layout };
        let groups =
            [view, &self.extras_layout, &self.sampler_layout, &self.material_layout].map(Some);
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups[..if depth_only { 2 } else { 4 }],
            ..Default::default()
        });
        let [positions, shading, skin] = vertex_streams(variant.extra_uvs);
        let shading = shading.filter(|_| !depth_only);
        let instances = Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<PackedInstance>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![8 => Float32x4, 9 => Snorm16x4, 10 => Unorm8x4, 11 => Float32],
        });
        let (entries, streams) = match vertices {
            Vertices::Rigid => (["rigid", "rigid_depth"], vec![positions, shading]),
            Vertices::Skinned => (["skinned", "skinned_depth"], vec![positions, shading, skin]),
            Vertices::Instanced => {
                (["instanced", "instanced_depth"], vec![positions, shading, None, instances])
            }
            Vertices::Impostor => (["impostor"; 2], vec![None, None, None, instances]),
        };
        let (fragment_entry, targets) = match purpose {
            Purpose::Shadow => ("cutout_shadow", Vec::new()),
            Purpose::Surface => {
                let mut targets = GBUFFER_FORMATS.map(wgpu::ColorTargetState::from);
                if !(variant.moving || material.emissive || material.layer_weights) {
                    targets[3].write_mask = wgpu::ColorWrites::empty();
                }
                ("fill_gbuffer", targets.map(Some).to_vec())
            }
            Purpose::Glass(_) => {
                let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
                (
                    "paint_glass",
                    vec![Some(wgpu::ColorTargetState { blend, ..Targets::HDR_FORMAT.into() })],
                )
            }
        };
        let vertex_entry = entries[usize::from(depth_only)];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex_entry),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex_entry),
                compilation_options: options.clone(),
                buffers: &streams,
            },
            primitive: wgpu::PrimitiveState {
                topology: match vertices {
                    Vertices::Impostor => wgpu::PrimitiveTopology::TriangleStrip,
                    _ => wgpu::PrimitiveTopology::TriangleList,
                },
                front_face: if variant.mirrored {
                    wgpu::FrontFace::Cw
                } else {
                    wgpu::FrontFace::Ccw
                },
                cull_mode: if solid || variant.inside {
                    Some(wgpu::Face::Front)
                } else {
                    (is_glass || !material.double_sided).then_some(wgpu::Face::Back)
                },
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: Targets::DEPTH_FORMAT,
                depth_write_enabled: Some(!is_glass),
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
                module,
                entry_point: Some(fragment_entry),
                compilation_options: options,
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
