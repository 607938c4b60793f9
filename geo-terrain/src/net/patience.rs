//! How much time passing faults may cost a caller who waits.
//!
//! Only lost time counts: requests that fail, and the waits between them. A slow server that answers is never cut short.

use crate::Error;
use crate::task::{lock, sleep};
use std::sync::Mutex;
use std::time::Duration;
use web_time::Instant;

/// One part in so many of the allowance is spent on no retry, and so is left for the tile's ancestors.
const RESERVE: u32 = 5;
/// With less than one part in so many left, no request is sent.
const SPENT: u32 = 50;

pub(crate) struct Patience {
    allowance: Duration,
    losses: Mutex<Losses>,
}

#[derive(Default)]
struct Losses {
    /// By the present call or query.
    lost: Duration,
    /// Since the source last answered.
    outage: Duration,
    last_fault: Option<Error>,
}

impl Patience {
    pub fn new(allowance: Duration) -> Self {
        Self { allowance, losses: Mutex::default() }
    }

    /// For a scene's workers, which nobody waits for.
    pub fn endless() -> Self {
        Self::new(Duration::MAX)
    }

    /// Starts on a query that was made at `asked`. What it has waited behind others during an outage is lost to it too.
    pub fn begin(&self, asked: Instant) {
        let mut losses = lock(&self.losses);
        losses.lost = losses.outage.min(asked.elapsed());
    }

    /// Runs `request` with its time limit, which is `timeout` or as much as there is patience for.
    pub async fn attempt<T, F: Future<Output = Result<T, Error>>>(
        &self,
        timeout: Duration,
        request: impl FnOnce(Duration) -> F,
    ) -> Result<T, Error> {
        let earlier = lock(&self.losses).last_fault.clone();
        if let Some(fault) = earlier.as_ref().filter(|_| self.is_spent()) {
            return Err(fault.clone());
        }
        let left = self.left();
        let limit = timeout.min(left.saturating_sub(self.allowance / RESERVE).max(left / 2));
        let start = Instant::now();
        match request(limit).await {
            Err(fault) if fault.is_passing() => {
                self.lose(start.elapsed());
                // That a request missed a shortened limit says less than the fault that shortened it.
                let was_hurried = limit < timeout && start.elapsed() >= limit;
                let fault = earlier.filter(|_| was_hurried).unwrap_or(fault);
                lock(&self.losses).last_fault = Some(fault.clone());
                Err(fault)
            }
            answer => {
                lock(&self.losses).outage = Duration::ZERO;
                answer
            }
        }
    }

    /// Sleeps before another try, unless there is no patience for that.
    pub async fn wait(&self, delay: Duration) -> bool {
        let affordable =
            self.lost().saturating_add(delay) <= self.allowance - self.allowance / RESERVE;
        if affordable {
            sleep(delay).await;
            self.lose(delay);
        }
        affordable
    }

    /// Whether no more is asked of the source.
    pub fn is_spent(&self) -> bool {
        self.left() <= self.allowance / SPENT
    }

    fn left(&self) -> Duration {
        self.allowance.saturating_sub(self.lost())
    }

    fn lost(&self) -> Duration {
        lock(&self.losses).lost
    }

    fn lose(&self, time: Duration) {
        let mut losses = lock(&self.losses);
        losses.lost = losses.lost.saturating_add(time);
        losses.outage = losses.outage.saturating_add(time);
    }
}
