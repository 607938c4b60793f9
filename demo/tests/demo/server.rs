//! A folder on loopback, as a poor tile service or a plain file host would serve it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tiny_http::{Header, Request, Response, Server};

use crate::rig::Dice;

#[derive(Clone, Copy)]
pub struct Service {
    /// Each tile takes its own time between these, so tiles overtake each other.
    pub latency_ms: [f32; 2],
    /// The share of tiles from zoom 11 on that do not exist.
    pub missing: f32,
    pub seed: u64,
}

/// Lets any page read a reply.
pub const CORS: (&str, &str) = ("access-control-allow-origin", "*");

/// Stops when dropped.
pub struct TileServer(Arc<Server>);

impl TileServer {
    pub fn start(folder: &str, service: Service) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let (listener, folder) = (server.clone(), PathBuf::from(folder));
        std::thread::spawn(move || {
            for request in listener.incoming_requests() {
                let path = request.url().split('?').next().unwrap().trim_start_matches('/');
                let file = folder.join(path);
                let file = if file.is_dir() { file.join("index.html") } else { file };
                let kind = match file.extension().and_then(|extension| extension.to_str()) {
                    Some("html") => "text/html",
                    Some("js") => "text/javascript",
                    _ => "application/octet-stream",
                };
                let (delay, missing) = service.fate(request.url());
                std::thread::spawn(move || {
                    std::thread::sleep(delay);
                    let body = std::fs::read(file).ok().filter(|_| !missing);
                    let status = if body.is_some() { 200 } else { 404 };
                    // The client may have lost interest.
                    if let Some(part) = body.as_ref().and_then(|body| part_of(body, &request)) {
                        return drop(request.respond(part));
                    }
                    let headers = [CORS, ("content-type", kind)];
                    drop(request.respond(response(status, &headers, body.unwrap_or_default())));
                });
            }
        });
        Self(server)
    }

    /// One that gives every request the same empty answer.
    pub fn answering(status: u16, headers: &'static [(&str, &str)]) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let listener = server.clone();
        std::thread::spawn(move || {
            for request in listener.incoming_requests() {
                drop(request.respond(response(status, headers, Vec::new())));
            }
        });
        Self(server)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.0.server_addr())
    }
}

/// `None` unless the request is for a range.
fn part_of(file: &[u8], request: &Request) -> Option<Response<Cursor<Vec<u8>>>> {
    let range = request.headers().iter().find(|header| header.field.equiv("range"))?;
    let (first, last) = range.value.as_str().strip_prefix("bytes=")?.split_once('-')?;
    let (first, last) =
        (first.parse().ok()?, last.parse::<usize>().ok()?.min(file.len().checked_sub(1)?));
    let Some(part) = file.get(first..=last).filter(|part| !part.is_empty()) else {
        return Some(response(416, &[CORS], Vec::new()));
    };
    let range = format!("bytes {first}-{last}/{}", file.len());
    Some(response(
        206,
        &[CORS, ("access-control-expose-headers", "content-range"), ("content-range", &range)],
        part.into(),
    ))
}

fn response(status: u16, headers: &[(&str, &str)], body: Vec<u8>) -> Response<Cursor<Vec<u8>>> {
    let headers = headers.iter().map(|&(name, value)| Header::from_bytes(name, value).unwrap());
    headers.fold(Response::from_data(body).with_status_code(status), Response::with_header)
}

impl Drop for TileServer {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

impl Service {
    pub const PERFECT: Self = Self { latency_ms: [0.0; 2], missing: 0.0, seed: 0 };

    fn fate(&self, url: &str) -> (Duration, bool) {
        let mut hasher = DefaultHasher::new();
        (self.seed, url).hash(&mut hasher);
        let mut dice = Dice(hasher.finish());
        let [least, most] = self.latency_ms;
        let delay = Duration::from_secs_f32((least + (most - least) * dice.roll()) / 1e3);
        let is_deep = url
            .split('/')
            .any(|part| part.parse::<u8>().is_ok_and(|zoom| (11..=20).contains(&zoom)));
        (delay, is_deep && dice.roll() < self.missing)
    }
}
