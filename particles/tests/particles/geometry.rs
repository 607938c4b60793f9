//! Facing, textures, meshes and ribbons.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use harness::Gpu;
use particles::glam::{Vec2, Vec3, Vec4};
use particles::wgpu::{self, util::DeviceExt};
use particles::{Assets, Mesh, Vertex};

use crate::canvas::{self, Canvas, Picture};
use crate::rig::*;

pub const FRAMES: [Vec4; 4] = [
    Vec4::new(1.0, 0.0, 0.0, 1.0),
    Vec4::new(0.0, 1.0, 0.0, 1.0),
    Vec4::new(0.0, 0.0, 1.0, 1.0),
    Vec4::new(1.0, 1.0, 1.0, 0.2),
];

/// Four plain quarters: red and green above, blue and faint white below.
pub fn four_frames() -> wgpu::TextureView {
    let gpu = Gpu::shared();
    let texel =
        |at: usize| FRAMES[at / 32 * 2 + at % 8 / 4].to_array().map(|it| (it * 255.0) as u8);
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 8, height: 8, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes: Vec<u8> = (0..64).flat_map(texel).collect();
    gpu.device
        .create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &bytes)
        .create_view(&Default::default())
}

pub fn rig(changes: Value) -> Rig {
    let assets = Assets::default()
        .texture("frames", four_frames())
        .mesh("cube", Mesh::cube())
        .mesh("arrow", arrow());
    Rig::with(&effect(json!([layer(1, changes)])), &assets, canvas::target())
}

/// One triangle facing +Z, with its tip along +Y.
fn arrow() -> Mesh {
    let corner = |x, y| Vertex::new(Vec3::new(x, y, 0.0), Vec3::Z, Vec2::splat(0.25));
    Mesh::new(&[corner(-0.1, 0.0), corner(0.0, 1.0), corner(0.1, 0.0)], &[0, 2, 1]).unwrap()
}

pub fn picture(changes: Value) -> Picture {
    Canvas::new().draw(rig(changes).run(1, 0.0))
}

#[track_caller]
pub fn assert_frame(found: Vec4, frame: usize) {
    let expected = (FRAMES[frame].truncate() * FRAMES[frame].w).extend(FRAMES[frame].w);
    assert!(found.abs_diff_eq(expected, 0.01), "found {found}, expected {expected}");
}

#[test]
fn each_profile_covers_its_share_of_the_square() {
    for (profile, share) in [("square", 1.0), ("disc", FRAC_PI_4), ("soft", FRAC_PI_4 / 3.0)] {
        let picture =
            picture(json!({ "initial": { "size": 2 }, "render": { "profile": profile } }));
        assert_near(picture.sum().w / 1024.0, share, 0.005);
        assert_eq!(picture.at(0.9, 0.9).w > 0.5, profile == "square");
    }
}

#[test]
fn a_streak_trails_behind_its_particle_and_is_a_dot_at_rest_or_end_on() {
    let streak = |velocity: [f32; 3]| {
        let render = json!({ "facing": "velocity", "stretch": 0.1, "profile": "square" });
        picture(json!({ "initial": { "size": 0.25, "velocity": velocity }, "render": render }))
    };
    let slanted = streak([12.0, -16.0, 0.0]);
    assert_near(slanted.sum().w, 4.0 * (32.0 + 4.0), 1.5);
    assert!(slanted.spread().0.abs_diff_eq(64.0 - Vec2::new(0.6, 0.8) * 16.0, 0.1));
    for velocity in [[0.0; 3], [0.0, 0.0, 1.0]] {
        assert_near(streak(velocity).sum().w, 16.0, 0.3);
    }
}

#[test]
fn a_sprite_faces_a_fixed_axis_or_the_way_it_stuck() {
    let tilted = picture(
        json!({ "initial": { "size": 1 }, "render": { "facing": "axis", "axis": [0, 0.8, 0.6], "profile": "square" } }),
    );
    assert_near(tilted.sum().w, 256.0 * 0.6, 2.0);
    let initial = json!({ "size": 1, "velocity": [0, -0.8, -0.6] });
    let mut flake = rig(
        json!({ "initial": initial, "modifiers": [{ "type": "heightmap_collision", "stick": true }], "render": { "profile": "square" } }),
    );
    flake.particles.set_heightmap(&heightmap(4, 1.0, |_| Some(0.0))).unwrap();
    assert!(tilted.difference(&Canvas::new().draw(flake.run(1, DT))) < 0.001);
}

#[test]
fn a_texture_stands_upright_and_turns_anticlockwise() {
    let quarters = [(-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)];
    for (rotation, frames) in [(0.0, [0, 1, 2, 3]), (FRAC_PI_2, [1, 3, 0, 2])] {
        let picture = picture(
            json!({ "initial": { "size": 2, "rotation": rotation }, "render": { "texture": "frames" } }),
        );
        quarters
            .into_iter()
            .zip(frames)
            .for_each(|((x, y), frame)| assert_frame(picture.at(x, y), frame));
    }
}

#[test]
fn a_flipbook_plays_once_over_life_or_loops_at_its_rate_on_both_paths() {
    for (fps, size, frames) in [(0, 2.0, [0, 1, 2, 3]), (2, 0.3, [1, 3, 1, 3])] {
        let render =
            json!({ "texture": "frames", "flipbook": { "columns": 2, "rows": 2, "fps": fps } });
        let mut rig = rig(json!({ "initial": { "size": size, "lifetime": 4 }, "render": render }));
        for (dt, frame) in [0.6, 1.0, 1.0, 1.0].into_iter().zip(frames) {
            assert_frame(Canvas::new().draw(rig.run(1, dt)).at(0.0, 0.0), frame);
        }
    }
}

#[test]
fn a_mesh_is_lit_by_its_normals_and_shows_only_its_front() {
    let initial = json!({ "size": 2, "rotation": FRAC_PI_4, "color": [1, 1, 1, 0.5] });
    let mut cube = rig(
        json!({ "initial": initial, "render": { "geometry": "mesh", "mesh": "cube", "facing": "axis", "lit": true } }),
    );
    let mut canvas = Canvas::new();
    (canvas.view.light_direction, canvas.view.light_color, canvas.view.ambient) =
        (Vec3::new(1.0, 0.0, 1.0), Vec3::X, Vec3::Y);
    let picture = canvas.draw(cube.run(1, DT));
    assert!(
        picture.at(0.7, 0.0).abs_diff_eq(Vec4::new(0.5, 0.5, 0.0, 0.5), 2e-3),
        "{}",
        picture.at(0.7, 0.0)
    );
    assert!(picture.at(-0.7, 0.0).abs_diff_eq(Vec4::new(0.0, 0.5, 0.0, 0.5), 2e-3));
    assert_eq!(picture.at(1.6, 0.0), Vec4::ZERO);
}

#[test]
fn a_mesh_points_along_its_velocity_or_tumbles_and_is_drawn_from_outside_the_view() {
    let render = |facing| json!({ "geometry": "mesh", "mesh": "arrow", "facing": facing, "texture": "frames" });
    let mut flying = rig(
        json!({ "initial": { "size": 5, "velocity": [1, 0, 0] }, "render": render("velocity") }),
    )
    .placed(at(-6.0, 0.0, 0.0));
    assert_frame(Canvas::new().draw(flying.run(1, 0.0)).at(-3.0, 0.0), 0);
    let tumbled = |rotation| {
        picture(
            json!({ "initial": { "size": 3, "rotation": rotation }, "render": render("camera") }),
        )
    };
    let upright = tumbled(0.0);
    assert_frame(upright.at(0.0, 1.0), 0);
    assert!(upright.difference(&tumbled(1.0)) > 0.3);
}

#[test]
fn ribbons_follow_the_order_of_birth_and_never_join_two_emitters() {
    let changes = json!({ "capacity": 400, "spawn": { "rate": 200 }, "initial": { "lifetime": 1, "size": 0.25 }, "render": { "geometry": "ribbon", "profile": "square" } });
    let mut rig = rig(changes).placed(at(-9.0, 1.0, 0.0));
    let other = rig.particles.add_emitter(rig.effect, at(-9.0, -1.0, 0.0)).unwrap();
    // Deaths shuffle the storage for two seconds, while the emitters move 4 m a second.
    for step in 1..=30 {
        for (id, y) in [(rig.id, 1.0), (other, -1.0)] {
            rig.particles
                .emitter_mut(id)
                .unwrap()
                .set_transform(at(-9.0 + 0.4 * step as f32, y, 0.0))
                .unwrap();
        }
        rig.run(1, 0.1);
    }
    let picture = Canvas::new().draw(&mut rig);
    assert_near(picture.sum().w, 2.0 * 64.0 * 4.0, 8.0);
    assert!(
        (0..38)
            .all(|at| [1.0, -1.0].iter().all(|&y| picture.at(-0.9 + 0.1 * at as f32, y).w > 0.99))
    );
    assert_eq!(picture.at(1.0, 0.0), Vec4::ZERO);
}

#[test]
fn a_ribbon_does_not_overlap_itself_and_keeps_its_light_when_thin() {
    for size in [0.5, 0.01] {
        let initial = json!({ "lifetime": [0.5, 3], "size": size });
        let mut rig = rig(
            json!({ "capacity": 600, "spawn": {}, "initial": initial, "render": { "geometry": "ribbon", "blend": "additive" } }),
        );
        (0..600)
            .for_each(|x| rig.emitter().burst("a", Vec3::X * (x as f32 / 100.0 - 3.0), 1).unwrap());
        assert_near(Canvas::new().draw(rig.run(1, 1.0)).sum().x / (96.0 * 16.0 * size), 1.0, 0.03);
    }
}

#[test]
fn a_layer_without_geometry_draws_nothing_and_missing_or_bad_assets_are_refused() {
    let mut hidden = rig(json!({ "initial": { "size": 2 }, "render": { "geometry": "none" } }));
    assert_eq!(Canvas::new().draw(hidden.run(1, DT)).sum(), Vec4::ZERO);
    let depth = Canvas::new().texture(&hidden, wgpu::TextureFormat::Depth32Float, 1);
    let assets = Assets::default().texture("depth", depth);
    let mut add = |render| {
        hidden
            .particles
            .add_effect(&effect(json!([layer(1, json!({ "render": render }))])), &assets)
    };
    assert_refused(
        add(json!({ "texture": "smoke" })),
        &["layers[0].render.texture", "`smoke`", "`depth`"],
    );
    assert_refused(add(json!({ "texture": "depth" })), &["filterable"]);
    assert_refused(add(json!({ "geometry": "mesh", "mesh": "rock" })), &["render.mesh", "`rock`"]);
    assert_refused(Mesh::new(&[], &[0, 1, 2]), &["indices", "0 vertices"]);
    assert_refused(Mesh::new(&[], &[0, 1]), &["indices", "3 for each"]);
}
