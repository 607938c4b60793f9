//! Where a file's data was cut off: the ground stops short, along lines that are straighter than any coast.

use super::level_area::{LevelArea, NEARLY_ALL, Shore};
use super::{BLUFF, SEA_CLIFF, SHEER};
use glam::Vec2;

/// In pixels: the widest ramp that resampling makes of a wall, as when 30 m heights are cut to zoom 15.
const WIDEST_RAMP: usize = 8;
/// The least length of a straight shore, in pixels and in metres. Enlarged coasts have shorter straight stretches.
const LEAST_PIXELS: f32 = 48.0;
const LEAST_METRES: f32 = 1500.0;
/// In metres. Wider pixels hide the bends of a real coast.
const WIDEST_PIXEL: f32 = 50.0;
/// The share of a shore that must be seen to be a wall. Some rows or columns run along a slanting one, and not up it.
const MOSTLY: f32 = 0.7;
/// A file has four sides.
const MOST_SIDES: usize = 4;
/// In pixels. The stairs of a slanting line are one wide.
const STRAIGHT_WITHIN: f32 = 1.25;

/// A shore that rises at once to ground which then goes on at about that height.
pub(super) struct Wall {
    /// The pixels that resampling has put between its foot and its top.
    pub ramp: Vec<usize>,
    /// Whether its top has relief. A quay or a dam has none.
    is_uneven: bool,
    /// Whether it is long, and higher and steeper throughout than any sea cliff.
    is_towering: bool,
}

/// The way up a wall from one pixel at its foot.
struct Climb {
    /// Pixels to the top, and metres.
    width: usize,
    height: f32,
    /// Pixels to the ground that resampling has left alone.
    reach: usize,
}

impl Climb {
    /// `rises` are the heights above the foot, in a line away from it.
    fn of(rises: &[f32]) -> Option<Self> {
        let is_top = |&width: &usize| {
            let (top, beyond) = (rises[width - 1], rises[(2 * width).min(rises.len()) - 1]);
            top >= BLUFF && (beyond - top).abs() <= top / 4.0
        };
        let width = (1..rises.len().min(WIDEST_RAMP + 1)).find(is_top)?;
        // Cubic resampling leaves a dip, a ramp and a crest, each as wide as the others.
        let dip = rises.iter().take_while(|&&rise| rise < 0.0).count();
        Some(Self { width, height: rises[width - 1], reach: width.max(3 * dip + 1) })
    }
}

impl Wall {
    /// `pixel` is a pixel's width in metres.
    pub fn around(area: &LevelArea, heights: &[f32], size: usize, pixel: f32) -> Option<Self> {
        let climb = |shore: &Shore| {
            let rises = shore.outwards(size).map(|index| heights[index] - area.height);
            let rises = rises.take(2 * WIDEST_RAMP).take_while(|rise| !rise.is_nan());
            Climb::of(&rises.collect::<Vec<_>>())
        };
        let climbs: Vec<_> = area.shore.iter().filter_map(|at| Some((at, climb(at)?))).collect();
        let count = |test: &dyn Fn(&Climb) -> bool| {
            climbs.iter().filter(|(_, climb)| test(climb)).count() as f32
        };
        let (first, most) = (climbs.first()?.1.height, MOSTLY * area.shore.len() as f32);
        if (climbs.len() as f32) < most {
            return None;
        }
        let towering = count(&|climb| {
            climb.height >= (2.0 * SEA_CLIFF).max(SHEER * pixel * climb.width as f32)
        });
        // If the wall was resampled at all, even a ramp's last pixel may lie a little under the ground.
        let is_resampled = count(&|climb| climb.width == 1) < NEARLY_ALL * climbs.len() as f32;
        let ramps = climbs.iter().flat_map(|(shore, climb)| shore.outwards(size).take(climb.reach));
        Some(Self {
            ramp: if is_resampled { ramps.collect() } else { Vec::new() },
            is_uneven: count(&|climb| climb.height != first) > 0.0,
            is_towering: towering >= LEAST_PIXELS.max(most),
        })
    }

    /// Whether it is the edge of the data. `pixel` is a pixel's width in metres.
    pub fn is_cut(&self, area: &LevelArea, size: usize, pixel: f32) -> bool {
        let points = || area.shore.iter().map(|shore| shore.position(size)).collect();
        let length = LEAST_PIXELS.max(LEAST_METRES / pixel);
        self.is_towering || self.is_uneven && pixel <= WIDEST_PIXEL && is_straight(points(), length)
    }
}

/// Whether nearly all the points lie on a few sides of their convex hull, one of them for at least `length`.
fn is_straight(mut points: Vec<Vec2>, length: f32) -> bool {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut sides = half_hull(points.iter());
    sides.extend(half_hull(points.iter().rev()));
    sides.sort_unstable_by(|a, b| b[0].distance(b[1]).total_cmp(&a[0].distance(a[1])));
    let allowed = ((1.0 - NEARLY_ALL) * points.len() as f32) as usize;
    // The stairs of one line may make several sides.
    sides.truncate(4 * MOST_SIDES);
    for used in 0..MOST_SIDES {
        let stretches = sides.iter().map(|&side| (longest_stretch(&points, side), side));
        let least = if used == 0 { length } else { length / 4.0 };
        match stretches.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((stretch, side)) if stretch >= least => points.retain(|&at| !is_on(side, at)),
            _ => return false,
        }
        if points.len() <= allowed {
            return true;
        }
    }
    false
}

fn is_on([from, to]: [Vec2; 2], point: Vec2) -> bool {
    (to - from).normalize().perp_dot(point - from).abs() <= STRAIGHT_WITHIN
}

/// How far the points follow the line through a side without a break.
fn longest_stretch(points: &[Vec2], side: [Vec2; 2]) -> f32 {
    let direction = (side[1] - side[0]).normalize();
    let on = points.iter().filter(|&&point| is_on(side, point));
    let mut along: Vec<f32> = on.map(|point| point.dot(direction)).collect();
    along.sort_unstable_by(f32::total_cmp);
    along.chunk_by(|a, b| b - a < 2.0).map(|run| run[run.len() - 1] - run[0]).fold(0.0, f32::max)
}

/// The sides of one half of the convex hull of sorted points (Andrew's monotone chain).
fn half_hull<'a>(points: impl Iterator<Item = &'a Vec2>) -> Vec<[Vec2; 2]> {
    let mut corners: Vec<Vec2> = Vec::new();
    for &point in points {
        while let [.., a, b] = corners[..]
            && (b - a).perp_dot(point - a) <= 0.0
        {
            corners.pop();
        }
        corners.push(point);
    }
    corners.windows(2).map(|side| [side[0], side[1]]).collect()
}
