//! Where a sphere touches the ground.
//!
//! A contact for each triangle makes a rolling ball hit the edges of the triangles ahead of it.
//! The true contacts are the local minima of its distance to the whole surface. Choosing them from
//! all meshes at once treats a tile border like any other edge.

use glam::DVec3;
use rapier3d::parry::partitioning::BvhNode;

use super::{Ground, SEAM, Sphere};

/// Normals that agree this well (a quarter of a degree) belong to one contact.
const SAME_NORMAL: f64 = 0.99999;

/// The nearest point of one triangle to a sphere.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    /// For [`Ground::tile`], until that tile leaves.
    pub tile: u32,
    pub triangle: u32,
    pub point: DVec3,
    /// From the point towards the sphere's centre.
    pub normal: DVec3,
    /// From the point to the sphere's surface; negative for an overlap.
    pub gap: f64,
    /// Whether the point is within the face, and not on an edge or a vertex.
    pub on_face: bool,
}

impl Ground {
    fn touch(&self, tile: u32, triangle: u32, sphere: Sphere) -> Touch {
        let placed = self.tile(tile);
        let face = placed.shape.triangle(triangle);
        let (point, on_face) =
            face.nearest(placed.local_from_world.transform_point3(sphere.center));
        let point = placed.world_from_local.transform_point3(point);
        let (normal, distance) = (sphere.center - point).normalize_and_length();
        let normal = if distance > 1e-9 { normal } else { sphere.up };
        Touch { tile, triangle, point, normal, gap: distance - sphere.radius, on_face }
    }

    /// The nearest triangle whose gap is under `margin`.
    pub fn nearest(&self, sphere: Sphere, margin: f64) -> Option<Touch> {
        self.nearest_where(sphere, margin, |_| true)
    }

    /// The same, among the triangles for which `wanted` accepts the way from them to the centre.
    pub fn nearest_where(
        &self,
        sphere: Sphere,
        margin: f64,
        wanted: impl Fn(DVec3) -> bool,
    ) -> Option<Touch> {
        let in_tile = |slot, reach| {
            let tile = self.tile(slot);
            let center = tile.local_from_world.transform_point3(sphere.center);
            let to_triangle = |triangle, _| {
                let way = center - tile.shape.triangle(triangle).nearest(center).0;
                wanted(tile.world_from_local.transform_vector3(way))
                    .then(|| way.length_squared() as f32)
            };
            let to_node = |node: &BvhNode, _| distance_squared(node, center) as f32;
            let found = tile.shape.mesh().bvh().find_best(reach, to_node, to_triangle);
            found.map(|(triangle, distance)| (distance, triangle))
        };
        let reach = ((sphere.radius + margin).max(0.0).powi(2) as f32).min(f32::MAX);
        let to_node = |node: &BvhNode, _| distance_squared(node, sphere.center) as f32;
        let (tile, (_, triangle)) = self.tree.find_best(reach, to_node, in_tile)?;
        Some(self.touch(tile, triangle, sphere))
    }

    /// Fills `found` with the true contacts whose gap is under `margin`, nearest first.
    pub fn touches(&self, sphere: Sphere, margin: f64, found: &mut Vec<Touch>) {
        found.clear();
        let reach = (sphere.radius + margin).powi(2);
        for index in self.tree.leaves(|node| distance_squared(node, sphere.center) < reach) {
            let tile = self.tile(index);
            let center = tile.local_from_world.transform_point3(sphere.center);
            let near =
                tile.shape.mesh().bvh().leaves(|node| distance_squared(node, center) < reach);
            let touches = near.map(|triangle| self.touch(index, triangle, sphere));
            found.extend(touches.filter(|touch| touch.gap < margin));
        }
        // A face goes before a neighbour's edge that rounding has left standing slightly proud.
        let rank = |touch: &Touch| if touch.on_face { touch.gap } else { touch.gap + SEAM };
        found.sort_by(|a, b| rank(a).total_cmp(&rank(b)));

        let mut kept = 0;
        for index in 0..found.len() {
            let touch = found[index];
            let repeats = |other: &Touch| other.normal.dot(touch.normal) > SAME_NORMAL;
            let hides = |other: &Touch| (touch.point - other.point).dot(other.normal) < SEAM;
            // If a nearer triangle holds the same point, the distance goes on falling across it.
            let continues = |other: &Touch| {
                let tile = self.tile(other.tile);
                let point = tile.local_from_world.transform_point3(touch.point);
                tile.shape.triangle(other.triangle).holds(point)
            };
            let ghost = found[..kept].iter().any(repeats)
                || !touch.on_face
                    && (found[..kept].iter().any(hides) || found[..index].iter().any(continues));
            if !ghost {
                found.swap(kept, index);
                kept += 1;
            }
        }
        found.truncate(kept);
    }
}

fn distance_squared(node: &BvhNode, point: DVec3) -> f64 {
    point.max(node.mins().as_dvec3()).min(node.maxs().as_dvec3()).distance_squared(point)
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, Vec3};
    use rapier3d::prelude::ColliderHandle;

    use super::*;
    use crate::ground::Tile;
    use crate::world_id::WorldId;
    use crate::{GroundHandle, GroundMesh, GroundShape};

    #[test]
    fn no_overlap_is_deeper_than_the_radius() {
        let mesh = GroundMesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::Z], vec![[0, 1, 2]]);
        let handle = GroundHandle(ColliderHandle::from_raw_parts(0, 0), WorldId::unique());
        let mut ground = Ground::default();
        ground.insert(Tile::new(handle, GroundShape::new(mesh).unwrap(), DAffine3::IDENTITY));
        let point = Sphere { center: DVec3::new(0.2, 0.001, 0.2), radius: 0.0, up: DVec3::Y };
        assert!(ground.nearest(point, 0.004).is_some());
        assert!(ground.nearest(point, -0.004).is_none());
    }
}
