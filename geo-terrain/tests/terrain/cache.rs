//! The disk cache.

use crate::fixtures::*;
use crate::server::*;
use geo_terrain::*;
use std::path::{Path, PathBuf};
use std::time::Duration;

fn cached_source(template: &str, folder: &Path, zoom: u8, bytes: u64) -> TerrainSource {
    let mut options = options();
    (options.cache_dir, options.max_zoom, options.cache_bytes) =
        (Some(folder.into()), Some(zoom), bytes);
    TerrainSource::open(template, &options).unwrap()
}

fn height(server: &Server, folder: &Path) -> Option<f64> {
    elevation(&cached_source(&server.template(), folder, 0, 1 << 20), 0.0, 0.0)
        .ok()?
        .map(|found| found.0)
}

fn files(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder.join("v1")).unwrap().map(|file| file.unwrap().path()).collect()
}

#[test]
fn headers_decide_what_is_reused() {
    for (headers, reused) in [
        (FRESH, true),
        ("Expires: Fri, 01 Jan 2100 00:00:00 GMT\r\n", true),
        ("Last-Modified: Sat, 01 Jan 2000 00:00:00 GMT\r\n", true),
        ("Cache-Control: max-age=3600\r\nAge: 4000\r\n", false),
        ("Cache-Control: no-cache, max-age=3600\r\n", false),
        ("Cache-Control: no-store, max-age=3600\r\n", false),
        ("Expires: 0\r\n", false),
    ] {
        let (server, folder) = (
            Server::new(move |r| reply(200, headers, &level_png(r.repeat as f32))),
            tempfile::tempdir().unwrap(),
        );
        assert_eq!(height(&server, folder.path()), Some(0.0));
        assert_eq!(
            height(&server, folder.path()),
            Some(if reused { 0.0 } else { 1.0 }),
            "{headers}"
        );
        assert_eq!(files(folder.path()).is_empty(), headers.contains("no-store"));
    }
}

#[test]
fn a_stale_entry_is_revalidated() {
    let server = Server::new(|request| match request.headers.contains("if-none-match: \"a\"") {
        true => reply(304, FRESH, b""),
        false => reply(200, "ETag: \"a\"\r\n", &level_png(5.0 + request.repeat as f32)),
    });
    let folder = tempfile::tempdir().unwrap();
    assert!((0..3).all(|_| height(&server, folder.path()) == Some(5.0)));
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_stale_entry_stands_in_for_a_dead_server_unless_forbidden() {
    for (headers, usable) in [
        ("Cache-Control: max-age=0\r\n", true),
        ("Cache-Control: max-age=0, must-revalidate\r\n", false),
    ] {
        let server = Server::new(move |request| {
            if request.repeat < 2 { reply(200, headers, &level_png(5.0)) } else { Vec::new() }
        });
        let folder = tempfile::tempdir().unwrap();
        let probe = || {
            cached_source(&server.template(), folder.path(), 0, 1 << 20)
                .probe(0.0, 0.0, Duration::from_secs(60))
                .ok()
        };
        assert_eq!((probe(), height(&server, folder.path())), (Some(Reach::Live), Some(5.0)));
        assert_eq!(
            (probe(), height(&server, folder.path())),
            (usable.then_some(Reach::Cached), usable.then_some(5.0))
        );
    }
}

/// `cache-v1` holds the entry for tile 0/0/0, level at 42 m, in version 1 of the format. It must never be rewritten.
#[test]
fn a_stored_cache_of_version_1_opens_and_serves_offline() {
    let (folder, stored) = (
        tempfile::tempdir().unwrap(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cache-v1"),
    );
    for file in files(&stored) {
        write(
            &folder.path().join("v1"),
            file.file_name().unwrap().to_str().unwrap(),
            std::fs::read(&file).unwrap(),
        );
    }
    let source =
        cached_source("https://tiles.invalid/{z}/{x}/{y}.png?key=any", folder.path(), 4, 1 << 20);
    assert_eq!(elevation(&source, LON, LAT), Ok(Some((42.0, 0))));
}

#[test]
fn a_corrupt_entry_heals() {
    let (server, folder) =
        (Server::new(|_| reply(200, FRESH, &level_png(5.0))), tempfile::tempdir().unwrap());
    height(&server, folder.path());
    let path = files(folder.path()).remove(0);
    let whole = std::fs::read(&path).unwrap();
    let mut flipped = whole.clone();
    flipped[22] ^= 1;
    for (index, damaged) in [&[][..], &whole[..whole.len() - 1], &flipped].into_iter().enumerate() {
        std::fs::write(&path, damaged).unwrap();
        assert!((0..2).all(|_| height(&server, folder.path()) == Some(5.0)));
        assert_eq!(server.requests().len(), index + 2);
    }
}

const CAP: u64 = 20_000;

/// Checks the height in one of a row of tiles.
fn visit(source: &TerrainSource, step: u32) {
    let tile = TileId { x: here(17).x - 5 - step, ..here(17) };
    let (lon, lat) = Tiling::WebMercator.lon_lat(tile, 0.5, 0.5);
    let (height, zoom) = elevation(source, lon, lat).unwrap().unwrap();
    assert!(zoom == 17 && (height - f64::from(hills(lon, lat))).abs() < 1.0);
}

#[test]
fn two_processes_share_a_folder_and_keep_its_cap() {
    const TEMPLATE: &str = "GEO_TERRAIN_TEST_TEMPLATE";
    const FOLDER: &str = "GEO_TERRAIN_TEST_FOLDER";
    if let (Ok(template), Some(folder)) = (std::env::var(TEMPLATE), std::env::var_os(FOLDER)) {
        let source = cached_source(&template, folder.as_ref(), 17, CAP);
        return (0..80).for_each(|step| visit(&source, step));
    }
    // Neither gets its first tile before both have asked, so they write the same entries at the same time.
    let (first, both) = (TileId { x: here(17).x - 5, ..here(17) }, std::sync::Barrier::new(2));
    let server = Server::new(move |request| {
        if request.tile() == first && request.repeat < 2 {
            both.wait();
        }
        reply(200, FRESH, &hill_png(request.tile()))
    });
    let folder = tempfile::tempdir().unwrap();
    let children = [(); 2].map(|()| {
        std::process::Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "cache::two_processes_share_a_folder_and_keep_its_cap"])
            .env(TEMPLATE, server.template())
            .env(FOLDER, folder.path())
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap()
    });
    for output in children.map(|child| child.wait_with_output().unwrap()) {
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    let files = files(folder.path());
    let total: u64 = files.iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!(total > CAP / 2 && total <= CAP, "{total}");
    assert!(files.iter().all(|file| file.extension().unwrap() == "tile"));

    // This third process finds their latest tile, and not their first.
    let (source, before) =
        (cached_source(&server.template(), folder.path(), 17, CAP), server.requests().len());
    visit(&source, 79);
    assert_eq!(server.requests().len(), before);
    visit(&source, 0);
    assert_eq!(server.requests().len(), before + 1);
}

#[test]
fn a_new_key_keeps_the_cache_and_any_other_parameter_does_not() {
    let server = Server::new(|request| reply(200, FRESH, &level_png(request.path.len() as f32)));
    let folder = tempfile::tempdir().unwrap();
    let height = |query: &str| {
        elevation(
            &cached_source(&format!("{}?{query}", server.template()), folder.path(), 0, 1 << 20),
            0.0,
            0.0,
        )
        .unwrap()
    };
    assert_eq!(height("key=a"), height("key=longer"));
    assert_ne!(height("design=a"), height("design=longer"));
}

#[test]
fn a_tile_that_is_gone_leaves_the_cache_and_a_forbidden_one_stays() {
    for (status, kept) in [(403, 1), (401, 1), (404, 0), (410, 0), (204, 0)] {
        let server = Server::new(move |request| match request.repeat {
            0 => reply(200, "Cache-Control: max-age=0\r\n", &level_png(5.0)),
            _ => reply(status, "", b""),
        });
        let folder = tempfile::tempdir().unwrap();
        assert_eq!([(); 2].map(|()| height(&server, folder.path())), [Some(5.0), None]);
        assert_eq!(files(folder.path()).len(), kept, "{status}");
    }
}

#[test]
fn a_folder_on_a_dead_server_opens_from_the_cache_whichever_manifest_it_has() {
    let server = Server::new(|request| match (&*request.path, request.repeat) {
        (_, 1..) => reply(503, "", b""),
        ("/layer.json", _) => reply(200, FRESH, br#"{"tiles":["{z}/{x}/{y}.png"]}"#),
        ("/0/0/0.png", _) => reply(200, FRESH, &level_png(5.0)),
        _ => reply(404, "", b""),
    });
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let source = cached_source(&server.url, folder.path(), 0, 1 << 20);
        assert_eq!(elevation(&source, LON, LAT), Ok(Some((5.0, 0))));
    }
}
