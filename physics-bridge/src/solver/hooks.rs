//! Adjustments to the contacts of balls and characters on their way to the solver.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::prelude::{
    ActiveHooks, ContactModificationContext, PairFilterContext, PhysicsHooks, RigidBodyHandle,
    SolverFlags,
};

use crate::BodyHandle;
use crate::body::Body;
use crate::ground::Ground;

/// Slower impacts do not bounce, in m/s, so that a rolling ball does not chatter.
const SLOWEST_BOUNCE: f32 = 1.0;

pub(crate) struct Hooks<'a> {
    pub bodies: &'a BTreeMap<BodyHandle, Body>,
    pub ground: &'a Ground,
}

impl Hooks<'_> {
    /// Any hook also keeps rapier from reusing last step's contacts in place of the planned ones.
    pub const ACTIVE: ActiveHooks =
        ActiveHooks::FILTER_CONTACT_PAIRS.union(ActiveHooks::MODIFY_SOLVER_CONTACTS);

    fn sphere(&self, handle: RigidBodyHandle) -> Option<&Body> {
        self.bodies.get(&BodyHandle::new(handle)).filter(|body| body.collider.is_some())
    }
}

impl PhysicsHooks for Hooks<'_> {
    /// Keeps rapier's continuous pass from sweeping a sphere against the ground: it would stop a
    /// rolling ball short at triangle edges, and the ground's own sweep follows. That pass is the
    /// only one to ask while a body's next position differs from its present one.
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let swept = context.rigid_body1.is_some_and(|handle| {
            let rigid = &context.bodies[handle];
            rigid.next_position() != rigid.position() && self.sphere(handle).is_some()
        });
        (!(swept && self.ground.contains(context.collider2))).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let side = |handle: Option<RigidBodyHandle>| {
            let Some(handle) = handle else { return [Vec3::ZERO; 3] };
            let spin = self.sphere(handle).map_or(Vec3::ZERO, |body| body.hidden_spin);
            [context.bodies[handle].translation(), context.bodies[handle].linvel(), spin]
        };
        let [center1, velocity1, spin1] = side(context.rigid_body1);
        let [center2, velocity2, spin2] = side(context.rigid_body2);
        let Some(manifold) = context.rigid_mut() else { return };
        if (velocity1 - velocity2).dot(*manifold.normal) < SLOWEST_BOUNCE {
            *manifold.restitution = 0.0;
        }
        // Along the normal, because the anchors carry the rounding of world positions.
        let normal = *manifold.normal;
        for contact in manifold.solver_contacts.iter_mut() {
            let arm1 = normal * (contact.anchor1 - center1).dot(normal);
            let arm2 = normal * (contact.anchor2 - center2).dot(normal);
            contact.tangent_velocity = spin1.cross(arm1) - spin2.cross(arm2);
        }
    }
}
