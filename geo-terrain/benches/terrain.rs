//! Meshing beside the martini_rtin crate, the cost of an update, and the queries.
//!
//! With `FOXRAIN_TEST_DATA` set, real tiles are meshed too.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use geo_terrain::glam::{DVec2, IVec2, Vec3};
use geo_terrain::*;
use std::hint::black_box;
use std::time::Duration;

const SIDE: usize = 257;
const PLACE: Geodetic = Geodetic::new(-112.1071, 36.0608, 2170.0);

fn canyon() -> TerrainSource {
    TerrainSource::open("generated", &SourceOptions::default()).unwrap()
}

/// Tiles as 257² heights, each with the error to ask the peer for.
fn tiles() -> Vec<(String, Vec<f32>, f32)> {
    let service = ElevationService::new(canyon()).unwrap();
    let tile = Tiling::WebMercator.tile_at(PLACE.lon, PLACE.lat, 14).unwrap();
    let request = |i: usize| {
        let (lon, lat) =
            Tiling::WebMercator.lon_lat(tile, (i % SIDE) as f64 / 256.0, (i / SIDE) as f64 / 256.0);
        service.request(lon, lat)
    };
    let pending: Vec<_> = (0..SIDE * SIDE).map(request).collect();
    let heights =
        pending.into_iter().map(|answer| answer.wait().unwrap().unwrap().height as f32).collect();
    let mut tiles = vec![("generated z14".to_owned(), heights, 4.0)];
    if let Ok(data) = std::env::var("FOXRAIN_TEST_DATA") {
        for (name, file, error) in [
            ("aws z11", "aws-terrarium/11/386/803.png", 30.0),
            ("srtm z15", "mather-point/terrain/15/6179/12860.png", 0.5),
        ] {
            let raster = HeightRaster::decode(
                &std::fs::read(format!("{data}/{file}")).unwrap(),
                None,
                &Limits::default(),
            )
            .unwrap();
            let heights = (0..SIDE * SIDE)
                .map(|i| raster.heights()[(i / SIDE).min(255) * 256 + (i % SIDE).min(255)]);
            tiles.push((name.into(), heights.collect(), error));
        }
    }
    tiles
}

/// The worst vertical distance from any sample to the triangle over it.
fn measured_error(heights: &[f32], triangles: impl Iterator<Item = [IVec2; 3]>) -> f32 {
    let (height, mut worst) =
        (|at: IVec2| f64::from(heights[at.y as usize * SIDE + at.x as usize]), 0.0f64);
    for [a, b, c] in triangles {
        let (low, high, area) =
            (a.min(b).min(c), a.max(b).max(c), f64::from((b - a).perp_dot(c - a)));
        for at in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y))) {
            let [u, v, w] = [(b, c), (c, a), (a, b)]
                .map(|(from, to)| f64::from((from - at).perp_dot(to - at)) / area);
            if u.min(v).min(w) >= 0.0 {
                worst =
                    worst.max((u * height(a) + v * height(b) + w * height(c) - height(at)).abs());
            }
        }
    }
    worst as f32
}

fn meshing(c: &mut Criterion) {
    let martini = martini_rtin::Martini::with_capacity(SIDE);
    for (name, heights, asked) in tiles() {
        let columns: Vec<Vec<f32>> =
            (0..SIDE).map(|x| (0..SIDE).map(|y| heights[y * SIDE + x]).collect()).collect();
        let (vertices, indices) = martini.create_tile(columns.clone()).get_mesh(asked);
        let corner = |index: usize| IVec2::new(vertices[index].x as i32, vertices[index].y as i32);
        let error = measured_error(
            &heights,
            indices.as_chunks().0.iter().map(|triangle| triangle.map(corner)),
        );
        let ours = Triangulation::new(&heights, error).unwrap();
        let corner = |index: u32| IVec2::from(ours.vertices()[index as usize].map(i32::from));
        let our_error =
            measured_error(&heights, ours.triangles().iter().map(|triangle| triangle.map(corner)));
        assert!(our_error <= error + 1e-3);
        println!(
            "{name}: martini_rtin, asked for {asked} m, leaves {error:.2} m with {} triangles; ours leaves {our_error:.2} m with {}",
            indices.len() / 3,
            ours.triangles().len()
        );
        let mut group = c.benchmark_group(format!("mesh/{name}"));
        group.bench_function("geo-terrain", |b| {
            b.iter(|| Triangulation::new(black_box(&heights), error))
        });
        group.bench_function("martini_rtin", |b| {
            b.iter_batched(
                || columns.clone(),
                |columns| martini.create_tile(columns).get_mesh(asked),
                criterion::BatchSize::LargeInput,
            )
        });
    }
}

fn scene(c: &mut Criterion) {
    let frame = GeoFrame::new(PLACE);
    let view = |turn: f32| {
        View::new(
            &frame,
            Vec3::Y * 5.0,
            Vec3::new(1.0, -0.2, turn - 1.0),
            Vec3::Y,
            1.0,
            [3840, 2160],
        )
    };
    let points =
        [0.0, 20.0, 40.0].map(|x| PointOfInterest::new(frame.to_geodetic(Vec3::X * x), 60.0));
    let mut settings = SceneSettings::default();
    (settings.max_screen_error, settings.triangle_budget, settings.memory_budget) =
        (1.3, 50_000_000, 6 << 30);
    let mut scene = GeoScene::new(canyon(), None, settings).unwrap();
    while !scene.is_idle() {
        scene.update(&view(0.0), &points);
        scene.proposal().map(|proposal| proposal.id).map(|id| scene.accept(id));
        std::thread::sleep(Duration::from_millis(2));
    }
    println!("{} tiles in the surface: {:?}", scene.tiles().count(), scene.stats());
    assert!(scene.stats().drawn >= 500);

    let mut step = 0.0f32;
    c.bench_function("update/500 tiles drawn", |b| {
        b.iter(|| {
            step += 0.1;
            scene.update(&view(0.01 * step.sin()), &points)
        })
    });

    let spread = |i: usize, ratio: f64| (i as f64 * ratio).fract() - 0.5;
    let scattered = |degrees: f64| {
        (0..4096).map(move |i| {
            (
                PLACE.lon + degrees * spread(i, 0.754_877_7),
                PLACE.lat + degrees * spread(i, 0.569_840_3),
            )
        })
    };
    for (name, degrees) in
        [("height_at/scattered over 500 m", 0.005), ("height_at/scattered over 10 km", 0.1)]
    {
        let places: Vec<_> = scattered(degrees).collect();
        let mut places = places.iter().cycle();
        c.bench_function(name, |b| {
            b.iter(|| places.next().and_then(|&(lon, lat)| scene.height_at(lon, lat)).unwrap())
        });
    }
    c.bench_function("cast_ray/across the canyon", |b| {
        b.iter(|| {
            scene
                .cast_ray(&frame, black_box(Vec3::Y * 20.0), Vec3::new(1.0, -0.3, -1.0), 1e5)
                .unwrap()
        })
    });

    let mut out = vec![0.0; 256 * 256];
    let mut group = c.benchmark_group("grid of 256 x 256 at 0.5 m");
    group.throughput(Throughput::Elements(256 * 256));
    let degrees = Grid {
        origin: DVec2::new(PLACE.lon - 7e-4, PLACE.lat - 6e-4),
        step: DVec2::new(5.5e-6, 4.5e-6),
        columns: 256,
        rows: 256,
    };
    let metres =
        Grid { origin: DVec2::splat(-64.0), step: DVec2::splat(0.5), columns: 256, rows: 256 };
    group.bench_function("fill_heights", |b| {
        b.iter(|| scene.fill_heights(&degrees, &mut out, 256).unwrap())
    });
    group.bench_function("fill_ground_y", |b| {
        b.iter(|| scene.fill_ground_y(&frame, &metres, &mut out, 256).unwrap())
    });
    assert!(out.iter().all(|y| y.is_finite()));
    group.bench_function("converting and querying cell by cell", |b| {
        b.iter(|| {
            for (i, y) in out.iter_mut().enumerate() {
                let place = frame.to_geodetic(Vec3::new(
                    (i % 256) as f32 * 0.5 - 64.0,
                    0.0,
                    (i / 256) as f32 * 0.5 - 64.0,
                ));
                *y = frame
                    .to_world(Geodetic {
                        height: scene.height_at(place.lon, place.lat).unwrap().ellipsoidal_height,
                        ..place
                    })
                    .y;
            }
        })
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    targets = meshing, scene
}
criterion_main!(benches);
