//! How a body is jointed, and how far it extends.

use rapier3d::pipeline::PhysicsWorld as Rapier;
use rapier3d::prelude::RigidBodyHandle;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Linkage {
    Free,
    /// It has impulse joints.
    Jointed,
    /// It is the root of a multibody.
    Root,
    /// It is another link of one. Rapier derives its pose, and panics unless it is dynamic.
    Link,
}

impl Linkage {
    pub fn of(rapier: &Rapier, body: RigidBodyHandle) -> Self {
        match rapier.multibody_joints.rigid_body_link(body) {
            Some(link) if link.id > 0 => Self::Link,
            Some(_) if rapier.multibody_joints_with(body).next().is_some() => Self::Root,
            _ if rapier.impulse_joints.attached_enabled_joints(body).next().is_some() => {
                Self::Jointed
            }
            _ => Self::Free,
        }
    }
}

/// The radius of a sphere about a body's origin that holds all of it.
pub(crate) fn reach(rapier: &Rapier, body: RigidBodyHandle) -> f32 {
    let reaches = rapier.bodies[body].colliders().iter().map(|&handle| {
        let collider = &rapier.colliders[handle];
        let pose = collider.position_wrt_parent().copied().unwrap_or_default();
        let sphere = collider.shape().compute_bounding_sphere(&pose);
        sphere.center.length() + sphere.radius
    });
    reaches.fold(0.0, f32::max)
}
