//! Finishing one part of a frame while the frame thread records and finishes the rest.
//!
//! wgpu validates and encodes all commands in `finish`, which takes about as long as the rest of a frame.
//! The parts are still submitted together and in their own frame, so no picture comes later for it.

use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::{Context, Result};
use wgpu::{CommandBuffer, CommandEncoder};

type Job = (CommandEncoder, Sender<CommandBuffer>);

/// A thread, which ends when this is dropped. A page has none, and finishes each part at once.
pub struct Finisher(Option<Sender<Job>>);

/// A part of a frame that is being finished.
pub struct Finishing(Receiver<CommandBuffer>);

impl Finisher {
    pub fn new() -> Result<Self> {
        if cfg!(target_family = "wasm") {
            return Ok(Self(None));
        }
        let (jobs, waiting) = channel();
        let thread = std::thread::Builder::new().name("finisher".into());
        thread.spawn(|| waiting.into_iter().for_each(run)).context("cannot start a thread")?;
        Ok(Self(Some(jobs)))
    }

    pub fn begin(&self, encoder: CommandEncoder) -> Finishing {
        let (sender, finished) = channel();
        match &self.0 {
            // If the thread has panicked, `wait` says so.
            Some(jobs) => drop(jobs.send((encoder, sender))),
            None => run((encoder, sender)),
        }
        Finishing(finished)
    }
}

impl Finishing {
    pub fn wait(self) -> Result<CommandBuffer> {
        self.0.recv().context("the thread that finishes commands has ended")
    }
}

fn run((encoder, sender): Job) {
    // A frame that has failed since wants it no more.
    drop(sender.send(encoder.finish()));
}
