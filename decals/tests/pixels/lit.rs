//! Projectors, channels and the pool, in the lit pass.

use decals::glam::{DAffine3, DQuat, DVec3, Quat, Vec3, Vec4};
use decals::*;
use harness::Gpu;

use crate::scene::*;
use crate::stage::*;

#[test]
fn a_box_at_any_orientation_covers_exactly_what_it_encloses() {
    let (stage, mut decals) =
        (Stage::new(oblique(), &[FLOOR, (Shape::Sphere(Vec3::X, 0.6), 1)]), pool());
    for turn in 0..12 {
        let rotation =
            Quat::from_scaled_axis(Vec3::new(1.3, 0.7, 2.1).map(|v| (v * turn as f32).sin() * 2.0));
        let (centre, size) = (Vec3::new(0.3, 0.1, 0.2), Vec3::new(2.0, 1.2, 0.8));
        let mut decal = Decal::new(Projector::new(centre, rotation, Volume::Box { size }));
        (decal.fade.angle, decal.fade.depth) = (None, 0.0);
        stage.assert_covers(&stage.only(&mut decals, decal).color, |hit| {
            (size / 2.0 - (rotation.inverse() * (hit.point - centre)).abs()).min_element()
        });
    }
}

#[test]
fn a_perspective_projector_shows_what_a_camera_in_its_place_would_see() {
    let (stage, mut decals) = (Stage::new(oblique(), &[FLOOR]), pool());
    let ramp = |v: u32| {
        (255.0 * (1.055 * ((v as f32 + 0.5) / 64.0).powf(1.0 / 2.4) - 0.055)).round() as u8
    };
    let (apex, volume) = (
        Vec3::new(-2.0, 2.0, 0.0),
        Volume::Perspective { fov_y: 0.6, aspect: 1.5, near: 2.4, far: 3.6 },
    );
    let mut decal = Decal::new(Projector::looking(apex, -apex, Vec3::Y, volume));
    decal.texture =
        Some(decals.add_texture(&image(64, |x, y| [ramp(x), ramp(y), 0, 255])).unwrap());
    (decal.fade.angle, decal.fade.depth) = (None, 0.0);
    let shot = stage.only(&mut decals, decal);

    let seen = glam::camera::rh::proj::directx::perspective(0.6, 1.5, 2.4, 3.6)
        * glam::camera::rh::view::look_at_mat4(apex, Vec3::ZERO, Vec3::Y);
    let margin = |hit: &Hit| {
        let clip = seen.project_point3(hit.point);
        (1.0 - clip.x.abs().max(clip.y.abs())).min(clip.z).min(1.0 - clip.z)
    };
    stage.assert_covers(&shot.color, margin);
    for (hit, color) in stage.hits.iter().zip(&shot.color) {
        if let Some(hit) = hit.filter(|hit| margin(hit) > 0.15) {
            let clip = seen.project_point3(hit.point);
            assert_near(*color, [0.5 + clip.x / 2.0, 0.5 - clip.y / 2.0, 0.0, 1.0], 0.02);
        }
    }
}

#[test]
fn each_channel_has_its_own_weight() {
    let (stage, mut decals) = (Stage::floor(), pool());
    let full =
        [[0.8, 0.4, 0.2, 1.0], [0.0, 1.0, 0.0, 1.0], [0.3, 0.0, 0.0, 1.0], [8.0, 8.0, 6.0, 1.0]];
    for weights in [
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
        [0.2, 0.4, 0.6, 0.8],
    ] {
        let mut decal = square(Vec4::new(0.8, 0.4, 0.2, 0.5));
        decal.shading = lit(|lit| {
            [lit.color_weight, lit.normal_weight, lit.roughness_weight, lit.emission_weight] =
                weights;
            (lit.roughness, lit.emission) = (0.3, Vec3::new(10.0, 20.0, 30.0));
        });
        let shot = stage.only(&mut decals, decal);
        for (index, layer) in
            [shot.color, shot.normal, shot.roughness, shot.emission].iter().enumerate()
        {
            assert_near(
                layer[stage.at(0.0, 0.0)],
                Vec4::from(full[index]) * 0.5 * weights[index],
                0.005,
            );
            assert_eq!(layer[stage.at(1.5, 0.0)], Vec4::ZERO);
        }
    }
}

#[test]
fn normals_add_to_the_bumps_beneath_or_replace_them() {
    let (mut stage, mut decals) = (Stage::floor(), pool());
    let leaning = |angle: f32| Vec4::new(angle.sin(), angle.cos(), 0.0, 1.0);
    let bumps = vec![leaning(0.2); stage.hits.len()];
    stage.normal = texture(SIZE, wgpu::TextureFormat::Rgba32Float, bytemuck::cast_slice(&bumps));
    let mut images = image(1, |_, _| [255; 4]);
    // Leaning 0.3 radians to the right.
    images.normal = Some(vec![[166, 128, 249]]);
    let mut decal = square(RED);
    decal.texture = Some(decals.add_texture(&images).unwrap());
    let centre = stage.at(0.0, 0.0);

    assert_near(stage.only(&mut decals, decal).normal[centre], leaning(0.5), 0.01);
    decals.insert(decal).unwrap();
    assert_near(stage.shoot(&mut decals).normal[centre], leaning(0.8), 0.015);
    for (strength, angle) in [(1.0, 0.3), (2.0, 0.56), (0.0, 0.0)] {
        decal.shading =
            lit(|l| (l.normal_blend, l.normal_strength) = (NormalBlend::Replace, strength));
        decals.insert(decal).unwrap();
        assert_near(stage.shoot(&mut decals).normal[centre], leaning(angle), 0.01);
    }
}

#[test]
fn a_moved_or_removed_decal_leaves_nothing_behind() {
    let (stage, mut decals) = (Stage::floor(), pool());
    let mut decal = square(RED);
    decal.projector.position.x = 1.5;
    let moved = decals.insert(decal).unwrap();
    decal.projector.position = Vec3::new(-1.5, 0.0, 1.5);
    let removed = decals.insert(decal).unwrap();
    assert_eq!(stage.shoot(&mut decals).color[stage.at(2.0, 0.0)], RED);
    decals.update(moved, square(GREEN)).unwrap();
    decals.remove(removed).unwrap();
    for _ in 0..2 {
        stage.assert_covers(&stage.shoot(&mut decals).color, in_square);
    }
    assert_eq!((decals.get(moved), decals.get(removed)), (Some(&square(GREEN)), None));
}

#[test]
fn with_none_alive_nothing_is_recorded() {
    let mut host = host();
    host.unlit_format = Some(wgpu::TextureFormat::Rgba16Float);
    let (stage, mut decals) = (Stage::floor(), pool_for(&host, settings()));
    let picture = target(SIZE, wgpu::TextureFormat::Rgba16Float, 1, RED);
    let mut decal = square(RED);
    decal.lifetime = Some(1.0);
    stage.only(&mut decals, decal);
    decals.advance(1.0).unwrap();
    // Any pass recorded with these would make the submit fail.
    stage.depth.texture().destroy();
    picture.texture().destroy();
    Gpu::shared().run(|encoder| {
        assert_eq!(decals.render_lit(encoder, &stage.view, &stage.surface()).unwrap(), None);
        decals.render_unlit(encoder, &stage.view, &stage.surface(), &picture).unwrap();
    });
}

#[test]
fn a_rebase_leaves_the_picture_as_it_was() {
    let mut decals = pool();
    let mut decal = square(Vec4::ONE);
    decal.texture =
        Some(decals.add_texture(&image(64, |x, y| [x as u8 * 4, y as u8 * 4, 0, 255])).unwrap());
    (decal.lifetime, decal.fade.out_seconds) = (Some(2.0), 2.0);
    decals.insert(decal).unwrap();
    decals.advance(1.0).unwrap();
    let mut stage = Stage::new(oblique(), &[FLOOR]);
    let before = stage.shoot(&mut decals);
    assert!((before.color[stage.at(0.0, 0.0)].w - 0.5).abs() < 0.01);

    let turn = DQuat::from_scaled_axis(DVec3::new(0.4, 2.0, 0.1));
    let change = DAffine3::from_rotation_translation(turn, DVec3::new(2000.0, -300.0, 1500.0));
    decals.rebase(change).unwrap();
    let view_from_world = stage.view.view_from_world.as_dmat4() * change.inverse();
    stage.view.view_from_world = view_from_world.as_mat4();
    let after = stage.shoot(&mut decals);
    let changed = before.color.iter().zip(&after.color).filter(|(a, b)| !a.abs_diff_eq(**b, 0.005));
    assert!(changed.count() < 3);
}
