//! Finding the ball's ledge in any terrain.

use std::f32::consts::FRAC_PI_4;

use glam::{IVec2, Vec2};

/// How far from the start a drop may lie, in metres.
pub const SEARCH_RADIUS: f32 = 500.0;
/// The spacing of the survey, in metres.
pub const CELL: f32 = 4.0;
/// Nodes from the survey's middle to its edge: a drop that starts at the radius needs room to fall.
pub const REACH: i32 = (SEARCH_RADIUS / CELL) as i32 + 25;
const SIDE: i32 = 2 * REACH + 1;

const DROP: f32 = 100.0;
/// tan 20°: ground on which a ball keeps gathering speed.
const STEEP: f32 = 0.364;
/// tan 8°: ground on which it keeps rolling, and the cells for which it may.
const BENCH: f32 = 0.14;
const BENCH_CELLS: i32 = 4;
/// tan 3°.
const FLAT: f32 = 0.0524;

/// Where the ball waits, in world x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ledge {
    /// The flat spot.
    pub spot: Vec2,
    /// The unit vector towards the drop, if there is one.
    pub outward: Option<Vec2>,
}

/// Finds a spot under 3° as close as can be to the top of the drop of 100 m nearest to the origin.
/// With no drop in reach it is the nearest flat spot, and with none of those the flattest.
///
/// `heights` are the survey's nodes in rows along x, NaN where unknown. Spots within 4 m of
/// `keep_clear` are passed over.
pub fn find(heights: &[f32], keep_clear: Option<Vec2>) -> Option<Ledge> {
    search(heights, keep_clear, DROP)
}

/// The same, as if there were no drop.
pub fn find_flat(heights: &[f32], keep_clear: Option<Vec2>) -> Option<Ledge> {
    search(heights, keep_clear, f32::INFINITY)
}

fn search(heights: &[f32], keep_clear: Option<Vec2>, least_drop: f32) -> Option<Ledge> {
    let relief = Relief { heights };
    let falls = relief.falls();
    let within = |node: &IVec2| place(*node).length() <= SEARCH_RADIUS;
    let free = |node: &IVec2| keep_clear.is_none_or(|point| place(*node).distance(point) > CELL);
    let drops: Vec<IVec2> = nodes().filter(|&node| falls[index(node)] >= least_drop).collect();
    let flats: Vec<IVec2> = nodes().filter(free).filter(|&node| relief.tilt(node) < FLAT).collect();

    let by_drop = nearest(drops.iter().copied().filter(within), IVec2::ZERO).and_then(|drop| {
        let top = std::iter::successors(Some(drop), |&node| relief.steepest(node, 1.0)).last()?;
        let level = |node: &IVec2| relief.height(*node) >= relief.height(top) - 1.0;
        let spots = || flats.iter().copied().filter(level);
        let spot = nearest(spots().filter(|&node| !relief.is_under_a_wall(node)), top)
            .or_else(|| nearest(spots(), top))?;
        let below = |node: &IVec2| relief.height(*node) <= relief.height(spot) + 1.0;
        let brink = nearest(drops.iter().copied().filter(below), spot)?;
        // The way to one node is true only to the nearest 45°; the lie of the land there is exact.
        let straight = place(brink - spot).normalize_or_zero();
        let way = relief.downhill(brink).filter(|way| way.dot(straight) > 0.0).unwrap_or(straight);
        Some(Ledge { spot: place(spot), outward: Some(way) })
    });
    by_drop.or_else(|| {
        let flattest = || {
            let known = nodes().filter(free).filter(|&node| relief.tilt(node).is_finite());
            known.min_by(|&a, &b| relief.tilt(a).total_cmp(&relief.tilt(b)))
        };
        let spot = nearest(flats.iter().copied(), IVec2::ZERO).or_else(flattest)?;
        Some(Ledge { spot: place(spot), outward: None })
    })
}

/// Moves a spot along `way` for as long as the ground within `radius` of it stays flat. The survey
/// alone can leave it two cells short of the lip.
pub fn edge_out(spot: Vec2, way: Vec2, radius: f32, ground: impl Fn(Vec2) -> Option<f32>) -> Vec2 {
    const STEPS: u8 = 32;
    let is_flat = |at: &Vec2| {
        let around = (0..8_u8).map(|i| *at + Vec2::from_angle(f32::from(i) * FRAC_PI_4) * radius);
        let mut rises = around.map(|probe| Some(ground(probe)? - ground(*at)?));
        rises.all(|rise| rise.is_some_and(|rise| rise.abs() < FLAT * radius))
    };
    let path = (1..=STEPS).map(|i| spot + way * 2.0 * CELL * f32::from(i) / f32::from(STEPS));
    path.take_while(is_flat).last().unwrap_or(spot)
}

struct Relief<'a> {
    heights: &'a [f32],
}

impl Relief<'_> {
    fn height(&self, node: IVec2) -> f32 {
        if node.abs().max_element() > REACH { f32::NAN } else { self.heights[index(node)] }
    }

    /// The gradients from a node to its eight neighbours.
    fn rises(&self, node: IVec2) -> impl Iterator<Item = (IVec2, f32)> {
        let steps = (0..9).filter(|&i| i != 4).map(|i| IVec2::new(i % 3 - 1, i / 3 - 1));
        steps.map(move |step| {
            (node + step, (self.height(node + step) - self.height(node)) / place(step).length())
        })
    }

    /// The steepest of the lines to each neighbour and the planes through two at right angles, so that
    /// a ridge or the corner of a cliff is not taken for level ground. Infinite beside an unknown node.
    fn tilt(&self, node: IVec2) -> f32 {
        let [x, z] = [IVec2::X, IVec2::Y].map(|axis| {
            [axis, -axis].map(|step| (self.height(node + step) - self.height(node)).abs())
        });
        if x.iter().chain(&z).any(|rise| rise.is_nan()) {
            return f32::INFINITY;
        }
        let planes = x[0].max(x[1]).hypot(z[0].max(z[1])) / CELL;
        self.rises(node).fold(planes, |most, (_, rise)| most.max(rise.abs()))
    }

    /// The neighbour most steeply above (`sign` 1) or below (-1), if the way there is steep. From a bench that
    /// still slopes, it may lie a few cells off: a rolling ball crosses that.
    fn steepest(&self, node: IVec2, sign: f32) -> Option<IVec2> {
        let steep = self.rises(node).filter(|(_, rise)| rise * sign >= STEEP);
        let most = |a: &(IVec2, f32), b: &(IVec2, f32)| (a.1 * sign).total_cmp(&(b.1 * sign));
        steep.max_by(most).map(|(next, _)| next).or_else(|| {
            let (next, _) =
                self.rises(node).filter(|(_, rise)| rise * sign >= BENCH).max_by(most)?;
            let mut beyond = (2..=BENCH_CELLS).map(|cells| node + (next - node) * cells);
            beyond.find(|&far| {
                (self.height(far) - self.height(node)) * sign >= STEEP * place(far - node).length()
            })
        })
    }

    /// Whether it is on a shelf part of the way down, with ground within 100 m that stands 45 m higher.
    fn is_under_a_wall(&self, node: IVec2) -> bool {
        let around = (0..9)
            .flat_map(|i| [12, 18].map(|cells| node + IVec2::new(i % 3 - 1, i / 3 - 1) * cells));
        around.into_iter().any(|other| self.height(other) > self.height(node) + 45.0)
    }

    /// The way down across the 5 by 5 nodes around one, by least squares.
    fn downhill(&self, node: IVec2) -> Option<Vec2> {
        let steps = (0..25).map(|i| IVec2::new(i % 5, i / 5) - 2);
        let falls =
            steps.map(|step| step.as_vec2() * (self.height(node) - self.height(node + step)));
        falls.sum::<Vec2>().try_normalize()
    }

    /// For each node, how far the ground falls from it before it stops being steep.
    fn falls(&self) -> Vec<f32> {
        let mut lowest_first: Vec<IVec2> = nodes().collect();
        lowest_first.sort_unstable_by(|&a, &b| self.height(a).total_cmp(&self.height(b)));
        let mut falls = vec![0.0; self.heights.len()];
        for node in lowest_first {
            if let Some(next) = self.steepest(node, -1.0) {
                falls[index(node)] = falls[index(next)] + self.height(node) - self.height(next);
            }
        }
        falls
    }
}

/// The survey's nodes in world x and z, in the order of its heights.
pub fn places() -> impl Iterator<Item = Vec2> {
    nodes().map(place)
}

fn nodes() -> impl Iterator<Item = IVec2> {
    (0..SIDE * SIDE).map(|i| IVec2::new(i % SIDE, i / SIDE) - REACH)
}

fn index(node: IVec2) -> usize {
    ((node.y + REACH) * SIDE + node.x + REACH) as usize
}

fn place(node: IVec2) -> Vec2 {
    node.as_vec2() * CELL
}

fn nearest(candidates: impl Iterator<Item = IVec2>, to: IVec2) -> Option<IVec2> {
    candidates.min_by_key(|node| node.distance_squared(to))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ledge(height: impl Fn(Vec2) -> f32) -> Option<Ledge> {
        find(&nodes().map(|node| height(place(node))).collect::<Vec<_>>(), None)
    }

    /// A cliff of 63° that starts at `from`.
    fn cliff(along: f32, from: f32, depth: f32) -> f32 {
        -((along - from) * 2.0).clamp(0.0, depth)
    }

    #[test]
    fn a_small_step_nearby_loses_to_a_real_drop_further_off() {
        let found = ledge(|p| cliff(-p.x, 20.0, 60.0) + cliff(p.x, 200.0, 150.0)).unwrap();
        assert_eq!(found.spot, Vec2::new(196.0, 0.0));
        assert!(found.outward.unwrap().abs_diff_eq(Vec2::X, 1e-4));
    }

    #[test]
    fn the_way_out_lies_square_to_a_rim_that_runs_across_the_grid() {
        let way = Vec2::from_angle(0.5);
        let found = ledge(|p| cliff(p.dot(way), 30.0, 400.0)).unwrap();
        assert!(found.outward.unwrap().angle_to(way).abs() < 0.12);
    }

    #[test]
    fn a_start_on_the_cliff_leads_to_its_top_and_not_its_nearer_foot() {
        let found = ledge(|p| cliff(p.y, -140.0, 300.0)).unwrap();
        assert_eq!(found.spot, Vec2::new(0.0, -144.0));
    }

    #[test]
    fn with_no_drop_in_reach_the_nearest_flat_spot_serves() {
        let found = ledge(|p| 0.1 * p.x.min(40.0) + cliff(-p.x, 520.0, 150.0)).unwrap();
        assert_eq!(found, Ledge { spot: Vec2::new(44.0, 0.0), outward: None });
    }

    #[test]
    fn a_node_with_the_cliff_at_its_corner_is_no_ledge() {
        let way = Vec2::splat(0.5_f32.sqrt());
        let found = ledge(|p| 5.0 * cliff(p.dot(way), 3.0, 80.0)).unwrap();
        assert!(found.outward.unwrap().abs_diff_eq(way, 0.01), "{found:?}");
        assert!(found.spot.dot(way) < -2.0, "{found:?}");
    }

    #[test]
    fn on_a_narrow_ridge_the_way_out_is_to_one_side() {
        let found = ledge(|p| cliff(p.x.abs(), 8.0, 400.0)).unwrap();
        assert!(found.outward.unwrap().x.abs() > 0.99, "{found:?}");
    }

    #[test]
    fn the_spot_edges_out_to_a_ball_s_radius_from_the_lip() {
        let spot = edge_out(Vec2::ZERO, Vec2::X, 1.5, |p| Some(cliff(p.x, 7.0, 400.0)));
        assert_eq!(spot, Vec2::new(5.5, 0.0));
        assert_eq!(edge_out(Vec2::ZERO, Vec2::X, 1.5, |p| Some(-0.06 * p.x)), Vec2::ZERO);
    }

    #[test]
    fn unknown_ground_is_never_chosen() {
        assert_eq!(ledge(|_| f32::NAN), None);
        let found = ledge(|p| if p.x < 100.0 { f32::NAN } else { 0.1 * p.x }).unwrap();
        assert!(found.spot.x > 100.0);
    }
}
