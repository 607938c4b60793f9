//! The outlines of untextured sprites.

use std::f32::consts::FRAC_PI_4;

use particles::glam::camera::rh::proj::directx;
use particles::glam::{DAffine3, DVec3, Vec2};

use crate::canvas::{Canvas, PIXELS_PER_METRE, SIZE};
use crate::rig::*;

/// A pixel's centre, in pixels from the picture's.
fn offset_of(pixel: usize) -> Vec2 {
    let side = SIZE as usize;
    Vec2::new((pixel % side) as f32, (pixel / side) as f32) + 0.5 - SIZE as f32 / 2.0
}

#[test]
fn a_soft_sprite_is_round_however_bright_or_stacked_on_both_paths() {
    for (size, count, brightness) in [(4.0, 10, 1.0), (4.0, 1, 1000.0), (0.6, 500, 200.0)] {
        let initial = json!({ "size": size, "color": [brightness, 1, 1, 1] });
        let changes = json!({ "initial": initial, "render": { "profile": "soft" } });
        let mut rig = Rig::new(json!([layer(count, changes)]));
        let radius = 0.5 * size * PIXELS_PER_METRE;
        for canvas in [Canvas::new(), Canvas::new().hardware_only()] {
            for (at, pixel) in canvas.draw(rig.run(1, DT)).pixels.iter().enumerate() {
                let nearest_corner = (offset_of(at).abs() - 0.5).length();
                assert!(nearest_corner < radius || pixel.x == 0.0, "{size}: {pixel} outside");
                assert!(nearest_corner > radius - 1.5 || pixel.x > 0.0, "{size}: a gap inside");
            }
        }
    }
}

#[test]
fn a_soft_sprite_fades_alike_in_every_direction_and_is_an_ellipse_when_stretched() {
    for speed in [0.0, 3.0] {
        let render = json!({ "profile": "soft", "facing": "velocity", "stretch": 1 });
        let changes =
            json!({ "initial": { "size": 3, "velocity": [speed, 0, 0] }, "render": render });
        let mut rig = Rig::new(json!([layer(1, changes)])).placed(at(0.5 * speed, 0.0, 0.0));
        let radii = Vec2::new(3.0 + speed, 3.0) * 0.5 * PIXELS_PER_METRE;
        let mut canvas = Canvas::new();
        canvas.view.clip_from_view = directx::orthographic(-4.0, 4.0, -4.0, 4.0, 50.0, 0.1);
        for (at, pixel) in canvas.draw(rig.run(1, 0.0)).pixels.iter().enumerate() {
            let bell = (1.0 - (offset_of(at) / radii).length_squared()).max(0.0).powi(2);
            assert_near(pixel.w, bell, 0.003);
        }
    }
}

#[test]
fn a_soft_sprite_keeps_its_light_at_any_size_and_place() {
    for size in [0.02, 0.07, 0.13, 0.2, 0.5] {
        let render = json!({ "profile": "soft", "blend": "additive" });
        let initial = json!({ "size": size, "color": [10, 10, 10, 1] });
        let mut rig = Rig::new(json!([layer(1, json!({ "initial": initial, "render": render }))]));
        rig.run(1, DT);
        let light = 10.0 * FRAC_PI_4 / 3.0 * (size * PIXELS_PER_METRE).powi(2);
        for _ in 0..4 {
            let shift = DAffine3::from_translation(DVec3::new(0.011, 0.017, 0.0));
            rig.particles.rebase(shift).unwrap();
            for canvas in [Canvas::new(), Canvas::new().hardware_only()] {
                assert_near(canvas.draw(&mut rig).sum().x / light, 1.0, 0.01);
            }
        }
    }
}

#[test]
fn a_sprite_vastly_wider_than_the_view_fills_it() {
    let facings = [json!({}), json!({ "facing": "axis", "axis": [0.3, 0.5, 1] })];
    for (size, render) in
        [1e7, 1e8, 1e9].into_iter().flat_map(|it| facings.iter().map(move |f| (it, f)))
    {
        let changes = json!({ "initial": { "size": size, "rotation": 0.4, "color": [1, 1, 1, 0.5] }, "render": render });
        let picture = Canvas::new().draw(Rig::new(json!([layer(1, changes)])).run(1, DT));
        let wrong = picture.pixels.iter().filter(|it| !(0.49..0.51).contains(&it.w)).count();
        assert_eq!(wrong, 0, "{size}, {render}");
    }
}
