//! What a node holds, and the recipe by which a worker makes it.

use super::SceneSettings;
use super::finest::Finest;
use super::tree::Facts;
use super::volume::Volume;
use crate::lattice::{Gathered, Patch};
use crate::mesh::{self, MeshTarget};
use crate::source::Geoid;
use crate::texture::{normal_texture, paint, tile_normals};
use crate::{Error, Palette, SourceInfo, TerrainSource, Texture, TileId, TileMesh};
use std::sync::Arc;

/// The error of the finest tiles, in metres, where their share of triangles allows.
const FINEST_TOLERANCE: f32 = 0.1;
/// Room for one plain colour texture. It is the same with imagery and without, so imagery never changes the selection.
const COLOUR_BYTES: usize = 460_000;
/// A view to the horizon shows about this many tiles, and each gets an equal share of the triangle budget.
const TILES_IN_VIEW: usize = 100;
/// The largest share. Selection judges a tile by its error with this many triangles, whatever its own share: a tighter
/// budget makes rougher meshes, and their errors would call for more tiles.
const FULL_SHARE: usize = 16_384;
/// A regional source is looked for from this many times further away than its tiles would be refined.
const SEARCH_REACH: f32 = 8.0;

pub(super) struct Surface {
    pub mesh: Arc<TileMesh>,
    pub normals: Arc<Texture>,
    pub painted: Arc<Texture>,
}

pub(super) struct Content {
    /// `None` where no level has data.
    pub surface: Option<Surface>,
    pub facts: Facts,
    /// Source tiles that had failed when this was made.
    pub lacking: Vec<TileId>,
}

impl Content {
    pub fn bytes(&self) -> usize {
        self.surface.as_ref().map_or(0, |surface| {
            surface.mesh.bytes() + surface.normals.bytes() + surface.painted.bytes()
        })
    }
}

/// A node's imagery.
pub(super) struct Draped {
    /// `None` where the source has none.
    pub texture: Option<Arc<Texture>>,
    /// Levels by which it is sharper than a plain texture.
    pub sharpness: u8,
    pub lacking: Vec<TileId>,
}

impl Draped {
    pub fn bytes(&self) -> usize {
        self.texture.as_ref().map_or(0, |texture| texture.bytes())
    }
}

pub(super) struct Recipe {
    pub info: SourceInfo,
    pub geoid: Option<Geoid>,
    pub finest: Finest,
    palette: Palette,
    paint_cells: usize,
    most_triangles: usize,
}

impl Recipe {
    pub fn new(terrain: &TerrainSource, settings: &SceneSettings, has_imagery: bool) -> Self {
        let info = terrain.info().clone();
        Self {
            finest: Finest::new(&info),
            geoid: terrain.geoid.clone(),
            palette: settings.palette.clone().unwrap_or_else(|| info.palette.clone()),
            paint_cells: if has_imagery { 128 } else { 256 },
            most_triangles: (settings.triangle_budget / TILES_IN_VIEW).clamp(128, FULL_SHARE),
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
    fn nominal_error(&self, tile: TileId, source_size: usize) -> f32 {
        self.info.tiling.size(tile).max_element() as f32 / (1.5 * source_size.max(256) as f32)
    }

    pub fn void(&self, tile: TileId, lacking: Vec<TileId>) -> Content {
        let reach = match tile.zoom {
            zoom if zoom < self.info.min_zoom => SEARCH_REACH,
            zoom if zoom < self.info.max_zoom => 1.0,
            _ => 0.0,
        };
        Content {
            surface: None,
            facts: Facts::void(tile, &self.info, reach * self.nominal_error(tile, 256)),
            lacking,
        }
    }

    pub fn make(
        &self,
        tile: TileId,
        source_size: usize,
        tiles: &Gathered,
        lacking: Vec<TileId>,
    ) -> Result<Content, Error> {
        let _span = tracing::debug_span!("build_tile", %tile).entered();
        let Some((surface, facts)) = self.surface(tile, source_size, tiles) else {
            return Ok(self.void(tile, lacking));
        };
        let mut coordinates = surface.mesh.positions().as_flattened().iter();
        if self.geoid.is_some() && !coordinates.all(|coordinate| coordinate.is_finite()) {
            return Err(Error::invalid("geoid", format!("it is not finite all over tile {tile}")));
        }
        Ok(Content { surface: Some(surface), facts, lacking })
    }

    fn surface(
        &self,
        tile: TileId,
        source_size: usize,
        tiles: &Gathered,
    ) -> Option<(Surface, Facts)> {
        let (cells, nominal) =
            (self.cells(tile, source_size), self.nominal_error(tile, source_size));
        let patch = Patch::new(tile, self.info.tiling, cells, &tiles.window()?);
        let [low, high] = patch.range()?;
        let frame = mesh::tile_frame(tile, self.info.tiling, [low, high]);
        let normals = tile_normals(&patch, &frame);
        let target = if self.finest.includes(tile) {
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
        };
        let (mesh, demand) = mesh::build(
            &patch,
            frame,
            &normals,
            tiles.zoom_under(tile)?,
            target,
            self.geoid.as_ref(),
        )?;
        let normals = normal_texture(&normals, cells + 1);
        let triangles = mesh.indices().len() / 3;
        let facts = Facts {
            volume: Volume::of(&mesh, self.info.tiling, [low, high], self.geoid.as_ref()),
            heights: [low, high],
            skirt: mesh.surface_bounds.min.y - mesh.bounds().min.y,
            error: demand.error.max(nominal),
            triangles: triangles as u32,
            allotment: demand.triangles.min(target.most_triangles).max(triangles) as u32,
            bytes: (mesh.bytes() + normals.bytes() + COLOUR_BYTES) as u32,
            known: true,
            refinable: true,
        };
        let painted = paint(&patch, &self.palette, self.paint_cells.min(8 * cells));
        Some((
            Surface {
                mesh: Arc::new(mesh),
                normals: Arc::new(normals),
                painted: Arc::new(painted),
            },
            facts,
        ))
    }
}
