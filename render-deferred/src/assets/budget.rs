//! The bytes that may be uploaded before the next frame.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// After this long without a frame, no frame is there to be held up.
const UNWATCHED: Duration = Duration::from_millis(50);

#[derive(Debug, Default)]
pub(super) struct Budget {
    state: Mutex<State>,
    refilled: Condvar,
}

#[derive(Debug, Default)]
struct State {
    bytes: u64,
    /// Counts the refills.
    round: u64,
    /// False from a wait that no frame ended, until the next frame.
    is_watched: bool,
}

impl Budget {
    pub fn left(&self) -> u64 {
        self.state().bytes
    }

    pub fn spend(&self, bytes: u64) {
        let mut state = self.state();
        state.bytes = state.bytes.saturating_sub(bytes);
    }

    /// A view that draws for the second time in a round starts the next. Returns the round that it draws in now.
    pub fn refill(&self, last_round: Option<u64>, bytes: u64) -> u64 {
        let mut state = self.state();
        if state.round == 0 || last_round == Some(state.round) {
            *state = State { bytes, round: state.round + 1, is_watched: true };
            self.refilled.notify_all();
        }
        state.round
    }

    /// Blocks until some is left, or frames have stopped coming.
    pub fn wait(&self) {
        // There `Condvar` panics, and no other thread could refill the budget.
        if cfg!(target_family = "wasm") {
            return;
        }
        let mut state = self.state();
        while state.bytes == 0 && state.is_watched {
            let waited = self.refilled.wait_timeout(state, UNWATCHED);
            let (woken, timeout) = waited.unwrap_or_else(PoisonError::into_inner);
            state = woken;
            state.is_watched &= !timeout.timed_out();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
