//! Adding, removing and rebasing, memory, counters and bad arguments.

use harness::Gpu;
use particles::glam::{DAffine3, DVec3, Mat4, Vec3};
use particles::wgpu::TextureFormat;
use particles::*;

use crate::canvas::{self, Canvas};
use crate::rig::*;

fn fountain(capacity: u32) -> Effect {
    let changes = json!({ "capacity": capacity, "spawn": { "rate": 4 }, "initial": { "velocity": [0, 1, 0] } });
    effect(json!([layer(0, changes)]))
}

#[test]
fn random_creation_and_destruction_disturbs_no_one_and_leaks_nothing() {
    let gpu: &'static Gpu = Box::leak(Box::new(Gpu::with_defaults()));
    let mut particles = Particles::new(&gpu.device, canvas::target()).unwrap();
    let effect = particles.add_effect(&fountain(500), &Assets::default()).unwrap();
    let id = particles.add_emitter(effect, Mat4::IDENTITY).unwrap();
    let mut rig = Rig { gpu, particles, effect, id };
    let mut dice = Dice(5);
    let mut round = |rig: &mut Rig| {
        let add =
            |rig: &mut Rig| rig.particles.add_effect(&fountain(300), &Assets::default()).unwrap();
        let mut effects = [add(rig), add(rig)];
        // Each emitter's handle, effect, x and steps lived.
        let mut live: Vec<(EmitterHandle, EffectHandle, f32, u32)> = Vec::new();
        for turn in 0..60 {
            match dice.below(12) {
                0 => {
                    let gone = std::mem::replace(&mut effects[dice.below(2)], add(rig));
                    rig.particles.remove_effect(gone).unwrap();
                    live.retain(|it| it.1 != gone);
                }
                1..=4 if !live.is_empty() => {
                    let (gone, ..) = live.swap_remove(dice.below(live.len()));
                    rig.particles.remove_emitter(gone).unwrap();
                    assert_refused(rig.particles.emitter_mut(gone), &["removed"]);
                }
                _ => {
                    let (effect, x) = (effects[dice.below(2)], turn as f32);
                    live.push((
                        rig.particles.add_emitter(effect, at(x, 0.0, 0.0)).unwrap(),
                        effect,
                        x,
                        0,
                    ));
                }
            }
            if dice.below(2) == 0 {
                rig.run(1, 0.25);
                live.iter_mut().for_each(|it| it.3 += 1);
            }
        }
        Canvas::new().draw(rig);
        assert!(live.len() > 3);
        for (id, _, x, steps) in live {
            let own = rig.read_of(id, "a");
            assert_eq!(own.len() as u32, steps);
            own.iter().for_each(|it| assert_close(it.position, [x, it.age, 0.0], 1e-4));
        }
        effects.into_iter().for_each(|effect| rig.particles.remove_effect(effect).unwrap());
        // Pushes the staging buffers of the removed effects out of the spares.
        rig.run(40, 0.0).run(1, 0.0);
        let counts = gpu.device.get_internal_counters().hal;
        let objects =
            [counts.buffers, counts.bind_groups, counts.compute_pipelines, counts.render_pipelines];
        (rig.particles.emitter_memory(), objects.map(|count| count.read()))
    };
    let first = round(&mut rig);
    assert!(first.1[0] > 0, "wgpu counts nothing");
    assert_eq!(round(&mut rig), first);
    rig.particles.remove_emitter(rig.id).unwrap();
    assert_eq!(rig.particles.emitter_memory(), 0);
}

#[test]
fn a_raindrop_takes_under_37_bytes_with_every_buffer_counted() {
    let mut rain = Effect::from_json(include_str!("../../effects/rain.json")).unwrap();
    rain.layers.truncate(1);
    (rain.layers[0].capacity, rain.layers[0].on_death) = (100_000, Vec::new());
    let mut rig = Rig::with(&rain, &Assets::default(), canvas::target());
    Canvas::new().draw(rig.run(1, DT));
    assert_near(rig.particles.emitter_memory() as f32 / 1e5, 36.2, 0.1);
}

#[test]
fn emitters_beyond_one_buffer_spill_into_another() {
    // Two of these fill the default 128 MiB.
    let mut rig = Rig::with(&fountain(2 << 20), &Assets::default(), canvas::target());
    let others =
        [1.0, 2.0].map(|x| rig.particles.add_emitter(rig.effect, at(x, 0.0, 0.0)).unwrap());
    rig.particles.emitter_mut(others[1]).unwrap().burst("a", Vec3::X * 2.0, 70_000).unwrap();
    rig.run(2, 0.5);
    assert_eq!(
        [rig.id, others[0], others[1]].map(|id| rig.counters_of(id, "a", 2).alive),
        [4, 4, 70_004]
    );
    let picture = Canvas::new().draw(&mut rig);
    assert!([0.0, 1.0, 2.0].iter().all(|&x| picture.at(x, 0.375).w > 0.1));
}

#[test]
fn a_rebase_moves_and_turns_particles_emitters_spheres_and_waiting_bursts() {
    let sphere = json!({ "type": "sphere_collision", "center": [4, 0, 0], "radius": 1, "dynamic": true, "kill": true });
    let changes = json!({ "capacity": 50, "spawn": { "rate": 4 }, "initial": { "velocity": [1, 0, 0] }, "modifiers": [sphere] });
    let [mut plain, mut moved] = [(); 2].map(|()| Rig::new(json!([layer(0, changes.clone())])));
    for rig in [&mut plain, &mut moved] {
        rig.run(4, 0.5).emitter().burst("a", Vec3::Y * 5.0, 1).unwrap();
    }
    let (turn, shift) = (Mat4::from_rotation_y(1.0), at(-2000.0, 3.0, 10.0));
    moved.particles.rebase(DAffine3::from_mat4(turn.as_dmat4())).unwrap();
    moved.particles.rebase(DAffine3::from_mat4(shift.as_dmat4())).unwrap();
    for steps in [0, 4] {
        let (expected, found) = (plain.run(steps, 0.5).read("a"), moved.run(steps, 0.5).read("a"));
        assert_eq!(found.len(), expected.len());
        for expected in expected {
            let found = found.iter().find(|it| it.age == expected.age).unwrap();
            assert_close(found.position, (shift * turn).transform_point3(expected.position), 1e-3);
            assert_close(found.velocity, turn.transform_vector3(expected.velocity), 1e-5);
        }
    }
    assert_eq!(moved.counters("a", 8).contacts, [4]);
}

#[test]
fn counters_wait_for_the_submit_and_never_show_a_slots_last_owner() {
    let mut rig = Rig::with(&fountain(50), &Assets::default(), canvas::target());
    let old = rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap();
    rig.gpu.run(|encoder| {
        rig.particles.simulate(encoder, 1.0).unwrap();
        assert_eq!(rig.particles.counters(old, "a").unwrap(), Counters::default());
    });
    assert_eq!(rig.counters_of(old, "a", 1).born, 4);
    rig.particles.remove_emitter(old).unwrap();
    let new = rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).unwrap();
    assert_eq!(rig.particles.counters(new, "a").unwrap(), Counters::default());
    assert_refused(rig.particles.counters(old, "a"), &["removed"]);
    assert_eq!(rig.run(2, 1.0).counters_of(new, "a", 3).born, 8);
}

#[test]
fn an_effect_that_has_died_out_records_no_work_and_wakes_for_a_burst() {
    let mut rig = Rig::new(json!([layer(5, json!({ "initial": { "lifetime": 1, "size": 2 } }))]));
    assert!(Canvas::new().draw(rig.run(1, 0.5)).at(0.0, 0.0).w > 0.9);
    assert_eq!(rig.run(1, 0.5).counters("a", 2).alive, 0);
    // Its counters advance although this encoder is never submitted.
    rig.particles
        .simulate(&mut rig.gpu.device.create_command_encoder(&Default::default()), 0.5)
        .unwrap();
    assert_eq!(rig.counters("a", 3).born, 5);
    assert_eq!(Canvas::new().draw(&mut rig).sum().w, 0.0);

    rig.emitter().burst("a", Vec3::X * 2.0, 3).unwrap();
    assert_eq!(rig.run(2, 0.25).counters("a", 5).alive, 3);
    assert!(rig.read("a").iter().all(|it| it.age == 0.5));
    assert!(Canvas::new().draw(&mut rig).at(2.0, 0.0).w > 0.9);
}

#[test]
fn bad_arguments_are_refused_and_change_nothing() {
    let mut rig = Rig::with(&fountain(50), &Assets::default(), canvas::target());
    let canvas = Canvas::new();
    let depth = canvas.texture(&rig, TextureFormat::Depth32Float, 1);
    let not_depth = canvas.texture(&rig, TextureFormat::R32Float, 1);
    rig.gpu.run(|encoder| {
        for dt in [f32::NAN, -1.0, f32::INFINITY] {
            assert_refused(rig.particles.simulate(encoder, dt), &["dt", "allowed: 0 to"]);
        }
        let mut prepare = |change: fn(&mut View), depth| {
            let mut view = canvas.view.clone();
            change(&mut view);
            rig.particles.prepare_view(encoder, &view, Some(depth))
        };
        assert_refused(prepare(|view| view.size.x = 0, &depth), &["view.size"]);
        assert_refused(prepare(|view| view.size.x = 9, &depth), &["depth", "128x128"]);
        assert_refused(prepare(|view| view.exposure = f32::NAN, &depth), &["view.exposure"]);
        assert_refused(
            prepare(|view| view.clip_from_view = Mat4::ZERO, &depth),
            &["clip_from_view"],
        );
        assert_refused(prepare(|_| (), &not_depth), &["depth texture"]);
    });
    assert_refused(rig.emitter().set_transform(Mat4::NAN), &["transform"]);
    assert_refused(rig.emitter().teleport(Mat4::from_scale(Vec3::X)), &["transform", "zero"]);
    assert_refused(rig.emitter().set_rate_scale(-1.0), &["scale"]);
    assert_refused(rig.emitter().prewarm(1e6), &["seconds", "600"]);
    assert_refused(rig.emitter().burst("b", Vec3::ZERO, 1), &["`b`", "`a`"]);
    assert_refused(rig.emitter().burst("a", Vec3::NAN, 1), &["position[0]"]);
    let stretched = [DVec3::splat(2.0), DVec3::new(1.0, -1.0, 1.0)].map(DAffine3::from_scale);
    for bad in stretched.into_iter().chain([DAffine3::from_translation(DVec3::NAN)]) {
        assert_refused(rig.particles.rebase(bad), &["new_from_old", "no scale or mirror"]);
    }
    let after = rig.run(1, 1.0).read("a");
    assert!(after.len() == 4 && after.iter().all(|it| it.position == Vec3::Y * it.age));

    let device = &rig.gpu.device;
    assert_refused(Particles::new(device, Target::new(TextureFormat::Rgba32Float)), &["blend"]);
    assert_refused(Particles::new(device, canvas::target().sample_count(3)), &["samples"]);
    let colour_as_depth = canvas::target().depth(TextureFormat::R8Unorm, DepthDirection::Standard);
    assert_refused(Particles::new(device, colour_as_depth), &["depth format"]);
    let mut stranger = Particles::new(device, canvas::target()).unwrap();
    assert_refused(stranger.add_emitter(rig.effect, Mat4::IDENTITY), &["another"]);
}

#[test]
fn a_target_whose_format_needs_a_feature_that_the_device_lacks_is_refused() {
    let new = |target| Particles::new(&Gpu::shared().device, target);
    let depth = TextureFormat::Depth32FloatStencil8;
    assert_refused(new(canvas::target().depth(depth, DepthDirection::Standard)), &["depth format"]);
    for color in [TextureFormat::Rgba16Unorm, TextureFormat::Bc1RgbaUnorm] {
        assert_refused(new(Target::new(color)), &["colour format"]);
    }
}

/// The compiler checks this: a host may keep any of them on any thread.
const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(Particles, EmitterMut, Effect, Assets, Heightmap, Snapshot, Error)>();
};
