//! A caller who waits hears of a server in trouble soon. The tests count requests, which is what the time goes on.

use crate::fixtures::*;
use crate::host::*;
use crate::server::*;
use geo_terrain::*;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

/// Sends the body of a reply that has the header `Slow`, a byte at a time.
struct Trickle(TcpStream);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Trickle {
    fn write(&mut self, reply: &[u8]) -> std::io::Result<usize> {
        let header = reply.windows(8).position(|text| text == b"Slow: 1\r");
        let (at_once, slowly) = reply.split_at(header.map_or(reply.len(), |at| at + 11));
        self.0.write_all(at_once)?;
        for byte in slowly {
            std::thread::sleep(Duration::from_millis(50));
            self.0.write_all(&[*byte])?;
        }
        Ok(reply.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.flush()
    }
}

fn trickle() -> Vec<u8> {
    reply(200, "Slow: 1\r\n", &[0; 20_000])
}

/// The defaults, a fifth as long.
fn brisk() -> SourceOptions {
    let mut options = SourceOptions::default();
    (options.offline, options.timeout) = (true, options.timeout / 5);
    options.retry.patience /= 5;
    options
}

#[test]
fn the_default_patience_is_within_15_seconds_and_outlasts_one_request() {
    let SourceOptions { retry, timeout, .. } = SourceOptions::default();
    assert!(timeout.mul_f64(1.3) <= retry.patience && retry.patience <= Duration::from_secs(14));
}

#[test]
fn a_server_that_trickles_is_reported_to_a_whole_queue_of_queries() {
    let server = Server::through("http", Trickle, |_| trickle());
    let service =
        ElevationService::new(TerrainSource::open(&server.template(), &brisk()).unwrap()).unwrap();
    let queue: Vec<_> = (0..50).map(|step| service.request(f64::from(step), LAT)).collect();
    for query in queue {
        let cause = query.wait().unwrap_err().to_string();
        assert!(cause.contains("2.0s") && cause.contains(&server.url), "{cause}");
    }
    // One for the whole timeout, and a few that are each given half of what is left.
    assert!(server.requests().len() <= 6, "{}", server.requests().len());
}

#[test]
fn a_manifest_that_trickles_is_reported() {
    let server = Server::through("http", Trickle, |_| trickle());
    let refusal = TerrainSource::open(&format!("{}/tiles.json", server.url), &brisk()).unwrap_err();
    assert!(refusal.to_string().contains("2.0s") && server.requests().len() <= 2, "{refusal}");
}

#[test]
fn a_long_pause_is_reported_at_once_and_the_cache_stands_in() {
    let server = Server::new(|request| match request.tile().zoom {
        0 => reply(200, FRESH, &level_png(5.0)),
        _ => reply(429, "Retry-After: 3600\r\n", b""),
    });
    let (cache, mut options) = (tempfile::tempdir().unwrap(), SourceOptions::default());
    let mut ask = |zoom, cache: Option<&std::path::Path>| {
        (options.offline, options.max_zoom, options.cache_dir) =
            (true, Some(zoom), cache.map(Into::into));
        let service =
            ElevationService::new(TerrainSource::open(&server.template(), &options).unwrap());
        service.unwrap().request(LON, LAT).wait()
    };
    assert_eq!(ask(0, Some(cache.path())).unwrap().unwrap().fault, None);
    let coarse = ask(9, Some(cache.path())).unwrap().unwrap();
    assert!(coarse.zoom == 0 && matches!(coarse.fault, Some(Error::Paused { .. })), "{coarse:?}");
    assert!(matches!(ask(9, None), Err(Error::Paused { .. })));
    assert!(coarse.fault.unwrap().to_string().ends_with("a pause of 3600s (status 429)"));
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn patience_decides_whether_a_hosts_pause_is_waited_out() {
    for (patience, expected_tries) in
        [(Duration::from_millis(200), 1), (Duration::from_secs(60), 2)]
    {
        let (retry_after, mut retry) = (Some(Duration::from_secs(2)), eager(2));
        retry.patience = patience;
        let (source, asked) = fake(SourceInfo::new("busy", 0), move |_| {
            Err(Error::Transient { what: "the fake".into(), cause: "busy".into(), retry_after })
        });
        assert!(elevation(&source.with_retry(retry), LON, LAT).is_err());
        assert_eq!(asked.lock().unwrap().len(), expected_tries);
    }
}

#[test]
fn a_source_that_is_slow_and_sound_is_waited_for_and_a_new_query_starts_afresh() {
    let (mut retry, broken) = (eager(1), here(5));
    retry.patience = Duration::from_millis(50);
    let (source, _) = fake(SourceInfo::new("slow", 5), move |tile| {
        std::thread::sleep(Duration::from_millis(60));
        match tile.zoom {
            _ if tile == broken => Err(passing_fault()),
            0 => raster(tile),
            _ => Ok(None),
        }
    });
    let service = ElevationService::new(source.with_retry(retry)).unwrap();
    assert_eq!(service.request(LON, LAT).wait(), Err(passing_fault()));
    // On a busy machine, a query may have used up its patience before the thread takes it.
    let found = (0..20).find_map(|step| service.request(f64::from(step) * 12.0, 0.0).wait().ok());
    assert!(found.flatten().is_some_and(|found| found.zoom == 0));
}

#[test]
fn a_scene_says_why_nothing_comes_while_it_goes_on_trying() {
    let trickling = Server::through("http", Trickle, |_| trickle());
    let pausing = Server::new(|_| reply(429, "Retry-After: 3600\r\n", b""));
    for (server, cause) in [(trickling, "2.0s"), (pausing, "pause")] {
        let mut settings = settings();
        settings.workers = 1;
        let mut options = brisk();
        options.retry.attempts = u32::MAX;
        let source = TerrainSource::open(&server.template(), &options).unwrap();
        let (mut host, start) = (Host::new(source, None, settings), Instant::now());
        while host.scene.error().is_none() && start.elapsed() < Duration::from_secs(60) {
            host.update();
            std::thread::sleep(Duration::from_millis(20));
        }
        let (error, last_fault) = (host.scene.error().unwrap(), host.scene.last_fault());
        assert!(error.to_string().contains(cause) && last_fault.is_some(), "{error}");
        assert!(host.scene.stats().pending > 0 && host.scene.stats().failed == 0);
    }
}
