//! Jobs as bytes, and runners that misbehave.

use crate::fixtures::*;
use crate::host::*;
use crate::page::*;
use geo_terrain::*;
use std::sync::Arc;

fn first_job(page: &mut Page) -> (Job, Completion<JobOutput>, PendingElevation) {
    let mut answer =
        ElevationService::new(page.open("generated").unwrap()).unwrap().request(LON, LAT);
    assert!(answer.poll().is_none());
    let (job, done) = page.jobs.lock().unwrap().pop().unwrap();
    (job, done, answer)
}

#[test]
fn damaged_or_foreign_bytes_are_refused() {
    let (job, ..) = first_job(&mut Page::new(|_| status(404)));
    let bytes = job.to_bytes();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 4;
        for damaged in [&flipped, &bytes[..at]] {
            assert!(matches!(Job::from_bytes(damaged), Err(Error::Malformed { .. })));
        }
    }
    assert!(JobOutput::from_bytes(&bytes).unwrap_err().to_string().contains("of something else"));
}

#[test]
fn the_generated_canyon_crosses_as_its_seed() {
    let mut heights = Vec::new();
    for seed in [0, 7] {
        let mut page = Page::new(|_| status(404));
        (page.options.generated_seed, page.options.generated_at) = (seed, (LON - 0.02, LAT - 0.02));
        let crossed = page.elevation("generated").unwrap().unwrap();
        assert!(page.has_run("generating") && page.done.iter().all(|(_, bytes)| *bytes < 200));
        page.options.job_runner =
            Some(Arc::new(|job: Job, done: Completion<_>| done.complete(job.run())));
        assert_eq!(page.elevation("generated").unwrap().unwrap(), crossed);
        heights.push(crossed.height);
    }
    assert_ne!(heights[0], heights[1]);
}

#[test]
fn a_meshing_job_carries_one_tiles_pixels_and_not_its_neighbours() {
    let level = |_| Ok(Some(TerrainTile::Raster(HeightRaster::new(256, vec![5.0; 256 * 256])?)));
    let mut page = Page::new(|_| status(404));
    let source = fake(SourceInfo::new("level", 3), level).0;
    let mut host = Host::of(source.with_job_runner(page.options.job_runner.clone().unwrap()));
    page.settle(host.look(Geodetic::new(LON, LAT, 1e7), glam::Vec3::NEG_Y));
    let largest = page.done.iter().map(|(_, bytes)| *bytes).max().unwrap();
    assert!((256 << 10..512 << 10).contains(&largest), "{largest}");
}

#[test]
fn a_decoders_error_comes_back_from_a_worker_as_it_was() {
    let mut page = Page::new(|_| found(png(&[[128, 0, 0, 255]; 64 * 64])));
    (page.options.max_zoom, page.options.limits.pixels) = (Some(0), 32);
    let fault = page.elevation(&template()).unwrap_err();
    assert!(matches!(fault, Error::TooLarge { limit: 32, unit: "pixels a side", .. }), "{fault}");
    assert!(fault.to_string().contains("/0/0/0.png"), "{fault}");
}

#[test]
fn a_dropped_job_is_run_again_and_a_mixed_up_one_is_reported() {
    let mut page = Page::new(|_| status(404));
    page.options.max_zoom = Some(0);
    let (other, done, mut answer) = first_job(&mut page);
    drop(done);
    assert!(
        page.until(|| answer.poll().cloned()).unwrap().is_some_and(|found| found.fault.is_none())
    );

    let (_, done, mut answer) = first_job(&mut page);
    done.complete(other.run());
    let fault = page.until(|| answer.poll().cloned()).unwrap_err();
    assert!(fault.to_string().contains("another job's output"), "{fault}");
}
