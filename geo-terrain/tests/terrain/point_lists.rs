//! The input of the `elevation` example.

#[path = "../../examples/elevation/points.rs"]
mod points;

use points::Points;
use std::io::BufReader;

fn read(text: &str) -> Result<Vec<(f64, f64, String)>, String> {
    let points = Points::new(text.as_bytes());
    points.map(|point| point.map(|point| (point.lon, point.lat, point.text))).collect()
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let clean = read("-112.10,36.5\n7,45.25\n").unwrap();
    assert_eq!(clean, [(-112.1, 36.5, "-112.10,36.5".into()), (7.0, 45.25, "7,45.25".into())]);
    for text in [
        "\u{feff}Longitude,Latitude\r\n-112.10,36.5\r\n,\r\n\r\n7,45.25",
        "Survey of 2024\n\n-112.10 36.5\n  7   45.25\n",
        "Summits;;\nLAT;Name;LON\n36,5;Rim, south;-112,10\n;;\n45,25;;7\n",
        "Summits, west\nname,lat_deg,Long (°)\n\"Rim; south, upper\",\"36.5\",-112.10\nb,45.25,7\n",
        "id\tX\tY\n1\t-112.10\t36.5\n\t7\t45.25\n",
        "id lat lon\n1 36.5 -112.10\n2 45.25 7\n",
        "lon,lat\r−112.10,36.5\r7,45.25\r",
        "name,lon,lat\r\n,deg,deg\r\n\"Rim\r\n\"\"upper\"\"\",-112.10,36.5\r\nb,7,45.25",
        "-112.10, 36.5, rim\n7, 45.25, col\n",
    ] {
        assert_eq!(read(text).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn utf_16_is_read_and_a_name_in_another_encoding_does_no_harm() {
    let utf_16: Vec<u8> =
        "\u{feff}lon\tlat\r\n7\t45\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&utf_16[..], b"lon,lat,name\n7,45,Z\xfcrich\n"] {
        let texts: Vec<_> = Points::new(bytes).map(|point| point.unwrap().text).collect();
        assert_eq!(texts, ["7,45"]);
    }
}

#[test]
fn a_line_that_is_unclear_is_named() {
    for (text, cause) in [
        ("7,45\nsummit\n", "line 2: `summit`"),
        ("hello\nworld\n", "without a header or a point"),
        ("7.o,45\n", "line 1: `7.o,45`"),
        ("112°W,36°N\n7°E,45°N\n", "line 1: `112°W"),
        ("name,lon,lat\nrim,,\nb,7,45\n", "line 2: `rim,,`"),
        ("7,45,\"a\r\nb\"\r\n8,46,\"c\n", "line 3: a quotation mark"),
        ("7,5 45,25\n", "line 1"),
        ("Breite;Länge\n45;7\n", "line 1 names no columns"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{:?}", read(text));
    }
    let endless = Points::new(BufReader::new(std::io::repeat(b'7'))).next().unwrap();
    assert!(endless.unwrap_err().contains("limit of 1048576 bytes"));
}

#[test]
fn other_columns_are_kept_and_a_bad_row_costs_only_itself() {
    let text = "Peaks\n\nname;Y;note;X\n\"Rim;\nsouth\";36,5;;-112\n\n\nlost;north;;7\nCol;45;\"a \"\"b\"\"\";8;\n";
    let rows: Vec<_> = Points::new(text.as_bytes())
        .map(|row| row.map(|it| (it.line, it.text, it.others)))
        .collect();
    let point = |line, text: &str, others: [&str; 2]| {
        Ok((line, text.into(), others.map(String::from).into()))
    };
    let bad = Err("line 8: `lost;north;;7` is not lon,lat".into());
    assert_eq!(
        rows,
        [point(4, "-112,36.5", ["Rim;\nsouth", ""]), bad, point(9, "8,45", ["Col", "a \"b\""])]
    );
    assert!(read("lon,lat\n7,5,45,25\n").unwrap_err().contains("a decimal comma needs"));
}
