//! What a `{z}/{x}/{y}.EXT` folder holds, and how its files are numbered.

use super::manifest::{Bounds, Manifest};
use crate::tiling::MAX_ZOOM;
use crate::{Error, SourceInfo, TileId};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 5] = ["png", "webp", "jpg", "jpeg", "terrain"];
/// How many columns of a zoom, and files of a column, are looked at.
const SAMPLE: usize = 64;

/// The entries whose names are numbers, with or without an extension.
fn numbered(folder: &Path) -> impl Iterator<Item = (u32, PathBuf)> + use<> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter_map(|path| Some((path.file_stem()?.to_str()?.parse().ok()?, path)))
}

/// The least and greatest zoom among a folder's sub-folders.
pub(super) fn zooms(folder: &Path) -> Option<(u8, u8)> {
    let zooms: BTreeSet<u32> = numbered(folder)
        .filter(|(zoom, path)| *zoom <= MAX_ZOOM.into() && path.is_dir())
        .map(|z| z.0)
        .collect();
    Some((*zooms.first()? as u8, *zooms.last()? as u8))
}

/// The manifest that the folder lacks, from a sample of its files at every zoom.
pub(super) fn survey(folder: &Path) -> Result<Manifest, Error> {
    std::fs::read_dir(folder).map_err(|cause| Error::unreadable(folder.display(), cause))?;
    let files = numbered(folder)
        .flat_map(|(_, zoom)| numbered(&zoom).take(SAMPLE))
        .flat_map(|(_, column)| numbered(&column).take(SAMPLE));
    let extensions: BTreeSet<String> = files
        .filter_map(|(_, file)| Some(file.extension()?.to_str()?.to_owned()))
        .filter(|extension| EXTENSIONS.contains(&&*extension.to_ascii_lowercase()))
        .collect();
    if extensions.is_empty() {
        let cause = format!(
            "it holds no tiles.json, layer.json or {{z}}/{{x}}/{{y}}.{}",
            EXTENSIONS.join(", .")
        );
        return Err(Error::NoTiles { what: folder.display().to_string(), cause });
    }
    let template = |extension| {
        folder.join(format!("{{z}}/{{x}}/{{y}}.{extension}")).to_string_lossy().into_owned()
    };
    Ok(Manifest::of(extensions.iter().map(template).collect()))
}

/// Pairs of files in one column whose rows are `y` and `y + 1`, from the finest zoom up. They are the same on any file system.
pub(super) fn successive_rows(folder: &Path) -> impl Iterator<Item = [PathBuf; 2]> {
    let sorted = |folder: &Path| numbered(folder).collect::<BTreeSet<_>>();
    let columns = sorted(folder)
        .into_iter()
        .rev()
        .flat_map(move |(_, zoom)| sorted(&zoom).into_iter().take(SAMPLE));
    columns.filter_map(move |(_, column)| {
        let files = Vec::from_iter(sorted(&column));
        let pairs: Vec<_> = files.windows(2).filter(|pair| pair[1].0 - pair[0].0 == 1).collect();
        // The middle of a column is the likeliest to have data.
        pairs.get(pairs.len() / 2).map(|pair| [pair[0].1.clone(), pair[1].1.clone()])
    })
}

/// The bounds of a folder's coarsest tiles, and a place in the middle of its finest.
pub(super) fn whereabouts(folder: &Path, manifest: &Manifest) -> Option<(Bounds, (f64, f64))> {
    let ((least, greatest), tiling) = (zooms(folder)?, manifest.tiling());
    let spread: fn(&[Column]) -> Option<Vec<&Column>> = |columns| {
        Some(columns.iter().step_by(columns.len() / SAMPLE + 1).chain(columns.last()).collect())
    };
    let coarsest = Sample::at(folder, least, spread)?.tiles(manifest)?;
    let corners =
        coarsest.into_iter().map(|tile| [0.0, 1.0].map(|end| tiling.lon_lat(tile, end, end)));
    let bounds = corners.map(|[(west, north), (east, south)]| [west, south, east, north]);
    let bounds =
        bounds.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])?;
    let mut column =
        Sample::at(folder, greatest, |columns| Some(vec![columns.get(columns.len() / 2)?]))?
            .tiles(manifest)?;
    column.sort();
    Some((bounds, tiling.lon_lat(*column.get(column.len() / 2)?, 0.5, 0.5)))
}

/// Its number and its folder.
type Column = (u32, PathBuf);

/// The numbers of some files at a folder's finest zoom, from its first column and its last.
pub(super) struct Sample {
    level: u8,
    files: Vec<[u32; 2]>,
}

impl Sample {
    pub fn of(folder: &Path) -> Option<Self> {
        Self::at(folder, zooms(folder)?.1, |columns| {
            Some([columns.first()?, columns.last()?].into())
        })
    }

    /// From the columns of a zoom that `choose` picks out of all, which are in order.
    fn at(folder: &Path, level: u8, choose: fn(&[Column]) -> Option<Vec<&Column>>) -> Option<Self> {
        let mut columns: Vec<_> =
            numbered(&folder.join(level.to_string())).filter(|(_, path)| path.is_dir()).collect();
        columns.sort();
        let files = choose(&columns)?
            .into_iter()
            .flat_map(|(x, column)| numbered(column).map(|(y, _)| [*x, y]));
        let files: Vec<_> = files.collect();
        (!files.is_empty()).then_some(Self { level, files })
    }

    /// The tiles that the files are, if they are numbered as `manifest` says.
    fn tiles(&self, manifest: &Manifest) -> Option<Vec<TileId>> {
        let zoom = self.level.checked_add_signed(-manifest.zoom_offset)?;
        let tile = |&[x, y]: &[u32; 2]| {
            let tile = TileId::new(zoom, x, y);
            let exists = x < manifest.tiling().roots() << zoom && y < 1 << zoom;
            exists.then(|| {
                if manifest.rows_from_south { TileId { y: tile.tms_row(), ..tile } } else { tile }
            })
        };
        Some(self.files.iter().filter_map(tile).collect())
    }

    /// Whether any of the files lies within `bounds`, if they are numbered as `manifest` says.
    pub fn touches(&self, bounds: Bounds, manifest: &Manifest) -> bool {
        let mut info = SourceInfo::new("", 0);
        (info.bounds, info.tiling) = (bounds, manifest.tiling());
        self.tiles(manifest).into_iter().flatten().any(|tile| info.overlaps(tile))
    }

    /// How many degrees the first and last columns are from the western and eastern bounds, together.
    pub fn misfit(&self, [west, _, east, _]: Bounds, manifest: &Manifest) -> f64 {
        let tiles = self.tiles(manifest).unwrap_or_default();
        let (Some(&first), Some(&last)) = (tiles.first(), tiles.last()) else {
            return f64::INFINITY;
        };
        let lon = |tile, u| manifest.tiling().lon_lat(tile, u, 0.0).0;
        (lon(first, 0.0) - west).abs() + (lon(last, 1.0) - east).abs()
    }
}
