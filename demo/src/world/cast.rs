//! Placing the fox and the ball once the ground around the start is known.

use anyhow::{Context, Result};
use geo_terrain::{GeoFrame, GeoScene, Grid};
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles, vec3};
use physics_bridge::PhysicsWorld;

use super::{Ball, Fox, Orbit, Place, Start, bearing, direction, ledge};

/// How far behind the ball's centre the fox starts, in metres.
const RUN_UP: f32 = 5.0;

/// The two bodies.
pub struct Cast {
    /// The player.
    pub fox: Fox,
    /// Its toy.
    pub ball: Ball,
    /// The bearing from the ledge to the drop; north where there is no drop.
    pub outward: f32,
    /// 1 if more of the canyon lies to the right of `outward`, and -1 if more lies to the left.
    pub open_side: f32,
}

impl Cast {
    /// Looks along `yaw`, from a little above the fox.
    pub fn opening_view(yaw: f32) -> Orbit {
        Orbit { yaw: yaw.rem_euclid(360.0), pitch: 11.0, distance: 5.2 }
    }

    /// Looks across a fox that faces `heading`, so that it shows in profile against the canyon.
    pub fn view(&self, heading: f32) -> Orbit {
        Self::opening_view(heading + 44.0 * self.open_side)
    }

    pub(super) fn enter(
        scene: &GeoScene,
        frame: &GeoFrame,
        physics: &mut PhysicsWorld,
        start: &Start,
    ) -> Result<Self> {
        let side = 2 * ledge::REACH as usize + 1;
        let step = DVec2::splat(ledge::CELL.into());
        let grid =
            Grid { origin: -step * f64::from(ledge::REACH), step, columns: side, rows: side };
        let mut heights = vec![f32::NAN; side * side];
        scene.fill_ground_y(frame, &grid, &mut heights, side)?;

        let Place { lon, lat } = start.at;
        let no_data =
            || format!("the terrain has no heights at {lon},{lat}; choose another place with --at");
        let on_ground = |at: Vec2| scene.ground_y(frame, at.x, at.y).map(|y| vec3(at.x, y, at.y));
        let ledge =
            ledge::find(&heights, start.heading.map(|_| Vec2::ZERO)).with_context(no_data)?;
        let way = ledge.outward.map_or(Vec3::NEG_Z, |way| vec3(way.x, 0.0, way.y));
        let spot = on_ground(ledge.spot).with_context(no_data)?;
        let feet =
            if start.heading.is_some() { Vec2::ZERO } else { ledge.spot - way.xz() * RUN_UP };
        let feet = on_ground(feet).with_context(no_data)?;
        let outward = bearing(way);
        Ok(Self {
            fox: Fox::new(physics, frame, feet, start.heading.unwrap_or(outward), start.nose)?,
            ball: Ball::new(physics, frame, spot + Vec3::Y * Ball::RADIUS)?,
            outward,
            open_side: open_side(spot, outward, |at| scene.ground_y(frame, at.x, at.z)),
        })
    }
}

/// The side of `outward` on which the land lies farther below `spot`.
fn open_side(spot: Vec3, outward: f32, ground: impl Fn(Vec3) -> Option<f32>) -> f32 {
    let depth = |side: f32| -> f32 {
        let ways = [30.0, 50.0, 70.0, 90.0].map(|turn| direction(outward + side * turn));
        let probes = ways.into_iter().flat_map(|way| [150.0, 500.0, 1500.0].map(|far| way * far));
        // A drop counts up to a slope of 1 in 3, below which the rim hides it anyway.
        let dip = |to: Vec3| Some(((spot.y - ground(spot + to)?) / to.length()).min(0.33));
        probes.filter_map(dip).sum()
    };
    if depth(1.0) > depth(-1.0) { 1.0 } else { -1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_view_turns_to_where_the_land_falls_away() {
        let falls_eastwards = |at: Vec3| Some(-0.2 * at.x);
        assert_eq!(open_side(Vec3::ZERO, 0.0, falls_eastwards), 1.0);
        assert_eq!(open_side(Vec3::ZERO, 180.0, falls_eastwards), -1.0);
    }
}
