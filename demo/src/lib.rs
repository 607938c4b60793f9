//! The seams between Foxrain's five libraries, for any game to use. Each file is one place where
//! they meet, and runs without a window.

mod autopilot;
mod collider_sync;
mod compositor;
mod decal_pass;
mod foot_splash;
mod heightmap_bake;
mod land;
mod load_gate;
mod minimap;
mod particle_pass;
mod rainfall;
mod ripple_trail;
mod sky;
mod species;
mod terrain_draws;
mod terrain_view;
mod tile_blend;
mod tile_uploads;
mod tyre_tracks;

pub use autopilot::{Autopilot, gentlest_way};
pub use collider_sync::{Change, ColliderSync};
pub use compositor::Compositor;
pub use decal_pass::{decal_host, light_with_decals};
pub use foot_splash::FootSplash;
pub use heightmap_bake::HeightmapBake;
pub use land::Land;
pub use load_gate::{LoadGate, Observation};
pub use minimap::Minimap;
pub use particle_pass::{draw_particles, particle_target, particle_view};
pub use rainfall::Rainfall;
pub use ripple_trail::RippleTrail;
pub use sky::place_sky;
pub use species::Species;
pub use terrain_draws::{GROUND_MASK, TerrainDraws};
pub use terrain_view::terrain_view;
pub use tyre_tracks::TyreTracks;
