//! A multisampled host, in which one pixel can show several surfaces.

use decals::glam::Vec4;
use decals::*;
use harness::Gpu;
use wgpu::TextureFormat::{Depth32Float, Rgba8Unorm};

use crate::scene::SIZE;
use crate::stage::*;

/// In the left half of the view only the first sample receives decals, and in the right half all
/// but the first.
const EDGES: &str = "
    @vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
    }
    @fragment fn flag(@builtin(position) at: vec4f, @builtin(sample_index) nth: u32) -> @location(0) vec4f {
        return vec4f(f32((nth == 0u) == (at.x < MIDDLE)));
    }";

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    resolve_target: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let color = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops };
    let color_attachments = &[Some(color)];
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() })
}

fn receivers() -> wgpu::TextureView {
    let gpu = Gpu::shared();
    let source =
        wgpu::ShaderSource::Wgsl(format!("const MIDDLE = {}.0;{EDGES}", SIZE.x / 2).into());
    let module =
        &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(Rgba8Unorm.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: wgpu::MultisampleState { count: 4, ..Default::default() },
        multiview_mask: None,
        cache: None,
    });
    let flags = target(SIZE, Rgba8Unorm, 4, Vec4::ZERO);
    gpu.run(|encoder| {
        let mut pass = begin(encoder, &flags, None);
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 0..1);
    });
    flags
}

/// A pool, and the depth of the floor as [`Stage::floor`] sees it.
fn multisampled(stage: &Stage) -> (Decals, wgpu::TextureView) {
    let mut host = Host::new(DepthDirection::Reversed);
    (host.sample_count, host.unlit_format) = (4, Some(Rgba8Unorm));
    host.receivers = Receivers::Flag { channel: 0 };
    let depth = target(SIZE, Depth32Float, 4, Vec4::splat(stage.hits[0].unwrap().depth));
    (pool_for(&host, settings()), depth)
}

#[test]
fn an_unlit_decal_covers_only_the_samples_that_receive_it() {
    let (stage, flags) = (Stage::floor(), receivers());
    let (mut decals, depth) = multisampled(&stage);
    for blend in [Blend::Alpha, Blend::Multiply] {
        let mut decal = square(RED);
        decal.shading = Shading::Unlit(blend);
        decals.clear();
        decals.insert(decal).unwrap();
        let [picture, resolved] = [4, 1].map(|count| target(SIZE, Rgba8Unorm, count, Vec4::ONE));
        Gpu::shared().run(|encoder| {
            let surface = Surface::new(&depth).with_receivers(&flags);
            decals.render_unlit(encoder, &stage.view, &surface, &picture).unwrap();
            begin(encoder, &picture, Some(&resolved));
        });
        let row = &read(&resolved)[(SIZE.y / 2 * SIZE.x) as usize..];
        let middle = SIZE.x as usize / 2;
        assert_near(row[middle - 2], [1.0, 0.75, 0.75, 1.0], 0.005);
        assert_near(row[middle + 2], [1.0, 0.25, 0.25, 1.0], 0.005);
        assert_eq!(row[0], Vec4::ONE);
    }
}

#[test]
fn lit_layers_are_those_of_the_sample_that_the_host_lights() {
    let (stage, flags) = (Stage::floor(), receivers());
    let (mut decals, depth) = multisampled(&stage);
    decals.insert(square(RED)).unwrap();
    let surface = Surface::new(&depth).with_receivers(&flags);
    let middle = (SIZE.y / 2 * SIZE.x + SIZE.x / 2) as usize;
    for (surface, expected) in [(surface, [1.0, 0.0]), (surface.with_sample(3), [0.0, 1.0])] {
        let color = stage.shoot_on(&mut decals, &surface).color;
        assert_eq!([color[middle - 2].w, color[middle + 2].w], expected);
    }
    let refusal = Gpu::shared()
        .run(|encoder| decals.render_lit(encoder, &stage.view, &surface.with_sample(4)).err());
    assert!(refusal.unwrap().to_string().contains("sample"));
}
