//! TileJSON as tools write it.

use crate::fixtures::*;
use geo_terrain::Error;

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
fn an_invalid_optional_value_counts_as_absent_and_is_named() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), &format!("{}.png", here(9)), level_png(700.0));
    for (name, value) in [
        ("maxzoom", "12.5"),
        ("minzoom", "-1"),
        ("maxzoom", r#""deep""#),
        ("maxzoom", "31"),
        ("minzoom", r#"11,"maxzoom":3"#),
        ("bounds", r#""1,2,3""#),
        ("bounds", "[-113,37,-112,35]"),
        ("bounds", "[-12579102,4163881,-12467782,4439106]"),
        ("bounds", r#"{"west":1}"#),
        ("scheme", "[]"),
        ("scheme", r#""wmts""#),
        ("attribution", r#"["a"]"#),
        ("version", "{}"),
        ("format", "true"),
        ("encoding", r#""utf-8""#),
        ("projection", r#"{"type":"globe"}"#),
        ("extensions", "[{}]"),
        ("available", "true"),
        ("metadataAvailability", "-1"),
        ("parentUrl", "7"),
    ] {
        let json = format!(r#"{{"tiles":["{{z}}/{{x}}/{{y}}.png"],"{name}":{value}}}"#);
        write(folder.path(), "tiles.json", &json);
        let source = open(folder.path()).expect(&json);
        assert_eq!(elevation(&source, LON, LAT), Ok(Some((700.0, 9))), "{json}");
        assert!(source.info().notice.as_ref().expect(&json).contains(&format!("`{name}`")));
    }
}

#[test]
fn valid_oddities_are_read_without_a_notice() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), &format!("{}.png", here(9)), level_png(700.0));
    for fields in [
        r#""bounds":[0,0,0,0]"#,
        r#""bounds":[-180.0001,-90.0001,180.0001,90.0001],"maxzoom":30"#,
        r#""projection":3857,"scheme":" X-Y-Z.","encoding":"Terrarium""#,
        r#""projection":"urn:ogc:def:crs:EPSG::3857","center":"anything""#,
    ] {
        let json =
            format!("\u{feff}{{\r\n\"tiles\":[\" {{z}}/{{x}}/{{y}}.png\"],\r\n{fields}}}\r\n");
        write(folder.path(), "Tiles.JSON", &json);
        let source = open(folder.path()).expect(&json);
        assert_eq!(elevation(&source, LON, LAT), Ok(Some((700.0, 9))), "{json}");
        assert_eq!(source.info().notice, None);
    }
    write(folder.path(), "Tiles.JSON", r#"{"tiles":["{z}/{x}/{y}.png"],"encoding":"custom"}"#);
    assert!(open(folder.path()).unwrap_err().to_string().contains("`custom`"));
}

#[test]
fn a_manifest_past_a_limit_is_refused_with_that_limit() {
    let folder = tempfile::tempdir().unwrap();
    let tiles = |template: &str, count| vec![format!("{template:?}"); count].join(",");
    let repeated = tiles(&("{z}/{x}/{y}".to_owned() + &"{version}".repeat(1000)), 1);
    for (bytes, limit) in [
        (gzip(&vec![b' '; (16 << 20) + 1]), 16 << 20),
        (format!(r#"{{"tiles":[{}]}}"#, tiles("{z}/{x}/{y}", 65)).into(), 64),
        (format!(r#"{{"tiles":[{repeated}],"version":"{}"}}"#, "1".repeat(9000)).into(), 16 << 10),
    ] {
        write(folder.path(), "tiles.json", bytes);
        let refusal = open(folder.path()).unwrap_err();
        assert!(
            matches!(refusal, Error::TooLarge { limit: named, .. } if named == limit),
            "{refusal}"
        );
    }
    std::fs::File::create(folder.path().join("tiles.json")).unwrap().set_len(500 << 20).unwrap();
    assert!(matches!(open(folder.path()), Err(Error::TooLarge { unit: "bytes", .. })));
}
