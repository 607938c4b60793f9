//! Notices a source that gives nothing but passing faults, long before its tiles have had all their tries.

use crate::Error;
use std::time::Duration;
use web_time::Instant;

#[derive(Default)]
pub(super) struct Stall {
    /// When the source was first asked after its latest answer.
    since: Option<Instant>,
    fault: Option<Error>,
}

impl Stall {
    pub fn note_request(&mut self, now: Instant) {
        self.since.get_or_insert(now);
    }

    pub fn note_result<T>(&mut self, result: &Result<T, Error>, now: Instant) {
        match result {
            Err(fault) if fault.is_passing() => {
                self.note_request(now);
                self.fault = Some(fault.clone());
            }
            _ => *self = Self::default(),
        }
    }

    /// The latest fault, if there has been no answer for longer than `patience`.
    pub fn cause(&self, now: Instant, patience: Duration) -> Option<&Error> {
        self.fault.as_ref().filter(|_| self.since.is_some_and(|since| now - since > patience))
    }
}
