//! Interpolation, blending, skinning and gaits.

use std::f32::consts::{FRAC_PI_2, PI};

use render_deferred::glam::{Mat4, Quat, Vec3};
use render_deferred::*;
use serde_json::json;

use crate::gltf_writer::Gltf;
use crate::stage::*;

fn at(clip: usize, time: f32, weight: f32) -> ClipSample {
    ClipSample::new(clip, time, weight)
}

#[test]
fn all_three_interpolations_match_the_specification() {
    let mut file = Gltf::triangle();
    let line = || [(0, "translation", vec![0.0, 0.0, 0.0, 8.0, 0.0, 0.0])];
    file.animate("step", "STEP", &[1.0, 3.0], &line());
    file.animate("linear", "LINEAR", &[1.0, 3.0], &line());
    // x = t^3 and y = 4t, with tangents outside the span that must go unused.
    let spline = [[9.0; 3], [0.0; 3], [0.0, 4.0, 0.0], [12.0, 4.0, 0.0], [8.0, 8.0, 0.0], [9.0; 3]];
    file.animate("cubic", "CUBICSPLINE", &[0.0, 2.0], &[(0, "translation", spline.concat())]);
    // The second key is negated, so the short way round has to be found.
    let turn = [Quat::IDENTITY.to_array(), (-Quat::from_rotation_y(2.0)).to_array()].concat();
    file.animate(
        "turn",
        "LINEAR",
        &[0.0, 1.0],
        &[(0, "rotation", turn), (0, "scale", vec![2.0; 6])],
    );
    let model = file.load().unwrap();
    let matrix = |name, time| {
        model.pose(&[at(model.find_clip(name).unwrap(), time, 1.0)]).unwrap().matrix(0).unwrap()
    };
    let place = |name, time| matrix(name, time).w_axis.truncate();
    assert_eq!(model.clips()[0].duration(), 2.0);
    assert_eq!([place("STEP", 1.99).x, place("step", 2.0).x], [0.0, 8.0]);
    assert_eq!([-1.0, 0.5, 9.0].map(|time| place("linear", time).x), [0.0, 2.0, 8.0]);
    assert_near(place("cubic", 0.5), Vec3::new(0.125, 2.0, 0.0), 1e-5);
    assert!(
        matrix("turn", 0.25)
            .abs_diff_eq(Mat4::from_rotation_y(0.5) * Mat4::from_scale(Vec3::splat(2.0)), 1e-4)
    );
    assert!(
        model.pose(&[at(9, 0.0, 1.0)]).unwrap_err().to_string().contains("samples[0].clip is 9")
    );
}

#[test]
fn a_cross_fade_is_continuous_even_when_interrupted() {
    let mut file = Gltf::triangle();
    for place in [Vec3::X, Vec3::Y, Vec3::Z] {
        file.animate("", "STEP", &[0.0], &[(0, "translation", place.to_array().into())]);
    }
    let model = file.load().unwrap();
    let mut fade = CrossFade::new(&model);
    let mut step = |clip: Option<usize>, seconds| {
        clip.inspect(|&clip| fade.play(clip, 1.0).unwrap());
        fade.advance(seconds).unwrap();
        model.pose(fade.samples()).unwrap().position(0).unwrap()
    };
    assert_eq!(step(None, 1.0), Vec3::ZERO);
    assert_eq!(step(Some(0), 0.0), Vec3::X);
    assert_near(step(Some(1), 0.25), Vec3::new(0.75, 0.25, 0.0), 1e-6);
    assert_near(step(Some(2), 0.0), Vec3::new(0.75, 0.25, 0.0), 1e-6);
    assert_near(step(None, 0.5), Vec3::new(0.375, 0.125, 0.5), 1e-6);
    assert_eq!(step(None, 0.6), Vec3::Z);
}

#[test]
fn the_skinned_pose_matches_a_calculation_on_the_cpu() {
    let mut file = Gltf::triangle();
    // A skinned mesh's own transform must be ignored.
    file.json["nodes"] = json!([{ "mesh": 0, "translation": [50, 0, 0] }, { "children": [2] }, { "translation": [0.5, 0, 0] }]);
    let weights = [1.0, 0.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0];
    file.skin(
        &[(1, Vec3::ZERO), (2, Vec3::X * 0.5)],
        &[0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0],
        &weights,
    );
    let bend = Quat::from_rotation_z(FRAC_PI_2).to_array().into();
    file.animate(
        "",
        "STEP",
        &[0.0],
        &[(1, "translation", vec![20.0, 0.0, 0.0]), (2, "rotation", bend)],
    );
    let model = file.load().unwrap();
    let pose = model.pose(&[at(0, 0.0, 1.0)]).unwrap();
    let by_hand =
        [Vec3::new(20.0, 0.0, 0.0), Vec3::new(20.25, -0.25, 1.0), Vec3::new(20.5, 0.5, 0.0)];
    for (found, expected) in model.posed_vertices(&pose).unwrap().into_iter().zip(by_hand) {
        assert_near(found, expected, 1e-5);
    }

    // Far from its bind pose, so that culling has to follow the joints.
    let mut stage = Stage::new(96, 96, plain(|_| {}));
    stage.scene.camera =
        Camera::looking_at(Vec3::new(19.5, 1.5, 1.0), Vec3::new(20.2, 0.0, 0.4), Vec3::Y);
    let meshes = stage.renderer.assets().model(&model).unwrap();
    stage.scene.draws = meshes.draws(&pose, Mat4::IDENTITY, None).unwrap();
    let depth = |stage: &mut Stage| stage.draw(1).depth();
    let skinned = depth(&mut stage);
    stage.scene.draws.clear();
    stage.add(
        &MeshData::new(by_hand.map(Into::into).into(), vec![0, 1, 2]),
        Mat4::IDENTITY,
        |_| {},
    );
    let rigid = depth(&mut stage);
    assert!(rigid.mean().x > 0.002 && skinned.mean_difference(&rigid) < 0.005 * rigid.mean().x);
    assert!(
        meshes.draws(&Gltf::triangle().load().unwrap().rest_pose(), Mat4::IDENTITY, None).is_err()
    );
}

/// Two feet that walk along -X: a stride of 1 in 1 s, and one of 3 in 0.5 s that starts mid-step.
/// Each clip holds `cycles` strides, in which the feet drift forward by `travel` of their speed.
pub fn walker(cycles: u32, travel: f32) -> Model {
    let mut file = Gltf::triangle();
    file.json["nodes"] = json!([{ "mesh": 0, "rotation": Quat::from_rotation_x(-FRAC_PI_2).to_array() }, {}, {}, {}]);
    file.animate("idle", "STEP", &[0.0], &[(1, "translation", vec![0.0; 3])]);
    for (name, seconds, stride, down, start) in
        [("run", 0.5, 3.0, 0.35, 0.3), ("walk", 1.0, 1.0, 0.6, 0.0)]
    {
        let foot = |phase: f32| {
            let swing = ((phase.fract() - down) / (1.0 - down)).max(0.0);
            let along = if swing > 0.0 { down * (1.0 - swing) } else { phase.fract() };
            [(along - down / 2.0 - travel * phase) * stride, 0.2 * (swing * PI).sin(), 0.0]
        };
        let phases = || (0..=100 * cycles).map(|key| key as f32 / 100.0);
        let track = |node, shift: f32| {
            (node, "translation", phases().flat_map(|p| foot(p + start + shift)).collect())
        };
        let tail = (
            3,
            "translation",
            phases().flat_map(|p| [0.5, 0.05, 0.1 * (p * 2.0 * PI).sin()]).collect(),
        );
        let times: Vec<_> = phases().map(|phase| phase * seconds).collect();
        file.animate(name, "LINEAR", &times, &[track(1, 0.0), track(2, 0.5), tail]);
    }
    file.load().unwrap()
}

#[test]
fn a_gait_measures_its_clips_and_keeps_planted_feet_still() {
    let model = walker(1, 0.0);
    let mut gait = Gait::new(&model, 0, &[1, 2], 0.5).unwrap();
    assert_eq!(gait.feet(), [1, 2]);
    assert_near(gait.forward(), Vec3::NEG_X, 1e-3);
    let speeds = gait.natural_speeds();
    assert!((speeds[0] - 0.5).abs() < 0.005 && (speeds[1] - 3.0).abs() < 0.03, "{speeds:?}");

    for speed in [0.1, 0.5, 1.0, 1.75, 3.0, 6.0] {
        let (mut planted, mut landed, mut last, mut strides) = (0, Vec::new(), None::<Vec3>, 0);
        for _ in 0..5000 {
            let phase = gait.phase();
            gait.advance(speed, 0.002).unwrap();
            strides += usize::from(gait.phase() < phase);
            landed.extend_from_slice(gait.footfalls());
            let foot = model.pose(&gait.samples()).unwrap().position(1).unwrap() * 0.5;
            if let Some(last) = last.replace(foot).filter(|last| last.y.max(foot.y) < 1e-6) {
                let slip = ((foot.x - last.x) / 0.002 - speed).abs() / speed;
                assert!(slip < 0.03, "slips by {slip} at {speed} m/s");
                planted += 1;
            }
        }
        assert!(planted > 1200, "the clips are out of step at {speed} m/s");
        assert!(
            landed.len().abs_diff(2 * strides) <= 2
                && landed.windows(2).all(|pair| pair[0] != pair[1])
        );
    }
    gait.advance(0.0, 1.0).unwrap();
    assert!(gait.samples()[0].weight == 1.0 && gait.footfalls().is_empty());
    assert!(gait.advance(f32::NAN, 0.1).is_err());
    assert!(Gait::new(&model, 0, &[0], 1.0).unwrap_err().to_string().contains("\"idle\""));
}

#[test]
fn a_clip_of_several_strides_walks_like_a_clip_of_one() {
    let walk = |cycles, speed| {
        let model = walker(cycles, 0.0);
        let mut gait = Gait::new(&model, 0, &[1, 2], 0.5).unwrap();
        let (mut path, mut footfalls) = (Vec::new(), 0usize);
        for _ in 0..400 {
            gait.advance(speed, 0.02).unwrap();
            footfalls += gait.footfalls().len();
            path.push(model.pose(&gait.samples()).unwrap().position(1).unwrap());
        }
        (path, footfalls)
    };
    for (cycles, speed) in [(2, 0.5), (3, 1.75), (4, 3.0)] {
        let (one, several) = (walk(1, speed), walk(cycles, speed));
        assert!(one.1.abs_diff(several.1) <= 1, "{} footfalls for {}", several.1, one.1);
        one.0.iter().zip(several.0).for_each(|(&one, several)| assert_near(several, one, 0.1));
    }
}

#[test]
fn a_clip_that_travels_is_refused() {
    for travel in [0.6, 1.0] {
        let error = Gait::new(&walker(1, travel), 0, &[2], 1.0).unwrap_err().to_string();
        assert!(error.contains("\"walk\"") && error.contains("on the spot"), "{error}");
    }
}

#[test]
fn a_figure_is_scaled_and_turned_and_sets_its_feet_on_a_slope() {
    let size = walker(1, 0.0).bounds().max - walker(1, 0.0).bounds().min;
    let mut figure =
        Figure::new(walker(1, 0.0), 0, &[1, 2], 2.0 * size.x.max(size.z), 100.0).unwrap();
    assert_near(figure.fit().transform_vector3(Vec3::NEG_X), Vec3::Z * 2.0, 1e-2);

    let mut footing = Footing::new(Vec3::new(5.0, 7.0, 9.0), Vec3::X, 2.0);
    footing.ground_normal = Vec3::new(-0.6, 0.8, 0.0);
    figure.advance(&footing, 2.0).unwrap();
    assert_near(figure.transform().transform_vector3(Vec3::NEG_X), Vec3::new(1.6, 1.2, 0.0), 1e-2);
    let mut landed = Vec::new();
    for _ in 0..2000 {
        figure.advance(&footing, 0.002).unwrap();
        landed.extend(
            figure.footfalls().map(|foot| (foot - footing.feet).dot(footing.ground_normal)),
        );
    }
    assert!(landed.len() >= 8 && landed.iter().all(|above| above.abs() < 0.05), "{landed:?}");

    footing.facing = Vec3::ZERO;
    assert!(figure.advance(&footing, 0.1).unwrap_err().to_string().contains("footing.facing"));
}
