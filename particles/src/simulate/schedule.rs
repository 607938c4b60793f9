//! The inputs of one step: a record for each slot, then the bursts. `bindings.wgsl` reads them.

use glam::{DVec3, Mat3A, Quat, Vec3, Vec4};

use super::emitter::LayerRun;
use super::{Compiled, Emitter};
use crate::codegen::{MAX_TURNOVER, RECORD_HEAD_QUADS};
use crate::effect::{Layer, Range};

type Quad = [u32; 4];

/// A layer's births by rate in one step, which the GPU adds to other counts in 32 bits.
const MAX_BY_RATE: u32 = 1 << 30;

#[derive(Default)]
pub(super) struct Inputs {
    pub quads: Vec<Quad>,
    pub has_births: bool,
    /// Seconds: the longest step that any emitter takes.
    pub longest_dt: f32,
    /// Bursts beyond this many quads are dropped and counted.
    limit: usize,
}

/// A step as one emitter takes it.
struct Span {
    start: f64,
    dt: f64,
    from: Vec3,
    to: Vec3,
    rate_scale: f32,
    seed: u32,
}

impl Inputs {
    /// Starts a step in which every slot stands still.
    pub fn begin(&mut self, compiled: &Compiled, slots: usize, limit: usize) {
        self.quads.clear();
        self.quads.resize(slots * compiled.layout.record_quads, Quad::default());
        self.limit = limit;
        self.has_births = false;
        self.longest_dt = 0.0;
    }

    /// Advances an emitter's clock by `dt`, and writes its record.
    pub fn advance(&mut self, compiled: &Compiled, slot: usize, emitter: &mut Emitter, dt: f32) {
        let origin = Vec3::from(emitter.transform.translation);
        let last = std::mem::replace(&mut emitter.last_transform, emitter.transform);
        let run = &mut emitter.run;
        self.longest_dt = self.longest_dt.max(dt);
        let span = Span {
            start: run.time,
            dt: dt.into(),
            from: last.translation.into(),
            to: origin,
            rate_scale: emitter.rate_scale,
            seed: emitter.seed,
        };
        run.time += span.dt;
        run.steps = run.steps.wrapping_add(1);

        let axes = emitter.transform.matrix3;
        let [turn_back, scale_back] = change_of_axes(axes, last.matrix3);
        let ([start, start_low], [end, end_low]) = (split(span.start), split(run.time));
        let head: [Quad; RECORD_HEAD_QUADS] = [
            quad(origin, dt.to_bits()),
            quad(span.to - span.from, 0),
            quad(axes.x_axis.into(), emitter.seed),
            quad(axes.y_axis.into(), run.steps),
            quad(axes.z_axis.into(), 0),
            bytemuck::cast(turn_back),
            bytemuck::cast(scale_back),
            [start, start_low, end, end_low].map(f32::to_bits),
        ];
        let mut at = slot * compiled.layout.record_quads;
        self.put(&mut at, &head);
        for (layer, run) in compiled.effect.layers.iter().zip(&mut run.layers) {
            let order = self.order(layer, run, &span);
            self.put(&mut at, &order);
        }
        for sphere in &mut emitter.spheres {
            let travel = sphere.last_center.map_or(Vec3::ZERO, |last| sphere.center - last);
            sphere.last_center = (sphere.placed && sphere.radius > 0.0).then_some(sphere.center);
            self.put(&mut at, &[quad(sphere.center, sphere.radius.to_bits()), quad(travel, 0)]);
        }
        self.put(&mut at, bytemuck::cast_slice::<Vec4, _>(&emitter.properties));
        for frequency in &compiled.layout.frequencies {
            self.put(&mut at, &phase(frequency * run.time));
        }
    }

    fn put(&mut self, at: &mut usize, quads: &[Quad]) {
        self.quads[*at..][..quads.len()].copy_from_slice(quads);
        *at += quads.len();
    }

    /// `Order` in `bindings.wgsl`. Appends the layer's bursts.
    fn order(&mut self, layer: &Layer, run: &mut LayerRun, span: &Span) -> [Quad; 2] {
        let first_burst = self.quads.len();
        let (mut in_bursts, mut excess) = (0, 0u64);
        let mut burst = |position: Vec3, fraction: f32, count: u32| {
            let room =
                if self.quads.len() + 2 <= self.limit { layer.capacity - in_bursts } else { 0 };
            let fits = count.min(room);
            excess += u64::from(count - fits);
            in_bursts += fits;
            if fits > 0 {
                self.quads.extend([quad(position, in_bursts), [fraction.to_bits(), 0, 0, 0]]);
            }
        };
        run.waiting.drain(..).for_each(|(position, count)| burst(position, 0.0, count));
        while let Some(due) = layer.spawn.bursts.get(run.next_burst) {
            let wait = f64::from(due.time) - span.start;
            if wait > 0.0 && wait >= span.dt {
                break;
            }
            let fraction = if wait > 0.0 { (wait / span.dt) as f32 } else { 0.0 };
            let count = draw_count(due.count, span.seed, run.next_burst);
            burst(span.from.lerp(span.to, fraction), fraction, count);
            run.next_burst += 1;
        }

        let earned = f64::from(layer.spawn.rate) * f64::from(span.rate_scale) * span.dt;
        let due = (run.owed + earned).floor();
        let timing = if due > 0.0 { [(1.0 - run.owed) / earned, due / earned] } else { [0.0; 2] };
        run.owed = (run.owed + earned).fract();
        let most = layer.capacity.saturating_mul(MAX_TURNOVER).min(MAX_BY_RATE);
        let by_rate = due.min(most.into()) as u32;
        let excess = excess.saturating_add(due as u64 - u64::from(by_rate));

        self.has_births |= in_bursts > 0 || by_rate > 0 || excess > 0;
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

/// `TURN_BACK` and `SCALE_BACK` in `bindings.wgsl`. Zeros for axes that no turn relates, as when
/// one set is mirrored: then the step's births all take the new ones.
fn change_of_axes(now: Mat3A, last: Mat3A) -> [Vec4; 2] {
    if now == last {
        return [Vec4::ZERO; 2];
    }
    let [(now, now_scale), (last, last_scale)] = [now, last].map(|it| {
        let scale = Vec3::new(it.x_axis.length(), it.y_axis.length(), it.z_axis.length());
        (it * Mat3A::from_diagonal(scale.recip()), scale)
    });
    let back = last * now.inverse();
    let is_turn = (back * back.transpose()).abs_diff_eq(Mat3A::IDENTITY, 1e-2);
    if !(is_turn && back.determinant() > 0.0) {
        return [Vec4::ZERO; 2];
    }
    let turn = Quat::from_mat3a(&back).normalize();
    let (axis, angle) = if turn.w < 0.0 { -turn } else { turn }.to_axis_angle();
    [axis.extend(angle), (last_scale / now_scale - 1.0).extend(0.0)]
}

/// The same for the same seed and burst. The mixer is SplitMix64's (Steele et al., 2014).
fn draw_count(count: Range<u32>, seed: u32, burst: usize) -> u32 {
    let mut bits = (u64::from(seed) << 32 | burst as u64).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    count.min + ((bits ^ (bits >> 31)) % (u64::from(count.max - count.min) + 1)) as u32
}
