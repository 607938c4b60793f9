//! Back-off after passing faults.

use crate::{Error, noise};
use std::time::Duration;

/// Tries for a tile when its source seems to be down.
const TRIES_WHEN_DOWN: u32 = 2;

/// How often and how soon a request is repeated after a passing fault.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Retry {
    /// Tries before a tile counts as failed and its ancestor stands in. Default: 12.
    /// Once one has failed so, the others get two tries each until the source has delivered a tile.
    pub attempts: u32,
    /// The wait after the first fault. It doubles with each further one. Default: 0.1 s.
    pub first_delay: Duration,
    /// The longest wait, unless the server asks for more. Default: 4 s.
    pub max_delay: Duration,
    /// The wait before a failed tile is tried again, so that the ground comes back when the network does. Default: 30 s.
    pub revisit_after: Duration,
}

impl Default for Retry {
    fn default() -> Self {
        Self {
            attempts: 12,
            first_delay: Duration::from_millis(100),
            max_delay: Duration::from_secs(4),
            revisit_after: Duration::from_secs(30),
        }
    }
}

impl Retry {
    /// For a source that seems to be down, so that saying so does not take minutes.
    pub(crate) fn curtailed(self) -> Self {
        Self { attempts: self.attempts.min(TRIES_WHEN_DOWN), ..self }
    }

    /// How long to wait after `fault` ended try number `attempt` (from 1), or `None` to give up.
    /// `salt` spreads out requests that failed together. A longer pause that the server asked for holds back the next try itself.
    pub(crate) fn delay(&self, fault: &Error, attempt: u32, salt: u64) -> Option<Duration> {
        let Error::Transient { .. } = fault else { return None };
        let doubled = self
            .first_delay
            .saturating_mul(1 << attempt.saturating_sub(1).min(20))
            .min(self.max_delay);
        let spread = doubled - (doubled / 4).mul_f32(noise::random(attempt.into(), 0, salt));
        (attempt < self.attempts).then_some(spread)
    }

    /// Repeats `attempt`, sleeping in between. A server's pause of more than `patience` ends it.
    pub(crate) fn run<T>(
        &self,
        patience: Duration,
        mut attempt: impl FnMut() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut tries = 0;
        loop {
            match attempt() {
                Err(Error::Paused { remaining, .. }) if remaining <= patience => {
                    std::thread::sleep(remaining)
                }
                Err(fault) => {
                    tries += 1;
                    std::thread::sleep(self.delay(&fault, tries, 0).ok_or(fault)?)
                }
                done => return done,
            }
        }
    }
}
