//! The job that makes a tile's mesh and its own textures from heights.

use super::Finest;
use super::job::Compute;
use crate::lattice::{Gathered, Patch};
use crate::mesh::{self, MeshTarget};
use crate::source::Geoid;
use crate::texture::{normal_texture, paint, tile_normals};
use crate::{Aabb, Error, Palette, SourceInfo, TerrainSource, Texture, TileId, TileMesh};
use std::sync::Arc;

/// The error of the finest tiles, in metres, where their share of triangles allows.
const FINEST_TOLERANCE: f32 = 0.1;
/// A view to the horizon shows about this many tiles, and each gets an equal share of the triangle budget.
const TILES_IN_VIEW: usize = 100;
/// The largest share. Selection judges a tile by its error with this many triangles, whatever its own share: a tighter
/// budget makes rougher meshes, and their errors would call for more tiles.
const FULL_SHARE: usize = 16_384;

/// What the meshes of one scene have in common.
pub(crate) struct Recipe {
    pub info: SourceInfo,
    pub geoid: Option<Geoid>,
    pub finest: Finest,
    palette: Palette,
    paint_cells: usize,
    most_triangles: usize,
}

impl Recipe {
    pub fn new(
        terrain: &TerrainSource,
        palette: Option<&Palette>,
        triangle_budget: usize,
        has_imagery: bool,
    ) -> Self {
        let info = terrain.info().clone();
        Self {
            finest: Finest::new(&info),
            geoid: terrain.geoid.clone(),
            palette: palette.unwrap_or(&info.palette).clone(),
            paint_cells: if has_imagery { 128 } else { 256 },
            most_triangles: (triangle_budget / TILES_IN_VIEW).clamp(128, FULL_SHARE),
            info,
        }
    }

    /// Cells along a tile's side: the source's pixels, as long as there are enough of them.
    pub fn cells(&self, tile: TileId, source_size: usize) -> usize {
        let own = source_size >> tile.zoom.saturating_sub(self.info.max_zoom);
        match self.info.meshes {
            true => own.clamp(32, if self.finest.includes(tile) { 64 } else { 256 }),
            false => own.max(source_size.min(32)),
        }
    }

    /// The error that keeps a tile's texels small on the screen, however well its triangles fit.
    pub fn nominal_error(&self, tile: TileId, source_size: usize) -> f32 {
        self.info.tiling.size(tile).max_element() as f32 / (1.5 * source_size.max(256) as f32)
    }

    fn target(&self, tile: TileId, cells: usize, nominal: f32) -> MeshTarget {
        if self.finest.includes(tile) {
            // Whole edges take about 24 triangles a cell, skirts included.
            MeshTarget {
                tolerance: FINEST_TOLERANCE,
                most_triangles: self.most_triangles + 28 * cells,
                judged_triangles: usize::MAX,
                whole_edges: true,
            }
        } else {
            MeshTarget {
                tolerance: (nominal / 3.0).max(FINEST_TOLERANCE),
                most_triangles: self.most_triangles,
                judged_triangles: FULL_SHARE,
                whole_edges: false,
            }
        }
    }
}

pub(crate) struct MeshJob {
    pub recipe: Arc<Recipe>,
    pub tile: TileId,
    /// Pixels along a side of the source's tiles.
    pub source_size: usize,
    pub tiles: Gathered,
}

/// A tile's mesh and textures, with what selection needs to know of them.
pub(crate) struct Surface {
    pub mesh: Arc<TileMesh>,
    pub normals: Arc<Texture>,
    pub painted: Arc<Texture>,
    /// The least and the greatest of the heights that the mesh was made from.
    pub heights: [f32; 2],
    /// In the mesh's frame, around all those heights, however few of them are its vertices.
    pub bounds: Aabb,
    /// The geometric error in metres, and no less than the nominal one.
    pub error: f32,
    /// What the triangle budget sets aside for it: no fewer than it has, and never a smaller share of a tighter budget.
    pub budgeted_triangles: u32,
}

impl MeshJob {
    fn surface(&self) -> Option<Surface> {
        let Self { ref recipe, tile, source_size, ref tiles } = *self;
        let (tiling, geoid) = (recipe.info.tiling, recipe.geoid.as_ref());
        let (cells, nominal) =
            (recipe.cells(tile, source_size), recipe.nominal_error(tile, source_size));
        let patch = Patch::new(tile, tiling, cells, &tiles.window()?);
        let heights = patch.range()?;
        let frame = mesh::tile_frame(tile, tiling, heights);
        let normals = tile_normals(&patch, &frame);
        let target = recipe.target(tile, cells, nominal);
        let (mesh, demand) =
            mesh::build(&patch, frame, &normals, tiles.zoom_under(tile)?, target, geoid)?;
        let (all, own) =
            (mesh::tile_bounds(tile, tiling, heights, &frame, 8, geoid), mesh.surface_bounds);
        let triangles = mesh.indices().len() / 3;
        Some(Surface {
            mesh: Arc::new(mesh),
            normals: Arc::new(normal_texture(&normals, cells + 1)),
            painted: Arc::new(paint(&patch, &recipe.palette, recipe.paint_cells.min(8 * cells))),
            heights,
            bounds: Aabb::around([all.min, all.max, own.min, own.max]),
            error: demand.error.max(nominal),
            budgeted_triangles: demand.triangles.min(target.most_triangles).max(triangles) as u32,
        })
    }
}

impl Compute for MeshJob {
    type Output = Option<Surface>;
    const VERB: &str = "meshing";

    fn tile(&self) -> TileId {
        self.tile
    }

    fn run(&self) -> Result<Self::Output, Error> {
        let tile = self.tile;
        let _span = tracing::debug_span!("build_tile", %tile).entered();
        let Some(surface) = self.surface() else { return Ok(None) };
        let mut coordinates = surface.mesh.positions().as_flattened().iter();
        if self.recipe.geoid.is_some() && !coordinates.all(|coordinate| coordinate.is_finite()) {
            return Err(Error::invalid("geoid", format!("it is not finite all over tile {tile}")));
        }
        Ok(Some(surface))
    }
}
