//! A kernel that only reads and writes, as the measure of the memory's limit.

use harness::{Gpu, wgpu};

/// Gives a function that records one step of `count` particles.
pub fn kernel(gpu: &Gpu, count: u32) -> impl Fn(&mut wgpu::CommandEncoder) {
    let device = &gpu.device;
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("bare.wgsl")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let particles = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 32 * u64::from(count),
        usage: wgpu::BufferUsages::STORAGE,
        mapped_at_creation: false,
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: particles.as_entire_binding() }],
    });
    move |encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(256, count.div_ceil(256 * 256), 1);
    }
}
