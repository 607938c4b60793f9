//! A visual editor for the effects of the `particles` crate. `docs/editor.md` is its guide.
//!
//! The open effect is plain JSON, which the panels change in place, and each frame ends by comparing it
//! with the last. So undo, drafts and the preview need no word from a panel, and an effect that the
//! library would refuse is as safe as any other.

mod app;
mod document;
mod files;
mod graph;
mod insight;
mod inspector;
mod preview;
mod session;
mod shipped;
mod stack;
mod start;
mod theme;
mod timeline;
mod widgets;

pub use app::Editor;
#[cfg(target_family = "wasm")]
pub use files::browser;
#[cfg(not(target_family = "wasm"))]
pub use files::desktop::{Desktop, Dialogs, SystemDialogs};
pub use files::{Post, System};
pub use preview::{Gpu, wgpu_options};
