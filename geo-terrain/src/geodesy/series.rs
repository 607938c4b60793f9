//! Tables and short series in place of the standard functions, whose latency is most of a height query.

use std::f64::consts::TAU;
use std::sync::LazyLock;

/// The nearest whole number to one in 0..2³², and the rest. Casts would take longer, for they saturate.
#[inline(always)]
fn split(number: f64) -> (usize, f64) {
    const NO_FRACTION: f64 = (1u64 << 52) as f64;
    let rounded = number + NO_FRACTION;
    (rounded.to_bits() as u32 as usize, number - (rounded - NO_FRACTION))
}

/// In pairs, so that the products do not wait for one another.
#[inline(always)]
fn polynomial(c: &[f64; 8], x: f64) -> f64 {
    let (square, pair) = (x * x, |at: usize| c[at] + c[at + 1] * x);
    (pair(0) + pair(2) * square) + (pair(4) + pair(6) * square) * (square * square)
}

/// The sine and cosine of an angle in degrees: the nearest whole degree from a table, turned by a short series.
/// It agrees with `f64::sin_cos` to the last bits.
#[inline(always)]
pub(super) fn sin_cos(degrees: f64) -> (f64, f64) {
    static WHOLE: LazyLock<[(f64, f64); 361]> = LazyLock::new(|| {
        std::array::from_fn(|index| (index as f64 - 180.0).to_radians().sin_cos())
    });
    if !(-180.0..=180.0).contains(&degrees) {
        return (degrees % 360.0).to_radians().sin_cos();
    }
    let index = split(degrees + 180.0).0;
    let ((sin, cos), rest) = (WHOLE[index], (degrees - f64::from(index as i32 - 180)).to_radians());
    let square = rest * rest;
    let rest_sin = rest - rest * square * (1.0 / 6.0 - square * (1.0 / 120.0));
    let rest_versine = square * (0.5 - square * (1.0 / 24.0 - square * (1.0 / 720.0)));
    (sin + (cos * rest_sin - sin * rest_versine), cos - (sin * rest_sin + cos * rest_versine))
}

/// How far north of the equator Mercator's map puts a latitude in degrees, in widths of the map.
#[inline(always)]
pub(crate) fn mercator_northing(lat: f64) -> f64 {
    const STEPS_A_DEGREE: f64 = 8.0;
    /// To just past the edge of the square map.
    const STEPS: usize = 682;
    fn exact(lat: f64) -> f64 {
        lat.to_radians().tan().asinh() / TAU
    }
    /// The northing's derivative is the secant, with sec′ = sec·tan and tan′ = sec².
    fn taylor_series(step: usize) -> [f64; 8] {
        let (lat, width) = (step as f64 / STEPS_A_DEGREE, STEPS_A_DEGREE.recip().to_radians());
        let (mut sec, mut tan) = ([lat.to_radians().cos().recip(); 8], [lat.to_radians().tan(); 8]);
        let mut series = [exact(lat); 8];
        for n in 1..8 {
            let integral = |other: &[f64; 8]| {
                (0..n).map(|k| sec[k] * other[n - 1 - k]).sum::<f64>() * width / n as f64
            };
            (sec[n], tan[n]) = (integral(&tan), integral(&sec));
            series[n] = sec[n - 1] * width / (n as f64 * TAU);
        }
        series
    }
    static SERIES: LazyLock<Vec<[f64; 8]>> =
        LazyLock::new(|| (0..=STEPS).map(taylor_series).collect());
    let steps = lat.abs() * STEPS_A_DEGREE;
    if steps <= STEPS as f64 {
        let (step, rest) = split(steps);
        polynomial(&SERIES[step], rest).copysign(lat)
    } else {
        exact(lat)
    }
}

/// The angle with a cosine, in degrees, as exactly as an `f32` holds a steep one.
#[inline(always)]
pub(crate) fn arc_cosine(cosine: f64) -> f32 {
    /// Interpolates `acos(x) / √(1 - x)` at the Chebyshev nodes of 0..1.
    const FIT: [f64; 8] = [
        89.9999983625,
        -12.2955686051,
        5.0975397965,
        -2.8713380609,
        1.7602479516,
        -0.9649212252,
        0.3719367800,
        -0.0694274600,
    ];
    let size = if cosine.abs() < 1.0 { cosine.abs() } else { 1.0 };
    let acute = (1.0 - size).sqrt() * polynomial(&FIT, size);
    (if cosine < 0.0 { 180.0 - acute } else { acute }) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_agree_with_the_standard_functions() {
        for unit in (-100_003..=100_003).map(|step| f64::from(step) / 100_003.0) {
            let (found, expected) = (sin_cos(180.0 * unit), (180.0 * unit).to_radians().sin_cos());
            assert!((found.0 - expected.0).abs().max((found.1 - expected.1).abs()) < 1e-15);
            let northing = (89.0 * unit).to_radians().tan().asinh() / TAU;
            assert!((mercator_northing(89.0 * unit) - northing).abs() < 1e-15, "{unit}");
            assert!(
                (f64::from(arc_cosine(unit)) - unit.acos().to_degrees()).abs() < 1e-5,
                "{unit}"
            );
        }
    }
}
