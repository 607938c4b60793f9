//! A loopback server that can also misbehave in ways that an HTTP library would not allow.

use geo_terrain::TileId;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

#[derive(Clone)]
pub struct Request {
    pub path: String,
    /// In lower case.
    pub headers: String,
    /// How often this path was asked for before.
    pub repeat: usize,
    pub time: Instant,
}

impl Request {
    /// The server's own address and port.
    pub fn host(&self) -> &str {
        self.headers.lines().find_map(|line| line.strip_prefix("host: ")).unwrap()
    }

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

/// The part of a file that a request asks for.
pub fn ranged(request: &Request, file: &[u8]) -> Vec<u8> {
    let Some(range) = request
        .headers
        .lines()
        .find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'))
    else {
        return reply(200, "", file);
    };
    let (first, last): (usize, usize) = (range.0.parse().unwrap(), range.1.parse().unwrap());
    match file.get(first..=last.min(file.len() - 1)).filter(|part| !part.is_empty()) {
        Some(part) => reply(
            206,
            &format!("Content-Range: bytes {first}-{}/{}\r\n", first + part.len() - 1, file.len()),
            part,
        ),
        None => reply(416, "", b""),
    }
}

pub const FRESH: &str = "Cache-Control: max-age=3600\r\n";

fn receive(stream: impl Read, earlier: &Mutex<Vec<Request>>) -> Option<Request> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let lines: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let (path, mut earlier) = (lines.first()?.split(' ').nth(1)?, earlier.lock().unwrap());
    let repeat = earlier.iter().filter(|earlier| earlier.path == path).count();
    let headers = lines.join("\n").to_lowercase();
    earlier.push(Request { path: path.into(), headers, repeat, time: Instant::now() });
    earlier.last().cloned()
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `answer` gives the bytes to send before the connection is closed.
    pub fn new(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self::through("http", |stream| stream, answer)
    }

    /// The same behind a layer such as TLS.
    pub fn through<S: Read + Write + Send + 'static>(
        scheme: &str,
        wrap: impl Fn(TcpStream) -> S + Send + 'static,
        answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let server = Self { url, requests: Arc::default() };
        let (requests, answer) = (server.requests.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(wrap) {
                let (requests, answer) = (requests.clone(), answer.clone());
                std::thread::spawn(move || {
                    if let Some(request) = receive(&mut stream, &requests) {
                        let _ = stream.write_all(&answer(&request)).and_then(|()| stream.flush());
                    }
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
