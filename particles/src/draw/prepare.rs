//! Recording one view: the compute work of every layer, and the flattening of its runs.

use std::sync::Arc;

use glam::Vec3;
use wgpu::{CommandEncoder, ComputePass, TextureView};

use super::batch::Batch;
use super::bins::Bins;
use super::frame::Draw;
use super::lease::{Holder, Lease};
use super::look::{Destination, LayerLook, Stage};
use super::painter::ViewGroups;
use super::runs::{Load, Run, all_runs, computed_runs, keep_largest};
use super::sums::SumMemory;
use super::view::Rasteriser;
use super::{EffectDrawing, Painter, View, stack};
use crate::gpu::{self, Transfers};
use crate::simulate::{Compiled, Pool};

/// Runs cannot be flattened for a multisampled target, so each needs sums of its own.
const MOST_MULTISAMPLED_RUNS: usize = 3;

/// Which of a view's layers are prepared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    Opaque,
    Blended,
}

/// What all the layers of a view are prepared with.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub view: &'a View,
    pub depth: Option<&'a TextureView>,
    /// Whether each of its subjects has `chosen` emitters.
    pub chooses_slots: bool,
}

/// Where an emitter's particles are, among those of its effect.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Seat {
    pub pool: usize,
    pub slot: usize,
}

/// An effect to be drawn. Its pools are settled.
pub(crate) struct Subject<'a> {
    pub drawing: &'a mut EffectDrawing,
    pub compiled: &'a Compiled,
    pub pools: &'a [Pool],
    /// The emitters that are shown, each once. `None` for all.
    pub chosen: Option<Vec<Seat>>,
}

impl Subject<'_> {
    /// It orders effects from far to near, by the middle of their emitters.
    pub fn nearness(&self, view: &View) -> i32 {
        let places = emitters(self.pools, self.chosen.as_deref()).map(|(place, _)| place);
        let (sum, count) =
            places.fold((Vec3::ZERO, 0.0f32), |(sum, count), it| (sum + it, count + 1.0));
        let bits = view.view_from_world.transform_point3(sum / count.max(1.0)).z.to_bits() as i32;
        // The bits of a float order as it does once negative ones are flipped.
        if bits < 0 { bits ^ i32::MAX } else { bits }
    }
}

/// The place and the pool of each that is shown.
fn emitters<'a>(
    pools: &'a [Pool],
    chosen: Option<&'a [Seat]>,
) -> impl Iterator<Item = (Vec3, &'a Pool)> {
    let whole = if chosen.is_none() { pools } else { &[] };
    let all = whole.iter().flat_map(|pool| pool.places().map(move |place| (place, pool)));
    all.chain(chosen.into_iter().flatten().filter_map(|seat| {
        let pool = &pools[seat.pool];
        Some((pool.place(seat.slot)?, pool))
    }))
}

/// A layer that may have live particles.
struct LiveLayer<'a> {
    look: &'a LayerLook,
    compiled: &'a Compiled,
    batches: Vec<&'a Batch>,
    /// Whether its sprites may lie deep enough in this view to be stacked.
    stacks: bool,
}

impl Painter {
    /// Gives what is left to draw in the host's pass, which stays whole while the `lease` lasts. The
    /// view has passed [`Self::check`], and the `subjects` are in the order of drawing.
    pub fn prepare(
        &mut self,
        transfers: &Transfers,
        encoder: &mut CommandEncoder,
        sight @ Sight { view, depth, chooses_slots }: Sight,
        phase: Phase,
        subjects: &mut [Subject],
        lease: &Arc<Lease>,
    ) -> Vec<Draw> {
        let can_splat = self.can_splat(view, depth);
        let may_flatten = !self.target.is_multisampled();
        let loads: Vec<_> = looks(subjects, phase)
            .map(|(look, _)| look.load(1, look.puff_size.is_some()))
            .collect();
        let possible_runs = all_runs(&loads);
        let may_go_offscreen = match &possible_runs[..] {
            [_, .., last] if can_splat && may_flatten => last.layers.start,
            _ => 0,
        };
        self.compile(looks(subjects, phase), may_go_offscreen);
        let holder = Holder::of(lease);
        let layers = self.live_layers(transfers, encoder, subjects, view, phase, &holder);
        if layers.is_empty() {
            return Vec::new();
        }
        let loads: Vec<_> = layers.iter().map(LiveLayer::load).collect();
        let mut runs = match can_splat {
            true => {
                // A host that chooses emitters prepares many views in a frame.
                let only_one =
                    !chooses_slots && possible_runs.iter().filter(|run| run.splats).count() == 1;
                computed_runs(&loads, view.pixels(), only_one)
            }
            false => Vec::new(),
        };
        if !may_flatten {
            keep_largest(&mut runs, &loads, MOST_MULTISAMPLED_RUNS);
        }
        let flattens = may_flatten && runs.len() > 1;
        let mut sums = Vec::new();
        for _ in 0..if flattens { 1 } else { runs.len() } {
            // The host's pass reads the sums unless they have been flattened.
            let reader = if flattens { Holder::default() } else { holder.clone() };
            sums.push(self.sums.begin(
                &mut gpu::compute_pass(encoder, "particle sums"),
                view,
                &reader,
            ));
        }
        // With no run, culling binds some and leaves them alone.
        sums.extend(runs.is_empty().then(|| self.sums.memory.clone()));
        for layer in
            runs.iter().filter(|run| run.splats).flat_map(|run| &layers[run.layers.clone()])
        {
            for batch in layer.batches.iter().filter(|batch| layer.bins(view, batch)) {
                self.bins.reserve(view, batch.room);
            }
        }
        if flattens {
            self.offscreen.reserve(encoder, view.size);
            self.picture.begin(encoder, view, &holder);
        }
        let stacks = can_splat && layers.iter().any(|layer| layer.stacks);
        let groups = self.bind_view(transfers, encoder, sight, &holder, &sums, stacks);
        Recorder { painter: self, view, groups, sums, flattens }.record(encoder, &layers, &runs)
    }

    /// Compiles all that the effects could need, so that no later emitter stalls its frame.
    /// So many of the layers, from the first, `may_go_offscreen`.
    fn compile<'a>(
        &self,
        looks: impl Iterator<Item = (&'a LayerLook, &'a Compiled)>,
        may_go_offscreen: usize,
    ) {
        for (at, (look, compiled)) in looks.enumerate() {
            for stage in look.stages(compiled) {
                look.kernels(&self.compiler, compiled, stage);
                if stage == Stage::Bins {
                    self.bins.allot_kernel(&self.compiler.cull_layouts[0]);
                }
            }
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
        transfers: &Transfers,
        encoder: &mut CommandEncoder,
        subjects: &'a mut [Subject],
        view: &View,
        phase: Phase,
        holder: &Holder,
    ) -> Vec<LiveLayer<'a>> {
        let mut layers = Vec::new();
        for Subject { drawing, compiled, pools, chosen } in subjects {
            let chosen = chosen.as_deref();
            drawing.update(self, compiled, pools);
            // Read once, since counters may arrive on another thread.
            let idle: Vec<_> = pools.iter().map(Pool::is_idle).collect();
            for (look, all) in
                drawing.layers_mut().iter_mut().filter(|it| it.0.phase == phase && it.0.is_shown)
            {
                let mut batches = Vec::new();
                for batch in all.iter_mut().filter(|it| it.pools().any(|pool| !idle[pool])) {
                    if batch.choose(transfers, encoder, chosen) {
                        batch.begin_view(self, look, pools, encoder, holder);
                        batches.push(&*batch);
                    }
                }
                if !batches.is_empty() {
                    let crowds = emitters(pools, chosen)
                        .map(|(place, pool)| (place, pool.expected(look.index)));
                    let stacks =
                        look.puff_size.is_some_and(|size| stack::may_lie_deep(view, size, crowds));
                    layers.push(LiveLayer { look, compiled, batches, stacks });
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
        self.look.load(self.batches.iter().map(|batch| batch.shown_room()).sum(), self.stacks)
    }

    /// Whether a batch's small sprites go by way of the bins, if they go to the sums.
    fn bins(&self, view: &View, batch: &Batch) -> bool {
        Bins::suit(view, batch.expected())
            && self.look.stages(self.compiled).any(|it| it == Stage::Bins)
    }
}

struct Recorder<'a> {
    painter: &'a Painter,
    view: &'a View,
    groups: ViewGroups,
    /// One for all the runs if it flattens them, and otherwise one for each.
    sums: Vec<SumMemory>,
    flattens: bool,
}

impl Recorder<'_> {
    /// Gives the draws for the host's pass.
    fn record(
        &self,
        encoder: &mut CommandEncoder,
        layers: &[LiveLayer],
        runs: &[Run],
    ) -> Vec<Draw> {
        let Painter { sums, offscreen, picture, .. } = self.painter;
        let host_view = &self.groups.draw[Destination::Host as usize];
        let flatten =
            self.flattens.then(|| picture.flatten(self.view, &self.groups.alone, sums, offscreen));

        let mut pass = gpu::compute_pass(encoder, "particle view");
        let before_runs = &layers[..runs.first().map_or(layers.len(), |run| run.layers.start)];
        self.cull(&mut pass, before_runs, None, 0);
        let mut draws = self.lists(before_runs, Destination::Host);
        for (nth, run) in runs.iter().enumerate() {
            let next = runs.get(nth + 1);
            let until_next =
                &layers[run.layers.start..next.map_or(layers.len(), |next| next.layers.start)];
            let (own, after) = until_next.split_at(run.layers.len());
            let own_sums = if self.flattens { 0 } else { nth };
            self.cull(&mut pass, own, Some(run), own_sums);
            self.cull(&mut pass, after, None, 0);
            if next.is_some() && self.flattens {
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
                    None => draws.extend(sums.composite(&self.sums[nth], self.view, host_view)),
                }
                draws.extend(self.lists(until_next, Destination::Host));
            }
            if let Some(flatten) = &flatten {
                flatten.record(&mut pass);
            }
        }
        draws
    }

    /// Without a `run`, all that is in view is left to the hardware.
    fn cull(&self, pass: &mut ComputePass, layers: &[LiveLayer], run: Option<&Run>, sums: usize) {
        let Self { painter, view, groups, .. } = self;
        let outputs = &groups.outputs[sums];
        for layer in layers {
            let splats = run.is_some_and(|run| run.splats_layer(layer.load()));
            let kernels = |stage| layer.look.kernels(&painter.compiler, layer.compiled, stage);
            let cull = &kernels(Stage::Cull)[0];
            for batch in &layer.batches {
                if splats && layer.bins(view, batch) {
                    batch.cull(pass, cull, outputs, Rasteriser::Survey);
                    painter.bins.allot(pass, &painter.compiler.cull_layouts[0], view);
                    batch.cull(pass, cull, outputs, Rasteriser::Binned);
                    pass.set_pipeline(&kernels(Stage::Bins)[0]);
                    pass.dispatch_workgroups(Bins::groups(view, batch.expected()), 1, 1);
                    batch.make_list(pass, painter, groups);
                } else if splats || !batch.is_short() {
                    let rasteriser = if splats { Rasteriser::Direct } else { Rasteriser::Off };
                    batch.cull(pass, cull, outputs, rasteriser);
                    batch.make_list(pass, painter, groups);
                } else {
                    batch.make_short_list(pass, &kernels(Stage::ShortList)[0], painter, groups);
                }
                if run.is_some() && layer.stacks {
                    batch.stack(pass, kernels(Stage::Stack), outputs, view);
                }
            }
        }
    }

    /// The hardware's draws.
    fn lists(&self, layers: &[LiveLayer], destination: Destination) -> Vec<Draw> {
        let view = &self.groups.draw[destination as usize];
        let draws = layers.iter().flat_map(|LiveLayer { look, compiled, batches, .. }| {
            let pipeline = look.pipeline(&self.painter.compiler, compiled, destination);
            batches.iter().map(|batch| batch.draw(pipeline, view))
        });
        draws.collect()
    }
}
