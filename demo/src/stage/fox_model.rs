//! The fox as it is drawn: any skinned glTF, scaled to fit, leaning with the ground.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{Mat3, Mat4, Quat, Vec3};
use physics_bridge::CharacterState;
use render_deferred::{Assets, ClipSample, Draw, Gait, Model, ModelMeshes, Pose};

use crate::world::{Ball, Fox};

/// The box that a model is scaled into: nose to tail, and paws to ears, in metres.
const LENGTH: f32 = 1.72;
const HEIGHT: f32 = 0.9;

pub struct FoxModel {
    model: Model,
    meshes: ModelMeshes,
    gait: Gait,
    pose: Pose,
    /// Puts the model's paws around the origin, in metres, facing +Z.
    fit: Mat4,
    up: Vec3,
    transform: Mat4,
    /// How far ahead of the feet the physics sphere has to sit.
    pub nose: f32,
}

impl FoxModel {
    pub fn load(assets: &Assets, file: Option<&Path>) -> Result<Self> {
        match file {
            Some(file) => Self::new(assets, Model::load(file)?)
                .with_context(|| format!("--fox {}", file.display())),
            None => Self::new(assets, Model::from_bytes(include_bytes!("../../assets/fox.glb"))?),
        }
    }

    fn new(assets: &Assets, model: Model) -> Result<Self> {
        let names = || model.clips().iter().map(|clip| clip.name()).collect::<Vec<_>>();
        let idle = model.find_clip("idle").or_else(|| model.find_clip("survey"));
        let idle =
            idle.with_context(|| format!("no clip is named idle or survey; it has {:?}", names()))?;
        let moving: Vec<_> =
            ["walk", "run"].into_iter().filter_map(|name| model.find_clip(name)).collect();
        ensure!(!moving.is_empty(), "no clip is named walk or run; it has {:?}", names());

        let bounds = model.bounds();
        let size = bounds.max - bounds.min;
        let scale = (LENGTH / size.x.max(size.z)).min(HEIGHT / size.y);
        let gait = Gait::new(&model, idle, &moving, scale)?;
        let pose = model.pose(&gait.samples())?;
        let paws = gait.feet().iter().filter_map(|&foot| pose.position(foot)).sum::<Vec3>();
        let floor = model.posed_vertices(&pose)?.iter().fold(f32::INFINITY, |low, v| low.min(v.y));
        let middle = (paws / gait.feet().len().max(1) as f32).with_y(floor);
        let forward = gait.forward();
        let turn = Quat::from_rotation_y(-forward.x.atan2(forward.z));
        let fit = Mat4::from_scale_rotation_translation(Vec3::splat(scale), turn, Vec3::ZERO)
            * Mat4::from_translation(-middle);

        let pushing = model.pose(&[ClipSample::new(moving[0], 0.0, 1.0)])?;
        let nose = sphere_offset(
            model.posed_vertices(&pushing)?.into_iter().map(|v| fit.transform_point3(v)),
        );
        let meshes = assets.model_with(&model, |material| material.wetness = 0.2)?;
        Ok(Self { model, meshes, gait, pose, fit, up: Vec3::Y, transform: fit, nose })
    }

    /// Poses the model, and returns where its paws have just landed.
    pub fn animate(&mut self, fox: &CharacterState, dt: f32) -> Result<Vec<Vec3>> {
        self.up = self.up.lerp(fox.ground_normal, 1.0 - (-12.0 * dt).exp()).normalize_or(Vec3::Y);
        let left = self.up.cross(fox.facing).normalize_or(Vec3::X);
        let forward = left.cross(self.up);
        let lean = Mat3::from_cols(left, self.up, forward);
        self.transform = Mat4::from_translation(fox.feet) * Mat4::from_mat3(lean) * self.fit;
        // On a slope the paws cover more ground than the map shows.
        let speed = fox.speed / forward.with_y(0.0).length().max(0.5);
        self.gait.advance(speed, dt)?;
        self.pose = self.model.pose(&self.gait.samples())?;
        let landed = self.gait.footfalls().iter().filter(|_| fox.grounded);
        let landed = landed.filter_map(|&paw| self.pose.position(paw));
        Ok(landed.map(|paw| self.transform.transform_point3(paw)).collect())
    }

    pub fn append(&self, motion: u64, draws: &mut Vec<Draw>) -> Result<()> {
        draws.extend(self.meshes.draws(&self.pose, self.transform, Some(motion))?);
        Ok(())
    }
}

/// The least forward offset at which the sphere meets the ball before any vertex enters it.
fn sphere_offset(vertices: impl Iterator<Item = Vec3>) -> f32 {
    // Two spheres that touch on level ground stand this far apart.
    let apart = 2.0 * (Ball::RADIUS * Fox::RADIUS).sqrt();
    let bulge =
        |v: Vec3| (Ball::RADIUS.powi(2) - (Ball::RADIUS - v.y).powi(2) - v.x * v.x).max(0.0).sqrt();
    vertices.map(|v| v.z + bulge(v) - apart).fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nose_just_touches_the_ball_when_the_sphere_does() {
        let nose = Vec3::new(0.0, 0.6, 0.7);
        let offset = sphere_offset([nose, Vec3::new(0.1, 0.0, 0.9)].into_iter());
        let sphere = Vec3::new(0.0, Fox::RADIUS, offset);
        let ball = Vec3::new(0.0, Ball::RADIUS, 0.7 + 1.2);
        assert!((ball.distance(nose) - Ball::RADIUS).abs() < 1e-5);
        assert!((ball.distance(sphere) - Ball::RADIUS - Fox::RADIUS).abs() < 1e-5);
    }
}
