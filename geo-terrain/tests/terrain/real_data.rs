//! Files from real services, in the folder that `FOXRAIN_TEST_DATA` names.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::{DVec3, Vec3};
use geo_terrain::*;
use std::path::PathBuf;

fn data(name: &str) -> PathBuf {
    let root = PathBuf::from(
        std::env::var("FOXRAIN_TEST_DATA").expect("FOXRAIN_TEST_DATA names the test data"),
    );
    // Tests run in the crate's folder, and a relative path is meant from the workspace's.
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..").join(root).join(name)
}

fn rows(name: &str) -> Vec<Vec<f64>> {
    let text = std::fs::read_to_string(data(name)).unwrap();
    let rows: Vec<_> = text
        .lines()
        .skip(1)
        .map(|line| line.split(',').map(|field| field.parse().unwrap()).collect())
        .collect();
    assert!(rows.len() > 10);
    rows
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn geodesy_agrees_with_proj_within_a_millimetre() {
    let rows = rows("geodesy.csv");
    let frame = GeoFrame::new(Geodetic::new(rows[0][0], rows[0][1], rows[0][2]));
    for row in rows {
        let ecef = DVec3::from_slice(&row[3..]);
        assert!(Geodetic::new(row[0], row[1], row[2]).to_ecef().distance(ecef) < 1e-3);
        assert!(
            (Geodetic::from_ecef(ecef).height - row[2]).abs() < 1e-3
                && Geodetic::from_ecef(ecef).to_ecef().distance(ecef) < 1e-3
        );
        assert!(frame.ecef_to_world(ecef).distance(DVec3::new(row[6], row[8], -row[7])) < 1e-3);
    }
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn elevations_match_the_references() {
    let service = ElevationService::new(open(&data("mather-point/terrain")).unwrap()).unwrap();
    for row in rows("mather-point/heights.csv") {
        let found = service.request(row[0], row[1]).wait().unwrap().unwrap();
        assert!(found.zoom == 15 && (found.height - row[2]).abs() < 0.02, "{found:?}, not {row:?}");
    }
    let pixel = Tiling::WebMercator.lon_lat(TileId::new(11, 386, 803), 60.5 / 256.0, 202.5 / 256.0);
    for (source, (lon, lat), expected, within) in [
        ("aws-terrarium", (LON, LAT), 2130.2, 0.06),
        ("aws-terrarium", pixel, 2093.94, 0.01),
        ("quantized-mesh/crater-lake", (-122.10, 42.94), 1883.1, 0.1),
        ("quantized-mesh/crater-lake", (-122.0162, 42.9229), 2708.0, 2.0),
    ] {
        let (height, _) = elevation(&open(&data(source)).unwrap(), lon, lat).unwrap().unwrap();
        assert!((height - expected).abs() < within, "{height}, not {expected}");
    }
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn the_repair_changes_no_pixel_of_the_real_canyon() {
    let bytes = std::fs::read(data("aws-terrarium/11/386/803.png")).unwrap();
    let raw = HeightRaster::decode(&bytes, None, &Limits::default()).unwrap();
    let service = ElevationService::new(open(&data("aws-terrarium")).unwrap()).unwrap();
    let answers = pixels(Tiling::WebMercator, here(11), 256, |lon, lat| service.request(lon, lat));
    for (answer, &height) in answers.into_iter().zip(raw.heights()) {
        assert!((answer.wait().unwrap().unwrap().height - f64::from(height)).abs() < 0.001);
    }
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn cesium_tiles_and_layers_parse() {
    for (name, vertices, triangles, range, normals, water) in [
        ("9_759_335", 2460, 4755, [3747.7, 8777.0], true, true),
        ("tile", 219, 402, [-57.8, 6731.2], false, false),
        ("tile.32bitIndices", 65_612, 131_103, [-32.7, 59.2], false, false),
        ("tile.metadataavailability", 208, 380, [-64.3, 6691.4], false, false),
        ("tile.octvertexnormals.watermask", 218, 400, [-62.1, 63.2], true, true),
        ("tile.octvertexnormals.unknownext", 214, 392, [-62.3, 63.9], true, false),
    ] {
        let mesh = QuantizedMesh::decode(
            &std::fs::read(data(&format!("quantized-mesh/tiles/{name}.terrain"))).unwrap(),
            &Limits::default(),
        )
        .unwrap();
        let found = (
            mesh.uvs().len(),
            mesh.triangles().len(),
            mesh.normals().is_some(),
            mesh.water_mask().is_some(),
        );
        assert_eq!(found, (vertices, triangles, normals, water));
        // The vertices' own range, which need not reach the header's.
        let (low, high) = mesh
            .heights()
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), &h| (low.min(h), high.max(h)));
        assert!(
            low > range[0] - 0.1
                && high < range[1] + 0.1
                && high - low > 0.99 * (range[1] - range[0]),
            "{name}: {low} to {high}"
        );
    }
    let layer = |name: &str| open(&data(&format!("quantized-mesh/layers/{name}.json")));
    for name in
        ["9_759_335", "MetadataAvailability.tile", "QuantizedMesh.tile", "PartialAvailability.tile"]
    {
        assert_eq!(layer(name).unwrap().info().tiling, Tiling::Geographic);
    }
    assert!(layer("WithAttribution.tile").unwrap().info().credit.contains("Amazing"));
    for name in ["NoTiles.tile", "EmptyTilesArray.tile"] {
        assert!(matches!(layer(name), Err(Error::Malformed { .. })));
    }
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn real_pyramids_settle_into_seamless_ground() {
    for (name, lon, lat, zoom) in [
        ("mather-point/terrain", LON, LAT, 15),
        ("quantized-mesh/crater-lake", -122.0162, 42.9229, 12),
    ] {
        let source = open(&data(name)).unwrap();
        let (height, _) = elevation(&source, lon, lat).unwrap().unwrap();
        let mut host = Host::of(source);
        host.look(Geodetic::new(lon, lat, height + 5.0), Vec3::NEG_X);
        let mut host = host.with_point(500.0);
        let ground = host.settle().scene.height_at(lon, lat).unwrap();
        assert!(
            ground.zoom == zoom && (ground.height - height).abs() < 1.0,
            "{ground:?}, not {height}"
        );
        assert!(host.scene.is_settled_around(lon, lat, 500.0) && host.scene.stats().failed == 0);
        crate::surface::assert_edges_match(&host);
    }
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn the_real_lake_ends_at_the_same_latitude_at_every_zoom() {
    for zoom in 7..=12 {
        let mut options = options();
        options.max_zoom = Some(zoom);
        let folder = data("quantized-mesh/crater-lake");
        let source = TerrainSource::open(folder.to_str().unwrap(), &options).unwrap();
        let found = [42.7465, 42.7455].map(|lat| elevation(&source, -122.1, lat).unwrap());
        assert_eq!(found.map(|found| found.map(|(_, zoom)| zoom)), [Some(zoom), None]);
    }
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn the_real_canyon_flooded_to_any_height_keeps_its_sea() {
    for (name, zoom) in
        [("aws-terrarium", 11), ("mather-point/terrain", 8), ("mather-point/terrain", 14)]
    {
        let bytes = std::fs::read(data(&format!("{name}/{}.png", here(zoom)))).unwrap();
        let dry = HeightRaster::decode(&bytes, None, &Limits::default()).unwrap();
        for level in [900.0, 1300.0, 1700.0, 2050.0] {
            let heights: Vec<_> =
                dry.heights().iter().map(|h| (h - level).round().max(0.0)).collect();
            let raster = TerrainTile::Raster(HeightRaster::new(256, heights.clone()).unwrap());
            let load = move |tile| Ok((tile == here(zoom)).then(|| raster.clone()));
            let service = ElevationService::new(fake(SourceInfo::new(name, zoom), load).0).unwrap();
            let answers =
                pixels(Tiling::WebMercator, here(zoom), 256, |lon, lat| service.request(lon, lat));
            for (index, (answer, height)) in answers.into_iter().zip(heights).enumerate() {
                let found = answer.wait().unwrap().map_or(f64::NAN, |found| found.height);
                assert!(
                    (found - f64::from(height)).abs() < 0.001,
                    "{found} at {index}, {zoom}, {level}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn files_from_gdal_give_its_heights_with_no_bias() {
    let text = std::fs::read_to_string(data("own-files/expected.csv")).unwrap();
    let rows: Vec<Vec<_>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert!(rows.len() > 100);
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let service =
            ElevationService::new(open(&data(&format!("own-files/{}", rows[0][0]))).unwrap())
                .unwrap();
        let miss = |row: &Vec<&str>| {
            let [lon, lat, expected] = [1, 2, 3].map(|column| row[column].parse().unwrap());
            service.request(lon, lat).wait().unwrap().unwrap().height - expected
        };
        let misses: Vec<_> = rows.iter().map(miss).collect();
        let (worst, bias) = (
            misses.iter().fold(0.0, |worst, miss| miss.abs().max(worst)),
            misses.iter().sum::<f64>() / misses.len() as f64,
        );
        println!("{}: {worst:.2} m at worst, {bias:.2} m on average", rows[0][0]);
        assert!(worst < 1.5 && bias.abs() < 0.25, "{}: {misses:?}", rows[0][0]);
    }
}
