//! Stopping a body at an impact, so that the solver finds the contact in the next step.
//!
//! It keeps its velocity, and only its move is cut short. What is jointed to it stops too, or the
//! joints would be stretched by the rest of the step's travel.

use glam::Vec3;

use super::mover::Response;
use super::path::Path;
use super::{Impact, Impacts};

impl Impacts<'_> {
    /// One of the two keeps to the other for the rest of the step: the faster, if it is as free.
    /// Returns the movers whose paths changed.
    pub(super) fn stop(&mut self, impact: Impact) -> Vec<usize> {
        let time = impact.approach.time;
        let [a, b] = impact.movers.map(|index| &self.movers[index]);
        let freedom = a.response.min(Response::Stops).cmp(&b.response.min(Response::Stops));
        let [speed_a, speed_b] = [a, b].map(|m| m.path.velocity(time).length() + m.swing);
        let (stopped, other) =
            if freedom.then(speed_a.total_cmp(&speed_b)).is_ge() { (a, b) } else { (b, a) };
        let Some(body) = stopped.body.filter(|_| stopped.response > Response::SolverOnly) else {
            return Vec::new();
        };
        // Of two that are as free, the other stops in its turn if its spin brings them together.
        let spin = if freedom.is_ne() && other.swing > 0.0 { other.path.spin } else { Vec3::ZERO };
        let carrier = Path { spin, ..other.path };
        let change =
            carrier.velocity_at(stopped.path.position(time), time) - stopped.path.velocity(time);
        let bodies =
            if stopped.response >= Response::Stops { vec![body] } else { (self.assembly)(body) };
        let mut members: Vec<_> = bodies.into_iter().map(|body| self.mover_of_body(body)).collect();
        members.retain(|&member| self.movers[member].response > Response::SolverOnly);
        let is_link = |&member: &usize| self.movers[member].response == Response::Shifts;
        let has_links = members.iter().any(is_link);
        for &member in &members {
            let mover = &mut self.movers[member];
            if has_links {
                mover.divert(time, mover.path.velocity(time) + change, mover.path.acceleration);
            } else {
                mover.ride(&carrier, time, self.dt);
            }
        }
        members
    }
}
