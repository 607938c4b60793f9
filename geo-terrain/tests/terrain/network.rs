//! Absence, faults and keys over HTTP.

use crate::fixtures::*;
use crate::host::*;
use crate::server::*;
use geo_terrain::*;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

fn fault(kind: usize, body: &[u8]) -> Vec<u8> {
    match kind {
        0 => reply(503, FRESH, b""),
        1 => reply(429, "Retry-After: 0\r\n", b""),
        2 => reply(200, FRESH, body).split_last_chunk::<40>().unwrap().0.to_vec(),
        3 => reply(200, FRESH, b"<html>Sign in to this network</html>"),
        4 => reply(200, FRESH, &body[..body.len() / 2]),
        _ => Vec::new(),
    }
}

fn patient(max_zoom: u8) -> SourceOptions {
    let mut options = options();
    (options.retry, options.max_zoom) = (eager(30), Some(max_zoom));
    options
}

fn threaded(source: TerrainSource) -> Host {
    let mut settings = settings();
    (settings.workers, settings.max_screen_error) = (2, 20.0);
    Host::new(source, None, settings).with_point(30.0)
}

#[test]
fn with_30_percent_of_replies_faulty_the_scene_ends_the_same_and_no_fault_is_cached() {
    let run = |rate: f64| {
        let server = Server::new(move |request| match dice((&request.path, request.repeat)) {
            luck if luck < rate => fault((luck / rate * 6.0) as usize, &hill_png(request.tile())),
            _ => reply(200, FRESH, &hill_png(request.tile())),
        });
        let (cache, mut options) = (tempfile::tempdir().unwrap(), patient(15));
        options.cache_dir = Some(cache.path().into());
        let mut host = threaded(TerrainSource::open(&server.template(), &options).unwrap());
        host.settle();
        let files: Vec<_> = std::fs::read_dir(cache.path().join("v1"))
            .unwrap()
            .flatten()
            .map(|file| file.path())
            .collect();
        let entries: Vec<_> =
            files.iter().filter(|path| path.extension().unwrap() == "tile").collect();
        assert!(
            entries.len() > 100
                && entries
                    .iter()
                    .all(|path| std::fs::read(path).unwrap().ends_with(b"IEND\xae\x42\x60\x82"))
        );
        (host.geometry(), host.scene.stats())
    };
    let (clean, faulty) = (run(0.0), run(0.3));
    assert!(clean.1.retries == 0 && faulty.1.retries > 30 && faulty.1.failed == 0);
    assert!(clean.0 == faulty.0);
}

#[test]
fn absent_tiles_are_asked_for_once() {
    for status in [404, 403, 204] {
        let server = Server::new(move |request| match request.tile() {
            tile if tile.zoom > 4 => reply(status, "", b""),
            tile => reply(200, "", &hill_png(tile)),
        });
        let mut host = threaded(TerrainSource::open(&server.template(), &patient(6)).unwrap());
        assert_eq!(host.settle().scene.height_at(LON, LAT).unwrap().zoom, 4);
        assert!(host.scene.stats().absent > 0 && host.scene.error().is_none());
        assert!(server.requests().iter().all(|request| request.repeat == 0));
    }
}

#[test]
fn retries_back_off_and_honour_retry_after() {
    let server = Server::new(|request| match request.repeat {
        0 => reply(429, "Retry-After: 1\r\n", b""),
        1 | 2 => reply(500, "", b""),
        _ => reply(200, "", &level_png(9.0)),
    });
    let (mut options, start) = (patient(0), Instant::now());
    options.retry.first_delay = Duration::from_millis(100);
    assert_eq!(
        elevation(&TerrainSource::open(&server.template(), &options).unwrap(), 0.0, 0.0),
        Ok(Some((9.0, 0)))
    );
    // A lower bound, which a slow machine cannot break: 1 s, then at least three quarters of 0.2 s and of 0.4 s.
    assert!(start.elapsed() >= Duration::from_millis(1450));
}

#[test]
fn retry_after_holds_back_every_source_on_that_server_and_costs_no_tries() {
    let limiting = AtomicBool::new(true);
    let server = Server::new(move |request| match request.tile() {
        tile if tile.zoom == 3 && limiting.swap(false, Ordering::Relaxed) => {
            reply(429, "Retry-After: 1\r\n", b"")
        }
        tile => reply(200, FRESH, &hill_png(tile)),
    });
    let mut options = patient(4);
    options.retry = eager(2);
    let terrain = TerrainSource::open(&server.template(), &options).unwrap();
    let imagery = ImagerySource::open(&(server.template() + "?layer=photo"), &options).unwrap();
    // With no workers, no other request is under way when the pause begins.
    let mut host = Host::new(terrain, Some(imagery), settings());
    let stats = host.settle().scene.stats();
    assert_eq!((stats.retries, stats.failed, stats.max_zoom), (1, 0, 4));
    let requests = server.requests();
    let refused = requests.iter().position(|request| request.tile().zoom == 3).unwrap();
    assert!(requests[refused + 1].time - requests[refused].time >= Duration::from_secs(1));
    assert!(requests[refused..].iter().any(|request| request.path.ends_with("photo")));
}

#[test]
fn a_pause_holds_back_neither_the_cache_nor_another_server() {
    let server = Server::new(|request| match request.tile().zoom {
        0 => reply(200, "Cache-Control: max-age=0\r\n", &level_png(1.0)),
        _ => reply(503, "Retry-After: 200\r\n", b""),
    });
    let (other, cache) =
        (Server::new(|_| reply(200, "", &level_png(2.0))), tempfile::tempdir().unwrap());
    let open = |server: &Server, zoom| {
        let mut options = options();
        (options.max_zoom, options.cache_dir) = (Some(zoom), Some(cache.path().into()));
        TerrainSource::open(&server.template(), &options).unwrap()
    };
    assert_eq!(elevation(&open(&server, 0), LON, LAT), Ok(Some((1.0, 0))));
    assert_eq!(elevation(&open(&server, 1), LON, LAT), Ok(Some((1.0, 0))));
    assert_eq!(elevation(&open(&other, 0), LON, LAT), Ok(Some((2.0, 0))));
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn opening_and_probing_wait_out_a_short_pause_and_report_a_long_one() {
    for (seconds, waited) in [(1, true), (3600, false)] {
        let pausing = || {
            Server::new(move |request| match request.repeat {
                0 => reply(429, &format!("Retry-After: {seconds}\r\n"), b""),
                _ => reply(200, "", br#"{"tiles":["{z}/{x}/{y}.png"]}"#),
            })
        };
        let (manifest, tiles, options) = (pausing(), pausing(), patient(3));
        let opened = TerrainSource::open(&format!("{}/tiles.json", manifest.url), &options);
        let source = TerrainSource::open(&tiles.template(), &options).unwrap();
        let probed = source.probe(LON, LAT, options.timeout);
        for (fault, server) in [(opened.err(), manifest), (probed.err(), tiles)] {
            let paused = fault.map(|fault| matches!(fault, Error::Paused { .. }));
            let expected = if waited { (None, 2) } else { (Some(true), 1) };
            assert_eq!((paused, server.requests().len()), expected);
        }
    }
}

#[test]
fn a_source_of_the_host_can_ask_for_a_pause_too() {
    let retry_after = Some(Duration::from_secs(200));
    let (source, asked) = fake(world(), move |_| {
        Err(Error::Transient { what: "the fake".into(), cause: "busy".into(), retry_after })
    });
    let mut host = Host::of(source).with_point(30.0);
    (0..20).for_each(|_| host.update());
    assert!(host.scene.stats().pending > 20 && host.scene.stats().failed == 0);
    assert_eq!(asked.lock().unwrap().len(), 1);
}

#[test]
fn a_server_that_never_answers_times_out_and_is_reported() {
    let server = Server::new(|_| {
        std::thread::sleep(Duration::from_secs(600));
        Vec::new()
    });
    let mut options = patient(0);
    (options.timeout, options.retry) = (Duration::from_millis(50), eager(3));
    let source = TerrainSource::open(&server.template(), &options).unwrap();
    assert!(source.probe(LON, LAT, Duration::from_millis(50)).is_err());
    let mut host = threaded(source);
    assert!(host.settle().scene.error().unwrap().to_string().contains("no reply"));
    assert_eq!((host.scene.stats().retries, host.scene.stats().failed), (2, 1));
}

#[test]
fn a_rejected_key_is_reported_and_never_shown() {
    for answer in
        [reply(401, "", b""), reply(403, "", b""), reply(200, "", br#"{"error":{"code":498}}"#)]
    {
        let (server, mut options) = (Server::new(move |_| answer.clone()), patient(3));
        options.api_key = Some("SECRET 1".into());
        let template = format!(
            "{}/{{key}}/{{z}}/{{x}}/{{y}}.png?access_token=SECRET2",
            server.url.replace("//", "//me:SECRET3@")
        );
        let source = TerrainSource::open(&template, &options).unwrap();
        let mut host = threaded(source.clone());
        assert!(
            matches!(host.settle().scene.error(), Some(Error::KeyRejected { .. })),
            "{:?}",
            host.scene.error()
        );
        assert!(server.requests()[0].path.starts_with("/SECRET%201/"));
        let shown = format!(
            "{:?} {source:?} {options:?} {:?} {:?}",
            host.scene.error(),
            host.scene,
            options.log.entries()
        );
        assert!(!shown.contains("SECRET"), "{shown}");
    }
}

#[test]
fn a_reply_past_the_limit_is_refused_and_not_retried() {
    let endless = [&b"HTTP/1.1 200 X\r\n\r\n"[..], &[7; 50_000]].concat();
    for answer in [
        b"HTTP/1.1 200 X\r\nContent-Length: 99999999999\r\n\r\n".to_vec(),
        endless,
        reply(200, "", &gzip(&[0; 50_000])),
    ] {
        let (server, mut options) = (Server::new(move |_| answer.clone()), patient(0));
        options.limits.bytes = 10_000;
        let result =
            elevation(&TerrainSource::open(&server.template(), &options).unwrap(), 0.0, 0.0);
        assert!(
            matches!(result, Err(Error::TooLarge { what, .. }) if what.ends_with("/0/0/0.png"))
        );
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn the_log_keeps_only_the_latest_requests() {
    let (server, mut options) = (Server::new(|_| reply(404, "", b"")), patient(9));
    options.log = NetworkLog::new(3);
    assert_eq!(
        elevation(&TerrainSource::open(&server.template(), &options).unwrap(), LON, LAT),
        Ok(None)
    );
    assert_eq!(
        options.log.entries().iter().map(|entry| entry.sequence).collect::<Vec<_>>(),
        [7, 8, 9]
    );
    assert!(
        options.log.total() == 10 && options.log.entries()[2].to_string().starts_with("absent")
    );
}

#[test]
fn presets_open_offline_with_their_credits_and_ask_no_host() {
    let mut options = options();
    let aws = TerrainSource::open("aws", &options).unwrap();
    assert!(
        aws.info().credit.contains("Mapzen")
            && aws
                .probe(LON, LAT, Duration::from_secs(3))
                .unwrap_err()
                .to_string()
                .contains("offline")
    );
    let mut host = Host::new(aws, Some(ImagerySource::open("usgs", &options).unwrap()), settings());
    assert!(host.settle().scene.error().unwrap().to_string().contains("offline"));
    assert!(ImagerySource::open("esri", &options).unwrap().info().notice.is_some());

    options.api_key = Some("SECRET".into());
    let esri = ImagerySource::open("esri", &options).unwrap();
    assert!(esri.info().notice.is_none() && esri.info().credit.contains("Powered by Esri"));
    let refusal = esri.probe(LON, LAT, Duration::from_secs(3)).unwrap_err().to_string();
    assert!(
        refusal.contains("https://ibasemaps-api.arcgis.com/.../0/0/0:")
            && !refusal.contains("SECRET")
    );
}

#[test]
fn a_manifest_gets_the_key_only_if_its_own_url_did() {
    let (server, mut options) =
        (Server::new(|_| reply(200, "", br#"{"tiles":["{z}/{x}/{y}.png?k={key}"]}"#)), options());
    options.api_key = Some("SECRET".into());
    assert!(matches!(
        TerrainSource::open(&format!("{}/tiles.json", server.url), &options),
        Err(Error::Invalid { .. })
    ));
    assert!(
        TerrainSource::open(&format!("{}/tiles.json?key={{key}}", server.url), &options).is_ok()
    );
}

#[test]
fn a_secret_is_hidden_under_any_name() {
    let server = Server::new(|_| reply(401, "", b""));
    for query in ["k=SECRET", "tk=SECRET", "AppId=SECRET", "SECRET", "SECRET&a=SECRET"] {
        let options = patient(0);
        let source =
            TerrainSource::open(&format!("{}?v=2&{query}", server.template()), &options).unwrap();
        let shown =
            format!("{:?} {source:?} {:?}", elevation(&source, LON, LAT), options.log.entries());
        assert!(shown.contains("/.../0/0/0.png") && !shown.contains("SECRET"), "{shown}");
    }
}

#[test]
fn a_deferred_query_says_why_it_has_nothing() {
    let ask = |status, query: &str| {
        let server = Server::new(move |_| reply(status, "", b""));
        let source = TerrainSource::open(&(server.template() + query), &patient(3)).unwrap();
        let service = ElevationService::new(source).unwrap();
        assert_eq!(service.error(), None);
        (service.request(LON, LAT).wait(), service.error())
    };
    assert!(matches!(ask(403, "?key=a").0, Err(Error::KeyRejected { .. })));
    for (status, query) in [(404, "?key=a"), (403, "?v=1")] {
        assert!(matches!(ask(status, query), (Ok(None), Some(Error::NoTiles { .. }))));
    }
    let offline = TerrainSource::open("https://tiles.invalid/{z}/{x}/{y}.png", &options()).unwrap();
    assert!(elevation(&offline, LON, LAT).unwrap_err().to_string().contains("offline"));
}

#[test]
fn a_key_that_stops_working_is_told_from_absent_tiles() {
    for expires in [false, true] {
        let expired = AtomicBool::new(false);
        let server = Server::new(move |request| {
            let deep = request.tile().zoom > 4;
            match expired.fetch_or(deep && expires, Ordering::Relaxed) || deep {
                true => reply(403, "", b""),
                false => reply(200, "", &hill_png(request.tile())),
            }
        });
        let source = TerrainSource::open(&(server.template() + "?key=a"), &patient(12)).unwrap();
        let mut host = Host::of(source).with_point(30.0);
        assert!(host.settle().scene.height_at(LON, LAT).is_some());
        match host.scene.error() {
            Some(Error::KeyRejected { status: 403, .. }) => assert!(expires),
            other => assert!(!expires && other.is_none(), "{other:?}"),
        }
    }
}

#[test]
fn a_source_that_only_faults_is_given_up_after_one_tile_has_had_all_its_tries() {
    let (source, asked) = fake(world(), |_| Err(passing_fault()));
    let mut host = Host::of(source).with_point(30.0);
    assert_eq!(host.settle().scene.error(), Some(&passing_fault()));
    let asked = asked.lock().unwrap();
    let tries = |tile| asked.iter().filter(|&other| other == tile).count();
    let first_given_up = asked.iter().rposition(|tile| *tile == asked[0]).unwrap();
    let later: Vec<_> =
        asked.iter().filter(|tile| !asked[..first_given_up].contains(tile)).collect();
    assert_eq!(tries(&asked[0]), 40);
    assert!(later.len() > 20 && later.iter().all(|tile| tries(tile) == 2));
}

#[test]
fn no_wait_is_longer_than_max_delay() {
    let (source, _) = fake(world(), |_| Err(passing_fault()));
    let mut retry = eager(3);
    (retry.first_delay, retry.max_delay) = (Duration::from_secs(3600), Duration::ZERO);
    let mut host = Host::of(source.with_retry(retry));
    (0..5).for_each(|_| host.update());
    assert!(host.scene.stats().failed > 0);
}
