//! The faults that decal systems are known for, one test each.

use decals::glam::{Quat, UVec2, Vec3, Vec4};
use decals::*;

use crate::scene::*;
use crate::stage::*;

#[test]
fn a_character_in_the_box_receives_only_decals_that_share_its_bits() {
    let stage = Stage::new(oblique(), &[FLOOR, (Shape::Sphere(Vec3::ZERO, 0.35), 2)]);
    let mut decals = pool();
    let mut decal = square(RED);
    (decal.mask, decal.fade.angle) = (1, None);
    let shot = stage.only(&mut decals, decal);
    stage.assert_covers(&shot.color, |hit| if hit.receiver == 1 { in_square(hit) } else { -1.0 });
    decal.mask = 6;
    let shot = stage.only(&mut decals, decal);
    stage.assert_covers(&shot.color, |hit| f32::from(hit.receiver) - 1.5);
}

#[test]
fn the_sky_receives_nothing_even_where_the_far_plane_is_inside_the_box() {
    let mut view = camera(Vec3::new(0.0, 1.0, 3.0), Vec3::Y);
    view.clip_from_view = glam::camera::rh::proj::directx::perspective(1.0, ASPECT, 20.0, 0.1);
    let stage = Stage::new(view, &[FLOOR]);
    let mut decal = Decal::new(Projector::downward(Vec3::ZERO, Vec3::splat(500.0)));
    decal.fade.angle = None;
    let covered = stage.assert_covers(&stage.only(&mut pool(), decal).color, |_| 1.0);
    assert!(covered < stage.hits.len() / 2);
}

/// Translucent decals of many colours and priorities, all over the origin.
fn pile(count: usize) -> Vec<Decal> {
    let decal = |index: usize| {
        let mut decal = square([RED, GREEN, BLUE][index * index % 7 % 3].with_w(0.02));
        decal.priority = (index * 5 % 3) as i8 - 1;
        decal.projector.position = Vec3::new(0.4, 0.2, 0.4) * (index as f32).sin();
        decal
    };
    (0..count).map(decal).collect()
}

fn stacked(decals: &[Decal]) -> Vec4 {
    let mut sorted = decals.to_vec();
    sorted.sort_by_key(|decal| decal.priority);
    sorted.iter().fold(Vec4::ZERO, |below, decal| below.lerp(decal.tint.with_w(1.0), decal.tint.w))
}

#[test]
fn hundreds_overlap_by_priority_then_age_from_every_side() {
    let mut settings = settings();
    settings.capacity = 600;
    let mut decals = pool_for(&host(), settings);
    // More than fit, so that the order of age is not the order of slots.
    let pile = pile(850);
    for &decal in &pile {
        decals.insert(decal).unwrap();
    }
    for eye in [Vec3::Y * 9.0, Vec3::new(7.0, 4.0, 0.0), Vec3::new(-5.0, 3.0, -6.0)] {
        let stage = Stage::new(camera(eye, Vec3::ZERO), &[FLOOR]);
        assert_near(
            stage.shoot(&mut decals).color[stage.at(0.0, 0.0)],
            stacked(&pile[250..]),
            0.002,
        );
    }
    assert_eq!((decals.stats().alive, decals.stats().recycled), (600, 250));
}

#[test]
fn twenty_thousand_in_one_pixel_all_count_in_order() {
    let mut settings = settings();
    settings.capacity = 20_000;
    let mut decals = pool_for(&host(), settings);
    let mut pile = pile(20_000);
    for decal in &mut pile {
        decal.tint = [RED, GREEN, BLUE][(decal.priority + 1) as usize].with_w(0.0001);
        decals.insert(*decal).unwrap();
    }
    let mut view = from_above();
    view.size = UVec2::new(9, 9);
    let stage = Stage::new(view, &[FLOOR]);
    assert_near(stage.shoot(&mut decals).color[40], stacked(&pile), 0.002);
}

#[test]
fn it_does_not_smear_down_a_steep_face() {
    let mut decals = pool();
    let mut coverage = |degrees: f32, angle| {
        let normal = Quat::from_rotation_x(degrees.to_radians()) * Vec3::Y;
        let stage = Stage::new(oblique(), &[(Shape::Plane(Vec3::ZERO, normal), 1)]);
        let mut decal = square(RED);
        decal.fade.angle = angle;
        stage.only(&mut decals, decal).color.iter().map(|color| color.w).fold(0.0, f32::max)
    };
    let default = Fade::default().angle;
    assert_eq!(
        [coverage(55.0, default), coverage(80.0, default), coverage(110.0, default)],
        [1.0, 0.0, 0.0]
    );
    assert!((0.3..0.7).contains(&coverage(67.5, default)));
    assert_eq!([coverage(80.0, None), coverage(30.0, Some([0.2, 0.2]))], [1.0, 0.0]);
}

#[test]
fn it_stays_when_the_camera_is_inside_its_box_or_half_past_it() {
    let mut decals = pool();
    let eyes = [
        Vec3::Y * 0.3,
        Vec3::new(0.9, 0.1, 0.9),
        Vec3::new(0.0, 0.7, 0.5),
        Vec3::new(1.2, 0.3, 0.0),
    ];
    for eye in eyes {
        for target in
            [Vec3::new(0.0, -0.5, 0.0), Vec3::new(-2.0, 0.0, -3.0), Vec3::new(-3.0, -0.5, -0.5)]
        {
            let stage = Stage::new(camera(eye, target), &[FLOOR]);
            stage.assert_covers(&stage.only(&mut decals, square(RED)).color, in_square);
        }
    }
}

#[test]
fn no_line_of_the_wrong_mip_level_shows_at_a_depth_edge() {
    // Black and white quadrants turn grey in the last mip level.
    let mut decals = pool();
    let checks = image(64, |x, y| if (x < 32) == (y < 32) { [255; 4] } else { [0, 0, 0, 255] });
    let mut decal = Decal::new(Projector::downward(Vec3::ZERO, Vec3::new(4.0, 4.0, 30.0)));
    decal.texture = Some(decals.add_texture(&checks).unwrap());
    let shelf = |x, width| (Shape::Shelf(Vec3::new(x, 2.0, 0.0), Vec3::new(width, 0.0, 0.7)), 1);
    // The narrow ones are one and two pixels wide.
    let shapes = [FLOOR, shelf(0.6, 0.2), shelf(-0.4, 0.013), shelf(-0.7, 0.026)];
    for eye in [Vec3::Y * 4.0, Vec3::new(0.0, 4.0, 1.5)] {
        let stage = Stage::new(camera(eye, Vec3::Y), &shapes);
        let shot = stage.only(&mut decals, decal);
        let mut on_shelves = 0;
        for (hit, color) in stage.hits.iter().zip(&shot.color) {
            let Vec3 { x, y, z } = hit.unwrap().point;
            if [x, z].iter().all(|v| (0.25..1.9).contains(&v.abs())) {
                assert_near(*color, Vec3::splat(f32::from(x * z > 0.0)).extend(1.0), 0.01);
                on_shelves += usize::from(y > 1.0 && x < 0.0);
            }
        }
        assert!(on_shelves > 20);
    }
}

#[test]
fn no_neighbouring_texture_bleeds_in_at_any_distance() {
    let mut decals = pool();
    let colors = [[0, 255, 0, 255], [255, 0, 0, 255], [0, 0, 255, 255]];
    let textures = colors.map(|color| decals.add_texture(&image(64, |_, _| color)).unwrap());
    let mut decal = square(Vec4::ONE);
    decal.texture = Some(textures[1]);
    for height in [1.0, 8.0, 70.0] {
        let stage = Stage::new(camera(Vec3::new(0.0, height, height / 2.0), Vec3::ZERO), &[FLOOR]);
        let shot = stage.only(&mut decals, decal);
        assert!(shot.color.contains(&RED));
        assert!(shot.color.iter().all(|&color| color == RED || color == Vec4::ZERO));
    }
}

#[test]
fn uneven_scale_does_not_bend_normals_and_rotation_turns_them() {
    let (stage, mut decals) = (Stage::floor(), pool());
    let mut images = image(4, |_, _| [255; 4]);
    // Leaning to the right by 0.6 and to the top by 0.3.
    images.normal = Some(vec![[204, 166, 222]; 16]);
    let mut decal = square(RED);
    decal.texture = Some(decals.add_texture(&images).unwrap());
    for size in [Vec3::ONE, Vec3::new(30.0, 0.3, 1.0), Vec3::new(0.3, 9.0, 40.0)] {
        decal.projector = Projector::downward(Vec3::ZERO, size);
        assert_near(
            stage.only(&mut decals, decal).normal[stage.at(0.0, 0.0)],
            [0.6, 0.742, -0.3, 1.0],
            0.01,
        );
        decal.projector =
            Projector::looking(Vec3::ZERO, Vec3::NEG_Y, Vec3::X, Volume::Box { size });
        assert_near(
            stage.only(&mut decals, decal).normal[stage.at(0.0, 0.0)],
            [0.3, 0.742, 0.6, 1.0],
            0.01,
        );
    }
}

#[test]
fn a_zero_size_a_nan_or_a_stale_handle_is_refused_and_leaves_the_others_alone() {
    let mut settings = settings();
    settings.capacity = 1;
    let (stage, mut decals) = (Stage::floor(), pool_for(&host(), settings));
    let texture = decals.add_texture(&image(1, |_, _| [255; 4])).unwrap();
    decals.remove_texture(texture).unwrap();
    decals.add_texture(&image(1, |_, _| [255; 4])).unwrap();
    let stale = decals.insert(square(GREEN)).unwrap();
    let alive = decals.insert(square(RED)).unwrap();
    let before = stage.shoot(&mut decals);
    stage.assert_covers(&before.color, in_square);

    let mut bad = [square(BLUE); 3];
    bad[0].projector.volume = Volume::Box { size: Vec3::new(1.0, 0.0, 1.0) };
    bad[1].projector.position.x = f32::NAN;
    bad[2].texture = Some(texture);
    for decal in bad {
        assert!(decals.insert(decal).is_err() && decals.update(alive, decal).is_err());
    }
    assert!(
        matches!(decals.update(stale, square(BLUE)), Err(Error::StaleDecal(it)) if it == stale)
    );
    assert!(matches!(decals.remove(stale), Err(Error::StaleDecal(it)) if it == stale));
    assert!(stage.shoot(&mut decals) == before);
}
