//! Seas, lakes, climates and what imagery says of the ground.

use crate::fixtures::*;
use crate::host::*;
use crate::relief::land;
use geo_terrain::glam::{Vec3, vec3};
use geo_terrain::*;

fn flooded(terrain: TerrainSource, [lon, lat]: [f64; 2]) -> Host {
    let mut settings = settings();
    (settings.water, settings.max_screen_error) = (true, 30.0);
    settings.scatter = vec![ScatterRule::new(0.001, 700.0)];
    let mut host = Host::new(terrain, None, settings);
    host.look(Geodetic::new(lon, lat, 2000.0), Vec3::NEG_Y);
    let mut host = host.with_point(600.0);
    host.settle();
    host
}

/// The surface's height and the water's depth, so many metres east of the frame's origin.
fn probe(host: &Host, east: f32) -> (f64, f32) {
    let Geodetic { lon, lat, .. } = host.frame.to_geodetic(vec3(east, 0.0, 0.0));
    (host.scene.height_at(lon, lat).unwrap().height, host.scene.water_depth_at(lon, lat).unwrap())
}

#[test]
fn the_sea_is_level_over_its_floor_and_nothing_grows_in_it() {
    let beach = || land(|east, _| (-0.02 * east).clamp(-50.0, 50.0));
    let host = flooded(beach(), [LON, LAT]);
    for (east, height, depth) in [(-200.0, 4.0, 0.0), (25.0, 0.0, 0.5), (400.0, 0.0, 8.0)] {
        let found = probe(&host, east);
        assert!(
            (found.0 - height).abs() < 0.11 && (found.1 - depth).abs() <= 0.04 * depth + 0.02,
            "{found:?} at {east}"
        );
    }
    let places = crate::scatter::places(&host, 500.0);
    assert!(places.len() > 200 && places.values().all(|at| at.x < -10.0));
    let wet = host
        .scene
        .tiles()
        .find(|tile| tile.mesh.has_water() && tile.mesh.tile().zoom > 16)
        .unwrap();
    assert!(
        wet.normals.mips().next().unwrap().chunks(4).any(|texel| (129..255).contains(&texel[3]))
    );

    let mut dry = Host::of(beach()).with_point(600.0);
    assert!(
        (probe(dry.settle(), 400.0).0 + 8.0).abs() < 0.2 && probe(&dry, 400.0).1 == 0.0,
        "water is off by default"
    );
}

#[test]
fn a_sea_without_a_floor_gets_one() {
    let host = flooded(land(|east, _| (-0.1 * east).clamp(0.0, 50.0)), [LON, LAT]);
    let [land, shallow, deep] = [-20.0, 10.0, 300.0].map(|east| probe(&host, east).1);
    assert!(
        land == 0.0 && (0.5..4.0).contains(&shallow) && deep > 6.0,
        "{land}, {shallow}, {deep}"
    );
}

#[test]
fn a_level_floor_is_a_lake_only_within_banks() {
    let depth = |shape: fn(f64) -> f64, east| {
        probe(
            &flooded(land(move |east, north| 1000.0 + shape(east.hypot(north))), [LON, LAT]),
            east,
        )
        .1
    };
    let crater: fn(f64) -> f64 = |radius| (0.3 * (radius - 400.0)).clamp(0.0, 200.0);
    assert!(depth(crater, 0.0) > 6.0 && depth(crater, 390.0) > 0.5 && depth(crater, 415.0) == 0.0);
    assert_eq!(depth(|radius| -(0.3 * (radius - 400.0)).clamp(0.0, 200.0), 0.0), 0.0, "a mesa");
    assert_eq!(
        depth(|radius| (radius / 400.0).floor().min(20.0), 0.0),
        0.0,
        "a plain of whole metres"
    );
    assert_eq!(depth(|_| 0.0, 0.0), 0.0, "a level world");
}

#[test]
fn death_valley_stays_dry() {
    let basin = |[lon, lat]: [f64; 2]| {
        let height = move |x: f64, y: f64| {
            (-86.0 + 20_000.0 * ((x - lon).hypot(y - lat) - 0.02).clamp(0.0, 0.05)) as f32
        };
        let load =
            move |tile| HeightRaster::new(SIZE, pixels(Tiling::WebMercator, tile, SIZE, height));
        probe(
            &flooded(
                fake(world(), move |tile| Ok(Some(TerrainTile::Raster(load(tile)?)))).0,
                [lon, lat],
            ),
            0.0,
        )
    };
    let (badwater, bay) = (basin([-116.8, 36.25]), basin([-122.0, 36.8]));
    assert!((badwater.0 + 86.0).abs() < 0.1 && badwater.1 == 0.0, "{badwater:?}");
    assert!(bay.0.abs() < 0.1 && bay.1 > 60.0, "{bay:?}");
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn crater_lake_is_water() {
    let folder = std::path::Path::new(&std::env::var("FOXRAIN_TEST_DATA").unwrap())
        .join("quantized-mesh/crater-lake");
    let host = flooded(open(&folder).unwrap(), [-122.10, 42.94]);
    let (height, depth) = probe(&host, 0.0);
    assert!((height - 1883.1).abs() < 0.3 && depth > 5.0, "{height} and {depth}");
    assert_eq!(probe(&host, 7000.0).1, 0.0);
}

#[test]
fn the_generated_mountains_and_coast_have_a_drop_to_water() {
    for (name, highest) in [("generated-mountains", 2750.0), ("generated-coast", 150.0)] {
        let source = TerrainSource::open(name, &options()).unwrap();
        let (level, service) =
            (f64::from(source.info().water_level.unwrap()), ElevationService::new(source).unwrap());
        let height = |ahead: f64| {
            service
                .request(LON + ahead / 127_000.0, LAT + ahead / 157_000.0)
                .wait()
                .unwrap()
                .unwrap()
                .height
        };
        assert!(
            height(0.0) > level + 100.0 && height(700.0) < level,
            "{name}: {} and {}",
            height(0.0),
            height(700.0)
        );
        assert!((2..12).any(|step| height(-1000.0 * f64::from(step)) > highest), "{name}");
    }
}

#[test]
fn a_climate_follows_the_place_and_the_height() {
    let places = [
        (LON, LAT, 2170.0, Landscape::Desert),
        (-116.8, 36.25, -86.0, Landscape::Desert),
        (-122.1, 42.94, 2100.0, Landscape::Forest),
        (-100.0, 42.0, 800.0, Landscape::Grassland),
        (7.75, 46.02, 1600.0, Landscape::Forest),
        (7.75, 46.02, 2600.0, Landscape::Alpine),
        (7.75, 46.02, 3500.0, Landscape::Snow),
        (0.0, -75.0, 0.0, Landscape::Snow),
    ];
    for (lon, lat, height, landscape) in places {
        assert_eq!(Climate::at(lon, lat).landscape(height), landscape, "{lon}, {lat}");
        assert!(
            [-400.0, 8800.0]
                .iter()
                .all(|&height| Climate::only(landscape).landscape(height) == landscape)
        );
    }
    let colour = |climate: Climate| {
        let mut settings = settings();
        settings.palette = Some(climate.palette());
        let mut host = Host::new(land(|_, _| 1500.0), None, settings);
        let texel = host.settle().scene.tiles().next().unwrap().color.mips().last().unwrap();
        Swatch::new([texel[0], texel[1], texel[2]])
    };
    let [desert, forest, snow] =
        [Landscape::Desert, Landscape::Forest, Landscape::Snow].map(|it| colour(Climate::only(it)));
    assert!(
        desert.greenness < 0.05 && forest.greenness > 0.2 && snow.lightness > 0.85,
        "{desert:?} {forest:?} {snow:?}"
    );
}
