//! Stones: what is left inside a set of cleavage planes, with its edges worn.

use glam::Vec3;

use crate::MeshData;
use crate::random::Random;

const PLANES: usize = 13;
/// The power of the norm that joins the planes. A lower one wears the edges rounder.
const SHARPNESS: i32 = 48;

impl MeshData {
    /// A rock about the origin, roughly of this size, with a level top and bottom as if split from a bed. It has about
    /// `segments`² triangles. Those of one seed are the same rock, and so serve as its levels of detail.
    pub fn rock(size: Vec3, segments: u32, seed: u32) -> Self {
        let mut random = Random::new(seed);
        // Each is a normal over its distance.
        let mut planes = vec![Vec3::Y * 1.55, Vec3::NEG_Y * 1.55];
        planes.extend((0..PLANES).map(|_| {
            (random.direction() * Vec3::new(1.0, 0.55, 1.0)).normalize()
                / random.between(0.62, 0.95)
        }));
        let dents: [_; 6] = std::array::from_fn(|nth| {
            (random.direction() * (4.0 + 2.5 * nth as f32), random.between(0.0, 6.0))
        });
        let surface = |way: Vec3| {
            let way = way.normalize();
            let norm: f32 =
                planes.iter().map(|plane| plane.dot(way).max(0.0).powi(SHARPNESS)).sum();
            let dent: f32 = dents
                .iter()
                .map(|(wave, phase)| (wave.dot(way) + phase).sin() / wave.length())
                .sum();
            way * (norm + 0.02).powf(-1.0 / SHARPNESS as f32) * (1.0 + 0.07 * dent) * size * 0.58
        };
        let mut mesh = Self::uv_sphere(1.0, segments, segments / 2 + 1);
        for (position, normal) in mesh.positions.iter_mut().zip(&mut mesh.normals) {
            let way = Vec3::from(*normal);
            let (across, along) = way.any_orthonormal_pair();
            let change = |step: Vec3| surface(way + step * 0.04) - surface(way - step * 0.04);
            let facing = change(across).cross(change(along)).normalize_or(way);
            (*position, *normal) =
                (surface(way).into(), (facing * facing.dot(way).signum()).into());
        }
        Self { solid: true, ..mesh }
    }
}
