//! Terrain and physics as one place: bodies on streamed ground, around an origin that can move.

use anyhow::{Result, bail};
use geo_terrain::{GeoFrame, GeoScene, Geodetic, PointOfInterest, View};
use glam::{DAffine3, Vec3};
use physics_bridge::{FollowCamera, PhysicsWorld, Subject};

use crate::{Change, ColliderSync, Species};

/// In m/s².
const GRAVITY: f32 = 9.81;
/// No circle of the finest ground has a radius of more tiles than this, which bounds its memory.
const WIDEST_CIRCLE: f32 = 4.2;

/// The ground, and the bodies on it.
pub struct Land {
    /// The terrain.
    pub scene: GeoScene,
    /// Where world space lies on Earth.
    pub frame: GeoFrame,
    /// The bodies, and the colliders that follow the terrain.
    pub physics: PhysicsWorld,
    colliders: ColliderSync,
}

impl Land {
    /// How far play may stray from the anchor before it should move, in metres. `f32` resolves a
    /// quarter of a millimetre there.
    pub const LEASH: f32 = 2000.0;

    /// Land that has still to load.
    pub fn new(scene: GeoScene, anchor: Geodetic, physics: PhysicsWorld) -> Result<Self> {
        Ok(Self { scene, frame: GeoFrame::new(anchor), physics, colliders: ColliderSync::new()? })
    }

    /// Makes obstacles of what the scene scatters.
    #[must_use]
    pub fn with_species(mut self, species: &[Species]) -> Self {
        self.colliders.species = species.to_vec();
        self
    }

    /// The point of the drawn ground over or under a world point.
    pub fn on_ground(&self, point: Vec3) -> Option<Vec3> {
        Some(point.with_y(self.scene.ground_y(&self.frame, point.x, point.z)?))
    }

    /// Lets terrain and colliders catch up with a view. Each of `circles`, a world point and a radius,
    /// gets the finest ground and colliders, as far as is [`Self::affordable`]. It never waits.
    pub fn stream(&mut self, view: &View, circles: &[(Vec3, f32)]) -> Result<Change> {
        self.stream_views(std::slice::from_ref(view), circles)
    }

    /// The same for several views, as on a split screen.
    pub fn stream_views(&mut self, views: &[View], circles: &[(Vec3, f32)]) -> Result<Change> {
        let points: Vec<_> = circles.iter().map(|&(at, radius)| self.point(at, radius)).collect();
        self.scene.update_views(views, &points);
        if let Some(error) = self.scene.error() {
            bail!("cannot load the terrain: {error}");
        }
        self.colliders.sync(&mut self.scene, &self.frame, &mut self.physics)
    }

    /// Whether the ground in a streamed circle has loaded or failed.
    pub fn is_settled(&self, at: Vec3, radius: f32) -> bool {
        let PointOfInterest { place, radius, .. } = self.point(at, radius);
        self.scene.is_settled_around(place.lon, place.lat, radius)
    }

    /// A circle's radius, lessened where the finest tiles are small.
    pub fn affordable(&self, at: Vec3, radius: f32) -> f32 {
        self.point(at, radius).radius as f32
    }

    fn point(&self, at: Vec3, radius: f32) -> PointOfInterest {
        let place = self.frame.to_geodetic(at);
        let width = self.scene.finest_tile_width(place.lon, place.lat);
        let radius = width.map_or(radius, |width| radius.min(WIDEST_CIRCLE * width as f32));
        PointOfInterest::new(place, radius.into())
    }

    /// The world height of the drawn ground under a point near it, far sooner than a ray finds it.
    pub fn ground_under(&self, point: Vec3) -> Option<f32> {
        ground_under(&self.scene, &self.frame, point)
    }

    /// Metres of water at a world point. It is 0 on land, and where nothing has loaded.
    pub fn water_depth(&self, point: Vec3) -> f32 {
        let Geodetic { lon, lat, .. } = self.frame.to_geodetic(point);
        self.scene.water_depth_at(lon, lat).unwrap_or(0.0)
    }

    /// Plays `dt` seconds, with the gravity that there is at `focus`. A body that has got under the
    /// drawn ground is put back on it.
    pub fn advance(&mut self, focus: Vec3, dt: f32) -> Result<()> {
        // Gravity turns by this much in 60 m. Setting it less often lets bodies sleep.
        let gravity = -GRAVITY * self.frame.up_at(focus);
        if gravity.distance(self.physics.gravity()) > 1e-4 {
            self.physics.set_gravity(gravity)?;
        }
        self.physics.advance(dt)?;
        self.physics.rescue(|at| ground_under(&self.scene, &self.frame, at));
        Ok(())
    }

    /// Moves a camera after its subject. The drawn ground counts as in its way, colliders or not.
    pub fn follow(&self, camera: &mut FollowCamera, subject: Subject, dt: f32) -> Result<()> {
        let cast_ray =
            |from, way, reach| Some(self.scene.cast_ray(&self.frame, from, way, reach)?.distance);
        Ok(camera.follow_over(subject, &self.physics, dt, cast_ray)?)
    }

    /// Moves the anchor to a world point, and the bodies with it. The result carries world positions
    /// from the old frame to the new, and goes to every other `rebase` in this same frame.
    pub fn move_anchor(&mut self, point: Vec3) -> Result<DAffine3> {
        let frame = GeoFrame::new(self.frame.to_geodetic(point));
        let new_from_old = self.frame.transform_to(&frame).into();
        self.physics.rebase(new_from_old)?;
        self.frame = frame;
        Ok(new_from_old)
    }
}

fn ground_under(scene: &GeoScene, frame: &GeoFrame, point: Vec3) -> Option<f32> {
    let Geodetic { lon, lat, height } = frame.to_geodetic(point);
    Some(point.y + (scene.height_at(lon, lat)?.ellipsoidal_height - height) as f32)
}
