//! Where on the Earth the world's origin is, and moving it.

use bevy::math::DAffine3;
use bevy::prelude::*;
use geo_terrain::{GeoFrame, Geodetic};

use crate::place::{ORDER_OF_DEGREES, Placed, Whereabouts};
use crate::tiles::placement;
use crate::{GeoPlace, TerrainScene, TerrainTile};

/// The place that is the world's origin. There X is east, Y up and Z south.
///
/// Unless you insert one, it is at sea level under the first [`GeoPlace`], a camera's before any other, or else under
/// the middle of the first source, or the generated canyon's rim if the source covers that. Changing it shifts the world.
/// For another level, remove it along with the terrain: the next one then shifts nothing.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(opaque)]
#[reflect(Resource, Debug, Clone, PartialEq)]
pub struct GeoOrigin(pub Geodetic);

impl GeoOrigin {
    /// It converts between the world's coordinates and places on the Earth.
    pub fn frame(&self) -> GeoFrame {
        GeoFrame::new(self.0)
    }
}

/// The one that transforms are measured from. It is the [`GeoOrigin`], once a change to that has shifted them.
#[derive(Resource, Default)]
pub(crate) struct AppliedOrigin(Option<GeoOrigin>);

/// Keeps the origin near this entity, usually the camera, so that `f32` stays precise however far it goes.
/// Of several, one counts: a camera before any other.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default, Debug, Clone)]
#[require(Transform)]
pub struct FloatingOrigin {
    /// Metres from the origin at which that moves to the entity.
    pub leash: f32,
}

impl Default for FloatingOrigin {
    fn default() -> Self {
        Self { leash: 2000.0 }
    }
}

/// A shift moves every entity that has a `Transform` and no parent, but for 2D cameras and those that have this.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Default, Debug, Clone)]
pub struct Unshifted;

/// The origin has moved, and the entities' transforms with it. Carry over whatever else is in the world's
/// coordinates: velocities, waypoints, particles.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OriginShifted {
    /// A rotation and a translation.
    pub new_from_old: DAffine3,
}

pub(crate) fn choose(
    mut commands: Commands,
    (origin, mut applied): (Option<Res<GeoOrigin>>, ResMut<AppliedOrigin>),
    places: Query<(&GeoPlace, Has<Camera>)>,
    (scenes, tiles): (Query<&TerrainScene>, Query<(), With<TerrainTile>>),
) {
    if origin.is_none() && tiles.is_empty() {
        applied.0 = None;
    }
    let Some(scene) = scenes.iter().next().filter(|_| origin.is_none()) else { return };
    let first =
        places.iter().filter(|it| it.0.is_on_earth()).min_by_key(|&(_, is_camera)| !is_camera);
    let (lon, lat) = first.map_or_else(|| middle(scene), |(place, _)| (place.lon, place.lat));
    commands.insert_resource(GeoOrigin(Geodetic::new(lon, lat, scene.datum_height(lon, lat))));
}

/// Generated ground covers the Earth, and is made around one place.
fn middle(scene: &TerrainScene) -> (f64, f64) {
    let (lon, lat) = scene.sources().options().generated_at;
    scene.sources().terrain.info().start_near(lon, lat)
}

pub(crate) fn follow(
    mut origin: If<ResMut<GeoOrigin>>,
    followers: Query<(Entity, &FloatingOrigin, Has<Camera>)>,
    whereabouts: Whereabouts,
    applied: Res<AppliedOrigin>,
) {
    let first = followers.iter().min_by_key(|&(entity, _, is_camera)| (!is_camera, entity.index()));
    let Some((entity, floating, _)) = first else { return };
    let Some(position) = whereabouts.of(entity).map(|it| it.translation()) else { return };
    if applied.0 == Some(**origin) && position.is_finite() && position.length() > floating.leash {
        origin.0.0 = origin.frame().to_geodetic(position);
    }
}

/// Undoes a change to an origin that is no place.
pub(crate) fn check(
    mut commands: Commands,
    origin: If<Res<GeoOrigin>>,
    applied: Res<AppliedOrigin>,
) {
    let Geodetic { lon, lat, height } = origin.0.0;
    if !GeoPlace::above_sea_level(lon, lat, height).is_on_earth() {
        error!("The `GeoOrigin` is no place: {ORDER_OF_DEGREES}: {:?}", **origin);
        match applied.0 {
            Some(last) => commands.insert_resource(last),
            None => commands.remove_resource::<GeoOrigin>(),
        }
    }
}

type Roots = (Without<ChildOf>, Without<Unshifted>, Without<Camera2d>);

pub(crate) fn shift(
    origin: If<Res<GeoOrigin>>,
    mut applied: ResMut<AppliedOrigin>,
    mut roots: Query<(&mut Transform, Option<&mut Placed>), Roots>,
    mut tiles: Query<(&mut Transform, &TerrainTile), With<ChildOf>>,
    mut shifts: MessageWriter<OriginShifted>,
) {
    let Some(old) = applied.0.replace(**origin).filter(|old| old != &**origin) else { return };
    let (frame, moved) = (origin.frame(), old.frame().transform_to(&origin.frame()));
    for (mut transform, placed) in &mut roots {
        transform.translation = moved.transform_point(transform.translation);
        transform.rotation = (moved.rotation.as_quat() * transform.rotation).normalize();
        placed.into_iter().for_each(|mut placed| placed.shift(&moved));
    }
    tiles.iter_mut().for_each(|(mut transform, tile)| *transform = placement(tile, &frame));
    shifts.write(OriginShifted { new_from_old: moved.into() });
}
