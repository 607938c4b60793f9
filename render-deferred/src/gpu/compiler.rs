//! Shader modules and pipelines, each compiled once for all the views that share them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Shader;

/// Its modules all begin with the same text. Clones share what has been compiled.
#[derive(Clone)]
pub(crate) struct Compiler {
    device: wgpu::Device,
    prelude: Arc<str>,
    modules: Cache<wgpu::ShaderModule>,
    pub kernels: Cache<wgpu::ComputePipeline>,
    pub rasters: Cache<wgpu::RenderPipeline>,
}

#[derive(Clone)]
pub(crate) struct Cache<T>(Arc<Mutex<HashMap<String, T>>>);

impl<T: Clone> Cache<T> {
    fn new() -> Self {
        Self(Arc::default())
    }

    /// No lock is held meanwhile, so a view that warms up on another thread holds up no frame.
    pub fn get_or_compile(&self, key: String, compile: impl FnOnce() -> T) -> T {
        let known = self.entries().get(&key).cloned();
        known.unwrap_or_else(|| {
            let compiled = compile();
            self.entries().entry(key).or_insert(compiled).clone()
        })
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<String, T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Compiler {
    pub fn new(device: &wgpu::Device, prelude: &str) -> Self {
        let (modules, kernels, rasters) = (Cache::new(), Cache::new(), Cache::new());
        Self { device: device.clone(), prelude: prelude.into(), modules, kernels, rasters }
    }

    pub fn pipeline_count(&self) -> usize {
        self.kernels.entries().len() + self.rasters.entries().len()
    }

    pub fn module(&self, shader: &Shader) -> wgpu::ShaderModule {
        self.modules.get_or_compile(shader.label.into(), || {
            tracing::debug!(shader = shader.label, "compiling");
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(shader.label),
                source: wgpu::ShaderSource::Wgsl(shader.source(&self.prelude).into()),
            })
        })
    }

    /// A pipeline that runs the shader's `cover` and `paint`, for one triangle over the viewport.
    pub fn overlay(
        &self,
        shader: &Shader,
        constants: &[(&str, f64)],
        target: wgpu::ColorTargetState,
    ) -> wgpu::RenderPipeline {
        self.rasters.get_or_compile(
            format!("{} {constants:?} {:?}", shader.label, target.format),
            || {
                let module = &self.module(shader);
                let options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
                self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(shader.label),
                    layout: None,
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: Some("cover"),
                        compilation_options: options.clone(),
                        buffers: &[],
                    },
                    primitive: Default::default(),
                    depth_stencil: None,
                    multisample: Default::default(),
                    fragment: Some(wgpu::FragmentState {
                        module,
                        entry_point: Some("paint"),
                        compilation_options: options,
                        targets: &[Some(target)],
                    }),
                    multiview_mask: None,
                    cache: None,
                })
            },
        )
    }
}
