//! The crate from outside, against fake sources, temporary folders and loopback servers.

mod api;
mod budgets;
mod cache;
mod canyon;
mod encodings;
mod fixtures;
mod geodesy;
mod host;
mod https;
mod imagery;
mod images;
mod manifests;
mod mesh_tiles;
mod meshing;
mod network;
mod panics;
mod placeholders;
mod quantized_mesh;
mod queries;
mod rasters;
mod real_data;
mod selection;
mod server;
mod surface;
