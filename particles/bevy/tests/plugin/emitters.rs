//! Emitters as entities.

use bevy::camera::visibility::RenderLayers;
use bevy::math::{DAffine3, DVec3};
use particles_bevy::particles::Heightmap;

use crate::*;

/// Nothing is born but by bursts. They fall onto whatever `collider` is.
fn hail(collider: &str) -> String {
    format!(
        r#"{{ "version": 1, "properties": [{{ "name": "tint", "value": [1, 1, 1, 1] }}],
            "layers": [{{ "name": "a", "capacity": 100, "initial": {{ "lifetime": 1000, "size": 0.5, "velocity": [0, -6, 0] }},
            "on_spawn": {{ "actions": [{{ "type": "set", "attribute": "color", "value": {{ "property": "tint" }} }}] }},
            "modifiers": [{collider}] }}] }}"#
    )
}

fn contacts(studio: &mut Studio, emitter: Entity) -> u64 {
    studio.world().get::<EmitterCounters>(emitter).unwrap().layers["a"].contacts[0]
}

#[test]
fn it_follows_its_parents_place_and_visibility_and_goes_with_its_entity() {
    let mut studio = studio();
    studio.camera(flat_camera());
    let parent =
        studio.world().spawn((Transform::from_xyz(-2.0, 0.0, 0.0), Visibility::default())).id();
    studio
        .emitter(&square(1.0, [1.0; 4], ""), (Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(parent)));
    let shows = |studio: &mut Studio| {
        let picture = studio.picture("following");
        [-2.0, 2.0].map(|x| at(&picture, x, 1.0).x)
    };
    assert_eq!(shows(&mut studio), [1.0, 0.0]);
    studio.world().entity_mut(parent).insert(Transform::from_xyz(2.0, 0.0, 0.0));
    assert_eq!(shows(&mut studio), [0.0, 1.0]);
    studio.world().entity_mut(parent).insert(Visibility::Hidden);
    assert_eq!(shows(&mut studio), [0.0, 0.0]);
    studio.world().entity_mut(parent).insert(Visibility::Visible);
    assert_eq!(shows(&mut studio), [0.0, 1.0]);
    studio.world().despawn(parent);
    assert_eq!(shows(&mut studio), [0.0, 0.0]);
}

#[test]
fn properties_bursts_and_colliders_that_are_set_before_it_starts_take_effect() {
    let mut studio = studio();
    studio.camera(flat_camera());
    let mut commands = EmitterCommands::default();
    commands.burst("a", 7);
    let ball = r#"{ "type": "sphere_collision", "center": [0, 0, 0], "radius": 0, "dynamic": true, "kill": true }"#;
    let colliders = EmitterColliders {
        spheres: vec![SphereCollider { center: Vec3::ZERO, radius: 1.0 }],
        ..default()
    };
    let properties = EmitterProperties::default().with("tint", Color::linear_rgb(0.0, 1.0, 0.0));
    let parts = (
        commands,
        colliders,
        properties,
        EmitterCounters::default(),
        Transform::from_xyz(0.0, 3.0, 0.0),
    );
    let emitter = studio.emitter(&hail(ball), parts);
    assert_eq!(contacts(studio.run(40), emitter), 7);

    studio.world().get_mut::<EmitterCommands>(emitter).unwrap().burst_at(
        "a",
        Vec3::new(-2.0, 0.1, 0.0),
        1,
    );
    studio.run(1).world().get_mut::<ParticleEmitter>(emitter).unwrap().paused = true;
    assert_eq!(at(&studio.run(20).picture("burst"), -2.0, 0.0), Vec3::Y);
    studio.world().write_message(RebaseParticles(DAffine3::from_translation(DVec3::X * 4.0)));
    assert_eq!(at(&studio.picture("rebased"), 2.0, 0.0), Vec3::Y);

    studio.world().get_mut::<EmitterProperties>(emitter).unwrap().set("tnit", 1.0);
    let error = studio.run(1).world().get::<EmitterStatus>(emitter).unwrap().error.clone();
    assert!(error.is_some_and(|it| it.contains("tnit") && it.contains("tint")));
    studio.world().get_mut::<EmitterProperties>(emitter).unwrap().remove("tnit");
    assert_eq!(studio.run(1).world().get::<EmitterStatus>(emitter).unwrap().error, None);
    studio.world().entity_mut(emitter).remove::<ParticleEmitter>();
    assert_eq!(studio.world().get::<EmitterStatus>(emitter), Some(&default()));
}

#[test]
fn one_that_is_over_the_memory_limit_starts_when_that_is_raised() {
    let mut studio = studio();
    studio.world().insert_resource(ParticleMemoryLimit(1));
    let effect = studio.effect(&square(1.0, [1.0; 4], ""));
    let emitter = studio.world().spawn(ParticleEmitter::new(effect)).id();
    let error = |world: &mut World| world.get::<EmitterStatus>(emitter).unwrap().error.clone();
    let error = error(studio.until(|world| error(world).is_some()).world()).unwrap();
    assert!(error.contains("memory"), "{error}");
    studio.world().insert_resource(ParticleMemoryLimit(1 << 20));
    studio.run(1).wait_for(emitter);
}

#[test]
fn it_may_grow_from_nothing_lie_flat_and_shrink_to_nothing() {
    let mut studio = studio();
    studio.camera(flat_camera());
    let unscaled = square(1.0, [1.0; 4], "").replace("local", "world");
    let emitter = studio.emitter(&unscaled, Transform::from_scale(Vec3::ZERO));
    for (scale, shown) in [(Vec3::ZERO, 0.0), (vec3(1.0, 1.0, 0.0), 1.0), (Vec3::ZERO, 0.0)] {
        studio.world().entity_mut(emitter).insert(Transform::from_scale(scale));
        assert_eq!(at(&studio.picture("scaled"), 0.0, 0.0).x, shown);
        studio.wait_for(emitter);
    }
}

#[test]
fn render_layers_that_no_emitter_has_any_more_make_room_for_others() {
    let mut studio = studio();
    studio.camera((flat_camera(), RenderLayers::layer(40)));
    let emitter = studio.emitter(&square(1.0, [1.0; 4], ""), ());
    for layer in 1..=40 {
        studio.world().entity_mut(emitter).insert(RenderLayers::layer(layer));
        studio.run(1);
    }
    assert_eq!(at(&studio.wait_for(emitter).picture("layer-40"), 0.0, 0.0), Vec3::ONE);
}

#[test]
fn they_collide_with_bevys_depth_and_with_the_ground() {
    let mut studio = studio();
    studio.camera((flat_camera(), Camera { order: 1, ..default() }));
    // A backdrop, whose depth is empty.
    studio.camera(Camera2d);
    studio.slab(
        Vec3::new(3.0, 0.2, 6.0),
        unlit(LinearRgba::BLUE),
        Transform::from_xyz(-2.0, -3.0, 0.0),
    );
    let mut ground = Heightmap::new(UVec2::splat(16), 1.0).unwrap();
    ground.bake(|patch| patch.fill(|_| Some(-2.0)));
    studio.world().insert_resource(ParticleGround(ground));
    let on_depth = hail(r#"{ "type": "depth_collision", "kill": true }"#);
    let on_ground = hail(r#"{ "type": "heightmap_collision", "kill": true }"#);
    let emitters = [(&on_depth, -2.0), (&on_depth, 2.0), (&on_ground, 2.0)].map(|(json, x)| {
        studio.emitter(json, (EmitterCounters::default(), Transform::from_xyz(x, 0.0, 0.0)))
    });
    studio.run(5);
    emitters
        .iter()
        .for_each(|&it| studio.world().get_mut::<EmitterCommands>(it).unwrap().burst("a", 5));
    studio.run(50);
    assert_eq!(emitters.map(|it| contacts(&mut studio, it)), [5, 0, 5]);
}

#[test]
fn a_one_shot_despawns_after_its_last_particle_and_so_does_one_that_cannot_play() {
    let mut studio = studio();
    studio.camera(flat_camera());
    let brief = square(1.0, [1.0; 4], "").replace("1000", "0.5");
    let endless = brief.replace(r#""spawn": {"#, r#""spawn": { "rate": 5,"#);
    let [brief, endless] = [brief, endless].map(|json| {
        let effect = studio.effect(&json);
        studio.world().spawn(ParticleEmitter::one_shot(effect)).id()
    });
    let effect = studio.world().get::<ParticleEmitter>(brief).unwrap().effect.id();
    assert!(studio.wait_for(brief).run(25).world().get_entity(brief).is_ok());
    assert!(studio.run(20).world().get_entity(brief).is_err());
    studio.until(|world| world.get_entity(endless).is_err());
    assert!(studio.run(5).world().resource::<Assets<ParticleEffect>>().contains(effect));
}
