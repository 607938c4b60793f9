//! Compute pipelines that are compiled on first use, with their bind groups cached.

use glam::UVec3;

use super::{Compiler, Shader};

/// An entry point whose workgroups are 8x8x1.
pub(crate) struct Kernel<'a> {
    shader: &'static Shader,
    entry: &'static str,
    constants: &'a [(&'static str, f64)],
}

impl Shader {
    pub fn kernel(&'static self, entry: &'static str) -> Kernel<'static> {
        Kernel { shader: self, entry, constants: &[] }
    }
}

impl Kernel<'_> {
    /// Sets overridable constants. Each set of values is a pipeline of its own.
    pub fn with<'a>(self, constants: &'a [(&'static str, f64)]) -> Kernel<'a> {
        Kernel { shader: self.shader, entry: self.entry, constants }
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Binding {
    Buffer(wgpu::Buffer),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Binding {
    pub fn resource(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::View(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}

impl From<wgpu::Buffer> for Binding {
    fn from(buffer: wgpu::Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl From<wgpu::TextureView> for Binding {
    fn from(view: wgpu::TextureView) -> Self {
        Self::View(view)
    }
}

impl From<wgpu::Sampler> for Binding {
    fn from(sampler: wgpu::Sampler) -> Self {
        Self::Sampler(sampler)
    }
}

/// Lists exactly the resources that an entry point uses, by binding number.
macro_rules! bindings {
    ($($slot:literal => $resource:expr),* $(,)?) => {
        [$(($slot as u32, $crate::gpu::Binding::from($resource.clone()))),*]
    };
}
pub(crate) use bindings;

struct Pipeline {
    name: (&'static str, &'static str),
    constants: Vec<(&'static str, f64)>,
    pipeline: wgpu::ComputePipeline,
    groups: Vec<Group>,
}

struct Group {
    bindings: Vec<(u32, Binding)>,
    group: wgpu::BindGroup,
    idle_frames: u32,
}

pub(crate) struct Kernels {
    device: wgpu::Device,
    compiler: Compiler,
    pipelines: Vec<Pipeline>,
}

impl Kernels {
    pub fn new(device: &wgpu::Device, compiler: &Compiler) -> Self {
        Self { device: device.clone(), compiler: compiler.clone(), pipelines: Vec::new() }
    }

    /// Lets go of resources that are out of use. Those of alternate frames are kept.
    pub fn begin_frame(&mut self) {
        for pipeline in &mut self.pipelines {
            pipeline.groups.retain_mut(|group| {
                group.idle_frames += 1;
                group.idle_frames <= 2
            });
        }
    }

    /// Runs at least `threads` invocations.
    pub fn run(
        &mut self,
        pass: &mut wgpu::ComputePass,
        kernel: Kernel,
        bindings: &[(u32, Binding)],
        threads: UVec3,
    ) {
        let index = self.find_or_compile(&kernel);
        let Pipeline { pipeline, groups, .. } = &mut self.pipelines[index];
        let index =
            groups.iter().position(|group| group.bindings == bindings).unwrap_or_else(|| {
                let resources = bindings.iter().map(|(slot, binding)| (*slot, binding.resource()));
                let group =
                    super::bind_group(&self.device, &pipeline.get_bind_group_layout(0), resources);
                groups.push(Group { bindings: bindings.to_vec(), group, idle_frames: 0 });
                groups.len() - 1
            });
        groups[index].idle_frames = 0;
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &groups[index].group, &[]);
        pass.dispatch_workgroups(threads.x.div_ceil(8), threads.y.div_ceil(8), threads.z);
    }

    fn find_or_compile(&mut self, kernel: &Kernel) -> usize {
        let Kernel { shader, entry, constants } = *kernel;
        let name = (shader.label, entry);
        let matches = |known: &Pipeline| known.name == name && known.constants == constants;
        self.pipelines.iter().position(matches).unwrap_or_else(|| {
            let compile = || {
                self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(entry),
                    layout: None,
                    module: &self.compiler.module(shader),
                    entry_point: Some(entry),
                    compilation_options: wgpu::PipelineCompilationOptions {
                        constants,
                        // FXC takes very long to compile the zeroing, so each kernel fills its own.
                        zero_initialize_workgroup_memory: false,
                    },
                    cache: None,
                })
            };
            let pipeline =
                self.compiler.kernels.get_or_compile(format!("{name:?} {constants:?}"), compile);
            let constants = constants.to_vec();
            self.pipelines.push(Pipeline { name, constants, pipeline, groups: Vec::new() });
            self.pipelines.len() - 1
        })
    }
}
