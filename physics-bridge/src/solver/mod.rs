//! The places where this crate plugs into rapier's pipeline.

mod dispatcher;
mod edges;
mod hooks;

pub(crate) use dispatcher::ContactPlan;
pub(crate) use hooks::Hooks;
