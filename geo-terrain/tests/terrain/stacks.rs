//! Sources as layers.

use crate::fixtures::*;
use crate::geotiffs::*;
use crate::host::*;
use crate::tiff_writer::*;
use geo_terrain::glam::Vec3;
use geo_terrain::*;
use std::sync::Arc;

fn level(height: f32, info: SourceInfo) -> TerrainSource {
    fake(info, move |_| {
        Ok(Some(TerrainTile::Raster(HeightRaster::new(64, vec![height; 64 * 64])?)))
    })
    .0
}

/// Heights at steps of about a metre eastwards from the middle.
fn profile(source: &TerrainSource, metres: u32) -> Vec<f64> {
    let service = ElevationService::new(source.clone()).unwrap();
    let pending: Vec<_> =
        (0..metres).map(|step| service.request(LON + f64::from(step) / 90_000.0, LAT)).collect();
    pending.into_iter().map(|answer| answer.wait().unwrap().unwrap().height).collect()
}

fn steepest(profile: &[f64]) -> f64 {
    profile.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max)
}

#[test]
fn a_patch_stays_as_it_is_and_the_layers_under_it_meet_it_without_a_cliff() {
    // It ends 90 m east of the middle, and has a void from 18 to 45 m.
    let is_void = |lon: f64, lat: f64| {
        (2.0..5.0).contains(&((lon - LON) / PIXEL)) && (lat - LAT).abs() < 2.0 * PIXEL
    };
    let lidar = Tiff { place: [LON - 0.001, LAT + 0.001, 1e-5], ..Tiff::new(200) }
        .bytes(|x, y, _| if is_void(x, y) { f64::NAN } else { 1030.0 });
    // It ends 900 m east.
    let ((lidar, _a), (national, _b)) = (
        opened("lidar.tif", lidar),
        opened("national.tif", Tiff::new(200).bytes(|_, _, _| 1010.0)),
    );
    let world = level(1000.0, SourceInfo::new("world", 14));
    let source = TerrainSource::layered([lidar.clone(), national.clone(), world.clone()]).unwrap();
    let heights = profile(&source, 1400);
    for (metres, expected) in
        [(5, 1030.0), (88, 1030.0), (600, 1010.0), (890, 1010.0), (1399, 1000.0)]
    {
        assert!((heights[metres] - expected).abs() < 0.01, "{} at {metres} m", heights[metres]);
    }
    assert!(
        (heights[30] - 1030.0).abs() < 2.0 && steepest(&heights) < 0.4,
        "{}, {}",
        heights[30],
        steepest(&heights)
    );
    assert_eq!(
        profile(&TerrainSource::layered([world, national, lidar]).unwrap(), 100),
        heights[..100]
    );

    let mut host = Host::of(source).with_point(100.0);
    host.look(Geodetic::new(LON, LAT, 1100.0), Vec3::new(1.0, -0.5, 0.0)).settle();
    for metres in [5, 30, 88, 95] {
        let drawn = host.scene.height_at(LON + metres as f64 / 90_000.0, LAT).unwrap().height;
        assert!((drawn - heights[metres]).abs() < 0.3, "{drawn} at {metres} m");
    }
    assert!((host.coverage() - 1.0).abs() < 1e-9);
}

#[test]
fn a_layer_of_another_tiling_and_datum_is_converted_and_one_of_tiles_ends_at_its_bounds() {
    let (mut above, mut under) = (SourceInfo::new("above", 16), SourceInfo::new("under", 13));
    above.bounds = [LON - 0.01, LAT - 0.01, LON + 0.002, LAT + 0.01];
    (under.tiling, under.datum, under.credit) =
        (Tiling::Geographic, Datum::Ellipsoid, "Credit".into());
    let source = TerrainSource::layered([level(530.0, above), level(500.0, under)]).unwrap();
    let heights = profile(&source, 700);
    assert!(
        heights[170] == 530.0 && (heights[699] - 523.4).abs() < 0.2 && steepest(&heights) < 0.2,
        "{}",
        heights[699]
    );
    assert_eq!((source.info().datum, &*source.info().credit), (Datum::SeaLevel, "above; Credit"));
    assert!(
        TerrainSource::layered([]).is_err()
            && TerrainSource::layered(vec![hill_source(); 9]).is_err()
    );
}

#[test]
fn imagery_shows_where_the_layer_above_has_none() {
    let patch = Tiff { number: (1, 8), bands: 3, ..Tiff::new(40) }.with(42113, "0");
    let (_folder, path) = saved(
        "a.tif",
        patch.bytes(|lon, _, band| if lon < LON && band == 0 { 200.0 } else { 0.0 }),
    );
    let load = |_| ImageTile::new(4, [0, 0, 90, 255].repeat(16)).map(Some);
    let world = ImagerySource::new(Fake {
        info: SourceInfo::new("world", 9),
        asked: Asked::default(),
        load,
    })
    .unwrap();
    let imagery =
        ImagerySource::layered([ImagerySource::open(&path, &options()).unwrap(), world]).unwrap();
    let mut host = Host::new(level(0.0, SourceInfo::new("", 14)), Some(imagery), settings());
    host.look(Geodetic::new(LON, LAT, 700.0), Vec3::new(0.0, -1.0, -0.01)).settle();
    let colours =
        [-23.0, -17.0, 3.0].map(|pixels| colour_at(&host, LON + pixels * PIXEL, LAT + PIXEL));
    assert_eq!(colours, [[0, 0, 90, 255], [200, 0, 0, 255], [0, 0, 90, 255]]);
}

#[test]
fn the_sea_floor_of_aws_is_kept_where_its_fine_tiles_lose_it() {
    // A beach at the middle, and a sea that is 60 m deep from 1.8 km east of it.
    let ground = |lon: f64| ((LON - lon) * 3000.0).clamp(-60.0, 40.0) as f32;
    let mut options = options();
    options.offline = false;
    options.fetcher = Some(Arc::new(move |request: FetchRequest, done: Completion<_>| {
        let numbers: Vec<u32> =
            request.url.split(['/', '.']).filter_map(|part| part.parse().ok()).collect();
        let tile = TileId::new(numbers[0] as u8, numbers[1], numbers[2]);
        let height = |lon, _| {
            colour_of(
                ground(lon).max(if tile.zoom > 10 { 0.0 } else { -60.0 }),
                Encoding::Terrarium,
            )
        };
        done.complete(Ok(FetchResponse::new(
            200,
            png(&pixels(Tiling::WebMercator, tile, 256, height)),
        )));
    }));
    let source = TerrainSource::open("aws", &options).unwrap();
    let heights = profile(&source, 2500);
    assert!(
        (heights[900] + 30.0).abs() < 0.1 && heights[2499] == -60.0 && steepest(&heights) < 0.5,
        "{}",
        steepest(&heights)
    );
    assert!((height(&source, LON - 0.001, LAT).unwrap() - 3.0).abs() < 0.01);
}
