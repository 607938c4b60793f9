//! Compressed glTF, from files that these tests encode.

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute,
    PointIndex,
};
use optimesh::{indexcodec, vertexcodec};
use render_deferred::glam::Vec3;
use render_deferred::*;
use serde_json::{Value, json};

use crate::gltf_writer::Gltf;
use crate::stage::*;

fn ball() -> MeshData {
    MeshData::uv_sphere(2.0, 12, 8)
}

/// A file whose one primitive has accessors for [`ball`], over these views if it has any.
fn file_of_ball(extension: &str, views: impl FnOnce(&mut Gltf) -> [Value; 2]) -> Gltf {
    let mut file = Gltf::triangle();
    file.require(extension);
    let [positions, indices] = views(&mut file);
    let positions = file.push("accessors", json!({ "bufferView": positions, "componentType": 5126, "type": "VEC3", "count": ball().positions.len() }));
    let indices = file.push("accessors", json!({ "bufferView": indices, "componentType": 5125, "type": "SCALAR", "count": ball().indices.len() }));
    *file.primitive() = json!({ "attributes": { "POSITION": positions }, "indices": indices });
    file
}

/// It has the ball's shape, and damage anywhere in its buffer gives a model or an error.
fn assert_is_the_ball(file: &Gltf) {
    let (mut stage, model) = (Stage::new(32, 32, plain(|_| {})), file.load().unwrap());
    stage.add(&ball(), glam::Mat4::IDENTITY, |_| {});
    let expected = stage.draw(1).depth();
    stage.show(&model);
    assert!(model.ignored().is_empty() && stage.depth().mean_difference(&expected) < 1e-4);
    assert_survives_damage(file, 3);
}

fn assert_survives_damage(file: &Gltf, step: usize) {
    let bytes = file.glb();
    let binary = bytes.windows(4).position(|word| word == b"BIN\0").unwrap() + 4;
    let is_refused = |&at: &usize| {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0xd5;
        Model::from_bytes(&damaged).is_err()
    };
    assert!((binary..bytes.len()).step_by(step).filter(is_refused).count() > 0);
}

#[test]
fn meshopt_views_are_decoded_and_a_bomb_is_refused() {
    let (mesh, mut packed) = (ball(), [vec![0; 9000], vec![0; 9000]]);
    let lengths = [
        vertexcodec::encode_vertex_buffer(
            &mut packed[0],
            bytemuck::cast_slice(&mesh.positions),
            mesh.positions.len(),
            12,
        ),
        indexcodec::encode_index_buffer(&mut packed[1], &mesh.indices),
    ];
    let mut last = 0;
    let mut file = file_of_ball("EXT_meshopt_compression", |file| {
        [(0, "ATTRIBUTES", 12, mesh.positions.len()), (1, "TRIANGLES", 4, mesh.indices.len())].map(|(nth, mode, stride, count)| {
            last = file.view(&packed[nth][..lengths[nth]]);
            let mut source = file.json["bufferViews"][last].clone();
            (source["mode"], source["byteStride"], source["count"]) = (json!(mode), json!(stride), json!(count));
            file.json["bufferViews"][last] = json!({ "buffer": 1, "byteLength": stride * count, "extensions": { "EXT_meshopt_compression": source } });
            json!(last)
        })
    });
    assert_is_the_ball(&file);
    file.json["bufferViews"][last]["extensions"]["EXT_meshopt_compression"]["count"] =
        json!(3_000_000_000u32);
    assert!(matches!(file.load(), Err(ModelError::TooLarge { .. })));
}

#[test]
fn a_draco_primitive_is_decoded() {
    let (source, mut mesh, mut positions) =
        (ball(), draco_core::Mesh::new(), PointAttribute::new());
    positions.init(
        GeometryAttributeType::Position,
        3,
        DataType::Float32,
        false,
        source.positions.len(),
    );
    positions.buffer_mut().write(0, bytemuck::cast_slice(&source.positions));
    mesh.add_attribute(positions);
    source
        .indices
        .as_chunks::<3>()
        .0
        .iter()
        .for_each(|corners| mesh.add_face(corners.map(PointIndex)));
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();
    let mut file = file_of_ball("KHR_draco_mesh_compression", |_| Default::default());
    let compression =
        json!({ "bufferView": file.view(packed.data()), "attributes": { "POSITION": 0 } });
    file.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": compression });
    assert_is_the_ball(&file);
}

/// One UASTC block in its mode for a single colour.
fn ktx2(color: [u8; 4]) -> Vec<u8> {
    // Format, type size, width, height, depth, layers, faces, levels, supercompression; and the index.
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0];
    let level = [160, 0, 16, 0, 16, 0];
    // Its size, the basic block's head, UASTC in sRGB, 4 by 4 texels in 16 bytes, and one sample.
    let format = [
        44,
        0,
        40 << 16 | 2,
        2 << 16 | 1 << 8 | 166,
        0x303,
        16,
        0,
        127 << 16,
        0,
        0,
        u32::MAX,
        0,
        0,
        0,
    ];
    let block = 0x17 | u128::from(u32::from_le_bytes(color)) << 5;
    [
        b"\xabKTX 20\xbb\r\n\x1a\n",
        bytemuck::cast_slice::<u32, u8>(&[&header[..], &level, &format].concat()),
        &block.to_le_bytes(),
    ]
    .concat()
}

#[test]
fn a_ktx2_image_is_transcoded() {
    let mut file = Gltf::square();
    file.require("KHR_texture_basisu");
    let map = file.map(&ktx2([255, 188, 0, 255]), json!({}));
    file.json["textures"][0] = json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } });
    *file.material() = json!({ "pbrMetallicRoughness": { "baseColorTexture": map }, "extensions": { "KHR_materials_unlit": {} } });
    assert_near(
        Stage::new(8, 8, plain(|_| {})).show(&file.load().unwrap()).center(),
        Vec3::new(1.0, 0.5, 0.0),
        0.01,
    );
    assert_survives_damage(&file, 4);
}
