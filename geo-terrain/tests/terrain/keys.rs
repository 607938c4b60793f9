//! Manifests that repeat a key: changing it, working offline, and caches that hold one.

use crate::fixtures::*;
use crate::server::*;
use crate::stored_entries::*;
use geo_terrain::*;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

fn ask(url: &str, key: &str, cache: &Path, lon: f64) -> Result<Option<(f64, u8)>, Error> {
    let mut options = options();
    (options.cache_dir, options.api_key) = (Some(cache.into()), Some(key.into()));
    let (lon, lat) =
        Tiling::WebMercator.lon_lat(Tiling::WebMercator.tile_at(lon, 45.0, 3).unwrap(), 0.5, 0.5);
    elevation(&TerrainSource::open(url, &options)?, lon, lat)
}

/// Its manifests, which all have one `ETag`, answer `key-NAME` anywhere in a URL with that in the place of `KEY` in `template`.
fn echoing(template: &'static str, down: Arc<AtomicBool>) -> Server {
    Server::new(move |request| {
        let key = request.path.find("key-").map_or("", |at| &request.path[at..at + 7]);
        let tiles = template.replace("KEY", key).replace("HOST", request.host());
        let json = format!(r#"{{"tiles":["{tiles}"],"minzoom":3,"maxzoom":3,"id":"{key}"}}"#);
        match () {
            _ if down.load(Ordering::Relaxed) => reply(503, "", b""),
            _ if request.headers.contains("if-none-match") => reply(304, FRESH, b""),
            _ if request.path.contains(".json") => {
                reply(200, &format!("{FRESH}ETag: \"1\"\r\n"), json.as_bytes())
            }
            _ => reply(200, FRESH, &level_png(7.0)),
        }
    })
}

#[test]
fn a_new_key_is_used_at_once_and_keeps_the_cache() {
    for (path, template) in [
        ("/t.json?key=KEY", "http://HOST/{z}/{x}/{y}.png?key=KEY"),
        ("/t.json?access_token=KEY", "/{z}/{x}/{y}.png?token=KEY"),
        ("/t.json?tk={key}", "http://HOST/{z}/{x}/{y}.png?tk=KEY"),
        ("/{key}/t.json", "http://HOST/KEY/{z}/{x}/{y}.png"),
    ] {
        let (down, cache) = (Arc::<AtomicBool>::default(), tempfile::tempdir().unwrap());
        let server = echoing(template, down.clone());
        let ask = |key: &str, lon| {
            let url = server.url.clone() + &path.replace("KEY", key);
            let (before, own) =
                (server.requests().len(), if path.contains('{') { key } else { "" });
            assert_eq!(ask(&url, own, cache.path(), lon), Ok(Some((7.0, 3))), "{path}");
            assert!(!everything_in(cache.path()).contains("key-"), "{path}");
            let requests = server.requests().split_off(before);
            assert!(requests.iter().all(|request| request.path.contains(key)), "{path}");
            requests.len()
        };
        // The manifest is asked for once a key, and a tile once.
        let counts = [ask("key-old", 0.0), ask("key-old", 0.0), ask("key-old", 50.0)];
        assert_eq!(counts, [2, 0, 1], "{path}");
        assert_eq!([ask("key-new", 100.0), ask("key-new", 0.0)], [2, 0], "{path}");
        down.store(true, Ordering::Relaxed);
        assert_eq!(ask("key-3rd", 50.0), 1, "{path}");
    }
}

#[test]
fn a_key_that_the_server_hands_out_is_not_stored_and_its_tiles_serve_without_it() {
    for template in [
        "{z}/{x}/{y}.png?key=issued",
        "{z}/{x}/{y}.png?expires=1&Signature=issued",
        "http://me:issued@HOST/{z}/{x}/{y}.png",
        "/a1b2c3d4issued5e6f/{z}/{x}/{y}.png",
    ] {
        let (down, cache) = (Arc::<AtomicBool>::default(), tempfile::tempdir().unwrap());
        let server = echoing(template, down.clone());
        let ask = |lon| ask(&format!("{}/t.json", server.url), "", cache.path(), lon);
        assert_eq!([0.0, 50.0].map(ask), [Ok(Some((7.0, 3))), Ok(Some((7.0, 3)))], "{template}");
        assert!(!everything_in(cache.path()).contains("issued"), "{template}");
        down.store(true, Ordering::Relaxed);
        assert_eq!(ask(0.0), Ok(Some((7.0, 3))), "{template}");
        assert!(ask(100.0).unwrap_err().to_string().contains("open the source again"));
        assert!(server.requests().iter().all(|request| !request.path.contains('~')));
    }
}

#[test]
fn a_server_cannot_get_the_key_by_writing_as_the_cache_does() {
    let cache = tempfile::tempdir().unwrap();
    let server = echoing("{z}/{x}/{y}.png?v={~key}", Arc::default());
    for lon in [0.0, 50.0] {
        assert!(ask(&format!("{}/t.json", server.url), "hush", cache.path(), lon).is_ok());
    }
    assert!(server.requests().iter().all(|request| !request.path.contains("hush")));
}

const HOST: &str = "https://tiles.invalid";

#[test]
fn keys_that_a_cache_holds_are_removed_and_its_tiles_open_offline() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |json| json.into(),
        |json| gzip(json.as_bytes()),
        |json| format!("\u{feff}{json}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    // What is opened now, the manifest's identity, its template, and the tile's identity.
    for (url, manifest, template, tile) in [
        (
            "/t.json?key=hush",
            "/t.json?key=***",
            "/d/{z}/{x}/{y}.png?key=hush",
            "/d/3/4/2.png?key=***",
        ),
        (
            "/t.json?key=new",
            "/t.json?key=***",
            "/d/{z}/{x}/{y}.png?key=hush&rev=2",
            "/d/3/4/2.png?key=***&rev=2",
        ),
        ("/t.json?id=hush", "/t.json?id=hush", "/{z}/{x}/{y}.png?id=hush", "/3/4/2.png?id=hush"),
        ("/t.json?tk=hush", "/t.json?tk=hush", "/{z}/{x}/{y}.png?tk=hush", "/3/4/2.png?tk=hush"),
        ("/t.json?tk={key}", "/t.json?tk=***", "/{z}/{x}/{y}.png?tk=hush", "/3/4/2.png?tk=***"),
        ("/{key}/t.json", "/***/t.json", "/hush/{z}/{x}/{y}.png", "/***/3/4/2.png"),
        (
            "/t.json?url=s3://a/hush.tif",
            "/t.json?url=s3://a/hush.tif",
            "/{z}/{x}/{y}.png?url=s3%3A%2F%2Fa%2Fhush.tif&design=b",
            "/3/4/2.png?url=s3%3A%2F%2Fa%2Fhush.tif&design=b",
        ),
        ("/hush/t.json", "/hush/t.json", "/hush/{z}/{x}/{y}.png", "/hush/3/4/2.png"),
        (
            "/a1b2c3d4e5f6hush.json",
            "/a1b2c3d4e5f6hush.json",
            "/a1b2c3d4e5f6hush/{z}/{x}/{y}.png",
            "/a1b2c3d4e5f6hush/3/4/2.png",
        ),
    ] {
        for encode in encodings {
            let cache = tempfile::tempdir().unwrap();
            let json =
                format!(r#"{{"tiles":["{HOST}{template}"],"maxzoom":3,"self":"?key=hush"}}"#);
            let tagged = FOREVER.replace(r#""etag":null"#, r#""etag":"hush""#);
            store(cache.path(), &format!("{HOST}{manifest}"), &tagged, &encode(&json));
            store(cache.path(), &format!("{HOST}{tile}"), FOREVER, &level_png(42.0));
            for _ in 0..2 {
                let found = ask(&format!("{HOST}{url}"), "another", cache.path(), 0.0);
                assert_eq!(found, Ok(Some((42.0, 3))), "{url}");
                assert!(!everything_in(cache.path()).contains("hush"), "{url}");
            }
        }
    }
}

#[test]
fn opening_one_source_takes_the_keys_of_all_out_of_the_cache() {
    let cache = tempfile::tempdir().unwrap();
    let json = |template: &str| format!(r#"{{"tiles":["{HOST}{template}"],"maxzoom":3}}"#);
    let put = |identity: &str, body: &[u8]| {
        store(cache.path(), &format!("{HOST}{identity}"), FOREVER, body)
    };
    (0..300).for_each(|x| put(&format!("/a/9/{x}/0.png"), &level_png(1.0)));
    put("/a.json?key=***", json("/a/{z}/{x}/{y}.png?key=hush").as_bytes());
    put("/a/3/4/2.png?key=***", &level_png(42.0));
    put("/b.json", json("/9f8e7d6c5b4ahush/{z}/{x}/{y}.png").as_bytes());
    put("/c.json?key=***", br#"{"message":"the key hush has expired"}"#);
    for later in ["/d.json", "/e.json"] {
        put(later, json("/{z}/{x}/{y}.png?AppCode=hush").as_bytes());
        assert!(ask("https://other.invalid/{z}/{x}/{y}.png", "", cache.path(), 0.0).is_err());
        assert!(!everything_in(cache.path()).contains("hush"));
    }
    assert_eq!(ask(&format!("{HOST}/a.json?key=hush"), "", cache.path(), 0.0), Ok(Some((42.0, 3))));
    assert_eq!(std::fs::read_dir(cache.path().join("v1")).unwrap().count(), 305);
}

#[test]
fn a_stored_manifest_does_not_send_its_old_key_and_its_tiles_are_not_fetched_again() {
    let (server, cache) =
        (echoing("{z}/{x}/{y}.png?sig=issued", Arc::default()), tempfile::tempdir().unwrap());
    let url = &server.url;
    let old = br#"{"tiles":["{z}/{x}/{y}.png?sig=issued&key=key-old"],"maxzoom":3}"#;
    store(cache.path(), &format!("{url}/t.json?key=***"), FOREVER, old);
    store(cache.path(), &format!("{url}/3/4/2.png?sig=issued&key=***"), FOREVER, &level_png(42.0));
    let ask = |lon| ask(&format!("{url}/t.json?key=key-new"), "", cache.path(), lon);
    assert_eq!([0.0, 50.0].map(ask), [Ok(Some((42.0, 3))), Ok(Some((7.0, 3)))]);
    assert!(server.requests().iter().all(|request| !request.path.contains("key-old")));
}
