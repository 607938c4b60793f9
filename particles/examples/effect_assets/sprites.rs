//! White sprites for an effect to tint. Each takes a point from -1 to 1, with y up.

use particles::glam::{Vec2, Vec3, Vec4};

use crate::noise::{fractal, noise};
use crate::picture::smoothstep;

fn white(alpha: f32) -> Vec4 {
    Vec3::ONE.extend(alpha)
}

/// For additive blending. Most of the falloff is in the colour, whose sRGB codes are finer near
/// black than alpha's, so that a very bright tint shows no bands.
fn glow(light: f32) -> Vec4 {
    let alpha = light.clamp(0.0, 1.0).cbrt();
    Vec3::splat(alpha * alpha).extend(alpha)
}

fn bell(x: f32) -> f32 {
    (-x * x).exp()
}

/// For a ribbon: a thin core in a wide glow.
pub fn beam(point: Vec2) -> Vec4 {
    glow(0.9 * bell(point.x / 0.13) + 0.1 * (1.0 - point.x.abs()).powi(3))
}

/// A point of light with uneven rays.
pub fn flare(point: Vec2) -> Vec4 {
    let (heading, radius) = point.normalize_and_length();
    let rays = (0.5 + 0.6 * fractal((heading * 2.5).extend(0.5), 3)).max(0.0).powi(3);
    let falloff = (1.0 - radius).max(0.0);
    glow(0.7 * bell(radius / 0.12) + 0.3 * falloff.powi(6) + 0.2 * rays * falloff.powi(4))
}

/// A wave with a sharp front and a streaked wake.
pub fn ring(point: Vec2) -> Vec4 {
    let (heading, radius) = point.normalize_and_length();
    let behind = 0.92 + 0.012 * fractal((heading * 3.0).extend(0.3), 3) - radius;
    let streaks = 0.6 + 0.45 * fractal((heading * 7.0).extend(radius * 3.0), 3);
    let wake = 0.5 * streaks * (-behind / 0.09).exp() + 0.6 * (-behind / 0.025).exp();
    white(smoothstep(-0.035, 0.01, behind) * wake.min(1.0))
}

/// Filaments that wind inwards along a logarithmic spiral.
pub fn swirl(point: Vec2) -> Vec4 {
    let (heading, radius) = point.normalize_and_length();
    let unwound = Vec2::from_angle(2.6 * radius.ln()).rotate(heading);
    let field = fractal((unwound * 1.1).extend(radius * 2.6), 4);
    let filaments = 0.85 * (-11.0 * field.abs()).exp() + 0.15 * smoothstep(-0.2, 0.8, field);
    white(filaments * smoothstep(0.0, 0.75, radius) * smoothstep(1.0, 0.82, radius))
}

/// A ragged tongue of flame that rises from the middle of the foot.
pub fn flame(frame: u32, point: Vec2) -> Vec4 {
    let (height, seed) = (point.y * 0.5 + 0.5, frame as f32 * 7.3);
    let fan = point.x / (0.35 + height);
    let ragged = fractal(Vec3::new(fan * 3.2, height * 4.5, seed), 4);
    let width = 1.75 * height.powf(0.7) * (1.0 - height).powf(0.8);
    let sway = 0.2 * height * noise(Vec3::new(0.4, height * 3.0, seed));
    let inside = width - (point.x + sway).abs() + 0.5 * ragged * height.sqrt() - 0.12 * height;
    let border = smoothstep(1.0, 0.88, point.abs().max_element());
    white(smoothstep(0.0, 0.75, inside).powf(1.5) * (1.0 - 0.6 * height) * border)
}

/// Thin smoke, in curling wisps.
pub fn mist(frame: u32, point: Vec2) -> Vec4 {
    let place = point.extend(frame as f32 * 4.3);
    let curl = Vec2::new(fractal(place * 1.4, 2), fractal(place * 1.4 + 9.0, 2));
    let wisps = fractal((place + 0.25 * curl.extend(0.0)) * 2.2, 4);
    let body = smoothstep(0.95, 0.0, point.length());
    white(body * smoothstep(-0.7, 1.3, wisps + 0.5 * body))
}

/// A clot of white water that frays into drops.
pub fn spray(frame: u32, point: Vec2) -> Vec4 {
    let place = point.extend(frame as f32 * 5.1);
    let body = 0.7 - point.length() + 0.3 * fractal(place * 2.2, 3);
    let lace = 1.0 - 2.0 * fractal(place * 5.0, 3).abs();
    let foam = smoothstep(0.0, 0.7, body) * (0.45 + 0.55 * lace.max(0.0));
    let drops = smoothstep(0.4, 0.7, noise(place * 24.0) + 0.45 * body.min(0.0));
    white((foam + 0.7 * drops) * smoothstep(1.0, 0.8, point.length()))
}
