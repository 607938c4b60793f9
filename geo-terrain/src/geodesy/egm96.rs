//! The EGM96 geoid, of NASA and the US National Geospatial-Intelligence Agency.
//!
//! The `egm96` crate sums 65,000 terms for each place, from 2 MB of coefficients: too slow for a mesh's vertices, and too
//! large for a web page. So `egm96.bin` holds what it gives on a grid. The test below checks that file, and writes it.

use glam::Vec4;
use std::io::Read;
use std::sync::LazyLock;

/// Nodes in a degree. The model's shortest wave is one degree long.
const DENSITY: usize = 2;
/// From the antimeridian eastwards.
const COLUMNS: usize = 360 * DENSITY;
/// From pole to pole, southwards.
const ROWS: usize = 180 * DENSITY + 1;
/// Metres in a step of the stored numbers.
const UNIT: f32 = 0.05;
/// A row in memory repeats one column before it and two after it, so that no lookup wraps.
const STRIDE: usize = COLUMNS + 3;

/// The file is a deflated postcard list of how much each node differs from [`predict`].
static NODES: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let mut bytes = Vec::new();
    let mut file = flate2::bufread::DeflateDecoder::new(&include_bytes!("egm96.bin")[..]);
    file.read_to_end(&mut bytes).expect("a test reads the file");
    let mut nodes: Vec<i16> = postcard::from_bytes(&bytes).expect("a test reads the file");
    for index in 0..nodes.len() {
        nodes[index] += predict(&nodes, index);
    }
    let rows = nodes.chunks(COLUMNS).flat_map(|row| [&row[COLUMNS - 1..], row, &row[..2]]);
    rows.flatten().map(|&steps| f32::from(steps) * UNIT).collect()
});

/// The plane through the three nodes to the west and north.
fn predict(nodes: &[i16], index: usize) -> i16 {
    let before = |distance| index.checked_sub(distance).map_or(0, |index: usize| nodes[index]);
    before(1) + before(COLUMNS) - before(COLUMNS + 1)
}

/// Of the Catmull-Rom spline.
#[inline]
fn weights(t: f32) -> Vec4 {
    let cubic = Vec4::new(-0.5, 1.5, -1.5, 0.5) * t + Vec4::new(1.0, -2.5, 2.0, -0.5);
    (cubic * t + Vec4::new(-0.5, 0.0, 0.5, 0.0)) * t + Vec4::Y
}

/// Metres from the ellipsoid up to sea level, at a longitude within ±180°.
#[inline]
pub(super) fn egm96(lon: f64, lat: f64) -> f64 {
    let (x, y) = ((lon + 180.0) * DENSITY as f64, (90.0 - lat) * DENSITY as f64);
    let (column, row) = ((x as u32).min(COLUMNS as u32 - 1), (y as u32).min(ROWS as u32 - 2));
    let (across, down) =
        (weights((x - f64::from(column)) as f32), weights((y - f64::from(row)) as f32));
    let (nodes, row) = (&NODES[column as usize..], row as usize);
    let line = |row: usize| Vec4::from_slice(&nodes[row * STRIDE..]);
    let above = line(row.saturating_sub(1)) * down.x + line(row) * down.y;
    let below = line(row + 1) * down.z + line((row + 2).min(ROWS - 1)) * down.w;
    (above + below).dot(across).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use ::egm96::egm96_compute_altitude_offset as model;
    use std::io::Write;

    fn node(index: usize) -> (f64, f64) {
        let [x, y] = [index % COLUMNS, index / COLUMNS].map(|at| at as f64 / DENSITY as f64);
        (x - 180.0, 90.0 - y)
    }

    /// With `FOXRAIN_REWRITE=1` it writes the file instead, which takes a minute or two.
    #[test]
    fn the_grid_holds_what_the_model_gives() {
        if std::env::var_os("FOXRAIN_REWRITE").is_some() {
            let steps = |(lon, lat)| (model(lat, lon) / f64::from(UNIT)).round() as i16;
            let nodes: Vec<_> = (0..COLUMNS * ROWS).map(node).map(steps).collect();
            let misses: Vec<_> =
                (0..nodes.len()).map(|at| nodes[at] - predict(&nodes, at)).collect();
            let mut file =
                flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::best());
            file.write_all(&postcard::to_extend(&misses, Vec::new()).unwrap()).unwrap();
            return std::fs::write("src/geodesy/egm96.bin", file.finish().unwrap()).unwrap();
        }
        for (lon, lat) in (0..COLUMNS * ROWS).rev().step_by(499).map(node) {
            assert!((egm96(lon, lat) - model(lat, lon)).abs() < 0.026, "{lon}, {lat}");
        }
    }

    #[test]
    fn between_its_nodes_it_is_within_a_decimetre_on_average() {
        let misses: Vec<_> = (0..2000)
            .map(|nth| {
                let lon = (f64::from(nth) * 137.507_764).rem_euclid(360.0) - 180.0;
                let lat = (f64::from(nth) / 1000.0 - 1.0).asin().to_degrees();
                (egm96(lon, lat) - model(lat, lon)).abs()
            })
            .collect();
        let rms = (misses.iter().map(|miss| miss * miss).sum::<f64>() / 2000.0).sqrt();
        let worst = misses.iter().copied().fold(0.0, f64::max);
        println!(
            "{rms:.3} m RMS, {worst:.2} m at worst; {:.3} m at Mather Point",
            egm96(-112.1071, 36.0608)
        );
        assert!(rms < 0.1 && worst < 1.5);
        assert!((egm96(180.0, 10.0) - egm96(-180.0, 10.0)).abs() < 1e-4);
    }
}
