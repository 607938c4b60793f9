//! The paths that only a graphics card takes unasked, bins and stacks, against the plain ones.

use particles::glam::camera::rh::proj::directx;
use particles::glam::{UVec2, Vec4};
use particles::wgpu::TextureFormat;
use particles::*;

use crate::canvas::{self, Canvas, Picture};
use crate::geometry::four_frames;
use crate::rasteriser::TOLERANCE;
use crate::rig::*;

/// Enough for bins.
const MANY: u32 = 140_000;

fn on_card(layers: Value, target: Target) -> Rig {
    let assets = Assets::default().texture("frames", four_frames());
    let mut rig = Rig::with(&effect(layers), &assets, target.as_on_a_card());
    rig.run(1, 0.0);
    rig
}

fn swarm(count: u32, initial: Value, render: Value) -> Value {
    let shape = json!({ "type": "box", "half_extents": [5, 5, 3] });
    layer(count, json!({ "shape": shape, "initial": initial, "render": render }))
}

/// Its sides are no multiples of a bin, a tile or a block.
fn canvas() -> Canvas {
    let mut canvas = Canvas::new().wall(-1.0);
    canvas.view.size = UVec2::new(133, 101);
    canvas
}

/// Checks that all but `left` of the light came from compute, and that the hardware's is the same.
#[track_caller]
fn assert_computed_alike(rig: &mut Rig, canvas: impl Fn() -> Canvas, left: f32) -> [Picture; 2] {
    let [computed, hardware, alone] =
        [canvas(), canvas().hardware_only(), canvas().computed_only()].map(|it| it.draw(rig));
    let difference = hardware.difference(&computed);
    assert!(hardware.sum().x > 100.0 && difference < TOLERANCE, "they differ by {difference}");
    assert_near(alone.sum().x / computed.sum().x, 1.0, left);
    [computed, hardware]
}

#[test]
fn binned_sprites_give_the_hardwares_picture() {
    let initial = json!({ "size": [0.005, 0.06], "speed": [0, 12], "color": [0.9, 0.6, 0.3, 0.3] });
    let renders = [
        json!({ "softness": 1 }),
        json!({ "facing": "velocity", "stretch": 0.02, "blend": "additive", "lit": true }),
    ];
    for render in renders {
        let mut rig = on_card(json!([swarm(MANY, initial.clone(), render)]), canvas::target());
        assert_computed_alike(&mut rig, canvas, 1e-3);
    }
}

#[test]
fn bins_take_streaks_that_are_too_long_for_the_direct_path_and_those_they_lack_room_for() {
    // Each crosses four bins or so, which is twice what there is room for.
    let initial = json!({ "size": 0.0002, "velocity": [3, 4, 0], "color": [1, 1, 1, 0.3] });
    let render = json!({ "facing": "velocity", "stretch": 1, "profile": "square" });
    let mut streaks = swarm(MANY, initial, render);
    streaks["shape"]["half_extents"] = json!([2, 2, 0]);
    streaks["offset"] = json!([1.5, 2, 0]);
    let binned = canvas().computed_only().draw(&mut on_card(json!([streaks]), canvas::target()));
    // They are too faint for the hardware, whose blends each round to the target's 16 bits.
    let (mut plain, mut lenient) = (Rig::new(json!([streaks])), canvas());
    lenient.view.compute_raster_limit = 4096;
    let direct = lenient.draw(plain.run(1, 0.0));
    assert!(direct.sum().x > 100.0 && direct.difference(&binned) < 1e-3);
}

#[test]
fn a_binned_pile_keeps_its_colour_when_its_sums_wrap_and_leaves_none_behind() {
    let changes = json!({ "initial": { "size": 0.125, "color": [8, 2, 0, 1] }, "render": { "profile": "square" } });
    let mut rig = on_card(json!([layer(MANY, changes)]), canvas::target());
    let found = Canvas::new().draw(&mut rig).at(0.0, 0.0);
    assert!(found.abs_diff_eq(Vec4::new(8.0, 2.0, 0.0, 1.0), 0.02), "{found}");
    assert_eq!(Canvas::new().wall(1.0).draw(&mut rig).sum(), Vec4::ZERO);
}

fn puffs(render: Value) -> Value {
    let colors = [[1.0, 0.1, 0.0, 0.5], [0.0, 0.3, 1.0, 0.2]];
    let initial = json!({ "size": [3, 6], "rotation": [0, 6], "color": colors[0], "second_color": colors[1] });
    swarm(150, initial, render)
}

#[test]
fn stacked_sprites_give_the_hardwares_picture_in_its_order() {
    let flipbook = json!({ "columns": 2, "rows": 2, "first_frame": [0, 3] });
    let renders = [
        json!({ "sort": true, "softness": 2, "lit": true }),
        json!({ "texture": "frames", "flipbook": flipbook, "blend": "premultiplied", "sort": true }),
        json!({ "profile": "soft", "blend": "additive" }),
    ];
    for render in renders {
        let mut rig = on_card(json!([puffs(render)]), canvas::target());
        let [computed, hardware] = assert_computed_alike(&mut rig, canvas, 1e-3);
        assert!(hardware.worst_difference(&computed) < 0.03);
    }
}

#[test]
fn stacked_sprites_may_tumble_through_the_camera_or_be_seen_without_perspective() {
    let mut tumbling = puffs(json!({ "facing": "tumble", "sort": true }));
    tumbling["offset"] = json!([0, 0, 6]);
    let mut rig = on_card(json!([tumbling]), canvas::target());
    assert_computed_alike(&mut rig, canvas, 1e-3);
    let flat = || {
        let mut canvas = Canvas::new();
        canvas.view.clip_from_view = directx::orthographic(-3.0, 3.0, -3.0, 3.0, 20.0, 2.0);
        canvas
    };
    assert_computed_alike(&mut rig, flat, 1e-3);
}

#[test]
fn stacks_keep_their_places_among_other_layers() {
    let mut layers =
        [puffs(json!({})), puffs(json!({ "lit": true, "lit_per_pixel": true })), puffs(json!({}))];
    for (nth, layer) in layers.iter_mut().enumerate() {
        layer["name"] = nth.to_string().into();
        layer["initial"]["color"] = json!([nth % 2, nth / 2, 1, 0.1]);
        layer["initial"]["second_color"] = json!([1, 0, 0, 0.02]);
    }
    let mut rig = on_card(json!(layers), canvas::target());
    let [computed, _] = assert_computed_alike(&mut rig, canvas, 1e-3);
    assert!(computed != canvas().hardware_only().draw(&mut rig));
}

#[test]
fn a_target_that_clips_gets_stacks_only_of_sprites_that_cannot_pass_white() {
    let format = TextureFormat::Rgba8Unorm;
    let target = Target::new(format).depth(TextureFormat::Depth32Float, DepthDirection::Reversed);
    let clipping = || Canvas { format, ..canvas() };
    let mut layer = puffs(json!({ "sort": true }));
    assert_computed_alike(&mut on_card(json!([layer]), target), clipping, 1e-3);
    layer["initial"]["color"] = json!([5, 0, 0, 0.5]);
    let mut rig = on_card(json!([layer]), target);
    assert!(clipping().draw(&mut rig) == clipping().hardware_only().draw(&mut rig));
}

#[test]
fn faint_stacked_sprites_keep_their_light_in_eight_bits() {
    let initial = json!({ "size": [3, 6], "color": [1, 1, 1, 0.01] });
    let smoke = json!([swarm(1000, initial, json!({ "profile": "soft" }))]);
    let [fine, coarse] = [TextureFormat::Rgba16Float, TextureFormat::Rgba8Unorm].map(|format| {
        let target =
            Target::new(format).depth(TextureFormat::Depth32Float, DepthDirection::Reversed);
        Canvas { format, ..canvas() }.draw(&mut on_card(smoke.clone(), target))
    });
    let difference = fine.difference(&coarse);
    assert!(fine.sum().x > 100.0 && difference < TOLERANCE, "they differ by {difference}");
}

#[test]
fn sprites_too_bright_for_a_bin_are_drawn_once() {
    let initial = json!({ "size": 0.01, "color": [150, 75, 37.5, 1] });
    let mut rig =
        on_card(json!([swarm(MANY, initial, json!({ "blend": "additive" }))]), canvas::target());
    assert_computed_alike(&mut rig, canvas, 1e-3);
}

#[test]
fn a_long_binned_streak_keeps_its_perspective_in_every_pixel() {
    let initial = json!({ "size": 0.08, "velocity": [5, 2, 0] });
    let render =
        json!({ "facing": "velocity", "stretch": 1, "profile": "square", "blend": "additive" });
    let mut streaks = swarm(MANY, initial, render);
    streaks["shape"]["half_extents"] = json!([800, 800, 0]);
    let mut rig = on_card(json!([streaks]), canvas::target());
    let [computed, hardware] = assert_computed_alike(&mut rig, Canvas::new, 1e-3);
    assert!(hardware.worst_difference(&computed) < 1.0 / 255.0);
}
