//! Calls that are repeated, left out or come between `prepare_view` and `draw`.

use particles::glam::{DAffine3, DVec3, Mat4, UVec2};
use particles::wgpu::{self, CommandEncoder, TextureFormat, TextureView};
use particles::{Assets, Error, Particles, Target, View};

use crate::canvas::{Canvas, Picture, SIZE};
use crate::order::ROOMY;
use crate::rig::*;

/// Three layers of moving sprites on both paths, so that a view has every kind of state.
fn rig() -> Rig {
    let cloud = |name, color: [f32; 4], sort| {
        let initial = json!({ "size": [0.1, 1.2], "speed": 3, "color": color });
        let shape = json!({ "type": "sphere", "radius": 2 });
        layer(
            40,
            json!({ "name": name, "capacity": ROOMY, "shape": shape, "initial": initial, "render": { "sort": sort } }),
        )
    };
    let layers = json!([
        cloud("a", [1.0, 0.0, 0.0, 0.5], false),
        cloud("b", [0.0, 1.0, 0.0, 0.5], true),
        cloud("c", [0.0, 0.0, 1.0, 0.5], false),
    ]);
    let mut rig =
        Rig::with(&effect(layers), &Assets::default(), Target::new(TextureFormat::Rgba16Float));
    rig.run(1, DT);
    rig
}

fn canvas(size: UVec2, orbit: f32) -> Canvas {
    let mut canvas = Canvas { has_depth: false, ..Canvas::new() };
    canvas.view.size = size;
    canvas.view.view_from_world *= Mat4::from_rotation_y(orbit);
    canvas
}

fn front() -> Canvas {
    canvas(UVec2::splat(SIZE), 0.0)
}

fn target(rig: &Rig, canvas: &Canvas) -> TextureView {
    canvas.texture(rig, TextureFormat::Rgba16Float, 1)
}

fn begin<'a>(encoder: &'a mut CommandEncoder, view: &TextureView) -> wgpu::RenderPass<'a> {
    let ops = Default::default();
    let color =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    let color_attachments = &[Some(color)];
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() })
}

fn prepare(particles: &mut Particles, encoder: &mut CommandEncoder, view: &View) {
    particles.prepare_view(encoder, view, None).unwrap();
}

/// Prepares the front view, makes the calls `between`, and draws.
fn draw_after(
    rig: &mut Rig,
    between: impl FnOnce(&mut Rig, &mut CommandEncoder),
) -> Result<Picture, Error> {
    let target = target(rig, &front());
    rig.gpu.run(|encoder| {
        prepare(&mut rig.particles, encoder, &front().view);
        between(rig, encoder);
        rig.particles.draw(&mut begin(encoder, &target))
    })?;
    Ok(Picture::read(rig, &target))
}

fn shift(rig: &mut Rig) {
    rig.particles.rebase(DAffine3::from_translation(DVec3::X)).unwrap();
}

#[test]
fn a_draw_with_no_view_or_after_its_particles_have_moved_is_refused() {
    let mut rig = rig();
    let target = target(&rig, &front());
    let mut fresh =
        Particles::new(&rig.gpu.device, Target::new(TextureFormat::Rgba16Float)).unwrap();
    rig.gpu.run(|encoder| {
        let unprepared = fresh.draw(&mut begin(encoder, &target));
        assert!(matches!(unprepared, Err(Error::OutOfOrder { call: "draw", .. })));
        prepare(&mut fresh, encoder, &front().view);
        fresh.draw(&mut begin(encoder, &target)).unwrap();
    });
    let stepped = draw_after(&mut rig, |rig, encoder| rig.particles.simulate(encoder, DT).unwrap());
    assert_refused(stepped, &["`draw`", "`simulate`", "`prepare_view`"]);
    let moved = draw_after(&mut rig, |rig, encoder| {
        shift(rig);
        rig.particles.snapshot(encoder, rig.id, "a").unwrap();
    });
    assert_refused(moved, &["`rebase`", "`snapshot`"]);
    assert!(draw_after(&mut rig, |_, _| ()).unwrap().sum().w > 500.0);
}

#[test]
fn a_draw_shows_the_whole_prepared_picture_whatever_else_has_changed() {
    let changes: [fn(&mut Rig); 5] = [
        |rig| {
            (0..3).for_each(|_| _ = rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap())
        },
        |rig| rig.emitter().reset(),
        |rig| rig.particles.remove_emitter(rig.id).unwrap(),
        |rig| rig.particles.remove_effect(rig.effect).unwrap(),
        |rig| rig.emitter().prewarm(1.0).unwrap(),
    ];
    for (nth, change) in changes.into_iter().enumerate() {
        let mut rig = rig();
        // A snapshot of any emitter brings the buffers of all up to date.
        let hidden = effect(json!([layer(1, json!({ "render": { "geometry": "none" } }))]));
        let hidden = rig.particles.add_effect(&hidden, &Assets::default()).unwrap();
        let hidden = rig.particles.add_emitter(hidden, Mat4::IDENTITY).unwrap();
        let expected = front().draw(&mut rig);
        let found = draw_after(&mut rig, |rig, encoder| {
            change(rig);
            rig.particles.snapshot(encoder, hidden, "a").unwrap();
        });
        assert!(expected.sum().w > 500.0 && found.unwrap() == expected, "change {nth}");
    }
    let mut rig = rig();
    let expected = front().draw(&mut rig);
    assert!(draw_after(&mut rig, |rig, _| shift(rig)).unwrap() == expected);
}

#[test]
fn several_views_and_steps_in_one_submit_each_get_their_own_picture() {
    let views = [(40, 90, 0.0), (150, 70, 1.0), (33, 33, 2.0), (90, 160, 3.0)]
        .map(|(width, height, orbit)| canvas(UVec2::new(width, height), orbit));
    let (mut together, mut apart) = (rig(), rig());
    let targets = views.each_ref().map(|canvas| [(); 2].map(|()| target(&together, canvas)));
    together.gpu.run(|encoder| {
        for (nth, (canvas, twins)) in views.iter().zip(&targets).enumerate() {
            if nth == 2 {
                together.particles.simulate(encoder, 0.2).unwrap();
            }
            prepare(&mut together.particles, encoder, &canvas.view);
            twins.iter().for_each(|it| together.particles.draw(&mut begin(encoder, it)).unwrap());
        }
    });
    for (nth, (canvas, twins)) in views.iter().zip(&targets).enumerate() {
        let expected = canvas.draw(apart.run((nth == 2).into(), 0.2));
        assert!(twins.iter().all(|it| Picture::read(&together, it) == expected), "view {nth}");
    }
}

#[test]
fn two_views_prepared_before_their_two_draws_are_refused_but_a_draw_may_be_skipped() {
    let mut rig = rig();
    let (side, target) = (canvas(UVec2::splat(SIZE), 1.0), target(&rig, &front()));
    let expected = side.draw(&mut rig);
    let last =
        draw_after(&mut rig, |rig, encoder| prepare(&mut rig.particles, encoder, &side.view));
    assert!(last.unwrap() == expected);
    rig.gpu.run(|encoder| {
        assert_refused(
            rig.particles.draw(&mut begin(encoder, &target)),
            &["several views", "in turn"],
        );
        (0..2).for_each(|_| prepare(&mut rig.particles, encoder, &side.view));
        (0..2).for_each(|_| rig.particles.draw(&mut begin(encoder, &target)).unwrap());
    });
    assert!(Picture::read(&rig, &target) == expected);
}

#[test]
fn a_view_can_fill_one_half_of_a_split_screen() {
    let mut rig = rig();
    let expected = front().draw(&mut rig);
    let wide = target(&rig, &canvas(UVec2::new(2 * SIZE, SIZE), 0.0));
    rig.gpu.run(|encoder| {
        prepare(&mut rig.particles, encoder, &front().view);
        let mut pass = begin(encoder, &wide);
        pass.set_viewport(SIZE as f32, 0.0, SIZE as f32, SIZE as f32, 0.0, 1.0);
        rig.particles.draw(&mut pass).unwrap();
    });
    let mut found = Picture::read(&rig, &wide);
    found.pixels =
        found.pixels.chunks(SIZE as usize).skip(1).step_by(2).flatten().copied().collect();
    assert!(expected.worst_difference(&found) < 0.01);
}
