//! Relief below the data's resolution: cliff bands and ledges that follow strata, gullies, and a broken rim.
//!
//! A sample's offset depends on its place and on the *guide* around it: the heights of one lattice, whose pixels are
//! about 4 m wide, or of the tile's own if that is coarser. All finer tiles thus show the same forms.

mod guide;

use crate::lattice::{Area, Patch, Surroundings, Tap};
use crate::noise::{NoiseGrid, random, smoothstep};
use crate::{TileId, Tiling};
use glam::{DVec2, Vec2};
use guide::Guide;

/// Pixels of the guide around a tile.
pub(crate) const MARGIN: usize = 14;
/// Cells along the side of a tile with relief, at least.
pub(crate) const CELLS: usize = 128;

/// Metres by which ground may move: where it is under 15°, and where it is over 24°. The meshes' own error comes on top.
const LIMITS: [f32; 2] = [0.85, 13.5];
const LIMIT_GRADIENTS: [f32; 2] = [0.27, 0.44];

/// Level beds of rock, in each of which a riser stands over a tread.
struct Strata {
    /// In metres.
    thickness: f32,
    /// The gradient of the treads. Gentler ground has no such steps.
    tread: f32,
    /// Half of the least share of a bed's height in the data that becomes its riser.
    riser: f32,
    seed: u64,
}

/// Their treads are scree, which lies too steeply for anything to come to rest on it.
const CLIFF_BANDS: Strata = Strata { thickness: 38.0, tread: 0.48, riser: 0.06, seed: 500 };
const LEDGES: Strata = Strata { thickness: 6.5, tread: 0.36, riser: 0.08, seed: 501 };
const OUTCROPS: Strata = Strata { thickness: 1.7, tread: 0.1, riser: 0.2, seed: 502 };

impl Strata {
    /// The offset of ground with this height and gradient, and the gradient that it then has. Over many beds the offsets
    /// sum to nothing. `jut` moves the riser by that many metres of height, and leaves the treads smooth.
    /// Beds that are too thin for cells of `cell` metres fade out.
    #[inline]
    fn step(&self, height: f32, jut: f32, gradient: f32, cell: f32, strength: f32) -> (f32, f32) {
        let riser = self.riser.max(0.6 * cell * gradient / self.thickness);
        if gradient <= self.tread || riser >= 0.3 {
            return (0.0, gradient);
        }
        // The sum is positive everywhere on Earth, so that a cast is its floor.
        let level = (height + 13_000.0) / self.thickness;
        let (bed, within) = (level as i64, level - level as i32 as f32);
        let hardness = (0.45 + 0.9 * random(bed, 0, self.seed)).min(1.0);
        let share =
            (1.0 - self.tread / gradient) * hardness * strength * smoothstep(0.3, 0.2, riser);
        let middle = (0.35 + 0.3 * random(bed, 1, self.seed) - jut / self.thickness)
            .clamp(riser, 1.0 - riser);
        let climbed = smoothstep(middle - riser, middle + riser, within);
        let steepening = 3.0 * climbed * (1.0 - climbed) / riser;
        ((climbed - within) * share * self.thickness, gradient * (1.0 - share + share * steepening))
    }
}

/// The lattice of the guide for a tile whose data has `cells` along a side. `None` if it is too coarse to show relief.
pub(crate) fn guide_bits(tile: TileId, tiling: Tiling, cells: usize) -> Option<u8> {
    let (own, finest) =
        (tile.zoom + cells.max(CELLS).ilog2() as u8, Surroundings::finest_bits(tiling));
    (own + 2 >= finest && tile.zoom <= finest).then_some(own.min(finest))
}

/// Adds relief, whose `strength` is from 0 to 1, to a patch's heights and slopes.
pub(crate) fn apply(patch: &mut Patch, area: &Area, strength: f32) {
    let (cells, side) = (patch.cells, patch.cells + 3);
    let offsets = offsets(patch, area, strength);
    for (row, &lat) in patch.lats.iter().enumerate() {
        let per_metre =
            (0.5 * cells as f64 / (patch.tiling.scale(lat) * patch.tile.span())).as_vec2();
        for column in 0..=cells {
            let (at, own) = ((row + 1) * side + column + 1, row * (cells + 1) + column);
            let rise = |step: usize| offsets[at + step] - offsets[at - step];
            patch.heights[own] += offsets[at];
            patch.slopes[own] += Vec2::new(rise(1), rise(side)) * per_metre;
        }
    }
}

/// At the patch's samples, and at one more ring of them for the slopes.
fn offsets(
    &Patch { tile, tiling, cells, ref heights, .. }: &Patch,
    area: &Area,
    strength: f32,
) -> Vec<f32> {
    let guide = Guide::new(area, area.bits == Surroundings::finest_bits(tiling));
    // Noise lives on the map, so that it continues across tiles and levels. Its metres are true at 36° of latitude.
    let metres = tiling.scale(36.0);
    let place =
        |index: usize| tile.to_map(DVec2::splat((index as f64 - 1.0) / cells as f64)) * metres;
    let (xs, ys): (Vec<f64>, Vec<f64>) = (0..cells + 3).map(|index| place(index).into()).unzip();
    let cell = (metres * tile.span() / cells as f64).max_element();
    let grid = NoiseGrid { xs: &xs, ys: &ys };
    let crease = |noise: f32| 2.0 * noise.abs() - 0.65;
    // Metres by which the outline of a cliff juts out or falls back.
    let outline =
        grid.octaves(&[(83.0, 7.0), (27.0, 3.6), (9.0, 1.6), (3.4, 0.7)], 2.0 * cell, 510, crease);
    let weathering = grid.octaves(&[(310.0, 0.9), (47.0, 0.6)], 0.0, 520, |noise| noise);
    // Noise that is drawn out along the way down. One of the two suits any slope well enough.
    let drawn_out = |axis: &[f64]| axis.iter().map(|at| at / 5.0).collect::<Vec<_>>();
    let [eastwards, southwards] =
        [NoiseGrid { xs: &drawn_out(&xs), ys: &ys }, NoiseGrid { xs: &xs, ys: &drawn_out(&ys) }]
            .map(|grid| grid.octaves(&[(41.0, 2.2), (13.0, 0.8)], 2.5 * cell, 530, crease));
    // The noise does not go on across the antimeridian.
    let around = metres.x * f64::from(tiling.roots());
    let fades: Vec<_> =
        xs.iter().map(|x| strength * smoothstep(20.0, 120.0, x.min(around - x) as f32)).collect();

    let cell = cell as f32;
    let offset = |(index, tap): (usize, Tap)| {
        let share = tap.of(&guide.lack) * fades[index % fades.len()];
        if share <= 0.0 {
            return 0.0;
        }
        let (gradient, outline, weathering) =
            (tap.of(&guide.gradients), outline[index], weathering[index]);
        let (height, jut) = (tap.of(&area.heights), outline * gradient.min(1.2));
        let (rim, on_rim) = guide.rim(tap, height, outline * gradient.min(0.6), cell);
        // Bands that grew quickly on the way down would dam the slope.
        let standing = smoothstep(-0.9, -0.1, weathering) * smoothstep(0.4, 0.85, gradient);
        let (band, band_gradient) = CLIFF_BANDS.step(height, jut, gradient, cell, standing);

        let (ledge, _) = LEDGES.step(
            height + band,
            0.4 * jut,
            band_gradient,
            cell,
            smoothstep(0.9, 0.1, weathering),
        );
        let (outcrop, _) = OUTCROPS.step(
            height,
            0.5 * jut,
            gradient,
            cell,
            0.7 * smoothstep(0.0, 0.4, weathering) * smoothstep(0.36, 0.25, gradient),
        );
        let gully =
            southwards[index] + (eastwards[index] - southwards[index]) * tap.of(&guide.eastness);
        let slope = band + ledge + outcrop + gully * smoothstep(0.25, 0.7, gradient);
        // The top only ever covers the slope, and so leaves no hollow below it that could catch what rolls.
        let sum = slope + on_rim * (rim - slope).max(-0.5);
        let steepness = ((tap.of(&guide.least_gradients) - LIMIT_GRADIENTS[0])
            / (LIMIT_GRADIENTS[1] - LIMIT_GRADIENTS[0]))
            .clamp(0.0, 1.0);
        let limit = LIMITS[0] + (LIMITS[1] - LIMITS[0]) * steepness;
        // Finer data may stand higher than the guide, and must not be piled up over the plateau behind it.
        let [x, y] = [index % fades.len(), index / fades.len()].map(|at| at.wrapping_sub(1));
        let own = if x <= cells && y <= cells { heights[y * (cells + 1) + x] } else { height };
        // Beside a void there is none.
        if !(sum + limit + share + own).is_finite() {
            return 0.0;
        }
        share * sum.clamp(-limit, limit).min((guide.headroom(tap) + height - own).max(0.0))
    };
    area.taps(tile, cells, 1).enumerate().map(offset).collect()
}
