//! The crate, used through its public API.

mod ball;
mod camera;
mod character;
mod errors;
mod events;
mod footing;
mod host;
mod parking;
mod queries;
mod rebase;
mod scene;
mod soak;
mod streaming;
mod time;
