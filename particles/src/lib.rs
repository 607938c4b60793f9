//! GPU particles for any wgpu renderer.
//!
//! An [`Effect`] is plain data, built in Rust or loaded from JSON. [`Particles`] compiles it, runs
//! any number of emitters of it on the host's device, and draws them in the host's render pass. A
//! frame takes three calls: [`Particles::simulate`], [`Particles::prepare_view`] and
//! [`Particles::draw`].
//!
//! ```
//! use particles::glam::{Mat4, UVec2, Vec3, camera::rh};
//! use particles::{Assets, Blend, Effect, Facing, Initial, Layer, Particles, Render, Spawn};
//! use particles::{Target, View, modifier, shape, wgpu};
//!
//! # let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
//! # let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
//! # let (format, size) = (wgpu::TextureFormat::Rgba16Float, UVec2::splat(64));
//! let sparks = Layer::new("sparks", 10_000, Initial::new(1.0..=2.0).speed(3.0..=6.0))
//!     .spawn(Spawn::default().rate(4000.0))
//!     .shape(shape::Cone::new(0.4).radius(0.1))
//!     .modifier(modifier::Gravity::new(9.8))
//!     .render(Render::default().facing(Facing::Velocity).blend(Blend::Additive));
//!
//! let mut particles = Particles::new(&device, Target::new(format))?;
//! let effect = particles.add_effect(&Effect::new([sparks]), &Assets::default())?;
//! let fountain = particles.add_emitter(effect, Mat4::IDENTITY)?;
//!
//! // In each frame:
//! let mut encoder = device.create_command_encoder(&Default::default());
//! particles.emitter_mut(fountain)?.set_transform(Mat4::from_translation(Vec3::X))?;
//! particles.simulate(&mut encoder, 1.0 / 60.0)?;
//! let camera = rh::view::look_at_mat4(Vec3::new(0.0, 2.0, 8.0), Vec3::Y, Vec3::Y);
//! let lens = rh::proj::directx::perspective(1.0, 1.0, 0.1, 100.0);
//! particles.prepare_view(&mut encoder, &View::new(camera, lens, size), None)?;
//! # let target = device.create_texture(&wgpu::TextureDescriptor {
//! #     label: None, size: wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 },
//! #     mip_level_count: 1, sample_count: 1, dimension: wgpu::TextureDimension::D2, format,
//! #     usage: wgpu::TextureUsages::RENDER_ATTACHMENT, view_formats: &[],
//! # }).create_view(&Default::default());
//! # let color = wgpu::RenderPassColorAttachment { view: &target, depth_slice: None, resolve_target: None, ops: Default::default() };
//! # let your_pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() };
//! particles.draw(&mut encoder.begin_render_pass(&your_pass))?;
//! queue.submit([encoder.finish()]);
//! # device.poll(wgpu::PollType::wait_indefinitely())?;
//! # assert_eq!(particles.counters(fountain, "sparks")?.alive, 67);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each part of an effect has a `new` that takes its required fields, and a method for every field.
//! [`description`] has all of their keys as data, for editors.
//! The crate turns on no wgpu backend: the host's own dependency on wgpu does.

#![warn(missing_debug_implementations)]

mod assets;
mod budget;
mod check;
mod codegen;
pub mod description;
mod draw;
mod effect;
mod error;
mod gpu;
mod heightmap;
mod json;
mod logic;
mod particles;
mod precipitation;
mod serial;
mod shader_sources;
mod simulate;

pub use assets::{Assets, ForceGrid, Mesh, SdfGrid, Vertex};
pub use draw::{DepthDirection, FogFalloff, Light, PreparedView, Shadow, Target, View};
pub use effect::{
    Blend, Burst, ColorKey, Culling, Curve, CurveKey, Effect, Facing, Flipbook, Geometry, Initial,
    Layer, LayerSpace, Modifier, OnAlive, OnContact, OnDeath, Profile, Property, Range, Render,
    Sdf, Shape, SizeKey, Space, Spawn, Trail, modifier, sdf, shape,
};
pub use error::Error;
pub use heightmap::{Heightmap, Patch};
pub use logic::{
    Action, Attribute, Constant, EditorData, Expr, Graph, Input, Node, Op, action, node,
    shorthand as expr,
};
pub use particles::{
    CompiledEffect, EffectHandle, EmitterHandle, NewEffect, Particles, Rebuild, Rebuilt,
};
pub use precipitation::{Precipitation, Viewer};
#[doc(hidden)]
pub use shader_sources::shader_sources;
pub use simulate::{Counters, EmitterMut, Particle, Snapshot};
pub use {glam, wgpu};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
