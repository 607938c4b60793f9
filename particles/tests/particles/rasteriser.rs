//! The compute rasteriser against the hardware path.

use particles::glam::{DAffine3, DVec3, Mat4, Vec3, Vec4};

use crate::canvas::{Canvas, PIXELS_PER_METRE};
use crate::rig::*;

/// The most that the two paths' pictures may differ: their summed absolute difference over their sum.
pub const TOLERANCE: f32 = 0.01;

#[test]
fn both_paths_give_the_same_picture() {
    let looks = [
        (json!({}), json!([0.01, 0.5])),
        (json!({ "profile": "soft", "blend": "additive", "softness": 1 }), json!([0.01, 0.5])),
        (
            json!({ "profile": "square", "facing": "axis", "axis": [1, 1, 1], "lit": true }),
            json!([0.05, 0.4]),
        ),
        (json!({ "facing": "velocity", "stretch": 0.1 }), json!([0.005, 0.1])),
    ];
    for (render, size) in looks {
        let initial = json!({ "size": size, "speed": [0, 12], "rotation": [0, 6], "color": [0.9, 0.6, 0.3, 0.6] });
        let cloud = json!({ "shape": { "type": "box", "half_extents": [5, 5, 3] }, "initial": initial, "render": render });
        let mut cloud = layer(1500, cloud);
        cloud["initial"]["velocity"] = json!([3, 0, 1]);
        let mut rig = Rig::new(json!([cloud]));
        let computed = Canvas::new().wall(-1.0).draw(rig.run(1, 0.0));
        let hardware = Canvas::new().wall(-1.0).hardware_only().draw(&mut rig);
        let difference = hardware.difference(&computed);
        assert!(
            hardware.sum().x > 100.0 && difference > 0.0 && difference < TOLERANCE,
            "{render}: {difference}"
        );
        let alone = Canvas::new().wall(-1.0).computed_only().draw(&mut rig);
        let share = alone.sum().x / computed.sum().x;
        assert!(share > 0.9, "{render}: only {share} of the light was computed");
    }
}

#[test]
fn a_growing_sprite_changes_path_without_a_step() {
    let grow = json!({ "type": "size_over_lifetime", "start": 0, "end": 1 });
    let changes =
        json!({ "initial": { "lifetime": 1, "color": [1, 1, 1, 0.7] }, "modifiers": [grow] });
    let mut rig = Rig::new(json!([layer(1, changes)])).placed(at(0.013, 0.027, 0.0));
    let mut on_hardware = Vec::new();
    for step in 1..40 {
        let (picture, hardware) =
            (Canvas::new().draw(rig.run(1, 0.025)), Canvas::new().hardware_only().draw(&mut rig));
        let area = std::f32::consts::FRAC_PI_4 * (0.025 * step as f32 * PIXELS_PER_METRE).powi(2);
        assert_near(picture.sum().w / (0.7 * area), 1.0, 0.04);
        let worst =
            picture.pixels.iter().zip(&hardware.pixels).map(|(a, b)| (*a - *b).abs().max_element());
        assert!(worst.fold(0.0, f32::max) < 1.0 / 255.0, "at step {step}");
        on_hardware.push(picture == hardware);
    }
    assert!(on_hardware[10..20].contains(&false) && !on_hardware[30..].contains(&false));
}

#[test]
fn a_streak_far_thinner_than_a_pixel_keeps_its_light_wherever_it_lies() {
    let render = json!({ "facing": "velocity", "stretch": 1, "profile": "square" });
    for velocity in [[0.0, -1.5, 0.0], [0.9, -1.2, 0.0], [1.5, 0.0, 0.0]] {
        let mut rig = Rig::new(json!([layer(
            1,
            json!({ "initial": { "size": 0.003, "velocity": velocity }, "render": render })
        )]));
        rig.run(1, 0.0);
        for _ in 0..6 {
            rig.particles
                .rebase(DAffine3::from_translation(DVec3::new(0.011, 0.007, 0.0)))
                .unwrap();
            for canvas in [Canvas::new(), Canvas::new().hardware_only()] {
                assert_near(canvas.draw(&mut rig).sum().w / (0.003 * 1.503 * 256.0), 1.0, 0.03);
            }
        }
    }
}

#[test]
fn sprites_too_faint_for_one_step_of_the_sums_still_add_up() {
    let changes = json!({ "shape": { "type": "box", "half_extents": [0.5, 0.5, 0] }, "initial": { "size": 0.0002 }, "render": { "profile": "square", "blend": "additive" } });
    let picture = Canvas::new().draw(Rig::new(json!([layer(50_000, changes)])).run(1, DT));
    assert_near(picture.sum().x / (50_000.0 * (0.0002 * PIXELS_PER_METRE).powi(2)), 1.0, 0.04);
}

#[test]
fn a_pile_of_sprites_on_one_pixel_saturates_and_never_wraps() {
    // Each adds 256 to the pixel, so 1024 of them would wrap its sum to exactly zero.
    let changes = json!({ "initial": { "size": 0.25, "color": [256, 256, 256, 1] }, "render": { "profile": "square", "blend": "additive" } });
    let picture = Canvas::new().draw(Rig::new(json!([layer(1024, changes)])).run(1, DT));
    assert_eq!(picture.at(0.0, 0.0), Vec4::from((Vec3::splat(65504.0), 0.0)));
}

#[test]
fn tiny_sprites_look_the_same_as_lone_triangles_and_as_quads() {
    let initial = json!({ "size": [0.01, 0.08], "rotation": [0, 6] });
    let shape = json!({ "type": "box", "half_extents": [3, 3, 3] });
    for facing in ["camera", "tumble"] {
        let tiny = layer(
            300,
            json!({ "shape": shape, "initial": initial, "render": { "facing": facing } }),
        );
        let mut rig = Rig::new(json!([tiny]));
        let triangles = Canvas::new().wall(-50.0).hardware_only().draw(rig.run(1, 0.0));
        // A vast one behind the wall raises the mean area, and so makes them all quads.
        let mut mixed = tiny.clone();
        let is_vast = json!(["equal", "index", 300]);
        let [mut size, mut place] = [set("size", 200.into()), set("position", json!([0, 0, -200]))];
        (size["when"], place["when"]) = (is_vast.clone(), is_vast);
        mixed["on_spawn"] = graph(json!([size, place]));
        (mixed["capacity"], mixed["spawn"]["bursts"][0]["count"]) = (301.into(), 301.into());
        let quads =
            Canvas::new().wall(-50.0).hardware_only().draw(Rig::new(json!([mixed])).run(1, 0.0));
        let difference = quads.difference(&triangles);
        assert!(quads.sum().x > 20.0 && difference < TOLERANCE, "{facing}: {difference}");
    }
}

#[test]
fn a_packed_colour_keeps_its_channels_at_any_brightness_and_distance() {
    let colors = [
        [1.0, 0.3, 0.001, 0.5],
        [0.2, 900.0, 40.0, 0.01],
        [0.0002, 0.0, 0.0009, 1.0],
        [0.0, 0.0, 0.0, 0.7],
        [2.0, 2.0, 2.0, 0.0],
    ];
    for color in colors {
        let render = json!({ "profile": "square", "blend": "premultiplied" });
        let changes = json!({ "initial": { "size": 500, "color": color }, "render": render });
        let (color, mut rig) = (Vec4::from(color), Rig::new(json!([layer(1, changes)])));
        rig.run(1, 0.0);
        for (moved, is_seen) in [(0.0, true), (-900.0, true), (909.8, true), (5.0, false)] {
            rig.particles.rebase(DAffine3::from_translation(DVec3::Z * moved)).unwrap();
            let found = Canvas::new().hardware_only().draw(&mut rig).at(0.0, 0.0);
            let error = (found - if is_seen { color } else { Vec4::ZERO }).abs();
            let allowed = (0.002 * Vec3::splat(color.truncate().max_element())).extend(0.0025);
            assert!(error.cmple(allowed).all(), "{color} became {found}, moved by {moved}");
        }
    }
}

#[test]
fn a_projection_that_holds_a_turn_keeps_a_sprites_perspective() {
    let picture = |render: Value, turn: Mat4| {
        let changes = json!({ "initial": { "size": 4 }, "render": render });
        let mut canvas = Canvas::new().hardware_only();
        canvas.view.clip_from_view *= turn;
        canvas.view.view_from_world = turn.inverse() * canvas.view.view_from_world;
        canvas.draw(Rig::new(json!([layer(1, changes)])).run(1, 0.0))
    };
    for turn in [Mat4::from_rotation_y(0.5), Mat4::from_rotation_x(-0.5)] {
        // Its colour is never packed, and the light is white.
        let expected = picture(json!({ "lit": true, "lit_per_pixel": true }), turn);
        let difference = expected.difference(&picture(json!({}), turn));
        assert!(expected.sum().x > 100.0 && difference < 0.002, "they differ by {difference}");
    }
}

#[test]
fn packed_alphas_between_two_steps_keep_their_mean() {
    // Its square root lies nearly half way between two of the ten-bit steps.
    let alpha = (10.45f32 / 1023.0).powi(2);
    let changes = json!({
        "shape": { "type": "box", "half_extents": [3, 3, 0] },
        "initial": { "size": 0.25, "color": [1, 1, 1, alpha] },
        "render": { "profile": "square" },
    });
    let mut rig = Rig::new(json!([layer(1000, changes)]));
    let sum = Canvas::new().hardware_only().draw(rig.run(1, 0.0)).sum();
    assert_near(sum.w / sum.x, 1.0, TOLERANCE);
}
