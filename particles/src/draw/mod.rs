//! Drawing.
//!
//! One compute pass a layer culls its particles and rasterises the small sprites into per-pixel
//! sums. What is left goes, in the order of storage or sorted, into a list for one hardware draw.
//! In the host's pass the sums are blended first, and then each layer's list.

mod layer;
mod lists;
mod painter;
mod target;
mod view;

pub(crate) use layer::{LayerLook, PoolDrawing};
pub(crate) use painter::{Frame, Painter};
pub use target::{DepthDirection, Target};
pub use view::View;
