//! The pauses that servers ask for with `Retry-After`.

use crate::Error;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// No server is left alone for longer than this, whatever it asks.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// Who is not to be asked, and until when.
pub(crate) struct Pauses(Mutex<Vec<(String, Instant)>>);

impl Pauses {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Runs `request` for `what` unless `server` has asked for a pause, and notes any that its reply asks for.
    pub fn respect<T>(
        &self,
        server: &str,
        what: &str,
        request: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (lock, now) =
            (|| self.0.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let mut pauses = lock();
        pauses.retain(|(_, until)| *until > now);
        if let Some(until) =
            pauses.iter().filter(|pause| pause.0 == server).map(|pause| pause.1).max()
        {
            return Err(Error::Paused { what: what.into(), remaining: until - now });
        }
        drop(pauses);
        request().inspect_err(|fault| {
            if let Error::Transient { retry_after: Some(pause), .. } = fault {
                lock().push((server.into(), Instant::now() + LONGEST_PAUSE.min(*pause)));
            }
        })
    }
}
