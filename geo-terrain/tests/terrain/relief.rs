//! Relief below the data's resolution.

use crate::fixtures::*;
use crate::geotiffs::saved;
use crate::host::*;
use crate::sheets::WGS84;
use geo_terrain::glam::{DVec2, Vec3};
use geo_terrain::*;
use std::collections::HashMap;
use std::sync::Arc;

/// A source with pixels of 3.9 m, whose heights are a function of metres east and north of [`LON`] and [`LAT`].
pub fn land(height: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> TerrainSource {
    const SIDE: usize = 64;
    let at =
        move |lon: f64, lat: f64| height((lon - LON) * 90_000.0, (lat - LAT) * 111_000.0) as f32;
    let load = move |tile| HeightRaster::new(SIDE, pixels(Tiling::WebMercator, tile, SIDE, &at));
    fake(world(), move |tile| Ok(Some(TerrainTile::Raster(load(tile)?)))).0
}

/// A plateau that rolls over, to the east, into a wall of 45°.
fn shoulder(east: f64, north: f64) -> f64 {
    let over = (east + 80.0 + 15.0 * (north / 70.0).sin()).clamp(0.0, 1500.0);
    2000.0 - if over < 90.0 { over * over / 180.0 } else { over - 45.0 }
}

const SIDE: usize = 240;

/// The scene, and its heights a metre apart around the middle.
fn surveyed(terrain: TerrainSource, relief: f32) -> (Host, Vec<f32>) {
    let mut settings = settings();
    (settings.relief, settings.max_screen_error, settings.triangle_budget) =
        (relief, 100.0, 2_000_000);
    let mut host = Host::new(terrain, None, settings).with_point(175.0);
    let grid = Grid { origin: DVec2::splat(-120.0), step: DVec2::ONE, columns: SIDE, rows: SIDE };
    let mut heights = vec![0.0; SIDE * SIDE];
    host.settle();
    host.scene.fill_ground_y(&host.frame, &grid, &mut heights, SIDE).unwrap();
    (host, heights)
}

fn gradients(heights: &[f32]) -> impl Iterator<Item = (usize, f32)> {
    let inner = (SIDE..heights.len() - SIDE).filter(|at| (1..SIDE - 1).contains(&(at % SIDE)));
    inner.map(|at| {
        (
            at,
            (heights[at + 1] - heights[at - 1]).hypot(heights[at + SIDE] - heights[at - SIDE])
                / 2.0,
        )
    })
}

#[test]
fn a_smooth_shoulder_gets_a_rim_and_ledges_within_their_limits_and_without_seams() {
    let ((_, data), (host, shaped)) =
        (surveyed(land(shoulder), 0.0), surveyed(land(shoulder), 1.0));
    let offsets: Vec<_> = shaped.iter().zip(&data).map(|(shaped, data)| shaped - data).collect();
    for (at, gradient) in gradients(&data) {
        let limit = if gradient < 15f32.to_radians().tan() { 1.0 } else { 15.0 };
        assert!(offsets[at].abs() <= limit, "{} m at a gradient of {gradient}", offsets[at]);
    }
    let mean = |value: fn(f32) -> f32| {
        offsets.iter().copied().map(value).sum::<f32>() / offsets.len() as f32
    };
    assert!(
        mean(|it| it).abs() < 0.6 && mean(f32::abs) > 1.5,
        "{} and {}",
        mean(|it| it),
        mean(f32::abs)
    );
    let sheer = |heights| gradients(heights).filter(|it| it.1 > 2.0).count();
    assert!(sheer(&data) == 0 && sheer(&shaped) > 1000, "{}", sheer(&shaped));
    // On most lines to the drop, ground that is nearly level ends at a cliff.
    let has_rim =
        |row: &&[f32]| row.windows(7).any(|it| it[0] - it[3] < 0.45 && it[3] - it[6] > 3.0);
    assert!(shaped.chunks(SIDE).filter(has_rim).count() > SIDE / 2);

    let mut edges = HashMap::new();
    let mut shared = 0;
    for mesh in host.scene.colliders() {
        for &position in mesh.surface_positions() {
            let at = mesh.placement(&host.frame).transform_point(Vec3::from(position));
            if let Some(other) =
                edges.insert([at.x, at.z].map(|it| (it * 10.0).round() as i32), at.y)
            {
                assert!((other - at.y).abs() < 0.002, "a step of {} m at {at}", other - at.y);
                shared += 1;
            }
        }
    }
    assert!(shared > 1000, "{shared}");

    let by_wire = |job: Job, done: Completion<_>| {
        let output = Job::from_bytes(&job.to_bytes()).unwrap().run().to_bytes();
        done.complete(JobOutput::from_bytes(&output).unwrap());
    };
    assert!(surveyed(land(shoulder).with_job_runner(Arc::new(by_wire)), 1.0).1 == shaped);
}

#[test]
fn measured_detail_is_left_alone_and_upsampled_data_is_not() {
    // Value noise, which is bilinear between points `cell` metres apart.
    let noise = |cell: f64, east: f64, north: f64| {
        let at = DVec2::new(east, north) / cell;
        let corner = |x: i64, y: i64| {
            dice((at.x.floor() as i64 + x, at.y.floor() as i64 + y, cell as u32)) - 0.5
        };
        let within = at - at.floor();
        let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * within.x;
        (row(0) + (row(1) - row(0)) * within.y) * 0.4 * cell
    };
    let change = |cells: &'static [f64]| {
        let ground = move |east: f64, north| {
            2000.0 - east.clamp(-900.0, 900.0)
                + cells.iter().map(|&cell| noise(cell, east, north)).sum::<f64>()
        };
        let [data, shaped] = [0.0, 1.0].map(|relief| surveyed(land(ground), relief).1);
        data.iter().zip(shaped).map(|(data, shaped)| (shaped - data).abs()).sum::<f32>()
            / data.len() as f32
    };
    let (upsampled, lidar) = (change(&[30.0]), change(&[30.0, 15.0, 7.0, 3.0]));
    assert!(upsampled > 1.5 && lidar < 0.15, "{upsampled} and {lidar}");
}

#[test]
fn relief_is_off_by_default_and_a_wrong_strength_is_refused() {
    assert_eq!(SceneSettings::default().relief, 0.0);
    for relief in [-0.1, 1.1, f32::NAN] {
        let mut settings = settings();
        settings.relief = relief;
        assert!(
            GeoScene::new(hill_source(), None, settings)
                .unwrap_err()
                .to_string()
                .contains("relief")
        );
    }
}

#[test]
fn curvature_finds_the_shoulder() {
    let mut rule = ScatterRule::new(0.01, 400.0);
    (rule.slopes, rule.curvatures) = (0.0..=90.0, 0.008..=1.0);
    let places =
        crate::scatter::places(crate::scatter::scattering(land(shoulder), rule).settle(), 300.0);
    assert!(
        places.len() > 300 && places.values().all(|at| (-105.0..35.0).contains(&at.x)),
        "{}",
        places.len()
    );
}

#[test]
fn relief_stops_short_of_a_void() {
    const CELLS: i32 = 160;
    const METRES: f64 = 4.0;
    let cell = |x: i32, y: i32| {
        let [east, north] = [x, -y].map(|it| f64::from(it) * METRES);
        let is_void = (east - 60.0).hypot(north) < 30.0 || north > 90.0;
        format!("{:.2} ", if is_void { -9999.0 } else { shoulder(east, north) })
    };
    let (cells, dx, dy) = (-CELLS / 2..CELLS / 2, METRES / 90_000.0, METRES / 111_000.0);
    let header = format!(
        "ncols {CELLS}\nnrows {CELLS}\nxllcorner {}\nyllcorner {}\ndx {dx}\ndy {dy}\nNODATA_value -9999\n",
        LON - f64::from(CELLS / 2) * dx,
        LAT - f64::from(CELLS / 2) * dy
    );
    let rows = cells.clone().map(|y| cells.clone().map(|x| cell(x, y)).collect::<String>() + "\n");
    let (folder, path) = saved("ragged.asc", header + &rows.collect::<String>());
    write(folder.path(), "ragged.prj", WGS84);
    let ragged = || open(path.as_ref()).unwrap();
    let ((_, data), (host, shaped)) = (surveyed(ragged(), 0.0), surveyed(ragged(), 1.0));
    assert_eq!(host.scene.last_fault(), None);
    let offsets: Vec<_> =
        shaped.iter().zip(&data).map(|(shaped, data)| (shaped - data).abs()).collect();
    let known = |heights: &[f32]| heights.iter().filter(|it| it.is_finite()).count();
    assert!(known(&data) < data.len() * 9 / 10 && known(&shaped) > known(&data) * 9 / 10);
    assert!(offsets.iter().any(|&it| it > 3.0) && !offsets.iter().any(|&it| it > 15.0));
}
