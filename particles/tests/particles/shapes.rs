//! Births on rings, lines, meshes and distance fields, and fields of forces.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_3};

use particles::glam::{DAffine3, Mat4, UVec3, Vec2, Vec3};
use particles::*;

use crate::canvas::{self, Canvas};
use crate::rig::*;

const COUNT: u32 = 4000;

fn on(shape: Value) -> Value {
    layer(COUNT, json!({ "shape": shape, "initial": { "speed": 1 } }))
}

/// Where they were born, and their headings, worked back from half a second later.
fn starts(rig: &mut Rig, rate: u32) -> Vec<(Vec3, Vec3)> {
    let particles = rig.play(0.5, rate).read("a");
    assert_eq!(particles.len(), COUNT as usize);
    particles.iter().map(|it| (it.position - it.velocity * it.age, it.velocity)).collect()
}

fn share(starts: &[(Vec3, Vec3)], wanted: impl Fn(Vec3) -> bool) -> f32 {
    mean(starts.iter().map(|start| f32::from(wanted(start.0))))
}

#[test]
fn a_ring_bears_evenly_over_its_band_and_outwards() {
    for rate in RATES {
        let thin = starts(&mut Rig::new(json!([on(json!({ "type": "ring", "radius": 2 }))])), rate);
        thin.iter()
            .for_each(|&(place, heading)| assert_close(place, heading.with_y(0.0) * 2.0, 1e-3));
        assert_near(share(&thin, |it| it.x > 0.0 && it.z < 0.0), 0.25, 0.03);
        let band = starts(
            &mut Rig::new(json!([on(json!({ "type": "ring", "radius": 2, "thickness": 2 }))])),
            rate,
        );
        band.iter().for_each(|start| assert_near(start.0.length(), 2.0, 1.001));
        assert_near(share(&band, |it| it.length() < 2.0), 3.0 / 8.0, 0.03);
    }
}

#[test]
fn a_line_bears_evenly_between_its_ends() {
    for rate in RATES {
        let all = starts(
            &mut Rig::new(json!([on(
                json!({ "type": "line", "start": [1, 0, 0], "end": [5, 0, 8] })
            )])),
            rate,
        );
        all.iter().for_each(|&(place, _)| {
            assert_close(place, [place.x.clamp(1.0, 5.0), 0.0, 2.0 * (place.x - 1.0)], 1e-3)
        });
        assert_near(share(&all, |it| it.x < 2.0), 0.25, 0.03);
    }
}

/// Two right triangles: one of area 0.5 that faces +Z, and one with legs of `leg` at x = 5 that faces +X.
fn triangles(leg: f32) -> Mesh {
    let small = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|it| Vertex::new(it, Vec3::Z, it.truncate()));
    let large = [Vec3::ZERO, Vec3::Y, Vec3::Z]
        .map(|it| Vertex::new(it * leg + Vec3::X * 5.0, Vec3::X, Vec2::ZERO));
    Mesh::new(&[small, large].concat(), &[0, 1, 2, 3, 4, 5]).unwrap()
}

fn on_mesh(layer: Value) -> Rig {
    Rig::with(
        &effect(json!([layer])),
        &Assets::default().mesh("body", triangles(3.0)),
        canvas::target(),
    )
}

#[test]
fn a_mesh_bears_evenly_by_area_along_its_normals_as_the_host_animates_it() {
    for rate in RATES {
        let mut rig = on_mesh(on(json!({ "type": "mesh", "mesh": "body" })));
        let all = starts(&mut rig, rate);
        all.iter().for_each(|&(place, heading)| {
            assert_close(heading, if place.x > 4.0 { Vec3::X } else { Vec3::Z }, 1e-5)
        });
        assert_near(share(&all, |it| it.x < 4.0), 0.1, 0.02);
        assert_near(share(&all, |it| it.x > 4.0 && it.y + it.z < 1.5), 0.9 / 4.0, 0.03);

        rig.particles.set_shape_mesh(rig.effect, "body", &triangles(1.0)).unwrap();
        rig.emitter().reset();
        assert_near(share(&starts(&mut rig, rate), |it| it.x < 4.0), 0.5, 0.03);
    }
}

#[test]
fn logic_reads_the_texture_coordinates_of_the_birthplace() {
    let keep = json!({ "type": "expression", "graph": graph(json!([set("size", json!(["y", "shape_uv"]))])) });
    let mut rig = on_mesh(layer(
        200,
        json!({ "shape": { "type": "mesh", "mesh": "body" }, "modifiers": [keep] }),
    ));
    let particles = rig.run(3, DT).read("a");
    assert!(particles.iter().any(|it| it.size > 0.3));
    particles
        .iter()
        .filter(|it| it.position.x < 4.0)
        .for_each(|it| assert_near(it.size, it.position.y, 1e-5));
}

#[test]
fn a_mesh_that_cannot_serve_is_refused() {
    let shape = on(json!({ "type": "mesh", "mesh": "body" }));
    let mut rig = on_mesh(shape.clone());
    let particles = &mut rig.particles;
    assert_refused(
        particles.set_shape_mesh(rig.effect, "body", &Mesh::cube()),
        &["12 triangles", "has 2"],
    );
    assert_refused(
        particles.set_shape_mesh(rig.effect, "head", &Mesh::cube()),
        &["`head`", "`body`"],
    );
    let point = Mesh::new(&[Vertex::new(Vec3::X, Vec3::Y, Vec2::ZERO)], &[0; 3]).unwrap();
    let file = effect(json!([shape]));
    assert_refused(
        particles.add_effect(&file, &Assets::default().mesh("body", point)),
        &["layers[0].shape.mesh", "no area"],
    );
    assert_refused(
        particles.add_effect(&file, &Assets::default()),
        &["layers[0].shape.mesh", "`body`"],
    );
}

#[test]
fn a_distance_field_bears_evenly_on_its_surface() {
    let balls = [(-3, 1), (3, 2)]
        .map(|(x, radius)| json!({ "type": "sphere", "center": [x, 0, 0], "radius": radius }));
    let file = json!({ "sdf": { "type": "union", "shapes": balls }, "sdf_space": "emitter", "layers": [on(json!({ "type": "sdf_surface" }))] });
    for rate in RATES {
        let all = starts(&mut Rig::new(file.clone()).placed(at(0.0, 7.0, 0.0)), rate);
        for &(place, heading) in &all {
            let (x, radius) = if place.x < 0.0 { (-3.0, 1.0) } else { (3.0, 2.0) };
            assert_close(place, Vec3::new(x, 7.0, 0.0) + heading * radius, 0.01);
        }
        assert_near(share(&all, |it| it.x < 0.0), 0.2, 0.03);
        assert_near(share(&all, |it| it.x > 4.0), 0.8 / 4.0, 0.03);
    }
    let endless =
        json!({ "sdf": { "type": "plane" }, "layers": [on(json!({ "type": "sdf_surface" }))] });
    assert_refused(parse(endless), &["layers[0].shape", "bounded"]);
}

#[test]
fn a_force_field_accelerates_by_its_interpolated_samples_and_only_in_its_box() {
    // Along X, by 1 + 2z.
    let vectors = (0..12).map(|sample| Vec3::X * (1.0 + 4.0 * (sample / 4) as f32)).collect();
    let grid = ForceGrid::new(
        Vec3::new(-9.0, -1.0, 0.0),
        Vec3::new(9.0, 1.0, 4.0),
        UVec3::new(2, 2, 3),
        vectors,
    )
    .unwrap();
    let field = json!([{ "type": "force_field", "grid": "wind", "strength": 0.5 }]);
    let file = effect(json!([layer(
        50,
        json!({ "shape": { "type": "line", "start": [0, 0, 0], "end": [0, 0, 6] }, "modifiers": field })
    )]));
    for rate in RATES {
        let mut rig =
            Rig::with(&file, &Assets::default().force_grid("wind", grid.clone()), canvas::target());
        for Particle { position, velocity, .. } in rig.play(1.0, rate).read("a") {
            assert_close(
                velocity,
                Vec3::X * if position.z < 4.0 { 0.5 + position.z } else { 0.0 },
                1e-3,
            );
        }
        assert_refused(
            rig.particles.add_effect(&file, &Assets::default()),
            &["layers[0].modifiers[0].grid", "`wind`"],
        );
    }
}

#[test]
fn a_rotation_turns_the_shape_and_its_direction_before_the_offset() {
    let mut upright = on(json!({ "type": "disc", "radius": 1 }));
    (upright["rotation"], upright["offset"]) = (json!([FRAC_PI_2, FRAC_PI_2, 0]), json!([3, 0, 0]));
    for rate in RATES {
        let all = starts(&mut Rig::new(json!([upright])), rate);
        all.iter()
            .for_each(|&(place, heading)| assert_close(heading * place.x, [3.0, 0.0, 0.0], 1e-3));
        assert_near(share(&all, |it| it.y > 0.0 && it.z > 0.0), 0.25, 0.03);
    }
}

#[test]
fn a_sprite_can_face_the_way_of_its_shape_through_turns_and_rebases() {
    let shown = |space: &str, turn: fn(&mut Rig)| {
        let flake = json!({
            "space": space, "shape": { "type": "disc", "radius": 0 }, "rotation": [FRAC_PI_2, 0, 0],
            "initial": { "size": 2 }, "render": { "facing": "shape" },
        });
        let mut rig = Rig::new(json!([layer(1, flake)]));
        let whole = Canvas::new().draw(rig.run(1, DT)).sum().x;
        turn(&mut rig);
        Canvas::new().draw(rig.run(1, DT)).sum().x / whole
    };
    let steer: fn(&mut Rig) =
        |rig| rig.emitter().set_transform(Mat4::from_rotation_y(FRAC_PI_3)).unwrap();
    let rebase: fn(&mut Rig) =
        |rig| rig.particles.rebase(DAffine3::from_rotation_y(FRAC_PI_3.into())).unwrap();
    for (space, turn, share) in [
        ("world", steer, 1.0),
        ("local", steer, 0.5),
        ("world", rebase, 0.5),
        ("local", rebase, 0.5),
    ] {
        assert_near(shown(space, turn), share, 0.02);
    }
}

#[test]
fn keys_that_could_never_show_are_refused() {
    let with = |changes: Value| parse(json!([layer(1, changes)]));
    assert_refused(
        with(json!({ "shape": { "type": "ring", "radius": 1, "thickness": 5 } })),
        &["shape.thickness"],
    );
    assert_refused(
        with(json!({ "initial": { "spin": 1 }, "render": { "geometry": "trail" } })),
        &["initial.spin"],
    );
    assert_refused(
        with(json!({ "spawn": { "bursts": [{ "time": 0, "count": 1, "interval": 1 }] } })),
        &["interval", "cycles"],
    );
    let fade = json!([{ "type": "color_over_lifetime", "start_color": [1, 1, 1, 1], "end_color": [1, 1, 1, 0] }]);
    assert_refused(
        with(json!({ "initial": { "second_color": [1, 0, 0, 1] }, "modifiers": fade })),
        &["initial.second_color"],
    );
}
