//! Turning frame times into fixed steps.

/// A remainder this near a whole step is the rounding of the frame times, in steps.
const ROUNDING: f64 = 1e-4;

pub(crate) struct Clock {
    rate: f64,
    max_catch_up: u32,
    /// Time not yet simulated, in steps.
    remainder: f64,
    pub dropped: u64,
}

impl Clock {
    pub fn new(rate: f32, max_catch_up: u32) -> Self {
        Self { rate: rate.into(), max_catch_up, remainder: 0.0, dropped: 0 }
    }

    /// How many steps are due after a further `seconds`.
    pub fn advance(&mut self, seconds: f32) -> u32 {
        let mut due = self.remainder + f64::from(seconds) * self.rate;
        if (due - due.round()).abs() < ROUNDING && due >= 0.5 {
            due = due.round();
        }
        self.remainder = due.fract();
        let steps = (due as u64).min(self.max_catch_up.into());
        self.dropped = self.dropped.saturating_add(due as u64 - steps);
        steps as u32
    }

    /// How far the frame lies between the last two steps.
    pub fn blend(&self) -> f32 {
        self.remainder as f32
    }
}
