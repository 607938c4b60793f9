//! The job that makes a tile's mesh and its own textures from heights.

use super::Finest;
use super::geoid_grid::TileGeoid;
use super::job::Compute;
use crate::edits::{Edits, Placed};
use crate::geodesy::Geoid;
use crate::lattice::{Gathered, Patch, Samples, Surroundings};
use crate::mesh::{self, MeshTarget};
use crate::relief;
use crate::scatter::{Plot, Site};
use crate::texture::{normal_texture, paint, tile_normals};
use crate::water::{Lake, Waters};
use crate::wire::Bulk;
use crate::{Aabb, Error, Palette, SourceInfo, TerrainSource, Texture, TileId, TileMesh, Tiling};
use crate::{ScatterRule, SceneSettings};
use glam::DVec2;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The error of the finest tiles, in metres, where their share of triangles allows.
const FINEST_TOLERANCE: f32 = 0.1;
/// A view to the horizon shows about this many tiles, and each gets an equal share of the triangle budget.
const TILES_IN_VIEW: usize = 100;
/// The largest share. Selection judges a tile by its error with this many triangles, whatever its own share: a tighter
/// budget makes rougher meshes, and their errors would call for more tiles.
const FULL_SHARE: usize = 16_384;
/// Cells along the side of a finest tile that has an edit. They are then 1.2 m wide at most.
const EDITED_CELLS: usize = 256;
/// With a smaller share of triangles, the finest tiles' relief has half as many cells along a side.
const LEAST_FOR_RELIEF: usize = 1000;

/// What the meshes of one scene have in common.
#[derive(Clone)]
pub(crate) struct Recipe {
    pub info: SourceInfo,
    pub geoid: Option<Geoid>,
    pub finest: Finest,
    palette: Palette,
    paint_cells: usize,
    /// A tile's share of the triangle budget.
    pub most_triangles: usize,
    pub scatter: Vec<ScatterRule>,
    pub edits: Edits,
    pub relief: f32,
    pub has_water: bool,
}

impl Recipe {
    pub fn new(terrain: &TerrainSource, settings: &SceneSettings, has_imagery: bool) -> Self {
        let widest_scattered =
            settings.scatter.iter().map(ScatterRule::widest_tile).fold(0.0, f32::max);
        let info = terrain.info().clone();
        Self {
            finest: Finest::new(&info, settings.relief > 0.0),
            relief: settings.relief,
            has_water: settings.water,
            geoid: terrain.geoid.clone(),
            palette: settings.palette.as_ref().unwrap_or(&info.palette).clone(),
            paint_cells: if has_imagery { 128 } else { 256 },
            most_triangles: Self::share_of(settings.triangle_budget),
            scatter: settings.scatter.clone(),
            edits: Edits::new(info.tiling, widest_scattered.into()),
            info,
        }
    }

    pub fn share_of(triangle_budget: usize) -> usize {
        (triangle_budget / TILES_IN_VIEW).clamp(128, FULL_SHARE)
    }

    /// Cells along a tile's side: the source's pixels, as long as there are enough of them.
    pub fn cells(&self, tile: TileId, source_size: usize) -> usize {
        let own = source_size >> tile.zoom.saturating_sub(self.info.max_zoom);
        match self.info.meshes {
            true => own.clamp(32, if self.finest.includes(tile) { 64 } else { 256 }),
            false => own.max(source_size.min(32)),
        }
    }

    /// The lattice from which a tile's relief is made, if it has any.
    pub fn guide_bits(&self, tile: TileId, source_size: usize) -> Option<u8> {
        relief::guide_bits(tile, self.info.tiling, self.cells(tile, source_size))
            .filter(|_| self.relief > 0.0)
    }

    /// The greatest reach of the scatter rules for which a tile is too coarse, or 0.
    pub fn lacking_reach(&self, tile: TileId) -> f32 {
        let lacks = |rule: &&ScatterRule| rule.home(tile, self.info.tiling, self.finest).is_none();
        self.scatter.iter().filter(lacks).map(|rule| rule.reach).fold(0.0, f32::max)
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

#[derive(Clone)]
pub(crate) struct MeshJob {
    pub recipe: Arc<Recipe>,
    pub tile: TileId,
    /// Pixels along a side of the source's tiles.
    pub source_size: usize,
    pub tiles: Gathered,
    /// For each scatter rule, unless the tile is too coarse for it.
    pub plots: Vec<Option<Plot>>,
    /// What relief and water need beyond the tile.
    pub surroundings: Option<Surroundings>,
    pub waters: Option<Waters>,
}

/// A tile's mesh and textures, with what selection needs to know of them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Surface {
    #[serde(with = "crate::wire::shared")]
    pub mesh: Arc<TileMesh>,
    #[serde(with = "crate::wire::shared")]
    pub normals: Arc<Texture>,
    #[serde(with = "crate::wire::shared")]
    pub painted: Arc<Texture>,
    /// The least and the greatest of the heights that the mesh was made from.
    pub heights: [f32; 2],
    /// Metres across its middle, eastwards and southwards.
    pub size: [f32; 2],
    /// In the mesh's frame, around all those heights, however few of them are its vertices.
    pub bounds: Aabb,
    /// The geometric error in metres, and no less than the nominal one.
    pub error: f32,
    /// What the triangle budget sets aside for it: no fewer than it has, and never a smaller share of a tighter budget.
    pub budgeted_triangles: u32,
    /// The longitude and latitude of each scatter point, until the host's cover has had its say.
    pub scattered_at: Vec<Bulk<DVec2>>,
    /// Those that were found in it, for its descendants.
    pub lakes: Vec<Lake>,
}

/// A [`MeshJob`] with only what its one tile needs of the recipe.
#[derive(Serialize, Deserialize)]
pub(crate) struct Meshing {
    tile: TileId,
    tiling: Tiling,
    samples: Samples,
    /// That of the finest data under the tile, if there is any.
    source_zoom: Option<u8>,
    cells: usize,
    nominal_error: f32,
    target: MeshTarget,
    geoid: Option<TileGeoid>,
    palette: Palette,
    paint_cells: usize,
    edits: Vec<Placed>,
    /// What the heights are refined to, before relief and edits are added.
    refined_cells: usize,
    plots: Vec<Option<Plot>>,
    surroundings: Option<Surroundings>,
    relief: f32,
    waters: Option<Waters>,
}

impl From<MeshJob> for Meshing {
    fn from(
        MeshJob { recipe, tile, source_size, tiles, plots, surroundings, waters }: MeshJob,
    ) -> Self {
        let (tiling, cells) = (recipe.info.tiling, recipe.cells(tile, source_size));
        let nominal_error = recipe.nominal_error(tile, source_size);
        let edits: Vec<_> = recipe.edits.on(tile).map(|(_, edit)| Placed::clone(edit)).collect();
        let is_refined = !edits.is_empty() && recipe.finest.includes(tile);
        let relief = recipe.guide_bits(tile, source_size).map_or(0.0, |_| recipe.relief);
        // With a small share of triangles, a finest tile would spend them all on its edges.
        let relief_cells = relief::CELLS
            >> u8::from(recipe.finest.includes(tile) && recipe.most_triangles < LEAST_FOR_RELIEF);
        let refined_cells = cells.max(if is_refined {
            EDITED_CELLS
        } else if relief > 0.0 {
            relief_cells
        } else {
            0
        });
        Self {
            edits,
            refined_cells,
            surroundings,
            relief,
            waters,
            plots,
            tile,
            tiling,
            source_zoom: tiles.zoom_under(tile),
            samples: Samples::Tiles(tiles),
            cells,
            nominal_error,
            target: recipe.target(tile, refined_cells, nominal_error),
            geoid: recipe.geoid.clone().map(|geoid| TileGeoid::new(geoid, tile, tiling)),
            palette: recipe.palette.clone(),
            paint_cells: recipe.paint_cells.min(8 * cells),
        }
    }
}

impl Meshing {
    fn surface(&self) -> Option<Surface> {
        let Self { tile, tiling, refined_cells: cells, target, .. } = *self;
        let geoid = self.geoid.as_ref().map(|geoid| &geoid.height);
        let mut patch = Patch::new(tile, tiling, self.cells, &*self.samples.window()?);
        if cells > self.cells {
            patch = patch.refined(cells);
        }
        let area = self.surroundings.as_ref().and_then(|it| it.area(tiling));
        if let Some(area) = area.as_ref().filter(|_| self.relief > 0.0) {
            relief::apply(&mut patch, area, self.relief);
        }
        self.edits.iter().for_each(|edit| edit.apply(&mut patch));
        patch.range()?;
        let painted = Arc::new(paint(&patch, &self.palette, self.paint_cells));
        let (depths, lakes) =
            self.waters.as_ref().map(|it| it.flood(&mut patch, area.as_ref())).unwrap_or_default();
        let heights = patch.range()?;
        let frame = mesh::tile_frame(tile, tiling, heights);
        let normals = tile_normals(&patch, &frame);
        let (mut mesh, demand) =
            mesh::build(&patch, frame, &normals, self.source_zoom?, target, geoid)?;
        let (all, own) =
            (mesh::tile_bounds(tile, tiling, heights, &frame, 8, geoid), mesh.surface_bounds);
        let triangles = mesh.indices().len() / 3;
        let normal_map = Arc::new(normal_texture(&normals, &depths, cells + 1));
        mesh.depths = Bulk(depths);
        let site = Site {
            mesh: &mesh,
            patch: &patch,
            normals: &normals,
            has_relief: self.relief > 0.0,
            is_finest: target.whole_edges,
            width: tiling.size(tile).y as f32,
            edits: &self.edits,
        };
        let points = |plot: &Option<Plot>| {
            let (points, places) = plot.as_ref().map(|plot| plot.points(&site)).unwrap_or_default();
            (Bulk(points), Bulk(places))
        };
        let (scatter, scattered_at) = self.plots.iter().map(points).unzip();
        mesh.scatter = scatter;
        Some(Surface {
            scattered_at,
            mesh: Arc::new(mesh),
            normals: normal_map,
            painted,
            lakes,
            size: (tiling.scale(frame.anchor().lat) * tile.span()).as_vec2().into(),
            heights,
            bounds: Aabb::around([all.min, all.max, own.min, own.max]),
            error: demand.error.max(self.nominal_error),
            budgeted_triangles: demand.triangles.min(target.most_triangles).max(triangles) as u32,
        })
    }
}

impl Compute for Meshing {
    type Output = Option<Surface>;
    const VERB: &str = "meshing";

    fn tile(&self) -> Option<TileId> {
        Some(self.tile)
    }

    fn run(&self) -> Result<Self::Output, Error> {
        let tile = self.tile;
        let _span = tracing::debug_span!("build_tile", %tile).entered();
        let Some(surface) = self.surface() else { return Ok(None) };
        let mut coordinates = surface.mesh.positions().as_flattened().iter();
        if self.geoid.is_some() && !coordinates.all(|coordinate| coordinate.is_finite()) {
            return Err(Error::invalid("geoid", format!("it is not finite all over tile {tile}")));
        }
        Ok(Some(surface))
    }
}
