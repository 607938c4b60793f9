//! The pauses that servers ask for with `Retry-After`.

use crate::Error;
use crate::task::lock;
use std::sync::Mutex;
use std::time::Duration;
use web_time::Instant;

/// No server is left alone for longer than this, whatever it asks.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

struct Pause {
    server: String,
    until: Instant,
    asked: Duration,
    cause: String,
}

/// Who is not to be asked, and until when.
pub(crate) struct Pauses(Mutex<Vec<Pause>>);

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
        self.check(server, what)?;
        request.await.inspect_err(|fault| {
            if let &Error::Transient { retry_after: Some(asked), ref cause, .. } = fault {
                let until = Instant::now() + LONGEST_PAUSE.min(asked);
                lock(&self.0).push(Pause {
                    server: server.into(),
                    until,
                    asked,
                    cause: cause.clone(),
                });
            }
        })
    }

    fn check(&self, server: &str, what: &str) -> Result<(), Error> {
        let (mut pauses, now) = (lock(&self.0), Instant::now());
        pauses.retain(|pause| pause.until > now);
        let longest =
            pauses.iter().filter(|pause| pause.server == server).max_by_key(|pause| pause.until);
        longest.map_or(Ok(()), |&Pause { until, asked, ref cause, .. }| {
            Err(Error::Paused {
                what: what.into(),
                remaining: until - now,
                asked,
                cause: cause.clone(),
            })
        })
    }
}
