//! Parts of one large file.

use super::endpoint::Endpoint;
use super::open::normalise;
use super::{SourceOptions, local};
use crate::jobs::Runner;
use crate::net::url::is_url;
use crate::net::{Address, Body, Patience, Place};
use crate::task::block_on;
use crate::{Deferred, Error, Retry};
use std::fmt;
use std::future::ready;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Reads byte ranges of one file, on a server or on disk, as a [`TileSource`](crate::TileSource) for an archive of tiles needs.
///
/// Requests go the way of tiles: through the fetcher, with the key, the retries and the log of its [`SourceOptions`].
/// The disk cache keeps no ranges, since it could mix those of two versions of a file. Clones share their connections.
#[derive(Clone)]
pub struct RangeReader {
    endpoint: Arc<Endpoint>,
    place: String,
    retry: Retry,
    runner: Runner,
}

impl RangeReader {
    /// For a path or a URL, in which `{key}` is `api_key`. It sends no request.
    pub fn open(file: &str, options: &SourceOptions) -> Result<Self, Error> {
        let options = &SourceOptions { cache_dir: None, ..options.clone() };
        let (place, mut endpoint) = (normalise(file), Endpoint::new(options)?);
        endpoint.prepare(&place, options)?;
        if !is_url(&place) && !Path::new(&place).exists() {
            return Err(endpoint.http.secrets.hide_in_name(local::missing(&place)));
        }
        let retry = options.retry.outlasting(options.timeout);
        Ok(Self { endpoint: Arc::new(endpoint), place, retry, runner: options.runner() })
    }

    /// What may be shown of it.
    pub(crate) fn name(&self) -> String {
        self.endpoint.name_of(&self.place)
    }

    /// Its URL or path, which may hold a key.
    pub(crate) fn place(&self) -> &str {
        &self.place
    }

    pub(crate) fn is_remote(&self) -> bool {
        is_url(&self.place)
    }

    #[cfg(feature = "rasters")]
    pub(crate) fn longest_range(&self) -> u64 {
        self.endpoint.limits.bytes as u64
    }

    /// For a text that the file holds.
    pub(super) fn without_keys(&self, text: &str) -> String {
        self.endpoint.http.secrets.hide(text)
    }

    /// Blocks until it has the bytes, which are fewer than asked for only at the end of the file.
    /// A range may be as long as [`Limits::bytes`](crate::Limits::bytes).
    pub fn read(&self, range: Range<u64>) -> Result<Vec<u8>, Error> {
        block_on(self.read_async(range))?
    }

    /// [`Self::read`] without blocking.
    pub fn start_read(&self, range: Range<u64>) -> Deferred<Vec<u8>> {
        let reader = self.clone();
        Deferred::start(&self.runner, async move { reader.read_async(range).await })
    }

    /// [`Self::read`] as a future, for an [`AsyncTileSource`](crate::AsyncTileSource) to await.
    pub async fn read_async(&self, range: Range<u64>) -> Result<Vec<u8>, Error> {
        let Self { endpoint, place, retry, .. } = self;
        let Some(count) = range.end.checked_sub(range.start) else {
            return Err(Error::invalid("range", format!("{range:?} ends before it starts")));
        };
        let name = endpoint.name_of(place);
        let shown = format!("bytes {range:?} of {name}");
        if count > endpoint.limits.bytes as u64 {
            return Err(Error::too_large(shown, endpoint.limits.bytes, "bytes"));
        }
        if count == 0 {
            return Ok(Vec::new());
        }
        let address = match is_url(place) {
            true => endpoint.key().address(&Place::new(place), shown),
            false => Address::of_file(shown, place.clone()),
        };
        let (address, patience) =
            (Address { range: Some(range), ..address }, Patience::new(retry.patience));
        let as_it_is = |bytes: Body| ready(Ok(bytes));
        match retry.run(&patience, || endpoint.read(&address, &as_it_is, &patience)).await {
            Ok(Some(bytes)) => Ok(Arc::unwrap_or_clone(bytes)),
            Ok(None) if endpoint.http.is_cut_off(place) => {
                Err(Error::unreadable(name, "the source is offline"))
            }
            Ok(None) if endpoint.was_refused(place) => {
                Err(Error::KeyRejected { what: name, status: 403 })
            }
            Ok(None) => Err(Error::unreadable(name, "there is no such file")),
            Err(Error::TooLarge { .. }) => Err(Error::unreadable(
                name,
                "the server ignores ranges, and the whole file is past `Limits::bytes`",
            )),
            Err(fault) => Err(fault),
        }
    }
}

impl fmt::Debug for RangeReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RangeReader").field(&self.endpoint.name_of(&self.place)).finish()
    }
}
