//! A walking model, scaled to a size and leaning with the ground.

use glam::{Mat3, Mat4, Quat, Vec3};

use super::{Gait, Pose};
use crate::error::{direction, ensure, within};
use crate::{Error, Model};

/// The rate, a second, at which a figure's up follows the ground's normal.
const LEANING: f32 = 12.0;

/// Where a [`Figure`] stands, and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Footing {
    /// The point on the ground between its feet.
    pub feet: Vec3,
    /// The level direction in which it looks.
    pub facing: Vec3,
    /// Across the map, in m/s.
    pub speed: f32,
    /// What it leans to. Default: +Y, which keeps it upright.
    pub ground_normal: Vec3,
}

impl Footing {
    /// Upright.
    pub fn new(feet: Vec3, facing: Vec3, speed: f32) -> Self {
        Self { feet, facing, speed, ground_normal: Vec3::Y }
    }
}

/// Any skinned, Y-up model as a character, whatever its units, origin and forward axis.
///
/// Draw it with [`ModelMeshes::draws`](crate::ModelMeshes::draws), from its [`Self::pose`] and
/// [`Self::transform`].
#[derive(Clone, Debug)]
pub struct Figure {
    model: Model,
    gait: Gait,
    pose: Pose,
    fit: Mat4,
    up: Vec3,
    transform: Mat4,
}

impl Figure {
    /// Scales a model until its longer level side is `length` metres or it is `height` tall, whichever
    /// comes first. `idle` and `moving` are the clips of its [`Gait`].
    pub fn new(
        model: Model,
        idle: usize,
        moving: &[usize],
        length: f32,
        height: f32,
    ) -> Result<Self, Error> {
        within("length", length, 1e-3, 1e6)?;
        within("height", height, 1e-3, 1e6)?;
        let size = model.bounds().max - model.bounds().min;
        let scale = (length / size.x.max(size.z)).min(height / size.y);
        ensure(scale.is_finite() && scale > 0.0, "model", "must have a size")?;
        let gait = Gait::new(&model, idle, moving, scale)?;
        let pose = model.pose(&gait.samples())?;
        let feet = gait.feet().iter().filter_map(|&foot| pose.position(foot)).sum::<Vec3>();
        let floor = model.posed_vertices(&pose)?.iter().fold(f32::INFINITY, |low, v| low.min(v.y));
        let middle = (feet / gait.feet().len().max(1) as f32).with_y(floor);
        let turn = Quat::from_rotation_y(-gait.forward().x.atan2(gait.forward().z));
        let fit = Mat4::from_scale_rotation_translation(Vec3::splat(scale), turn, Vec3::ZERO)
            * Mat4::from_translation(-middle);
        Ok(Self { model, gait, pose, fit, up: Vec3::Y, transform: fit })
    }

    /// Moves on by `seconds`.
    pub fn advance(&mut self, footing: &Footing, seconds: f32) -> Result<(), Error> {
        ensure(footing.feet.is_finite(), "footing.feet", "must be finite")?;
        direction("footing.facing", footing.facing)?;
        direction("footing.ground_normal", footing.ground_normal)?;
        let leaning = 1.0 - (-LEANING * seconds).exp();
        let up = self.up.lerp(footing.ground_normal.normalize(), leaning).normalize_or(Vec3::Y);
        let left = up.cross(footing.facing).normalize_or(Vec3::X);
        let forward = left.cross(up);
        // On a slope the feet cover more ground than the map shows.
        self.gait.advance(footing.speed / forward.with_y(0.0).length().max(0.5), seconds)?;
        self.pose = self.model.pose(&self.gait.samples())?;
        self.up = up;
        let lean = Mat4::from_mat3(Mat3::from_cols(left, up, forward));
        self.transform = Mat4::from_translation(footing.feet) * lean * self.fit;
        Ok(())
    }

    /// The model that it was made from.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The present pose.
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// From the model's space to metres, with its feet around the origin, facing +Z.
    pub fn fit(&self) -> Mat4 {
        self.fit
    }

    /// From the model's space to the world.
    pub fn transform(&self) -> Mat4 {
        self.transform
    }

    /// The world positions of the feet that landed during the last [`Self::advance`].
    pub fn footfalls(&self) -> impl Iterator<Item = Vec3> {
        let feet = self.gait.footfalls().iter().filter_map(|&foot| self.pose.position(foot));
        feet.map(|foot| self.transform.transform_point3(foot))
    }
}
