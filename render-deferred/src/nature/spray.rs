//! The picture of a twig and its leaves, from which crowns are built.

use glam::{Vec2, vec2};

use crate::random::Random;
use crate::{ColorSpace, TextureData};

const SIDE: usize = 256;
/// A corner of the picture that is opaque and white.
pub(super) const SOLID: Vec2 = Vec2::splat(1.5 / SIDE as f32);

/// What grows on a [`Plant`](crate::Plant)'s twigs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Leaves {
    /// As on a pine or a spruce.
    Needles,
    /// Cords of tiny ones, as on a juniper or a cypress.
    Scales,
    /// Small and narrow, as on sagebrush or a willow.
    Narrow,
    /// As on an oak or a beech.
    Broad,
}

struct Canvas(Vec<[u8; 4]>);

impl Canvas {
    /// A line whose half-width at each share of its length is `width(share)`.
    fn stroke(&mut self, from: Vec2, along: Vec2, shade: f32, width: &dyn Fn(f32) -> f32) {
        let (to, margin) = (from + along, width(0.5).max(width(0.0)));
        let [low, high] = [from.min(to) - margin, from.max(to) + margin].map(|corner| {
            (corner * SIDE as f32).clamp(Vec2::ONE, Vec2::splat(SIDE as f32 - 2.0)).as_uvec2()
        });
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let offset = (vec2(x as f32, y as f32) + 0.5) / SIDE as f32 - from;
            let share = (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0);
            if offset.distance(along * share) <= width(share) {
                let code = (255.0 * shade * (0.8 + 0.2 * share)) as u8;
                self.0[y as usize * SIDE + x as usize] = [code, code, code, 255];
            }
        }
    }

    fn twig(&mut self, from: Vec2, along: Vec2, leaves: Leaves, random: &mut Random) {
        // Leaves on a unit of length, their length and half-width, and their angle from the twig.
        let (density, length, width, angle) = match leaves {
            Leaves::Needles => (150.0, 0.075, 0.0045, 0.75),
            Leaves::Scales => (60.0, 0.085, 0.011, 0.6),
            Leaves::Narrow => (42.0, 0.09, 0.013, 0.55),
            Leaves::Broad => (22.0, 0.13, 0.036, 0.9),
        };
        self.stroke(from, along, 0.45, &|_| 0.005);
        let count = (density * along.length()) as u32;
        for nth in 0..=count {
            let side = if nth == count { 0.0 } else { f32::from(nth as u8 % 2) * 2.0 - 1.0 };
            let way =
                Vec2::from_angle(side * angle * random.between(0.5, 1.3)).rotate(along.normalize());
            let root = from + along * (nth as f32 + 1.0) / (count as f32 + 1.0);
            let outline = |share: f32| width * (0.25 + 3.0 * share * (1.0 - share));
            self.stroke(
                root,
                way * length * random.between(0.7, 1.1),
                random.between(0.72, 1.0),
                &outline,
            );
        }
    }
}

/// Grey, with its stalk at the middle of the bottom edge.
pub(super) fn paint(leaves: Leaves) -> TextureData {
    const TWIGS: u8 = 9;
    let (mut canvas, mut random) =
        (Canvas(vec![[200, 200, 200, 0]; SIDE * SIDE]), Random::new(leaves as u32));
    let (foot, stalk) = (vec2(0.5, 0.99), vec2(0.0, -0.84));
    for nth in 0..TWIGS {
        let (share, side) =
            (0.08 + 0.7 * f32::from(nth) / f32::from(TWIGS), f32::from(nth % 2) * 2.0 - 1.0);
        let way = Vec2::from_angle(side * random.between(0.6, 0.9)).rotate(Vec2::NEG_Y);
        canvas.twig(
            foot + stalk * share,
            way * (0.5 - 0.36 * share) * random.between(0.8, 1.0),
            leaves,
            &mut random,
        );
    }
    canvas.twig(foot, stalk, leaves, &mut random);
    (0..9).for_each(|nth| canvas.0[nth / 3 * SIDE + nth % 3] = [255; 4]);
    TextureData::new(SIDE as u32, SIDE as u32, ColorSpace::Srgb, canvas.0.into_flattened())
        .with_generated_mips()
}
