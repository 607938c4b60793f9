//! Sorting emitters among Bevy's transparent meshes and sprites.
//!
//! Each emitter has a *marker* in a camera's transparent phase. Bevy sorts it, and ends its batches there. The usual
//! design, a draw function for the marker, would not do: soft edges need a pass whose depth is read-only, and all the
//! emitters' compute work would come before the pass, each with sums of its own for every pixel. So Bevy draws the items
//! up to the first marker, and then markers and items take turns, in passes of their own.

use std::ops::Range;

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d};
use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::math::FloatOrd;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_phase::{
    DrawFunctionId, PhaseItemExtraIndex, SortedPhaseItem, ViewSortedRenderPhases,
};
use bevy::render::render_resource::CachedRenderPipelineId;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::sync_world::MainEntity;
use bevy::render::view::ExtractedView;
use particles::EmitterHandle;

use crate::camera::{CameraView, Samples};
use crate::log::Log;
use crate::sync::{Player, SharedPlayer};

/// A marker's. Its batch is empty, so Bevy never looks it up.
const NO_FUNCTION: DrawFunctionId = DrawFunctionId(u32::MAX);

pub(crate) trait Transparent: SortedPhaseItem {
    fn marker(entity: (Entity, MainEntity), place: Vec3, depth_bias: f32) -> Self;

    fn is_marker(&self) -> bool {
        self.draw_function() == NO_FUNCTION
    }
}

impl Transparent for Transparent3d {
    fn marker(entity: (Entity, MainEntity), place: Vec3, depth_bias: f32) -> Self {
        Self {
            sorting_info: TransparentSortingInfo3d::Sorted { mesh_center: place, depth_bias },
            distance: 0.0,
            pipeline: CachedRenderPipelineId::INVALID,
            entity,
            draw_function: NO_FUNCTION,
            batch_range: 0..0,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        }
    }
}

impl Transparent for Transparent2d {
    fn marker(entity: (Entity, MainEntity), place: Vec3, depth_bias: f32) -> Self {
        Self {
            sort_key: FloatOrd(place.z + depth_bias),
            entity,
            pipeline: CachedRenderPipelineId::INVALID,
            draw_function: NO_FUNCTION,
            batch_range: 0..0,
            extracted_index: usize::MAX,
            extra_index: PhaseItemExtraIndex::None,
            indexed: false,
        }
    }
}

/// That of the camera in hand.
#[derive(Resource, Default)]
pub(crate) struct Order {
    /// From the first marker to the last item, if that comes later.
    mixed: Range<usize>,
    /// The batches of those, while they are kept from Bevy's pass.
    batches: Vec<Range<u32>>,
    /// The emitters that come after the last item. `None` if all do.
    pub in_front: Option<Vec<EmitterHandle>>,
}

/// It comes after all that Bevy queues, and the sort is stable, so an emitter lies over an item of the same depth.
pub(crate) fn queue<I: Transparent>(
    player: If<Res<SharedPlayer>>,
    mut phases: If<ResMut<ViewSortedRenderPhases<I>>>,
    cameras: Query<(MainEntity, &ExtractedView), With<ExtractedCamera>>,
) {
    let player = player.lock();
    for (camera, view) in cameras {
        let phase = phases.get_mut(&view.retained_view_entity);
        let Some(phase) = phase.filter(|it| !it.items.is_empty()) else { continue };
        for (emitter, place, depth_bias) in
            player.emitters.visible_in(player.audience.groups_seen_by(camera))
        {
            // By the main world's entity Bevy would find the emitter's mesh, if it has one too.
            let entity = (emitter, Entity::PLACEHOLDER.into());
            phase.add_transient(I::marker(entity, place, depth_bias));
        }
    }
}

/// The systems that come before and after Bevy's transparent `pass`.
pub(crate) fn around<I: Transparent, M>(
    pass: impl IntoSystemSet<M> + Copy,
) -> ScheduleConfigs<ScheduleSystem> {
    (withhold::<I>.before(pass), restore::<I>.after(pass), draw::<I>).chain()
}

fn withhold<I: Transparent>(
    view: ViewQuery<&ExtractedView>,
    (player, mut order): (If<Res<SharedPlayer>>, ResMut<Order>),
    mut phases: ResMut<ViewSortedRenderPhases<I>>,
) {
    *order = default();
    let Some(phase) = phases.get_mut(&view.into_inner().retained_view_entity) else { return };
    let first = phase.items.values().position(I::is_marker);
    let last = phase.items.values().rposition(|item| !item.is_marker());
    if let Some((first, last)) = first.zip(last).filter(|(first, last)| first < last) {
        let mixed = phase.items[first..=last].values_mut();
        *order = Order {
            mixed: first..last + 1,
            batches: mixed.map(|item| std::mem::take(item.batch_range_mut())).collect(),
            in_front: Some(emitters(&player.lock(), phase.items[last + 1..].values())),
        };
    }
}

fn restore<I: Transparent>(
    view: ViewQuery<&ExtractedView>,
    mut order: ResMut<Order>,
    mut phases: ResMut<ViewSortedRenderPhases<I>>,
) {
    let Some(phase) = phases.get_mut(&view.into_inner().retained_view_entity) else { return };
    for (index, batch) in order.mixed.clone().zip(order.batches.drain(..)) {
        *phase.items[index].batch_range_mut() = batch;
    }
}

pub(crate) fn draw<I: Transparent>(
    (world, camera): (&World, ViewQuery<CameraView>),
    (player, order): (If<Res<SharedPlayer>>, Res<Order>),
    phases: Res<ViewSortedRenderPhases<I>>,
    mut context: RenderContext,
    mut log: Local<Log>,
) {
    let (entity, camera, player) = (camera.entity(), camera.into_inner(), &mut *player.lock());
    let phase = phases.get(&camera.view.retained_view_entity);
    let Some(phase) = phase.filter(|_| !order.mixed.is_empty()) else { return };
    let (view, mut end) = (camera.view(player, true), order.mixed.start);
    let mixed = Vec::from_iter(phase.items[order.mixed.clone()].values());
    for turn in mixed.chunk_by(|a, b| a.is_marker() == b.is_marker()) {
        end += turn.len();
        let samples = if end < order.mixed.end { Samples::Kept } else { Samples::Resolved };
        if turn[0].is_marker() {
            let emitters = emitters(player, turn.iter().copied());
            log.report(camera.blend(player, &mut context, (&view, Some(&emitters)), samples));
        } else {
            let mut pass = camera.begin_bevys_pass(&mut context, samples);
            log.report(phase.render_range(&mut pass, world, entity, end - turn.len()..end));
        }
    }
}

fn emitters<'a, I: Transparent>(
    player: &Player,
    markers: impl Iterator<Item = &'a I>,
) -> Vec<EmitterHandle> {
    markers.filter_map(|marker| player.emitters.handle(marker.entity())).collect()
}
