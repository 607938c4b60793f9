//! Places for plants and rocks.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::{Vec3, Vec3Swizzles};
use geo_terrain::*;
use std::collections::BTreeMap;
use std::sync::Arc;

pub fn scattering(terrain: TerrainSource, rule: ScatterRule) -> Host {
    let mut settings = settings();
    settings.scatter = vec![rule];
    Host::new(terrain, None, settings)
}

/// By id, those within a distance of the frame's origin.
pub fn places(host: &Host, within: f32) -> BTreeMap<u64, Vec3> {
    let mut places = BTreeMap::new();
    for tile in host.scene.tiles() {
        let placement = tile.mesh.placement(&host.frame);
        for point in tile.mesh.scatter(0) {
            let at = placement.transform_point(point.position);
            assert!(at.xz().length() > within || places.insert(point.id, at).is_none());
        }
    }
    places
}

/// A plane that rises by a fifth eastwards from [`LON`] on, and is level before.
fn ramp() -> TerrainSource {
    let height = |lon: f64, _| (1500.0 + ((lon - LON) * 90_000.0 * 0.2).clamp(0.0, 2000.0)) as f32;
    let load = move |tile| HeightRaster::new(SIZE, pixels(Tiling::WebMercator, tile, SIZE, height));
    fake(world(), move |tile| Ok(Some(TerrainTile::Raster(load(tile)?)))).0
}

#[test]
fn places_are_the_same_at_every_level_and_stand_on_the_drawn_surface() {
    let mut rule = ScatterRule::new(0.002, 1500.0);
    (rule.slopes, rule.heights, rule.patchiness) = (2.0..=20.0, 1300.0..=1750.0, 0.8);
    rule.cover = Some(Cover::new(|lon, _| (lon * 3000.0).sin().abs() as f32));
    let mut coarse = scattering(hill_source(), rule.clone());
    let far = places(coarse.settle(), 600.0);
    // Its jobs cross as bytes, as to a Web Worker.
    let by_wire = |job: Job, done: Completion<_>| {
        let output = Job::from_bytes(&job.to_bytes()).unwrap().run().to_bytes();
        done.complete(JobOutput::from_bytes(&output).unwrap());
    };
    let mut fine =
        scattering(hill_source().with_job_runner(Arc::new(by_wire)), rule).with_point(200.0);
    let near = places(fine.settle(), 600.0);
    assert!(far.len() > 100 && coarse.tiles().len() + 50 < fine.tiles().len(), "{}", far.len());
    let (far_inside, near_inside) =
        [&far, &near].map(|all| all.iter().filter(|(_, at)| at.xz().length() < 599.0)).into();
    assert!(far_inside.into_iter().all(|(id, at)| near[id].xz().distance(at.xz()) < 0.02));
    assert!(near_inside.into_iter().all(|(id, _)| far.contains_key(id)));
    assert!(far.iter().any(|(id, at)| near.get(id).is_some_and(|it| (it.y - at.y).abs() > 0.2)));
    for (host, places) in [(&coarse, far), (&fine, near)] {
        for at in places.values() {
            let ground = host.scene.ground_y(&host.frame, at.x, at.z).unwrap();
            assert!((ground - at.y).abs() < 0.05, "{at} is off the ground at {ground}");
        }
    }
}

#[test]
fn each_part_of_a_rule_holds() {
    let with = |change: fn(&mut ScatterRule)| {
        let mut rule = ScatterRule::new(0.004, 1200.0);
        change(&mut rule);
        places(scattering(ramp(), rule).settle(), 900.0).into_values().collect::<Vec<_>>()
    };
    let all = with(|_| {});
    let share =
        |places: &[Vec3]| places.len() as f32 / (0.004 * std::f32::consts::PI * 900.0 * 900.0);
    assert!((share(&all) - 1.0).abs() < 0.02, "{}", share(&all));
    let level = with(|rule| rule.slopes = 0.0..=5.0);
    assert!(level.iter().all(|at| at.x < 40.0) && (share(&level) - 0.5).abs() < 0.04);
    let high = with(|rule| rule.heights = 1560.0..=1600.0);
    assert!(high.len() > 500 && high.iter().all(|at| (290.0..510.0).contains(&at.x)));
    let north =
        with(|rule| rule.cover = Some(Cover::new(|_, lat| if lat > LAT { 0.5 } else { 0.0 })));
    assert!(north.iter().all(|at| at.z < 1.0) && (share(&north) - 0.25).abs() < 0.02);
    let patchy = with(|rule| rule.patchiness = 1.0);
    assert!((share(&patchy) - 0.5).abs() < 0.1 && patchy.iter().all(|at| all.contains(at)));
    assert_ne!(patchy, with(|rule| (rule.patchiness, rule.patch_size) = (1.0, 300.0)));
    assert!(with(|rule| rule.seed = 1).iter().all(|at| !all.contains(at)));
}

#[test]
fn a_bad_rule_is_refused_by_name() {
    let mut reversed = ScatterRule::new(0.1, 100.0);
    reversed.slopes = f32::NAN..=3.0;
    let dense = ScatterRule::new(1.0, 5000.0);
    for (rule, field) in
        [(dense, "density"), (ScatterRule::new(0.1, 0.0), "reach"), (reversed, "slopes")]
    {
        let mut settings = settings();
        settings.scatter = vec![rule];
        let refusal = GeoScene::new(hill_source(), None, settings).unwrap_err().to_string();
        assert!(refusal.contains(&format!("scatter[0].{field}")), "{refusal}");
    }
}
