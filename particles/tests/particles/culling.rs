//! Emitters that sleep while no view can see them.

use particles::glam::{Mat4, Vec3};
use particles::*;

use crate::canvas::Canvas;
use crate::rig::*;

fn fountain(culling: Value) -> Value {
    let jet = json!({ "spawn": { "rate": 50 }, "initial": { "lifetime": 1.005, "velocity": [0, 2, 0], "size": 0.3 } });
    json!({ "culling": culling, "layers": [layer(100, jet)] })
}

fn looking_away() -> View {
    let mut view = Canvas::new().view;
    view.view_from_world = Mat4::from_rotation_y(3.0) * view.view_from_world;
    view
}

#[test]
fn an_emitter_out_of_view_takes_no_steps_and_wakes_as_if_it_had() {
    for rate in RATES {
        for unseen in [0.7, 5.0, 100.0] {
            let mut rig = Rig::new(fountain(json!({ "radius": 3 })));
            let drive = |emitter: &mut EmitterMut, time: f32| {
                emitter.set_transform(at((time - unseen) / 100.0, 0.0, 0.0)).unwrap()
            };
            rig.emitter().teleport(at(-unseen / 100.0, 0.0, 0.0)).unwrap();
            rig.particles.expect_view(&looking_away()).unwrap();
            let asleep = rig.follow(unseen, rate, drive).latest("a");
            assert!((12..=15).contains(&asleep.born), "{asleep:?}");

            rig.particles.expect_view(&Canvas::new().view).unwrap();
            let particles =
                rig.follow(0.1, rate, |emitter, time| drive(emitter, unseen + time)).by_age("a");
            assert_eq!(particles.len(), if unseen < 1.0 { 40 } else { 50 });
            for (nth, particle) in particles.iter().rev().enumerate() {
                let age = (nth as f32 + 0.5) / 50.0;
                assert_close(particle.position, [(0.1 - age) / 100.0, 2.0 * age, 0.0], 1e-3);
            }
        }
    }
}

#[test]
fn a_far_emitter_is_not_drawn_beside_a_near_one() {
    let mut rig =
        Rig::new(fountain(json!({ "radius": 3, "max_distance": 12 }))).placed(at(2.0, 0.0, 0.0));
    let far = rig.particles.add_emitter(rig.effect, at(-4.0, 0.0, -10.0)).unwrap();
    for canvas in [Canvas::new(), Canvas::new().hardware_only()] {
        canvas.draw(&mut rig);
        let picture = canvas.draw(rig.play(0.5, 60));
        assert!(picture.at(2.0, 0.1).x > 0.5 && picture.at(-2.0, 0.1).x == 0.0);
    }
    assert!(rig.read_of(far, "a").len() < 16 && rig.read("a").len() == 50);
    rig.particles.emitter_mut(far).unwrap().teleport(at(-2.0, 0.0, 0.0)).unwrap();
    assert!(Canvas::new().draw(rig.run(1, DT)).at(-2.0, 1.2).x > 0.5);
}

#[test]
fn any_of_a_frames_views_keeps_it_awake() {
    let mut rig = Rig::new(fountain(json!({ "center": [0, 1, 0], "radius": 1 })));
    [Canvas::new().view, looking_away()]
        .iter()
        .for_each(|view| rig.particles.expect_view(view).unwrap());
    assert_eq!(rig.play(2.0, 30).latest("a").born, 100);
}

#[test]
fn one_that_is_played_once_unseen_still_ends() {
    let mut file = fountain(json!({ "radius": 3 }));
    file["duration"] = 1.into();
    let mut rig = Rig::new(file);
    let once = rig.particles.play_once(rig.effect, Mat4::IDENTITY).unwrap();
    rig.particles.expect_view(&looking_away()).unwrap();
    rig.play(1.9, 30).latest("a");
    assert!(!rig.particles.is_finished(once).unwrap());
    rig.play(0.3, 30).latest("a");
    assert!(rig.particles.is_finished(once).unwrap());
}

#[test]
fn a_burst_of_the_hosts_wakes_it() {
    let mut rig = Rig::new(
        json!({ "culling": { "radius": 1 }, "layers": [nursery("a", 5, json!({ "initial": { "lifetime": 9 } }))] }),
    );
    rig.particles.expect_view(&looking_away()).unwrap();
    rig.play(2.0, 30).emitter().burst("a", Vec3::ZERO, 1).unwrap();
    assert_near(rig.run(1, DT).only("a").age, DT, 1e-6);
}

#[test]
fn what_the_host_changes_during_a_sleep_applies_from_then_on() {
    let changes: [fn(&mut EmitterMut); 4] = [
        |it| it.set_paused(true),
        |it| it.restart(),
        |it| it.set_rate_scale(0.0).unwrap(),
        |it| it.stop(),
    ];
    for (nth, change) in changes.into_iter().enumerate() {
        let [culled, plain] = [json!({ "radius": 3 }), Value::Null].map(|culling| {
            let mut rig = Rig::new(fountain(culling));
            rig.particles.expect_view(&looking_away()).unwrap();
            change(&mut rig.play(5.0, 30).emitter());
            rig.play(0.4, 30).particles.expect_view(&Canvas::new().view).unwrap();
            rig.run(1, DT).by_age("a")
        });
        assert!(
            culled.len() == plain.len() && plain.len() > 25,
            "change {nth}: {} of {}",
            culled.len(),
            plain.len()
        );
        culled
            .iter()
            .zip(plain)
            .for_each(|(culled, plain)| assert_near(culled.age, plain.age, 1e-3));
    }
}
