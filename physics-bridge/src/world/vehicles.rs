//! Adding, driving and reading vehicles.

use glam::{Mat3, Quat, Vec3};
use rapier3d::math::Pose;
use rapier3d::prelude::{Collider, QueryFilter, Ray, RigidBodyBuilder};

use super::step::add_load;
use super::{PhysicsWorld, surroundings};
use crate::body::{Body, Chassis, Footing, Kind, Load};
use crate::error::{Error, Result, finite, require};
use crate::{BodyHandle, Touched, Vehicle, VehicleState};

impl PhysicsWorld {
    /// Adds a vehicle with its brakes on and its wheels at `position`, or on the ground if that is higher.
    pub fn add_vehicle(
        &mut self,
        vehicle: Vehicle,
        position: Vec3,
        facing: Vec3,
    ) -> Result<BodyHandle> {
        vehicle.validate()?;
        let pose = self.upright(vehicle.ride_height(), position, facing)?;
        self.require_room()?;
        let (rigid, collider) =
            self.rapier.insert(RigidBodyBuilder::dynamic().pose(pose), vehicle.collider());
        self.note_inserted(collider);
        self.largest_reach =
            self.largest_reach.max(vehicle.size.length() / 2.0 + vehicle.ride_height());
        let (handle, core) = (self.handle(rigid), 0.4 * vehicle.size.min_element());
        self.bodies.insert(
            handle,
            Body::new(Kind::Vehicle(Box::new(Chassis::new(vehicle))), None, core, pose),
        );
        self.teleport(handle, pose.translation)?;
        Ok(handle)
    }

    /// Stands a vehicle on its wheels somewhere else, facing this way, as [`Self::teleport`] does.
    pub fn place_vehicle(&mut self, body: BodyHandle, position: Vec3, facing: Vec3) -> Result<()> {
        let ride_height = self.chassis(body)?.settings.ride_height();
        let pose = self.upright(ride_height, position, facing)?;
        let assembly = self.movable_assembly(body, pose.translation)?;
        self.rapier.bodies[body.rapier()].set_rotation(pose.rotation, true);
        self.place(&assembly, pose.translation);
        Ok(())
    }

    /// Sets a vehicle's controls, until they are next set. `throttle` runs from -1, in reverse, to 1, and `steer` from
    /// -1, to the left, to 1. `brake` runs from 0 to 1, and cuts the engine.
    pub fn drive(&mut self, body: BodyHandle, throttle: f32, steer: f32, brake: f32) -> Result<()> {
        require((-1.0..=1.0).contains(&throttle), "throttle", "between -1 and 1", throttle)?;
        require((-1.0..=1.0).contains(&steer), "steer", "between -1 and 1", steer)?;
        require((0.0..=1.0).contains(&brake), "brake", "between 0 and 1", brake)?;
        if self.chassis(body)?.control(throttle, steer, brake) {
            self.rapier.wake_up(body.rapier(), true);
        }
        Ok(())
    }

    /// A vehicle's pose, speed and wheels.
    pub fn vehicle(&self, handle: BodyHandle) -> Result<VehicleState> {
        let (body, rigid) = self.find(handle)?;
        let Kind::Vehicle(chassis) = &body.kind else { return Err(Error::NotAVehicle(handle)) };
        let blend = self.clock.blend();
        Ok(chassis.state(body.pose(rigid, blend), rigid.linvel(), blend))
    }

    fn chassis(&mut self, handle: BodyHandle) -> Result<&mut Chassis> {
        match &mut self.find_mut(handle)?.0.kind {
            Kind::Vehicle(chassis) => Ok(chassis),
            _ => Err(Error::NotAVehicle(handle)),
        }
    }

    /// The hull's pose for wheels at `position`. On or under the ground, it leans with that.
    fn upright(&self, ride_height: f32, position: Vec3, facing: Vec3) -> Result<Pose> {
        finite("position", position)?;
        let (facing, up) = (self.heading(facing)?, self.up());
        let ground = self
            .ground_at(position)
            .filter(|hit| (position - hit.point).dot(up) < ride_height && hit.normal.dot(up) > 0.5);
        let (position, up) = ground.map_or((position, up), |hit| {
            (hit.point + up * (position - hit.point).dot(up).max(0.0), hit.normal)
        });
        let right = facing.cross(up).normalize();
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))).normalize();
        Ok(Pose::from_parts(position + up * ride_height, rotation))
    }

    fn vehicles(&self) -> Vec<BodyHandle> {
        let vehicles = self.bodies.iter().filter(|(_, body)| matches!(body.kind, Kind::Vehicle(_)));
        vehicles.map(|(handle, _)| *handle).collect()
    }

    fn is_moving(&self, handle: BodyHandle) -> bool {
        let rigid = &self.rapier.bodies[handle.rapier()];
        rigid.is_dynamic() && rigid.is_enabled() && !rigid.is_sleeping()
    }

    /// Loads each vehicle with what its wheels do in the coming step.
    pub(super) fn drive_vehicles(&mut self) {
        for handle in self.vehicles() {
            let Ok(chassis) = self.chassis(handle) else { continue };
            chassis.begin_step();
            if chassis.is_restless() {
                self.rapier.wake_up(handle.rapier(), true);
            }
            if !self.is_moving(handle) {
                continue;
            }
            self.find_footings(handle);
            let (around, mut reactions) = (surroundings!(self), Vec::new());
            let rigid = &mut self.rapier.bodies[handle.rapier()];
            if let Some(Body { kind: Kind::Vehicle(chassis), host_load, .. }) =
                self.bodies.get_mut(&handle)
            {
                let load = chassis
                    .drive(rigid, around, |on, at, impulse| reactions.push((on, at, impulse)));
                *host_load = Some(Load { force: rigid.user_force(), torque: rigid.user_torque() });
                add_load(rigid, load);
            }
            for (on, at, impulse) in reactions {
                let parent = match on {
                    Touched::Ground => None,
                    Touched::Body(other) => Some(other.rapier()),
                    Touched::Collider(other) => self.rapier.colliders[other].parent(),
                };
                parent.into_iter().for_each(|other| {
                    self.rapier.bodies[other].apply_impulse_at_point(impulse, at, true)
                });
            }
        }
    }

    /// Puts the wheels where the step has left the ground under them.
    pub(super) fn follow_wheels(&mut self) {
        for handle in self.vehicles() {
            if self.is_moving(handle) {
                self.find_footings(handle);
            }
        }
    }

    fn find_footings(&mut self, handle: BodyHandle) {
        let Kind::Vehicle(chassis) = &self.bodies[&handle].kind else { return };
        let (rapier, pose) = (&self.rapier, *self.rapier.bodies[handle.rapier()].position());
        let hull = rapier.bodies[handle.rapier()].colliders().first();
        let groups =
            hull.map(|&hull| rapier.colliders[hull].collision_groups()).unwrap_or_default();
        // A wheel does not give what it pushes on, so it would shoot a much lighter body away.
        let least_mass = chassis.settings.mass / chassis.settings.wheels.len() as f32;
        let bears = |handle, collider: &Collider| {
            let parent = collider.parent().map(|parent| &rapier.bodies[parent]);
            !self.ground.contains(handle)
                && parent.is_none_or(|it| !it.is_dynamic() || it.mass() >= least_mass)
        };
        let filter = QueryFilter::default().exclude_sensors().exclude_rigid_body(handle.rapier());
        let others = rapier.query_pipeline_with_filter(filter.groups(groups).predicate(&bears));
        let cast = |(origin, direction, reach): (Vec3, Vec3, f32)| {
            let ground = self.cast_ray(origin, direction, reach).map(|hit| Footing {
                distance: hit.distance,
                normal: hit.normal,
                velocity: Vec3::ZERO,
                on: Touched::Ground,
            });
            let reach = ground.map_or(reach, |ground| ground.distance);
            let other = others.cast_ray_and_get_normal(&Ray::new(origin, direction), reach, true);
            let other = other.filter(|(_, hit)| hit.time_of_impact > 0.0).map(|(collider, hit)| {
                let (parent, distance) = (rapier.colliders[collider].parent(), hit.time_of_impact);
                let velocity = parent
                    .map(|it| rapier.bodies[it].velocity_at_point(origin + direction * distance));
                let ours =
                    parent.map(|it| self.handle(it)).filter(|it| self.bodies.contains_key(it));
                let on = ours.map_or(Touched::Collider(collider), Touched::Body);
                Footing { distance, normal: hit.normal, velocity: velocity.unwrap_or_default(), on }
            });
            other.or(ground)
        };
        let footings = chassis.rays(&pose).map(cast).collect();
        if let Some(Body { kind: Kind::Vehicle(chassis), .. }) = self.bodies.get_mut(&handle) {
            chassis.stand_on(&pose, footings);
        }
    }
}
