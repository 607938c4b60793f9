//! Colour, blending, light and depth, on both paths.

use particles::glam::camera::rh::proj::directx;
use particles::glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use particles::wgpu::TextureFormat;
use particles::{Assets, DepthDirection, Target};

use crate::canvas::{self, Canvas};
use crate::rig::*;

const COLOR: Vec4 = Vec4::new(0.8, 0.4, 0.2, 0.5);

/// A square 6 pixels wide, which the compute rasteriser takes.
fn square(mut render: Value) -> Value {
    render["profile"] = "square".into();
    json!([layer(
        1,
        json!({ "initial": { "size": 0.375, "color": COLOR.to_array() }, "render": render })
    )])
}

#[track_caller]
fn assert_on_both_paths(rig: &mut Rig, mut canvas: Canvas, expected: Vec4) {
    for limit in [128, 0] {
        canvas.view.compute_raster_limit = limit;
        let found = canvas.draw(rig).at(0.0, 0.0);
        assert!(
            found.abs_diff_eq(expected, 4e-3),
            "limit {limit}: found {found}, expected {expected}"
        );
    }
}

fn premultiplied() -> Vec4 {
    (COLOR.truncate() * COLOR.w).extend(COLOR.w)
}

#[test]
fn the_three_blends_mix_with_the_background() {
    let background = Vec4::new(0.0, 1.0, 0.5, 1.0);
    let blends = [
        ("alpha", premultiplied() + background * 0.5),
        ("additive", premultiplied().with_w(0.0) + background),
        ("premultiplied", COLOR + background * 0.5),
    ];
    for (blend, expected) in blends {
        let mut rig = Rig::new(square(json!({ "blend": blend })));
        assert_on_both_paths(rig.run(1, DT), Canvas { background, ..Canvas::new() }, expected);
    }
}

#[test]
fn light_fog_and_exposure_change_the_colour() {
    let lit = |direction: Vec3| {
        let mut canvas = Canvas::new();
        let view = &mut canvas.view;
        (view.light_direction, view.light_color, view.ambient) =
            (direction * 3.0, Vec3::X, Vec3::splat(0.25));
        (view.fog_density, view.fog_color, view.exposure) = (0.05, Vec3::Z, 2.0);
        canvas
    };
    let clear = (-0.5f32).exp();
    let shaded = |light: Vec3| {
        ((COLOR.truncate() * light * clear + Vec3::Z * (1.0 - clear)) * 2.0 * 0.5).extend(0.5)
    };
    assert_on_both_paths(Rig::new(square(json!({}))).run(1, DT), lit(Vec3::Z), shaded(Vec3::ONE));
    let mut rig = Rig::new(square(json!({ "lit": true, "forward_scatter": 0.5 })));
    // Henyey and Greenstein's function at g = 0.5 is 6 straight ahead and 2/9 straight back.
    assert_on_both_paths(rig.run(1, DT), lit(-Vec3::Z), shaded(Vec3::X * 3.0 + 0.25));
    assert_on_both_paths(&mut rig, lit(Vec3::Z), shaded(Vec3::X / 9.0 + 0.25));
}

#[test]
fn depth_hides_and_softens_in_either_direction_and_projection() {
    let projections = [
        (DepthDirection::Reversed, Canvas::new().view.clip_from_view, 0.0),
        (
            DepthDirection::Standard,
            directx::perspective(canvas::field_of_view(), 1.0, 0.5, 100.0),
            1.0,
        ),
        (DepthDirection::Standard, directx::orthographic(-4.0, 4.0, -4.0, 4.0, 0.5, 100.0), 1.0),
    ];
    for (direction, projection, far) in projections {
        let target = canvas::target().depth(TextureFormat::Depth32Float, direction);
        let mut rig =
            Rig::with(&effect(square(json!({ "softness": 2 }))), &Assets::default(), target);
        let canvas = || {
            let mut canvas = Canvas { depth: far, ..Canvas::new() };
            canvas.view.clip_from_view = projection;
            canvas
        };
        assert_on_both_paths(rig.run(1, DT), canvas(), premultiplied());
        assert_on_both_paths(&mut rig, canvas().wall(-0.5), premultiplied() / 4.0);
        assert_on_both_paths(&mut rig, canvas().wall(0.5), Vec4::ZERO);
        assert_on_both_paths(
            &mut rig,
            Canvas { share_depth: false, ..canvas().wall(-0.5) },
            premultiplied(),
        );
        assert_on_both_paths(
            &mut rig,
            Canvas { share_depth: false, ..canvas().wall(0.5) },
            Vec4::ZERO,
        );
    }
}

#[test]
fn hosts_without_depth_or_with_multisampling_get_the_same_sprite() {
    let effect = effect(square(json!({ "softness": 2 })));
    let picture = |target, canvas: Canvas| {
        canvas.draw(
            Rig::with(&effect, &Assets::default(), target).placed(at(0.02, 0.01, 0.0)).run(1, DT),
        )
    };
    let plain = picture(
        Target::new(TextureFormat::Rgba16Float),
        Canvas { has_depth: false, ..Canvas::new() },
    );
    let multisampled = picture(
        canvas::target().sample_count(4),
        Canvas { samples: 4, ..Canvas::new().wall(-1.0) },
    );
    assert_near(plain.sum().w, 18.0, 0.05);
    assert_near(multisampled.sum().w, 9.0, 0.05);
}

#[test]
fn sprites_fade_near_the_camera_and_vanish_behind_it() {
    let mut rig = Rig::new(square(json!({ "near_fade": [8, 16] })));
    assert_on_both_paths(rig.run(1, DT), Canvas::new(), premultiplied() / 4.0);
    rig.particles.rebase(DAffine3::from_translation(DVec3::new(0.0, 0.0, 30.0))).unwrap();
    assert_eq!(Canvas::new().draw(&mut rig).sum(), Vec4::ZERO);
}

#[test]
fn jitter_moves_the_picture_right_and_down() {
    let mut canvas = Canvas::new();
    canvas.view.jitter = Vec2::new(0.25, -0.5);
    let (center, _) = canvas.draw(Rig::new(square(json!({}))).run(1, DT)).spread();
    assert!(center.abs_diff_eq(Vec2::new(64.25, 63.5), 0.01), "{center}");
}

#[test]
fn sorting_draws_far_before_near_across_emitters_and_from_either_side() {
    // Opaque squares whose blue is their depth, in many stacks, so that any misplaced one shows.
    let paint = json!({ "type": "color_by_position", "min": [-9, -9, -1], "max": [9, 9, 1] });
    let changes = |sort| {
        json!({
            "capacity": 4000, "shape": { "type": "box", "half_extents": [0, 0, 1] }, "initial": { "size": 0.25 },
            "modifiers": [paint], "render": { "profile": "square", "sort": sort },
        })
    };
    let stacks: Vec<_> =
        (0..100).map(|at| Vec2::new((at % 10) as f32, (at / 10) as f32) * 0.5 - 2.25).collect();
    let misplaced = |sort: bool| {
        let mut rig = Rig::new(json!([layer(0, changes(sort))]));
        let other = rig.particles.add_emitter(rig.effect, at(0.0, 0.0, 0.0)).unwrap();
        for id in [rig.id, other] {
            stacks.iter().for_each(|it| {
                rig.particles.emitter_mut(id).unwrap().burst("a", it.extend(0.0), 30).unwrap()
            });
        }
        let all = [rig.run(1, DT).read("a"), rig.read_of(other, "a")].concat();
        [1.0f32, -1.0].map(|side| {
            let mut canvas = Canvas::new().hardware_only();
            canvas.view.clip_from_view = directx::orthographic(-4.0, 4.0, -4.0, 4.0, 50.0, 0.1);
            canvas.view.view_from_world *= particles::glam::Mat4::from_rotation_y(side.acos());
            let picture = canvas.draw(&mut rig);
            let wrong = |stack: &&Vec2| {
                let own = all.iter().filter(|it| it.position.truncate() == **stack);
                let nearest = own
                    .max_by(|a, b| (a.position.z * side).total_cmp(&(b.position.z * side)))
                    .unwrap();
                (picture.at(stack.x * side, stack.y).z - nearest.color.z).abs() > 1e-3
            };
            stacks.iter().filter(wrong).count()
        })
    };
    assert_eq!(misplaced(true), [0, 0]);
    assert!(misplaced(false)[0] > 80);
}

#[test]
fn unsorted_sprites_blend_in_the_same_order_in_every_frame() {
    let changes = json!({ "shape": { "type": "sphere", "radius": 3 }, "initial": { "size": 0.3, "speed": 1 }, "modifiers": [{ "type": "color_by_velocity" }] });
    let mut rig = Rig::new(json!([layer(5000, changes)]));
    let canvas = Canvas::new().hardware_only();
    let first = canvas.draw(rig.run(1, DT));
    assert!(first.sum().w > 5000.0 && (0..3).all(|_| canvas.draw(&mut rig) == first));
}
