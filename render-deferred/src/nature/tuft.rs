//! Clumps of grass. Each blade is a curve that narrows to a point (after Wohllaib 2021).

use glam::{Mat4, Vec2, Vec3, vec3};

use crate::error::{color_within, within};
use crate::random::Random;
use crate::{Assets, Draw, Error, MaterialData, MeshData, PrototypeData};

/// For each level of detail: the blades that one stands for, its segments, and the level's end in the tuft's heights.
const LEVELS: [(u32, u32, f32); 3] = [(1, 2, 22.0), (2, 1, 60.0), (7, 1, f32::INFINITY)];

/// A description of a clump of grass, for [`Assets::tuft`]. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuft {
    /// Of its longest blades.
    pub height: f32,
    /// The radius within which they take root.
    pub spread: f32,
    /// 1 to 1,000.
    pub blades: u32,
    /// At a blade's foot.
    pub blade_width: f32,
    /// Linear, at the root and at the tip.
    pub colors: [Vec3; 2],
    /// Another grows another clump of the same kind.
    pub seed: u32,
}

impl Tuft {
    /// A green one.
    pub fn new(height: f32, spread: f32) -> Self {
        Self {
            height,
            spread,
            blades: 56,
            blade_width: 0.012,
            colors: [vec3(0.05, 0.1, 0.02), vec3(0.17, 0.25, 0.06)],
            seed: 0,
        }
    }

    fn grow(&self, thinning: u32, segments: u32) -> MeshData {
        let (mut mesh, mut random) = (MeshData::default(), Random::new(self.seed));
        for _ in 0..self.blades.div_ceil(thinning) {
            let (root, heading) = (random.direction().with_y(0.0), random.direction().with_y(0.0));
            let (length, shade) =
                (self.height * random.between(0.45, 1.0), random.between(0.75, 1.2));
            let lean = (root * 0.45 + heading * 0.45) * length;
            let across = lean.cross(Vec3::Y).normalize_or(Vec3::X)
                * 0.5
                * self.blade_width
                * (thinning as f32).powf(0.85);
            for joint in 0..=segments {
                let share = joint as f32 / segments as f32;
                // Its foot is sunk, so that on a slope it still meets the ground.
                let rise = length * share * (1.25 - 0.35 * share)
                    - 0.25 * self.spread * (1.0 - share).powi(3);
                let center =
                    root * self.spread + lean * share * (0.4 + 0.6 * share) + Vec3::Y * rise;
                let color = self.colors[0].lerp(self.colors[1], share.sqrt()) * shade;
                for side in [-1.0, 1.0].into_iter().take(if joint == segments { 1 } else { 2 }) {
                    let position = center + across * side * (1.0 - share * share);
                    let last = super::push(
                        &mut mesh,
                        position,
                        Vec3::Y + lean / length,
                        Vec2::ZERO,
                        color,
                    );
                    mesh.indices.extend(
                        (joint > 0).then(|| [last - 2, last - 1, last]).into_iter().flatten(),
                    );
                }
            }
        }
        mesh
    }
}

impl Assets {
    /// Grows and uploads a clump of grass that sways, parts for [benders](crate::Scene::benders) and casts no shadow.
    pub fn tuft(&self, tuft: &Tuft, reach: f32) -> Result<PrototypeData, Error> {
        within("tuft.height", tuft.height, 0.001, 100.0)?;
        within("tuft.spread", tuft.spread, 0.0, 100.0)?;
        within("tuft.blades", tuft.blades, 1, 1000)?;
        within("tuft.blade_width", tuft.blade_width, 1e-4, 10.0)?;
        tuft.colors.into_iter().try_for_each(|color| color_within("tuft.colors", color, 1.0))?;
        let blades = MaterialData {
            double_sided: true,
            translucency: 0.48,
            roughness: 0.6,
            wetness: 0.4,
            ..MaterialData::default()
        };
        let material = self.material(&blades)?;
        let mut prototype = PrototypeData { sway: 0.5, yielding: 1.0, ..PrototypeData::new(reach) };
        for (thinning, segments, end) in LEVELS {
            let draw =
                Draw::new(&self.mesh(&tuft.grow(thinning, segments))?, &material, Mat4::IDENTITY);
            prototype =
                prototype.with_level(vec![Draw { casts_shadow: false, ..draw }], end * tuft.height);
        }
        Ok(prototype)
    }
}
