//! GeoTIFFs in their layouts and coordinate systems.

use crate::fixtures::*;
use crate::host::*;
use crate::server::{Server, ranged};
use crate::tiff_writer::*;
use geo_terrain::glam::Vec3;
use geo_terrain::*;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use tempfile::{TempDir, tempdir};

pub fn saved(name: &str, bytes: impl AsRef<[u8]>) -> (TempDir, String) {
    let folder = tempdir().unwrap();
    write(folder.path(), name, bytes);
    let path = folder.path().join(name).to_str().unwrap().to_owned();
    (folder, path)
}

pub fn opened(name: &str, bytes: impl AsRef<[u8]>) -> (TerrainSource, TempDir) {
    let (folder, path) = saved(name, bytes);
    (TerrainSource::open(&path, &options()).unwrap(), folder)
}

pub fn height(source: &TerrainSource, lon: f64, lat: f64) -> Option<f64> {
    elevation(source, lon, lat).unwrap().map(|found| found.0)
}

/// At places within 30 pixels of the middle.
#[track_caller]
pub fn assert_slope(source: &TerrainSource, within: f64) {
    let service = ElevationService::new(source.clone()).unwrap();
    for nth in 0..40 {
        let [lon, lat] = [(LON, 0), (LAT, 1)]
            .map(|(middle, axis)| middle + (dice((nth, axis)) - 0.5) * 60.0 * PIXEL);
        let found = service.request(lon, lat).wait().unwrap().unwrap().height;
        assert!((found - slope(lon, lat)).abs() < within, "{found}, not {}", slope(lon, lat));
    }
}

#[test]
fn every_layout_gives_the_same_ground() {
    let numbers = [(1, 16), (2, 16), (1, 32), (2, 32), (2, 64), (3, 32), (3, 64)];
    let codings =
        [(1, 1), (5, 1), (5, 2), (DEFLATE, 2), (DEFLATE, 3), (32773, 1), (50000, 1), (50000, 3)];
    for (nth, (number, (compression, predictor))) in
        numbers.into_iter().flat_map(|it| codings.map(|coding| (it, coding))).enumerate()
    {
        let block = [[32, 16], [75, 1], [75, 13], [75, 75], [48, 48]][nth % 5];
        let (is_big_endian, bands) = (nth % 3 == 0, 1 + nth / 7 % 2);
        let tiff =
            Tiff { number, compression, predictor, block, is_big_endian, bands, ..Tiff::new(75) };
        let (source, _folder) =
            opened("valley.TIF", tiff.bytes(|x, y, band| slope(x, y) - 0.5 + 77.0 * band as f64));
        let found = height(&source, LON + 0.00213, LAT - 0.00171).unwrap();
        assert!(
            (found + 0.5 - slope(LON + 0.00213, LAT - 0.00171)).abs() < 0.01,
            "layout {nth}: {found}"
        );
    }
}

#[test]
fn scale_offset_feet_and_pixel_is_point_are_applied() {
    let item = |role, value| format!(r#"<Item name="X" sample="0" role="{role}">{value}</Item>"#);
    let scaled = Tiff { number: (2, 16), ..Tiff::new(80) }
        .with(42112, &(item("scale", "0.1") + &item("offset", "1500")));
    assert_slope(&opened("a.tif", scaled.bytes(|x, y, _| (slope(x, y) - 1500.0) * 10.0)).0, 0.06);
    let with_key = |key| Tiff { keys: vec![(1024, 2), (2048, 4326), key], ..Tiff::new(80) };
    for feet in [
        Tiff::new(80).with(42112, &item("unittype", "ft")),
        with_key((4099, 9002)),
        with_key((4096, 6360)),
    ] {
        assert_slope(&opened("a.tif", feet.bytes(|x, y, _| slope(x, y) / 0.3048)).0, 0.02);
    }
    let points = with_key((1025, 2)).bytes(|x, y, _| slope(x - PIXEL / 2.0, y + PIXEL / 2.0));
    assert_slope(&opened("a.tif", points).0, 0.01);
    assert_eq!(
        opened("a.tif", with_key((4096, 4979)).bytes(|_, _, _| 0.0)).0.info().datum,
        Datum::Ellipsoid
    );

    let (mut options, (_folder, path)) =
        (options(), saved("a.tif", Tiff::new(80).bytes(|x, y, _| slope(x, y) / 0.3048)));
    options.height_unit = Some(0.3048);
    assert_slope(&TerrainSource::open(&path, &options).unwrap(), 0.02);
}

#[test]
fn a_sheet_lies_where_proj_puts_it_with_its_datum_shift() {
    // Each with a longitude and a latitude, and what PROJ makes of them without grids.
    let systems = [
        (32612, [-112.1, 36.06], [400932.88, 3991163.18]),
        (32755, [147.3, -42.9], [524492.13, 5250246.29]),
        (27700, [-3.21, 54.45], [321640.31, 506741.46]),
        (2056, [7.66, 45.98], [2617155.32, 1092072.05]),
        (21781, [7.66, 45.98], [617155.32, 92072.05]),
        (27572, [2.96, 45.77], [648496.11, 2085713.16]),
        (28992, [5.95, 50.76], [194712.89, 307936.15]),
        (31467, [9.2, 48.5], [3514856.22, 5373604.48]),
        (2154, [6.86, 45.83], [999540.31, 6532918.12]),
        (3035, [10.98, 47.42], [4394998.98, 2701200.01]),
        (5514, [15.74, 50.73], [-640716.79, -984087.26]),
        (2193, [170.14, -43.59], [1369124.09, 5169688.58]),
        (2227, [-121.64, 37.34], [6230261.05, 1948287.31]),
        (23030, [-4.85, 43.19], [349782.13, 4783780.74]),
        (3413, [-45.0, 70.0], [0.0000000, -2187927.6492790]),
        (4301, [138.73, 35.36], [138.7331332, 35.3567519]),
    ];
    for (code, [lon, lat], [x, y]) in systems {
        let (keys, pixel) = if code == 4301 {
            (vec![(1024, 2), (2048, code)], PIXEL)
        } else {
            (vec![(1024, 1), (3072, code)], 10.0)
        };
        let tiff =
            Tiff { keys, place: [x - 20.0 * pixel, y + 20.0 * pixel, pixel], ..Tiff::new(40) };
        let [east, north] = [[1.0, 0.0], [0.0, 1.0]].map(|[a, b]| {
            let (source, _folder) = opened(
                "a.tif",
                tiff.bytes(|u, v, _| 1000.0 + (a * (u - x) + b * (v - y)) / pixel * 10.0),
            );
            height(&source, lon, lat).unwrap_or_else(|| panic!("EPSG:{code} lies elsewhere"))
                - 1000.0
        });
        // The shifts that the registry offers for one datum differ by a few metres.
        assert!(east.hypot(north) < 3.0, "EPSG:{code} is {east}, {north} off");
    }
}

#[test]
fn voids_have_no_height_and_leave_their_shores_alone() {
    let is_void =
        |lon: f64, lat: f64| (lon - LON - 45.0 * PIXEL).abs().max((lat - LAT).abs()) < 10.0 * PIXEL;
    let is_dropout = |lon: f64, lat: f64| (lon - LON).abs().max((lat - LAT).abs()) < 1.5 * PIXEL;
    for (declared, void) in [
        ("77", 77.0),
        ("nan", f64::NAN),
        ("", -32767.0),
        ("", -9999.0),
        ("", -3.4e38),
        ("", -999.0),
    ] {
        let bytes = Tiff::new(160)
            .with(42113, declared)
            .bytes(|x, y, _| if is_void(x, y) || is_dropout(x, y) { void } else { slope(x, y) });
        let (source, _folder) = opened("a.tif", bytes);
        assert_slope(&source, 0.01);
        assert!((height(&source, LON, LAT).unwrap() - slope(LON, LAT)).abs() < 0.01);
        assert_eq!(
            [45.0, 36.0, 81.0, 300.0].map(|pixels| height(&source, LON + pixels * PIXEL, LAT)),
            [None; 4],
            "{void}"
        );
        let shore = LON + 34.6 * PIXEL;
        assert!((height(&source, shore, LAT).unwrap() - slope(shore, LAT)).abs() < 1.0);
    }
    let sea_floor = Tiff { number: (2, 16), ..Tiff::new(80) }
        .bytes(|x, _, _| -999.0 + ((x - LON) / PIXEL / 8.0).round());
    assert_eq!(height(&opened("a.tif", sea_floor).0, LON, LAT), Some(-999.0));
}

#[test]
fn a_sheet_may_cross_the_antimeridian() {
    let tiff = Tiff { place: [179.99, -16.0, 0.0002], ..Tiff::new(100) };
    let (source, _folder) = opened("a.tif", tiff.bytes(|lon, _, _| 500.0 + (lon - 180.0) * 1e4));
    for (lon, expected) in
        [(179.995, 450.0), (179.999_999, 500.0), (-179.999_999, 500.0), (-179.995, 550.0)]
    {
        assert!((height(&source, lon, -16.01).unwrap() - expected).abs() < 0.05, "{lon}");
    }
    assert!(source.info().middle().0.abs() > 179.999 && !source.info().covers(0.0, -16.01));
}

/// Red is a ramp from west to east, and green from south to north.
fn ramps(size: usize) -> Vec<u8> {
    let tiff = Tiff { number: (1, 8), bands: 3, predictor: 2, ..Tiff::new(size) };
    tiff.bytes(|x, y, band| 128.0 + [x - LON, y - LAT, 0.0][band] / PIXEL)
}

/// Of the finest tile at a place.
pub fn colour_at(host: &Host, lon: f64, lat: f64) -> [u8; 4] {
    let holds = |tile: &DrawnTile| {
        Tiling::WebMercator.tile_at(lon, lat, tile.mesh.tile().zoom) == Some(tile.mesh.tile())
    };
    let tile = host.scene.tiles().find(holds).unwrap();
    let [(west, north), (east, south)] =
        [0.0, 1.0].map(|end| Tiling::WebMercator.lon_lat(tile.mesh.tile(), end, end));
    let side = tile.color.width() as usize;
    let [x, y] = [(lon - west) / (east - west), (lat - north) / (south - north)]
        .map(|share| (share * side as f64) as usize);
    tile.color.mips().next().unwrap().as_chunks().0[y * side + x]
}

#[test]
fn a_scene_has_the_ground_and_its_imagery_in_register_with_every_job_crossing_as_bytes() {
    let ((_a, heights), (_b, picture)) = (
        saved(
            "a.tif.gz",
            gzip(&Tiff { compression: 1, ..Tiff::new(200) }.bytes(|x, y, _| slope(x, y))),
        ),
        saved("b.tif", ramps(200)),
    );
    let (mut options, verbs) = (options(), Arc::new(Mutex::new(String::new())));
    let seen = verbs.clone();
    options.job_runner = Some(Arc::new(move |job: Job, done: Completion<_>| {
        *seen.lock().unwrap() += &job.to_string();
        done.complete(
            JobOutput::from_bytes(&Job::from_bytes(&job.to_bytes()).unwrap().run().to_bytes())
                .unwrap(),
        );
    }));
    let (terrain, imagery) = (
        TerrainSource::open(&heights, &options).unwrap(),
        ImagerySource::open(&picture, &options).unwrap(),
    );
    let mut host = Host::new(terrain, Some(imagery), settings());
    host.look(Geodetic::new(LON, LAT, 2900.0), Vec3::new(0.0, -1.0, -0.01)).settle();
    for [x, y] in [[0.3, 0.2], [25.0, -18.0], [-31.0, 12.0]] {
        let (lon, lat) = (LON + x * PIXEL, LAT + y * PIXEL);
        assert!((host.scene.height_at(lon, lat).unwrap().height - slope(lon, lat)).abs() < 0.5);
        let [red, green, ..] = colour_at(&host, lon, lat).map(f64::from);
        assert!(
            (red - 128.0 - x).abs() <= 1.5 && (green - 128.0 - y).abs() <= 1.5,
            "{red}, {green} at {x}, {y}"
        );
    }
    assert!(
        host.scene.height_at(LON + 110.0 * PIXEL, LAT).is_none()
            && host.scene.last_fault().is_none()
    );
    assert!(
        ["unpacking", "decoding a part", "warping"]
            .iter()
            .all(|verb| verbs.lock().unwrap().contains(verb))
    );
}

#[test]
fn only_what_is_needed_is_read_from_a_server_and_coarse_tiles_come_from_overviews() {
    let noisy = |x: f64, y: f64, _| slope(x, y) * 0.5 + dice((x.to_bits(), y.to_bits()));
    let file = Tiff { block: [64, 64], overviews: 4, ..Tiff::new(1024) }.bytes(noisy);
    let (size, sent) = (file.len(), Arc::new(AtomicUsize::new(0)));
    let counter = sent.clone();
    let server = Server::new(move |request| {
        let reply = ranged(request, &file);
        counter.fetch_add(reply.len(), Ordering::Relaxed);
        reply
    });
    for max_zoom in [None, Some(9)] {
        let mut options = options();
        options.max_zoom = max_zoom;
        let source =
            TerrainSource::open(&format!("{}/valley.tif?token=SECRET", server.url), &options)
                .unwrap();
        assert!(
            (height(&source, LON, LAT).unwrap() - 1000.75).abs() < 1.0
                && !format!("{:?}", source.info()).contains("SECRET")
        );
        assert!(sent.swap(0, Ordering::Relaxed) < size / 8);
    }
}

#[test]
fn what_cannot_be_read_is_named_with_what_to_do() {
    let level = |tiff: Tiff| tiff.bytes(|_, _, _| 5.0);
    let utm = Tiff { keys: vec![], place: [400_000.0, 3_990_000.0, 10.0], ..Tiff::new(40) };
    let whole = level(Tiff::new(40));
    for (name, bytes, cause) in [
        ("a.tif", level(utm.clone()), "names no coordinate system; put a .prj"),
        ("a.tif", level(Tiff { keys: vec![(1024, 1), (3072, 1234)], ..utm.clone() }), "1234"),
        ("a.tif", level(Tiff { keys: Tiff::new(1).keys, ..utm.clone() }), "is no place on Earth"),
        (
            "a.tif",
            level(Tiff { compression: 34887, ..Tiff::new(40) }),
            "LERC, is not read; save it with deflate",
        ),
        ("a.tif", ramps(40), "holds a picture, not heights"),
        ("a.tif", whole[..whole.len() / 2].into(), "cut off"),
        ("cloud.laz", b"LASF\0\0".into(), "LAS point cloud, which is not read; make a grid"),
        ("download", b"LASF\0\0".into(), "LAS point cloud"),
        ("a.gpkg", b"SQLite format 3\0".into(), "GeoPackage"),
        ("cell.hgt", vec![0; 2 * 1201 * 1201], "name it like N36W113.hgt"),
        ("N36W113.hgt", vec![0; 1000], "may be cut off"),
        ("a.r16", vec![7; 2 * 33 * 33], "does not say where it lies"),
    ] {
        let (_folder, path) = saved(name, bytes);
        let message = TerrainSource::open(&path, &options()).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(name), "{message}");
    }
    let (mut options, (_folder, path)) = (options(), saved("a.tif", level(utm)));
    assert!(
        ImagerySource::open(&path, &options).unwrap_err().to_string().contains("holds heights")
    );
    options.crs = Some("epsg:32612".into());
    assert_eq!(height(&TerrainSource::open(&path, &options).unwrap(), -112.108, 36.047), Some(5.0));
}

#[test]
fn the_user_can_declare_a_collar_and_a_mask_in_another_file_is_not_ignored() {
    let (folder, path) =
        saved("a.tif", Tiff::new(40).bytes(|lon, _, _| if lon < LON { 0.0 } else { 900.0 }));
    let mut options = options();
    options.no_data = Some(0.0);
    let source = TerrainSource::open(&path, &options).unwrap();
    assert_eq!(
        [-1.0, 1.0].map(|pixels| height(&source, LON + pixels * PIXEL, LAT)),
        [None, Some(900.0)]
    );
    write(folder.path(), "a.tif.msk", "");
    assert!(open(path.as_ref()).unwrap_err().to_string().contains(".msk file, which is not read"));
}
