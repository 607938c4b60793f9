//! PMTiles, MBTiles and WMS.

use crate::fixtures::*;
use crate::geotiffs::{height, opened, saved};
use crate::server::{Server, ranged, reply};
use geo_terrain::*;

fn varints(numbers: impl IntoIterator<Item = u64>) -> Vec<u8> {
    numbers
        .into_iter()
        .flat_map(|number| postcard::to_extend(&number, Vec::new()).unwrap())
        .collect()
}

/// Zooms 11 and 12 at the middle, behind a leaf directory. `kind` is the header's type of tile.
fn pmtiles(kind: u8) -> Vec<u8> {
    let id = |tile: TileId| {
        pmtiles::TileId::from(pmtiles::TileCoord::new(tile.zoom, tile.x, tile.y).unwrap()).value()
    };
    let ([first, second], tiles) =
        ([here(11), here(12)].map(id), [level_png(11.0), level_png(12.0)]);
    let leaf = gzip(&varints([
        2,
        first,
        second - first,
        1,
        1,
        tiles[0].len() as u64,
        tiles[1].len() as u64,
        1,
        0,
    ]));
    let root = gzip(&varints([1, first, 0, leaf.len() as u64, 1]));
    let sections = [
        root,
        gzip(br#"{"attribution":"<a>Survey</a>","scheme":"tms","maxzoom":3}"#),
        leaf,
        tiles.concat(),
    ];
    let (mut file, mut offset) = (b"PMTiles\x03".to_vec(), 127);
    for length in sections.iter().map(|section| section.len() as u64) {
        file.extend([offset, length].into_iter().flat_map(u64::to_le_bytes));
        offset += length;
    }
    file.extend([0; 24].into_iter().chain([1, 2, 1, kind, 11, 12]));
    file.extend(
        [LON - 0.1, LAT - 0.1, LON + 0.1, LAT + 0.1]
            .into_iter()
            .flat_map(|it| ((it * 1e7) as i32).to_le_bytes()),
    );
    file.resize(127, 0);
    [file, sections.concat()].concat()
}

#[test]
fn pmtiles_are_read_from_a_disk_and_by_ranges_under_any_name() {
    let server = Server::new(|request| match &*request.path {
        "/a.pmtiles" | "/download" => ranged(request, &pmtiles(2)),
        _ => reply(404, "", b""),
    });
    let (_folder, path) = saved("a.pmtiles", pmtiles(2));
    for place in
        [path.clone(), format!("{}/a.pmtiles", server.url), format!("{}/download", server.url)]
    {
        let source = TerrainSource::open(&place, &options()).unwrap();
        assert_eq!(
            (elevation(&source, LON, LAT), &*source.info().credit),
            (Ok(Some((12.0, 12))), "Survey")
        );
        assert!(!source.info().covers(LON + 0.2, LAT) && height(&source, LON + 3.0, LAT).is_none());
    }
    assert_eq!(ImagerySource::open(&path, &options()).unwrap().info().min_zoom, 11);
    for (bytes, cause) in [
        (pmtiles(1), "vector tiles"),
        (pmtiles(3), "holds a picture"),
        (pmtiles(2)[..170].into(), "cut off"),
    ] {
        let message = open(saved("a.pmtiles", bytes).1.as_ref()).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("a.pmtiles"), "{message}");
    }
}

#[test]
fn mbtiles_count_rows_from_the_south_and_need_no_metadata() {
    let (_folder, path) = saved("a.mbtiles", "");
    let (database, tile) = (rusqlite::Connection::open(&path).unwrap(), here(12));
    database.execute("CREATE TABLE tiles (zoom_level INTEGER, tile_column INTEGER, tile_row INTEGER, tile_data BLOB)", []).unwrap();
    assert!(open(path.as_ref()).unwrap_err().to_string().contains("is empty"));
    database
        .execute(
            "INSERT INTO tiles VALUES (12, ?1, ?2, ?3)",
            (tile.x, 4095 - tile.y, level_png(7.0)),
        )
        .unwrap();
    let source = open(path.as_ref()).unwrap();
    assert_eq!(elevation(&source, LON, LAT), Ok(Some((7.0, 12))));
    assert!(source.info().covers(LON, LAT) && !source.info().covers(LON, LAT + 0.1));

    database.execute_batch("CREATE TABLE metadata (name, value); INSERT INTO metadata VALUES ('attribution', 'Survey')").unwrap();
    assert_eq!(opened("renamed", std::fs::read(&path).unwrap()).0.info().credit, "Survey");
}

#[test]
fn a_wms_template_is_given_each_tiles_box_in_metres() {
    let server = Server::new(|request| {
        let (_, numbers) = request.path.split_once("BBOX=").unwrap();
        let [west, south, east, north]: [f64; 4] = numbers
            .split(',')
            .map(|it| it.parse().unwrap())
            .collect::<Vec<_>>()
            .try_into()
            .unwrap();
        // What PROJ makes of the middle, and the width of a tile at zoom 15.
        let holds = (west..east).contains(&-12_479_705.3) && (south..north).contains(&4_308_990.6);
        reply(
            200,
            "",
            &level_png(if holds && (east - west - 1222.992).abs() < 0.01 { 9.0 } else { 8.0 }),
        )
    });
    let mut options = options();
    options.max_zoom = Some(15);
    let source = TerrainSource::open(
        &format!("{}/wms?SRS=EPSG:3857&BBOX={{bbox-epsg-3857}}", server.url),
        &options,
    )
    .unwrap();
    assert_eq!(height(&source, LON, LAT), Some(9.0));
}

#[test]
fn a_wms_servers_complaint_is_passed_on() {
    let xml = r#"<?xml version="1.0"?><ServiceExceptionReport><ServiceException code="A">Unknown layer dem in map=SECRET</ServiceException>"#;
    let server = Server::new(move |_| reply(200, "", xml.as_bytes()));
    let source =
        TerrainSource::open(&format!("{}/wms?BBOX={{bbox-epsg-3857}}", server.url), &options())
            .unwrap();
    assert!(
        elevation(&source, LON, LAT)
            .unwrap_err()
            .to_string()
            .ends_with("the WMS server says: Unknown layer dem in")
    );
}
