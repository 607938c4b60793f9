//! Work that must not hold up a frame.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

pub struct Task<T>(Receiver<effect_stage::Result<T>>);

impl<T: Send + 'static> Task<T> {
    /// A page has no threads, and its browser compiles shaders in another process.
    pub fn start(work: impl FnOnce() -> effect_stage::Result<T> + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let run = move || drop(sender.send(work()));
        if cfg!(target_family = "wasm") {
            run();
        } else {
            std::thread::spawn(run);
        }
        Self(receiver)
    }

    pub fn outcome(&self) -> Option<effect_stage::Result<T>> {
        match self.0.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => {
                Some(Err("the GPU's driver could not compile it".into()))
            }
        }
    }
}
