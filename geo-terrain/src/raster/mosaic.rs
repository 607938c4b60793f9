//! Sheets as one source of Web Mercator tiles.

use super::block::{Cell, Meaning};
use super::crs::Crs;
use super::sheet::{Level, Sheet};
use super::warp::{Area, Mesh, Piece, TILE, WIDEST_GAP, WarpJob, tile_area};
use super::window::{BlockCache, Grid};
use crate::geodesy::wrap_longitude;
use crate::jobs::Runner;
use crate::lattice::Heights;
use crate::net::Patience;
use crate::source::{Loaded, Loader};
use crate::tiling::MAX_ZOOM;
use crate::{Error, HeightRaster, ImageTile, SourceInfo, SourceOptions, TileId, Tiling};
use glam::{DVec2, IVec2, UVec2};
use std::sync::Arc;

const TILING: Tiling = Tiling::WebMercator;
/// Bytes of decoded blocks that are kept.
const CACHE_BYTES: usize = if cfg!(target_family = "wasm") { 96 << 20 } else { 256 << 20 };
/// Decoding this many pixels takes a few tenths of a second.
const MANY_PIXELS: f64 = 40e6;
/// The most pixels of one sheet that a tile is made from. Only a projection far from its home needs more.
const LARGEST_WINDOW: u64 = 1 << 24;

pub(crate) struct Mosaic {
    pub info: SourceInfo,
    /// The zoom that queries use. Its pixels are so small that they add no error to the sheets' own.
    pub deepest_zoom: u8,
    pub is_remote: bool,
    /// The finest first.
    sheets: Vec<Sheet>,
    /// In all sheets together.
    pixels: f64,
    blocks: BlockCache,
}

impl Mosaic {
    /// There is at least one sheet, and all have heights or all have colours.
    pub(super) async fn new(
        name: String,
        mut sheets: Vec<Sheet>,
        options: &SourceOptions,
    ) -> Result<Self, Error> {
        // Sheets of one series differ a little in size on the map, and keep their order.
        sheets.sort_by_key(|sheet| (2.0 * sheet.pixel[1].log2()).round() as i32);
        if let Some(other) = sheets.iter().find(|sheet| sheet.datum != sheets[0].datum) {
            let cause = format!(
                "{} and {} measure heights from different datums; open them as layers",
                sheets[0].shown(),
                other.shown()
            );
            return Err(Error::unreadable(name, cause));
        }
        let (info, deepest_zoom) = describe(name, &sheets, options);
        let pixels =
            sheets.iter().map(|sheet| sheet.levels[0].size.as_dvec2().element_product()).sum();
        let mut mosaic = Self {
            info,
            deepest_zoom,
            is_remote: false,
            sheets,
            pixels,
            blocks: BlockCache::new(CACHE_BYTES),
        };
        mosaic.find_white(&options.runner()).await?;
        mosaic.info.middle = Some(mosaic.find_middle(&options.runner()).await?);
        Ok(mosaic)
    }

    /// Imagery of more than 8 bits seldom fills their range, so it is stretched, by the same amount in all sheets.
    async fn find_white(&mut self, runner: &Runner) -> Result<(), Error> {
        let is_unknown = |sheet: &Sheet| matches!(sheet.meaning, Meaning::Colours { white, .. } if white.is_nan());
        let Some(index) = self.sheets.iter().position(is_unknown) else { return Ok(()) };
        let grid = Grid { meaning: &Meaning::Numbers, ..self.thumbnail(index) };
        let window = grid.read(IVec2::ZERO, grid.size(), &BlockCache::new(0), runner).await?;
        let mut numbers: Vec<_> = window
            .cells
            .into_iter()
            .map(f32::from_bits)
            .filter(|&it| it > 0.0 && it < 65535.0)
            .collect();
        numbers.sort_by(f32::total_cmp);
        let brightest =
            numbers.get(numbers.len() * 99 / 100).map_or(65535.0, |number| number * 1.1);
        for sheet in &mut self.sheets {
            if let Meaning::Colours { white, .. } = &mut sheet.meaning
                && white.is_nan()
            {
                *white = brightest;
            }
        }
        Ok(())
    }

    /// The middle of all sheets if it has data, or else that of the data in the nearest sheet.
    async fn find_middle(&self, runner: &Runner) -> Result<(f64, f64), Error> {
        let middle = DVec2::from(self.info.middle());
        let distance = |&index: &usize| {
            let offset = self.sheets[index].middle() - middle;
            offset.with_x(wrap_longitude(offset.x)).length().to_bits()
        };
        let index = (0..self.sheets.len()).min_by_key(distance).unwrap_or(0);
        let sheet = &self.sheets[index];
        let (whole, void) = (sheet.levels[0].size.as_dvec2(), sheet.meaning.void());
        let place = |pixel: DVec2| {
            let place = sheet.crs.unproject(sheet.crs_from_pixel.transform_point2(pixel));
            if place.is_finite() { (wrap_longitude(place.x), place.y) } else { middle.into() }
        };
        let own = sheet.crs_from_pixel.inverse().transform_point2(sheet.crs.project(middle));
        let pixel =
            if own.cmpge(DVec2::ZERO).all() && own.cmple(whole).all() { own } else { whole / 2.0 };
        let around = self
            .grid(index, 1.0)
            .read(pixel.as_ivec2() - 1, UVec2::splat(2), &self.blocks, runner)
            .await?;
        if around.cells.iter().any(|&cell| cell != void) {
            return Ok(place(pixel));
        }
        let grid = self.thumbnail(index);
        let (size, window) =
            (grid.size(), grid.read(IVec2::ZERO, grid.size(), &self.blocks, runner).await?);
        let pixels =
            (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y).as_dvec2()));
        let known: Vec<_> = pixels
            .zip(&window.cells)
            .filter(|(_, cell)| **cell != void)
            .map(|(pixel, _)| pixel)
            .collect();
        let mean = known.iter().sum::<DVec2>() / known.len() as f64;
        let nearest = known.iter().min_by_key(|pixel| pixel.distance(mean).to_bits());
        Ok(place(nearest.map_or(pixel, |it| {
            (it * grid.step.as_dvec2() + 0.5) * whole / grid.level.size.as_dvec2()
        })))
    }

    fn thumbnail(&self, index: usize) -> Grid<'_> {
        self.grid(index, f64::from(self.sheets[index].levels[0].size.max_element()) / 64.0)
    }

    /// The coarsest grid of a sheet whose pixels are no wider than `width` of its own.
    fn grid(&self, index: usize, width: f64) -> Grid<'_> {
        let Sheet { levels, meaning, .. } = &self.sheets[index];
        let factor = |level: &Level| f64::from(levels[0].size.x) / f64::from(level.size.x);
        let nth = levels.iter().rposition(|level| factor(level) <= width).unwrap_or(0);
        let (level, factor) = (&levels[nth], factor(&levels[nth]));
        let step = 1 << ((width / factor).log2() as u32).min(24);
        let (pixels, under_tile) =
            (self.pixels / factor.powi(2), (f64::from(TILE) * width / factor).powi(2));
        if pixels.min(under_tile) > MANY_PIXELS
            && let Some(step) = skimming_step(level, step)
        {
            return Grid { level, meaning, id: (index, nth), step, kept_step: step };
        }
        // At this step, the whole level takes under half of the cache.
        let affordable =
            ((8.0 * pixels / CACHE_BYTES as f64).sqrt().ceil() as u32).next_power_of_two();
        Grid {
            level,
            meaning,
            id: (index, nth),
            step: UVec2::splat(step),
            kept_step: UVec2::splat(step.min(affordable)),
        }
    }

    async fn warp(&self, tile: TileId, runner: &Runner) -> Result<Option<Vec<Cell>>, Error> {
        let is_colour = self.sheets[0].meaning.is_colour();
        let (pixel, mut pieces) = (tile.span() / f64::from(TILE), Vec::new());
        let mut projected: Vec<(&Arc<Crs>, Mesh)> = Vec::new();
        for (index, sheet) in self.sheets.iter().enumerate() {
            for turn in [0.0, -360.0, 360.0] {
                let Some(area) = area_under(sheet, turn, tile, tile_area(is_colour)) else {
                    continue;
                };
                let known = projected.iter().position(|(crs, _)| Arc::ptr_eq(crs, &sheet.crs));
                let nth = known.unwrap_or_else(|| {
                    projected.push((&sheet.crs, project(tile, &sheet.crs)));
                    projected.len() - 1
                });
                let grid = self.grid(index, pixel / sheet.pixel[1]);
                let (pixel_from_crs, scale) = (
                    sheet.crs_from_pixel.inverse(),
                    grid.level.size.as_dvec2() / sheet.levels[0].size.as_dvec2(),
                );
                let turn = DVec2::X * if sheet.crs.is_geographic { turn } else { 0.0 };
                let mesh = projected[nth].1.map(|node| {
                    (pixel_from_crs.transform_point2(node + turn) * scale - 0.5)
                        / grid.step.as_dvec2()
                });
                let Some([low, high]) = mesh.extent(area) else { continue };
                let first = (low.floor().as_ivec2() - WIDEST_GAP - 1).max(IVec2::NEG_ONE);
                let end =
                    (high.floor().as_ivec2() + WIDEST_GAP + 3).min(grid.size().as_ivec2() + 1);
                let size = (end - first).max(IVec2::ZERO).as_uvec2();
                if u64::from(size.x) * u64::from(size.y) > LARGEST_WINDOW {
                    return Err(Error::too_large(
                        sheet.shown(),
                        LARGEST_WINDOW as usize,
                        "pixels under one tile",
                    ));
                }
                if size.min_element() >= 2 {
                    pieces.push(Piece {
                        window: grid.read(first, size, &self.blocks, runner).await?,
                        mesh,
                        area,
                    });
                }
            }
        }
        if pieces.is_empty() {
            return Ok(None);
        }
        Ok(runner.run(WarpJob { tile, is_colour, pieces }).await?.map(|cells| cells.0))
    }
}

/// A large file without overviews would have to be decoded whole for its coarsest tiles. These take only the first row
/// of each block instead or, where a block cannot be decoded in part, one block in nine.
fn skimming_step(level: &Level, step: u32) -> Option<UVec2> {
    let whole_blocks =
        |least: u32| (UVec2::splat(step) / level.block).max(UVec2::splat(least)) * level.block;
    let count = level.block_count();
    if level.planes.iter().all(|plane| plane.coding.codec.input_for(0).is_some()) {
        (count.y >= 4).then(|| whole_blocks(1).with_x(step))
    } else {
        (count.min_element() >= 24).then(|| whole_blocks(3))
    }
}

fn project(tile: TileId, crs: &Crs) -> Mesh {
    Mesh::new(|pixel| {
        let map = tile.to_map((pixel.as_dvec2() + 0.5) / f64::from(TILE));
        crs.project(DVec2::new(TILING.lon(map.x), TILING.lat(map.y)))
    })
}

/// The part of a tile's area that a sheet may reach, if `turn` degrees are taken off its longitudes.
fn area_under(sheet: &Sheet, turn: f64, tile: TileId, area: Area) -> Option<Area> {
    let [west, south, east, north] = sheet.bounds;
    let pixel = |lon: f64, lat: f64| {
        tile.within(DVec2::new((lon - turn + 180.0) / 360.0, TILING.y(lat.clamp(-89.0, 89.0))))
            * f64::from(TILE)
    };
    let (low, high) = (pixel(west, north), pixel(east, south));
    // The bounds come from a few points of the sheet, and its edges bulge between those.
    let margin = (high - low) / 100.0 + 2.0 + sheet.pixel[1] / tile.span() * f64::from(TILE);
    let (first, end) =
        ((low - margin).as_ivec2().max(area.first), (high + margin).as_ivec2().min(area.end));
    first.cmplt(end).all().then_some(Area { first, end })
}

/// Also gives the deepest zoom.
fn describe(name: String, sheets: &[Sheet], options: &SourceOptions) -> (SourceInfo, u8) {
    let around_first = |sheet: &Sheet| {
        let turn = ((sheet.middle().x - sheets[0].middle().x) / 360.0).round() * 360.0;
        let [west, south, east, north] = sheet.bounds;
        [DVec2::new(west - turn, south), DVec2::new(east - turn, north)]
    };
    let [low, high] = sheets
        .iter()
        .map(around_first)
        .fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let zoom_of = |width: f64| -(width * f64::from(TILE)).log2();
    let [narrow, wide] = sheets[0].pixel;
    let own = zoom_of(narrow.max(wide / 2.0));
    let is_colour = sheets[0].meaning.is_colour();
    // Heights are resampled twice on their way to a mesh, and that rounds off ridges unless the tiles' pixels are smaller.
    // Zoom 15 costs nothing, since a scene meshes finer tiles than that in any case.
    let finest =
        if is_colour { own.ceil() } else { 15f64.clamp((own + 0.5).ceil(), (own + 4.5).ceil()) };
    let limit = |zoom: f64| (zoom as u8).min(options.max_zoom.unwrap_or(MAX_ZOOM)).min(MAX_ZOOM);

    let mut info = SourceInfo::new(name, limit(finest));
    // There, the sheets are between an eighth and a quarter of a tile wide.
    info.min_zoom = ((-((high.x - low.x) / 360.0).log2() - 2.0) as u8).min(info.max_zoom);
    info.bounds = match high.x - low.x {
        359.0.. => [-180.0, low.y, 180.0, high.y],
        _ => [wrap_longitude(low.x), low.y, -wrap_longitude(-high.x), high.y],
    };
    (info.datum, info.bordered, info.has_exact_voids) =
        (options.datum.unwrap_or(sheets[0].datum), !is_colour, true);
    (info, limit(finest + 1.0))
}

impl Loader<Heights> for Mosaic {
    fn load<'a>(
        &'a self,
        tile: TileId,
        _: &'a Patience,
        runner: &'a Runner,
    ) -> Loaded<'a, Heights> {
        Box::pin(async move {
            let raster = |cells: Vec<Cell>| {
                HeightRaster::with_border(
                    TILE as usize,
                    cells.into_iter().map(f32::from_bits).collect(),
                )
            };
            self.warp(tile, runner)
                .await?
                .map(|cells| raster(cells).map(Heights::Raster))
                .transpose()
        })
    }
}

impl Loader<ImageTile> for Mosaic {
    fn load<'a>(
        &'a self,
        tile: TileId,
        _: &'a Patience,
        runner: &'a Runner,
    ) -> Loaded<'a, ImageTile> {
        Box::pin(async move {
            let image = |cells: Vec<Cell>| {
                ImageTile::new(
                    TILE as usize,
                    cells.into_iter().flat_map(Cell::to_le_bytes).collect(),
                )
            };
            self.warp(tile, runner).await?.map(image).transpose()
        })
    }
}
