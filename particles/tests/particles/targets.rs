//! Multisampled targets, several targets at once, and what else a host such as a game engine needs.

use particles::glam::{Mat4, UVec2, Vec3, Vec4};
use particles::wgpu::TextureFormat;
use particles::*;

use crate::canvas::{self, Canvas};
use crate::rasteriser::TOLERANCE;
use crate::rig::*;

fn multisampled() -> Canvas {
    let mut canvas = Canvas::new();
    (canvas.samples, canvas.view.target) = (4, Some(canvas::target().sample_count(4)));
    canvas
}

/// Black and opaque, with slanting edges.
fn fence() -> Value {
    let initial = json!({ "size": 0.4, "aspect": 30, "rotation": [0, 3], "color": [0, 0, 0, 1] });
    let shape = json!({ "type": "box", "half_extents": [3, 3, 0] });
    let render = json!({ "blend": "opaque", "profile": "square" });
    layer(8, json!({ "name": "fence", "shape": shape, "initial": initial, "render": render }))
}

fn haze(name: &str, count: u32, size: f32, color: [f32; 4]) -> Value {
    let shape = json!({ "type": "box", "half_extents": [3, 3, 2] });
    let initial = json!({ "size": size, "color": color });
    layer(
        count,
        json!({ "name": name, "shape": shape, "offset": [0, 0, -1.5], "initial": initial }),
    )
}

#[test]
fn compute_keeps_the_smooth_edges_of_a_multisampled_depth() {
    let white = [1.0, 1.0, 1.0, 0.4];
    let cases = [
        vec![haze("direct", 10_000, 0.3, white)],
        vec![haze("binned", 140_000, 0.06, white)],
        vec![haze("stacked", 60, 5.0, white)],
        vec![haze("under", 10_000, 0.3, white), haze("over", 10_000, 0.1, [1.0, 0.0, 0.0, 0.5])],
    ];
    for mut layers in cases {
        let name = layers[0]["name"].clone();
        layers.push(fence());
        let mut rig =
            Rig::with(&effect(layers.into()), &Assets::default(), canvas::target().as_on_a_card());
        rig.run(1, 0.0);
        let [computed, hardware, alone] =
            [multisampled(), multisampled().hardware_only(), multisampled().computed_only()]
                .map(|it| it.draw(&mut rig));
        let (difference, worst) =
            (hardware.difference(&computed), hardware.worst_difference(&computed));
        // One sample of four on the wrong side of an edge would be a quarter.
        assert!(difference < TOLERANCE && worst < 0.1, "{name}: {difference}, {worst}");
        // Hiding the hardware takes the edges out of the depth, and with them what lies beyond those.
        assert_near(alone.sum().x / computed.sum().x, 1.0, 0.05);
    }
}

#[test]
fn one_step_is_drawn_into_targets_of_other_formats() {
    let mut rig = Rig::new(json!([haze("a", 300, 0.3, [1.0, 0.5, 0.2, 0.5])]));
    let expected = Canvas::new().draw(rig.run(1, 0.0));
    let mut flat = Canvas { format: TextureFormat::Rgba8Unorm, has_depth: false, ..Canvas::new() };
    flat.view.target = Some(Target::new(flat.format));
    for canvas in [multisampled(), flat, Canvas::new()] {
        assert!(expected.difference(&canvas.draw(&mut rig)) < TOLERANCE);
    }
    // Long enough for those that are not used to give back their memory.
    assert!(expected.difference(&multisampled().draw(rig.run(130, 0.0))) < TOLERANCE);
}

#[test]
fn a_target_that_cannot_serve_is_refused() {
    let mut rig = Rig::new(json!([fence()]));
    let mut view = Canvas::new().view;
    view.target = Some(Target::new(TextureFormat::Rgba8Unorm));
    let refusal = rig.gpu.run(|encoder| rig.particles.prepare_opaque(encoder, &view));
    assert_refused(refusal, &["view.target", "has no depth"]);
    assert_refused(rig.particles.add_target(Target::new(TextureFormat::R32Uint)), &["R32Uint"]);
}

fn square(color: [f32; 4]) -> Effect {
    effect(json!([layer(
        1,
        json!({ "initial": { "size": 2, "color": color }, "render": { "profile": "square" } })
    )]))
}

#[test]
fn an_effect_compiled_on_another_thread_keeps_its_place_in_the_order_unless_effects_are_sorted() {
    let mut rig = Rig::with(&square([0.0; 4]), &Assets::default(), canvas::target());
    let red = rig.particles.new_effect(&square([1.0, 0.0, 0.0, 1.0]), &Assets::default()).unwrap();
    let green =
        rig.particles.add_effect(&square([0.0, 1.0, 0.0, 1.0]), &Assets::default()).unwrap();
    let red = std::thread::spawn(|| red.compile()).join().unwrap().unwrap();
    let red = rig.particles.add_compiled_effect(red).unwrap();
    rig.particles.add_emitter(red, at(0.0, 0.0, 1.0)).unwrap();
    rig.particles.add_emitter(green, Mat4::IDENTITY).unwrap();
    let mut canvas = Canvas::new();
    assert_eq!(canvas.draw(rig.run(1, 0.0)).at(0.0, 0.0), Vec4::new(0.0, 1.0, 0.0, 1.0));
    canvas.view.sorts_effects = true;
    assert_eq!(canvas.draw(&mut rig).at(0.0, 0.0), Vec4::new(1.0, 0.0, 0.0, 1.0));

    let foreign =
        rig.particles.new_effect(&square([1.0; 4]), &Assets::default()).unwrap().compile().unwrap();
    let mut other = Particles::new(&rig.gpu.device, canvas::target()).unwrap();
    assert_refused(other.add_compiled_effect(foreign), &["another `Particles`"]);
}

#[test]
fn a_hidden_emitter_is_simulated_and_not_drawn() {
    let mut rig = Rig::with(&square([1.0; 4]), &Assets::default(), canvas::target());
    rig.particles.add_emitter(rig.effect, at(3.0, 0.0, 0.0)).unwrap();
    for (visible, age) in [(false, 1.0), (true, 2.0)] {
        rig.emitter().set_visible(visible);
        let picture = Canvas::new().draw(rig.run(1, 1.0));
        assert_eq!([0.0, 3.0].map(|x| picture.at(x, 0.0).w), [visible.into(), 1.0]);
        assert_eq!(rig.only("a").age, age);
    }
}

#[test]
fn each_falloff_of_fog_hides_what_its_formula_says() {
    let mut rig = Rig::with(&square([1.0, 1.0, 0.0, 1.0]), &Assets::default(), canvas::target());
    let (extinction, inscattering) = (Vec3::new(0.1, 0.2, 0.0), Vec3::Z * 0.05);
    let hidden = |share: f32| Vec3::new(1.0 - share, 1.0 - share, share);
    let cases = [
        (FogFalloff::Exponential, 0.5, hidden(0.5 * (1.0 - (-0.5f32).exp()))),
        (FogFalloff::ExponentialSquared, 1.0, hidden(1.0 - (-0.25f32).exp())),
        (FogFalloff::Linear { start: 4.0, end: 24.0 }, 1.0, hidden(0.3)),
        (
            FogFalloff::Atmospheric { extinction, inscattering },
            1.0,
            Vec3::new((-1f32).exp(), (-2f32).exp(), 1.0 - (-0.5f32).exp()),
        ),
    ];
    let mut canvas = Canvas::new();
    (canvas.view.fog_color, canvas.view.fog_density) = (Vec3::Z, 0.05);
    for (falloff, opacity, expected) in cases {
        (canvas.view.fog_falloff, canvas.view.fog_opacity) = (falloff, opacity);
        assert_close(canvas.draw(rig.run(1, 0.0)).at(0.0, 0.0).truncate(), expected, 0.003);
    }
    let mut view = View::new(Mat4::IDENTITY, Mat4::IDENTITY, UVec2::ONE);
    view.fog_falloff = FogFalloff::Linear { start: 2.0, end: 1.0 };
    assert_refused(rig.particles.expect_view(&view), &["view.fog_falloff.end"]);
}
