//! Level ground at 1080p, seen from 4 m up, and places on it that are in view.

use decals::glam::camera::rh::{proj::directx, view::look_at_mat4};
use decals::glam::{UVec2, Vec2, Vec3};
use decals::{Surface, View};
use harness::Gpu;
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages, TextureView};

pub const SIZE: UVec2 = UVec2::new(1920, 1080);
const EYE: Vec3 = Vec3::new(0.0, 4.0, 0.0);
const NEAR: f32 = 0.1;

pub fn describe(
    size: UVec2,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub struct Scene {
    pub view: View,
    pub depth: TextureView,
    pub normal: TextureView,
    pub receivers: TextureView,
}

impl Scene {
    pub fn new(gpu: &Gpu) -> Self {
        let view = View::new(
            look_at_mat4(EYE, Vec3::new(0.0, 0.0, -8.0), Vec3::Y),
            directx::perspective_infinite_reverse(1.0, 16.0 / 9.0, NEAR),
            SIZE,
        );
        let world_from_clip = (view.clip_from_view * view.view_from_world).inverse();
        let depth = (0..SIZE.y).flat_map(|row| {
            let y = 1.0 - (row as f32 + 0.5) / SIZE.y as f32 * 2.0;
            // The point of this row that is 1 m ahead of the eye.
            let fall = EYE.y - world_from_clip.project_point3(Vec3::new(0.0, y, NEAR)).y;
            vec![(NEAR * fall / EYE.y).max(0.0); SIZE.x as usize]
        });
        let depth: Vec<f32> = depth.collect();
        let texture = |format, bytes: &[u8]| {
            let descriptor = describe(SIZE, format, TextureUsages::TEXTURE_BINDING);
            let texture = gpu.device.create_texture_with_data(
                &gpu.queue,
                &descriptor,
                Default::default(),
                bytes,
            );
            texture.create_view(&Default::default())
        };
        // +Y, in half floats.
        let normals = vec![[0u16, 0x3c00, 0, 0]; depth.len()];
        Self {
            view,
            depth: texture(TextureFormat::R32Float, bytemuck::cast_slice(&depth)),
            normal: texture(TextureFormat::Rgba16Float, bytemuck::cast_slice(&normals)),
            receivers: texture(TextureFormat::R8Uint, &vec![1; depth.len()]),
        }
    }

    pub fn surface(&self) -> Surface<'_> {
        Surface::new(&self.depth).with_normals(&self.normal).with_receivers(&self.receivers)
    }

    /// Spread evenly over the ground that is in view within 40 m.
    pub fn places(&self, count: usize) -> Vec<Vec3> {
        let clip_from_world = self.view.clip_from_view * self.view.view_from_world;
        // Roberts' R2 sequence.
        let spread = (0..)
            .map(|i| [0.754_877_666, 0.569_840_291].map(|a| (a * f64::from(i)).fract() as f32));
        let ground = spread.map(|[x, z]| Vec3::new(x * 80.0 - 40.0, 0.0, z * -40.0));
        let seen = |point: &Vec3| {
            clip_from_world.project_point3(*point).truncate().abs().cmplt(Vec2::ONE).all()
        };
        ground.filter(seen).take(count).collect()
    }
}
