//! Blending standing, walking and running by ground speed, without sliding feet.

use glam::Vec3;

use super::ClipSample;
use super::clip::advance_loop;
use super::skeleton::check_clip;
use super::stride::{Cycle, Stride, mean_phase};
use crate::error::{ensure, within};
use crate::{Error, Model};

/// Below this share of the slowest clip's speed, steps shorten into the idle clip.
const SHORTEST_WALK: f32 = 0.5;

/// Drives a model's idle and moving clips from its speed over the ground.
///
/// Each moving clip must be a loop of whole strides on the spot. Its stride is measured from the feet, the clips
/// share one phase, and that phase advances by distance, so a planted foot keeps its place.
#[derive(Clone, Debug)]
pub struct Gait {
    idle: ClipSample,
    idle_duration: f32,
    idle_clock: f64,
    /// Slowest first, each with the phase at which it matches the first one's zero.
    strides: Vec<(Stride, f32)>,
    speeds: Vec<f32>,
    weights: Vec<f32>,
    scale: f32,
    feet: Vec<usize>,
    phase: f32,
    /// Whole strides so far, which says where a clip of several has got to.
    strides_taken: u64,
    /// For each foot, the cycles since it landed.
    since_landing: Vec<f32>,
    footfalls: Vec<usize>,
}

impl Gait {
    /// Measures the `moving` clips of a Y-up model that is drawn at `scale` metres a unit.
    pub fn new(model: &Model, idle: usize, moving: &[usize], scale: f32) -> Result<Self, Error> {
        let clips = model.clips();
        check_clip("idle", idle, clips.len())?;
        moving.iter().try_for_each(|&clip| check_clip("a moving clip", clip, clips.len()))?;
        ensure(!moving.is_empty(), "moving", "is empty")?;
        within("scale", scale, 1e-9, 1e9)?;

        let cycles: Vec<_> =
            moving.iter().map(|&clip| Cycle::sample(model, clip)).collect::<Result<_, _>>()?;
        let feet = cycles[0].feet(model);
        let mut strides: Vec<_> =
            cycles.iter().map(|cycle| cycle.stride(model, &feet)).collect::<Result<_, _>>()?;
        let speed = |stride: &Stride| stride.length * scale / stride.duration;
        strides.sort_by(|a, b| speed(a).total_cmp(&speed(b)));
        let offset = |stride: &Stride| {
            mean_phase(
                stride.stances.iter().zip(&strides[0].stances).map(|(own, first)| own - first),
            )
        };
        Ok(Self {
            idle: ClipSample { clip: idle, time: 0.0, weight: 1.0 },
            idle_duration: clips[idle].duration(),
            idle_clock: 0.0,
            speeds: strides.iter().map(speed).collect(),
            weights: vec![0.0; strides.len()],
            since_landing: strides[0].landings.iter().map(|at| (-at).rem_euclid(1.0)).collect(),
            strides: strides.iter().map(|stride| (stride.clone(), offset(stride))).collect(),
            scale,
            feet,
            phase: 0.0,
            strides_taken: 0,
            footfalls: Vec::new(),
        })
    }

    /// Moves on by `seconds` at `speed` metres a second.
    pub fn advance(&mut self, speed: f32, seconds: f32) -> Result<(), Error> {
        within("speed", speed, 0.0, 1e6)?;
        within("seconds", seconds, 0.0, 1e6)?;
        self.weigh(speed);
        self.idle.time = advance_loop(&mut self.idle_clock, seconds, self.idle_duration);
        self.footfalls.clear();
        let weighted = self.strides.iter().zip(&self.weights);
        let length: f32 = weighted.map(|((stride, _), weight)| stride.length * weight).sum();
        if length > 1e-20 {
            let cycles = speed * seconds / (length * self.scale);
            let phase = self.phase + cycles;
            self.strides_taken = self.strides_taken.wrapping_add(phase as u64);
            self.phase = phase.fract();
            self.find_footfalls(cycles);
        }
        Ok(())
    }

    /// The blend, for [`Model::pose`]. Its weights sum to 1.
    pub fn samples(&self) -> Vec<ClipSample> {
        let moving = self.strides.iter().zip(&self.weights).map(|((stride, offset), &weight)| {
            let strides =
                (self.strides_taken % u64::from(stride.repeats)) as f32 + self.phase + offset;
            let time = strides.rem_euclid(stride.repeats as f32) * stride.duration;
            ClipSample { clip: stride.clip, time, weight }
        });
        std::iter::once(self.idle).chain(moving).collect()
    }

    /// How far through a stride it is, from 0 to 1.
    pub fn phase(&self) -> f32 {
        self.phase
    }

    /// The nodes of the feet that landed during the last [`Self::advance`].
    pub fn footfalls(&self) -> &[usize] {
        &self.footfalls
    }

    /// The nodes that were found to be feet.
    pub fn feet(&self) -> &[usize] {
        &self.feet
    }

    /// The level direction in which the model walks, in its own space.
    pub fn forward(&self) -> Vec3 {
        self.strides[0].0.forward
    }

    /// The metres a second that each moving clip covers at its own pace, slowest first.
    pub fn natural_speeds(&self) -> &[f32] {
        &self.speeds
    }

    fn weigh(&mut self, speed: f32) {
        self.weights.fill(0.0);
        let faster = self.speeds.partition_point(|&natural| natural <= speed);
        if faster == 0 {
            self.weights[0] = (speed / (self.speeds[0] * SHORTEST_WALK)).min(1.0);
        } else if let Some(high) = self.speeds.get(faster) {
            // Two gaits put their feet down in different orders, so the mix is kept brief.
            let low = self.speeds[faster - 1];
            let share = ((speed - low) / (high - low) * 2.0 - 0.5).clamp(0.0, 1.0);
            (self.weights[faster - 1], self.weights[faster]) = (1.0 - share, share);
        } else {
            self.weights[faster - 1] = 1.0;
        }
        self.idle.weight = (1.0 - self.weights.iter().sum::<f32>()).max(0.0);
    }

    fn find_footfalls(&mut self, cycles: f32) {
        let heaviest = self.strides.iter().zip(&self.weights).max_by(|a, b| a.1.total_cmp(b.1));
        let Some(((stride, offset), _)) = heaviest else { return };
        for (index, since) in self.since_landing.iter_mut().enumerate() {
            *since += cycles;
            let past_landing = (self.phase + offset - stride.landings[index]).rem_euclid(1.0);
            // A change of gait moves the landings, and must not land a foot twice.
            if past_landing < cycles && *since > 0.5 {
                *since = past_landing;
                self.footfalls.push(self.feet[index]);
            }
        }
    }
}
