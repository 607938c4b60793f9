//! Morph targets and joints past the fourth, on the GPU and in glTF.

use render_deferred::glam::{Mat4, Vec3};
use render_deferred::*;
use serde_json::json;

use crate::gltf_writer::Gltf;
use crate::stage::*;

/// Of what is in the middle of the picture, seen from 5 m up.
fn height(stage: &mut Stage) -> f32 {
    5.0 - stage.scene.camera.near / stage.draw(1).depth().center().x
}

#[test]
fn twenty_targets_and_eight_joints_move_a_mesh_that_is_not_the_first_in_its_buffer() {
    let mut stage = Stage::new(16, 16, plain(|_| {}));
    let mut mesh = MeshData::plane(2.0);
    (mesh.joints, mesh.weights) = (vec![[0, 1, 2, 3]; 4], vec![[1.0; 4]; 4]);
    let _first = stage.renderer.assets().mesh(&mesh).unwrap();
    (mesh.extra_joints, mesh.extra_weights) =
        (vec![vec![[4, 5, 6, 7]; 4]], vec![vec![[0.0, 0.0, 0.0, 4.0]; 4]]);
    mesh.morph_targets =
        (0..20).map(|nth| MorphTarget::new(vec![[0.0, 0.1 * nth as f32, 0.0]; 4])).collect();
    let draw = stage.add(&mesh, Mat4::IDENTITY, |_| {});
    draw.joints =
        (0..8).map(|joint| Mat4::from_translation(Vec3::Y * 0.1 * joint as f32)).collect();
    assert!((height(&mut stage) - 0.425).abs() < 1e-3);
    stage.scene.draws[0].morph_weights =
        (0..20).map(|nth| if nth % 15 == 3 { 0.5 } else { 0.0 }).collect();
    assert!((height(&mut stage) - 0.425 - 1.05).abs() < 1e-3);
}

#[test]
fn a_morph_carries_its_bounds_its_shadow_and_its_motion() {
    let mut stage = Stage::new(64, 64, plain(|it| it.shadow_cascades = 1));
    stage.change_settings(|it| it.shadow_far = 12.0);
    stage.scene.environment = sun_only(Vec3::new(1.0, 1.0, 0.0), 3.0);
    stage.floor(20.0, |_| {});
    let mut mesh = MeshData::plane(0.8);
    mesh.morph_targets.push(MorphTarget::new(vec![[-100.0, 0.0, 0.0]; 4]));
    stage.add(&mesh, Mat4::from_translation(Vec3::new(100.0, 1.0, 0.0)), |_| {}).motion_id =
        Some(1);
    let shade = |stage: &mut Stage| stage.draw(1).hdr().at(stage.pixel_of(Vec3::NEG_X)).x;
    assert!(shade(&mut stage) > 0.5);
    stage.scene.draws[1].morph_weights = vec![1.0];
    assert!(shade(&mut stage) < 0.01 && (height(&mut stage) - 1.0).abs() < 1e-3);
    stage.change_settings(|it| it.debug_view = Some(DebugView::Motion));
    stage.scene.draws[1].morph_weights = vec![0.999];
    assert!(stage.draw(1).hdr().center().x > 0.6);
}

#[test]
fn clips_blend_morph_weights_and_the_host_can_set_them() {
    let mut file = Gltf::square();
    let (lift, values) = (
        file.floats("VEC3", &[0.0, 1.0, 0.0].repeat(4)),
        file.view(bytemuck::cast_slice(&[0f32, -8.0, 0.0])),
    );
    let sparse = json!({ "count": 1, "indices": { "bufferView": file.view(&[2, 0, 0, 0]), "componentType": 5121 }, "values": { "bufferView": values } });
    let dent = file.push(
        "accessors",
        json!({ "componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse }),
    );
    file.primitive()["targets"] = json!([{ "POSITION": lift }, { "POSITION": dent }]);
    file.animate("", "LINEAR", &[0.0, 1.0], &[(0, "weights", vec![0.0, 0.0, 2.0, 1.0])]);
    file.animate("", "CUBICSPLINE", &[0.0], &[(0, "weights", vec![9.0, 9.0, 3.0, 0.5, 9.0, 9.0])]);
    let model = file.load().unwrap();
    let mut pose =
        model.pose(&[ClipSample::new(0, 0.5, 1.0), ClipSample::new(1, 0.0, 1.0)]).unwrap();
    assert_eq!(pose.morph_weights(0), [2.0, 0.5]);
    let heights: Vec<_> = model.posed_vertices(&pose).unwrap().iter().map(|it| it.y).collect();
    assert_eq!(heights, [2.0, 2.0, -2.0, 2.0]);
    pose.morph_weights_mut(0)[1] = 0.0;
    let mut stage = Stage::new(16, 16, plain(|_| {}));
    stage.scene.draws =
        stage.renderer.assets().model(&model).unwrap().draws(&pose, Mat4::IDENTITY, None).unwrap();
    assert!((height(&mut stage) - 2.0).abs() < 1e-3);
}

#[test]
fn shapes_are_closed_and_face_outwards() {
    use std::f32::consts::PI;
    let mirrored = MeshData::assemble(&[(
        &MeshData::cuboid(Vec3::ONE),
        Mat4::from_scale(Vec3::new(-2.0, 1.0, 1.0)),
        Vec3::ONE,
    )]);
    let shapes = [
        (MeshData::cuboid(Vec3::new(1.0, 2.0, 3.0)), 6.0),
        (MeshData::cylinder(1.0, 2.0, 256), 2.0 * PI),
        (MeshData::cone(1.0, 3.0, 256), PI),
        (mirrored.unwrap(), 2.0),
    ];
    for (mesh, expected) in shapes {
        let mut volume = 0.0;
        for corners in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|at| Vec3::from(mesh.positions[at as usize]) + 0.3);
            volume += a.dot(b.cross(c)) / 6.0;
            assert!(
                (b - a).cross(c - a).normalize().dot(mesh.normals[corners[1] as usize].into())
                    > 0.99
            );
        }
        assert!((volume / expected - 1.0).abs() < 1e-3, "{volume} for {expected}");
    }
}
