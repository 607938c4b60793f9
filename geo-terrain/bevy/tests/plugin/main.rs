//! The plugin in an app without a window, on whatever GPU there is.

#[path = "../../../../particles/bevy/tests/plugin/studio.rs"]
mod studio;
mod upsets;

use std::collections::HashMap;
use std::ops::Deref;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::RunSystemOnce;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use geo_terrain_bevy::geo_terrain::{Geodetic, MeshId};
use geo_terrain_bevy::prelude::*;
use studio::*;
use wgpu_types::DeviceType;

const RIM: (f64, f64) = (-112.1071, 36.0608);

/// A light canyon, and a camera 60 m over its rim.
fn canyon(change: impl FnOnce(&mut GeoTerrain)) -> (Studio, [Entity; 2]) {
    let mut studio = Studio::new(GeoTerrainPlugin, default());
    let mut terrain = GeoTerrain::new("generated");
    (terrain.settings.triangle_budget, terrain.settings.max_screen_error) = (150_000, 1.0);
    change(&mut terrain);
    let terrain = studio.world().spawn(terrain).id();
    let camera = studio.camera((
        Camera3d::default(),
        Projection::Perspective(PerspectiveProjection { far: 200_000.0, ..default() }),
        Msaa::Off,
        GeoPlace::above_ground(RIM.0, RIM.1, 60.0),
        Transform::default().looking_to(Vec3::new(0.4, -0.25, -1.0), Vec3::Y),
    ));
    (studio, [terrain, camera])
}

fn settle(studio: &mut Studio, terrain: Entity) -> &mut Studio {
    studio.run(3).until(|world| match world.get::<TerrainStatus>(terrain).unwrap() {
        TerrainStatus::Failed(problem) => panic!("{problem}"),
        status => *status == TerrainStatus::Idle,
    })
}

fn ask<T: 'static>(
    studio: &mut Studio,
    question: impl Fn(Terrain) -> T + Send + Sync + 'static,
) -> T {
    studio.world().run_system_once(move |terrain: Terrain| question(terrain)).unwrap()
}

fn tiles(studio: &mut Studio) -> usize {
    let world = studio.world();
    world.query::<&TerrainTile>().iter(world).count()
}

fn place_of(studio: &mut Studio, entity: Entity) -> GlobalTransform {
    *studio.world().get(entity).unwrap()
}

fn pixels(picture: &Image) -> impl Iterator<Item = Vec3> {
    (0..SIDE * SIDE).map(|at| pixel(picture, at % SIDE, at / SIDE))
}

/// Pure blue, which the river is not.
fn is_sky(color: Vec3) -> bool {
    color.z > 0.3 && color.x.max(color.y) < 0.05
}

#[test]
fn the_ground_is_drawn_where_rays_meet_it_and_lit_by_its_slopes() {
    let (mut studio, [terrain, camera]) = canyon(|_| ());
    let to_sun = Vec3::new(-1.0, 0.5, 0.4).normalize();
    studio
        .world()
        .spawn((DirectionalLight::default(), Transform::default().looking_to(-to_sun, Vec3::Y)));
    studio.world().insert_resource(ClearColor(LinearRgba::BLUE.into()));
    let picture = settle(&mut studio, terrain).picture("canyon");
    let (lens, eye) =
        (studio.world().get::<Camera>(camera).unwrap().clone(), place_of(&mut studio, camera));
    let (mut misplaced, mut sky, mut light) = (0, 0, [(0.0, 0.0); 2]);
    for at in (0..SIDE * SIDE).step_by(7).map(|at| UVec2::new(at % SIDE, at / SIDE)) {
        let ray = lens.viewport_to_world(&eye, at.as_vec2() + 0.5).unwrap();
        let (hit, color) =
            (ask(&mut studio, move |it| it.cast_ray(ray, 200_000.0)), pixel(&picture, at.x, at.y));
        misplaced += u32::from(hit.is_some() == is_sky(color));
        sky += u32::from(hit.is_none());
        if let Some(facing) =
            hit.map(|hit| hit.normal.dot(to_sun)).filter(|it| !(0.1..0.6).contains(it))
        {
            let (sum, count) = &mut light[usize::from(facing > 0.5)];
            (*sum, *count) = (*sum + color.element_sum(), *count + 1.0);
        }
    }
    assert!(
        misplaced <= 3 && (100..1500).contains(&sky),
        "{misplaced} are misplaced, and {sky} are sky"
    );
    let [shaded, sunny] = light.map(|(sum, count)| sum / count);
    assert!(sunny > 2.0 * shaded, "{sunny} against {shaded}");

    let ground = ask(&mut studio, move |it| it.ground_y(eye.translation())).unwrap();
    assert!((eye.translation().y - ground - 60.0).abs() < 0.1);
    assert!(
        ask(&mut studio, |it| it.height_at(RIM.0, RIM.1))
            .is_some_and(|it| (it.height - 2170.0).abs() < 10.0)
    );
    assert!(!ask(&mut studio, |it| it.credit()).is_empty());

    studio.world().entity_mut(terrain).insert(RenderLayers::layer(1));
    assert!(pixels(&studio.picture("other-layer")).all(is_sky));
    studio.world().entity_mut(terrain).remove::<RenderLayers>();
    assert!(!pixels(&studio.picture("own-layer")).all(is_sky));
    studio.world().entity_mut(terrain).remove::<GeoTerrain>();
    assert_eq!(tiles(studio.run(1)), 0);
    assert!(studio.world().get::<TerrainStatus>(terrain).is_none());
}

#[test]
fn only_a_graphics_card_filters_the_ground_anisotropically() {
    let anisotropy = |device_type| {
        let (mut studio, _) = canyon(|_| ());
        let mut info = studio.world().resource::<RenderAdapterInfo>().deref().clone();
        info.device_type = device_type;
        studio.world().insert_resource(RenderAdapterInfo::new(info));
        let mut tiles = studio.world().query::<&MeshMaterial3d<StandardMaterial>>();
        let world = studio.until(|world| tiles.iter(world).len() > 0).world();
        let tile = tiles.iter(world).next().unwrap();
        let material = world.resource::<Assets<StandardMaterial>>().get(tile).unwrap();
        let map = material.normal_map_texture.as_ref().unwrap();
        match &world.resource::<Assets<Image>>().get(map).unwrap().sampler {
            ImageSampler::Descriptor(sampler) => sampler.anisotropy_clamp,
            ImageSampler::Default => panic!("it has no sampler of its own"),
        }
    };
    assert_eq!([DeviceType::Cpu, DeviceType::DiscreteGpu].map(anisotropy), [1, 16]);
}

#[test]
fn the_origin_follows_the_camera_and_the_picture_and_places_stay() {
    let (mut studio, [terrain, camera]) = canyon(|_| ());
    studio.world().spawn((
        DirectionalLight::default(),
        Transform::default().looking_to(Vec3::new(1.0, -0.5, 0.0), Vec3::Y),
    ));
    studio.world().insert_resource(GeoOrigin(Geodetic::new(RIM.0 + 0.5, RIM.1, 0.0)));
    let mast = studio.world().spawn(GeoPlace::above_sea_level(RIM.0, RIM.1 + 0.01, 3000.0)).id();
    let loose = studio.world().spawn(Transform::from_xyz(-45_000.0, 2000.0, 0.0)).id();
    let before = settle(&mut studio, terrain).picture("far-from-the-origin");
    let seen_from_camera = |studio: &mut Studio| {
        let eye = place_of(studio, camera).affine().inverse();
        [mast, loose].map(|it| eye.transform_point3(place_of(studio, it).translation()))
    };
    let expected = seen_from_camera(&mut studio);
    assert!(place_of(&mut studio, mast).up().x < -0.005, "it leans with the Earth");

    studio.world().entity_mut(camera).insert(FloatingOrigin::default());
    assert!(place_of(studio.run(1), camera).translation().length() < 0.05);
    assert_eq!(studio.world().resource::<Messages<OriginShifted>>().len(), 1);
    seen_from_camera(&mut studio)
        .into_iter()
        .zip(expected)
        .for_each(|(found, expected)| assert_close(found, expected, 0.05));
    assert_close(*place_of(&mut studio, mast).up(), Vec3::Y, 1e-3);
    let after = studio.picture("at-the-origin");
    let apart: f32 =
        pixels(&before).zip(pixels(&after)).map(|(a, b)| (a - b).abs().element_sum()).sum();
    assert!(apart < 0.02 * pixels(&before).map(Vec3::element_sum).sum::<f32>());

    // Once the game has moved it, finer ground no longer puts it back.
    studio.world().get_mut::<Transform>(camera).unwrap().translation.z -= 1500.0;
    assert_close(
        place_of(settle(&mut studio, terrain), camera).translation(),
        Vec3::NEG_Z * 1500.0,
        0.1,
    );
}

/// What a physics plugin would hold.
#[derive(Resource, Default)]
struct Colliders(HashMap<MeshId, geo_terrain_bevy::TileCollider>);

fn swap(
    mut changes: MessageReader<CollidersChanged>,
    mut held: ResMut<Colliders>,
    mut scenes: Query<&mut TerrainScene>,
) {
    for change in changes.read() {
        change.removed.iter().for_each(|id| assert!(held.0.remove(id).is_some()));
        change
            .added
            .iter()
            .for_each(|it| assert!(held.0.insert(it.mesh.id(), it.clone()).is_none()));
        if let Some(proposal) = change.proposal {
            assert!(scenes.get_mut(change.terrain).unwrap().accept(proposal));
        }
    }
}

#[test]
fn colliders_are_the_drawn_ground_around_an_area_and_go_with_the_terrain() {
    for waits in [false, true] {
        let (mut studio, [terrain, camera]) = canyon(|it| it.waits_for_colliders = waits);
        studio.app.init_resource::<Colliders>().add_systems(Update, swap);
        studio.world().entity_mut(camera).insert((
            ColliderArea { radius: 30.0 },
            IgnoresTerrain,
            Camera { is_active: false, ..default() },
        ));
        let colliders = Vec::from_iter(
            settle(&mut studio, terrain).world().resource::<Colliders>().0.values().cloned(),
        );
        assert!(!colliders.is_empty());
        for tile in colliders {
            let corners = tile.mesh.surface_triangles()[7]
                .map(|at| Vec3::from(tile.mesh.surface_positions()[at as usize]));
            let middle = tile.transform.transform_point(corners.into_iter().sum::<Vec3>() / 3.0);
            assert!(middle.xz().length() < 600.0);
            assert!(
                (ask(&mut studio, move |it| it.ground_y(middle)).unwrap() - middle.y).abs() < 0.05
            );
        }
        studio.world().despawn(terrain);
        assert!(studio.run(2).world().resource::<Colliders>().0.is_empty());
    }
}

#[test]
fn a_source_that_cannot_open_is_named_and_another_can_take_its_place() {
    let (mut studio, [terrain, _]) = canyon(|it| it.source = "no-such-valley.tif".into());
    let status = |world: &mut World| world.get::<TerrainStatus>(terrain).unwrap().clone();
    let failed = status(studio.until(|world| status(world) != TerrainStatus::Opening).world());
    assert!(
        matches!(&failed, TerrainStatus::Failed(problem) if problem.contains("no-such-valley.tif")),
        "{failed:?}"
    );
    studio.world().get_mut::<GeoTerrain>(terrain).unwrap().source = "generated".into();
    studio.until(|world| world.query::<&TerrainTile>().iter(world).count() > 0);
}
