//! Tiles from a GeoTIFF in UTM beside GDAL's bilinear warp, and a whole view from a large file. It needs `gdalwarp` and
//! `gdal_translate`, and 3 GB of disk. `FOXRAIN_SIDE` is the large file's side in pixels, if not 20,000; 0 leaves it out.

use geo_terrain::glam::{DVec2, Vec3};
use geo_terrain::*;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

const SYSTEM: &str = "EPSG:32612";
/// The files' north-west corner.
const CORNER: DVec2 = DVec2::new(390_000.0, 4_000_000.0);
/// Along a side of what is warped.
const TILES: u32 = 16;
const RUNS: usize = 7;
const WORLD: f64 = 40_075_016.685_578_49;

/// Metres east and south of the corner. Its shortest waves are 250 m long, and it is up to 60° steep.
fn ground(DVec2 { x, y }: DVec2) -> f64 {
    1500.0 + 400.0 * (x / 900.0).sin() * (y / 700.0).cos() + 50.0 * ((x + 0.6 * y) / 47.0).sin()
}

fn gdal(program: &str, folder: &Path, arguments: &str) -> Duration {
    let start = Instant::now();
    let mut command = Command::new(program);
    let status = command
        .arg("-q")
        .args(arguments.split(' '))
        .env("GDAL_NUM_THREADS", "1")
        .current_dir(folder)
        .status();
    assert!(
        status.unwrap_or_else(|cause| panic!("cannot run GDAL's {program}: {cause}")).success()
    );
    start.elapsed()
}

/// Floats in 256 px tiles with deflate, to the centimetre.
fn write_geotiff(folder: &Path, name: &str, side: usize, pixel: f64) {
    let mut file =
        std::io::BufWriter::new(std::fs::File::create(folder.join("ground.bin")).unwrap());
    for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x as f64, y as f64))) {
        let height = (ground((DVec2::new(x, y) + 0.5) * pixel) * 100.0).round() / 100.0;
        file.write_all(&(height as f32).to_le_bytes()).unwrap();
    }
    file.flush().unwrap();
    std::fs::write(
        folder.join("ground.hdr"),
        format!(
            "ENVI\nsamples = {side}\nlines = {side}\nbands = 1\ndata type = 4\nbyte order = 0\n"
        ),
    )
    .unwrap();
    let (near, far) = (CORNER, CORNER + DVec2::new(1.0, -1.0) * side as f64 * pixel);
    let place = format!("-a_srs {SYSTEM} -a_ullr {} {} {} {}", near.x, near.y, far.x, far.y);
    gdal(
        "gdal_translate",
        folder,
        &format!(
            "{place} -co TILED=YES -co COMPRESS=DEFLATE -co PREDICTOR=3 -co ZLEVEL=1 ground.bin {name}"
        ),
    );
    std::fs::remove_file(folder.join("ground.bin")).unwrap();
}

/// It does all its work on the thread that polls it.
fn open(file: &Path, max_zoom: Option<u8>) -> TerrainSource {
    let mut options = SourceOptions::default();
    options.job_runner = Some(Arc::new(|job: Job, done: Completion<_>| done.complete(job.run())));
    options.max_zoom = max_zoom;
    TerrainSource::open(file.to_str().unwrap(), &options).unwrap()
}

/// Both start from the file. GDAL makes all tiles in one call, which is its best case, and its time to start is taken off.
fn warp(folder: &Path, zoom: u8) {
    let (lon, lat) = open(&folder.join("utm.tif"), None).info().middle();
    let middle = Tiling::WebMercator.tile_at(lon, lat, zoom).unwrap();
    let first = TileId::new(zoom, middle.x - TILES / 2, middle.y - TILES / 2);
    // One pixel of each tile.
    let pixels: Vec<_> = (0..TILES * TILES)
        .map(|nth| [nth % TILES * 256 + 1 + nth * 37 % 254, nth / TILES * 256 + 1 + nth * 91 % 254])
        .collect();
    let place = |[x, y]: [u32; 2]| {
        Tiling::WebMercator.lon_lat(
            first,
            (f64::from(x) + 0.5) / 256.0,
            (f64::from(y) + 0.5) / 256.0,
        )
    };

    let metres = |index: u32| (f64::from(index) / f64::from(1 << zoom) - 0.5) * WORLD;
    let area = format!(
        "-te {} {} {} {}",
        metres(first.x),
        -metres(first.y + TILES),
        metres(first.x + TILES),
        -metres(first.y)
    );
    let warp = |extra: &str| {
        gdal("gdalwarp", folder, &format!("-overwrite -r bilinear -t_srs EPSG:3857 {extra}"))
    };
    let whole = format!("{area} -ts {0} {0}", TILES * 256);
    let (mut ours, mut heights) = (Duration::MAX, Vec::new());
    let [mut start, mut default, mut exact] = [Duration::MAX; 3];
    // At its default of an eighth of a pixel, GDAL's projection is the less exact.
    let tolerance = "-et 0.001";
    for _ in 0..RUNS {
        let began = Instant::now();
        let service = ElevationService::new(open(&folder.join("utm.tif"), Some(zoom))).unwrap();
        let height = |&pixel: &[u32; 2]| {
            service.request(place(pixel).0, place(pixel).1).wait().unwrap().unwrap().height
        };
        heights = pixels.iter().map(height).collect();
        ours = ours.min(began.elapsed());
        start = start.min(warp("-te 0 0 1 1 -ts 1 1 -of MEM utm.tif none"));
        default = default.min(warp(&format!("{whole} -of MEM utm.tif none")));
        exact = exact.min(warp(&format!("{whole} {tolerance} -of MEM utm.tif none")));
    }

    let to_utm = proj_core::Transform::new("EPSG:4326", SYSTEM).unwrap();
    let report = |name: &str, time: Duration, heights: &[f64]| {
        let truth = |&pixel| {
            ground(
                (DVec2::from(to_utm.convert(place(pixel)).unwrap()) - CORNER)
                    * DVec2::new(1.0, -1.0),
            )
        };
        let squares: f64 = pixels
            .iter()
            .map(truth)
            .zip(heights)
            .map(|(truth, height)| (truth - height).powi(2))
            .sum();
        let (each, error) = (
            time.as_secs_f64() * 1e3 / pixels.len() as f64,
            (squares / pixels.len() as f64).sqrt(),
        );
        println!(
            "warp/zoom {zoom}/{name}: {each:.2} ms a tile, {:.1} times ours; {error:.3} m RMS from the true ground",
            time.div_duration_f64(ours)
        );
    };
    report("geo-terrain", ours, &heights);
    for (name, time, extra) in
        [("GDAL", default, "-et 0.125"), ("GDAL, as exact", exact, tolerance)]
    {
        warp(&format!("{whole} {extra} -of ENVI utm.tif warped.bin"));
        let bytes = std::fs::read(folder.join("warped.bin")).unwrap();
        let height = |&[x, y]: &[u32; 2]| {
            f32::from_le_bytes(bytes.as_chunks().0[(y * TILES * 256 + x) as usize]).into()
        };
        report(name, time - start, &pixels.iter().map(height).collect::<Vec<_>>());
    }
}

/// From 300 m over the middle to the horizon, at 1920 × 1080. The one thread never sleeps, so its time is CPU time.
fn view(file: &Path, name: &str) {
    let (began, mut covered) = (Instant::now(), None);
    let memory = allocation_counter::measure(|| {
        let source = open(file, None);
        let (lon, lat) = source.info().middle();
        let mut scene = GeoScene::new(source, None, SceneSettings::default()).unwrap();
        let frame = GeoFrame::new(Geodetic::new(lon, lat, 2200.0));
        let view =
            View::new(&frame, Vec3::ZERO, Vec3::new(1.0, -0.2, -1.0), Vec3::Y, 1.0, [1920, 1080]);
        let ahead = [(500.0, -500.0), (3000.0, -300.0), (300.0, -3000.0)];
        while !scene.is_idle() {
            scene.update(&view, &[]);
            if covered.is_none()
                && ahead.iter().all(|&(x, z)| scene.ground_y(&frame, x, z).is_some())
            {
                covered = Some(began.elapsed());
            }
        }
        assert_eq!(scene.last_fault(), None);
    });
    let (covered, peak) = (covered.expect("the view has ground"), memory.bytes_max >> 20);
    println!(
        "view/{name}: ground after {covered:.2?}, all its detail after {:.2?}; at most {peak} MiB",
        began.elapsed()
    );
}

fn main() {
    // `cargo test --benches` passes no such flag, and should not need GDAL.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (folder, side) =
        (folder.path(), std::env::var("FOXRAIN_SIDE").map_or(20_000, |text| text.parse().unwrap()));
    write_geotiff(folder, "utm.tif", 4096, 5.0);
    // Their pixels are 3.9 and 1.9 m wide.
    [15, 16].into_iter().for_each(|zoom| warp(folder, zoom));
    if side == 0 {
        return;
    }
    write_geotiff(folder, "tiles.tif", side, 1.0);
    view(&folder.join("tiles.tif"), "tiles, no overviews");
    for (name, format) in [
        ("strips, no overviews", "-co ZLEVEL=1 -co PREDICTOR=3"),
        ("COG", "-of COG -co LEVEL=1 -co PREDICTOR=YES -r average"),
    ] {
        gdal(
            "gdal_translate",
            folder,
            &format!("{format} -co COMPRESS=DEFLATE tiles.tif other.tif"),
        );
        view(&folder.join("other.tif"), name);
    }
}
