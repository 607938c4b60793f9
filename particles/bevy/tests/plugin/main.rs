//! The plugin in an app without a window, on whatever GPU there is.

mod cameras;
mod emitters;
mod files;
mod order;
mod studio;

use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use particles_bevy::particles::Effect;
use particles_bevy::prelude::*;
use studio::*;

/// The camera of [`flat_camera`] has so many pixels to a metre, and the origin in its middle.
const PIXELS_PER_METRE: f32 = 16.0;

fn studio() -> Studio {
    Studio::new(ParticlesPlugin, default())
}

/// Bevy's defaults, but that it shows light as it is. It is 10 m from the origin.
fn flat_camera() -> impl Bundle {
    let fov = 2.0 * (SIDE as f32 / 2.0 / PIXELS_PER_METRE / 10.0).atan();
    let lens = Projection::Perspective(PerspectiveProjection { fov, ..default() });
    (
        Camera3d::default(),
        lens,
        Transform::from_xyz(0.0, 0.0, 10.0),
        Tonemapping::None,
        DebandDither::Disabled,
    )
}

/// Over a place at z = 0.
fn at(picture: &Image, x: f32, y: f32) -> Vec3 {
    let [column, row] =
        [x, -y].map(|metres| (SIDE as f32 / 2.0 + metres * PIXELS_PER_METRE) as u32);
    pixel(picture, column, row)
}

/// An effect's file with one square of this size and colour, which follows its emitter. `render` has further keys.
fn square(size: f32, color: [f32; 4], render: &str) -> String {
    format!(
        r#"{{ "version": 1, "layers": [{{ "name": "a", "capacity": 1, "space": "local",
            "spawn": {{ "bursts": [{{ "time": 0, "count": 1 }}] }},
            "initial": {{ "lifetime": 1000, "size": {size}, "color": {color:?} }},
            "render": {{ "profile": "square" {render} }} }}] }}"#
    )
}

impl Studio {
    fn effect(&mut self, json: &str) -> Handle<ParticleEffect> {
        self.world().resource_mut::<Assets<ParticleEffect>>().add(Effect::from_json(json).unwrap())
    }

    /// Returns once it has started.
    fn emitter(&mut self, json: &str, parts: impl Bundle) -> Entity {
        let effect = self.effect(json);
        let entity = self.world().spawn(ParticleEmitter::new(effect)).insert(parts).id();
        self.wait_for(entity);
        entity
    }

    #[track_caller]
    fn wait_for(&mut self, emitter: Entity) -> &mut Self {
        self.until(|world| {
            let status = world.get::<EmitterStatus>(emitter).unwrap();
            assert_eq!(status.error, None);
            status.started
        })
    }

    fn slab(&mut self, size: Vec3, material: StandardMaterial, place: Transform) {
        let mesh = self.world().resource_mut::<Assets<Mesh>>().add(Cuboid::from_size(size));
        let material = self.world().resource_mut::<Assets<StandardMaterial>>().add(material);
        self.world().spawn((Mesh3d(mesh), MeshMaterial3d(material), place));
    }
}

fn unlit(color: LinearRgba) -> StandardMaterial {
    StandardMaterial { base_color: color.into(), unlit: true, ..default() }
}
