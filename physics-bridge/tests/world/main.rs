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
mod obstacles;
mod parking;
mod queries;
mod rapier_queries;
mod rates;
mod rebase;
mod scale;
mod scene;
mod sensors;
mod soak;
mod stairs;
mod streaming;
mod support;
mod time;
mod vehicle;
