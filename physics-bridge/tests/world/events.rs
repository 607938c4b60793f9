//! Contact events.

use physics_bridge::glam::Vec3;
use physics_bridge::{Character, ContactPhase, Touched};

use crate::scene::*;

#[test]
fn a_push_starts_and_ends_once() {
    let mut world = world_on(flat);
    let ball = rest_ball(&mut world, toy(), 0.0, 0.3);
    let fox = stand(&mut world, Character::default(), -5.0, Vec3::X);
    run(&mut world, 1.0);
    world.steer(fox, Vec3::X * 6.0).unwrap();
    let mut events = Vec::new();
    watch(&mut world, 3.0, |world| {
        events
            .extend(world.contact_events().iter().filter(|e| e.other != Touched::Ground).copied());
        if !events.is_empty() {
            world.steer(fox, Vec3::NEG_X).unwrap();
        }
    });
    assert_eq!(events.len(), 2, "{events:?}");
    assert!(events[0].started_between(fox, ball) && events[0].started_between(ball, fox));
    // The normal rises 42° from the small sphere to the large one.
    assert_near(events[0].speed, 6.0 * 0.745, 0.3);
    assert_eq!(events[1].phase, ContactPhase::Ended);
    assert!(!events[1].started_between(fox, ball));
}

#[test]
fn the_ground_is_one_thing_across_borders_swaps_and_sleep() {
    let mut world = world();
    add(&mut world, tile([-20.0, -10.0], 20.0, 5, flat));
    let mut second = add(&mut world, tile([0.0, -10.0], 20.0, 5, flat));
    let mut ball = toy();
    ball.restitution = 0.0;
    let ball = world.add_ball(ball, Vec3::new(-8.0, 2.5, 0.0)).unwrap();
    world.set_velocity(ball, Vec3::X * 6.0).unwrap();
    let mut events = Vec::new();
    watch(&mut world, 12.0, |world| {
        events.extend_from_slice(world.contact_events());
        if world.steps() % 250 == 0 {
            let (shape, pose) = tile([0.0, -10.0], 20.0, 7, flat);
            second = world.swap_ground(&[second], &[(&shape, pose)]).unwrap()[0];
        }
    });
    assert!(state(&world, ball).position.x > 2.0);
    assert_eq!(events.len(), 1, "{events:?}");
    assert_eq!((events[0].body, events[0].other), (ball, Touched::Ground));
    assert_near(events[0].speed, 4.2, 0.3);

    world.remove_body(ball).unwrap();
    run(&mut world, DT);
    assert_eq!(world.contact_events()[0].phase, ContactPhase::Ended);
    world.advance(0.0).unwrap();
    assert!(world.contact_events().is_empty());
}
