//! Keyframes and their interpolation, as the glTF specification defines them.

use std::sync::Arc;

use glam::{Quat, Vec4};

use super::Transform;
use super::skeleton::MorphWeights;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    /// Each value has one morph weight in its `x`, and a key has a value for each target.
    Weights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each key is an in-tangent, a value and an out-tangent.
    CubicSpline,
}

#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Not empty, and in order.
    pub times: Arc<[f32]>,
    pub values: Arc<[Vec4]>,
}

impl Channel {
    /// The values in a key, or in one of its tangents.
    fn lanes(&self) -> usize {
        self.values.len()
            / self.times.len()
            / if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    fn sample(&self, time: f32, lane: usize) -> Vec4 {
        let (is_spline, lanes) = (self.interpolation == Interpolation::CubicSpline, self.lanes());
        let value = |slot: usize| self.values[slot * lanes + lane];
        let key = |index: usize| value(if is_spline { index * 3 + 1 } else { index });
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() {
            return key(next.saturating_sub(1));
        }
        let (from, to) = (key(next - 1), key(next));
        let span = self.times[next] - self.times[next - 1];
        let t = (time - self.times[next - 1]) / span;
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.property == Property::Rotation => {
                unit_rotation(from).slerp(unit_rotation(to), t).into()
            }
            Interpolation::Linear => from.lerp(to, t),
            Interpolation::CubicSpline => {
                let (leaving, arriving) = (value(next * 3 - 1), value(next * 3));
                let tangents = (leaving * (1.0 - t) - arriving * t) * t * (1.0 - t) * span;
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + tangents
            }
        }
    }
}

pub(super) fn unit_rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

/// One of a model's animations.
#[derive(Clone, Debug)]
pub struct Clip {
    name: String,
    /// The first key's time. Exporters often leave it at frame 1, which would hitch a loop.
    start: f32,
    duration: f32,
    channels: Vec<Channel>,
}

impl Clip {
    pub(crate) fn new(name: String, channels: Vec<Channel>) -> Self {
        let ends = |channel: &Channel| [channel.times[0], channel.times[channel.times.len() - 1]];
        let times = || channels.iter().flat_map(ends);
        let start = times().reduce(f32::min).unwrap_or(0.0);
        let duration = times().fold(start, f32::max) - start;
        Self { name, start, duration, channels }
    }

    /// Its name in the file, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Seconds from its first key to its last.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    pub(super) fn apply(&self, time: f32, locals: &mut [Transform], weights: &mut MorphWeights) {
        for channel in &self.channels {
            let (value, local) = (channel.sample(self.start + time, 0), &mut locals[channel.node]);
            match channel.property {
                Property::Translation => local.translation = value.truncate(),
                Property::Rotation => local.rotation = unit_rotation(value),
                Property::Scale => local.scale = value.truncate(),
                Property::Weights => {
                    for (lane, weight) in (0..channel.lanes())
                        .zip(weights.get_mut(&channel.node).into_iter().flatten())
                    {
                        *weight = channel.sample(self.start + time, lane).x;
                    }
                }
            }
        }
    }
}

/// A moment of a clip, and its share in a blend.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipSample {
    /// An index into [`Model::clips`](crate::Model::clips).
    pub clip: usize,
    /// Seconds from the clip's first key. Outside its duration the nearer end holds.
    pub time: f32,
    /// Its weight, relative to the others'.
    pub weight: f32,
}

impl ClipSample {
    /// The clip of that index at `time` seconds, with `weight` in the blend.
    pub fn new(clip: usize, time: f32, weight: f32) -> Self {
        Self { clip, time, weight }
    }
}

/// Moves a looping clock on. The loop may have no length.
///
/// The clock is an `f64`, because far into a long clip an `f32` would round each step away.
pub(super) fn advance_loop(clock: &mut f64, seconds: f32, duration: f32) -> f32 {
    *clock = if duration > 0.0 { (*clock + f64::from(seconds)) % f64::from(duration) } else { 0.0 };
    *clock as f32
}
