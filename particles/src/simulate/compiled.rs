//! An effect that is ready to simulate on one device.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use wgpu::{BindGroup, BindingResource, BindingType, ComputePipeline, ShaderStages};

use super::Plan;
use super::snapshot::SnapshotKernel;
use super::tables::Tables;
use crate::assets::Assets;
use crate::check::Place;
use crate::codegen::ShaderKind;
use crate::effect::Layer;
use crate::error::Result;
use crate::gpu::{self, Cache, Layout};

pub(crate) struct Compiled {
    plan: Plan,
    pub tables: Tables,
    pub(super) layers: Vec<LayerKernels>,
}

pub(super) struct StepKernels {
    pub update: ComputePipeline,
    pub bear_children: Option<ComputePipeline>,
}

pub(super) struct LayerKernels {
    pub step: Arc<StepKernels>,
    /// Bind group 2, if its logic samples any.
    pub textures: Option<BindGroup>,
    pub snapshot: OnceLock<SnapshotKernel>,
}

/// Makes an effect's kernels, on any thread.
#[derive(Clone)]
pub(crate) struct StepCompiler {
    device: wgpu::Device,
    layouts: [Layout; 2],
    known: Cache<StepKernels>,
}

impl StepCompiler {
    /// The `layouts` are those of bind groups 0 and 1.
    pub(super) fn new(device: &wgpu::Device, layouts: [Layout; 2]) -> Self {
        Self { device: device.clone(), layouts, known: Cache::default() }
    }

    pub fn compile(&self, plan: Plan, assets: &Assets) -> Result<Compiled> {
        let (device, Plan { effect, layout, .. }) = (&self.device, &plan);
        let tables = Tables::new(device, effect, &layout.assets, assets)?;
        let compile = |(index, layer): (usize, &Layer)| {
            let textures = bind_textures(
                device,
                layer,
                assets,
                const { &Place::argument("layers") }.index(index),
            )?;
            let shaders = &plan.shaders[index];
            let step = self.known.get_or_compile(shaders.key(ShaderKind::Step), || {
                let module = gpu::shader(
                    device,
                    &layer.name,
                    &shaders.wgsl(effect, layout, ShaderKind::Step),
                );
                let groups = Vec::from_iter(
                    self.layouts.iter().chain(textures.as_ref().map(|(layout, _)| layout)),
                );
                let kernel = |name| gpu::kernel(device, &module, name, &groups);
                StepKernels {
                    update: kernel("update"),
                    bear_children: layout.layers[index]
                        .inbox
                        .as_ref()
                        .map(|_| kernel("bear_children")),
                }
            });
            Ok(LayerKernels {
                step,
                textures: textures.map(|(_, group)| group),
                snapshot: OnceLock::new(),
            })
        };
        let layers = effect.layers.iter().enumerate().map(compile).collect::<Result<_>>()?;
        Ok(Compiled { plan, tables, layers })
    }
}

impl Compiled {
    /// Takes a plan that [fits](Plan::fits_what_serves), and gives the last.
    pub fn replace_plan(&mut self, plan: Plan) -> Plan {
        self.tables.fit_bounds(&plan.effect);
        self.layers.iter_mut().for_each(|layer| drop(layer.snapshot.take()));
        std::mem::replace(&mut self.plan, plan)
    }
}

impl Deref for Compiled {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        &self.plan
    }
}

/// The textures that a layer's logic samples.
fn bind_textures(
    device: &wgpu::Device,
    layer: &Layer,
    assets: &Assets,
    place: Place,
) -> Result<Option<(Layout, BindGroup)>> {
    let views = layer
        .sampled_textures()
        .into_iter()
        .map(|name| assets.filterable_texture(device, name, place));
    let views = views.collect::<Result<Vec<_>>>()?;
    if views.is_empty() {
        return Ok(None);
    }
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    });
    let mut bindings = vec![BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
    bindings.resize(
        1 + views.len(),
        gpu::texture_binding(wgpu::TextureSampleType::Float { filterable: true }, false),
    );
    let layout = gpu::layout(device, ShaderStages::COMPUTE, &bindings);
    let images = views.into_iter().map(BindingResource::TextureView);
    let group = layout.bind([BindingResource::Sampler(&sampler)].into_iter().chain(images));
    Ok(Some((layout, group)))
}
