//! A renderer with a scene and an output, and ways to read what it drew.

use harness::Gpu;
use render_deferred::glam::{Mat4, UVec2, Vec3, Vec4};
use render_deferred::*;

pub struct Stage {
    pub gpu: &'static Gpu,
    pub renderer: Renderer,
    pub scene: Scene,
    pub output: wgpu::Texture,
}

/// The cheapest settings, without shadows, changed by `change`.
pub fn plain(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::preset(Quality::Low);
    settings.shadow_cascades = 0;
    change(&mut settings);
    settings
}

/// A device of its own, with these limits.
pub fn gpu_with(limits: wgpu::Limits) -> &'static Gpu {
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let descriptor = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Box::leak(Box::new(Gpu { device, queue, info: adapter.get_info() }))
}

/// One light of this illuminance in an airless black sky.
pub fn sun_only(direction: Vec3, illuminance: f32) -> Environment {
    let mut environment = Environment::uniform(Vec3::ZERO);
    environment.sun.direction = direction;
    (environment.sun.illuminance, environment.sun.fill) = (Vec3::splat(illuminance), 0.0);
    environment
}

pub fn looking_down(height: f32) -> Camera {
    Camera::looking_at(Vec3::Y * height, Vec3::ZERO, Vec3::NEG_Z)
}

pub fn texture(
    size: UVec2,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    }
}

impl Stage {
    /// Looking down from 5 m, in uniform light of 1, at an exposure of 1.
    pub fn new(width: u32, height: u32, settings: Settings) -> Self {
        Self::on(Gpu::shared(), width, height, settings)
    }

    pub fn on(gpu: &'static Gpu, width: u32, height: u32, settings: Settings) -> Self {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, settings).unwrap();
        renderer.resize(width, height).unwrap();
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_DST;
        let output = texture(UVec2::new(width, height), wgpu::TextureFormat::Rgba8UnormSrgb, usage);
        let mut scene = Scene::default();
        (scene.camera, scene.environment) = (looking_down(5.0), Environment::uniform(Vec3::ONE));
        scene.look.exposure = Exposure::Manual(1.0);
        Self { gpu, renderer, scene, output: gpu.device.create_texture(&output) }
    }

    pub fn material(&self, change: impl FnOnce(&mut MaterialData)) -> Material {
        let mut data = MaterialData::default();
        change(&mut data);
        self.renderer.assets().material(&data).unwrap()
    }

    pub fn map(&self, width: u32, space: ColorSpace, texels: &[[u8; 4]]) -> TextureMap {
        let data = TextureData::new(width, texels.len() as u32 / width, space, texels.concat());
        TextureMap::new(self.renderer.assets().texture(&data.with_generated_mips()).unwrap())
    }

    pub fn add(
        &mut self,
        mesh: &MeshData,
        transform: Mat4,
        change: impl FnOnce(&mut MaterialData),
    ) -> &mut Draw {
        let mesh = self.renderer.assets().mesh(mesh).unwrap();
        let draw = Draw::new(&mesh, &self.material(change), transform);
        self.scene.draws.push_mut(draw)
    }

    /// Replaces the draws with one level square.
    pub fn floor(&mut self, size: f32, change: impl FnOnce(&mut MaterialData)) -> &mut Draw {
        self.scene.draws.clear();
        self.add(&MeshData::plane(size), Mat4::IDENTITY, change)
    }

    /// Replaces the draws with a model at rest, and draws it.
    pub fn show(&mut self, model: &Model) -> Picture {
        let meshes = self.renderer.assets().model(model).unwrap();
        self.scene.draws = meshes.draws(&model.rest_pose(), Mat4::IDENTITY, None).unwrap();
        self.draw(1).hdr()
    }

    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.renderer.settings().clone();
        change(&mut settings);
        self.renderer.set_settings(settings).unwrap();
    }

    pub fn draw(&mut self, frames: u32) -> &mut Self {
        for _ in 0..frames {
            self.gpu
                .run(|encoder| self.renderer.render(encoder, &self.scene, &self.output))
                .unwrap();
        }
        self
    }

    pub fn read(&self, view: &wgpu::TextureView) -> Picture {
        let texture = view.texture();
        let floats = self.gpu.read_floats(texture);
        let channels = floats.len() / (texture.width() * texture.height()) as usize;
        let pixels =
            floats.chunks(channels).map(|p| Vec3::from_array([0, 1, 2].map(|c| p[c % channels])));
        Picture { width: texture.width(), pixels: pixels.collect() }
    }

    /// The resolved picture, in scene light.
    pub fn hdr(&self) -> Picture {
        self.read(&self.renderer.targets().resolved)
    }

    pub fn depth(&self) -> Picture {
        self.read(&self.renderer.targets().depth)
    }

    pub fn normals(&self) -> Picture {
        self.read(&self.renderer.targets().normal)
    }

    /// The output's codes, from 0 to 255.
    pub fn shown(&self) -> Picture {
        Picture::from_bytes(self.output.width(), &self.gpu.read_texture(&self.output))
    }

    /// The pixel that shows a world position.
    pub fn pixel_of(&self, position: Vec3) -> UVec2 {
        let info = self.renderer.frame_info();
        let ndc = (info.projection * info.view).project_point3(position).truncate();
        ((ndc * glam::vec2(0.5, -0.5) + 0.5) * self.renderer.targets().size.as_vec2()).as_uvec2()
    }

    /// Where the ray through a pixel's centre meets the plane y = 0.
    pub fn ground_at(&self, pixel: UVec2) -> Vec3 {
        let info = self.renderer.frame_info();
        let uv = (pixel.as_vec2() + 0.5) / self.renderer.targets().size.as_vec2();
        let near = Vec4::new(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 1.0, 1.0);
        let ray = self.scene.camera.rotation * (info.projection.inverse() * near).truncate();
        info.camera_position - ray * (info.camera_position.y / ray.y)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub pixels: Vec<Vec3>,
}

impl Picture {
    pub fn from_bytes(width: u32, rgba: &[u8]) -> Self {
        let color = |p: &[u8]| Vec3::new(p[0].into(), p[1].into(), p[2].into());
        Self { width, pixels: rgba.chunks(4).map(color).collect() }
    }

    pub fn at(&self, pixel: impl Into<UVec2>) -> Vec3 {
        let pixel = pixel.into();
        assert!(pixel.x < self.width);
        self.pixels[(pixel.y * self.width + pixel.x) as usize]
    }

    pub fn each(&self) -> impl Iterator<Item = (UVec2, Vec3)> {
        (0..)
            .zip(&self.pixels)
            .map(|(i, &color)| (UVec2::new(i % self.width, i / self.width), color))
    }

    pub fn center(&self) -> Vec3 {
        self.at([self.width / 2, self.pixels.len() as u32 / self.width / 2])
    }

    pub fn mean(&self) -> Vec3 {
        self.pixels.iter().sum::<Vec3>() / self.pixels.len() as f32
    }

    fn differences(&self, other: &Self) -> impl Iterator<Item = f32> {
        assert_eq!(self.pixels.len(), other.pixels.len());
        assert!(self.mean().is_finite() && other.mean().is_finite());
        self.pixels.iter().zip(&other.pixels).map(|(a, b)| (a - b).abs().max_element())
    }

    pub fn mean_difference(&self, other: &Self) -> f32 {
        self.differences(other).sum::<f32>() / self.pixels.len() as f32
    }

    pub fn max_difference(&self, other: &Self) -> f32 {
        self.differences(other).fold(0.0, f32::max)
    }

    /// The mean of each `factor` by `factor` block.
    pub fn shrunk(&self, factor: u32) -> Self {
        let width = self.width / factor;
        let mut pixels = vec![Vec3::ZERO; self.pixels.len() / (factor * factor) as usize];
        for (at, color) in self.each() {
            pixels[(at.y / factor * width + at.x / factor) as usize] +=
                color / (factor * factor) as f32;
        }
        Self { width, pixels }
    }
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(
        found.abs_diff_eq(expected, tolerance),
        "{found} is not within {tolerance} of {expected}"
    );
}
