//! The host's side of a frame: the night, the ground, a depth buffer and bloom.

mod bloom;
mod ground;
pub mod screen;

use particles::glam::Vec4;
use particles::{DepthDirection, Particles, Target, View, wgpu};

use self::bloom::{Bloom, HDR, Pyramid};
use self::ground::Ground;
use self::screen::{attachment, new_texture, size_of};
use crate::Result;

/// Of the finished picture.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// What is behind the particles.
#[derive(Clone, Copy, PartialEq)]
pub struct Backdrop {
    /// Linear and premultiplied. With bloom, a transparent one gives a picture with straight alpha.
    pub sky: Vec4,
    /// At y = 0. It hides what is under it.
    pub floor: Floor,
}

/// The look of the ground.
#[derive(Clone, Copy, PartialEq)]
pub enum Floor {
    /// There is none.
    None,
    /// Matte.
    Plain,
    /// With lines a metre and ten metres apart.
    Grid,
}

impl Backdrop {
    /// A sky that is nearly black.
    pub const NIGHT: Vec4 = Vec4::new(0.004, 0.005, 0.01, 1.0);
}

/// Draws a whole picture.
pub struct Renderer {
    device: wgpu::Device,
    /// What the particles are drawn to.
    pub target: Target,
    ground: Ground,
    bloom: Option<Bloom>,
    buffers: Option<Buffers>,
}

/// What has the picture's size.
struct Buffers {
    depth: wgpu::TextureView,
    pyramid: Option<Pyramid>,
}

impl Renderer {
    /// With `bloom`, it renders in high dynamic range and maps the tones.
    pub fn new(device: &wgpu::Device, bloom: bool) -> Self {
        let format = if bloom { HDR } else { FORMAT };
        Self {
            device: device.clone(),
            target: Target::new(format).depth(DEPTH, DepthDirection::Reversed),
            ground: Ground::new(device, format),
            bloom: bloom.then(|| Bloom::new(device)),
            buffers: None,
        }
    }

    /// `picture` has the view's size, and [`FORMAT`].
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        particles: &mut Particles,
        view: &View,
        backdrop: Backdrop,
        picture: &wgpu::TextureView,
    ) -> Result<()> {
        self.buffers.take_if(|it| size_of(it.depth.texture()) != view.size);
        let Buffers { depth, pyramid } = &*self.buffers.get_or_insert_with(|| Buffers {
            depth: new_texture(&self.device, DEPTH, view.size),
            pyramid: self.bloom.as_ref().map(|_| Pyramid::new(&self.device, view.size)),
        });
        let color = pyramid.as_ref().map_or(picture, Pyramid::scene);
        let begin = |encoder: &mut wgpu::CommandEncoder, load, depth_ops| {
            let depth = wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops,
                stencil_ops: None,
            };
            let descriptor = wgpu::RenderPassDescriptor {
                color_attachments: &[attachment(color, load)],
                depth_stencil_attachment: Some(depth),
                ..Default::default()
            };
            encoder.begin_render_pass(&descriptor).forget_lifetime()
        };

        let [r, g, b, a] = backdrop.sky.as_dvec4().to_array();
        let far = wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store };
        let solids = particles.prepare_opaque(encoder, view)?;
        let mut opaque = begin(encoder, wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), Some(far));
        if backdrop.floor != Floor::None {
            self.ground.draw(&mut opaque, view, backdrop);
        }
        solids.draw(&mut opaque)?;
        drop(opaque);

        particles.prepare_view(encoder, view, Some(depth))?;
        particles.draw(&mut begin(encoder, wgpu::LoadOp::Load, None))?;
        if let (Some(bloom), Some(pyramid)) = (&self.bloom, pyramid) {
            bloom.apply(encoder, pyramid, picture);
        }
        Ok(())
    }
}
