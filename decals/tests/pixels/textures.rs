//! Mip levels, resampling and the texture array's room.

use decals::glam::{UVec2, Vec3, Vec4};
use decals::*;

use crate::scene::*;
use crate::stage::*;

fn showing(decals: &mut Decals, images: &Images) -> Decal {
    let mut decal = square(Vec4::ONE);
    decal.texture = Some(decals.add_texture(images).unwrap());
    decal.shading = lit(|lit| (lit.roughness_weight, lit.roughness) = (1.0, 0.2));
    decal
}

#[test]
fn an_image_of_any_size_lands_the_right_way_up() {
    let (stage, mut decals) = (Stage::floor(), pool());
    for [width, height] in [[6, 10], [64, 64], [300, 70]] {
        let quadrant =
            |i: u32| [i % width >= width / 2, i / width >= height / 2].map(|v| 255 * u8::from(v));
        let color = (0..width * height).map(quadrant).map(|[right, low]| [right, low, 0, 255]);
        let mut images = Images::new(UVec2::new(width, height), color.collect());
        images.roughness = Some(images.color.iter().map(|color| color[0] / 2).collect());
        let decal = showing(&mut decals, &images);
        let shot = stage.only(&mut decals, decal);
        for (x, z) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
            let pixel = stage.at(x - 0.5, z - 0.5);
            assert_near(shot.color[pixel], [x, z, 0.0, 1.0], 0.005);
            assert_near(shot.roughness[pixel], [x * 0.1, 0.0, 0.0, 1.0], 0.005);
        }
    }
}

#[test]
fn mips_average_in_linear_light_with_no_fringe_from_transparent_texels() {
    let (stage, mut decals) = (Stage::new(camera(Vec3::Y * 15.0, Vec3::ZERO), &[FLOOR]), pool());
    let cases = [([0, 0, 0, 255], [0.5, 0.0, 0.0, 1.0]), ([0, 255, 0, 0], [0.5, 0.0, 0.0, 0.5])];
    for (other, expected) in cases {
        let decal = showing(
            &mut decals,
            &image(64, |x, _| if x % 4 < 2 { [255, 0, 0, 255] } else { other }),
        );
        let shot = stage.only(&mut decals, decal);
        for x in [-0.5, -0.2, 0.1, 0.6] {
            assert_near(shot.color[stage.at(x, 0.0)], expected, 0.01);
        }
    }
}

#[test]
fn bumps_too_small_to_see_become_roughness() {
    let mut decals = pool();
    let mut images = image(64, |_, _| [255; 4]);
    images.normal =
        Some((0..64 * 64).map(|i| [if i % 4 < 2 { 90 } else { 166 }, 128, 249]).collect());
    let decal = showing(&mut decals, &images);
    let [near, far] = [1.0, 15.0].map(|height| {
        let stage = Stage::new(camera(Vec3::Y * height, Vec3::ZERO), &[FLOOR]);
        stage.only(&mut decals, decal).roughness[stage.at(0.0, 0.0)].x
    });
    assert!((near - 0.2).abs() < 0.01 && far > 0.45, "{near} {far}");
}

#[test]
fn anisotropy_and_texture_size_keep_detail() {
    let stage = Stage::new(camera(Vec3::new(0.0, 0.5, 3.5), Vec3::ZERO), &[FLOOR]);
    let contrast = |anisotropy, texture_size| {
        let mut settings = settings();
        (settings.anisotropy, settings.texture_size) = (anisotropy, texture_size);
        let mut decals = pool_for(&host(), settings);
        let decal =
            showing(&mut decals, &image(64, |x, _| [if x % 8 < 4 { 255 } else { 0 }, 0, 0, 255]));
        let (shot, centre) = (stage.only(&mut decals, decal), stage.at(0.0, 0.0));
        shot.color[centre - 8..centre + 8]
            .iter()
            .map(|color| (color.x - 0.5).abs())
            .fold(0.0, f32::max)
    };
    let (sharp, plain, small) = (contrast(16, 64), contrast(1, 64), contrast(16, 8));
    assert!(sharp > plain + 0.15 && sharp > small + 0.15, "{sharp} {plain} {small}");
}

#[test]
fn layers_run_out_with_an_error_and_come_back_when_freed() {
    let mut settings = settings();
    settings.texture_layers = 3;
    let (stage, mut decals) = (Stage::floor(), pool_for(&host(), settings));
    let frames = |color| Images::new(UVec2::splat(1), vec![color; 2]);
    let decal = showing(&mut decals, &frames([255; 4]));
    let (first, handle) = (decal.texture.unwrap(), decals.insert(decal).unwrap());
    assert!(matches!(
        decals.add_texture(&frames([0; 4])),
        Err(Error::TexturesFull { frames: 2, layers: 3, .. })
    ));
    assert!(matches!(decals.remove_texture(first), Err(Error::TextureInUse(it)) if it == first));
    decals.remove(handle).unwrap();
    decals.remove_texture(first).unwrap();
    let decal = showing(&mut decals, &frames([0, 0, 255, 255]));
    assert!(matches!(decals.remove_texture(first), Err(Error::StaleTexture(it)) if it == first));
    assert_eq!(stage.only(&mut decals, decal).color[stage.at(0.0, 0.0)], BLUE);
}

/// On a software GPU an unbounded anisotropic footprint makes this frame take minutes.
#[test]
fn a_decal_far_smaller_than_a_pixel_stalls_nothing() {
    let mut settings = settings();
    settings.anisotropy = 16;
    let (stage, mut decals) = (Stage::floor(), pool_for(&host(), settings));
    let texture = decals.add_texture(&image(64, |_, _| [255, 0, 0, 255])).unwrap();
    let pixels = (0..stage.hits.len()).step_by(13);
    for pixel in pixels.clone() {
        let point = stage.hits[pixel].unwrap().point;
        let mut decal = Decal::new(Projector::downward(point, Vec3::new(2e-5, 2e-5, 1.0)));
        decal.texture = Some(texture);
        decals.insert(decal).unwrap();
    }
    let shot = stage.shoot(&mut decals);
    pixels.for_each(|pixel| assert_near(shot.color[pixel], RED, 0.01));
}
