//! From a file or a folder to its sheets.

use super::block::Meaning;
use super::crs::{Crs, Definition};
use super::file::{File, Unpacked};
use super::folder::{Folder, gunzipped};
use super::formats::{self, sidecar};
use super::mosaic::Mosaic;
use super::samples::Number;
use super::sheet::{Facts, Raster, Sheet};
use crate::source::{FileKind, Role, SIGNATURE_BYTES};
use crate::task::BoxFuture;
use crate::{Error, Placement, RangeReader, SourceOptions};
use glam::{DAffine2, DVec2};
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// How many levels of folders under a folder are searched.
const DEPTH: u32 = 4;
/// How many times over a file may be packed. Some surveys zip their zipped sheets.
const MOST_PACKINGS: u32 = 3;
/// Bytes of unpacked files that are kept: five 1″ cells.
const UNPACKED_BYTES: usize = 128 << 20;

/// Whether a file's name ends in a word for what surveys and GIS tools put beside heights. ASTER has `num`, Copernicus `hem`.
fn is_by_product(name: &str) -> bool {
    let words = [
        "aspect",
        "count",
        "curvature",
        "err",
        "error",
        "hem",
        "hillshade",
        "intensity",
        "mad",
        "num",
        "roughness",
        "slope",
        "std",
        "tpi",
        "tri",
    ];
    let stem = name.trim_end_matches(".gz").rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem.rsplit(['_', '-', '.', ' ']).next().is_some_and(|word| words.contains(&word))
}

pub(crate) async fn open_file(
    reader: RangeReader,
    role: Role,
    options: &SourceOptions,
) -> Result<Mosaic, Error> {
    let (name, path, is_remote) = (reader.name(), reader.place().to_owned(), reader.is_remote());
    let (file, folder) = match is_remote {
        true => (File::on_server(reader), Folder::Server(options)),
        // A folder that may not be listed has no notes to offer.
        false => {
            let folder = Folder::on_disk(Path::new(&path).parent().unwrap_or(Path::new("")), 0);
            (File::on_disk(path.clone()), folder.unwrap_or(Folder::Listed(Default::default())))
        }
    };
    let mut search = Search::new(role, options);
    search.visit(file, &path, &folder, 0, true).await?;
    let empty = || Error::unreadable(&name, "it holds no GeoTIFF or other sheet");
    let mut mosaic = search.finish(name.clone()).await?.ok_or_else(empty)?;
    mosaic.is_remote = is_remote;
    Ok(mosaic)
}

/// `None` if it holds no sheet.
pub(crate) async fn open_folder(
    path: &str,
    role: Role,
    options: &SourceOptions,
) -> Result<Option<Mosaic>, Error> {
    let mut search = Search::new(role, options);
    search.visit_all(&Folder::on_disk(Path::new(path), DEPTH)?, 0).await?;
    search.finish(path.into()).await
}

struct Search<'a> {
    role: Role,
    options: &'a SourceOptions,
    unpacked: Arc<Unpacked>,
    /// Each with whether it has 8 bits or fewer.
    sheets: Vec<(Sheet, bool)>,
    /// Sheets of one system share it, and so its datum shift.
    systems: Vec<(Definition, Arc<Crs>)>,
    notices: Vec<String>,
    /// Why the first file that was passed over is of no use.
    passed_over: Option<Error>,
}

impl<'a> Search<'a> {
    fn new(role: Role, options: &'a SourceOptions) -> Self {
        let unpacked = Arc::new(Unpacked::new(UNPACKED_BYTES));
        Self {
            role,
            options,
            unpacked,
            sheets: Vec::new(),
            systems: Vec::new(),
            notices: Vec::new(),
            passed_over: None,
        }
    }

    async fn finish(mut self, name: String) -> Result<Option<Mosaic>, Error> {
        // Surveys put hillshades and masks beside their heights.
        if self.role == Role::Terrain && self.sheets.iter().any(|(_, is_shallow)| !is_shallow) {
            self.sheets.retain(|(_, is_shallow)| !is_shallow);
        }
        if self.sheets.is_empty() {
            return self.passed_over.map_or(Ok(None), Err);
        }
        let mut footprints = HashMap::new();
        let twins = self.sheets.iter().find_map(|(sheet, _)| {
            let first = footprints.insert(
                sheet.bounds.map(|degrees| (degrees * 1e6).round() as i64),
                sheet.shown(),
            )?;
            Some(format!(
                "{first} and {} cover the same ground, and one hides the other",
                sheet.shown()
            ))
        });
        self.notices.extend(twins);
        let mut mosaic = Mosaic::new(
            name,
            self.sheets.into_iter().map(|(sheet, _)| sheet).collect(),
            self.options,
        )
        .await?;
        mosaic.info.notice = (!self.notices.is_empty()).then(|| self.notices.join("; "));
        Ok(Some(mosaic))
    }

    async fn visit_all(&mut self, folder: &Folder<'_>, packings: u32) -> Result<(), Error> {
        let mut files = folder.files();
        files.retain(|(_, file)| FileKind::of_name(&file.name).is_some());
        let is_sheet =
            |file: &File| !matches!(FileKind::of_name(&file.name), Some(FileKind::Foreign(..)));
        let is_alone = files.iter().filter(|(_, file)| is_sheet(file)).count() == 1;
        if self.role == Role::Terrain
            && files.iter().any(|(_, file)| is_sheet(file) && !is_by_product(&file.name))
        {
            files.retain(|(_, file)| !is_by_product(&file.name));
        }
        for (path, file) in files {
            self.visit(file.clone(), path, folder, packings, is_alone).await?;
        }
        Ok(())
    }

    /// A file that is not `alone` is passed over if it is of no use. One that is of use and faulty is always an error.
    fn visit<'b>(
        &'b mut self,
        file: File,
        path: &'b str,
        folder: &'b Folder<'_>,
        packings: u32,
        is_alone: bool,
    ) -> BoxFuture<'b, Result<(), Error>> {
        Box::pin(async move {
            let Some(kind) = FileKind::of(&file.name, &file.read(0..SIGNATURE_BYTES).await?) else {
                return Ok(());
            };
            let (shown, runner) = (file.shown.clone(), self.options.runner());
            let raster = match kind {
                FileKind::Zip if packings < MOST_PACKINGS => {
                    return self
                        .visit_all(
                            &Folder::in_zip(file, &self.unpacked, &runner).await?,
                            packings + 1,
                        )
                        .await;
                }
                FileKind::Gzip if packings < MOST_PACKINGS => {
                    let (file, path) = (
                        gunzipped(file, &self.unpacked, &runner).await?,
                        path.strip_suffix(".gz").unwrap_or(path),
                    );
                    return self.visit(file, path, folder, packings + 1, is_alone).await;
                }
                FileKind::Tiff => formats::geotiff::read(file, path, folder).await?,
                FileKind::Hgt => formats::hgt::read(file).await?,
                FileKind::AsciiGrid => formats::ascii_grid::read(file).await?,
                FileKind::Image => formats::image::read(file).await?,
                FileKind::Raw => formats::raw::read(file).await?,
                FileKind::Foreign("a note on another file", _) => return Ok(()),
                FileKind::PmTiles | FileKind::MbTiles if packings == 0 => {
                    let cause = "it is an archive of tiles, which is opened by its own name";
                    return self.pass_over(Error::unreadable(shown, cause));
                }
                _ => return self.pass_over(kind.refusal(&shown)),
            };
            raster.levels.iter().try_for_each(|level| level.check())?;
            if !self.suits(&raster) {
                return self.pass_over(self.role.mismatch(&shown));
            }
            let mut raster = sidecar::complete(raster, path, folder).await?;
            raster.facts.no_data = raster.facts.no_data.or(self.options.no_data);
            let is_bare = raster.facts.crs_from_pixel.is_none();
            if is_bare && !(is_alone && self.options.placement.is_some()) {
                let cause = format!(
                    "{shown} does not say where it lies; give it a world file and a .prj, or open it alone with a place and a size"
                );
                let fault = Error::invalid("placement", cause);
                // A picture among sheets is a preview of them.
                return if kind == FileKind::Image { self.pass_over(fault) } else { Err(fault) };
            }
            self.add(raster, matches!(kind, FileKind::Image | FileKind::Raw) || is_bare)
        })
    }

    fn pass_over(&mut self, cause: Error) -> Result<(), Error> {
        self.passed_over.get_or_insert(cause);
        Ok(())
    }

    fn suits(&self, raster: &Raster) -> bool {
        let is_picture = raster.levels[0].bands.len() == 3 || raster.palette.is_some();
        match self.role {
            Role::Terrain => !is_picture,
            Role::Imagery => is_picture || raster.coding().number == Number::Unsigned,
        }
    }

    /// A heightmap's numbers may stand for any range of heights.
    fn add(&mut self, raster: Raster, is_heightmap: bool) -> Result<(), Error> {
        let (shown, size) = (raster.levels[0].file.shown.clone(), raster.levels[0].size.as_dvec2());
        let (definition, crs_from_pixel) = match (
            raster.facts.crs_from_pixel,
            self.options.placement,
        ) {
            (None, Some(placement)) => place(placement, size, self.role)?,
            (affine, _) => {
                let stated = raster
                    .facts
                    .crs
                    .clone()
                    .or_else(|| self.options.crs.as_deref().map(Definition::new));
                let cause = format!(
                    "{shown} names no coordinate system; put a .prj file beside it, or give one such as EPSG:32612"
                );
                (stated.ok_or_else(|| Error::invalid("crs", cause))?, affine.unwrap_or_default())
            }
        };
        if !crs_from_pixel.inverse().is_finite() {
            return Err(Error::malformed(shown, "its pixels have no size"));
        }
        let middle = crs_from_pixel.transform_point2(size / 2.0);
        // The user's system also stands in for one that is not known.
        let crs = self.system(definition, middle).or_else(|cause| match &self.options.crs {
            Some(text) => self.system(Definition::new(text), middle),
            None => Err(cause),
        });
        let crs = crs.map_err(|cause| {
            Error::invalid(
                "crs",
                format!(
                    "that of {shown} cannot be used ({cause}); give another, or reproject the file"
                ),
            )
        })?;
        let meaning = match self.role {
            Role::Terrain => self.heights(&raster, &crs, is_heightmap)?,
            Role::Imagery => colours(&raster),
        };
        let datum = self
            .options
            .datum
            .or(raster.facts.datum)
            .or(crs.vertical.map(|it| it.datum))
            .unwrap_or_default();
        let is_shallow = raster.coding().bits <= 8;
        let sheet = Sheet::new(raster.levels, meaning, datum, crs, crs_from_pixel).ok_or_else(|| {
            let DVec2 { x, y } = middle;
            let cause = format!("in its coordinate system, its middle at {x}, {y} is no place on Earth between 85° south and north");
            Error::unreadable(shown, cause)
        })?;
        self.sheets.push((sheet, is_shallow));
        Ok(())
    }

    fn system(&mut self, definition: Definition, near: DVec2) -> Result<Arc<Crs>, String> {
        if let Some((_, crs)) = self.systems.iter().find(|(known, _)| *known == definition) {
            return Ok(crs.clone());
        }
        let crs = Arc::new(Crs::new(&definition, near)?);
        if crs.lacks_shift {
            self.notify("no shift from its datum to WGS84 is known, so it may lie some hundreds of metres off");
        }
        self.systems.push((definition, crs.clone()));
        Ok(crs)
    }

    fn notify(&mut self, notice: &str) {
        if !self.notices.iter().any(|known| known == notice) {
            self.notices.push(notice.into());
        }
    }

    fn heights(
        &mut self,
        raster: &Raster,
        crs: &Crs,
        is_heightmap: bool,
    ) -> Result<Meaning, Error> {
        let (Facts { no_data, scale, offset, unit, .. }, coding) = (&raster.facts, raster.coding());
        let no_data = no_data.map(|number| number as f32);
        let shown = &raster.levels[0].file.shown;
        match self.options.height_range.filter(|_| is_heightmap) {
            Some([low, high])
                if !(low < high
                    && crate::decode::EARTH.contains(&(low as f32))
                    && crate::decode::EARTH.contains(&(high as f32))) =>
            {
                return Err(Error::invalid(
                    "height_range",
                    format!("{low} to {high} m is no range of heights on Earth"),
                ));
            }
            Some([low, high]) => {
                let (steps, zero) = match (coding.number, 2f64.powi(coding.bits.into())) {
                    (Number::Float, _) => (1.0, 0.0),
                    (Number::Signed, count) => (count - 1.0, count / 2.0),
                    (Number::Unsigned, count) => (count - 1.0, 0.0),
                };
                let scale = (high - low) / steps;
                return Ok(Meaning::Heights {
                    scale,
                    offset: low + zero * scale,
                    no_data,
                    has_sentinels: false,
                });
            }
            None if raster.facts.crs_from_pixel.is_none()
                && coding.number == Number::Unsigned
                && scale.is_none() =>
            {
                return Err(Error::invalid(
                    "height_range",
                    format!("{shown} does not say which heights its black and white are"),
                ));
            }
            None => {}
        }
        let unit = unit.or(crs.vertical.map(|it| it.unit)).or(self.options.height_unit);
        if unit.is_none() && crs.is_in_feet {
            self.notify("its coordinates are in feet and it names no unit for heights, which are taken for metres; if they are not, give their unit");
        }
        let unit = unit.unwrap_or(1.0);
        let (scale, offset) = (scale.unwrap_or(1.0) * unit, offset.unwrap_or(0.0) * unit);
        if !(scale.is_normal() && offset.is_finite()) {
            return Err(Error::malformed(
                shown,
                format!("its heights have a scale of {scale} and an offset of {offset} m"),
            ));
        }
        Ok(Meaning::Heights { scale, offset, no_data, has_sentinels: true })
    }
}

fn colours(raster: &Raster) -> Meaning {
    let (no_data, bits) = (raster.facts.no_data.map(|number| number as f32), raster.coding().bits);
    match &raster.palette {
        Some(colours) => Meaning::Palette { colours: colours.clone(), no_data },
        // The mosaic finds it.
        None if bits > 8 => Meaning::Colours { white: f32::NAN, no_data },
        None => Meaning::Colours { white: ((1 << bits) - 1) as f32, no_data },
    }
}

/// A heightmap's outer samples lie on its edges, as in game engines, and a picture's pixels lie within them.
fn place(placement: Placement, size: DVec2, role: Role) -> Result<(Definition, DAffine2), Error> {
    let Placement { lon, lat, width, length } = placement;
    let cells = if role == Role::Terrain { (size - 1.0).max(DVec2::ONE) } else { size };
    let extent = DVec2::new(width, length.unwrap_or(width * cells.y / cells.x));
    if !(lon.abs() <= 180.0
        && lat.abs() <= 85.0
        && extent.cmpgt(DVec2::ZERO).all()
        && extent.cmple(DVec2::splat(4e6)).all())
    {
        let cause = format!(
            "{} × {} m at {lon}, {lat} is not up to 4,000 km, within 85° of the equator",
            extent.x, extent.y
        );
        return Err(Error::invalid("placement", cause));
    }
    let projection =
        format!("+proj=tmerc +lon_0={lon} +lat_0={lat} +k=1 +x_0=0 +y_0=0 +datum=WGS84 +units=m");
    let affine = DAffine2::from_scale(extent / cells * DVec2::new(1.0, -1.0))
        * DAffine2::from_translation(-size / 2.0);
    Ok((Definition::new(projection), affine))
}
