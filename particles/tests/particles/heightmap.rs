//! The heightmap on the CPU.

use particles::Heightmap;
use particles::glam::{UVec2, Vec2};

use crate::rig::*;

fn saddle(place: Vec2) -> Option<f32> {
    Some(place.x * place.y + 3.0 * place.x)
}

#[test]
fn it_is_bilinear_between_nodes_and_absent_outside_them() {
    let map = heightmap(9, 0.5, saddle);
    assert_eq!((map.origin(), map.nodes()), (Vec2::splat(-2.0), UVec2::splat(9)));
    for place in [Vec2::new(0.3, -1.1), Vec2::splat(2.0), Vec2::splat(-2.0)] {
        assert_near(map.height_at(place).unwrap(), saddle(place).unwrap(), 1e-5);
    }
    assert_eq!([Vec2::X * 2.01, Vec2::NAN].map(|place| map.height_at(place)), [None; 2]);
}

#[test]
fn scrolling_keeps_every_height_in_place_and_bakes_only_what_enters() {
    let mut map = Heightmap::new(UVec2::new(12, 7), 0.5).unwrap();
    assert_eq!(map.bake(|patch| patch.fill(saddle)), 84);
    let (mut dice, mut center) = (Dice(1), Vec2::ZERO);
    for _ in 0..300 {
        let step = Vec2::new(dice.below(29) as f32 - 14.0, dice.below(17) as f32 - 8.0);
        center += step * 0.5;
        map.center_on(center + 0.2).unwrap();
        let kept = (Vec2::new(12.0, 7.0) - step.abs()).max(Vec2::ZERO).element_product() as usize;
        assert_eq!(map.heights().iter().filter(|height| !height.is_nan()).count(), kept);
        assert_eq!(map.bake(|patch| patch.fill(saddle)), 84 - kept);
        for (index, height) in map.heights().iter().enumerate() {
            let node = map.origin() + Vec2::new((index % 12) as f32, (index / 12) as f32) * 0.5;
            assert_eq!(Some(*height), saddle(node));
        }
    }
}

#[test]
fn invalidated_nodes_keep_their_heights_and_are_baked_once() {
    let mut map = heightmap(100, 1.0, |_| Some(1.0));
    map.invalidate(Vec2::splat(0.5), Vec2::splat(1.5));
    map.invalidate(Vec2::splat(2.0), Vec2::splat(3.0));
    map.invalidate(Vec2::splat(500.0), Vec2::INFINITY);
    assert_eq!(map.height_at(Vec2::ONE), Some(1.0));
    assert_eq!(map.bake(|patch| patch.fill(|_| Some(2.0))), 9 + 4 - 1);
    assert_eq!([1.0, -1.0].map(|x| map.height_at(Vec2::splat(x))), [Some(2.0), Some(1.0)]);

    let diagonal = || (-45..45).map(|at| Vec2::splat(at as f32));
    diagonal().for_each(|node| map.invalidate(node, node));
    map.bake(|patch| patch.fill(|_| Some(3.0)));
    assert!(diagonal().all(|node| map.height_at(node) == Some(3.0)));
    map.invalidate_all();
    assert_eq!([(); 2].map(|()| map.bake(|_| ())), [10_000, 0]);
}

#[test]
fn corners_in_any_order_or_with_a_nan_leave_no_changed_node_unmarked() {
    let mut map = heightmap(9, 1.0, saddle);
    map.invalidate(Vec2::new(2.0, -1.0), Vec2::new(-1.0, 1.0));
    assert_eq!(map.bake(|_| ()), 4 * 3);
    map.invalidate(Vec2::ZERO, Vec2::new(1.0, f32::NAN));
    assert_eq!(map.bake(|_| ()), 81);
}

#[test]
fn bad_sizes_and_places_are_refused() {
    assert_refused(Heightmap::new(UVec2::new(1, 9), 1.0), &["nodes", "2 to 4096"]);
    assert_refused(Heightmap::new(UVec2::splat(9), 0.0), &["cell_size"]);
    assert_refused(heightmap(9, 1.0, saddle).center_on(Vec2::NAN), &["center", "NaN"]);
}
