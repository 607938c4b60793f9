//! What the public types promise beyond their methods.

use geo_terrain::*;

/// Compiling is the check: a type that loses one of these traits breaks its users.
const _: () = {
    const fn shareable<T: Send + Sync + std::fmt::Debug>() {}
    shareable::<(GeoScene, SceneSettings, SceneStats, View, PointOfInterest, Proposal)>();
    shareable::<(TerrainSource, ImagerySource, SourceOptions, SourceInfo, NetworkLog, Error)>();
    shareable::<(ElevationService, PendingElevation, Elevation, TerrainTile, ImageTile)>();
    shareable::<(DrawnTile, Built, TileMesh, Texture, Triangulation, GeoFrame, Palette)>();
    shareable::<(Job, JobOutput, Completion<JobOutput>, Continuation, Deferred<TerrainSource>)>();
    shareable::<(FetchRequest, FetchResult, RangeReader)>();
    const fn unwind_safe<T: std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    unwind_safe::<(SourceOptions, PendingElevation)>();
    shareable::<(SceneEvent, SurfaceTile)>();
};
