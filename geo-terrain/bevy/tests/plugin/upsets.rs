//! What games do between and around their levels.

use std::time::{Duration, Instant};

use crate::*;

/// A server's app, with the terrain and a body that needs ground.
fn server(source: &str) -> (App, [Entity; 2]) {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, GeoTerrainPlugin));
    let terrain = app.world_mut().spawn(GeoTerrain::new(source)).id();
    let body = (GeoPlace::above_ground(RIM.0, RIM.1, 1.0), ColliderArea { radius: 10.0 });
    let body = app.world_mut().spawn(body).id();
    (app, [terrain, body])
}

fn come_to_rest(app: &mut App, terrain: Entity) -> TerrainStatus {
    let started = Instant::now();
    for frame in 0.. {
        app.update();
        match app.world().get::<TerrainStatus>(terrain).unwrap() {
            status @ (TerrainStatus::Idle | TerrainStatus::Failed(_)) if frame > 3 => {
                return status.clone();
            }
            _ => assert!(started.elapsed() < Duration::from_secs(300), "it never did"),
        }
    }
    unreachable!()
}

fn position(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<GlobalTransform>(entity).unwrap().translation()
}

#[test]
fn a_server_gets_colliders_around_its_bodies_and_none_at_the_origin() {
    let (mut app, [terrain, body]) = server("generated");
    app.init_resource::<Colliders>().add_systems(Update, swap);
    assert_eq!(come_to_rest(&mut app, terrain), TerrainStatus::Idle);
    assert_close(position(&app, body), Vec3::Y * 2171.0, 0.1);

    app.world_mut().entity_mut(body).insert(Transform::from_xyz(3000.0, 2000.0, 0.0));
    come_to_rest(&mut app, terrain);
    app.world_mut()
        .spawn((ColliderArea { radius: 10.0 }, Transform::from_xyz(3000.0, 2000.0, 0.0)));
    app.add_systems(Update, |scene: Single<&TerrainScene>| assert!(scene.is_idle()));
    come_to_rest(&mut app, terrain);
    let held = &app.world().resource::<Colliders>().0;
    assert!(!held.is_empty() && held.values().all(|it| it.transform.translation.x > 2000.0));
}

#[test]
fn a_level_may_carry_the_terrain_and_its_places_through_a_shift() {
    let (mut app, [terrain, body]) = server("generated");
    let turned = Transform::from_xyz(5.0, 6.0, 7.0).with_rotation(Quat::from_rotation_x(0.3));
    app.world_mut().spawn(turned).add_children(&[terrain, body]);
    // The second counts for nothing.
    app.world_mut().entity_mut(body).insert(FloatingOrigin { leash: 100.0 });
    app.world_mut().spawn(FloatingOrigin { leash: 1e9 });
    come_to_rest(&mut app, terrain);
    assert!(position(&app, body).length() < 101.0);
    let origin = app.world().resource::<GeoOrigin>().frame();
    let scene = app.world().get::<TerrainScene>(terrain).unwrap();
    let ground = scene.height_at(RIM.0, RIM.1).unwrap().ellipsoidal_height;
    let expected = origin.to_world(Geodetic::new(RIM.0, RIM.1, ground + 1.0));
    assert_close(position(&app, body), expected, 0.01);
    assert_close(*app.world().get::<GlobalTransform>(body).unwrap().up(), Vec3::Y, 1e-3);
    let axes = app.world().get::<GlobalTransform>(terrain).unwrap().to_matrix();
    assert!(axes.abs_diff_eq(Mat4::IDENTITY, 1e-3), "{axes}");
}

#[test]
fn neither_an_origin_that_is_no_place_nor_the_next_levels_moves_anything() {
    let (mut app, [terrain, body]) = server("generated");
    come_to_rest(&mut app, terrain);
    let (origin, before) = (*app.world().resource::<GeoOrigin>(), position(&app, body));
    for wrong in [Geodetic::new(RIM.1, RIM.0, 0.0), Geodetic::new(f64::NAN, 0.0, 0.0)] {
        app.insert_resource(GeoOrigin(wrong)).update();
        assert_eq!((*app.world().resource::<GeoOrigin>(), position(&app, body)), (origin, before));
    }

    app.world_mut().remove_resource::<GeoOrigin>();
    app.world_mut().despawn(terrain);
    app.world_mut().entity_mut(body).insert(GeoPlace::above_ground(RIM.0 + 10.0, RIM.1, 1.0));
    let terrain = app.world_mut().spawn(GeoTerrain::default()).id();
    let hut = app.world_mut().spawn(Transform::from_xyz(1.0, 2.0, 3.0)).id();
    come_to_rest(&mut app, terrain);
    assert_eq!(position(&app, hut), vec3(1.0, 2.0, 3.0));
}

#[test]
fn a_source_whose_every_tile_is_broken_has_failed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("0/0")).unwrap();
    std::fs::write(folder.path().join("0/0/0.png"), "no picture").unwrap();
    let (mut app, [terrain, _]) = server(folder.path().to_str().unwrap());
    let status = come_to_rest(&mut app, terrain);
    assert!(matches!(&status, TerrainStatus::Failed(it) if it.contains("0.png")), "{status:?}");
}

#[test]
fn the_ground_and_what_stands_on_it_outlast_a_camera_cut_and_a_new_source() {
    let (mut studio, [terrain, camera]) = canyon(|_| ());
    let count = tiles(settle(&mut studio, terrain));
    let before = place_of(&mut studio, camera);
    studio.world().get_mut::<Camera>(camera).unwrap().is_active = false;
    assert_eq!((tiles(studio.run(3)), place_of(&mut studio, camera)), (count, before));
    studio.world().get_mut::<GeoTerrain>(terrain).unwrap().set_changed();
    assert_eq!(tiles(studio.run(1)), 0);
    studio.until(|world| {
        let has_ground = world.query::<&TerrainTile>().iter(world).len() > 0;
        assert!(has_ground || world.get(camera) == Some(&before));
        has_ground
    });
}
