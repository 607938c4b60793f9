//! The generated canyon.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::Vec3;
use geo_terrain::*;

/// Heights by metres to the right of, and ahead of, the view north-east.
fn survey(at: (f64, f64), seed: u64, max_zoom: u8) -> impl Fn(f32, f32) -> f64 {
    let mut options = options();
    (options.generated_at, options.generated_seed, options.max_zoom) = (at, seed, Some(max_zoom));
    let service =
        ElevationService::new(TerrainSource::open("generated", &options).unwrap()).unwrap();
    let frame = GeoFrame::new(Geodetic::new(at.0, at.1, 0.0));
    move |right, ahead| {
        let place = frame.to_geodetic(
            Vec3::new(right + ahead, 0.0, right - ahead) * std::f32::consts::FRAC_1_SQRT_2,
        );
        service.request(place.lon, place.lat).wait().unwrap().unwrap().height
    }
}

#[test]
fn a_flat_rim_stands_30_m_from_any_chosen_place_over_a_drop_of_100_m() {
    for (at, seed) in [((LON, LAT), 0), ((179.9999, -44.0), 1), ((8.0, 62.0), 2)] {
        let height = survey(at, seed, 16);
        assert!([-40.0, 0.0, 25.0].iter().all(|&ahead| (height(0.0, ahead) - 2170.0).abs() < 0.3));
        assert!(height(0.0, 35.0) < 2165.0 && height(0.0, 70.0) < 2070.0);
    }
}

#[test]
fn the_river_lies_1400_m_down_and_the_plateau_runs_for_50_km() {
    let (height, other) = (survey((LON, LAT), 0, 11), survey((LON, LAT), 1, 11));
    let lowest = (0..200).map(|step| height(0.0, step as f32 * 40.0)).fold(f64::MAX, f64::min);
    assert!((lowest - 770.0).abs() < 5.0);
    let walk: Vec<_> = (2..600).map(|step| height(0.0, step as f32 * -100.0)).collect();
    for (step, pair) in walk.windows(2).enumerate() {
        assert!(pair[0] > 2150.0 && (pair[0] - pair[1]).abs() < 15.0, "{pair:?} at step {step}");
    }
    assert_ne!(height(3000.0, 1000.0), other(3000.0, 1000.0));
}

#[test]
fn its_tiles_meet_exactly() {
    let mut settings = settings();
    settings.max_screen_error = 100.0;
    let mut host = Host::new(TerrainSource::open("generated", &options()).unwrap(), None, settings)
        .with_point(300.0);
    crate::surface::assert_edges_match(host.settle());
}

#[test]
fn a_place_that_cannot_hold_the_canyon_is_refused_in_plain_words() {
    for (at, cause) in [
        ((10.0, 89.0), "latitude 89 is too near a pole; choose one from -85 to 85"),
        ((f64::NAN, 3.0), "NaN, 3 is not a longitude and a latitude"),
    ] {
        let mut options = SourceOptions::default();
        options.generated_at = at;
        let refusal = TerrainSource::open("generated", &options).unwrap_err().to_string();
        assert_eq!(refusal, format!("invalid place for the generated canyon: {cause}"));
    }
}
