//! TileJSON as tools write it.

use crate::fixtures::*;

#[test]
fn loose_spellings_are_read() {
    let (folder, tile) = (tempfile::tempdir().unwrap(), here(9));
    write(folder.path(), &format!("data/9/{}/{}.png", tile.x, 511 - tile.y), level_png(700.0));
    let absolute = format!("file://{}/data/{{z}}/{{x}}/{{y}}.png", folder.path().display());
    for template in [&absolute, r"data\{z}\{x}\{y}.png"] {
        let json = format!(
            r#"{{"tiles":[{template:?}],"scheme":"TMS","minzoom":"8","maxzoom":12.0,"version":2,"extensions":null,"bounds":"-113, 35.5,-112,37"}}"#
        );
        let wide = |unit: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{json}").encode_utf16().flat_map(unit).collect()
        };
        for bytes in [json.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            write(folder.path(), "tiles.json", bytes);
            let source = open(folder.path()).unwrap();
            let info = source.info();
            assert_eq!(
                (info.min_zoom, info.max_zoom, info.bounds),
                (8, 12, [-113.0, 35.5, -112.0, 37.0])
            );
            assert_eq!(elevation(&source, LON, LAT), Ok(Some((700.0, 9))));
        }
    }
    let escaped = absolute.replace("/data/", "/d%61ta/").replace("{y}", "{-y}");
    let escaped = geo_terrain::TerrainSource::open(&escaped, &options()).unwrap();
    assert_eq!(elevation(&escaped, LON, LAT), Ok(Some((700.0, 9))));
    let typed = open(&folder.path().join(r"data\{z}\{x}\{-y}.png")).unwrap();
    assert_eq!(elevation(&typed, LON, LAT), Ok(Some((700.0, 9))));
}

#[test]
fn a_field_that_makes_no_sense_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for (name, value) in [
        ("maxzoom", "12.5"),
        ("minzoom", "-1"),
        ("maxzoom", r#""deep""#),
        ("bounds", r#""1,2,3""#),
        ("scheme", "[]"),
    ] {
        write(
            folder.path(),
            "tiles.json",
            format!(r#"{{"tiles":["{{z}}/{{x}}/{{y}}"],"{name}":{value}}}"#),
        );
        let refusal = open(folder.path()).unwrap_err().to_string();
        assert!(
            refusal.contains(&format!("`{name}`")) && refusal.contains("tiles.json"),
            "{refusal}"
        );
    }
}
