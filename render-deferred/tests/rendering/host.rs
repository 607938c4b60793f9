//! What a host relies on: outputs, sizes, culling, memory and timers.

use harness::Gpu;
use render_deferred::glam::{Mat4, UVec2, Vec3, Vec4};
use render_deferred::*;
use wgpu::{TextureFormat, TextureUsages};

use crate::stage::*;

#[test]
fn every_kind_of_output_shows_the_same_picture() {
    let mut stage = Stage::new(37, 21, plain(|_| {}));
    stage.floor(3.0, |m| m.base_color = Vec4::new(0.8, 0.3, 0.02, 1.0));
    let expected = stage.draw(1).shown();
    let mut show = |format, usage, scale: u32| {
        let usage = usage | TextureUsages::RENDER_ATTACHMENT;
        stage.output =
            stage.gpu.device.create_texture(&texture(UVec2::new(37, 21) * scale, format, usage));
        stage.draw(1);
        if format == TextureFormat::Rgba16Float {
            let mut linear = stage.read(&stage.output.create_view(&Default::default()));
            linear.pixels.iter_mut().for_each(|p| *p = (p.powf(1.0 / 2.4) * 1.055 - 0.055) * 255.0);
            return linear;
        }
        let mut picture = stage.shown().shrunk(scale);
        if format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm {
            picture.pixels.iter_mut().for_each(|p| *p = Vec3::new(p.z, p.y, p.x));
        }
        picture
    };
    let (copied, drawn) = (TextureUsages::COPY_DST, TextureUsages::empty());
    for format in
        [TextureFormat::Rgba8Unorm, TextureFormat::Bgra8UnormSrgb, TextureFormat::Rgba16Float]
    {
        for usage in [copied, drawn] {
            assert!(
                show(format, usage, 1).max_difference(&expected) <= 2.0,
                "{format:?} {usage:?}"
            );
        }
    }
    assert!(show(TextureFormat::Rgba8Unorm, copied, 2).mean_difference(&expected) < 5.0);
}

#[test]
fn dithering_keeps_a_gradient_finer_than_one_code() {
    let mut stage = Stage::new(64, 64, plain(|_| {}));
    stage.scene.look.vignette = 0.0;
    let means = [0.0200, 0.0201, 0.0202, 0.0203].map(|radiance| {
        stage.scene.environment.glow = Vec3::splat(radiance);
        stage.draw(1).shown().mean().y
    });
    assert!(means.windows(2).all(|pair| (0.04..0.3).contains(&(pair[1] - pair[0]))), "{means:?}");
}

#[test]
fn bloom_spreads_light_without_adding_any() {
    let mut stage = Stage::new(64, 64, plain(|s| s.bloom = true));
    stage.scene.environment.glow = Vec3::splat(0.2);
    stage.scene.look.bloom = 0.0;
    let even = stage.draw(1).shown();
    stage.scene.look.bloom = 1.0;
    assert!(stage.draw(1).shown().max_difference(&even) <= 1.0);
    stage.scene.look.bloom = 0.1;
    stage.floor(0.3, |m| m.emissive = Vec3::splat(500.0));
    let picture = stage.draw(1).shown();
    let gain = |x| picture.at([x, 32]).y - even.at([x, 32]).y;
    assert!(gain(38) > gain(46) && gain(46) > gain(60) && gain(46) > 3.0);
}

#[test]
fn any_size_works_including_none() {
    let all = plain(|s| (s.taa, s.bloom, s.occlusion_slices) = (true, true, 1));
    let mut stage = Stage::new(8, 8, all);
    stage.floor(1e4, |m| m.base_color = Vec4::new(1.0, 0.0, 0.0, 1.0));
    for [width, height] in [[1, 1], [0, 0], [67, 3], [0, 9], [2, 131], [8, 8]] {
        stage.renderer.resize(width, height).unwrap();
        stage.draw(2);
        let is_empty = width * height == 0;
        assert_eq!(stage.renderer.stats().draws, u32::from(!is_empty));
        assert_eq!(stage.renderer.targets().size, UVec2::new(width, height).max(UVec2::ONE));
        assert!(is_empty || stage.hdr().pixels.iter().all(|p| p.x > 0.9 && p.y < 0.5));
    }
}

#[test]
fn depth_and_matrices_agree_from_a_hand_to_a_hundred_kilometres() {
    let mut stage = Stage::new(32, 32, plain(|s| s.taa = true));
    stage.floor(1e6, |_| {});
    for metres in [0.2, 150.0, 120e3] {
        stage.scene.camera =
            Camera::looking_at(Vec3::new(0.0, metres, metres), Vec3::ZERO, Vec3::Y);
        stage.scene.draws[0].transform = Mat4::from_scale(Vec3::splat(metres * 1e-5));
        let info = stage.draw(1).renderer.frame_info();
        assert_ne!(info.jitter, glam::Vec2::ZERO);
        for (pixel, depth) in stage.depth().each() {
            let ndc = (pixel.as_vec2() + 0.5) / glam::vec2(16.0, -16.0) + glam::vec2(-1.0, 1.0);
            let in_view = info.jittered_projection.inverse().project_point3(ndc.extend(depth.x));
            assert!(info.view.inverse().transform_point3(in_view).y.abs() < 1e-3 * metres);
        }
    }
}

#[test]
fn unseen_draws_are_culled_and_copies_share_a_call() {
    let mut stage = Stage::new(32, 32, plain(|_| {}));
    let tile = stage.floor(0.01, |_| {}).clone();
    let place = |index: u32| Vec3::new((index % 2) as f32 * 100.0, 0.0, index as f32 * 1e-3);
    let copy = |index| Draw::new(&tile.mesh, &tile.material, Mat4::from_translation(place(index)));
    stage.scene.draws = (0..2000).map(copy).collect();
    let stats = stage.draw(1).renderer.stats();
    assert_eq!(
        (stats.draws, stats.culled, stats.draw_calls, stats.triangles),
        (1000, 1000, 1, 2000)
    );
}

#[test]
fn only_the_parts_of_a_large_mesh_that_are_in_view_are_drawn() {
    let mut stage = Stage::new(32, 32, plain(|_| {}));
    let globe = MeshData::uv_sphere(100.0, 128, 256);
    stage.add(
        &globe,
        Mat4::from_translation(Vec3::Y * -100.0) * Mat4::from_rotation_z(1.0),
        |_| {},
    );
    let depth = stage.draw(1).depth();
    assert!(depth.pixels.iter().all(|depth| (0.019..0.0201).contains(&depth.x)));
    assert!(stage.renderer.stats().triangles < globe.indices.len() as u64 / 3 * 3 / 4);
    stage.scene.camera = looking_down(500.0);
    assert_eq!(stage.draw(1).renderer.stats().triangles, globe.indices.len() as u64 / 3);
}

#[test]
fn assets_are_freed_with_their_last_handle_and_spend_the_budget() {
    let mut stage = Stage::new(8, 8, plain(|s| s.upload_budget = 20_000));
    let assets = stage.renderer.assets().clone();
    let upload =
        || assets.texture(&TextureData::new(64, 64, ColorSpace::Srgb, vec![9; 16_384])).unwrap();
    let texture = std::thread::scope(|scope| scope.spawn(upload).join().unwrap());
    assert_eq!((assets.resident_bytes(), assets.budget_left()), (16_384, 3616));
    drop(upload());
    assert_eq!((assets.resident_bytes(), assets.budget_left()), (16_384, 0));
    stage.floor(9.0, |m| m.base_color_map = Some(TextureMap::new(texture))).motion_id = Some(1);
    stage.draw(1);
    assert!(assets.resident_bytes() > 16_384 && assets.budget_left() == 20_000);
    stage.scene.draws.clear();
    assert_eq!(assets.resident_bytes(), 0);
}

#[test]
fn meshes_that_come_and_go_never_disturb_one_another() {
    let mut stage = Stage::new(32, 32, plain(|_| {}));
    let assets = stage.renderer.assets().clone();
    let ball = |radius, rings| assets.mesh(&MeshData::uv_sphere(radius, 2 * rings, rings)).unwrap();
    stage.add(&MeshData::uv_sphere(0.8, 16, 8), Mat4::IDENTITY, |_| {});
    let expected = stage.draw(1).depth();
    let mut others = Vec::new();
    for round in 0..12 {
        others.extend([3, 40, 9, 90].map(|rings| ball(2.0, rings + round)));
        stage.scene.draws[0].mesh = ball(0.8, 8);
        others.swap_remove(round as usize);
        others.swap_remove(2 * round as usize);
        assert_eq!(stage.draw(1).depth(), expected, "round {round}");
    }

    // A mesh that is dropped between a frame's recording and its submit keeps its place.
    others.truncate(1);
    stage.scene.draws[0].mesh = ball(0.8, 8);
    stage.gpu.run(|encoder| {
        stage.renderer.render(encoder, &stage.scene, &stage.output).unwrap();
        stage.scene.draws.clear();
        others.extend((0..64).map(|_| ball(2.0, 8)));
    });
    assert_eq!(stage.depth(), expected);
}

#[test]
fn pipelines_are_compiled_only_when_first_needed() {
    let mut stage = Stage::new(8, 8, plain(|_| {}));
    assert_eq!(stage.renderer.pipeline_count(), 0);
    stage.floor(9.0, |_| {});
    let few = stage.draw(1).renderer.pipeline_count();
    assert_eq!(stage.draw(3).renderer.pipeline_count(), few);
    stage.change_settings(|s| s.bloom = true);
    assert!(stage.draw(1).renderer.pipeline_count() > few);
}

#[test]
fn a_frame_that_is_never_submitted_does_no_harm() {
    let settings = || plain(|s| (s.shadow_cascades, s.taa) = (1, true));
    let [mut stage, mut control] = [(); 2].map(|()| Stage::new(16, 16, settings()));
    for stage in [&mut stage, &mut control] {
        stage.scene.environment = Environment::default();
        stage.floor(9.0, |_| {});
        stage.add(&MeshData::uv_sphere(0.8, 8, 4), Mat4::from_translation(Vec3::Y), |_| {});
    }
    let mut dropped = stage.gpu.device.create_command_encoder(&Default::default());
    stage.renderer.geometry(&mut dropped, &stage.scene).unwrap();
    stage.renderer.lighting(&mut dropped, None).unwrap();
    drop(dropped);
    assert_eq!(stage.draw(1).hdr(), control.draw(1).hdr());
}

#[test]
fn each_pass_is_timed_where_the_device_can() {
    let gpu = Box::leak(Box::new(Gpu::with_everything()));
    let mut stage = Stage::on(gpu, 64, 64, plain(|s| s.taa = true));
    stage.floor(9.0, |_| {});
    assert!(stage.draw(1).renderer.timings().is_empty());
    let timings = stage.draw(12).renderer.timings().to_vec();
    if gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
        let names: Vec<_> = timings.iter().map(|pass| pass.name).collect();
        assert_eq!(names, ["g-buffer", "surfaces", "lighting", "sky", "taa", "tone map"]);
        assert!(timings.iter().map(|pass| pass.milliseconds).sum::<f32>() > 0.0);
    } else {
        assert!(timings.is_empty());
    }
}
