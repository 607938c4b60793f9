//! The order of blending: of effects, of layers, and within a layer.

use particles::glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use particles::wgpu::TextureFormat;
use particles::{Assets, DepthDirection, EmitterHandle, Mesh, Particles, Target, Vertex};

use crate::canvas::{self, Canvas, Picture};
use crate::rig::*;

/// With this much room, in a view of under a million pixels, a layer takes the compute rasteriser.
pub const ROOMY: u32 = 5000;

/// A layer of one square at the origin. The compute rasteriser takes it up to a size of 0.6.
pub fn square(name: &str, capacity: u32, size: f32, color: [f32; 4], blend: &str) -> Value {
    let (initial, render) =
        (json!({ "size": size, "color": color }), json!({ "profile": "square", "blend": blend }));
    layer(1, json!({ "name": name, "capacity": capacity, "initial": initial, "render": render }))
}

#[track_caller]
fn assert_color(found: Vec4, expected: [f32; 4]) {
    assert!(found.abs_diff_eq(expected.into(), 0.006), "found {found}, expected {expected:?}");
}

#[test]
fn small_sparks_show_over_the_large_smoke_of_an_earlier_layer() {
    for capacity in [1, ROOMY] {
        let smoke = square("smoke", 1, 2.0, [0.1, 0.1, 0.1, 1.0], "alpha");
        let sparks = square("sparks", capacity, 0.25, [4.0, 2.0, 0.3, 1.0], "additive");
        let mut rig = Rig::new(json!([smoke, sparks]));
        assert_color(Canvas::new().draw(rig.run(1, DT)).at(0.0, 0.0), [4.1, 2.1, 0.4, 1.0]);
    }
}

#[test]
fn a_small_sprite_hides_that_of_an_earlier_layer_or_effect_however_bright() {
    for capacity in [1, ROOMY] {
        let bright = square("bright", capacity, 0.25, [200.0, 0.0, 0.0, 1.0], "alpha");
        let white = square("white", capacity, 0.25, [1.0; 4], "alpha");
        let mut layers = Rig::new(json!([bright, white]));
        assert_color(Canvas::new().draw(layers.run(1, DT)).at(0.0, 0.0), [1.0; 4]);

        let mut effects = Rig::new(json!([bright]));
        let later = effects.particles.add_effect(&effect(json!([white])), &Assets::default());
        effects.particles.add_emitter(later.unwrap(), Mat4::IDENTITY).unwrap();
        assert_color(Canvas::new().draw(effects.run(1, DT)).at(0.0, 0.0), [1.0; 4]);
    }
}

#[test]
fn a_sprite_that_outgrows_the_rasteriser_keeps_its_place_between_two_layers() {
    let mut growing = square("growing", ROOMY, 1.0, [1.0; 4], "alpha");
    growing["initial"]["lifetime"] = 1.into();
    growing["modifiers"] = json!([{ "type": "size_over_lifetime", "start": 0.2, "end": 1.5 }]);
    let under = square("under", ROOMY, 2.0, [0.1, 0.1, 0.1, 1.0], "alpha");
    let over = square("over", ROOMY, 0.25, [0.0, 0.0, 1.0, 0.5], "alpha");
    let mut rig = Rig::new(json!([under, growing, over]));
    for _ in 0..9 {
        assert_color(Canvas::new().draw(rig.run(1, 0.1)).at(0.0, 0.0), [0.5, 0.5, 1.0, 1.0]);
    }
}

#[test]
fn an_8_bit_target_clips_each_layer_before_the_next_covers_it() {
    let glare = square("glare", ROOMY, 0.25, [4.0, 0.75, 0.25, 1.0], "additive");
    let veil = square("veil", ROOMY, 2.0, [0.0, 0.0, 0.0, 0.5], "alpha");
    let last = square("last", ROOMY, 0.25, [0.0, 0.0, 0.0, 0.2], "alpha");
    let format = TextureFormat::Rgba8Unorm;
    let effect = effect(json!([glare, veil, last]));
    let mut rig = Rig::with(&effect, &Assets::default(), Target::new(format));
    let canvas =
        || Canvas { format, has_depth: false, background: Vec4::splat(0.5), ..Canvas::new() };
    for canvas in [canvas(), canvas().hardware_only()] {
        assert_color(canvas.draw(rig.run(1, DT)).at(0.0, 0.0), [0.4, 0.4, 0.3, 0.8]);
    }
}

/// A layer whose own picture is specified: it is additive, of one colour, or sorted.
fn random_layer(dice: &mut Dice, name: usize) -> Value {
    let mut color = [(); 4].map(|()| (1 + dice.below(8)) as f32 / 8.0);
    color[dice.below(3)] *= [1.0, 3.0][dice.below(2)];
    let blend = ["alpha", "alpha", "additive", "additive", "premultiplied"][dice.below(5)];
    let mut render = json!({
        "blend": blend,
        "profile": (["disc", "soft", "square"][dice.below(3)]),
        "softness": ([0.0, 0.5][dice.below(2)]),
    });
    match dice.below(10) {
        0 => render["geometry"] = "ribbon".into(),
        1 => (render["geometry"], render["mesh"]) = ("mesh".into(), "cube".into()),
        2 => render["sort"] = true.into(),
        3 => render["facing"] = "velocity".into(),
        _ => {}
    }
    let varied = blend == "additive" || render["sort"] == true;
    let size = [[0.01, 0.3], [0.2, 1.2], [0.05, 0.8], [1.0, 3.0]][dice.below(4)];
    let changes = json!({
        "name": name.to_string(),
        "capacity": ([40, ROOMY, ROOMY][dice.below(3)]),
        "spawn": {},
        "shape": { "type": "sphere", "radius": 1.5 },
        "initial": { "size": size, "speed": 5, "color": color },
        "modifiers": if varied { json!([{ "type": "color_by_velocity" }]) } else { json!([]) },
        "render": render,
    });
    layer(0, changes)
}

/// The particles of one layer of one effect.
struct Bursts {
    layer: String,
    each: Vec<(EmitterHandle, Vec3, u32)>,
}

/// Leaves alive only the particles of `layers`, and the same ones each time.
fn show(rig: &mut Rig, emitters: &[EmitterHandle], layers: &[Bursts]) {
    emitters.iter().for_each(|&id| rig.particles.emitter_mut(id).unwrap().reset());
    for Bursts { layer, each } in layers {
        for &(id, place, count) in each {
            rig.particles.emitter_mut(id).unwrap().burst(layer, place, count).unwrap();
        }
    }
    rig.run(1, 0.0);
}

/// The reference is each layer drawn alone by the hardware, and then blended in order on the CPU.
#[test]
fn seeded_layers_and_effects_composite_in_order_on_either_path_at_any_size() {
    let assets = Assets::default().mesh("cube", Mesh::cube());
    for seed in 0..6 {
        let dice = &mut Dice(seed);
        let format = [TextureFormat::Rgba16Float, TextureFormat::Rgba8Unorm][seed as usize % 2];
        let most = if format == TextureFormat::Rgba8Unorm { Vec4::ONE } else { Vec4::MAX };
        let target =
            Target::new(format).depth(TextureFormat::Depth32Float, DepthDirection::Reversed);
        let unseen = effect(json!([layer(0, json!({ "render": { "geometry": "none" } }))]));
        let mut rig = Rig::with(&unseen, &assets, target);
        let effects = [(); 3].map(|()| {
            let layers: Vec<_> = (0..3).map(|name| random_layer(dice, name)).collect();
            let effect = rig.particles.add_effect(&effect(json!(layers)), &assets).unwrap();
            [(); 2].map(|()| rig.particles.add_emitter(effect, Mat4::IDENTITY).unwrap())
        });
        for trial in 0..3 {
            let mut layers = Vec::new();
            for (emitters, name) in effects.iter().flat_map(|it| [0, 1, 2].map(|name| (it, name))) {
                let each = emitters.map(|id| {
                    let place = Vec3::from_array([(); 3].map(|()| dice.below(200) as f32 / 100.0));
                    (id, place - 1.0, [0, 5, 30][dice.below(3)])
                });
                layers.push(Bursts { layer: name.to_string(), each: each.into() });
            }
            let mut canvas = Canvas { format, ..Canvas::new() }.wall(-1.0).hardware_only();
            canvas.view.size = UVec2::new(70 + dice.below(90) as u32, 70 + dice.below(90) as u32);
            let background = Vec4::new(0.2, 0.7, 0.4, 1.0);
            show(&mut rig, effects.as_flattened(), &[]);
            let mut expected = canvas.draw(&mut rig);
            expected.pixels.fill(background);
            for alone in layers.chunks(1) {
                show(&mut rig, effects.as_flattened(), alone);
                for (under, over) in expected.pixels.iter_mut().zip(canvas.draw(&mut rig).pixels) {
                    *under = (over + *under * (1.0 - over.w)).min(most);
                }
            }
            assert!(expected.pixels.iter().filter(|&&it| it != background).count() > 500);

            show(&mut rig, effects.as_flattened(), &layers);
            canvas.background = background;
            for limit in [0, 16, 128, 4096] {
                canvas.view.compute_raster_limit = limit;
                let worst = expected.worst_difference(&canvas.draw(&mut rig));
                assert!(worst < 0.04, "seed {seed}, trial {trial}, limit {limit}: {worst}");
            }
        }
    }
}

#[test]
fn a_pile_of_sprites_of_one_colour_keeps_that_colour() {
    let mut pile = square("pile", 30_000, 0.125, [100.0, 8.0, 0.25, 1.0], "alpha");
    pile["spawn"]["bursts"][0]["count"] = 30_000.into();
    let veil = square("veil", ROOMY, 0.125, [0.0, 0.0, 0.0, 0.5], "alpha");
    for (layers, share) in [(json!([pile]), 1.0), (json!([pile, veil]), 0.5)] {
        let mut rig = Rig::new(layers);
        rig.run(1, DT);
        // The second view must find nothing left of the first.
        for _ in 0..2 {
            let found = Canvas::new().computed_only().draw(&mut rig).at(0.0, 0.0);
            assert_color(found / Vec4::new(100.0, 8.0, 0.25, 1.0), [share, share, share, 1.0]);
        }
    }
}

#[test]
fn a_views_memory_does_not_grow_with_the_layers() {
    let gpu: &'static harness::Gpu = Box::leak(Box::new(harness::Gpu::with_defaults()));
    let bytes_for_a_view = |layers: usize| {
        let squares = (0..layers).map(|at| square(&at.to_string(), ROOMY, 0.01, [1.0; 4], "alpha"));
        let mut particles = Particles::new(&gpu.device, canvas::target()).unwrap();
        let effect = particles.add_effect(&effect(squares.collect()), &Assets::default()).unwrap();
        let id = particles.add_emitter(effect, Mat4::IDENTITY).unwrap();
        let mut rig = Rig { gpu, particles, effect, id };
        let [small, large] = [8, 512].map(|side| {
            let mut canvas = Canvas::new();
            canvas.view.size = UVec2::splat(side);
            canvas.draw(rig.run(1, DT));
            let counts = gpu.device.get_internal_counters().hal;
            counts.buffer_memory.read() + counts.texture_memory.read()
        });
        (large - small) as f32 / (512.0 * 512.0)
    };
    let (two, twelve) = (bytes_for_a_view(2), bytes_for_a_view(12));
    assert!(two >= 16.0 && twelve < two + 1.0, "{two} and {twelve} bytes a pixel");
}

/// Red in front of the origin, and blue behind it.
fn colored_by_side() -> Value {
    let behind = json!(["less", ["z", "position"], 0]);
    let color = json!(["select", behind, [0, 0, 1, 1], [1, 0, 0, 1]]);
    let actions = json!([{ "type": "set", "attribute": "color", "value": color }]);
    json!([{ "type": "expression", "graph": { "actions": actions } }])
}

#[test]
fn sorting_spans_emitters_that_have_spilled_into_another_buffer() {
    // One emitter of this layer takes over half of the default 128 MiB.
    let bulk = json!({ "name": "bulk", "capacity": 2_100_000, "render": { "geometry": "none" } });
    let mut sorted = square("sorted", 4, 1.0, [1.0; 4], "alpha");
    (sorted["render"]["sort"], sorted["modifiers"]) = (true.into(), colored_by_side());
    let mut rig = Rig::new(json!([layer(0, bulk), sorted])).placed(at(0.0, 0.0, 1.0));
    let far = rig.particles.add_emitter(rig.effect, at(0.4, 0.0, -1.0)).unwrap();
    let picture = Canvas::new().draw(rig.run(1, DT));
    assert_color(picture.at(0.2, 0.0), [1.0, 0.0, 0.0, 1.0]);
    assert_color(picture.at(0.7, 0.0), [0.0, 0.0, 1.0, 1.0]);
    rig.particles.remove_emitter(rig.id).unwrap();
    assert_color(Canvas::new().draw(&mut rig).at(0.2, 0.0), [0.0, 0.0, 1.0, 1.0]);
    rig.particles.remove_emitter(far).unwrap();
    assert_eq!(rig.particles.emitter_memory(), 0);
}

#[test]
fn more_emitters_than_can_be_sorted_together_are_refused() {
    let changes = json!({ "capacity": 2_000_000, "render": { "sort": true } });
    let mut rig = Rig::new(json!([layer(0, changes)]));
    let second = rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap();
    let third = rig.particles.add_emitter(rig.effect, Mat4::IDENTITY);
    assert!(matches!(third, Err(particles::Error::OverLimit { limit: 2, .. })));
    assert_refused(third, &["layers[0].render.sort", "max_buffer_size"]);
    rig.particles.remove_emitter(second).unwrap();
    rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap();
}

/// One mesh particle, lit so that red is how far each surface's normal leans towards +X.
fn mesh_picture(mesh: &Mesh, rotation: f32, view_from_world: Mat4) -> Picture {
    let render = json!({ "geometry": "mesh", "mesh": "it", "facing": "axis", "lit": true });
    let changes = json!({ "initial": { "size": 2, "rotation": rotation }, "render": render });
    let assets = Assets::default().mesh("it", mesh.clone());

    let mut rig = Rig::with(&effect(json!([layer(1, changes)])), &assets, canvas::target());
    let mut canvas = Canvas::new();
    let view = &mut canvas.view;
    view.view_from_world *= view_from_world;
    (view.light_direction, view.light_color, view.ambient) = (Vec3::X, Vec3::X, Vec3::ZERO);
    canvas.draw(rig.run(1, DT))
}

#[test]
fn the_near_parts_of_a_concave_mesh_hide_its_far_parts() {
    // Two plates that show from both sides. That at +Z has normals of +X, and the other of -X.
    let plate = |z: f32| {
        [(-1.0, -1.0), (1.0, -1.0), (0.0, 1.0)]
            .map(|(x, y)| Vertex::new(Vec3::new(x, y, z), Vec3::X * z.signum(), Vec2::ZERO))
    };
    let indices = [0, 1, 2, 0, 2, 1, 3, 4, 5, 3, 5, 4];
    let mesh = Mesh::new([plate(0.2), plate(-0.2)].as_flattened(), &indices).unwrap();
    let half_turn = std::f32::consts::PI;
    for (rotation, orbit, red) in [(0.0, 0.0, 1.0), (0.0, half_turn, 0.0), (half_turn, 0.0, 1.0)] {
        let picture = mesh_picture(&mesh, rotation, Mat4::from_rotation_y(orbit));
        assert_color(picture.at(0.0, 0.0), [red, 0.0, 0.0, 1.0]);
    }
}

#[test]
fn a_mirrored_view_shows_a_meshs_front() {
    let mirror = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
    let [plain, mirrored] = [Mat4::IDENTITY, mirror].map(|it| mesh_picture(&Mesh::cube(), 0.6, it));
    assert!(plain.sum().x > 100.0 && plain.difference(&mirrored) < 0.01);
}
