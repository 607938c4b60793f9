//! Players that need no keyboard.

use anyhow::Result;
use glam::{Vec3, Vec3Swizzles};
use physics_bridge::{Orbit, bearing, direction};

use super::{Ball, Cast, Fox, World};

/// The tangent of the steepest ground that a script walks on, about 25°.
const WALKABLE: f32 = 0.46;
/// The tour follows the ball down any step that is lower than this many metres.
const LEAST_CLIFF: f32 = 4.5;

/// What a script does.
#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptKind {
    /// Run to the ball, push it over the edge, stop at the rim and watch.
    Tour,
    /// Stand still.
    Idle,
    /// Run far along the ground.
    Roam,
}

/// Steers the fox, and the camera unless that was set by hand.
pub struct Script {
    kind: ScriptKind,
    moves_camera: bool,
    /// The tour's ball is on its way down.
    ball_is_away: bool,
    /// The tour has reached the rim.
    watching: bool,
    /// Degrees by which the roam has turned left of its goal, whole turns included.
    detour: f32,
}

impl Script {
    /// A script at its start.
    pub fn new(kind: ScriptKind, moves_camera: bool) -> Self {
        Self { kind, moves_camera, ball_is_away: false, watching: false, detour: 0.0 }
    }

    pub fn is_tour(&self) -> bool {
        self.kind == ScriptKind::Tour
    }

    /// Starts again.
    pub fn rewind(&mut self) {
        *self = Self::new(self.kind, self.moves_camera);
    }

    /// The fox's velocity for the next `dt` seconds. Every script waits for the gate.
    pub fn play(&mut self, world: &mut World, dt: f32) -> Result<Vec3> {
        let Some(cast) = world.cast.as_ref().filter(|_| world.gate.is_open()) else {
            return Ok(Vec3::ZERO);
        };
        let (velocity, view) = match self.kind {
            ScriptKind::Idle => (Vec3::ZERO, world.camera.orbit),
            ScriptKind::Tour => self.tour(world, cast)?,
            ScriptKind::Roam => self.roam(world, cast, dt)?,
        };
        if self.moves_camera {
            world.camera.orbit.approach(view, 1.0 - (-0.7 * dt).exp());
        }
        Ok(velocity)
    }

    fn tour(&mut self, world: &World, cast: &Cast) -> Result<(Vec3, Orbit)> {
        let feet = cast.fox.state(&world.land.physics)?.feet;
        let ball = cast.ball.state(&world.land.physics)?;
        let outward = direction(cast.outward);
        let to_ball = (ball.position - feet).with_y(0.0);
        // On a rounded rim the ball outruns the fox. On a sheer one the fox has to stop first.
        let outran = ball.velocity.y < -1.5 && to_ball.length() > 2.0 * Ball::RADIUS + 1.0;
        let near = to_ball.length() < 2.0 * Ball::RADIUS && to_ball.dot(outward) > 0.0;
        let drop_at = |metres: f32| {
            world.land.ground_under(feet + outward * metres).map_or(f32::INFINITY, |y| feet.y - y)
        };
        let is_sheer = drop_at(4.0) > 0.7 * LEAST_CLIFF
            || drop_at(4.0) > 4.0 * WALKABLE && drop_at(8.0) > LEAST_CLIFF;
        let at_the_lip =
            (near || ball.velocity.y < -0.5) && is_sheer && !is_walkable(world, feet, outward, 2.5);
        // A step down to a lower slab is not yet the edge.
        let has_stopped =
            ball.velocity.length() < 0.8 && feet.y - (ball.position.y - Ball::RADIUS) < LEAST_CLIFF;
        if self.ball_is_away && has_stopped {
            (self.ball_is_away, self.watching) = (false, false);
        }
        self.ball_is_away |= outran || at_the_lip;
        if self.ball_is_away {
            let way = to_ball.normalize_or(outward);
            self.watching |= !is_walkable(world, feet, way, 2.5);
            let view = Orbit { yaw: bearing(way) + 22.0 * cast.side, pitch: 20.0, distance: 6.5 };
            return Ok((if self.watching { Vec3::ZERO } else { way * Fox::WALK }, view));
        }

        // Lead with the nose from straight behind. From anywhere else, go round to there first.
        let aside = to_ball.reject_from_normalized(outward);
        let behind = to_ball.dot(outward);
        let way = if behind > Ball::RADIUS * 0.8 && aside.length() < behind {
            outward * behind + aside * 1.6
        } else {
            to_ball - outward * 4.0 - aside.normalize_or(outward.cross(Vec3::Y)) * 2.5
        };
        let hurry = ((to_ball.length() - 3.0) / 2.0).clamp(0.0, 1.0);
        let pace =
            (Fox::WALK + (Fox::RUN - Fox::WALK) * hurry).max(ball.velocity.xz().length() + 0.8);
        let velocity = way.normalize_or_zero() * pace.min(Fox::RUN * (0.5 + 0.5 * hurry));
        // The camera comes round to the side, to show the nose on the ball.
        let mut view = cast.view(cast.outward + 30.0 * cast.side);
        view.distance *= 0.9;
        Ok((velocity, view))
    }

    /// Runs away from the drop. Whatever is too steep it keeps on its right until all its turns
    /// have unwound, which is Pledge's way out of any maze.
    fn roam(&mut self, world: &World, cast: &Cast, dt: f32) -> Result<(Vec3, Orbit)> {
        let feet = cast.fox.state(&world.land.physics)?.feet;
        let inland = cast.outward + 180.0;
        let eased = (self.detour - 40.0 * dt).max(0.0);
        let mut detours = (0..120_u8).map(|step| eased + 3.0 * f32::from(step));
        // The probes to each side keep it some metres from a rim that it follows.
        let is_clear = |way: f32| {
            [0.0, 30.0, -30.0]
                .iter()
                .all(|side| is_walkable(world, feet, direction(way + side), 12.0))
        };
        let open = detours.find(|detour| is_clear(inland - detour));
        self.detour = open.unwrap_or(eased);
        let course = inland - self.detour;
        Ok((direction(course) * Fox::RUN, Orbit { yaw: course - 25.0, pitch: 14.0, distance: 6.0 }))
    }
}

/// Whether the ground is known and gentle for `reach` metres along `way`.
fn is_walkable(world: &World, from: Vec3, way: Vec3, reach: f32) -> bool {
    const PROBES: u8 = 6;
    let step = reach / f32::from(PROBES);
    let climb = |before: f32, probe: u8| {
        let at = from + way * step * f32::from(probe);
        let y = world.land.ground_under(at)?;
        ((y - before).abs() < WALKABLE * step && world.land.water_depth(at) < Fox::WADING)
            .then_some(y)
    };
    let start = world.land.ground_under(from);
    start.and_then(|y| (1..=PROBES).try_fold(y, climb)).is_some()
}
