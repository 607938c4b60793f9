use crate::fixtures::*;
use crate::host::*;
use crate::server::*;
use geo_terrain::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A tile of `side²` vertices, on ground that rises 1,000 m a degree eastwards and 2,000 m northwards.
fn encode_tile(tiling: Tiling, tile: TileId, side: usize, extensions: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let mut order = Vec::new();
    let mut number = vec![usize::MAX; side * side];
    let cells = (0..side * (side - 1)).filter(|i| i % side < side - 1);
    let mut codes = Vec::new();
    for sample in cells.flat_map(|i| [i, i + 1, i + side, i + 1, i + side + 1, i + side]) {
        let highest = order.len();
        if number[sample] == usize::MAX {
            number[sample] = highest;
            order.push(sample);
        }
        codes.push(highest - number[sample]);
    }
    let uv = |sample: usize| [sample % side, sample / side].map(|i| i as f64 / (side - 1) as f64);
    let height = |&sample: &usize| {
        let (lon, lat) = tiling.lon_lat(tile, uv(sample)[0], 1.0 - uv(sample)[1]);
        slope(lon, lat)
    };
    let (low, high) = order
        .iter()
        .map(height)
        .fold((f64::MAX, f64::MIN), |(low, high), h| (low.min(h), high.max(h + 0.01)));
    let mut bytes = [
        &[0; 24][..],
        &(low as f32).to_le_bytes(),
        &(high as f32).to_le_bytes(),
        &[0; 56],
        &(order.len() as u32).to_le_bytes(),
    ]
    .concat();
    for channel in 0..3 {
        let mut previous = 0;
        for sample in &order {
            let value = (if channel < 2 {
                uv(*sample)[channel]
            } else {
                (height(sample) - low) / (high - low)
            } * 32767.0)
                .round() as i32;
            let delta = value - std::mem::replace(&mut previous, value);
            bytes.extend((((delta << 1) ^ (delta >> 31)) as u16).to_le_bytes());
        }
    }
    let width = if order.len() > 65536 { 4 } else { 2 };
    bytes.resize(bytes.len().next_multiple_of(width), 0);
    bytes.extend((codes.len() as u32 / 3).to_le_bytes());
    codes.iter().for_each(|code| bytes.extend(&code.to_le_bytes()[..width]));
    bytes.extend([0; 16]);
    for (id, body) in extensions {
        bytes.extend([&[*id][..], &(body.len() as u32).to_le_bytes(), body].concat());
    }
    bytes
}

fn slope(lon: f64, lat: f64) -> f64 {
    (1500.0 + 1000.0 * (lon - LON) + 2000.0 * (lat - LAT)).clamp(0.0, 5000.0)
}

fn metadata(json: &str) -> (u8, Vec<u8>) {
    (4, [&(json.len() as u32).to_le_bytes(), json.as_bytes()].concat())
}

fn rich_tile() -> Vec<u8> {
    encode_tile(
        Tiling::WebMercator,
        here(10),
        3,
        &[(255, vec![1, 2, 3]), (1, [255, 128].repeat(9)), (2, vec![255]), metadata("{}")],
    )
}

#[test]
fn extensions_gzip_and_wide_indices_are_read() {
    let mesh = QuantizedMesh::decode(&gzip(&rich_tile()), &Limits::default()).unwrap();
    assert_eq!(
        (mesh.uvs().len(), mesh.triangles().len(), mesh.water_mask()),
        (9, 8, Some(&[255][..]))
    );
    assert!(mesh.normals().unwrap().iter().all(|normal| normal.x > 0.999));
    let (wide, mut limits) =
        (encode_tile(Tiling::WebMercator, here(10), 257, &[]), Limits::default());
    assert_eq!(
        QuantizedMesh::decode(&wide, &limits).unwrap().triangles().as_flattened().iter().max(),
        Some(&(257 * 257 - 1))
    );
    limits.vertices = 66_000;
    assert!(matches!(
        QuantizedMesh::decode(&wide, &limits),
        Err(Error::TooLarge { unit: "vertices", .. })
    ));
}

#[test]
fn both_tilings_and_both_row_orders_make_a_seamless_scene() {
    for (tiling, keys, from_south) in [
        (Tiling::Geographic, "", true),
        (Tiling::WebMercator, r#""projection":"EPSG:3857","scheme":"slippyMap","#, false),
    ] {
        let server = Server::new(move |request| {
            if request.path.starts_with("/a/tiles.json") {
                return reply(404, "", b"");
            }
            if request.path.starts_with("/a/layer.json") {
                let json = r#""format":"quantized-mesh-1.0","version":"v7","minzoom":9,"maxzoom":15,"extensions":["octvertexnormals","bvh"]"#;
                return reply(
                    200,
                    "",
                    format!(
                        r#"{{{keys}{json},"tiles":["{{z}}/{{x}}/{{y}}.terrain?v={{version}}"]}}"#
                    )
                    .as_bytes(),
                );
            }
            let tile = request.tile();
            let tile =
                if from_south { TileId { y: (1 << tile.zoom) - 1 - tile.y, ..tile } } else { tile };
            let absent = Some(tile) == tiling.tile_at(LON, LAT, 15);
            if absent {
                reply(404, "", b"")
            } else {
                reply(200, "", &gzip(&encode_tile(tiling, tile, 3, &[])))
            }
        });
        let source =
            TerrainSource::open(&format!("{}/a?token=SECRET", server.url), &options()).unwrap();
        assert_eq!((source.info().tiling, source.info().datum), (tiling, Datum::Ellipsoid));
        let (height, zoom) = elevation(&source, LON, LAT).unwrap().unwrap();
        assert!(zoom == 14 && (height - 1500.0).abs() < 0.01);
        let request = server.requests().pop().unwrap();
        assert!(
            request.path.ends_with("?v=v7&token=SECRET")
                && request.headers.contains("mesh;extensions=octvertexnormals,")
        );

        let mut settings = settings();
        settings.max_screen_error = 200.0;
        let mut host = Host::new(source, None, settings).with_point(500.0);
        host.settle();
        for step in -3..=3 {
            let (lon, lat) = (LON + 1e-3 * f64::from(step), LAT - 7e-4 * f64::from(step));
            assert!(
                (host.scene.height_at(lon, lat).unwrap().height - slope(lon, lat)).abs() < 0.02
            );
        }
        assert!(crate::surface::assert_edges_match(&host) > 0);
    }
}

#[test]
fn tiles_that_availability_rules_out_are_never_requested() {
    let range = |zoom: u8| {
        let tile = Tiling::Geographic.tile_at(LON, LAT, zoom).unwrap();
        format!(
            r#"[{{"startX":{0},"endX":{0},"startY":{1},"endY":{1}}}]"#,
            tile.x,
            (1 << zoom) - 1 - tile.y
        )
    };
    let listed = format!(r#""available":[{}]"#, (0..=3).map(range).collect::<Vec<_>>().join(","));
    for (keys, expected) in
        [(listed, vec![3]), (r#""metadataAvailability":2"#.into(), vec![0, 2, 3])]
    {
        let server = Server::new(move |request| {
            if request.path == "/layer.json" {
                return reply(
                    200,
                    "",
                    format!(r#"{{{keys},"maxzoom":9,"tiles":["{{z}}/{{x}}/{{y}}.terrain"]}}"#)
                        .as_bytes(),
                );
            }
            let below = if request.tile().zoom == 0 {
                format!("{},{}", range(1), range(2))
            } else {
                range(3)
            };
            reply(
                200,
                "",
                &encode_tile(
                    Tiling::Geographic,
                    request.tile(),
                    2,
                    &[metadata(&format!(r#"{{"available":[{below}]}}"#))],
                ),
            )
        });
        let source =
            TerrainSource::open(&format!("{}/layer.json", server.url), &options()).unwrap();
        assert_eq!(elevation(&source, LON, LAT).unwrap().unwrap().1, 3);
        assert_eq!(
            server.requests()[1..].iter().map(|request| request.tile().zoom).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn a_tile_cut_anywhere_is_an_error() {
    for tile in [encode_tile(Tiling::WebMercator, here(10), 4, &[]), gzip(&rich_tile())] {
        assert!(
            (0..tile.len()).all(|length| QuantizedMesh::decode(
                &tile[..length],
                &Limits::default()
            )
            .is_err())
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_corrupt_tile_is_an_error_or_a_mesh_that_can_be_sampled(
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..5),
        cut in prop::option::weighted(0.2, any::<prop::sample::Index>()),
    ) {
        let mut bytes = rich_tile();
        changes.iter().for_each(|(index, byte)| *index.get_mut(&mut bytes) = *byte);
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        if let Ok(mesh) = QuantizedMesh::decode(&bytes, &Limits::default()) {
            let mut info = SourceInfo::new("corrupt", 10);
            info.meshes = true;
            let (source, _) = fake(info, move |_| Ok(Some(TerrainTile::Mesh(mesh.clone()))));
            prop_assert!(elevation(&source, LON, LAT).unwrap().is_none_or(|(height, _)| height.is_finite()));
        }
    }
}
