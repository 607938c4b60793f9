//! Putting an entity at a longitude and latitude.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use geo_terrain::{GeoFrame, Geodetic, Rigid};

use crate::{GeoOrigin, GeoTerrain, TerrainScene};

pub(crate) const ORDER_OF_DEGREES: &str = "longitude comes first, and latitude is within ±90";

/// Metres, and what they are measured from.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub enum Altitude {
    /// The ground as it is drawn. Until some has loaded, sea level stands in for it.
    Ground(f64),
    /// Sea level, as on a map.
    SeaLevel(f64),
    /// The WGS84 ellipsoid, as a satellite receiver has it.
    Ellipsoid(f64),
}

/// Puts an entity at a place on the Earth, and keeps it there as the ground gets finer, until something
/// else moves it. Its rotation is taken to be in the axes of that place: X east, Y up and Z south.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Debug, Clone)]
#[require(Transform, Placed)]
pub struct GeoPlace {
    /// Degrees east of Greenwich.
    pub lon: f64,
    /// Degrees north of the equator.
    pub lat: f64,
    /// Its height.
    pub altitude: Altitude,
}

impl GeoPlace {
    /// So many `metres` above the ground.
    pub fn above_ground(lon: f64, lat: f64, metres: f64) -> Self {
        Self { lon, lat, altitude: Altitude::Ground(metres) }
    }

    /// So many `metres` above sea level.
    pub fn above_sea_level(lon: f64, lat: f64, metres: f64) -> Self {
        Self { lon, lat, altitude: Altitude::SeaLevel(metres) }
    }

    pub(crate) fn is_on_earth(&self) -> bool {
        let (Altitude::Ground(metres) | Altitude::SeaLevel(metres) | Altitude::Ellipsoid(metres)) =
            self.altitude;
        self.lon.is_finite() && self.lat.abs() <= 90.0 && metres.is_finite()
    }

    /// `None` while it needs a source and none is open, or needs ground that has gone since it was placed.
    fn resolve(&self, scenes: &Query<&TerrainScene>, is_new: bool) -> Option<Geodetic> {
        let Self { lon, lat, altitude } = *self;
        let sea_level = || scenes.iter().next().map(|scene| scene.datum_height(lon, lat));
        let grounds =
            scenes.iter().filter_map(|scene| Some(scene.height_at(lon, lat)?.ellipsoidal_height));
        let height = match altitude {
            Altitude::Ground(metres) => {
                metres + grounds.reduce(f64::max).or_else(|| sea_level().filter(|_| is_new))?
            }
            Altitude::SeaLevel(metres) => metres + sea_level()?,
            Altitude::Ellipsoid(metres) => metres,
        };
        Some(Geodetic::new(lon, lat, height))
    }
}

/// What a [`GeoPlace`] last did.
#[derive(Component, Default)]
pub(crate) struct Placed {
    /// `None` until it has been put in its present place.
    translation: Option<Vec3>,
    /// The axes of the place, which its rotation has been multiplied by.
    axes: Quat,
}

impl Placed {
    pub fn is_waiting(&self) -> bool {
        self.translation.is_none()
    }

    pub fn shift(&mut self, moved: &Rigid) {
        self.translation = self.translation.map(|it| moved.transform_point(it));
        self.axes = (moved.rotation.as_quat() * self.axes).normalize();
    }
}

/// Where entities are at this moment. A `GlobalTransform` may be a frame old, or not yet set.
#[derive(SystemParam)]
pub(crate) struct Whereabouts<'w, 's> {
    transforms: TransformHelper<'w, 's>,
    places: Query<'w, 's, &'static Placed, With<GeoPlace>>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Whereabouts<'_, '_> {
    /// `None` until it, and all that carries it, has been put in its place.
    pub fn of(&self, entity: Entity) -> Option<GlobalTransform> {
        let mut carriers = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        let is_waiting = carriers.any(|it| self.places.get(it).is_ok_and(Placed::is_waiting));
        self.transforms.compute_global_transform(entity).ok().filter(|_| !is_waiting)
    }
}

/// What takes a place in the world to one in the entity's `Transform`.
fn parent_from_world(transforms: &TransformHelper, parent: Option<&ChildOf>) -> Transform {
    let parent = parent.and_then(|it| transforms.compute_global_transform(it.parent()).ok());
    parent.map_or_else(default, |it| Transform::from_matrix(it.affine().inverse().into()))
}

/// Keeps each terrain's own axes those of the world, whatever carries it.
pub(crate) fn level_terrains(
    terrains: Query<(Entity, Option<&ChildOf>), With<GeoTerrain>>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) -> Result {
    for (terrain, parent) in terrains {
        let level = parent_from_world(&transforms.p0(), parent);
        transforms.p1().get_mut(terrain)?.set_if_neq(level);
    }
    Ok(())
}

pub(crate) fn put_in_place(
    origin: Option<Res<GeoOrigin>>,
    mut places: Query<(Entity, Ref<GeoPlace>, &mut Placed, Option<&ChildOf>)>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
    (scenes, parents): (Query<&TerrainScene>, Query<&ChildOf>),
    mut last_revisions: Local<Vec<u64>>,
) -> Result {
    let revisions = Vec::from_iter(scenes.iter().map(|scene| scene.revision()));
    let has_changed = *last_revisions != revisions || origin.as_ref().is_some_and(Res::is_changed);
    *last_revisions = revisions;
    let frame = origin.map(|origin| origin.frame());
    let mut due = Vec::new();
    for (entity, place, mut placed, _) in &mut places {
        if place.is_changed() {
            placed.translation = None;
            if !place.is_on_earth() {
                error!("The `GeoPlace` of {entity} is no place: {ORDER_OF_DEGREES}: {:?}", *place);
            }
        }
        let translation = transforms.p1().get(entity)?.translation;
        let is_due = placed.translation.is_none_or(|last| has_changed && last == translation);
        due.extend((is_due && place.is_on_earth()).then_some(entity));
    }
    let Some(frame) = frame else { return Ok(()) };
    // A parent's place comes first, since its children's are measured from it.
    due.sort_by_cached_key(|&entity| parents.iter_ancestors(entity).count());
    for entity in due {
        let (_, place, mut placed, parent) = places.get_mut(entity)?;
        let Some(spot) = place.resolve(&scenes, placed.is_waiting()) else { continue };
        let from_world = parent_from_world(&transforms.p0(), parent);
        let axes =
            from_world.rotation * GeoFrame::new(spot).transform_to(&frame).rotation.as_quat();
        let mut all = transforms.p1();
        let mut transform = all.get_mut(entity)?;
        if axes != placed.axes {
            transform.rotation = (axes * placed.axes.inverse() * transform.rotation).normalize();
        }
        transform.translation = from_world.transform_point(frame.to_world(spot));
        *placed = Placed { translation: Some(transform.translation), axes };
    }
    Ok(())
}
