//! PMTiles 3, on disk or by HTTP ranges.

use super::{Archive, Loaded, Metadata};
use crate::task::SharedCache;
use crate::{Error, Limits, RangeReader, TileId};
use pmtiles::{
    AsyncBackend, AsyncPmTilesReader, BackendResponse, Compression, DirEntry, Directory,
    DirectoryCache, PmtError, PmtResult, TileCoord, TileType,
};
use serde_json::json;

/// Bytes of leaf directories: some 700,000 tiles.
const DIRECTORIES_KEPT: usize = 16 << 20;

struct Backend {
    file: RangeReader,
    limits: Limits,
}

impl AsyncBackend for Backend {
    async fn read(&self, offset: u64, length: usize) -> PmtResult<BackendResponse> {
        let bytes = self
            .file
            .read_async(offset..offset + length as u64)
            .await
            .map_err(std::io::Error::other)?;
        // The reader would inflate a directory without limit.
        if let Err(fault @ Error::TooLarge { .. }) = self.limits.inflate(&bytes) {
            return Err(std::io::Error::other(fault.at(&self.file.name())).into());
        }
        Ok(BackendResponse::new(bytes.into()))
    }
}

struct Directories(SharedCache<u64, Directory>);

impl DirectoryCache for Directories {
    async fn get_dir_entry_or_insert(
        &self,
        offset: u64,
        tile: pmtiles::TileId,
        fetch: impl Future<Output = PmtResult<Directory>> + Send,
    ) -> PmtResult<Option<DirEntry>> {
        let load = async {
            let directory = fetch.await?;
            let bytes = directory.get_approx_byte_size();
            PmtResult::Ok((directory, bytes))
        };
        Ok(self.0.get_or_load(offset, load).await?.find_tile_id(tile).copied())
    }
}

struct PmTiles {
    reader: AsyncPmTilesReader<Backend, Directories>,
    name: String,
}

fn explain(name: &str, fault: PmtError) -> Error {
    match fault {
        PmtError::Reading(cause) => {
            cause.downcast().unwrap_or_else(|cause| Error::malformed(name, cause))
        }
        PmtError::UnexpectedNumberOfBytesReturned(..) => Error::malformed(name, "it is cut off"),
        PmtError::UnsupportedPmTilesVersion => {
            Error::unreadable(name, "it is not PMTiles 3; convert it with `pmtiles convert`")
        }
        PmtError::UnsupportedCompression(kind) => {
            Error::unreadable(name, format!("its compression is {kind:?}, and only gzip is read"))
        }
        cause => Error::malformed(name, format!("as PMTiles: {cause}")),
    }
}

pub(super) async fn open(
    file: RangeReader,
    limits: Limits,
) -> Result<(Box<dyn Archive>, Metadata), Error> {
    let (name, directories) = (file.name(), Directories(SharedCache::new(DIRECTORIES_KEPT)));
    let reader =
        AsyncPmTilesReader::try_from_cached_source(Backend { file, limits }, directories).await;
    let reader = reader.map_err(|fault| explain(&name, fault))?;
    let mut metadata: Metadata = match reader.get_metadata().await {
        Err(PmtError::InvalidMetadata) => Metadata::new(),
        text => {
            serde_json::from_str(&text.map_err(|fault| explain(&name, fault))?).unwrap_or_default()
        }
    };
    // The rest is often copied from an MBTiles file, and no longer true.
    metadata.retain(|key, _| matches!(&**key, "attribution" | "encoding"));
    let header = reader.get_header();
    let format = match (header.tile_type, header.tile_compression) {
        (TileType::Mvt | TileType::Mlt, _) => "pbf",
        (_, kind @ (Compression::Brotli | Compression::Zstd)) => {
            return Err(explain(&name, PmtError::UnsupportedCompression(kind)));
        }
        (TileType::Jpeg, _) => "jpg",
        _ => "png",
    };
    let bounds =
        [header.min_longitude, header.min_latitude, header.max_longitude, header.max_latitude];
    let facts = [
        ("format", json!(format)),
        ("minzoom", json!(header.min_zoom)),
        ("maxzoom", json!(header.max_zoom)),
        ("bounds", json!(bounds)),
    ];
    metadata.extend(facts.map(|(key, value)| (key.into(), value)));
    Ok((Box::new(PmTiles { reader, name }), metadata))
}

impl Archive for PmTiles {
    fn read(&self, tile: TileId) -> Loaded<'_, Vec<u8>> {
        Box::pin(async move {
            let Ok(address) = TileCoord::new(tile.zoom, tile.x, tile.y) else { return Ok(None) };
            let bytes =
                self.reader.get_tile(address).await.map_err(|fault| explain(&self.name, fault))?;
            Ok(bytes.map(Vec::from))
        })
    }
}
