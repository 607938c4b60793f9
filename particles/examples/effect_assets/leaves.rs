//! Four pale leaves for an effect to tint: maple, oak, birch and willow.

use std::f32::consts::PI;

use particles::glam::{Vec2, Vec3, Vec4};

use crate::noise::fractal;
use crate::picture::smoothstep;

/// The width over which an outline fades: about a pixel.
const EDGE: f32 = 0.025;

/// A leaf or one lobe of it, around its midrib.
struct Blade {
    /// Of the midrib, from straight up.
    angle: f32,
    length: f32,
    half_width: f32,
    /// Below 1 the blade is widest near its foot, and above 1 near its tip.
    taper: f32,
    teeth: f32,
    /// As a share of the width.
    tooth_depth: f32,
}

impl Blade {
    /// How far a point, measured from the foot, is within the outline, and how much vein is there.
    fn sample(&self, point: Vec2) -> (f32, f32) {
        let point = Vec2::from_angle(self.angle).rotate(point);
        let (across, along) = (point.x.abs(), point.y / self.length);
        if !(0.0..1.0).contains(&along) {
            return (-1.0, 0.0);
        }
        // Teeth and side veins both sweep towards the tip.
        let swept = along - 0.6 * across / self.length;
        let teeth = 1.0 - self.tooth_depth * (1.0 - (PI * self.teeth * swept).sin().abs());
        let width = self.half_width * (PI * along.powf(self.taper)).sin() * teeth;
        let side_veins = smoothstep(0.3, 0.0, (PI * 5.0 * swept).cos().abs());
        (width - across, smoothstep(0.03, 0.005, across).max(0.45 * side_veins))
    }
}

pub fn leaf(frame: u32, point: Vec2) -> Vec4 {
    let blade = |half_width, taper, teeth, tooth_depth| Blade {
        angle: 0.0,
        length: 1.6,
        half_width,
        taper,
        teeth,
        tooth_depth,
    };
    let lobe = |angle: f32| Blade {
        angle,
        length: 1.32 - 0.42 * angle.abs(),
        ..blade(0.33 - 0.07 * angle.abs(), 1.0, 4.0, 0.3)
    };
    let (foot, blades) = match frame {
        0 => (-0.4, [-1.55, -0.78, 0.0, 0.78, 1.55].map(lobe).into()),
        1 => (-0.68, vec![blade(0.56, 1.3, 5.0, 0.55)]),
        2 => (-0.68, vec![blade(0.6, 0.62, 15.0, 0.09)]),
        _ => (-0.68, vec![blade(0.34, 0.85, 1.0, 0.0)]),
    };
    let bent = Vec2::new(point.x + 0.07 * point.y * point.y, point.y - foot);
    let samples = blades.iter().map(|blade| blade.sample(bent));
    let (inside, vein) = samples.fold((-1.0, 0.0), |a, b| if b.0 > a.0 { b } else { a });
    let stalk = (0.03 - bent.x.abs()).min(0.1 - bent.y).min(point.y + 0.94);

    let blotch = fractal((point * 2.2).extend(frame as f32 * 3.3), 4);
    let withered = smoothstep(0.16, -0.12, inside - 0.16 * blotch) + smoothstep(0.3, 0.9, blotch);
    let color = Vec3::new(0.95, 0.95, 0.8).lerp(Vec3::new(0.6, 0.3, 0.2), withered.min(1.0));
    let alpha = smoothstep(0.0, EDGE, inside.max(stalk));
    if alpha > 0.0 { (color * (1.0 - 0.5 * vein)).extend(alpha) } else { Vec4::ZERO }
}
