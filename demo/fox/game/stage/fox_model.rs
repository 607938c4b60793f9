//! The fox as it is drawn: any skinned glTF.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use demo::Land;
use glam::{Mat4, Vec3, vec3};
use physics_bridge::CharacterState;
use render_deferred::{
    Assets, ClipSample, Draw, Figure, Footing, Fur, MaterialData, Model, ModelMeshes, Rig,
};

use super::super::world::{Ball, Fox};

/// The box that a model is scaled into: nose to tail, and paws to ears, in metres.
const LENGTH: f32 = 1.72;
const HEIGHT: f32 = 0.9;
/// The fox looks at the ball within this many metres.
const NOTICE: f32 = 60.0;
/// Metres that it keeps between its skin and the ball, for its fur.
const COAT: f32 = 0.012;

pub struct FoxModel {
    figure: Figure,
    /// Bare and then, if it is the built-in one, with a dry coat and a wet one.
    meshes: Vec<ModelMeshes>,
    pub has_fur: bool,
    /// What moves it out of the ball, and down into water.
    shift: Vec3,
    /// How far ahead of the feet the physics sphere has to sit.
    pub nose: f32,
}

impl FoxModel {
    /// A file that comes with its content is not read.
    pub fn load(assets: &Assets, file: Option<(&Path, Option<&[u8]>)>) -> Result<Self> {
        match file {
            Some((_, Some(content))) => {
                Self::new(assets, Model::from_bytes(content).context("--fox")?, false)
                    .context("--fox")
            }
            Some((file, None)) => Self::new(assets, Model::load(file)?, false)
                .with_context(|| format!("--fox {}", file.display())),
            None => Self::new(
                assets,
                Model::from_bytes(include_bytes!("../../../assets/fox.glb"))?,
                true,
            ),
        }
    }

    fn new(assets: &Assets, model: Model, is_built_in: bool) -> Result<Self> {
        let names = || model.clips().iter().map(|clip| clip.name()).collect::<Vec<_>>();
        let idle = model.find_clip("idle").or_else(|| model.find_clip("survey"));
        let idle =
            idle.with_context(|| format!("no clip is named idle or survey; it has {:?}", names()))?;
        let moving: Vec<_> =
            ["walk", "run"].into_iter().filter_map(|name| model.find_clip(name)).collect();
        ensure!(!moving.is_empty(), "no clip is named walk or run; it has {:?}", names());

        let bare = assets.model_with(&model, if is_built_in { dress } else { dampen })?;
        let coats = if is_built_in {
            vec![coat(assets, &model, false)?, coat(assets, &model, true)?]
        } else {
            Vec::new()
        };
        let rig = rig(&model);
        let pushing =
            model.posed_vertices(&model.pose(&[ClipSample::new(moving[0], 0.0, 1.0)])?)?;
        let mut figure = Figure::new(model, idle, &moving, LENGTH, HEIGHT)?;
        figure.set_rig(rig)?;
        let nose = sphere_offset(pushing.into_iter().map(|v| figure.fit().transform_point3(v)));
        Ok(Self {
            figure,
            meshes: [vec![bare], coats].concat(),
            has_fur: true,
            shift: Vec3::ZERO,
            nose,
        })
    }

    /// Poses the model, and returns where its paws have just landed.
    pub fn animate(
        &mut self,
        fox: &CharacterState,
        land: &Land,
        ball: Vec3,
        dt: f32,
    ) -> Result<Vec<Vec3>> {
        let mut footing = Footing::new(fox.feet, fox.facing, fox.speed);
        footing.ground_normal = fox.ground_normal;
        footing.gaze = (ball.distance(fox.feet) < NOTICE).then_some(ball);
        footing.climb = if fox.grounded { 0.0 } else { fox.velocity.y };
        self.figure.advance(&footing, dt)?;
        if fox.grounded {
            self.figure.plant_feet(|point| land.ground_under(point));
        }
        self.shift =
            self.out_of(ball, fox.feet)? - Vec3::Y * land.water_depth(fox.feet).min(Fox::WADING);
        Ok(self.figure.footfalls().filter(|_| fox.grounded).collect())
    }

    /// Physics knows the fox only as a sphere, past which its ears, flanks and tail can reach into the ball.
    fn out_of(&self, ball: Vec3, feet: Vec3) -> Result<Vec3> {
        if ball.distance(feet) > Ball::RADIUS + LENGTH {
            return Ok(Vec3::ZERO);
        }
        let away = (feet - ball).with_y(0.0).normalize_or(Vec3::X);
        let depth = |vertex: Vec3| {
            let offset = self.figure.transform().transform_point3(vertex) - ball;
            let chord = (Ball::RADIUS + COAT).powi(2)
                - offset.reject_from_normalized(away).length_squared();
            if offset.length() < Ball::RADIUS + COAT {
                chord.max(0.0).sqrt() - offset.dot(away)
            } else {
                0.0
            }
        };
        Ok(away
            * self
                .figure
                .model()
                .posed_vertices(self.figure.pose())?
                .into_iter()
                .map(depth)
                .fold(0.0, f32::max))
    }

    pub fn append(&self, motion: u64, is_wet: bool, draws: &mut Vec<Draw>) -> Result<()> {
        let coat = self.meshes.get(1 + usize::from(is_wet)).filter(|_| self.has_fur);
        draws.extend(coat.unwrap_or(&self.meshes[0]).draws(
            self.figure.pose(),
            Mat4::from_translation(self.shift) * self.figure.transform(),
            Some(motion),
        )?);
        Ok(())
    }
}

fn dampen(material: &mut MaterialData) {
    material.wetness = 0.2;
}

/// The built-in model's two materials: its coat, and its glossy eyes and nose.
fn dress(material: &mut MaterialData) {
    if material.roughness > 0.5 {
        (material.double_sided, material.translucency) = (true, 0.38);
        (material.roughness, material.wetness) = (0.85, 1.0);
    }
}

/// Rain gathers fur into fewer, broader locks, which hang down and are darker.
fn coat(assets: &Assets, model: &Model, is_wet: bool) -> Result<ModelMeshes> {
    let (mut model, mut fur) =
        (model.clone(), if is_wet { Fur::new(9000, 0.085) } else { Fur::new(26_000, 0.072) });
    (fur.width, fur.comb) =
        if is_wet { (0.017, vec3(0.0, -2.6, -1.7)) } else { (0.0085, vec3(0.0, -0.8, -2.2)) };
    model.grow_fur(&fur)?;
    Ok(assets.model_with(&model, |material| {
        dress(material);
        if is_wet && material.translucency > 0.0 {
            (material.base_color, material.roughness) = (vec3(0.62, 0.64, 0.66).extend(1.0), 0.38);
        }
    })?)
}

/// By the names of the joints, as most models have them.
fn rig(model: &Model) -> Rig {
    let named = |words: &[&str]| {
        let has_word = |name: &String| {
            let name = name.to_lowercase();
            name.split(|it: char| !it.is_alphabetic()).any(|part| words.contains(&part))
        };
        (0..)
            .zip(model.node_names())
            .filter(|(_, name)| has_word(name))
            .map(|it| it.0)
            .collect::<Vec<_>>()
    };
    Rig::new([named(&["neck"]), named(&["head"])].concat(), named(&["tail", "ear"]))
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
