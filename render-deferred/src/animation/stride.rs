//! Finding a model's feet, and how far a clip carries them.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::ClipSample;
use crate::Model;
use crate::error::{Error, Result, invalid};

/// Poses taken of each stride.
const SAMPLES: usize = 120;
/// The most strides that a clip is searched for.
const MAX_REPEATS: u32 = 32;
/// A foot's joint comes within this share of the model's height of the lowest joint.
const FOOT_HEIGHT: f32 = 0.1;
/// A foot is down while within this share of its lift from its lowest point.
const CONTACT_HEIGHT: f32 = 0.25;
/// On the spot, the feet end a clip within this share of their swing from where they began it.
const MAX_DRIFT: f32 = 0.5;

/// Each node's position through a clip.
pub(super) struct Cycle {
    clip: usize,
    frames: Vec<Vec<Vec3>>,
    /// At the last key, which in a loop is the first again.
    end: Vec<Vec3>,
}

/// One cycle of a walk or a run.
#[derive(Clone, Debug)]
pub(super) struct Stride {
    pub clip: usize,
    /// How many of them the clip holds.
    pub repeats: u32,
    pub duration: f32,
    /// Model units travelled in a cycle.
    pub length: f32,
    pub forward: Vec3,
    /// For each foot, the phase at which it lands.
    pub landings: Vec<f32>,
    /// For each foot, the phase in the middle of its time on the ground.
    pub stances: Vec<f32>,
}

impl Cycle {
    pub fn sample(model: &Model, clip: usize) -> Result<Self> {
        Self::sample_share(model, clip, 1.0)
    }

    /// Samples this share of the clip, from its start.
    fn sample_share(model: &Model, clip: usize, share: f32) -> Result<Self> {
        let frame = |index| {
            let time = model.clips()[clip].duration() * share * index as f32 / SAMPLES as f32;
            let pose = model.pose(&[ClipSample { clip, time, weight: 1.0 }])?;
            Ok(pose.matrices.iter().map(|matrix| matrix.w_axis.truncate()).collect())
        };
        let frames = (0..SAMPLES).map(frame).collect::<Result<_>>()?;
        Ok(Self { clip, frames, end: frame(SAMPLES)? })
    }

    fn path(&self, node: usize) -> crate::Bounds {
        crate::Bounds::around(self.frames.iter().map(|frame| frame[node]))
    }

    fn step(&self, node: usize, index: usize) -> Vec3 {
        (self.frames[(index + 1) % SAMPLES][node] - self.frames[index][node]).with_y(0.0)
    }

    /// The last joints of the limbs that reach the ground and swing along the way of travel.
    pub fn feet(&self, model: &Model) -> Vec<usize> {
        let mut nodes = model.joints();
        if nodes.is_empty() {
            nodes = (0..model.node_names().len()).collect();
        }
        let height = model.bounds().size().y;
        nodes.retain(|&node| self.path(node).size().xz().length() > 0.02 * height);
        let floor = nodes.iter().map(|&node| self.path(node).min.y).fold(f32::INFINITY, f32::min);
        nodes.retain(|&node| self.path(node).min.y < floor + FOOT_HEIGHT * height);
        let mut is_above_another = vec![false; model.node_names().len()];
        for &node in &nodes {
            for ancestor in model.skeleton.ancestors(node) {
                if std::mem::replace(&mut is_above_another[ancestor], true) {
                    break;
                }
            }
        }
        nodes.retain(|&node| !is_above_another[node]);
        // A low tail sways sideways, and less far.
        let swings = nodes.iter().map(|&node| self.path(node).size().with_y(0.0));
        let longest = swings.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
        nodes.retain(|&node| self.path(node).size().dot(longest) > 0.5 * longest.length_squared());
        nodes
    }

    /// The clip's first stride.
    pub fn stride(&self, model: &Model, feet: &[usize]) -> Result<Stride> {
        let drift: Vec3 = feet.iter().map(|&foot| self.end[foot] - self.frames[0][foot]).sum();
        let swing: f32 = feet.iter().map(|&foot| self.path(foot).size().xz().length()).sum();
        if drift.xz().length() > MAX_DRIFT * swing {
            return Err(self.fault(model, "carries its feet away; it must walk on the spot"));
        }
        match self.repeats(feet) {
            1 => self.measure(model, feet, 1),
            repeats => Self::sample_share(model, self.clip, 1.0 / repeats as f32)?
                .measure(model, feet, repeats),
        }
    }

    /// How often the feet swing back and forth: the strongest harmonic of their level motion.
    fn repeats(&self, feet: &[usize]) -> u32 {
        let power = |harmonic: u32| {
            let of_foot = |&foot: &usize| {
                let (mut even, mut odd) = (Vec2::ZERO, Vec2::ZERO);
                for (index, frame) in (0..).zip(&self.frames) {
                    let (sin, cos) = (TAU * (harmonic * index) as f32 / SAMPLES as f32).sin_cos();
                    even += frame[foot].xz() * cos;
                    odd += frame[foot].xz() * sin;
                }
                even.length_squared() + odd.length_squared()
            };
            (feet.iter().map(of_foot).sum::<f32>(), harmonic)
        };
        (1..=MAX_REPEATS).map(power).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(1, |best| best.1)
    }

    fn fault(&self, model: &Model, problem: &str) -> Error {
        invalid(format!("clip {} ({:?})", self.clip, model.clips()[self.clip].name()), problem)
    }

    /// The ground's speed is the median of the feet's while they are down and moving back.
    fn measure(&self, model: &Model, feet: &[usize], repeats: u32) -> Result<Stride> {
        let is_low = |foot: usize, index: usize, path: &crate::Bounds| {
            self.frames[index][foot].y <= path.min.y + CONTACT_HEIGHT * path.size().y
        };
        let low_frames = |&foot: &usize| {
            let path = self.path(foot);
            (0..SAMPLES).filter(|&index| is_low(foot, index, &path)).collect::<Vec<_>>()
        };
        let mut contacts: Vec<_> = feet.iter().map(low_frames).collect();
        let steps = |contacts: &[Vec<usize>]| -> Vec<Vec3> {
            let each = feet.iter().zip(contacts);
            each.flat_map(|(&foot, down)| down.iter().map(move |&i| self.step(foot, i))).collect()
        };
        let forward = -steps(&contacts).into_iter().sum::<Vec3>().normalize_or_zero();
        for (&foot, down) in feet.iter().zip(&mut contacts) {
            down.retain(|&index| self.step(foot, index).dot(forward) < 0.0);
        }
        let mut speeds: Vec<_> = steps(&contacts).iter().map(|step| -step.dot(forward)).collect();
        speeds.sort_by(f32::total_cmp);
        let length = speeds.get(speeds.len() / 2).map_or(0.0, |step| step * SAMPLES as f32);
        if length <= 0.01 * model.bounds().size().y {
            let problem = "has no foot that moves back along the ground; it must walk on the spot";
            return Err(self.fault(model, problem));
        }
        let middle =
            |down: &Vec<usize>| mean_phase(down.iter().map(|&i| i as f32 / SAMPLES as f32));
        let stances: Vec<_> = contacts.iter().map(middle).collect();
        let landing =
            |(down, middle): (&Vec<_>, &f32)| middle - 0.5 * down.len() as f32 / SAMPLES as f32;
        let landings = contacts.iter().zip(&stances).map(landing).collect();
        Ok(Stride {
            clip: self.clip,
            repeats,
            duration: model.clips()[self.clip].duration() / repeats as f32,
            length,
            forward,
            landings,
            stances,
        })
    }
}

/// The mean of points on a circle of circumference 1.
pub(super) fn mean_phase(phases: impl Iterator<Item = f32>) -> f32 {
    let sum: Vec2 = phases.map(|phase| Vec2::from_angle(phase * TAU)).sum();
    sum.y.atan2(sum.x) / TAU
}
