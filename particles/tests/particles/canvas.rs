//! A host's frame: a cleared target, a wall of depth, and the particles.

use particles::glam::camera::rh::{proj::directx, view::look_at_mat4};
use particles::glam::{UVec2, Vec2, Vec3, Vec4};
use particles::wgpu::{self, TextureFormat, TextureUsages};
use particles::{DepthDirection, EmitterHandle, Target, View};

use crate::rig::Rig;

pub const SIZE: u32 = 128;
/// The camera stands this far along +Z, and there a metre is [`PIXELS_PER_METRE`].
pub const DISTANCE: f32 = 10.0;
pub const PIXELS_PER_METRE: f32 = 16.0;

pub fn target() -> Target {
    Target::new(TextureFormat::Rgba16Float)
        .depth(TextureFormat::Depth32Float, DepthDirection::Reversed)
}

pub fn field_of_view() -> f32 {
    2.0 * (SIZE as f32 / 2.0 / PIXELS_PER_METRE / DISTANCE).atan()
}

pub struct Canvas {
    pub view: View,
    /// `Rgba16Float` or `Rgba8Unorm`.
    pub format: TextureFormat,
    pub background: Vec4,
    /// The depth of the whole target.
    pub depth: f32,
    pub samples: u32,
    pub share_depth: bool,
    pub has_depth: bool,
    pub hide_hardware: bool,
    /// Those whose blended layers it shows, if not all.
    pub emitters: Option<Vec<EmitterHandle>>,
}

impl Canvas {
    pub fn new() -> Self {
        let view = View::new(
            look_at_mat4(Vec3::Z * DISTANCE, Vec3::ZERO, Vec3::Y),
            directx::perspective_infinite_reverse(field_of_view(), 1.0, 0.1),
            UVec2::splat(SIZE),
        );
        Self {
            view,
            format: TextureFormat::Rgba16Float,
            background: Vec4::ZERO,
            depth: 0.0,
            samples: 1,
            share_depth: true,
            has_depth: true,
            hide_hardware: false,
            emitters: None,
        }
    }

    pub fn hardware_only(mut self) -> Self {
        self.view.compute_raster_limit = 0;
        self
    }

    /// Shows the compute rasteriser's part alone: once it has run, the depth moves to the near plane.
    pub fn computed_only(mut self) -> Self {
        self.hide_hardware = true;
        self
    }

    /// Puts an opaque wall at world `z`.
    pub fn wall(mut self, z: f32) -> Self {
        self.depth =
            (self.view.clip_from_view * self.view.view_from_world).project_point3(Vec3::Z * z).z;
        self
    }

    pub fn texture(&self, rig: &Rig, format: TextureFormat, samples: u32) -> wgpu::TextureView {
        let copy = if samples == 1 { TextureUsages::COPY_SRC } else { TextureUsages::empty() };
        let UVec2 { x: width, y: height } = self.view.size;
        let texture = rig.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | copy,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    pub fn draw(&self, rig: &mut Rig) -> Picture {
        let color = self.texture(rig, self.format, self.samples);
        let resolved = (self.samples > 1).then(|| self.texture(rig, self.format, 1));
        let depth =
            self.has_depth.then(|| self.texture(rig, TextureFormat::Depth32Float, self.samples));
        let [r, g, b, a] = self.background.as_dvec4().to_array();
        let begin = |encoder: &mut wgpu::CommandEncoder, load, depth_ops| {
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &color,
                    depth_slice: None,
                    resolve_target: resolved.as_ref(),
                    ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
                })],
                depth_stencil_attachment: depth.as_ref().map(|view| {
                    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
                }),
                ..Default::default()
            };
            encoder.begin_render_pass(&descriptor).forget_lifetime()
        };
        rig.gpu.run(|encoder| {
            let clear = |depth| {
                Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(depth),
                    store: wgpu::StoreOp::Store,
                })
            };
            let background = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a });
            let opaque = rig.particles.prepare_opaque(encoder, &self.view).unwrap();
            opaque.draw(&mut begin(encoder, background, clear(self.depth))).unwrap();
            let shared = depth.as_ref().filter(|_| self.share_depth);
            let some = self.emitters.as_ref().map(|emitters| {
                rig.particles.prepare_emitters(encoder, &self.view, shared, emitters).unwrap()
            });
            if some.is_none() {
                rig.particles.prepare_view(encoder, &self.view, shared).unwrap();
            }
            if self.hide_hardware {
                begin(encoder, wgpu::LoadOp::Load, clear(1.0));
            }
            let mut pass = begin(encoder, wgpu::LoadOp::Load, None);
            match some {
                Some(prepared) => prepared.draw(&mut pass).unwrap(),
                None => rig.particles.draw(&mut pass).unwrap(),
            }
        });
        Picture::read(rig, resolved.as_ref().unwrap_or(&color))
    }
}

#[derive(PartialEq)]
pub struct Picture {
    width: u32,
    pub pixels: Vec<Vec4>,
}

impl Picture {
    pub fn read(rig: &Rig, target: &wgpu::TextureView) -> Self {
        let texture = target.texture();
        let floats = match texture.format() {
            TextureFormat::Rgba8Unorm => {
                rig.gpu.read_texture(texture).into_iter().map(|it| f32::from(it) / 255.0).collect()
            }
            _ => rig.gpu.read_floats(texture),
        };
        Self { width: texture.width(), pixels: floats.chunks(4).map(Vec4::from_slice).collect() }
    }

    /// The largest difference in any channel of any pixel, as a share of its value if that is over 1.
    pub fn worst_difference(&self, other: &Self) -> f32 {
        assert!(self.sum().is_finite() && other.sum().is_finite());
        let apart = |(a, b): (&Vec4, &Vec4)| ((a - b).abs() / a.max(Vec4::ONE)).max_element();
        self.pixels.iter().zip(&other.pixels).map(apart).fold(0.0, f32::max)
    }

    /// The pixel over world (x, y, 0) for the default camera.
    pub fn at(&self, x: f32, y: f32) -> Vec4 {
        let [column, row] =
            [x, -y].map(|metres| (SIZE as f32 / 2.0 + metres * PIXELS_PER_METRE) as u32);
        self.pixels[(row * self.width + column) as usize]
    }

    pub fn sum(&self) -> Vec4 {
        self.pixels.iter().sum()
    }

    /// The centre of the red channel, in pixels from the top left, and its standard deviation.
    pub fn spread(&self) -> (Vec2, Vec2) {
        let total = self.sum().x;
        let mean = |value: &dyn Fn(Vec2) -> Vec2| -> Vec2 {
            let place = |index| UVec2::new(index % self.width, index / self.width).as_vec2() + 0.5;
            (0..)
                .zip(&self.pixels)
                .map(|(index, pixel)| value(place(index)) * pixel.x / total)
                .sum()
        };
        let center = mean(&|place| place);
        (center, mean(&|place| (place - center).powf(2.0)).powf(0.5))
    }

    /// The summed absolute difference, as a share of this picture's sum.
    pub fn difference(&self, other: &Self) -> f32 {
        let apart: Vec4 = self.pixels.iter().zip(&other.pixels).map(|(a, b)| (*a - *b).abs()).sum();
        apart.element_sum() / self.sum().element_sum()
    }
}
