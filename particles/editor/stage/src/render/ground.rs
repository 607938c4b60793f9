//! A floor at y = 0 that writes depth.

use particles::glam::{Vec3, Vec4};
use particles::wgpu::util::{BufferInitDescriptor, DeviceExt};
use particles::{View, wgpu};

use super::screen::Shader;
use super::{Backdrop, DEPTH, Floor};

pub struct Ground {
    device: wgpu::Device,
    shader: Shader,
}

impl Ground {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let depth = Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        });
        let source = include_str!("ground.wgsl");
        let shader = Shader::new(device, source, "floor_surface", format.into(), depth);
        Self { device: device.clone(), shader }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, view: &View, backdrop: Backdrop) {
        let (camera, lens) = (view.view_from_world.inverse(), view.clip_from_view);
        let key_light = view.light_color * view.light_direction.normalize().dot(Vec3::Y).max(0.0);
        let uniform: [Vec4; 6] = [
            camera.x_axis / lens.x_axis.x,
            camera.y_axis / lens.y_axis.y,
            -camera.z_axis,
            (view.ambient + key_light).extend(camera.w_axis.y),
            backdrop.sky.with_w(lens.w_axis.z),
            Vec4::new(
                camera.w_axis.x,
                camera.w_axis.z,
                (backdrop.floor == Floor::Grid).into(),
                0.0,
            ),
        ];
        let uniform = self.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::bytes_of(&uniform),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        self.shader.draw(pass, &[uniform.as_entire_binding()]);
    }
}
