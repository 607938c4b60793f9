//! Projected decals for any deferred wgpu renderer.
