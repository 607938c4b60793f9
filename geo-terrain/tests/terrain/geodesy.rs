use geo_terrain::glam::{DVec3, Vec3};
use geo_terrain::*;

#[test]
fn ecef_round_trips_from_the_sea_floor_to_orbit_and_at_the_poles() {
    assert!(Geodetic::new(90.0, 0.0, 0.0).to_ecef().distance(DVec3::Y * 6_378_137.0) < 1e-6);
    assert!(Geodetic::new(0.0, 90.0, 0.0).to_ecef().distance(DVec3::Z * 6_356_752.314_245) < 1e-5);
    for lat in [-90.0, -89.999, -45.0, 0.0, 36.0, 89.999, 90.0] {
        for height in [-11_000.0, 0.0, 9000.0, 4e5, 3.6e7] {
            let back = Geodetic::from_ecef(Geodetic::new(-179.5, lat, height).to_ecef());
            assert!(
                (back.lat - lat).abs() < 1e-11 && (back.height - height).abs() < 1e-6,
                "{back:?}"
            );
        }
    }
}

#[test]
fn the_world_has_x_east_y_up_and_z_south() {
    let frame = GeoFrame::new(Geodetic::new(10.0, 50.0, 100.0));
    for (place, axis) in [
        ((10.0001, 50.0, 100.0), Vec3::X),
        ((10.0, 50.0, 101.0), Vec3::Y),
        ((10.0, 49.9999, 100.0), Vec3::Z),
    ] {
        assert!(
            frame.to_world(Geodetic::new(place.0, place.1, place.2)).normalize().distance(axis)
                < 1e-4
        );
    }
    assert!((frame.up_at(Vec3::X * 111_500.0).x - 1f32.to_radians()).abs() < 1e-4);
}

#[test]
fn a_rebase_keeps_every_place_and_direction() {
    let (old, new) = (
        GeoFrame::new(Geodetic::new(179.99, 60.0, 0.0)),
        GeoFrame::new(Geodetic::new(-179.98, 60.01, 300.0)),
    );
    let (rigid, point) = (old.transform_to(&new), Vec3::new(700.0, 20.0, -900.0));
    let expected = new.to_world(old.to_geodetic(point));
    assert!(rigid.transform_point(point).distance(expected) < 1e-3);
    assert!(rigid.to_mat4().transform_point3(point).distance(expected) < 1e-3);
    assert!(rigid.transform_vector(old.up_at(point)).distance(new.up_at(expected)) < 1e-6);
}

#[test]
fn tilings_find_known_tiles() {
    assert_eq!(
        Tiling::WebMercator.tile_at(-112.1071, 36.0608, 11),
        Some(TileId::new(11, 386, 803))
    );
    assert_eq!(Tiling::Geographic.tile_at(86.925, 27.988, 9), Some(TileId::new(9, 759, 511 - 335)));
    assert_eq!(Tiling::WebMercator.tile_at(180.0, 0.1, 1), Some(TileId::new(1, 0, 0)));
    for (lon, lat) in [(0.0, 86.0), (0.0, 170.0), (f64::NAN, 0.0)] {
        assert_eq!(Tiling::WebMercator.tile_at(lon, lat, 3), None);
    }
}

#[test]
fn normals_agree_with_the_standard_trigonometry_at_every_angle() {
    for step in -4000..=4000 {
        let (lon, lat) = (f64::from(step) * 0.0499, f64::from(step) * 0.0225);
        let ((sin_lon, cos_lon), (sin_lat, cos_lat)) =
            (lon.to_radians().sin_cos(), lat.to_radians().sin_cos());
        let expected = DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat);
        assert!(Geodetic::new(lon, lat, 0.0).up().distance(expected) < 1e-15);
    }
}
