#![doc = include_str!("../README.md")]

#[cfg(all(feature = "browser", target_family = "wasm"))]
mod browser;
mod climate;
mod crc;
mod decode;
mod edits;
mod elevation;
mod error;
mod fetch;
mod generated;
mod geodesy;
mod jobs;
mod lattice;
mod mesh;
mod net;
mod noise;
#[cfg(feature = "rasters")]
mod raster;
mod relief;
mod scatter;
mod scene;
mod source;
mod sources;
mod stream;
mod task;
mod texture;
mod tiling;
mod water;
mod wire;

pub use glam;

#[cfg(all(feature = "browser", target_family = "wasm"))]
pub use browser::{BrowserFetcher, WebWorkers};
pub use climate::{Climate, Landscape};
pub use decode::{Encoding, HeightRaster, ImageTile, Limits, QuantizedMesh};
pub use edits::{EditId, HeightEdit};
pub use elevation::{Elevation, ElevationService, PendingElevation};
pub use error::Error;
pub use fetch::{FetchError, FetchRequest, FetchResponse, FetchResult, Fetcher};
pub use geodesy::{Aabb, GeoFrame, Geodetic, Rigid};
pub use jobs::{Job, JobOutput, JobRunner};
pub use mesh::{MeshId, TileMesh, Triangulation};
pub use net::{LogEntry, NetworkLog, Outcome, Retry};
pub use scatter::{Cover, ScatterPoint, ScatterRule};
pub use scene::{
    Built, DrawnTile, GeoScene, Grid, Ground, PointOfInterest, Proposal, ProposalId, RayHit,
    SceneEvent, SceneSettings, SceneStats, SurfaceTile, View,
};
pub use source::{
    AsyncTileSource, Datum, ImagerySource, Placement, RangeReader, Reach, SourceInfo,
    SourceOptions, TerrainSource, TerrainTile, TileSource,
};
pub use sources::Sources;
pub use task::{Completion, Continuation, Deferred};
pub use texture::{Palette, Swatch, Texture, TextureId, UvTransform};
pub use tiling::{TileId, Tiling};
