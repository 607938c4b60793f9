//! A glTF scene's lights and cameras.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Mat4, Vec3};

use super::document::File;
use super::extensions::LIGHTS;
use super::schema::{self, LightKind, Node, NodeLight};
use super::{Loaded, Model, malformed};
use crate::{Camera, Error, Light, Pose, SkyLight};

/// glTF's lights are in lux and candela. At this rate a sun of strength 10 in Blender is the renderer's sun.
const LUX_A_UNIT: f32 = 683.0;
/// A light without a range ends where it gives this much, a hundredth of moonlight.
const FAINTEST: f32 = 0.0015;

/// Each at the origin of its node, looking down -Z.
#[derive(Clone, Debug, Default)]
pub(super) struct Fixtures {
    lights: Vec<(usize, Light)>,
    suns: Vec<(usize, Vec3)>,
    cameras: Vec<(usize, Camera)>,
}

impl Fixtures {
    pub fn read(file: &File, shown: &[(usize, &Node)]) -> Loaded<Self> {
        let (mut fixtures, mut listed) = (Self::default(), None);
        for &(index, node) in shown {
            let part = &format!("node {index}");
            if let Some(camera) = node.camera {
                fixtures.cameras.push((index, read_camera(file.get(camera, part)?, part)?));
            }
            let Some(NodeLight { light }) = node.extensions.get(LIGHTS, part)? else { continue };
            if listed.is_none() {
                listed = file.root.extensions.get::<schema::Lights>(LIGHTS, "the file")?;
            }
            let source = listed.as_ref().and_then(|it| it.lights.get(light.get()));
            fixtures.add_light(
                index,
                source.ok_or_else(|| malformed(part, "it names a missing light"))?,
            );
        }
        Ok(fixtures)
    }

    pub fn is_empty(&self) -> bool {
        self.lights.is_empty() && self.suns.is_empty() && self.cameras.is_empty()
    }

    /// Numbers past what the renderer takes are brought within it.
    fn add_light(&mut self, node: usize, source: &schema::Light) {
        let color = source.color.map_or(Vec3::ONE, Vec3::from).clamp(Vec3::ZERO, Vec3::ONE);
        let intensity = color * (source.intensity.unwrap_or(1.0) / LUX_A_UNIT).clamp(0.0, 1e12);
        let range = source
            .range
            .filter(|&range| range > 0.0)
            .unwrap_or((intensity.max_element() / FAINTEST).sqrt());
        let light = Light::point(Vec3::ZERO, intensity, range.clamp(1e-4, 1e7));
        let outer = source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(0.0, FRAC_PI_2);
        match source.kind {
            LightKind::Directional => {
                self.suns.push((node, intensity / (intensity.max_element() / 1000.0).max(1.0)))
            }
            LightKind::Point => self.lights.push((node, light)),
            LightKind::Spot => self.lights.push((
                node,
                light.spot(Vec3::NEG_Z, source.spot.inner_cone_angle.clamp(0.0, outer), outer),
            )),
        }
    }
}

fn read_camera(source: &schema::Camera, part: &str) -> Loaded<Camera> {
    let lens = |near: f32| Camera { near: near.clamp(1e-6, 1e6), ..Camera::default() };
    match (&source.perspective, &source.orthographic) {
        (Some(it), _) => Ok(Camera { fov_y: it.yfov.clamp(0.001, 3.1), ..lens(it.znear) }),
        (_, Some(it)) => Ok(lens(it.znear).orthographic(2.0 * it.ymag.abs(), it.zfar)),
        _ => Err(malformed(part, "its camera has no projection")),
    }
}

impl Model {
    /// Its point and spot lights, for a copy in this pose and place. 683 candela are an intensity of 1. They cast no shadows.
    pub fn lights(&self, pose: &Pose, transform: Mat4) -> Result<Vec<Light>, Error> {
        self.placed(&self.fixtures.lights, pose, transform, |light, at| Light {
            position: at.position,
            direction: at.rotation * Vec3::NEG_Z,
            ..light
        })
    }

    /// Its directional lights, of which one can be the [`sun`](crate::Environment::sun). 683 lux are an illuminance of 1.
    pub fn suns(&self, pose: &Pose, transform: Mat4) -> Result<Vec<SkyLight>, Error> {
        let usual = crate::Environment::default().sun;
        self.placed(&self.fixtures.suns, pose, transform, |illuminance, at| SkyLight {
            direction: at.rotation * Vec3::Z,
            illuminance,
            ..usual
        })
    }

    /// Its cameras, in the order of their nodes. The picture's shape decides their width, and a perspective one has no far plane.
    pub fn cameras(&self, pose: &Pose, transform: Mat4) -> Result<Vec<Camera>, Error> {
        self.placed(&self.fixtures.cameras, pose, transform, |lens, at| Camera {
            position: at.position,
            rotation: at.rotation,
            ..lens
        })
    }

    /// `place` gets each node's position and rotation, without its scale, as a camera.
    fn placed<T: Copy, U>(
        &self,
        fixtures: &[(usize, T)],
        pose: &Pose,
        transform: Mat4,
        place: impl Fn(T, Camera) -> U,
    ) -> Result<Vec<U>, Error> {
        pose.check_node_count(self.skeleton.rest.len())?;
        let one = |&(node, fixture): &(usize, T)| {
            let Mat4 { y_axis, z_axis, w_axis, .. } = transform * pose.matrices[node];
            let turned = Camera::looking_at(Vec3::ZERO, -z_axis.truncate(), y_axis.truncate());
            place(fixture, Camera { position: w_axis.truncate(), ..turned })
        };
        Ok(fixtures.iter().map(one).collect())
    }
}
