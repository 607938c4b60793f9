//! Gradient noise (Perlin 2002), a whole grid at a time.

/// A well-mixed function of a lattice point.
#[inline]
pub(crate) fn hash(x: i64, y: i64, seed: u64) -> u64 {
    let mut bits = (x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        ^ (y as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f)
        ^ seed.wrapping_mul(0x1656_67b1_9e37_79f9);
    bits = (bits ^ (bits >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    bits = (bits ^ (bits >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    bits ^ (bits >> 32)
}

/// The same, as a number in 0..1.
#[inline]
pub(crate) fn random(x: i64, y: i64, seed: u64) -> f32 {
    (hash(x, y, seed) >> 40) as f32 / (1 << 24) as f32
}

#[inline]
fn gradient(x: i64, y: i64, seed: u64) -> [f32; 2] {
    let bits = hash(x, y, seed);
    [f32::from(bits as i16) / 16384.0, f32::from((bits >> 16) as i16) / 16384.0]
}

#[inline]
fn ease(t: f32) -> f32 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

/// Sample points in rows and columns. Columns and rows share most of the work, and a sample's
/// value depends on its position alone, so grids that overlap agree to the bit.
pub(crate) struct NoiseGrid<'a> {
    pub xs: &'a [f64],
    pub ys: &'a [f64],
}

impl NoiseGrid<'_> {
    /// The sum of `shape(noise) * amplitude` over those `(wavelength, amplitude)` that are longer than `finest`.
    pub fn octaves(
        &self,
        octaves: &[(f64, f32)],
        finest: f64,
        seed: u64,
        shape: impl Fn(f32) -> f32,
    ) -> Vec<f32> {
        let mut sum = vec![0.0; self.xs.len() * self.ys.len()];
        for (&(wavelength, amplitude), index) in
            octaves.iter().zip(0..).filter(|(octave, _)| octave.0 > finest)
        {
            self.add(&mut sum, wavelength, seed.wrapping_add(index), |noise| {
                shape(noise) * amplitude
            });
        }
        sum
    }

    /// Adds `shape(noise)` to every sample. The noise lies in about -1..1.
    fn add(&self, out: &mut [f32], wavelength: f64, seed: u64, shape: impl Fn(f32) -> f32) {
        // Each octave has its own origin, or the zeros of all would fall on the same points.
        let locate = |at: f64, axis: i64| {
            let at = at / wavelength + f64::from(random(axis, 0, seed));
            (at.floor() as i64, (at - at.floor()) as f32)
        };
        let (mut runs, mut offsets) =
            (Vec::<(i64, usize)>::new(), Vec::with_capacity(self.xs.len()));
        for &x in self.xs {
            let (cell, offset) = locate(x, 0);
            match runs.last_mut() {
                Some((last, length)) if *last == cell => *length += 1,
                _ => runs.push((cell, 1)),
            }
            offsets.push(offset);
        }
        let weights: Vec<f32> = offsets.iter().map(|&offset| ease(offset)).collect();

        let (mut corners, mut corners_row) = (Vec::new(), None);
        for (row, &y) in out.chunks_exact_mut(self.xs.len()).zip(self.ys) {
            let (cell_y, dy) = locate(y, 1);
            if corners_row.replace(cell_y) != Some(cell_y) {
                let at = |x: i64, down: i64| gradient(x, cell_y + down, seed);
                corners.clear();
                corners.extend(
                    runs.iter().map(|&(x, _)| [at(x, 0), at(x, 1), at(x + 1, 0), at(x + 1, 1)]),
                );
            }
            let weight = ease(dy);
            let side = |top: [f32; 2], bottom: [f32; 2]| {
                (
                    top[1] * dy * (1.0 - weight) + bottom[1] * (dy - 1.0) * weight,
                    top[0] + (bottom[0] - top[0]) * weight,
                )
            };
            let mut start = 0;
            for (&(_, length), cell) in runs.iter().zip(&corners) {
                let ((west, west_slope), (east, east_slope)) =
                    (side(cell[0], cell[1]), side(cell[2], cell[3]));
                let run = start..start + length;
                for ((sample, dx), across) in
                    row[run.clone()].iter_mut().zip(&offsets[run.clone()]).zip(&weights[run])
                {
                    let (from, to) = (west + west_slope * dx, east + east_slope * (dx - 1.0));
                    *sample += shape(from + (to - from) * across);
                }
                start += length;
            }
        }
    }
}

/// 0 at `from`, 1 at `to`, and smooth between.
#[inline]
pub(crate) fn smoothstep(from: f32, to: f32, at: f32) -> f32 {
    let t = ((at - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
