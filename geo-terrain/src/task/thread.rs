//! Driving a future on a thread that may sleep.

use super::{BoxFuture, timer};
use crate::Error;
use crossbeam_channel::{Receiver, Sender};
use std::pin::pin;
use std::sync::Arc;
use std::task::{Poll, Wake, Waker};
use web_time::Instant;

/// Whether the crate may start threads of its own.
pub(crate) const HAS_THREADS: bool = cfg!(all(feature = "threads", not(target_family = "wasm")));
/// A browser's thread cannot sleep, and nothing could answer it meanwhile.
pub(super) const CAN_BLOCK: bool = cfg!(not(target_family = "wasm"));

struct Signal(Sender<()>);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        // A full channel means that the thread is woken already.
        let _ = self.0.try_send(());
    }
}

fn signal() -> (Waker, Receiver<()>) {
    let (sender, receiver) = crossbeam_channel::bounded(1);
    (Arc::new(Signal(sender)).into(), receiver)
}

pub(super) fn cannot_block() -> Error {
    let cause =
        "it would wait, which WebAssembly cannot; use the `start_` call of that name, and `poll`";
    Error::invalid("blocking call", cause)
}

fn run<F: Future>(future: F, waker: &Waker, woken: &Receiver<()>) -> Result<F::Output, Error> {
    let mut future = pin!(future);
    loop {
        match timer::poll(future.as_mut(), waker) {
            (Poll::Ready(value), _) => return Ok(value),
            _ if !CAN_BLOCK => return Err(cannot_block()),
            (_, Some(at)) => drop(woken.recv_timeout(at.saturating_duration_since(Instant::now()))),
            (_, None) => drop(woken.recv()),
        }
    }
}

/// Runs a future to its end on this thread. It fails only where that would have to sleep and cannot.
pub(crate) fn block_on<F: Future>(future: F) -> Result<F::Output, Error> {
    let (waker, woken) = signal();
    run(future, &waker, &woken)
}

/// Runs a future to its end on a new thread, which nobody waits for.
pub(super) fn spawn(name: &str, future: BoxFuture<'static, ()>) -> Result<Waker, Error> {
    let (waker, woken) = signal();
    let own = waker.clone();
    let thread = std::thread::Builder::new().name(name.into());
    thread.spawn(move || run(future, &own, &woken)).map_err(Error::no_thread)?;
    Ok(waker)
}
