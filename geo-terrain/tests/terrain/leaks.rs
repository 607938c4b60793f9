//! No key reaches the cache folder, a log or a report, wherever it stands and whatever the server does with it.

use crate::fixtures::*;
use crate::host::*;
use crate::layers::level_mesh;
use crate::server::*;
use crate::stored_entries::everything_in;
use geo_terrain::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::io::{Read, Seek};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// `KEY` is the key, `HOST` the server, and `FILE` a template or a manifest.
const URLS: [&str; 16] = [
    "http://HOST/FILE?key=KEY",
    "http://HOST/FILE?v=2&customer=KEY",
    "http://HOST/FILE?KEY",
    "http://HOST/FILE?tk={key}",
    "http://HOST/KEY/FILE",
    "http://HOST/{key}/FILE",
    "http://HOST/a;id=KEY/FILE",
    "http://HOST/FILE#KEY",
    "http://HOST/FILE#access_token=KEY",
    "http://me:KEY@HOST/FILE",
    "http://KEY@HOST/FILE",
    "http://me:KEY/KEY@HOST/FILE",
    "http://me:12/KEY@HOST/FILE",
    "http://me:KEY?KEY@HOST/FILE",
    "http://me:a@KEY#KEY@HOST/FILE",
    "http://HOST&key=KEY/FILE",
];
const SCHEMES: [&str; 10] =
    ["htp://", "htps://", "http:/", "http//", "http:", "://", "//", "", "\"http://", "http:\\\\"];
const FILES: [&str; 4] = ["{z}/{x}/{y}.png", "t.json", "meshes/layer.json", "folder"];
const REPLIES: usize = 14;

/// Answers with the whole request in every place where it fits. `kind` picks what goes wrong.
fn answer(request: &Request, key: &str, kind: usize) -> Vec<u8> {
    let (path, here) = (&request.path, format!("http://{}{}", request.host(), request.path));
    // A server does not see a fragment, and so cannot repeat it.
    let seen =
        if path.contains(key) || request.headers.contains("authorization") { key } else { "" };
    let headers =
        format!("{FRESH}ETag: \"{seen}\"\r\nLast-Modified: {seen}\r\nSet-Cookie: {seen}\r\n");
    let is_tile = path.contains(".png") || path.contains(".terrain");
    let extension = if path.contains("meshes") { "terrain" } else { "png" };
    let (folder, query) = (
        here.split('?').next().unwrap().rsplit_once('/').unwrap().0,
        path.split_once('?').unwrap_or_default().1,
    );
    let tiles = format!("{folder}/{{z}}/{{x}}/{{y}}.{extension}?{query}");
    let parent =
        if path.contains("under") { "null".into() } else { format!("\"{folder}/under/?{query}\"") };
    let manifest = |tiles: &str, more: &str| {
        let json = format!(
            r#"{{"tiles":["{tiles}"],"maxzoom":1,"name":"{seen}","version":"{seen}","parentUrl":{parent},
                "attribution":"<a href='{here}'>Us</a>, for {seen}"{more}}}"#
        );
        reply(200, &headers, &gzip(json.as_bytes()))
    };
    match kind {
        0 => reply(401, &headers, here.as_bytes()),
        1 if is_tile => reply(403, &headers, here.as_bytes()),
        2 if is_tile => reply(503, &headers, here.as_bytes()),
        3 => reply(302, &format!("Location: {here}\r\n"), b""),
        4 => reply(302, &format!("Location: ftp://{}/{seen}\r\n", request.host()), b""),
        5 => reply(200, &headers, format!("{here:?}").as_bytes()),
        6 => reply(200, &headers, format!(r#"{{"tiles":{{"{seen}":{here:?}}}}}"#).as_bytes()),
        7 => format!("HTTP/1.1 {seen}\r\n\r\n").into_bytes(),
        8 if !is_tile => manifest(&format!("htp://host/{seen}/{{z}}/{{x}}/{{y}}"), ""),
        9 if !is_tile => manifest(
            &tiles,
            &format!(
                r#","scheme":"{seen}","bounds":"{seen}","encoding":"{seen}","projection":"{seen}""#
            ),
        ),
        10 if !is_tile => {
            manifest(&format!("{folder}/{{z}}/{{x}}/{{y}}.{extension}?v={{version}}"), "")
        }
        11 if path.contains(".png") => {
            reply(200, &headers, &[&level_png(5.0), seen.as_bytes()].concat())
        }
        _ if !is_tile => manifest(&tiles, ""),
        _ if path.contains(".png") => reply(200, &headers, &level_png(5.0)),
        _ => reply(200, &headers, &level_mesh(5.0)),
    }
}

/// Uses a source in every way, and gives all that could be shown of it.
fn all_that_is_shown(url: &str, key: &str, cache: &Path) -> String {
    let mut options = options();
    (options.cache_dir, options.max_zoom) = (Some(cache.into()), Some(1));
    options.api_key = url.contains("{key}").then(|| key.into());
    let fault =
        |fault: Option<&Error>| fault.map_or(String::new(), |fault| format!("{fault} {fault:?}"));
    let (terrain, imagery) =
        (TerrainSource::open(url, &options), ImagerySource::open(url, &options));
    let mut shown =
        format!("{terrain:?} {imagery:?} {options:?} {}", fault(terrain.as_ref().err()));
    if let Ok(terrain) = terrain {
        let service = ElevationService::new(terrain.clone()).unwrap();
        let answer = service.request(LON, LAT).wait();
        let probed = terrain.probe(LON, LAT, Duration::from_millis(300));
        shown += &format!(
            "{:?} {service:?} {answer:?} {probed:?} {:?}",
            terrain.info(),
            service.error()
        );
        let mut settings = settings();
        settings.max_screen_error = 1e4;
        let mut host = Host::new(terrain, imagery.ok(), settings);
        (0..3).for_each(|_| host.update());
        let scene = &host.scene;
        shown += &[scene.error(), scene.imagery_error(), scene.last_fault()].map(fault).concat();
        shown += &format!("{scene:?}");
    }
    shown.extend(options.log.entries().iter().map(|entry| format!("{entry} {entry:?}")));
    shown + &format!("{:?}", options.log)
}

/// Gives what `run` does, and what it logs on this thread.
fn with_log(run: impl FnOnce() -> String) -> String {
    // With a single subscriber, `tracing` lets other tests' threads switch its call sites off.
    static SECOND: LazyLock<tracing::Dispatch> =
        LazyLock::new(|| tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new()));
    LazyLock::force(&SECOND);
    let file = Arc::new(tempfile::tempfile().unwrap());
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE);
    let mut shown =
        tracing::subscriber::with_default(subscriber.with_writer(file.clone()).finish(), run);
    (&*file).rewind().and_then(|()| (&*file).read_to_string(&mut shown)).unwrap();
    shown
}

fn keys() -> impl Strategy<Value = String> {
    let letters = |alphabet: &'static str, length| {
        let letter = prop::sample::select(alphabet.chars().collect::<Vec<_>>());
        prop::collection::vec(letter, length).prop_map(String::from_iter)
    };
    prop_oneof![
        letters("0123456789abcdef", 16..41),
        letters("ABCDEFGHJKLMNPQRSTUVWXYZ", 8..12),
        letters("ABCDEFghijkl0123456789", 20..30).prop_map(|key| format!("pk.{key}-_")),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(12), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn no_key_reaches_the_cache_folder_a_log_or_a_report(
        key in keys(),
        url in prop::sample::select(&URLS[..]),
        scheme in prop::option::weighted(0.2, prop::sample::select(&SCHEMES[..])),
        file in prop::sample::select(&FILES[..]),
        kind in 0..REPLIES,
    ) {
        let (own, cache) = (key.clone(), tempfile::tempdir().unwrap());
        let server = Server::new(move |request| answer(request, &own, kind));
        let url = url
            .replace("HOST", server.url.trim_start_matches("http://"))
            .replace("FILE", file)
            .replace("KEY", &key)
            .replacen("http://", scheme.unwrap_or("http://"), 1);
        // The second time, it comes from the cache.
        let shown = with_log(|| [(); 2].map(|()| all_that_is_shown(&url, &key, cache.path())).concat());
        let key = key.to_lowercase();
        prop_assert!(!shown.to_lowercase().contains(&key), "{url}: {shown}");
        prop_assert!(!everything_in(cache.path()).contains(&key), "{url} is in the cache");
        prop_assert!(server.requests().is_empty() || shown.contains("DEBUG"), "the log is not heard");
    }
}

#[test]
fn only_the_host_and_the_tiles_address_are_shown() {
    let (server, mut options) = (Server::new(|_| reply(400, "", b"")), options());
    options.max_zoom = Some(3);
    let url = format!(" {}/word/{{z}}/{{y}}/{{x}}/more@2x.png?v=2#end\n", server.url);
    let source = TerrainSource::open(&url, &options).unwrap();
    let tile = format!("{}/.../3/1/3.png", server.url);
    assert_eq!(source.info().name, server.url);
    assert_eq!(
        elevation(&source, LON, LAT).unwrap_err().to_string(),
        format!("cannot read {tile}: status 400")
    );
    assert_eq!(options.log.entries()[0].url, tile);
}

#[test]
fn a_slip_in_a_url_is_named_and_the_url_is_not() {
    let folder = tempfile::tempdir().unwrap();
    for (url, cause) in [
        ("https://me:hush/hush@tiles.invalid/{z}/{x}/{y}.png", "%2F"),
        ("https://hush:12/hush@tiles.invalid/t.json", "%2F"),
        ("htps://tiles.invalid/hush/{z}/{x}/{y}.png", "https://"),
        ("tiles.invalid/hush/{z}/{x}/{y}.png", "https://"),
        ("tiles.invalid/hush/{x}/{y}/{z}.png", "https://"),
        ("https://tiles.invalid/hush/{z}/{x}.png", "{y}"),
        ("https://tiles.invalid:hush/{z}/{x}/{y}.png", "port"),
    ] {
        write(folder.path(), "tiles.json", format!(r#"{{"tiles":["{url}"]}}"#));
        let typed = TerrainSource::open(url, &options()).unwrap_err().to_string();
        assert!(typed.contains(cause) && !typed.contains("hush"), "{typed}");
        let listed = open(folder.path()).unwrap_err().to_string();
        assert!(!listed.contains("hush"), "{listed}");
    }
    for url in [
        "https://tiles.invalid/pkg@1.2/{z}/{x}/{y}.png",
        "http://box:81/a@2x/{z}/{x}/{y}@b?to=a@b.c",
    ] {
        assert!(TerrainSource::open(url, &options()).is_ok(), "{url}");
    }
}

#[test]
fn a_key_that_looks_like_a_word_is_kept_out_of_the_credit_and_the_cache() {
    const LICENCE: &str = "https://licences.example/by/4.0";
    let server = Server::new(|request| {
        let (path, host) = (&request.path, request.host());
        let query = path.split_once('?').unwrap_or_default().1;
        let json = format!(
            r#"{{"tiles":["{{z}}/{{x}}/{{y}}.png?{query}"],"attribution":"From http://{host}{path} or {host}{path} under {LICENCE}"}}"#
        );
        reply(200, FRESH, json.as_bytes())
    });
    for path in ["/hunter/t.json", "/t.json?style=hunter", "/t.json?LAYER=hunter"] {
        let (cache, mut options) = (tempfile::tempdir().unwrap(), options());
        options.cache_dir = Some(cache.path().into());
        for _ in 0..2 {
            let source = TerrainSource::open(&format!("{}{path}", server.url), &options).unwrap();
            let credit = &source.info().credit;
            assert!(!credit.contains("hunter") && credit.ends_with(LICENCE), "{credit}");
        }
        let stored = everything_in(cache.path());
        assert!(stored.contains(LICENCE) && !stored.contains("hunter"), "{stored}");
    }
    assert_eq!(server.requests().len(), 3);
}
