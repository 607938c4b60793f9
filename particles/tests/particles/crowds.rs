//! Many emitters that come and go, and many effects at once.

use particles::glam::{Mat4, Vec3};
use particles::*;

use crate::canvas::{self, Canvas};
use crate::rig::*;

fn fountain() -> Value {
    let initial = json!({ "lifetime": 1, "velocity": [0, 2, 0], "size": 0.2 });
    json!([layer(0, json!({ "capacity": 100, "spawn": { "rate": 60 }, "initial": initial }))])
}

#[test]
fn memory_comes_back_after_a_crowd_and_those_who_stay_play_on() {
    let [mut quiet, mut crowded] = [(); 2].map(|()| Rig::new(fountain()));
    let add = |rig: &mut Rig, x| rig.particles.add_emitter(rig.effect, at(x, 0.0, 0.0)).unwrap();
    let mut crowd = Vec::from_iter((0..2000).map(|_| add(&mut crowded, -2.0)));
    let stayers = [add(&mut quiet, 2.0), add(&mut crowded, 2.0)];
    crowd.extend((0..100).map(|_| add(&mut crowded, -2.0)));
    for (rig, id) in [&mut quiet, &mut crowded].into_iter().zip(stayers) {
        rig.particles.emitter_mut(id).unwrap().burst("a", Vec3::X, 9).unwrap();
        Canvas::new().draw(rig.run(20, DT));
    }
    let (peak, before) =
        (crowded.particles.emitter_memory(), crowded.counters_of(stayers[1], "a", 20));
    crowd.iter().for_each(|&id| crowded.particles.remove_emitter(id).unwrap());
    crowded.gpu.run(|encoder| {
        crowded.particles.simulate(encoder, DT).unwrap();
        assert_eq!(crowded.particles.counters(stayers[1], "a").unwrap(), before);
    });
    quiet.run(1, DT);

    let latecomers = [add(&mut quiet, 3.0), add(&mut crowded, 3.0)];
    let [expected, found] =
        [&mut quiet, &mut crowded].map(|rig| Canvas::new().draw(rig.run(9, DT)));
    assert!(expected.sum().x > 10.0 && expected.difference(&found) < 1e-3);
    for [a, b] in [[quiet.id, crowded.id], stayers, latecomers] {
        assert_eq!(quiet.counters_of(a, "a", 30), crowded.counters_of(b, "a", 30));
    }
    let memory = crowded.particles.emitter_memory();
    assert!(
        memory <= quiet.particles.emitter_memory() && peak > 500 * memory,
        "{memory} of {peak}"
    );
    assert!(crowd.iter().all(|&id| crowded.particles.emitter_mut(id).is_err()));
}

#[test]
fn what_a_crowd_gives_back_counts_towards_the_memory_limit() {
    let mut rig = Rig::new(fountain());
    rig.particles.set_memory_limit(1 << 20);
    let crowd = std::iter::from_fn(|| rig.particles.add_emitter(rig.effect, Mat4::IDENTITY).ok());
    let crowd = Vec::from_iter(crowd);
    let other =
        rig.run(1, DT).particles.add_effect(&effect(fountain()), &Assets::default()).unwrap();
    crowd.iter().for_each(|&id| rig.particles.remove_emitter(id).unwrap());
    assert_refused(rig.particles.add_emitter(other, Mat4::IDENTITY), &["set_memory_limit"]);
    rig.run(1, DT).particles.add_emitter(other, Mat4::IDENTITY).unwrap();
}

#[test]
fn each_of_many_effects_has_its_own_inputs_and_its_turn_for_counters() {
    let mut rig = Rig::new(fountain());
    let emitters = Vec::from_iter((0..70).map(|nth| {
        let effect = rig.particles.add_effect(&effect(fountain()), &Assets::default()).unwrap();
        let id = rig.particles.add_emitter(effect, at(nth as f32, 0.0, 0.0)).unwrap();
        // So many steps at once overflow the buffer that all effects share.
        rig.particles.emitter_mut(id).unwrap().prewarm(2.0).unwrap();
        id
    }));
    rig.run(6, DT);
    for (nth, &id) in emitters.iter().enumerate() {
        let latest = || Some(rig.particles.counters(id, "a").unwrap()).filter(|it| it.step >= 4);
        let counters = arrival(latest);
        assert_eq!(counters.born, 120 + counters.step);
        if nth % 23 == 0 {
            let particles = rig.read_of(id, "a");
            assert!(
                particles.len() >= 59 && particles.iter().all(|it| it.position.x == nth as f32)
            );
        }
    }
    // Now that they have been read, one step brings them all.
    rig.run(1, DT);
    assert!(emitters.iter().all(|&id| rig.counters_of(id, "a", 7).born == 127));
}

#[test]
fn a_few_particles_look_the_same_when_a_crowd_out_of_view_lengthens_their_list() {
    let renders = [
        json!({}),
        json!({ "sort": true }),
        json!({ "geometry": "mesh", "mesh": "cube" }),
        json!({ "geometry": "trail" }),
    ];
    // Several sections of one slot, and several slots.
    for (render, (emitters, count)) in
        renders.iter().flat_map(|it| [(it, (1, 2500)), (it, (3, 300))])
    {
        // Two colours show the order, and a third of the box is out of view.
        let initial = json!({ "size": 0.4, "speed": 2, "color": [1, 0, 0, 0.7], "second_color": [0, 0, 1, 0.7] });
        let shape = json!({ "type": "box", "half_extents": [6, 3, 1] });
        let cloud = layer(count, json!({ "shape": shape, "initial": initial, "render": render }));
        let assets = Assets::default().mesh("cube", Mesh::cube());
        let mut rig = Rig::with(&effect(json!([cloud])), &assets, canvas::target());
        let add =
            |rig: &mut Rig, z| rig.particles.add_emitter(rig.effect, at(0.0, 0.0, z)).unwrap();
        (1..emitters).for_each(|_| _ = add(&mut rig, -1.0));
        let alone = Canvas::new().hardware_only().draw(rig.run(4, 0.05));
        (0..9).for_each(|_| _ = add(&mut rig, 100.0));
        let crowded = Canvas::new().hardware_only().draw(rig.run(1, 0.0));
        let difference = alone.worst_difference(&crowded);
        assert!(alone.sum().x > 100.0 && difference < 1e-3, "{render}, {count}: {difference}");
    }
}

#[test]
fn many_small_additive_effects_and_a_large_one_all_show() {
    let glow = |count| {
        let shape = json!({ "type": "box", "half_extents": [3, 3, 0] });
        let render = json!({ "blend": "additive", "profile": "square" });
        json!([layer(
            count,
            json!({ "shape": shape, "initial": { "size": 0.125 }, "render": render })
        )])
    };
    let mut rig = Rig::new(glow(3000));
    for _ in 0..20 {
        let small = rig.particles.add_effect(&effect(glow(100)), &Assets::default()).unwrap();
        rig.particles.add_emitter(small, Mat4::IDENTITY).unwrap();
    }
    // Each sprite covers four pixels.
    assert_near(Canvas::new().draw(rig.run(1, 0.0)).sum().x / 4.0, 5000.0, 25.0);
    assert_near(Canvas::new().computed_only().draw(&mut rig).sum().x / 4.0, 3000.0, 15.0);
}
