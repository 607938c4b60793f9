//! GPU particles for Bevy. The README has a whole program.
//!
//! One [`particles::Particles`] lives in the render world. While the worlds are joined for extraction, `sync` hands it
//! the emitters and takes back their state. It is stepped once a frame, and each camera draws it.

mod asset;
mod audience;
mod camera;
mod emitter;
mod library;
mod lighting;
mod log;
mod one_shots;
mod passes;
#[cfg(feature = "pbr")]
mod shadows;
mod sorting;
mod steering;
mod sync;

use bevy::prelude::*;
use bevy::render::RenderApp;
pub use particles;

pub use self::asset::ParticleEffect;
pub use self::audience::CollisionCamera;
pub use self::emitter::{
    BoxCollider, CapsuleCollider, EmitterColliders, EmitterCommands, EmitterCounters,
    EmitterProperties, EmitterStatus, ParticleEmitter, PropertyValue, SphereCollider,
};
pub use self::sync::{ParticleGround, ParticleMemoryLimit, RebaseParticles};

/// What most games need.
pub mod prelude {
    pub use crate::{
        BoxCollider, CapsuleCollider, CollisionCamera, EmitterColliders, EmitterCommands,
        EmitterCounters, EmitterProperties, EmitterStatus, ParticleEffect, ParticleEmitter,
        ParticleGround, ParticleMemoryLimit, ParticlesPlugin, RebaseParticles, SphereCollider,
    };
}

/// Plays every [`ParticleEmitter`], and draws it for every 3D and 2D camera. Add it after `DefaultPlugins`.
#[derive(Default)]
pub struct ParticlesPlugin;

impl Plugin for ParticlesPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<ParticleEffect>()
            .add_message::<RebaseParticles>()
            .register_type::<ParticleEmitter>()
            .register_type::<EmitterProperties>()
            .register_type::<EmitterColliders>()
            .register_type::<EmitterStatus>()
            .register_type::<EmitterCounters>()
            .register_type::<ParticleMemoryLimit>()
            .register_type::<CollisionCamera>()
            .add_systems(PostUpdate, (passes::make_depth_readable, one_shots::despawn_finished))
            .add_observer(emitter::forget_state);
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            render_app.add_systems(ExtractSchedule, sync::extract);
            passes::add_to(render_app);
            app.preregister_asset_loader::<asset::EffectLoader>(asset::EXTENSIONS);
        }
    }

    fn finish(&self, app: &mut App) {
        if app.get_sub_app(RenderApp).is_some() {
            app.init_asset_loader::<asset::EffectLoader>();
        }
    }
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
