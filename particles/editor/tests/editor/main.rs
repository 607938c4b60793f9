//! The editor, through its interface.

mod browser;
mod files;
mod graph;
mod keys;
mod preview;
mod random;
mod rig;
mod stack;
