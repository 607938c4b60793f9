//! Requests through the browser, and the likely cause of one that fails: a page is never told.

use super::describe;
use crate::net::url::is_loopback;
use crate::{Completion, FetchError, FetchRequest, FetchResponse, FetchResult, Fetcher};
use js_sys::{Array, Promise, Uint8Array};
use url::Url;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    AbortSignal, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestInit,
    RequestMode, Response,
};

// A window and a worker both have these.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = fetch)]
    fn global_fetch(url: &str, init: &RequestInit) -> Promise;
    #[wasm_bindgen(thread_local_v2, js_name = origin)]
    static ORIGIN: String;
}

/// Sends requests with the browser's `fetch`, and so through its cache.
///
/// A server on another origin has to allow the page with CORS. Where a request fails and the server
/// does answer, the error says so. The browser follows redirects itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct BrowserFetcher;

impl BrowserFetcher {
    /// Gives a URL for each file that the user has picked or dropped, from its name and its content.
    ///
    /// A source with this fetcher opens that URL, and reads only the parts that it needs. Files that are added
    /// together lie in one folder, so a raster finds its `.prj` and its world file. The URLs last as long as the page.
    pub fn add_files(files: impl IntoIterator<Item = (String, web_sys::Blob)>) -> Vec<String> {
        super::blobs::add(files.into_iter().collect())
    }
}

impl Fetcher for BrowserFetcher {
    fn fetch(&self, request: FetchRequest, done: Completion<FetchResult>) {
        spawn_local(async move {
            if let Some(result) = super::blobs::answer(&request).await {
                return done.complete(result);
            }
            let milliseconds = request.timeout.as_millis().try_into().unwrap_or(u32::MAX);
            let deadline = AbortSignal::timeout_with_u32(milliseconds);
            let result = exchange(&request, &deadline, &done).await;
            done.complete(
                result
                    .map_err(|fault| if deadline.aborted() { FetchError::TimedOut } else { fault }),
            );
        });
    }
}

async fn exchange(
    request: &FetchRequest,
    deadline: &AbortSignal,
    done: &Completion<FetchResult>,
) -> FetchResult {
    let refused = |thrown| FetchError::Permanent(describe(&thrown));
    let (init, headers) = (RequestInit::new(), Headers::new().map_err(refused)?);
    for (name, value) in &request.headers {
        headers.set(name, value).map_err(refused)?;
    }
    init.set_headers(&headers);
    init.set_signal(Some(deadline));
    let Ok(response) = JsFuture::from(global_fetch(&request.url, &init)).await else {
        return Err(diagnose(&request.url, deadline).await);
    };
    let response: Response = response.unchecked_into();

    let body = read_body(&response, request.max_bytes, done).await?;
    let mut reply = FetchResponse::new(response.status(), body);
    for pair in Array::from(&response.headers()) {
        let pair: Array = pair.unchecked_into();
        reply.headers.extend(pair.get(0).as_string().zip(pair.get(1).as_string()));
    }
    Ok(reply)
}

/// It stops at `most` bytes, and when nothing waits for them any more.
async fn read_body(
    response: &Response,
    most: usize,
    done: &Completion<FetchResult>,
) -> Result<Vec<u8>, FetchError> {
    let mut body = Vec::new();
    let Some(stream) = response.body() else { return Ok(body) };
    let reader: ReadableStreamDefaultReader = stream.get_reader().unchecked_into();
    let cut_off = |why: String| FetchError::Transient(format!("the reply was cut off: {why}"));
    loop {
        let read = JsFuture::from(reader.read()).await.map_err(|why| cut_off(describe(&why)))?;
        let read: ReadableStreamReadResult = read.unchecked_into();
        if read.get_done() == Some(true) {
            return Ok(body);
        }
        let chunk: Uint8Array = read.get_value().unchecked_into();
        let is_too_large = chunk.length() as usize > most - body.len();
        if is_too_large || done.is_cancelled() {
            drop(JsFuture::from(reader.cancel()).await);
            return Err(if is_too_large {
                FetchError::TooLarge
            } else {
                cut_off("cancelled".into())
            });
        }
        body.extend(chunk.to_vec());
    }
}

/// A request whose reply the page may not read needs no CORS, so it tells a server that is there from one that is not.
///
/// Lack of CORS is a passing fault: many servers leave the header off their 503 alone.
async fn diagnose(url: &str, deadline: &AbortSignal) -> FetchError {
    let page = ORIGIN.with(String::clone);
    let Some(target) =
        Url::parse(url).ok().filter(|url| url.origin().ascii_serialization() != page)
    else {
        return FetchError::Transient("no answer".into());
    };
    if page.starts_with("https:") && target.scheme() == "http" && !is_loopback(&target) {
        return FetchError::Permanent("a page on HTTPS may not read from a server on HTTP".into());
    }
    let init = RequestInit::new();
    init.set_method("HEAD");
    init.set_mode(RequestMode::NoCors);
    init.set_signal(Some(deadline));
    FetchError::Transient(match JsFuture::from(global_fetch(url, &init)).await {
        Ok(_) => "the server answers, but this page may not read the reply. The likely cause is \
                  that it lacks CORS: the header Access-Control-Allow-Origin"
            .into(),
        Err(_) => "no answer: the server is out of reach, or the browser blocks it".into(),
    })
}
