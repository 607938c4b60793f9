//! Files, dialogs and drafts on a desktop.

use std::io::Write;
use std::path::{Path, PathBuf};

use effect_stage::Files;
use eframe::egui::DroppedFileHandle;

use super::{Post, System, name_of};

/// Of any file that is opened or dropped.
const MAX_BYTES: u64 = 1 << 30;

/// Asks the user for paths, without blocking the window.
pub trait Dialogs {
    /// Calls `answer` with the files to open.
    fn pick(&self, folder: Option<&Path>, answer: Box<dyn FnOnce(Vec<PathBuf>) + Send>);
    /// Calls `answer` with where to save.
    fn save(&self, suggested: &Path, answer: Box<dyn FnOnce(Option<PathBuf>) + Send>);
}

/// The operating system's own.
pub struct SystemDialogs;

impl Dialogs for SystemDialogs {
    fn pick(&self, folder: Option<&Path>, answer: Box<dyn FnOnce(Vec<PathBuf>) + Send>) {
        let dialog = rfd::AsyncFileDialog::new().add_filter(
            "Effects and their assets",
            &["json", "png", "jpg", "jpeg", "glb", "gltf", "bin", "fga"],
        );
        let picked = folder
            .into_iter()
            .fold(dialog.add_filter("All files", &["*"]), |it, folder| it.set_directory(folder))
            .pick_files();
        std::thread::spawn(|| {
            answer(pollster::block_on(picked).iter().flatten().map(|it| it.path().into()).collect())
        });
    }

    fn save(&self, suggested: &Path, answer: Box<dyn FnOnce(Option<PathBuf>) + Send>) {
        let dialog = rfd::AsyncFileDialog::new().set_file_name(name_of(suggested));
        let chosen = suggested
            .parent()
            .filter(|it| it.is_dir())
            .into_iter()
            .fold(dialog, |it, folder| it.set_directory(folder))
            .save_file();
        std::thread::spawn(|| answer(pollster::block_on(chosen).map(|it| it.path().into())));
    }
}

/// A computer with files.
pub struct Desktop {
    drafts: PathBuf,
    dialogs: Box<dyn Dialogs>,
}

impl Desktop {
    /// It keeps what is not saved in the folder `drafts`.
    pub fn new(drafts: PathBuf, dialogs: Box<dyn Dialogs>) -> Self {
        Self { drafts, dialogs }
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    path.with_file_name("").read(&name_of(path), MAX_BYTES).map_err(|error| error.to_string())
}

/// By way of a file beside it, which takes its place once it is whole.
fn write_atomically(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // A link stays a link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let (folder, permissions) =
        (path.with_file_name(""), path.metadata().ok().map(|it| it.permissions()));
    if permissions.as_ref().is_some_and(|it| it.readonly()) {
        return Err(std::io::Error::other("the file is read-only"));
    }
    std::fs::create_dir_all(&folder)?;
    // Made as any new file is, and not for its owner alone.
    let mut file =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    permissions.map_or(Ok(()), |it| file.as_file().set_permissions(it))?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}

impl System for Desktop {
    fn has_paths(&self) -> bool {
        true
    }

    fn pick_files(&self, folder: Option<&Path>, post: Post) {
        self.dialogs.pick(
            folder,
            Box::new(move |paths| {
                paths.into_iter().for_each(|path| post.file(path.clone(), read(&path)))
            }),
        );
    }

    fn read_dropped(&self, file: DroppedFileHandle, post: Post) {
        post.file(file.path().into(), read(file.path()));
    }

    fn choose_destination(&self, suggested: &Path, post: Post) {
        self.dialogs.save(suggested, Box::new(move |path| post.destination(path)));
    }

    fn store(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        write_atomically(path, bytes).map_err(|error| format!("{}: {error}", path.display()))
    }

    fn kept_keys(&self) -> Vec<String> {
        let names = self
            .drafts
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| name_of(&entry.path()));
        names.filter(|name| !name.starts_with('.')).collect()
    }

    fn kept(&self, key: &str) -> Option<String> {
        std::fs::read_to_string(self.drafts.join(key)).ok()
    }

    fn keep(&self, key: &str, text: Option<&str>) -> Result<(), String> {
        match text {
            Some(text) => self.store(&self.drafts.join(key), text.as_bytes()),
            None => std::fs::remove_file(self.drafts.join(key)).map_err(|error| error.to_string()),
        }
    }
}
