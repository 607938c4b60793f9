//! The copy of the host's depth that `depth_collision` meets.

use glam::{DMat4, DVec4, UVec2, Vec4};
use wgpu::{BindingResource, ShaderStages, TextureFormat, TextureUsages, TextureView};

use crate::codegen::{CAMERA_QUADS, depth_copy_shader};
use crate::error::{Result, require};
use crate::gpu::{self, Layout, UNIFORM};

/// Of `depth_copy.wgsl`.
const TILE: u32 = 16;

/// A camera, and the pixels of a depth texture that it drew.
pub(crate) struct DepthSource<'a> {
    pub view_from_world: DMat4,
    pub clip_from_view: DMat4,
    pub depth: &'a TextureView,
    pub corner: UVec2,
    pub size: UVec2,
}

pub(crate) struct SceneDepth {
    pub(super) copy: TextureView,
    /// `world_from_view` and `clip_from_view`.
    camera: Option<[DMat4; 2]>,
    /// As `depth.wgsl` reads them.
    pub(super) parameters: [Vec4; CAMERA_QUADS],
    /// For one sample, and for several.
    kernels: [Option<(Layout, wgpu::ComputePipeline)>; 2],
    corner: (UVec2, wgpu::Buffer),
}

impl SceneDepth {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self {
            copy: texture(device, UVec2::ONE),
            camera: None,
            parameters: Default::default(),
            kernels: [None, None],
            corner: (UVec2::ZERO, corner(device, UVec2::ZERO)),
        }
    }

    pub fn copy_from(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        source: &DepthSource,
    ) -> Result<()> {
        let host = source.depth.texture();
        let readable = host.format().has_depth_aspect()
            && host.usage().contains(TextureUsages::TEXTURE_BINDING);
        require(readable, "depth", "must be a depth texture with TEXTURE_BINDING")?;
        let (held, needed) =
            (UVec2::new(host.width(), host.height()), source.corner.saturating_add(source.size));
        require(
            needed.cmple(held).all(),
            "depth",
            format_args!("has {held} pixels, and the view needs {needed}"),
        )?;

        if UVec2::new(self.copy.texture().width(), self.copy.texture().height()) != source.size {
            self.copy = texture(device, source.size);
        }
        if self.corner.0 != source.corner {
            self.corner = (source.corner, corner(device, source.corner));
        }
        let multisampled = host.sample_count() > 1;
        let (layout, pipeline) = self.kernels[usize::from(multisampled)]
            .get_or_insert_with(|| kernel(device, multisampled));
        let [from, to] = [source.depth, &self.copy].map(BindingResource::TextureView);
        let mut pass = gpu::compute_pass(encoder, "particle depth");
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &layout.bind([from, to, self.corner.1.as_entire_binding()]), &[]);
        pass.dispatch_workgroups(source.size.x.div_ceil(TILE), source.size.y.div_ceil(TILE), 1);
        self.set_camera(Some([source.view_from_world.inverse(), source.clip_from_view]));
        Ok(())
    }

    pub fn clear(&mut self, device: &wgpu::Device) {
        if self.camera.is_some() {
            self.copy = texture(device, UVec2::ONE);
            self.set_camera(None);
        }
    }

    pub fn rebase(&mut self, new_from_old: DMat4) {
        self.set_camera(self.camera.map(|[place, lens]| [new_from_old * place, lens]));
    }

    fn set_camera(&mut self, camera: Option<[DMat4; 2]>) {
        self.camera = camera;
        self.parameters = Default::default();
        let Some([place, lens]) = camera else { return };
        let clip_from_offset = lens * DMat4 { w_axis: DVec4::W, ..place }.inverse();
        let matrices = [clip_from_offset, clip_from_offset.inverse()].map(|it| it.as_mat4());
        self.parameters[..8].copy_from_slice(bytemuck::cast_slice(&matrices));
        self.parameters[8] = place.w_axis.as_vec4().with_w(1.0);
        let is_orthographic = lens.z_axis.w == 0.0;
        self.parameters[9] =
            (-place.z_axis.truncate().normalize().as_vec3()).extend(is_orthographic.into());
    }
}

fn texture(device: &wgpu::Device, size: UVec2) -> TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("particle depth"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::R32Float,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn corner(device: &wgpu::Device, corner: UVec2) -> wgpu::Buffer {
    gpu::filled(device, "particle depth", &[corner, UVec2::ZERO])
}

fn kernel(device: &wgpu::Device, multisampled: bool) -> (Layout, wgpu::ComputePipeline) {
    let copy = wgpu::BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::WriteOnly,
        format: TextureFormat::R32Float,
        view_dimension: wgpu::TextureViewDimension::D2,
    };
    let host = gpu::texture_binding(wgpu::TextureSampleType::Depth, multisampled);
    let layout = gpu::layout(device, ShaderStages::COMPUTE, &[host, copy, UNIFORM]);
    let module = gpu::shader(device, "particle depth", &depth_copy_shader(multisampled));
    let pipeline = gpu::kernel(device, &module, "copy_depth", &[&layout]);
    (layout, pipeline)
}
