//! Adding, moving and reading bodies.

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder, RigidBodyHandle};

use super::PhysicsWorld;
use crate::body::{Body, Kind, Linkage, Motion, reach};
use crate::error::{Error, Result, finite, radius, require};
use crate::limits::{self, MAX_BODIES};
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
        self.require_room()?;
        let mut rigid = rigid.translation(center).build();
        rigid.activation_mut().normalized_linear_threshold = SLEEP_SPEED;
        let collider = collider.active_hooks(Hooks::ACTIVE);
        let (handle, collider) = self.rapier.insert(rigid, collider);
        self.note_inserted(collider);
        self.largest_reach = self.largest_reach.max(radius);
        let handle = self.handle(handle);
        let body = Body::new(kind, Some(collider), radius, Pose::from_translation(center));
        self.bodies.insert(handle, body);
        self.teleport(handle, center)?;
        Ok(handle)
    }

    pub(super) fn require_room(&mut self) -> Result<()> {
        if self.bodies.len() >= MAX_BODIES && self.changes.by_host {
            self.review_bodies();
        }
        limits::count("bodies in a world", self.bodies.len() + 1, MAX_BODIES)
    }

    /// Takes a dynamic body of any shape, added through [`Self::rapier_mut`], into the world's
    /// care: it is held, lifted, rescued, pinned and interpolated as a ball is.
    ///
    /// `core_radius` is that of a sphere about the body's origin that fits inside it. That sphere
    /// is kept out of the ground, and rapier's contacts see to the rest of the shape.
    pub fn adopt(&mut self, body: RigidBodyHandle, core_radius: f32) -> Result<BodyHandle> {
        radius("core_radius", core_radius)?;
        self.require_room()?;
        let handle = self.handle(body);
        let parked = self.parked.contains_key(&handle);
        let free = self.rapier.bodies.get(body).is_some_and(|rigid| rigid.is_dynamic() || parked)
            && !self.bodies.contains_key(&handle);
        require(free, "body", "a dynamic body of this world that is not yet in its care", body)?;
        let pose = *self.rapier.bodies[body].position();
        finite("the body's position", pose.translation)?;
        self.unpark(handle);
        self.largest_reach = self.largest_reach.max(reach(&self.rapier, body));
        self.bodies.insert(handle, Body::new(Kind::Adopted, None, core_radius, pose));
        let (body, rigid, around) = self.find_mut(handle)?;
        if body.tend(rigid, around) || body.held || parked {
            self.settle_assemblies(&[handle], true);
        }
        self.publish(handle.rapier());
        Ok(handle)
    }

    /// Removes a body with its colliders and joints.
    pub fn remove_body(&mut self, body: BodyHandle) -> Result<()> {
        self.find(body)?;
        self.wake_neighbours(body.rapier());
        self.bodies.remove(&body);
        for &collider in self.rapier.remove_body(body.rapier()).iter().flat_map(|r| r.colliders()) {
            self.note_removed(collider);
        }
        Ok(())
    }

    /// Stops a body and fixes it in place until [`Self::release`]. Others still run into it, and
    /// [`Self::teleport`] and ground that buries it still move it.
    ///
    /// Of a multibody, only the root can be pinned.
    pub fn pin(&mut self, body: BodyHandle) -> Result<()> {
        if self.find_mut(body)?.0.linkage == Linkage::Link {
            return Err(Error::MultibodyLink(body));
        }
        let (body, rigid, _) = self.find_mut(body)?;
        body.set_motion(rigid, Motion::default());
        body.freeze(rigid, true);
        if let Kind::Character(walker) = &mut body.kind {
            walker.call_off_jump();
        }
        Ok(())
    }

    /// Lets a pinned body go. With no ground, it is then held.
    pub fn release(&mut self, body: BodyHandle) -> Result<()> {
        if self.find(body)?.0.pinned {
            self.wake_neighbours(body.rapier());
        }
        let (body, rigid, _) = self.find_mut(body)?;
        body.freeze(rigid, false);
        Ok(())
    }

    /// Puts a body's centre somewhere else and stops it. If that is in or under the ground, it
    /// ends on top of it.
    ///
    /// Everything that is jointed to it goes along and stops too. The host's fixed and kinematic
    /// bodies stay, and a move that a joint to one of them does not allow is
    /// [`Error::Anchored`].
    pub fn teleport(&mut self, body: BodyHandle, center: Vec3) -> Result<()> {
        finite("center", center)?;
        let assembly = self.movable_assembly(body, center)?;
        self.place(&assembly, center);
        Ok(())
    }

    /// Sets a body's velocity in m/s, up to 2,000. A pinned or held body takes it when it goes on.
    pub fn set_velocity(&mut self, body: BodyHandle, velocity: Vec3) -> Result<()> {
        finite("velocity", velocity)?;
        limits::speed("velocity", velocity.length())?;
        let handle = body;
        let (body, rigid, _) = self.find_mut(handle)?;
        let (before, linkage) = (body.current_motion(rigid), body.linkage);
        body.set_motion(rigid, Motion { linear: velocity, ..before });
        if let Kind::Character(walker) = &mut body.kind {
            walker.take_off();
        }
        if linkage == Linkage::Link {
            let change = velocity - before.linear;
            let faster = |root: Motion| Motion { linear: root.linear + change, ..root };
            self.change_multibody_motion(handle.rapier(), faster);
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
    /// What is jointed to a body goes along. Pinned, held and anchored bodies are left alone.
    pub fn rescue(&mut self, mut floor: impl FnMut(Vec3) -> Option<f32>) -> u32 {
        self.review_bodies();
        let mut rescued = 0;
        for handle in self.bodies.keys().copied().collect::<Vec<_>>() {
            let (body, rigid) = (&self.bodies[&handle], &self.rapier.bodies[handle.rapier()]);
            let center = rigid.translation();
            let Some(height) = (!body.is_frozen()).then(|| floor(center)).flatten() else {
                continue;
            };
            let lifted = center.with_y(height + body.radius);
            if center.y < height - self.settings.rescue_depth
                && self.teleport(handle, lifted).is_ok()
            {
                tracing::warn!(?handle, %center, height, "rescued a body from under the floor");
                self.bodies.entry(handle).and_modify(|body| body.rescues += 1);
                rescued += 1;
            }
        }
        rescued
    }
}
