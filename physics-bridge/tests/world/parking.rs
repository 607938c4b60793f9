//! Bodies that wait while the player is far away.

use physics_bridge::glam::Vec3;
use physics_bridge::{Activity, Parking};

use crate::scene::*;

#[test]
fn a_distant_body_waits_until_the_player_and_its_ground_are_back() {
    let mut world = world_on(slope(10.0));
    let [rolling, pinned] = [0.0, 20.0].map(|z| rest_ball(&mut world, toy(), 50.0, z));
    world.pin(pinned).unwrap();
    let mut parking = Parking::new(500.0).unwrap();
    let mut rolled = |focus: Vec3, ground_is_final: bool| {
        let before = state(&world, rolling).position;
        for body in [rolling, pinned] {
            parking.tend(&mut world, body, focus, ground_is_final).unwrap();
        }
        run(&mut world, 1.0);
        let moved = state(&world, rolling).position.distance(before) > 0.1;
        assert_eq!(parking.is_parked(rolling), !moved);
        assert_eq!(state(&world, pinned).activity, Activity::Pinned);
        moved
    };
    assert!(rolled(Vec3::ZERO, false));
    assert!(!rolled(Vec3::X * 900.0, true));
    assert!(!rolled(Vec3::ZERO, false));
    assert!(rolled(Vec3::ZERO, true));
    assert!(Parking::new(f32::NAN).is_err());
}
