//! Which triangles of a right-triangulated irregular network must be split to keep a bound on the error.
//!
//! Each sample is the middle of one hypotenuse, shared by two triangles: a *diamond*. A diamond's error is at most that at
//! its middle plus the worst of its children's. Only where that sum leaves the answer open are its samples measured.

/// Marks a diamond that is split. It spreads to the diamond's parents, which keeps the mesh free of cracks.
pub(super) const SPLIT: f32 = f32::INFINITY;

/// Unlike `f32::max` this is one instruction.
#[inline]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Writes each diamond's error bound, or [`SPLIT`], to `bounds`. Returns about how many triangles that makes, with skirts.
pub(super) fn mark(
    heights: &[f32],
    cells: usize,
    tolerance: f32,
    whole_edges: bool,
    bounds: &mut [f32],
) -> usize {
    let side = cells + 1;
    let on_border =
        |along: usize| [along, cells * side + along, along * side, along * side + cells];
    let mut pass = Pass { heights, bounds, cells, side, tolerance };
    for y in 0..side {
        pass.finest_row(y);
    }
    if whole_edges {
        for along in (1..cells).step_by(2) {
            for index in on_border(along) {
                pass.bounds[index] = SPLIT;
            }
        }
    }
    pass.squares(1);
    for half in (1..cells.ilog2()).map(|level| 1 << level) {
        pass.edges(half);
        pass.squares(half);
    }
    for corner in [0, cells, cells * side, cells * side + cells] {
        bounds[corner] = 0.0;
    }
    let splits: u32 = bounds
        .iter()
        .zip(heights)
        .map(|(&bound, height)| u32::from(bound == SPLIT && !height.is_nan()))
        .sum();
    // A split adds two triangles or, on the border, one and two of skirt.
    let edges = (1..cells).flat_map(on_border).filter(|&index| bounds[index] == SPLIT).count();
    2 * splits as usize + edges + 10
}

struct Pass<'a> {
    heights: &'a [f32],
    bounds: &'a mut [f32],
    cells: usize,
    side: usize,
    tolerance: f32,
}

impl Pass<'_> {
    /// The smallest diamonds hold no sample but their middle. The other samples of the row are overwritten later.
    fn finest_row(&mut self, y: usize) {
        let (step, first, count) = if y.is_multiple_of(2) {
            (1, y * self.side + 1, self.cells - 1)
        } else {
            (self.side, y * self.side, self.side)
        };
        let [before, middle, after] =
            [first - step, first, first + step].map(|start| &self.heights[start..][..count]);
        for (((bound, before), middle), after) in
            self.bounds[first..][..count].iter_mut().zip(before).zip(middle).zip(after)
        {
            let error = ((before + after) * 0.5 - middle).abs();
            *bound = if error <= self.tolerance { error } else { SPLIT };
        }
    }

    /// Settles the diamond at `middle`, whose hypotenuse ends `reach` samples to either side in memory.
    #[inline(always)]
    fn settle(
        &mut self,
        middle: usize,
        reach: usize,
        children: f32,
        measure: impl FnOnce(&Self) -> f32,
    ) {
        let own = ((self.heights[middle - reach] + self.heights[middle + reach]) * 0.5
            - self.heights[middle])
            .abs();
        let mut bound = own + children;
        if (bound > self.tolerance) & (larger(own, children) <= self.tolerance) {
            bound = measure(self);
        }
        self.bounds[middle] = if bound <= self.tolerance { bound } else { SPLIT };
    }

    /// The diamonds whose hypotenuse is the side of a square `2 * half` wide.
    fn edges(&mut self, half: usize) {
        for line in (0..=self.cells).step_by(2 * half) {
            let sides = [line > 0, line < self.cells];
            for at in (half..self.cells).step_by(2 * half) {
                self.edge(line * self.side + at, half, 1, self.side, sides);
            }
        }
        for at in (half..self.cells).step_by(2 * half) {
            for line in (0..=self.cells).step_by(2 * half) {
                self.edge(at * self.side + line, half, self.side, 1, [line > 0, line < self.cells]);
            }
        }
    }

    #[inline(always)]
    fn edge(&mut self, middle: usize, half: usize, along: usize, across: usize, sides: [bool; 2]) {
        let (out, aside) = (half / 2 * across, half / 2 * along);
        let pair = |centre: usize| larger(self.bounds[centre - aside], self.bounds[centre + aside]);
        let children = larger(
            if sides[0] { pair(middle - out) } else { 0.0 },
            if sides[1] { pair(middle + out) } else { 0.0 },
        );
        self.settle(middle, half * along, children, |pass| {
            let measure = |exists: bool, across: isize| {
                if exists { pass.measure_side(middle, half, along, across) } else { 0.0 }
            };
            larger(measure(sides[0], -(across as isize)), measure(sides[1], across as isize))
        });
    }

    /// The worst error in the triangle that stands on a hypotenuse along an axis.
    fn measure_side(&self, middle: usize, half: usize, along: usize, across: isize) -> f32 {
        let row_middle = |row: usize| middle.wrapping_add_signed(row as isize * across);
        let (start, end) =
            (self.heights[middle - half * along], self.heights[middle + half * along]);
        let step = (end - start) / (2 * half) as f32;
        let row_step = (self.heights[row_middle(half)] - start) / half as f32;
        let mut worst = 0.0;
        for row in 0..half {
            let first = row_middle(row) - (half - row) * along;
            worst = larger(
                worst,
                self.measure_run(
                    first,
                    along,
                    2 * (half - row) + 1,
                    start + row_step * row as f32,
                    step,
                ),
            );
        }
        worst
    }

    #[inline(always)]
    fn measure_run(&self, first: usize, stride: usize, count: usize, plane: f32, step: f32) -> f32 {
        (0..count as i32).fold(0.0, |worst, i| {
            larger(
                worst,
                (self.heights[first + i as usize * stride] - plane - step * i as f32).abs(),
            )
        })
    }

    /// The diamonds that are squares `2 * half` wide. Their diagonals alternate like a chessboard's colours.
    fn squares(&mut self, half: usize) {
        let down = half * self.side;
        for (row, y) in (half..self.cells).step_by(2 * half).enumerate() {
            for (column, x) in (half..self.cells).step_by(2 * half).enumerate() {
                let (middle, falling) = (y * self.side + x, (row + column).is_multiple_of(2));
                let pair =
                    |reach: usize| larger(self.bounds[middle - reach], self.bounds[middle + reach]);
                let (children, reach) = (
                    larger(pair(half), pair(down)),
                    if falling { down + half } else { down - half },
                );
                self.settle(middle, reach, children, |pass| {
                    pass.measure_square(middle, half, falling)
                });
            }
        }
    }

    fn measure_square(&self, middle: usize, half: usize, falling: bool) -> f32 {
        // Rows are taken from the bottom where that makes the diagonal start at the first row's left end.
        let (size, down) =
            (2 * half, if falling { self.side as isize } else { -(self.side as isize) });
        let row_start =
            |row: usize| (middle - half).wrapping_add_signed((row as isize - half as isize) * down);
        let [a, b, c, d] =
            [row_start(0), row_start(0) + size, row_start(size), row_start(size) + size]
                .map(|i| self.heights[i]);
        let [left, bottom, diagonal, top] =
            [c - a, d - c, d - a, b - a].map(|rise| rise / size as f32);
        let mut worst = 0.0;
        for row in 0..=size {
            let below = self.measure_run(row_start(row), 1, row, a + left * row as f32, bottom);
            let above = self.measure_run(
                row_start(row) + row,
                1,
                size - row + 1,
                a + diagonal * row as f32,
                top,
            );
            worst = larger(worst, larger(below, above));
        }
        worst
    }
}
