//! Drawing.
//!
//! One compute pass a layer culls its particles and rasterises the small sprites into per-pixel
//! sums. What is left goes, in the order of storage or sorted, into a list for one hardware draw.
//! In the host's pass the sums are blended first, and then each layer's list.

mod lists;
mod look;
mod painter;
mod pool;
mod target;
mod view;

pub(crate) use look::LayerLook;
pub(crate) use painter::{Frame, Painter};
pub(crate) use pool::PoolDrawing;
pub use target::{DepthDirection, Target};
pub use view::View;
