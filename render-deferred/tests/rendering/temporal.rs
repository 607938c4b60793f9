//! TAA, motion vectors, rebasing and exposure.

use render_deferred::glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Vec3, Vec4};
use render_deferred::*;

use crate::stage::*;

fn tilted_card(stage: &mut Stage) {
    stage.scene.environment.glow = Vec3::splat(0.1);
    stage.floor(2.5, |m| m.base_color = Vec4::W).transform = Mat4::from_rotation_y(0.2);
}

#[test]
fn eight_frames_approach_a_supersampled_picture() {
    let mut large = Stage::new(384, 384, plain(|_| {}));
    tilted_card(&mut large);
    let truth = large.draw(1).hdr().shrunk(8);
    let mut stage = Stage::new(48, 48, plain(|_| {}));
    tilted_card(&mut stage);
    let aliased = stage.draw(1).hdr().mean_difference(&truth);
    stage.change_settings(|s| s.taa = true);
    let early = stage.draw(8).hdr().mean_difference(&truth);
    assert!(early < 0.45 * aliased, "{early} against {aliased}");
    let settled = stage.draw(24).hdr();
    assert!(settled.mean_difference(&truth) < 0.35 * aliased);
    assert!(stage.draw(1).hdr().max_difference(&settled) < 0.01, "an edge flickers");
}

#[test]
fn glints_on_wet_ground_hold_still() {
    let mut stage = Stage::new(96, 96, plain(|s| (s.taa, s.shading) = (true, Quality::Medium)));
    stage.floor(100.0, |m| (m.base_color, m.detail, m.wetness) = (Vec4::splat(0.2), 1.0, 1.0));
    stage.scene.environment = sun_only(Vec3::new(0.0, 0.15, -1.0), 6.0);
    stage.scene.environment.wetness = 1.0;
    stage.scene.camera = Camera::looking_at(Vec3::new(0.0, 3.5, 9.0), Vec3::ZERO, Vec3::Y);
    // The pixels are as small as those of a 1080p picture.
    stage.scene.camera.fov_y = 0.075;
    let mut last = stage.draw(48).shown();
    let mut steps = Vec::new();
    for _ in 0..16 {
        let next = stage.draw(1).shown();
        steps.extend(next.pixels.iter().zip(&last.pixels).map(|(a, b)| (a.y - b.y).abs()));
        last = next;
    }
    steps.sort_by(f32::total_cmp);
    let step = steps[steps.len() * 999 / 1000];
    let share = |is: fn(&&Vec3) -> bool| last.pixels.iter().filter(is).count() * 100 / (96 * 96);
    assert!(share(|p| p.y > 230.0) >= 2 && share(|p| p.y < 120.0) >= 2, "there are no glints");
    assert!(step <= 10.0, "one pixel in a thousand changes by {step} codes a frame");
}

/// A red square moved only by its joint, over a busy grey floor.
fn runner(stage: &mut Stage) {
    let speckle = |at: u32| [(at.wrapping_mul(2_654_435_761).rotate_left(at % 13) >> 24) as u8; 4];
    let map = stage.map(64, ColorSpace::Srgb, &(0..64 * 64).map(speckle).collect::<Vec<_>>());
    stage.floor(5.0, |m| m.base_color_map = Some(map));
    let mut mesh = MeshData::plane(1.0);
    (mesh.joints, mesh.weights) = (vec![[0; 4]; 4], vec![[1.0, 0.0, 0.0, 0.0]; 4]);
    let draw = stage.add(&mesh, Mat4::from_translation(Vec3::Y * 0.01), |m| {
        m.base_color = Vec4::new(0.2, 0.2, 0.2, 1.0)
    });
    (draw.joints, draw.motion_id) = (vec![Mat4::IDENTITY], Some(7));
}

#[test]
fn motion_vectors_include_skinning_transforms_and_the_camera() {
    let mut stage =
        Stage::new(64, 64, plain(|s| (s.taa, s.debug_view) = (true, Some(DebugView::Motion))));
    runner(&mut stage);
    // The view shows a half plus eight times the motion in uv.
    let metres = |color: Vec3| (color - 0.5) / 8.0 * 10.0 * 25f32.to_radians().tan();
    assert_near(metres(stage.draw(2).hdr().center()), Vec3::ZERO, 0.002);
    stage.scene.draws[1].joints[0] = Mat4::from_translation(Vec3::X * 0.1);
    stage.scene.draws[1].transform.w_axis.z = 0.15;
    stage.scene.camera.position.x -= 0.05;
    let picture = stage.draw(1).hdr();
    assert_near(metres(picture.center()), Vec3::new(0.15, 0.15, 0.0), 0.003);
    assert_near(metres(picture.at([5, 5])), Vec3::X * 0.05, 0.003);
}

#[test]
fn a_running_skinned_mesh_leaves_no_ghost() {
    let mut stage = Stage::new(64, 64, plain(|s| s.taa = true));
    runner(&mut stage);
    stage.scene.draws[1].material =
        stage.material(|m| m.base_color = Vec4::new(0.0, 0.0, 0.0, 1.0));
    let running = stage.scene.draws.pop().unwrap();
    let clear = stage.draw(16).hdr();
    stage.scene.draws.push(running);
    for step in 0..16 {
        stage.scene.draws[1].joints[0] =
            Mat4::from_translation(Vec3::X * (step as f32 * 0.2 - 1.5));
        stage.draw(1);
    }
    // A ghost of the black square would darken its trail.
    let trail = |picture: &Picture| -> f32 {
        let (from, to) =
            (stage.pixel_of(Vec3::new(-0.5, 0.0, -0.4)), stage.pixel_of(Vec3::new(0.85, 0.0, 0.4)));
        picture
            .each()
            .filter(|(at, _)| at.cmpge(from).all() && at.cmple(to).all())
            .map(|(_, c)| c.y)
            .sum()
    };
    let ratio = trail(&stage.hdr()) / trail(&clear);
    assert!((ratio - 1.0).abs() < 0.06, "{ratio}");
}

#[test]
fn what_the_host_draws_after_resolve_is_shown_but_never_smears() {
    let mut stage = Stage::new(16, 16, plain(|s| s.taa = true));
    tilted_card(&mut stage);
    stage.scene.look.exposure = Exposure::Auto { compensation: 0.0 };
    let expected = stage.draw(3).shown();
    stage.renderer.reset_history();
    stage.draw(1);
    let Stage { gpu, renderer, scene, output } = &mut stage;
    gpu.run(|encoder| {
        renderer.geometry(encoder, scene).unwrap();
        renderer.lighting(encoder, None).unwrap();
        renderer.resolve(encoder).unwrap();
        let ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::RED), ..Default::default() };
        let view = &renderer.targets().resolved;
        let target =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        renderer.present(encoder, output).unwrap();
    });
    let rained = stage.shown().mean();
    assert!(rained.x > 2.0 * rained.y);
    assert_eq!(stage.draw(1).shown(), expected);
}

#[test]
fn a_rebase_keeps_the_history_and_the_detail_layer() {
    let mut stage = Stage::new(48, 48, plain(|s| s.taa = true));
    runner(&mut stage);
    stage.scene.draws[0].material =
        stage.material(|m| (m.base_color, m.detail) = (Vec4::splat(0.4), 1.0));
    let expected = stage.draw(13).hdr();
    stage.renderer.reset_history();
    let fresh = stage.draw(1).hdr().mean_difference(&expected);
    stage.draw(11);

    let turn = DQuat::from_rotation_y(0.3) * DQuat::from_rotation_x(0.01);
    let shift = DAffine3::from_rotation_translation(turn, DVec3::new(-1900.0, 3.0, 700.0));
    stage.renderer.rebase(shift).unwrap();
    let Scene { camera, draws, environment, .. } = &mut stage.scene;
    camera.position = DMat4::from(shift).as_mat4().transform_point3(camera.position);
    (camera.rotation, environment.up) =
        (turn.as_quat() * camera.rotation, turn.as_quat() * Vec3::Y);
    draws
        .iter_mut()
        .for_each(|draw| draw.transform = DMat4::from(shift).as_mat4() * draw.transform);
    let rebased = stage.draw(1).hdr().mean_difference(&expected);
    assert!(rebased < 0.05 * fresh, "{rebased} against {fresh} for a reset");
}

#[test]
fn exposure_snaps_then_eases_and_night_stays_darker() {
    let mut stage = Stage::new(16, 16, plain(|_| {}));
    stage.scene.look.exposure = Exposure::Auto { compensation: 0.0 };
    let show = |stage: &mut Stage, radiance: f32, frames| {
        stage.scene.environment.glow = Vec3::splat(radiance);
        stage.draw(frames).shown().mean().y
    };
    let day = show(&mut stage, 1.0, 1);
    assert!((110.0..140.0).contains(&day), "{day}");
    assert!(show(&mut stage, 8.0, 1) > day + 60.0);
    stage.scene.delta_time = 1.0;
    assert!((show(&mut stage, 8.0, 5) - day).abs() < 3.0);
    stage.scene.delta_time = 0.01;
    stage.renderer.reset_history();
    let night = show(&mut stage, 0.005, 1);
    assert!(night > 0.4 * day && night < 0.8 * day, "{night}");

    // The host's estimate is the same law, applied to a guess at the scene's brightness.
    let estimate = stage.renderer.frame_info().exposure;
    stage.renderer.reset_history();
    let metered = show(&mut stage, 0.0025, 1);
    stage.scene.look.exposure = Exposure::Manual(estimate);
    assert!((show(&mut stage, 0.0025, 1) - metered).abs() < 3.0);
}
