//! One frame of the editor.

mod commands;
mod dialogs;
mod menu;
mod workspace;

use std::path::Path as FilePath;
use std::sync::mpsc::{Receiver, channel};

use eframe::egui::{self, CentralPanel, Panel, Ui, ViewportCommand};

pub use self::commands::Command;
use self::commands::Departure;
use self::workspace::Workspace;
use crate::document::{Path, Problem, text};
use crate::files::{Arrival, Draft, Post, System};
use crate::preview::export::Export;
use crate::preview::{Gpu, Preview};
use crate::session::Session;
use crate::start::Start;
use crate::theme;

const NAME: &str = "Foxrain effect editor";
/// Seconds for which a notice shows.
const NOTICE_TIME: f64 = 8.0;
/// Seconds between frames while nothing moves, so that files are watched.
const IDLE_FRAME: f32 = 0.4;

/// The whole interface.
pub struct Editor {
    system: Box<dyn System>,
    post: Post,
    arrivals: Receiver<Arrival>,
    /// Or why there is none.
    preview: Result<Preview, String>,
    session: Option<Session>,
    workspace: Workspace,
    start: Start,
    shows_start: bool,
    shows_keys: bool,
    /// Those for the start page, once it has looked.
    drafts: Option<Vec<Draft>>,
    /// What waits for an answer about changes that are not saved.
    question: Option<Departure>,
    /// What waits for a destination.
    saving: Option<Saving>,
    export: Option<Export>,
    complaint: Option<String>,
    /// With the time at which it came.
    notice: Option<(String, f64)>,
    /// The window's title and the draft, as the system knows them.
    told: (String, Option<String>),
    has_warned_of_drafts: bool,
}

enum Saving {
    /// And what follows.
    Effect(Option<Departure>),
    Picture(Vec<u8>),
}

impl Editor {
    /// It shows the start page until something is opened.
    pub fn new(context: &egui::Context, system: Box<dyn System>, gpu: Option<Gpu>) -> Self {
        theme::apply(context);
        let (sender, arrivals) = channel();
        Self {
            system,
            post: Post { sender, context: context.clone() },
            arrivals,
            preview: gpu.map_or(Err("there is no GPU".into()), |gpu| {
                Preview::new(gpu).map_err(|error| error.to_string())
            }),
            session: None,
            workspace: Workspace::default(),
            start: Start::default(),
            shows_start: true,
            shows_keys: false,
            drafts: None,
            question: None,
            saving: None,
            export: None,
            complaint: None,
            notice: None,
            told: Default::default(),
            has_warned_of_drafts: false,
        }
    }

    /// The open effect, as a save would write it.
    pub fn text(&self) -> Option<String> {
        self.session.as_ref().map(|it| text::write(&it.document.effect))
    }

    /// Shows the field at a place, such as `layers[0].initial.size`.
    pub fn reveal(&mut self, place: &str) {
        self.session.iter_mut().for_each(|session| session.reveal(Path::parse(place)));
    }

    /// Whether the preview has yet to catch up with the edits, a seek or an export.
    pub fn is_busy(&self) -> bool {
        self.saving.is_some() || self.preview.as_ref().is_ok_and(Preview::is_busy)
    }

    /// How many changes have needed shaders or buffers.
    pub fn rebuilds(&self) -> u32 {
        self.preview.as_ref().map_or(0, |it| it.player.rebuilds)
    }

    /// Lays out and runs one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        self.take_arrivals(ui);
        let is_typing = ui.text_edit_focused();
        let mut command = menu::pressed(ui, false).filter(|_| !self.has_dialog());
        if command.is_some() {
            // So that what has been typed is taken in before the command is obeyed.
            ui.memory_mut(|memory| {
                memory.focused().into_iter().for_each(|id| memory.surrender_focus(id))
            });
        }
        command = Panel::top("menu").show(ui, |ui| self.menu_bar(ui)).inner.or(command);
        self.offer_outside_change(ui);
        match &mut self.session {
            Some(session) if !self.shows_start => {
                self.workspace.show(ui, session, &mut self.preview)
            }
            session => {
                let others = || {
                    Draft::all(&*self.system)
                        .into_iter()
                        .filter(|it| session.as_ref().is_none_or(|own| own.draft.id != it.id))
                        .collect()
                };
                let drafts = self.drafts.get_or_insert_with(others);
                command = CentralPanel::default_margins()
                    .show(ui, |ui| self.start.show(ui, drafts, session.is_some()))
                    .inner
                    .or(command);
            }
        }
        if !is_typing
            && !self.has_dialog()
            && !self.shows_start
            && !ui.input(|it| it.pointer.any_down())
        {
            command = command.or_else(|| menu::pressed(ui, true));
        }
        self.dialogs(ui);
        command.into_iter().for_each(|command| self.obey(command));
        if ui.input(|it| it.viewport().close_requested())
            && self.session.as_ref().is_some_and(|it| it.document.is_changed())
        {
            ui.send_viewport_cmd(ViewportCommand::CancelClose);
            self.question = Some(Departure::Quit);
        }
        self.keep_work(ui);
        self.play(ui);
        self.tell_system(ui);
    }

    fn say(&mut self, words: String) {
        self.notice = Some((words, self.post.context.time()));
    }

    fn complain(&mut self, words: String) {
        self.complaint = Some(words);
    }

    fn report(&mut self, outcome: Result<String, String>) {
        match outcome {
            Ok(words) => self.say(words),
            Err(cause) => self.complain(cause),
        }
    }

    fn take_arrivals(&mut self, ui: &Ui) {
        for file in ui.input(|it| it.raw.dropped_files.clone()) {
            self.system.read_dropped(file, self.post.clone());
        }
        // An effect comes before the assets that were chosen with it.
        let mut arrivals: Vec<_> = self.arrivals.try_iter().collect();
        arrivals.sort_by_key(|it| matches!(it, Arrival::File(path, _) if crate::files::AssetKind::of(path).is_some()));
        arrivals.into_iter().for_each(|arrival| self.receive(arrival));
        // Another program may be half way through writing, so a fault there is no reason to interrupt.
        if let Some(Ok(words) | Err(words)) =
            self.session.as_mut().and_then(|it| it.follow_files(ui.time()))
        {
            self.say(words);
        }
        self.notice.take_if(|it| ui.time() > it.1 + NOTICE_TIME);
    }

    /// A whole drag is one step of the history, and one change to the draft.
    fn keep_work(&mut self, ui: &Ui) {
        let Some(session) = self.session.as_mut().filter(|_| !ui.input(|it| it.pointer.any_down()))
        else {
            return;
        };
        session.document.history.commit(&session.document.effect);
        if let Err(cause) = session.draft.update(&*self.system, &session.document, &session.files)
            && !std::mem::replace(&mut self.has_warned_of_drafts, true)
        {
            self.complain(format!(
                "The changes cannot all be kept against a crash, so save often: {cause}"
            ));
        }
    }

    fn play(&mut self, ui: &Ui) {
        ui.request_repaint_after_secs(IDLE_FRAME);
        let Some(session) = self.session.as_mut().filter(|_| !self.shows_start) else { return };
        let (checked, mut picture) = (session.check(), None);
        let mut problems = session.problems.clone();
        if let Ok(preview) = &mut self.preview {
            checked.into_iter().for_each(|effect| preview.player.want(effect));
            preview.render(ui, session, ui.input(|it| it.stable_dt));
            picture = preview.take_export();
            let refusal =
                preview.player.refusal.as_ref().filter(|_| problems.is_empty()).map(|error| {
                    match error.downcast_ref::<particles::Error>() {
                        Some(error) => Problem::from(error),
                        None => Problem {
                            path: session
                                .place_of(error.to_string().split(": ").next().unwrap_or("")),
                            message: error.to_string(),
                        },
                    }
                });
            problems.extend(refusal.into_iter().chain(
                preview.fault.clone().map(|message| Problem { path: Path::default(), message }),
            ));
        }
        if problems != session.fields.problems {
            session.fields.problems = problems;
            ui.request_repaint();
        }
        let suggested = session
            .document
            .file
            .clone()
            .unwrap_or(FilePath::new(&session.document.name).into())
            .with_extension("png");
        match picture {
            Some(Ok(bytes)) => self.ask_destination(&suggested, Saving::Picture(bytes)),
            Some(Err(cause)) => self.complain(format!("Not exported: {cause}")),
            None => {}
        }
    }

    fn tell_system(&mut self, ui: &Ui) {
        let draft =
            self.session.as_ref().filter(|it| it.draft.has_draft()).map(|it| it.draft.id.clone());
        let title = self.session.as_ref().map_or(NAME.into(), |it| {
            format!("{}{} – {NAME}", if draft.is_some() { "*" } else { "" }, it.document.name)
        });
        if self.told != (title.clone(), draft.clone()) {
            self.system.note_state(&title, draft.as_deref());
            self.system
                .has_paths()
                .then(|| ui.send_viewport_cmd(ViewportCommand::Title(title.clone())));
            self.told = (title, draft);
        }
    }
}

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
