//! An effect that is ready to simulate on one device.

use std::sync::OnceLock;

use wgpu::{BufferUsages, ComputePipeline};

use super::Simulator;
use super::emitter::Sphere;
use super::generations::Lineage;
use super::snapshot::SnapshotKernel;
use crate::assets::{Assets, SdfGrid};
use crate::codegen::{EffectLayout, step_shader};
use crate::effect::{Effect, Modifier, modifier as m};
use crate::error::{Result, invalid};
use crate::gpu::{self, QUAD_BYTES};

pub(crate) struct Compiled {
    pub effect: Effect,
    pub layout: EffectLayout,
    /// The most emitters in one pool.
    pub max_slots: usize,
    pub(super) layers: Vec<LayerKernels>,
    pub(super) sdf_grid: wgpu::Buffer,
    /// The dynamic spheres, as an emitter starts with them.
    pub(super) spheres: Vec<Sphere>,
    pub(super) lineage: Lineage,
}

pub(super) struct LayerKernels {
    pub update: ComputePipeline,
    pub bear_children: Option<ComputePipeline>,
    pub snapshot: OnceLock<SnapshotKernel>,
}

impl Compiled {
    pub fn new(simulator: &Simulator, effect: &Effect, assets: &Assets) -> Result<Self> {
        let device = &simulator.device;
        let layout = EffectLayout::new(effect)?;
        let max_slots = max_slots(device, effect, &layout)?;
        let sdf_grid =
            match (effect.sdf.as_ref().is_some_and(|sdf| sdf.uses_grid()), &assets.sdf_grid) {
                (false, _) => gpu::storage(device, "no sdf grid", 0, BufferUsages::empty()),
                (true, Some(grid)) => upload_grid(device, grid)?,
                (true, None) => {
                    return invalid("sdf", "has a `grid`, and the assets have no `sdf_grid`");
                }
            };

        let mut effect = effect.clone();
        let compile = |(index, layer): (usize, &crate::effect::Layer)| {
            let module = gpu::shader(device, &layer.name, &step_shader(&effect, &layout, index));
            let (own, ground) = (&simulator.layer_layout, &simulator.ground.layout);
            LayerKernels {
                update: gpu::kernel(device, &module, "update", &[own, ground]),
                bear_children: (layout.layers[index].inbox.as_ref())
                    .map(|_| gpu::kernel(device, &module, "bear_children", &[own])),
                snapshot: OnceLock::new(),
            }
        };
        let layers = effect.layers.iter().enumerate().map(compile).collect();
        for layer in &mut effect.layers {
            layer.spawn.bursts.sort_by(|a, b| a.time.total_cmp(&b.time));
        }

        let modifiers = effect.layers.iter().flat_map(|layer| &layer.modifiers);
        let spheres = modifiers
            .filter_map(|modifier| match *modifier {
                Modifier::SphereCollision(m::SphereCollision {
                    center,
                    radius,
                    dynamic: true,
                    space,
                    ..
                }) => Some(Sphere { center, radius, space, placed: false, last_center: None }),
                _ => None,
            })
            .collect();
        let lineage = Lineage::new(&effect, &layout);
        Ok(Self { effect, layout, max_slots, layers, sdf_grid, spheres, lineage })
    }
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
    gpu::check_fits(device, largest, "the events of all `on_death` rules")?;
    let state = (layout.state_words * layout.layers.len() * 4) as u64;
    // Records leave half of their buffer to bursts.
    let record = 2 * layout.record_quads as u64 * QUAD_BYTES;
    let slots = gpu::storage_limit(device) / largest.max(state).max(record);
    Ok(slots.clamp(1, device.limits().max_compute_workgroups_per_dimension.min(65_535).into())
        as usize)
}

/// As `SdfGrid` in `sdf.wgsl`.
fn upload_grid(device: &wgpu::Device, grid: &SdfGrid) -> Result<wgpu::Buffer> {
    // The head is 11 words.
    gpu::check_fits(device, 4 * (11 + grid.distances.len() as u64), "the `sdf_grid` asset")?;
    let mut words = Vec::new();
    words.extend(grid.min.extend(f32::from_bits(grid.samples.x)).to_array());
    words.extend(grid.max.extend(f32::from_bits(grid.samples.y)).to_array());
    words.extend((grid.samples - 1).as_vec3().to_array());
    words.extend(&grid.distances);
    Ok(gpu::filled(device, "particle sdf grid", &words))
}
