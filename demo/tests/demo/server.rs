//! A tile folder on loopback, as a poor service would serve it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tiny_http::{Response, Server};

use crate::rig::Dice;

#[derive(Clone, Copy)]
pub struct Service {
    /// Each tile takes its own time between these, so tiles overtake each other.
    pub latency_ms: [f32; 2],
    /// The share of tiles from zoom 11 on that do not exist.
    pub missing: f32,
    pub seed: u64,
}

/// Stops when dropped.
pub struct TileServer(Arc<Server>);

impl TileServer {
    pub fn start(folder: &str, service: Service) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let (listener, folder) = (server.clone(), PathBuf::from(folder));
        std::thread::spawn(move || {
            for request in listener.incoming_requests() {
                let file = folder.join(request.url().trim_start_matches('/'));
                let (delay, missing) = service.fate(request.url());
                std::thread::spawn(move || {
                    std::thread::sleep(delay);
                    let body = std::fs::read(file).ok().filter(|_| !missing);
                    let status = if body.is_some() { 200 } else { 404 };
                    // The client may have lost interest.
                    drop(request.respond(
                        Response::from_data(body.unwrap_or_default()).with_status_code(status),
                    ));
                });
            }
        });
        Self(server)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.0.server_addr())
    }
}

impl Drop for TileServer {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

impl Service {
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
