//! Where two libraries meet. Each file is one meeting, and runs without a window.

pub mod collider_sync;
pub mod foot_splash;
pub mod heightmap_bake;
pub mod load_gate;
pub mod reanchor;
pub mod ripple_trail;
pub mod terrain_draws;
pub mod tile_uploads;
