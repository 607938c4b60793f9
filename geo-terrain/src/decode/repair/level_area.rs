//! Connected pixels of one height, and the ground around them.

use super::voids::neighbours;
use glam::Vec2;

/// A shore counts as a wall if this share of it is one: real ground may happen to come close here and there.
pub(super) const NEARLY_ALL: f32 = 0.9;

/// The pixel one step from another, if the tile has it.
pub(super) fn step(index: usize, [x, y]: [isize; 2], size: usize) -> Option<usize> {
    let along = |at: usize, by| at.checked_add_signed(by).filter(|&at| at < size);
    Some(along(index / size, y)? * size + along(index % size, x)?)
}

/// The pixels in a line from one, which is left out, to the tile's edge.
pub(super) fn line(from: usize, direction: [isize; 2], size: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(from), move |&at| step(at, direction, size)).skip(1)
}

/// The ground beside a level area, in metres above it.
pub(super) struct Shore {
    /// At the first pixel outside.
    pub first: f32,
    /// The most, up or down, at any pixel around that one.
    pub second: f32,
    /// The area's own pixel, and the way out from it.
    from: usize,
    direction: [isize; 2],
}

impl Shore {
    /// The pixels in a line away from the area.
    pub fn outwards(&self, size: usize) -> impl Iterator<Item = usize> + use<> {
        line(self.from, self.direction, size)
    }

    /// The middle of the side between the two pixels, as a column and a row.
    pub fn position(&self, size: usize) -> Vec2 {
        Vec2::new((self.from % size) as f32, (self.from / size) as f32)
            + Vec2::from(self.direction.map(|step| step as f32)) / 2.0
    }
}

pub(super) struct LevelArea {
    pub height: f32,
    pub pixels: Vec<usize>,
    /// One for each side of a pixel that faces other data.
    pub shore: Vec<Shore>,
    /// Whether it keeps clear of the tile's edges and of voids.
    pub enclosed: bool,
}

impl LevelArea {
    /// Each area that holds one of `seeds`, once.
    pub fn all(
        heights: &[f32],
        size: usize,
        seeds: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Self> {
        let mut seen = Vec::new();
        seeds.filter_map(move |seed| {
            seen.resize(heights.len(), false);
            (!seen[seed]).then(|| Self::around(heights, size, seed, &mut seen))
        })
    }

    fn around(heights: &[f32], size: usize, seed: usize, seen: &mut [bool]) -> Self {
        let height = heights[seed];
        let mut area = Self { height, pixels: vec![seed], shore: Vec::new(), enclosed: true };
        seen[seed] = true;
        let mut next = 0;
        while let Some(&index) = area.pixels.get(next) {
            next += 1;
            for direction in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
                match step(index, direction, size).filter(|&other| !heights[other].is_nan()) {
                    None => area.enclosed = false,
                    Some(other) if heights[other] != height => area.shore.push(Shore {
                        first: heights[other] - height,
                        second: neighbours(other, size)
                            .map(|next| (heights[next] - height).abs())
                            .fold(0.0, f32::max),
                        from: index,
                        direction,
                    }),
                    Some(other) if !std::mem::replace(&mut seen[other], true) => {
                        area.pixels.push(other)
                    }
                    Some(_) => {}
                }
            }
        }
        area
    }

    /// The share of the shore that passes a test. It is 0 without a shore.
    pub fn share(&self, test: impl Fn(&Shore) -> bool) -> f32 {
        self.shore.iter().filter(|shore| test(shore)).count() as f32
            / self.shore.len().max(1) as f32
    }

    pub fn is_walled(&self, is_wall: impl Fn(&Shore) -> bool) -> bool {
        self.share(is_wall) >= NEARLY_ALL
    }
}
