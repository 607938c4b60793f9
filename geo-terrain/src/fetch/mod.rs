//! Where bytes come from: the interface that a host implements, and the crate's own HTTP client and files.

pub(crate) mod files;
mod interface;
#[cfg(all(feature = "http", not(target_family = "wasm")))]
mod web;

pub use interface::{FetchError, FetchRequest, FetchResponse, FetchResult, Fetcher};

use crate::{Error, SourceOptions};
use std::sync::Arc;

/// The host's fetcher or else the crate's own, if it has one.
pub(crate) fn choose(options: &SourceOptions) -> Result<Option<Arc<dyn Fetcher>>, Error> {
    #[cfg(all(feature = "http", not(target_family = "wasm")))]
    if options.fetcher.is_none() {
        return Ok(Some(Arc::new(web::WebClient::new(options.root_certificates.as_deref())?)));
    }
    if options.root_certificates.is_some() {
        let cause = "only the crate's own HTTP client reads them, and it is not in use";
        return Err(Error::invalid("root_certificates", cause));
    }
    Ok(options.fetcher.clone())
}

pub(crate) fn no_fetcher(what: &str) -> Error {
    let cause =
        format!("{what} needs one, or the `http` feature on a target other than WebAssembly");
    Error::invalid("fetcher", cause)
}
