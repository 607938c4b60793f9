//! Durations, loops, repeating bursts, births by distance, and an emitter's end.

use particles::glam::{Mat4, Vec3};
use particles::*;

use crate::rig::*;

fn spawning(spawn: Value) -> Value {
    layer(1000, json!({ "spawn": spawn }))
}

/// The emitter's time at each birth, `now` that it has run so long.
fn birth_times(rig: &mut Rig, now: f32) -> Vec<f32> {
    rig.by_age("a").iter().map(|particle| now - particle.age).collect()
}

#[track_caller]
fn assert_times(found: &[f32], expected: impl IntoIterator<Item = f32>) {
    let expected = Vec::from_iter(expected);
    assert_eq!(found.len(), expected.len(), "{found:?}");
    found.iter().zip(expected).for_each(|(&found, expected)| assert_near(found, expected, 1e-3));
}

#[test]
fn a_rate_runs_for_the_duration_to_the_moment() {
    for rate in RATES {
        let mut rig =
            Rig::new(json!({ "duration": 0.51, "layers": [spawning(json!({ "rate": 200 }))] }));
        assert_times(
            &birth_times(rig.play(1.0, rate), 1.0),
            (0..102).map(|nth| (nth as f32 + 0.5) / 200.0),
        );
    }
}

#[test]
fn a_burst_repeats_at_its_interval() {
    let bursts = json!([{ "time": 0.11, "count": 1, "cycles": 4, "interval": 0.013 }, { "time": 0.13, "count": 1 }]);
    for rate in RATES {
        let mut rig = Rig::new(json!([spawning(json!({ "bursts": bursts }))]));
        assert_times(&birth_times(rig.play(1.0, rate), 1.0), [0.11, 0.123, 0.13, 0.136, 0.149]);
    }
}

#[test]
fn a_loop_fires_the_cycles_that_fit_in_each_lap() {
    let bursts = json!([{ "time": 0, "count": 1, "cycles": 100, "interval": 0.1 }, { "time": 0.25, "count": 1 }]);
    for rate in [1, 30, 240] {
        let mut rig = Rig::new(
            json!({ "duration": 0.3, "loop": true, "layers": [spawning(json!({ "bursts": bursts }))] }),
        );
        let laps = (0..7).flat_map(|lap| [0.0, 0.1, 0.2, 0.25].map(|time| 0.3 * lap as f32 + time));
        rig.play(1.0, rate).run(1, 0.99);
        assert_times(&birth_times(&mut rig, 1.99), laps.filter(|&time| time < 1.99));
    }
}

#[test]
fn each_cycle_draws_its_own_count() {
    let burst = json!({ "time": 0, "count": [0, 4], "cycles": 400, "interval": 0.002 });
    let born = RATES.map(|rate| {
        Rig::new(json!([spawning(json!({ "bursts": [burst] }))])).play(1.0, rate).latest("a").born
    });
    assert!(born[0] == born[1] && born[0] % 400 != 0 && born[0].abs_diff(800) < 100, "{born:?}");
}

#[test]
fn a_step_of_millions_of_laps_counts_every_birth() {
    let burst = json!({ "time": 0, "count": 2 });
    let file = json!({ "duration": 0.001953125, "loop": true, "layers": [spawning(json!({ "bursts": [burst] }))] });
    let counters = Rig::new(file).run(1, 3600.0).latest("a");
    assert_eq!(counters.born + counters.dropped, 2 * 512 * 3600);
}

#[test]
fn births_by_distance_lie_evenly_along_the_way_at_any_speed() {
    for rate in RATES {
        let mut rig = Rig::new(json!([spawning(json!({ "per_metre": 4 }))]));
        rig.follow(1.0, rate, |emitter, time| {
            emitter.set_transform(at(10.0 * time * time, 0.0, 0.0)).unwrap()
        });
        rig.play(0.5, rate).emitter().teleport(at(0.0, 50.0, 0.0)).unwrap();
        let places: Vec<_> =
            rig.play(0.1, rate).by_age("a").iter().map(|it| it.position.x).collect();
        assert_times(&places, (0..40).map(|nth| (nth as f32 + 0.5) / 4.0));
    }
}

fn is_finished(rig: &Rig) -> bool {
    rig.latest("a");
    rig.particles.is_finished(rig.id).unwrap()
}

#[test]
fn a_stopped_emitter_finishes_with_its_last_descendant_and_can_start_again() {
    let parent = json!({ "spawn": { "rate": 100 }, "initial": { "lifetime": 0.5 }, "on_death": [{ "into": "b" }] });
    let file =
        json!([layer(100, parent), nursery("b", 100, json!({ "initial": { "lifetime": 0.3 } }))]);
    for rate in RATES {
        let mut rig = Rig::new(file.clone());
        assert!(!rig.particles.is_finished(rig.id).unwrap());
        rig.play(1.0, rate).emitter().stop();
        assert!(!is_finished(rig.play(0.7, rate)));
        assert_eq!((rig.latest("a").alive, rig.latest("b").alive), (0, 10));
        assert!(is_finished(rig.play(0.2, rate)));
        assert_eq!(rig.latest("a").born, 100);

        rig.emitter().restart();
        assert!(!rig.particles.is_finished(rig.id).unwrap());
        assert_eq!(rig.play(0.2, rate).latest("a").born, 120);
    }
}

#[test]
fn an_effect_of_bursts_finishes_only_after_its_last() {
    let bursts = json!([{ "time": 0, "count": 1, "cycles": 2, "interval": 0.5 }]);
    let mut rig = Rig::new(json!([layer(
        1,
        json!({ "spawn": { "bursts": bursts }, "initial": { "lifetime": 0.1 } })
    )]));
    assert!(!is_finished(rig.play(0.3, 60)));
    assert!(!is_finished(rig.play(0.25, 60)));
    assert!(is_finished(rig.play(0.1, 60)));
    rig.emitter().burst("a", Vec3::ZERO, 1).unwrap();
    assert!(!rig.particles.is_finished(rig.id).unwrap());
    assert!(!is_finished(rig.play(0.05, 60)));
}

#[test]
fn a_trail_keeps_its_emitter_from_finishing_and_counts_as_no_particle() {
    let trail = json!({ "initial": { "lifetime": 0.2, "speed": 1 }, "render": { "geometry": "trail", "trail": { "lifetime": 0.5 } } });
    for rate in RATES {
        let mut rig = Rig::new(json!([layer(5, trail.clone())]));
        assert_eq!(rig.play(0.1, rate).latest("a").alive, 5);
        assert!(!is_finished(rig.play(0.5, rate)));
        assert_eq!((rig.latest("a").alive, rig.read("a").len()), (0, 0));
        assert!(is_finished(rig.play(0.2, rate)));
    }
}

#[test]
fn an_effect_played_once_runs_one_lap_and_frees_its_memory() {
    let puff = layer(50, json!({ "spawn": { "rate": 100 }, "initial": { "lifetime": 0.2 } }));
    let mut rig = Rig::new(json!({ "duration": 0.3, "loop": true, "layers": [puff] }));
    rig.particles.remove_emitter(rig.id).unwrap();
    assert_refused(rig.particles.is_finished(rig.id), &["has been removed"]);
    rig.id = rig.particles.play_once(rig.effect, Mat4::IDENTITY).unwrap();
    assert!(!is_finished(rig.play(0.4, 60)) && rig.particles.emitter_memory() > 0);
    assert_eq!(rig.latest("a").born, 30);

    rig.run(12, DT);
    arrival(|| rig.particles.is_finished(rig.id).unwrap().then_some(()));
    rig.run(1, DT);
    assert!(matches!(rig.particles.emitter_mut(rig.id), Err(Error::StaleEmitter(_))));
    assert!(rig.particles.is_finished(rig.id).unwrap());
    assert_eq!(rig.particles.emitter_memory(), 0);
}

#[test]
fn nonsense_about_time_is_refused_with_its_place() {
    let with =
        |burst: Value| json!({ "duration": 1, "layers": [spawning(json!({ "bursts": [burst] }))] });
    assert_refused(
        parse(with(json!({ "time": 1, "count": 1 }))),
        &["layers[0].spawn.bursts[0].time", "duration"],
    );
    assert_refused(
        parse(with(json!({ "time": 0, "count": 1, "cycles": 2 }))),
        &["bursts[0].interval", "cycles"],
    );
    assert_refused(
        parse(json!({ "loop": true, "layers": [layer(1, json!({}))] })),
        &["loop", "duration"],
    );
    let mut endless = Rig::new(json!([spawning(json!({ "rate": 1 }))]));
    assert_refused(
        endless.particles.play_once(endless.effect, Mat4::IDENTITY),
        &["duration", "never finish"],
    );
}
