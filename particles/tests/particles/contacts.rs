//! Colliders and bounds.

use particles::glam::{Vec2, Vec3, Vec3Swizzles};

use crate::rig::*;

fn gravity() -> Value {
    json!({ "type": "gravity", "strength": 9.8 })
}

fn thrown(name: &str, velocity: [f32; 3], modifiers: Value) -> Value {
    layer(1, json!({ "name": name, "initial": { "velocity": velocity }, "modifiers": modifiers }))
}

/// Drops at 300 m/s from a square `half` wide, each leaving one splash that heads along the normal.
fn fast_drops(half: f32, velocity: [f32; 3], colliders: Value) -> Value {
    let drops = json!({
        "shape": { "type": "box", "half_extents": [half, 2, half] },
        "initial": { "velocity": velocity },
        "modifiers": colliders,
        "on_death": [{ "into": "splash", "only_on_contact": true }],
    });
    let splash = json!({ "name": "splash", "capacity": 500, "shape": { "type": "disc", "radius": 0 }, "initial": { "speed": 1e-9 } });
    json!([layer(500, drops), layer(0, splash)])
}

fn hills(place: Vec2) -> Option<f32> {
    Some(2.0 * (place.x * 0.9).sin() * (place.y * 1.3).cos() + 0.2 * place.x)
}

#[test]
fn a_drop_at_300_metres_a_second_splashes_on_a_plane() {
    let plane = json!([{ "type": "plane_collision", "center": [0, 1, 0], "normal": [3, 4, 0], "kill": true }]);
    let mut rig = Rig::new(fast_drops(1.0, [0.0, -300.0, 0.0], plane)).placed(at(0.0, 20.0, 0.0));
    let splashes = rig.run(10, DT).read("splash");
    assert_eq!((splashes.len(), rig.counters("a", 10).contacts[0]), (500, 500));
    for splash in splashes {
        assert_near((splash.position - Vec3::Y).dot(Vec3::new(0.6, 0.8, 0.0)), 0.0, 1e-5);
        assert_close(splash.velocity * 1e9, [0.6, 0.8, 0.0], 1e-3);
    }
}

#[test]
fn a_drop_at_300_metres_a_second_splashes_on_a_ten_centimetre_sphere_above_the_ground() {
    // The ground is listed first and lies within the same step, but the sphere is met first.
    let colliders = json!([
        { "type": "plane_collision", "center": [0, -0.1, 0], "kill": true },
        { "type": "sphere_collision", "radius": 0.05, "kill": true },
    ]);
    let mut rig =
        Rig::new(fast_drops(0.035, [0.0, -300.0, 0.0], colliders)).placed(at(0.0, 20.0, 0.0));
    let splashes = rig.run(10, DT).read("splash");
    assert_eq!((splashes.len(), &*rig.counters("a", 10).contacts), (500, &[0, 500][..]));
    for splash in splashes {
        assert!(splash.position.y > 0.0);
        assert_close(splash.position, splash.velocity * 1e9 * 0.05, 1e-4);
    }
}

#[test]
fn a_slanting_drop_at_300_metres_a_second_splashes_where_it_first_meets_the_heightmap() {
    let (map, velocity) = (heightmap(200, 0.5, hills), Vec3::new(-240.0, -100.0, 150.0));
    let collider = json!([{ "type": "block_collision", "kill": true, "stick": true }]);
    let mut rig =
        Rig::new(fast_drops(5.0, velocity.into(), collider)).placed(at(10.0, 10.0, -10.0));
    rig.particles.set_heightmap(&map).unwrap();
    let splashes = rig.run(20, DT).read("splash");
    assert_eq!(splashes.len(), 500);
    let clearance = |point: Vec3| point.y - map.height_at(point.xz()).unwrap();
    let mut normals_agree = 0;
    for splash in splashes {
        assert_near(clearance(splash.position), 0.0, 1e-4);
        let earlier = |step: i32| splash.position - velocity.normalize() * 0.02 * step as f32;
        assert!((1..400).all(|step| clearance(earlier(step)) > -1e-4), "it passed through a hill");
        let slope = |axis: Vec3| {
            clearance(splash.position + axis * 1e-3) - clearance(splash.position - axis * 1e-3)
        };
        let normal = Vec3::new(slope(Vec3::X), 2e-3, slope(Vec3::Z)).normalize();
        normals_agree += u32::from(normal.distance(splash.velocity * 1e9) < 0.01);
    }
    // The difference straddles a cell's edge for about one point in a hundred.
    assert!(normals_agree > 485, "{normals_agree}");
}

#[test]
fn there_is_no_ground_outside_the_heightmap_on_unknown_cells_or_once_it_is_cleared() {
    let changes = json!({ "capacity": 9, "initial": { "velocity": [0, -60, 0] }, "modifiers": [{ "type": "heightmap_collision", "kill": true }] });
    let mut rig = Rig::new(json!([layer(0, changes)]));
    let survivors = |rig: &mut Rig| {
        rig.emitter().reset();
        for x in [-4.5, -3.5, 0.5, 1.5, 2.5, 3.5, 4.5] {
            rig.emitter().burst("a", Vec3::new(x, 1.0, 0.5), 1).unwrap();
        }
        let mut xs: Vec<_> = rig.run(3, DT).read("a").iter().map(|it| it.position.x).collect();
        xs.sort_by(f32::total_cmp);
        xs
    };
    assert_eq!(survivors(&mut rig).len(), 7);
    rig.particles
        .set_heightmap(&heightmap(9, 1.0, |node| (node != Vec2::new(2.0, 0.0)).then_some(0.0)))
        .unwrap();
    assert_eq!(survivors(&mut rig), [-4.5, 1.5, 2.5, 4.5]);
    rig.particles.clear_heightmap();
    assert_eq!(survivors(&mut rig).len(), 7);
}

#[test]
fn every_collider_reflects_by_bounce_and_slows_by_friction() {
    let colliders = [
        json!({ "type": "plane_collision" }),
        json!({ "type": "plane_collision", "center": [0, -1, 0], "space": "emitter" }),
        json!({ "type": "sphere_collision", "center": [0.5, -2, 0], "radius": 2 }),
        json!({ "type": "sphere_collision", "center": [0.5, -3, 0], "radius": 2, "space": "emitter" }),
        json!({ "type": "heightmap_collision" }),
        json!({ "type": "sdf_collision" }),
    ];
    let layers = colliders.into_iter().enumerate().map(|(index, mut collider)| {
        (collider["bounce"], collider["friction"]) = (0.5.into(), 0.25.into());
        thrown(&index.to_string(), [4.0, -8.0, 0.0], json!([collider]))
    });
    let sdf = json!({ "type": "box", "center": [0, -1, 0], "half_extents": [9, 1, 9] });
    let mut rig = Rig::new(json!({ "layers": layers.collect::<Vec<_>>(), "sdf": sdf }))
        .placed(at(0.0, 1.0, 0.0));
    rig.particles.set_heightmap(&heightmap(8, 1.0, |_| Some(0.0))).unwrap();
    rig.run(2, 0.1);
    for name in ["0", "1", "2", "3", "4", "5"] {
        let particle = rig.only(name);
        // It lands at x = 0.5 after 0.125 s, and flies on for the rest of the step.
        assert_close(particle.position, [0.725, 0.3, 0.0], 1e-4);
        assert_close(particle.velocity, [3.0, 4.0, 0.0], 1e-3);
        assert_eq!(rig.counters(name, 2).contacts, [1]);
    }
}

#[test]
fn a_particle_at_rest_on_a_collider_does_not_jitter() {
    let colliders = [
        json!({ "type": "plane_collision", "space": "emitter", "center": [0, -0.5, 0], "bounce": 0.6 }),
        json!({ "type": "plane_collision", "space": "emitter", "center": [0, -0.5, 0], "normal": [1, 3, 1], "bounce": 0.6, "friction": 1 }),
        json!({ "type": "sphere_collision", "space": "emitter", "center": [0, -1.5, 0], "radius": 1, "bounce": 0.6 }),
        json!({ "type": "heightmap_collision", "bounce": 0.6, "friction": 1 }),
        json!({ "type": "sdf_collision", "bounce": 0.6, "friction": 1 }),
    ];
    let layers: Vec<_> = (0..)
        .zip(colliders)
        .map(|(at, it): (u8, _)| thrown(&at.to_string(), [0.0; 3], json!([gravity(), it])))
        .collect();
    let sdf = json!({ "type": "sphere", "center": [0.2, -1.5, 0], "radius": 1 });
    let file = json!({ "layers": layers, "sdf": sdf, "sdf_space": "emitter" });
    let mut rig = Rig::new(file).placed(at(3000.3, 100.0, -2000.2));
    let mut map = heightmap(16, 0.5, |_| None);
    map.center_on(Vec2::new(3000.0, -2000.0)).unwrap();
    map.bake(|patch| patch.fill(|place| Some(99.5 + 0.3 * (place.x - 3000.0))));
    rig.particles.set_heightmap(&map).unwrap();
    let names = ["0", "1", "2", "3", "4"];
    rig.run(240, DT);
    let settled = names.map(|name| (rig.only(name), rig.counters(name, 240).contacts));
    for step in 241..246 {
        rig.run(1, DT);
        for (name, (particle, contacts)) in names.iter().zip(&settled) {
            let now = rig.only(name);
            assert_eq!(now.position, particle.position, "layer {name}");
            assert!(
                (99.0..99.9).contains(&now.position.y) && now.velocity.length() < 1e-5,
                "{now:?}"
            );
            assert!(contacts[0] > 1 && rig.counters(name, step).contacts == *contacts);
        }
    }
}

#[test]
fn a_particle_slides_along_a_floor_and_stays_out_of_a_wall_and_a_hill() {
    let wall = json!({ "type": "plane_collision", "center": [3, 0, 0], "normal": [-1, 0, 0] });
    let push = json!({ "type": "force", "direction": [1, 0, 0], "strength": 1 });
    let mut rig = Rig::new(json!([
        thrown("free", [2.0, 0.0, 0.0], json!([gravity(), { "type": "plane_collision" }])),
        thrown(
            "walled",
            [50.0, 0.0, 0.0],
            json!([gravity(), push, { "type": "plane_collision" }, wall])
        ),
        thrown("uphill", [6.0, 0.0, 0.0], json!([gravity(), { "type": "heightmap_collision" }])),
    ]));
    let map = heightmap(64, 0.25, |place| Some(0.2 * place.x * place.x));
    rig.particles.set_heightmap(&map).unwrap();
    for _ in 0..30 {
        let climber = rig.run(1, DT).only("uphill").position;
        assert!(climber.y >= map.height_at(climber.xz()).unwrap() - 1e-4 && climber.x > 0.0);
    }
    assert_close(rig.only("free").position, [1.0, 0.0, 0.0], 1e-4);
    assert_close(rig.only("walled").position, [3.0, 0.0, 0.0], 1e-4);
}

#[test]
fn a_particle_slides_along_a_sharp_groove_and_rests_in_a_funnel_or_under_a_later_force() {
    let side =
        |x: f32, z: f32| json!({ "type": "plane_collision", "normal": [x, 0.3, z], "bounce": 0.3 });
    let mut rig = Rig::new(json!([
        thrown("groove", [0.0, 0.0, 1.0], json!([gravity(), side(1.0, 0.0), side(-1.0, 0.0)])),
        thrown(
            "funnel",
            [0.0; 3],
            json!([gravity(), side(1.0, 0.0), side(-0.5, 0.9), side(-0.5, -0.8)])
        ),
        thrown("after", [0.0; 3], json!([{ "type": "plane_collision", "bounce": 0.5 }, gravity()])),
    ]))
    .placed(at(0.05, 0.5, 0.0));
    let names = ["groove", "funnel", "after"];
    rig.run(240, DT);
    let contacts = names.map(|name| rig.counters(name, 240).contacts);
    let start = rig.only("groove").position;
    rig.run(60, DT);
    assert_eq!(names.map(|name| rig.counters(name, 300).contacts), contacts);
    assert_close(rig.only("groove").position, start.with_x(0.0).with_y(0.0) + Vec3::Z, 1e-3);
    assert_close(rig.only("groove").velocity, Vec3::Z, 1e-4);
    assert_close(rig.only("funnel").position, Vec3::ZERO, 1e-3);
    assert_close(rig.only("funnel").velocity, Vec3::ZERO, 1e-4);
}

#[test]
fn the_collider_met_first_wins_across_other_modifiers() {
    let drag = json!({ "type": "drag", "coefficient": 0 });
    let plane = json!({ "type": "plane_collision", "center": [0, -0.1, 0], "kill": true });
    let sphere = json!({ "type": "sphere_collision", "radius": 0.05, "kill": true });
    let wall = json!({ "type": "plane_collision", "center": [2, 0, 0], "normal": [-1, 0, 0] });
    let floor = json!({ "type": "plane_collision", "center": [0, 1, 0] });
    let mut rig = Rig::new(json!([
        thrown("drop", [0.0, -300.0, 0.0], json!([plane, drag, sphere])),
        thrown("slider", [300.0, 0.0, 0.0], json!([gravity(), wall, drag, floor])),
    ]))
    .placed(at(0.0, 1.0, 0.0));
    assert_eq!(rig.run(2, DT).counters("drop", 2).contacts, [0, 1]);
    assert_close(rig.only("slider").position, [2.0, 1.0, 0.0], 1e-4);
}

#[test]
fn a_stuck_particle_keeps_its_impact_direction_and_still_ages_and_fades() {
    let modifiers = json!([
        { "type": "heightmap_collision", "stick": true, "bounce": 1 },
        { "type": "radial_force", "center": [0, 0, -9], "strength": 50 },
        { "type": "alpha_over_lifetime", "start": 1, "end": 0 },
    ]);
    let changes =
        json!({ "initial": { "lifetime": 4, "velocity": [3, -4, 0] }, "modifiers": modifiers });
    let mut rig = Rig::new(json!([layer(1, changes)])).placed(at(0.0, 1.0, 0.0));
    rig.particles.set_heightmap(&heightmap(8, 1.0, |_| Some(0.0))).unwrap();
    let flake = rig.run(6, 0.5).only("a");
    assert!(flake.stuck);
    assert_close(flake.position, [0.75, 0.0, 0.0], 1e-5);
    assert_close(flake.velocity, [0.6, -0.8, 0.0], 1e-5);
    assert_near(flake.color.w, 0.25, 1e-5);
    assert_eq!(rig.counters("a", 6).contacts, [1]);
    assert!(rig.run(2, 0.5).read("a").is_empty());
}

#[test]
fn each_dynamic_sphere_moves_on_its_own_and_radius_zero_turns_it_off() {
    let sphere = |dynamic| json!({ "type": "sphere_collision", "center": [0, -50, 0], "radius": 1, "dynamic": dynamic, "kill": true });
    let falling = |name, spheres| {
        layer(
            0,
            json!({ "name": name, "capacity": 9, "initial": { "velocity": [0, -100, 0] }, "modifiers": spheres }),
        )
    };
    let mut rig = Rig::new(json!([
        falling("a", json!([sphere(true), sphere(false), sphere(true)])),
        falling("b", json!([sphere(true)]))
    ]));
    for (index, x, radius) in [(0, 10.0, 1.0), (1, 20.0, 1.0), (2, 0.0, 0.0)] {
        rig.emitter().set_sphere(index, Vec3::new(x, -5.0, 0.0), radius).unwrap();
    }
    for (layer, x, count) in [("a", 0.0, 1), ("a", 10.0, 2), ("a", 20.0, 3), ("b", 0.0, 4)] {
        rig.emitter().burst(layer, Vec3::X * x, count).unwrap();
    }
    rig.run(1, 1.0);
    assert_eq!((rig.counters("a", 1).contacts, rig.counters("b", 1).alive), (vec![2, 1, 3], 4));
    assert_refused(rig.emitter().set_sphere(3, Vec3::ZERO, 1.0), &["index", "3 dynamic"]);
}

#[test]
fn bounds_kill_at_their_face_and_are_no_contact() {
    let bounded = |space| {
        let mut bounded = thrown(
            space,
            [1.0, 0.0, 0.0],
            json!([{ "type": "bounds", "min": [-9, -9, -9], "max": [4.5, 9, 9], "space": space }]),
        );
        bounded["on_death"] =
            json!([{ "into": "child", "count": 5, "only_on_contact": true }, { "into": "child" }]);
        bounded
    };
    let child = layer(0, json!({ "name": "child", "capacity": 20 }));
    let mut rig =
        Rig::new(json!([bounded("world"), bounded("emitter"), child])).placed(at(2.0, 0.0, 0.0));
    assert_eq!(rig.run(3, 1.0).only("child").position.x, 4.5);
    assert_eq!(rig.run(1, 1.0).only("emitter").position.x, 6.0);
    assert_eq!(rig.run(1, 1.0).read("child").len(), 2);
}
