//! The benchmarks' effects, in steady state. The comparison with other engines uses them too.

use harness::Gpu;
use particles::glam::camera::rh::{proj::directx, view::look_at_mat4};
use particles::glam::{Mat4, UVec2, Vec3};
use particles::wgpu::{self, TextureFormat, TextureUsages, util::DeviceExt};
use particles::{
    Assets, DepthDirection, Effect, EffectHandle, EmitterHandle, Geometry, Heightmap, Particles,
    Profile, Range, Target, View, modifier, shape,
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

/// What tells the `nth` of many clouds from the others.
pub struct Variation {
    pub radius: f32,
    pub speed: f32,
    pub gravity: f32,
    pub drag: f32,
}

impl Variation {
    /// The first is `cloud.json`'s.
    pub fn new(nth: u32) -> Self {
        let scale = 1.0 - 0.0005 * nth as f32;
        Self { radius: 30.0 * scale, speed: 5.0 / scale, gravity: 9.8 * scale, drag: 0.5 / scale }
    }
}

/// The `nth` of up to a thousand clouds, each with shaders of its own.
pub fn varied_cloud(alive: u32, nth: u32) -> Effect {
    let Variation { radius, speed, gravity, drag } = Variation::new(nth);
    let mut effect = cloud(alive);
    let layer = &mut effect.layers[0];
    layer.shape = shape::Sphere::new(radius).into();
    layer.initial.speed = Range::exactly(speed);
    layer.modifiers =
        vec![modifier::Gravity::new(gravity).into(), modifier::Drag::new(drag).into()];
    effect
}

pub fn sorted(mut effect: Effect) -> Effect {
    effect.layers[0].render.sort = true;
    effect
}

/// Metres, which are about 270 pixels.
pub const LARGE_PUFF: f32 = 25.0;

/// The cloud as puffs of `size` metres, either textured or `soft`.
pub fn smoke(alive: u32, size: f32, textured: bool) -> Effect {
    let mut effect = cloud(alive);
    let layer = &mut effect.layers[0];
    layer.initial.size = Range::exactly(size);
    layer.render.profile = Profile::Soft;
    layer.render.texture = textured.then(|| "puff".into());
    effect
}

/// A ribbon gains a point in each step.
pub const RIBBON_SECONDS: f32 = 2.0;
pub const RIBBON_CAPACITY: u32 = 128;
/// Metres, which are about 5 pixels.
pub const RIBBON_WIDTH: f32 = 0.5;

/// It is laid along [`orbit`].
pub fn ribbon() -> Effect {
    let mut effect = cloud(1);
    let layer = &mut effect.layers[0];
    (layer.spawn.rate, layer.capacity) = (1.0 / DT, RIBBON_CAPACITY);
    layer.shape = shape::Sphere::new(0.0).into();
    layer.initial.lifetime = Range::exactly(RIBBON_SECONDS);
    (layer.initial.speed, layer.initial.size) = (Range::exactly(0.0), Range::exactly(RIBBON_WIDTH));
    layer.modifiers.clear();
    layer.render.geometry = Geometry::Ribbon;
    effect
}

/// Where the `nth` ribbon's emitter is after so many steps. It circles at 20 m/s.
pub fn orbit(nth: usize, steps: u32) -> Vec3 {
    // The plastic number's sequence spreads the centres evenly.
    let spread = |rate: f32| (nth as f32 * rate).fract() - 0.5;
    let center = Vec3::new(130.0 * spread(0.754_877_7), 65.0 * spread(0.569_840_3), 0.0);
    let angle = nth as f32 + 2.0 * DT * steps as f32;
    center + 10.0 * Vec3::new(angle.cos(), angle.sin(), 0.0)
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
    rain.shape = shape::Box::new(Vec3::new(35.0, 0.1, 35.0)).into();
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
    effects: Vec<EffectHandle>,
    emitters: Vec<EmitterHandle>,
    /// The steps so far, if the emitters orbit.
    orbited: Option<u32>,
}

impl<'a> Scene<'a> {
    /// Seen from [`CLOUD_DISTANCE`], over rolling ground.
    pub fn new(gpu: &'a Gpu, effect: &Effect, emitters: u32) -> Result<Self, particles::Error> {
        Self::of_many(gpu, std::slice::from_ref(effect), emitters)
    }

    /// With so many `emitters` of each effect.
    pub fn of_many(
        gpu: &'a Gpu,
        effects: &[Effect],
        emitters: u32,
    ) -> Result<Self, particles::Error> {
        let target = Target::new(COLOR).depth(DEPTH, DepthDirection::Reversed);
        let mut particles = Particles::new(&gpu.device, target)?;
        let (assets, mut handles) = (Assets::default().texture("puff", puff(gpu)), Vec::new());
        let added = effects.iter().map(|effect| particles.add_effect(effect, &assets));
        let added = added.collect::<Result<Vec<_>, _>>()?;
        for &effect in &added {
            for _ in 0..emitters {
                handles.push(particles.add_emitter(effect, Mat4::IDENTITY)?);
            }
        }
        let orbited = (effects[0].layers[0].render.geometry == Geometry::Ribbon).then_some(0);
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
        let mut scene =
            Self { particles, view, color, gpu, depth, effects: added, emitters: handles, orbited };
        (0..CHURN_STEPS).for_each(|_| gpu.run(|encoder| scene.simulate(encoder)));
        Ok(scene)
    }

    /// Adds so many emitters of the first effect, takes a step, and removes them again.
    pub fn host_crowd(&mut self, count: usize) -> Result<(), particles::Error> {
        let crowd = (0..count).map(|_| self.particles.add_emitter(self.effects[0], Mat4::IDENTITY));
        let crowd = crowd.collect::<Result<Vec<_>, _>>()?;
        self.gpu.run(|encoder| self.simulate(encoder));
        crowd.into_iter().try_for_each(|emitter| self.particles.remove_emitter(emitter))
    }

    /// Puts the camera in the rain, near the ground.
    pub fn stand_inside(&mut self) {
        self.view.view_from_world = look_at_mat4(Vec3::new(0.0, 4.0, 8.0), Vec3::Y, Vec3::Y);
    }

    pub fn simulate(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(steps) = &mut self.orbited {
            *steps += 1;
            for (nth, &emitter) in self.emitters.iter().enumerate() {
                let place = Mat4::from_translation(orbit(nth, *steps));
                self.particles.emitter_mut(emitter).unwrap().set_transform(place).unwrap();
            }
        }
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

pub const PUFF_SIDE: u32 = 64;

/// White, and fainter with distance from its centre.
pub fn puff_texels() -> Vec<u8> {
    let texel = |at: u32| {
        let offset =
            UVec2::new(at % PUFF_SIDE, at / PUFF_SIDE).as_vec2() * 2.0 / PUFF_SIDE as f32 - 1.0;
        [255, 255, 255, (255.0 * (1.0 - offset.length())) as u8]
    };
    (0..PUFF_SIDE * PUFF_SIDE).flat_map(texel).collect()
}

fn puff(gpu: &Gpu) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: PUFF_SIDE, height: PUFF_SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: COLOR,
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes = puff_texels();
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
