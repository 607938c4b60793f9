//! Short ways to write bind groups whose bindings are numbered from zero, and to make their buffers.

use wgpu::{BindingType, BufferUsages, TextureSampleType, TextureViewDimension};

pub(super) fn storage(read_only: bool) -> BindingType {
    let ty = wgpu::BufferBindingType::Storage { read_only };
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// A texture that is only loaded from. As floats, that may be a depth texture too.
pub(super) fn loaded(integer: bool, multisampled: bool) -> BindingType {
    let float = TextureSampleType::Float { filterable: false };
    let sample_type = if integer { TextureSampleType::Uint } else { float };
    BindingType::Texture { sample_type, view_dimension: TextureViewDimension::D2, multisampled }
}

pub(super) fn written(format: wgpu::TextureFormat) -> BindingType {
    let access = wgpu::StorageTextureAccess::WriteOnly;
    BindingType::StorageTexture { access, format, view_dimension: TextureViewDimension::D2 }
}

pub(super) fn layout(
    device: &wgpu::Device,
    visibility: wgpu::ShaderStages,
    types: impl IntoIterator<Item = BindingType>,
) -> wgpu::BindGroupLayout {
    let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = types.into_iter().zip(0..).map(entry).collect();
    let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some("decals"), entries: &entries };
    device.create_bind_group_layout(&descriptor)
}

pub(super) fn pipeline_layout(
    device: &wgpu::Device,
    groups: &[&wgpu::BindGroupLayout],
) -> wgpu::PipelineLayout {
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some("decals"),
        bind_group_layouts: &groups.iter().copied().map(Some).collect::<Vec<_>>(),
        immediate_size: 0,
    })
}

pub(super) fn bind_group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = resources.into_iter().zip(0..).map(entry).collect();
    let descriptor = wgpu::BindGroupDescriptor { label: Some("decals"), layout, entries: &entries };
    device.create_bind_group(&descriptor)
}

/// A storage buffer.
pub(super) fn buffer(
    device: &wgpu::Device,
    label: &str,
    size: u64,
    usage: BufferUsages,
) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage: usage | BufferUsages::STORAGE,
        mapped_at_creation: false,
    })
}
