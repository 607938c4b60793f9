//! The demo's tests: the seams one by one, the game without a GPU, and the whole program.

#[cfg(unix)]
mod browser;
mod camera;
mod collider_sync;
mod figure;
mod fine_ground;
#[path = "../../fox/game/mod.rs"]
#[allow(dead_code, unused_imports, reason = "what only the binary calls")]
mod game;
mod heightmap_bake;
mod on_stage;
mod play;
mod program;
mod rig;
mod ripple_trail;
mod rover;
mod server;
mod soak;
mod tour_checks;
#[cfg(target_os = "linux")]
mod window;
