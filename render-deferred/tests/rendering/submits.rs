//! A frame is right however the host groups frames into submits.

use render_deferred::glam::{Mat4, Vec3};
use render_deferred::*;

use crate::stage::*;

fn stage() -> Stage {
    let mut stage = Stage::new(24, 24, plain(|s| (s.shadow_cascades, s.taa) = (1, true)));
    stage.scene.environment = Environment::default();
    stage.floor(9.0, |_| {});
    stage.add(&MeshData::uv_sphere(0.8, 8, 4), Mat4::from_translation(Vec3::Y), |_| {});
    stage
}

/// Changes all that a frame uploads, and replaces the ball with one that could take its memory.
fn move_on(stage: &mut Stage, step: f32) {
    stage.scene.camera = Camera::looking_at(Vec3::new(step, 5.0, 1.0), Vec3::ZERO, Vec3::Y);
    stage.scene.environment.set_time_of_day(&TimeOfDay::new(9.0 + step, 36.0));
    stage.scene.lights = vec![Light::point(Vec3::new(step, 0.5, 1.0), Vec3::splat(3.0), 4.0)];
    stage.scene.draws.pop();
    let place = Mat4::from_translation(Vec3::new(-0.5 * step, 1.0, 0.0));
    stage.add(&MeshData::uv_sphere(0.3 + 0.2 * step, 8, 4), place, |_| {});
}

#[test]
fn frames_in_one_submit_are_those_of_a_submit_each() {
    let steps = [0.0, 1.0, 2.0, 3.0];
    let mut apart = stage();
    let expected = steps.map(|step| {
        move_on(&mut apart, step);
        apart.draw(1).shown()
    });
    assert!(expected[0].mean_difference(&expected[3]) > 5.0);

    let mut stage = stage();
    let gpu = stage.gpu;
    let outputs = gpu.run(|encoder| {
        steps.map(|step| {
            move_on(&mut stage, step);
            let like = &stage.output;
            let size = glam::UVec2::new(like.width(), like.height());
            let output = gpu.device.create_texture(&texture(size, like.format(), like.usage()));
            stage.renderer.render(encoder, &stage.scene, &output).unwrap();
            output
        })
    });
    for (output, expected) in outputs.iter().zip(&expected) {
        assert_eq!(
            Picture::from_bytes(24, &gpu.read_texture(output)).max_difference(expected),
            0.0
        );
    }
}

#[test]
fn a_whole_frame_that_is_dropped_does_no_harm() {
    let (mut stage, mut control) = (stage(), stage());
    let mut dropped = stage.gpu.device.create_command_encoder(&Default::default());
    stage.renderer.render(&mut dropped, &stage.scene, &stage.output).unwrap();
    drop(dropped.finish());
    assert_eq!(stage.draw(1).hdr().max_difference(&control.draw(1).hdr()), 0.0);
}
