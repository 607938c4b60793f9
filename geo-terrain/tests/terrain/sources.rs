//! Falling back, credits, and notices of faults.

use crate::fixtures::*;
use crate::host::*;
use crate::server::*;
use geo_terrain::{Error, ImagerySource, SourceOptions, Sources, TerrainSource};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

fn reach(
    server: &Server,
    fallback: Option<&str>,
    options: SourceOptions,
) -> Result<Sources, Error> {
    Sources::reach(&server.template(), fallback, (LON, LAT), options)
}

#[test]
fn a_service_gives_way_first_to_its_cache_and_then_to_the_fallback() {
    let is_up = Arc::new(AtomicBool::new(true));
    let answers = is_up.clone();
    let server = Server::new(move |_| match answers.load(Ordering::SeqCst) {
        true => reply(200, FRESH, &level_png(5.0)),
        false => reply(503, "", b""),
    });
    let cache = tempfile::tempdir().unwrap();
    let mut cached = options();
    cached.cache_dir = Some(cache.path().into());
    cached.max_zoom = Some(15);

    let live = reach(&server, Some("generated"), cached.clone()).unwrap();
    assert!(!live.is_fallback() && live.notices().is_empty());
    assert_eq!(elevation(&live.terrain, LON, LAT).unwrap().unwrap().0, 5.0);

    is_up.store(false, Ordering::SeqCst);
    cached.offline = false;
    let stored = reach(&server, Some("generated"), cached).unwrap();
    assert!(!stored.is_fallback() && stored.options().offline);
    assert!(matches!(stored.notices(), [notice] if notice.contains("only cached tiles")));
    assert_eq!(elevation(&stored.terrain, LON, LAT).unwrap().unwrap().0, 5.0);

    let other = reach(&server, Some("generated"), options()).unwrap();
    assert!(other.is_fallback() && other.terrain.info().name == "generated");
    assert!(matches!(other.notices(), [notice] if notice.contains("showing a generated canyon")));

    assert!(reach(&server, None, options()).unwrap_err().to_string().contains("503"));
}

#[test]
fn a_mistyped_name_does_not_fall_back() {
    let error = Sources::reach("no-such-folder", Some("generated"), (LON, LAT), options());
    assert!(error.unwrap_err().to_string().contains("no-such-folder"));
}

#[test]
fn credits_name_both_sources() {
    let mut info = world();
    info.credit = "A survey".into();
    let mut sources = Sources::new(fake(info, raster).0, options());
    assert_eq!(sources.credits(), "Terrain: A survey");
    let server = Server::new(|_| reply(404, "", b""));
    sources.open_imagery(&server.template()).unwrap();
    let name = &sources.imagery.as_ref().unwrap().info().name;
    assert_eq!(sources.credits(), format!("Terrain: A survey · Imagery: {name}"));
}

#[test]
fn faults_that_leave_ground_are_told_once() {
    let (terrain, _) = fake(world(), |tile| match tile.zoom {
        ..5 => raster(tile),
        _ => Err(Error::Malformed { what: "the fake".into(), cause: "scratched".into() }),
    });
    let server = Server::new(|_| reply(401, "", b""));
    let imagery = ImagerySource::open(&server.template(), &options()).unwrap();
    let mut sources = Sources::new(terrain.clone(), options());
    let mut host = Host::new(terrain, Some(imagery), settings());
    host.settle_with(|host| sources.check(&host.scene, true).unwrap());
    sources.check(&host.scene, true).unwrap();
    let count = |words| sources.notices().iter().filter(|notice| notice.contains(words)).count();
    assert_eq!((count("No imagery"), count("Some tiles failed")), (1, 1), "{sources:?}");
    assert_eq!(sources.notices().len(), 2);
}

#[test]
fn nothing_but_faults_is_an_error_only_for_a_host_without_ground() {
    let server = Server::new(|_| reply(503, "", b""));
    let terrain = TerrainSource::open(&server.template(), &options()).unwrap();
    let mut options = options();
    options.retry.patience = Duration::ZERO;
    let mut sources = Sources::new(terrain.clone(), options);
    let mut host = Host::of(terrain);
    while host.scene.last_fault().is_none() {
        host.update();
    }
    let mut check_twice = |has_ground| {
        sources.check(&host.scene, has_ground)?;
        std::thread::sleep(Duration::from_millis(2));
        sources.check(&host.scene, has_ground)
    };
    assert_eq!(check_twice(true), Ok(()));
    assert!(check_twice(false).unwrap_err().to_string().contains("503"));
}
