//! Simulation.
//!
//! The emitters of an effect share a [`Pool`]: one buffer for each layer, with a slot of `capacity`
//! particles for each emitter. In a slot the live particles come first. A step's dispatches are the
//! same however many emitters there are:
//!
//! 1. `update` bears, ages and modifies particles in place. Only a death takes an atomic.
//! 2. `fill_pairs` and `fill_rest` move the last particles into the gaps.
//! 3. `bear_children` appends the children of this step's deaths, and `update` takes them through
//!    the rest of the step. If they can die in it, 2 and 3 repeat: see `generations`.

mod compiled;
mod counters;
mod emitter;
mod generations;
mod ground;
mod kernels;
mod memory;
mod pool;
mod schedule;
mod snapshot;

pub(crate) use compiled::Compiled;
pub use counters::Counters;
pub(crate) use emitter::Emitter;
pub use emitter::EmitterMut;
pub(crate) use kernels::Simulator;
pub(crate) use memory::Memory;
pub(crate) use pool::Pool;
pub use snapshot::{Particle, Snapshot};
