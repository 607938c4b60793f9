//! Rain inside a plain winit and wgpu program, which draws a floor and a rolling ball of its own.

mod window;

use std::process::ExitCode;

use particles::glam::camera::rh::{proj::directx, view::look_at_mat4};
use particles::glam::{Mat4, UVec2, Vec3, Vec4};
use particles::{
    Assets, DepthDirection, Effect, EmitterHandle, Heightmap, Particles, Target, View, wgpu,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const EYE: Vec3 = Vec3::new(0.0, 2.5, 7.0);

struct Host {
    particles: Particles,
    rain: EmitterHandle,
    time: f32,
    device: wgpu::Device,
    queue: wgpu::Queue,
    depth: wgpu::TextureView,
    world: wgpu::RenderPipeline,
    uniform: wgpu::Buffer,
    group: wgpu::BindGroup,
}

fn main() -> ExitCode {
    let Err(error) = window::run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

impl Host {
    fn new(device: wgpu::Device, queue: wgpu::Queue, format: wgpu::TextureFormat) -> Result<Self> {
        let mut particles =
            Particles::new(&device, Target::new(format).depth(DEPTH, DepthDirection::Reversed))?;
        let effect = Effect::from_json(include_str!("../../effects/rain.json"))?;
        let effect = particles.add_effect(&effect, &Assets::default())?;
        let rain = particles.add_emitter(effect, Mat4::IDENTITY)?;
        particles.emitter_mut(rain)?.prewarm(1.5)?;
        let mut floor = Heightmap::new(UVec2::splat(3), 50.0)?;
        floor.bake(|patch| patch.fill(|_| Some(0.0)));
        particles.set_heightmap(&floor)?;

        let world = world_pipeline(&device, format);
        let uniform = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<[Vec4; 10]>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &world.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: uniform.as_entire_binding() }],
        });
        let depth = depth_buffer(&device, UVec2::ONE);
        Ok(Self { particles, rain, time: 0.0, device, queue, depth, world, uniform, group })
    }

    /// With no `depth_ops`, the depth is read-only.
    fn pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        depth_ops: Option<wgpu::Operations<f32>>,
    ) -> wgpu::RenderPass<'a> {
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: &self.depth,
            depth_ops,
            stencil_ops: None,
        };
        let color = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        })
    }

    fn draw_world(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        view: &View,
        ball: Vec4,
    ) {
        let clip_from_world = view.clip_from_view * view.view_from_world;
        self.queue.write_buffer(
            &self.uniform,
            0,
            bytemuck::bytes_of(&[clip_from_world, clip_from_world.inverse()]),
        );
        self.queue.write_buffer(&self.uniform, 128, bytemuck::bytes_of(&[EYE.extend(1.0), ball]));
        let mut pass = self.pass(encoder, target, Some(Default::default()));
        pass.set_pipeline(&self.world);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
    }

    fn frame(&mut self, target: &wgpu::TextureView, dt: f32) -> Result<()> {
        let size = size_of_view(target);
        if size != size_of_view(&self.depth) {
            self.depth = depth_buffer(&self.device, size);
        }
        self.time += dt;
        let (ball, radius) = (Vec3::new(2.5 * (0.5 * self.time).sin(), 1.2, 0.0), 1.2);
        let projection =
            directx::perspective_infinite_reverse(0.9, size.x as f32 / size.y as f32, 0.1);
        let mut view = View::new(look_at_mat4(EYE, Vec3::Y, Vec3::Y), projection, size);
        (view.light_direction, view.light_color) = (Vec3::new(0.3, 0.6, -1.0), Vec3::splat(0.4));
        view.ambient = Vec3::splat(0.2);

        self.particles.emitter_mut(self.rain)?.set_sphere(0, ball, radius)?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.particles.simulate(&mut encoder, dt)?;
        self.draw_world(&mut encoder, target, &view, ball.extend(radius));
        self.particles.prepare_view(&mut encoder, &view, Some(&self.depth))?;
        self.particles.draw(&mut self.pass(&mut encoder, target, None))?;
        self.queue.submit([encoder.finish()]);
        Ok(())
    }
}

fn size_of_view(view: &wgpu::TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

/// The particles sample it too, for soft edges and the compute rasteriser.
fn depth_buffer(device: &wgpu::Device, size: UVec2) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: DEPTH,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn world_pipeline(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
    let (entry_point, options) = (None, wgpu::PipelineCompilationOptions::default);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point,
            compilation_options: options(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point,
            compilation_options: options(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
