//! Loading glTF as people export it, and refusing what is broken.

use render_deferred::glam::{Mat4, Vec3};
use render_deferred::*;
use serde_json::{Value, json};

use crate::gltf_writer::{Gltf, png};
use crate::stage::*;

fn textured(image: Value) -> Gltf {
    let mut file = Gltf::triangle();
    file.primitive()["attributes"]["TEXCOORD_0"] =
        file.floats("VEC2", &[0.25, 0.5].repeat(3)).into();
    file.primitive()["material"] = json!(0);
    file.json["images"] = json!([image]);
    file.json["textures"] = json!([{ "source": 0 }]);
    file.json["materials"] =
        json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
    file
}

#[test]
fn several_meshes_and_materials_land_where_their_nodes_say() {
    let mut file = textured(json!({}));
    let view = file.view(&png(&[[255, 0, 0, 255], [0, 0, 255, 255]]));
    file.json["images"][0] = json!({ "bufferView": view, "mimeType": "image/png" });
    let transform = json!({ "KHR_texture_transform": { "offset": [0.5, 0.0] } });
    file.push("materials", json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0, "extensions": transform } } }));
    let mut shifted = file.primitive().clone();
    shifted["material"] = json!(1);
    let (colors, indices) =
        (file.bytes("VEC3", &[0, 255, 0].repeat(3)), file.bytes("SCALAR", &[0, 1, 2]));
    file.json["accessors"][colors]["normalized"] = json!(true);
    let painted = json!({ "attributes": { "POSITION": 0, "COLOR_0": colors }, "indices": indices, "mode": 5 });
    file.push("meshes", json!({ "primitives": [shifted] }));
    file.push("meshes", json!({ "primitives": [painted] }));
    let tiny = Mat4::from_scale(Vec3::splat(0.001)).to_cols_array();
    file.json["nodes"] = json!([
        { "mesh": 0 },
        { "matrix": tiny, "children": [2] },
        { "mesh": 1, "translation": [-1500, 0, 0], "scale": [1000, 1000, 1000] },
        { "mesh": 2, "translation": [0, 0, -1.5], "scale": [-1, 1, 1] },
        { "mesh": 0, "translation": [9, 9, 9] },
    ]);
    file.json["scenes"] = json!([{ "nodes": [0, 1, 3] }]);
    let model = file.load().unwrap();
    assert_near(model.bounds().min, Vec3::new(-1.5, 0.0, -1.5), 1e-4);
    assert_near(model.bounds().max, Vec3::new(1.0, 0.0, 1.0), 1e-4);

    let mut stage = Stage::new(64, 64, plain(|s| s.debug_view = Some(DebugView::Albedo)));
    let picture = stage.show(&model);
    for ([x, z], color) in
        [([0.25, 0.25], Vec3::X), ([-1.25, 0.25], Vec3::Z), ([-0.25, -1.25], Vec3::Y)]
    {
        let pixel = stage.pixel_of(Vec3::new(x, 0.0, z));
        assert_near(picture.at(pixel), color, 0.01);
        assert_near(stage.normals().at(pixel), Vec3::Y, 0.01);
    }
}

#[test]
fn files_beside_the_model_are_found_and_missing_ones_named() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = textured(json!({ "uri": "my%20fur.png" }));
    file.json["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
    file.json["extensionsRequired"] = json!(["KHR_materials_unlit"]);
    let path = folder.path().join("fox.gltf");
    let failure = || Model::load(&path).unwrap_err().to_string();
    assert!(failure().contains("fox.gltf"));
    std::fs::write(&path, file.text(Some("data.bin"))).unwrap();
    assert!(failure().contains("fox.gltf: cannot read data.bin"));
    std::fs::write(folder.path().join("data.bin"), &file.binary).unwrap();
    assert!(failure().contains("cannot read my fur.png"));
    std::fs::write(folder.path().join("my fur.png"), b"not an image").unwrap();
    assert!(failure().contains("image 0 (my%20fur.png) is malformed"));
    std::fs::write(folder.path().join("my fur.png"), png(&[[0, 255, 0, 255]])).unwrap();

    let mut stage = Stage::new(32, 32, plain(|_| {}));
    stage.scene.environment.glow = Vec3::ZERO;
    let picture = stage.show(&Model::load(&path).unwrap());
    assert_near(picture.at(stage.pixel_of(Vec3::new(0.25, 0.0, 0.25))), Vec3::Y, 0.01);
    assert!(Model::from_bytes(&file.text(None)).unwrap_err().to_string().contains("my fur.png"));
}

#[test]
fn sparse_and_interleaved_accessors_are_read() {
    let mut file = Gltf::triangle();
    let padded: [f32; 12] = [0.0, 0.0, 0.0, 99.0, 0.0, 0.0, 1.0, 99.0, 1.0, 0.0, 0.0, 99.0];
    let view = file.view(bytemuck::cast_slice(&padded));
    file.json["bufferViews"][view]["byteStride"] = json!(16);
    let (indices, values) = (file.view(&[1]), file.view(bytemuck::cast_slice(&[0f32, 7.0, 3.0])));
    file.json["accessors"][0]["bufferView"] = json!(view);
    file.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values },
    });
    assert_eq!(Model::from_bytes(&file.text(None)).unwrap().bounds().max, Vec3::new(1.0, 7.0, 3.0));
}

#[test]
fn broken_files_get_errors_that_name_the_part() {
    type Spoil = fn(&mut Gltf);
    let cases: &[(&str, Spoil)] = &[
        ("WEB3D_quantized_attributes", |f| {
            f.json["extensionsRequired"] = json!(["WEB3D_quantized_attributes"])
        }),
        ("accessor 0", |f| f.json["accessors"][0]["count"] = json!(4)),
        ("accessor 0", |f| f.json["accessors"][0]["type"] = json!("VEC2")),
        ("accessor 0", |f| f.binary[..4].copy_from_slice(&f32::NAN.to_le_bytes())),
        ("buffer view 0", |f| f.json["bufferViews"][0]["byteLength"] = json!(999)),
        ("mesh 0", |f| f.primitive()["attributes"]["POSITION"] = json!(5)),
        ("mesh 0, primitive 0", |f| {
            f.primitive()["indices"] = f.bytes("SCALAR", &[0, 1, 3]).into()
        }),
        ("glTF 1.0", |f| {
            (f.json["asset"]["version"], f.json["meshes"]) = (json!("1.0"), json!({}))
        }),
        ("nodes[1]", |f| f.json["nodes"] = json!([{ "mesh": 0 }, { "scale": "large" }])),
        ("cycle", |f| f.json["nodes"][0]["children"] = json!([0])),
        ("nodes[0].mesh", |f| f.json["nodes"][0]["mesh"] = json!(3)),
        ("no triangles", |f| f.json["nodes"] = json!([{}])),
        ("joint 1", |f| f.skin(&[(0, Vec3::ZERO)], &[1; 12], &[0.25; 12])),
        ("animation 0", |f| f.animate("", "LINEAR", &[1.0, 0.0], &[(0, "scale", vec![1.0; 6])])),
        ("animation 0", |f| f.animate("", "CUBICSPLINE", &[0.0], &[(0, "scale", vec![1.0; 3])])),
        ("animation 0", |f| f.animate("", "STEP", &[0.0], &[(4, "scale", vec![1.0; 3])])),
    ];
    for (cause, spoil) in cases {
        let mut file = Gltf::triangle();
        spoil(&mut file);
        let message = file.load().err().unwrap_or_else(|| panic!("{cause} loaded")).to_string();
        assert!(message.contains(cause), "{message:?} does not name {cause:?}");
    }
}

#[test]
fn a_file_that_is_cut_short_says_so() {
    let bytes = Gltf::triangle().glb();
    let message = Model::from_bytes(&bytes[..99]).unwrap_err().to_string();
    assert!(message.contains(&format!("cut short, at 99 of {} bytes", bytes.len())), "{message}");
}

#[test]
fn what_exporters_add_or_leave_out_does_not_stop_a_file() {
    type Change = fn(&mut Gltf);
    let cases: &[(&str, Change)] = &[
        ("an empty scene", |f| f.json["scenes"] = json!([{ "nodes": [0] }, { "name": "Spare" }])),
        ("a custom attribute", |f| f.primitive()["attributes"]["_BATCHID"] = json!(0)),
        ("an animated material", |f| {
            f.animate("", "STEP", &[0.0], &[(0, "scale", vec![1.0; 3])]);
            f.json["animations"][0]["channels"][0]["target"] = json!({ "path": "pointer" });
        }),
        ("a rounding error", |f| {
            f.json["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] = json!(1.000_001)
        }),
        ("a backslash", |f| f.json["images"][0]["uri"] = json!("maps\\fur.png")),
    ];
    for (name, change) in cases {
        let mut file = textured(json!({ "uri": "maps/fur.png" }));
        change(&mut file);
        let read = |path: &str| match path {
            "maps/fur.png" => Ok(png(&[[9; 4]])),
            _ => Err(std::io::ErrorKind::NotFound.into()),
        };
        let model = Model::from_bytes_with(&file.glb(), read);
        let model = model.unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(model.bounds().max, Vec3::new(1.0, 0.0, 1.0), "{name}");
    }
}

#[test]
fn a_matrix_that_shears_or_flattens_is_kept() {
    let sheared =
        Mat4::from_cols_array(&[1., 0., 0., 0., 0., 1., 0., 0., 0.6, 0., 1., 0., 0., 0., 0., 1.]);
    let flat = Mat4::from_rotation_y(0.7) * Mat4::from_scale(Vec3::new(1.0, 0.0, 1.0));
    for matrix in [sheared, flat] {
        let mut file = Gltf::triangle();
        file.json["nodes"][0]["matrix"] = json!(matrix.to_cols_array());
        assert!(file.load().unwrap().rest_pose().matrix(0).unwrap().abs_diff_eq(matrix, 1e-6));

        // A clip still moves such a node, though the specification forbids it.
        file.animate("", "STEP", &[0.0], &[(0, "translation", vec![0.0, 5.0, 0.0])]);
        let pose = file.load().unwrap().pose(&[ClipSample::new(0, 0.0, 1.0)]);
        assert_eq!(pose.unwrap().position(0), Some(Vec3::Y * 5.0));
    }
}

#[test]
fn a_skin_may_be_mirrored_stretched_or_of_any_size() {
    let mut stage = Stage::new(64, 64, plain(|_| {}));
    let corners = [Vec3::ZERO, Vec3::new(0.0, 0.5, 1.0), Vec3::X];
    let normal_of = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).normalize();
    for (scale, unit) in [([-1.0, 1.0, 1.0], 1.0), ([1.0, 0.2, 1.5], 1.0), ([1.0; 3], 1e-9)] {
        let scale = Vec3::from(scale);
        let mut file = Gltf::triangle();
        let stored = corners.map(|corner| (corner / unit).to_array());
        file.primitive()["attributes"]["POSITION"] =
            file.floats("VEC3", stored.as_flattened()).into();
        file.json["nodes"] = json!([{ "mesh": 0 }, { "scale": (scale * unit).to_array() }]);
        file.skin(&[(1, Vec3::ZERO)], &[0; 12], &[0.25; 12]);
        stage.show(&file.load().unwrap());
        let placed = corners.map(|corner| corner * scale);
        let pixel = stage.pixel_of(placed.iter().sum::<Vec3>() / 3.0);
        assert_near(stage.normals().at(pixel), normal_of(placed) * scale.x.signum(), 0.01);
    }
}

#[test]
fn an_image_too_large_for_the_device_is_halved() {
    let mut stage = Stage::new(32, 32, plain(|s| s.debug_view = Some(DebugView::Albedo)));
    let limit = stage.gpu.device.limits().max_texture_dimension_2d as usize;
    let image = png(&[vec![[255, 0, 0, 255]; limit], vec![[0, 0, 255, 255]; limit]].concat());
    let file = textured(json!({ "uri": "wide.png" }));
    let model = Model::from_bytes_with(&file.glb(), |_| Ok(image.clone())).unwrap();
    let picture = stage.show(&model);
    assert_near(picture.at(stage.pixel_of(Vec3::new(0.25, 0.0, 0.25))), Vec3::X, 0.01);
}

fn paths(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, v)| paths(v, format!("{path}/{key}"), found))
        }
        Value::Array(items) => {
            (0..).zip(items).for_each(|(i, v)| paths(v, format!("{path}/{i}"), found))
        }
        _ => {}
    }
    found.extend((!path.is_empty()).then_some(path));
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let mut file = textured(json!({}));
    let view = file.view(&png(&[[9; 4]]));
    file.json["images"][0] = json!({ "bufferView": view, "mimeType": "image/png" });
    file.json["samplers"] = json!([{ "wrapS": 10497, "magFilter": 9728 }]);
    file.json["textures"][0]["sampler"] = json!(0);
    file.json["materials"][0]["normalTexture"] = json!({ "index": 0 });
    file.json["materials"][0]["alphaMode"] = json!("MASK");
    file.primitive()["mode"] = json!(4);
    (file.json["scenes"], file.json["scene"]) = (json!([{ "nodes": [0] }]), json!(0));
    file.skin(&[(0, Vec3::ZERO)], &[0; 12], &[0.25; 12]);
    file.animate("a", "LINEAR", &[0.0, 1.0], &[(0, "rotation", vec![0.5; 8])]);
    let use_it = |model: Model| model.pose(&[ClipSample::new(0, 0.5, 1.0)]).is_ok();
    assert!(use_it(file.load().unwrap()));

    let bytes = file.glb();
    assert!((0..bytes.len()).all(|length| Model::from_bytes(&bytes[..length]).is_err()));
    for (at, byte) in (0..bytes.len()).flat_map(|at| [(at, 0), (at, 255)]) {
        let mut damaged = bytes.clone();
        damaged[at] = byte;
        drop(Model::from_bytes(&damaged).map(use_it));
    }
    let mut every = Vec::new();
    paths(&file.json, String::new(), &mut every);
    let junk = [
        json!(0),
        json!(1),
        json!(77),
        json!(u32::MAX),
        json!(u64::MAX),
        json!("x"),
        json!([]),
        json!({}),
        json!(null),
    ];
    let mut refused = 0;
    for (path, junk) in every.iter().flat_map(|path| junk.iter().map(move |junk| (path, junk))) {
        let mut damaged = Gltf { json: file.json.clone(), binary: file.binary.clone() };
        *damaged.json.pointer_mut(path).unwrap() = junk.clone();
        refused += usize::from(damaged.load().map(use_it).is_err());
    }
    assert!(refused > every.len());
}
