//! How much time passing faults may cost a caller who waits.
//!
//! Only lost time counts: requests that fail, and the waits between them. A slow server that answers is never cut short.

use crate::Error;
use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

/// One part in so many of the allowance is spent on no retry, and so is left for the tile's ancestors.
const RESERVE: u32 = 5;
/// With less than one part in so many left, no request is sent.
const SPENT: u32 = 50;

pub(crate) struct Patience {
    allowance: Duration,
    /// By the present call or query.
    lost: Cell<Duration>,
    /// Since the source last answered.
    outage: Cell<Duration>,
    last_fault: RefCell<Option<Error>>,
}

impl Patience {
    pub fn new(allowance: Duration) -> Self {
        Self { allowance, lost: Cell::default(), outage: Cell::default(), last_fault: None.into() }
    }

    /// For a scene's workers, which nobody waits for.
    pub fn endless() -> Self {
        Self::new(Duration::MAX)
    }

    /// Starts on a query that was made at `asked`. What it has waited behind others during an outage is lost to it too.
    pub fn begin(&self, asked: Instant) {
        self.lost.set(self.outage.get().min(asked.elapsed()));
    }

    /// Runs `request` with its time limit, which is `timeout` or as much as there is patience for.
    pub fn attempt<T>(
        &self,
        timeout: Duration,
        request: impl FnOnce(Duration) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let earlier = self.last_fault.borrow().clone();
        if let Some(fault) = earlier.as_ref().filter(|_| self.is_spent()) {
            return Err(fault.clone());
        }
        let left = self.left();
        let limit = timeout.min(left.saturating_sub(self.allowance / RESERVE).max(left / 2));
        let start = Instant::now();
        match request(limit) {
            Err(fault) if fault.is_passing() => {
                self.lose(start.elapsed());
                // That a request missed a shortened limit says less than the fault that shortened it.
                let was_hurried = limit < timeout && start.elapsed() >= limit;
                let fault = earlier.filter(|_| was_hurried).unwrap_or(fault);
                self.last_fault.replace(Some(fault.clone()));
                Err(fault)
            }
            answer => {
                self.outage.take();
                answer
            }
        }
    }

    /// Sleeps before another try, unless there is no patience for that.
    pub fn wait(&self, delay: Duration) -> bool {
        let affordable =
            self.lost.get().saturating_add(delay) <= self.allowance - self.allowance / RESERVE;
        if affordable {
            std::thread::sleep(delay);
            self.lose(delay);
        }
        affordable
    }

    /// Whether no more is asked of the source.
    pub fn is_spent(&self) -> bool {
        self.left() <= self.allowance / SPENT
    }

    fn left(&self) -> Duration {
        self.allowance.saturating_sub(self.lost.get())
    }

    fn lose(&self, time: Duration) {
        self.lost.update(|lost| lost.saturating_add(time));
        self.outage.update(|outage| outage.saturating_add(time));
    }
}
