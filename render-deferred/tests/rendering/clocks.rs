//! What time drives stays smooth for years, and does not depend on the frame rate.

use render_deferred::glam::{Vec3, Vec4};
use render_deferred::*;

use crate::animation::walker;
use crate::gltf_writer::Gltf;
use crate::stage::*;

const RATES: [u32; 4] = [30, 60, 144, 240];
const DAY: f32 = 86_400.0;

/// How much the picture changes in each of eight steps, the first of which begins at `start`.
fn changes(stage: &mut Stage, now: &mut f64, start: f64, step: f32) -> Vec<f32> {
    // In two parts, since one `f32` cannot hold a year to the millisecond.
    for _ in 0..2 {
        stage.scene.delta_time = ((start - *now) as f32).next_down().max(0.0);
        *now += f64::from(stage.scene.delta_time);
        stage.draw(1);
    }
    stage.scene.delta_time = step;
    *now += 8.0 * f64::from(step);
    let mut last = stage.hdr();
    let change = |_| {
        let picture = stage.draw(1).hdr();
        std::mem::replace(&mut last, picture).mean_difference(&last)
    };
    (0..8).map(change).collect()
}

#[test]
fn rain_rings_and_clouds_move_evenly_after_an_hour_ten_days_and_a_year() {
    let settings = || plain(|s| s.shading = Quality::Medium);
    let mut rain = Stage::new(96, 96, settings());
    rain.floor(500.0, |m| (m.base_color, m.wetness, m.puddles) = (Vec4::splat(0.1), 1.0, true));
    rain.scene.environment = sun_only(Vec3::new(0.0, 0.3, -1.0), 3.0);
    (rain.scene.environment.wetness, rain.scene.environment.rain) = (1.0, 1.0);
    rain.scene.delta_time = 0.0625;
    let mut ripples_at = |x: f32| {
        let spot = Vec3::X * x;
        rain.scene.camera = Camera::looking_at(spot + Vec3::new(0.0, 1.0, 0.6), spot, Vec3::Y);
        rain.draw(1).hdr().mean_difference(&rain.draw(1).hdr())
    };
    let puddle = (0..16).map(|x| (ripples_at(x as f32), x)).max_by(|a, b| a.0.total_cmp(&b.0));
    ripples_at(puddle.unwrap().1 as f32);
    let mut sky = Stage::new(48, 48, settings());
    sky.scene.camera = Camera::looking_at(Vec3::ZERO, Vec3::new(0.0, 1.0, -1.0), Vec3::Y);
    sky.scene.environment = Environment::default();
    sky.scene.environment.clouds = 0.6;

    let searched = 2.0 * 17.0 * 0.0625;
    for (name, mut stage, mut now, step) in
        [("rain", rain, searched, 1.0 / 240.0), ("clouds", sky, 0.0, 1.0 / 30.0)]
    {
        // The renderer's clock wraps at each multiple of 4,096 s.
        for moment in [10.0, 4096.0, 10.0 * DAY, 211.0 * 4096.0, 365.0 * DAY] {
            let start = f64::from(moment) - 3.5 * f64::from(step);
            let changes = changes(&mut stage, &mut now, start, step);
            let is_even = |pair: &[f32]| pair[0].max(pair[1]) < 2.0 * pair[0].min(pair[1]);
            assert!(changes.windows(2).all(is_even), "{name} at {moment} s: {changes:?}");
        }
    }
}

#[test]
fn exposure_adapts_alike_at_any_rate() {
    let mut stage = Stage::new(8, 8, plain(|s| s.taa = true));
    stage.scene.look.exposure = Exposure::Auto { compensation: 0.0 };
    let mut after = |frames, rate: u32| {
        (stage.scene.delta_time, stage.scene.environment.glow) =
            (1.0 / rate as f32, Vec3::splat(4.0));
        stage.renderer.reset_history();
        stage.draw(1).scene.environment.glow = Vec3::splat(0.5);
        stage.draw(frames).shown().mean().y
    };
    let (at_once, shown) = (after(1, 240), RATES.map(|rate| after(rate / 2, rate)));
    assert!(shown[0] > 1.5 * at_once, "{at_once} {shown:?}");
    assert!(shown.iter().all(|each| (each / shown[1] - 1.0).abs() < 0.02), "{shown:?}");
}

#[test]
fn a_gait_takes_the_same_steps_at_any_rate_and_after_a_year() {
    let model = walker(1, 0.0);
    let walk = |rate: u32, before: f32| {
        let mut gait = Gait::new(&model, 0, &[1, 2], 0.5).unwrap();
        (0..before as u32).for_each(|_| gait.advance(1.0, DAY).unwrap());
        let (mut strides, mut footfalls) = (0.0, 0usize);
        for frame in 0..20 * rate {
            let phase = gait.phase();
            gait.advance((frame as f32 + 0.5) / rate as f32 * 0.3, 1.0 / rate as f32).unwrap();
            strides += (gait.phase() - phase).rem_euclid(1.0);
            footfalls += gait.footfalls().len();
        }
        (strides, footfalls)
    };
    let expected = walk(60, 0.0);
    for (rate, days) in RATES.into_iter().flat_map(|rate| [(rate, 0.0), (rate, 365.0)]) {
        let (strides, footfalls) = walk(rate, days);
        assert!((strides / expected.0 - 1.0).abs() < 0.005, "{strides} strides at {rate} Hz");
        assert!(footfalls.abs_diff(expected.1) <= 2, "{footfalls} footfalls at {rate} Hz");
    }
}

#[test]
fn a_long_clip_keeps_its_pace_at_any_rate() {
    let mut file = Gltf::triangle();
    file.animate("", "LINEAR", &[0.0, DAY], &[(0, "translation", vec![0.0; 6])]);
    let model = file.load().unwrap();
    for rate in RATES {
        let mut player = CrossFade::new(&model);
        player.play(0, 0.0).unwrap();
        player.advance(10.9 * DAY).unwrap();
        let start = player.samples()[0].time;
        (0..10 * rate).for_each(|_| player.advance(1.0 / rate as f32).unwrap());
        let played = player.samples()[0].time - start;
        assert!((played - 10.0).abs() < 0.02, "{played} s at {rate} Hz");
    }
}
