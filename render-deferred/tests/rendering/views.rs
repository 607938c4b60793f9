//! Several views of one set of assets.

use render_deferred::glam::{Mat4, UVec2, Vec3, Vec4};
use render_deferred::*;

use crate::stage::*;

fn add_ball(stage: &mut Stage, center: Vec3, color: Vec3) {
    stage.add(&MeshData::uv_sphere(0.5, 16, 8), Mat4::from_translation(center), |it| {
        (it.base_color, it.unlit) = (color.extend(1.0), true)
    });
}

#[test]
fn a_split_screen_in_one_encoder_matches_each_view_alone() {
    let settings = plain(|it| it.taa = true);
    let mut stage = Stage::new(32, 16, settings.clone());
    stage.floor(50.0, |it| it.base_color = Vec4::splat(0.2));
    add_ball(&mut stage, Vec3::X, Vec3::X);
    stage.scene.look.exposure = Exposure::Auto { compensation: 0.0 };
    let mut scenes = [stage.scene.clone(), stage.scene.clone()];
    (scenes[1].camera, scenes[1].environment) =
        (looking_down(3.0), Environment::uniform(Vec3::splat(0.001)));
    let view = || {
        let mut view = stage.renderer.add_view(settings.clone()).unwrap();
        view.resize(16, 16).unwrap();
        view
    };
    let draw = |views: &mut [(Renderer, usize)]| {
        stage.gpu.run(|encoder| {
            for _ in 0..3 {
                for (view, nth) in &mut *views {
                    view.render_at(
                        encoder,
                        &scenes[*nth],
                        &stage.output,
                        UVec2::X * 16 * *nth as u32,
                    )
                    .unwrap();
                }
            }
        });
        stage.shown()
    };
    let resident = stage.renderer.assets().resident_bytes();
    draw(&mut [(view(), 0)]);
    let (apart, compiled) = (draw(&mut [(view(), 1)]), stage.renderer.pipeline_count());
    assert_eq!(draw(&mut [(view(), 1), (view(), 0)]), apart);
    assert!(apart.at([4, 8]).y > 1.5 * apart.at([20, 8]).y && apart.at([20, 8]).y > 5.0);
    assert_eq!(
        (stage.renderer.assets().resident_bytes(), stage.renderer.pipeline_count()),
        (resident, compiled)
    );
    let refusal = stage
        .gpu
        .run(|encoder| view().render_at(encoder, &scenes[0], &stage.output, UVec2::X * 17));
    assert!(refusal.unwrap_err().to_string().contains("corner"));
}

#[test]
fn views_share_one_upload_budget() {
    let mut stage = Stage::new(4, 4, plain(|_| {}));
    let (mut other, assets) =
        (stage.renderer.add_view(plain(|_| {})).unwrap(), stage.renderer.assets().clone());
    for _ in 0..2 {
        let full = stage.draw(1).renderer.settings().upload_budget;
        assert_eq!(assets.budget_left(), full);
        assets.mesh(&MeshData::plane(1.0)).unwrap();
        stage.gpu.run(|encoder| other.render_offscreen(encoder, &stage.scene)).unwrap();
        assert!(assets.budget_left() < full);
    }
}

#[test]
fn an_orthographic_view_keeps_sizes_and_is_lit_where_things_are() {
    let mut stage = Stage::new(80, 80, Settings::preset(Quality::Medium));
    stage.scene.environment = sun_only(Vec3::new(1.0, 1.0, 0.0), 2.0);
    stage.scene.camera = looking_down(300.0).orthographic(40.0, 400.0);
    stage.floor(100.0, |_| {});
    stage.add(
        &MeshData::cuboid(Vec3::new(4.0, 16.0, 4.0)),
        Mat4::from_translation(Vec3::X * 10.0),
        |_| {},
    );
    stage.scene.lights.push(Light::point(Vec3::new(-15.0, 1.0, 15.0), Vec3::X * 5.0, 4.0));
    let (depth, picture) = (stage.draw(4).depth(), stage.hdr());
    assert_eq!(depth.pixels.iter().filter(|it| it.x > 0.26).count(), 64);
    let at = |x: f32, z: f32| picture.at(stage.pixel_of(Vec3::new(x, 0.0, z)));
    assert!(
        at(4.0, 0.0).y < 0.02
            && at(-3.0, 0.0).y > 0.4
            && (at(18.0, -18.0).y - at(-3.0, 0.0).y).abs() < 0.005
    );
    assert!(at(-15.0, 15.0).x > at(-15.0, 15.0).y + 1.0);
    assert!(stage.read(stage.renderer.targets().occlusion.as_ref().unwrap()).at([8, 8]).x > 0.99);
}

#[test]
fn a_mirror_shows_what_is_before_it_and_not_what_is_behind() {
    let mut stage = Stage::new(64, 64, plain(|_| {}));
    stage.scene.environment = Environment::uniform(Vec3::ZERO);
    stage.scene.camera = Camera::looking_at(Vec3::new(0.0, 4.0, 8.0), Vec3::ZERO, Vec3::Y);
    add_ball(&mut stage, Vec3::new(2.0, 1.5, 0.0), Vec3::X);
    add_ball(&mut stage, Vec3::new(-1.0, -1.0, 0.0), Vec3::Y);
    let mut mirror = stage.renderer.add_view(plain(|_| {})).unwrap();
    mirror.resize(64, 64).unwrap();
    let picture = stage.renderer.assets().texture_from(&mirror.targets().resolved).unwrap();
    stage.add(&MeshData::plane(12.0), Mat4::IDENTITY, |it| {
        (it.unlit, it.base_color_map) = (true, Some(TextureMap::mirror(picture)))
    });
    let mut reflected = stage.scene.clone();
    reflected.camera = reflected.camera.reflected(Vec3::ZERO, Vec3::Y);
    stage
        .gpu
        .run(|encoder| {
            mirror.render_offscreen(encoder, &reflected).and(stage.renderer.render(
                encoder,
                &stage.scene,
                &stage.output,
            ))
        })
        .unwrap();
    let picture = stage.hdr();
    assert_near(picture.at(stage.pixel_of(Vec3::new(2.0, -1.5, 0.0))), Vec3::X, 0.01);
    assert_eq!(picture.mean().y, 0.0);
}
