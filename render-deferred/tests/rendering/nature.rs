//! Plants, rocks, fur and water, and what they ask of materials and draws.

use render_deferred::glam::{Mat4, Quat, Vec3, Vec4, vec3};
use render_deferred::*;

use crate::stage::*;

fn show(stage: &mut Stage, prototype: &PrototypeData) {
    let assets = stage.renderer.assets();
    let one = [Instance::new(Vec3::ZERO, Quat::IDENTITY, 1.0)];
    let set = assets.instances(&assets.prototype(prototype).unwrap(), &one).unwrap();
    stage.scene.instances = vec![InstanceDraw::new(&set, Mat4::IDENTITY)];
}

fn covered(stage: &mut Stage) -> Vec<glam::UVec2> {
    stage.draw(1).depth().each().filter(|it| it.1.x > 0.0).map(|it| it.0).collect()
}

#[test]
fn a_plant_has_its_size_and_outline_at_every_level() {
    let mut stage = Stage::new(96, 96, plain(|_| {}));
    stage.scene.camera =
        Camera::looking_at(vec3(0.0, 6.0, 30.0), Vec3::Y * 6.0, Vec3::Y).orthographic(12.0, 100.0);
    let mut plant = Plant::new(10.0, 4.0, Leaves::Needles);
    let mut upper_share = |taper, detail| {
        plant.taper = taper;
        let prototype = stage.renderer.assets().plant(&plant, 1000.0).unwrap();
        show(&mut stage, &prototype);
        stage.change_settings(|it| it.instance_detail = detail);
        let pixels = covered(&mut stage);
        let top = 12.0 - pixels[0].y as f32 / 8.0;
        assert!(
            (9.0..11.5).contains(&top) && pixels.iter().all(|it| it.x.abs_diff(48) < 45),
            "{top}"
        );
        (pixels.len(), pixels.iter().filter(|it| it.y < 40).count() as f32 / pixels.len() as f32)
    };
    let [near, middle, far] = [1.0, 0.1, 0.02].map(|detail| upper_share(0.0, detail));
    assert!(
        [middle.0, far.0].iter().all(|area| area.abs_diff(near.0) < near.0 / 3),
        "{near:?} {middle:?} {far:?}"
    );
    assert!(upper_share(1.0, 1.0).1 < 0.7 * near.1);
    plant.boughs = 0;
    assert!(
        stage
            .renderer
            .assets()
            .plant(&plant, 1.0)
            .unwrap_err()
            .to_string()
            .contains("plant.boughs")
    );
}

#[test]
fn grass_parts_for_a_bender() {
    let mut stage = Stage::new(96, 96, plain(|_| {}));
    let mut tuft = Tuft::new(0.5, 0.6);
    (tuft.blades, tuft.blade_width) = (1000, 0.08);
    let grass = stage.renderer.assets().tuft(&tuft, 100.0).unwrap();
    show(&mut stage, &grass);
    stage.scene.camera = looking_down(2.0).orthographic(3.0, 1.75);
    let standing = |stage: &mut Stage| {
        covered(stage)
            .iter()
            .filter(|it| it.as_vec2().distance(glam::Vec2::splat(48.0)) < 12.0)
            .count()
    };
    let before = standing(&mut stage);
    stage.scene.benders = vec![Bender::new(Vec3::Y * 0.3, 0.4)];
    assert!(before > 100 && standing(&mut stage) < before / 10, "{before}");
    stage.scene.benders = vec![Bender::new(Vec3::X * 5.0, 0.4)];
    assert_eq!(standing(&mut stage), before);
}

#[test]
fn a_rock_keeps_its_shape_with_fewer_triangles() {
    let mut stage = Stage::new(64, 64, plain(|_| {}));
    let mut area = |segments, seed| {
        stage.scene.draws.clear();
        stage.add(&MeshData::rock(vec3(3.0, 1.0, 2.0), segments, seed), Mat4::IDENTITY, |_| {});
        covered(&mut stage).len()
    };
    let (fine, coarse) = (area(40, 1), area(12, 1));
    assert!(
        (500..1400).contains(&fine)
            && coarse > fine * 3 / 4
            && coarse <= fine
            && area(40, 2) != fine,
        "{fine} and {coarse}"
    );
}

#[test]
fn fur_grows_where_alpha_says_and_follows_its_joint() {
    let mut ball = MeshData::uv_sphere(1.0, 24, 12);
    ball.colors = ball.positions.iter().map(|at| [1.0, 1.0, 1.0, f32::from(at[0] > 0.0)]).collect();
    (ball.joints, ball.weights) =
        (vec![[0; 4]; ball.positions.len()], vec![[1.0, 0.0, 0.0, 0.0]; ball.positions.len()]);
    ball.grow_fur(&Fur::new(3000, 0.5)).unwrap();
    let mut stage = Stage::new(60, 60, plain(|_| {}));
    stage.scene.camera = looking_down(5.0).orthographic(6.0, 10.0);
    stage.add(&ball, Mat4::IDENTITY, |it| it.double_sided = true).joints =
        vec![Mat4::from_translation(Vec3::X)];
    let columns: Vec<_> = covered(&mut stage).iter().map(|it| it.x).collect();
    assert!(columns.iter().min() == Some(&30) && (52..=55).contains(columns.iter().max().unwrap()));
}

#[test]
fn light_comes_through_what_is_translucent() {
    let mut stage = Stage::new(16, 16, plain(|it| it.shadow_cascades = 1));
    stage.scene.environment = sun_only(Vec3::NEG_Y, 3.0);
    let mut seen = |translucency| {
        stage.floor(100.0, |it| (it.translucency, it.double_sided) = (translucency, true));
        stage.draw(1).hdr().center().y
    };
    let [none, half, whole] = [0.0, 0.5, 1.0].map(&mut seen);
    assert!(
        none == 0.0 && half > 0.5 && (whole / half - 2.0).abs() < 0.15,
        "{none}, {half}, {whole}"
    );
}

#[test]
fn draws_that_share_the_dither_cover_each_pixel_once() {
    let mut stage = Stage::new(64, 64, plain(|_| {}));
    for (height, color, dither) in [(0.0, Vec3::X, 0.0..0.3), (1.0, Vec3::Y, 0.3..1.0)] {
        let place = Mat4::from_translation(Vec3::Y * height);
        stage
            .add(&MeshData::plane(100.0), place, |it| {
                (it.base_color, it.unlit) = (color.extend(1.0), true)
            })
            .dither = dither;
    }
    assert_near(stage.draw(1).hdr().mean(), vec3(0.3, 0.7, 0.0), 0.01);
}

#[test]
fn water_hides_its_bed_with_depth_and_has_waves_surf_and_rings() {
    let mut stage = Stage::new(64, 64, plain(|it| it.shading = Quality::Medium));
    stage.scene.environment = Environment::default();
    stage.scene.camera = Camera::looking_at(vec3(0.0, 1.5, 1.5), Vec3::ZERO, Vec3::Y);
    stage.scene.camera.fov_y = 0.3;
    stage.scene.delta_time = 0.0;
    let mut pond = |depth: f32, waves, rain, seconds| {
        let code = 0.5 + 0.5 * depth / (depth.abs() + 2.0);
        stage.floor(100.0, |it| {
            (it.detail, it.layer_weights, it.base_color) =
                (1.0, Vec4::W * code, vec3(0.4, 0.3, 0.2).extend(1.0))
        });
        let mut water = Water::default();
        water.waves = waves;
        (stage.scene.ground.water, stage.scene.environment.rain, stage.scene.delta_time) =
            (Some(water), rain, seconds);
        stage.draw(1).hdr()
    };
    let [land, shallow, deep] = [-5.0, 0.5, 20.0].map(|depth| pond(depth, 0.0, 0.0, 0.0));
    assert!(
        land.mean().x > 1.5 * shallow.mean().x
            && shallow.mean().x > 5.0 * deep.mean().x
            && deep.mean().z > 2.0 * deep.mean().x
    );
    assert!(pond(20.0, 0.0, 0.0, 1.0).max_difference(&deep) < 1e-3, "a mirror stands still");
    assert!(pond(20.0, 0.0, 1.0, 0.0).max_difference(&deep) > 2e-3, "there are no rings");
    assert!(
        pond(20.0, 1.0, 0.0, 0.0).mean_difference(&pond(20.0, 1.0, 0.0, 1.0)) > 1e-4,
        "there are no waves"
    );
    let mut whitest =
        |waves| (0..8).map(|_| pond(0.5, waves, 0.0, 1.0).mean().x).fold(0.0, f32::max);
    assert!(whitest(1.5) > 1.5 * whitest(0.4), "there is no surf");
}

#[test]
fn a_layer_can_follow_the_materials_colour() {
    let mut stage = Stage::new(16, 16, plain(|_| {}));
    let [mut grass, mut snow] =
        [Vec3::X, Vec3::Z].map(|color| GroundLayer::new(GroundTexture::Snow).painted(color * 0.5));
    (grass.greenness, snow.lightness) = (0.1..=2.0, 0.75..=1.0);
    stage.scene.ground = Ground::new(vec![
        GroundLayer::new(GroundTexture::Snow).painted(Vec3::Y * 0.5),
        grass,
        snow,
    ]);
    for (color, shown) in
        [(vec3(0.1, 0.2, 0.05), 0), (vec3(0.3, 0.2, 0.12), 1), (Vec3::splat(0.85), 2)]
    {
        stage.floor(100.0, |it| (it.detail, it.base_color) = (1.0, color.extend(1.0)));
        assert_eq!(stage.draw(1).hdr().mean().max_position(), shown, "{color}");
    }
}
