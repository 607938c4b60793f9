//! Which way the opening view turns from the ledge.

use glam::Vec3;
use physics_bridge::direction;

/// The side of the bearing `outward` on which more ridges stand one behind another, seen from
/// `eye`: 1 for the right and -1 for the left.
pub fn finer_side(eye: Vec3, outward: f32, ground: impl Fn(Vec3) -> Option<f32>) -> f32 {
    let layers = |side: f32| -> f32 {
        let turns = (0..16_u8).map(|step| 5.0 + 3.0 * f32::from(step));
        turns.map(|turn| hidden_depth(eye, direction(outward + side * turn), &ground)).sum()
    };
    if layers(1.0) > layers(-1.0) { 1.0 } else { -1.0 }
}

/// How much land along `way` lies hidden between a ridge and the next that shows above it.
fn hidden_depth(eye: Vec3, way: Vec3, ground: impl Fn(Vec3) -> Option<f32>) -> f32 {
    let distances = std::iter::successors(Some(500.0), |metres| Some(metres * 1.06));
    let (mut skyline, mut ridge, mut sum) = (f32::NEG_INFINITY, None, 0.0);
    for metres in distances.take_while(|&metres| metres < 30_000.0) {
        let Some(rise) = ground(eye + way * metres).map(|y| (y - eye.y) / metres) else { continue };
        if rise > skyline {
            // Haze sets two ridges apart by the ratio of their distances.
            sum += ridge.map_or(0.0, |ridge: f32| ((metres / ridge).ln() - 0.1).max(0.0));
            (skyline, ridge) = (rise, Some(metres));
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_view_turns_to_the_side_with_ridges() {
        // A plain far below, with a ridge every 2 km in the east.
        let ground = |at: Vec3| {
            let is_ridge = at.x > 0.0 && at.length() % 2000.0 > 1500.0;
            Some(if is_ridge { -300.0 } else { -1000.0 })
        };
        assert_eq!(finer_side(Vec3::ZERO, 0.0, ground), 1.0);
        assert_eq!(finer_side(Vec3::ZERO, 180.0, ground), -1.0);
    }
}
