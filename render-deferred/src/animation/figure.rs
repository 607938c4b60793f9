//! A walking model, scaled to a size and leaning with the ground.

use glam::{Mat3, Mat4, Quat, Vec2, Vec3};

use super::rig::{self, Motion};
use super::{Gait, Pose, Rig};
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
    /// A world point that its [`Rig`]'s neck turns towards. Default: none.
    pub gaze: Option<Vec3>,
    /// Upwards, in m/s, for its rig's loose parts. Default: 0.
    pub climb: f32,
}

impl Footing {
    /// Upright.
    pub fn new(feet: Vec3, facing: Vec3, speed: f32) -> Self {
        Self { feet, facing, speed, ground_normal: Vec3::Y, gaze: None, climb: 0.0 }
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
    rig: Rig,
    motion: Motion,
    /// The level facing and the speed of the last advance.
    last: Option<(Vec3, f32)>,
    /// In metres.
    height: f32,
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
        Ok(Self {
            model,
            gait,
            pose,
            fit,
            up: Vec3::Y,
            transform: fit,
            rig: Rig::default(),
            motion: Motion::default(),
            last: None,
            height: size.y * scale,
        })
    }

    /// Gives it a neck and loose parts.
    pub fn set_rig(&mut self, rig: Rig) -> Result<(), Error> {
        let count = self.model.node_names().len();
        ensure(
            rig.neck.iter().chain(&rig.loose).all(|&joint| joint < count),
            "rig",
            "names a node that the model lacks",
        )?;
        self.rig = rig;
        Ok(())
    }

    /// Moves on by `seconds`.
    pub fn advance(&mut self, footing: &Footing, seconds: f32) -> Result<(), Error> {
        ensure(footing.feet.is_finite(), "footing.feet", "must be finite")?;
        direction("footing.facing", footing.facing)?;
        direction("footing.ground_normal", footing.ground_normal)?;
        ensure(footing.gaze.is_none_or(Vec3::is_finite), "footing.gaze", "must be finite")?;
        ensure(footing.climb.is_finite(), "footing.climb", "must be finite")?;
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
        self.move_rig(footing, seconds);
        Ok(())
    }

    fn move_rig(&mut self, footing: &Footing, seconds: f32) {
        let facing = footing.facing.with_y(0.0).normalize_or(Vec3::Z);
        let (faced, went) =
            self.last.replace((facing, footing.speed)).unwrap_or((facing, footing.speed));
        let change =
            Vec2::new(faced.cross(facing).y.atan2(faced.dot(facing)), footing.speed - went)
                / seconds.max(1e-4);
        // Radians for each radian a second of turn, each m/s² of gain, and each m/s of climb.
        let pull = Vec2::new(-0.05 * change.x, 0.006 * change.y + 0.06 * footing.climb);
        let to_figure = self.fit * self.transform.inverse();
        let head = self.rig.neck.last().and_then(|&head| self.pose.position(head));
        let seen = footing
            .gaze
            .zip(head)
            .map(|(gaze, head)| to_figure.transform_point3(gaze) - self.fit.transform_point3(head));
        self.motion.advance(seen, pull, seconds);
        let axes = self.fit.to_scale_rotation_translation().1.inverse();
        self.motion.apply(&self.rig, &self.model.skeleton, axes, &mut self.pose);
    }

    /// After [`Self::advance`], bends its legs so that each foot is as far above the ground as its clips have it above a
    /// level floor. The body sinks for a foot that has to reach down. `ground` gives the world height under a point.
    /// No foot moves by more than a fifth of the figure's height.
    pub fn plant_feet(&mut self, ground: impl Fn(Vec3) -> Option<f32>) {
        let floor = (self.transform * self.fit.inverse()).w_axis.truncate();
        let rise = |&foot: &usize| {
            let place =
                self.transform.transform_point3(self.pose.position(foot).unwrap_or_default());
            let under = place - self.up * (place - floor).dot(self.up);
            let rise = ground(under).filter(|y| y.is_finite()).map_or(0.0, |y| y - under.y);
            rise.clamp(-0.2 * self.height, 0.2 * self.height)
        };
        let rises: Vec<_> = self.gait.feet().iter().map(rise).collect();
        let sink = rises.iter().copied().fold(0.0, f32::min);
        self.transform.w_axis.y += sink;
        let upwards = self.transform.inverse().transform_vector3(Vec3::Y);
        for (&foot, rise) in
            self.gait.feet().iter().zip(rises).filter(|(_, rise)| rise - sink > 1e-3 * self.height)
        {
            rig::reach(
                &self.model.skeleton,
                &mut self.pose,
                foot,
                self.gait.feet(),
                upwards * (rise - sink),
            );
        }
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
