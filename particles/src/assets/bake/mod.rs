//! Bakes a mesh to a distance field, and reads a field on the CPU.

mod bvh;

use glam::{UVec3, Vec3};

use self::bvh::Bvh;
use super::sdf_grid::MAX_SAMPLES;
use super::{Mesh, SdfGrid};
use crate::error::{Result, require, within_limit};

/// Cells beyond the mesh on every side, so that the field has a slope all round it.
const MARGIN: u32 = 2;
/// The winding number past which a point is inside. An open sheet gives up to a half.
const INSIDE: f32 = 0.55;
/// In cells: how far to each side of a triangle to look for the outside.
const PROBE: f32 = 0.01;
/// In cells: just over a diagonal, so that every piece of surface has a sample this near outside it.
const BAND: f32 = 1.75;

impl SdfGrid {
    /// Bakes the distance to `mesh`, with `resolution` cubic cells along its longest side and two
    /// more beyond it all round. There may be 512³ samples in all. It runs on the calling thread,
    /// for a time that grows with the samples and the logarithm of the triangles.
    ///
    /// The inside is what the triangles wind around, so the mesh may have holes and open seams, or
    /// be inside out. A lone sheet has no inside. Parts that overlap make one solid: near the faces
    /// that they bury, the depth is right to within a cell.
    pub fn from_mesh(mesh: &Mesh, resolution: u32) -> Result<Self> {
        require(resolution > 0, "resolution", "must be at least 1")?;
        let positions = || mesh.corners.iter().map(|corner| corner.position);
        let low = positions().fold(Vec3::INFINITY, Vec3::min);
        let high = positions().fold(Vec3::NEG_INFINITY, Vec3::max);
        let longest = (high - low).max_element();
        require(longest.is_normal(), "mesh", "has no size: all its vertices are at one point")?;
        let cells = ((high - low) / longest * resolution as f32).ceil();
        let samples = cells + (2 * MARGIN + 1) as f32;
        let count = samples.as_dvec3().element_product() as u64;
        within_limit("the grid", count, MAX_SAMPLES, "samples", "Lower `resolution`")?;

        let cell = longest / resolution as f32;
        let (center, half) = (low.midpoint(high), (samples - 1.0) / 2.0);
        // In cells from the first sample, so that no size of mesh overflows or underflows.
        let corners: Vec<_> = positions().map(|it| (it - center) / cell + half).collect();
        let mut distances = sample(&Bvh::new(corners.as_chunks().0.to_vec()), samples.as_uvec3());
        distances.iter_mut().for_each(|distance| *distance *= cell);
        Self::new(center - half * cell, center + half * cell, samples.as_uvec3(), distances)
    }

    /// The field at `point`, as particles meet it: trilinear between the samples, and outside the
    /// grid with the distance to the grid added.
    pub fn distance(&self, point: Vec3) -> f32 {
        let inside = point.clamp(self.min, self.max);
        let cells = (self.samples - 1).as_vec3();
        let place = (inside - self.min) / (self.max - self.min) * cells;
        let cell = place.as_uvec3().min(self.samples - 2);
        let within = place - cell.as_vec3();
        let weighted = |corner: u32| {
            let side = UVec3::new(corner, corner >> 1, corner >> 2) & 1;
            let node = cell + side;
            let index = (node.z * self.samples.y + node.y) * self.samples.x + node.x;
            let weight = Vec3::select(side.cmpeq(UVec3::ONE), within, 1.0 - within);
            weight.element_product() * self.distances[index as usize]
        };
        (0..8).map(weighted).sum::<f32>() + point.distance(inside)
    }
}

/// The signed distance at each whole-numbered point from the origin, with x varying fastest.
fn sample(mesh: &Bvh, samples: UVec3) -> Vec<f32> {
    let point_at = |index: u32| {
        let row = index / samples.x;
        UVec3::new(index % samples.x, row % samples.y, row / samples.y).as_vec3()
    };
    let is_inside = |point| mesh.winding_number(point).abs() > INSIDE;
    let mut distances = Vec::with_capacity(samples.element_product() as usize);
    // Points of the outer surface, and the samples whose nearest triangle is not part of it.
    let (mut surface, mut buried) = (Vec::new(), Vec::new());
    let mut nearest = mesh.any_point();
    for index in 0..samples.element_product() {
        let point = point_at(index);
        nearest = mesh.nearest(point, nearest);
        let (distance, inside) = (point.distance(nearest), is_inside(point));
        distances.push(if inside { -distance } else { distance });
        // From a sample on the triangle itself, any direction crosses it that is not in its plane.
        let oblique = Vec3::new(0.48, 0.6, 0.64);
        let across = PROBE * if distance > PROBE { (nearest - point) / distance } else { oblique };
        if inside && is_inside(nearest + across) && is_inside(nearest - across) {
            buried.push(index);
        } else if distance < BAND {
            surface.push([nearest; 3]);
        }
    }
    if !buried.is_empty() && !surface.is_empty() {
        let surface = Bvh::new(surface);
        let mut nearest = surface.any_point();
        for index in buried {
            nearest = surface.nearest(point_at(index), nearest);
            distances[index as usize] = -point_at(index).distance(nearest);
        }
    }
    distances
}
