//! A fox, a ball and heavy rain on the edge of the Grand Canyon: five libraries that know nothing
//! of each other, and the little code that joins them.
//!
//! [`seams`] is that code. [`world`] is the game without a GPU, [`stage`] draws it, and [`run`]
//! gives it flags, a window and a report. This is a program: none of its Rust interface is stable.

mod flags;
pub mod seams;
mod shell;
mod side_by_side;
pub mod stage;
pub mod world;

pub use flags::Flags;
pub use shell::{FrameTimes, Headless, JOBS, percentile, run};
