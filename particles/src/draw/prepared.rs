//! Prepared views, and the rules for when they may be drawn.

use std::collections::VecDeque;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{Mat4, UVec2};
use wgpu::TextureView;

use super::frame::Draw;
use super::lease::{Holder, Lease};
use super::{Phase, View};
use crate::error::{Error, Result, within_limit};

/// The most that a host may hold at once, since each takes GPU memory.
const MAX_VIEWS: usize = 64;

/// The opaque or the blended particles of one view, ready for the host's pass.
///
/// It holds GPU memory until it is dropped or the next step is simulated. Drop it after its last
/// draw, and the next view uses the same memory.
#[must_use = "nothing is drawn until `draw` is called"]
pub struct PreparedView {
    draws: Vec<Draw>,
    lease: Arc<Lease>,
    phase: Phase,
    /// The origin and size.
    viewport: Option<[UVec2; 2]>,
    view_from_world: Mat4,
    groups: u32,
    /// The groups of each effect in it that has opaque layers.
    opaque_effects: Vec<u32>,
    opaque_draws: OpaqueDraws,
}

impl PreparedView {
    /// Whether it is known to show nothing, so that a host can leave out a pass that is only for blended
    /// particles.
    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    /// Draws into the host's pass, whose attachments are the [`Target`](crate::Target)'s. For opaque
    /// layers the depth must be writable. For blended ones, a depth that was given when they were
    /// prepared must be read-only. It changes the pass's pipeline, its index buffer, its bind groups 0
    /// and 1 and, if the view has an `origin`, its viewport.
    ///
    /// It shows the particles as they were when prepared, whatever has since been added, removed,
    /// reset or rebased, and may be called more than once. It draws nothing, and fails with
    /// [`Error::OutOfOrder`]:
    ///
    /// - after a [`simulate`](crate::Particles::simulate);
    /// - after a [`rebase`](crate::Particles::rebase) and then a snapshot or another view;
    /// - if it is blended, and its effects have opaque layers that have not been drawn from the same
    ///   `view_from_world` since the last step.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> Result<()> {
        self.lease.ended().map_or(Ok(()), |problem| Err(refusal(problem)))?;
        let is_drawn = |&groups: &u32| self.opaque_draws.include(self.view_from_world, groups);
        match self.phase {
            Phase::Opaque => self.opaque_draws.add(self.view_from_world, self.groups),
            Phase::Blended if self.opaque_effects.iter().all(is_drawn) => {}
            Phase::Blended => {
                return Err(refusal(
                    "an effect has `opaque` layers that have not been drawn in this view; \
                     call `prepare_opaque` and draw what it gives first",
                ));
            }
        }
        if let Some([origin, size]) = self.viewport.map(|it| it.map(|it| it.as_vec2())) {
            pass.set_viewport(origin.x, origin.y, size.x, size.y, 0.0, 1.0);
        }
        self.draws.iter().for_each(|draw| draw.record(pass));
        Ok(())
    }
}

impl fmt::Debug for PreparedView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PreparedView");
        fields.field("phase", &self.phase).field("draws", &self.draws.len());
        fields.finish_non_exhaustive()
    }
}

fn refusal(problem: &'static str) -> Error {
    Error::OutOfOrder { call: "draw", problem }
}

/// The cameras from which opaque layers have been drawn since the last step, each with its groups.
/// The newest is first.
#[derive(Clone, Default)]
struct OpaqueDraws(Arc<Mutex<VecDeque<(Mat4, u32)>>>);

impl OpaqueDraws {
    /// A camera may move for ever while the simulation is paused.
    const KEPT: usize = 1024;

    fn lock(&self) -> MutexGuard<'_, VecDeque<(Mat4, u32)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, view_from_world: Mat4, groups: u32) {
        let mut draws = self.lock();
        draws.push_front((view_from_world, groups));
        draws.truncate(Self::KEPT);
    }

    fn include(&self, view_from_world: Mat4, groups: u32) -> bool {
        self.lock().iter().any(|drawn| drawn.0 == view_from_world && drawn.1 & groups != 0)
    }
}

/// All the views that have been prepared and may still be drawn.
#[derive(Default)]
pub(crate) struct Prepared {
    leases: Vec<Holder>,
    opaque_draws: OpaqueDraws,
    kept: Option<Kept>,
}

/// The view that `Particles::draw` shows.
struct Kept {
    prepared: PreparedView,
    seen_from: (View, Option<TextureView>),
    drawn: AtomicBool,
    /// It took the place of another view that was never drawn. A host may skip a draw, but if it
    /// then draws twice, it meant one of the two for that other view.
    replaced_another: bool,
}

impl Prepared {
    fn live(&self) -> impl Iterator<Item = Arc<Lease>> {
        self.leases.iter().filter_map(Holder::lease)
    }

    /// Fails unless the host may hold one more view.
    pub fn check_room(&self) -> Result<()> {
        let kept = self.kept.iter().filter(|it| it.prepared.lease.ended().is_none()).count();
        let held = self.live().count() - kept;
        let remedy = "Drop each `PreparedView` after its last draw";
        within_limit("`Particles`", held as u64 + 1, MAX_VIEWS as u64, "prepared views", remedy)
    }

    /// A view whose draws `record` gives. `opaque_effects` has the groups of each effect in it that
    /// has opaque layers.
    pub fn add(
        &mut self,
        view: &View,
        phase: Phase,
        opaque_effects: Vec<u32>,
        record: impl FnOnce(&Arc<Lease>) -> Vec<Draw>,
    ) -> PreparedView {
        let lease = Arc::default();
        self.leases.retain(|holder| holder.lease().is_some());
        self.leases.push(Holder::of(&lease));
        PreparedView {
            draws: record(&lease),
            lease,
            phase,
            viewport: view.origin.map(|origin| [origin, view.size]),
            view_from_world: view.view_from_world,
            groups: view.groups,
            opaque_effects,
            opaque_draws: self.opaque_draws.clone(),
        }
    }

    /// Drops the kept view, so that the one given can use its memory. Tells whether another view is
    /// lost without a draw.
    pub fn release_kept(&mut self, view: &View, depth: Option<&TextureView>) -> bool {
        self.kept.take().is_some_and(|old| {
            let is_same = old.seen_from.0 == *view && old.seen_from.1.as_ref() == depth;
            old.prepared.lease.ended().is_none()
                && !old.drawn.into_inner()
                && (old.replaced_another || !is_same)
        })
    }

    pub fn keep(
        &mut self,
        prepared: PreparedView,
        seen_from: (View, Option<TextureView>),
        replaced_another: bool,
    ) {
        self.kept = Some(Kept { prepared, seen_from, drawn: false.into(), replaced_another });
    }

    /// A step moves the particles, and writes over the lists.
    pub fn note_step(&mut self) {
        let reason = "`simulate` has come since the view was prepared; \
                      call `prepare_view`, `prepare_blended` or `prepare_opaque` after it";
        self.live().for_each(|lease| lease.end(reason));
        self.opaque_draws.lock().clear();
        self.forget_ended_draws();
    }

    pub fn note_rebase(&mut self) {
        self.live().for_each(|lease| lease.note_rebase());
    }

    /// A snapshot carries out any rebase that is waiting, and so does preparing a view.
    pub fn note_snapshot(&mut self) {
        let reason = "`rebase` and then `snapshot`, or another view, have moved the particles; \
                      prepare the view after them";
        self.live().filter(|lease| lease.is_rebased()).for_each(|lease| lease.end(reason));
        self.forget_ended_draws();
    }

    /// They would keep the buffers of removed effects alive.
    fn forget_ended_draws(&mut self) {
        if let Some(kept) = self.kept.as_mut().filter(|it| it.prepared.lease.ended().is_some()) {
            kept.prepared.draws.clear();
        }
    }

    pub fn draw_kept(&self, pass: &mut wgpu::RenderPass) -> Result<()> {
        let unprepared = || refusal("no view has been prepared; call `prepare_view` first");
        let kept = self.kept.as_ref().ok_or_else(unprepared)?;
        let is_live = kept.prepared.lease.ended().is_none();
        if is_live && kept.replaced_another && kept.drawn.load(Ordering::Relaxed) {
            return Err(refusal(
                "several views were prepared, and only the last is kept; \
                 call `prepare_view` and `draw` for each in turn, or use `prepare_blended`",
            ));
        }
        kept.prepared.draw(pass)?;
        kept.drawn.store(true, Ordering::Relaxed);
        Ok(())
    }
}
