//! Simulation.
//!
//! The emitters of an effect share a [`Pool`]: one buffer for each layer, with a slot of `capacity`
//! particles for each emitter. In a slot the live particles come first. A step's dispatches are the
//! same however many emitters there are:
//!
//! 1. `update` bears, ages and modifies particles in place. Only a death takes an atomic.
//! 2. `fill_pairs` and `fill_rest` move the last particles into the gaps. A small layer's
//!    `update` does that itself.
//! 3. `bear_children` appends the children that this step asked for, and `update` takes them through
//!    the rest of the step. If they can die or have children in it, 2 and 3 repeat: see `generations`.

mod bodies;
mod compiled;
mod controls;
mod counters;
mod dealing;
mod depth;
mod dispatch;
mod emitter;
mod frame;
mod generations;
mod ground;
mod kernels;
mod memory;
mod migration;
mod plan;
mod pool;
mod recording;
mod scene;
mod schedule;
mod sleep;
mod snapshot;
mod tables;
mod timetable;

pub(crate) use compiled::{Compiled, StepCompiler};
pub use controls::EmitterMut;
pub use counters::Counters;
pub(crate) use depth::DepthSource;
pub(crate) use emitter::Emitter;
pub(crate) use kernels::Simulator;
pub(crate) use memory::Memory;
pub(crate) use migration::{Ancestry, Migration};
pub(crate) use plan::Plan;
pub(crate) use pool::Pool;
pub(crate) use recording::{Recording, timed_pass};
pub use snapshot::{Particle, Snapshot};
