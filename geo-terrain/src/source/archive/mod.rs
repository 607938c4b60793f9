//! A pyramid of tiles in one file.

#[cfg(all(feature = "mbtiles", not(target_family = "wasm")))]
mod mbtiles;
#[cfg(feature = "pmtiles")]
mod pmtiles;

use super::endpoint::Endpoint;
use super::file_kind::FileKind;
use super::open::{Layer, describe};
use super::target::Role;
use super::{Loaded, RangeReader, SourceOptions, tilejson};
use crate::net::Place;
use crate::{Error, TileId};
use serde_json::{Map, Value, json};

pub(super) trait Archive: Send + Sync {
    /// A tile's file.
    fn read(&self, tile: TileId) -> Loaded<'_, Vec<u8>>;
}

/// What an archive says of itself, under TileJSON's names.
type Metadata = Map<String, Value>;

pub(super) async fn open(
    file: RangeReader,
    kind: FileKind,
    role: Role,
    options: &SourceOptions,
) -> Result<Layer, Error> {
    let name = file.name();
    let (archive, mut metadata) = read_metadata(&file, kind, options).await?;
    let format = metadata.get("format").and_then(Value::as_str).unwrap_or_default();
    match &*format.to_ascii_lowercase() {
        "pbf" | "mvt" => {
            return Err(Error::unreadable(name, "it holds vector tiles, not heights or pictures"));
        }
        "jpg" | "jpeg" if role == Role::Terrain => return Err(role.mismatch(&name)),
        _ => {}
    }
    metadata.insert("tiles".into(), json!(["{z}/{x}/{y}"]));
    let manifest =
        tilejson::parse(&Value::Object(metadata).to_string()).map_err(|fault| fault.at(&name))?;
    let max_zoom = manifest.maxzoom.into_iter().chain(options.max_zoom).min();
    let mut info = describe(&manifest, name, max_zoom, role.default_max_zoom(), options);
    info.credit = file.without_keys(&info.credit);

    let mut endpoint = Endpoint::new(options)?;
    endpoint.prepare(file.place(), &SourceOptions { cache_dir: None, ..options.clone() })?;
    (endpoint.templates, endpoint.archive) =
        (vec![Place::new(file.place())], Some((archive, info.name.clone())));
    Ok(Layer { endpoint, manifest, info, open_ended: false })
}

async fn read_metadata(
    file: &RangeReader,
    kind: FileKind,
    options: &SourceOptions,
) -> Result<(Box<dyn Archive>, Metadata), Error> {
    #[cfg(not(any(feature = "pmtiles", all(feature = "mbtiles", not(target_family = "wasm")))))]
    let _ = options;
    let cause = match kind {
        #[cfg(feature = "pmtiles")]
        FileKind::PmTiles => return pmtiles::open(file.clone(), options.limits).await,
        FileKind::MbTiles if file.is_remote() => {
            "it is MBTiles, which is read only from a disk; download it, or convert it with `pmtiles convert`"
        }
        #[cfg(all(feature = "mbtiles", not(target_family = "wasm")))]
        FileKind::MbTiles => return mbtiles::open(file, options.limits),
        _ => "it is an archive of tiles, which needs the `pmtiles` or `mbtiles` feature",
    };
    Err(Error::unreadable(file.name(), cause))
}
