//! Areas filled with a number that stands for no data.

use super::cut::Wall;
use super::level_area::{LevelArea, Shore, line};
use super::voids::SMALL_VOID;
use super::{BLUFF, CLIFF, EARTH, Question, SEA_CLIFF, SHEER};

/// The NaN that a placeholder becomes. Coarser levels were mostly made from the same file, so where they have the same
/// gap, their pixels beside it are blends of ground and placeholder, and must not stand in.
pub(in crate::decode) const PLACEHOLDER: f32 = f32::from_bits(0x7fc0_0001);
/// The same for a zero, which the coarser levels may still hold as a number.
const ZERO_FILL: f32 = f32::from_bits(0x7fc0_0002);

/// The usual values for no data that lie within the Earth's heights.
const MARKERS: [f32; 8] = [-10_000.0, -9999.9, -9999.0, -9998.0, -8888.0, -999.9, -999.0, -99.0];
/// A drop that no face on Earth makes from one pixel to the next, in metres.
const ABYSS: f32 = 1500.0;
/// Sets with a level sea often have its floor at coarser zooms. That counts against a zero only beyond the continental shelf.
const SHELF: f32 = -200.0;
/// Cubic and Lanczos resampling ring on both sides of a wall. This is how many pixels are searched for the wall behind that.
const RINGING: usize = 24;
/// The most gentle steps in a row, as at a crest, within such ringing.
const CREST: usize = 3;

fn is_marker(height: f32) -> bool {
    height < -98.0 && MARKERS.iter().any(|marker| (height - marker).abs() < 0.01)
}

pub(in crate::decode) fn is_placeholder(height: f32) -> bool {
    [PLACEHOLDER, ZERO_FILL].map(f32::to_bits).contains(&height.to_bits())
}

pub(in crate::decode) fn is_zero_fill(height: f32) -> bool {
    height.to_bits() == ZERO_FILL.to_bits()
}

/// Whether a value is no height, or a usual one for no data.
pub(in crate::decode) fn may_be_placeholder(height: f32) -> bool {
    !EARTH.contains(&height) || is_marker(height)
}

/// Whether the lowest height of a mesh is a placeholder, and not the bottom of a trench or of a continental slope.
pub(in crate::decode) fn is_mesh_placeholder(low: f32, high: f32) -> bool {
    const ABYSSAL_PLAIN: f32 = -5000.0;
    low < ABYSSAL_PLAIN && may_be_placeholder(low) && (high > ABYSSAL_PLAIN || high == low)
}

/// Whether `fine` was a placeholder, and a pixel of a coarser level beside it is one too.
pub(crate) fn shares_placeholder(fine: f32, coarse: f32) -> bool {
    is_placeholder(fine) && (is_placeholder(coarse) || is_zero_fill(fine) && coarse == 0.0)
}

/// Whether a coarser level's pixel says that a zero within it is not the sea.
pub(crate) fn contradicts_sea_level(coarse: f32) -> bool {
    coarse >= BLUFF || coarse <= SHELF || is_zero_fill(coarse)
}

pub(super) fn has_markers(heights: &[f32]) -> bool {
    heights.iter().any(|&height| is_marker(height))
}

/// Turns the usual values for no data into that, unless a sea floor passes through them.
pub(super) fn remove_markers(heights: &mut [f32], size: usize, pixel: f32) {
    let is_sea_floor = |area: &LevelArea| {
        let is_mostly_within = |rise: f32| area.share(|shore| shore.first.abs() < rise) >= 0.5;
        let lower = area.share(|shore| shore.first < 0.0);
        let is_on_a_slope = 0.0 < lower && lower < 1.0;
        let has_no_wall = |shore: &Shore| {
            let mut last = area.height;
            shore.outwards(size).take(RINGING).all(|index| {
                let rise = heights[index] - std::mem::replace(&mut last, heights[index]);
                !is_placeholder(last) && (rise.is_nan() || rise.abs() < CLIFF.max(SHEER * pixel))
            })
        };
        is_mostly_within(BLUFF) && area.share(has_no_wall) >= 0.5
            || area.pixels.len() <= SMALL_VOID && (is_on_a_slope || is_mostly_within(SEA_CLIFF))
    };
    let seeds = (0..heights.len()).filter(|&index| is_marker(heights[index]));
    let areas = LevelArea::all(heights, size, seeds).filter(|area| !is_sea_floor(area));
    for index in areas.flat_map(|area| area.pixels).collect::<Vec<_>>() {
        heights[index] = PLACEHOLDER;
    }
    remove_blends(heights, size, pixel);
}

/// Turns into no data each level area that is walled in as no real ground is.
/// Returns the pixels of zero that stay, and yet have no gentle shore to show that they are sea.
pub(super) fn remove_walled_areas(heights: &mut [f32], size: usize, pixel: f32) -> Vec<usize> {
    let abyss = ABYSS.max(SHEER * pixel);
    let is_seed = |&index: &usize| {
        let drops_to = |other: usize| {
            heights.get(other).is_some_and(|other| (heights[index] - other).abs() >= abyss)
        };
        // A neighbour across the tile's edge only makes a needless seed.
        let others = [index + 1, index + size, index.wrapping_sub(1), index.wrapping_sub(size)];
        heights[index] == 0.0 || others.into_iter().any(drops_to)
    };
    let (mut zeros, mut others, mut seas) = (Vec::new(), Vec::new(), Vec::new());
    for area in LevelArea::all(heights, size, (0..heights.len()).filter(is_seed)) {
        if area.height != 0.0 {
            if is_odd_placeholder(&area, abyss) {
                others.extend(area.pixels);
            }
            continue;
        }
        let wall = Wall::around(&area, heights, size, pixel);
        let list = if is_walled_unlike_a_coast(&area, size, pixel)
            || wall.as_ref().is_some_and(|wall| wall.is_cut(&area, size, pixel))
        {
            &mut zeros
        } else if wall.is_some()
            || area.shore.is_empty()
            || area.is_walled(|shore| shore.first.abs() >= BLUFF)
        {
            &mut seas
        } else {
            continue;
        };
        list.extend(area.pixels.into_iter().chain(wall.into_iter().flat_map(|wall| wall.ramp)));
    }
    if !(zeros.is_empty() && others.is_empty()) {
        others.into_iter().for_each(|index| heights[index] = PLACEHOLDER);
        remove_zeros(heights, size, pixel, &zeros);
    }
    seas
}

/// Whether an area of zero has walls that no coast has.
fn is_walled_unlike_a_coast(area: &LevelArea, size: usize, pixel: f32) -> bool {
    // A few pixels of shore may be steep by chance, however wide they are. A long shore has gentle stretches.
    let is_long = area.shore.len() >= (size / 4).max(16);
    let wall = match (area.enclosed, is_long) {
        (true, true) => CLIFF.max(pixel),
        (true, false) => CLIFF.max(SHEER * pixel),
        (false, true) => SEA_CLIFF.max(pixel / 2.0),
        (false, false) if area.pixels.len() <= area.shore.len().pow(2) => {
            SEA_CLIFF.max(SHEER * pixel)
        }
        // An open sea around one odd rock.
        (false, false) => return false,
    };
    // Resampling leaves the first pixel anywhere between zero and the ground.
    let blended_wall = 2.0 * SEA_CLIFF.max(SHEER * pixel);
    area.is_walled(|shore| shore.first.abs() >= wall || is_long && shore.second >= blended_wall)
}

/// Whether an area of any other height is a placeholder.
fn is_odd_placeholder(area: &LevelArea, abyss: f32) -> bool {
    // Where the other side is level too, either could be the false one.
    let is_amid_relief = area.shore.windows(2).any(|pair| pair[0].first != pair[1].first);
    area.pixels.len() > 1
        && area.is_walled(|shore| shore.first.abs() >= abyss)
        && (is_amid_relief || area.enclosed && area.height < 0.0)
}

pub(super) fn remove_zeros(heights: &mut [f32], size: usize, pixel: f32, zeros: &[usize]) {
    zeros.iter().for_each(|&index| heights[index] = ZERO_FILL);
    remove_blends(heights, size, pixel);
}

/// A producer that resamples a placeholder as if it were a height leaves a ramp from it to the ground. That goes too.
fn remove_blends(heights: &mut [f32], size: usize, pixel: f32) {
    const AXES: [[[isize; 2]; 2]; 2] = [[[1, 0], [-1, 0]], [[0, 1], [0, -1]]];
    let least_rise = (SHEER * pixel).clamp(CLIFF, SEA_CLIFF);
    // Only a ramp that no real ground has is reason to look for ringing, which a real cliff would pass for.
    let may_ring = AXES.into_iter().flatten().any(|direction| {
        gaps(heights).any(|start| {
            let mut steps = steps(heights, start, direction, size).take(RINGING);
            steps.any(|(_, rise)| rise.abs() >= ABYSS.max(SHEER * pixel))
        })
    });
    // Few placeholders lie above the ground, so otherwise a fall must be greater to count.
    let (least_fall, crest) = if may_ring { (least_rise, CREST) } else { (ABYSS, 0) };
    // One axis after the other, so that the second takes the corners.
    for axis in AXES {
        let mut blends = Vec::new();
        for (start, direction) in gaps(heights).flat_map(|start| axis.map(|way| (start, way))) {
            // The pixel after the last steep step may still hold a little of the placeholder.
            let mut length = 0;
            for (count, rise) in steps(heights, start, direction, size) {
                if rise > least_rise || rise < -least_fall {
                    length = count;
                } else if count > length.max(1) + crest {
                    break;
                }
            }
            blends.extend(line(start, direction, size).take(length).map(|at| (at, heights[start])));
        }
        blends.into_iter().for_each(|(index, placeholder)| heights[index] = placeholder);
    }
}

fn gaps(heights: &[f32]) -> impl Iterator<Item = usize> {
    (0..heights.len()).filter(|&index| is_placeholder(heights[index]))
}

/// The rises from one pixel to the next in a line from a gap, up to the next gap. Each has the count of pixels so far.
fn steps(
    heights: &[f32],
    gap: usize,
    direction: [isize; 2],
    size: usize,
) -> impl Iterator<Item = (usize, f32)> {
    let ground = line(gap, direction, size).map(|at| heights[at]).take_while(|h| !h.is_nan());
    let rises =
        ground.scan(f32::NAN, |last, height| Some(height - std::mem::replace(last, height)));
    (1..).zip(rises).skip(1)
}

/// The largest square within some pixels, if it is wide enough for a coarser level to tell anything.
pub(super) fn widest_square(pixels: &[usize], size: usize) -> Option<Question> {
    const LEAST_SIDE: u16 = 6;
    if pixels.len() < usize::from(LEAST_SIDE).pow(2) {
        return None;
    }
    // For each pixel, the side of the largest square that has it as its south-east corner.
    let mut sides = vec![0u16; size * size];
    pixels.iter().for_each(|&index| sides[index] = 1);
    for index in (1..size).flat_map(|y| y * size + 1..(y + 1) * size) {
        if sides[index] > 0 {
            sides[index] += sides[index - 1].min(sides[index - size]).min(sides[index - size - 1]);
        }
    }
    let (corner, &side) = sides.iter().enumerate().max_by_key(|&(_, &side)| side)?;
    let [x, y] = [corner % size, corner / size].map(|end| end as i64 + 1 - i64::from(side));
    (side >= LEAST_SIDE).then_some(Question::GroundUnder { x, y, side: side.into() })
}
