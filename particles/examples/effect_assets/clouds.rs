//! Flipbooks of a ball of gas that billows and thins out, by marching rays through it.

use particles::glam::{Vec2, Vec3, Vec4};

use crate::noise::Lumps;
use crate::picture::{Picture, smoothstep};

const FRAMES_ACROSS: u32 = 4;
const FRAME_SIDE: u32 = 112;
/// Of a ray, in a ball of radius 1.
const STEP: f32 = 0.02;
/// Towards the light: from above, and a little from the front.
const LIGHT: Vec3 = Vec3::new(0.2, 0.85, 0.49);

struct Cloud {
    lumps: Lumps,
    /// Extinction in the thick of it, when it is new.
    thickness: f32,
    /// The depth over which its surface fades, when it is new.
    softness: f32,
}

impl Cloud {
    /// How far `point` is under the surface, at an `age` from 0 to 1. Lumps swell and roll upwards.
    fn depth(&self, point: Vec3, age: f32) -> f32 {
        let place = point / (1.0 + 0.25 * age) + Vec3::new(1.3, -0.16 * age, 0.12 * age);
        let octave = |scale: f32, height: f32| height * self.lumps.at(place * scale);
        let relief = octave(2.1, 0.55) + octave(5.3, 0.24) + octave(12.0, 0.11);
        0.66 + relief * (1.0 + 0.3 * age) - point.length()
    }

    fn density(&self, point: Vec3, age: f32) -> f32 {
        let body = smoothstep(0.0, self.softness + 0.3 * age, self.depth(point, age) + 0.1 * age);
        if body == 0.0 {
            return 0.0;
        }
        let holes = 0.8 * self.lumps.at(point * 2.9 + 4.0) + 0.6 * self.lumps.at(point * 7.5);
        let kept = smoothstep(-0.25, 0.25, holes + 0.6 - 0.7 * age);
        self.thickness * body * kept * (1.0 - 0.8 * age) * smoothstep(0.98, 0.85, point.length())
    }

    /// The share of the light that reaches `point`.
    fn sunlight(&self, point: Vec3, age: f32) -> f32 {
        let along = |distance: f32| self.density(point + LIGHT * distance, age) * distance;
        let optical_depth: f32 = [0.04, 0.09, 0.18, 0.35].map(along).iter().sum();
        // Much less than the whole depth, in place of light that is scattered many times.
        1.0 / (1.0 + 0.8 * optical_depth)
    }

    /// `shade` gives the colour of the gas at a point and an age.
    fn flipbook(&self, shade: impl Fn(Vec3, f32) -> Vec3) -> Picture {
        let ray = |frame: u32, pixel: Vec2| {
            let age = frame as f32 / (FRAMES_ACROSS.pow(2) - 1) as f32;
            let mut z = (1.0 - pixel.length_squared()).max(0.0).sqrt();
            let (back, mut sum) = (-z, Vec4::ZERO);
            while z > back && sum.w < 0.998 {
                let alpha = 1.0 - (-self.density(pixel.extend(z), age) * STEP).exp();
                if alpha > 0.0 {
                    sum += shade(pixel.extend(z), age).extend(1.0) * alpha * (1.0 - sum.w);
                }
                z -= STEP;
            }
            (sum.truncate() / sum.w.max(1e-6)).extend(sum.w)
        };
        Picture::sheet(FRAMES_ACROSS, FRAME_SIDE, ray)
    }
}

/// White, and lit from above.
pub fn smoke() -> Picture {
    let cloud = Cloud { lumps: Lumps::new(), thickness: 11.0, softness: 0.2 };
    cloud.flipbook(|point, age| Vec3::splat(0.1 + 0.9 * cloud.sunlight(point, age)))
}

/// Fire that cools to soot, first on its lumps and last in its creases. An effect should make it
/// about ten times as bright.
pub fn fireball() -> Picture {
    let cloud = Cloud { lumps: Lumps::new(), thickness: 24.0, softness: 0.14 };
    cloud.flipbook(|point, age| {
        let swollen = point / (1.0 + 0.25 * age);
        let cracks = -cloud.lumps.at(swollen * 6.0) - 0.6 * cloud.lumps.at(swollen * 13.0);
        let inward = 0.66 - point.length() + 0.8 * cloud.depth(point, age);
        let heat = (0.66 + 0.8 * inward + 0.45 * cracks - 1.05 * age).clamp(0.0, 1.0);
        let glow = Vec3::new(heat.powf(2.5), 0.36 * heat.powf(3.5), 0.07 * heat.powf(6.0));
        glow + 0.011 * cloud.sunlight(point, age) * smoothstep(0.5, 0.1, heat)
    })
}
