//! The game's rules, without a GPU: the fox, the ball and the camera on streamed ground.

mod ball;
mod cast;
mod fox;
mod ledge;
mod outlook;
mod script;
mod shore;
mod survey;

use anyhow::{Result, bail, ensure};
use demo::{Land, LoadGate, Observation};
use geo_terrain::{GeoScene, Geodetic, View};
use glam::{DAffine3, Vec2, Vec3, vec3};
use physics_bridge::{FollowCamera, Framing, Orbit, PhysicsWorld, Subject, bearing};
use shell::Place;

pub use ball::Ball;
pub use cast::{Cast, KnownLedge};
pub use fox::Fox;
pub use script::{Script, ScriptKind};
use survey::{Finding, Survey};

/// On the South Rim of the Grand Canyon.
pub const MATHER_POINT: Place = Place { lon: -112.1071, lat: 36.0608 };
/// The rim's height, in metres. Elsewhere on Earth it is near enough for `f32`.
const ANCHOR_HEIGHT: f64 = 2170.0;
/// The camera's least field of view in radians, across the picture and up it.
const FOV: Vec2 = Vec2::new(0.75, 0.8);
/// Ground within this many metres of a body is loaded at its finest before the body gets there.
const AHEAD: f32 = 60.0;
/// Ground within this many metres of a body is what it may touch next.
pub const UNDERFOOT: f32 = 15.0;

/// How a game starts.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    /// The anchor, near which the ledge is sought.
    pub at: Place,
    /// With a bearing, the fox starts exactly at `at`.
    pub heading: Option<f32>,
    /// In place of the search.
    pub ledge: Option<KnownLedge>,
    /// In place of the opening view.
    pub camera: Option<Orbit>,
    /// Whether the anchor follows the fox.
    pub reanchor: bool,
    /// How far the fox's sphere sits ahead of its feet, in metres.
    pub nose: f32,
}

impl Default for Start {
    fn default() -> Self {
        Self {
            at: MATHER_POINT,
            heading: None,
            ledge: None,
            camera: None,
            reanchor: false,
            nose: 0.55,
        }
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
    pub land: Land,
    /// The fox and the ball, once their ledge has been found.
    pub cast: Option<Cast>,
    pub camera: FollowCamera,
    /// The picture's size, which decides how fine the terrain is.
    pub viewport: [u32; 2],
    /// Holds the ball at the start.
    pub gate: LoadGate,
    /// It counts until the fox and the ball are placed.
    pub start: Start,
    survey: Survey,
    changed_near_ball: bool,
    /// How often the start has moved towards land.
    landings: u32,
}

/// What happened in a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Events {
    /// The gate opened.
    pub released: bool,
    /// The anchor moved: this takes old world positions to new ones.
    pub rebase: Option<DAffine3>,
}

/// A camera that has settled on a subject. Aiming above the fox, and ahead of it, leaves most of
/// the picture to the canyon and the sky.
fn camera_on(subject: Subject, orbit: Orbit) -> Result<FollowCamera> {
    let mut framing = Framing::default();
    (framing.height, framing.headroom, framing.lead) = (Fox::RADIUS, 0.27, 0.34);
    Ok(FollowCamera::new(orbit, framing, subject)?)
}

impl World {
    /// A world that has still to load.
    pub fn new(scene: GeoScene, start: Start, viewport: [u32; 2]) -> Result<Self> {
        let anchor = Geodetic::new(start.at.lon, start.at.lat, ANCHOR_HEIGHT);
        let mut settings = physics_bridge::Settings::default();
        // A software GPU's ten frames a second still play in real time.
        settings.max_catch_up = 8;
        let orbit = start.camera.unwrap_or(Cast::opening_view(0.0));
        let land = Land::new(scene, anchor, PhysicsWorld::new(settings)?)?;
        let known = start.ledge.map(|ledge| ledge.in_frame(&land.frame)).transpose()?;
        Ok(Self {
            land,
            cast: None,
            camera: camera_on(Subject::new(Vec3::ZERO, Vec3::ZERO), orbit)?,
            viewport,
            gate: LoadGate::default(),
            start,
            survey: known.map_or_else(Survey::default, Survey::ending_at),
            changed_near_ball: false,
            landings: 0,
        })
    }

    /// Lets terrain and colliders catch up with the camera and the bodies. No time passes.
    pub fn stream(&mut self) -> Result<()> {
        self.load()?;
        if self.cast.is_some() || !self.ground_is_ready()? {
            return Ok(());
        }
        // With no ground at the start, the source first gets the time to say what is wrong.
        if !self.has_ground() && !self.land.scene.is_idle() {
            return Ok(());
        }
        if self.start.ledge.is_none() && self.land.water_depth(Vec3::ZERO) > Fox::WADING {
            return self.go_ashore();
        }
        let keep_clear = self.start.heading.map(|_| Vec2::ZERO);
        match self.survey.look(&self.land, self.survey_radius(), keep_clear)? {
            Finding::Ledge(ledge) => {
                self.cast = Some(Cast::enter(&mut self.land, &self.start, ledge)?);
                self.reset_camera()
            }
            Finding::LookFurther => self.load(),
            Finding::NoGround => bail!(self.start.has_no_ground()),
        }
    }

    /// Moves the start to the nearest land that is drawn. Where finer ground shows that to be water too, it is called again.
    fn go_ashore(&mut self) -> Result<()> {
        const MOST_LANDINGS: u32 = 8;
        if !self.land.scene.is_idle() {
            return Ok(());
        }
        let Land { scene, frame, .. } = &self.land;
        let is_land = |place: Vec2| {
            let Geodetic { lon, lat, .. } = frame.to_geodetic(vec3(place.x, 0.0, place.y));
            scene.water_depth_at(lon, lat) == Some(0.0)
        };
        let Some(Vec2 { x, y: z }) =
            shore::nearest(is_land).filter(|_| self.landings < MOST_LANDINGS)
        else {
            let Place { lon, lat } = self.start.at;
            bail!(
                "{lon:.5},{lat:.5} is in water, with no shore within {} km; choose another place with --at, or pass --water off",
                shore::REACH / 1000.0
            );
        };
        self.land.move_anchor(vec3(x, 0.0, z))?;
        let Geodetic { lon, lat, .. } = self.land.frame.anchor();
        tracing::info!(
            "The start is in water, so it moves {:.0} m to the shore, at {lon:.5},{lat:.5}.",
            x.hypot(z)
        );
        (self.survey, self.landings) = (Survey::without_drops(), self.landings + 1);
        // With a heading the fox starts exactly here. It looks along the shore.
        self.start.heading.get_or_insert(bearing(vec3(z, 0.0, -x)));
        self.load()
    }

    /// [`Self::stream`] without ever placing the fox and the ball, for while `start` may still change.
    pub fn load(&mut self) -> Result<()> {
        let (eye, target) = (self.camera.eye(), self.camera.target());
        let view =
            View::new(&self.land.frame, eye, target - eye, Vec3::Y, self.fov_y(), self.viewport);
        let mut circles = self.needs(AHEAD)?;
        circles.push((eye, UNDERFOOT));
        let change = self.land.stream(&view, &circles)?;
        if let Some(cast) = &self.cast {
            let ball = cast.ball.state(&self.land.physics)?;
            self.changed_near_ball |= change.near(ball.position, AHEAD);
            return Ok(());
        }
        ensure!(
            self.land.scene.stats().invalid_inputs == 0,
            "the terrain has too many tiles around the start; move --at away from the pole"
        );
        // The flat triangles of the first tiles run hundreds of kilometres below the sea.
        let ground = self.land.ground_under(Vec3::ZERO).unwrap_or(0.0);
        let above = ground.max(-self.land.frame.anchor().height as f32) + 20.0;
        self.camera = camera_on(Subject::new(Vec3::Y * above, Vec3::ZERO), self.camera.orbit)?;
        Ok(())
    }

    fn reset_camera(&mut self) -> Result<()> {
        if let Some(cast) = &self.cast {
            let fox = Subject::of(&self.land.physics, cast.fox.body)?;
            let orbit = self.start.camera.unwrap_or(cast.view(cast.fox.home_bearing));
            self.camera = camera_on(fox, orbit)?;
        }
        Ok(())
    }

    /// The vertical field of view. On an upright phone it is wider, so that the fox and the ball both fit.
    pub fn fov_y(&self) -> f32 {
        let [width, height] = self.viewport.map(|side| side.max(1) as f32);
        (2.0 * ((FOV.x / 2.0).tan() * height / width).atan()).clamp(FOV.y, 2.0 * FOV.y)
    }

    /// Whether there is any ground to start on.
    pub fn has_ground(&self) -> bool {
        self.cast.is_some() || self.land.scene.ground_y(&self.land.frame, 0.0, 0.0).is_some()
    }

    /// Whether the ground around each body has loaded or failed.
    pub fn ground_is_ready(&self) -> Result<bool> {
        // A survey in pieces reads the drawn ground around them too.
        let is_in_pieces = self.cast.is_none() && self.survey_radius() < ledge::SEARCH_RADIUS;
        let is_settled = |(at, radius)| self.land.is_settled(at, radius);
        Ok(self.needs(UNDERFOOT)?.into_iter().all(is_settled)
            && (!is_in_pieces || self.land.scene.is_idle()))
    }

    fn survey_radius(&self) -> f32 {
        self.land.affordable(Vec3::ZERO, ledge::SEARCH_RADIUS)
    }

    /// Where the finest ground is needed, and how far around.
    fn needs(&self, radius: f32) -> Result<Vec<(Vec3, f32)>> {
        let Some(Cast { fox, ball, .. }) = &self.cast else {
            let Vec2 { x, y: z } = self.survey.center;
            // The fox may start at the anchor, wherever the ledge is.
            return Ok(vec![(vec3(x, 0.0, z), ledge::SEARCH_RADIUS), (Vec3::ZERO, UNDERFOOT)]);
        };
        let physics = &self.land.physics;
        let (feet, center) = (fox.state(physics)?.feet, ball.state(physics)?.position);
        let bodies = [Some(feet), ball.is_in_play(center, feet).then_some(center)];
        Ok(bodies.into_iter().flatten().map(|at| (at, radius)).collect())
    }

    /// One frame, after [`Self::stream`]: `dt` seconds in which the fox tries to move at `velocity`.
    pub fn step(&mut self, velocity: Vec3, dt: f32) -> Result<Events> {
        let mut events = Events::default();
        let Some(Cast { fox, ball, .. }) = &self.cast else {
            self.gate.update(Observation { height_known: false, changed_nearby: false }, dt);
            return Ok(events);
        };
        let physics = &self.land.physics;
        let (feet, center) = (fox.state(physics)?.feet, ball.state(physics)?.position);
        let seen = Observation {
            height_known: physics.ground_at(center).is_some(),
            changed_nearby: std::mem::take(&mut self.changed_near_ball),
        };
        events.released = self.gate.update(seen, dt);
        let may_roll = self.gate.is_open() && self.land.is_settled(center, UNDERFOOT);
        if self.start.reanchor && feet.length() > Land::LEASH {
            events.rebase = Some(self.move_anchor(feet)?);
        }

        let Some(Cast { fox, ball, .. }) = &mut self.cast else { return Ok(events) };
        let feet = fox.state(&self.land.physics)?.feet;
        ball.mind(&mut self.land.physics, feet, may_roll)?;
        let ahead = self.land.water_depth(feet + velocity.normalize_or_zero());
        let is_too_deep = ahead > Fox::WADING.max(self.land.water_depth(feet));
        self.land.physics.steer(fox.body, if is_too_deep { Vec3::ZERO } else { velocity })?;
        self.land.advance(feet, dt)?;
        self.follow_fox(dt)?;
        Ok(events)
    }

    /// Moves the camera for `dt` seconds. With none, it only takes up its orbit.
    pub fn follow_fox(&mut self, dt: f32) -> Result<()> {
        let Some(Cast { fox, .. }) = &self.cast else { return Ok(()) };
        self.land.follow(&mut self.camera, Subject::of(&self.land.physics, fox.body)?, dt)
    }

    /// Makes the fox leap in the next step. Returns whether it will: it needs ground to leap from.
    pub fn jump(&mut self) -> Result<bool> {
        let Some(Cast { fox, .. }) = &self.cast else { return Ok(false) };
        Ok(self.land.physics.jump(fox.body, Fox::JUMP)?)
    }

    /// Moves the anchor to a world point, carrying the bodies and the camera across.
    pub fn move_anchor(&mut self, point: Vec3) -> Result<DAffine3> {
        let new_from_old = self.land.move_anchor(point)?;
        self.camera.rebase(new_from_old)?;
        Ok(new_from_old)
    }

    /// Puts the fox, the ball and the camera back where they started.
    pub fn reset(&mut self) -> Result<()> {
        if let Some(Cast { fox, ball, .. }) = &mut self.cast {
            fox.go_home(&mut self.land.physics, &self.land.frame)?;
            ball.go_home(&mut self.land.physics, &self.land.frame)?;
        }
        self.reset_camera()
    }

    /// The names and values of the flags that start the fox and the camera where they are now, by the same ledge.
    pub fn pose_flags(&self) -> Option<[(&'static str, Option<String>); 4]> {
        let cast = self.cast.as_ref()?;
        let fox = cast.fox.state(&self.land.physics).ok()?;
        let Geodetic { lon, lat, .. } = self.land.frame.to_geodetic(fox.feet);
        let Orbit { yaw, pitch, distance } = self.camera.orbit;
        let (heading, home) = (bearing(fox.facing), cast.ball.home);
        let is_near = self.land.frame.to_world(home).distance(fox.feet) < ledge::SEARCH_RADIUS;
        let ledge = format!("{:.8},{:.8},{:.1},{}", home.lon, home.lat, cast.outward, cast.side);
        Some([
            ("at", Some(format!("{lon:.8},{lat:.8}"))),
            ("ledge", (is_near && cast.has_drop).then_some(ledge)),
            ("heading", Some(format!("{heading:.1}"))),
            ("camera", Some(format!("{yaw:.1},{pitch:.1},{distance:.2}"))),
        ])
    }
}
