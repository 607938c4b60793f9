//! Folders whose rows count from the south, as gdal2tiles cuts them by default.

use crate::fixtures::*;
use crate::server::*;
use geo_terrain::*;
use std::path::Path;

const REGION: [f64; 4] = [-112.2, 36.0, -112.0, 36.1];
const WORLD: [f64; 4] = [-180.0, -85.0, 180.0, 85.0];

fn tile_map(profile: &str, [west, south, east, north]: [f64; 4], level: u8, pixel: f64) -> String {
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
        <TileMap version="1.0.0">
          <Title>rock & ice.tif</Title>
          <!-- <TileSets profile="raster"> -->
          <BoundingBox minx="{west}" miny="{south}" maxx="{east}" maxy="{north}"/>
          <TileFormat width="256" height="256" extension="png"/>
          <TileSets profile="{profile}">
            <TileSet href="{level}" units-per-pixel="{pixel}" order="{level}"/>
          </TileSets>
        </TileMap>"#
    )
}

/// Zoom 1 of a world that is 3,000 m high in the north and 100 m in the south.
fn hemispheres() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (x, row) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        write(folder.path(), &format!("1/{x}/{row}.png"), level_png([100.0, 3000.0][row]));
    }
    write(folder.path(), "tilemapresource.xml", tile_map("mercator", WORLD, 1, 78271.5));
    folder
}

fn serve(folder: &Path) -> Server {
    let folder = folder.to_owned();
    Server::new(move |request| {
        std::fs::read(folder.join(&request.path[1..]))
            .map_or(reply(404, "", b""), |b| reply(200, "", &b))
    })
}

#[test]
fn a_tms_folder_is_the_right_way_up_however_it_is_named() {
    let folder = hemispheres();
    let (server, path) = (serve(folder.path()), folder.path().display().to_string());
    let on_disk = ["", "/tilemapresource.xml", "/{z}/{x}/{y}.png", "/{z}/{x}/{-y}.png"]
        .map(|end| path.clone() + end);
    let remote = ["", "/", "/tilemapresource.xml"].map(|end| server.url.clone() + end);
    for place in on_disk.iter().chain(&remote) {
        let source = TerrainSource::open(place, &options()).expect(place);
        assert_eq!(elevation(&source, 10.0, 45.0), Ok(Some((3000.0, 1))), "{place}");
        assert_eq!(elevation(&source, 10.0, -45.0), Ok(Some((100.0, 1))), "{place}");
    }
}

#[test]
fn imagery_from_a_tms_folder_is_the_right_way_up() {
    let (folder, options) = (hemispheres(), options());
    let server = serve(folder.path());
    ImagerySource::open(&server.url, &options).unwrap().probe(10.0, 45.0, options.timeout).unwrap();
    assert_eq!(server.requests().pop().unwrap().path, "/1/1/1.png");

    // Only the northern row is there, so a scene in the north has imagery only if it asks for that row.
    (0..2).for_each(|x| std::fs::remove_file(folder.path().join(format!("1/{x}/0.png"))).unwrap());
    let imagery = ImagerySource::open(folder.path().to_str().unwrap(), &options).unwrap();
    let mut info = world();
    (info.bounds, info.max_zoom) = (REGION, 8);
    let mut host =
        crate::host::Host::new(fake(info, raster).0, Some(imagery), crate::host::settings());
    let north = colour_of(3000.0, Encoding::Terrarium);
    let tile = host.settle().scene.tiles().max_by_key(|tile| tile.mesh.tile().zoom).unwrap();
    assert_eq!(tile.color.mips().next().unwrap()[..3], north[..3]);
}

#[test]
fn the_document_may_be_saved_in_any_way() {
    let folder = hemispheres();
    let xml = tile_map("mercator", WORLD, 1, 78271.5);
    std::fs::remove_file(folder.path().join("tilemapresource.xml")).unwrap();
    for bytes in [
        format!("\u{feff}{}", xml.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{xml}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        xml.to_uppercase().replace('"', "'").into_bytes(),
    ] {
        write(folder.path(), "TileMapResource.XML", bytes);
        assert_eq!(elevation(&open(folder.path()).unwrap(), 10.0, 45.0), Ok(Some((3000.0, 1))));
    }
}

#[test]
fn a_regional_folder_is_found_in_every_numbering() {
    let (mercator, geodetic) = (here(9), Tiling::Geographic.tile_at(LON, LAT, 9).unwrap());
    let file = |level, tile: TileId, row| format!("{level}/{}/{row}.png", tile.x);
    let (south, north) = (file(9, mercator, 511 - mercator.y), file(9, mercator, mercator.y));
    let xml =
        |profile, level, pixel| ("tilemapresource.xml", tile_map(profile, REGION, level, pixel));
    let json = |fields: &str| ("metadata.json", format!(r#"{{"name":"a",{fields}}}"#));
    let bounds = r#""bounds":"-112.2,36,-112,36.1""#;
    for (file, (name, note)) in [
        (&south, xml("mercator", 9, 305.7)),
        (&south, xml("mercator", 3, 19567.9)),
        (&north, xml("mercator", 9, 305.7)),
        (&south, xml("global-mercator", 9, 305.7)),
        (&file(8, mercator, 511 - mercator.y), xml("global-mercator", 8, 305.7)),
        (&file(9, geodetic, 511 - geodetic.y), xml("geodetic", 9, 0.001373)),
        (&file(10, geodetic, 511 - geodetic.y), xml("geodetic", 10, 0.000687)),
        (&file(9, geodetic, 511 - geodetic.y), xml("global-geodetic", 9, 0.001373)),
        (&south, json(r#""scheme":"tms""#)),
        (&south, json(bounds)),
        (&north, json(bounds)),
        (&north, json(&format!(r#""scheme":"tms",{bounds}"#))),
        (&north, ("metadata.json", "not JSON".into())),
    ] {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), file, level_png(700.0));
        write(folder.path(), name, &note);
        let found = open(folder.path()).and_then(|source| elevation(&source, LON, LAT));
        assert_eq!(found, Ok(Some((700.0, 9))), "{file} {note}");
    }
}

#[test]
fn a_numbering_that_cannot_be_known_is_refused() {
    let folder = hemispheres();
    let server = serve(folder.path());
    let whole = tile_map("mercator", WORLD, 1, 1.0);
    for (xml, place, cause) in [
        (
            tile_map("raster", WORLD, 1, 1.0),
            folder.path().to_str().unwrap(),
            "gdal2tiles -p mercator",
        ),
        (whole[..200].into(), folder.path().to_str().unwrap(), "tilemapresource.xml"),
        (tile_map("geodetic", WORLD, 1, 0.35), &server.url, "one root tile or two"),
    ] {
        write(folder.path(), "tilemapresource.xml", xml);
        let refusal = TerrainSource::open(place, &options()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_bare_folder_with_no_tile_in_place_hints_at_the_other_row_order() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), &format!("9/{}/{}.png", here(9).x, 511 - here(9).y), level_png(700.0));
    let service = ElevationService::new(open(folder.path()).unwrap()).unwrap();
    assert_eq!(service.request(LON, LAT).wait(), Ok(None));
    assert!(service.error().unwrap().to_string().contains("{-y}"));
}

/// A page with a base map, and then `layer`.
fn page(layer: &str) -> String {
    let base = "addBase('https://base.example/{z}/{x}/{y}.png', {minZoom: 1, maxZoom: 2});";
    format!("<!DOCTYPE html>\n<html><script>\n{base}\n{layer};\n</script></html>")
}

fn gridded(extent: &str, level: u8, row: &str) -> String {
    page(&format!(
        "add({{ extent: [-113, 35, -112, 37], minZoom: {level}, maxZoom: {level},
           tileGrid: new TileGrid({{ extent: [{extent}] }}),
           url: tileCoord => './{{z}}/{{x}}/{{y}}.png'.replace('{{y}}', String({row})) }})"
    ))
}

#[test]
fn the_cutters_web_page_tells_the_numbering_on_disk_and_on_a_server() {
    let (mercator, geodetic) = (here(9), Tiling::Geographic.tile_at(LON, LAT, 9).unwrap());
    let file = |level, tile: TileId, row| format!("{level}/{}/{row}.png", tile.x);
    let (south, north) = (file(9, mercator, 511 - mercator.y), file(9, mercator, mercator.y));
    let plain =
        |row| page(&format!("add({{ minZoom: 9, maxZoom: 9, url: './{{z}}/{{x}}/{row}.png' }})"));
    let leaflet = |tms| {
        page(&format!("add('./{{z}}/{{x}}/{{y}}.png', {{tms: {tms}, minZoom: 9, maxZoom: 9}})"))
    };
    let (one_root, two_roots) = ("-180,-90,180,270", "-180.0, -90, 180, 90");
    let (up, down) = ("- 1 - tileCoord[2]", "tileCoord[2]");
    for (file, name, note) in [
        (&south, "openlayers.html", plain("{-y}")),
        (&north, "openlayers.html", plain("{y}")),
        (
            &south,
            "openlayers.html",
            gridded("-20037508.3,-20037508.3,20037508.3,20037508.3", 9, up),
        ),
        (&south, "leaflet.html", leaflet("1")),
        (&south, "leaflet.html", leaflet("true")),
        (&north, "leaflet.html", leaflet("0")),
        (&file(9, geodetic, 511 - geodetic.y), "openlayers.html", gridded(two_roots, 9, up)),
        (&file(9, geodetic, geodetic.y), "openlayers.html", gridded(two_roots, 9, down)),
        (&file(10, geodetic, 511 - geodetic.y), "openlayers.html", gridded(one_root, 10, up)),
        (&file(10, geodetic, 512 + geodetic.y), "openlayers.html", gridded(one_root, 10, down)),
    ] {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), file, level_png(700.0));
        write(folder.path(), name, &note);
        let (server, path) = (serve(folder.path()), folder.path().display().to_string());
        let remote = server.url.clone() + if name == "leaflet.html" { "/leaflet.html" } else { "" };
        for place in [format!("{path}/{{z}}/{{x}}/{{y}}.png"), path, remote] {
            let found = TerrainSource::open(&place, &options())
                .and_then(|source| elevation(&source, LON, LAT));
            assert_eq!(found, Ok(Some((700.0, 9))), "{place} {note}");
        }
    }
}

#[test]
fn a_page_of_another_grid_is_refused_and_a_strangers_page_is_ignored() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "0/0/0.png", level_png(700.0));
    write(folder.path(), "openlayers.html", page("add()"));
    assert_eq!(elevation(&open(folder.path()).unwrap(), LON, LAT), Ok(Some((700.0, 0))));
    write(folder.path(), "openlayers.html", gridded("9.5,44.2,10.8,45.5", 0, "tileCoord[2]"));
    assert!(open(folder.path()).unwrap_err().to_string().contains("gdal2tiles -p mercator"));
}

#[test]
fn with_no_note_the_pixels_tell_the_row_order() {
    let middle = here(16);
    for from_south in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        for tile in (0..9).map(|i| TileId::new(16, middle.x + i % 3 - 1, middle.y + i / 3 - 1)) {
            let row = if from_south { 65_535 - tile.y } else { tile.y };
            write(folder.path(), &format!("16/{}/{row}.png", tile.x), hill_png(tile));
        }
        let (height, _) = elevation(&open(folder.path()).unwrap(), LON, LAT).unwrap().unwrap();
        assert!((height - f64::from(hills(LON, LAT))).abs() < 5.0, "{height}");
    }
}
