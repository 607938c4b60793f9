//! Drawing.
//!
//! A compute kernel culls each layer and rasterises its small sprites into per-pixel sums. What is
//! left goes, in the order of storage or sorted, into a list for one hardware draw. A large layer's
//! small sprites reach the sums by way of `bins`, and a list of large sprites that lie many deep is
//! blended over the sums by `stack`, in place of its draw.
//!
//! Sums know no order, so only a *run* of layers may share them: one layer, or consecutive additive
//! ones. A run's sums are blended first, and then its lists. With one run, the host's pass does both.
//! But that pass comes after all the compute work, so with several runs, each is flattened into one
//! picture in its turn, and leaves the sums empty for the next. The lists between them are drawn
//! offscreen and flattened too. The simple design, sums for each layer, would take 33 MB a layer at
//! 1920×1080. Flattening knows nothing of samples, so a multisampled target does take that, for a few runs.

mod batch;
mod bins;
mod compiler;
mod effect;
mod fog;
mod frame;
mod gather;
mod lease;
mod light;
mod lists;
mod look;
mod mesh;
mod offscreen;
mod painter;
mod painters;
mod picture;
mod prepare;
mod prepared;
mod runs;
mod shadow;
mod stack;
mod sums;
mod target;
mod view;

pub(crate) use bins::FEWEST_BINNED;
pub(crate) use compiler::DrawCompiler;
pub(crate) use effect::EffectDrawing;
pub use fog::FogFalloff;
pub use light::Light;

pub(crate) use painter::Painter;
pub(crate) use painters::{MOST_TARGETS, Painters};
pub(crate) use prepare::{Phase, Seat, Sight, Subject};
pub(crate) use prepared::Prepared;
pub use prepared::PreparedView;
pub use shadow::Shadow;
pub use target::{DepthDirection, Target};
pub use view::View;
