//! Bad input gets an error that names it, and the renderer carries on.

use render_deferred::glam::{DAffine3, DVec3, Mat4, Quat, UVec2, Vec3};
use render_deferred::*;

use crate::stage::*;

type Cases<T> = &'static [(&'static str, fn(&mut T))];

#[track_caller]
fn assert_names<T>(result: Result<T, Error>, cause: &str) {
    let message = result.err().unwrap_or_else(|| panic!("{cause} was accepted")).to_string();
    assert!(message.contains(cause), "{message:?} does not name {cause:?}");
}

#[test]
fn bad_meshes_textures_and_materials() {
    let stage = Stage::new(4, 4, plain(|_| {}));
    let assets = stage.renderer.assets();
    let meshes: Cases<MeshData> = &[
        ("mesh.indices is empty", |m| m.indices.clear()),
        ("whole number of triangles", |m| m.indices.push(0)),
        ("holds 4, but there are 4", |m| m.indices[1] = 4),
        ("mesh.positions[2]", |m| m.positions[2][1] = f32::NAN),
        ("mesh.uvs has 3 items", |m| m.uvs.truncate(3)),
        ("mesh.tangents has 1 items", |m| m.tangents = vec![[1.0; 4]]),
        ("mesh.shadowless_indices", |m| m.shadowless_indices = 9),
        ("mesh.joints", |m| m.joints = vec![[0; 4]; 4]),
        ("mesh.weights[0]", |m| (m.joints, m.weights) = (vec![[0; 4]; 4], vec![[0.0; 4]; 4])),
    ];
    for (cause, spoil) in meshes {
        let mut mesh = MeshData::plane(1.0);
        spoil(&mut mesh);
        assert_names(assets.mesh(&mesh), cause);
    }
    let image =
        |width, height, bytes| TextureData::new(width, height, ColorSpace::Srgb, vec![0; bytes]);
    assert_names(assets.texture(&image(0, 4, 0).with_generated_mips()), "size is zero");
    assert_names(assets.texture(&image(2, 2, 15).with_generated_mips()), "level 0 has 15 bytes");
    assert_names(assets.texture(&image(u32::MAX, u32::MAX, 4)), "level 0");
    assert_names(assets.texture(&image(2, 2, 16).with_mips(vec![vec![0; 3]])), "level 1");
    assert_names(assets.texture(&image(1, 1, 4).with_mips(vec![vec![0; 4]])), "more mipmaps");
    assert_names(assets.texture(&image(9000, 1, 36_000)), "limit of 8192");
    let materials: Cases<MaterialData> = &[
        ("material.roughness is 1.5", |m| m.roughness = 1.5),
        ("material.emissive", |m| m.emissive.y = f32::NAN),
        ("material.specular_glossiness", |m| m.specular_glossiness = Some(glam::Vec4::NAN)),
        ("material.wrap", |m| m.wrap[1] = wgpu::AddressMode::ClampToBorder),
    ];
    for (cause, spoil) in materials {
        let mut material = MaterialData::default();
        spoil(&mut material);
        assert_names(assets.material(&material), cause);
    }
    let (mut material, mut map) =
        (MaterialData::default(), stage.map(1, ColorSpace::Srgb, &[[0; 4]]));
    map.wrap = Some([wgpu::AddressMode::ClampToBorder; 2]);
    material.normal_map = Some(map);
    assert_names(assets.material(&material), "material.normal_map.wrap");
    drop(material);
    assert_eq!(assets.resident_bytes(), 0);
}

#[test]
fn bad_scenes_settings_and_calls() {
    let mut stage = Stage::new(4, 4, plain(|_| {}));
    stage.floor(9.0, |m| m.base_color.x = 0.2);
    let before = stage.draw(1).hdr();
    let Stage { gpu, renderer, scene, output } = &mut stage;
    let encoder = &mut gpu.device.create_command_encoder(&Default::default());
    let scenes: Cases<Scene> = &[
        ("camera.near", |s| s.camera.near = 0.0),
        ("camera.rotation", |s| s.camera.rotation = Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)),
        ("environment.up", |s| s.environment.up = Vec3::ZERO),
        ("environment.sun.direction", |s| {
            s.environment.set_time_of_day(&TimeOfDay::new(f32::NAN, 0.0))
        }),
        ("environment.fog.falloff", |s| s.environment.fog.falloff = 0.0),
        ("look.exposure", |s| s.look.exposure = Exposure::Manual(0.0)),
        ("delta_time", |s| s.delta_time = -1.0),
        ("draws[0].transform", |s| s.draws[0].transform = Mat4::NAN),
        ("lights[0].range", |s| s.lights.push(Light::point(Vec3::ZERO, Vec3::ONE, -1.0))),
    ];
    for (cause, spoil) in scenes {
        let mut spoilt = scene.clone();
        spoil(&mut spoilt);
        assert_names(renderer.render(encoder, &spoilt, output), cause);
    }
    let mut skinned = MeshData::plane(1.0);
    (skinned.joints, skinned.weights) = (vec![[2; 4]; 4], vec![[1.0; 4]; 4]);
    let mut spoilt = scene.clone();
    spoilt.draws[0].mesh = renderer.assets().mesh(&skinned).unwrap();
    assert_names(renderer.geometry(encoder, &spoilt), "joints has 0 matrices; the mesh uses 3");
    let mut other = Renderer::new(&gpu.device, &gpu.queue, plain(|_| {})).unwrap();
    assert_names(other.geometry(encoder, scene), "draws[0].mesh belongs to another renderer");

    assert_names(renderer.resize(9000, 4), "limit of 8192");
    assert_names(renderer.set_settings(plain(|s| s.shadow_cascades = 7)), "shadow_cascades is 7");
    assert_names(renderer.set_settings(plain(|s| s.anisotropy = 0)), "anisotropy");
    assert_names(
        renderer.rebase(DAffine3::from_scale(DVec3::splat(2.0))),
        "rotation and a translation",
    );
    assert_names(renderer.resolve(encoder), "`resolve` was called when `geometry` was due");
    let make = |side, format, usage| {
        gpu.device.create_texture(&texture(UVec2::splat(side), format, usage))
    };
    let sampled = make(2, wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::TEXTURE_BINDING);
    assert_names(renderer.render(encoder, scene, &sampled), "RENDER_ATTACHMENT");
    let integers = make(4, wgpu::TextureFormat::R32Uint, wgpu::TextureUsages::RENDER_ATTACHMENT);
    assert_names(renderer.render(encoder, scene, &integers), "colour format");
    renderer.geometry(encoder, scene).unwrap();
    let small = &sampled.create_view(&Default::default());
    let layers = DecalLayers::new(small, small, small, small);
    assert_names(renderer.lighting(encoder, Some(layers)), "decals.color is smaller");
    assert_eq!(stage.draw(1).hdr(), before);
}

#[test]
fn extreme_but_legal_scenes_stay_finite() {
    let mut stage = Stage::new(
        16,
        16,
        plain(|s| (s.taa, s.occlusion_slices, s.shadow_cascades) = (true, 1, 2)),
    );
    stage.floor(40.0, |m| (m.roughness, m.wetness, m.puddles, m.detail) = (0.0, 1.0, true, 1.0));
    stage.scene.camera = Camera::looking_at(Vec3::Y, Vec3::new(0.0, 1.0, -1.0), Vec3::Y);
    stage.scene.environment = Environment::default();
    (stage.scene.environment.clouds, stage.scene.environment.wetness) = (0.5, 1.0);
    let extremes: Cases<Scene> = &[
        ("geostationary", |s| s.environment.altitude = 3.6e7),
        ("deep in dense fog", |s| {
            (s.environment.fog.density, s.environment.fog.altitude) = (100.0, 1e6)
        }),
        ("upside down", |s| s.environment.up = Vec3::NEG_Y),
        ("sun overhead", |s| {
            (s.environment.sun.direction, s.environment.moon.direction) = (Vec3::Y, Vec3::Y)
        }),
        ("blinding", |s| {
            (s.environment.sun.illuminance, s.environment.sun.direction) =
                (Vec3::splat(1e3), Vec3::new(0.0, 0.2, -1.0))
        }),
        ("black", |s| s.environment = Environment::uniform(Vec3::ZERO)),
        ("flattened", |s| s.draws[0].transform = Mat4::from_scale(Vec3::new(1.0, 0.0, 1.0))),
        ("collapsed", |s| s.draws[0].transform = Mat4::ZERO),
    ];
    let usual = stage.scene.clone();
    for (name, change) in extremes {
        stage.scene = usual.clone();
        change(&mut stage.scene);
        stage.draw(2);
        assert!(stage.read(&stage.renderer.targets().lit).mean().is_finite(), "{name}");
        assert!(stage.hdr().mean().is_finite(), "{name}");
    }
}
