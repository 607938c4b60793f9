//! Noise in three dimensions.

use particles::glam::{IVec3, Vec3};

/// Three numbers from 0 to 1 for a node of a lattice.
pub fn random(node: IVec3) -> Vec3 {
    let stir = |bits: u32| (bits ^ (bits >> 15)).wrapping_mul(0x9e37_79b1).wrapping_add(1);
    let bits = node.to_array().iter().fold(1, |bits, it| stir(stir(bits ^ it.cast_unsigned())));
    Vec3::from([2, 12, 22].map(|shift| (stir(bits) >> shift & 1023) as f32 / 1023.0))
}

/// The sum over the corners of the cell around `point`, weighted linearly after `ease`.
fn interpolate(point: Vec3, ease: fn(Vec3) -> Vec3, value: impl Fn(IVec3) -> f32) -> f32 {
    let (cell, share) = (point.floor().as_ivec3(), ease(point - point.floor()));
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let at = |x, y, z| value(cell + IVec3::new(x, y, z));
    let row = |y, z| mix(at(0, y, z), at(1, y, z), share.x);
    let slice = |z| mix(row(0, z), row(1, z), share.y);
    mix(slice(0), slice(1), share.z)
}

/// Gradient noise, from about -1 to 1.
pub fn noise(point: Vec3) -> f32 {
    let ramp = |node: IVec3| (4.0 * random(node) - 2.0).dot(point - node.as_vec3());
    interpolate(point, |it| it * it * (3.0 - 2.0 * it), ramp) * 0.8
}

/// Octaves of [`noise`], each twice as fine and half as strong as the last.
pub fn fractal(point: Vec3, octaves: i32) -> f32 {
    (0..octaves).map(|it| noise((point + 3.7) * 2f32.powi(it)) / 2f32.powi(it)).sum()
}

/// Round lumps with creases between them: Worley's cellular noise, in a table that repeats.
pub struct Lumps(Vec<f32>);

/// Lumps along an edge of the table, and its samples along that edge.
const LUMPS: i32 = 8;
const SAMPLES: i32 = 64;

impl Lumps {
    pub fn new() -> Self {
        let unpack = |index: i32, side| IVec3::new(index, index / side, index / side / side) % side;
        let sample = |index| {
            let point = unpack(index, SAMPLES).as_vec3() * (LUMPS as f32 / SAMPLES as f32);
            let to_center = |neighbour| {
                let cell = point.as_ivec3() + unpack(neighbour, 3) - 1;
                point.distance_squared(cell.as_vec3() + random(cell & (LUMPS - 1)))
            };
            0.3 - (0..27).map(to_center).fold(1.0, f32::min)
        };
        Self((0..SAMPLES.pow(3)).map(sample).collect())
    }

    /// From 0.3 in a lump's middle to -0.7 in the deepest crease, with about one lump to a unit.
    pub fn at(&self, point: Vec3) -> f32 {
        let strides = IVec3::new(1, SAMPLES, SAMPLES * SAMPLES);
        let sample = |node: IVec3| self.0[(node & (SAMPLES - 1)).dot(strides) as usize];
        interpolate(point * (SAMPLES / LUMPS) as f32, |it| it, sample)
    }
}
