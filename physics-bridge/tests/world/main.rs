//! The crate, used through its public API.

mod ball;
mod camera;
mod character;
mod errors;
mod events;
mod footing;
mod host;
mod impacts;
mod joints;
mod parking;
mod queries;
mod rapier_queries;
mod rates;
mod rebase;
mod scale;
mod scene;
mod soak;
mod streaming;
mod support;
mod time;
