//! A web page's own `fetch` and Web Workers, as a [`Fetcher`](crate::Fetcher) and a [`JobRunner`](crate::JobRunner).

mod blobs;
mod fetcher;
mod workers;

pub use fetcher::BrowserFetcher;
pub use workers::WebWorkers;

use wasm_bindgen::{JsCast, JsValue};

/// The message of what JavaScript threw.
fn describe(thrown: &JsValue) -> String {
    let message = thrown.dyn_ref::<js_sys::Error>().map(|error| error.message().into());
    message.or_else(|| thrown.as_string()).unwrap_or_else(|| "no cause was given".into())
}
