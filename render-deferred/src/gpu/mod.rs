//! The thin layer between the passes and wgpu.

mod compiler;
mod kernel;
mod receipt;
mod resources;
mod shader;
mod timer;
mod uploads;

pub(crate) use compiler::Compiler;
pub(crate) use kernel::{Binding, bindings};
pub(crate) use receipt::{Fate, Receipt};
pub(crate) use resources::*;
pub(crate) use shader::{Field, Layout, Shader, WgslType, shared_struct};
pub use timer::PassTime;

/// What every pass needs.
pub(crate) struct Context {
    pub device: wgpu::Device,
    /// The most bytes that a storage buffer may have.
    pub largest_buffer: u64,
    /// The frame's uniform, binding 0 of every shader.
    pub frame: wgpu::Buffer,
    /// Bilinear and clamped, binding 1.
    pub clamped: wgpu::Sampler,
    /// Bilinear, wrapping along `u` only, binding 2.
    pub panoramic: wgpu::Sampler,
    /// One transparent black texel, for an input that is off.
    pub blank: wgpu::TextureView,
    pub compiler: Compiler,
    pub kernels: kernel::Kernels,
    pub timer: timer::Timer,
    pub uploads: uploads::Uploads,
}

impl Context {
    /// `Frame` is the struct of binding 0, which the compiler declares for every shader.
    pub fn new<Frame>(device: &wgpu::Device, queue: &wgpu::Queue, compiler: Compiler) -> Self {
        use wgpu::AddressMode::{ClampToEdge, Repeat};
        Self {
            device: device.clone(),
            largest_buffer: largest_storage(&device.limits()),
            frame: uniform_buffer::<Frame>(device, "frame"),
            clamped: device.create_sampler(&bilinear([ClampToEdge; 2])),
            panoramic: device.create_sampler(&bilinear([Repeat, ClampToEdge])),
            blank: Image::new("blank", wgpu::TextureFormat::Rgba8Unorm, glam::UVec2::ONE)
                .create(device),
            kernels: kernel::Kernels::new(device, &compiler),
            compiler,
            timer: timer::Timer::new(device, queue),
            uploads: uploads::Uploads::new(device),
        }
    }

    /// Makes a buffer hold `size` bytes, and returns whether it had to be replaced for that.
    pub fn reserve(&self, target: &mut wgpu::Buffer, size: u64) -> bool {
        let grows = size > target.size();
        if grows {
            let size = size.next_power_of_two().min(self.largest_buffer);
            *target = buffer(&self.device, "per frame", size, target.usage());
        }
        grows
    }

    /// Reserves room for `items` and uploads them.
    pub fn fill<T: bytemuck::Pod>(&mut self, target: &mut wgpu::Buffer, items: &[T]) -> bool {
        let grew = self.reserve(target, size_of_val(items) as u64);
        self.uploads.write(target, bytemuck::cast_slice(items));
        grew
    }

    /// Begins a compute pass that is timed under `name`.
    pub fn compute<'a>(
        &mut self,
        encoder: &'a mut wgpu::CommandEncoder,
        name: &'static str,
    ) -> wgpu::ComputePass<'a> {
        let timestamp_writes = self.timer.compute_pass(name);
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(name),
            timestamp_writes,
        })
    }

    /// Begins a render pass that is timed under `name`. It clears each target that is paired with
    /// `true`. Depth that is not cleared is only read.
    pub fn raster<'a>(
        &mut self,
        encoder: &'a mut wgpu::CommandEncoder,
        name: &'static str,
        colors: &[(&wgpu::TextureView, bool)],
        depth: Option<(&wgpu::TextureView, bool)>,
    ) -> wgpu::RenderPass<'a> {
        let attach = |&(view, is_cleared)| {
            let load = if is_cleared {
                wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT)
            } else {
                wgpu::LoadOp::Load
            };
            let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments: &colors.iter().map(attach).collect::<Vec<_>>(),
            depth_stencil_attachment: depth.map(|(view, is_cleared)| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: is_cleared.then(wgpu::Operations::default),
                    stencil_ops: None,
                }
            }),
            timestamp_writes: self.timer.render_pass(name),
            ..Default::default()
        })
    }
}
