#![doc = include_str!("../README.md")]

mod assets;
mod codegen;
mod draw;
mod effect;
mod error;
mod gpu;
mod heightmap;
mod json;
mod logic;
mod particles;
mod simulate;

pub use assets::{Assets, Mesh, SdfGrid, Vertex};
pub use draw::{DepthDirection, Target, View};
pub use effect::{
    Blend, Burst, ColorKey, Effect, Facing, Flipbook, Geometry, Initial, Layer, Modifier, OnDeath,
    Profile, Property, Range, Render, Sdf, Shape, SizeKey, Space, Spawn,
};
pub use error::Error;
pub use heightmap::{Heightmap, Patch};
pub use logic::{
    Action, Attribute, Constant, EditorData, Expr, Graph, Input, Node, Op, shorthand as expr,
};
pub use particles::{EffectId, EmitterId, Particles};
pub use simulate::{Counters, EmitterMut, Particle, Snapshot};
pub use {glam, wgpu};
