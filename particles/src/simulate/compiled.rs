//! An effect that is ready to simulate on one device.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::OnceLock;

use wgpu::{BindGroup, BindingResource, BindingType, ComputePipeline, ShaderStages};

use super::snapshot::SnapshotKernel;
use super::tables::Tables;
use super::{Plan, Simulator};
use crate::assets::Assets;
use crate::check::Place;
use crate::codegen::ShaderKind;
use crate::effect::Layer;
use crate::error::Result;
use crate::gpu::{self, Layout};

pub(crate) struct Compiled {
    plan: Plan,
    pub tables: Tables,
    pub(super) layers: Vec<LayerKernels>,
}

pub(super) struct LayerKernels {
    pub update: ComputePipeline,
    pub bear_children: Option<ComputePipeline>,
    /// Bind group 2, if its logic samples any.
    pub textures: Option<BindGroup>,
    pub snapshot: OnceLock<SnapshotKernel>,
}

/// Makes an effect's kernels, on any thread.
pub(crate) struct StepCompiler {
    device: wgpu::Device,
    layouts: [Layout; 2],
    /// `update` and `bear_children`, by their shader's key.
    known: HashMap<u64, (ComputePipeline, Option<ComputePipeline>)>,
}

impl StepCompiler {
    /// It takes over the kernels of `earlier` that it can.
    pub fn new(simulator: &Simulator, earlier: Option<&Compiled>) -> Self {
        let layers = earlier.into_iter().flat_map(|it| it.shaders.iter().zip(&it.layers));
        let known = layers.filter_map(|(shaders, kernels)| {
            Some((
                shaders.key(ShaderKind::Step)?,
                (kernels.update.clone(), kernels.bear_children.clone()),
            ))
        });
        let layouts = [&simulator.layer_layout, &simulator.scene.layout].map(Layout::clone);
        Self { device: simulator.device.clone(), layouts, known: known.collect() }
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
            let known = shaders.key(ShaderKind::Step).and_then(|key| self.known.get(&key));
            let (update, bear_children) = known.cloned().unwrap_or_else(|| {
                let module = gpu::shader(
                    device,
                    &layer.name,
                    &shaders.wgsl(effect, layout, ShaderKind::Step),
                );
                let groups = Vec::from_iter(
                    self.layouts.iter().chain(textures.as_ref().map(|(layout, _)| layout)),
                );
                let kernel = |name| gpu::kernel(device, &module, name, &groups);
                (
                    kernel("update"),
                    layout.layers[index].inbox.as_ref().map(|_| kernel("bear_children")),
                )
            });
            Ok(LayerKernels {
                update,
                bear_children,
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
