//! A deferred PBR renderer for wgpu, made for large outdoor scenes.
