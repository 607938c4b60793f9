//! Changing the heights.

use crate::fixtures::*;
use crate::host::*;
use crate::scatter::{places, scattering};
use geo_terrain::glam::{Vec3, Vec3Swizzles};
use geo_terrain::*;

/// Source pixels of 15 m, so that an edit is finer than they are.
fn coarse_hills() -> TerrainSource {
    fake(SourceInfo::new("hills", 15), raster).0
}

fn height(host: &Host, east: f32, south: f32) -> f32 {
    let Geodetic { lon, lat, .. } = host.frame.to_geodetic(Vec3::new(east, 0.0, south));
    host.scene.height_at(lon, lat).unwrap().height as f32
}

#[test]
fn a_pad_is_level_for_queries_colliders_and_scatter_until_it_is_removed() {
    let mut rule = ScatterRule::new(0.01, 800.0);
    rule.slopes = 0.0..=90.0;
    let mut host = scattering(coarse_hills(), rule).with_point(80.0);
    let (geometry, before, revision) =
        (host.settle().geometry(), places(&host, 300.0), host.scene.revision());
    let (level, outside) = (height(&host, 0.0, 0.0) + 9.0, height(&host, -70.0, 0.0));
    let pad = host.scene.add_edit(HeightEdit::level(LON, LAT, 30.0, level)).unwrap();
    assert!(!host.scene.is_idle() && !host.scene.is_settled_around(LON, LAT, 10.0));
    assert!(host.settle().scene.is_settled_around(LON, LAT, 10.0));

    for (east, south) in [(0.0, 0.0), (28.0, 0.0), (-20.0, 20.0), (0.0, -28.0)] {
        assert!((height(&host, east, south) - level).abs() < 0.11, "{east} {south}");
    }
    assert!((height(&host, -70.0, 0.0) - outside).abs() < 0.3);
    let in_world = |mesh: &std::sync::Arc<TileMesh>| {
        let placement = mesh.placement(&host.frame);
        let vertices = mesh.surface_positions().iter().zip(mesh.normals());
        vertices
            .map(|(&at, &normal)| (placement.transform_point(at.into()), normal[1]))
            .collect::<Vec<_>>()
    };
    let on_pad: Vec<_> =
        host.scene.colliders().flat_map(in_world).filter(|it| it.0.xz().length() < 29.0).collect();
    assert!(
        on_pad.len() > 4
            && on_pad.iter().all(|it| (it.0.y - on_pad[0].0.y).abs() < 0.01 && it.1 > 0.9999)
    );
    assert!(
        host.scene.changed_since(revision, &host.frame).any(|it| it.min.x < 0.0 && it.max.x > 0.0)
    );
    let after = places(&host, 300.0);
    for (id, at) in before
        .iter()
        .filter(|(_, at)| (at.xz().length() - 45.0).abs() > 1.0 && at.xz().length() < 299.0)
    {
        assert_eq!(after.contains_key(id), at.xz().length() > 45.0, "{at}");
    }

    host.scene.remove_edit(pad).unwrap();
    assert!(host.settle().geometry() == geometry && places(&host, 300.0) == before);
    assert!(host.scene.remove_edit(pad).is_err());
}

#[test]
fn a_crater_on_a_corner_comes_to_all_four_tiles_at_once_and_leaves_no_crack() {
    let (lon, lat) = Tiling::WebMercator.lon_lat(here(17), 0.0, 0.0);
    let mut host = Host::of(coarse_hills());
    host.look(Geodetic::new(lon, lat, 1700.0), Vec3::NEG_Z);
    let mut host = host.with_point(40.0);
    let around = |host: &Host| {
        [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(|(x, z)| height(host, x, z))
    };
    let before = around(host.settle());
    host.scene.add_edit(HeightEdit::crater(lon, lat, 6.0, 3.0)).unwrap();
    host.settle_with(|host| {
        let dug = around(host).into_iter().zip(before).filter(|(now, before)| before - now > 2.0);
        assert!([0, 4].contains(&dug.count()));
    });
    assert!((before[0] - around(&host)[0] - 2.8).abs() < 0.3);
    for step in -100..100 {
        let south = step as f32 * 0.37;
        assert!(
            (height(&host, -0.002, south) - height(&host, 0.002, south)).abs() < 0.02,
            "{south}"
        );
    }
}

#[test]
fn a_stamp_adds_its_offsets_north_up_and_may_keep_the_scatter() {
    let mut host = scattering(coarse_hills(), ScatterRule::new(0.02, 400.0)).with_point(80.0);
    let corners = |host: &Host| {
        [(-30.0, -30.0), (30.0, -30.0), (-30.0, 30.0), (48.0, -30.0)]
            .map(|(x, z)| height(host, x, z))
    };
    let (before, count) = (corners(host.settle()), places(&host, 60.0).len());
    let mut stamp = HeightEdit::stamp(LON, LAT, 40.0, vec![0.0, 16.0, 0.0, 0.0]);
    (stamp.clears_scatter, stamp.blend) = (false, 16.0);
    host.scene.add_edit(stamp).unwrap();
    for ((now, before), rise) in
        corners(host.settle()).into_iter().zip(before).zip([1.75, 12.25, 0.25, 7.0])
    {
        assert!((now - before - rise).abs() < 0.35, "{} for {rise}", now - before);
    }
    assert!(count > 20 && places(&host, 60.0).len() == count);
    for bad in
        [HeightEdit::stamp(LON, LAT, 4.0, vec![0.0; 5]), HeightEdit::crater(LON, 89.0, 4.0, 1.0)]
    {
        assert!(host.scene.add_edit(bad).unwrap_err().to_string().contains("edit"));
    }
}
