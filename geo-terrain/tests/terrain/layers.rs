//! `layer.json` as Cesium reads it: layers under layers, and which tiles exist.

use crate::fixtures::*;
use crate::host::*;
use crate::server::*;
use geo_terrain::*;
use std::path::Path;

/// A quantized mesh of two level triangles.
pub fn level_mesh(height: f32) -> Vec<u8> {
    let numbers =
        |numbers: &[u16]| numbers.iter().flat_map(|n| n.to_le_bytes()).collect::<Vec<_>>();
    let (up, down) = (2 * 32767, 2 * 32767 - 1);
    let vertices = numbers(&[0, up, down, up, 0, 0, up, 0, 0, 0, 0, 0]);
    let header = [&[0; 24][..], &height.to_le_bytes(), &height.to_le_bytes(), &[0; 56]].concat();
    let triangles = numbers(&[0, 0, 0, 2, 0, 2]);
    [&header[..], &4u32.to_le_bytes(), &vertices, &2u32.to_le_bytes(), &triangles, &[0; 16]]
        .concat()
}

/// The column and the row from the south of the tile at [`LON`] and [`LAT`].
fn numbers(zoom: u8) -> (u32, u32) {
    let tile = Tiling::Geographic.tile_at(LON, LAT, zoom).unwrap();
    (tile.x, (1 << zoom) - 1 - tile.y)
}

fn only(zoom: u8, (x, y): (u32, u32)) -> String {
    let empty = "[],".repeat(zoom.into());
    format!(r#""available":[{empty}[{{"startX":{x},"endX":{x},"startY":{y},"endY":{y}}}]]"#)
}

fn layer_json(fields: &str) -> String {
    format!(r#"{{"tiles":["{{z}}/{{x}}/{{y}}.terrain"],{fields}}}"#)
}

/// A layer of one tile.
fn write_layer(folder: &Path, zoom: u8, height: f32, fields: &str) {
    let (x, y) = numbers(zoom);
    write(folder, &format!("{zoom}/{x}/{y}.terrain"), level_mesh(height));
    write(folder, "layer.json", layer_json(&format!("{},{fields}", only(zoom, (x, y)))));
}

/// A town on a country on the world.
fn three_layers(parent: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let town =
        format!(r#""parentUrl":"{parent}","attribution":"Town","bounds":[-112.2,36,-112,36.1]"#);
    write_layer(&folder.path().join("town"), 9, 900.0, &town);
    write_layer(&folder.path().join("country"), 4, 700.0, r#""parentUrl":"../world""#);
    write_layer(&folder.path().join("world"), 0, 500.0, r#""attribution":"World""#);
    folder
}

fn assert_three_layers(source: &TerrainSource) {
    for (lon, lat, expected) in
        [(LON, LAT, (900.0, 9)), (-105.0, 40.0, (700.0, 4)), (-60.0, -20.0, (500.0, 0))]
    {
        assert_eq!(elevation(source, lon, lat), Ok(Some(expected)));
    }
    assert_eq!(source.info().credit, "Town; World");
}

#[test]
fn a_parent_layer_has_the_ground_that_its_child_lacks() {
    for parent in ["../country/", "../country", "../country/layer.json"] {
        assert_three_layers(&open(&three_layers(parent).path().join("town")).unwrap());
    }
    let (folder, mut settings) = (three_layers("../country"), settings());
    settings.max_screen_error = 200.0;
    let mut host = Host::new(open(&folder.path().join("town")).unwrap(), None, settings);
    for (lon, lat, expected) in [(LON, LAT, 900.0), (-60.0, -20.0, 500.0)] {
        host.look(Geodetic::new(lon, lat, 1000.0), glam::Vec3::X);
        host = host.with_point(1.0);
        let ground = host.settle().scene.height_at(lon, lat).unwrap();
        assert!((ground.height - expected).abs() < 0.01, "{ground:?}");
    }
}

#[test]
fn layers_on_a_server_share_its_key_and_serve_from_the_cache() {
    let (folder, cache) = (three_layers("../country/"), tempfile::tempdir().unwrap());
    let server = Server::new(move |request| match request.path.strip_suffix("?key=hush") {
        None => reply(401, "", b""),
        Some(path) => std::fs::read(folder.path().join(&path[1..]))
            .map_or(reply(404, "", b""), |body| reply(200, FRESH, &body)),
    });
    let mut options = options();
    options.cache_dir = Some(cache.path().into());
    let url = format!("{}/town/layer.json?key=hush", server.url);
    for _ in 0..2 {
        assert_three_layers(&TerrainSource::open(&url, &options).unwrap());
        assert_eq!(server.requests().len(), 6);
    }
}

#[test]
fn a_parent_that_cannot_serve_is_reported() {
    let folder = three_layers("../country");
    for (fields, cause) in [
        (r#""parentUrl":"../nowhere""#, "nowhere"),
        (r#""parentUrl":"../town""#, "circle"),
        (r#""projection":"EPSG:3857""#, "projection"),
    ] {
        write(
            folder.path(),
            "country/layer.json",
            layer_json(&format!("{},{fields}", only(0, (0, 0)))),
        );
        let refusal = open(&folder.path().join("town")).unwrap_err().to_string();
        assert!(refusal.contains(cause) && refusal.contains("`parentUrl`"), "{refusal}");
    }
}

#[test]
fn a_layer_opens_with_a_notice_if_its_parent_is_offline_or_not_needed() {
    let folder = three_layers("https://tiles.invalid/world/");
    for cause in ["offline", "nowhere"] {
        let source = open(&folder.path().join("town")).unwrap();
        assert_eq!(elevation(&source, LON, LAT), Ok(Some((900.0, 9))));
        assert!(source.info().notice.as_ref().unwrap().contains(cause));
        write(folder.path(), "town/layer.json", layer_json(r#""parentUrl":"../nowhere""#));
    }
}

#[test]
fn whatever_cesium_finds_is_found() {
    let (x, south) = numbers(5);
    let north = 31 - south;
    for (file, fields) in [
        (format!("{north}.terrain"), format!(r#""scheme":"slippyMap",{}"#, only(5, (x, south)))),
        (format!("{north}.terrain"), format!(r#""scheme":"slippyMap",{}"#, only(5, (x, north)))),
        (format!("{south}.terrain"), format!(r#""bounds":[0,-90,180,90],{}"#, only(5, (x, south)))),
        (
            format!("{south}.terrain"),
            only(5, (x, south)).replace("[],", "null,").replace('}', ".0}"),
        ),
        (format!("{south}.terrain"), r#""available":[]"#.into()),
        (format!("{south}.TERRAIN"), r#""extensions":"metadata""#.into()),
        (format!("{south}.bin"), only(5, (x, south))),
    ] {
        let (folder, extension) = (tempfile::tempdir().unwrap(), file.split_once('.').unwrap().1);
        write(folder.path(), &format!("5/{x}/{file}"), level_mesh(640.0));
        write(folder.path(), "layer.json", layer_json(&fields).replace("terrain", extension));
        let found = open(folder.path()).and_then(|source| elevation(&source, LON, LAT));
        assert_eq!(found, Ok(Some((640.0, 5))), "{file} {fields}");
    }
}

#[test]
fn a_broken_tile_that_should_list_others_does_not_hide_them() {
    let (folder, (x, y)) = (tempfile::tempdir().unwrap(), numbers(2));
    write(folder.path(), "0/0/0.terrain", [0xff; 200]);
    write(folder.path(), &format!("2/{x}/{y}.terrain"), level_mesh(640.0));
    write(folder.path(), "layer.json", layer_json(r#""metadataAvailability":10"#));
    assert_eq!(elevation(&open(folder.path()).unwrap(), LON, LAT), Ok(Some((640.0, 2))));
}
