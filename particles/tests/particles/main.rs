//! The crate's tests, on a device with WebGPU's default limits.

mod births;
mod call_order;
mod canvas;
mod children;
mod contacts;
mod drawing;
mod expressions;
mod files;
mod forces;
mod geometry;
mod heightmap;
mod lifecycle;
mod limits;
mod long_runs;
mod looks;
mod order;
mod outlines;
mod overflow;
mod rain;
mod rasteriser;
mod rig;
mod sdf;
mod shaders;
mod step_rate;
mod step_rate_law;
mod textures;
