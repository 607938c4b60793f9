//! What comes from outside the editor, and what goes there.

mod assets;
#[cfg(target_family = "wasm")]
pub mod browser;
#[cfg(not(target_family = "wasm"))]
pub mod desktop;
mod drafts;
pub mod link;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use eframe::egui;

pub use self::assets::{AssetFiles, AssetKind};
pub use self::drafts::{Draft, DraftKeeper};
pub use self::watch::Watch;

/// What a desktop and a browser each do in their own way.
pub trait System {
    /// Whether what [`Self::store`] writes can be found again at its path.
    fn has_paths(&self) -> bool;
    /// Lets the user choose files, and posts each.
    fn pick_files(&self, folder: Option<&Path>, post: Post);
    /// Posts a file that was dropped on the window.
    fn read_dropped(&self, file: egui::DroppedFileHandle, post: Post);
    /// Lets the user say where a file goes, and posts the answer.
    fn choose_destination(&self, suggested: &Path, post: Post);
    /// Writes all of a file, or leaves it as it was.
    fn store(&self, path: &Path, bytes: &[u8]) -> Result<(), String>;
    /// The keys of the texts that are kept from one run to the next.
    fn kept_keys(&self) -> Vec<String>;
    /// One of those texts.
    fn kept(&self, key: &str) -> Option<String>;
    /// Keeps a text, or with `None` forgets it.
    fn keep(&self, key: &str, text: Option<&str>) -> Result<(), String>;
    /// Hears the window's title, and the draft that holds the changes which are not saved.
    fn note_state(&self, _title: &str, _draft: Option<&str>) {}
    /// The address of the page, if there is one.
    fn address(&self) -> Option<String> {
        None
    }
}

pub enum Arrival {
    /// With its whole path on a desktop, and its name in a browser.
    File(PathBuf, Result<Vec<u8>, String>),
    /// `None` if the user chose none.
    Destination(Option<PathBuf>),
}

/// Takes answers to the editor, from any thread.
#[derive(Clone)]
pub struct Post {
    pub(crate) sender: Sender<Arrival>,
    pub(crate) context: egui::Context,
}

impl Post {
    /// A file that the user has chosen, or why it could not be read.
    pub fn file(&self, path: PathBuf, bytes: Result<Vec<u8>, String>) {
        self.send(Arrival::File(path, bytes));
    }

    /// Where the user wants a file, if anywhere.
    pub fn destination(&self, path: Option<PathBuf>) {
        self.send(Arrival::Destination(path));
    }

    fn send(&self, arrival: Arrival) {
        // The editor may have closed.
        drop(self.sender.send(arrival));
        self.context.request_repaint();
    }
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
