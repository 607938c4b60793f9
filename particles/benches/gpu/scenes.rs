//! The benchmarks' effects, in steady state. The comparison with other engines uses them too.

use harness::Gpu;
use particles::glam::camera::rh::{proj::directx, view::look_at_mat4};
use particles::glam::{Mat4, UVec2, Vec3};
use particles::wgpu::{self, TextureFormat, TextureUsages, util::DeviceExt};
use particles::{
    Assets, DepthDirection, Effect, EmitterHandle, Heightmap, Particles, Range, Target, View,
};

pub const DT: f32 = 1.0 / 60.0;
/// Ten seconds of births and deaths come before any timing.
pub const CHURN_STEPS: u32 = 600;
pub const SIZE: UVec2 = UVec2::new(1920, 1080);
pub const FIELD_OF_VIEW: f32 = std::f32::consts::FRAC_PI_4;
pub const CLOUD_DISTANCE: f32 = 120.0;
const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// The rate and capacity that keep `alive` particles in the cloud, whose mean lifetime is 2 s.
pub fn cloud_budget(alive: u32) -> (f32, u32) {
    (alive as f32 / 2.0, alive + (alive / 40).max(100))
}

/// Born in a sphere of 30 m, moving out at 5 m/s under gravity and drag, living 1 to 3 s.
pub fn cloud(alive: u32) -> Effect {
    let mut effect = Effect::from_json(include_str!("cloud.json")).unwrap();
    let layer = &mut effect.layers[0];
    (layer.spawn.rate, layer.capacity) = cloud_budget(alive);
    effect
}

/// A layer with room for `capacity` particles. A few of them keep the library from skipping its work.
pub fn sparse(capacity: u32, alive: u32) -> Effect {
    let mut effect = cloud(alive);
    effect.layers[0].capacity = capacity;
    effect
}

/// The gallery's rain over 70 m by 70 m, with at least `drops` in the air and four splashes each.
pub fn rain(drops: u32) -> Effect {
    let mut effect = Effect::from_json(include_str!("../../effects/rain.json")).unwrap();
    let [rain, splash] = &mut effect.layers[..] else { unreachable!() };
    rain.shape = particles::shape::Box::new(Vec3::new(35.0, 0.1, 35.0)).into();
    rain.offset.y = 24.0;
    rain.initial.lifetime = Range::exactly(4.0);
    (rain.spawn.rate, rain.capacity) = (drops as f32 / 2.0, drops + drops / 10);
    splash.capacity = drops / 5 * 3;
    effect
}

pub struct Scene<'a> {
    pub particles: Particles,
    pub view: View,
    pub color: wgpu::TextureView,
    gpu: &'a Gpu,
    depth: wgpu::TextureView,
    emitters: Vec<EmitterHandle>,
}

impl<'a> Scene<'a> {
    /// Seen from [`CLOUD_DISTANCE`], over rolling ground.
    pub fn new(gpu: &'a Gpu, effect: &Effect, emitters: u32) -> Result<Self, particles::Error> {
        let target = Target::new(COLOR).depth(DEPTH, DepthDirection::Reversed);
        let mut particles = Particles::new(&gpu.device, target)?;
        let effect = particles.add_effect(effect, &Assets::default().texture("puff", puff(gpu)))?;
        let emitters = (0..emitters).map(|_| particles.add_emitter(effect, Mat4::IDENTITY));
        let emitters = emitters.collect::<Result<_, _>>()?;
        let mut ground = Heightmap::new(UVec2::splat(256), 0.5)?;
        ground.bake(|patch| patch.fill(|at| Some(2.0 * (at.x / 5.0).sin() * (at.y / 7.0).cos())));
        particles.set_heightmap(&ground)?;

        let aspect = SIZE.x as f32 / SIZE.y as f32;
        let view = View::new(
            look_at_mat4(Vec3::Z * CLOUD_DISTANCE, Vec3::ZERO, Vec3::Y),
            directx::perspective_infinite_reverse(FIELD_OF_VIEW, aspect, 0.1),
            SIZE,
        );
        let [color, depth] = [COLOR, DEPTH].map(|format| attachment(gpu, format));
        let mut scene = Self { particles, view, color, gpu, depth, emitters };
        (0..CHURN_STEPS).for_each(|_| gpu.run(|encoder| scene.simulate(encoder)));
        Ok(scene)
    }

    /// Puts the camera in the rain, near the ground.
    pub fn stand_inside(&mut self) {
        self.view.view_from_world = look_at_mat4(Vec3::new(0.0, 4.0, 8.0), Vec3::Y, Vec3::Y);
    }

    pub fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.particles.simulate(encoder, DT).unwrap();
    }

    /// What a host does without particles: it clears its colour and depth.
    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        self.pass(encoder, wgpu::LoadOp::Clear(wgpu::Color::BLACK), Some(Default::default()));
    }

    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.particles.prepare_view(encoder, &self.view, Some(&self.depth)).unwrap();
    }

    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder) {
        self.prepare(encoder);
        self.particles.draw(&mut self.pass(encoder, wgpu::LoadOp::Load, None)).unwrap();
    }

    /// In one layer of all the emitters. It panics if a birth was dropped, which would shrink the work.
    pub fn alive(&self, layer: &str) -> u64 {
        self.gpu.wait();
        let counters = self.emitters.iter().map(|&id| self.particles.counters(id, layer).unwrap());
        counters.inspect(|it| assert_eq!(it.dropped, 0, "in {layer}")).map(|it| it.alive).sum()
    }

    fn pass<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        load: wgpu::LoadOp<wgpu::Color>,
        depth_ops: Option<wgpu::Operations<f32>>,
    ) -> wgpu::RenderPass<'e> {
        let (view, ops) = (&self.color, wgpu::Operations { load, store: wgpu::StoreOp::Store });
        let color =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: &self.depth,
            depth_ops,
            stencil_ops: None,
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        })
    }
}

/// White, and fainter with distance from its centre.
fn puff(gpu: &Gpu) -> wgpu::TextureView {
    const SIDE: u32 = 64;
    let texel = |at: u32| {
        let offset = UVec2::new(at % SIDE, at / SIDE).as_vec2() * 2.0 / SIDE as f32 - 1.0;
        [255, 255, 255, (255.0 * (1.0 - offset.length())) as u8]
    };
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: COLOR,
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes: Vec<u8> = (0..SIDE * SIDE).flat_map(texel).collect();
    (gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &bytes))
        .create_view(&Default::default())
}

fn attachment(gpu: &Gpu, format: TextureFormat) -> wgpu::TextureView {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE.x, height: SIZE.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
