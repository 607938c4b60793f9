//! The facade's calls that draw.

use std::collections::BTreeMap;

use wgpu::{CommandEncoder, TextureView};

use super::scene::DepthChoice;
use super::{EffectHandle, EmitterHandle, Particles, Playing, find};
use crate::draw::{FEWEST_BINNED, Phase, PreparedView, Seat, Sight, Subject, Target, View};
use crate::effect::{Blend, Layer, Modifier};
use crate::error::{Error, Result, require};

impl Particles {
    /// Makes ready for views with this [`View::target`], so that effects that are compiled from now on
    /// are compiled for it too. Otherwise its first view does that. There may be 16 targets.
    /// A target counts once more if it has views whose `clip_from_view` holds a turn, as a canted headset's may.
    pub fn add_target(&mut self, target: Target) -> Result<()> {
        self.painters.of(target).map(drop)
    }

    /// Puts an effect in the groups whose bits are set. A view shows it if [`View::groups`] has one of
    /// them. An effect starts in group `1`.
    pub fn set_groups(&mut self, effect: EffectHandle, groups: u32) -> Result<()> {
        self.effects.get_mut(&effect).ok_or(Error::StaleEffect(effect))?.drawing.groups = groups;
        Ok(())
    }

    /// Records the culling of a view's `opaque` layers, which write depth. Draw the result before the
    /// view's blended layers are prepared. With no such layers alive it records nothing.
    pub fn prepare_opaque(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
    ) -> Result<PreparedView> {
        let painter = self.painters.of_view(view)?;
        painter.check(view, None)?;
        let mut shown = self.effects.values().filter(|it| it.drawing.groups & view.groups != 0);
        let fits = painter.has_depth() || !shown.any(|it| it.drawing.has_layers(Phase::Opaque));
        require(
            fits,
            "view.target",
            "has no depth, and an effect in the view has `opaque` layers",
        )?;
        self.prepared.check_room()?;
        self.note_view(encoder, view, None)?;
        self.record_view(encoder, view, None, Phase::Opaque, None)
    }

    /// Records the culling, sorting and compute rasterising of a view's blended layers, after the
    /// host's opaque depth is complete. Up to 64 views may be held at once, and drawn in any order.
    ///
    /// `depth` is a depth-only view of the target's depth. If the target has depth and this is
    /// `None`, every sprite takes the hardware path and none has soft edges.
    pub fn prepare_blended(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        depth: Option<&TextureView>,
    ) -> Result<PreparedView> {
        self.check_blended("prepare_blended", view, depth)?;
        self.prepared.check_room()?;
        self.note_view(encoder, view, depth)?;
        self.record_view(encoder, view, depth, Phase::Blended, None)
    }

    /// As [`Self::prepare_blended`], for these emitters alone, so that a host can sort emitters among its
    /// own transparent things. Its cost follows their particles, and not those of the rest. One from
    /// [`Self::play_once`] that has finished shows nothing.
    pub fn prepare_emitters(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        depth: Option<&TextureView>,
        emitters: &[EmitterHandle],
    ) -> Result<PreparedView> {
        self.check_blended("prepare_emitters", view, depth)?;
        self.prepared.check_room()?;
        let mut chosen = BTreeMap::<_, Vec<_>>::new();
        for &emitter in emitters {
            match find(&self.effects, emitter) {
                Ok((_, slot)) => chosen
                    .entry(emitter.effect)
                    .or_default()
                    .push(Seat { pool: emitter.pool, slot }),
                Err(_) if emitter.plays_once => {}
                Err(stale) => return Err(stale),
            }
        }
        for seats in chosen.values_mut() {
            seats.sort_unstable();
            seats.dedup();
        }
        self.note_view(encoder, view, depth)?;
        self.record_view(encoder, view, depth, Phase::Blended, Some(chosen))
    }

    /// As [`Self::prepare_blended`], but keeps the result for [`Self::draw`], in place of the last.
    pub fn prepare_view(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        depth: Option<&TextureView>,
    ) -> Result<()> {
        self.check_blended("prepare_view", view, depth)?;
        self.note_view(encoder, view, depth)?;
        let replaced_another = self.prepared.release_kept(view, depth);
        let prepared = self.record_view(encoder, view, depth, Phase::Blended, None)?;
        self.prepared.keep(prepared, (view.clone(), depth.cloned()), replaced_another);
        Ok(())
    }

    /// Blends the view that [`Self::prepare_view`] kept into the host's pass, as
    /// [`PreparedView::draw`] does. It also fails with [`Error::OutOfOrder`]:
    ///
    /// - if no view has been prepared;
    /// - at the second call, if different views were prepared with no draw between them.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) -> Result<()> {
        self.prepared.draw_kept(pass)
    }

    /// A view's depth holds its opaque particles, which would collide with themselves in it.
    fn check_blended(
        &mut self,
        call: &'static str,
        view: &View,
        depth: Option<&TextureView>,
    ) -> Result<()> {
        self.painters.of_view(view)?.check(view, depth)?;
        let meets_itself = |layer: &Layer| {
            layer.render.blend == Blend::Opaque
                && layer.modifiers.iter().any(|it| matches!(it, Modifier::DepthCollision(_)))
        };
        let shown = self.effects.values().filter(|it| it.drawing.groups & view.groups != 0);
        let mut layers = shown.flat_map(|it| &it.compiled.effect.layers);
        if depth.is_some() && self.depth_choice == DepthChoice::NextView && layers.any(meets_itself)
        {
            let problem = "an `opaque` layer with `depth_collision` would meet itself in this depth; \
                           call `set_collision_depth` before the opaque layers are drawn";
            return Err(Error::OutOfOrder { call, problem });
        }
        Ok(())
    }

    fn record_view(
        &mut self,
        encoder: &mut CommandEncoder,
        view: &View,
        depth: Option<&TextureView>,
        phase: Phase,
        mut chosen: Option<BTreeMap<EffectHandle, Vec<Seat>>>,
    ) -> Result<PreparedView> {
        self.settle(encoder);
        self.prepared.note_snapshot();
        let painter = self.painters.of_view(view)?;
        painter.last_used = self.steps;
        if self.effects.values().all(|it| it.drawing.most_room() < FEWEST_BINNED) {
            painter.release_bins();
        }
        let sight = Sight { view, depth, chooses_slots: chosen.is_some() };
        let mut subjects = Vec::new();
        for (handle, Playing { compiled, drawing, pools, .. }) in &mut self.effects {
            let chosen = chosen.as_mut().and_then(|all| all.remove(handle));
            if drawing.groups & view.groups != 0 && chosen.is_some() == sight.chooses_slots {
                subjects.push(Subject { drawing, compiled, pools, chosen });
            }
        }
        if view.sorts_effects {
            subjects.sort_by_cached_key(|it| it.nearness(view));
        }
        let opaque = subjects.iter().filter(|it| it.drawing.has_layers(Phase::Opaque));
        let opaque_effects = opaque.map(|it| it.drawing.groups).collect();
        Ok(self.prepared.add(view, phase, opaque_effects, |lease| {
            let transfers = &self.simulator.transfers;
            painter.prepare(transfers, encoder, sight, phase, &mut subjects, lease)
        }))
    }
}
