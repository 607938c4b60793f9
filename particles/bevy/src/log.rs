//! Reporting what goes wrong in the render world.

use bevy::log::error;

/// It logs each problem once in a row, since that would come again in every frame.
#[derive(Default)]
pub(crate) struct Log {
    last: String,
}

impl Log {
    pub fn report(&mut self, outcome: Result<(), impl ToString>) {
        if let Some(problem) = outcome.err().map(|it| it.to_string()).filter(|it| *it != self.last)
        {
            error!("Particles: {problem}");
            self.last = problem;
        }
    }
}
