//! A row of glTF models, one for each kind of material, for a reference picture.

use render_deferred::glam::{Mat4, Vec2, Vec3, Vec4};
use render_deferred::*;
use serde_json::{Value, json};

use crate::gltf_writer::{Gltf, encode};

/// Embeds a small image whose texels follow from their offset from its centre, within -1 to 1.
fn painted(file: &mut Gltf, side: u32, sampler: Value, paint: fn(Vec2) -> Vec4) -> Value {
    let texel = |at: u32| {
        let offset =
            (Vec2::new((at % side) as f32, (at / side) as f32) + 0.5) / side as f32 * 2.0 - 1.0;
        paint(offset).to_array().map(|channel| (channel * 255.0).round() as u8)
    };
    let texels: Vec<_> = (0..side * side).map(texel).collect();
    file.map(&encode(side, &texels, image::ImageFormat::Png), sampler)
}

fn tiled(mut map: Value, times: f32) -> Value {
    map["extensions"] = json!({ "KHR_texture_transform": { "scale": [times, times] } });
    map
}

/// White discs, on texels that are transparent and black.
fn cut_out() -> Gltf {
    let mut file = Gltf::square();
    let map = painted(&mut file, 8, json!({}), |at| Vec4::splat(f32::from(at.length() < 0.8)));
    file.material()["pbrMetallicRoughness"]["baseColorTexture"] = tiled(map, 2.0);
    file.material()["alphaMode"] = json!("MASK");
    file
}

/// Nine smooth studs on four sharp squares.
fn studded() -> Gltf {
    let mut file = Gltf::square();
    let studs = painted(&mut file, 32, json!({}), |at| {
        let slope = if at.length() < 0.8 { at * Vec2::new(1.0, -1.0) } else { Vec2::ZERO };
        (slope.extend((1.0 - slope.length_squared()).sqrt()) * 0.5 + 0.5).extend(1.0)
    });
    let squares = painted(&mut file, 2, json!({ "magFilter": 9728 }), |at| {
        Vec4::new(0.3, 0.5 + at.x * at.y, 0.8, 1.0)
    });
    file.material()["normalTexture"] = tiled(studs, 3.0);
    file.material()["pbrMetallicRoughness"]["baseColorTexture"] = squares;
    file
}

fn unlit() -> Gltf {
    let mut file = Gltf::square();
    let colors = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0];
    file.primitive()["attributes"]["COLOR_0"] = file.floats("VEC3", &colors).into();
    file.material()["extensions"] = json!({ "KHR_materials_unlit": {} });
    file
}

/// Two instances of a specular-glossiness ball without normals.
fn faceted_gold() -> Gltf {
    let (mut file, ball) = (Gltf::square(), MeshData::uv_sphere(0.5, 10, 6));
    file.primitive()["attributes"] =
        json!({ "POSITION": file.floats("VEC3", ball.positions.as_flattened()) });
    file.primitive()["indices"] = file.indices(&ball.indices).into();
    let gold = json!({ "diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.77, 0.34], "glossinessFactor": 0.5 });
    file.material()["extensions"] = json!({ "KHR_materials_pbrSpecularGlossiness": gold });
    let attributes =
        json!({ "TRANSLATION": file.floats("VEC3", &[-0.4, 0.0, -0.5, 0.4, 0.0, 0.5]) });
    file.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    file
}

/// The models over a grey floor, after `adjust` has seen their materials.
pub fn scene(assets: &Assets, adjust: fn(&mut MaterialData)) -> Scene {
    let mut scene = Scene::default();
    let mut grey = MaterialData::default();
    grey.base_color = Vec4::new(0.2, 0.2, 0.2, 1.0);
    let floor = assets.mesh(&MeshData::plane(40.0)).unwrap();
    scene.draws.push(Draw::new(&floor, &assets.material(&grey).unwrap(), Mat4::IDENTITY));
    for (file, x) in
        [cut_out(), studded(), unlit(), faceted_gold()].iter().zip([-3.3, -1.1, 1.1, 3.3])
    {
        let model = file.load().unwrap();
        let place = Mat4::from_translation(Vec3::new(x, 1.0, 0.0)) * Mat4::from_rotation_x(1.0);
        let meshes = assets.model_with(&model, adjust).unwrap();
        scene.draws.extend(meshes.draws(&model.rest_pose(), place, None).unwrap());
    }
    scene.camera = Camera::looking_at(Vec3::new(0.0, 3.2, 5.2), Vec3::Y * 0.8, Vec3::Y);
    scene
}
