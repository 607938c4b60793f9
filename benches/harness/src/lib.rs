//! A headless device, read-back and GPU timing, for the workspace's tests and benchmarks.
//!
//! Everything here panics on failure, and a missing adapter is a failure: a GPU test never skips.

mod device;
mod readback;
mod timing;

pub use device::Gpu;
pub use wgpu;
