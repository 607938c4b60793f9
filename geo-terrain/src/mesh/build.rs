//! Puts a triangulation on the ellipsoid and hangs skirts from it.

use super::drift::Drift;
use super::intersect::CHUNK;
use super::rtin::{Demand, MeshTarget};
use super::split_tree::SplitTree;
use super::{HeightIndex, MeshId, TileMesh, Triangulation};
use crate::geodesy::Geoid;
use crate::geodesy::{EQUATORIAL_RADIUS, Meridian, Parallel};
use crate::lattice::Patch;
use crate::{Aabb, GeoFrame, Geodetic, TileId, Tiling};
use glam::Vec3;

/// A neighbour may be many levels coarser, and miss a whole cliff. Skirts are hidden, so depth costs little.
const LEAST_SKIRT: f32 = 300.0;
const MOST_SKIRT: f32 = 200_000.0;

pub(crate) fn tile_frame(tile: TileId, tiling: Tiling, [low, high]: [f32; 2]) -> GeoFrame {
    let (lon, lat) = tiling.lon_lat(tile, 0.5, 0.5);
    GeoFrame::new(Geodetic::new(lon, lat, f64::from(low + high) / 2.0))
}

/// A box in `frame` around a tile between two heights, from `steps + 1` points along each side.
pub(crate) fn tile_bounds(
    tile: TileId,
    tiling: Tiling,
    heights: [f32; 2],
    frame: &GeoFrame,
    steps: u32,
    geoid: Option<&Geoid>,
) -> Aabb {
    let points = (0..=steps).flat_map(|i| (0..=steps).map(move |j| (i, j))).flat_map(|(i, j)| {
        let [u, v] = [i, j].map(|step| f64::from(step) / f64::from(steps));
        let (lon, lat) = tiling.lon_lat(tile, u, v);
        let sea_level = geoid.map_or(0.0, |geoid| geoid.height(lon, lat));
        let place = Geodetic::new(lon, lat, f64::from(heights[0]) + sea_level);
        let low = place.to_ecef();
        [low, low + place.up() * f64::from(heights[1] - heights[0])]
            .map(|point| frame.ecef_to_world(point).as_vec3())
    });
    Aabb::around(points)
}

/// `normals` has the tile-space normal of each of the patch's samples. `None` if no triangle has data.
pub(crate) fn build(
    patch: &Patch,
    frame: GeoFrame,
    normals: &[Vec3],
    source_zoom: u8,
    target: MeshTarget,
    geoid: Option<&Geoid>,
) -> Option<(TileMesh, Demand)> {
    let (cells, side) = (patch.cells, patch.cells + 1);
    let (triangulation, demand) = Triangulation::within(&curved(patch), cells, target);
    if triangulation.triangles.is_empty() {
        return None;
    }
    let meridians: Vec<_> = patch.lons.iter().map(|&lon| Meridian::new(lon)).collect();
    let parallels: Vec<_> = patch.lats.iter().map(|&lat| Parallel::new(lat)).collect();
    let position = |[x, y]: [u16; 2], drop: f32| {
        let (x, y) = (usize::from(x), usize::from(y));
        let sea_level = geoid.map_or(0.0, |geoid| geoid.height(patch.lons[x], patch.lats[y]));
        let height = f64::from(patch.heights[y * side + x] - drop) + sea_level;
        frame.ecef_to_world(parallels[y].point(meridians[x], height)).as_vec3().to_array()
    };
    let mut positions: Vec<_> =
        triangulation.vertices.iter().map(|&vertex| position(vertex, 0.0)).collect();
    let corner = |index: u32| Vec3::from(positions[index as usize]).as_dvec3();
    // A pole draws a whole edge of the map into a point, so the map cannot tell which of its triangles is at a place.
    let off_pole = |&index: &u32| {
        patch.lats[usize::from(triangulation.vertices[index as usize][1])].abs() < 90.0
    };
    let drift = Drift::new(patch, &triangulation);
    let heights = HeightIndex::new(
        SplitTree::new(&triangulation.splits, cells),
        triangulation
            .leaves()
            .map(|leaf| Some(leaf.filter(|triangle| triangle.iter().all(off_pole))?.map(corner))),
        &frame,
        drift.margins(cells),
        [patch.tile.zoom, source_zoom],
    );
    let Triangulation { vertices, mut triangles, holes, error, .. } = triangulation;
    let corners = |run: &[[u32; 3]]| {
        Aabb::around(run.as_flattened().iter().map(|&i| positions[i as usize].into()))
    };
    let chunks: Vec<_> = triangles.chunks(CHUNK).map(corners).collect();

    let (surface_vertices, surface_triangles) = (vertices.len(), triangles.len());
    let depth = (patch.tiling.size(patch.tile).max_element() as f32 / 16.0 + 4.0 * error)
        .clamp(LEAST_SKIRT, MOST_SKIRT);
    let (skirt_vertices, skirt_triangles) = skirts(&vertices, &triangles, cells as u16);
    positions.extend(skirt_vertices.iter().map(|&vertex| position(vertex, depth)));
    triangles.extend(skirt_triangles);
    triangles.shrink_to_fit();
    positions.shrink_to_fit();

    let samples = || vertices.iter().chain(&skirt_vertices);
    let mesh = TileMesh {
        id: MeshId::next(),
        tile: patch.tile,
        frame,
        normals: samples()
            .map(|&[x, y]| normals[usize::from(y) * side + usize::from(x)].to_array())
            .collect(),
        uvs: samples().map(|vertex| vertex.map(|at| (f32::from(at) + 0.5) / side as f32)).collect(),
        bounds: Aabb::around(positions.iter().map(|&position| position.into())),
        surface_bounds: Aabb::around(chunks.iter().flat_map(|chunk| [chunk.min, chunk.max])),
        positions,
        triangles,
        surface_vertices,
        surface_triangles,
        error,
        heights,
        holes,
        drift,
        chunks,
        scatter: Vec::new(),
        depths: crate::wire::Bulk(Vec::new()),
    };
    Some((mesh, demand))
}

/// The heights less the fall of the Earth's surface away from the centre, so that a chord's sag counts as error.
fn curved(patch: &Patch) -> Vec<f32> {
    let (size, side) = (patch.tiling.size(patch.tile), patch.cells + 1);
    let fall = |index: usize, size: f64| {
        (((index as f64 / patch.cells as f64 - 0.5) * size).powi(2) / (2.0 * EQUATORIAL_RADIUS))
            as f32
    };
    let columns: Vec<f32> = (0..side).map(|x| fall(x, size.x)).collect();
    let mut curved = Vec::with_capacity(patch.heights.len());
    for (y, row) in patch.heights.chunks_exact(side).enumerate() {
        let row_fall = fall(y, size.y);
        curved.extend(
            row.iter().zip(&columns).map(|(height, column_fall)| height - column_fall - row_fall),
        );
    }
    curved
}

/// An outward-facing quad under each edge on the tile's border. Its new vertices are numbered after `vertices`.
fn skirts(
    vertices: &[[u16; 2]],
    triangles: &[[u32; 3]],
    last: u16,
) -> (Vec<[u16; 2]>, Vec<[u32; 3]>) {
    let borders = |&[x, y]: &[u16; 2]| {
        u8::from(x == 0)
            | u8::from(x == last) << 1
            | u8::from(y == 0) << 2
            | u8::from(y == last) << 3
    };
    let borders: Vec<u8> = vertices.iter().map(borders).collect();
    let (mut hems, mut quads, mut hem_of) = (Vec::new(), Vec::new(), vec![None; vertices.len()]);
    for (from, to) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        if borders[from as usize] & borders[to as usize] != 0 {
            let [under_from, under_to] = [from, to].map(|top| {
                *hem_of[top as usize].get_or_insert_with(|| {
                    hems.push(vertices[top as usize]);
                    (vertices.len() + hems.len() - 1) as u32
                })
            });
            quads.extend([[to, from, under_from], [to, under_from, under_to]]);
        }
    }
    (hems, quads)
}
