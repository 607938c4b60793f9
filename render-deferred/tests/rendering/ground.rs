//! Ground layers.

use render_deferred::glam::{Mat4, Vec3, Vec4, vec3};
use render_deferred::*;

use crate::stage::*;

/// The sRGB colour (88, 134, 55).
const GREEN: Vec3 = vec3(0.0976, 0.2384, 0.0382);

fn meadow() -> Stage {
    let mut stage = Stage::new(96, 96, plain(|_| {}));
    stage.floor(1e5, |it| (it.base_color, it.detail) = (GREEN.extend(1.0), 1.0));
    stage
}

fn plain_layer(color: Vec3) -> GroundLayer {
    let mut layer = GroundLayer::new(GroundTexture::Snow).painted(color);
    (layer.contrast, layer.relief) = (Vec3::ZERO, 0.0);
    layer
}

#[test]
fn every_pattern_keeps_the_hue_and_does_not_repeat() {
    use GroundTexture::*;
    let mut stage = meadow();
    let texels: Vec<_> = (0..256u32)
        .map(|at| [(at * 89 % 200 + 50) as u8, (at * 53 % 90 + 60) as u8, 70, 255])
        .collect();
    let image = Image { color: stage.map(16, ColorSpace::Srgb, &texels).texture, normals: None };
    stage.scene.environment = sun_only(vec3(1.0, 1.0, 0.3), 4.5);
    let mut pictures = Vec::new();
    for texture in [Rock, Gravel, Sand, Soil, Grass, Snow, image] {
        let mut layer = GroundLayer::new(texture.clone());
        layer.size = 2.0;
        stage.scene.ground = Ground::new(vec![layer]);
        stage.scene.camera = looking_down(5.0).orthographic(8.0, 10.0);
        let picture = stage.draw(1).hdr();
        let mean = picture.mean();
        assert!(
            mean.normalize().dot(GREEN.normalize()) > 0.995
                && (0.7..1.3).contains(&(mean.y / GREEN.y)),
            "{texture:?}: {mean}"
        );
        // One repeat away, 24 pixels, it is about as different as anywhere.
        let unlike = |shift: u32| {
            picture
                .each()
                .map(|(at, it)| (it.y - picture.at([(at.x + shift) % 96, at.y]).y).abs())
                .sum::<f32>()
        };
        assert!(
            unlike(24) > 0.6 * unlike(33) && unlike(33) > 0.0,
            "{texture:?}: {} {}",
            unlike(24),
            unlike(33)
        );
        assert!(!pictures.contains(&picture));
        pictures.push(picture);
    }
}

#[test]
fn layers_lie_by_slope_height_distance_and_the_hosts_weights() {
    let mut stage = meadow();
    let mut painted = plain_layer(Vec3::Z);
    painted.channel = Some(2);
    let mut far = plain_layer(vec3(1.0, 1.0, 0.0));
    far.distances = 100.0..=f32::INFINITY;
    let (steep, high) = (
        plain_layer(Vec3::X).on_slopes(30.0..=90.0),
        plain_layer(Vec3::Y).at_heights(900.0..=2000.0),
    );
    stage.scene.ground = Ground::new(vec![plain_layer(Vec3::ZERO), steep, high, painted, far]);
    let shows = |stage: &mut Stage, pixel: [u32; 2]| stage.draw(1).hdr().at(pixel).round();
    assert_eq!(shows(&mut stage, [48, 48]), Vec3::ZERO);
    stage.scene.draws[0].transform = Mat4::from_rotation_x(0.8);
    assert_eq!(shows(&mut stage, [48, 48]), Vec3::X);
    stage.scene.environment.altitude = 1000.0;
    assert_eq!(shows(&mut stage, [48, 48]), Vec3::Y);
    let map = stage.map(2, ColorSpace::Linear, &[[255, 255, 0, 255], [0, 0, 255, 0]]);
    stage.floor(4.0, |it| (it.detail, it.layer_map) = (1.0, Some(map)));
    assert_eq!([shows(&mut stage, [16, 48]), shows(&mut stage, [80, 48])], [Vec3::Y, Vec3::Z]);
    stage.floor(1e4, |it| (it.detail, it.layer_weights) = (1.0, Vec4::Z));
    assert_eq!(shows(&mut stage, [16, 48]), Vec3::Z);
    stage.scene.camera = looking_down(400.0);
    assert_eq!(shows(&mut stage, [16, 48]), vec3(1.0, 1.0, 0.0));
}

#[test]
fn patchiness_is_about_the_share_that_is_left_bare() {
    let mut stage = meadow();
    stage.scene.camera = looking_down(5.0).orthographic(3000.0, 10.0);
    let shares = [0.0, 0.25, 0.5, 0.75, 1.0].map(|patchiness| {
        stage.scene.ground =
            Ground::new(vec![plain_layer(Vec3::X), plain_layer(Vec3::Y).patchy(patchiness)]);
        let mean = stage.draw(1).hdr().mean();
        mean.x / (mean.x + mean.y) - patchiness
    });
    assert!(shares.iter().all(|error| error.abs() < 0.15), "{shares:?}");
}

#[test]
fn each_value_of_a_layer_matters_and_a_bad_one_is_named() {
    let changes: [fn(&mut Ground); 8] = [
        |it| it.erosion = 0.0,
        |it| it.layers[1].size = 5.0,
        |it| it.layers[1].relief = 0.0,
        |it| it.layers[1].contrast = Vec3::X,
        |it| it.layers[1].paint = 0.5,
        |it| it.layers[1].bedding = 2.0,
        |it| it.layers[1].absorbency = 0.0,
        |it| it.layers[1].weight = 0.4,
    ];
    let mut stage = meadow();
    stage.change_settings(|it| it.shading = Quality::Medium);
    (stage.scene.environment, stage.scene.delta_time) = (sun_only(vec3(0.0, 0.4, 1.0), 4.0), 0.0);
    stage.scene.environment.wetness = 1.0;
    stage
        .floor(100.0, |it| (it.base_color, it.detail, it.wetness) = (GREEN.extend(1.0), 1.0, 1.0))
        .transform = Mat4::from_rotation_x(0.6);
    let usual =
        Ground::new([GroundTexture::Snow, GroundTexture::Gravel].map(GroundLayer::new).into());
    stage.scene.ground = usual.clone();
    let picture = stage.draw(1).hdr();
    for (nth, change) in changes.into_iter().enumerate() {
        change(&mut stage.scene.ground);
        assert!(stage.draw(1).hdr().max_difference(&picture) > 0.01, "change {nth}");
        stage.scene.ground = usual.clone();
    }
    stage.scene.ground.layers[1].channel = Some(4);
    let refusal =
        stage.gpu.run(|encoder| stage.renderer.geometry(encoder, &stage.scene)).unwrap_err();
    assert!(refusal.to_string().contains("ground.layers[1].channel"));
}

#[test]
fn snow_at_noon_is_white_by_default_and_grey_stays_grey() {
    let mut stage = meadow();
    stage.scene = Scene::default();
    stage.scene.environment.set_time_of_day(&TimeOfDay::new(12.0, 46.0));
    for eye in [vec3(0.0, 5.0, 0.1), vec3(0.0, 2.0, -12.0)] {
        stage.scene.camera = Camera::looking_at(eye, Vec3::ZERO, Vec3::Y);
        let mut shown = |albedo: f32| {
            stage.floor(1e5, |it| it.base_color = Vec3::splat(albedo).extend(1.0));
            stage.renderer.reset_history();
            stage.draw(1).shown().at([48, 60])
        };
        let (snow, grey) = (shown(0.9), shown(0.18));
        assert!(snow.min_element() > 215.0 && grey.max_element() < 160.0, "{snow} {grey}");
    }
}

#[test]
fn an_image_has_the_materials_hue_at_every_pixel_or_else_its_own() {
    let mut stage = meadow();
    let color = stage.map(2, ColorSpace::Srgb, &[[255, 0, 0, 255], [200, 200, 200, 255]]).texture;
    let layer = GroundLayer::new(GroundTexture::Image { color, normals: None });
    stage.scene.ground = Ground::new(vec![layer.clone()]);
    assert!(stage.draw(1).hdr().pixels.iter().all(|it| it.y > it.x && it.x > it.z));
    stage.scene.ground = Ground::new(vec![layer.painted(Vec3::ONE)]);
    assert!(stage.draw(1).hdr().pixels.iter().all(|it| it.x >= it.y && (it.y - it.z).abs() < 0.01));
}
