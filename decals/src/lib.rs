//! Projected decals for any deferred wgpu renderer.
//!
//! [`Decals`] keeps a pool of projectors. Lit ones change the colour, normal, roughness and
//! emission of the surface before the host lights it; unlit ones blend over the lit picture. The
//! host describes its G-buffer with a [`Host`], and lends its device, queue and encoder.
//!
//! ```
//! use decals::glam::{Mat4, Vec3};
//! use decals::{Decals, DepthDirection, Host, Ripple, Settings, Surface, View};
//! # let gpu = harness::Gpu::shared();
//! # let (device, queue) = (&gpu.device, &gpu.queue);
//! # let depth = device.create_texture(&wgpu::TextureDescriptor {
//! #     label: None,
//! #     size: wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 },
//! #     mip_level_count: 1,
//! #     sample_count: 1,
//! #     dimension: wgpu::TextureDimension::D2,
//! #     format: wgpu::TextureFormat::Depth32Float,
//! #     usage: wgpu::TextureUsages::TEXTURE_BINDING,
//! #     view_formats: &[],
//! # }).create_view(&Default::default());
//! # let (view_from_world, clip_from_view) = (Mat4::IDENTITY, Mat4::IDENTITY);
//! # let mut encoder = device.create_command_encoder(&Default::default());
//!
//! let host = Host::new(DepthDirection::Reversed);
//! let mut decals = Decals::new(device, queue, &host, Settings::default())?;
//! let ripple = Ripple::default();
//! let rings = decals.add_texture(&ripple.images()?)?;
//! decals.insert(ripple.decal(rings, Vec3::new(2.0, 0.0, -3.0), 0.7))?;
//!
//! // Each frame, between the G-buffer and the lighting:
//! decals.advance(1.0 / 60.0)?;
//! let view = View::new(view_from_world, clip_from_view, [64, 64]);
//! if let Some(layers) = decals.render_lit(&mut encoder, &view, &Surface::new(&depth))? {
//!     // Bind `layers.color` and the rest, and call `apply_decals` from `LAYERS_WGSL`.
//! #   assert_eq!(layers.color.texture().width(), 64);
//! }
//! # Ok::<(), decals::Error>(())
//! ```

mod decal;
mod decals;
mod error;
mod host;
mod identity;
mod pool;
mod render;
mod ripple;
mod settings;
mod texture;

pub use decal::{
    Blend, Decal, Fade, Growth, Lit, NormalBlend, Playback, Projector, Shading, Volume,
};
pub use decals::Decals;
pub use error::Error;
pub use glam;
pub use host::{DepthDirection, Host, Normals, Receivers, Surface, View};
pub use pool::{DecalHandle, Stats};
pub use render::{LAYERS_WGSL, Layers};
pub use ripple::Ripple;
pub use settings::Settings;
pub use texture::{Images, TextureHandle};
pub use wgpu;
