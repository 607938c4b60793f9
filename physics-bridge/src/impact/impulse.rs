//! The impulse of one impact: restitution along the normal, and Coulomb friction across it.

use glam::{DVec3, Vec3};
use rapier3d::prelude::{CoefficientCombineRule, Collider, RigidBody};

/// Slower impacts do not bounce, in m/s, so that a rolling ball does not chatter.
pub(crate) const SLOWEST_BOUNCE: f32 = 1.0;

/// One of the two bodies at an impact.
pub(super) struct Side<'a> {
    /// `None` for what an impulse does not move.
    pub rigid: Option<&'a RigidBody>,
    pub collider: &'a Collider,
    /// From its origin to the contact.
    pub arm: DVec3,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Side<'_> {
    /// The changes of velocity and of spin that an impulse at the contact makes.
    fn response(&self, impulse: DVec3) -> (DVec3, DVec3) {
        let Some(mass) = self.rigid.map(RigidBody::mass_properties) else {
            return Default::default();
        };
        let torque = self.arm.cross(impulse).as_vec3();
        let spin: Vec3 = mass.effective_world_inv_inertia.mul_vec(torque);
        (mass.effective_inv_mass.as_dvec3() * impulse, spin.as_dvec3())
    }

    /// The inverse of the mass that the contact feels along a direction.
    fn compliance(&self, direction: DVec3) -> f64 {
        let (linear, angular) = self.response(direction);
        (linear + angular.cross(self.arm)).dot(direction)
    }

    fn apply(&mut self, impulse: DVec3) {
        let (linear, angular) = self.response(impulse);
        self.velocity += linear;
        self.spin += angular;
    }

    fn surface_velocity(&self) -> DVec3 {
        self.velocity + self.spin.cross(self.arm)
    }
}

/// Changes both sides' motion, and returns how fast they were closing. `normal` points at `a`.
pub(super) fn collide(a: &mut Side, b: &mut Side, normal: DVec3) -> f64 {
    let relative = a.surface_velocity() - b.surface_velocity();
    let closing = -relative.dot(normal);
    let compliance = |direction| a.compliance(direction) + b.compliance(direction);
    if closing <= 0.0 || compliance(normal) <= 0.0 {
        return 0.0;
    }
    let combine = |of: fn(&Collider) -> (f32, CoefficientCombineRule)| {
        let ((a, a_rule), (b, b_rule)) = (of(a.collider), of(b.collider));
        f64::from(CoefficientCombineRule::combine(a, b, a_rule, b_rule)).max(0.0)
    };
    let friction = combine(|c| (c.friction(), c.friction_combine_rule()));
    let restitution = combine(|c| (c.restitution(), c.restitution_combine_rule()));
    let restitution = if closing < SLOWEST_BOUNCE.into() { 0.0 } else { restitution };

    let push = (1.0 + restitution) * closing / compliance(normal);
    let mut impulse = normal * push;
    let (slip, slip_speed) = (relative + normal * closing).normalize_and_length();
    if slip_speed > 0.0 {
        impulse -= slip * (slip_speed / compliance(slip)).min(friction * push);
    }
    a.apply(impulse);
    b.apply(-impulse);
    closing
}
