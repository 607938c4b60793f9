//! The host's code, and ours, failing on a worker.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::*;

/// Without the message on standard error.
fn fail(message: &'static str) -> ! {
    std::panic::resume_unwind(Box::new(message))
}

#[test]
fn a_panic_while_meshing_is_reported() {
    for workers in [0, 2] {
        let mut settings = settings();
        settings.workers = workers;
        let source = hill_source().with_geoid(|_, _| fail("no grid here"));
        let mut host = Host::new(source, None, settings);
        let scene = &host.look(Geodetic::new(LON, LAT, 3e7), glam::Vec3::NEG_Y).settle().scene;
        assert!(scene.last_fault().unwrap().to_string().contains("no grid here"));
        assert!(scene.stats().failed > 0 && scene.error() == scene.last_fault());
    }
}

#[test]
fn a_geoid_that_fails_in_one_place_is_reported_and_the_rest_is_drawn() {
    let geoids: [(fn() -> f64, _); 2] =
        [(|| fail("off the grid"), "off the grid"), (|| f64::NAN, "geoid")];
    for (beyond, cause) in geoids {
        let source =
            hill_source().with_geoid(move |lon, _| if lon > 100.0 { beyond() } else { 0.0 });
        let mut host = Host::of(source);
        let scene = &host.look(Geodetic::new(LON, LAT, 3e5), glam::Vec3::NEG_Y).settle().scene;
        assert!(scene.last_fault().unwrap().to_string().contains(cause));
        assert!(scene.error().is_none() && scene.height_at(LON, LAT).is_some());
        assert!(
            scene.tiles().all(|tile| tile
                .mesh
                .positions()
                .as_flattened()
                .iter()
                .all(|x| x.is_finite()))
        );
    }
}

#[test]
fn a_panic_in_the_hook_is_reported() {
    let mut host = Host::of(hill_source());
    host.scene.on_built(|_| fail("the device is lost"));
    let scene = &host.look(Geodetic::new(LON, LAT, 3e7), glam::Vec3::NEG_Y).settle().scene;
    assert!(scene.last_fault().unwrap().to_string().contains("the device is lost"));
    assert!(scene.error().is_none() && scene.height_at(LON, LAT).is_some());
}
