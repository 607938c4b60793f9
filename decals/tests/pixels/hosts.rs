//! Renderers that store their G-buffers in other ways.

use decals::glam::camera::rh::proj::directx;
use decals::glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use decals::*;
use harness::Gpu;
use wgpu::TextureFormat;

use crate::scene::*;
use crate::stage::*;

fn floats(values: impl Iterator<Item = Vec4>) -> wgpu::TextureView {
    texture(SIZE, TextureFormat::Rgba32Float, bytemuck::cast_slice(&values.collect::<Vec<_>>()))
}

#[test]
fn standard_depth_with_perspective_orthographic_and_jittered_cameras() {
    let mut decals = pool_for(&Host::new(DepthDirection::Standard), settings());
    let perspective = directx::perspective(1.0, ASPECT, 0.5, 6.0);
    let jittered = Mat4::from_translation(Vec3::new(0.007, -0.01, 0.0)) * perspective;
    for projection in
        [perspective, jittered, directx::orthographic(-3.0, 3.0, -3.0, 3.0, -2.0, 6.0)]
    {
        let mut view = oblique();
        view.clip_from_view = projection;
        let stage = Stage::new(view, &[FLOOR]);
        assert!(stage.hits.iter().any(Option::is_none));
        let depth =
            floats(stage.hits.iter().map(|hit| Vec4::splat(hit.map_or(1.0, |hit| hit.depth))));
        decals.clear();
        decals.insert(square(RED)).unwrap();
        let shot = stage.shoot_on(&mut decals, &Surface::new(&depth));
        stage.assert_covers(&shot.color, in_square);
        assert_near(shot.normal[stage.at(0.0, 0.0)], [0.0, 1.0, 0.0, 1.0], 0.002);

        let mut everywhere = Decal::new(Projector::downward(Vec3::ZERO, Vec3::splat(99.0)));
        everywhere.fade.angle = None;
        decals.insert(everywhere).unwrap();
        stage.assert_covers(&stage.shoot_on(&mut decals, &Surface::new(&depth)).color, |_| 1.0);
    }
}

fn octahedral(normal: Vec3) -> Vec3 {
    let flat = normal.truncate() / normal.abs().element_sum();
    let folded = (1.0 - Vec2::new(flat.y, flat.x).abs()) * flat.signum();
    if normal.z < 0.0 { folded } else { flat }.extend(0.0)
}

#[test]
fn every_normal_encoding_and_a_flag_for_receivers() {
    let view = camera(Vec3::new(3.0, 1.0, 0.5), Vec3::ZERO);
    let stage = Stage::new(view, &[(Shape::Sphere(Vec3::ZERO, 1.0), 1)]);
    type Encode = fn(Vec3) -> Vec3;
    let cases: [(Normals, Encode, bool); 4] = [
        (Normals::Signed, |n| n, true),
        (Normals::Unsigned, |n| n * 0.5 + 0.5, false),
        (Normals::Octahedral, octahedral, false),
        (Normals::OctahedralUnsigned, |n| octahedral(n) * 0.5 + 0.5, true),
    ];
    for (normals, encode, view_space) in cases {
        let mut host = host();
        (host.normals, host.view_space_normals) = (normals, view_space);
        host.receivers = Receivers::Flag { channel: 3 };
        let space = if view_space { view.view_from_world } else { Mat4::IDENTITY };
        let stored =
            |hit: Hit| encode(space.transform_vector3(hit.normal)).extend(0.5 + hit.point.y);
        let packed = floats(stage.hits.iter().map(|hit| hit.map_or(Vec4::ZERO, stored)));

        let mut decals = pool_for(&host, settings());
        let mut decal = Decal::new(Projector::downward(Vec3::ZERO, Vec3::splat(5.0)));
        decal.fade.angle = None;
        decals.insert(decal).unwrap();
        let surface = Surface::new(&stage.depth).with_normals(&packed).with_receivers(&packed);
        let shot = stage.shoot_on(&mut decals, &surface);
        stage.assert_covers(&shot.color, |hit| hit.point.y);
        for (hit, normal) in stage.hits.iter().zip(&shot.normal).filter(|(_, n)| n.w > 0.0) {
            assert_near(*normal, hit.unwrap().normal.extend(1.0), 0.002);
        }
    }
}

#[test]
fn a_multisampled_depth_and_stencil_buffer() {
    let (gpu, stage) = (Gpu::shared(), Stage::floor());
    let mut host = Host::new(DepthDirection::Reversed);
    (host.sample_count, host.unlit_format) = (4, Some(TextureFormat::Rgba8Unorm));
    host.receivers = Receivers::Bits { channel: 0 };
    let mut decals = pool_for(&host, settings());
    for (tint, mask) in [(RED, 2), (GREEN, 1)] {
        let mut decal = square(tint);
        (decal.shading, decal.mask) = (Shading::Unlit(Blend::Alpha), mask);
        decals.insert(decal).unwrap();
    }
    // Seen from straight above, the floor has one depth.
    let fill = Vec4::new(stage.hits[0].unwrap().depth, 2.0, 0.0, 0.0);
    let both = target(SIZE, TextureFormat::Depth24PlusStencil8, 4, fill);
    let [depth, stencil] =
        [wgpu::TextureAspect::DepthOnly, wgpu::TextureAspect::StencilOnly].map(|aspect| {
            both.texture()
                .create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() })
        });
    let [picture, resolved] =
        [4, 1].map(|n| target(SIZE, TextureFormat::Rgba8Unorm, n, Vec4::ZERO));
    gpu.run(|encoder| {
        let surface = Surface::new(&depth).with_receivers(&stencil);
        decals.render_unlit(encoder, &stage.view, &surface, &picture).unwrap();
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &picture,
                depth_slice: None,
                resolve_target: Some(&resolved),
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
    });
    let red: Vec<_> = read(&resolved).iter().map(|color| Vec4::splat(color.x)).collect();
    stage.assert_covers(&red, in_square);
}

#[test]
fn a_view_of_more_tiles_than_one_row_of_the_dispatch() {
    let mut view = camera(Vec3::Y * 1.7, Vec3::ZERO);
    view.size = UVec2::new(401, 333);
    let stage = Stage::new(view, &[FLOOR]);
    assert!(
        stage.assert_covers(&stage.only(&mut pool(), square(RED)).color, in_square) > 256 * 256
    );
}

#[test]
fn one_default_view_of_depth_and_stencil_serves_as_both() {
    let stage = Stage::floor();
    let mut host = Host::new(DepthDirection::Reversed);
    host.receivers = Receivers::Bits { channel: 0 };
    let mut decals = pool_for(&host, settings());
    for (tint, mask) in [(RED, 2), (GREEN, 1)] {
        let mut decal = square(tint);
        decal.mask = mask;
        decals.insert(decal).unwrap();
    }
    let fill = Vec4::new(stage.hits[0].unwrap().depth, 2.0, 0.0, 0.0);
    let both = target(SIZE, TextureFormat::Depth24PlusStencil8, 1, fill);
    let shot = stage.shoot_on(&mut decals, &Surface::new(&both).with_receivers(&both));
    stage.assert_covers(&shot.color, in_square);
    assert_eq!(shot.color[stage.at(0.0, 0.0)], RED);
}

#[test]
fn the_smallest_pool_and_views_and_the_largest_decal() {
    let mut settings = settings();
    (settings.capacity, settings.texture_size, settings.texture_layers) = (1, 1, 1);
    let mut decals = pool_for(&host(), settings);
    let mut decal = Decal::new(Projector::downward(Vec3::ZERO, Vec3::splat(1e9)));
    let green = Images::new(UVec2::new(3, 7), vec![[0, 255, 0, 255]; 21]);
    decal.texture = Some(decals.add_texture(&green).unwrap());
    for size in [[1, 1], [1, 33], [17, 2], SIZE.into()].map(UVec2::from) {
        let mut view = camera(Vec3::new(1.0, 4.0, 2.0), Vec3::ZERO);
        view.size = size;
        let shot = Stage::new(view, &[FLOOR]).only(&mut decals, decal);
        assert!(shot.color.iter().all(|&color| color == GREEN), "{size:?}");
    }
}

#[test]
fn a_left_handed_camera_far_from_the_origin() {
    let place = Vec3::new(4000.0, 0.0, -3000.0);
    let eye = place + Vec3::new(1.0, 2.5, 3.0);
    let pose = glam::camera::lh::view::look_at_mat4(eye, place, Vec3::Y);
    let lens = glam::camera::lh::proj::directx::perspective_infinite_reverse(1.0, ASPECT, 0.05);
    // The tracer looks along -Z, so it is given the same picture with Z turned round.
    let flip = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
    let mut stage = Stage::new(View::new(flip * pose, lens * flip, SIZE), &[FLOOR]);
    stage.view = View::new(pose, lens, SIZE);
    let mut decal = square(RED);
    decal.projector.position = place;
    let shot = stage.only(&mut pool(), decal);
    stage.assert_covers(&shot.color, |hit| in_square(&Hit { point: hit.point - place, ..*hit }));
}

/// The compiler checks this: a host may keep any of them on any thread.
const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(Decals, Decal, Images, Layers, Error)>();
};
