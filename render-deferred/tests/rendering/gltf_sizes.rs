//! Large models load, in memory that follows their size, and what is past a limit is refused early.

use std::io::Write;

use render_deferred::glam::{Mat4, Vec3};
use render_deferred::*;
use serde_json::{Value, json};

use crate::gltf_writer::Gltf;
use crate::stage::*;

/// The result, and the bytes that were allocated for it in all.
fn measure<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let mut result = None;
    let counts = allocation_counter::measure(|| result = Some(work()));
    (result.unwrap(), counts.bytes_total as usize)
}

#[track_caller]
fn assert_refused(
    cause: &str,
    most_bytes: usize,
    load: impl FnOnce() -> Result<Model, ModelError>,
) {
    let (result, bytes) = measure(load);
    let error = match result.err().unwrap_or_else(|| panic!("{cause} loaded")) {
        ModelError::InFile { error, .. } => *error,
        error => error,
    };
    assert!(matches!(error, ModelError::TooLarge { .. }), "{error}");
    let message = error.to_string();
    assert!(message.contains(cause) && message.contains("limit of"), "{message}");
    assert!(bytes < most_bytes, "{cause}: {bytes} bytes");
}

/// A level square of side 2 and `cells` by `cells` quads, without normals.
fn grid(cells: u32) -> MeshData {
    let side = cells + 1;
    let along = |step: u32| step as f32 / cells as f32 * 2.0 - 1.0;
    let positions = (0..side * side).map(|at| [along(at % side), 0.0, along(at / side)]);
    let corners = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let indices = corners.flat_map(|a| [a, a + side, a + side + 1, a, a + side + 1, a + 1]);
    MeshData::new(positions.collect(), indices.collect())
}

/// A file whose primitives share the grid's positions, and take their indices from `indices`.
fn sharing(mesh: &MeshData, indices: impl FnOnce(&mut Gltf) -> Vec<usize>) -> Gltf {
    let mut file = Gltf::triangle();
    let positions = file.floats("VEC3", mesh.positions.as_flattened());
    let primitive =
        |indices| json!({ "attributes": { "POSITION": positions }, "indices": indices });
    file.json["meshes"][0]["primitives"] = indices(&mut file).into_iter().map(primitive).collect();
    file
}

/// An opaque red square of one bit a texel. `is_whole` is false for the header alone.
fn one_bit_png(side: u32, is_whole: bool) -> Vec<u8> {
    let mut rows = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    let length = if is_whole { side * (side.div_ceil(8) + 1) } else { 0 };
    rows.write_all(&vec![0; length as usize]).unwrap();
    let header = [&side.to_be_bytes()[..], &side.to_be_bytes(), &[1, 3, 0, 0, 0]].concat();
    let chunks = [
        (b"IHDR", header),
        (b"PLTE", vec![255, 0, 0, 0, 0, 0]),
        (b"tRNS", vec![255, 0]),
        (b"IDAT", rows.finish().unwrap()),
        (b"IEND", Vec::new()),
    ];
    let mut png = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in chunks {
        let (body, mut check) = ([&kind[..], &data].concat(), flate2::Crc::new());
        check.update(&body);
        png.extend(
            [&(data.len() as u32).to_be_bytes()[..], &body, &check.sum().to_be_bytes()].concat(),
        );
    }
    png
}

#[test]
fn primitives_that_share_vertices_cost_what_the_file_does() {
    let mesh = grid(200);
    let slices =
        sharing(&mesh, |f| mesh.indices.chunks(1200).map(|slice| f.indices(slice)).collect());
    let copies = sharing(&mesh, |f| {
        let first = f.indices(&mesh.indices);
        (0..200).map(|_| f.push("accessors", f.json["accessors"][first].clone())).collect()
    });
    for (file, layers) in [(slices, 1), (copies, 200)] {
        let glb = file.glb();
        let (model, bytes) = measure(|| Model::from_bytes(&glb).unwrap());
        assert!(bytes < 12 * glb.len(), "{bytes} bytes for a file of {}", glb.len());
        let stage = Stage::new(4, 4, plain(|_| {}));
        let meshes = stage.renderer.assets().model(&model).unwrap();
        assert!(stage.renderer.assets().resident_bytes() < 4 * glb.len() as u64);
        let draws = meshes.draws(&model.rest_pose(), Mat4::IDENTITY, None).unwrap();
        let area = |draw: &Draw| draw.mesh.bounds().size().with_y(1.0).element_product();
        assert!((draws.iter().map(area).sum::<f32>() / layers as f32 - 4.0).abs() < 0.01);
    }
}

#[test]
fn channels_that_share_keys_and_images_that_share_bytes_cost_what_the_file_does() {
    let mut animated = Gltf::triangle();
    let times: Vec<_> = (0..20_000).map(|key| key as f32).collect();
    animated.animate("", "LINEAR", &times, &[(0, "translation", vec![0.0; 60_000])]);
    animated.json["animations"] = vec![animated.json["animations"][0].clone(); 300].into();
    let (model, bytes) = measure(|| animated.load().unwrap());
    assert!(model.clips().len() == 300 && bytes < 8 << 20, "{bytes} bytes");

    let mut file = Gltf::square();
    file.map(&one_bit_png(512, true), json!({}));
    let mut primitives = Vec::new();
    for _ in 0..50 {
        let source = file.push("images", file.json["images"][0].clone());
        let index = file.push("textures", json!({ "source": source }));
        file.primitive()["material"] =
            file.push("materials", json!({ "normalTexture": { "index": index } })).into();
        primitives.push(file.primitive().clone());
    }
    file.json["meshes"][0]["primitives"] = primitives.into();
    let (_, bytes) = measure(|| file.load().unwrap());
    assert!(bytes < 8 << 20, "{bytes} bytes");
}

#[test]
fn a_forest_of_one_large_mesh_is_measured_without_visiting_every_copy() {
    let mesh = grid(300);
    let mut file = sharing(&mesh, |f| vec![f.indices(&mesh.indices)]);
    let places: Vec<_> = (0..200_000).flat_map(|copy| [copy as f32, 0.0, 0.0]).collect();
    let attributes = json!({ "TRANSLATION": file.floats("VEC3", &places) });
    file.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    let model = file.load().unwrap();
    assert_eq!((model.bounds().min.x, model.bounds().max.x), (-1.0, 200_000.0));
    assert!(model.posed_vertices(&model.rest_pose()).unwrap_err().to_string().contains("limit"));
}

#[test]
fn a_small_file_that_asks_for_much_is_refused_before_it_is_decoded() {
    let huge = |shape: &str| json!({ "componentType": 5126, "count": 15_000_000, "type": shape });
    let refuse = |cause, file: Gltf| {
        let glb = file.glb();
        assert_refused(cause, 8 << 20, || Model::from_bytes(&glb));
    };
    let mut file = Gltf::triangle();
    let (indices, values) = (file.view(&[1]), file.view(&[0; 12]));
    file.json["accessors"][0] = huge("VEC3");
    file.json["accessors"][0]["sparse"] = json!({
        "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values },
    });
    refuse("meshes and animations", file);

    let mut file = Gltf::triangle();
    let attributes = json!({ "SCALE": file.push("accessors", huge("VEC3")) });
    file.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    refuse("meshes and animations", file);

    let mut file = Gltf::triangle();
    file.animate("", "STEP", &[0.0], &[(0, "scale", vec![1.0; 3])]);
    (file.json["accessors"][1], file.json["accessors"][2]) = (huge("SCALAR"), huge("VEC3"));
    refuse("meshes and animations", file);

    let mesh = grid(200);
    let overlapping = sharing(&mesh, |f| {
        let all = f.indices(&mesh.indices);
        let shorter = |by: usize| {
            let mut accessor = f.json["accessors"][all].clone();
            accessor["count"] = json!(mesh.indices.len() - 3 * by);
            f.push("accessors", accessor)
        };
        (0..400).map(shorter).collect()
    });
    refuse("meshes and animations", overlapping);
}

#[test]
fn images_past_the_limits_are_refused_by_their_headers() {
    let mut file = Gltf::square();
    file.material()["normalTexture"] = file.map(&one_bit_png(22_000, false), json!({}));
    assert_refused("image 0", 1 << 20, || file.load());
    let mut file = Gltf::square();
    for (map, side) in [("normalTexture", 16_000), ("occlusionTexture", 16_001)] {
        file.material()[map] = file.map(&one_bit_png(side, false), json!({}));
    }
    assert_refused("all images", 1 << 20, || file.load());
}

#[test]
fn files_and_lists_past_the_limits_are_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    let (model, data) = (folder.path().join("model.gltf"), folder.path().join("data.bin"));
    std::fs::File::create(&data).unwrap().set_len((2 << 30) + 1).unwrap();
    std::fs::write(&model, Gltf::triangle().text(Some("data.bin"))).unwrap();
    assert_refused("bytes", 1 << 20, || Model::load(&data));
    assert_refused("bytes", 1 << 20, || Model::load(&model));

    let text =
        format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{}{{}}]}}"#, "{},".repeat(5_000_000));
    assert_refused("list", 160 << 20, || Model::from_bytes(text.as_bytes()));
}

#[test]
fn a_texture_of_twelve_thousand_texels_a_side_loads() {
    let mut file = Gltf::square();
    let map: Value = file.map(&one_bit_png(12_000, true), json!({}));
    file.material()["pbrMetallicRoughness"]["baseColorTexture"] = map;
    let mut stage = Stage::new(8, 8, plain(|s| s.debug_view = Some(DebugView::Albedo)));
    assert_near(stage.show(&file.load().unwrap()).center(), Vec3::X, 0.01);
}

#[test]
fn two_million_triangles_without_normals_load() {
    let mesh = grid(1000);
    let model = sharing(&mesh, |f| vec![f.indices(&mesh.indices)]).load().unwrap();
    let mut stage = Stage::new(16, 16, plain(|_| {}));
    stage.scene.camera = looking_down(0.2);
    stage.show(&model);
    stage.normals().pixels.into_iter().for_each(|normal| assert_near(normal, Vec3::Y, 0.01));
}

#[test]
fn a_mesh_larger_than_a_buffer_is_drawn_whole() {
    let limits = wgpu::Limits { max_buffer_size: 1 << 20, ..Default::default() };
    let small = gpu_with(limits);
    let [split, whole] = [small, harness::Gpu::shared()].map(|gpu| {
        let mut stage = Stage::on(gpu, 48, 48, plain(|_| {}));
        stage.add(&MeshData::uv_sphere(2.0, 256, 160), Mat4::from_rotation_x(1.5), |_| {});
        (stage.draw(1).depth(), stage.normals())
    });
    assert!(whole.0.mean().x > 0.01 && split.0.max_difference(&whole.0) < 1e-6);
    assert!(split.1.max_difference(&whole.1) < 1e-3);
}
