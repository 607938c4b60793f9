//! Placing the fox and the ball once the ground around the start is known.

use anyhow::{Context, Result, ensure};
use demo::Land;
use geo_terrain::{GeoFrame, Geodetic};
use glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use physics_bridge::{Orbit, bearing, direction};
use shell::Place;

use super::ledge::{self, Ledge};
use super::{Ball, Fox, Start, outlook};

/// How far behind the ball's centre the fox starts, in metres.
const RUN_UP: f32 = 4.0;

/// What an earlier game found. A search from another start would not find quite the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KnownLedge {
    /// Of the ball.
    pub place: Place,
    /// As in [`Cast`].
    pub outward: f32,
    pub side: f32,
}

impl KnownLedge {
    pub(super) fn in_frame(self, frame: &GeoFrame) -> Result<Ledge> {
        let spot =
            frame.to_world(Geodetic::new(self.place.lon, self.place.lat, frame.anchor().height));
        let (away, most) = (spot.length(), 2.0 * ledge::SEARCH_RADIUS);
        ensure!(away <= most, "--ledge is {away:.0} m from --at, and may be {most} m at most");
        Ok(Ledge { spot: spot.xz(), outward: Some(direction(self.outward).xz()) })
    }
}

/// The two bodies.
pub struct Cast {
    /// The player.
    pub fox: Fox,
    /// Its toy.
    pub ball: Ball,
    /// The bearing from the ledge to the drop; north where there is no drop.
    pub outward: f32,
    /// Whether there is one.
    pub has_drop: bool,
    /// 1 if the finer view lies to the right of `outward`, and -1 if to the left.
    pub side: f32,
}

impl Cast {
    /// Looks along `yaw`, from a little above the fox.
    pub fn opening_view(yaw: f32) -> Orbit {
        Orbit { yaw: yaw.rem_euclid(360.0), pitch: 9.5, distance: 6.8 }
    }

    /// Looks across a fox that faces `heading`, so that it shows in profile against the canyon.
    pub fn view(&self, heading: f32) -> Orbit {
        Self::opening_view(heading + 32.0 * self.side)
    }

    pub(super) fn enter(
        Land { scene, frame, physics, .. }: &mut Land,
        start: &Start,
        ledge: Ledge,
    ) -> Result<Self> {
        let no_data = || start.has_no_ground();
        let on_ground = |at: Vec2| scene.ground_y(frame, at.x, at.y).map(|y| vec3(at.x, y, at.y));
        let way = ledge.outward.map_or(Vec3::NEG_Z, |way| vec3(way.x, 0.0, way.y));
        let height = |at: Vec2| scene.ground_y(frame, at.x, at.y);
        let edge_out = |way| ledge::edge_out(ledge.spot, way, Ball::RADIUS, height);
        let lip = ledge.outward.filter(|_| start.ledge.is_none());
        let spot = on_ground(lip.map_or(ledge.spot, edge_out)).with_context(no_data)?;
        let feet = if start.heading.is_some() { Vec2::ZERO } else { (spot - way * RUN_UP).xz() };
        let feet = on_ground(feet).with_context(no_data)?;
        let outward = bearing(way);
        let finer_side =
            || outlook::finer_side(spot, outward, |at| scene.ground_y(frame, at.x, at.z));
        Ok(Self {
            fox: Fox::new(physics, frame, feet, start.heading.unwrap_or(outward), start.nose)?,
            ball: Ball::new(physics, frame, spot + Vec3::Y * Ball::RADIUS)?,
            outward,
            has_drop: ledge.outward.is_some(),
            side: start.ledge.map_or_else(finer_side, |ledge| ledge.side),
        })
    }
}
