//! The cloud deck, lightning, the one setting for the weather, and night vision.

use render_deferred::glam::{Vec3, vec3};
use render_deferred::*;

use crate::stage::*;

/// A wide plain, seen from 20 m up, under a light that is ahead.
fn outdoors(shading: Quality) -> Stage {
    let mut stage = Stage::new(96, 64, plain(|it| (it.shading, it.fog_steps) = (shading, 4)));
    stage.floor(60_000.0, |it| it.base_color = Vec3::splat(0.2).extend(1.0));
    stage.scene.environment = Environment::default();
    (stage.scene.environment.sun.direction, stage.scene.environment.altitude) =
        (vec3(0.0, 0.3, -1.0), 20.0);
    stage.scene.camera = Camera::looking_at(Vec3::Y * 20.0, vec3(0.0, 20.0, -100.0), Vec3::Y);
    stage
}

fn rows(picture: &Picture, rows: std::ops::Range<usize>) -> Picture {
    Picture { width: 96, pixels: picture.pixels[96 * rows.start..96 * rows.end].to_vec() }
}

#[test]
fn a_deck_greys_the_sky_and_shades_the_land_except_under_its_opening() {
    for shading in [Quality::Low, Quality::Medium] {
        let mut stage = outdoors(shading);
        let clear = stage.draw(1).hdr();
        let mut deck = CloudDeck::new(1.0, 800.0);
        stage.scene.environment.cloud_deck = Some(deck);
        let (covered, shaded_key) =
            (stage.draw(1).hdr(), stage.renderer.frame_info().key_illuminance);
        deck.opening = 600.0;
        stage.scene.environment.cloud_deck = Some(deck);
        let opened = stage.draw(1).hdr();
        let blueness = |picture: &Picture| picture.at([4, 6]).z / picture.at([4, 6]).x;
        assert!(blueness(&covered) < 0.75 * blueness(&clear), "{shading:?}");
        let [clear, covered, opened] =
            [clear, covered, opened].map(|it| rows(&it, 50..64).mean().x);
        assert!(
            covered < 0.5 * clear && opened > 0.8 * clear,
            "{shading:?}: {clear}, {covered}, {opened}"
        );
        assert!(shaded_key.y < 0.2 * stage.renderer.frame_info().key_illuminance.y);
    }
}

#[test]
fn scattered_clouds_cast_shadows_that_the_wind_moves() {
    let mut stage = outdoors(Quality::Medium);
    stage.scene.environment.sun.direction = Vec3::Y;
    stage.scene.camera = looking_down(500.0).orthographic(20_000.0, 1000.0);
    stage.scene.environment.cloud_deck = Some(CloudDeck::new(0.5, 1500.0));
    let first = stage.draw(1).hdr();
    let brightest = first.pixels.iter().map(|it| it.y).fold(0.0, f32::max);
    let shaded =
        first.pixels.iter().filter(|it| it.y < 0.5 * brightest).count() * 100 / first.pixels.len();
    assert!((15..85).contains(&shaded), "{shaded}%");
    stage.scene.delta_time = 30.0;
    assert!(stage.draw(1).hdr().mean_difference(&first) < 1e-4);
    stage.scene.environment.wind = Vec3::X * 10.0;
    assert!(stage.draw(1).hdr().mean_difference(&first) > 0.1 * brightest);
}

#[test]
fn curtains_hide_what_is_far_and_lightning_shows_a_bolt() {
    let mut stage = outdoors(Quality::Medium);
    stage.scene.environment.sun.illuminance = Vec3::splat(0.05);
    stage.scene.camera.fov_y = 0.3;
    let mut deck = CloudDeck::new(1.0, 900.0);
    stage.scene.environment.cloud_deck = Some(deck);
    let dry = stage.draw(1).hdr();
    stage.scene.environment.lightning = Some(Lightning::new(vec3(0.0, 880.0, -7000.0), 0.1));
    let flashed = stage.draw(1).hdr();
    assert!(rows(&flashed, 50..64).mean().y > 2.0 * rows(&dry, 50..64).mean().y);
    let across = rows(&flashed, 24..25);
    assert!(across.pixels.iter().any(|it| it.y > 5.0 * across.mean().y), "there is no bolt");

    deck.curtains = 1.0;
    (stage.scene.environment.cloud_deck, stage.scene.environment.lightning) = (Some(deck), None);
    let wet = stage.draw(1).hdr();
    let change =
        |span: std::ops::Range<usize>| rows(&wet, span.clone()).mean_difference(&rows(&dry, span));
    assert!(change(24..34) > 10.0 * change(50..64) && change(24..34) > 0.05 * dry.mean().y);
}

#[test]
fn one_setting_goes_from_dry_to_storm_and_flashes_can_be_turned_off() {
    let at = |weather: Weather, seconds| {
        let mut environment = Environment::default();
        weather.apply(&mut environment, 0.0, seconds);
        environment
    };
    let [dry, overcast, shower, storm] = [0.0, 0.5, 0.7, 1.0].map(|it| at(Weather::new(it), 0.0));
    assert!(dry.cloud_deck.is_none() && (overcast.rain, overcast.wetness) == (0.0, 0.0));
    assert!(0.0 < shower.wetness && shower.rain < storm.rain && storm.wetness == 1.0);
    assert!(
        overcast.cloud_deck.unwrap().cover < storm.cloud_deck.unwrap().cover
            && dry.wind.length() < storm.wind.length()
    );
    assert!((Weather::raining(0.3).rain() - 0.3).abs() < 1e-5);

    let flashes = |weather: Weather| {
        (0..12_000).map(move |step| {
            at(weather, f64::from(step) / 60.0).lightning.map_or(0.0, |it| it.illuminance)
        })
    };
    let light: Vec<_> = flashes(Weather::new(1.0)).collect();
    let strokes: Vec<_> = (1..light.len()).filter(|&step| light[step] > light[step - 1]).collect();
    assert!(strokes.len() > 20 && strokes.windows(3).all(|it| it[2] - it[0] > 60));
    let mut calm = Weather::new(1.0);
    calm.flashes = false;
    assert!(flashes(calm).chain(flashes(Weather::new(0.7))).all(|it| it == 0.0));
}

#[test]
fn night_vision_takes_the_colour_from_dim_light_alone() {
    let redness = |light: f32, night_vision| {
        let mut stage = Stage::new(8, 8, plain(|_| {}));
        stage.floor(100.0, |it| it.base_color = vec3(0.6, 0.2, 0.1).extend(1.0));
        stage.scene.environment = Environment::uniform(Vec3::splat(light));
        (stage.scene.look.exposure, stage.scene.look.night_vision) =
            (Exposure::Manual(1.0 / light), night_vision);
        let shown = stage.draw(1).shown().mean();
        shown.x - shown.z
    };
    assert!(
        (redness(1.0, 1.0) - redness(1.0, 0.0)).abs() < 1.0
            && redness(0.002, 0.0) > 80.0
            && redness(0.002, 1.0) < 0.0
    );
}
