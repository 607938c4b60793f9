use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::{DVec2, Vec3, Vec3Swizzles};
use geo_terrain::*;

fn bake(host: &Host, frame: &GeoFrame, grid: &Grid) -> Vec<f32> {
    let mut out = vec![0.0; grid.columns * grid.rows];
    host.scene.fill_ground_y(frame, grid, &mut out, grid.columns).unwrap();
    out
}

fn nodes(grid: Grid) -> impl Iterator<Item = DVec2> {
    (0..grid.columns * grid.rows).map(move |i| {
        grid.origin + grid.step * DVec2::new((i % grid.columns) as f64, (i / grid.columns) as f64)
    })
}

#[test]
fn every_query_answers_from_the_drawn_triangles() {
    let mut host = Host::of(hill_source()).with_point(250.0);
    host.settle();
    let (scene, frame) =
        (&host.scene, GeoFrame::new(Geodetic::new(LON + 0.01, LAT - 0.01, 1500.0)));
    for mesh in scene.colliders() {
        let placement = mesh.placement(&frame);
        for triangle in mesh.surface_triangles().iter().step_by(37) {
            let [a, b, c] =
                triangle.map(|i| placement.transform_point(mesh.positions()[i as usize].into()));
            let (point, normal) = (a * 0.2 + b * 0.3 + c * 0.5, (b - a).cross(c - a).normalize());
            let place = frame.to_geodetic(point);
            let ground = scene.height_at(place.lon, place.lat).unwrap();
            assert!((ground.ellipsoidal_height - place.height).abs() < 0.003);
            assert!(
                (ground.slope - normal.angle_between(frame.up_at(point)).to_degrees()).abs() < 0.1
            );
            assert!((scene.ground_y(&frame, point.x, point.z).unwrap() - point.y).abs() < 0.003);
            let hit = scene.cast_ray(&frame, point + normal * 2.0, -normal * 5.0, 3.0).unwrap();
            assert!(
                (hit.distance - 2.0).abs() < 0.003
                    && hit.position.distance(point) < 0.003
                    && hit.normal.dot(normal) > 0.999
            );
            assert_eq!(scene.cast_ray(&frame, point + normal * 2.0, -normal, 1.9), None);
        }
        // Exactly on vertices, borders included.
        for &vertex in mesh.surface_positions().iter().step_by(29) {
            let point = placement.transform_point(vertex.into());
            assert!(scene.ground_y(&frame, point.x, point.z).is_some());
        }
    }
    assert!((scene.height_at(LON, LAT).unwrap().height - f64::from(hills(LON, LAT))).abs() < 1.0);
    assert_eq!(
        scene
            .height_at(f64::NAN, LAT)
            .or(scene.height_at(LON, f64::NAN))
            .or(scene.height_at(LON, 89.0)),
        None
    );
    assert_eq!(
        scene.cast_ray(&frame, Vec3::NAN, Vec3::X, 1e9).or(scene.cast_ray(
            &frame,
            Vec3::ZERO,
            Vec3::ZERO,
            1e9
        )),
        None
    );
}

#[test]
fn no_ray_slips_under_the_ground_between_tiles_and_none_meets_a_hidden_skirt() {
    let mut host = Host::of(hill_source()).with_point(100.0);
    host.settle();
    let (scene, frame) = (&host.scene, host.frame);
    let ground = |at: Vec3| scene.ground_y(&frame, at.x, at.z);
    let mut steps = 0;
    for mesh in scene.tiles().map(|tile| tile.mesh) {
        let placement = mesh.placement(&frame);
        let skirts = mesh.indices().as_chunks::<3>().0.iter().skip(mesh.surface_triangles().len());
        for triangle in skirts.step_by(5) {
            let [a, b, c] =
                triangle.map(|i| placement.transform_point(mesh.positions()[i as usize].into()));
            let out = (b - a).cross(c - a).normalize();
            let top = [a, b, c].into_iter().max_by(|p, q| p.y.total_cmp(&q.y)).unwrap();
            let seam = top.lerp((a + b + c) / 3.0, 0.01);
            let (outside, inside) = (seam + out * 0.2, seam - out * 0.2);
            let (Some(low), Some(high)) = (ground(outside), ground(inside)) else { continue };
            let cast = |y| scene.cast_ray(&frame, outside.with_y(y), inside - outside, 0.4);
            if seam.length() < 20_000.0 && high - low > 0.5 {
                steps += 1;
                assert!(cast((low + high) / 2.0).is_some(), "through the step at {seam}");
                assert_eq!(cast(low - 1.0), None, "under the step at {seam}");
            }
        }
    }
    assert!(steps > 10, "{steps}");
}

#[test]
fn grids_match_single_queries_and_fill_only_their_part() {
    let mut host = Host::of(hill_source()).with_point(400.0);
    let frame = host.frame;
    let grid = Grid {
        origin: DVec2::new(-250.0, 250.0),
        step: DVec2::new(8.0, -8.0),
        columns: 64,
        rows: 60,
    };
    assert!(bake(&host, &frame, &grid).iter().all(|y| y.is_nan()));
    let whole = bake(host.settle(), &frame, &grid);
    for (at, y) in nodes(grid).zip(&whole) {
        assert!((host.scene.ground_y(&frame, at.x as f32, at.y as f32).unwrap() - y).abs() < 0.003);
    }

    let (part, mut out) = (
        Grid { origin: grid.origin + grid.step * 10.0, columns: 5, rows: 7, ..grid },
        vec![7.0; whole.len()],
    );
    host.scene.fill_ground_y(&frame, &part, &mut out[650..], 64).unwrap();
    for (i, y) in out.iter().enumerate() {
        let inside = (10..15).contains(&(i % 64)) && (10..17).contains(&(i / 64));
        assert!((y - if inside { whole[i] } else { 7.0 }).abs() < 1e-3);
    }
    assert!(host.scene.fill_ground_y(&frame, &grid, &mut out[1..], 64).is_err());
    assert!(host.scene.fill_heights(&Grid { step: DVec2::ZERO, ..grid }, &mut out, 64).is_err());

    let degrees =
        Grid { origin: DVec2::new(LON - 0.01, LAT - 0.01), step: DVec2::splat(3e-4), ..grid };
    host.scene.fill_heights(&degrees, &mut out, 64).unwrap();
    for (at, &height) in nodes(degrees).zip(&out) {
        assert!(
            (host.scene.height_at(at.x, at.y).unwrap().height - f64::from(height)).abs() < 1e-3
        );
    }
}

#[test]
fn whatever_changes_lies_in_a_reported_box() {
    let mut host = Host::of(hill_source()).with_point(50.0);
    let (frame, grid) = (
        host.frame,
        Grid { origin: DVec2::splat(-2000.0), step: DVec2::splat(125.0), columns: 32, rows: 32 },
    );
    let (mut revision, mut old, mut spared) = (0, bake(&host, &frame, &grid), 0);
    let mut compare = |host: &Host| {
        let (new, boxes) = (
            bake(host, &frame, &grid),
            host.scene.changed_since(revision, &frame).collect::<Vec<_>>(),
        );
        for (at, (old, new)) in nodes(grid).map(|at| at.as_vec2()).zip(old.iter().zip(&new)) {
            let reported = boxes
                .iter()
                .any(|aabb| at.cmpge(aabb.min.xz()).all() && at.cmple(aabb.max.xz()).all());
            assert!(reported || old.to_bits() == new.to_bits());
            spared += usize::from(!reported && !boxes.is_empty());
        }
        (revision, old) = (host.scene.revision(), new);
    };
    host.settle_with(&mut compare).points.clear();
    host.look(Geodetic::new(LON, LAT, 60_000.0), Vec3::NEG_Y).settle_with(&mut compare);
    assert!(spared > 1000);
}

#[test]
fn a_geoid_moves_the_ground_and_not_its_heights() {
    let ground = |datum, geoid: f64| {
        let mut info = world();
        info.datum = datum;
        let mut host = Host::of(fake(info, raster).0.with_geoid(move |_, _| geoid)).with_point(1.0);
        host.settle();
        (
            host.scene.ground_y(&host.frame, 0.0, 0.0).unwrap(),
            host.scene.height_at(LON, LAT).unwrap().height,
        )
    };
    let (plain, lowered) = (ground(Datum::SeaLevel, 0.0), ground(Datum::SeaLevel, -23.43));
    assert!((plain.0 - lowered.0 - 23.43).abs() < 0.002 && (plain.1 - lowered.1).abs() < 0.002);
    assert_eq!(ground(Datum::Ellipsoid, -23.43), plain);
}

#[test]
fn a_deferred_query_finds_the_finest_data_with_no_scene() {
    let service = ElevationService::new(hill_source()).unwrap();
    let (mut first, second) = (service.request(LON, LAT), service.request(LON, 89.0));
    assert_eq!(second.wait(), Ok(None));
    let found = first.poll().unwrap().clone().unwrap().unwrap();
    assert!(found.zoom == 17 && (found.height - f64::from(hills(LON, LAT))).abs() < 0.3);
    assert!(matches!(service.request(0.0, 91.0).wait(), Err(Error::Invalid { .. })));
}

#[test]
fn heights_follow_the_surface_through_every_update() {
    let (mut host, mut zooms) =
        (Host::of(hill_source()).with_point(50.0), std::collections::HashSet::new());
    // Westwards, so that each row crosses tiles in the other direction.
    let grid = Grid {
        origin: DVec2::new(LON + 0.02, LAT),
        step: DVec2::new(-1e-3, 1e-3),
        columns: 40,
        rows: 2,
    };
    let mut compare = |host: &Host| {
        for mesh in host.scene.tiles().map(|tile| tile.mesh) {
            let (lon, lat) = Tiling::WebMercator.lon_lat(mesh.tile(), 0.3, 0.6);
            assert_eq!(host.scene.height_at(lon, lat).unwrap().zoom, mesh.source_zoom());
            zooms.insert(mesh.source_zoom());
        }
        let mut out = [0.0; 80];
        host.scene.fill_heights(&grid, &mut out, 40).unwrap();
        for (at, height) in nodes(grid).zip(out) {
            let single = host.scene.height_at(at.x, at.y).map(|ground| ground.height as f32);
            assert_eq!(single, Some(height).filter(|height| !height.is_nan()));
        }
    };
    host.settle_with(&mut compare).points.clear();
    host.look(Geodetic::new(LON + 1.0, LAT, 60_000.0), Vec3::NEG_Y).settle_with(&mut compare);
    assert!(zooms.len() > 10);
}

#[test]
fn a_deferred_query_falls_back_from_a_failed_tile_and_says_so() {
    let down = std::sync::Arc::new(std::sync::Mutex::new(vec![here(17), here(16)]));
    let broken = down.clone();
    let (source, asked) = fake(world(), move |tile| {
        if broken.lock().unwrap().contains(&tile) { Err(passing_fault()) } else { raster(tile) }
    });
    let ask = |service: &ElevationService, u| {
        let (lon, lat) = Tiling::WebMercator.lon_lat(here(17), u, 0.5);
        let found = service.request(lon, lat).wait().unwrap().unwrap();
        let absent =
            |tile| if [here(17), here(16)].contains(&tile) { Ok(None) } else { raster(tile) };
        let like = if found.fault.is_some() { fake(world(), absent).0 } else { hill_source() };
        assert_eq!(elevation(&like, lon, lat), Ok(Some((found.height, found.zoom))));
        (found.zoom, found.fault)
    };
    let service = ElevationService::new(source.clone()).unwrap();
    assert_eq!(ask(&service, 0.5), (15, Some(passing_fault())));
    // Beside it, one of the four samples is missing; further off, none.
    assert_eq!([1.01, 1.5].map(|u| ask(&service, u)), [(17, Some(passing_fault())), (17, None)]);
    assert_eq!(asked.lock().unwrap().iter().filter(|&&tile| tile == here(17)).count(), 40);

    let mut retry = eager(1);
    retry.revisit_after = std::time::Duration::ZERO;
    let service = ElevationService::new(source.with_retry(retry)).unwrap();
    assert_eq!(ask(&service, 0.5).0, 15);
    down.lock().unwrap().clear();
    assert_eq!(ask(&service, 0.5), (17, None));
}

#[test]
fn a_deferred_query_fails_if_no_level_answers_or_the_key_is_refused() {
    let (source, asked) = fake(world(), |_| Err(passing_fault()));
    assert_eq!(elevation(&source, LON, LAT), Err(passing_fault()));
    assert_eq!(asked.lock().unwrap().len(), 2 * 40 + 16 * 2);
    let refusal = || Error::KeyRejected { what: "the fake".into(), status: 401 };
    let (source, _) =
        fake(world(), move |tile| if tile.zoom == 17 { Err(refusal()) } else { raster(tile) });
    assert_eq!(elevation(&source, LON, LAT), Err(refusal()));
}

#[test]
fn heights_around_the_poles_are_those_of_the_drawn_triangles() {
    let mut info = world();
    info.tiling = Tiling::Geographic;
    let slope = |lon, lat| 500.0 + (Geodetic::new(lon, lat, 0.0).to_ecef().x / 5e3) as f32;
    let (source, _) = fake(info, move |tile| {
        let heights = pixels(Tiling::Geographic, tile, SIZE, slope);
        Ok(Some(TerrainTile::Raster(HeightRaster::new(SIZE, heights)?)))
    });
    let mut host = Host::of(source);
    let scene = &host.look(Geodetic::new(10.0, 88.0, 2e5), Vec3::NEG_Y).settle().scene;
    for side in [1.0, -1.0] {
        let (origin, step) = (DVec2::new(-179.0, 90.0 * side), DVec2::new(7.3, -0.01 * side));
        let (grid, mut out) = (Grid { origin, step, columns: 49, rows: 6 }, [0.0; 49 * 6]);
        scene.fill_heights(&grid, &mut out, 49).unwrap();
        for (at, filled) in nodes(grid).zip(out) {
            let frame = GeoFrame::new(Geodetic::new(at.x, at.y, 0.0));
            let drawn = scene.ground_y(&frame, 0.0, 0.0).unwrap();
            let ground = scene.height_at(at.x, at.y).unwrap();
            let height = ground.ellipsoidal_height as f32;
            assert!(
                (height - drawn).abs() < 0.01 && filled == ground.height as f32,
                "{height}, not {drawn}"
            );
        }
    }
}

#[test]
fn no_height_beside_a_pole_lies_above_the_ground() {
    const HIGHEST: f32 = 3300.0;
    let mut info = world();
    info.tiling = Tiling::Geographic;
    let rough = |lon, lat| {
        let at = Geodetic::new(lon, lat, 0.0).to_ecef() / 7e3;
        HIGHEST - 500.0 + (300.0 * at.x.sin() + 200.0 * (at.y + 0.3).sin()) as f32
    };
    let (source, _) = fake(info, move |tile| {
        let heights = pixels(Tiling::Geographic, tile, SIZE, rough);
        Ok(Some(TerrainTile::Raster(HeightRaster::new(SIZE, heights)?)))
    });
    let mut host = Host::of(source);
    let scene = &host.look(Geodetic::new(10.0, 80.0, 2e6), Vec3::NEG_Y).settle().scene;
    let is_ground = |height: f32| (2000.0..HIGHEST + 5.0).contains(&height);
    for side in [1.0, -1.0] {
        for (step, off_pole) in (0..48).flat_map(|step| [0.0, 1e-6, 1e-5, 1e-4].map(|d| (step, d)))
        {
            let (lon, lat) = (7.5 * f64::from(step), side * (90.0 - off_pole));
            let height = scene.height_at(lon, lat).unwrap().height;
            assert!(is_ground(height as f32), "{height} at {lon}, {lat}");
        }
        let frame = GeoFrame::new(Geodetic::new(0.0, side * 90.0, 0.0));
        let grid =
            Grid { origin: DVec2::splat(-4.0), step: DVec2::splat(0.5), columns: 17, rows: 17 };
        let mut out = [0.0; 17 * 17];
        scene.fill_ground_y(&frame, &grid, &mut out, 17).unwrap();
        assert_eq!(out.into_iter().find(|&height| !is_ground(height)), None);
    }
}

#[test]
fn whole_turns_of_longitude_change_nothing_and_an_empty_grid_takes_no_work() {
    let mut host = Host::of(hill_source());
    let scene = &host.settle().scene;
    for lon in [LON + 720.0, 1e17, -1e300, f64::MAX] {
        let [far, near] = [lon, lon % 360.0].map(|lon| scene.height_at(lon, LAT).unwrap().height);
        assert!((far - near).abs() < 1e-6, "{far}, not {near}");
        let [far, near] = [lon, lon % 360.0].map(|lon| Geodetic::new(lon, LAT, 0.0).to_ecef());
        assert!(far.distance(near) < 1e-6);
    }
    let grid = Grid { origin: DVec2::ZERO, step: DVec2::ONE, columns: usize::MAX, rows: 0 };
    assert_eq!(scene.fill_heights(&grid, &mut [], 0), Ok(()));
}

#[test]
fn a_deferred_query_that_is_dropped_asks_for_nothing_more() {
    let ((begin, begun), (resume, gate)) =
        (crossbeam_channel::unbounded(), crossbeam_channel::unbounded::<()>());
    let (source, asked) = fake(world(), move |tile| {
        begin.send(()).unwrap();
        gate.recv().map_or_else(|_| raster(tile), |()| Err(passing_fault()))
    });
    let service = ElevationService::new(source).unwrap();
    let (lon, lat) = Tiling::WebMercator.lon_lat(here(17), 0.5, 0.5);
    let dropped: Vec<_> = (0..50).map(|step| service.request(lon + f64::from(step), lat)).collect();
    let awaited = service.request(lon, lat);
    // The first query is in the middle of a try, which will fail.
    begun.recv().unwrap();
    drop((dropped, service));
    resume.send(()).unwrap();
    drop(resume);
    let found = awaited.wait().unwrap().unwrap();
    assert_eq!((found.zoom, found.fault), (17, None));
    assert_eq!(*asked.lock().unwrap(), [here(17); 2]);
}

#[test]
fn heights_on_coarse_tiles_are_those_of_the_drawn_triangles_at_any_latitude() {
    for (tiling, lat) in [
        (Tiling::Geographic, 89.3),
        (Tiling::Geographic, -89.9),
        (Tiling::Geographic, 70.0),
        (Tiling::WebMercator, 83.0),
        (Tiling::WebMercator, 36.0),
    ] {
        let mut info = world();
        info.tiling = tiling;
        let mountains = |lon, lat| {
            let at = Geodetic::new(lon, lat, 0.0).to_ecef() / 9e3;
            (2500.0 + 1500.0 * at.x.sin() * (at.y + at.z).cos()) as f32
        };
        let (source, _) = fake(info, move |tile| {
            let heights = pixels(tiling, tile, SIZE, mountains);
            Ok(Some(TerrainTile::Raster(HeightRaster::new(SIZE, heights)?)))
        });
        let mut host = Host::of(source);
        let scene = &host.look(Geodetic::new(10.0, lat, 4e5), glam::Vec3::NEG_Y).settle().scene;
        let grid = Grid {
            origin: glam::DVec2::new(-20.1, lat - lat.signum() * 2.0),
            step: glam::DVec2::new(0.731, lat.signum() * 0.0349),
            columns: 80,
            rows: 60,
        };
        let (mut filled, mut worst) = (vec![0.0; 80 * 60], 0f32);
        scene.fill_heights(&grid, &mut filled, 80).unwrap();
        for (index, filled) in filled.into_iter().enumerate() {
            let at =
                grid.origin + grid.step * glam::dvec2((index % 80) as f64, (index / 80) as f64);
            let ground = scene.height_at(at.x, at.y).unwrap();
            let height = ground.ellipsoidal_height as f32;
            assert_eq!(ground.height as f32, filled);
            // Between levels there are slits, which only the skirts close.
            let drawn = scene.ground_y(&GeoFrame::new(Geodetic::new(at.x, at.y, 0.0)), 0.0, 0.0);
            worst = worst.max(drawn.map_or(0.0, |drawn| (height - drawn).abs()));
        }
        assert!(worst < 0.02, "{worst} m off at {lat}° in {tiling:?}");
    }
}
