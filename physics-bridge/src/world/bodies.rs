//! Adding, moving and reading bodies.

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder, RigidBodyHandle};

use super::{PhysicsWorld, surroundings};
use crate::body::{Body, Kind, Motion};
use crate::error::{Result, finite, radius, require};
use crate::solver::Hooks;
use crate::{Ball, BodyHandle, BodyState};

/// In m/s. Rapier's default would put to sleep a ball that is just starting down a gentle slope.
const SLEEP_SPEED: f32 = 0.005;

impl PhysicsWorld {
    /// Adds a ball. If `center` is in or under the ground, it starts on top of it.
    pub fn add_ball(&mut self, ball: Ball, center: Vec3) -> Result<BodyHandle> {
        ball.validate()?;
        finite("center", center)?;
        let rigid = RigidBodyBuilder::dynamic().allow_fast_rotation(true);
        self.add_sphere(Kind::Ball(ball), rigid, ball.collider(), ball.radius, center)
    }

    pub(super) fn add_sphere(
        &mut self,
        kind: Kind,
        rigid: RigidBodyBuilder,
        collider: ColliderBuilder,
        radius: f32,
        center: Vec3,
    ) -> Result<BodyHandle> {
        let mut rigid = rigid.translation(center).build();
        rigid.activation_mut().normalized_linear_threshold = SLEEP_SPEED;
        let collider = collider.active_hooks(Hooks::ACTIVE);
        let (handle, collider) = self.rapier.insert(rigid, collider);
        let handle = BodyHandle::new(handle);
        let body = Body::new(kind, Some(collider), radius, Pose::from_translation(center));
        self.bodies.insert(handle, body);
        self.teleport(handle, center)?;
        Ok(handle)
    }

    /// Takes a dynamic body of any shape, added through [`Self::rapier_mut`], into the world's
    /// care: it is held, lifted, rescued, pinned and interpolated as a ball is.
    ///
    /// `core_radius` is that of a sphere about the body's origin that fits inside it. That sphere
    /// is kept out of the ground, and rapier's contacts see to the rest of the shape.
    pub fn adopt(&mut self, body: RigidBodyHandle, core_radius: f32) -> Result<BodyHandle> {
        radius("core_radius", core_radius)?;
        let handle = BodyHandle::new(body);
        let free = self.rapier.bodies.get(body).is_some_and(|rigid| rigid.is_dynamic())
            && !self.bodies.contains_key(&handle);
        require(free, "body", "a dynamic body of this world that is not yet in its care", body)?;
        let pose = *self.rapier.bodies[body].position();
        finite("the body's position", pose.translation)?;
        self.bodies.insert(handle, Body::new(Kind::Adopted, None, core_radius, pose));
        let (body, rigid, around) = self.find_mut(handle)?;
        body.tend(rigid, around);
        Ok(handle)
    }

    /// Removes a body with its colliders and joints.
    pub fn remove_body(&mut self, body: BodyHandle) -> Result<()> {
        self.find(body)?;
        self.bodies.remove(&body);
        self.rapier.remove_body(body.rapier());
        // Rapier leaks a collider's pairs if its slot is reused in the same update.
        self.flush();
        Ok(())
    }

    /// Stops a body and fixes it in place until [`Self::release`]. Others still run into it, and
    /// [`Self::teleport`] and ground that buries it still move it.
    pub fn pin(&mut self, body: BodyHandle) -> Result<()> {
        let (body, rigid, _) = self.find_mut(body)?;
        body.set_motion(rigid, Motion::default());
        body.freeze(rigid, true, body.held);
        if let Kind::Character(walker) = &mut body.kind {
            walker.call_off_jump();
        }
        Ok(())
    }

    /// Lets a pinned body go. With no ground, it is then held.
    pub fn release(&mut self, body: BodyHandle) -> Result<()> {
        let (body, rigid, _) = self.find_mut(body)?;
        body.freeze(rigid, false, body.held);
        Ok(())
    }

    /// Puts a body's centre somewhere else and stops it. If that is in or under the ground, it
    /// ends on top of it.
    pub fn teleport(&mut self, body: BodyHandle, center: Vec3) -> Result<()> {
        finite("center", center)?;
        let (body, rigid, around) = self.find_mut(body)?;
        body.place(rigid, center, around);
        Ok(())
    }

    /// Sets a body's velocity in m/s. A pinned or held body takes it when it goes on.
    pub fn set_velocity(&mut self, body: BodyHandle, velocity: Vec3) -> Result<()> {
        finite("velocity", velocity)?;
        let (body, rigid, _) = self.find_mut(body)?;
        body.set_motion(rigid, Motion { linear: velocity, ..body.current_motion(rigid) });
        if let Kind::Character(walker) = &mut body.kind {
            walker.take_off();
        }
        Ok(())
    }

    /// A body as the last step left it.
    pub fn body(&self, body: BodyHandle) -> Result<BodyState> {
        self.find(body).map(|(body, rigid)| body.state(rigid))
    }

    /// A body's pose for drawing, between the last two steps by the time that is left over.
    pub fn pose(&self, body: BodyHandle) -> Result<Pose> {
        self.find(body).map(|(body, rigid)| body.pose(rigid, self.clock.blend()))
    }

    /// Puts back on the host's floor each body that is more than
    /// [`Settings::rescue_depth`](crate::Settings::rescue_depth) under it, and returns how many.
    ///
    /// `floor` gives the world Y of the floor at a position, or `None` where it is not known.
    /// Pinned and held bodies are left alone.
    pub fn rescue(&mut self, mut floor: impl FnMut(Vec3) -> Option<f32>) -> u32 {
        self.prune();
        let around = surroundings!(self);
        let mut rescued = 0;
        for (handle, body) in self.bodies.iter_mut().filter(|(_, body)| !body.is_frozen()) {
            let center = self.rapier.bodies[handle.rapier()].translation();
            let Some(height) = floor(center) else { continue };
            let lifted = center.with_y(height + body.radius);
            if center.y < height - self.settings.rescue_depth && finite("floor", lifted).is_ok() {
                tracing::warn!(?handle, %center, height, "rescued a body from under the floor");
                body.place(&mut self.rapier.bodies[handle.rapier()], lifted, around);
                body.rescues += 1;
                rescued += 1;
            }
        }
        rescued
    }
}
