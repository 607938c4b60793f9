//! An effect that is ready to simulate on one device.

use std::sync::OnceLock;

use wgpu::{BindGroup, BindingResource, BindingType, ComputePipeline, ShaderStages};

use super::Simulator;
use super::bodies::Body;
use super::generations::Lineage;
use super::snapshot::SnapshotKernel;
use super::tables::Tables;
use super::timetable::Timetable;
use crate::assets::Assets;
use crate::check::Place;
use crate::codegen::{EffectLayout, step_shader};
use crate::effect::{Effect, Layer};
use crate::error::Result;
use crate::gpu::{self, Layout, QUAD_BYTES};

pub(crate) struct Compiled {
    pub effect: Effect,
    pub layout: EffectLayout,
    /// The most emitters in one pool.
    pub max_slots: usize,
    pub tables: Tables,
    /// The time at which the first lap's spawning ends. It is infinite if nothing ends a rate.
    pub lap_end: f64,
    pub(super) layers: Vec<LayerKernels>,
    /// For each layer.
    pub(super) timetables: Vec<Timetable>,
    /// The dynamic colliders, as an emitter starts with them.
    pub(super) bodies: Vec<Body>,
    pub(super) lineage: Lineage,
}

pub(super) struct LayerKernels {
    pub update: ComputePipeline,
    pub bear_children: Option<ComputePipeline>,
    /// Bind group 2, if its logic samples any.
    pub textures: Option<BindGroup>,
    pub snapshot: OnceLock<SnapshotKernel>,
}

impl Compiled {
    pub fn new(simulator: &Simulator, effect: &Effect, assets: &Assets) -> Result<Self> {
        let device = &simulator.device;
        let layout = EffectLayout::new(effect)?;
        let max_slots = max_slots(device, effect, &layout)?;
        let tables = Tables::new(device, effect, &layout.assets, assets)?;

        let compile = |(index, layer): (usize, &Layer)| {
            let textures = bind_textures(
                device,
                layer,
                assets,
                const { &Place::argument("layers") }.index(index),
            )?;
            let module = gpu::shader(device, &layer.name, &step_shader(effect, &layout, index));
            let mut groups = vec![&simulator.layer_layout, &simulator.scene.layout];
            groups.extend(textures.as_ref().map(|(layout, _)| layout));
            let kernel = |name| gpu::kernel(device, &module, name, &groups);
            Ok(LayerKernels {
                update: kernel("update"),
                bear_children: layout.layers[index].inbox.as_ref().map(|_| kernel("bear_children")),
                textures: textures.map(|(_, group)| group),
                snapshot: OnceLock::new(),
            })
        };
        let layers = effect.layers.iter().enumerate().map(compile).collect::<Result<_>>()?;
        let timetables: Vec<_> =
            effect.layers.iter().map(|layer| Timetable::new(effect, layer)).collect();
        let has_rate =
            effect.layers.iter().any(|it| it.spawn.rate > 0.0 || it.spawn.per_metre > 0.0);
        let lap_end = match effect.duration {
            Some(duration) => duration.into(),
            None if has_rate => f64::INFINITY,
            None => timetables.iter().map(Timetable::end).fold(0.0, f64::max),
        };
        let (bodies, lineage) = (Body::all_of(effect), Lineage::new(effect, &layout));
        Ok(Self {
            effect: effect.clone(),
            layout,
            max_slots,
            tables,
            lap_end,
            layers,
            timetables,
            bodies,
            lineage,
        })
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

/// Fails if even one emitter does not fit.
fn max_slots(device: &wgpu::Device, effect: &Effect, layout: &EffectLayout) -> Result<usize> {
    let mut largest = layout.event_quads * QUAD_BYTES;
    for (index, (layer, own)) in effect.layers.iter().zip(&layout.layers).enumerate() {
        let each = u64::from(own.particle_quads) * QUAD_BYTES;
        let bytes = u64::from(layer.capacity) * each;
        let most = gpu::storage_limit(device) / each;
        let place = format_args!("layers[{index}].capacity (at most {most} here)");
        gpu::check_fits(device, bytes, place)?;
        largest = largest.max(bytes);
    }
    gpu::check_fits(
        device,
        largest,
        "the events of all `on_death`, `on_contact` and `on_alive` rules",
    )?;
    let state = (layout.state_words * layout.layers.len() * 4) as u64;
    // Records leave half of their buffer to bursts.
    let record = 2 * layout.record_quads as u64 * QUAD_BYTES;
    let slots = gpu::storage_limit(device) / largest.max(state).max(record);
    Ok(slots.clamp(1, device.limits().max_compute_workgroups_per_dimension.min(65_535).into())
        as usize)
}
