//! The crate's tests, on a device with WebGPU's default limits.

mod canvas;
mod rain;
mod rig;
