//! The site that `cargo xtask web` writes, in Chromium. Any error in the console fails a test.

mod controls;
mod faults;
mod own_files;
mod tab;
mod whole_game;
