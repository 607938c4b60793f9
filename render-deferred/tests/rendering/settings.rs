//! Every setting changes the picture.

use render_deferred::glam::{Quat, Vec3};
use render_deferred::*;

use crate::canyon;
use crate::stage::*;

type Cases<T> = &'static [(&'static str, fn(&mut T))];

fn night_canyon() -> Stage {
    let mut stage = Stage::new(96, 56, Settings::preset(Quality::Medium));
    stage.scene = canyon::scene(stage.renderer.assets(), 18.6, 64);
    // Clouds and rings stand still, so that two pictures differ only by the change.
    stage.scene.delta_time = 0.0;
    stage
}

fn fresh(stage: &mut Stage) -> Picture {
    stage.renderer.reset_history();
    stage.draw(1).shown()
}

#[test]
fn each_scene_value_matters() {
    let cases: Cases<Scene> = &[
        ("fov_y", |s| s.camera.fov_y = 0.5),
        ("near", |s| s.camera.near = 8.0),
        ("compensation", |s| s.look.exposure = Exposure::Auto { compensation: 1.0 }),
        ("bloom", |s| s.look.bloom = 0.5),
        ("contrast", |s| s.look.contrast = 2.0),
        ("saturation", |s| s.look.saturation = 0.0),
        ("vignette", |s| s.look.vignette = 1.0),
        ("sharpen", |s| s.look.sharpen = 1.0),
        ("moon radius", |s| s.environment.moon.radius = 0.1),
        ("moon fill", |s| s.environment.moon.fill = 0.0),
        ("moon phase", |s| s.environment.moon_phase = 0.2),
        ("haze", |s| s.environment.atmosphere.as_mut().unwrap().haze = 30.0),
        ("ground albedo", |s| s.environment.atmosphere.as_mut().unwrap().ground_albedo = Vec3::ONE),
        ("twilight gain", |s| s.environment.atmosphere.as_mut().unwrap().twilight_gain = 0.0),
        ("glow", |s| s.environment.glow = Vec3::splat(0.02)),
        ("stars", |s| s.environment.stars = 20.0),
        ("star rotation", |s| s.environment.star_rotation = Quat::IDENTITY),
        ("clouds", |s| s.environment.clouds = 0.9),
        ("fog albedo", |s| s.environment.fog.albedo = Vec3::X),
        ("fog patchiness", |s| s.environment.fog.patchiness = 0.0),
        ("rain", |s| s.environment.rain = 0.0),
    ];
    let mut stage = night_canyon();
    let (usual, picture) = (stage.scene.clone(), fresh(&mut stage));
    for (name, change) in cases {
        change(&mut stage.scene);
        assert!(fresh(&mut stage).max_difference(&picture) > 2.0, "{name} changed nothing");
        stage.scene = usual.clone();
    }
    assert_eq!(fresh(&mut stage), picture);
}

#[test]
fn each_setting_matters_and_each_debug_view_differs() {
    let cases: Cases<Settings> = &[
        ("shadow_cascades", |s| s.shadow_cascades = 1),
        ("shadow_resolution", |s| s.shadow_resolution = 64),
        ("shadow_taps", |s| s.shadow_taps = 1),
        ("shadow_near", |s| s.shadow_near = 500.0),
        ("shadow_far", |s| s.shadow_far = 20.0),
        ("occlusion_slices", |s| s.occlusion_slices = 1),
        ("occlusion_radius", |s| s.occlusion_radius = 0.1),
        ("fog_steps", |s| s.fog_steps = 0),
        ("taa", |s| s.taa = false),
        ("bloom", |s| s.bloom = false),
        ("shading", |s| s.shading = Quality::Low),
    ];
    let mut stage = night_canyon();
    let (usual, picture) = (stage.renderer.settings().clone(), fresh(&mut stage));
    for (name, change) in cases {
        stage.change_settings(change);
        assert!(fresh(&mut stage).max_difference(&picture) > 1.0, "{name} changed nothing");
        stage.renderer.set_settings(usual.clone()).unwrap();
    }
    assert_eq!(fresh(&mut stage), picture);

    stage.scene.draws[canyon::BALL].material =
        stage.material(|m| (m.metallic, m.emissive, m.receiver_mask) = (0.5, Vec3::X, 6));
    let mut seen = vec![picture];
    for &view in DebugView::ALL {
        stage.change_settings(|s| s.debug_view = Some(view));
        let shown = fresh(&mut stage);
        assert!(!seen.contains(&shown), "{view:?} repeats another view");
        seen.push(shown);
    }
}
