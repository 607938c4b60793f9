//! Blended draws, which are lit one by one over the finished picture, farthest first.

use super::Geometry;
use super::draws::Item;
use super::pipelines::{Purpose, Variant};
use super::recorder::Recorder;
use crate::error::{Result, ensure};
use crate::gpu::{self, Context, bindings};
use crate::lighting::Illumination;
use crate::{Draw, Scene, Targets};

/// A blended draw, kept from the geometry stage for the lighting stage.
pub(super) struct Pane {
    draw: Draw,
    variant: Variant,
    /// Its place in the order buffer.
    slot: u32,
}

/// Refuses a blended material that reads the target on which it would be drawn.
pub(crate) fn check_glass(scene: &Scene, targets: &Targets) -> Result {
    let reads_target = |draw: &Draw| {
        draw.material.0.features.blend && draw.material.0.reads(targets.lit.texture())
    };
    ensure(
        !scene.draws.iter().any(reads_target),
        "draws",
        "has a blended material that shows this view's own picture",
    )
}

/// Sorts blended items, and appends them to `order`.
pub(super) fn panes(mut items: Vec<&Item>, scene: &Scene, order: &mut Vec<u32>) -> Vec<Pane> {
    let back = scene.camera.rotation * glam::Vec3::Z;
    let nearness = |item: &Item| match scene.camera.orthographic {
        Some(_) => item.bounds.center().dot(back),
        None => -item.bounds.center().distance(scene.camera.position),
    };
    items.sort_by(|a, b| nearness(a).total_cmp(&nearness(b)));
    let pane = |item: &Item| {
        order.push(item.index);
        let draw = Draw::new(&item.draw.mesh, &item.draw.material, item.draw.transform);
        Pane { draw, variant: item.variant, slot: order.len() as u32 - 1 }
    };
    items.into_iter().map(pane).collect()
}

impl Geometry {
    pub fn record_glass(
        &mut self,
        context: &mut Context,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        light: &Illumination,
    ) {
        if self.panes.is_empty() {
            return;
        }
        let own = bindings![3 => self.views[0].uniform, 4 => self.draws.packed, 5 => self.draws.joints, 6 => self.order];
        let resources =
            light.bindings.iter().chain(&own).map(|(slot, binding)| (*slot, binding.resource()));
        let group = gpu::bind_group(&context.device, &self.pipelines.glass_layout, resources);
        let pass = context.raster(
            encoder,
            "glass",
            &[(&targets.lit, false)],
            Some((&targets.depth, false)),
        );
        let mut recorder = Recorder::new(
            pass,
            &group,
            &mut self.pipelines,
            Purpose::Glass(light.options),
            self.is_clipped,
        );
        for Pane { draw, variant, slot } in self.panes.drain(..) {
            // The inside of a closed shape lies behind its outside.
            let sides = [true, false]
                .into_iter()
                .filter(|&inside| variant.material.double_sided || !inside);
            for inside in sides {
                let indices = 0..draw.mesh.0.drawn_index_count(false);
                recorder.draw(
                    &draw,
                    Variant { inside, ..variant },
                    draw.mesh.0.extras.as_ref(),
                    indices,
                    slot..slot + 1,
                );
            }
        }
    }
}
