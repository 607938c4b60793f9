//! Bad input is refused by name.

use decals::glam::{DAffine3, DVec3, Mat4, Quat, UVec2, Vec3, Vec4};
use decals::*;
use harness::Gpu;
use wgpu::TextureFormat;

use crate::scene::*;
use crate::stage::*;

#[track_caller]
fn assert_names<T: std::fmt::Debug>(result: Result<T, Error>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn every_number_in_a_decal_is_checked() {
    type Spoil = fn(&mut Decal, f32);
    fn lens(fov_y: f32, aspect: f32, near: f32, far: f32) -> Volume {
        Volume::Perspective { fov_y, aspect, near, far }
    }
    let cases: [(&str, Spoil); 24] = [
        ("position", |d, v| d.projector.position.y = v),
        ("rotation", |d, v| d.projector.rotation = Quat::from_xyzw(v, 0.0, 0.0, 0.0)),
        ("size", |d, v| d.projector.volume = Volume::Box { size: Vec3::ONE.with_z(v) }),
        ("fov_y", |d, v| d.projector.volume = lens(v, 1.0, 1.0, 2.0)),
        ("aspect", |d, v| d.projector.volume = lens(1.0, v, 1.0, 2.0)),
        ("near", |d, v| d.projector.volume = lens(1.0, 1.0, v, 2.0)),
        ("far", |d, v| d.projector.volume = lens(1.0, 1.0, 1.0, v)),
        ("tint", |d, v| d.tint.y = v),
        ("alpha", |d, v| d.tint.w = v),
        ("lifetime", |d, v| d.lifetime = Some(v)),
        ("in_seconds", |d, v| d.fade.in_seconds = v),
        ("out_seconds", |d, v| d.fade.out_seconds = v),
        ("fade.angle", |d, v| d.fade.angle = Some([0.0, v])),
        ("fade.depth", |d, v| d.fade.depth = v),
        ("fade.distance", |d, v| d.fade.distance = Some([v, 9.0])),
        ("growth", |d, v| d.growth = Some(Growth::new(v, 1.0))),
        ("growth", |d, v| d.growth = Some(Growth::new(0.5, v))),
        ("playback", |d, v| d.playback = Playback::Loop(v)),
        ("color_weight", |d, v| d.shading = lit(|l| l.color_weight = v)),
        ("normal_weight", |d, v| d.shading = lit(|l| l.normal_weight = v)),
        ("roughness_weight", |d, v| d.shading = lit(|l| l.roughness_weight = v)),
        ("roughness", |d, v| d.shading = lit(|l| l.roughness = v)),
        ("emission", |d, v| d.shading = lit(|l| l.emission.z = v)),
        ("normal_strength", |d, v| d.shading = lit(|l| l.normal_strength = v)),
    ];
    let mut decals = pool();
    for (name, spoil) in cases {
        for value in [f32::NAN, f32::INFINITY, f32::MIN] {
            let mut decal = square(RED);
            spoil(&mut decal, value);
            assert_names(decals.insert(decal), name);
        }
    }
    let aimless = Projector::looking(Vec3::ZERO, Vec3::ZERO, Vec3::Y, lens(1.0, 1.0, 1.0, 2.0));
    assert_names(decals.insert(Decal::new(aimless)), "direction");
    let mut unlit = square(RED);
    unlit.shading = Shading::Unlit(Blend::Alpha);
    assert_names(decals.insert(unlit), "unlit_format");
    assert_names(decals.advance(f32::NAN), "seconds");
    assert_names(decals.rebase(DAffine3::from_scale(DVec3::splat(2.0))), "new_from_old");
    assert_eq!(decals.stats(), Stats::default());

    assert_names(decals.add_texture(&Images::new(UVec2::new(0, 4), vec![])), "size");
    assert_names(decals.add_texture(&Images::new(UVec2::new(2, 2), vec![[0; 4]; 5])), "colour map");
    let strip = Images::new(UVec2::new(1, 20_000), vec![[0; 4]; 20_000]);
    assert_names(decals.add_texture(&strip), "16384");
    let mut images = image(2, |_, _| [0; 4]);
    images.normal = Some(vec![[0; 3]]);
    assert_names(decals.add_texture(&images), "normal map");
    let mut ripple = Ripple::default();
    ripple.rings = f32::NAN;
    assert_names(ripple.images(), "rings");
}

#[test]
fn hosts_and_settings_beyond_the_device() {
    let new = |change: fn(&mut Host, &mut Settings)| {
        let (mut host, mut settings) = (host(), settings());
        change(&mut host, &mut settings);
        Decals::new(&Gpu::shared().device, &Gpu::shared().queue, host, settings)
    };
    assert_names(new(|_, s| s.capacity = 0), "capacity");
    assert_names(new(|_, s| s.capacity = u32::MAX), "capacity");
    assert_names(new(|_, s| s.texture_size = 100), "power of two");
    assert_names(new(|_, s| s.texture_layers = 257), "texture_layers");
    assert_names(new(|_, s| (s.texture_size, s.texture_layers) = (8192, 256)), "at most 8 GiB");
    assert_names(new(|_, s| s.anisotropy = 0), "anisotropy");
    assert_names(new(|h, _| h.sample_count = 3), "sample_count");
    assert_names(new(|h, _| h.receivers = Receivers::Flag { channel: 4 }), "channel");
    assert_names(new(|h, _| h.unlit_format = Some(TextureFormat::Rgba32Uint)), "unlit_format");
}

#[test]
fn views_and_textures_that_do_not_fit_the_host() {
    let mut host = host();
    host.unlit_format = Some(TextureFormat::Rgba16Float);
    let (stage, mut decals) = (Stage::floor(), pool_for(&host, settings()));
    decals.insert(square(RED)).unwrap();
    Gpu::shared().run(|encoder| {
        let (view, surface) = (stage.view, stage.surface());
        let mut lit =
            |view: View, surface: Surface| decals.render_lit(encoder, &view, &surface).map(drop);
        let View { view_from_world: pose, clip_from_view: lens, .. } = view;
        assert_names(lit(View::new(Mat4::NAN, lens, SIZE), surface), "view_from_world");
        assert_names(lit(View::new(pose, Mat4::ZERO, SIZE), surface), "clip_from_view");
        assert_names(lit(View::new(pose, lens, UVec2::new(0, 9)), surface), "size");
        assert_names(lit(View::new(pose, lens, UVec2::new(101, 9)), surface), "depth texture");
        assert_names(lit(view, Surface::new(&stage.depth)), "normal texture");
        assert_names(lit(view, surface.with_normals(&stage.depth)), "3 channels");
        assert_names(lit(view, surface.with_receivers(&stage.normal)), "unsigned integers");
        let multisampled = target(SIZE, TextureFormat::Rgba8Unorm, 4, Vec4::ZERO);
        assert_names(lit(view, surface.with_normals(&multisampled)), "sample count 1");

        let other = target(SIZE, TextureFormat::Rgba8Unorm, 1, Vec4::ZERO);
        assert_names(decals.render_unlit(encoder, &view, &surface, &other), "Rgba16Float");
        assert_names(
            decals.render_unlit(encoder, &view, &surface, &stage.normal),
            "RENDER_ATTACHMENT",
        );
    });
    stage.assert_covers(&stage.shoot(&mut decals).color, in_square);
}

#[test]
fn a_handle_from_another_pool() {
    let [(_, decal, texture), (mut other, ..)] = [(); 2].map(|()| {
        let mut decals = pool();
        let texture = decals.add_texture(&image(1, |_, _| [255; 4])).unwrap();
        let decal = decals.insert(square(RED)).unwrap();
        (decals, decal, texture)
    });
    assert!(other.get(decal).is_none());
    assert_names(other.remove(decal), "another pool");
    assert_names(other.remove_texture(texture), "another pool");
    let mut textured = square(RED);
    textured.texture = Some(texture);
    assert_names(other.insert(textured), "another pool");
    assert_eq!(other.stats().alive, 1);
}

#[test]
fn a_texture_that_is_not_flat() {
    let descriptor = wgpu::TextureDescriptor {
        dimension: wgpu::TextureDimension::D3,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        ..describe(SIZE, TextureFormat::Rgba8Unorm, 1)
    };
    let solid = Gpu::shared().device.create_texture(&descriptor).create_view(&Default::default());
    let (stage, mut decals) = (Stage::floor(), pool());
    let surface = stage.surface().with_normals(&solid);
    let result = Gpu::shared().run(|e| decals.render_lit(e, &stage.view, &surface).map(drop));
    assert_names(result, "2D");
}

#[test]
fn a_device_below_the_default_limits() {
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()));
    let required_limits = wgpu::Limits::downlevel_defaults();
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.unwrap().request_device(&descriptor)).unwrap();
    assert_names(Decals::new(&device, &queue, host(), settings()), "max_storage_buffers");
}
