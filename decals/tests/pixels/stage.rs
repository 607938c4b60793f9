//! A host for the tests: it uploads a traced G-buffer, runs a pass and reads the result back.

use decals::glam::{UVec2, Vec3, Vec4};
use decals::*;
use harness::Gpu;
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::scene::{FLOOR, Hit, Shape, from_above, pixel_of, trace};

pub const RED: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);
pub const GREEN: Vec4 = Vec4::new(0.0, 1.0, 0.0, 1.0);
pub const BLUE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

pub fn host() -> Host {
    let mut host = Host::new(DepthDirection::Reversed);
    host.normals = Normals::Signed;
    host.receivers = Receivers::Bits { channel: 0 };
    host
}

pub fn settings() -> Settings {
    let mut settings = Settings::default();
    (settings.texture_size, settings.anisotropy) = (64, 1);
    settings
}

pub fn pool_for(host: &Host, settings: Settings) -> Decals {
    Decals::new(&Gpu::shared().device, &Gpu::shared().queue, *host, settings).unwrap()
}

pub fn pool() -> Decals {
    pool_for(&host(), settings())
}

/// A downward box 2 m wide and 1 m deep at the origin.
pub fn square(tint: Vec4) -> Decal {
    let mut decal = Decal::new(Projector::downward(Vec3::ZERO, Vec3::new(2.0, 2.0, 1.0)));
    decal.tint = tint;
    decal
}

pub fn lit(change: impl FnOnce(&mut Lit)) -> Shading {
    let mut lit = Lit::default();
    change(&mut lit);
    Shading::Lit(lit)
}

pub fn image(side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Images {
    Images::new(UVec2::splat(side), (0..side * side).map(|i| texel(i % side, i / side)).collect())
}

pub fn texture(size: UVec2, format: TextureFormat, bytes: &[u8]) -> TextureView {
    let Gpu { device, queue, .. } = Gpu::shared();
    let descriptor = wgpu::TextureDescriptor {
        usage: TextureUsages::TEXTURE_BINDING,
        ..describe(size, format, 1)
    };
    let texture = device.create_texture_with_data(queue, &descriptor, Default::default(), bytes);
    texture.create_view(&Default::default())
}

pub fn describe(
    size: UVec2,
    format: TextureFormat,
    samples: u32,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::TEXTURE_BINDING
            | TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::COPY_SRC,
        view_formats: &[],
    }
}

/// A render target. A depth one is cleared to `fill.x`, and its stencil to `fill.y`.
pub fn target(size: UVec2, format: TextureFormat, samples: u32, fill: Vec4) -> TextureView {
    let gpu = Gpu::shared();
    let view = gpu
        .device
        .create_texture(&describe(size, format, samples))
        .create_view(&Default::default());
    fn clear<T>(value: T) -> wgpu::Operations<T> {
        wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Store }
    }
    let [r, g, b, a] = fill.as_dvec4().into();
    let color = format.has_color_aspect().then_some(wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops: clear(wgpu::Color { r, g, b, a }),
    });
    let depth = format.has_depth_aspect().then_some(wgpu::RenderPassDepthStencilAttachment {
        view: &view,
        depth_ops: Some(clear(fill.x)),
        stencil_ops: format.has_stencil_aspect().then_some(clear(fill.y as u32)),
    });
    gpu.run(|encoder| {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[color],
            depth_stencil_attachment: depth,
            ..Default::default()
        });
    });
    view
}

pub fn read(view: &TextureView) -> Vec<Vec4> {
    let (gpu, texture) = (Gpu::shared(), view.texture());
    let floats = match texture.format() {
        TextureFormat::Rgba8Unorm => {
            gpu.read_texture(texture).iter().map(|&v| f32::from(v) / 255.0).collect()
        }
        _ => gpu.read_floats(texture),
    };
    floats.chunks(4).map(Vec4::from_slice).collect()
}

pub struct Stage {
    pub view: View,
    pub hits: Vec<Option<Hit>>,
    pub depth: TextureView,
    pub normal: TextureView,
    pub receivers: TextureView,
}

impl Stage {
    pub fn new(view: View, shapes: &[(Shape, u8)]) -> Self {
        let hits = trace(&view, shapes);
        let depth: Vec<_> = hits.iter().map(|hit| hit.map_or(0.0, |hit| hit.depth)).collect();
        let normals = hits.iter().map(|hit| hit.map_or(Vec4::ZERO, |hit| hit.normal.extend(0.0)));
        let normals: Vec<_> = normals.collect();
        // The sky's bits are set, so that only its depth can keep decals off it.
        let bits: Vec<_> = hits.iter().map(|hit| hit.map_or(255, |hit| hit.receiver)).collect();
        Self {
            view,
            hits,
            depth: texture(view.size, TextureFormat::R32Float, bytemuck::cast_slice(&depth)),
            normal: texture(view.size, TextureFormat::Rgba32Float, bytemuck::cast_slice(&normals)),
            receivers: texture(view.size, TextureFormat::R8Uint, &bits),
        }
    }

    pub fn floor() -> Self {
        Self::new(from_above(), &[FLOOR])
    }

    pub fn surface(&self) -> Surface<'_> {
        Surface::new(&self.depth).with_normals(&self.normal).with_receivers(&self.receivers)
    }

    pub fn shoot(&self, decals: &mut Decals) -> Shot {
        self.shoot_on(decals, &self.surface())
    }

    pub fn shoot_on(&self, decals: &mut Decals, surface: &Surface) -> Shot {
        let layers = Gpu::shared()
            .run(|encoder| decals.render_lit(encoder, &self.view, surface).unwrap().cloned());
        let Layers { color, normal, roughness, emission, .. } = &layers.expect("no layers");
        let [color, normal, roughness, emission] = [color, normal, roughness, emission].map(read);
        Shot { color, normal, roughness, emission }
    }

    /// The picture with this decal alone.
    pub fn only(&self, decals: &mut Decals, decal: Decal) -> Shot {
        decals.clear();
        decals.insert(decal).unwrap();
        self.shoot(decals)
    }

    /// The pixel in which a point of the floor appears.
    pub fn at(&self, x: f32, z: f32) -> usize {
        pixel_of(&self.view, Vec3::new(x, 0.0, z))
    }

    /// Checks every pixel's coverage. `inside` is a signed margin; within 2 mm, either will do.
    /// Returns how many pixels are covered.
    #[track_caller]
    pub fn assert_covers(&self, color: &[Vec4], inside: impl Fn(&Hit) -> f32) -> usize {
        let mut covered = 0;
        for (index, (hit, color)) in self.hits.iter().zip(color).enumerate() {
            let margin = hit.as_ref().map_or(-1.0, &inside);
            let expected = f32::from(margin > 0.0);
            assert!(
                margin.abs() < 0.002 || color.w == expected,
                "pixel {index} is {color}: {hit:?}"
            );
            covered += usize::from(margin > 0.0);
        }
        assert!(covered > 30, "the test sees only {covered} covered pixels");
        covered
    }
}

/// The margin of a point of the floor within [`square`].
pub fn in_square(hit: &Hit) -> f32 {
    1.0 - hit.point.x.abs().max(hit.point.z.abs())
}

#[derive(PartialEq)]
pub struct Shot {
    pub color: Vec<Vec4>,
    pub normal: Vec<Vec4>,
    pub roughness: Vec<Vec4>,
    pub emission: Vec<Vec4>,
}

#[track_caller]
pub fn assert_near(found: Vec4, expected: impl Into<Vec4>, tolerance: f32) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected} ± {tolerance}");
}
