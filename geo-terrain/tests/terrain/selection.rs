//! What is loaded and drawn, in what order, and within which budgets.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::Vec3;
use geo_terrain::*;

fn assert_still(host: &mut Host, asked: &Asked) {
    let before = (asked.lock().unwrap().len(), host.scene.revision());
    for _ in 0..200 {
        host.update();
        assert!(host.scene.is_idle());
    }
    assert_eq!((asked.lock().unwrap().len(), host.scene.revision()), before);
}

#[test]
fn tight_budgets_make_the_ground_coarser_and_a_still_camera_asks_for_nothing() {
    let triangles = |triangles, bytes, error| {
        let ((source, asked), mut settings) = (fake(world(), raster), settings());
        (settings.triangle_budget, settings.memory_budget, settings.max_screen_error) =
            (triangles, bytes, error);
        let mut host = Host::new(source, None, settings);
        host.settle_with(|host| {
            assert!(
                host.scene.stats().triangles <= triangles
                    && host.scene.stats().memory_bytes <= bytes
            )
        });
        assert_still(&mut host, &asked);
        assert_eq!(host.coverage(), 1.0);
        host.scene.stats().triangles
    };
    let ample = triangles(1_000_000, 1 << 30, 6.0);
    assert!(triangles(8000, 1 << 30, 6.0) < ample);
    assert!(triangles(1_000_000, 40 << 20, 6.0) < ample);
    assert!(triangles(1_000_000, 1 << 30, 20.0) < ample);
}

#[test]
fn the_triangle_budget_holds_while_the_camera_turns() {
    let mut settings = settings();
    (settings.triangle_budget, settings.max_screen_error) = (12_000, 2.0);
    let mut host = Host::new(hill_source(), None, settings);
    host.settle();
    assert!(host.scene.stats().triangles > 9000);
    for step in 0..60 {
        let (sin, cos) = (step as f32 * 0.4).sin_cos();
        host.look(Geodetic::new(LON, LAT, 1900.0), Vec3::new(sin, -0.3, cos)).update();
        assert!(host.scene.stats().triangles <= 12_000);
    }
}

#[test]
fn a_flight_of_1000_km_ends_with_the_memory_it_had_after_100() {
    let mut settings = settings();
    (settings.memory_budget, settings.max_screen_error) = (1 << 30, 12.0);
    let (mut host, mut memory) = (Host::new(hill_source(), None, settings), Vec::new());
    host.settle();
    for km in (0..=1000).step_by(2) {
        host.look(
            Geodetic::new(LON + f64::from(km) / 90.0, LAT, 2200.0),
            Vec3::new(1.0, -0.3, 0.0),
        );
        (0..2).for_each(|_| host.update());
        memory.push(host.scene.stats().memory_bytes);
    }
    // The figure wavers with the place, so each end takes the peak of 50 km.
    let (early, late) =
        (memory[25..=50].iter().max().unwrap(), memory[475..].iter().max().unwrap());
    assert!(*late < early + early / 10, "{early} then {late}");
    assert!(host.scene.height_at(host.frame.anchor().lon, LAT).unwrap().zoom >= 9);
}

#[test]
fn near_and_central_tiles_load_first() {
    let mut info = world();
    (info.min_zoom, info.max_zoom) = (12, 12);
    let (source, asked) = fake(info, raster);
    let mut settings = settings();
    settings.max_screen_error = 2.0;
    Host::new(source, None, settings).look(Geodetic::new(LON, LAT, 1900.0), Vec3::X).settle();
    let asked = asked.lock().unwrap();
    let turn = |east: i32| {
        asked
            .iter()
            .position(|&tile| {
                tile == TileId { x: here(12).x.wrapping_add_signed(east), ..here(12) }
            })
            .unwrap()
    };
    assert!(turn(0) < turn(3) && turn(3) < turn(7) && turn(3) < turn(-3));
}

#[test]
fn requests_that_are_no_longer_wanted_are_dropped() {
    let (open, gate) = std::sync::mpsc::channel::<()>();
    let (gate, mut info) = (std::sync::Mutex::new(gate), world());
    info.bounds = [LON - 1.0, LAT - 1.0, LON + 1.0, LAT + 1.0];
    let (source, asked) = fake(info, move |tile| {
        gate.lock().unwrap().recv().map_or_else(|_| raster(tile), |()| Ok(None))
    });
    let mut settings = settings();
    (settings.workers, settings.connections) = (1, 2);
    let mut host = Host::new(source, None, settings).with_point(100.0);
    while asked.lock().unwrap().len() < 2 {
        host.update();
    }
    // Both connections are stuck, with the point's deep tiles queued behind them. Then the point goes.
    assert!(host.scene.stats().pending > 20);
    host.points.clear();
    host.look(Geodetic::new(60.0, -30.0, 1e6), Vec3::NEG_Y).update();
    assert_eq!(asked.lock().unwrap().len(), 2);
    drop(open);
    host.settle();
    assert!(asked.lock().unwrap().iter().all(|tile| tile.zoom < 6));
}

#[test]
fn from_orbit_the_far_side_is_culled() {
    let mut settings = settings();
    settings.max_screen_error = 0.7;
    let mut host = Host::new(hill_source(), None, settings);
    host.look(Geodetic::new(10.0, 5.0, 7e6), Vec3::NEG_Y).settle();
    let visible_at = |lon, lat| {
        let holds = |tile: &DrawnTile| {
            Tiling::WebMercator.tile_at(lon, lat, tile.mesh.tile().zoom) == Some(tile.mesh.tile())
        };
        host.scene.tiles().find(holds).unwrap().visible
    };
    assert!(
        visible_at(10.0, 5.0)
            && visible_at(68.0, 5.0)
            && visible_at(10.0, -50.0)
            && !visible_at(-170.0, -5.0)
    );
    assert!(
        (host.scene.ground_y(&GeoFrame::new(Geodetic::new(10.0, 5.0, 0.0)), 0.0, 0.0).unwrap()
            - 1400.0)
            .abs()
            < 3000.0
    );
}

#[test]
fn whatever_a_pixel_shows_is_flagged_visible_and_what_lies_behind_is_not() {
    let mut host = Host::of(hill_source());
    host.look(Geodetic::new(LON, LAT, 1900.0), Vec3::NEG_Z).settle();
    for (x, y) in (-9..=9).flat_map(|x| (1..=9).map(move |y| (x as f32 / 9.0, y as f32 / 9.0))) {
        let hit = host
            .scene
            .cast_ray(&host.frame, Vec3::ZERO, Vec3::new(x * 0.96, -y * 0.54, -1.0), 1e6)
            .unwrap();
        let place = host.frame.to_geodetic(hit.position);
        let holds = |tile: &DrawnTile| {
            Tiling::WebMercator.tile_at(place.lon, place.lat, tile.mesh.tile().zoom)
                == Some(tile.mesh.tile())
        };
        assert!(host.scene.tiles().find(holds).unwrap().visible);
    }
    let behind: Vec<_> = host
        .scene
        .tiles()
        .filter(|tile| tile.mesh.world_bounds(&host.frame).min.z > 100.0)
        .collect();
    assert!(behind.len() > 5 && behind.iter().all(|tile| !tile.visible));
}

#[test]
fn a_regional_pyramid_is_found_without_a_root_and_an_empty_source_is_reported() {
    let (source, _) = fake(SourceInfo::new("regional", 12), |tile| {
        if tile.zoom >= 9 && tile == here(tile.zoom) { raster(tile) } else { Ok(None) }
    });
    let mut host = Host::of(source);
    host.settle_with(|host| assert_eq!(host.scene.error(), None));
    assert_eq!(
        (host.scene.height_at(LON, LAT).unwrap().zoom, host.scene.height_at(0.0, 0.0)),
        (12, None)
    );

    let (source, asked) = fake(world(), |_| Ok(None));
    let mut host = Host::of(source).with_point(10.0);
    assert!(
        matches!(host.settle().scene.error(), Some(Error::NoTiles { what, .. }) if what == "hills")
    );
    assert!(
        host.scene.is_settled_around(LON, LAT, 10.0) && host.scene.height_at(LON, LAT).is_none()
    );
    assert_still(&mut host, &asked);
}

#[test]
fn bad_views_points_and_settings_are_refused() {
    let mut host = Host::of(hill_source());
    let before = host.settle().tiles();
    host.points = vec![
        PointOfInterest::new(Geodetic::new(f64::NAN, 0.0, 0.0), 1.0),
        PointOfInterest::new(host.frame.anchor(), 1e9),
    ];
    for (eye, forward, size) in [
        (Vec3::NAN, Vec3::X, [9, 9]),
        (Vec3::ZERO, Vec3::ZERO, [9, 9]),
        (Vec3::ZERO, Vec3::X, [0, 0]),
    ] {
        host.view = View::new(&host.frame, eye, forward, Vec3::Y, 1.0, size);
        host.update();
    }
    assert_eq!((host.tiles(), host.scene.stats().invalid_inputs), (before, 9));

    let mut settings = settings();
    settings.max_screen_error = f32::NAN;
    assert!(
        GeoScene::new(hill_source(), None, settings)
            .unwrap_err()
            .to_string()
            .contains("max_screen_error")
    );
}
