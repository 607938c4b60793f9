//! Adjustments to contacts on their way to the solver.

use glam::Vec3;
use rapier3d::prelude::{ContactModificationContext, PhysicsHooks, RigidBodyHandle};

/// Slower impacts do not bounce, in m/s, so that a rolling ball does not chatter.
const SLOWEST_BOUNCE: f32 = 1.0;

pub(crate) struct Hooks;

impl PhysicsHooks for Hooks {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let velocity = |body: Option<RigidBodyHandle>| {
            body.and_then(|body| context.bodies.get(body)).map_or(Vec3::ZERO, |body| body.linvel())
        };
        let closing = velocity(context.rigid_body1) - velocity(context.rigid_body2);
        if let Some(contact) = context.rigid_mut()
            && closing.dot(*contact.normal) < SLOWEST_BOUNCE
        {
            *contact.restitution = 0.0;
        }
    }
}
