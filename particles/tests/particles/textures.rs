//! How textures are filtered.

use harness::Gpu;
use particles::glam::{Vec3, Vec4};
use particles::wgpu::{self, util::DeviceExt};
use particles::{Assets, Mesh};

use crate::canvas::{self, Canvas};
use crate::rig::*;

const SIDE: u32 = 16;

/// `texel` takes a mip level and a column in it.
fn rig(levels: u32, texel: impl Fn(u32, u32) -> [u8; 4], changes: Value) -> Rig {
    let gpu = Gpu::shared();
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let mut bytes = Vec::new();
    for (level, side) in (0..levels).map(|level| (level, SIDE >> level)) {
        bytes.extend((0..side * side).flat_map(|at| texel(level, at % side)));
    }
    let texture =
        gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &bytes);
    let assets = Assets::default()
        .texture("it", texture.create_view(&Default::default()))
        .mesh("cube", Mesh::cube());
    let mut layer = layer(1, changes);
    layer["render"]["texture"] = "it".into();
    Rig::with(&effect(json!([layer])), &assets, canvas::target())
}

#[test]
fn transparent_texels_leave_no_fringe_on_any_geometry_path_or_mip() {
    let stripes = |level, column: u32| [[255; 4], [0; 4]][(column + level) as usize % 2];
    let looks = [
        (3.0, json!({})),
        (0.4, json!({})),
        (3.0, json!({ "geometry": "mesh", "mesh": "cube", "facing": "axis" })),
        (3.0, json!({ "geometry": "ribbon" })),
        (3.0, json!({ "flipbook": { "columns": 2, "rows": 2 } })),
    ];
    for (size, render) in looks {
        let changes = json!({ "capacity": 2, "initial": { "size": size }, "render": render });
        let mut rig = rig(3, stripes, changes);
        rig.emitter().burst("a", Vec3::X * 3.0, 1).unwrap();
        for canvas in [Canvas::new(), Canvas::new().hardware_only()] {
            let picture =
                Canvas { background: Vec4::ONE.with_w(0.0), ..canvas }.draw(rig.run(1, DT));
            let partly_covered = picture.pixels.iter().filter(|it| (0.2..0.8).contains(&it.w));
            assert!(partly_covered.count() > 10, "{size}, {render}");
            let darkest = picture.pixels.iter().map(|it| it.x).fold(1.0, f32::min);
            assert!(darkest > 0.997, "{size}, {render}: {darkest}");
        }
    }
}

#[test]
fn the_colour_of_transparent_texels_adds_no_light_unless_premultiplied() {
    let stripes = |_, column: u32| [[255, 0, 0, 255], [0, 255, 0, 0]][column as usize % 2];
    for (blend, green) in [("additive", 0.0), ("premultiplied", 0.5)] {
        let changes = json!({ "initial": { "size": 4 }, "render": { "blend": blend } });
        let mean = Canvas::new().draw(rig(1, stripes, changes).run(1, DT)).sum() / (64.0 * 64.0);
        assert_close(mean.truncate(), [0.5, green, 0.0], 0.005);
    }
}

#[test]
fn a_shrinking_sprite_passes_smoothly_through_the_mips_it_has() {
    let by_level = |level, _| [[255, 0, 0, 255], [0, 255, 0, 255]][level as usize];
    let sizes = [(1.0, [1.0, 0.0]), (0.5f32.sqrt(), [0.5, 0.5]), (0.25, [0.0, 1.0])];
    for (size, [red, green]) in sizes {
        let mut rig = rig(2, by_level, json!({ "initial": { "size": size }, "render": {} }));
        let found = Canvas::new().draw(rig.run(1, DT)).at(0.0, 0.0);
        assert_close(found.truncate(), [red, green, 0.0], 0.01);
    }
}

#[test]
fn no_neighbouring_frame_bleeds_into_a_distant_flipbook() {
    // The left frame is red and the right green, until the last level mixes them.
    let frames = |level, column: u32| match SIDE >> level {
        1 => [188, 188, 0, 255],
        side if column < side / 2 => [255, 0, 0, 255],
        _ => [0, 255, 0, 255],
    };
    for size in [0.2, 0.03] {
        let render = json!({ "flipbook": { "columns": 2, "rows": 2 } });
        let mut rig = rig(5, frames, json!({ "initial": { "size": size }, "render": render }));
        let light = Canvas::new().draw(rig.run(1, DT)).sum();
        assert!(light.x > 0.2 && light.y == 0.0, "{size}: {light}");
    }
}
