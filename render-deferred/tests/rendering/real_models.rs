//! Khronos's sample models, from the folder that `FOXRAIN_TEST_DATA` names.

use render_deferred::glam::{Mat4, Vec3};
use render_deferred::*;

use crate::stage::*;

fn load(name: &str) -> Model {
    let folder = std::env::var("FOXRAIN_TEST_DATA").expect("FOXRAIN_TEST_DATA is not set");
    Model::load(format!("{folder}/models/{name}")).unwrap()
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn the_fox_has_four_feet_and_walks_forwards() {
    let fox = load("Fox.glb");
    assert_eq!(fox.joints().len(), 24);
    assert!((fox.bounds().size().y - 79.0).abs() < 1.0);
    let [idle, walk, run] = ["survey", "walk", "run"].map(|name| fox.find_clip(name).unwrap());
    let gait = Gait::new(&fox, idle, &[walk, run], 0.01).unwrap();
    let mut feet = gait.feet().iter().map(|&foot| &fox.node_names()[foot]);
    assert!(feet.len() == 4 && feet.all(|name| name.contains("Hand") || name.contains("Foot02")));
    assert_near(gait.forward(), Vec3::Z, 0.02);
    assert!(gait.natural_speeds().iter().all(|speed| (0.5..4.0).contains(speed)));
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn each_sample_is_drawn_where_its_posed_vertices_are() {
    let mut stage = Stage::new(128, 128, plain(|_| {}));
    for name in ["Fox.glb", "RiggedFigure.glb", "box_animated.gltf"] {
        let model = load(name);
        let time = model.clips()[0].duration() * 0.4;
        let pose = model.pose(&[ClipSample::new(0, time, 1.0)]).unwrap();
        assert_ne!(pose, model.rest_pose());
        let (center, size) = (model.bounds().center(), model.bounds().size().length());
        stage.scene.camera =
            Camera::looking_at(center + Vec3::new(2.5, 0.5, 2.5) * size, center, Vec3::Y);
        let meshes = stage.renderer.assets().model(&model).unwrap();
        stage.scene.draws = meshes.draws(&pose, Mat4::IDENTITY, None).unwrap();
        let picture = stage.draw(1).depth();
        let extent = |pixels: Vec<glam::UVec2>| {
            [glam::UVec2::min, glam::UVec2::max]
                .map(|pick| pixels.iter().copied().reduce(pick).unwrap().as_vec2())
        };
        let drawn = extent(
            picture.each().filter(|(_, depth)| *depth != Vec3::ZERO).map(|(at, _)| at).collect(),
        );
        let posed = extent(
            model.posed_vertices(&pose).unwrap().into_iter().map(|v| stage.pixel_of(v)).collect(),
        );
        assert!(
            drawn[0].abs_diff_eq(posed[0], 2.0) && drawn[1].abs_diff_eq(posed[1], 2.0),
            "{name}: {drawn:?} {posed:?}"
        );
    }
}
