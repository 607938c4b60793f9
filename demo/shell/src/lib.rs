//! What surrounds a game on streamed terrain: flags, sources, the GPU, a window, a web page or
//! neither, the HUD, pictures and the report.
//!
//! A program implements [`Game`] and calls [`main`]. Its Rust interface is not stable.

mod app;
mod canvas;
mod captions;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod finisher;
mod flags;
mod game;
mod gpu;
mod gpu_clock;
mod log;
mod place;
mod profile;
#[cfg(any(test, target_family = "wasm"))]
mod query;
mod report;
mod sources;
mod stall;
mod times;
#[cfg(target_family = "wasm")]
mod web;
mod window;

#[cfg(not(target_family = "wasm"))]
pub use desktop::{Headless, main};
pub use flags::{Flags, Quality, clock_time, hours, numbers};
pub use game::{Controls, Game, Guide, Marker, Opening, STEP, Weather};
pub use gpu::Gpu;
pub use place::Place;
pub use profile::Profile;
pub use times::{FrameTimes, JOBS, percentile};
#[cfg(target_family = "wasm")]
pub use web::main;
