//! Width and height apart, pivots, upright and tumbling particles, and the flipbook's choices.

use std::f32::consts::{FRAC_PI_2, TAU};

use particles::glam::camera::rh::{proj::directx, view::look_at_mat4};
use particles::glam::{Mat4, Vec2, Vec3, Vec4};

use crate::canvas::{Canvas, Picture};
use crate::geometry::{FRAMES, assert_frame, picture, rig};
use crate::rasteriser::TOLERANCE;
use crate::rig::*;

/// The default canvas without perspective.
pub fn flat() -> Canvas {
    let mut canvas = Canvas::new();
    canvas.view.clip_from_view = directx::orthographic(-4.0, 4.0, -4.0, 4.0, 50.0, 0.1);
    canvas
}

/// That the picture is a rectangle with this centre and size, in metres.
#[track_caller]
pub fn assert_rectangle(picture: &Picture, center: [f32; 2], size: [f32; 2]) {
    let (found, deviation) = picture.spread();
    let found = (found - 64.0) * Vec2::new(1.0, -1.0) / 16.0;
    assert!(found.abs_diff_eq(center.into(), 0.02), "centred on {found}");
    let sides = deviation * 12f32.sqrt() / 16.0;
    assert!(sides.abs_diff_eq(size.into(), 0.04), "its sides are {sides}");
    assert_near(picture.sum().x / (256.0 * size[0] * size[1]), 1.0, 0.02);
}

/// A hundred particles in a grid that fills the canvas, and their places.
fn grid(initial: Value, render: Value) -> (Rig, Vec<Vec2>) {
    let mut rig =
        rig(json!({ "capacity": 100, "spawn": {}, "initial": initial, "render": render }));
    let place = |nth: u8| Vec2::new((nth % 10).into(), (nth / 10).into()) * 0.75 - 3.375;
    let places: Vec<_> = (0..100).map(place).collect();
    places.iter().for_each(|it| rig.emitter().burst("a", it.extend(0.0), 1).unwrap());
    rig.run(1, 0.0);
    (rig, places)
}

#[test]
fn the_pivot_sits_at_the_particle_which_turns_about_it() {
    for (size, canvas) in [(2.0, Canvas::new()), (0.5, Canvas::new().computed_only())] {
        for (rotation, center) in [(0.0, [-0.25, 0.5]), (FRAC_PI_2, [-0.5, -0.25])] {
            let render = json!({ "profile": "square", "pivot": [0.25, -0.5] });
            let mut rig =
                rig(json!({ "initial": { "size": size, "rotation": rotation }, "render": render }));
            assert_rectangle(&canvas.draw(rig.run(1, 0.0)), center.map(|it| it * size), [size; 2]);
        }
    }
}

#[test]
fn the_aspect_and_its_curve_set_the_height_of_sprites_on_both_paths_and_of_meshes() {
    let cube = json!({ "geometry": "mesh", "mesh": "cube", "facing": "axis" });
    let sprite = json!({ "profile": "square" });
    let cases =
        [(&sprite, 1.0, flat()), (&sprite, 0.375, flat().computed_only()), (&cube, 1.0, flat())];
    for (render, size, canvas) in cases {
        let mut render = render.clone();
        render["aspect_curve"] = json!([{ "at": 0, "value": 1 }, { "at": 1, "value": 3 }]);
        render["pivot"] = json!([0, -0.5]);
        for rate in [20, 60] {
            let initial = json!({ "size": size, "aspect": 1.0 / 0.75, "lifetime": 2 });
            let mut rig = rig(json!({ "initial": initial, "render": render }));
            assert_rectangle(&canvas.draw(rig.play(0.5, rate)), [0.0, size], [size, 2.0 * size]);
        }
    }
}

#[test]
fn the_particles_of_a_local_layer_turn_and_scale_with_the_emitter() {
    let renders = [
        json!({ "profile": "square", "facing": "upright" }),
        json!({ "profile": "square", "facing": "axis", "axis": [0, 0, 1] }),
        json!({ "geometry": "mesh", "mesh": "cube", "facing": "axis" }),
    ];
    let turned = Mat4::from_rotation_z(FRAC_PI_2) * Mat4::from_scale(Vec3::splat(2.0));
    for mut render in renders {
        render["pivot"] = json!([0, -0.5]);
        for (space, center, size) in
            [("local", [-1.5, 0.0], [3.0, 1.0]), ("world", [0.0, 0.75], [0.5, 1.5])]
        {
            let initial = json!({ "size": 0.5, "aspect": 3 });
            let mut rig = rig(json!({ "space": space, "initial": initial, "render": render }));
            rig.run(1, DT).emitter().set_transform(turned).unwrap();
            assert_rectangle(&flat().draw(rig.run(1, DT)), center, size);
        }
    }
}

#[test]
fn a_pivot_can_bring_a_particle_from_outside_into_the_view() {
    let cube = json!({ "geometry": "mesh", "mesh": "cube", "facing": "axis" });
    for mut render in [json!({ "profile": "square" }), cube] {
        render["pivot"] = json!([-4, 0]);
        let mut rig =
            rig(json!({ "initial": { "size": 2 }, "render": render })).placed(at(-9.0, 0.0, 0.0));
        assert_rectangle(&flat().draw(rig.run(1, 0.0)), [-1.0, 0.0], [2.0, 2.0]);
    }
}

#[test]
fn an_upright_particle_keeps_its_axis_and_turns_to_the_camera() {
    let cube = json!({ "geometry": "mesh", "mesh": "cube" });
    // From 60° above, a sprite is half as high. A cube shows its top as well.
    for (mut render, height) in [(json!({ "profile": "square" }), 1.0), (cube, 1.0 + 3f32.sqrt())] {
        render["facing"] = "upright".into();
        let mut rig = rig(json!({ "initial": { "size": 2 }, "render": render }));
        for bearing in [0.0f32, 1.0, 4.0] {
            let eye = Vec3::new(bearing.sin(), 3f32.sqrt(), bearing.cos()) * 5.0;
            let mut canvas = flat();
            canvas.view.view_from_world = look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
            assert_rectangle(&canvas.draw(rig.run(1, 0.0)), [0.0; 2], [2.0, height]);
        }
    }
    let render = json!({ "facing": "upright", "axis": [1, 0, 0], "texture": "frames" });
    assert_frame(picture(json!({ "initial": { "size": 2 }, "render": render })).at(0.5, 0.5), 0);
}

#[test]
fn tumbling_sprites_face_every_way_and_come_round_after_a_turn() {
    let draw = |rotation: f32, canvas: Canvas| {
        let render = json!({ "facing": "tumble", "profile": "square", "blend": "additive" });
        let shape = json!({ "type": "box", "half_extents": [3, 3, 0] });
        let initial = json!({ "size": 0.25, "rotation": rotation });
        let cloud = layer(4000, json!({ "shape": shape, "initial": initial, "render": render }));
        canvas.draw(Rig::new(json!([cloud])).run(1, 0.0))
    };
    let pictures = [0.0, 1.5, TAU].map(|rotation| draw(rotation, flat()));
    for picture in &pictures {
        // Over all orientations, a flat shape shows half its area.
        assert_near(picture.sum().x / (4000.0 * 16.0), 0.5, 0.02);
    }
    assert!(pictures[0].difference(&pictures[1]) > 0.1);
    assert!(pictures[0].difference(&pictures[2]) < 1e-3);
    let difference = pictures[1].difference(&draw(1.5, flat().hardware_only()));
    assert!(difference > 0.0 && difference < TOLERANCE, "{difference}");
}

#[test]
fn tumbling_cubes_show_a_quarter_of_their_surface() {
    let render = json!({ "geometry": "mesh", "mesh": "cube", "facing": "tumble" });
    let (mut rig, _) = grid(json!({ "size": 0.4 }), render);
    assert_near(flat().draw(&mut rig).sum().x / (100.0 * 6.0 * 6.4 * 6.4), 0.25, 0.01);
}

#[test]
fn a_lit_tumbling_sprite_is_matte_on_both_sides_and_may_let_light_through() {
    for (light, through, share) in [(Vec3::Z, 0.0, 1.0), (-Vec3::Z, 0.0, 0.0), (-Vec3::Z, 0.5, 0.5)]
    {
        let render = json!({ "facing": "tumble", "profile": "square", "lit": true, "forward_scatter": through });
        let mut rig = rig(json!({ "initial": { "size": 3 }, "render": render }));
        for seed in 0..6 {
            rig.emitter().set_seed(seed);
            rig.emitter().reset();
            let mut canvas = flat();
            (canvas.view.light_direction, canvas.view.light_color) = (light, Vec3::ONE);
            canvas.view.ambient = Vec3::ZERO;
            let sum = canvas.draw(rig.run(1, 0.0)).sum();
            // Along the line of sight, the light falls off as the area that is seen does.
            assert_near(sum.x / sum.w, share * sum.w / (48.0 * 48.0), 0.01);
        }
    }
}

fn flipbook(mut keys: Value) -> Value {
    (keys["columns"], keys["rows"]) = (2.into(), 2.into());
    json!({ "texture": "frames", "flipbook": keys })
}

#[test]
fn first_frames_are_drawn_evenly_and_then_held_or_played_round() {
    let frames = |rig: &mut Rig, places: &[Vec2]| -> Vec<usize> {
        let picture = Canvas::new().draw(rig);
        let shown = |found: Vec4| {
            let is = |it: &Vec4| found.abs_diff_eq((it.truncate() * it.w).extend(it.w), 0.01);
            FRAMES.iter().position(is).unwrap()
        };
        places.iter().map(|place| shown(picture.at(place.x, place.y))).collect()
    };
    for (still, played) in [(true, 0), (false, 2)] {
        let render = flipbook(json!({ "first_frame": [1, 3], "still": still }));
        let (mut rig, places) = grid(json!({ "size": 0.4, "lifetime": 4 }), render);
        let first = frames(&mut rig, &places);
        let counts = [0, 1, 2, 3].map(|frame| first.iter().filter(|&&it| it == frame).count());
        assert!(counts[0] == 0 && counts[1..].iter().all(|it| (20..47).contains(it)), "{counts:?}");
        let expected: Vec<_> = first.iter().map(|frame| (frame + played) % 4).collect();
        assert_eq!(frames(rig.run(1, 2.5), &places), expected);
    }
}

#[test]
fn frames_fade_into_the_next_round_a_loop_but_not_past_the_end_of_a_life() {
    let premultiplied = FRAMES.map(|it| (it.truncate() * it.w).extend(it.w));
    for (fps, age, from, to) in [(0, 1.25, 1, 2), (0, 3.25, 3, 3), (1, 3.25, 3, 0)] {
        for (size, canvas) in [(2.0, Canvas::new()), (0.3, Canvas::new().computed_only())] {
            for rate in [20, 60] {
                let render = flipbook(json!({ "fps": fps, "cross_fade": true }));
                let mut rig =
                    rig(json!({ "initial": { "size": size, "lifetime": 4 }, "render": render }));
                let found = canvas.draw(rig.play(age, rate)).at(0.0, 0.0);
                let expected = premultiplied[from].lerp(premultiplied[to], 0.25);
                assert!(found.abs_diff_eq(expected, 0.01), "{fps} at {age}: {found}");
            }
        }
    }
}

#[test]
fn keys_that_could_do_nothing_are_refused_with_their_place() {
    let curve = json!([{ "at": 0, "value": 2 }]);
    let cases = [
        (json!({ "geometry": "ribbon", "pivot": [0, 1] }), "pivot", "`sprite` or `mesh`"),
        (json!({ "geometry": "trail", "facing": "tumble" }), "facing", "`sprite` or `mesh`"),
        (json!({ "geometry": "ribbon", "facing": "upright" }), "facing", "`sprite` or `mesh`"),
        (json!({ "geometry": "ribbon", "aspect_curve": curve }), "aspect_curve", "`mesh`"),
        (json!({ "strip_points": 4 }), "strip_points", "`ribbon`"),
        (flipbook(json!({ "first_frame": [0, 4] })), "flipbook.first_frame", "last frame is 3"),
        (flipbook(json!({ "still": true, "fps": 2 })), "flipbook.still", "`fps`"),
        (flipbook(json!({ "still": true, "cross_fade": true })), "flipbook.still", "`cross_fade`"),
    ];
    for (render, key, words) in cases {
        let result = parse(json!([layer(1, json!({ "render": render }))]));
        assert_refused(result, &[&format!("layers[0].render.{key}"), words]);
    }
}
