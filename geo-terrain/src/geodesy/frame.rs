//! World space around an anchor.

use super::{Geodetic, Meridian, Parallel};
use glam::{DMat3, DMat4, DQuat, DVec3, Mat4, Vec3};
use serde::{Deserialize, Serialize};

/// World space: metres, right-handed, with X east, Y up and Z south at an anchor on the Earth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GeoFrame {
    anchor: Geodetic,
    #[serde(with = "crate::wire::plain")]
    origin: DVec3,
    /// The world's axes in ECEF, as columns.
    #[serde(with = "crate::wire::plain")]
    axes: DMat3,
}

impl GeoFrame {
    /// The frame whose origin is at `anchor`.
    pub fn new(anchor: Geodetic) -> Self {
        let (meridian, parallel) = (Meridian::new(anchor.lon), Parallel::new(anchor.lat));
        let east = DVec3::new(-meridian.sin, meridian.cos, 0.0);
        let up = parallel.up(meridian);
        Self {
            anchor,
            origin: parallel.point(meridian, anchor.height),
            axes: DMat3::from_cols(east, up, east.cross(up)),
        }
    }

    /// Where the origin is.
    pub fn anchor(&self) -> Geodetic {
        self.anchor
    }

    /// The world position of a place.
    pub fn to_world(&self, place: Geodetic) -> Vec3 {
        self.ecef_to_world(place.to_ecef()).as_vec3()
    }

    /// The place at a world position.
    pub fn to_geodetic(&self, world: Vec3) -> Geodetic {
        Geodetic::from_ecef(self.world_to_ecef(world.as_dvec3()))
    }

    /// The ECEF position of a world position.
    #[inline]
    pub fn world_to_ecef(&self, world: DVec3) -> DVec3 {
        self.origin + self.axes * world
    }

    /// The world position of an ECEF position.
    #[inline]
    pub fn ecef_to_world(&self, ecef: DVec3) -> DVec3 {
        self.direction_to_world(ecef - self.origin)
    }

    /// The opposite of gravity at a world position. It leans from Y by a degree every 111 km.
    pub fn up_at(&self, world: Vec3) -> Vec3 {
        self.direction_to_world(self.to_geodetic(world).up()).as_vec3()
    }

    /// What turns this frame's coordinates into those of `other`: apply it to everything on a rebase.
    pub fn transform_to(&self, other: &Self) -> Rigid {
        Rigid {
            rotation: DQuat::from_mat3(&(other.axes.transpose() * self.axes)).normalize(),
            translation: other.ecef_to_world(self.origin),
        }
    }

    #[inline]
    pub(crate) fn axes(&self) -> &DMat3 {
        &self.axes
    }

    #[inline]
    pub(crate) fn direction_to_world(&self, ecef: DVec3) -> DVec3 {
        DVec3::new(
            self.axes.x_axis.dot(ecef),
            self.axes.y_axis.dot(ecef),
            self.axes.z_axis.dot(ecef),
        )
    }
}

/// A rotation followed by a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rigid {
    /// Applied first.
    pub rotation: DQuat,
    /// Applied second, in metres.
    pub translation: DVec3,
}

impl From<Rigid> for glam::DAffine3 {
    fn from(rigid: Rigid) -> Self {
        Self::from_rotation_translation(rigid.rotation, rigid.translation)
    }
}

impl Rigid {
    /// Moves a position.
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        (self.rotation * point.as_dvec3() + self.translation).as_vec3()
    }

    /// Turns a direction or a velocity.
    pub fn transform_vector(&self, vector: Vec3) -> Vec3 {
        (self.rotation * vector.as_dvec3()).as_vec3()
    }

    /// The same transform as a matrix.
    pub fn to_mat4(&self) -> Mat4 {
        DMat4::from_rotation_translation(self.rotation, self.translation).as_mat4()
    }
}
