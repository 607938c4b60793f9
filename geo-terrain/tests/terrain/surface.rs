//! One surface: its coverage, its edges and its proposals.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::{DVec3, Vec3};
use geo_terrain::*;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

#[test]
fn no_hole_and_no_overlap_however_tiles_arrive_or_fail() {
    for seed in 0..3 {
        let calls = AtomicU32::new(0);
        let (source, _) = fake(world(), move |tile| match dice((tile, seed)) {
            _ if dice((calls.fetch_add(1, Relaxed), seed)) < 0.5 => Err(passing_fault()),
            luck if tile.zoom > 0 && luck < 0.1 => Ok(None),
            luck if tile.zoom > 0 && luck < 0.2 => {
                Err(Error::Malformed { what: "a tile".into(), cause: "broken".into() })
            }
            _ => raster(tile),
        });
        let mut settings = settings();
        settings.workers = seed;
        let mut host = Host::new(source, None, settings).with_point(40.0);
        while host.tiles().is_empty() {
            host.update();
            host.accept();
        }
        for step in 0..150 {
            let place = Geodetic::new(LON + 1e-4 * f64::from(step), LAT, 1900.0);
            host.look(
                place,
                Vec3::new((step as f32 * 0.1).sin(), -0.3, (step as f32 * 0.1).cos()),
            )
            .points[0]
                .place = place;
            host.update();
            if dice((step, seed)) < 0.5 {
                host.accept();
            }
            assert_eq!(host.coverage(), 1.0);
        }
        host.settle_with(|host| assert_eq!(host.coverage(), 1.0));
        assert!(
            host.scene.stats().failed > 0
                && host.scene.stats().absent > 0
                && host.scene.error().is_none()
        );
        assert!(host.scene.is_settled_around(host.points[0].place.lon, LAT, 40.0));
    }
}

#[test]
fn detail_never_goes_back_under_a_still_camera_and_comes_a_few_tiles_at_a_time() {
    for most in [4, 12] {
        let mut settings = settings();
        settings.max_new_tiles = most;
        let (mut before, mut greatest) = (Vec::<TileId>::new(), 0);
        Host::new(hill_source(), None, settings).settle_with(|host| {
            let now = host.tiles();
            greatest = greatest.max(now.iter().filter(|tile| !before.contains(tile)).count());
            assert!(!now.iter().any(|new| before.iter().any(|old| holds(*new, *old))));
            before = now;
        });
        assert!(greatest <= most && greatest > most - 8.min(most), "{greatest} of {most}");
    }
}

#[test]
fn detail_that_an_advancing_camera_needs_stays_while_finer_tiles_are_late() {
    let late = Arc::new(AtomicBool::new(false));
    let is_late = late.clone();
    let (source, _) = fake(world(), move |tile| {
        if is_late.load(Relaxed) && tile.zoom > 11 { Err(passing_fault()) } else { raster(tile) }
    });
    let mut host = Host::of(source.with_retry(eager(u32::MAX)));
    let ahead: Vec<_> = (0..12).map(|step| (LON + 0.004 * f64::from(step), LAT + 0.001)).collect();
    let zooms = |host: &Host| -> Vec<_> {
        ahead.iter().map(|&(lon, lat)| host.scene.height_at(lon, lat).unwrap().zoom).collect()
    };
    // All these places stay in view, and come nearer with every step.
    let fly = |host: &mut Host, step: u32| {
        let left = 1.0 - f64::from(step) / 100.0;
        let place = Geodetic::new(LON - 0.015 - 0.2 * left, LAT, 2000.0 + 3000.0 * left);
        host.look(place, Vec3::new(1.0, -0.3, 0.0)).update();
    };
    fly(&mut host, 0);
    let first = zooms(host.settle());
    let (mut before, mut waited) = (first.clone(), 0);
    for step in 1..=100 {
        late.store(step % 40 < 30, Relaxed);
        fly(&mut host, step);
        let now = zooms(&host);
        assert!(
            now.iter().zip(&before).all(|(now, before)| now >= before),
            "{before:?}, then {now:?}"
        );
        assert_eq!(host.coverage(), 1.0);
        waited += usize::from(late.load(Relaxed) && host.scene.stats().pending > 0);
        before = now;
    }
    late.store(false, Relaxed);
    assert!(waited > 30 && zooms(host.settle())[0] >= first[0] + 3);
}

/// The surface's vertices on one side of a tile, in ECEF and in order. `axis` is 0 for west or east.
fn edge(tile: &DrawnTile, axis: usize, far: bool) -> Vec<(f32, DVec3)> {
    let (texel, earth) =
        (0.5 / tile.normals.width() as f32, GeoFrame::new(Geodetic::new(LON, LAT, 0.0)));
    let placement = tile.mesh.placement(&earth);
    let vertices = tile.mesh.surface_positions().iter().zip(tile.mesh.uvs());
    let on_side =
        vertices.filter(|(_, uv)| (uv[axis] - if far { 1.0 - texel } else { texel }).abs() < 1e-5);
    let mut edge: Vec<_> = on_side
        .map(|(&p, uv)| {
            (uv[1 - axis], placement.rotation * Vec3::from(p).as_dvec3() + placement.translation)
        })
        .collect();
    edge.sort_by(|a, b| a.0.total_cmp(&b.0));
    edge
}

/// Checks every pair of neighbours at one level. Returns how many pairs of colliders stood on different source zooms.
pub fn assert_edges_match(host: &Host) -> usize {
    let (tiles, mut solid_pairs, mut mixed) = (host.scene.tiles().collect::<Vec<_>>(), 0, 0);
    for (a, b) in tiles.iter().flat_map(|a| tiles.iter().map(move |b| (a, b))) {
        let (first, second) = (a.mesh.tile(), b.mesh.tile());
        let next = [
            TileId { x: (first.x + 1) % (1 << first.zoom), ..first },
            TileId { y: first.y + 1, ..first },
        ];
        let Some(axis) = next.iter().position(|&tile| tile == second) else { continue };
        let (ours, theirs) = (edge(a, axis, true), edge(b, axis, false));
        let rounding =
            2e-5 + f64::from((a.mesh.bounds().max - a.mesh.bounds().min).length()) * 2e-7;
        let mut shared = 0;
        for (along, point) in &ours {
            if let Some((_, other)) = theirs.iter().find(|(at, _)| at == along) {
                assert!(
                    point.distance(*other) < rounding,
                    "{first} and {second} are {} m apart",
                    point.distance(*other)
                );
                shared += 1;
            }
        }
        if host.colliders.contains(&a.mesh.id()) && host.colliders.contains(&b.mesh.id()) {
            assert!(shared > 2 && shared == ours.len() && shared == theirs.len());
            solid_pairs += 1;
            mixed += usize::from(a.mesh.source_zoom() != b.mesh.source_zoom());
        }
    }
    assert!(solid_pairs >= 4);
    assert_eq!(
        host.scene.colliders().map(|mesh| mesh.tile().zoom).collect::<HashSet<_>>().len(),
        1
    );
    mixed
}

#[test]
fn neighbours_share_their_edges_even_where_one_stands_on_an_ancestor() {
    let (source, asked) =
        fake(
            world(),
            |tile| if [here(17), here(16)].contains(&tile) { Ok(None) } else { raster(tile) },
        );
    let mut host = Host::of(source).with_point(250.0);
    host.settle();
    assert!(assert_edges_match(&host) > 0);

    // The absent tile falls back alone, and is asked for once.
    assert_eq!(host.scene.height_at(LON, LAT).unwrap().zoom, 15);
    let (lon, lat) = Tiling::WebMercator.lon_lat(here(17), 1.1, 0.5);
    assert_eq!(host.scene.height_at(lon, lat).unwrap().zoom, 17);
    assert_eq!(asked.lock().unwrap().iter().filter(|&&tile| tile == here(17)).count(), 1);
}

#[test]
fn the_antimeridian_and_high_latitudes_are_like_anywhere_else() {
    for (lon, lat) in [(180.0, -16.8), (-179.9999, 84.9), (20.0, -84.0)] {
        let mut host = Host::of(hill_source());
        host.look(Geodetic::new(lon, lat, 2100.0), Vec3::X);
        let mut host = host.with_point(if lat.abs() > 80.0 { 12.0 } else { 100.0 });
        host.settle();
        assert_edges_match(&host);
        assert!(host.scene.is_settled_around(lon, lat, 10.0));
        for x in [-8.0, 8.0] {
            let place = host.frame.to_geodetic(Vec3::new(
                x,
                host.scene.ground_y(&host.frame, x, 0.0).unwrap(),
                0.0,
            ));
            let ground = host.scene.height_at(place.lon, place.lat).unwrap();
            assert!(ground.zoom == 17 && (ground.ellipsoidal_height - place.height).abs() < 0.01);
        }
    }
}

#[test]
fn skirts_close_every_gap_between_levels_and_stay_out_of_colliders() {
    let mut settings = settings();
    settings.triangle_budget = 20_000;
    let mut host = Host::new(TerrainSource::open("generated", &options()).unwrap(), None, settings);
    host.look(Geodetic::new(LON, LAT, 2175.0), Vec3::new(1.0, -0.3, -1.0));
    let mut host = host.with_point(60.0);
    host.settle();
    let mut widest = 0.0f64;
    for tile in host.scene.tiles().filter(|tile| tile.mesh.tile().zoom >= 10) {
        let (mesh, surface) = (tile.mesh, tile.mesh.surface_positions().len());
        assert!(
            mesh.surface_triangles().as_flattened().iter().all(|&index| (index as usize) < surface)
        );
        let model = mesh.world_from_tile(&host.frame);
        for skirt in mesh.indices()[mesh.surface_index_count()..].as_chunks::<3>().0 {
            let [a, b, c] = skirt.map(|index| Vec3::from(mesh.positions()[index as usize]));
            let outward = (b - a).cross(c - a).normalize();
            assert!(outward.dot(a.with_y(0.0)) > 0.0 && outward.y.abs() < 0.1);
            if (skirt[1] as usize) < surface {
                // Just outside the middle of its top edge, the neighbour must not lie below the skirt's hem.
                let top =
                    host.frame.to_geodetic(model.transform_point3(a.midpoint(b) + outward * 0.3));
                let gap = top.height - host.scene.height_at(top.lon, top.lat).unwrap().height;
                assert!(gap < f64::from(b.distance(c)), "a gap of {gap} m beside {}", mesh.tile());
                widest = widest.max(gap);
            }
        }
    }
    assert!(widest > 20.0, "the view has no gap worth closing");
}

#[test]
fn ground_near_a_point_changes_only_when_the_host_accepts() {
    let mut host = Host::of(hill_source()).with_point(30.0);
    let mut proposals = 0;
    while !host.scene.is_idle() {
        let before = host.scene.height_at(LON, LAT);
        host.update();
        if let Some(id) = host.scene.proposal().map(|proposal| proposal.id) {
            assert!(!host.scene.is_settled_around(LON, LAT, 30.0));
            (0..3).for_each(|_| host.update());
            assert_eq!(host.scene.proposal().unwrap().id, id);
            assert_eq!(host.scene.height_at(LON, LAT), before);
            host.accept();
            assert!(!host.scene.accept(id));
            proposals += 1;
        }
    }
    assert!(
        proposals > 5
            && host.scene.is_settled_around(LON, LAT, 30.0)
            && !host.scene.is_settled_around(LON, LAT, 3000.0)
    );

    // Looking away takes nothing from under the point, and taking the point away takes its colliders.
    let colliders = host.colliders.clone();
    host.look(Geodetic::new(LON + 3.0, LAT, 50_000.0), Vec3::X).settle();
    assert_eq!(host.colliders, colliders);
    host.points.clear();
    host.settle();
    assert!(host.colliders.is_empty() && host.scene.height_at(LON, LAT).unwrap().zoom < 12);
}

#[test]
fn a_proposal_that_is_accepted_late_brings_tiles_rated_for_the_present_view() {
    let mut host = Host::of(hill_source());
    host.settle();
    let away = Geodetic::new(LON + 0.2, LAT, 9000.0);
    host.points = vec![PointOfInterest::new(Geodetic { lon: LON + 0.4, ..away }, 10.0)];
    host.look(away, Vec3::new(1.0, -0.5, 0.0));
    while !host.scene.proposal().is_some_and(|it| it.add.iter().any(|m| m.tile().zoom >= 16)) {
        host.accept();
        host.update();
    }
    let added = host.scene.proposal().unwrap().add.clone();
    host.points.clear();
    host.look(away, Vec3::NEG_X).update();
    host.accept();
    let is_added = |tile: &DrawnTile| added.iter().any(|mesh| mesh.id() == tile.mesh.id());
    let visible: Vec<_> = host.scene.tiles().filter(is_added).map(|tile| tile.visible).collect();
    assert_eq!(visible, vec![false; added.len()]);
}

#[test]
fn ground_that_failed_comes_back_with_the_network() {
    let down = Arc::new(AtomicBool::new(true));
    let is_down = down.clone();
    let (source, _) = fake(world(), move |tile| {
        if tile == here(17) && is_down.load(Relaxed) { Err(passing_fault()) } else { raster(tile) }
    });
    let mut retry = eager(2);
    retry.revisit_after = Duration::ZERO;
    let mut host = Host::of(source.with_retry(retry)).with_point(100.0);
    host.settle();
    assert!(host.scene.is_settled_around(LON, LAT, 100.0));
    assert_eq!((host.scene.height_at(LON, LAT).unwrap().zoom, host.scene.stats().failed), (16, 1));
    down.store(false, Relaxed);
    (0..3).for_each(|_| host.update());
    host.settle();
    assert!(host.geometry() == Host::of(hill_source()).with_point(100.0).settle().geometry());
}

#[test]
fn a_source_that_panics_costs_one_tile() {
    let (source, _) = fake(world(), |tile| {
        if tile == here(17) { std::panic::resume_unwind(Box::new(())) } else { raster(tile) }
    });
    assert_eq!(Host::of(source).with_point(1.0).settle().scene.stats().failed, 1);
}
