//! All that is known of an effect before anything is made on the GPU.

use super::bodies::Body;
use super::generations::Lineage;
use super::timetable::Timetable;
use crate::assets::Assets;
use crate::check::Place;
use crate::codegen::{EffectLayout, Host, LayerShaders};
use crate::draw::Target;
use crate::effect::{Effect, Layer};
use crate::error::Result;
use crate::gpu::{self, QUAD_BYTES};

pub(crate) struct Plan {
    pub effect: Effect,
    pub layout: EffectLayout,
    /// For each layer.
    pub shaders: Vec<LayerShaders>,
    /// The most emitters in one pool.
    pub max_slots: usize,
    /// The time at which the first lap's spawning ends. It is infinite if nothing ends a rate.
    pub lap_end: f64,
    assets_stamp: Option<u64>,
    /// For each layer.
    pub(super) timetables: Vec<Timetable>,
    /// The dynamic colliders, as an emitter starts with them.
    pub(super) bodies: Vec<Body>,
    pub(super) lineage: Lineage,
}

impl Plan {
    pub fn new(
        device: &wgpu::Device,
        target: Target,
        effect: &Effect,
        assets: &Assets,
        is_editable: bool,
    ) -> Result<Self> {
        let layout = EffectLayout::within(effect, is_editable, gpu::storage_limit(device))?;
        let max_slots = max_slots(device, &layout);
        let host = Host { target, is_software: gpu::is_software(device) };
        let shaders = effect.layers.iter().enumerate().map(|(index, layer)| {
            let place = const { &Place::argument("layers") }.index(index);
            let mesh = layer
                .render
                .mesh
                .as_ref()
                .map(|name| assets.find_mesh(name, place.key("render").key("mesh")));
            Ok(LayerShaders::new(
                effect,
                &layout,
                index,
                host,
                mesh.transpose()?.map_or(0.0, |it| it.radius),
            ))
        });
        let timetables: Vec<_> =
            effect.layers.iter().map(|layer| Timetable::new(effect, layer)).collect();
        let has_rate =
            effect.layers.iter().any(|it| it.spawn.rate > 0.0 || it.spawn.per_metre > 0.0);
        let lap_end = match effect.duration {
            Some(duration) => duration.into(),
            None if has_rate => f64::INFINITY,
            None => timetables.iter().map(Timetable::end).fold(0.0, f64::max),
        };
        Ok(Self {
            effect: effect.clone(),
            shaders: shaders.collect::<Result<_>>()?,
            bodies: Body::all_of(effect),
            lineage: Lineage::new(effect, &layout),
            assets_stamp: assets.stamp,
            layout,
            max_slots,
            lap_end,
            timetables,
        })
    }

    /// Whether the pipelines, buffers and bindings that were made for `other` serve it too.
    pub fn fits_what_serves(&self, other: &Self) -> bool {
        let sizes = |it: &EffectLayout| {
            (it.layers.len(), it.record_quads, it.state_words, it.event_quads, it.parts())
        };
        let bindings = |it: &Layer| {
            let sampled = Vec::from_iter(it.sampled_textures().into_iter().map(str::to_owned));
            (
                it.capacity,
                it.render.sort,
                it.render.texture.clone(),
                it.render.mesh.clone(),
                sampled,
            )
        };
        self.assets_stamp == other.assets_stamp
            && self.layout.assets == other.layout.assets
            && sizes(&self.layout) == sizes(&other.layout)
            && self.shaders.iter().zip(&other.shaders).all(|(a, b)| a.keys().eq(b.keys()))
            && self.effect.layers.iter().map(bindings).eq(other.effect.layers.iter().map(bindings))
    }

    /// For each layer, the one of `earlier` that it comes from: that of its name, or else the one that
    /// had its place, unless that is still there.
    pub fn ancestors(&self, earlier: &Effect) -> Vec<Option<usize>> {
        let renamed = |index: usize| {
            earlier
                .layers
                .get(index)
                .filter(|it| self.effect.layer_index(&it.name).is_none())
                .map(|_| index)
        };
        let layers = self.effect.layers.iter().enumerate();
        layers
            .map(|(index, layer)| earlier.layer_index(&layer.name).or_else(|| renamed(index)))
            .collect()
    }
}

fn max_slots(device: &wgpu::Device, layout: &EffectLayout) -> usize {
    if layout.parts() > 1 {
        return 1;
    }
    let largest = layout.largest_buffer();
    let state = (layout.state_words * layout.layers.len() * 4) as u64;
    // Records leave half of their buffer to bursts.
    let record = 2 * layout.record_quads as u64 * QUAD_BYTES;
    let slots = gpu::storage_limit(device) / largest.max(state).max(record);
    slots.clamp(1, device.limits().max_compute_workgroups_per_dimension.min(65_535).into()) as usize
}
