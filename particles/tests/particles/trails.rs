//! The pictures of trails.

use particles::glam::{DAffine3, DVec3, Mat4, Vec3, Vec4};

use crate::geometry::{assert_frame, rig};
use crate::rig::*;
use crate::strips::assert_one_coat;
use crate::variety::{assert_rectangle, flat};

const RATES: [u32; 2] = [20, 120];

/// A particle 0.5 m wide that leaves x = -3 at 2 m/s, and lives for `lifetime`.
fn comet(lifetime: f32, trail: Value, mut render: Value) -> Rig {
    (render["geometry"], render["profile"]) = ("trail".into(), "square".into());
    render["trail"] = trail;
    let initial = json!({ "size": 0.5, "velocity": [2, 0, 0], "lifetime": lifetime });
    rig(json!({ "initial": initial, "render": render })).placed(at(-3.0, 0.0, 0.0))
}

#[test]
fn a_trail_grows_to_its_lifetime_and_outlives_its_particle() {
    for (rate, segments) in [(20, 1), (20, 254), (120, 7)] {
        let mut rig = comet(2.5, json!({ "lifetime": 1, "segments": segments }), json!({}));
        // Seconds more, and where the trail then starts and ends.
        for (seconds, tail, head) in [(0.5, -3.0, -2.0), (1.25, -1.5, 0.5), (1.25, 1.0, 2.0)] {
            let picture = flat().draw(rig.play(seconds, rate));
            assert_rectangle(&picture, [0.5 * (tail + head), 0.0], [head - tail, 0.5]);
        }
        assert!(rig.read("a").is_empty());
        assert_eq!(flat().draw(rig.play(0.55, rate)).sum(), Vec4::ZERO);
    }
}

#[test]
fn width_and_colour_follow_the_trails_curves_and_the_particles_past() {
    let ramp =
        |from: Value, to: Value| json!([{ "at": 0, "value": from }, { "at": 1, "value": to }]);
    for rate in RATES {
        let trail = json!({
            "lifetime": 2,
            "width_curve": ramp(json!(4), json!(0)),
            "color_curve": ramp(json!([1, 1, 1, 1]), json!([1, 0, 1, 1])),
        });
        let render = json!({ "color_curve": ramp(json!([0, 1, 1, 1]), json!([1, 1, 1, 1])) });
        let picture = flat().draw(comet(4.0, trail, render).play(3.0, rate));
        // A triangle 2 m wide and 4 m long.
        assert_near(picture.sum().w / 256.0, 4.0, 0.1);
        for x in [0.0, 1.0, 2.5] {
            let passed = (x + 1.0 / 32.0 + 3.0) / 2.0;
            let expected = [passed / 4.0, 1.0 - (3.0 - passed) / 2.0, 1.0];
            assert_close(picture.at(x, 0.0).truncate(), expected, 0.01);
        }
    }
}

#[test]
fn a_texture_runs_from_the_head_to_the_tail() {
    let mut rig = comet(9.0, json!({ "lifetime": 2 }), json!({ "texture": "frames" }));
    let picture = flat().draw(rig.play(3.0, 60));
    for (x, y, frame) in [(2.0, -0.15, 0), (2.0, 0.15, 1), (0.0, -0.15, 2), (0.0, 0.15, 3)] {
        assert_frame(picture.at(x, y), frame);
    }
}

#[test]
fn a_trail_turns_where_its_particle_bounced_with_no_gap() {
    let bounce = json!({ "type": "plane_collision", "bounce": 1, "friction": 0 });
    let initial = json!({ "size": 1, "velocity": [2.5, -2.5, 0], "color": [1, 1, 1, 0.5] });
    let trail = json!({ "lifetime": 4, "segments": 2 });
    let render = json!({ "geometry": "trail", "profile": "square", "trail": trail });
    for rate in RATES {
        let changes = json!({ "initial": initial, "modifiers": [bounce], "render": render });
        let mut rig = rig(changes).placed(at(-3.0, 2.8, 0.0));
        let picture = flat().draw(rig.play(2.0, rate));
        let path = [(-3.0, 2.8, 0.0), (-0.2, 0.0, 0.0), (2.0, 2.2, 0.0)].map(Vec3::from);
        assert_one_coat(&picture, &path, "a bounce");
    }
}

#[test]
fn every_particle_of_every_emitter_has_its_own_trail_even_from_outside_the_view() {
    let initial = json!({ "size": 0.05, "velocity": [10, 0, 0] });
    let render = json!({ "geometry": "trail", "blend": "additive", "profile": "square", "trail": { "lifetime": 1 } });
    for rate in RATES {
        let mut rig =
            rig(json!({ "capacity": 40, "spawn": {}, "initial": initial, "render": render }));
        let other = rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap();
        for nth in 0..70u8 {
            let id = if nth % 2 == 0 { rig.id } else { other };
            let place = Vec3::new(-2.0, 0.1 * f32::from(nth) - 3.5, 0.0);
            rig.particles.emitter_mut(id).unwrap().burst("a", place, 1).unwrap();
        }
        // The heads are at x = 8, and the view ends at 4.
        assert_near(
            flat().draw(rig.run(1, 0.0).play(1.0, rate)).sum().x / 256.0,
            70.0 * 0.05 * 6.0,
            0.2,
        );
    }
}

#[test]
fn a_trail_moves_with_a_rebase_and_with_the_emitter_of_a_local_layer() {
    let mut moved = comet(9.0, json!({ "lifetime": 1 }), json!({}));
    moved.play(2.0, 60).particles.rebase(DAffine3::from_translation(DVec3::Y)).unwrap();
    assert_rectangle(&flat().draw(&mut moved), [0.0, 1.0], [2.0, 0.5]);

    let render = json!({ "geometry": "trail", "profile": "square", "trail": { "lifetime": 1 } });
    let initial = json!({ "size": 0.5, "velocity": [1, 0, 0] });
    for rate in RATES {
        let mut rig = rig(json!({ "space": "local", "initial": initial, "render": render }));
        rig.follow(2.0, rate, |emitter, time| emitter.set_transform(at(0.0, time, 0.0)).unwrap());
        assert_rectangle(&flat().draw(&mut rig), [1.5, 2.0], [1.0, 0.5]);
    }
}
