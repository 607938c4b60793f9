//! The pauses that servers ask for with `Retry-After`.

use crate::Error;
use crate::task::lock;
use std::sync::Mutex;
use std::time::Duration;
use web_time::Instant;

/// No server is left alone for longer than this, whatever it asks.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// Who is not to be asked, and until when.
pub(crate) struct Pauses(Mutex<Vec<(String, Instant)>>);

impl Pauses {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Runs `request` for `what` unless `server` has asked for a pause, and notes any that its reply asks for.
    pub async fn respect<T>(
        &self,
        server: &str,
        what: &str,
        request: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        if let Some(remaining) = self.remaining(server) {
            return Err(Error::Paused { what: what.into(), remaining });
        }
        request.await.inspect_err(|fault| {
            if let Error::Transient { retry_after: Some(pause), .. } = fault {
                lock(&self.0).push((server.into(), Instant::now() + LONGEST_PAUSE.min(*pause)));
            }
        })
    }

    fn remaining(&self, server: &str) -> Option<Duration> {
        let (mut pauses, now) = (lock(&self.0), Instant::now());
        pauses.retain(|(_, until)| *until > now);
        pauses.iter().filter(|pause| pause.0 == server).map(|pause| pause.1 - now).max()
    }
}
