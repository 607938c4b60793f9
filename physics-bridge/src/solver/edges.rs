//! Keeping shapes other than this crate's spheres from catching on the ground's edges.
//!
//! Rapier meets each triangle on its own, so the edge of the next one looks like a kerb. A contact
//! is real only if a small sphere could touch the whole surface at that point with that normal.
//! Asking all meshes at once treats a tile border like any other edge.

use glam::Vec3;
use rapier3d::parry::query;
use rapier3d::pipeline::ModifiableManifold;
use rapier3d::prelude::{Collider, RigidBody};

use crate::ground::{Ground, Sphere};
use crate::impact::GRAZE;

/// The radius of that sphere, in metres: well over a seam, and well under any feature.
const PROBE: f64 = 0.02;

/// Normals that agree this well (10°) are one contact. Rapier merges contacts up to 5° apart under
/// one normal, so one that is slightly off may be carrying the true contact too.
const SAME_CONTACT: f32 = 0.985;

/// Bounds the work of checking one move. A longer one is left to rapier's sweep.
const MAX_SAMPLES: f32 = 256.0;

/// Whether a collider's move in this step stays clear of a tile, or only slides on it.
///
/// Rapier's sweep would stop such a move at the first triangle's edge. Samples no further apart
/// than half the shape's thickness cannot step over a real obstacle.
pub(super) fn passes_over(rigid: &RigidBody, collider: &Collider, tile: &Collider) -> bool {
    let (from, to) = (rigid.position(), rigid.next_position());
    let offset = collider.position_wrt_parent().copied().unwrap_or_default();
    let (shape, thickness) = (collider.shape(), collider.shape().ccd_thickness());
    let bounds = shape.compute_bounding_sphere(&offset);
    let swing = from.rotation.angle_between(to.rotation) * (bounds.center.length() + bounds.radius);
    let samples = ((from.translation.distance(to.translation) + swing) / thickness).ceil();
    let is_clear = |sample: u32| {
        let pose = from.lerp(to, sample as f32 / samples) * offset;
        let contact = query::contact(tile.position(), tile.shape(), &pose, shape, 0.0);
        contact.is_ok_and(|contact| contact.is_none_or(|contact| contact.dist > -GRAZE * thickness))
    };
    samples <= MAX_SAMPLES && (1..=samples as u32).rev().all(is_clear)
}

/// Corrects a manifold's normal to the surface's, or empties it if the surface has none like it.
pub(super) fn smooth_internal_edge(
    ground: &Ground,
    manifold: &mut ModifiableManifold,
    ground_first: bool,
) {
    let deepest = manifold.solver_contacts.iter().min_by(|a, b| a.dist.total_cmp(&b.dist));
    let Some(deepest) = deepest else { return };
    let (point, sign) = if ground_first { (deepest.anchor1, 1.0) } else { (deepest.anchor2, -1.0) };
    let normal = *manifold.normal * sign;

    let up = normal.as_dvec3();
    let mut touches = Vec::new();
    let sphere = Sphere { center: point.as_dvec3() + up * PROBE, radius: PROBE, up };
    ground.touches(sphere, PROBE, &mut touches);
    // A centre that lies in the surface has no side of it, and so no normal.
    let sided = touches.iter().filter(|touch| touch.gap > -0.9 * PROBE);
    let likeness = |other: &Vec3| other.dot(normal);
    let nearest =
        sided.map(|t| t.normal.as_vec3()).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|nearest| likeness(nearest) > SAME_CONTACT) {
        Some(nearest) => *manifold.normal = nearest * sign,
        None if touches.is_empty() => {}
        None => manifold.solver_contacts.clear(),
    }
}
