//! What the menus, the keys and arriving files ask for.

use std::path::{Path as FilePath, PathBuf};

use eframe::egui::ViewportCommand;

use super::{Editor, Saving};
use crate::document::{Document, edits, text};
use crate::files::{Arrival, AssetKind, Draft, DraftKeeper, link, name_of};
use crate::session::Session;
use crate::shipped;

#[derive(Clone, PartialEq)]
pub enum Command {
    New,
    ShowStart(bool),
    OpenShipped(String),
    PickFiles,
    Recover(String),
    DiscardDraft(String),
    Save,
    SaveAs,
    DownloadAssets,
    CopyLink,
    Export { flipbook: bool },
    Undo,
    Redo,
    Duplicate,
    Delete,
    AddPart,
    ShowKeys,
    Quit,
}

/// What takes the open effect's place.
pub enum Departure {
    To(Box<Session>),
    Quit,
}

impl Editor {
    /// Opens an effect file, with any changes to it that were not saved. One that does not exist starts empty.
    pub fn open_file(&mut self, file: &FilePath) {
        let file = std::path::absolute(file).unwrap_or(file.into());
        match file.exists() {
            #[cfg(not(target_family = "wasm"))]
            true => self.receive_file(file.clone(), crate::files::desktop::read(&file)),
            _ => self.open_document(Document::new(edits::new_effect(), name_of(&file), Some(file))),
        }
    }

    /// Opens one of the effects that come with the library.
    pub fn open_shipped(&mut self, name: &str) {
        match shipped::effect(name) {
            Some((name, bytes)) => self.open_bytes(name, None, Ok(bytes.into())),
            None => self.complain(format!("No shipped effect is named `{name}`.")),
        }
    }

    /// Opens the effect that a link holds.
    pub fn open_link(&mut self, packed: &str) {
        self.open_bytes("linked.json", None, link::unpack(packed));
    }

    /// Opens a draft. Gives whether there is one with this id.
    pub fn recover(&mut self, id: &str) -> bool {
        let Some(draft) = Draft::read(&*self.system, id) else { return false };
        let on_disk =
            draft.file.as_ref().and_then(|file| text::read(&std::fs::read(file).ok()?).ok());
        let mut session = Session::new(Document::new(
            draft.saved.clone(),
            draft.name.clone(),
            draft.file.clone(),
        ));
        session.outside_change = on_disk.filter(|it| text::write(it) != text::write(&draft.saved));
        draft.restore_assets(&*self.system, &mut session.files);
        (session.draft, session.document.effect) = (DraftKeeper::adopt(&draft), draft.effect);
        self.depart(Departure::To(session.into()));
        self.say("Recovered the changes that were not saved. Undo takes them back.".into());
        true
    }

    fn open_bytes(&mut self, name: &str, file: Option<PathBuf>, bytes: Result<Vec<u8>, String>) {
        match bytes.and_then(|bytes| text::read(&bytes)) {
            Ok(effect) => self.open_document(Document::new(effect, name.into(), file)),
            Err(cause) => self.complain(format!("Cannot open {name}: {cause}")),
        }
    }

    fn open_document(&mut self, document: Document) {
        let own = self.session.as_ref().map(|it| &it.draft.id);
        let draft = Draft::all(&*self.system)
            .into_iter()
            .find(|it| it.file.is_some() && it.file == document.file && Some(&it.id) != own);
        if !draft.is_some_and(|draft| self.recover(&draft.id)) {
            self.depart(Departure::To(Session::new(document).into()));
        }
    }

    /// Asks first, if that would leave changes behind.
    pub(super) fn depart(&mut self, departure: Departure) {
        match &self.session {
            Some(session) if session.document.is_changed() => self.question = Some(departure),
            _ => self.leave(departure),
        }
    }

    pub(super) fn leave(&mut self, departure: Departure) {
        self.session.take().iter_mut().for_each(|session| session.draft.discard(&*self.system));
        self.preview.iter_mut().for_each(|preview| preview.clear());
        match departure {
            Departure::To(session) => (self.session, self.shows_start) = (Some(*session), false),
            Departure::Quit => self.post.context.send_viewport_cmd(ViewportCommand::Close),
        }
    }

    pub(super) fn receive(&mut self, arrival: Arrival) {
        match arrival {
            Arrival::File(path, bytes) => self.receive_file(path, bytes),
            Arrival::Destination(path) => match (self.saving.take(), path) {
                (Some(Saving::Effect(then)), Some(path)) => match with_ending(path, "json") {
                    Ok(path) => self.save(path, then),
                    Err(cause) => self.complain(cause),
                },
                (Some(Saving::Picture(bytes)), Some(path)) => {
                    let stored = with_ending(path, "png")
                        .and_then(|path| self.system.store(&path, &bytes).map(|()| path));
                    self.report(stored.map(|path| format!("Exported {}.", name_of(&path))));
                }
                _ => {}
            },
        }
    }

    fn receive_file(&mut self, path: PathBuf, bytes: Result<Vec<u8>, String>) {
        let name = name_of(&path);
        // An effect that came with it, and waits for an answer, is the one that it is for.
        let waiting = if let Some(Departure::To(session)) = &mut self.question {
            Some(&mut **session)
        } else {
            None
        };
        match (AssetKind::of(&path), bytes, waiting.or(self.session.as_mut())) {
            (None, bytes, _) => {
                self.open_bytes(&name, Some(path).filter(|_| self.system.has_paths()), bytes)
            }
            (Some(kind), Ok(bytes), Some(session)) => {
                let done = session.add_asset(&path, kind, bytes);
                self.say(done);
            }
            (Some(_), Ok(_), None) => {
                self.complain(format!("Open an effect first, and then add {name}."))
            }
            (Some(_), Err(cause), _) => self.complain(format!("Cannot open {name}: {cause}")),
        }
    }

    /// Asks where, unless the effect has a file and may go there.
    pub(super) fn begin_save(&mut self, asks: bool, then: Option<Departure>) {
        let Some(Document { file, name, .. }) = self.session.as_ref().map(|it| &it.document) else {
            return;
        };
        match file.clone() {
            Some(file) if !asks => self.save(file, then),
            file => self.ask_destination(&file.unwrap_or(name.into()), Saving::Effect(then)),
        }
    }

    pub(super) fn ask_destination(&mut self, suggested: &FilePath, saving: Saving) {
        if self.saving.is_some() {
            return self.complain("Another file's dialog is still open.".into());
        }
        self.saving = Some(saving);
        self.system.choose_destination(suggested, self.post.clone());
    }

    fn save(&mut self, file: PathBuf, then: Option<Departure>) {
        let Some(session) = &mut self.session else { return };
        if session.outside_change.is_some() && session.document.file.as_ref() == Some(&file) {
            return self.complain(
                "Not saved: the file has changed outside the editor. Choose which to keep first."
                    .into(),
            );
        }
        if let Err(cause) = session.save_to(&*self.system, file) {
            return self.complain(format!("Not saved: {cause}"));
        }
        let lacks_assets = !self.system.has_paths() && !session.used_assets().is_empty();
        let saved = format!(
            "Saved {}.{}",
            session.document.name,
            if lacks_assets {
                " File › Download assets gives the files that it names."
            } else {
                ""
            }
        );
        self.say(saved);
        then.into_iter().for_each(|departure| self.leave(departure));
    }

    pub(super) fn obey(&mut self, command: Command) {
        match command {
            Command::New => {
                self.open_document(Document::new(edits::new_effect(), "effect.json".into(), None))
            }
            Command::ShowStart(shows) => (self.shows_start, self.drafts) = (shows, None),
            Command::OpenShipped(name) => self.open_shipped(&name),
            Command::PickFiles => self.system.pick_files(
                self.session.as_ref().and_then(|it| it.files.folder.as_deref()),
                self.post.clone(),
            ),
            Command::Recover(id) => drop(self.recover(&id)),
            Command::DiscardDraft(id) => {
                Draft::discard(&*self.system, &id);
                self.drafts = None;
            }
            Command::Save => self.begin_save(false, None),
            Command::SaveAs => self.begin_save(true, None),
            Command::Export { flipbook } => self.begin_export(flipbook),
            Command::ShowKeys => self.shows_keys = true,
            Command::Quit => self.depart(Departure::Quit),
            other => self.edit(&other),
        }
    }

    fn edit(&mut self, command: &Command) {
        let Some(session) = &mut self.session else { return };
        let (used, Document { effect, history, .. }) =
            (session.used_assets(), &mut session.document);
        let is_row = session.selected.last_index().is_some() && session.selected.0.len() <= 4;
        match command {
            Command::Undo => history.undo(effect),
            Command::Redo => history.redo(effect),
            Command::Duplicate if is_row => {
                session.selected = edits::duplicate(effect, &session.selected).unwrap_or_default()
            }
            Command::Delete if is_row => drop(session.selected.remove(effect)),
            Command::AddPart => {
                let corner = self.post.context.pointer_latest_pos().unwrap_or_default();
                session
                    .selected
                    .layer_index()
                    .into_iter()
                    .for_each(|layer| session.stack.offer_additions(layer, corner));
            }
            Command::CopyLink => {
                self.post.context.copy_text(format!(
                    "{}#e={}",
                    self.system.address().unwrap_or_default(),
                    link::pack(effect)
                ));
                let lacks_files = used.iter().any(|name| session.files.held.contains_key(name));
                self.say(format!(
                    "Copied a link that holds the effect{}.",
                    if lacks_files { ", but not the files that you added" } else { "" }
                ));
            }
            Command::DownloadAssets => {
                let stored =
                    session.files.closure(&used).iter().try_for_each(|(name, bytes)| {
                        self.system.store(FilePath::new(name), bytes)
                    });
                self.report(
                    stored.map(|()| format!("Put them beside the effect, as {}.", used.join(", "))),
                );
            }
            _ => {}
        }
    }
}

/// A name that was typed without an ending gets one. The dialog has not asked about replacing a file of that name.
fn with_ending(path: PathBuf, ending: &str) -> Result<PathBuf, String> {
    match path.with_extension(ending) {
        _ if path.extension().is_some() => Ok(path),
        full if full.exists() => {
            Err(format!("Not saved: {} exists. To replace it, give its full name.", name_of(&full)))
        }
        full => Ok(full),
    }
}
