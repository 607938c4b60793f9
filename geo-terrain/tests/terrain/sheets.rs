//! Cells, grids and heightmaps, alone and in folders, and where a source lies.

use crate::fixtures::*;
use crate::geotiffs::*;
use crate::server::{Server, ranged, reply};
use crate::tiff_writer::*;
use geo_terrain::*;
use std::io::{Cursor, Write};
use tempfile::tempdir;

pub const WGS84: &str = r#"GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]"#;

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default().compression_level(Some(1)))
            .unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// From 1,000 m at the south-west corner of N36W113, it rises 1 m a sample to the east and 2 m to the north.
fn cell(degrees_east: usize) -> Vec<u8> {
    let samples = (0..1201)
        .rev()
        .flat_map(|y| (0..1201).map(move |x| (1000 + 1200 * degrees_east + x + 2 * y) as i16));
    samples.flat_map(i16::to_be_bytes).collect()
}

#[test]
fn cells_read_the_same_plain_zipped_and_gzipped_and_join_in_a_folder() {
    let expected = |lon: f64, lat: f64| 1000.0 + 1200.0 * (lon + 113.0) + 2400.0 * (lat - 36.0);
    let (west, folder) = (cell(0), tempdir().unwrap());
    let zip = zipped(&[("__MACOSX/._N36W113.hgt", b"x"), ("N36W113.hgt", &west)]);
    for (name, bytes) in
        [("N36W113.hgt", &west), ("n36w113.SRTMGL3.HGT.gz", &gzip(&west)), ("download.zip", &zip)]
    {
        let (source, _folder) = opened(name, bytes);
        assert!((height(&source, LON, LAT).unwrap() - expected(LON, LAT)).abs() < 0.01, "{name}");
    }
    write(folder.path(), "N36W113.hgt.zip", zip);
    write(folder.path(), "east/N36W112.hgt", cell(1));
    let source = open(folder.path()).unwrap();
    for lon in [-112.0005, -112.0002, -112.0, -111.9998, -111.9995, -111.2] {
        assert!((height(&source, lon, 36.5).unwrap() - expected(lon, 36.5)).abs() < 0.01, "{lon}");
    }
}

#[test]
fn sheets_that_meet_leave_no_seam_and_what_else_lies_in_their_folder_is_passed_over() {
    let folder = tempdir().unwrap();
    for (nth, [x, y]) in [[-1.0, 0.0], [0.0, 0.0], [-1.0, 1.0], [0.0, 1.0]].into_iter().enumerate()
    {
        let tiff = Tiff {
            place: [LON + 40.0 * x * PIXEL, LAT + 40.0 * y * PIXEL, PIXEL],
            ..Tiff::new(40)
        };
        write(folder.path(), &format!("{nth}.tif"), tiff.bytes(|x, y, _| slope(x, y)));
    }
    write(
        folder.path(),
        "0-hillshade.tif",
        Tiff { number: (1, 8), ..Tiff::new(80) }.bytes(|_, _, _| 200.0),
    );
    write(
        folder.path(),
        "AUXFILES/00_HEM.tif",
        Tiff { place: [LON, LAT, PIXEL / 4.0], ..Tiff::new(80) }.bytes(|_, _, _| 1.3),
    );
    write(folder.path(), "preview.png", png(&[[9; 4]; 16]));
    write(folder.path(), "index.shp", "");
    let source = open(folder.path()).unwrap();
    assert_slope(&source, 0.01);
    for step in -6..=6 {
        let (lon, lat) = (LON + f64::from(step) * 0.15 * PIXEL, LAT + 0.2 * PIXEL);
        assert!((height(&source, lon, lat).unwrap() - slope(lon, lat)).abs() < 0.01, "{step}");
    }
    assert_eq!(source.info().notice, None);
    std::fs::copy(folder.path().join("0.tif"), folder.path().join("0-dsm.tif")).unwrap();
    assert!(
        open(folder.path())
            .unwrap()
            .info()
            .notice
            .as_ref()
            .unwrap()
            .contains("cover the same ground")
    );
    write(folder.path(), "4.tif", b"II*\0\xff\xff\0\0");
    assert!(open(folder.path()).unwrap_err().to_string().contains("4.tif"));
}

/// The heights of 80 × 80 pixels around the middle.
fn rows() -> impl Iterator<Item = impl Iterator<Item = f64>> {
    (0..80).map(|y| {
        (0..80).map(move |x| {
            slope(LON + (f64::from(x) - 39.5) * PIXEL, LAT + (39.5 - f64::from(y)) * PIXEL)
        })
    })
}

fn ascii_grid() -> String {
    let header = format!(
        "ncols 80\nnrows 80\nxllcorner {}\nyllcorner {}\ncellsize {PIXEL}\nNODATA_value -9999\n",
        LON - 40.0 * PIXEL,
        LAT - 40.0 * PIXEL
    );
    header
        + &rows()
            .map(|row| row.map(|it| format!("{it:.2}")).collect::<Vec<_>>().join(" ") + "\n")
            .collect::<String>()
}

#[test]
fn an_ascii_grid_reads_the_same_however_it_was_saved() {
    let clean = ascii_grid();
    let centred = clean.replace(
        &format!("xllcorner {}", LON - 40.0 * PIXEL),
        &format!("xllcenter {}", LON - 39.5 * PIXEL),
    );
    let utf_16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean.clone(),
        centred,
        format!(
            "\u{feff}Survey of 2024\r\n\r\n{}\r\n",
            clean.to_uppercase().replace('\n', "\r\n\r\n")
        ),
        clean.replace('.', ",").replace(' ', "\t"),
        clean.replace(' ', ","),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf_16]) {
        let (folder, path) = saved("Grid.ASC", bytes);
        write(folder.path(), "grid.PRJ", WGS84);
        assert_slope(&TerrainSource::open(&path, &options()).unwrap(), 0.02);
    }
    assert_slope(
        &opened(
            "grid.zip",
            zipped(&[("a/grid.asc", clean.as_bytes()), ("a/grid.prj", WGS84.as_bytes())]),
        )
        .0,
        0.02,
    );
    let short = zipped(&[
        ("grid.asc", &clean.as_bytes()[..clean.len() - 8]),
        ("grid.prj", WGS84.as_bytes()),
    ]);
    let message = open(saved("grid.zip", short).1.as_ref()).unwrap_err().to_string();
    assert!(message.contains("6399 heights") && message.contains("grid.asc"), "{message}");

    let server = Server::new(move |request| match &*request.path {
        "/grid.asc" => ranged(request, clean.as_bytes()),
        "/grid.prj" => ranged(request, WGS84.as_bytes()),
        _ => reply(404, "", b""),
    });
    assert_slope(
        &TerrainSource::open(&format!("{}/grid.asc", server.url), &options()).unwrap(),
        0.02,
    );
}

fn grey_png(side: u32, numbers: Vec<u16>) -> Vec<u8> {
    let (image, mut bytes) = (
        image::ImageBuffer::<image::Luma<u16>, _>::from_raw(side, side, numbers).unwrap(),
        Cursor::new(Vec::new()),
    );
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn a_heightmap_is_placed_by_its_world_file_or_by_the_user() {
    let (folder, path) =
        saved("map.png", grey_png(80, rows().flatten().map(|it| it.round() as u16).collect()));
    write(
        folder.path(),
        "map.pgw",
        format!("{PIXEL}\n0\n0\n-{PIXEL}\n{}\n{}\n", LON - 39.5 * PIXEL, LAT + 39.5 * PIXEL),
    );
    write(folder.path(), "map.prj", WGS84);
    assert_slope(&TerrainSource::open(&path, &options()).unwrap(), 0.51);

    // Black in the south-west, and nearly white in the north-east.
    let numbers: Vec<_> =
        (0..33).rev().flat_map(|y| (0..33).map(move |x| (3 * x + y) * 500_u16)).collect();
    let floats = numbers.iter().flat_map(|&it| (f32::from(it) / 65535.0).to_le_bytes()).collect();
    let [little, big] = [u16::to_le_bytes, u16::to_be_bytes]
        .map(|order| numbers.iter().copied().flat_map(order).collect());
    for (name, bytes) in
        [("a.png", grey_png(33, numbers)), ("a.raw", little), ("a.r16", big), ("a.r32", floats)]
    {
        let (mut options, (_folder, path)) = (options(), saved(name, bytes));
        options.placement.insert(Placement::new(7.0, 46.0, 1000.0)).length = Some(2000.0);
        assert!(
            name == "a.r32"
                || TerrainSource::open(&path, &options)
                    .unwrap_err()
                    .to_string()
                    .contains("height_range")
        );
        options.height_range = Some([100.0, 100.0 + 400.0 * 65535.0 / 64000.0]);
        let (source, frame) = (
            TerrainSource::open(&path, &options).unwrap(),
            GeoFrame::new(Geodetic::new(7.0, 46.0, 0.0)),
        );
        for (east, north, expected) in
            [(0.0, 0.0, 300.0), (400.0, 0.0, 420.0), (0.0, -800.0, 260.0)]
        {
            let place = frame.to_geodetic(glam::Vec3::new(east, 0.0, -north));
            assert!(
                (height(&source, place.lon, place.lat).unwrap() - expected).abs() < 0.05,
                "{name}"
            );
        }
    }
}

#[test]
fn a_source_tells_where_to_start_and_refuses_a_place_outside() {
    let alps = Tiff { place: [7.6, 46.0, 1e-3], ..Tiff::new(100) }
        .bytes(|lon, _, _| if lon < 7.66 { f64::NAN } else { 900.0 });
    let (source, _folder) = opened("alps.tif", alps);
    let (info, (lon, lat)) = (source.info(), source.info().start_near(LON, LAT));
    assert!(
        (lon - 7.68).abs() < 0.002
            && (lat - 45.95).abs() < 0.002
            && info.start_near(7.61, 45.99) == (7.61, 45.99)
    );
    assert_eq!(info.check_place(lon, lat), Ok(()));
    let [outside, swapped] = [(8.0, 45.95), (45.95, 7.65)]
        .map(|(lon, lat)| info.check_place(lon, lat).unwrap_err().to_string());
    assert!(
        outside.contains("longitudes 7.6000 to 7.7000 and latitudes 45.9000 to 46.0000")
            && !outside.contains("swapped")
    );
    assert!(swapped.contains("look swapped, so try 7.65, 45.95"), "{swapped}");
    assert_eq!(
        TerrainSource::layered([hill_source(), source.clone()])
            .unwrap()
            .info()
            .start_near(LON, LAT),
        (lon, lat)
    );

    let (folder, tile) =
        (tempdir().unwrap(), Tiling::WebMercator.tile_at(7.65, 45.95, 12).unwrap());
    write(folder.path(), &format!("{tile}.png"), level_png(5.0));
    assert_eq!(
        open(folder.path()).unwrap().info().start_near(LON, LAT),
        Tiling::WebMercator.lon_lat(tile, 0.5, 0.5)
    );
}

#[test]
fn sea_level_is_egm96_and_queries_give_both_heights() {
    let found =
        ElevationService::new(hill_source()).unwrap().request(LON, LAT).wait().unwrap().unwrap();
    assert!((found.ellipsoidal_height - found.height + 23.43).abs() < 0.1, "{found:?}");
    let mut host = crate::host::Host::of(hill_source()).with_point(1.0);
    let ground = host.settle().scene.height_at(LON, LAT).unwrap();
    let drawn =
        f64::from(host.scene.ground_y(&host.frame, 0.0, 0.0).unwrap()) + host.frame.anchor().height;
    assert!(
        (ground.height - found.height).abs() < 1.0
            && (drawn - ground.ellipsoidal_height).abs() < 0.01
    );
    assert!(
        (ground.ellipsoidal_height - ground.height - hill_source().datum_height(LON, LAT)).abs()
            < 1e-9
    );
}

/// `FOXRAIN_FUZZ` is the number of cases for each format.
#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let cases = std::env::var("FOXRAIN_FUZZ").map_or(150, |text| text.parse().unwrap());
    let small =
        Tiff { overviews: 1, ..Tiff::new(36) }.with(42112, r#"<Item role="scale">1</Item>"#);
    let tiffs = [
        (1, 1, [36, 5]),
        (5, 2, [16, 16]),
        (DEFLATE, 3, [16, 16]),
        (32773, 1, [36, 9]),
        (50000, 1, [36, 36]),
    ]
    .map(|(compression, predictor, block)| {
        (
            "a.tif",
            Tiff { compression, predictor, block, ..small.clone() }.bytes(|x, y, _| slope(x, y)),
        )
    });
    let grid = format!(
        "ncols 3\nnrows 2\nxllcorner {LON}\nyllcorner {LAT}\ncellsize 0.001\n1 2 3\n4 5 6\n"
    );
    let aux = format!(
        "<PAMDataset><SRS>{WGS84}</SRS><GeoTransform>{LON},0.001,0,{LAT},0,-0.001</GeoTransform><Scale>1</Scale></PAMDataset>"
    );
    let others = [
        ("a.asc", grid.clone().into_bytes()),
        ("a.prj", WGS84.into()),
        ("a.asc.aux.xml", aux.into_bytes()),
        ("a.zip", zipped(&[("a.asc", grid.as_bytes()), ("a.prj", WGS84.as_bytes())])),
    ];
    let mut refused = 0;
    for (nth, (name, whole)) in tiffs.into_iter().chain(others).enumerate() {
        for case in 0..cases {
            let (mut bytes, folder) = (whole.clone(), tempdir().unwrap());
            for change in 0..1 + case % 4 {
                let roll = |salt: u8, count: usize| {
                    (dice((nth, case, change, salt)) * count as f64) as usize
                };
                // The directories are at the end.
                let at = bytes.len()
                    - 1
                    - roll(0, if case % 2 == 0 { bytes.len() } else { bytes.len().min(1200) });
                bytes[at] = [0, 1, 255, 127, b'9', b'e', b'-', roll(1, 256) as u8][roll(2, 8)];
            }
            write(folder.path(), "a.asc", &grid);
            write(folder.path(), "a.prj", WGS84);
            write(folder.path(), name, bytes);
            let source =
                open(&folder.path().join(if name.ends_with("prj") || name.ends_with("xml") {
                    "a.asc"
                } else {
                    name
                }));
            let answer = source.and_then(|source| {
                let (lon, lat) = source.info().middle();
                ElevationService::new(source)?
                    .request(lon, lat)
                    .wait()?
                    .and_then(|found| found.fault)
                    .map_or(Ok(()), Err)
            });
            refused += usize::from(answer.is_err());
            assert!(
                !format!("{answer:?}").to_lowercase().contains("panicked"),
                "{name}, case {nth}/{case}: {answer:?}"
            );
        }
    }
    assert!((cases..8 * cases).contains(&refused), "{refused}");
}

#[test]
fn a_prj_in_esris_words_gets_its_datum_shift() {
    let (folder, path) = saved(
        "a.asc",
        "ncols 2\nnrows 2\nxllcorner 2617135\nyllcorner 1092052\ncellsize 20\n1 2\n3 4\n",
    );
    let prj = r#"PROJCS["CH1903+_LV95",GEOGCS["GCS_CH1903+",DATUM["D_CH1903+",SPHEROID["Bessel_1841",6377397.155,299.1528128]],
        PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Hotine_Oblique_Mercator_Azimuth_Center"],
        PARAMETER["False_Easting",2600000.0],PARAMETER["False_Northing",1200000.0],PARAMETER["Scale_Factor",1.0],PARAMETER["Azimuth",90.0],
        PARAMETER["Longitude_Of_Center",7.43958333333333],PARAMETER["Latitude_Of_Center",46.9524055555556],UNIT["Meter",1.0]]"#;
    write(folder.path(), "a.prj", prj);
    let (lon, lat) = open(path.as_ref()).unwrap().info().middle();
    assert!((lon - 7.66).hypot(lat - 45.98) < 2e-5, "{lon}, {lat}");
}
