//! The inputs of one step: a record for each slot, then the bursts. `bindings.wgsl` reads them.

use glam::{Affine3A, DVec3, Vec3, Vec4};

use super::emitter::LayerRun;
use super::frame::{carriage, change_of_axes};
use super::timetable::{Firing, Timetable};
use super::{Compiled, Emitter};
use crate::codegen::{MAX_TURNOVER, RECORD_HEAD_QUADS};
use crate::effect::Layer;

pub(super) type Quad = [u32; 4];

/// A layer's births by rate in one step, which the GPU adds to other counts in 32 bits.
const MAX_BY_RATE: u32 = 1 << 30;
// As in `bindings.wgsl`.
const FLAGS_QUAD: usize = 4;
const IS_ASLEEP: u32 = 1;
const HAS_EMPTIED: u32 = 2;
const BREAKS_SHIFT: u32 = 2;

#[derive(Default)]
pub(super) struct Inputs {
    pub quads: Vec<Quad>,
    /// Whether the step can change anything.
    pub has_work: bool,
    /// Seconds: the longest step that any emitter takes.
    pub longest_dt: f32,
    /// For each layer, the most births that any slot is asked for.
    pub most_births: Vec<u32>,
    /// Bursts beyond this many quads are dropped and counted.
    limit: usize,
    firings: Vec<Firing>,
}

/// What one emitter does in a step of its pool.
pub(super) enum Turn {
    SitOut,
    /// Only the particles of its local layers move, with it.
    Carry,
    Step {
        dt: f32,
        to: Affine3A,
        /// Whether the host's bursts happen in it.
        is_present: bool,
    },
}

/// A step as one emitter takes it.
struct Span {
    start: f64,
    dt: f64,
    /// The share of it before spawning ends.
    spawning: f64,
    /// The times of the bursts that fire in it.
    firing: std::ops::Range<f64>,
    from: Vec3,
    to: Vec3,
    rate_scale: f32,
    seed: u32,
    is_present: bool,
}

impl Inputs {
    /// Starts a step in which every slot stands still.
    pub fn begin(&mut self, compiled: &Compiled, slots: usize, limit: usize) {
        self.quads.clear();
        self.quads.resize(slots * compiled.layout.record_quads, Quad::default());
        self.limit = limit;
        self.most_births.clear();
        self.most_births.resize(compiled.layers.len(), 0);
        self.has_work = false;
        self.longest_dt = 0.0;
    }

    /// Takes an emitter through its turn, and writes its record. Gives whether it has births.
    pub fn write(
        &mut self,
        compiled: &Compiled,
        camera: &[Vec4],
        slot: usize,
        emitter: &mut Emitter,
        turn: Turn,
    ) -> bool {
        let record = slot * compiled.layout.record_quads;
        let mut has_births = false;
        match turn {
            Turn::Carry
                if compiled.layout.frame_parameter.is_some()
                    && emitter.carried != (emitter.transform, false) =>
            {
                self.quads[record] = quad(emitter.transform.translation.into(), 0);
                self.carry(compiled, record, emitter, emitter.transform);
                self.has_work = true;
            }
            Turn::SitOut | Turn::Carry => {}
            Turn::Step { dt, to, is_present } => {
                has_births = self.advance(compiled, record, emitter, dt, to, is_present);
                self.carry(compiled, record, emitter, to);
                self.put_parameter(
                    compiled,
                    record,
                    compiled.layout.velocity_parameter,
                    &[emitter.velocity().extend(0.0)],
                );
                self.put_parameter(compiled, record, compiled.layout.camera_parameter, camera);
                self.has_work = true;
            }
        }
        let sleep = &emitter.run.sleep;
        let flags = IS_ASLEEP * u32::from(sleep.is_asleep || emitter.is_hidden)
            + HAS_EMPTIED * u32::from(sleep.has_emptied);
        self.quads[record + FLAGS_QUAD][3] = flags | emitter.steering.breaks << BREAKS_SHIFT;
        self.has_work |= std::mem::replace(&mut emitter.run.flags, flags) != flags;
        has_births
    }

    fn advance(
        &mut self,
        compiled: &Compiled,
        record: usize,
        emitter: &mut Emitter,
        dt: f32,
        to: Affine3A,
        is_present: bool,
    ) -> bool {
        let last = std::mem::replace(&mut emitter.last_transform, to);
        let run = &mut emitter.run;
        self.longest_dt = self.longest_dt.max(dt);
        let (start, fired) = (run.time, run.fired_until);
        run.time += f64::from(dt);
        // A burst that is due as the step begins fires even if no time passes.
        run.fired_until = run.time.max(start.next_up());
        run.steps = run.steps.wrapping_add(1);
        let span = Span {
            start,
            dt: dt.into(),
            spawning: if start < run.end {
                ((run.end - start) / f64::from(dt)).min(1.0)
            } else {
                0.0
            },
            firing: fired..run.fired_until.min(run.end),
            from: last.translation.into(),
            to: to.translation.into(),
            rate_scale: emitter.steering.rate_scale,
            seed: emitter.steering.seed,
            is_present,
        };

        let axes = to.matrix3;
        let [turn_back, scale_back] = change_of_axes(axes, last.matrix3);
        let ([start, start_low], [end, end_low]) = (split(span.start), split(run.time));
        let head: [Quad; RECORD_HEAD_QUADS] = [
            quad(span.to, dt.to_bits()),
            quad(span.to - span.from, 0),
            quad(axes.x_axis.into(), emitter.steering.seed),
            quad(axes.y_axis.into(), run.steps),
            quad(axes.z_axis.into(), 0),
            bytemuck::cast(turn_back),
            bytemuck::cast(scale_back),
            [start, start_low, end, end_low].map(f32::to_bits),
        ];
        let (mut at, mut has_births) = (record, false);
        self.put(&mut at, &head);
        let layers = compiled.effect.layers.iter().zip(&compiled.timetables);
        for (index, ((layer, timetable), run)) in layers.zip(&mut run.layers).enumerate() {
            let order @ [[in_bursts, by_rate, ..], [.., excess, excess_high]] =
                self.order(layer, timetable, run, &span);
            has_births |= in_bursts | by_rate | excess | excess_high != 0;
            self.most_births[index] = self.most_births[index].max(in_bursts + by_rate);
            self.put(&mut at, &order);
        }
        for body in &mut emitter.bodies {
            body.advance(|quads| self.put(&mut at, bytemuck::cast_slice(quads)));
        }
        self.put(&mut at, bytemuck::cast_slice::<Vec4, _>(&emitter.steering.properties));
        for frequency in &compiled.layout.frequencies {
            self.put(&mut at, &phase(frequency * run.time));
        }
        has_births
    }

    fn carry(&mut self, compiled: &Compiled, record: usize, emitter: &mut Emitter, to: Affine3A) {
        if let parameter @ Some(_) = compiled.layout.frame_parameter {
            let (from, was_turned) = std::mem::replace(&mut emitter.carried, (to, false));
            self.put_parameter(
                compiled,
                record,
                parameter,
                &carriage(to, from, was_turned || from != to),
            );
        }
    }

    fn put_parameter(
        &mut self,
        compiled: &Compiled,
        record: usize,
        parameter: Option<usize>,
        quads: &[Vec4],
    ) {
        if let Some(parameter) = parameter {
            self.put(
                &mut (record + compiled.layout.parameter_quad(parameter)),
                bytemuck::cast_slice(quads),
            );
        }
    }

    fn put(&mut self, at: &mut usize, quads: &[Quad]) {
        self.quads[*at..][..quads.len()].copy_from_slice(quads);
        *at += quads.len();
    }

    /// `Order` in `bindings.wgsl`. Appends the layer's bursts.
    fn order(
        &mut self,
        layer: &Layer,
        timetable: &Timetable,
        run: &mut LayerRun,
        span: &Span,
    ) -> [Quad; 2] {
        let first_burst = self.quads.len();
        let (mut in_bursts, mut excess) =
            (0, timetable.fire(span.firing.clone(), span.seed, &mut self.firings));
        let mut burst = |position: Vec3, fraction: f32, count: u32| {
            let room =
                if self.quads.len() + 2 <= self.limit { layer.capacity - in_bursts } else { 0 };
            let fits = count.min(room);
            excess = excess.saturating_add((count - fits).into());
            in_bursts += fits;
            if fits > 0 {
                self.quads.extend([quad(position, in_bursts), [fraction.to_bits(), 0, 0, 0]]);
            }
        };
        if span.is_present {
            run.waiting.drain(..).for_each(|(position, count)| burst(position, 0.0, count));
        }
        for &Firing { time, count } in &self.firings {
            let fraction = if time > span.start {
                ((time - span.start) / span.dt).min(1.0) as f32
            } else {
                0.0
            };
            burst(
                if layer.is_local() { span.to } else { span.from.lerp(span.to, fraction) },
                fraction,
                count,
            );
        }

        let metres = span.from.as_dvec3().distance(span.to.as_dvec3());
        let in_whole_step = (f64::from(layer.spawn.rate) * span.dt
            + f64::from(layer.spawn.per_metre) * metres)
            * f64::from(span.rate_scale);
        let earned = run.owed + in_whole_step * span.spawning;
        let due = earned.floor();
        let timing = if due > 0.0 {
            [1.0 - run.owed, due].map(|births| births / in_whole_step)
        } else {
            [0.0; 2]
        };
        run.owed = earned.fract();
        let most = layer.capacity.saturating_mul(MAX_TURNOVER).min(MAX_BY_RATE);
        let by_rate = due.min(most.into()) as u32;
        let excess = excess.saturating_add(due as u64 - u64::from(by_rate));

        run.ordered += u64::from(in_bursts + by_rate);
        let bursts = (self.quads.len() - first_burst) / 2;
        let [start, length] = timing.map(|share| (share as f32).to_bits());
        [
            [in_bursts, by_rate, first_burst as u32, bursts as u32],
            [start, length, excess as u32, (excess >> 32) as u32],
        ]
    }
}

fn quad(vector: Vec3, word: u32) -> Quad {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), word]
}

/// As the sum of two `f32`.
fn split(seconds: f64) -> [f32; 2] {
    let high = seconds as f32;
    [high, (seconds - f64::from(high)) as f32]
}

/// `Phase` in `clock.wgsl`.
fn phase(cycles: DVec3) -> [Quad; 2] {
    let whole = cycles.floor();
    let [x, y, z] = whole.to_array().map(|it| it.rem_euclid(2f64.powi(32)) as u32);
    [[x, y, z, 0], quad((cycles - whole).as_vec3(), 0)]
}
