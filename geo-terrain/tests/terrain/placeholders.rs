//! Values and tiles that stand for no data, and the real ground that looks like them.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::*;
use std::collections::HashMap;

/// At zoom 14, a pixel of these tiles is 30 m wide.
const SIDE: usize = 64;
const ZOOM: u8 = 14;

/// Heights by column and row, counted from the corner of `here(ZOOM)` in its pixels.
type Shape<'a> = &'a dyn Fn(f32, f32) -> f32;

fn sample(tile: TileId, shape: Shape) -> Vec<f32> {
    let (origin, scale) = (here(ZOOM), 2f64.powi(i32::from(ZOOM) - i32::from(tile.zoom)));
    let at = |tile: u32, origin: u32, pixel: usize| {
        let centre = f64::from(tile) * SIDE as f64 + pixel as f64 + 0.5;
        (centre * scale - f64::from(origin) * SIDE as f64 - 0.5) as f32
    };
    let height = |i| shape(at(tile.x, origin.x, i % SIDE), at(tile.y, origin.y, i / SIDE));
    (0..SIDE * SIDE).map(height).collect()
}

fn source(tiles: &[(TileId, Shape)]) -> TerrainSource {
    let tiles: HashMap<_, _> =
        tiles.iter().map(|&(tile, shape)| (tile, sample(tile, shape))).collect();
    let load = move |tile| {
        let raster = tiles.get(&tile).map(|heights| HeightRaster::new(SIDE, heights.clone()));
        Ok(raster.transpose()?.map(TerrainTile::Raster))
    };
    fake(SourceInfo::new("shapes", ZOOM), load).0
}

fn centre(x: usize, y: usize) -> (f64, f64) {
    let [u, v] = [x, y].map(|pixel| (pixel as f64 + 0.5) / SIDE as f64);
    Tiling::WebMercator.lon_lat(here(ZOOM), u, v)
}

/// Every pixel of `here(ZOOM)` has the expected height, or no data where that is NaN.
#[track_caller]
fn assert_heights(source: &TerrainSource, expected: Shape) {
    let service = ElevationService::new(source.clone()).unwrap();
    let places = (0..SIDE * SIDE).map(|i| (i % SIDE, i / SIDE));
    let answers: Vec<_> =
        places.map(|(x, y)| (x, y, service.request(centre(x, y).0, centre(x, y).1))).collect();
    for (x, y, answer) in answers {
        let found = answer.wait().unwrap().map_or(f32::NAN, |found| found.height as f32);
        let expected = expected(x as f32, y as f32);
        assert!(
            (found - expected).abs() < 0.05 || found.is_nan() && expected.is_nan(),
            "{found} at {x}, {y}, not {expected}"
        );
    }
}

fn upland(x: f32, y: f32) -> f32 {
    1100.0 + 2.0 * x - y
}

fn lowland(x: f32, y: f32) -> f32 {
    12.0 + 0.05 * x + 0.02 * y
}

#[test]
fn a_border_of_placeholders_takes_the_ground_beside_it() {
    let borders: [fn(f32, f32) -> bool; 5] = [
        |x, _| x == 63.0,
        |x, _| x < 2.0,
        |x, y| x == 63.0 || y == 63.0,
        |x, y| x.min(y) == 0.0 || x.max(y) == 63.0,
        |_, y| y < 2.0,
    ];
    for border in borders {
        for (ground, filler) in [
            (upland as fn(f32, f32) -> f32, 0.0),
            (lowland, 0.0),
            (|x, _| -3000.0 - x, 0.0),
            (upland, -9999.0),
        ] {
            let stored = |x, y| if border(x, y) { filler } else { ground(x, y) };
            assert_heights(&source(&[(here(ZOOM), &stored)]), &ground);
        }
    }
    // A wider strip may be where the data ends, so it takes ground beyond it.
    let north = TileId { y: here(ZOOM).y - 1, ..here(ZOOM) };
    for filler in [0.0, -9999.0] {
        let wide = |x, y| if y < 4.0 { filler } else { upland(x, y) };
        assert_heights(&source(&[(here(ZOOM), &wide), (north, &upland)]), &upland);
        let ended = |x, y| if y < 4.0 { f32::NAN } else { upland(x, y) };
        assert_heights(&source(&[(here(ZOOM), &wide)]), &ended);
    }
    let part = |x, y| if x == 0.0 && (20.0..40.0).contains(&y) { 0.0 } else { upland(x, y) };
    assert_heights(&source(&[(here(ZOOM), &part)]), &upland);
}

#[test]
fn a_scene_has_no_trench_along_a_zero_border() {
    let east = TileId { x: here(ZOOM).x + 1, ..here(ZOOM) };
    let stored = |x, _| if x == 63.0 { 0.0 } else { 150.0 };
    let mut host = Host::of(source(&[(here(ZOOM), &stored), (east, &stored)]));
    let (lon, lat) = centre(63, 30);
    host.look(Geodetic::new(lon, lat, 400.0), glam::Vec3::NEG_Y);
    let height = host.with_point(50.0).settle().scene.height_at(lon, lat).unwrap().height;
    assert!((height - 150.0).abs() < 0.05, "{height}");
}

#[test]
fn an_area_of_placeholders_is_no_data_whatever_its_size() {
    let areas: [fn(f32, f32) -> bool; 3] =
        [|x, _| x < 25.0, |x, y| x + y > 50.0, |x, y| (x - 30.0).hypot(y - 30.0) < 12.0];
    for area in areas {
        for filler in [-9999.0, -9999.9, -10_000.0, -999.0, 0.0, -5000.0, 8000.0] {
            let stored = |x, y| if area(x, y) { filler } else { upland(x, y) };
            let expected = |x, y| if area(x, y) { f32::NAN } else { upland(x, y) };
            assert_heights(&source(&[(here(ZOOM), &stored)]), &expected);
        }
    }
    assert_heights(&source(&[(here(ZOOM), &|_, _| -9999.0)]), &|_, _| f32::NAN);
    for filler in [-9999.0, 0.0] {
        let clump = |x: f32, y: f32| if (x - 9.5).hypot(y - 9.5) < 2.0 { filler } else { 300.0 };
        assert_heights(&source(&[(here(ZOOM), &clump)]), &|_, _| 300.0);
    }
}

#[test]
fn pixels_that_were_blended_with_a_placeholder_go_with_it() {
    for (filler, width) in [(-9999.0, 4.0), (0.0, 2.0)] {
        let stored =
            |x: f32, y| filler + (upland(x, y) - filler) * ((x - 20.0) / width).clamp(0.0, 1.0);
        let service = ElevationService::new(source(&[(here(ZOOM), &stored)])).unwrap();
        for x in 0..SIDE {
            match service.request(centre(x, 9).0, centre(x, 9).1).wait().unwrap() {
                Some(found) => assert!((found.height as f32 - upland(x as f32, 9.0)).abs() < 0.05),
                None => assert!(x < 26),
            }
        }
    }
}

/// Every pixel of `here(ZOOM)` that is more than `margin` inland has its ground, none at sea has any height, and those
/// between have nothing or their ground to within `error`.
#[track_caller]
fn assert_ground_or_nothing(stored: Shape, ground: Shape, inland: Shape, margin: f32, error: f32) {
    let service = ElevationService::new(source(&[(here(ZOOM), stored)])).unwrap();
    for (x, y) in (0..SIDE * SIDE).step_by(3).map(|i| (i % SIDE, i / SIDE)) {
        let found = service.request(centre(x, y).0, centre(x, y).1).wait().unwrap();
        let (ground, inland) = (ground(x as f32, y as f32), inland(x as f32, y as f32));
        let within = if inland > margin { 0.05 } else { error };
        let is_right = match &found {
            Some(found) => inland > -1.0 && (found.height as f32 - ground).abs() < within,
            None => inland <= margin,
        };
        assert!(is_right, "{found:?} at {x}, {y}, {inland} pixels inland, not {ground}");
    }
}

#[test]
fn a_lowland_that_is_cut_off_straight_has_no_data_beyond() {
    let ground = |x: f32, y: f32| 60.0 + 8.0 * (x / 9.0).sin() * (y / 7.0).cos();
    let edges: [fn(f32, f32) -> f32; 4] = [
        |x, _| x - 24.7,
        |x, y| x - 20.0 - 0.17 * y,
        |x, y| (x + y - 55.3) * 0.7,
        |x, y| (x - 7.6).min(y - 30.2),
    ];
    for inland in edges {
        for (filler, ramp) in [(0.0, 0.01), (0.0, 1.0), (0.0, 3.0), (-99.0, 0.01)] {
            let share = |x, y| (inland(x, y) / ramp).clamp(0.0, 1.0);
            let stored = |x, y| filler + (ground(x, y) - filler) * share(x, y);
            assert_ground_or_nothing(&stored, &ground, &inland, ramp + 2.0, 15.0);
        }
    }
}

#[test]
fn the_ringing_of_cubic_resampling_goes_with_its_placeholder() {
    // What Keys' cubic kernel makes of a step from 0 to 1 between samples at 0 and 1.
    let cubic_step = |at: f32| match (at.floor() as i32, at - at.floor()) {
        (..=-2, _) => 0.0,
        (-1, t) => (t * t * t - t * t) / 2.0,
        (0, t) => (t + 3.0 * t * t - 2.0 * t * t * t) / 2.0,
        (1, t) => 1.0 + t * (1.0 - t) * (1.0 - t) / 2.0,
        _ => 1.0,
    };
    for filler in [-9999.0, -32_768.0, 0.0] {
        for (enlarged, lean) in [(1.3, 0.1), (4.0, 0.1), (4.0, 0.0)] {
            let inland = |x: f32, y: f32| x - 20.1 - lean * y;
            let share = |x, y| cubic_step(inland(x, y) / enlarged);
            let stored = |x, y| filler + (upland(x, y) - filler) * share(x, y);
            assert_ground_or_nothing(&stored, &upland, &inland, 2.0 * enlarged + 3.0, 50.0);
        }
    }
}

#[test]
fn zeros_that_the_coarser_level_contradicts_are_no_data() {
    let zero: Shape = &|_, _| 0.0;
    for height in [1100.0, 60.0, -1782.0] {
        let tiles = [(here(14), zero), (here(13), zero), (here(12), &|_, _| height)];
        assert_heights(&source(&tiles), &|_, _| height);
        let (lon, lat) = centre(30, 30);
        let mut host = Host::of(source(&tiles));
        host.look(Geodetic::new(lon, lat, 2000.0), glam::Vec3::NEG_Y);
        let ground = host.with_point(1.0).settle().scene.height_at(lon, lat).unwrap();
        assert!(ground.zoom == 12 && (ground.height as f32 - height).abs() < 0.05, "{ground:?}");
    }
    let patched = |x, _| if x < 25.0 { 0.0 } else { 150.0 };
    assert_heights(&source(&[(here(14), &patched), (here(13), &|_, _| 150.0)]), &|_, _| 150.0);
}

#[test]
fn zeros_around_a_highland_are_no_data_at_every_level() {
    // The coarsest levels have pixels too wide to tell the edge from a coast.
    for edge in [25.0, 80.0] {
        let stored = |x, y| if x < edge { 0.0 } else { upland(x, y).clamp(900.0, 1400.0) };
        let tiles: Vec<_> = (6..=ZOOM).map(|zoom| (here(zoom), &stored as Shape)).collect();
        let (source, (lon, lat)) = (source(&tiles), centre(3, 30));
        assert_eq!(elevation(&source, lon, lat), Ok(None));
    }
}

#[test]
fn a_pyramid_that_averaged_its_placeholders_gives_the_ground_or_nothing() {
    let ground = |x: f32, y: f32| 1500.0 + 40.0 * (x / 9.0).sin() * (y / 7.0).cos();
    for (filler, lean) in [(-9999.0, 0.0), (-9999.0, 0.3), (-32_768.0, 0.3), (0.0, 0.0), (0.0, 0.3)]
    {
        let inland = |x: f32, y: f32| x - 27.2 + lean * (y - 32.0);
        let level = |zoom: u8| {
            let pixel = f32::from(1u16 << (ZOOM - zoom));
            move |x, y| {
                filler + (ground(x, y) - filler) * (inland(x, y) / pixel + 0.5).clamp(0.0, 1.0)
            }
        };
        let levels: Vec<_> = (4..=ZOOM).map(|zoom| (here(zoom), level(zoom))).collect();
        let tiles: Vec<_> = levels.iter().map(|(tile, shape)| (*tile, shape as Shape)).collect();
        let mut host = Host::of(source(&tiles));
        let (lon, lat) = centre(20, 32);
        host.look(Geodetic::new(lon, lat, 2000.0), glam::Vec3::NEG_Y);
        let mut host = host.with_point(400.0);
        host.settle();
        let drawn = |x| host.scene.height_at(centre(x, 32).0, lat).map(|ground| ground.height);
        assert!((10..26).all(|x| drawn(x).is_none()), "beside {filler}, leaning {lean}");
        assert!((drawn(32).unwrap() as f32 - ground(32.0, 32.0)).abs() < 1.0);

        let service = ElevationService::new(source(&tiles)).unwrap();
        for (x, y) in (0..SIDE * SIDE).step_by(3).map(|i| (i % SIDE, i / SIDE)) {
            let found = service.request(centre(x, y).0, centre(x, y).1).wait().unwrap();
            let [x, y] = [x, y].map(|pixel| pixel as f32);
            // The last pixel of a ramp may hold too little of the placeholder to be told from a slope.
            let within = if inland(x, y) > 4.0 { 0.05 } else { 100.0 };
            assert!(
                found
                    .as_ref()
                    .map_or(inland(x, y) <= 4.0, |found| (found.height as f32 - ground(x, y))
                        .abs()
                        < within),
                "{found:?} at {x}, {y} beside {filler}, leaning {lean}"
            );
        }
    }
}

#[test]
fn seas_coasts_lakes_and_trenches_stay() {
    let shapes: [fn(f32, f32) -> f32; 12] = [
        |_, _| 0.0,
        |x, _| (3.0 * (62.0 - x)).max(0.0),
        |x, y| if x + 4.0 * (y / 5.0).sin() < 30.0 { 0.0 } else { 210.0 + 0.3 * y },
        |x, _| if x < 30.0 { 0.0 } else { 120.0 },
        |x, y| ((x - 30.0).abs() * 45.0 - 200.0 + 3.0 * y).clamp(0.0, 1400.0),
        |x, y| (900.0 - 50.0 * (x - 30.0).hypot(y - 30.0)).max(0.0),
        |x, y| (8.0 * (x - 30.0).hypot(y - 30.0) - 90.0).max(0.0),
        |x, y| if (x - 30.0).hypot(y - 30.0) < 20.0 { 1883.0 } else { 2300.0 + 0.1 * x },
        |x, _| -10_029.0 + x,
        |x, _| (x / 8.0).floor() - 103.0,
        |x, y| if x + 2.0 * (y / 9.0).sin() < 20.0 { 0.0 } else { 70.0 + 0.1 * y },
        |x, y| (x - 30.0) * 2.0 + y,
    ];
    for shape in shapes {
        assert_heights(&source(&[(here(ZOOM), &shape)]), &shape);
        let tiles: Vec<_> = (9..=ZOOM).map(|zoom| (here(zoom), &shape as Shape)).collect();
        let service = ElevationService::new(source(&tiles)).unwrap();
        for (x, y) in [(5, 5), (30, 30), (60, 50)] {
            let found = service.request(centre(x, y).0, centre(x, y).1).wait().unwrap().unwrap();
            let expected = f64::from(shape(x as f32, y as f32));
            assert!(found.zoom == ZOOM && (found.height - expected).abs() < 0.05, "{found:?}");
        }
    }
    // A straight coast just inside the tile's edge, with the sea going on in the next tile.
    let east = TileId { x: here(ZOOM).x + 1, ..here(ZOOM) };
    let quay = |x, _| if x >= 62.0 { 0.0 } else { 30.0 };
    assert_heights(&source(&[(here(ZOOM), &quay), (east, &quay)]), &quay);
    // A sea whose shallow floor only the coarser level has.
    assert_heights(&source(&[(here(14), &|_, _| 0.0), (here(13), &|_, _| -30.0)]), &|_, _| 0.0);
}

#[test]
fn placeholders_in_files_are_no_data_in_both_encodings() {
    for encoding in [Encoding::Terrarium, Encoding::TerrainRgb] {
        let markers = [-9999.0, 9999.0, 32767.0].map(|height| colour_of(height, encoding));
        for filler in markers.into_iter().chain([[255; 4]]) {
            let mut image = vec![filler; SIDE * SIDE];
            let decode = |image: &[_]| HeightRaster::decode(&png(image), None, &Limits::default());
            assert!(decode(&image).unwrap().heights().iter().all(|height| height.is_nan()));
            image[..10 * SIDE].fill(colour_of(700.0, encoding));
            let raster = decode(&image).unwrap();
            let (land, rest) = raster.heights().split_at(10 * SIDE);
            assert!(land.iter().all(|&h| h == 700.0) && rest.iter().all(|h| h.is_nan()));
        }
    }
}

#[test]
fn a_blank_tile_of_any_size_is_absent() {
    let mut oblong = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(3, 1).write_to(&mut oblong, image::ImageFormat::Png).unwrap();
    let marker = colour_of(-9999.0, Encoding::Terrarium);
    for blank in [png(&[[0; 4]]), png(&[[0, 0, 0, 255]; 100]), png(&[marker]), oblong.into_inner()]
    {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), &format!("{}.png", here(12)), &blank);
        write(folder.path(), &format!("{}.png", here(11)), level_png(640.0));
        let service = ElevationService::new(open(folder.path()).unwrap()).unwrap();
        let found = service.request(LON, LAT).wait().unwrap().unwrap();
        assert_eq!((found.height, found.zoom, found.fault), (640.0, 11, None));
    }
}

#[test]
fn blank_imagery_has_no_say_in_the_size_of_the_rest() {
    let load = |tile: TileId| match tile.zoom {
        0 => ImageTile::new(1, vec![0; 4]).map(Some),
        1 => ImageTile::new(1, vec![0, 0, 99, 255]).map(Some),
        _ => {
            ImageTile::new(64, [[200, 0, 0, 255], [201, 0, 0, 255]].concat().repeat(2048)).map(Some)
        }
    };
    let info = SourceInfo::new("pictures", 5);
    let imagery = ImagerySource::new(Fake { info, asked: Asked::default(), load }).unwrap();
    let mut host = Host::new(hill_source(), Some(imagery), settings());
    host.look(Geodetic::new(LON, LAT, 3e7), glam::Vec3::NEG_Y).settle();
    host.look(Geodetic::new(LON, LAT, 3e5), glam::Vec3::NEG_Y).settle();
    assert_eq!(host.scene.last_fault(), None);
    let finest = host.scene.tiles().max_by_key(|tile| tile.mesh.tile().zoom).unwrap();
    assert!(finest.color.mips().next().unwrap()[0] >= 200);
}
