//! The crate's own [`Fetcher`]: reqwest, on one thread for the whole process.
//!
//! reqwest's blocking client would not do: it panics when it is built, used or dropped inside a host's tokio runtime.

mod trust;

use super::{FetchError, FetchRequest, FetchResponse, FetchResult, Fetcher};
use crate::net::url::is_loopback;
use crate::{Completion, Error};
use reqwest::{Client, redirect};
use std::sync::{Arc, OnceLock};
use tokio::runtime::{Builder, Handle};
use trust::Trust;
use url::Url;

pub(super) struct WebClient(Arc<Connections>);

struct Connections {
    trust: Trust,
    /// One for each [`Route`].
    pools: [OnceLock<Result<Client, String>>; 3],
}

#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// Through the system's proxy, if it has one.
    Remote,
    /// No proxy must see it.
    SecureLoopback,
    /// It needs no certificates either, which take a while to read.
    Loopback,
}

/// The innermost cause: the outer ones only repeat the URL, key and all.
fn root_cause(mut fault: &dyn std::error::Error) -> String {
    while let Some(inner) = fault.source() {
        fault = inner;
    }
    let text = fault.to_string();
    text.split(" for url").next().unwrap_or_default().to_owned()
}

fn runtime() -> Result<&'static Handle, &'static String> {
    static RUNTIME: OnceLock<Result<Handle, String>> = OnceLock::new();
    let start = || {
        // Built on its own thread, so that it is never dropped inside another runtime.
        let (sender, started) = crossbeam_channel::bounded(1);
        let serve = move || match Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => {
                drop(sender.send(Ok(runtime.handle().clone())));
                runtime.block_on(std::future::pending())
            }
            Err(fault) => drop(sender.send(Err(fault))),
        };
        std::thread::Builder::new().name("terrain-http".into()).spawn(serve)?;
        started.recv().map_err(std::io::Error::other)?
    };
    let explain = |fault| format!("cannot start the HTTP client: {fault}");
    RUNTIME.get_or_init(|| start().map_err(explain)).as_ref()
}

impl WebClient {
    /// `root_certificates` is the text of a PEM file.
    pub fn new(root_certificates: Option<&str>) -> Result<Self, Error> {
        let trust = Trust::new(root_certificates)?;
        Ok(Self(Arc::new(Connections { trust, pools: Default::default() })))
    }
}

impl Fetcher for WebClient {
    fn fetch(&self, request: FetchRequest, done: Completion<FetchResult>) {
        let connections = self.0.clone();
        match runtime() {
            Ok(runtime) => drop(runtime.spawn(async move {
                let result = connections.get(request, &done).await;
                done.complete(result);
            })),
            Err(cause) => done.complete(Err(FetchError::Permanent(cause.clone()))),
        }
    }
}

impl Connections {
    async fn get(&self, request: FetchRequest, done: &Completion<FetchResult>) -> FetchResult {
        let url =
            Url::parse(&request.url).map_err(|cause| FetchError::Permanent(cause.to_string()))?;
        let route = match (is_loopback(&url), url.scheme()) {
            (false, _) => Route::Remote,
            (true, "https") => Route::SecureLoopback,
            (true, _) => Route::Loopback,
        };
        let client = self.pools[route as usize].get_or_init(|| self.connect(route));
        let mut builder =
            client.clone().map_err(FetchError::Permanent)?.get(url).timeout(request.timeout);
        for (name, value) in request.headers {
            builder = builder.header(name, value);
        }
        let mut reply = builder.send().await.map_err(|fault| match fault {
            _ if fault.is_timeout() => FetchError::TimedOut,
            _ if fault.is_builder() => FetchError::Permanent(root_cause(&fault)),
            _ => FetchError::Transient(root_cause(&fault)),
        })?;
        let mut response = FetchResponse::new(reply.status().as_u16(), Vec::new());
        for (name, value) in reply.headers() {
            let value = String::from_utf8_lossy(value.as_bytes());
            response = response.with_header(name.as_str(), value);
        }
        if !reply.status().is_success() {
            return Ok(response);
        }
        let declared = reply.content_length().unwrap_or(0);
        if declared > request.max_bytes as u64 {
            return Err(FetchError::TooLarge);
        }
        response.body.reserve_exact(declared as usize);
        let cut_off = |fault: reqwest::Error| match fault.is_timeout() {
            true => FetchError::TimedOut,
            false => FetchError::Transient(format!("the body was cut off: {}", root_cause(&fault))),
        };
        while let Some(chunk) = reply.chunk().await.map_err(cut_off)? {
            if done.is_cancelled() {
                return Err(FetchError::Transient("cancelled".into()));
            }
            if chunk.len() > request.max_bytes - response.body.len() {
                return Err(FetchError::TooLarge);
            }
            response.body.extend_from_slice(&chunk);
        }
        Ok(response)
    }

    fn connect(&self, route: Route) -> Result<Client, String> {
        let tls =
            if route == Route::Loopback { trust::unused_config()? } else { self.trust.config()? };
        let builder = Client::builder()
            .tls_backend_preconfigured(tls)
            .user_agent(concat!("geo-terrain/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none());
        let builder = if route == Route::Remote { builder } else { builder.no_proxy() };
        builder.build().map_err(|fault| root_cause(&fault))
    }
}
