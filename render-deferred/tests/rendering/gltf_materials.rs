//! glTF materials look as their specifications say.

use render_deferred::glam::{Quat, Vec3};
use render_deferred::*;
use serde_json::{Value, json};

use crate::gltf_parts::ignored;
use crate::gltf_writer::{Gltf, encode, png};
use crate::stage::*;

const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const CLAMP: u32 = 33071;
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Reads a property of the surface at the picture's centre.
struct Probe(Stage);

impl Probe {
    fn new() -> Self {
        Self(Stage::new(33, 33, plain(|_| {})))
    }

    fn see(&mut self, file: &Gltf, view: DebugView) -> Vec3 {
        self.0.change_settings(|s| s.debug_view = Some(view));
        self.0.show(&file.load().unwrap()).center()
    }

    fn normal(&mut self, file: &Gltf) -> Vec3 {
        self.0.show(&file.load().unwrap());
        self.0.normals().center()
    }

    /// For each of the five maps, 0 where it shows its left texel and 1 where its right.
    fn sides(&mut self, file: &Gltf) -> [f32; 5] {
        let emission = self.see(file, DebugView::Emission).z;
        let sides = [
            self.see(file, DebugView::Albedo).z,
            self.normal(file).x / 0.6,
            self.see(file, DebugView::Roughness).x,
            {
                self.0.change_settings(|s| s.debug_view = None);
                f32::from(self.0.show(&file.load().unwrap()).center().y > 0.3)
            },
            emission,
        ];
        sides.map(|side| (side * 10.0).round() / 10.0)
    }
}

/// A square with all five maps, each of two texels, after `change` has seen each one's reference
/// and sampler.
fn five_maps(change: impl Fn(usize, &mut Value, &mut Value)) -> Gltf {
    let mut file = Gltf::square();
    let texels = [
        [[0, 255, 0, 255], [0, 255, 255, 255]],
        [[128, 128, 255, 255], [204, 128, 230, 255]],
        [[0, 0, 0, 255], [0, 255, 0, 255]],
        [[0, 0, 0, 255], RED],
        [RED, BLUE],
    ];
    let [color, normal, roughness, occlusion, emissive] = std::array::from_fn(|slot| {
        let mut map = file.map(&png(&texels[slot]), json!({}));
        change(slot, &mut map, &mut file.json["samplers"][slot]);
        map
    });
    *file.material() = json!({
        "pbrMetallicRoughness": { "baseColorTexture": color, "metallicRoughnessTexture": roughness },
        "normalTexture": normal, "occlusionTexture": occlusion,
        "emissiveTexture": emissive, "emissiveFactor": [1, 1, 1],
    });
    file
}

/// Moves the square's centre to `u`.
fn centred_on(u: f32) -> Value {
    json!({ "KHR_texture_transform": { "offset": [u - 0.005, 0], "scale": [0.01, 1] } })
}

fn only(slot: usize) -> [f32; 5] {
    std::array::from_fn(|each| f32::from(each == slot))
}

#[test]
fn each_map_has_its_own_transform() {
    let mut probe = Probe::new();
    for moved in 0..5 {
        let file = five_maps(|slot, map, _| {
            map["extensions"] = centred_on(if slot == moved { 0.75 } else { 0.25 });
        });
        assert_eq!(probe.sides(&file), only(moved));
    }
}

#[test]
fn each_map_has_its_own_sampler() {
    let mut probe = Probe::new();
    for odd in 0..5 {
        let clamped = five_maps(|slot, map, sampler| {
            map["extensions"] = centred_on(1.25);
            if slot == odd {
                sampler["wrapS"] = json!(CLAMP);
            }
        });
        assert_eq!(probe.sides(&clamped), only(odd));
    }
    let one_smooth = five_maps(|slot, map, sampler| {
        map["extensions"] = centred_on(0.4);
        sampler["magFilter"] = json!(if slot == 2 { LINEAR } else { NEAREST });
    });
    assert_eq!(probe.sides(&one_smooth), [0.0, 0.0, 0.3, 0.0, 0.0]);
}

#[test]
fn each_map_has_its_own_set_of_coordinates() {
    let mut probe = Probe::new();
    for (sets, moved) in
        [([0, 1, 2, 3, 4], 2), ([0, 1, 2, 3, 4], 4), ([6, 5, 4, 3, 2], 1), ([6, 5, 4, 3, 2], 3)]
    {
        let mut file = five_maps(|slot, map, _| map["texCoord"] = json!(sets[slot]));
        for set in 0..7 {
            let u = if set == sets[moved] { 0.75 } else { 0.25 };
            let uvs =
                file.floats("VEC2", &[u - 0.01, 0.0, u - 0.01, 1.0, u + 0.01, 1.0, u + 0.01, 0.0]);
            file.primitive()["attributes"][format!("TEXCOORD_{set}")] = uvs.into();
        }
        assert_eq!(probe.sides(&file), only(moved), "{sets:?}");
    }
}

#[test]
fn a_sampler_without_mipmaps_does_not_blend_distant_texels() {
    let mut probe = Probe::new();
    let mut distant = |min_filter: u32| {
        let mut file = Gltf::square();
        let mut map = file.map(&png(&[RED, BLUE]), json!({ "minFilter": min_filter }));
        map["extensions"] =
            json!({ "KHR_texture_transform": { "offset": [0.4, 0], "scale": [0, 900] } });
        file.material()["pbrMetallicRoughness"]["baseColorTexture"] = map;
        probe.see(&file, DebugView::Albedo).z
    };
    for (filter, blue) in [(NEAREST, 0.0), (LINEAR, 0.3), (9984, 0.5), (9987, 0.5)] {
        assert!((distant(filter) - blue).abs() < 0.02, "{filter}");
    }
}

#[test]
fn stored_tangents_turn_the_normal_map() {
    let mut probe = Probe::new();
    // Leans 0.48 along the tangent and 0.6 along the bitangent.
    let leaning = png(&[[189, 204, 209, 255]]);
    for (tangent, side, mirror) in
        [(Vec3::Z, 1.0, 1.0), (Vec3::new(-0.6, 0.0, 0.8), -1.0, 1.0), (Vec3::X, 1.0, -1.0)]
    {
        let mut file = Gltf::square();
        file.material()["normalTexture"] = file.map(&leaning, json!({}));
        let tangents = file.floats("VEC4", &tangent.extend(side).to_array().repeat(4));
        file.primitive()["attributes"]["TANGENT"] = tangents.into();
        file.json["nodes"][0]["scale"] = json!([mirror, 1, 1]);
        let expected = tangent * 0.48 + Vec3::Y.cross(tangent) * side * 0.6 + Vec3::Y * 0.64;
        assert_near(probe.normal(&file), expected * Vec3::new(mirror, 1.0, 1.0), 0.01);
    }
}

#[test]
fn stored_tangents_hold_about_any_normal_and_follow_the_skin() {
    let mut probe = Probe::new();
    let turn = Quat::from_rotation_y(2.0);
    for normal in
        [Vec3::new(0.36, 0.8, -0.48), Vec3::new(-0.48, 0.8, 0.36), Vec3::new(0.6, 0.8, -1e-7)]
    {
        let tangent = normal.cross(Vec3::new(1.0, 0.0, 2.0)).normalize();
        let mut file = Gltf::square();
        file.material()["normalTexture"] = file.map(&png(&[[189, 204, 209, 255]]), json!({}));
        let joint = file.push("nodes", json!({ "rotation": turn.to_array() }));
        file.push("skins", json!({ "joints": [joint] }));
        file.json["nodes"][0]["skin"] = json!(0);
        for (name, accessor) in [
            ("NORMAL", file.floats("VEC3", &normal.to_array().repeat(4))),
            ("TANGENT", file.floats("VEC4", &tangent.extend(1.0).to_array().repeat(4))),
            ("JOINTS_0", file.bytes("VEC4", &[0; 16])),
            ("WEIGHTS_0", file.floats("VEC4", &[0.25; 16])),
        ] {
            file.primitive()["attributes"][name] = accessor.into();
        }
        let expected = tangent * 0.48 + normal.cross(tangent) * 0.6 + normal * 0.64;
        assert_near(probe.normal(&file), turn * expected, 0.01);
    }
}

#[test]
fn a_cut_out_casts_its_shadow_by_its_own_coordinates() {
    let mut stage = Stage::new(
        33,
        33,
        plain(|s| (s.shadow_cascades, s.shadow_near, s.shadow_far) = (1, 10.0, 20.0)),
    );
    stage.scene.environment = sun_only(Vec3::new(1.0, 1.0, 0.0), 3.0);
    let mut light_below = |set: u32, u: f32| {
        let mut file = Gltf::square();
        let mut map = file.map(&png(&[[0; 4], RED]), json!({ "magFilter": NEAREST }));
        map["texCoord"] = json!(set);
        *file.material() =
            json!({ "pbrMetallicRoughness": { "baseColorTexture": map }, "alphaMode": "MASK" });
        let uvs = file.floats("VEC2", &[u; 8]);
        file.primitive()["attributes"][format!("TEXCOORD_{set}")] = uvs.into();
        file.json["nodes"][0]["translation"] = json!([2, 2, 0]);
        stage.show(&file.load().unwrap());
        stage.add(&MeshData::plane(9.0), glam::Mat4::IDENTITY, |_| {});
        stage.draw(1).hdr().center().y
    };
    for set in 0..=2 {
        assert!(light_below(set, 0.25) > 0.5 && light_below(set, 0.75) < 0.01, "set {set}");
    }
}

#[test]
fn an_unlit_surface_shows_factor_times_map_times_vertex_colour_in_any_light() {
    let mut file = Gltf::square();
    file.material()["extensions"] = json!({ "KHR_materials_unlit": {} });
    file.material()["emissiveFactor"] = json!([1, 1, 1]);
    let map = file.map(&png(&[[255, 188, 255, 255]]), json!({}));
    file.material()["pbrMetallicRoughness"] =
        json!({ "baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": map });
    file.primitive()["attributes"]["COLOR_0"] =
        file.floats("VEC3", &[1.0, 0.5, 0.0].repeat(4)).into();
    let mut stage = Stage::new(33, 33, plain(|_| {}));
    stage.scene.camera = Camera::looking_at(Vec3::new(0.0, 0.3, 1.5), Vec3::ZERO, Vec3::Y);
    for light in
        [sun_only(Vec3::new(0.0, 0.2, -1.0), 100.0), Environment::uniform(Vec3::splat(50.0))]
    {
        stage.scene.environment = light;
        assert_near(stage.show(&file.load().unwrap()).center(), Vec3::new(0.5, 0.25, 0.0), 0.005);
    }
}

#[test]
fn specular_glossiness_keeps_its_diffuse_colour_reflectance_and_gloss() {
    let mut probe = Probe::new();
    let mut check = |file: &Gltf, diffuse: Vec3, specular: Vec3, gloss: f32| {
        let (base, metal) =
            (probe.see(file, DebugView::Albedo), probe.see(file, DebugView::Metallic).x);
        assert_near(base * (1.0 - metal) * 0.96, diffuse * (1.0 - specular.max_element()), 0.015);
        assert_near(Vec3::splat(0.04).lerp(base, metal), specular, 0.015);
        assert_near(probe.see(file, DebugView::Roughness), Vec3::splat(1.0 - gloss), 0.01);
        assert_eq!(ignored(&file.load().unwrap()), "");
    };
    let name = "KHR_materials_pbrSpecularGlossiness";
    let (plastic, gold) = (Vec3::new(0.8, 0.1, 0.3), Vec3::new(1.0, 0.77, 0.34));
    for (diffuse, specular) in
        [(plastic, Vec3::splat(0.04)), (Vec3::ZERO, gold), (Vec3::splat(0.5), Vec3::splat(0.3))]
    {
        let mut file = Gltf::square();
        file.material()["extensions"][name] = json!({
            "diffuseFactor": diffuse.extend(1.0).to_array(), "specularFactor": specular.to_array(), "glossinessFactor": 0.75,
        });
        check(&file, diffuse, specular, 0.75);
    }
    let mut file = Gltf::square();
    file.require(name);
    file.material()["extensions"][name] = json!({
        "diffuseTexture": file.map(&png(&[[188, 188, 188, 255]]), json!({})),
        "specularGlossinessTexture": file.map(&png(&[[137, 137, 137, 102]]), json!({})),
    });
    check(&file, Vec3::splat(0.5), Vec3::splat(0.25), 0.4);
}

#[test]
fn a_primitive_without_a_material_has_the_specifications_default() {
    let (mut probe, mut file) = (Probe::new(), Gltf::square());
    file.primitive().as_object_mut().unwrap().remove("material");
    for view in [DebugView::Albedo, DebugView::Metallic, DebugView::Roughness] {
        assert_near(probe.see(&file, view), Vec3::ONE, 0.005);
    }
}

#[test]
fn a_webp_image_is_read() {
    let mut file = Gltf::square();
    file.require("EXT_texture_webp");
    let map = file.map(&encode(1, &[BLUE], image::ImageFormat::WebP), json!({}));
    file.material()["pbrMetallicRoughness"]["baseColorTexture"] = map;
    file.json["textures"][0] = json!({ "extensions": { "EXT_texture_webp": { "source": 0 } } });
    assert_near(Probe::new().see(&file, DebugView::Albedo), Vec3::Z, 0.01);
}

#[test]
fn transparent_texels_leave_no_fringe_near_or_far() {
    let mut stage = Stage::new(64, 64, plain(|_| {}));
    let stripes: Vec<_> =
        (0..64 * 64).map(|at| if at % 4 < 3 { [255; 4] } else { [0; 4] }).collect();
    let image = encode(64, &stripes, image::ImageFormat::Png);
    for (mode, scale) in [("MASK", 0.1), ("MASK", 8.0), ("BLEND", 0.1), ("BLEND", 8.0)] {
        let mut file = Gltf::square();
        let mut map = file.map(&image, json!({}));
        map["extensions"] = json!({ "KHR_texture_transform": { "scale": [scale, scale] } });
        *file.material() = json!({
            "pbrMetallicRoughness": { "baseColorTexture": map }, "alphaMode": mode,
            "emissiveTexture": map, "emissiveFactor": [1, 1, 1],
        });
        if mode == "BLEND" {
            // White over white, and three quarters of it over black.
            file.material()["extensions"] = json!({ "KHR_materials_unlit": {} });
            stage.change_settings(|s| s.debug_view = None);
            stage.scene.environment = Environment::uniform(Vec3::ZERO);
            assert!(
                stage.show(&file.load().unwrap()).pixels.iter().filter(|it| it.x > 0.5).count()
                    > 200
            );
            stage.scene.environment = Environment::uniform(Vec3::ONE);
            stage
                .draw(1)
                .hdr()
                .pixels
                .iter()
                .for_each(|&color| assert_near(color, Vec3::ONE, 0.02));
            continue;
        }
        for view in [DebugView::Albedo, DebugView::Emission] {
            stage.change_settings(|s| s.debug_view = Some(view));
            let (picture, depth) = (stage.show(&file.load().unwrap()), stage.depth());
            let drawn: Vec<_> = picture.each().filter(|(at, _)| depth.at(*at).x > 0.0).collect();
            assert!(drawn.len() > 200);
            drawn.into_iter().for_each(|(_, color)| assert_near(color, Vec3::ONE, 0.02));
        }
    }
}
