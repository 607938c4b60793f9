//! The game without a GPU: streamed ground, the fox, the ball and the camera.

mod ball;
mod camera;
mod cast;
mod fox;
mod ledge;
mod outlook;
mod script;
mod survey;

use anyhow::{Result, bail};
use geo_terrain::{GeoFrame, GeoScene, Geodetic, PointOfInterest, View};
use glam::{DAffine3, Vec2, Vec3, vec3};
use physics_bridge::PhysicsWorld;

pub use ball::Ball;
use camera::Obstacles;
pub use camera::{Camera, Orbit, bearing, direction};
pub use cast::Cast;
pub use fox::Fox;
pub use script::{Script, ScriptKind};
use survey::{Finding, Survey};

use crate::seams::collider_sync::ColliderSync;
use crate::seams::load_gate::{LoadGate, Observation};
use crate::seams::reanchor;

/// The step of physics, and of a headless frame, in seconds.
pub const STEP: f32 = 1.0 / 60.0;
/// Ground within this many metres of a body is loaded at its finest before the body gets there.
const AHEAD: f32 = 60.0;
/// Ground within this many metres of a body is what it may touch next.
const UNDERFOOT: f32 = 15.0;
/// No circle of the finest ground has a radius of more tiles than this, which bounds its memory.
const WIDEST_CIRCLE: f32 = 4.2;

/// A place on Earth, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// East of Greenwich.
    pub lon: f64,
    /// North of the equator.
    pub lat: f64,
}

impl Place {
    /// On the South Rim of the Grand Canyon.
    pub const MATHER_POINT: Self = Self { lon: -112.1071, lat: 36.0608 };
}

/// How a game starts.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    /// The anchor, near which the ledge is sought.
    pub at: Place,
    /// With a bearing, the fox starts exactly at `at`.
    pub heading: Option<f32>,
    /// In place of the opening view.
    pub camera: Option<Orbit>,
    /// Whether the anchor follows the fox.
    pub reanchor: bool,
    /// How far the fox's sphere sits ahead of its feet, in metres.
    pub nose: f32,
}

impl Default for Start {
    fn default() -> Self {
        Self { at: Place::MATHER_POINT, heading: None, camera: None, reanchor: false, nose: 0.55 }
    }
}

impl Start {
    fn has_no_ground(&self) -> String {
        let Place { lon, lat } = self.at;
        format!("the terrain has no heights at {lon},{lat}; choose another place with --at")
    }
}

/// Everything that moves or streams.
pub struct World {
    /// The terrain.
    pub scene: GeoScene,
    /// Where world space lies on Earth.
    pub frame: GeoFrame,
    /// The bodies and their ground.
    pub physics: PhysicsWorld,
    /// The fox and the ball, once their ledge has been found.
    pub cast: Option<Cast>,
    /// The view.
    pub camera: Camera,
    /// The picture's size, which decides how fine the terrain is.
    pub viewport: [u32; 2],
    /// Holds the ball at the start.
    pub gate: LoadGate,
    /// How often the gate has let the ball go.
    pub releases: u32,
    /// How often the anchor has moved.
    pub reanchors: u32,
    /// How often a body sank into fully loaded ground. Physics lifts it out within the
    /// step, so its clearance does not show that.
    pub sinkings: u32,
    /// It counts until the fox and the ball are placed.
    pub start: Start,
    survey: Survey,
    colliders: ColliderSync,
    changed_near_ball: bool,
    gravity: Vec3,
}

/// What a step did that the picture has to follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Events {
    /// The anchor moved: this takes old world positions to new ones.
    pub rebase: Option<DAffine3>,
}

impl World {
    /// A world that has still to load.
    pub fn new(scene: GeoScene, start: Start, viewport: [u32; 2]) -> Result<Self> {
        // The rim's height. Elsewhere on Earth it is near enough for `f32`.
        let frame = GeoFrame::new(Geodetic::new(start.at.lon, start.at.lat, 2170.0));
        let mut settings = physics_bridge::Settings::default();
        // A software GPU's ten frames a second still play in real time.
        settings.max_catch_up = 8;
        Ok(Self {
            scene,
            frame,
            physics: PhysicsWorld::new(settings)?,
            cast: None,
            camera: Camera::new(
                start.camera.unwrap_or(Cast::opening_view(0.0)),
                Vec3::ZERO,
                Vec3::ZERO,
            ),
            viewport,
            gate: LoadGate::default(),
            releases: 0,
            reanchors: 0,
            sinkings: 0,
            start,
            survey: Survey::default(),
            colliders: ColliderSync::new()?,
            changed_near_ball: false,
            gravity: Vec3::ZERO,
        })
    }

    /// Lets terrain and colliders catch up with the camera and the bodies. No time passes.
    pub fn stream(&mut self) -> Result<()> {
        self.load()?;
        if self.cast.is_some() || !self.ground_is_ready()? {
            return Ok(());
        }
        // With no ground at the start, the source first gets the time to say what is wrong.
        if self.scene.ground_y(&self.frame, 0.0, 0.0).is_none() && !self.scene.is_idle() {
            return Ok(());
        }
        let keep_clear = self.start.heading.map(|_| Vec2::ZERO);
        match self.survey.look(&self.scene, &self.frame, self.survey_radius(), keep_clear)? {
            Finding::Ledge(ledge) => {
                let Self { scene, frame, physics, start, .. } = self;
                let cast = Cast::enter(scene, frame, physics, start, ledge)?;
                self.camera.orbit = self.start.camera.unwrap_or(cast.view(cast.fox.home_bearing));
                self.cast = Some(cast);
                self.settle_camera()
            }
            Finding::LookFurther => self.load(),
            Finding::NoGround => bail!(self.start.has_no_ground()),
        }
    }

    /// [`Self::stream`] without ever placing the fox and the ball, for while `start` may still change.
    pub fn load(&mut self) -> Result<()> {
        let Camera { eye, target, .. } = self.camera;
        let view = View::new(&self.frame, eye, target - eye, Vec3::Y, Camera::FOV_Y, self.viewport);
        let mut points = self.needs(AHEAD)?;
        points.push((self.frame.to_geodetic(eye), UNDERFOOT));
        let point = |(at, radius)| PointOfInterest::new(at, self.affordable(at, radius).into());
        let points: Vec<_> = points.into_iter().map(point).collect();
        self.scene.update(&view, &points);
        if let Some(error) = self.scene.error() {
            bail!("cannot load the terrain: {error}");
        }
        let change = self.colliders.sync(&mut self.scene, &self.frame, &mut self.physics)?;
        if let Some(cast) = &self.cast {
            self.changed_near_ball |= change.near(cast.ball.state(&self.physics)?.position, AHEAD);
        } else {
            // The flat triangles of the first tiles run hundreds of kilometres below the sea.
            let ground = ground_under(&self.scene, &self.frame, Vec3::ZERO).unwrap_or(0.0);
            let above = ground.max(-self.frame.anchor().height as f32) + 20.0;
            self.camera = Camera::new(self.camera.orbit, Vec3::Y * above, Vec3::ZERO);
        }
        Ok(())
    }

    fn settle_camera(&mut self) -> Result<()> {
        if let Some(cast) = &self.cast {
            let fox = cast.fox.state(&self.physics)?;
            self.camera = Camera::new(self.camera.orbit, fox.feet, fox.facing);
        }
        Ok(())
    }

    /// Whether the ground around each body has loaded or failed.
    pub fn ground_is_ready(&self) -> Result<bool> {
        // A survey in pieces reads the drawn ground around them too.
        let is_in_pieces = self.cast.is_none() && self.survey_radius() < ledge::SEARCH_RADIUS;
        let is_settled = |(at, radius)| self.is_settled(at, radius);
        Ok(self.needs(UNDERFOOT)?.into_iter().all(is_settled)
            && (!is_in_pieces || self.scene.is_idle()))
    }

    fn survey_radius(&self) -> f32 {
        self.affordable(self.frame.anchor(), ledge::SEARCH_RADIUS)
    }

    fn is_settled(&self, at: Geodetic, radius: f32) -> bool {
        self.scene.is_settled_around(at.lon, at.lat, self.affordable(at, radius).into())
    }

    /// A radius of the finest ground, lessened where its tiles are small.
    fn affordable(&self, at: Geodetic, radius: f32) -> f32 {
        let width = self.scene.finest_tile_width(at.lon, at.lat);
        width.map_or(radius, |width| radius.min(WIDEST_CIRCLE * width as f32))
    }

    /// Where the finest ground is needed, and how far around.
    fn needs(&self, radius: f32) -> Result<Vec<(Geodetic, f32)>> {
        let Some(Cast { fox, ball, .. }) = &self.cast else {
            let Vec2 { x, y: z } = self.survey.center;
            let survey = (self.frame.to_geodetic(vec3(x, 0.0, z)), ledge::SEARCH_RADIUS);
            // The fox may start at the anchor, wherever the ledge is.
            return Ok(vec![survey, (self.frame.anchor(), UNDERFOOT)]);
        };
        let (feet, ball) = (fox.state(&self.physics)?.feet, ball.state(&self.physics)?.position);
        let bodies = [Some(feet), Ball::is_in_play(ball, feet).then_some(ball)];
        Ok(bodies.into_iter().flatten().map(|at| (self.frame.to_geodetic(at), radius)).collect())
    }

    /// One frame, after [`Self::stream`]: `dt` seconds in which the fox tries to move at `velocity`.
    pub fn step(&mut self, velocity: Vec3, dt: f32) -> Result<Events> {
        let mut events = Events::default();
        let Some(Cast { fox, ball, .. }) = &self.cast else {
            self.gate.update(Observation { height_known: false, changed_nearby: false }, dt);
            return Ok(events);
        };
        let (feet, center) = (fox.state(&self.physics)?.feet, ball.state(&self.physics)?.position);
        let ball_can_roll = Ball::is_in_play(center, feet)
            && self.is_settled(self.frame.to_geodetic(center), UNDERFOOT);
        let seen = Observation {
            height_known: self.physics.ground_at(center).is_some(),
            changed_nearby: std::mem::take(&mut self.changed_near_ball),
        };
        self.releases += u32::from(self.gate.update(seen, dt));
        if self.start.reanchor && feet.length() > reanchor::LEASH {
            events.rebase = Some(self.move_anchor(feet)?);
        }

        let Some(Cast { fox, ball, .. }) = &mut self.cast else { return Ok(events) };
        let feet = fox.state(&self.physics)?.feet;
        ball.mind(&mut self.physics, feet, self.gate.is_open() && ball_can_roll)?;
        // Gravity turns by this much in 60 m. Setting it less often lets the ball sleep.
        let gravity = -9.81 * self.frame.up_at(feet);
        if gravity.distance(self.gravity) > 1e-4 {
            self.physics.set_gravity(gravity)?;
            self.gravity = gravity;
        }
        self.physics.steer(fox.body, velocity)?;
        let bodies = [fox.body, ball.body];
        let before = [self.physics.body(fox.body)?.lifts, self.physics.body(ball.body)?.lifts];
        self.physics.advance(dt)?;
        self.physics.rescue(|at| ground_under(&self.scene, &self.frame, at));
        fox.keep_score(&self.physics, dt)?;
        ball.keep_score(&self.physics, fox.body)?;
        let center = self.physics.pose(fox.body)?.translation;
        let obstacles =
            Obstacles { scene: &self.scene, frame: &self.frame, physics: &self.physics };
        self.camera.follow(&fox.state(&self.physics)?, dt);
        self.camera.keep_in_sight(center, &obstacles, dt);
        for (body, before) in bodies.into_iter().zip(before) {
            let now = self.physics.body(body)?;
            // A neighbour that is still coarse can stand higher, and a body steps up onto it.
            if now.lifts > before
                && self.is_settled(self.frame.to_geodetic(now.position), UNDERFOOT)
            {
                self.sinkings += 1;
            }
        }
        Ok(events)
    }

    /// Moves the anchor to a world point, carrying the bodies and the camera across.
    pub fn move_anchor(&mut self, point: Vec3) -> Result<DAffine3> {
        let new_from_old = reanchor::move_anchor(&mut self.frame, point);
        self.physics.rebase(new_from_old)?;
        self.camera.rebase(new_from_old.as_affine3a());
        self.gravity = new_from_old.as_affine3a().transform_vector3(self.gravity);
        self.reanchors += 1;
        Ok(new_from_old)
    }

    /// Puts the fox and the ball back where they started.
    pub fn reset(&mut self) -> Result<()> {
        if let Some(Cast { fox, ball, .. }) = &mut self.cast {
            fox.go_home(&mut self.physics, &self.frame)?;
            ball.go_home(&mut self.physics, &self.frame)?;
        }
        self.settle_camera()
    }

    /// The flags that start the fox and the camera where they are now.
    pub fn pose_flags(&self) -> Option<String> {
        let fox = self.cast.as_ref()?.fox.state(&self.physics).ok()?;
        let Geodetic { lon, lat, .. } = self.frame.to_geodetic(fox.feet);
        let Orbit { yaw, pitch, distance } = self.camera.orbit;
        let heading = bearing(fox.facing);
        Some(format!(
            "--at {lon:.8},{lat:.8} --heading {heading:.1} --camera {yaw:.1},{pitch:.1},{distance:.2}"
        ))
    }
}

/// The world height of the ground under a point near it, far sooner than a ray finds it.
fn ground_under(scene: &GeoScene, frame: &GeoFrame, point: Vec3) -> Option<f32> {
    let Geodetic { lon, lat, height } = frame.to_geodetic(point);
    Some(point.y + (scene.height_at(lon, lat)?.height - height) as f32)
}
