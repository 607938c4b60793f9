//! Single quantized meshes as their producers write them.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::*;

const FULL: u16 = 32767;

/// Vertices are u, v and height, and the triangles name them in order of first use.
fn encode_mesh(range: [f32; 2], vertices: &[[u16; 3]], triangles: &[[u16; 3]]) -> Vec<u8> {
    let mut bytes = vec![0; 24];
    bytes.extend(range.map(f32::to_le_bytes).concat());
    bytes.extend([0; 56]);
    bytes.extend((vertices.len() as u32).to_le_bytes());
    for channel in 0..3 {
        let mut previous = 0;
        for vertex in vertices {
            let delta = vertex[channel].wrapping_sub(previous) as i16;
            bytes.extend(((delta << 1) ^ (delta >> 15)).to_le_bytes());
            previous = vertex[channel];
        }
    }
    bytes.extend((triangles.len() as u32).to_le_bytes());
    let mut highest = 0u16;
    for &index in triangles.as_flattened() {
        bytes.extend(highest.wrapping_sub(index).to_le_bytes());
        highest += u16::from(index == highest);
    }
    bytes.extend([0; 16]);
    bytes
}

const CORNERS: [[u16; 3]; 4] = [[0, 0, 0], [FULL, 0, 0], [0, FULL, FULL], [FULL, FULL, FULL]];
const HALVES: [[u16; 3]; 2] = [[0, 1, 2], [1, 3, 2]];

/// It rises from 0 m in the south to 4,000 m in the north.
fn ramp() -> Vec<u8> {
    encode_mesh([0.0, 4000.0], &CORNERS, &HALVES)
}

fn decode(bytes: &[u8]) -> Result<QuantizedMesh, Error> {
    QuantizedMesh::decode(bytes, &Limits::default())
}

fn source_of(only: TileId, bytes: &[u8]) -> TerrainSource {
    let (mut info, mesh) = (SourceInfo::new("one mesh", only.zoom), decode(bytes).unwrap());
    info.meshes = true;
    fake(info, move |tile| Ok((tile == only).then(|| TerrainTile::Mesh(mesh.clone())))).0
}

fn extension(id: u8, body: &[u8]) -> Vec<u8> {
    [&[id][..], &(body.len() as u32).to_le_bytes(), body].concat()
}

fn metadata(json: &str) -> Vec<u8> {
    extension(4, &[&(json.len() as u32).to_le_bytes(), json.as_bytes()].concat())
}

#[test]
fn an_odd_extension_costs_only_itself() {
    let plain = decode(&ramp()).unwrap();
    let normals = extension(1, &[128; 8]);
    for odd in [
        metadata(""),
        extension(4, b""),
        metadata("{\"available\":null}"),
        metadata("{}\0\0"),
        metadata("not JSON"),
        extension(2, &[0; 16]),
        extension(2, b""),
        extension(1, b""),
    ] {
        assert_eq!(decode(&[ramp(), odd.clone()].concat()).as_ref(), Ok(&plain));
        assert!(decode(&[ramp(), odd, normals.clone()].concat()).unwrap().normals().is_some());
    }
    for tail in [&[0][..], &[0; 3], &normals[..9]] {
        assert_eq!(decode(&[&ramp(), tail].concat()).as_ref(), Ok(&plain));
    }
    // The format's first normals had a big-endian length.
    let legacy = [&ramp()[..], &[1, 0, 0, 0, 8], &[128; 8]].concat();
    assert_eq!(decode(&legacy), decode(&[ramp(), normals].concat()));

    let listing = r#"{"available":[[{"startX":0,"startY":0,"endX":1,"endY":1}]]}"#;
    let [exact, padded] = [listing.into(), format!("\u{feff}{listing}\0\0")]
        .map(|json: String| decode(&[ramp(), metadata(&json)].concat()).unwrap());
    assert!(exact == padded && exact != plain);
}

#[test]
fn slips_that_leave_the_ground_whole_are_forgiven() {
    let plain = decode(&ramp()).unwrap();
    let mut stray_edge = ramp();
    stray_edge.splice(stray_edge.len() - 4.., [1, 0, 0, 0, 99, 0]);
    assert_eq!(decode(&stray_edge).as_ref(), Ok(&plain));
    let rounded_up = [[0, 0, 0], [FULL, 0, 0], [0, FULL, FULL], [FULL + 1; 3]];
    assert_eq!(decode(&encode_mesh([0.0, 4000.0], &rounded_up, &HALVES)), Ok(plain));
    let reversed = decode(&encode_mesh([90.0, 10.0], &CORNERS, &HALVES)).unwrap();
    assert_eq!(reversed.heights(), [90.0, 90.0, 10.0, 10.0]);
    let empty = encode_mesh([f32::INFINITY, f32::NEG_INFINITY], &[], &[]);
    assert_eq!(elevation(&source_of(here(9), &empty), LON, LAT), Ok(None));
}

#[test]
fn v_is_linear_in_latitude_on_web_mercator_too() {
    let tile = here(6);
    let [north, south] = [0.0, 1.0].map(|v| Tiling::WebMercator.lon_lat(tile, 0.0, v).1);
    let expected = 4000.0 * (LAT - south) / (north - south);
    let source = source_of(tile, &ramp());
    let (height, _) = elevation(&source, LON, LAT).unwrap().unwrap();
    assert!((height - expected).abs() < 0.01, "{height}, not {expected}");
    let mut host = Host::of(source).with_point(1.0);
    let drawn = host.settle().scene.height_at(LON, LAT).unwrap().height;
    assert!((drawn - expected).abs() < 0.1, "{drawn}, not {expected}");
}

#[test]
fn a_mesh_whose_header_is_in_web_mercator_metres_has_its_v_on_that_plane() {
    let (tile, mut bytes) = (here(6), ramp());
    let metres = |index: u32| ((f64::from(index) + 0.5) / 64.0 - 0.5) * 40_075_016.685_578;
    bytes.splice(..16, [metres(tile.x), -metres(tile.y)].map(f64::to_le_bytes).concat());
    let (lon, lat) = Tiling::WebMercator.lon_lat(tile, 0.3, 0.5);
    let (height, _) = elevation(&source_of(tile, &bytes), lon, lat).unwrap().unwrap();
    assert!((height - 2000.0).abs() < 0.01, "{height}");
}

#[test]
fn vertices_at_a_placeholder_are_no_data() {
    let vertices = [[0, 0, 0], [FULL, 0, FULL], [0, FULL, FULL], [FULL, FULL, FULL]];
    for (low, is_real) in [(-9999.0, false), (-32768.0, false), (-9000.0, true)] {
        let source = source_of(here(12), &encode_mesh([low, 700.0], &vertices, &HALVES));
        let [near, far] = [(0.1, 0.9), (0.9, 0.1)].map(|(u, v)| {
            let (lon, lat) = Tiling::WebMercator.lon_lat(here(12), u, v);
            elevation(&source, lon, lat).unwrap()
        });
        assert_eq!((near.is_some(), far), (is_real, Some((700.0, 12))));
    }
}

#[test]
fn another_format_is_named() {
    for height in [-1000.0, 0.0, 1234.0, 8000.0] {
        for mask in [1, 256 * 256] {
            let sample = (((height + 1000.0) * 5.0) as u16).to_le_bytes();
            let tile = [sample.repeat(65 * 65), vec![15], vec![0; mask]].concat();
            for bytes in [gzip(&tile), tile] {
                let fault = decode(&bytes).unwrap_err();
                assert!(matches!(fault, Error::Unreadable { .. }), "{fault}");
                assert!(fault.to_string().contains("heightmap-1.0"), "{fault}");
            }
        }
    }
    assert!(decode(&hill_png(here(9))).unwrap_err().to_string().contains("PNG"));
    // A mesh may happen to be as long as a heightmap.
    let filler = extension(9, &vec![0; 65 * 65 * 2 + 2 - ramp().len() - 5]);
    assert_eq!(decode(&[ramp(), filler].concat()), decode(&ramp()));
}

#[test]
fn triangles_that_cover_the_tile_again_and_again_are_refused() {
    let stacked = encode_mesh([0.0, 9.0], &CORNERS, &HALVES.repeat(1000));
    assert!(decode(&stacked).unwrap_err().to_string().contains("overlap"));
    assert!(decode(&encode_mesh([0.0, 9.0], &CORNERS, &HALVES.repeat(2))).is_ok());
}
