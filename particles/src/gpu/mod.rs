//! Short forms of the wgpu calls that simulation and drawing both make.

mod cache;
mod transfer;

use std::borrow::Cow;

pub(crate) use cache::Cache;
pub(crate) use transfer::{Download, Transfers};
use wgpu::util::DeviceExt;
use wgpu::{BindingType, BufferBindingType, BufferUsages, ShaderStages};

use crate::error::{Error, Result};

/// Threads in every workgroup: `WORKGROUP` in `layer.wgsl`.
pub(crate) const WORKGROUP: u32 = 256;
pub(crate) const QUAD_BYTES: u64 = 16;

const fn buffer_binding(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(crate) const UNIFORM: BindingType = buffer_binding(BufferBindingType::Uniform);
pub(crate) const READ: BindingType = buffer_binding(BufferBindingType::Storage { read_only: true });
pub(crate) const WRITE: BindingType =
    buffer_binding(BufferBindingType::Storage { read_only: false });

/// The same buffer binding, with an offset that is given when its group is set.
pub(crate) fn movable(mut binding: BindingType) -> BindingType {
    if let BindingType::Buffer { has_dynamic_offset, .. } = &mut binding {
        *has_dynamic_offset = true;
    }
    binding
}

/// The first `bytes` of `buffer`, for a [`movable`] binding.
pub(crate) fn window(buffer: &wgpu::Buffer, bytes: u64) -> wgpu::BindingResource<'_> {
    let size = wgpu::BufferSize::new(bytes);
    wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })
}

pub(crate) fn texture_binding(
    sample_type: wgpu::TextureSampleType,
    multisampled: bool,
) -> BindingType {
    let view_dimension = wgpu::TextureViewDimension::D2;
    BindingType::Texture { sample_type, view_dimension, multisampled }
}

/// The bytes in the largest storage buffer. Kernels count words in 32 bits.
pub(crate) fn storage_limit(device: &wgpu::Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 32)
}

pub(crate) fn check_fits(device: &wgpu::Device, needed: u64, place: impl ToString) -> Result<()> {
    match storage_limit(device) {
        limit if needed > limit => Err(Error::TooLarge { place: place.to_string(), needed, limit }),
        _ => Ok(()),
    }
}

/// A zeroed storage buffer that can be copied to and from, and has the `also` usages.
pub(crate) fn storage(
    device: &wgpu::Device,
    label: &str,
    size: u64,
    also: BufferUsages,
) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        // Enough for any shader's smallest binding, so an unused buffer still binds.
        size: size.max(64),
        usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST | also,
        mapped_at_creation: false,
    })
}

/// A buffer that starts with `contents`, and serves as a uniform, storage or arguments.
pub(crate) fn filled(
    device: &wgpu::Device,
    label: &str,
    contents: &[impl bytemuck::Pod],
) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some(label),
        contents: bytemuck::cast_slice(contents),
        usage: BufferUsages::STORAGE
            | BufferUsages::UNIFORM
            | BufferUsages::INDIRECT
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST,
    })
}

/// A texture that can be drawn into and read.
pub(crate) fn attachment(
    device: &wgpu::Device,
    size: glam::UVec2,
    format: wgpu::TextureFormat,
    samples: u32,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("particles"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// A layout whose bindings are numbered in the order given.
pub(crate) fn layout(
    device: &wgpu::Device,
    visibility: ShaderStages,
    bindings: &[BindingType],
) -> Layout {
    mixed_layout(device, bindings.iter().map(|&binding| (visibility, binding)))
}

/// As [`layout`], with each binding's own stages.
pub(crate) fn mixed_layout(
    device: &wgpu::Device,
    bindings: impl IntoIterator<Item = (ShaderStages, BindingType)>,
) -> Layout {
    let entry = |(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
    let descriptor =
        wgpu::BindGroupLayoutDescriptor { label: Some("particles"), entries: &entries };
    Layout { device: device.clone(), inner: device.create_bind_group_layout(&descriptor) }
}

#[derive(Clone)]
pub(crate) struct Layout {
    device: wgpu::Device,
    inner: wgpu::BindGroupLayout,
}

impl Layout {
    pub fn bind<'a>(
        &self,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("particles"),
            layout: &self.inner,
            entries: &(0..).zip(resources).map(entry).collect::<Vec<_>>(),
        })
    }

    pub fn bind_buffers(&self, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        self.bind(buffers.iter().map(|buffer| buffer.as_entire_binding()))
    }
}

pub(crate) fn pipeline_layout(device: &wgpu::Device, groups: &[&Layout]) -> wgpu::PipelineLayout {
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some("particles"),
        bind_group_layouts: &groups.iter().map(|group| Some(&group.inner)).collect::<Vec<_>>(),
        immediate_size: 0,
    })
}

pub(crate) fn is_software(device: &wgpu::Device) -> bool {
    device.adapter_info().device_type == wgpu::DeviceType::Cpu
}

/// How the view is bound. Mesa's software driver specialises shaders on uniforms of its own choice,
/// and would compile ours again in every frame in which the camera turned.
pub(crate) fn view_binding(device: &wgpu::Device) -> wgpu::BindingType {
    if is_software(device) { READ } else { UNIFORM }
}

/// `source`, with the view and its lights declared as [`view_binding`] binds them.
pub(crate) fn adapted(source: &str, is_software: bool) -> Cow<'_, str> {
    match is_software {
        true => source.replace("var<uniform> view", "var<storage> view").into(),
        false => source.into(),
    }
}

pub(crate) fn shader(device: &wgpu::Device, label: &str, source: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(adapted(source, is_software(device)));
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
}

/// Every kernel writes its workgroup memory before reading it. wgpu would zero each array with one
/// assignment, which FXC, its fallback compiler for DirectX 12, takes over a minute to unroll.
fn kernel_options() -> wgpu::PipelineCompilationOptions<'static> {
    wgpu::PipelineCompilationOptions {
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    }
}

pub(crate) fn kernel(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    entry_point: &str,
    groups: &[&Layout],
) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry_point),
        layout: Some(&pipeline_layout(device, groups)),
        module,
        entry_point: Some(entry_point),
        compilation_options: kernel_options(),
        cache: None,
    })
}

pub(crate) fn compute_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
) -> wgpu::ComputePass<'a> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some(label),
        timestamp_writes: None,
    })
}

/// Workgroups for a kernel that strides over at most `items`, and usually over far fewer.
pub(crate) fn striding_groups(items: u64) -> u32 {
    // At most 32 items a thread, until there are enough workgroups to fill a large GPU.
    items.div_ceil(32 * u64::from(WORKGROUP)).clamp(1, 512) as u32
}

#[cfg(test)]
mod tests {
    /// The tests of sorting then show that the kernels do without it.
    #[test]
    fn no_kernel_has_its_workgroup_memory_zeroed() {
        assert!(!super::kernel_options().zero_initialize_workgroup_memory);
    }
}
