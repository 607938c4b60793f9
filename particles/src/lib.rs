//! GPU particles for any wgpu renderer.
