//! Back-off after passing faults.

use super::Patience;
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
    /// How much time faults and a server's pauses may cost a deferred query, or `open`, before it reports the cause.
    /// It is never less than 1.3 times a source's `timeout`. A scene reports the cause then too, and tries on. Default: 13 s.
    pub patience: Duration,
}

impl Default for Retry {
    fn default() -> Self {
        Self {
            attempts: 12,
            first_delay: Duration::from_millis(100),
            max_delay: Duration::from_secs(4),
            revisit_after: Duration::from_secs(30),
            patience: Duration::from_secs(13),
        }
    }
}

impl Retry {
    /// For a source that seems to be down, so that saying so does not take minutes.
    pub(crate) fn curtailed(self) -> Self {
        Self { attempts: self.attempts.min(TRIES_WHEN_DOWN), ..self }
    }

    /// With the patience for one request to time out, and then for a few that answer at once.
    pub(crate) fn outlasting(self, timeout: Duration) -> Self {
        Self { patience: self.patience.max(timeout.saturating_add(timeout / 10 * 3)), ..self }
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

    /// Repeats `attempt`, sleeping in between. It ends early if there is no patience for the next wait.
    pub(crate) async fn run<T, F: Future<Output = Result<T, Error>>>(
        &self,
        patience: &Patience,
        mut attempt: impl FnMut() -> F,
    ) -> Result<T, Error> {
        let mut tries = 0;
        loop {
            let fault = match attempt().await {
                Err(fault) => fault,
                done => return done,
            };
            let delay = match fault {
                Error::Paused { remaining, .. } => Some(remaining),
                _ => {
                    tries += 1;
                    self.delay(&fault, tries, 0)
                }
            };
            match delay {
                Some(delay) if patience.wait(delay).await => {}
                _ => return Err(fault),
            }
        }
    }
}
