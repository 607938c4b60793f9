//! What is loaded and drawn, and in what order.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::Vec3;
use geo_terrain::*;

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
fn the_horizon_hides_nothing_that_can_be_seen_and_all_that_lies_well_beyond_it() {
    let mut settings = settings();
    settings.max_screen_error = 3.0;
    let (mut host, mut far_side) = (Host::new(hill_source(), None, settings), 0);
    for (lon, lat, height) in
        [(10.0, 5.0, 7e6), (179.0, -60.0, 4e5), (-70.0, 80.0, 3e4), (LON, LAT, 2500.0)]
    {
        let eye = Geodetic::new(lon, lat, height);
        host.look(eye, Vec3::NEG_Y);
        // Straight down, and so wide that the frustum holds the whole Earth.
        let pixels = 200_000 + height as u32 / 2;
        host.view = View::new(&host.frame, Vec3::ZERO, Vec3::NEG_Y, Vec3::X, 3.135, [pixels; 2]);
        let (mut seen, mut culled) = (0, 0);
        for tile in host.settle().scene.tiles() {
            let points: Vec<_> = (0..81)
                .map(|i| [i % 9, i / 9].map(|step| f64::from(step) / 8.0))
                .map(|[u, v]| Tiling::WebMercator.lon_lat(tile.mesh.tile(), u, v))
                .map(|(lon, lat)| Geodetic::new(lon, lat, hills(lon, lat).into()))
                .collect();
            let in_sight = points.iter().any(|at| at.up().dot(eye.to_ecef() - at.to_ecef()) > 0.0);
            assert!(tile.visible || !in_sight, "{} from {eye:?}", tile.mesh.tile());
            // In radians: the horizon of the eye, that of the highest hill, and the tile's own width for its box.
            let horizon = |height: f64| (6.356e6 / (6.357e6 + height)).acos();
            let width = std::f64::consts::TAU / f64::from(1 << tile.mesh.tile().zoom);
            let reach = horizon(height) + horizon(2000.0) + width / 2.0;
            let beyond = points.iter().all(|at| at.up().angle_between(eye.up()) > reach);
            assert!(!(tile.visible && beyond), "{} from {eye:?}", tile.mesh.tile());
            (seen, culled) = (seen + u32::from(in_sight), culled + u32::from(!tile.visible));
            far_side += u32::from(beyond);
        }
        assert!(seen > 3 && culled > 0, "{seen} and {culled} from {eye:?}");
    }
    assert!(far_side > 20);
}

#[test]
fn whatever_a_pixel_shows_is_flagged_visible_and_what_lies_behind_is_not() {
    let mut host = Host::of(hill_source());
    let eye = Geodetic::new(LON, LAT, 1900.0 + host.scene.datum_height(LON, LAT));
    host.look(eye, Vec3::NEG_Z).settle();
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

#[test]
fn a_point_costs_about_the_same_at_any_zoom_and_latitude() {
    for (max_zoom, lat) in [(19, 36.0), (22, 0.0), (24, 60.0), (16, 84.0), (19, -84.9)] {
        let level = |_| Ok(Some(TerrainTile::Raster(HeightRaster::new(32, vec![700.0; 1024])?)));
        let mut host = Host::of(fake(SourceInfo::new("level", max_zoom), level).0);
        host.look(Geodetic::new(10.0, lat, 702.0), Vec3::X);
        let mut host = host.with_point(40.0);
        host.settle();
        let width = host.scene.finest_tile_width(10.0, lat).unwrap();
        assert!((16.0..32.0).contains(&width), "{width} m at zoom {max_zoom} and {lat}°");
        assert!((4..=36).contains(&host.colliders.len()), "{}", host.colliders.len());
        assert!(host.scene.is_settled_around(10.0, lat, 40.0));
        assert!((host.scene.height_at(10.0, lat).unwrap().height - 700.0).abs() < 0.01);
    }
}

#[test]
fn a_point_that_would_take_thousands_of_tiles_is_refused() {
    for (tiling, lat, radius, refused) in [
        (Tiling::Geographic, -90.0, 50.0, true),
        (Tiling::Geographic, 89.9999, 50.0, true),
        (Tiling::Geographic, 89.0, 50.0, false),
        (Tiling::WebMercator, 85.0, 5000.0, true),
        (Tiling::WebMercator, 60.0, 5000.0, false),
    ] {
        let mut info = SourceInfo::new("empty", 14);
        info.tiling = tiling;
        let mut host = Host::of(fake(info, |_| Ok(None)).0);
        host.points = vec![PointOfInterest::new(Geodetic::new(10.0, lat, 0.0), radius)];
        host.scene.update(&host.view, &host.points);
        let stats = host.scene.stats();
        assert_eq!((stats.invalid_inputs == 1, stats.pending <= 2), (refused, refused), "{lat}");
    }
}

#[test]
fn an_ignored_view_or_point_is_named_until_the_next_update() {
    let mut host = Host::of(hill_source());
    let point = |lat, radius| PointOfInterest::new(Geodetic::new(LON, lat, 0.0), radius);
    for (points, cause) in [
        (vec![point(LAT, -3.0)], "-3 m"),
        (vec![point(85.0, 5000.0)], "4096 tiles"),
        (vec![point(LAT, 1.0); 65_537], "65536"),
    ] {
        let before = host.scene.stats().invalid_inputs;
        host.scene.update(&host.view, &points);
        assert!(host.scene.input_error().unwrap().to_string().contains(cause));
        assert_eq!(host.scene.stats().invalid_inputs, before + 1);
    }
    host.scene.update(&View::new(&host.frame, Vec3::NAN, Vec3::X, Vec3::Y, 1.0, [9, 9]), &[]);
    assert!(host.scene.input_error().unwrap().to_string().contains("view"));
    host.scene.update(&host.view, &[point(LAT, 1.0)]);
    assert_eq!(host.scene.input_error(), None);
}
