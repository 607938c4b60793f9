//! Raster formats, folders and bad data.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::*;
use image::ImageFormat;

#[test]
fn every_encoding_format_and_size_reads_from_a_bare_folder() {
    for (encoding, format, size) in [
        (Encoding::Terrarium, ImageFormat::Png, 256),
        (Encoding::Terrarium, ImageFormat::WebP, 512),
        (Encoding::TerrainRgb, ImageFormat::Png, 512),
        (Encoding::TerrainRgb, ImageFormat::WebP, 256),
    ] {
        let (folder, tile) = (tempfile::tempdir().unwrap(), here(14));
        let image = pixels(Tiling::WebMercator, tile, size, |lon, lat| {
            colour_of(hills(lon, lat), encoding)
        });
        write(
            folder.path(),
            &format!("{tile}.{}", format.extensions_str()[0]),
            encode(&image, format),
        );
        let source = open(folder.path()).unwrap();
        let (height, zoom) = elevation(&source, LON, LAT).unwrap().unwrap();
        assert!(zoom == 14 && (height - f64::from(hills(LON, LAT))).abs() < 0.1);
        assert_eq!(elevation(&source, 0.0, 0.0), Ok(None));
        let mut settings = settings();
        settings.max_screen_error = 100.0;
        let ground = Host::new(source, None, settings)
            .with_point(1.0)
            .settle()
            .scene
            .height_at(LON, LAT)
            .unwrap();
        assert!((ground.height - height).abs() < 0.4);
    }
}

#[test]
fn tilejson_gives_rows_zooms_and_credit() {
    let (folder, tile) = (tempfile::tempdir().unwrap(), here(9));
    write(folder.path(), &format!("data/9/{}/{}.png", tile.x, 511 - tile.y), level_png(700.0));
    let json = r#"{"tiles":["data/{z}/{x}/{y}.png"],"scheme":"tms","attribution":"<a href='x'>&copy; Someone</a>"}"#;
    write(folder.path(), "tiles.json", json);
    for place in ["", "tiles.json", "data/{z}/{x}/{-y}.png"] {
        assert_eq!(
            elevation(&open(&folder.path().join(place)).unwrap(), LON, LAT),
            Ok(Some((700.0, 9)))
        );
    }
    let info = open(folder.path()).unwrap().info().clone();
    assert_eq!(
        (&*info.credit, info.min_zoom, info.max_zoom, info.datum),
        ("© Someone", 9, 9, Datum::SeaLevel)
    );
    let mut options = options();
    options.datum = Some(Datum::Ellipsoid);
    assert_eq!(
        TerrainSource::open(folder.path().to_str().unwrap(), &options).unwrap().info().datum,
        Datum::Ellipsoid
    );
}

#[test]
fn a_bad_source_is_refused_with_its_name_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |place: &str| open(&folder.path().join(place)).unwrap_err().to_string();
    assert!(refusal("").contains("has no tiles") && refusal("nowhere").contains("nowhere"));
    assert!(
        refusal("nowhere/{z}/{x}/{y}.png").contains("nowhere")
            && refusal("{z}/{x}.png").contains("{y}")
    );
    for (json, cause) in [
        ("{", "EOF"),
        ("{}", "`tiles`"),
        (r#"{"tiles":["{z}/{x}/{y}"],"projection":"EPSG:27700"}"#, "EPSG:27700"),
        (r#"{"tiles":["{z}/{x}/{y}"],"minzoom":27,"maxzoom":30}"#, "27 to 24"),
        (r#"{"tiles":["{z}/{x}/{y}",{}]}"#, "`tiles`"),
    ] {
        write(folder.path(), "bad.json", json);
        assert!(
            refusal("bad.json").contains(cause) && refusal("bad.json").contains("bad.json"),
            "{}",
            refusal("bad.json")
        );
    }
}

#[test]
fn a_wrong_encoding_is_reported_and_not_drawn() {
    for (actual, declared) in
        [(Encoding::TerrainRgb, Encoding::Terrarium), (Encoding::Terrarium, Encoding::TerrainRgb)]
    {
        let (folder, mut options) = (tempfile::tempdir().unwrap(), options());
        write(
            folder.path(),
            &format!("{}.png", here(9)),
            png(&[colour_of(800.0, actual); SIZE * SIZE]),
        );
        options.encoding = Some(declared);
        let mut host =
            Host::of(TerrainSource::open(folder.path().to_str().unwrap(), &options).unwrap());
        host.settle_with(|host| assert!(host.tiles().is_empty()));
        assert!(
            matches!(host.scene.error(), Some(Error::WrongEncoding { found, what, .. }) if *found == actual && what.ends_with(".png"))
        );
    }
    assert!(
        HeightRaster::decode(&png(&[[30, 90, 20, 255]; SIZE * SIZE]), None, &Limits::default())
            .is_err()
    );
}

#[test]
fn spikes_voids_and_black_tiles_never_reach_the_surface() {
    let (folder, good) = (tempfile::tempdir().unwrap(), colour_of(500.0, Encoding::Terrarium));
    let mut flawed = [good; 32 * 32];
    (flawed[0], flawed[70], flawed[140]) = (
        colour_of(3000.0, Encoding::Terrarium),
        colour_of(-900.0, Encoding::Terrarium),
        [0, 7, 7, 255],
    );
    (flawed[200], flawed[263]) = ([140, 0, 0, 0], [255; 4]);
    flawed[600..].fill([0, 0, 0, 255]);
    write(folder.path(), &format!("{}.png", here(14)), png(&[good; 32 * 32]));
    write(folder.path(), &format!("{}.png", here(15)), png(&[[0, 0, 0, 255]; 32 * 32]));
    write(folder.path(), &format!("{}.png", here(16)), png(&flawed));
    let mut host = Host::of(open(folder.path()).unwrap()).with_point(300.0);
    host.settle();
    assert!(host.scene.colliders().any(|mesh| mesh.source_zoom() == 16));
    for tile in host.scene.tiles() {
        for &position in tile.mesh.surface_positions() {
            let place = host
                .frame
                .to_geodetic(tile.mesh.placement(&host.frame).transform_point(position.into()));
            assert!(
                (place.height - host.scene.datum_height(place.lon, place.lat) - 500.0).abs() < 0.01
            );
        }
    }
    for (u, v) in (0..32 * 32).map(|i| (f64::from(i % 32) / 32.0, f64::from(i / 32) / 32.0)) {
        let (lon, lat) = Tiling::WebMercator.lon_lat(here(16), u + 0.01, v + 0.01);
        assert!(host.scene.height_at(lon, lat).is_some());
    }
}

#[test]
fn cliffs_ridges_seabeds_and_depressions_are_left_alone() {
    let shapes: [fn(usize, usize) -> f32; 4] = [
        |x, y| if x + y > 14 { 2200.0 } else { 900.0 },
        |x, y| if x == y { 1300.0 } else { 900.0 },
        |x, _| -10_900.0 + x as f32,
        |_, _| -430.0,
    ];
    for shape in shapes {
        let folder = tempfile::tempdir().unwrap();
        let image: Vec<_> = (0..SIZE * SIZE)
            .map(|i| colour_of(shape(i % SIZE, i / SIZE), Encoding::Terrarium))
            .collect();
        write(folder.path(), &format!("{}.png", here(18)), png(&image));
        let service = ElevationService::new(open(folder.path()).unwrap()).unwrap();
        for (i, (lon, lat)) in pixels(Tiling::WebMercator, here(18), SIZE, |lon, lat| (lon, lat))
            .into_iter()
            .enumerate()
        {
            let found = service.request(lon, lat).wait().unwrap().unwrap().height;
            assert!((found - f64::from(shape(i % SIZE, i / SIZE))).abs() < 0.01);
        }
    }
}

#[test]
fn images_past_the_limits_or_cut_off_are_refused() {
    let (mut limits, tile) = (Limits::default(), hill_png(here(12)));
    assert!(HeightRaster::decode(&gzip(&tile), None, &limits).is_ok());
    assert!(
        (0..tile.len() - 24)
            .all(|length| HeightRaster::decode(&tile[..length], None, &limits).is_err())
    );
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_fn(64, 64, |x, y| [(x * y) as u8; 3].into())
        .write_to(&mut jpeg, ImageFormat::Jpeg)
        .unwrap();
    let jpeg = jpeg.into_inner();
    assert!(
        ImageTile::decode(&jpeg, &limits).is_ok()
            && ImageTile::decode(&jpeg[..jpeg.len() - 99], &limits).is_err()
    );
    assert!(HeightRaster::decode(&jpeg, None, &limits).is_err());

    (limits.pixels, limits.bytes) = (SIZE - 1, 100_000);
    assert!(matches!(ImageTile::decode(&tile, &limits), Err(Error::TooLarge { limit: 15, .. })));
    assert!(matches!(
        ImageTile::decode(&gzip(&vec![0; 5_000_000]), &limits),
        Err(Error::TooLarge { limit: 100_000, .. })
    ));
}

#[test]
fn rasters_with_a_border_make_the_same_ground_from_fewer_tiles() {
    let mut info = world();
    info.bordered = true;
    let (bordered, few) = fake(info, |tile| {
        let centre = |index: usize| (index as f64 - 0.5) / SIZE as f64;
        let places = (0..(SIZE + 2).pow(2)).map(|i| [i % (SIZE + 2), i / (SIZE + 2)].map(centre));
        let heights = places
            .map(|[u, v]| Tiling::WebMercator.lon_lat(tile, u, v))
            .map(|(lon, lat)| hills(lon, lat));
        Ok(Some(TerrainTile::Raster(HeightRaster::with_border(SIZE, heights.collect())?)))
    });
    let (plain, many) = fake(world(), raster);
    // At coarse zooms these hills look like spikes, which only the plain rasters lose.
    let ground = |source| {
        let mut tiles = Host::of(source).with_point(100.0).settle().geometry();
        tiles.retain(|(tile, _)| tile.zoom == 19);
        tiles
    };
    let (first, second) = (ground(bordered), ground(plain));
    assert!(first.len() > 20 && first == second);
    let [few, many] = [few, many].map(|asked| asked.lock().unwrap().len());
    assert!(3 * few < 2 * many, "{few} and {many}");
}
