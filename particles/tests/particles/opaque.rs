//! Layers that write depth.

use std::f32::consts::PI;

use particles::glam::{Mat4, UVec2, Vec3, Vec4};
use particles::wgpu::TextureFormat;
use particles::{Assets, DepthDirection, Error, Particles, Target};

use crate::canvas::{self, Canvas, SIZE};
use crate::geometry::{picture, rig};
use crate::order::{ROOMY, square};
use crate::rig::*;
use crate::variety::flat;
use crate::views::Attachments;

#[test]
fn opaque_particles_cut_each_other_whatever_their_order() {
    let tilted = |name, color: [f32; 4], x: f32| {
        let mut layer = square(name, 1, 3.0, color, "opaque");
        (layer["render"]["facing"], layer["render"]["axis"]) = ("axis".into(), json!([x, 0, 1]));
        layer
    };
    let layers =
        [tilted("red", [1.0, 0.0, 0.0, 1.0], 1.0), tilted("blue", [0.0, 0.0, 1.0, 0.6], -1.0)];
    for (direction, samples) in [(DepthDirection::Reversed, 4), (DepthDirection::Standard, 1)] {
        let target = canvas::target().depth(TextureFormat::Depth32Float, direction);
        let mut rig =
            Rig::with(&effect(json!(layers)), &Assets::default(), target.sample_count(samples));
        let mut canvas = Canvas { samples, ..flat() };
        if direction == DepthDirection::Standard {
            let flip =
                Mat4::from_translation(Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
            (canvas.view.clip_from_view, canvas.depth) = (flip * canvas.view.clip_from_view, 1.0);
        }
        let picture = canvas.draw(rig.run(1, DT));
        assert_eq!(picture.at(-0.5, 0.0), Vec4::new(1.0, 0.0, 0.0, 1.0));
        assert_eq!(picture.at(0.5, 0.0), Vec4::new(0.0, 0.0, 1.0, 1.0));
    }
}

#[test]
fn opaque_particles_of_every_geometry_hide_blended_ones_on_both_paths() {
    let cube = json!({ "geometry": "mesh", "mesh": "cube" });
    for mut render in [json!({}), cube, json!({ "geometry": "ribbon" })] {
        render["blend"] = "opaque".into();
        let initial = json!({ "color": [0, 1, 0, 1], "size": 1 });
        let mut rig = rig(json!({ "capacity": 2, "initial": initial, "render": render }));
        rig.run(1, DT).emitter().burst("a", Vec3::X * 2.0, 1).unwrap();
        let glow = effect(json!([square("a", ROOMY, 0.3, [1.0, 0.0, 0.0, 1.0], "additive")]));
        let glow = rig.particles.add_effect(&glow, &Assets::default()).unwrap();
        for z in [-2.0, 2.0] {
            rig.particles.add_emitter(glow, at(0.2, 0.0, z)).unwrap();
        }
        for canvas in [flat(), flat().hardware_only()] {
            let found = canvas.draw(rig.run(1, DT)).at(0.2, 0.0);
            assert!(found.abs_diff_eq(Vec4::new(1.0, 1.0, 0.0, 1.0), 0.005), "{render}: {found}");
        }
        assert_eq!(flat().wall(3.0).draw(&mut rig).sum(), Vec4::ZERO);
    }
}

#[test]
fn the_cutoff_gives_a_hard_outline() {
    // The bell (1 - r²)² reaches an alpha `a` over a share 1 - √a of its disc.
    for (profile, cutoff, share) in [("disc", 0.5, 1.0), ("soft", 0.25, 0.5), ("soft", 0.81, 0.1)] {
        let render = json!({ "blend": "opaque", "profile": profile, "alpha_cutoff": cutoff });
        let picture = picture(json!({ "initial": { "size": 6 }, "render": render }));
        assert_near(picture.sum().x / (PI * 48.0 * 48.0), share, 0.005);
        assert!(
            picture.pixels.iter().all(|it| *it == Vec4::ZERO || it.abs_diff_eq(Vec4::ONE, 1e-3))
        );
    }
    for (cutoff, faint_quarter) in [(0.5, Vec4::ZERO), (0.1, Vec4::ONE)] {
        let render = json!({ "blend": "opaque", "texture": "frames", "alpha_cutoff": cutoff });
        let picture = picture(json!({ "initial": { "size": 2 }, "render": render }));
        assert!(picture.at(0.5, -0.5).abs_diff_eq(faint_quarter, 1e-3));
        assert_eq!(picture.at(-0.5, 0.5), Vec4::new(1.0, 0.0, 0.0, 1.0));
    }
}

#[test]
fn a_view_that_skips_its_opaque_layers_is_refused() {
    let mut rig = rig(json!({ "render": { "blend": "opaque" } }));
    let (host, front) = (Attachments::new(&rig, UVec2::splat(SIZE)), Canvas::new().view);
    let (mut side, mut other_group) = (front.clone(), front.clone());
    side.view_from_world *= Mat4::from_rotation_y(1.0);
    other_group.groups = 2;
    // Whether the front view may be drawn after the opaque layers of each view.
    let frames =
        [(Some(&front), true), (None, false), (Some(&side), false), (Some(&other_group), false)];
    rig.gpu.run(|encoder| {
        for (opaque_view, allowed) in frames {
            rig.particles.simulate(encoder, DT).unwrap();
            if let Some(view) = opaque_view {
                let opaque = rig.particles.prepare_opaque(encoder, view).unwrap();
                opaque.draw(&mut host.pass(encoder, Some(0.0))).unwrap();
            }
            rig.particles.prepare_view(encoder, &front, Some(&host.depth)).unwrap();
            let result = rig.particles.draw(&mut host.pass(encoder, None));
            assert_eq!(result.is_ok(), allowed);
            if !allowed {
                assert!(matches!(result, Err(Error::OutOfOrder { .. })));
                assert_refused(result, &["`opaque`", "`prepare_opaque`"]);
            }
        }
        let without = rig.particles.prepare_blended(encoder, &other_group, None).unwrap();
        without.draw(&mut host.pass(encoder, None)).unwrap();
    });
}

#[test]
fn an_opaque_layer_never_collides_with_its_own_depth() {
    let initial = json!({ "size": 2, "velocity": [0, 0, -3] });
    let (render, collider) = (json!({ "blend": "opaque" }), json!({ "type": "depth_collision" }));
    let mut rig = rig(json!({ "initial": initial, "modifiers": [collider], "render": render }));
    let (host, canvas) = (Attachments::new(&rig, UVec2::splat(SIZE)), Canvas::new().wall(-1.0));
    rig.gpu.run(|encoder| {
        let prepared = rig.particles.prepare_view(encoder, &canvas.view, Some(&host.depth));
        assert_refused(prepared, &["`depth_collision`", "`set_collision_depth`"]);
        host.pass(encoder, Some(canvas.depth));
        rig.particles.set_collision_depth(encoder, &canvas.view, &host.depth).unwrap();
    });
    for _ in 0..5 {
        canvas.draw(rig.run(1, 0.1));
    }
    assert_near(rig.only("a").position.z, -1.0, 0.01);
}

#[test]
fn what_an_opaque_layer_cannot_do_is_refused_with_its_place() {
    let file = |render| json!([layer(1, json!({ "render": render }))]);
    for (render, key) in [
        (json!({ "blend": "opaque", "softness": 1 }), "softness"),
        (json!({ "blend": "opaque", "sort": true }), "sort"),
        (json!({ "alpha_cutoff": 0.2 }), "alpha_cutoff"),
    ] {
        assert_refused(parse(file(render)), &[&format!("layers[0].render.{key}"), "`opaque`"]);
    }
    let device = &harness::Gpu::shared().device;
    let mut flat = Particles::new(device, Target::new(TextureFormat::Rgba16Float)).unwrap();
    let added = flat.add_effect(&effect(file(json!({ "blend": "opaque" }))), &Assets::default());
    assert_refused(added, &["layers[0].render.blend", "`Target`", "depth"]);
}
