//! Whole scenes, with no thread and no call that waits.

use crate::fixtures::*;
use crate::host::*;
use crate::page::*;
use geo_terrain::glam::Vec3;
use geo_terrain::*;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

fn picture(tile: TileId) -> Vec<u8> {
    png(&pixels(Tiling::WebMercator, tile, SIZE, |lon, lat| {
        [(hills(lon, lat) / 8.0) as u8, tile.zoom, 90, 255]
    }))
}

/// The same as files would give, from sources that block.
fn reference_sources() -> (TerrainSource, ImagerySource) {
    let heights = |tile| {
        Ok(Some(TerrainTile::Raster(HeightRaster::decode(
            &hill_png(tile),
            None,
            &Limits::default(),
        )?)))
    };
    let load = |tile| ImageTile::decode(&picture(tile), &Limits::default()).map(Some);
    let imagery = Fake { info: SourceInfo::new("pictures", 12), asked: Asked::default(), load };
    (fake(SourceInfo::new("hills", 14), heights).0, ImagerySource::new(imagery).unwrap())
}

fn site() -> Page {
    Page::new(|request| match &request.url[SITE.len()..] {
        "/heights/tiles.json" => found(r#"{"tiles":["{z}/{x}/{y}.png"],"maxzoom":14}"#),
        "/pictures/tiles.json" => found(r#"{"tiles":["{z}/{x}/{y}.png"],"maxzoom":12}"#),
        path if path.starts_with("/heights/") => found(hill_png(tile_of(request))),
        _ => found(picture(tile_of(request))),
    })
}

fn coarse() -> SceneSettings {
    let mut settings = settings();
    (settings.max_screen_error, settings.max_texel_size) = (30.0, 30.0);
    settings
}

/// Everything that a host draws or asks of the surface.
fn assert_same_surface(found: &Host, expected: &Host) {
    assert!(found.tiles().len() > 40 && found.scene.last_fault().is_none(), "{:?}", found.scene);
    assert!(found.geometry() == expected.geometry());
    for (found, expected) in found.scene.tiles().zip(expected.scene.tiles()) {
        let (mesh, other) = (found.mesh, expected.mesh);
        assert!(
            (mesh.indices(), mesh.normals(), mesh.uvs())
                == (other.indices(), other.normals(), other.uvs())
        );
        assert_eq!(
            mesh.world_bounds(&GeoFrame::new(PLACE)),
            other.world_bounds(&GeoFrame::new(PLACE))
        );
        assert!(found.normals.mips().eq(expected.normals.mips()));
        assert!(!found.visible || found.color.mips().eq(expected.color.mips()));
    }
    let ask = |Host { scene, frame, .. }: &Host| {
        let hit = scene.cast_ray(frame, Vec3::Y * 3000.0, Vec3::new(0.1, -1.0, 0.2), 1e5).unwrap();
        (scene.height_at(LON, LAT).unwrap().height, hit.distance)
    };
    assert_eq!(ask(found), ask(expected));
    let ids: HashSet<_> = found.scene.tiles().map(|tile| tile.mesh.id()).collect();
    assert_eq!(ids.len(), found.tiles().len());
}

const PLACE: Geodetic = Geodetic::new(LON, LAT, 0.0);

#[test]
fn a_page_streams_the_scene_that_blocking_sources_give() {
    let (terrain, imagery) = reference_sources();
    let mut expected = Host::new(terrain, Some(imagery), coarse()).with_point(30.0);
    expected.settle();
    for workers in [0, 3] {
        let (mut page, mut settings) = (site(), coarse());
        settings.workers = workers;
        let terrain = page.open(&format!("{SITE}/heights/tiles.json")).unwrap();
        let imagery =
            ImagerySource::start_open(&format!("{SITE}/pictures/tiles.json"), &page.options);
        let mut host =
            Host::new(terrain, Some(page.finish(imagery).unwrap()), settings).with_point(30.0);
        page.settle(&mut host);
        assert_same_surface(&host, &expected);
        assert!(!host.colliders.is_empty());
        assert!(["decoding", "meshing", "draping"].iter().all(|verb| page.has_run(verb)));
    }
}

#[test]
fn a_dropped_meshing_or_draping_job_leaves_no_gap() {
    let (terrain, imagery) = reference_sources();
    let mut expected = Host::new(terrain, Some(imagery), coarse());
    expected.settle();

    let mut page = site();
    let terrain = page.open(&format!("{SITE}/heights/tiles.json")).unwrap();
    let imagery = ImagerySource::start_open(&format!("{SITE}/pictures/tiles.json"), &page.options);
    let mut host = Host::new(terrain, Some(page.finish(imagery).unwrap()), coarse());
    let mut to_drop = vec!["meshing", "meshing", "draping", "draping"];
    host.settle_with(|_| {
        page.jobs.lock().unwrap().retain(|(job, _)| {
            let index = to_drop.iter().position(|verb| job.to_string().starts_with(verb));
            index.map(|index| to_drop.remove(index)).is_none()
        });
        page.between_frames();
    });
    assert!(to_drop.is_empty(), "{to_drop:?}");
    assert_eq!(host.scene.stats().failed, 0);
    assert_same_surface(&host, &expected);
}

#[test]
fn updates_return_while_nothing_is_answered_and_dropping_the_scene_cancels() {
    for has_runner in [true, false] {
        let mut page = site();
        page.options.job_runner.take_if(|_| !has_runner);
        let mut host =
            Host::of(TerrainSource::open(&template(), &page.options).unwrap()).with_point(30.0);
        (0..50).for_each(|_| host.update());
        let requests = page.requests.lock().unwrap();
        assert!(
            (1..=settings().connections).contains(&requests.len())
                && host.scene.stats().failed == 0
        );
        assert!(requests.iter().all(|(_, done)| !done.is_cancelled()));
        drop(host);
        assert!(requests.iter().all(|(_, done)| done.is_cancelled()));
    }
}

#[test]
fn with_a_fetcher_alone_the_updates_do_the_jobs() {
    let mut page = Page::new(|request| found(hill_png(tile_of(request))));
    (page.options.job_runner, page.options.max_zoom) = (None, Some(14));
    let mut host =
        Host::new(TerrainSource::open(&template(), &page.options).unwrap(), None, coarse());
    page.settle(&mut host);
    assert_same_surface(&host, Host::new(reference_sources().0, None, coarse()).settle());
}

#[test]
fn a_tile_source_of_the_hosts_streams_through_its_runner() {
    let (mut page, caller) = (site(), std::thread::current().id());
    let (source, _) = fake(world(), move |tile| {
        assert_eq!(std::thread::current().id(), caller);
        raster(tile)
    });
    let mut settings = coarse();
    settings.workers = 4;
    let mut host =
        Host::new(source.with_job_runner(page.options.job_runner.clone().unwrap()), None, settings);
    page.settle(&mut host);
    assert_same_surface(&host, Host::new(hill_source(), None, coarse()).settle());
    assert!(page.has_run("meshing"));
}

#[test]
fn quantized_meshes_cross_to_a_worker() {
    /// Two triangles that rise from 1,000 m in the south to 1,400 m in the north.
    fn ramp() -> Vec<u8> {
        // Zigzag steps of u, v and height, and then high-water-mark indices.
        let (up, down) = (2 * 32767, 2 * 32767 - 1);
        let steps: [u16; 12] = [0, up, down, up, 0, 0, up, 0, 0, 0, up, 0];
        let indices: [u16; 6] = [0, 0, 0, 2, 0, 2];
        let parts = [
            vec![0; 24],
            [1000f32, 1400.0].map(f32::to_le_bytes).concat(),
            vec![0; 56],
            4u32.to_le_bytes().into(),
            steps.map(u16::to_le_bytes).concat(),
            2u32.to_le_bytes().into(),
            indices.map(u16::to_le_bytes).concat(),
            vec![0; 16],
        ];
        parts.concat()
    }
    let mut info = SourceInfo::new("ramps", 6);
    (info.meshes, info.tiling, info.datum) = (true, Tiling::Geographic, Datum::Ellipsoid);
    let (reference, _) = fake(info, |_| {
        Ok(Some(TerrainTile::Mesh(QuantizedMesh::decode(&ramp(), &Limits::default())?)))
    });
    let mut page = Page::new(|_| found(ramp()));
    page.options.max_zoom = Some(6);
    let source = page.open(&template().replace("png", "terrain")).unwrap();
    let mut host = Host::new(source, None, coarse()).with_point(30.0);
    page.settle(&mut host);
    assert_same_surface(&host, Host::new(reference, None, coarse()).with_point(30.0).settle());
}

#[test]
fn a_geoid_crosses_to_a_worker_as_samples() {
    let geoid = |lon: f64, lat: f64| -23.0 + 9.0 * (lon * 3.0).sin() * (lat * 2.0).cos();
    let mut page = site();
    let source = hill_source().with_geoid(geoid);
    let mut expected = Host::new(source.clone(), None, coarse()).with_point(30.0);
    let source = source.with_job_runner(page.options.job_runner.clone().unwrap());
    let mut host = Host::new(source, None, coarse()).with_point(30.0);
    page.settle(&mut host);
    let ground = |Host { scene, frame, .. }: &Host| {
        scene.cast_ray(frame, Vec3::ZERO, Vec3::NEG_Y, 1e4).unwrap().distance
    };
    assert!((ground(&host) - ground(expected.settle())).abs() < 1e-3);
    let above_ellipsoid = host.frame.anchor().height - f64::from(ground(&host));
    assert!(
        (above_ellipsoid - host.scene.height_at(LON, LAT).unwrap().height - geoid(LON, LAT)).abs()
            < 0.01
    );
}

#[test]
fn a_runner_that_resumes_gets_all_the_loading_and_its_capacity_is_kept() {
    #[derive(Default)]
    struct TaskPool {
        jobs: Mutex<Vec<(Job, Completion<JobOutput>)>>,
        continuations: Mutex<Vec<Continuation>>,
    }

    impl JobRunner for TaskPool {
        fn run(&self, job: Job, done: Completion<JobOutput>) {
            self.jobs.lock().unwrap().push((job, done));
        }

        fn capacity(&self) -> usize {
            3
        }

        fn resume(&self, continuation: Continuation) {
            self.continuations.lock().unwrap().push(continuation);
        }
    }

    let (pool, (source, asked)) = (Arc::new(TaskPool::default()), fake(world(), raster));
    let mut host = Host::new(source.with_job_runner(pool.clone()), None, coarse());
    let (mut loaded, mut most_jobs) = (0, 0);
    host.settle_with(|_| {
        assert_eq!(asked.lock().unwrap().len(), loaded, "an update called the source");
        let continuations = std::mem::take(&mut *pool.continuations.lock().unwrap());
        continuations.into_iter().for_each(Continuation::run);
        let jobs = std::mem::take(&mut *pool.jobs.lock().unwrap());
        (loaded, most_jobs) = (asked.lock().unwrap().len(), most_jobs.max(jobs.len()));
        jobs.into_iter().for_each(|(job, done)| done.complete(job.run()));
    });
    assert_eq!(most_jobs, 3);
    assert_same_surface(&host, Host::new(hill_source(), None, coarse()).settle());
}

#[test]
fn queries_and_probes_are_answered_by_polling() {
    let mut page = Page::new(|request| match tile_of(request) {
        tile if tile.zoom > 12 => status(404),
        _ => found(level_png(321.0)),
    });
    let answer = page.elevation(&template()).unwrap().unwrap();
    assert_eq!((answer.height, answer.zoom), (321.0, 12));
    let probe = page.open(&template()).unwrap().start_probe(LON, LAT, page.options.timeout);
    assert_eq!(page.finish(probe), Ok(Reach::Live));
    assert_eq!(tile_of(page.sent.last().unwrap()), here(0));
}

#[test]
fn a_fallback_is_chosen_by_polling() {
    let mut page = Page::new(|request| match request.url.contains("/spare/") {
        true => found(r#"{"tiles":["{z}/{x}/{y}.png"],"attribution":"The spare"}"#),
        false => Err(FetchError::Permanent("it is gone".into())),
    });
    page.options.offline = false;
    let spare = format!("{SITE}/spare/tiles.json");
    let reach = Sources::start_reach(&template(), Some(&spare), (LON, LAT), page.options.clone());
    let sources = page.finish(reach).unwrap();
    assert!(sources.is_fallback() && sources.notices()[0].contains("it is gone"));
    assert_eq!(sources.credits(), "Terrain: The spare");
}
