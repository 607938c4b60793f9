//! Terrain and physics: finding gentle ground, and driving a vehicle over it round the obstacles.

use glam::Vec3;
use physics_bridge::{VehicleState, bearing, direction};

use crate::Land;

/// Metres between the samples of a lane, and to each side of it.
const STEP: f32 = 12.0;
/// Slopes up to this are all as good, and a degree of turn counts as this much more.
const GENTLE: f32 = 0.15;
const SLOPE_A_DEGREE: f32 = 0.0008;
/// The slope from which tyres begin to slide.
const STEEP: f32 = 0.5;
/// Metres within which the driver sees obstacles, and that it keeps from them.
const SIGHT: f32 = 16.0;
const BERTH: f32 = 1.5;
/// In m/s: among obstacles or in a turn, in the open, and below which it is getting nowhere.
const CRAWL: f32 = 4.0;
const CRUISE: f32 = 11.0;
const STALLED: f32 = 0.7;
/// Seconds of getting nowhere before it backs out, and for which it does.
const PATIENCE: f32 = 1.0;
const RETREAT: f32 = 1.6;

/// The point `length` metres away whose lane is gentlest, and otherwise nearest to a compass bearing.
pub fn gentlest_way(land: &Land, from: Vec3, heading: f32, length: f32) -> Vec3 {
    let cost = |turn: f32| {
        let way = direction(heading + turn);
        let climb =
            land.on_ground(from + way * length).map_or(0.0, |end| (end.y - from.y) / length);
        // Where every lane is steep, only those that lead down can be driven. No such lane beats a gentle one.
        let slope = steepest(land, from, way, length).max(GENTLE);
        slope + SLOPE_A_DEGREE * turn.abs() + 2.0 * climb.max(-0.2) * (slope - STEEP).max(0.0)
    };
    let end =
        from + direction(heading + cheapest((-18..18).map(|nth| 10.0 * nth as f32), cost)) * length;
    land.on_ground(end).unwrap_or(end)
}

/// The greatest rise over run, along and across a lane that goes on past its end. Missing ground is a cliff.
fn steepest(land: &Land, from: Vec3, way: Vec3, length: f32) -> f32 {
    let aside = way.cross(Vec3::Y) * STEP;
    let slope = |step: u32| {
        let at = from + way * STEP * step as f32;
        let [here, next, left, right] =
            [at, at + way * STEP, at - aside, at + aside].map(|it| land.on_ground(it));
        let height = here?.y;
        Some(
            [next?, left?, right?]
                .map(|it| (it.y - height).abs() / STEP)
                .into_iter()
                .fold(0.0, f32::max),
        )
    };
    (1..(length / STEP) as u32 + 3).map(|step| slope(step).unwrap_or(10.0)).fold(0.0, f32::max)
}

fn cheapest(turns: impl Iterator<Item = f32>, cost: impl Fn(f32) -> f32) -> f32 {
    turns
        .map(|turn| (turn, cost(turn)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0.0, |best| best.0)
}

/// A driver for a vehicle about 2 m wide.
#[derive(Default)]
pub struct Autopilot {
    /// Seconds for which it has got nowhere. Below zero, it is backing out.
    stuck: f32,
}

impl Autopilot {
    /// The throttle, steering and brake for the next `dt` seconds on the way to `goal`.
    pub fn drive(&mut self, land: &Land, vehicle: &VehicleState, goal: Vec3, dt: f32) -> [f32; 3] {
        const WIDEST_TURN: f32 = 64.0;
        let (at, heading) = (vehicle.pose.translation, bearing(vehicle.forward));
        let to_goal = (bearing(goal - at) - heading + 540.0) % 360.0 - 180.0;
        let room = |turn: f32| {
            let ahead = at + direction(heading + turn) * SIGHT;
            let way = land.on_ground(ahead).map_or(ahead, |it| it + Vec3::Y) - at;
            land.physics.sweep_obstacles(at, BERTH, way.normalize(), SIGHT).unwrap_or(SIGHT) / SIGHT
        };
        // In degrees: a blocked way costs more than any turn.
        let cost =
            |turn: f32| (turn - to_goal).abs() + 0.3 * turn.abs() + 300.0 * (1.0 - room(turn));
        let turn = cheapest((-8..=8).map(|nth| WIDEST_TURN * nth as f32 / 8.0), cost);

        self.stuck =
            if self.stuck < 0.0 || vehicle.speed.abs() < STALLED { self.stuck + dt } else { 0.0 };
        if self.stuck > PATIENCE {
            self.stuck = -RETREAT;
        }
        if self.stuck < 0.0 {
            return [-0.7, -turn.signum(), 0.0];
        }
        let excess =
            vehicle.speed - CRAWL - (CRUISE - CRAWL) * room(0.0) * (1.0 - turn.abs() / WIDEST_TURN);
        [
            (-0.5 * excess).clamp(0.0, 1.0),
            (turn / 25.0).clamp(-1.0, 1.0),
            (0.3 * (excess - 1.0)).clamp(0.0, 1.0),
        ]
    }
}
