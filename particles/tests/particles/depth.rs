//! Collision with the host's depth buffer.

use particles::glam::camera::rh::{proj::directx, view::look_at_mat4};
use particles::glam::{DAffine3, DVec3, UVec2, Vec3};
use particles::wgpu::{self, TextureFormat};
use particles::*;

use crate::canvas::{self, Canvas};
use crate::rig::*;

const SIZE: u32 = 256;

/// The depth of a plane through the origin where x < 0, and of nothing elsewhere.
fn roof(rig: &Rig, view: &View, normal: Vec3, far: f32) -> wgpu::TextureView {
    let clip_from_world = view.clip_from_view * view.view_from_world;
    let corners = [(-6.0, -6.0), (0.0, -6.0), (-6.0, 6.0), (0.0, 6.0)].map(|(x, z)| {
        let [x, y, z, w] = (clip_from_world
            * Vec3::new(x, -(normal.x * x + normal.z * z) / normal.y, z).extend(1.0))
        .to_array();
        format!("vec4f({x:?}, {y:?}, {z:?}, {w:?})")
    });
    let source = format!(
        "@vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {{ return array({})[index]; }}",
        corners.join(", ")
    );
    let device = &rig.gpu.device;
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: None,
        multiview_mask: None,
        cache: None,
    });
    let depth =
        Canvas { view: view.clone(), ..Canvas::new() }.texture(rig, TextureFormat::Depth32Float, 1);
    rig.gpu.run(|encoder| {
        let depth_ops =
            Some(wgpu::Operations { load: wgpu::LoadOp::Clear(far), store: wgpu::StoreOp::Store });
        let attachment =
            wgpu::RenderPassDepthStencilAttachment { view: &depth, depth_ops, stencil_ops: None };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(attachment),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.draw(0..4, 0..1);
    });
    depth
}

fn rain(collider: Value) -> Rig {
    let drops = json!({
        "shape": { "type": "box", "half_extents": [3, 0, 2] }, "offset": [0, 4, 0],
        "initial": { "velocity": [0, -8, 0] }, "modifiers": [collider],
    });
    Rig::new(json!([layer(300, drops)]))
}

#[test]
fn rain_bounces_off_a_sloping_roof_and_falls_past_its_edge() {
    let normal = Vec3::new(0.0, 3.0, 1.0).normalize();
    let size = UVec2::splat(SIZE);
    let aslant = View::new(
        look_at_mat4(Vec3::new(2.0, 7.0, 12.0), Vec3::ZERO, Vec3::Y),
        directx::perspective_infinite_reverse(1.0, 1.0, 0.1),
        size,
    );
    let above = View::new(
        look_at_mat4(Vec3::Y * 9.0, Vec3::ZERO, Vec3::Z),
        directx::orthographic(-5.0, 5.0, -5.0, 5.0, 0.0, 20.0),
        size,
    );
    for (view, far) in [(aslant, 0.0), (above, 1.0)] {
        for rate in RATES {
            let mut rig = rain(json!({ "type": "depth_collision", "bounce": 1 }));
            let depth = roof(&rig, &view, normal, far);
            rig.gpu
                .run(|encoder| rig.particles.set_collision_depth(encoder, &view, &depth).unwrap());
            for drop in rig.play(0.8, rate).read("a").iter().filter(|it| it.position.x.abs() > 0.15)
            {
                if drop.position.x > 0.0 {
                    assert_near(drop.position.y, 4.0 - 6.4, 1e-3);
                } else {
                    assert_close(drop.velocity, (Vec3::Y * -8.0).reflect(normal), 0.1);
                    // It is as far above the roof as it would have been below.
                    let start = drop.position.reflect(normal) + Vec3::Y * 6.4;
                    assert_near(start.y, 4.0, 0.03);
                }
            }
        }
    }
}

fn towards_the_wall(from: f32) -> Value {
    let collider = json!({ "type": "depth_collision", "thickness": 0.5 });
    json!([layer(
        1,
        json!({ "offset": [1, 1, from], "initial": { "velocity": [0, 0, -3] }, "modifiers": [collider] })
    )])
}

#[test]
fn the_first_view_after_a_step_gives_the_depth_of_the_next() {
    for rate in RATES {
        for samples in [1, 4] {
            let mut rig = Rig::with(
                &effect(towards_the_wall(2.0)),
                &Assets::default(),
                canvas::target().sample_count(samples),
            );
            Canvas { samples, ..Canvas::new().wall(0.5) }.draw(&mut rig);
            Canvas { samples, ..Canvas::new().wall(1.5) }.draw(&mut rig);
            rig.particles.rebase(DAffine3::from_translation(DVec3::Z * 10.0)).unwrap();
            assert_close(rig.play(1.0, rate).only("a").position, [1.0, 1.0, 10.5], 0.01);
            assert_eq!(rig.latest("a").contacts, [1]);
        }
    }
}

#[test]
fn there_is_no_contact_far_behind_a_surface_or_without_a_depth() {
    let mut behind = Rig::new(towards_the_wall(-0.6));
    Canvas::new().wall(0.0).draw(&mut behind);
    assert_near(behind.play(1.0, 30).only("a").position.z, -3.6, 1e-4);
    let mut cleared = Rig::new(towards_the_wall(2.0));
    Canvas::new().wall(0.0).draw(&mut cleared);
    cleared.particles.clear_collision_depth();
    assert_near(cleared.play(1.0, 30).only("a").position.z, -1.0, 1e-4);
}

#[test]
fn a_texture_that_is_no_depth_of_the_view_is_refused() {
    let (mut rig, canvas) = (Rig::new(towards_the_wall(2.0)), Canvas::new());
    let [color, depth] = [TextureFormat::Rgba8Unorm, TextureFormat::Depth32Float]
        .map(|it| canvas.texture(&rig, it, 1));
    let mut larger = canvas.view.clone();
    larger.size *= 2;
    rig.gpu.run(|encoder| {
        assert_refused(
            rig.particles.set_collision_depth(encoder, &canvas.view, &color),
            &["depth texture"],
        );
        assert_refused(
            rig.particles.set_collision_depth(encoder, &larger, &depth),
            &["128", "256"],
        );
    });
}
