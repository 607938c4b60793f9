//! Putting an entity at a longitude and latitude.

use bevy::prelude::*;
use geo_terrain::{GeoFrame, Geodetic, Rigid};

use crate::{GeoOrigin, TerrainScene};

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

/// Puts an entity with no parent at a place on the Earth, and keeps it there as the ground gets finer, until something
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

    /// `None` while it needs a source, and none is open.
    fn resolve(&self, scenes: &Query<&TerrainScene>) -> Option<Geodetic> {
        let Self { lon, lat, altitude } = *self;
        let sea_level = || scenes.iter().next().map(|scene| scene.datum_height(lon, lat));
        let grounds =
            scenes.iter().filter_map(|scene| Some(scene.height_at(lon, lat)?.ellipsoidal_height));
        let height = match altitude {
            Altitude::Ground(metres) => metres + grounds.reduce(f64::max).or_else(sea_level)?,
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

pub(crate) fn put_in_place(
    origin: Option<Res<GeoOrigin>>,
    mut places: Query<(Entity, Ref<GeoPlace>, &mut Placed, &mut Transform)>,
    scenes: Query<&TerrainScene>,
    mut last_revisions: Local<Vec<u64>>,
) {
    let revisions = Vec::from_iter(scenes.iter().map(|scene| scene.revision()));
    let has_changed = *last_revisions != revisions || origin.as_ref().is_some_and(Res::is_changed);
    *last_revisions = revisions;
    let frame = origin.map(|origin| origin.frame());
    for (entity, place, mut placed, mut transform) in &mut places {
        if place.is_changed() {
            placed.translation = None;
            if !place.is_on_earth() {
                error!(
                    "The `GeoPlace` of {entity} is no place: longitude comes first, and latitude is within ±90: {:?}",
                    *place
                );
            }
        }
        let is_due =
            placed.translation.is_none_or(|last| has_changed && last == transform.translation);
        let Some(frame) = frame.filter(|_| is_due && place.is_on_earth()) else { continue };
        let Some(spot) = place.resolve(&scenes) else { continue };
        let axes = GeoFrame::new(spot).transform_to(&frame).rotation.as_quat();
        if axes != placed.axes {
            transform.rotation = (axes * placed.axes.inverse() * transform.rotation).normalize();
        }
        transform.translation = frame.to_world(spot);
        *placed = Placed { translation: Some(transform.translation), axes };
    }
}
