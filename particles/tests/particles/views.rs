//! Several views of one simulation, viewports, and views of some effects or emitters.

use particles::glam::{DAffine3, DVec3, Mat4, UVec2, Vec4};
use particles::wgpu::{self, CommandEncoder, LoadOp, TextureFormat, TextureView};
use particles::{Assets, Error};

use crate::canvas::{self, Canvas, Picture, SIZE};
use crate::order::{ROOMY, square};
use crate::rasteriser::TOLERANCE;
use crate::rig::*;
use crate::variety::flat;

/// A host's colour and depth.
pub struct Attachments {
    pub color: TextureView,
    pub depth: TextureView,
}

impl Attachments {
    pub fn new(rig: &Rig, size: UVec2) -> Self {
        let mut canvas = Canvas::new();
        canvas.view.size = size;
        let [color, depth] = [TextureFormat::Rgba16Float, TextureFormat::Depth32Float]
            .map(|format| canvas.texture(rig, format, 1));
        Self { color, depth }
    }

    /// The depth is cleared to `depth` and writable, or else read-only.
    pub fn pass<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        depth: Option<f32>,
    ) -> wgpu::RenderPass<'a> {
        let store = wgpu::StoreOp::Store;
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: LoadOp::Load, store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: depth.map(|it| wgpu::Operations { load: LoadOp::Clear(it), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}

/// Layers of sprites on both paths. The second is sorted.
fn clouds(layers: usize) -> Rig {
    let cloud = |nth: usize| {
        let color = Vec4::AXES[nth].with_w(0.5).to_array();
        let initial = json!({ "size": [0.1, 1.2], "color": color });
        let shape = json!({ "type": "sphere", "radius": 5 });
        let render = json!({ "sort": nth == 1, "softness": 1 });
        let name = nth.to_string();
        layer(
            200,
            json!({ "name": name, "capacity": ROOMY, "shape": shape, "initial": initial, "render": render }),
        )
    };
    let mut rig = Rig::new((0..layers).map(cloud).collect());
    rig.run(1, DT);
    rig
}

fn orbited(angle: f32) -> Canvas {
    let mut canvas = Canvas::new();
    canvas.view.view_from_world *= Mat4::from_rotation_y(angle);
    canvas
}

#[test]
fn views_that_are_prepared_together_each_keep_their_own_picture() {
    // One run is blended from its sums, and several from a flattened picture.
    for layers in [1, 3] {
        let mut rig = clouds(layers);
        let canvases = [0.0, 1.0, 2.0].map(orbited);
        let hosts = [(); 3].map(|()| Attachments::new(&rig, UVec2::splat(SIZE)));
        rig.gpu.run(|encoder| {
            let [first, second] = [0, 1].map(|nth| {
                let depth = Some(&hosts[nth].depth);
                rig.particles.prepare_blended(encoder, &canvases[nth].view, depth).unwrap()
            });
            rig.particles.prepare_view(encoder, &canvases[2].view, Some(&hosts[2].depth)).unwrap();
            second.draw(&mut hosts[1].pass(encoder, None)).unwrap();
            rig.particles.draw(&mut hosts[2].pass(encoder, None)).unwrap();
            first.draw(&mut hosts[0].pass(encoder, None)).unwrap();
        });
        let expected = canvases.map(|canvas| canvas.draw(&mut rig));
        assert!(expected[0].difference(&expected[1]) > 0.3);
        for (host, expected) in hosts.iter().zip(&expected) {
            assert!(Picture::read(&rig, &host.color) == *expected, "{layers} layers");
        }
    }
}

#[test]
fn the_halves_of_a_split_screen_are_drawn_in_one_pass_each_against_its_own_depth() {
    for layers in [1, 3] {
        let mut rig = clouds(layers);
        // A wall hides the far half of the clouds in the lower view alone.
        let mut canvases = [orbited(1.0), orbited(0.0).wall(0.0)];
        let expected = canvases.each_ref().map(|canvas| canvas.draw(&mut rig));
        let host = Attachments::new(&rig, UVec2::new(SIZE, 2 * SIZE));
        let wall = layer(
            1,
            json!({ "initial": { "size": 20, "color": [0, 0, 0, 1] }, "render": { "blend": "opaque" } }),
        );
        let mut wall = Rig::new(json!([wall]));
        wall.run(1, DT);
        canvases[0].view.origin = Some(UVec2::ZERO);
        canvases[1].view.origin = Some(UVec2::Y * SIZE);
        rig.gpu.run(|encoder| {
            let wall = wall.particles.prepare_opaque(encoder, &canvases[1].view).unwrap();
            wall.draw(&mut host.pass(encoder, Some(0.0))).unwrap();
            let halves = canvases.each_ref().map(|canvas| {
                rig.particles.prepare_blended(encoder, &canvas.view, Some(&host.depth)).unwrap()
            });
            let mut pass = host.pass(encoder, None);
            halves.iter().for_each(|half| half.draw(&mut pass).unwrap());
        });
        let found = Picture::read(&rig, &host.color).pixels;
        let expected = expected.iter().flat_map(|picture| &picture.pixels);
        let apart = |(a, b): (&Vec4, &Vec4)| (a - b).truncate().abs().max_element();
        let worst = found.iter().zip(expected).map(apart).fold(0.0, f32::max);
        assert!(worst < 0.01, "{layers} layers: {worst}");
    }
}

#[test]
fn particles_collide_with_the_depth_in_their_views_own_viewport() {
    let mut wall = Rig::new(json!([square("a", 1, 20.0, [1.0; 4], "opaque")]));
    let (host, mut view) =
        (Attachments::new(&wall, UVec2::new(SIZE, 2 * SIZE)), Canvas::new().view);
    view.origin = Some(UVec2::Y * SIZE);
    wall.run(1, DT).gpu.run(|encoder| {
        let opaque = wall.particles.prepare_opaque(encoder, &view).unwrap();
        opaque.draw(&mut host.pass(encoder, Some(0.0))).unwrap();
    });
    for (origin, end) in [(UVec2::Y * SIZE, 0.0), (UVec2::ZERO, -1.0)] {
        let (initial, collider) =
            (json!({ "velocity": [0, 0, -3] }), json!({ "type": "depth_collision" }));
        let mut rig = Rig::new(json!([layer(
            1,
            json!({ "offset": [0, 0, 2], "initial": initial, "modifiers": [collider] })
        )]));
        view.origin = Some(origin);
        rig.gpu
            .run(|encoder| rig.particles.prepare_view(encoder, &view, Some(&host.depth)).unwrap());
        assert_near(rig.play(1.0, 30).only("a").position.z, end, 0.01);
    }
}

#[test]
fn groups_put_effects_on_either_side_of_what_the_host_draws() {
    let tinted = |color| json!([square("a", ROOMY, 0.4, color, "alpha")]);
    let mut rig = Rig::new(tinted([1.0, 0.0, 0.0, 0.5]));
    let green = effect(tinted([0.0, 1.0, 0.0, 0.5]));
    let green = rig.particles.add_effect(&green, &Assets::default()).unwrap();
    rig.particles.add_emitter(green, Mat4::IDENTITY).unwrap();
    rig.particles.set_groups(rig.effect, 2).unwrap();
    let mut glass = Rig::new(tinted([0.0, 0.0, 1.0, 0.5]));
    glass.run(1, DT);
    let all = Canvas::new().draw(rig.run(1, DT)).at(0.0, 0.0);
    assert!(all.abs_diff_eq(Vec4::new(0.25, 0.5, 0.0, 0.75), 0.005), "{all}");

    let (host, mut view) = (Attachments::new(&rig, UVec2::splat(SIZE)), Canvas::new().view);
    rig.gpu.run(|encoder| {
        glass.particles.prepare_view(encoder, &view, Some(&host.depth)).unwrap();
        let [before, after] = [1, 2].map(|groups| {
            view.groups = groups;
            rig.particles.prepare_blended(encoder, &view, Some(&host.depth)).unwrap()
        });
        let mut pass = host.pass(encoder, None);
        before.draw(&mut pass).unwrap();
        glass.particles.draw(&mut pass).unwrap();
        after.draw(&mut pass).unwrap();
    });
    let found = Picture::read(&rig, &host.color).at(0.0, 0.0);
    assert!(found.abs_diff_eq(Vec4::new(0.5, 0.125, 0.25, 0.875), 0.005), "{found}");
    rig.particles.remove_effect(green).unwrap();
    assert!(matches!(rig.particles.set_groups(green, 1), Err(Error::StaleEffect(_))));
}

#[test]
fn chosen_emitters_look_as_they_do_while_the_rest_are_hidden() {
    let cloud = |count: u32, size: f32, render: Value| {
        let initial = json!({ "size": size, "speed": 1, "color": [1, 0.5, 0.2, 0.2] });
        let shape = json!({ "type": "sphere", "radius": 0.5 });
        layer(count, json!({ "shape": shape, "initial": initial, "render": render }))
    };
    // By way of the hardware, the sums, the bins, sorting and strips.
    let layers = [
        cloud(50, 0.3, json!({})),
        cloud(3000, 0.05, json!({})),
        cloud(70_000, 0.01, json!({ "blend": "additive" })),
        cloud(50, 0.3, json!({ "sort": true })),
        cloud(50, 0.1, json!({ "geometry": "ribbon" })),
    ];
    for layer in layers {
        let source = effect(json!([layer]));
        let mut rig = Rig::with(&source, &Assets::default(), canvas::target().as_on_a_card());
        let other = rig.particles.add_effect(&source, &Assets::default()).unwrap();
        let places = [(rig.effect, -3.0), (rig.effect, -1.5), (rig.effect, 1.5), (other, 3.0)];
        let [a, b, c, d] =
            places.map(|(it, x)| rig.particles.add_emitter(it, at(x, 0.0, 0.0)).unwrap());
        let all = Canvas::new().draw(rig.run(2, DT));
        let of = |emitters: &[_]| Canvas { emitters: Some(emitters.to_vec()), ..Canvas::new() };
        let some = of(&[c, a, c]).draw(&mut rig);
        assert_eq!(of(&[]).draw(&mut rig).sum(), Vec4::ZERO);
        assert!(all.difference(&Canvas::new().draw(&mut rig)) < 1e-3, "{layer}");

        for hidden in [rig.id, b, d] {
            rig.particles.emitter_mut(hidden).unwrap().set_visible(false);
        }
        let expected = Canvas::new().draw(rig.run(1, 0.0));
        assert!(all.difference(&expected) > 0.3, "{layer}");
        assert!(expected.difference(&some) < TOLERANCE, "{layer}");
    }
}

#[test]
fn a_chosen_emitter_that_was_removed_is_refused_unless_it_played_once() {
    let mut rig = Rig::new(json!([square("a", 1, 1.0, [1.0; 4], "alpha")]));
    let once = rig.particles.play_once(rig.effect, Mat4::IDENTITY).unwrap();
    rig.run(1, DT);
    let view = Canvas::new().view;
    for (emitter, is_refused) in [(once, false), (rig.id, true)] {
        rig.particles.remove_emitter(emitter).unwrap();
        match rig.gpu.run(|it| rig.particles.prepare_emitters(it, &view, None, &[emitter])) {
            Ok(prepared) => assert!(!is_refused && prepared.is_empty()),
            Err(error) => assert!(is_refused && matches!(error, Error::StaleEmitter(_))),
        }
    }
}

#[test]
fn a_sleeping_emitter_draws_nothing_beside_one_that_is_awake() {
    for (size, sort) in [(0.4, false), (2.0, false), (2.0, true)] {
        let mut layer = square("a", 1, size, [1.0; 4], "alpha");
        layer["render"]["sort"] = sort.into();
        let culling = json!({ "radius": 1, "max_distance": 12 });
        let mut rig =
            Rig::new(json!({ "culling": culling, "layers": [layer] })).placed(at(-2.0, 0.0, 0.0));
        rig.particles.add_emitter(rig.effect, at(2.0, 0.0, -10.0)).unwrap();
        let shown = |picture: Picture| [-2.0, 2.0].map(|x| picture.at(x, 0.0).w > 0.9);
        assert_eq!(shown(flat().draw(rig.run(1, DT))), [true, true]);
        assert_eq!(shown(flat().draw(rig.run(30, DT))), [true, false]);
    }
}

#[test]
fn a_view_whose_particles_have_moved_is_refused() {
    let mut rig = clouds(1);
    let (host, view) = (Attachments::new(&rig, UVec2::splat(SIZE)), Canvas::new().view);
    rig.gpu.run(|encoder| {
        let stepped = rig.particles.prepare_blended(encoder, &view, None).unwrap();
        rig.particles.simulate(encoder, DT).unwrap();
        assert_refused(stepped.draw(&mut host.pass(encoder, None)), &["`simulate`"]);
        let moved = rig.particles.prepare_blended(encoder, &view, None).unwrap();
        rig.particles.rebase(DAffine3::from_translation(DVec3::X)).unwrap();
        moved.draw(&mut host.pass(encoder, None)).unwrap();
        let later = rig.particles.prepare_blended(encoder, &view, None).unwrap();
        assert_refused(moved.draw(&mut host.pass(encoder, None)), &["`rebase`", "another view"]);
        later.draw(&mut host.pass(encoder, None)).unwrap();
    });
}

#[test]
fn too_many_views_and_a_viewport_outside_the_depth_are_refused() {
    let mut rig = Rig::new(json!([layer(1, json!({}))]));
    let (host, mut view) = (Attachments::new(&rig, UVec2::splat(SIZE)), Canvas::new().view);
    rig.gpu.run(|encoder| {
        let mut prepare = || rig.particles.prepare_blended(encoder, &view, None);
        let mut held: Vec<_> = (0..64).map(|_| prepare().unwrap()).collect();
        assert_refused(prepare(), &["64 prepared views", "Drop"]);
        held.pop();
        drop(prepare().unwrap());
        view.origin = Some(UVec2::X);
        let outside = rig.particles.prepare_blended(encoder, &view, Some(&host.depth));
        assert_refused(outside, &["depth", "128x128", "[129, 128]"]);
        view.origin = Some(UVec2::MAX);
        assert_refused(rig.particles.prepare_opaque(encoder, &view), &["view.origin"]);
    });
}
