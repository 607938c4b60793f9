//! Files that the user has given to the page. Each gets a URL that no server can have, which the fetcher answers itself.

use super::describe;
use crate::net::url::{BLOB_ROOT, escape, unescape};
use crate::{FetchError, FetchRequest, FetchResponse, FetchResult};
use js_sys::Uint8Array;
use std::cell::RefCell;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

thread_local! {
    /// Those that were given together, each with its name.
    static FOLDERS: RefCell<Vec<Vec<(String, Blob)>>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn add(files: Vec<(String, Blob)>) -> Vec<String> {
    FOLDERS.with_borrow_mut(|folders| {
        let urls = files
            .iter()
            .map(|(name, _)| format!("{BLOB_ROOT}{}/{}", folders.len(), escape(name)))
            .collect();
        folders.push(files);
        urls
    })
}

/// `None` for the URL of a server.
pub(super) async fn answer(request: &FetchRequest) -> Option<FetchResult> {
    let (folder, name) = request.url.strip_prefix(BLOB_ROOT)?.split_once('/').unwrap_or_default();
    let blob = FOLDERS.with_borrow(|folders| {
        let files = folders.get(folder.parse::<usize>().ok()?)?;
        files
            .iter()
            .find(|file| file.0.eq_ignore_ascii_case(&unescape(name)))
            .map(|file| file.1.clone())
    });
    let Some(blob) = blob else { return Some(Ok(FetchResponse::new(404, Vec::new()))) };
    Some(read(&blob, request).await)
}

async fn read(blob: &Blob, request: &FetchRequest) -> FetchResult {
    let size = blob.size() as u64;
    let (start, end) =
        request.range.as_ref().map_or((0, size), |range| (range.start, range.end.min(size)));
    if request.range.is_some() && start >= size {
        return Ok(FetchResponse::new(416, Vec::new()));
    }
    if end - start > request.max_bytes as u64 {
        return Err(FetchError::TooLarge);
    }
    let unreadable = |thrown| FetchError::Permanent(describe(&thrown));
    let part = blob.slice_with_f64_and_f64(start as f64, end as f64).map_err(unreadable)?;
    let bytes =
        Uint8Array::new(&JsFuture::from(part.array_buffer()).await.map_err(unreadable)?).to_vec();
    if request.range.is_none() {
        return Ok(FetchResponse::new(200, bytes));
    }
    let mut reply = FetchResponse::new(206, bytes);
    reply.headers.push(("content-range".into(), format!("bytes {start}-{}/{size}", end - 1)));
    Ok(reply)
}
