//! Adjustments to contacts on their way to the solver.

use std::collections::{BTreeMap, HashSet};

use glam::Vec3;
use rapier3d::prelude::{
    ActiveHooks, ColliderHandle, ContactModificationContext, PairFilterContext, PhysicsHooks,
    RigidBodyHandle, SolverFlags,
};

use super::edges::{passes_over, smooth_internal_edge};
use crate::BodyHandle;
use crate::body::{Body, Kind, Linkage};
use crate::ground::Ground;
use crate::impact::{MUCH_HEAVIER, SLOWEST_BOUNCE};
use crate::world_id::WorldId;

pub(crate) struct Hooks<'a> {
    pub world: WorldId,
    pub bodies: &'a BTreeMap<BodyHandle, Body>,
    pub ground: &'a Ground,
    /// The bodies of all multibodies.
    pub links: HashSet<RigidBodyHandle>,
}

impl Hooks<'_> {
    /// Any hook also keeps rapier from reusing last step's contacts in place of the planned ones.
    pub const ACTIVE: ActiveHooks =
        ActiveHooks::FILTER_CONTACT_PAIRS.union(ActiveHooks::MODIFY_SOLVER_CONTACTS);

    /// The ball or character of which this collider is the sphere.
    fn sphere(&self, body: Option<RigidBodyHandle>, collider: ColliderHandle) -> Option<&Body> {
        let body = self.bodies.get(&BodyHandle::new(self.world, body?))?;
        (body.collider == Some(collider)).then_some(body)
    }

    fn modify_sphere_contacts(
        &self,
        context: &mut ContactModificationContext,
        spheres: [Option<&Body>; 2],
    ) {
        let bodies = context.bodies;
        let handles = [context.rigid_body1, context.rigid_body2];
        let rigids = handles.map(|body| Some(&bodies[body?]));
        let [center1, center2] = rigids.map(|r| r.map_or(Vec3::ZERO, |r| r.translation()));
        let [spin1, spin2] = spheres.map(|body| body.map_or(Vec3::ZERO, |body| body.hidden_spin));
        let bounces_after_step = |side: usize| match (rigids[side], spheres[side]) {
            (Some(rigid), Some(body)) if rigid.is_dynamic() => {
                matches!(body.kind, Kind::Ball(_)) && body.linkage == Linkage::Free && !body.jammed
            }
            (Some(rigid), None) if rigid.is_dynamic() => {
                rigids[1 - side].is_some_and(|ball| MUCH_HEAVIER * ball.mass() <= rigid.mass())
                    && handles[side].is_some_and(|handle| !self.links.contains(&handle))
            }
            (rigid, _) => rigid.is_none_or(|rigid| rigid.is_fixed() || rigid.is_kinematic()),
        };
        let Some(manifold) = context.rigid_mut() else { return };
        let normal = *manifold.normal;
        let Some(point) = manifold.solver_contacts.first().map(|first| first.anchor1) else {
            return;
        };
        // A sphere's spin has no part in closing, but a seesaw's has.
        let [velocity1, velocity2] = [0, 1].map(|side| match (rigids[side], spheres[side]) {
            (Some(rigid), Some(_)) => rigid.linvel(),
            (Some(rigid), None) => rigid.velocity_at_point(point),
            (None, _) => Vec3::ZERO,
        });
        if (velocity1 - velocity2).dot(normal) < SLOWEST_BOUNCE {
            *manifold.restitution = 0.0;
        } else if *manifold.restitution > 0.0 && (0..2).all(bounces_after_step) {
            // The solver would hold the ball still until the end of the step.
            manifold.solver_contacts.clear();
        }
        // Along the normal, because the anchors carry the rounding of world positions.
        for contact in manifold.solver_contacts.iter_mut() {
            let arm1 = normal * (contact.anchor1 - center1).dot(normal);
            let arm2 = normal * (contact.anchor2 - center2).dot(normal);
            contact.tangent_velocity = spin1.cross(arm1) - spin2.cross(arm2);
        }
    }
}

impl PhysicsHooks for Hooks<'_> {
    /// Keeps rapier's continuous pass from sweeping what needs no sweep, or has one of this
    /// crate's: it would stop a rolling or sliding body short at triangle edges, and a bouncing one
    /// at the impact. That pass is the only one to ask while a body's next position differs from
    /// its present one.
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let swept = context.rigid_body1.map(|handle| &context.bodies[handle]);
        let swept = swept.filter(|r| r.is_dynamic() && r.next_position() != r.position());
        let covered = swept.is_some_and(|rigid| {
            let is_ground = self.ground.contains(context.collider2);
            let is_soft = context.rigid_body2.is_some_and(|b| context.bodies[b].is_soft_frame());
            let [own, other] =
                [context.collider1, context.collider2].map(|c| &context.colliders[c]);
            match self.sphere(context.rigid_body1, context.collider1) {
                Some(body) => is_ground || body.linkage == Linkage::Free && !is_soft,
                None => is_ground && passes_over(rigid, own, other),
            }
        });
        (!covered).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let spheres = [
            self.sphere(context.rigid_body1, context.collider1),
            self.sphere(context.rigid_body2, context.collider2),
        ];
        if spheres.iter().any(Option::is_some) {
            return self.modify_sphere_contacts(context, spheres);
        }
        let ground_first = self.ground.contains(context.collider1);
        if (ground_first || self.ground.contains(context.collider2))
            && let Some(manifold) = context.rigid_mut()
        {
            smooth_internal_edge(self.ground, manifold, ground_first);
        }
    }
}
