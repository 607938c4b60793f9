//! Results agree within 5% from 30 to 240 Hz: cases with a known answer. `step_rate_law` has the
//! random ones.

use std::f32::consts::FRAC_PI_2;

use particles::glam::{Mat4, Vec3, Vec3Swizzles};

use crate::rig::*;

const RATES: [u32; 4] = [30, 60, 144, 240];

/// Starts afresh at each rate, and gives `check` the rate.
fn at_each_rate(rig: &mut Rig, mut check: impl FnMut(&mut Rig, u32)) {
    for rate in RATES {
        println!("at {rate} Hz");
        rig.emitter().reset();
        check(rig, rate);
    }
}

fn gravity() -> Value {
    json!({ "type": "gravity", "strength": 9.8 })
}

fn thrown(name: &str, velocity: [f32; 3], modifiers: Value) -> Value {
    layer(1, json!({ "name": name, "initial": { "velocity": velocity }, "modifiers": modifiers }))
}

/// One layer for each kind of collider, each a floor at y = 0 with `response`.
fn on_each_floor(velocity: [f32; 3], response: Value) -> Rig {
    let layers = FLOORS.map(|kind| {
        let mut floor = response.clone();
        floor["type"] = kind.into();
        thrown(kind, velocity, json!([gravity(), floor]))
    });
    let sdf = json!({ "type": "box", "center": [0, -1, 0], "half_extents": [30, 1, 30] });
    let mut rig = Rig::new(json!({ "layers": layers, "sdf": sdf }));
    rig.particles.set_heightmap(&heightmap(64, 1.0, |_| Some(0.0))).unwrap();
    rig
}

const FLOORS: [&str; 3] = ["plane_collision", "heightmap_collision", "sdf_collision"];

#[test]
fn a_slide_ends_after_the_same_distance_on_every_floor() {
    at_each_rate(&mut on_each_floor([5.0, 0.0, 0.0], json!({ "friction": 0.1 })), |rig, rate| {
        rig.play(2.0, rate);
        // The sum of 5 m/s × 1/60 s × 0.9ⁿ.
        FLOORS
            .iter()
            .for_each(|floor| assert_close(rig.only(floor).position, [0.75, 0., 0.], 2e-3));
    });
}

#[test]
fn a_full_bounce_keeps_its_height_and_its_headway_on_every_floor() {
    let mut rig = on_each_floor([2.0, 0.0, 0.0], json!({ "bounce": 1 })).placed(at(0., 0.5, 0.));
    at_each_rate(&mut rig, |rig, rate| {
        rig.play(4.0, rate);
        for floor in FLOORS {
            let it = rig.only(floor);
            let rise = it.velocity.y - 9.8 * DT / 2.0;
            assert_near(it.position.y + rise * rise / (2.0 * 9.8), 0.5, 5e-3);
            assert_near(it.position.x, 8.0, 0.01);
        }
    });
}

#[test]
fn a_throw_rises_as_far_whether_gravity_is_a_modifier_or_an_expression() {
    let fall =
        json!({ "type": "add", "attribute": "velocity", "value": ["mul", [0, -9.8, 0], "dt"] });
    let mut rig = Rig::new(json!([
        thrown("modifier", [0.0, 2.0, 0.0], json!([gravity()])),
        thrown(
            "logic",
            [0.0, 2.0, 0.0],
            json!([{ "type": "expression", "graph": { "actions": [fall] } }])
        ),
    ]));
    at_each_rate(&mut rig, |rig, rate| {
        rig.play(1.0 / 6.0, rate);
        let ten_steps_at_60_hz = 2.0 / 6.0 - 9.8 * DT * DT * 55.0;
        assert_near(rig.only("modifier").position.y, ten_steps_at_60_hz, 1e-4);
        assert_near(rig.only("logic").position.y, ten_steps_at_60_hz, 1e-4);
    });
}

#[test]
fn a_particle_rattles_between_two_walls_and_leaves_one_that_it_slid_into() {
    let wall = |x: f32| json!({ "type": "plane_collision", "center": [x, 0, 0], "normal": [-x, 0, 0], "bounce": 1 });
    let mut rig = Rig::new(json!([
        thrown("rattle", [50.1, 0.0, 0.0], json!([wall(0.25), wall(-0.25)])),
        thrown(
            "slider",
            [3.75, 0.0, 0.0],
            json!([gravity(), { "type": "plane_collision" }, wall(1.0)])
        ),
    ]));
    at_each_rate(&mut rig, |rig, rate| {
        rig.play(1.0, rate);
        assert_close(rig.only("rattle").position, [0.1, 0.0, 0.0], 2e-3);
        assert_eq!(rig.latest("rattle").contacts, [50, 50]);
        assert_close(rig.only("slider").position, [-1.75, 0.0, 0.0], 2e-3);
    });
}

#[test]
fn a_thin_wall_in_the_floors_own_field_turns_back_a_slide_and_a_low_bounce() {
    let wall = json!({ "type": "box", "center": [2.02, 0, 0], "half_extents": [0.02, 3, 9] });
    let sdf = json!({ "type": "union", "shapes": [{ "type": "plane" }, wall] });
    let modifiers = json!([gravity(), { "type": "sdf_collision", "bounce": 0.6 }]);
    let layers = [
        thrown("slide", [5.0, 0.0, 0.0], modifiers.clone()),
        thrown("bounce", [5.0, 2.0, 0.0], modifiers.clone()),
        thrown("close", [5.0, 1.99, 0.0], modifiers),
    ];
    at_each_rate(&mut Rig::new(json!({ "layers": layers, "sdf": sdf })), |rig, rate| {
        rig.play(1.5, rate);
        for name in ["slide", "bounce", "close"] {
            assert_close(rig.only(name).position, [2.0 - 3.0 * 1.1, 0.0, 0.0], 0.02);
        }
    });
}

#[test]
fn a_particle_pressed_into_a_fields_corner_slides_along_it_and_stops_at_its_end() {
    let room = json!({ "type": "box", "center": [0, 1, 0], "half_extents": [1, 1, 2] });
    let sdf = json!({ "type": "subtraction", "shapes": [{ "type": "sphere", "radius": 9 }, room] });
    let push = json!({ "type": "force", "direction": [1, 0, 0], "strength": 5 });
    let ahead = json!({ "type": "force", "direction": [0, 0, 1], "strength": 1 });
    let layers =
        [thrown("a", [0.0; 3], json!([gravity(), push, ahead, { "type": "sdf_collision" }]))];
    at_each_rate(&mut Rig::new(json!({ "layers": layers, "sdf": sdf })), |rig, rate| {
        assert_close(rig.play(1.5, rate).only("a").position, [1.0, 0.0, 1.1375], 0.01);
        let it = rig.play(1.5, rate).only("a");
        assert_close(it.position, [1.0, 0.0, 2.0], 5e-3);
        assert_close(it.velocity, Vec3::ZERO, 0.01);
        assert_eq!(rig.latest("a").contacts, [2]);
    });
}

#[test]
fn a_slow_particle_three_kilometres_out_keeps_its_speed() {
    let floor = json!({ "type": "plane_collision", "space": "emitter" });
    let velocity = [0.02, 0.0, -0.1];
    let mut rig = Rig::new(json!([
        thrown("adrift", velocity, json!([])),
        thrown("sliding", velocity, json!([gravity(), floor])),
    ]))
    .placed(at(3000.0, 50.0, -3000.0));
    at_each_rate(&mut rig, |rig, rate| {
        rig.play(2.0, rate);
        for name in ["adrift", "sliding"] {
            assert_close(rig.only(name).position, [3000.04, 50.0, -3000.2], 1.5e-3);
        }
    });
}

#[test]
fn a_relay_loses_no_time_even_when_several_legs_fit_in_a_step() {
    let relay = |name: &str, lifetime: f32| {
        let hand_on = json!([{ "into": format!("{name} leg"), "inherit_velocity": 1 }]);
        [
            layer(
                1,
                json!({ "name": name, "initial": { "lifetime": lifetime, "velocity": [10, 0, 0] }, "on_death": hand_on }),
            ),
            layer(
                0,
                json!({ "name": format!("{name} leg"), "initial": { "lifetime": lifetime }, "on_death": hand_on }),
            ),
        ]
    };
    let mut rig = Rig::new(json!([relay("long", 0.05), relay("short", 0.003)].concat()));
    at_each_rate(&mut rig, |rig, rate| {
        rig.play(1.0, rate);
        assert_near(rig.only("long leg").position.x, 10.0, 1e-3);
        assert_near(rig.only("short leg").position.x, 10.0, 1e-3);
        assert_eq!(rig.latest("short leg").born, 333);
    });
}

#[test]
fn children_start_where_and_when_their_parent_ended_however_it_did() {
    let wall = json!({ "type": "plane_collision", "center": [1.05, 0, 0], "normal": [-1, 0, 0], "kill": true });
    let cage = json!({ "type": "bounds", "min": [-1, -1, -1], "max": [1.05, 1, 1] });
    let far_wall = json!({ "type": "plane_collision", "center": [1.06, 0, 0], "normal": [-1, 0, 0], "kill": true });
    let ends = [
        ("age", 0.105, json!([])),
        ("contact", 0.106, json!([wall])),
        ("bounds", 9.0, json!([far_wall, cage])),
    ];
    let layers = ends.iter().flat_map(|(name, lifetime, modifiers)| {
        let child = format!("after {name}");
        let on_death = json!([{ "into": child, "only_on_contact": *name == "contact" }]);
        [
            layer(1, json!({ "name": name, "initial": { "lifetime": lifetime, "velocity": [10, 0, 0] }, "modifiers": modifiers, "on_death": on_death })),
            layer(0, json!({ "name": child, "initial": { "velocity": [0, 0, 2] } })),
        ]
    });
    at_each_rate(&mut Rig::new(layers.collect()), |rig, rate| {
        rig.play(0.5, rate);
        for (name, ..) in &ends {
            let child = rig.only(&format!("after {name}"));
            assert_close(child.position, [1.05, 0.0, 2.0 * 0.395], 1e-3);
            assert_near(child.age, 0.395, 1e-4);
        }
        assert_eq!(rig.latest("bounds").contacts, [0]);
    });
}

#[test]
fn bounds_just_under_a_floor_kill_nothing_that_bounces() {
    let cage = json!({ "type": "bounds", "min": [-9, -0.01, -9], "max": [9, 9, 9] });
    let floor = json!({ "type": "plane_collision", "bounce": 1 });
    let mut rig = Rig::new(json!([thrown("a", [0.0, -7.0, 0.0], json!([cage, floor]))]))
        .placed(at(0.0, 1.0, 0.0));
    at_each_rate(&mut rig, |rig, rate| {
        assert_near(rig.play(0.5, rate).only("a").position.y, 2.5, 1e-3);
    });
}

#[test]
fn a_birth_takes_the_place_of_an_earlier_death_in_the_same_step() {
    let snug = |name, capacity, lifetime, spawn| json!({ "name": name, "capacity": capacity, "spawn": spawn, "initial": { "lifetime": lifetime } });
    let volleys: Vec<_> =
        (0..5).map(|at| json!({ "time": 0.21 * at as f32, "count": 50 })).collect();
    let early = json!([{ "time": 0, "count": 50 }, { "time": 0.21, "count": 50 }]);
    let mut rig = Rig::new(json!([
        snug("exact", 100, 0.1, json!({ "rate": 1000 })),
        snug("crowded", 100, 0.07, json!({ "rate": 20_000 })),
        snug("fleeting", 4, 0.002, json!({ "rate": 1000 })),
        snug("volleys", 50, 0.209, json!({ "bursts": volleys })),
        snug("too early", 50, 0.215, json!({ "bursts": early })),
    ]));
    at_each_rate(&mut rig, |rig, rate| {
        rig.play(1.0, rate);
        assert_near(rig.latest("exact").alive as f32, 100.0, 2.0);
        assert_near(rig.latest("exact").born as f32, 1000.0, 20.0);
        assert_near(rig.latest("crowded").born as f32, 1500.0, 50.0);
        assert_near(rig.latest("fleeting").born as f32, 1000.0, 20.0);
        assert_eq!((rig.latest("volleys").born, rig.latest("too early").born), (250, 50));
        let crowded = rig.latest("crowded");
        assert_eq!(crowded.born + crowded.dropped, 20_000);
    });
}

#[test]
fn births_turn_and_grow_with_the_emitter_through_a_step() {
    let changes = json!({ "capacity": 400, "spawn": { "rate": 400 }, "offset": [1, 0, 0] });
    at_each_rate(&mut Rig::new(json!([layer(0, changes)])), |rig, rate| {
        let pose = |time: f32| {
            Mat4::from_rotation_y(-12.0 * time) * Mat4::from_scale(Vec3::splat(1.0 + 4.0 * time))
        };
        rig.emitter().teleport(pose(0.0)).unwrap();
        rig.follow(0.5, rate, |emitter, time| emitter.set_transform(pose(time)).unwrap());
        let born = rig.read("a");
        assert_eq!(born.len(), 200);
        for it in born {
            assert_close(it.position, pose(0.5 - it.age).transform_point3(Vec3::X), 2e-3);
        }
    });
}

#[test]
fn a_fast_collider_meets_everything_in_its_way() {
    let line = |name, collider| {
        layer(
            200,
            json!({ "name": name, "shape": { "type": "box", "half_extents": [4, 0, 0] }, "offset": [5, 0, 0], "modifiers": [collider] }),
        )
    };
    let layers = [
        line(
            "dynamic",
            json!({ "type": "sphere_collision", "radius": 0.1, "dynamic": true, "kill": true }),
        ),
        line(
            "carried",
            json!({ "type": "sphere_collision", "radius": 0.1, "space": "emitter", "kill": true }),
        ),
        line("field", json!({ "type": "sdf_collision", "kill": true })),
        line("plough", json!({ "type": "sphere_collision", "radius": 0.1, "space": "emitter" })),
    ];
    let sdf = json!({ "type": "sphere", "radius": 0.1 });
    let mut rig = Rig::new(json!({ "layers": layers, "sdf": sdf, "sdf_space": "emitter" }));
    at_each_rate(&mut rig, |rig, rate| {
        rig.emitter().teleport(Mat4::IDENTITY).unwrap();
        rig.emitter().teleport_sphere(0, Vec3::ZERO, 0.1).unwrap();
        rig.follow(0.5, rate, |emitter, time| {
            emitter.set_transform(at(20.0 * time, 0.0, 0.0)).unwrap();
            emitter.set_sphere(0, Vec3::X * 20.0 * time, 0.1).unwrap();
        });
        for name in ["dynamic", "carried", "field"] {
            assert_eq!(rig.latest(name).contacts, [200], "{name}");
        }
        rig.read("plough").iter().for_each(|it| assert_close(it.position, [10.1, 0.0, 0.0], 1e-3));
    });

    // What jumps meets nothing on the way.
    rig.emitter().reset();
    rig.emitter().teleport(Mat4::IDENTITY).unwrap();
    rig.emitter().teleport_sphere(0, Vec3::ZERO, 0.1).unwrap();
    rig.run(1, DT).emitter().teleport(at(10.0, 0.0, 0.0)).unwrap();
    rig.emitter().teleport_sphere(0, Vec3::X * 10.0, 0.1).unwrap();
    rig.run(1, DT);
    assert_eq!(["dynamic", "carried", "field"].map(|name| rig.latest(name).alive), [200; 3]);
}

#[test]
fn a_particle_keeps_its_speed_around_a_smooth_bowl() {
    let hollow = json!({ "type": "subtraction", "shapes": [{ "type": "sphere", "radius": 9 }, { "type": "sphere", "radius": 2 }] });
    let layers = [thrown("a", [8.0, 0.0, 0.0], json!([gravity(), { "type": "sdf_collision" }]))];
    let mut rig = Rig::new(json!({ "layers": layers, "sdf": hollow })).placed(at(0.0, -2.0, 0.0));
    at_each_rate(&mut rig, |rig, rate| {
        let it = rig.play(1.0 / 3.0, rate).only("a");
        let energy = it.velocity.length_squared() / 2.0 + 9.8 * (it.position.y + 2.0);
        assert_near(energy, 32.0, 1.2);
        assert_near(it.position.length(), 2.0, 1e-3);
        assert_near(it.position.xy().to_angle() + FRAC_PI_2, 1.21, 0.04);
    });
}

#[test]
fn every_death_has_its_children_when_more_die_in_a_step_than_the_layer_holds() {
    let floor = json!({ "type": "plane_collision", "center": [0, -1, 0], "kill": true });
    let parent = |name: &str, lifetime: f32| {
        let initial = json!({ "lifetime": lifetime, "velocity": [0, -100, 0] });
        let on_death = json!([{ "into": format!("after {name}"), "count": 2 }]);
        let child = json!({ "name": format!("after {name}"), "capacity": 700, "spawn": {} });
        [
            json!({ "name": name, "capacity": 8, "spawn": { "rate": 600 }, "initial": initial, "modifiers": [floor], "on_death": on_death }),
            layer(0, child),
        ]
    };
    let mut rig = Rig::new(json!([parent("age", 0.002), parent("contact", 9.0)].concat()));
    at_each_rate(&mut rig, |rig, rate| {
        rig.play(0.5, rate);
        for (name, depth) in [("age", -0.2), ("contact", -1.0)] {
            let (parents, children) = (rig.latest(name), rig.read(&format!("after {name}")));
            assert_eq!(children.len() as u64, 2 * (parents.born - parents.alive));
            assert_near(children.len() as f32, 600.0, 30.0);
            children.iter().for_each(|it| assert_close(it.position, [0.0, depth, 0.0], 1e-3));
        }
    });
}

#[test]
fn a_force_that_drag_balances_carries_a_particle_as_far_in_any_order_of_modifiers() {
    let drag = json!({ "type": "drag", "coefficient": 12 });
    let far = json!({ "type": "plane_collision", "center": [0, -99, 0] });
    let slope = json!({ "type": "plane_collision", "normal": [0.75, 1, 0] });
    let radial = json!({ "type": "radial_force", "center": [0, -99, 0], "strength": -9.8 });
    let fall =
        json!({ "type": "add", "attribute": "velocity", "value": ["mul", [0, -9.8, 0], "dt"] });
    let logic = json!({ "type": "expression", "graph": { "actions": [fall] } });
    // The steady speeds at 60 Hz, at which a drag that follows the force takes a fifth of it.
    let (full, less) = (9.8 / 12.0, 0.8 * 9.8 / 12.0);
    let cases = [
        ("drag last", less, json!([gravity(), drag])),
        ("drag first", full, json!([drag, gravity()])),
        ("varying", full, json!([drag, radial])),
        ("logic", full, json!([drag, logic])),
        ("drag after the move", full, json!([gravity(), far, drag])),
        ("both after the move", less, json!([far, gravity(), drag])),
        ("both after, drag first", full, json!([far, drag, gravity()])),
        ("varying after the move", less, json!([far, radial, drag])),
        ("sliding", 0.6 * less, json!([gravity(), drag, slope])),
    ];
    let layers = cases.iter().map(|(name, _, modifiers)| thrown(name, [0.0; 3], modifiers.clone()));
    at_each_rate(&mut Rig::new(layers.collect()), |rig, rate| {
        let places = |rig: &mut Rig| cases.each_ref().map(|it| rig.only(it.0).position);
        let (first, second) = (places(rig.play(0.5, rate)), places(rig.play(0.5, rate)));
        for (((name, speed, _), first), second) in cases.iter().zip(first).zip(second) {
            let found = first.distance(second) / 0.5;
            assert!((found / speed - 1.0).abs() < 0.01, "{name}: {found} m/s for {speed}");
        }
    });
}

#[test]
fn a_layer_with_little_room_to_spare_spaces_its_births_evenly() {
    let cage = json!([{ "type": "bounds", "min": [-1, -1, -1], "max": [0.9, 1, 1] }]);
    let trail = |name, capacity, lifetime, modifiers: &Value| {
        let initial = json!({ "lifetime": lifetime, "velocity": [10, 0, 0] });
        json!({ "name": name, "capacity": capacity, "spawn": { "rate": 1000 }, "initial": initial, "modifiers": modifiers })
    };
    let mut rig = Rig::new(json!([
        trail("age", 95, 0.09, &json!([])),
        trail("bounds", 95, 9.0, &cage),
        trail("crowded", 45, 9.0, &cage),
    ]));
    at_each_rate(&mut rig, |rig, rate| {
        rig.play(2.0, rate);
        for name in ["age", "bounds"] {
            let mut places: Vec<_> = rig.read(name).iter().map(|it| it.position.x).collect();
            places.sort_by(f32::total_cmp);
            assert_eq!((places.len(), rig.latest(name).dropped), (90, 0), "{name}");
            places.windows(2).for_each(|pair| assert_near(pair[1] - pair[0], 0.01, 1e-4));
        }
        assert_near(rig.latest("crowded").born as f32, 1020.0, 25.0);
    });
}

#[test]
fn a_fast_collider_meets_what_lies_on_a_floor() {
    let line = |name, floor: &Value, kill| {
        let sphere =
            json!({ "type": "sphere_collision", "radius": 0.1, "space": "emitter", "kill": kill });
        let shape = json!({ "type": "box", "half_extents": [4, 0, 0] });
        let modifiers = json!([gravity(), floor, sphere]);
        layer(
            200,
            json!({ "name": name, "shape": shape, "offset": [5, 0, 0], "modifiers": modifiers }),
        )
    };
    let plane = json!({ "type": "plane_collision", "friction": 0.3 });
    let mut rig = Rig::new(json!([
        line("plane", &plane, true),
        line("carried", &json!({ "type": "plane_collision", "space": "emitter" }), true),
        line("heightmap", &json!({ "type": "heightmap_collision" }), true),
        line("plough", &plane, false),
    ]));
    rig.particles.set_heightmap(&heightmap(64, 1.0, |_| Some(0.0))).unwrap();
    at_each_rate(&mut rig, |rig, rate| {
        rig.emitter().teleport(Mat4::IDENTITY).unwrap();
        rig.follow(0.5, rate, |emitter, time| {
            emitter.set_transform(at(20.0 * time, 0., 0.)).unwrap()
        });
        for name in ["plane", "carried", "heightmap"] {
            assert_eq!(rig.latest(name).contacts, [0, 200], "{name}");
        }
        rig.read("plough").iter().for_each(|it| assert_close(it.position, [10.1, 0.0, 0.0], 1e-3));
    });
}

#[test]
fn a_passing_sphere_clears_a_lane_of_its_own_width() {
    let sphere = json!({ "type": "sphere_collision", "radius": 0.5, "dynamic": true });
    let changes = json!({ "offset": [2, 0, 0.3], "modifiers": [sphere] });
    at_each_rate(&mut Rig::new(json!([layer(1, changes)])), |rig, rate| {
        rig.emitter().teleport_sphere(0, Vec3::ZERO, 0.5).unwrap();
        rig.follow(0.2, rate, |it, time| it.set_sphere(0, Vec3::X * 20.0 * time, 0.5).unwrap());
        // They meet with the centre at 1.6, and part after a tractrix of r ln(cot(θ/2)).
        assert_close(rig.only("a").position, [1.6 + 0.5 * 3f32.ln(), 0.0, 0.5], 2e-3);
    });
}

#[test]
fn a_brief_blast_throws_a_particle_as_far() {
    let blast = json!({ "type": "radial_force", "center": [-1, 0, 0], "strength": 50 });
    at_each_rate(&mut Rig::new(json!([thrown("a", [0.0; 3], json!([blast]))])), |rig, rate| {
        let ten_steps_at_60_hz = 50.0 * DT * DT * 55.0;
        assert_near(rig.play(1.0 / 6.0, rate).only("a").position.x, ten_steps_at_60_hz, 1e-3);
    });
}
