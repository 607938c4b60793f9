//! The turns, ends and breaks of ribbons.

use particles::Assets;
use particles::glam::camera::rh::view::look_at_mat4;
use particles::glam::{Vec2, Vec3};

use crate::canvas::{self, Canvas, Picture, SIZE};
use crate::geometry::{assert_frame, rig};
use crate::rig::*;
use crate::variety::flat;

const RADIUS: f32 = 0.5;

/// A half-transparent ribbon through `points`.
fn ribbon(points: &[Vec3], mut render: Value, samples: u32) -> Rig {
    (render["geometry"], render["profile"]) = ("ribbon".into(), "square".into());
    let initial = json!({ "size": 2.0 * RADIUS, "color": [1, 1, 1, 0.5] });
    let changes =
        json!({ "capacity": points.len(), "spawn": {}, "initial": initial, "render": render });
    let target = canvas::target().sample_count(samples);
    let mut rig = Rig::with(&effect(json!([layer(0, changes)])), &Assets::default(), target);
    points.iter().for_each(|&point| rig.emitter().burst("a", point, 1).unwrap());
    rig.run(1, 0.0);
    rig
}

/// That a flat canvas has one coat within `RADIUS` of the path, and none outside. Its two ends are
/// not looked at.
#[track_caller]
pub fn assert_one_coat(picture: &Picture, path: &[Vec3], what: &str) {
    let path: Vec<_> = path.iter().map(|point| point.truncate()).collect();
    let mut inside = 0;
    for (index, pixel) in (0..).zip(&picture.pixels) {
        let place = Vec2::new((index % SIZE) as f32 - 63.5, 63.5 - (index / SIZE) as f32) / 16.0;
        let from_segment = |ends: &[Vec2]| {
            let span = ends[1] - ends[0];
            let share = (place - ends[0]).dot(span) / span.length_squared().max(1e-12);
            place.distance(ends[0] + span * share.clamp(0.0, 1.0))
        };
        let distance = path.windows(2).map(from_segment).fold(f32::MAX, f32::min);
        assert!(pixel.w < 0.501, "{what}: blended twice at {place}");
        if [path[0], path[path.len() - 1]].iter().all(|end| end.distance(place) > RADIUS + 0.1) {
            let expected = 0.5 * (0.5 + 16.0 * (RADIUS - distance)).clamp(0.0, 1.0);
            assert!((pixel.w - expected).abs() < 0.02, "{what}: {} at {place}", pixel.w);
            inside += usize::from(expected == 0.5);
        }
    }
    assert!(inside > 300, "{what}: {inside}");
}

fn corner(degrees: f32) -> [Vec3; 3] {
    [Vec3::X * -3.0, Vec3::ZERO, (Vec2::from_angle(degrees.to_radians()) * 2.0).extend(0.0)]
}

#[test]
fn a_turn_of_any_angle_has_no_hole_and_is_blended_once() {
    for (render, samples) in
        [(json!({}), 1), (json!({ "facing": "axis", "axis": [0, 0, 1] }), 1), (json!({}), 4)]
    {
        let mut rig = ribbon(&corner(0.0), render.clone(), samples);
        for degrees in [0.0, 20.0, 90.0, -90.0, 150.0, 180.0] {
            let mut path = corner(degrees);
            for _ in 0..2 {
                rig.emitter().reset();
                path.iter().for_each(|&point| rig.emitter().burst("a", point, 1).unwrap());
                let picture = Canvas { samples, ..flat() }.draw(rig.run(1, 0.0));
                assert_one_coat(&picture, &path, &format!("{render}, {samples}, {degrees}°"));
                path.reverse();
            }
        }
    }
}

#[test]
fn a_corner_is_joined_across_points_that_coincide_and_the_ends_are_square() {
    let [start, joint, end] = corner(90.0);
    let path = [start, start, joint, joint, joint, end, end];
    let picture = flat().draw(&mut ribbon(&path, json!({}), 1));
    assert_one_coat(&picture, &path, "coincident");
    // Two arms, less the square that they share inside the turn, and a quarter disc outside it.
    let area = 5.0 - 0.25 + 0.25 * std::f32::consts::FRAC_PI_4;
    assert_near(picture.sum().w / (0.5 * 256.0), area, 0.01);
}

#[test]
fn a_sharp_turn_just_before_an_end_has_no_notch() {
    let [start, joint, end] = corner(110.0);
    for path in [[start, joint, end * 0.02], [end * 0.02, joint, start]] {
        let picture = flat().draw(&mut ribbon(&path, json!({}), 1));
        for step in 0..63u8 {
            let place = Vec2::from_angle(f32::from(step) * 0.1) * 0.8 * RADIUS;
            assert_eq!(picture.at(place.x, place.y).w, 0.5, "at {place}");
        }
    }
}

#[test]
fn a_curve_of_segments_far_shorter_than_its_width_is_blended_once() {
    let arc = |nth: u16| (Vec2::from_angle(f32::from(nth) * 0.01) * 2.0).extend(0.0);
    let path: Vec<_> = (0..500).map(arc).collect();
    assert_one_coat(&flat().draw(&mut ribbon(&path, json!({}), 1)), &path, "an arc");
}

#[test]
fn a_zigzag_in_depth_has_no_hole_in_perspective_from_any_side() {
    let path =
        [(-3.0, 0.0, 0.0), (-0.5, 0.3, 2.0), (-0.3, 0.0, -2.0), (3.0, 1.0, 1.0)].map(Vec3::from);
    let mut rig = ribbon(&path, json!({}), 1);
    for eye in [Vec3::Z, Vec3::new(0.0, 0.8, 0.6), Vec3::new(0.6, 0.0, -0.8)] {
        let mut canvas = Canvas::new();
        canvas.view.view_from_world = look_at_mat4(eye * 10.0, Vec3::ZERO, Vec3::Y);
        let picture = canvas.draw(&mut rig);
        let clip = canvas.view.clip_from_view * canvas.view.view_from_world;
        for (joint, step) in path[1..3].iter().flat_map(|it| (0..64u8).map(move |step| (it, step)))
        {
            let around = Vec2::from_angle(f32::from(step) * 0.1) * 0.7 * RADIUS;
            let place = clip.project_point3(*joint).truncate() * 4.0 + around;
            assert!(picture.at(place.x, place.y).w > 0.499, "from {eye}, at {place}");
        }
    }
}

#[test]
fn a_ribbon_that_lies_on_a_slope_has_no_cracks() {
    let on_slope = |nth: u8| {
        let place = Vec2::from_angle(f32::from(nth) * 0.2) * 2.5;
        Vec3::new(place.x, place.y, 0.3 * place.x)
    };
    let path: Vec<_> = (0..25).map(on_slope).collect();
    let mut rig = ribbon(&path, json!({ "facing": "axis", "axis": [0, 0, 1] }), 1);
    let mut canvas = Canvas::new();
    canvas.view.view_from_world = look_at_mat4(Vec3::new(0.0, -7.0, 7.0), Vec3::ZERO, Vec3::Y);
    let picture = canvas.draw(&mut rig);
    assert!(picture.pixels.iter().all(|pixel| pixel.w < 0.501));
    let clip = canvas.view.clip_from_view * canvas.view.view_from_world;
    for (ends, step) in path[1..24].windows(2).flat_map(|it| (0..60u8).map(move |step| (it, step)))
    {
        let middle = ends[0].lerp(ends[1], f32::from(step / 3) / 20.0);
        let aside = middle.with_z(0.0).normalize() * 0.3 * (f32::from(step % 3) - 1.0);
        let place = clip.project_point3(middle + aside).truncate() * 4.0;
        assert!(picture.at(place.x, place.y).w > 0.499, "at {place}");
    }
}

#[test]
fn strip_points_break_one_ribbon_into_many() {
    let row = |y| [-2.0, 0.0, 2.0].map(|x| Vec3::new(x, y, 0.0));
    let points = [-2.0, 0.0, 2.0].map(row).concat();
    let picture = flat().draw(&mut ribbon(&points, json!({ "strip_points": 3 }), 1));
    assert_near(picture.sum().w / (0.5 * 256.0), 3.0 * 4.0, 0.01);
    assert_eq!(picture.at(0.0, 1.0).w, 0.0);
    assert_eq!(flat().draw(&mut ribbon(&points, json!({}), 1)).at(0.0, 1.0).w, 0.5);
}

#[test]
fn width_and_texture_run_from_point_to_point() {
    let sizes = json!([{ "at": 0, "value": 2 }, { "at": 1, "value": 1 }]);
    let render = json!({ "geometry": "ribbon", "texture": "frames", "size_curve": sizes });
    let initial = json!({ "size": 1, "lifetime": 1, "velocity": [0, -3, 0] });
    let mut rig = rig(json!({ "capacity": 2, "initial": initial, "render": render }));
    rig.run(1, 0.999).emitter().burst("a", Vec3::Y, 1).unwrap();
    let picture = flat().draw(rig.run(1, 0.0));
    // The newest end is the top of the texture.
    for (x, y, frame) in [(0.4, 0.5, 0), (-0.4, 0.5, 1), (0.3, -2.5, 2), (-0.3, -2.5, 3)] {
        assert_frame(picture.at(x, y), frame);
    }
    assert!(picture.at(0.68, -1.0).w > 0.99 && picture.at(0.82, -1.0).w == 0.0);
}
