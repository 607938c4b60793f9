//! The invariant of `docs/terrain-scene.md`, under random hosts and random sources. The seed is fixed.

use crate::fixtures::*;
use crate::host::*;
use geo_terrain::glam::Vec3;
use geo_terrain::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// What the host and the network do for a few updates.
#[derive(Clone, Debug)]
struct Leg {
    views: Vec<View>,
    points: Vec<PointOfInterest>,
    updates: usize,
    /// The host accepts after every so many updates. It may be more than the leg has.
    accepts_every: usize,
    /// Whether a part of the tiles fails for the whole leg.
    has_outage: bool,
}

/// Within about 2 km, or about 100 km, so that legs both share tiles and leave them behind.
fn place() -> impl Strategy<Value = Geodetic> {
    (prop_oneof![Just(0.02), Just(1.0)], -1.0..1.0, -1.0..1.0, 1900.0..6000.0)
        .prop_map(|(reach, x, y, height)| Geodetic::new(LON + reach * x, LAT + reach * y, height))
}

fn leg() -> impl Strategy<Value = Leg> {
    let view = (place(), 0.0..std::f32::consts::TAU, -1.0..0.0f32).prop_map(|(eye, turn, dip)| {
        view_from(eye, Vec3::new(turn.sin(), dip, turn.cos()), [1280, 720])
    });
    let point = (place(), 0.0..150.0).prop_map(|(at, radius)| PointOfInterest::new(at, radius));
    let accepts_every = prop_oneof![3 => Just(1), 2 => 2..6usize, 1 => Just(usize::MAX)];
    (vec(view, 1..=3), vec(point, 0..=2), 1..90usize, accepts_every, prop::bool::weighted(0.3))
        .prop_map(|(views, points, updates, accepts_every, has_outage)| Leg {
            views,
            points,
            updates,
            accepts_every,
            has_outage,
        })
}

/// Either budget may bind, or neither.
fn any_settings() -> impl Strategy<Value = SceneSettings> {
    let triangles = prop_oneof![Just(1 << 30), 2000..8000usize];
    let bytes = prop_oneof![Just(1 << 30), (40usize << 20)..(90 << 20)];
    (triangles, bytes, 4..20usize).prop_map(|(triangles, bytes, max_new_tiles)| {
        let mut settings = settings();
        (settings.triangle_budget, settings.memory_budget) = (triangles, bytes);
        (settings.max_new_tiles, settings.max_screen_error) = (max_new_tiles, 10.0);
        settings
    })
}

/// Hills in which the seed picks tiles that are absent and tiles that are broken, for good.
fn patchy(seed: u32, tile: TileId) -> Result<Option<TerrainTile>, Error> {
    match dice((tile, seed)) {
        luck if tile.zoom > 0 && luck < 0.05 => Ok(None),
        luck if tile.zoom > 0 && luck < 0.1 => {
            Err(Error::Malformed { what: "a tile".into(), cause: "broken".into() })
        }
        _ => raster(tile),
    }
}

struct Journey {
    host: Host,
    outage: Arc<AtomicBool>,
}

impl Journey {
    /// A quarter of all requests fail, so tiles come late and in any order.
    fn new(seed: u32, settings: SceneSettings) -> Self {
        let (outage, calls) = (Arc::new(AtomicBool::new(false)), AtomicU32::new(0));
        let is_out = outage.clone();
        let (source, _) = fake(world(), move |tile| {
            let is_cut_off = is_out.load(Relaxed) && tile.zoom > 0 && dice((seed, tile)) < 0.3;
            let is_unlucky = tile.zoom > 0 && dice((calls.fetch_add(1, Relaxed), seed)) < 0.25;
            if is_cut_off || is_unlucky { Err(passing_fault()) } else { patchy(seed, tile) }
        });
        let mut retry = eager(3);
        retry.revisit_after = Duration::ZERO;
        let mut host = Host::new(source.with_retry(retry), None, settings);
        while host.tiles().is_empty() {
            host.update();
        }
        Self { host, outage }
    }

    fn travel(&mut self, leg: &Leg) {
        aim(&mut self.host, leg);
        self.outage.store(leg.has_outage, Relaxed);
        for update in 1..=leg.updates {
            self.update();
            if update % leg.accepts_every == 0 {
                self.accept();
            }
        }
    }

    /// [`Host::update`] itself checks that no tiles overlap, and that the colliders are unchanged and drawn.
    fn update(&mut self) {
        let contents = |it: &Proposal| (it.id, it.remove.clone(), ids(&it.add));
        let open = self.host.scene.proposal().map(contents);
        self.host.update();
        assert_eq!(self.host.coverage(), 1.0);
        assert!(open.is_none() || open == self.host.scene.proposal().map(contents));
    }

    /// The new colliders are drawn at once, and only the ground under old and new ones changes.
    fn accept(&mut self) {
        let drawn = |host: &Host| -> HashSet<_> {
            host.scene.tiles().map(|tile| (tile.mesh.id(), tile.mesh.tile())).collect()
        };
        let (before, had_proposal) = (drawn(&self.host), self.host.scene.proposal().is_some());
        let colliders = self.host.colliders.clone();
        self.host.accept();
        assert_eq!(self.host.coverage(), 1.0);
        assert_eq!(self.host.colliders != colliders, had_proposal);
        let after = drawn(&self.host);
        for (_, new) in after.difference(&before) {
            assert!(before.difference(&after).any(|(_, old)| old == new || holds(*old, *new)));
        }
    }
}

fn ids(meshes: &[Arc<TileMesh>]) -> Vec<MeshId> {
    meshes.iter().map(|mesh| mesh.id()).collect()
}

fn aim(host: &mut Host, leg: &Leg) {
    (host.view, host.more_views) = (leg.views[0], leg.views[1..].to_vec());
    host.points.clone_from(&leg.points);
}

fn config(cases: u32) -> ProptestConfig {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(7), None);
    ProptestConfig {
        cases,
        rng_seed,
        failure_persistence,
        max_shrink_iters: 8,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn the_ground_is_covered_once_and_colliders_change_only_by_consent(
        seed: u32,
        settings in any_settings(),
        legs in vec(leg(), 3..7),
    ) {
        let mut journey = Journey::new(seed, settings);
        legs.iter().for_each(|leg| journey.travel(leg));
    }

    #[test]
    fn at_rest_the_surface_is_that_of_a_scene_that_went_straight_there(
        seed: u32,
        settings in any_settings(),
        detours in vec(leg(), 1..4),
        end in leg(),
    ) {
        let mut journey = Journey::new(seed, settings.clone());
        detours.iter().for_each(|leg| journey.travel(leg));
        // Ground stays near a point that has moved only a little, so the points first go altogether.
        journey.travel(&Leg { points: Vec::new(), updates: 1, has_outage: false, ..end.clone() });
        aim(&mut journey.host, &end);
        // An idle scene still asks again for the tiles that it gave up on.
        let mut idle_for = 0;
        while idle_for < 20 {
            journey.update();
            journey.accept();
            idle_for = if journey.host.scene.is_idle() { idle_for + 1 } else { 0 };
            prop_assert!(journey.host.updates < 5000, "the scene never rests");
        }

        let mut direct = Host::new(fake(world(), move |tile| patchy(seed, tile)).0, None, settings);
        aim(&mut direct, &end);
        prop_assert_eq!(journey.host.tiles(), direct.settle().tiles());
        prop_assert!(journey.host.geometry() == direct.geometry());
        let solid = |host: &Host| host.scene.colliders().map(|it| it.tile()).collect::<Vec<_>>();
        prop_assert_eq!(solid(&journey.host), solid(&direct));
    }
}
