use demo::HeightmapBake;
use geo_terrain::{Geodetic, TerrainSource};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, vec3};

use crate::game::world::{Start, World};
use crate::rig::{self, Dice};

/// The widest disagreement among a ray on the colliders, `height_at` and the heightmap.
fn spread(world: &World, bake: &HeightmapBake, at: Vec2) -> f32 {
    let ray =
        world.land.physics.cast_ray(vec3(at.x, 2000.0, at.y), Vec3::NEG_Y, 5000.0).unwrap().point;
    let Geodetic { lon, lat, .. } = world.land.frame.to_geodetic(ray);
    let height = world.land.scene.height_at(lon, lat).unwrap().ellipsoidal_height;
    let heights = [
        ray.y,
        world.land.frame.to_world(Geodetic::new(lon, lat, height)).y,
        bake.map().height_at(at).unwrap(),
    ];
    heights.into_iter().fold(f32::MIN, f32::max) - heights.into_iter().fold(f32::MAX, f32::min)
}

/// The worst spread at nodes and between them, on a heightmap around `center`.
fn worst_spreads(world: &World, center: Vec3) -> (f32, f32) {
    let mut bake = HeightmapBake::new().unwrap();
    bake.bake(&world.land.scene, &world.land.frame, center).unwrap();
    let map = bake.map();
    let mut dice = Dice(7);
    let cells = (map.nodes() - UVec2::ONE).as_vec2();
    (0..20_000).fold((0.0_f32, 0.0_f32), |(nodes, between), _| {
        let cell = Vec2::new(dice.roll(), dice.roll()) * cells;
        let spread = |cell: Vec2| spread(world, &bake, map.origin() + cell * map.cell_size());
        (nodes.max(spread(cell.floor())), between.max(spread(cell)))
    })
}

#[test]
fn rays_heights_and_the_heightmap_agree_on_the_generated_canyon() {
    let mut world = rig::world("generated", Start::default());
    rig::stream_until(&mut world, |world| world.cast.is_some());
    // Sheer cliffs have creases that no grid can follow, so between nodes only the plateau counts.
    assert!(worst_spreads(&world, Vec3::ZERO).0 < 0.02);
    let (nodes, between) = worst_spreads(&world, vec3(-200.0, 0.0, 200.0));
    assert!(nodes < 0.02 && between < 0.1, "{nodes} m at nodes, {between} m between");
}

#[test]
#[ignore = "needs FOXRAIN_TEST_DATA"]
fn rays_heights_and_the_heightmap_agree_on_the_real_canyon() {
    let source =
        TerrainSource::open(&rig::data("mather-point/terrain"), &Default::default()).unwrap();
    for relief in [0.0, 1.0] {
        let mut world = rig::world_with(source.clone(), Start::default(), relief);
        rig::stream_until(&mut world, |world| world.cast.is_some());
        for center in [Vec3::ZERO, vec3(80.0, 0.0, -80.0), vec3(-250.0, 0.0, 100.0)] {
            let (nodes, between) = worst_spreads(&world, center);
            println!("around {center}: {nodes} m at nodes, {between} m between");
            if relief > 0.0 && center.x >= 0.0 {
                // Off the plateau, relief has cliffs so sheer that a millimetre aside is centimetres up.
                assert!(nodes < 0.05);
            } else {
                assert!(nodes < 0.02 && between < 0.1);
            }
        }
    }
}

#[test]
fn only_new_cells_are_baked_and_the_grid_never_swims() {
    let mut world = rig::loaded("generated", Start::default());
    rig::stream_until(&mut world, |world| world.land.scene.is_idle());
    let mut bake = HeightmapBake::new().unwrap();
    let cell = bake.map().cell_size();
    let mut bake_at = |cells: f32| {
        let baked =
            bake.bake(&world.land.scene, &world.land.frame, vec3(cells * cell, 0.0, 0.0)).unwrap();
        assert_eq!((bake.map().origin() / cell).fract(), Vec2::ZERO);
        (baked, bake.map().height_at(Vec2::new(3.3, 1.7)).unwrap())
    };
    let (all, height) = bake_at(0.1);
    assert_eq!(all, 256 * 256);
    assert_eq!(bake_at(0.2), (0, height));
    let (strip, after) = bake_at(2.1);
    assert_eq!(strip, 2 * 256);
    assert!((after - height).abs() < 1e-4);
}

#[test]
fn the_heightmap_follows_finer_tiles_and_a_moved_anchor() {
    let mut world = rig::world("generated", Start::default());
    let mut bake = HeightmapBake::new().unwrap();
    let mut heights = Vec::new();
    let mut check = |world: &World| {
        bake.bake(&world.land.scene, &world.land.frame, Vec3::ZERO).unwrap();
        let at = vec3(30.0, 0.0, -30.0);
        let (baked, drawn) = (
            bake.map().height_at(at.xz()),
            world.land.scene.ground_y(&world.land.frame, at.x, at.z),
        );
        assert_eq!(baked.is_some(), drawn.is_some());
        assert!(
            (baked.unwrap_or(0.0) - drawn.unwrap_or(0.0)).abs() < 0.01,
            "{baked:?} for {drawn:?}"
        );
        heights.push(baked);
    };
    check(&world);
    while world.cast.is_none() {
        world.stream().unwrap();
        check(&world);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    world.move_anchor(vec3(-20.0, 5.0, 20.0)).unwrap();
    check(&world);
    heights.dedup();
    assert!(heights.len() >= 3, "{heights:?}");
}
