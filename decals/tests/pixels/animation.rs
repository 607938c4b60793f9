//! Fading, growth and flipbooks.

use decals::glam::{UVec2, Vec3, Vec4};
use decals::*;

use crate::stage::*;

#[test]
fn it_fades_in_and_out_and_expires_however_long_the_program_has_run() {
    let (stage, mut decals) = (Stage::floor(), pool());
    for uptime in [0.3, 1e8] {
        decals.advance(uptime).unwrap();
        let mut decal = square(RED);
        (decal.lifetime, decal.fade.in_seconds, decal.fade.out_seconds) = (Some(2.0), 0.25, 1.0);
        let handle = decals.insert(decal).unwrap();
        for (seconds, opacity) in [(0.0, 0.0), (0.125, 0.5), (0.625, 1.0), (0.75, 0.5), (0.49, 0.0)]
        {
            decals.advance(seconds).unwrap();
            // An update keeps the age.
            decals.update(handle, decal).unwrap();
            assert_near(stage.shoot(&mut decals).color[stage.at(0.0, 0.0)], RED * opacity, 0.002);
        }
        decals.advance(0.02).unwrap();
        assert_eq!((decals.get(handle), decals.stats().alive), (None, 0));
    }
}

#[test]
fn it_fades_towards_both_ends_of_its_box() {
    let (stage, mut decals) = (Stage::floor(), pool());
    for (share, height, opacity) in [
        (0.2, 0.39, 1.0),
        (0.2, 0.45, 0.5),
        (0.2, -0.45, 0.5),
        (1.0, 0.25, 0.5),
        (0.0, 0.49, 1.0),
        (0.0, 0.51, 0.0),
    ] {
        let mut decal = square(RED);
        (decal.fade.depth, decal.projector.position.y) = (share, height);
        assert_near(stage.only(&mut decals, decal).color[stage.at(0.0, 0.0)], RED * opacity, 0.005);
    }
}

#[test]
fn it_fades_with_distance_from_the_camera() {
    let (stage, mut decals) = (Stage::floor(), pool());
    for (range, opacity) in
        [([4.1, 5.0], 1.0), ([3.0, 5.0], 0.5), ([3.0, 3.9], 0.0), ([1.0, 1.0], 0.0)]
    {
        let mut decal = square(RED);
        decal.fade.distance = Some(range);
        assert_near(stage.only(&mut decals, decal).color[stage.at(0.0, 0.0)], RED * opacity, 0.005);
    }
}

#[test]
fn it_grows_fast_at_first_and_stops_at_its_full_size() {
    let (stage, mut decals) = (Stage::floor(), pool());
    let mut decal = square(RED);
    decal.growth = Some(Growth::new(0.2, 2.0));
    decals.insert(decal).unwrap();
    for half in [0.2, 0.8, 1.0, 1.0] {
        stage.assert_covers(&stage.shoot(&mut decals).color, |hit| in_square(hit) - 1.0 + half);
        decals.advance(1.0).unwrap();
    }
}

#[test]
fn flipbooks_play_over_life_once_or_in_a_loop() {
    let (stage, mut decals) = (Stage::floor(), pool());
    decals.add_texture(&image(1, |_, _| [255; 4])).unwrap();
    let frames =
        Images::new(UVec2::splat(1), vec![[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]]);
    let mut decal = square(Vec4::ONE);
    (decal.texture, decal.lifetime) = (Some(decals.add_texture(&frames).unwrap()), Some(8.0));
    let cases = [
        (Playback::OverLife, 0.0, Vec3::X),
        (Playback::OverLife, 5.0, Vec3::new(0.0, 0.75, 0.25)),
        (Playback::Once(2.0), 0.5, Vec3::Y),
        (Playback::Once(2.0), 7.0, Vec3::Z),
        (Playback::Loop(2.0), 1.25, Vec3::new(0.5, 0.0, 0.5)),
        (Playback::Loop(2.0), 3.5, Vec3::Y),
    ];
    for (playback, age, color) in cases {
        decals.clear();
        decal.playback = playback;
        decals.insert(decal).unwrap();
        decals.advance(age).unwrap();
        assert_near(stage.shoot(&mut decals).color[stage.at(0.0, 0.0)], color.extend(1.0), 0.005);
    }
}

#[test]
fn a_loop_keeps_its_pace_and_its_phase_for_years() {
    let (stage, mut decals) = (Stage::floor(), pool());
    let frames = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    let mut decal = square(Vec4::ONE);
    decal.texture = Some(decals.add_texture(&Images::new(UVec2::ONE, frames.into())).unwrap());
    for (rate, days) in [(6.0, 10.0), (29.97, 10.0), (0.7, 400.0), (24.0, 3000.0)] {
        decals.clear();
        decal.playback = Playback::Loop(rate);
        decals.insert(decal).unwrap();
        let mut age = 0.0;
        for seconds in [days * 86_400.0, 1.0 / 60.0, 1.0 / 60.0, 0.95, 1.0 / 60.0, 1.0 / 60.0] {
            decals.advance(seconds).unwrap();
            age += f64::from(seconds);
            let position = (age * f64::from(rate) % 3.0) as f32;
            let [from, to] = [0, 1].map(|next| Vec3::AXES[(position as usize + next) % 3]);
            let found = stage.shoot(&mut decals).color[stage.at(0.0, 0.0)];
            assert_near(found, from.lerp(to, position.fract()).extend(1.0), 0.01);
        }
    }
}

#[test]
fn it_fades_out_smoothly_at_the_end_of_a_long_life() {
    let (stage, mut decals) = (Stage::floor(), pool());
    for lifetime in [864_000.0, 40_000_000.0] {
        let mut decal = square(RED);
        (decal.lifetime, decal.fade.out_seconds) = (Some(lifetime), 0.5);
        decals.clear();
        decals.insert(decal).unwrap();
        decals.advance(lifetime - 4.0).unwrap();
        decals.advance(3.7).unwrap();
        for frame in 1..6 {
            decals.advance(0.02).unwrap();
            let left = (0.3 - 0.02 * frame as f32) / 0.5;
            let found = stage.shoot(&mut decals).color[stage.at(0.0, 0.0)];
            assert_near(found, RED * left * left * (3.0 - 2.0 * left), 0.003);
        }
    }
}
