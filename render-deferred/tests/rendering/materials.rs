//! Maps, alpha, the detail layer, wetness and decal layers.

use std::f32::consts::FRAC_PI_2;

use render_deferred::glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use render_deferred::*;
use wgpu::util::DeviceExt;

use crate::stage::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

#[test]
fn colour_is_factor_times_vertex_colour_times_placed_map() {
    let mut stage = Stage::new(32, 32, plain(|s| s.debug_view = Some(DebugView::Albedo)));
    let map = stage.map(2, ColorSpace::Srgb, &[RED, [0, 188, 0, 255]]);
    let mut mesh = MeshData::plane(4.0);
    mesh.colors = vec![[0.5, 1.0, 1.0, 1.0]; 4];
    mesh.second_uvs = vec![[0.9, 0.5]; 4];
    let mut sides = |map: TextureMap, wrap| {
        stage.scene.draws.clear();
        stage.add(&mesh, Mat4::IDENTITY, |m| {
            (m.base_color, m.base_color_map) = (Vec4::new(0.5, 1.0, 1.0, 1.0), Some(map));
            (m.filter, m.wrap) = (wgpu::FilterMode::Nearest, [wrap; 2]);
        });
        let picture = stage.draw(1).hdr();
        [-0.5, 0.5].map(|x| (picture.at(stage.pixel_of(Vec3::X * x)) * 20.0).round() / 20.0)
    };
    let (red, green) = (Vec3::X * 0.25, Vec3::Y * 0.5);
    let (clamp, repeat) = (wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat);
    assert_eq!(sides(map.clone(), clamp), [red, green]);
    let shifted = map.clone().with_uv(Vec2::ONE, Vec2::X * 0.5);
    assert_eq!(sides(shifted.clone(), clamp), [green, green]);
    assert_eq!(sides(shifted, repeat), [green, red]);
    let mut second = map;
    second.second_uvs = true;
    assert_eq!(sides(second, clamp), [green, green]);
}

#[test]
fn normal_maps_follow_gltf_and_the_transform() {
    let mut stage = Stage::new(16, 16, plain(|_| {}));
    // Leans 0.48 along the map's X and 0.6 along its Y.
    let map = stage.map(1, ColorSpace::Linear, &[[189, 204, 209, 255]]);
    let mut normal = |space, scale, transform| {
        let draw = stage.floor(50.0, |m| {
            (m.normal_map, m.normal_space, m.normal_scale) = (Some(map.clone()), space, scale);
        });
        draw.transform = transform;
        stage.draw(1).normals().center()
    };
    let (turned, mirrored) =
        (Mat4::from_rotation_y(FRAC_PI_2), Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)));
    let tangent = NormalSpace::Tangent;
    // The plane's v runs along +Z, so the image's up is -Z.
    assert_near(normal(tangent, 1.0, Mat4::IDENTITY), Vec3::new(0.48, 0.64, -0.6), 0.01);
    assert_near(normal(tangent, 1.0, mirrored), Vec3::new(-0.48, 0.64, -0.6), 0.01);
    assert_near(normal(tangent, 0.0, Mat4::IDENTITY), Vec3::Y, 0.01);
    assert_near(normal(NormalSpace::Object, 1.0, turned), Vec3::new(0.64, 0.6, -0.48), 0.01);
    let stretched = Mat4::from_scale(Vec3::new(2.0, 1.0, 1.0));
    assert_near(
        normal(NormalSpace::Object, 1.0, stretched),
        Vec3::new(0.24, 0.6, 0.64).normalize(),
        0.01,
    );
}

#[test]
fn back_faces_show_only_when_double_sided_and_missing_normals_are_flat() {
    let mut stage = Stage::new(8, 8, plain(|_| {}));
    let mut mesh = MeshData::plane(50.0);
    mesh.normals.clear();
    let upside_down = Mat4::from_rotation_x(std::f32::consts::PI);
    stage.add(&mesh, upside_down, |_| {});
    assert_eq!(stage.draw(1).depth().center(), Vec3::ZERO);
    stage.add(&mesh, upside_down, |m| m.double_sided = true);
    assert_near(stage.draw(1).normals().center(), Vec3::Y, 1e-3);
}

#[test]
fn emission_occlusion_and_property_maps_reach_the_light() {
    let mut stage = Stage::new(8, 8, plain(|_| {}));
    let map = stage.map(1, ColorSpace::Linear, &[[0, 51, 102, 255]]);
    stage.floor(50.0, |m| (m.occlusion_map, m.occlusion_strength) = (Some(map.clone()), 1.0));
    assert!(stage.draw(1).hdr().center().x < 0.01);
    stage.floor(50.0, |m| (m.occlusion_map, m.occlusion_strength) = (Some(map.clone()), 0.0));
    assert!(stage.draw(1).hdr().center().x > 0.99);

    stage.scene.environment.glow = Vec3::ZERO;
    stage.floor(50.0, |m| {
        (m.emissive, m.emissive_map) = (Vec3::splat(100.0), Some(map.clone()));
        (m.roughness, m.metallic, m.metallic_roughness_map) = (0.5, 0.5, Some(map));
    });
    assert_near(stage.draw(1).hdr().center(), Vec3::new(0.0, 20.0, 40.0), 0.2);
    for (view, expected) in [(DebugView::Roughness, 0.1), (DebugView::Metallic, 0.2)] {
        stage.change_settings(|s| s.debug_view = Some(view));
        assert_near(stage.draw(1).hdr().center(), Vec3::splat(expected), 0.005);
    }
}

#[test]
fn alpha_cuts_or_dithers() {
    let mut stage = Stage::new(32, 32, plain(|_| {}));
    let mut covered = |alpha| {
        stage.floor(50.0, |m| (m.base_color.w, m.alpha_mode) = (0.3, alpha));
        stage.draw(1).depth().pixels.iter().filter(|depth| depth.x > 0.0).count() as f32 / 1024.0
    };
    assert_eq!(covered(AlphaMode::Opaque), 1.0);
    assert_eq!(covered(AlphaMode::Mask(0.25)), 1.0);
    assert_eq!(covered(AlphaMode::Mask(0.35)), 0.0);
    assert!((covered(AlphaMode::Dither) - 0.3).abs() < 0.02);
}

#[test]
fn one_texture_is_weighted_by_alpha_only_in_materials_that_use_alpha() {
    let mut stage = Stage::new(32, 32, plain(|s| s.debug_view = Some(DebugView::Albedo)));
    for space in [ColorSpace::Srgb, ColorSpace::Linear] {
        let map = stage.map(2, space, &[RED, [0, 255, 0, 0]]);
        // Between the two texels, and then so often repeated that the mipmap shows.
        for (scale, offset) in [(0.0, 0.5), (500.0, 0.0)] {
            let map = map.clone().with_uv(Vec2::splat(scale), Vec2::splat(offset));
            let mut color = |alpha_mode| {
                stage.floor(9.0, |m| {
                    (m.base_color_map, m.alpha_mode) = (Some(map.clone()), alpha_mode);
                    m.wrap = [wgpu::AddressMode::Repeat; 2];
                });
                stage.draw(1).hdr().center()
            };
            assert_near(color(AlphaMode::Mask(0.3)), Vec3::X, 0.01);
            assert_near(color(AlphaMode::Opaque), Vec3::new(0.5, 0.5, 0.0), 0.01);
            assert_near(color(AlphaMode::Mask(0.0)), Vec3::new(0.5, 0.5, 0.0), 0.01);
        }
    }
}

#[test]
fn mipmaps_average_and_anisotropy_keeps_slanted_stripes() {
    let mut stage = Stage::new(48, 48, plain(|s| s.debug_view = Some(DebugView::Albedo)));
    let stripes: Vec<_> =
        (0..64 * 64).map(|at| if at / 4 % 2 == 0 { RED } else { GREEN }).collect();
    let map = stage.map(64, ColorSpace::Srgb, &stripes).with_uv(Vec2::splat(10.0), Vec2::ZERO);
    stage
        .floor(100.0, |m| (m.base_color_map, m.wrap) = (Some(map), [wgpu::AddressMode::Repeat; 2]));
    stage.scene.camera = looking_down(90.0);
    let contrast = |stage: &mut Stage| {
        let picture = stage.draw(1).hdr();
        (16..32).map(|x| (picture.at([x, 24]).x - 0.5).abs()).sum::<f32>() / 16.0
    };
    assert!(contrast(&mut stage) < 0.02);
    stage.scene.camera = Camera::looking_at(Vec3::new(0.0, 1.5, 10.0), Vec3::ZERO, Vec3::Y);
    let blurred = contrast(&mut stage);
    stage.change_settings(|s| s.anisotropy = 16);
    assert!(contrast(&mut stage) > blurred + 0.15);
}

fn variation(picture: &Picture) -> f32 {
    let mean = picture.mean().y;
    picture.pixels.iter().map(|p| (p.y - mean).abs()).sum::<f32>()
        / picture.pixels.len() as f32
        / mean
}

#[test]
fn the_detail_layer_varies_flat_ground_and_beds_cliffs() {
    let mut stage = Stage::new(64, 64, plain(|s| s.shading = Quality::Medium));
    let grey = Vec4::new(0.3, 0.3, 0.3, 1.0);
    stage.floor(1e5, |m| m.base_color = grey);
    assert!(variation(&stage.draw(1).hdr()) < 0.01);
    stage.floor(1e5, |m| (m.base_color, m.detail) = (grey, 1.0));
    for height in [1.0, 30.0, 2000.0] {
        stage.scene.camera = looking_down(height);
        let picture = stage.draw(1).hdr();
        assert!(variation(&picture) > 0.03, "no detail from {height} m");
        assert!((0.2..0.4).contains(&picture.mean().y), "the colour drifts from {height} m");
    }
    stage.scene.draws[0].transform = Mat4::from_rotation_x(FRAC_PI_2);
    stage.scene.camera = Camera::looking_at(Vec3::Z * 300.0, Vec3::ZERO, Vec3::Y);
    let cliff = stage.draw(1).hdr();
    let change = |step: UVec2| -> f32 {
        let inside = cliff.each().filter(|(at, _)| at.max_element() < 63);
        inside.map(|(at, color)| (cliff.at(at + step).y - color.y).abs()).sum()
    };
    assert!(change(UVec2::Y) > 1.5 * change(UVec2::X));
}

#[test]
fn wet_ground_is_darker_and_glossier_and_pools_only_where_level() {
    let mut stage = Stage::new(48, 48, plain(|s| s.shading = Quality::Medium));

    let mut soak = |weather: f32, share: f32, puddles: bool, tilt: f32, light: Environment| {
        // Puddles need a wide view, and a highlight a close one.
        stage.scene.camera = looking_down(if puddles { 16.0 } else { 1.0 });
        let draw = stage.floor(500.0, |m| {
            (m.base_color, m.wetness, m.puddles) = (Vec4::new(0.3, 0.3, 0.3, 1.0), share, puddles);
        });
        draw.transform = Mat4::from_rotation_x(tilt);
        stage.scene.environment = light;
        stage.scene.environment.wetness = weather;
        stage.draw(1).hdr()
    };
    let furnace = || Environment::uniform(Vec3::ONE);
    let dry = soak(0.0, 1.0, true, 0.0, furnace());
    assert_eq!(soak(1.0, 0.0, true, 0.0, furnace()).max_difference(&dry), 0.0);
    let wet = soak(1.0, 1.0, false, 0.0, furnace());
    assert!(wet.mean().y < 0.8 * dry.mean().y && variation(&wet) < 0.01);
    assert!(variation(&soak(1.0, 1.0, true, 0.0, furnace())) > 0.05);
    assert!(variation(&soak(1.0, 1.0, true, 0.4, furnace())) < 0.02);
    let mut highlight = |weather| soak(weather, 1.0, false, 0.0, sun_only(Vec3::Y, 1.0)).center().y;
    assert!(highlight(1.0) > highlight(0.0));
}

#[test]
fn decal_layers_blend_as_premultiplied() {
    let mut stage = Stage::new(4, 4, plain(|_| {}));
    stage.scene.environment = sun_only(Vec3::new(1.0, 2.0, 0.0), 2.0);
    let leaning = Vec3::new(0.5, 0.5, 0.0).normalize();
    let mut mesh = MeshData::plane(50.0);
    mesh.normals = vec![leaning.into(); 4];
    stage.add(&mesh, Mat4::IDENTITY, |m| {
        (m.base_color, m.roughness) = (Vec4::new(1.0, 0.5, 0.5, 1.0), 0.6);
        m.emissive = Vec3::new(0.5, 0.0, 0.25);
    });
    let expected = stage.draw(1).hdr();

    stage.floor(50.0, |m| (m.roughness, m.emissive, m.receiver_mask) = (1.0, Vec3::X, 5));
    let Stage { gpu, renderer, scene, output } = &mut stage;
    let layer = |texel: [f32; 4]| {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING;
        let descriptor = texture(UVec2::splat(4), wgpu::TextureFormat::Rgba32Float, usage);
        let (order, texels) = (Default::default(), [texel; 16]);
        let texture = gpu.device.create_texture_with_data(
            &gpu.queue,
            &descriptor,
            order,
            bytemuck::cast_slice(&texels),
        );
        texture.create_view(&Default::default())
    };
    let (color, normal) = (layer([0.5, 0.0, 0.0, 0.5]), layer([0.5, 0.0, 0.0, 0.5]));
    let (roughness, emission) = (layer([0.1, 0.0, 0.0, 0.5]), layer([0.0, 0.0, 0.25, 0.5]));
    let layers = DecalLayers::new(&color, &normal, &roughness, &emission);
    gpu.run(|encoder| {
        renderer.geometry(encoder, scene).unwrap();
        renderer.lighting(encoder, Some(layers)).unwrap();
        renderer.resolve(encoder).unwrap();
        renderer.present(encoder, output).unwrap();
    });
    assert_eq!(gpu.read_texture(renderer.targets().receiver_mask.texture())[0], 5);
    assert!(stage.hdr().max_difference(&expected) < 0.005);
}

/// On a software GPU an unbounded anisotropic footprint makes this frame take hours.
#[test]
fn a_map_repeated_thousands_of_times_in_a_pixel_shows_its_mean_and_stalls_nothing() {
    let settings = plain(|s| (s.debug_view, s.anisotropy) = (Some(DebugView::Albedo), 16));
    let mut stage = Stage::new(64, 64, settings);
    let halves = (0..256 * 256).flat_map(|texel| if texel % 256 < 128 { RED } else { GREEN });
    let data = TextureData::new(256, 256, ColorSpace::Linear, halves.collect());
    for (data, repeats) in [(data.clone().with_generated_mips(), 1e6), (data, 20_011.3)] {
        let map = TextureMap::new(stage.renderer.assets().texture(&data).unwrap());
        stage.scene.draws.clear();
        stage.floor(50.0, |m| {
            m.base_color_map = Some(map.with_uv(Vec2::splat(repeats), Vec2::ZERO));
            m.wrap = [wgpu::AddressMode::Repeat; 2];
        });
        assert_near(stage.draw(1).hdr().mean(), Vec3::new(0.5, 0.5, 0.0), 0.1);
    }
}
