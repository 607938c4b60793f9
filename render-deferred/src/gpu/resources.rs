//! Short ways to create wgpu's resources.

use glam::UVec2;
use wgpu::{BufferUsages, TextureUsages};

/// A texture's description. Every texture can be sampled and copied from.
#[derive(Clone)]
pub(crate) struct Image(wgpu::TextureDescriptor<'static>);

impl Image {
    pub fn new(label: &'static str, format: wgpu::TextureFormat, size: UVec2) -> Self {
        Self(wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
            view_formats: &[],
        })
    }

    /// Half floats that a compute shader writes.
    pub fn hdr(label: &'static str, size: UVec2) -> Self {
        Self::new(label, wgpu::TextureFormat::Rgba16Float, size).storage()
    }

    pub fn storage(mut self) -> Self {
        self.0.usage |= TextureUsages::STORAGE_BINDING;
        self
    }

    pub fn attachment(mut self) -> Self {
        self.0.usage |= TextureUsages::RENDER_ATTACHMENT;
        self
    }

    pub fn uploaded(mut self) -> Self {
        self.0.usage |= TextureUsages::COPY_DST;
        self
    }

    pub fn mips(mut self, count: u32) -> Self {
        self.0.mip_level_count = count;
        self
    }

    /// Makes an array of two or more layers.
    pub fn layers(mut self, count: u32) -> Self {
        self.0.size.depth_or_array_layers = count;
        self
    }

    pub fn volume(mut self, depth: u32) -> Self {
        self.0.dimension = wgpu::TextureDimension::D3;
        self.layers(depth)
    }

    pub fn create(&self, device: &wgpu::Device) -> wgpu::TextureView {
        device.create_texture(&self.0).create_view(&Default::default())
    }
}

pub(crate) fn size_of_view(view: &wgpu::TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

pub(crate) fn bilinear(wrap: [wgpu::AddressMode; 2]) -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor {
        address_mode_u: wrap[0],
        address_mode_v: wrap[1],
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    }
}

pub(crate) fn trilinear(
    wrap: [wgpu::AddressMode; 2],
    anisotropy_clamp: u16,
) -> wgpu::SamplerDescriptor<'static> {
    let mipmap_filter = wgpu::MipmapFilterMode::Linear;
    wgpu::SamplerDescriptor { mipmap_filter, anisotropy_clamp, ..bilinear(wrap) }
}

/// A buffer that the queue can write.
pub(crate) fn buffer(
    device: &wgpu::Device,
    label: &str,
    size: u64,
    usage: BufferUsages,
) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage: usage | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// One to start with, for [`Context::fill`](super::Context::fill).
pub(crate) fn small_storage(device: &wgpu::Device, other_usage: BufferUsages) -> wgpu::Buffer {
    buffer(device, "per frame", 4096, BufferUsages::STORAGE | other_usage)
}

pub(crate) fn largest_storage(limits: &wgpu::Limits) -> u64 {
    limits.max_buffer_size.min(limits.max_storage_buffer_binding_size) & !255
}

/// One layer of an array, to be drawn into.
pub(crate) fn layer_view(array: &wgpu::TextureView, layer: u32) -> wgpu::TextureView {
    array.texture().create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

pub(crate) fn uniform_buffer<T>(device: &wgpu::Device, label: &str) -> wgpu::Buffer {
    buffer(device, label, size_of::<T>() as u64, BufferUsages::UNIFORM)
}

pub(crate) fn bind_group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = resources.into_iter().map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

pub(crate) fn buffer_binding(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(crate) fn texture_binding(
    sample_type: wgpu::TextureSampleType,
    view_dimension: wgpu::TextureViewDimension,
) -> wgpu::BindingType {
    wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

pub(crate) fn raster_layout(
    device: &wgpu::Device,
    label: &str,
    types: impl IntoIterator<Item = (u32, wgpu::BindingType)>,
) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = types.into_iter().map(entry).collect();
    let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries };
    device.create_bind_group_layout(&descriptor)
}

pub(crate) const fn vertex_stream<T>(
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'static>> {
    let (array_stride, step_mode) = (size_of::<T>() as u64, wgpu::VertexStepMode::Vertex);
    Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
}
