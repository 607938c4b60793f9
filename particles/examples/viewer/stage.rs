//! One effect on flat ground, and a camera that orbits it.

use std::collections::BTreeSet;
use std::path::Path;

use particles::glam::camera::rh::{proj::directx, view::look_at_mat4};
use particles::glam::{EulerRot, Mat4, Quat, UVec2, Vec3};
use particles::{
    Assets, Effect, EmitterHandle, Heightmap, Mesh, Particle, Particles, Target, View, wgpu,
};

use crate::Result;

/// Of the picture and of the effect's textures.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const FIELD_OF_VIEW: f32 = 0.7;
/// In all of an effect's textures: two of 8192 by 8192.
const MAX_TEXELS: u64 = 1 << 27;

#[derive(Clone, Copy)]
pub struct Orbit {
    pub center: Vec3,
    pub distance: f32,
    pub yaw: f32,
    pub pitch: f32,
}

impl Orbit {
    /// Looks at all but the farthest few of `particles`.
    pub fn around(particles: &[Particle]) -> Self {
        let [low, high] = [0.01, 0.99].map(|share| {
            Vec3::from_array(std::array::from_fn(|axis| {
                let mut places: Vec<_> = particles.iter().map(|it| it.position[axis]).collect();
                places.sort_by(f32::total_cmp);
                places.get((places.len() as f32 * share) as usize).copied().unwrap_or(0.0)
            }))
        });
        let largest = particles.iter().map(|it| it.size).fold(0.1, f32::max);
        let radius = (0.6 * (high - low).max_element()).max(largest).min(1e6);
        Self {
            center: low.midpoint(high),
            distance: radius / (FIELD_OF_VIEW / 2.0).tan(),
            yaw: 0.2,
            pitch: 0.2,
        }
    }
}

pub struct Stage {
    pub particles: Particles,
    pub effect: Effect,
    pub emitter: EmitterHandle,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Stage {
    pub fn load(device: &wgpu::Device, queue: &wgpu::Queue, path: &Path) -> Result<Self> {
        let effect = Effect::load(path)?;
        let mut assets = Assets::default().mesh("cube", Mesh::cube());
        let names = effect.layers.iter().filter_map(|layer| layer.render.texture.as_ref());
        let names: BTreeSet<_> = names.collect();
        let file = |name| path.parent().unwrap_or(path).join(name);
        let named = |name, error| format!("{}: {error}", file(name).display());
        // Every header is checked before any picture is decoded.
        let mut texels = 0;
        for &name in &names {
            check_size(device, &file(name), &mut texels).map_err(|error| named(name, error))?;
        }
        for name in names {
            let texture =
                load_texture(device, queue, &file(name)).map_err(|error| named(name, error))?;
            assets = assets.texture(name, texture);
        }
        let mut particles = Particles::new(device, Target::new(FORMAT))?;
        let id = particles
            .add_effect(&effect, &assets)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        let emitter = particles
            .add_emitter(id, Mat4::IDENTITY)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        let mut ground = Heightmap::new(UVec2::splat(3), 1e5)?;
        ground.bake(|patch| patch.fill(|_| Some(0.0)));
        particles.set_heightmap(&ground)?;
        Ok(Self { particles, effect, emitter, device: device.clone(), queue: queue.clone() })
    }

    /// Records, submits and waits.
    pub fn run<T>(
        &mut self,
        record: impl FnOnce(&mut Self, &mut wgpu::CommandEncoder) -> Result<T>,
    ) -> Result<T> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(self, &mut encoder)?;
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(result)
    }

    pub fn advance(&mut self, steps: u32, dt: f32) -> Result<()> {
        (0..steps).try_for_each(|_| {
            self.run(|stage, encoder| Ok(stage.particles.simulate(encoder, dt)?))
        })
    }

    /// Each layer's particles.
    pub fn read(&mut self) -> Result<Vec<Vec<Particle>>> {
        let layers = 0..self.effect.layers.len();
        let read = |layer: usize| {
            let snapshot = self.run(|stage, encoder| {
                Ok(stage.particles.snapshot(
                    encoder,
                    stage.emitter,
                    &stage.effect.layers[layer].name,
                )?)
            });
            Ok(snapshot?.particles().ok_or("the particles could not be read back")?)
        };
        layers.map(read).collect()
    }

    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        orbit: Orbit,
    ) -> Result<()> {
        let size = size_of(target);
        let eye = Quat::from_euler(EulerRot::YXZ, orbit.yaw, -orbit.pitch, 0.0)
            * Vec3::Z
            * orbit.distance;
        let aspect = size.x as f32 / size.y as f32;
        let mut view = View::new(
            look_at_mat4(eye, Vec3::ZERO, Vec3::Y) * Mat4::from_translation(-orbit.center),
            directx::perspective_infinite(FIELD_OF_VIEW, aspect, orbit.distance / 1000.0),
            size,
        );
        (view.light_direction, view.light_color) = (Vec3::new(0.5, 0.8, 0.3), Vec3::splat(0.9));
        view.ambient = Vec3::splat(0.6);
        self.particles.prepare_view(encoder, &view, None)?;
        let night = wgpu::LoadOp::Clear(wgpu::Color { r: 0.004, g: 0.005, b: 0.01, a: 1.0 });
        let color = wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: night, store: wgpu::StoreOp::Store },
        };
        self.particles.draw(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            ..Default::default()
        }))?;
        Ok(())
    }
}

pub fn size_of(texture: &wgpu::Texture) -> UVec2 {
    UVec2::new(texture.width(), texture.height())
}

/// One to render to, sample and copy.
pub fn new_texture(device: &wgpu::Device, size: UVec2) -> wgpu::Texture {
    use wgpu::TextureUsages as Usages;
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: Usages::RENDER_ATTACHMENT
            | Usages::TEXTURE_BINDING
            | Usages::COPY_SRC
            | Usages::COPY_DST,
        view_formats: &[FORMAT.remove_srgb_suffix()],
    })
}

/// Adds a picture's texels to `texels`, from its header alone.
fn check_size(device: &wgpu::Device, file: &Path, texels: &mut u64) -> Result<()> {
    let size = UVec2::from(image::image_dimensions(file)?);
    let most = device.limits().max_texture_dimension_2d;
    *texels += u64::from(size.x) * u64::from(size.y);
    if *texels > MAX_TEXELS {
        let problem =
            format!("is {size} pixels, and an effect's textures may have {MAX_TEXELS} in all");
        return Err(problem.into());
    }
    if size.max_element() > most {
        return Err(format!("is {size} pixels, and the device allows {most} a side").into());
    }
    Ok(())
}

fn load_texture(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    file: &Path,
) -> Result<wgpu::TextureView> {
    let mut reader = image::ImageReader::open(file)?;
    let mut limits = image::Limits::default();
    // Four channels of 16 bits, and as much again as the default for the decoder's own use.
    limits.max_alloc = limits.max_alloc.map(|spare| spare + 8 * MAX_TEXELS);
    reader.limits(limits);
    let image = reader.decode()?.into_rgba8();
    let size = UVec2::from(image.dimensions());
    let texture = new_texture(device, size);
    let rows = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(4 * size.x),
        rows_per_image: None,
    };
    queue.write_texture(texture.as_image_copy(), &image, rows, texture.size());
    Ok(texture.create_view(&Default::default()))
}
