//! Lines of zero or of no data along a tile's edge, which producers leave when they resample each tile by itself.

use super::{BLUFF, Question, SEA_CLIFF};
use std::ops::Range;

/// In pixels. A wider strip is an area like any other.
const WIDEST: usize = 4;
/// A strip wider than this is filled only if the ground is seen to go on beyond it.
const NARROW: usize = 2;
/// The least rise, in metres, for a strip that runs straight along half an edge or more.
const LOW_BANK: f32 = 2.0;

#[derive(Clone, Copy, PartialEq)]
enum Filler {
    NoData,
    Zero,
}

const FILLERS: [Filler; 2] = [Filler::NoData, Filler::Zero];

/// What to do with a strip that might be the rim of a sea, or the end of the data.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubtful {
    Keep,
    Fill,
}

#[derive(Clone, Copy)]
enum Edge {
    West,
    East,
    North,
    South,
}

const EDGES: [Edge; 4] = [Edge::West, Edge::East, Edge::North, Edge::South];

impl Edge {
    /// The column and row of a pixel `depth` inside the edge.
    fn pixel(self, size: usize, along: usize, depth: i64) -> [i64; 2] {
        let (along, far) = (along as i64, size as i64 - 1 - depth);
        match self {
            Self::West => [depth, along],
            Self::East => [far, along],
            Self::North => [along, depth],
            Self::South => [along, far],
        }
    }

    fn index(self, size: usize, along: usize, depth: usize) -> usize {
        let [x, y] = self.pixel(size, along, depth as i64);
        y as usize * size + x as usize
    }
}

/// A stretch of an edge whose outermost `width` pixels are filler, and the next are not.
struct Strip {
    edge: Edge,
    along: Range<usize>,
    width: usize,
}

impl Strip {
    fn all(heights: &[f32], size: usize, edge: Edge, filler: Filler) -> Vec<Self> {
        let is_filler =
            |height: f32| if filler == Filler::Zero { height == 0.0 } else { height.is_nan() };
        let width_at = |along| {
            let height = |depth| heights[edge.index(size, along, depth)];
            let width = (0..=WIDEST.min(size / 8)).find(|&depth| !is_filler(height(depth)));
            width.filter(|&width| width > 0 && !height(width).is_nan())
        };
        let widths: Vec<_> = (0..size).map(width_at).collect();
        let (mut strips, mut start) = (Vec::new(), 0);
        for run in widths.chunk_by(|a, b| a == b) {
            let along = start..start + run.len();
            start = along.end;
            if let Some(width) = run[0].filter(|_| run.len() >= (size / 16).max(8)) {
                strips.push(Self { edge, along, width });
            }
        }
        strips
    }

    /// The three heights inside the strip at one place along it.
    fn inland(&self, heights: &[f32], size: usize, along: usize) -> [f32; 3] {
        [0, 1, 2].map(|depth| heights[self.edge.index(size, along, self.width + depth)])
    }

    /// Whether the ground mostly stops short at `least` metres or more, and does not slope down to zero.
    fn ends_abruptly(&self, heights: &[f32], size: usize, least: f32) -> bool {
        let is_abrupt = |&along: &usize| {
            let [first, second, _] = self.inland(heights, size, along);
            first.abs() >= least.max(2.0 * (second - first).abs())
        };
        4 * self.along.clone().filter(is_abrupt).count() >= 3 * self.along.len()
    }

    /// Carries the ground on to the edge, at the lesser of its last two slopes.
    fn fill(&self, heights: &mut [f32], size: usize) {
        for along in self.along.clone() {
            let [first, second, third] = self.inland(heights, size, along);
            let (near, far) = (first - second, second - third);
            let slope =
                if near * far > 0.0 { near.abs().min(far.abs()).copysign(near) } else { 0.0 };
            for depth in 0..self.width {
                heights[self.edge.index(size, along, depth)] =
                    first + slope * (self.width - depth) as f32;
            }
        }
    }
}

/// The strips of one filler on an edge that look false, each with whether it could yet be where the ground really ends.
fn false_strips(heights: &[f32], size: usize, edge: Edge, filler: Filler) -> Vec<(Strip, bool)> {
    let judge = |strip: Strip| {
        let is_wide = strip.width > NARROW;
        if filler == Filler::NoData {
            return Some((strip, is_wide));
        }
        let least = if 2 * strip.along.len() >= size { LOW_BANK } else { BLUFF };
        let is_doubtful = is_wide || !strip.ends_abruptly(heights, size, SEA_CLIFF);
        strip.ends_abruptly(heights, size, least).then_some((strip, is_doubtful))
    };
    Strip::all(heights, size, edge, filler).into_iter().filter_map(judge).collect()
}

/// What to ask of the neighbour beside the longest doubtful strip.
pub(super) fn question(heights: &[f32], size: usize) -> Option<Question> {
    let kinds = EDGES.into_iter().flat_map(|edge| FILLERS.map(|filler| (edge, filler)));
    let strips = kinds.flat_map(|(edge, filler)| false_strips(heights, size, edge, filler));
    let doubtful = strips.filter_map(|(strip, is_doubtful)| is_doubtful.then_some(strip));
    let Strip { edge, along, width } = doubtful.max_by_key(|strip| strip.along.len())?;
    let [x, y] = edge.pixel(size, along.start.midpoint(along.end), -1);
    Some(Question::NoGroundBeyond { x, y, if_absent: width > NARROW })
}

/// Replaces the false borders with the ground beside them. One edge after another, so that corners are filled too.
/// Returns the width of the widest.
pub(super) fn fill(heights: &mut [f32], size: usize, doubtful: Doubtful) -> usize {
    let mut widest = 0;
    for edge in EDGES {
        for filler in FILLERS {
            for (strip, is_doubtful) in false_strips(heights, size, edge, filler) {
                if doubtful == Doubtful::Fill || !is_doubtful {
                    strip.fill(heights, size);
                    widest = widest.max(strip.width);
                }
            }
        }
    }
    widest
}
