//! The cache deletes only what it wrote, and only for a reason.

use crate::fixtures::*;
use crate::server::*;
use crate::stored_entries::*;
use geo_terrain::*;
use std::path::Path;
use std::time::{Duration, SystemTime};

fn cached(folder: &Path) -> SourceOptions {
    let mut options = options();
    (options.cache_dir, options.max_zoom) = (Some(folder.into()), Some(12));
    options
}

fn write_old(folder: &Path, name: &str, bytes: &[u8]) {
    write(folder, name, bytes);
    let file = std::fs::File::options().append(true).open(folder.join(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(86_400)).unwrap();
}

#[test]
fn a_full_cache_leaves_other_peoples_files_alone() {
    let (folder, hash) = (tempfile::tempdir().unwrap(), "0123456789abcdef".repeat(2));
    let theirs = [
        ("notes.part".to_owned(), &b"a download"[..]),
        ("floor.tile".into(), &[7; 50_000]),
        ("copy.tile".into(), b"GEOT, but not under a name of the cache's"),
        (format!("{hash}.tile"), b"{\"named\":\"by its MD5\"}"),
        (format!("{}.tile", "f".repeat(32)), b""),
        (format!("{hash}.part"), b"GEOT"),
        (format!("{hash}.1-2.part"), b"a film"),
        (format!("{}.tile/inside", "e".repeat(32)), b"GEOT"),
    ];
    let (v1, abandoned) = (folder.path().join("v1"), format!("{hash}.3-4.part"));
    theirs.iter().for_each(|(name, bytes)| write_old(&v1, name, bytes));
    write_old(&v1, &abandoned, b"GEOT\x01");

    let (server, mut options) =
        (Server::new(|_| reply(200, FRESH, &level_png(5.0))), cached(folder.path()));
    options.cache_bytes = 3000;
    let source = TerrainSource::open(&server.template(), &options).unwrap();
    let visit = |step| {
        let (lon, lat) = Tiling::WebMercator.lon_lat(TileId::new(12, step, 1000), 0.5, 0.5);
        assert_eq!(elevation(&source, lon, lat), Ok(Some((5.0, 12))));
        server.requests().len()
    };
    (0..40).for_each(|step| assert_eq!(visit(step), step as usize + 1));
    for (name, bytes) in theirs {
        assert_eq!(std::fs::read(v1.join(&name)).ok().as_deref(), Some(bytes), "{name}");
    }
    assert!(!v1.join(abandoned).exists());
    // Their files take none of its room, and its own oldest have gone.
    assert_eq!([38, 39, 0].map(visit), [40, 40, 41]);
}

#[test]
fn a_source_with_unsuitable_options_costs_no_entry() {
    let (folder, template) =
        (tempfile::tempdir().unwrap(), "https://tiles.invalid/{z}/{x}/{y}.png");
    let padded = [level_png(42.0), vec![0; 9000]].concat();
    store(folder.path(), "https://tiles.invalid/0/0/0.png", FOREVER, &padded);
    let changes: [fn(&mut SourceOptions); 3] = [
        |options| options.encoding = Some(Encoding::TerrainRgb),
        |options| options.limits.pixels = 8,
        |options| options.limits.bytes = 10,
    ];
    let ask = |options| elevation(&TerrainSource::open(template, &options).unwrap(), LON, LAT);
    for change in changes {
        let mut options = cached(folder.path());
        change(&mut options);
        assert!(ask(options).is_err());
        assert_eq!(ask(cached(folder.path())), Ok(Some((42.0, 0))));
    }
}

#[test]
fn a_reply_larger_than_the_cache_pushes_nothing_out() {
    let (folder, large) = (tempfile::tempdir().unwrap(), [level_png(1.0), vec![0; 9000]].concat());
    store(folder.path(), "https://tiles.invalid/0/0/0.png", FOREVER, &level_png(42.0));
    let (server, mut options) =
        (Server::new(move |_| reply(200, FRESH, &large)), cached(folder.path()));
    options.cache_bytes = 5000;
    let ask =
        |template: &str| elevation(&TerrainSource::open(template, &options).unwrap(), LON, LAT);
    assert_eq!(ask(&server.template()), Ok(Some((1.0, 12))));
    assert_eq!(ask("https://tiles.invalid/{z}/{x}/{y}.png"), Ok(Some((42.0, 0))));
}
