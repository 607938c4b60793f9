//! Whether what the user typed is a pyramid of tiles, an archive of one, or rasters.

use super::file_kind::{FileKind, SIGNATURE_BYTES};
use super::open::{self, Opened};
use super::{RangeReader, SourceOptions, archive, local};
use crate::Error;
use crate::fetch::files;
use crate::net::url::{Parts, is_url};
use std::path::Path;

/// What a source is opened for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Terrain,
    Imagery,
}

impl Role {
    /// For a server that does not say how deep it goes.
    pub(super) fn default_max_zoom(self) -> u8 {
        if self == Self::Terrain { 15 } else { 19 }
    }

    /// The error for a file that has the other role. Its field is this role's name.
    pub fn mismatch(self, shown: &str) -> Error {
        match self {
            Self::Terrain => Error::invalid(
                "terrain",
                format!("{shown} holds a picture, not heights; open it as imagery"),
            ),
            Self::Imagery => Error::invalid(
                "imagery",
                format!("{shown} holds heights, not a picture; open it as terrain"),
            ),
        }
    }
}

pub(super) enum Target {
    Tiles(Box<Opened>),
    #[cfg(feature = "rasters")]
    Rasters(Box<crate::raster::Mosaic>),
}

pub(super) async fn open(
    place: &str,
    role: Role,
    options: &SourceOptions,
) -> Result<Target, Error> {
    let place = &open::normalise(place);
    let is_template = local::first_placeholder(place).is_some();
    let may_be_file = match is_url(place) {
        true => FileKind::of_name(Parts::of(place).path).is_some(),
        false => files::HAS_FILES && Path::new(place).is_file(),
    };
    if !is_template
        && may_be_file
        && let Some(kind) = kind_of(place, options).await?
    {
        return open_file(place, kind, role, options).await;
    }
    match open::open(place, options, role.default_max_zoom()).await {
        #[cfg(feature = "rasters")]
        Err(Error::NoTiles { what, cause }) if Path::new(place).is_dir() => {
            let mosaic = crate::raster::open_folder(place, role, options).await?;
            let cause = format!("{cause}, and no GeoTIFF or other sheet");
            mosaic
                .map(|mosaic| Target::Rasters(mosaic.into()))
                .ok_or(Error::NoTiles { what, cause })
        }
        // A download's URL need not end in the file's name.
        Err(fault @ (Error::Malformed { .. } | Error::TooLarge { .. }))
            if is_url(place)
                && !is_template
                && !matches!(&*Parts::of(place).extension(), "json" | "xml" | "html") =>
        {
            match kind_of(place, options).await {
                Ok(Some(kind)) => open_file(place, kind, role, options).await,
                _ => Err(fault),
            }
        }
        opened => opened.map(|opened| Target::Tiles(opened.into())),
    }
}

async fn kind_of(place: &str, options: &SourceOptions) -> Result<Option<FileKind>, Error> {
    let name = if is_url(place) { Parts::of(place).path } else { place };
    let length = SIGNATURE_BYTES.min(options.limits.bytes as u64);
    Ok(FileKind::of(name, &RangeReader::open(place, options)?.read_async(0..length).await?))
}

async fn open_file(
    place: &str,
    kind: FileKind,
    role: Role,
    options: &SourceOptions,
) -> Result<Target, Error> {
    let file = RangeReader::open(place, options)?;
    match kind {
        FileKind::Foreign(..) => Err(kind.refusal(&file.name())),
        FileKind::PmTiles | FileKind::MbTiles => {
            let top = archive::open(file, kind, role, options).await?;
            Ok(Target::Tiles(Opened { top, parents: Vec::new() }.into()))
        }
        #[cfg(feature = "rasters")]
        _ => Ok(Target::Rasters(crate::raster::open_file(file, role, options).await?.into())),
        #[cfg(not(feature = "rasters"))]
        _ => {
            Err(Error::unreadable(file.name(), "it is a raster, which needs the `rasters` feature"))
        }
    }
}
