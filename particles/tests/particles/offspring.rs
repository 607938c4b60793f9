//! Children along a path, and at impacts.

use particles::glam::Vec3;

use crate::rig::*;

#[test]
fn children_by_rate_lie_evenly_along_the_path_until_the_death() {
    let rule = json!({ "into": "b", "rate": 100, "inherit_velocity": 0.25, "inherit_color": 0.5 });
    let parent = json!({ "initial": { "lifetime": 0.61, "velocity": [8, 0, 0], "color": [1, 0, 0, 1] }, "on_alive": [rule] });
    for rate in RATES {
        let mut rig = Rig::new(json!([layer(1, parent.clone()), nursery("b", 100, json!({}))]));
        let children = rig.play(1.0, rate).by_age("b");
        assert_eq!(children.len(), 61);
        for (nth, child) in children.iter().enumerate() {
            let born = (nth as f32 + 0.5) / 100.0;
            assert_near(child.age, 1.0 - born, 1e-4);
            assert_close(child.position, [8.0 * born + 2.0 * child.age, 0.0, 0.0], 1e-3);
            assert_close(child.color.truncate(), [1.0, 0.5, 0.5], 1e-5);
        }
    }
}

#[test]
fn children_by_distance_follow_the_path_round_a_bounce() {
    let parent = json!({
        "offset": [0, 3, 0], "initial": { "velocity": [6, -8, 0] },
        "modifiers": [{ "type": "plane_collision", "bounce": 1 }], "on_alive": [{ "into": "b", "per_metre": 10 }],
    });
    for rate in RATES {
        let mut rig = Rig::new(json!([layer(1, parent.clone()), nursery("b", 200, json!({}))]));
        let children = rig.play(1.0, rate).by_age("b");
        assert_eq!(children.len(), 100);
        for (nth, child) in children.iter().enumerate() {
            let metres = (nth as f32 + 0.5) / 10.0;
            assert_close(child.position, [0.6 * metres, (3.0 - 0.8 * metres).abs(), 0.0], 3e-3);
        }
    }
}

#[test]
fn children_have_children_along_their_own_first_step() {
    let rocket =
        json!({ "initial": { "lifetime": 0.11 }, "on_death": [{ "into": "star", "count": 3 }] });
    let star = json!({ "initial": { "lifetime": 0.5, "speed": 4 }, "on_alive": [{ "into": "spark", "rate": 200 }] });
    for rate in [2, 30, 240] {
        let mut rig = Rig::new(json!([
            layer(1, rocket.clone()),
            nursery("star", 3, star.clone()),
            nursery("spark", 400, json!({}))
        ]));
        let sparks = rig.play(1.0, rate).read("spark");
        assert_eq!((sparks.len(), rig.latest("spark").dropped), (300, 0));
        sparks.iter().for_each(|it| assert_near(it.position.length(), 4.0 * (0.89 - it.age), 2e-3));
    }
}

#[test]
fn children_that_find_no_room_are_counted() {
    for rate in RATES {
        let parent = layer(50, json!({ "on_alive": [{ "into": "b", "rate": 100 }] }));
        let counters =
            Rig::new(json!([parent, nursery("b", 10, json!({}))])).play(1.0, rate).latest("b");
        assert_eq!((counters.born, counters.dropped), (10, 4990));
    }
}

#[test]
fn each_impact_that_is_fast_enough_bears_children_that_face_its_normal() {
    // Between two walls 2 m apart it meets them at 8, 4, 2 and 1 m/s.
    let walls = [-1, 1].map(|side| json!({ "type": "plane_collision", "center": [side, 0, 0], "normal": [-side, 0, 0], "bounce": 0.5 }));
    let rule = json!({ "into": "b", "count": 2, "min_speed": 1.5, "inherit_velocity": 0.5 });
    let ball = layer(
        1,
        json!({ "initial": { "velocity": [8, 0, 0] }, "modifiers": walls, "on_contact": [rule] }),
    );
    let puff = nursery(
        "b",
        20,
        json!({ "shape": { "type": "disc", "radius": 0 }, "initial": { "speed": 1 } }),
    );
    for rate in RATES {
        let mut rig = Rig::new(json!([ball, puff]));
        let puffs = rig.play(4.0, rate).by_age("b");
        assert_eq!((puffs.len(), rig.latest("a").contacts), (6, vec![2, 2]));
        for (pair, (time, wall, speed)) in
            puffs.chunks(2).zip([(0.125, 1.0, 4.0), (0.625, -1.0, 2.0), (1.625, 1.0, 1.0)])
        {
            for puff in pair {
                assert_near(puff.age, 4.0 - time, 2e-3);
                assert_close(puff.velocity, Vec3::X * -wall * (1.0 + 0.5 * speed), 1e-3);
                assert_close(puff.position - puff.velocity * puff.age, Vec3::X * wall, 5e-3);
            }
        }
    }
}

#[test]
fn a_particle_at_rest_bears_no_more() {
    let modifiers = json!([{ "type": "gravity", "strength": 10 }, { "type": "plane_collision" }]);
    let ball = layer(
        1,
        json!({ "offset": [0, 1, 0], "modifiers": modifiers, "on_contact": [{ "into": "b" }] }),
    );
    for rate in RATES {
        assert_eq!(
            Rig::new(json!([ball, nursery("b", 20, json!({}))])).play(2.0, rate).latest("b").born,
            1
        );
    }
}

#[test]
fn a_rule_that_can_never_act_is_refused_with_its_place() {
    let with = |changes: Value| parse(json!([layer(1, changes)]));
    assert_refused(
        with(json!({ "on_contact": [{ "into": "a" }] })),
        &["layers[0].on_contact", "collider"],
    );
    let killer = json!([{ "type": "plane_collision", "kill": true }]);
    assert_refused(
        with(json!({ "modifiers": killer, "on_contact": [{ "into": "a" }] })),
        &["only_on_contact"],
    );
    assert_refused(
        with(json!({ "on_alive": [{ "into": "a" }] })),
        &["layers[0].on_alive[0]", "rate"],
    );
    assert_refused(
        with(json!({ "on_alive": [{ "into": "z", "rate": 1 }] })),
        &["on_alive[0].into", "`z`"],
    );
}
