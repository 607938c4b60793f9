//! Serving the site on loopback.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow};
use percent_encoding::percent_decode_str;
use tiny_http::{Header, Request, Response, Server};

use crate::link::Link;
use crate::pyramid;

/// Tried first, so that an address which `P` has made still works the next time.
const PORT: u16 = 8427;

/// No other kind of file is served out of a folder: one that holds a manifest may hold anything.
const TYPES: [(&str, &str); 10] = [
    ("html", "text/html; charset=utf-8"),
    ("js", "text/javascript"),
    ("bin", "application/octet-stream"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("png", "image/png"),
    ("webp", "image/webp"),
    ("json", "application/json"),
    ("xml", "application/xml"),
    ("terrain", "application/vnd.quantized-mesh"),
];

/// Rasters, archives of tiles, and the notes beside a raster, which are served as plain bytes.
const RASTERS: [&str; 16] = [
    "tif", "tiff", "pmtiles", "mbtiles", "hgt", "asc", "raw", "r16", "r32", "zip", "gz", "prj",
    "tfw", "pgw", "jgw", "wld",
];

/// `page` is the folder of the site that is opened.
pub fn run(site: &Path, page: &str, flags: &[OsString]) -> Result<()> {
    let Link { query, local } = Link::new(flags)?;
    let server = Server::http(("127.0.0.1", PORT)).or_else(|_| Server::http("127.0.0.1:0"));
    let server = server.map_err(|error| anyhow!("cannot listen on loopback: {error}"))?;
    let address = format!("http://{}/{page}{query}", server.server_addr());
    println!(
        "The {} is at {address}\nCtrl+C ends the server.",
        if page.is_empty() { "demo" } else { "editor" }
    );
    std::thread::spawn(move || {
        if open::that(address).is_err() {
            eprintln!("No browser could be opened, so open that address yourself.");
        }
    });
    std::thread::scope(|scope| {
        for request in server.incoming_requests() {
            // A browser that has lost interest is no fault.
            scope.spawn(|| drop(answer(request, site, &local)));
        }
    });
    Ok(())
}

fn answer(request: Request, site: &Path, local: &[PathBuf]) -> std::io::Result<()> {
    let host = request.headers().iter().find(|header| header.field.equiv("host"));
    let found = host.and_then(|host| find(host.value.as_str(), request.url(), site, local));
    let made = found.as_ref().filter(|(path, _)| path.ends_with(pyramid::NAME));
    if let Some(manifest) = made.and_then(|(path, _)| pyramid::manifest(path.parent()?)) {
        return request.respond(Response::from_string(manifest));
    }
    match found.and_then(|(path, kind)| Some((File::open(path).ok()?, kind))) {
        Some((mut file, kind)) => {
            let kind = Header::from_bytes("content-type", kind).expect("the types are ASCII");
            let range = request.headers().iter().find(|header| header.field.equiv("range"));
            let Some((first, last)) = range.and_then(|header| parse_range(header.value.as_str()))
            else {
                return request.respond(Response::from_file(file).with_header(kind));
            };
            let size = file.metadata()?.len();
            let Some(last) =
                size.checked_sub(1).map(|end| end.min(last)).filter(|&last| first <= last)
            else {
                return request.respond(Response::empty(416));
            };
            let part = Header::from_bytes("content-range", format!("bytes {first}-{last}/{size}"))
                .expect("it is ASCII");
            let length = last - first + 1;
            file.seek(SeekFrom::Start(first))?;
            request.respond(Response::new(
                206.into(),
                vec![kind, part],
                file.take(length),
                Some(length as usize),
                None,
            ))
        }
        None => request.respond(Response::empty(404)),
    }
}

/// The first and the last byte. Any other form of the header may be ignored.
fn parse_range(header: &str) -> Option<(u64, u64)> {
    let (first, last) = header.strip_prefix("bytes=")?.split_once('-')?;
    Some((first.parse().ok()?, if last.is_empty() { u64::MAX } else { last.parse().ok()? }))
}

/// The file behind a URL, and its type.
fn find(host: &str, url: &str, site: &Path, local: &[PathBuf]) -> Option<(PathBuf, &'static str)> {
    // Under any other name, the request comes from a site that has pointed its name here.
    host.split(':').next().filter(|name| ["127.0.0.1", "localhost"].contains(name))?;
    let path = percent_decode_str(url.split('?').next()?.strip_prefix('/')?).decode_utf8().ok()?;
    let (root, path) = match path.strip_prefix("local/").and_then(|rest| rest.split_once('/')) {
        Some((index, rest)) => (local.get(index.parse::<usize>().ok()?)?.as_path(), rest),
        None if path.is_empty() => (site, "index.html"),
        None if path == "editor/" => (site, "editor/index.html"),
        None => (site, &*path),
    };
    if root.is_file() {
        return Some((root.to_owned(), "application/octet-stream"));
    }
    let path = Path::new(path);
    let stays_inside = path.components().all(|step| matches!(step, Component::Normal(_)));
    let extension = path.extension()?;
    let mut kinds =
        TYPES.into_iter().chain(RASTERS.map(|known| (known, "application/octet-stream")));
    let (_, kind) = kinds.find(|(known, _)| extension.eq_ignore_ascii_case(known))?;
    Some((root.join(path), kind)).filter(|(path, _)| stays_inside && !path.is_dir())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_site_and_the_named_tiles_are_served_and_only_to_loopback() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for file in ["site/index.html", "tiles/a b/0.png", "tiles/key.pem", "fox.glb", "other.json"]
        {
            std::fs::create_dir_all(path(file).parent().unwrap()).unwrap();
            std::fs::write(path(file), "").unwrap();
        }
        let local = [path("tiles"), path("fox.glb")];
        let served = |host, url: &str| find(host, url, &path("site"), &local).map(|found| found.0);
        assert_eq!(served("127.0.0.1:8427", "/?at=1,2"), Some(path("site/index.html")));
        assert_eq!(served("localhost", "/local/0/a%20b/0.png"), Some(path("tiles/a b/0.png")));
        assert_eq!(served("localhost", "/local/1/"), Some(path("fox.glb")));
        assert_eq!(served("site.example:8427", "/"), None);
        let absolute = format!("/{}", path("other.json").display());
        for url in [
            "/../other.json",
            "/local/0/%2e%2e/other.json",
            "/local/0/key.pem",
            "/local/2/0.png",
            &absolute,
        ] {
            assert_eq!(served("localhost", url), None, "{url}");
        }
    }
}
