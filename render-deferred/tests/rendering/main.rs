//! The renderer through its public API, on a device with WebGPU's default limits.

mod animation;
mod canyon;
mod clocks;
mod deformation;
mod gallery;
mod glass;
#[cfg(all(feature = "draco", feature = "ktx2", feature = "meshopt"))]
mod gltf_codecs;
mod gltf_files;
mod gltf_materials;
mod gltf_parts;
mod gltf_sizes;
mod gltf_writer;
mod ground;
mod host;
mod instances;
mod lamps;
mod materials;
mod nature;
mod occlusion;
mod pictures;
mod real_models;
mod refusals;
mod settings;
mod shaders;
mod shading;
mod shadows;
mod sky;
mod stage;
mod storm;
mod streaming;
mod submits;
mod temporal;
mod views;
