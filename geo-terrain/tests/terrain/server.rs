//! A loopback server that can also misbehave in ways that an HTTP library would not allow.

use geo_terrain::TileId;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub struct Request {
    pub path: String,
    /// In lower case.
    pub headers: String,
    /// How often this path was asked for before.
    pub repeat: usize,
}

impl Request {
    pub fn tile(&self) -> TileId {
        let numbers: Vec<u32> =
            self.path.split(['/', '.', '?']).filter_map(|part| part.parse().ok()).collect();
        TileId::new(numbers[0] as u8, numbers[1], numbers[2])
    }
}

pub fn reply(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    [
        format!(
            "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
            body.len()
        )
        .as_bytes(),
        body,
    ]
    .concat()
}

pub const FRESH: &str = "Cache-Control: max-age=3600\r\n";

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `answer` gives the bytes to send before the connection is closed.
    pub fn new(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (requests, answer) = (server.requests.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (requests, answer) = (requests.clone(), answer.clone());
                std::thread::spawn(move || {
                    let lines: Vec<_> = BufReader::new(&stream)
                        .lines()
                        .map_while(Result::ok)
                        .take_while(|line| !line.is_empty())
                        .collect();
                    let Some(path) = lines.first().and_then(|line| line.split(' ').nth(1)) else {
                        return;
                    };
                    let mut requests = requests.lock().unwrap();
                    let repeat = requests.iter().filter(|earlier| earlier.path == path).count();
                    let request = Request {
                        path: path.into(),
                        headers: lines.join("\n").to_lowercase(),
                        repeat,
                    };
                    requests.push(request.clone());
                    drop(requests);
                    let _ = stream.write_all(&answer(&request));
                });
            }
        });
        server
    }

    pub fn template(&self) -> String {
        format!("{}/{{z}}/{{x}}/{{y}}.png", self.url)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}
