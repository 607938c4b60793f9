//! Recording one view: the compute work of every layer, and the flattening of all runs but the last.

use wgpu::{CommandEncoder, TextureView};

use super::batch::Batch;
use super::frame::Draw;
use super::look::{Destination, LayerLook};
use super::painter::ViewGroups;
use super::runs::{Load, all_runs, computed_runs};
use super::view::Rasteriser;
use super::{EffectDrawing, Painter, View};
use crate::gpu::{self, Transfers};
use crate::simulate::{Compiled, Pool};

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
    /// Gives what is left to draw in the host's pass. The view has passed [`Self::check`], and the `subjects` are in the order of drawing.
    pub fn prepare(
        &mut self,
        transfers: &Transfers,
        encoder: &mut CommandEncoder,
        view: &View,
        depth: Option<&TextureView>,
        subjects: &mut [Subject],
    ) -> Vec<Draw> {
        let can_splat = self.can_splat(view, depth);
        self.compile(subjects, can_splat);
        for Subject { drawing, compiled, pools } in subjects.iter_mut() {
            drawing.update(self, compiled, pools);
        }
        let layers = live_layers(encoder, subjects);
        let loads: Vec<_> = layers.iter().map(LiveLayer::load).collect();
        let runs = match can_splat {
            true => computed_runs(&loads, view.pixels()),
            false => Vec::new(),
        };
        if !runs.is_empty() {
            self.sums.reserve(view);
            self.sums.clear(encoder, view);
        }
        if runs.len() > 1 {
            self.offscreen.reserve(view.size);
        }
        let groups = self.bind_view(transfers, encoder, view, depth);
        let recorder = Recorder { painter: self, groups: &groups };

        let before_runs = &layers[..runs.first().map_or(layers.len(), |run| run.start)];
        recorder.cull(encoder, &[(before_runs, Rasteriser::Off)]);
        let mut draws = recorder.lists(before_runs, Destination::Host);
        for (nth, pair) in runs.windows(2).enumerate() {
            let until_next = &layers[pair[0].start..pair[1].start];
            let (run, after) = until_next.split_at(pair[0].len());
            self.sums.clear_tiles(encoder);
            recorder.cull(encoder, &[(run, Rasteriser::MarkingTiles), (after, Rasteriser::Off)]);
            let mut pass = self.offscreen.begin_pass(encoder, view.size, nth == 0);
            self.sums.flatten(&self.offscreen, &groups.shade, view).record(&mut pass);
            for draw in recorder.lists(until_next, Destination::Offscreen) {
                draw.record(&mut pass);
            }
        }
        if runs.len() > 1 {
            draws.extend(self.offscreen.draws(&groups.shade));
        }
        if let Some(last) = runs.last() {
            let rest = &layers[last.start..];
            let (run, after) = rest.split_at(last.len());
            recorder.cull(encoder, &[(run, Rasteriser::On), (after, Rasteriser::Off)]);
            draws.push(self.sums.composite(&self.target, &groups.shade));
            draws.extend(recorder.lists(rest, Destination::Host));
        }
        draws
    }

    /// Compiles all that the effects could need, so that no later emitter stalls its frame.
    fn compile(&self, subjects: &[Subject], can_splat: bool) {
        let looks =
            || subjects.iter().flat_map(|it| it.drawing.looks().map(|look| (look, it.compiled)));
        let loads: Vec<_> = looks().map(|(look, _)| look.load(1)).collect();
        let may_be_flattened = match &all_runs(&loads)[..] {
            [_, .., (last, _)] if can_splat => last.start,
            _ => 0,
        };
        for (at, (look, compiled)) in looks().enumerate() {
            look.cull_kernel(self, compiled);
            look.pipeline(self, compiled, Destination::Host);
            if at < may_be_flattened {
                look.pipeline(self, compiled, Destination::Offscreen);
            }
        }
        if may_be_flattened > 0 {
            self.sums.flatten_pipeline(&self.offscreen);
            self.offscreen.pipelines();
        }
    }
}

/// Also records the copies that gather a sorted layer from several pools.
fn live_layers<'a>(encoder: &mut CommandEncoder, subjects: &'a [Subject]) -> Vec<LiveLayer<'a>> {
    let mut layers = Vec::new();
    for Subject { drawing, compiled, pools } in subjects {
        // Read once, since counters may arrive on another thread.
        let idle: Vec<_> = pools.iter().map(Pool::is_idle).collect();
        for (look, batches) in drawing.layers() {
            let batches: Vec<_> =
                batches.iter().filter(|batch| batch.pools().any(|pool| !idle[pool])).collect();
            batches.iter().for_each(|batch| batch.gather(encoder));
            if !batches.is_empty() {
                layers.push(LiveLayer { look, compiled, batches });
            }
        }
    }
    layers
}

impl LiveLayer<'_> {
    fn load(&self) -> Load {
        self.look.load(self.batches.iter().map(|batch| batch.room).sum())
    }
}

struct Recorder<'a> {
    painter: &'a Painter,
    groups: &'a ViewGroups,
}

impl Recorder<'_> {
    fn cull(&self, encoder: &mut CommandEncoder, parts: &[(&[LiveLayer], Rasteriser)]) {
        if parts.iter().all(|(layers, _)| layers.is_empty()) {
            return;
        }
        let mut pass = gpu::compute_pass(encoder, "particle view");
        for &(layers, rasteriser) in parts {
            for batch in layers.iter().flat_map(|layer| &layer.batches) {
                batch.cull(&mut pass, self.painter, &self.groups.cull[rasteriser as usize]);
            }
        }
    }

    /// The hardware's draws.
    fn lists(&self, layers: &[LiveLayer], destination: Destination) -> Vec<Draw> {
        let draws = layers.iter().flat_map(|LiveLayer { look, compiled, batches }| {
            let pipeline = look.pipeline(self.painter, compiled, destination);
            batches.iter().map(|batch| batch.draw(pipeline, &self.groups.shade))
        });
        draws.collect()
    }
}
