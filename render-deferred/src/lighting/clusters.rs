//! Sorting point and spot lights into a grid of view-space cells.

use glam::{UVec3, Vec3};

use crate::bounds::Frustum;
use crate::geometry::LightMaps;
use crate::gpu::{self, Context, Shader, bindings, shared_struct};
use crate::{Bounds, FrameInfo, Light, Scene};

pub(super) const GRID: &str = include_str!("cluster_grid.wgsl");
pub(super) static SHADER: Shader =
    Shader { label: "light clusters", files: &[GRID, include_str!("clusters.wgsl")] };

/// As in `cluster_grid.wgsl`.
const CELLS: UVec3 = UVec3::new(16, 8, 24);
const MAX_LIGHTS: usize = 1024;

shared_struct! {
    struct PackedLight {
        /// From the camera.
        position: Vec3,
        range: f32,
        intensity: Vec3,
        /// The cone's strength is the cosine of the angle times this, plus the offset.
        cone_scale: f32,
        direction: Vec3,
        cone_offset: f32,
        /// As in [`LightMaps`].
        first_map: u32,
        map_count: u32,
        texel: f32,
        beam: f32,
    }
}

pub(super) struct Clusters {
    pub lights: wgpu::Buffer,
    /// A bit for each light in each cell, so that no cell can overflow.
    pub masks: wgpu::Buffer,
    count: usize,
}

impl Clusters {
    pub fn new(device: &wgpu::Device) -> Self {
        let storage = |label, size: usize| {
            gpu::buffer(device, label, size as u64, wgpu::BufferUsages::STORAGE)
        };
        Self {
            lights: storage("lights", MAX_LIGHTS * size_of::<PackedLight>()),
            masks: storage("light masks", CELLS.element_product() as usize * MAX_LIGHTS / 8),
            count: 0,
        }
    }

    pub fn upload(
        &mut self,
        context: &mut Context,
        lights: &[&Light],
        maps: &[LightMaps],
        camera: Vec3,
    ) {
        let packed: Vec<_> =
            lights.iter().zip(maps).map(|(light, maps)| pack(light, maps, camera)).collect();
        self.count = packed.len();
        context.uploads.write(&self.lights, bytemuck::cast_slice(&packed));
    }

    pub fn record(&self, context: &mut Context, encoder: &mut wgpu::CommandEncoder) {
        if self.count > 0 {
            let mut pass = context.compute(encoder, "light clusters");
            let uses = bindings![0 => context.frame, 21 => self.lights, 22 => self.masks];
            context.kernels.run(&mut pass, SHADER.kernel("assign"), &uses, CELLS);
        }
    }
}

/// The nearest of the lights in view, those with beams first, and how many found no room.
pub(crate) fn lights_in_view<'a>(scene: &'a Scene, info: &FrameInfo) -> (Vec<&'a Light>, u32) {
    let camera = scene.camera.position;
    let frustum = Frustum::new(&(info.projection * scene.camera.view_from_relative()), camera);
    let in_view = |light: &&Light| {
        let Light { position, range, .. } = **light;
        frustum.touches(&Bounds { min: position - range, max: position + range })
    };
    let mut lights: Vec<_> = scene.lights.iter().filter(in_view).collect();
    let dropped = lights.len().saturating_sub(MAX_LIGHTS);
    if dropped > 0 {
        let gap = |light: &Light| light.position.distance(camera) - light.range;
        lights.select_nth_unstable_by(MAX_LIGHTS, |a, b| gap(a).total_cmp(&gap(b)));
        lights.truncate(MAX_LIGHTS);
    }
    lights.sort_by_key(|light| light.beam == 0.0);
    (lights, dropped as u32)
}

fn pack(light: &Light, maps: &LightMaps, camera: Vec3) -> PackedLight {
    let (inner, outer) = (light.inner_angle.cos(), light.outer_angle.cos());
    let is_point = light.inner_angle >= std::f32::consts::PI;
    let cone_scale = if is_point { 0.0 } else { 1.0 / (inner - outer).max(1e-4) };
    PackedLight {
        position: light.position - camera,
        range: light.range,
        intensity: light.intensity,
        first_map: maps.first,
        map_count: maps.count,
        texel: maps.texel,
        beam: light.beam,
        cone_scale,
        direction: light.direction.normalize(),
        cone_offset: if is_point { 1.0 } else { -outer * cone_scale },
    }
}
