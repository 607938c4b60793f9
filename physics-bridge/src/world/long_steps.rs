//! Taking a long step in parts.
//!
//! Rapier finds contacts once a step. At 30 Hz that makes wheels sink and crates bounce otherwise
//! than at 60, however many substeps its solver takes.

use glam::Vec3;

use super::PhysicsWorld;
use crate::body::Kind;

/// Contacts are found at least this many times a second.
const MIN_CONTACT_RATE: f32 = 48.0;

/// In how many parts each step is taken.
pub(super) fn parts(step_rate: f32) -> u32 {
    (MIN_CONTACT_RATE / step_rate).ceil() as u32
}

impl PhysicsWorld {
    /// To the host the parts are one step: its kinematic bodies reach their targets at the end of
    /// it, and poses are interpolated from its start.
    pub(super) fn step_in_parts(&mut self, parts: u32) {
        self.review_bodies();
        let kinematic =
            self.rapier.bodies.iter().filter(|(_, rigid)| {
                rigid.is_kinematic() && rigid.next_position() != rigid.position()
            });
        let moves: Vec<_> = kinematic
            .map(|(body, rigid)| (body, *rigid.position(), *rigid.next_position()))
            .collect();
        let mut histories = Vec::new();
        for part in 1..=parts {
            for &(body, from, to) in &moves {
                let pose =
                    if part < parts { from.lerp(&to, part as f32 / parts as f32) } else { to };
                self.rapier.bodies[body].set_next_kinematic_position(pose);
            }
            self.step();
            if part == 1 {
                histories.extend(self.bodies.values().map(|body| {
                    let stance = match &body.kind {
                        Kind::Character(walker) => Some(walker.before),
                        _ => None,
                    };
                    (body.previous.rotation, stance, Vec3::ZERO, false)
                }));
            }
            // A lift is no travel, and has moved `previous` along.
            for ((handle, body), (.., travel, bounced)) in self.bodies.iter().zip(&mut histories) {
                *travel +=
                    self.rapier.bodies[handle.rapier()].translation() - body.previous.translation;
                *bounced |= body.bounced;
            }
        }
        for ((handle, body), (rotation, stance, travel, bounced)) in
            self.bodies.iter_mut().zip(histories)
        {
            body.previous.translation = self.rapier.bodies[handle.rapier()].translation() - travel;
            (body.previous.rotation, body.bounced) = (rotation, bounced);
            if let (Kind::Character(walker), Some(stance)) = (&mut body.kind, stance) {
                walker.before = stance;
            }
        }
    }
}
