//! The upload queue, and warming up.

use render_deferred::glam::Vec3;
use render_deferred::{
    AssetData, ColorSpace, Light, MeshData, Quality, Settings, TextureData, UploadQueue,
};

use crate::stage::*;

/// 16 kB.
fn texture() -> AssetData {
    AssetData::Texture(TextureData::new(64, 64, ColorSpace::Srgb, vec![255; 64 * 64 * 4]))
}

#[test]
fn pushed_assets_arrive_within_each_frame_s_budget_and_leave_when_removed() {
    let mut stage = Stage::new(8, 8, plain(|s| s.upload_budget = 40_000));
    let assets = stage.renderer.assets().clone();
    let (queue, at_first) = (UploadQueue::new(&assets), assets.resident_bytes());
    let textures = || (assets.resident_bytes() - at_first) / (64 * 64 * 4);
    (0..8).for_each(|key| queue.push(key, texture()));
    queue.remove(&0);
    queue.flush();
    queue.flush();
    assert_eq!(textures(), 3);
    queue.texture(&7).unwrap();
    assert_eq!(textures(), 4, "what is asked for does not wait");
    stage.draw(1);
    queue.flush();
    assert_eq!(textures(), 7);
    (1..8).for_each(|key| queue.remove(&key));
    assert_eq!(textures(), 0);
    assert!(queue.texture(&7).unwrap_err().to_string().contains("no texture"));
}

#[test]
fn a_worker_does_not_wait_for_frames_that_never_come_and_bad_data_is_reported_on_use() {
    let stage = Stage::new(8, 8, plain(|s| s.upload_budget = 1));
    let assets = stage.renderer.assets();
    let (queue, at_first) = (UploadQueue::new(assets), assets.resident_bytes());
    (0..4).for_each(|key| queue.upload(key, texture()));
    assert_eq!(assets.resident_bytes() - at_first, 4 * 64 * 64 * 4);
    queue.upload(9, AssetData::Mesh(MeshData::new(vec![[0.0; 3]], vec![0, 0, 5])));
    assert!(queue.mesh(&9).unwrap_err().to_string().contains("indices"));
    assert!(queue.contains(&0) && queue.mesh(&0).is_err());
}

#[test]
fn after_a_warm_up_frames_of_that_scene_compile_nothing() {
    let mut stage = Stage::new(32, 20, Settings::preset(Quality::Low));
    stage.floor(50.0, |material| material.detail = 1.0);
    stage.scene.lights.push(Light::point(Vec3::Y, Vec3::ONE, 10.0));
    let format = stage.output.format();
    stage.gpu.run(|encoder| stage.renderer.warm_up(encoder, &stage.scene, format)).unwrap();
    let compiled = stage.renderer.pipeline_count();
    assert_eq!(stage.renderer.targets().size.to_array(), [32, 20]);
    assert!(stage.draw(3).shown().mean().length() > 0.1);
    assert!(compiled > 5);
    assert_eq!(stage.renderer.pipeline_count(), compiled);
}
