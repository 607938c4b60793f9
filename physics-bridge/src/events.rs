//! Contacts that begin and end.

use rapier3d::prelude::ColliderHandle;

use crate::BodyHandle;

/// What a body touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Touched {
    /// The ground, as one thing: crossing a tile border or a swap raises no event.
    Ground,
    /// Another body. The pair raises one event, not one for each of the two.
    Body(BodyHandle),
    /// A collider that the host added to rapier itself.
    Collider(ColliderHandle),
}

/// Whether a contact began or ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ContactPhase {
    /// The two came to touch.
    Started,
    /// The two parted, or one was removed.
    Ended,
}

/// A contact that began or ended in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactEvent {
    /// One side of the contact.
    pub body: BodyHandle,
    /// The other side.
    pub other: Touched,
    /// Whether it began or ended.
    pub phase: ContactPhase,
    /// How fast the two were closing along the normal, in m/s; 0 for a contact that ended.
    pub speed: f32,
}

impl ContactEvent {
    /// Whether this is the start of a contact between these two bodies, in either order.
    pub fn started_between(&self, a: BodyHandle, b: BodyHandle) -> bool {
        let pair = (self.body, self.other);
        self.phase == ContactPhase::Started
            && (pair == (a, Touched::Body(b)) || pair == (b, Touched::Body(a)))
    }
}

/// Finds events by comparing each step's contacts with those of the step before.
#[derive(Default)]
pub(crate) struct ContactLog {
    pub events: Vec<ContactEvent>,
    before: Vec<ContactEvent>,
    now: Vec<ContactEvent>,
}

impl ContactLog {
    pub fn touching(&mut self, body: BodyHandle, other: Touched, speed: f32) {
        let speed = speed.max(0.0);
        self.now.push(ContactEvent { body, other, phase: ContactPhase::Started, speed });
    }

    pub fn finish_step(&mut self) {
        self.now.sort_by_key(key);
        self.now.dedup_by_key(|contact| key(contact));
        let lacks = |list: &[ContactEvent], contact: &ContactEvent| {
            list.binary_search_by_key(&key(contact), key).is_err()
        };
        let ended = self.before.iter().filter(|contact| lacks(&self.now, contact));
        self.events.extend(ended.map(|&contact| ContactEvent {
            phase: ContactPhase::Ended,
            speed: 0.0,
            ..contact
        }));
        self.events.extend(self.now.iter().filter(|contact| lacks(&self.before, contact)));
        std::mem::swap(&mut self.before, &mut self.now);
        self.now.clear();
    }
}

fn key(contact: &ContactEvent) -> (BodyHandle, u8, (u32, u32)) {
    match contact.other {
        Touched::Ground => (contact.body, 0, (0, 0)),
        Touched::Body(other) => (contact.body, 1, other.rapier().into_raw_parts()),
        Touched::Collider(other) => (contact.body, 2, other.into_raw_parts()),
    }
}
