//! Each part of a glTF file is drawn as specified or listed as ignored, and stops nothing else.

use render_deferred::glam::{Mat4, Quat, Vec3};
use render_deferred::*;
use serde_json::json;

use crate::gltf_writer::{Gltf, png};
use crate::stage::*;

type Change = fn(&mut Gltf);

pub fn ignored(model: &Model) -> String {
    model.ignored().iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

fn add_primitive(file: &mut Gltf, primitive: serde_json::Value) {
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(primitive);
}

fn rest_vertices(model: &Model) -> Vec<Vec3> {
    model.posed_vertices(&model.rest_pose()).unwrap()
}

#[test]
fn a_part_that_is_not_drawn_is_listed_and_stops_nothing() {
    let cases: &[(&str, Change)] = &[
        ("without positions", |f| add_primitive(f, json!({ "attributes": { "NORMAL": 2 } }))),
        ("points", |f| add_primitive(f, json!({ "attributes": { "POSITION": 0 }, "mode": 0 }))),
        ("lines", |f| add_primitive(f, json!({ "attributes": { "POSITION": 0 }, "mode": 3 }))),
        ("without an image", |f| {
            f.push("textures", json!({}));
            f.material()["normalTexture"] = json!({ "index": 0 });
        }),
        ("coordinates", |f| {
            f.material()["emissiveTexture"] = f.map(&png(&[[9; 4]]), json!({}));
            f.material()["emissiveTexture"]["texCoord"] = json!(1);
        }),
        ("KHR_materials_clearcoat", |f| {
            f.material()["extensions"] =
                json!({ "KHR_materials_clearcoat": { "clearcoatFactor": 1 } });
        }),
        ("KHR_materials_variants", |f| f.require("KHR_materials_variants")),
        ("KHR_animation_pointer", |f| {
            f.require("KHR_animation_pointer");
            f.animate("", "STEP", &[0.0], &[(0, "scale", vec![1.0; 3])]);
            let pointer =
                json!({ "KHR_animation_pointer": { "pointer": "/materials/0/emissiveFactor" } });
            f.json["animations"][0]["channels"][0]["target"] =
                json!({ "path": "pointer", "extensions": pointer });
        }),
        // Weights for a node that has no morph targets.
        ("", |f| f.animate("", "STEP", &[0.0], &[(0, "weights", vec![1.0])])),
        (if cfg!(feature = "ktx2") { "" } else { "KHR_texture_basisu" }, |f| {
            f.require("KHR_texture_basisu");
            f.push("images", json!({ "uri": "absent.ktx2" }));
            f.push("textures", json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } }));
            f.push("materials", json!({ "normalTexture": { "index": 0 } }));
        }),
        (if cfg!(feature = "draco") { "" } else { "KHR_draco_mesh_compression" }, |f| {
            f.require("KHR_draco_mesh_compression");
            let draco =
                json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": {} } });
            f.push(
                "meshes",
                json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "extensions": draco }] }),
            );
        }),
        ("", |f| {
            f.push("images", json!({ "uri": "absent.png" }));
            f.push("textures", json!({ "source": 0 }));
            f.push("materials", json!({ "normalTexture": { "index": 0 } }));
        }),
        // JSON does not tell an integer from a float that is whole.
        ("", |f| f.json["accessors"][1]["count"] = json!(4.0)),
    ];
    let expected = rest_vertices(&Gltf::square().load().unwrap());
    for (listed, change) in cases {
        let mut file = Gltf::square();
        change(&mut file);
        let model = file.load().unwrap_or_else(|error| panic!("{listed}: {error}"));
        assert_eq!(rest_vertices(&model), expected, "{listed}");
        let list = ignored(&model);
        assert!(list.contains(listed) && list.is_empty() == listed.is_empty(), "{listed}: {list}");
        assert!(!list.contains(';'), "{listed}: {list}");
    }
}

#[test]
fn a_buffer_that_nothing_drawn_uses_is_not_read() {
    let mut json: serde_json::Value = serde_json::from_slice(&Gltf::square().text(None)).unwrap();
    json["buffers"].as_array_mut().unwrap().push(json!({ "uri": "absent.bin", "byteLength": 4 }));
    let model = Model::from_bytes(json.to_string().as_bytes()).unwrap();
    assert_eq!(rest_vertices(&model).len(), 4);
}

#[test]
fn a_file_of_points_alone_loads_and_says_why_nothing_shows() {
    let mut file = Gltf::triangle();
    file.primitive()["mode"] = json!(0);
    let model = file.load().unwrap();
    assert_eq!((ignored(&model).as_str(), model.bounds().size()), ("points", Vec3::ZERO));
    let mut stage = Stage::new(4, 4, plain(|_| {}));
    stage.show(&model);
    assert!(stage.scene.draws.is_empty());
}

#[test]
fn a_required_extension_of_a_drawn_part_is_refused_by_name() {
    let cases: &[(&str, Change)] = &[
        ("VENDOR_packed_mesh", |f| {
            f.primitive()["extensions"] = json!({ "VENDOR_packed_mesh": {} })
        }),
        #[cfg(not(feature = "draco"))]
        ("KHR_draco_mesh_compression", |f| {
            f.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": {} })
        }),
        #[cfg(not(feature = "meshopt"))]
        ("EXT_meshopt_compression", |f| {
            f.json["bufferViews"][1]["extensions"] = json!({ "EXT_meshopt_compression": {} })
        }),
        #[cfg(not(feature = "ktx2"))]
        ("KHR_texture_basisu", |f| {
            f.push("textures", json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } }));
            f.material()["normalTexture"] = json!({ "index": 0 });
        }),
        ("CESIUM_RTC", |f| f.json["extensions"] = json!({ "CESIUM_RTC": { "center": [1, 2, 3] } })),
    ];
    for (name, change) in cases {
        let mut file = Gltf::square();
        file.require(name);
        change(&mut file);
        let error = file.load().unwrap_err();
        assert!(
            matches!(&error, ModelError::UnsupportedExtension(found) if found == name),
            "{error}"
        );
    }
}

#[test]
fn instances_are_placed_within_their_node() {
    let mut file = Gltf::triangle();
    let turn = Quat::from_rotation_y(1.0);
    let attributes = json!({
        "TRANSLATION": file.floats("VEC3", &[-3.0, 0.0, 0.0, 0.0, 0.0, -2.0]),
        "ROTATION": file.floats("VEC4", &[Quat::IDENTITY.to_array(), turn.to_array()].concat()),
        "SCALE": file.floats("VEC3", &[1.0, 1.0, 1.0, 2.0, 1.0, 3.0]),
    });
    let extensions = json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file.json["nodes"][0] =
        json!({ "mesh": 0, "scale": [0.5, 0.5, 0.5], "extensions": extensions });
    let model = file.load().unwrap();
    assert_eq!(ignored(&model), "");
    let places = [
        Mat4::from_translation(Vec3::X * -3.0),
        Mat4::from_scale_rotation_translation(Vec3::new(2.0, 1.0, 3.0), turn, Vec3::Z * -2.0),
    ];
    let placed = |point| places.map(|place| place.transform_point3(point) * 0.5);
    assert_eq!(rest_vertices(&model).len(), 6);
    assert_near(rest_vertices(&model)[5], placed(Vec3::X)[1], 1e-5);

    let mut stage = Stage::new(64, 64, plain(|_| {}));
    stage.show(&model);
    for inside in placed(Vec3::new(0.3, 0.0, 0.3)) {
        assert!(stage.depth().at(stage.pixel_of(inside)).x > 0.0);
    }
    assert_eq!(stage.renderer.stats().draw_calls, 1);
}

#[test]
fn a_hidden_node_hides_its_children() {
    let mut file = Gltf::triangle();
    let hidden = json!({ "KHR_node_visibility": { "visible": false } });
    file.push("nodes", json!({ "mesh": 0, "children": [2], "extensions": hidden }));
    file.push("nodes", json!({ "mesh": 0 }));
    assert_eq!(rest_vertices(&file.load().unwrap()).len(), 3);
}

#[test]
fn morph_targets_stand_at_the_nodes_weights_or_else_the_meshes() {
    let mut file = Gltf::square();
    let lift = file.floats("VEC3", &[0.0, 1.0, 0.0].repeat(4));
    let lean = file.floats("VEC3", &[2.0, 0.0, 0.0].repeat(4));
    file.primitive()["targets"] = json!([{ "POSITION": lift }, { "NORMAL": lean }]);
    file.json["meshes"][0]["weights"] = json!([0.25, 0.5]);
    file.push("nodes", json!({ "mesh": 0, "weights": [-2, 0] }));
    let model = file.load().unwrap();
    assert_eq!((model.bounds().min.y, model.bounds().max.y), (-2.0, 0.25));
    let mut stage = Stage::new(16, 16, plain(|_| {}));
    stage.show(&model);
    assert_near(stage.normals().center(), Vec3::new(1.0, 1.0, 0.0).normalize(), 0.01);
}

#[test]
fn every_one_of_more_than_four_joints_counts() {
    let load = |first: [f32; 4], second: [f32; 4]| {
        let mut file = Gltf::triangle();
        let joints = (0..8)
            .map(|joint| (file.push("nodes", json!({ "translation": [0, joint, 0] })), Vec3::ZERO));
        let joints: Vec<_> = joints.collect();
        let indices = std::array::from_fn(|at| at as u8 % 4);
        file.skin(&joints, &indices, &std::array::from_fn(|at| first[at % 4]));
        file.primitive()["attributes"]["JOINTS_1"] =
            file.bytes("VEC4", &[4, 5, 6, 7].repeat(3)).into();
        file.primitive()["attributes"]["WEIGHTS_1"] = file.floats("VEC4", &second.repeat(3)).into();
        let model = file.load().unwrap();
        (model.bounds().max.y, ignored(&model))
    };
    assert_eq!(load([0.5, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.5]), (3.5, String::new()));
    let (height, list) = load([0.01, 0.01, 0.01, 0.01], [0.24; 4]);
    assert!((height - 5.34).abs() < 1e-4 && list.is_empty(), "{height} {list}");
}

#[test]
fn lights_and_cameras_follow_their_nodes() {
    let mut file = Gltf::triangle();
    file.require("KHR_lights_punctual");
    let spot = json!({ "type": "spot", "intensity": 1366, "color": [1, 0.5, 0], "range": 9, "spot": { "outerConeAngle": 0.3 } });
    file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [spot, { "type": "directional", "intensity": 683 }] } });
    file.push(
        "cameras",
        json!({ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.5 } }),
    );
    file.push("cameras", json!({ "type": "orthographic", "orthographic": { "xmag": 1, "ymag": 3, "znear": 0, "zfar": 20 } }));
    let down = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2).to_array();
    for nth in 0..2 {
        let light = json!({ "KHR_lights_punctual": { "light": nth } });
        file.push("nodes", json!({ "translation": [0, 4, 0], "rotation": down, "scale": [2, 2, 2], "camera": nth, "extensions": light }));
    }
    let model = file.load().unwrap();
    let (pose, place) = (model.rest_pose(), Mat4::from_translation(Vec3::X));
    let [light] = model.lights(&pose, place).unwrap()[..] else { panic!("not one light") };
    assert_eq!(
        (light.position, light.intensity, light.range, light.outer_angle),
        (Vec3::new(1.0, 4.0, 0.0), Vec3::new(2.0, 1.0, 0.0), 9.0, 0.3)
    );
    assert_near(light.direction, Vec3::NEG_Y, 1e-5);
    let sun = model.suns(&pose, place).unwrap()[0];
    assert_near(sun.direction * sun.illuminance, Vec3::Y, 1e-5);
    let cameras = model.cameras(&pose, place).unwrap();
    assert_eq!(
        (cameras[0].fov_y, cameras[0].near, cameras[1].orthographic.unwrap().height),
        (1.0, 0.5, 6.0)
    );
    assert_near(cameras[1].rotation * Vec3::NEG_Z, Vec3::NEG_Y, 1e-5);
    assert_eq!(ignored(&model), "");
    file.json["nodes"][1]["extensions"]["KHR_lights_punctual"]["light"] = json!(2);
    assert!(file.load().unwrap_err().to_string().contains("missing light"));
}
