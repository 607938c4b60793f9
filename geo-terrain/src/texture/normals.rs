//! Shading normals at the full detail of the heights.

use super::Texture;
use crate::GeoFrame;
use crate::geodesy::{Meridian, Parallel};
use crate::lattice::Patch;
use glam::Vec3;

/// The unit normal at each of the patch's samples, in the axes of `frame`.
pub(crate) fn tile_normals(patch: &Patch, frame: &GeoFrame) -> Vec<Vec3> {
    let anchor = frame.anchor();
    let meridians: Vec<_> = patch
        .lons
        .iter()
        .map(|lon| Meridian::new(lon - anchor.lon))
        .map(|m| (m.sin as f32, m.cos as f32))
        .collect();
    let sin_cos = |lat| (Parallel::new(lat).sin as f32, Parallel::new(lat).cos as f32);
    let (centre_sin, centre_cos) = sin_cos(anchor.lat);
    let mut normals = Vec::with_capacity(patch.slopes.len());
    for (row, &lat) in patch.slopes.chunks_exact(patch.cells + 1).zip(&patch.lats) {
        let (lat_sin, lat_cos) = sin_cos(lat);
        // From the sample's own east, up and south to the Earth's axis, around it, and back at the centre.
        normals.extend(row.iter().zip(&meridians).map(|(slope, &(sin, cos))| {
            let (outward, polar) = (lat_cos - slope.y * lat_sin, lat_sin + slope.y * lat_cos);
            let (east, outward) = (outward * sin - slope.x * cos, outward * cos + slope.x * sin);
            Vec3::new(
                east,
                outward * centre_cos + polar * centre_sin,
                outward * centre_sin - polar * centre_cos,
            )
            .normalize()
        }));
    }
    normals
}

/// `depths`, unless there are none, go into alpha.
pub(crate) fn normal_texture(normals: &[Vec3], depths: &[u8], size: usize) -> Texture {
    let pack = |(normal, &alpha): (&Vec3, &u8)| {
        let [x, y, z] = (normal * 127.5 + 128.0).to_array().map(|channel| channel as u8);
        [x, y, z, alpha]
    };
    let alphas = depths.iter().chain(std::iter::repeat(&u8::MAX));
    Texture::new(size, normals.iter().zip(alphas).map(pack).collect(), false)
}
