//! The shadow maps of point and spot lights. Each is kept until its light or its casters change.

use bytemuck::{Zeroable, bytes_of};
use glam::{Mat3, Mat4, UVec2, Vec3, Vec4};

use super::culling::Detail;
use super::draws::hash;
use super::pass::{Contents, Pass};
use crate::gpu::{self, Context, Image, shared_struct};
use crate::settings::MAX_LIGHT_MAPS;
use crate::{FrameInfo, Light, Settings, Targets};

/// Radians from its direction, past which a spot light needs a whole cube.
const WIDEST_SPOT: f32 = 1.05;
/// Texels that a map has to spare on each side, for the filter.
const BORDER: f32 = 4.0;
/// The near plane's distance over the light's range.
const NEAR: f32 = 0.001;
/// In the order in which `local_lights.wgsl` counts a cube's faces.
const FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

shared_struct! {
    struct LightViews {
        /// To clip space.
        from_relative: [Mat4; MAX_LIGHT_MAPS],
    }
}

/// The maps that one light has.
#[derive(Clone, Copy, Default)]
pub(crate) struct LightMaps {
    pub first: u32,
    pub count: u32,
    /// A texel's side for each metre from the light.
    pub texel: f32,
}

struct Face {
    light: Vec3,
    clip_from_relative: Mat4,
    /// Of its place in the world.
    fingerprint: u64,
}

pub(crate) struct LightShadows {
    pub maps: wgpu::TextureView,
    pub uniform: wgpu::Buffer,
    /// Each map, and the fingerprint of what it holds. Empty until a light needs one.
    layers: Vec<(wgpu::TextureView, Option<u64>)>,
    faces: Vec<Face>,
}

impl LightShadows {
    pub fn new(device: &wgpu::Device) -> Self {
        let uniform = gpu::uniform_buffer::<LightViews>(device, "light views");
        Self { maps: array(device, 1, 2), uniform, layers: Vec::new(), faces: Vec::new() }
    }

    pub fn forget(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.1 = None);
    }

    /// Gives maps to the nearest lights that want some. Also returns how many went without.
    pub fn assign(
        &mut self,
        context: &mut Context,
        lights: &[&Light],
        info: &FrameInfo,
        settings: &Settings,
    ) -> (Vec<LightMaps>, u32) {
        let mut wanting: Vec<_> = (0..lights.len()).filter(|&at| lights[at].casts_shadow).collect();
        let distance = |at: usize| lights[at].position.distance(info.camera_position);
        wanting.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let (mut maps, mut free, mut dropped) =
            (vec![LightMaps::default(); lights.len()], settings.light_shadow_maps, 0);
        for at in wanting {
            let count = if lights[at].outer_angle <= WIDEST_SPOT { 1 } else { 6 };
            match free.checked_sub(count) {
                Some(left) => (maps[at].count, free) = (count, left),
                None => dropped += 1,
            }
        }
        // In the scene's order, so that a light keeps its maps while the camera moves.
        self.faces.clear();
        let side = settings.light_shadow_resolution as f32;
        for (light, maps) in lights.iter().zip(&mut maps).filter(|(_, maps)| maps.count > 0) {
            let (ways, spread) = match maps.count {
                1 => (&[light.direction.normalize()][..], light.outer_angle.tan().max(0.01)),
                _ => (&FACES[..], 1.0),
            };
            let spread = spread * side / (side - 2.0 * BORDER);
            (maps.first, maps.texel) = (self.faces.len() as u32, 2.0 * spread / side);
            self.faces.extend(
                ways.iter().map(|&way| Face::new(light, way, spread, info.camera_position)),
            );
        }
        if self.faces.len() > self.layers.len() {
            let count =
                (self.faces.len() as u32).next_power_of_two().min(settings.light_shadow_maps);
            self.maps = array(&context.device, settings.light_shadow_resolution, count.max(2));
            self.layers =
                (0..count).map(|layer| (gpu::layer_view(&self.maps, layer), None)).collect();
        }
        if !self.faces.is_empty() {
            let mut views = LightViews::zeroed();
            views
                .from_relative
                .iter_mut()
                .zip(&self.faces)
                .for_each(|(view, face)| *view = face.clip_from_relative);
            context.uploads.write(&self.uniform, bytes_of(&views));
        }
        (maps, dropped)
    }

    /// The passes of the maps that are out of date.
    pub(super) fn plan<'a>(
        &mut self,
        contents: Contents<'a>,
        settings: &Settings,
    ) -> Vec<Pass<'a>> {
        let outdated = |(face, (map, held)): (&Face, &mut (wgpu::TextureView, Option<u64>))| {
            let pass = contents.casters(
                map,
                face.clip_from_relative,
                face.light.extend(1.0),
                Detail::by_distance(settings),
                0.0,
            );
            let now = Some(face.fingerprint.wrapping_add(pass.fingerprint(contents.wind_phase)));
            (std::mem::replace(held, now) != now).then_some(pass)
        };
        self.faces.iter().zip(&mut self.layers).filter_map(outdated).collect()
    }
}

impl Face {
    /// `spread` is the tangent of half its field of view. Depth is reversed, and ends at the light's range.
    fn new(light: &Light, way: Vec3, spread: f32, camera: Vec3) -> Self {
        let (right, up) = (-way).any_orthonormal_pair();
        let view = Mat4::from_mat3(Mat3::from_cols(right, up, -way).transpose());
        let slope = NEAR / (1.0 - NEAR);
        let projection = Mat4::from_cols(
            Vec4::X / spread,
            Vec4::Y / spread,
            Vec4::Z * slope - Vec4::W,
            Vec4::Z * slope * light.range,
        );
        let numbers =
            [light.position, way, Vec3::new(spread, light.range, 0.0)].map(|it| it.to_array());
        Self {
            light: light.position - camera,
            clip_from_relative: projection * view * Mat4::from_translation(camera - light.position),
            fingerprint: hash(numbers.as_flattened().iter().map(|it| it.to_bits().into())),
        }
    }
}

fn array(device: &wgpu::Device, side: u32, layers: u32) -> wgpu::TextureView {
    Image::new("light shadow maps", Targets::DEPTH_FORMAT, UVec2::splat(side))
        .layers(layers)
        .attachment()
        .create(device)
}
