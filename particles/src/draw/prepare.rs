//! Recording one view: the compute work of every layer, and the flattening of its runs.

use std::ops::Range;
use std::sync::Arc;

use wgpu::{CommandEncoder, ComputePass, TextureView};

use super::batch::Batch;
use super::frame::Draw;
use super::lease::{Holder, Lease};
use super::look::{Destination, LayerLook};
use super::painter::ViewGroups;
use super::runs::{Load, all_runs, computed_runs};
use super::view::Rasteriser;
use super::{EffectDrawing, Painter, View};
use crate::gpu::{self, Transfers};
use crate::simulate::{Compiled, Pool};

/// Which of a view's layers are prepared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    Opaque,
    Blended,
}

/// An effect to be drawn. Its pools are settled.
pub(crate) struct Subject<'a> {
    pub drawing: &'a mut EffectDrawing,
    pub compiled: &'a Compiled,
    pub pools: &'a [Pool],
}

/// A layer that may have live particles.
struct LiveLayer<'a> {
    look: &'a LayerLook,
    compiled: &'a Compiled,
    batches: Vec<&'a Batch>,
}

impl Painter {
    /// Gives what is left to draw in the host's pass, which stays whole while the `lease` lasts. The
    /// view has passed [`Self::check`], and the `subjects` are in the order of drawing.
    pub fn prepare(
        &mut self,
        transfers: &Transfers,
        encoder: &mut CommandEncoder,
        (view, depth): (&View, Option<&TextureView>),
        phase: Phase,
        subjects: &mut [Subject],
        lease: &Arc<Lease>,
    ) -> Vec<Draw> {
        let can_splat = self.can_splat(view, depth);
        let loads: Vec<_> = looks(subjects, phase).map(|(look, _)| look.load(1)).collect();
        let possible_runs = all_runs(&loads);
        let may_go_offscreen = match &possible_runs[..] {
            [_, .., (last, _)] if can_splat => last.start,
            _ => 0,
        };
        self.compile(looks(subjects, phase), may_go_offscreen);
        let holder = Holder::of(lease);
        let layers = self.live_layers(encoder, subjects, phase, &holder);
        if layers.is_empty() {
            return Vec::new();
        }
        let loads: Vec<_> = layers.iter().map(LiveLayer::load).collect();
        let runs = match can_splat {
            true => computed_runs(&loads, view.pixels(), possible_runs.len() == 1),
            false => Vec::new(),
        };
        if !runs.is_empty() {
            // The host's pass reads the sums unless they have been flattened.
            let reader = if runs.len() == 1 { holder.clone() } else { Holder::default() };
            self.sums.reserve(view, &reader);
            self.sums.clear(encoder, view);
        }
        if runs.len() > 1 {
            self.offscreen.reserve(encoder, view.size);
            self.picture.begin(encoder, view, &holder);
        }
        let groups = self.bind_view(transfers, encoder, view, depth, &holder);
        Recorder { painter: self, view, groups }.record(encoder, &layers, &runs)
    }

    /// Compiles all that the effects could need, so that no later emitter stalls its frame.
    /// So many of the layers, from the first, `may_go_offscreen`.
    fn compile<'a>(
        &self,
        looks: impl Iterator<Item = (&'a LayerLook, &'a Compiled)>,
        may_go_offscreen: usize,
    ) {
        for (at, (look, compiled)) in looks.enumerate() {
            look.cull_kernel(&self.compiler, compiled);
            look.pipeline(&self.compiler, compiled, Destination::Host);
            if at < may_go_offscreen {
                look.pipeline(&self.compiler, compiled, Destination::Offscreen);
            }
        }
        if may_go_offscreen > 0 {
            self.picture.compile();
        }
    }

    /// Also begins the view for each of their batches.
    fn live_layers<'a>(
        &self,
        encoder: &mut CommandEncoder,
        subjects: &'a mut [Subject],
        phase: Phase,
        holder: &Holder,
    ) -> Vec<LiveLayer<'a>> {
        let mut layers = Vec::new();
        for Subject { drawing, compiled, pools } in subjects {
            drawing.update(self, compiled, pools);
            // Read once, since counters may arrive on another thread.
            let idle: Vec<_> = pools.iter().map(Pool::is_idle).collect();
            for (look, all) in
                drawing.layers_mut().iter_mut().filter(|it| it.0.phase == phase && it.0.is_shown)
            {
                let mut batches = Vec::new();
                for batch in all.iter_mut().filter(|it| it.pools().any(|pool| !idle[pool])) {
                    batch.begin_view(self, look, encoder, holder);
                    batches.push(&*batch);
                }
                if !batches.is_empty() {
                    layers.push(LiveLayer { look, compiled, batches });
                }
            }
        }
        layers
    }
}

fn looks<'a>(
    subjects: &'a [Subject],
    phase: Phase,
) -> impl Iterator<Item = (&'a LayerLook, &'a Compiled)> {
    let all = subjects.iter().flat_map(|it| it.drawing.looks().map(|look| (look, it.compiled)));
    all.filter(move |(look, _)| look.phase == phase)
}

impl LiveLayer<'_> {
    fn load(&self) -> Load {
        self.look.load(self.batches.iter().map(|batch| batch.room).sum())
    }
}

struct Recorder<'a> {
    painter: &'a Painter,
    view: &'a View,
    groups: ViewGroups,
}

impl Recorder<'_> {
    /// Gives the draws for the host's pass.
    fn record(
        &self,
        encoder: &mut CommandEncoder,
        layers: &[LiveLayer],
        runs: &[Range<usize>],
    ) -> Vec<Draw> {
        let Painter { sums, offscreen, picture, target, .. } = self.painter;
        let host_view = &self.groups.draw[Destination::Host as usize];
        let flatten = (runs.len() > 1)
            .then(|| picture.flatten(self.view, &self.groups.alone, sums, offscreen));
        let rasteriser = if flatten.is_some() { Rasteriser::MarkingTiles } else { Rasteriser::On };

        let mut pass = gpu::compute_pass(encoder, "particle view");
        let before_runs = &layers[..runs.first().map_or(layers.len(), |run| run.start)];
        self.cull(&mut pass, before_runs, Rasteriser::Off);
        let mut draws = self.lists(before_runs, Destination::Host);
        for (nth, run) in runs.iter().enumerate() {
            let next = runs.get(nth + 1);
            let until_next = &layers[run.start..next.map_or(layers.len(), |next| next.start)];
            let (own, after) = until_next.split_at(run.len());
            self.cull(&mut pass, own, rasteriser);
            self.cull(&mut pass, after, Rasteriser::Off);
            if next.is_some() {
                drop(pass);
                let mut drawing = offscreen.begin_pass(encoder, self.view.size);
                for draw in self.lists(until_next, Destination::Offscreen) {
                    draw.record(&mut drawing);
                }
                drop(drawing);
                pass = gpu::compute_pass(encoder, "particle view");
            } else {
                match flatten {
                    Some(_) => draws.extend(picture.draws(self.view, host_view)),
                    None => draws.push(sums.composite(target, host_view)),
                }
                draws.extend(self.lists(until_next, Destination::Host));
            }
            if let Some(flatten) = &flatten {
                flatten.record(&mut pass);
            }
        }
        draws
    }

    fn cull(&self, pass: &mut ComputePass, layers: &[LiveLayer], rasteriser: Rasteriser) {
        for batch in layers.iter().flat_map(|layer| &layer.batches) {
            batch.cull(pass, self.painter, &self.groups, rasteriser);
        }
    }

    /// The hardware's draws.
    fn lists(&self, layers: &[LiveLayer], destination: Destination) -> Vec<Draw> {
        let view = &self.groups.draw[destination as usize];
        let draws = layers.iter().flat_map(|LiveLayer { look, compiled, batches }| {
            let pipeline = look.pipeline(&self.painter.compiler, compiled, destination);
            batches.iter().map(|batch| batch.draw(pipeline, view))
        });
        draws.collect()
    }
}
