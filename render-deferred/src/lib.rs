//! A deferred PBR renderer for wgpu, made for large outdoor scenes.
//!
//! It borrows the host's device, queue and encoder, and never submits or waits. A frame is four
//! calls on a [`Renderer`], between which the host may read and draw on its [`Targets`].
//!
//! ```
//! use render_deferred::glam::{Mat4, Vec3};
//! use render_deferred::{Camera, Draw, MaterialData, MeshData, Quality, Renderer};
//! use render_deferred::{Scene, Settings, TimeOfDay};
//!
//! # let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
//! # let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
//! # let output = device.create_texture(&wgpu::TextureDescriptor {
//! #     label: None,
//! #     size: wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 },
//! #     mip_level_count: 1,
//! #     sample_count: 1,
//! #     dimension: wgpu::TextureDimension::D2,
//! #     format: wgpu::TextureFormat::Rgba8UnormSrgb,
//! #     usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
//! #     view_formats: &[],
//! # });
//! let mut renderer = Renderer::new(&device, &queue, Settings::preset(Quality::Low))?;
//! renderer.resize(output.width(), output.height())?;
//! let ball = renderer.assets().mesh(&MeshData::uv_sphere(1.0, 32, 16))?;
//! let white = renderer.assets().material(&MaterialData::default())?;
//!
//! let mut scene = Scene::default();
//! scene.camera = Camera::looking_at(Vec3::new(0.0, 1.0, 4.0), Vec3::ZERO, Vec3::Y);
//! scene.environment.set_time_of_day(&TimeOfDay::new(17.5, 36.0));
//! scene.draws.push(Draw::new(&ball, &white, Mat4::IDENTITY));
//!
//! let mut encoder = device.create_command_encoder(&Default::default());
//! renderer.render(&mut encoder, &scene, &output)?;
//! queue.submit([encoder.finish()]);
//! assert_eq!(renderer.stats().draws, 1);
//! # device.poll(wgpu::PollType::wait_indefinitely())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod animation;
mod assets;
mod bounds;
mod error;
mod frame;
mod geometry;
mod gpu;
mod lighting;
mod model;
mod nature;
mod post;
mod prelude;
mod random;
mod renderer;
mod scene;
mod settings;
mod sky;
mod targets;

pub use animation::{Clip, ClipSample, CrossFade, Figure, Footing, Gait, Pose, Rig};
pub use assets::{
    AlphaMode, AssetData, Assets, ColorSpace, Instance, InstanceSet, Level, Material, MaterialData,
    Mesh, MeshData, MorphTarget, NormalSpace, Prototype, PrototypeData, Texture, TextureData,
    TextureMap, UploadQueue,
};
pub use bounds::Bounds;
pub use error::Error;
pub use frame::FrameInfo;
pub use gpu::PassTime;
pub use lighting::DecalLayers;
pub use model::{Ignored, Model, ModelError, ModelMeshes};
pub use nature::{Fur, Leaves, Plant, Tuft};
#[doc(hidden)]
pub use prelude::shader_sources;
pub use renderer::{FrameStats, Renderer};
pub use scene::{
    Atmosphere, Bender, Camera, CloudDeck, Draw, Environment, Exposure, Fog, Ground, GroundLayer,
    GroundTexture, InstanceDraw, Light, Lightning, Look, Orthographic, Scene, SkyLight, TimeOfDay,
    Water, Weather,
};
pub use settings::{DebugView, Quality, Settings};
pub use targets::Targets;
pub use {glam, wgpu};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
