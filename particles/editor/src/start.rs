//! The first page: work that was not saved, and effects to start from.

use eframe::egui::{
    self, Align2, ColorImage, FontId, Rect, ScrollArea, Sense, StrokeKind, TextureHandle, Ui, pos2,
    vec2,
};

use crate::app::Command;
use crate::document::format::title;
use crate::files::Draft;
use crate::shipped::{EFFECTS, GALLERY, GALLERY_COLUMNS};
use crate::{theme, widgets};

const CARD: egui::Vec2 = vec2(184.0, 152.0);
const CAPTION: f32 = 24.0;
const GAP: f32 = 12.0;
const MOST_COLUMNS: f32 = 6.0;

#[derive(Default)]
pub struct Start {
    pictures: Option<TextureHandle>,
}

impl Start {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        drafts: &[Draft],
        has_open_effect: bool,
    ) -> Option<Command> {
        let pictures = self.pictures.get_or_insert_with(|| {
            let sheet = image::load_from_memory(GALLERY).unwrap_or_default().into_rgb8();
            let size = [sheet.width(), sheet.height()].map(|it| it as usize);
            ui.load_texture("gallery", ColorImage::from_rgb(size, &sheet), Default::default())
        });
        let columns =
            ((ui.available_width() - GAP) / (CARD.x + GAP)).floor().clamp(1.0, MOST_COLUMNS);
        let width = columns * (CARD.x + GAP);
        let mut command = None;
        let mut page = |ui: &mut Ui| {
            ui.set_width(width);
            ui.add_space(GAP);
            ui.horizontal(|ui| {
                ui.heading("Start from an effect");
                ui.add_space(GAP);
                command = command
                    .take()
                    .or(ui.button("Open a file…").clicked().then_some(Command::PickFiles));
                if has_open_effect && ui.button("Back to the open effect").clicked() {
                    command = Some(Command::ShowStart(false));
                }
            });
            for draft in drafts {
                ui.horizontal(|ui| {
                    ui.colored_label(
                        theme::ACCENT,
                        format!("{} has changes that were not saved.", draft.label()),
                    );
                    for (verb, action) in [
                        ("Recover", Command::Recover(draft.id.clone())),
                        ("Discard", Command::DiscardDraft(draft.id.clone())),
                    ] {
                        command = command.take().or(ui.button(verb).clicked().then_some(action));
                    }
                });
            }
            ui.add_space(GAP / 2.0);
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = vec2(GAP, GAP);
                let (picture, is_chosen) = card(ui, "Empty effect");
                ui.painter().text(
                    picture.center(),
                    Align2::CENTER_CENTER,
                    "+",
                    FontId::proportional(64.0),
                    theme::ACCENT,
                );
                command = command.take().or(is_chosen.then_some(Command::New));
                let grid =
                    vec2(GALLERY_COLUMNS as f32, EFFECTS.len().div_ceil(GALLERY_COLUMNS) as f32);
                for (nth, (name, _)) in EFFECTS.iter().enumerate() {
                    let (picture, is_chosen) = card(ui, &title(name.trim_end_matches(".json")));
                    let corner = pos2(
                        (nth % GALLERY_COLUMNS) as f32 / grid.x,
                        (nth / GALLERY_COLUMNS) as f32 / grid.y,
                    );
                    let part = Rect::from_min_size(corner, vec2(1.0, 1.0) / grid).shrink(0.002);
                    ui.painter().image(pictures.id(), picture, part, egui::Color32::WHITE);
                    command =
                        command.take().or(is_chosen.then(|| Command::OpenShipped((*name).into())));
                }
            });
        };
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.add_space((ui.available_width() - width + GAP) / 2.0);
                ui.vertical(&mut page);
            });
        });
        command
    }
}

/// Gives the place for its picture, and whether it was clicked.
fn card(ui: &mut Ui, caption: &str) -> (Rect, bool) {
    let (rect, response) = ui.allocate_exact_size(CARD + vec2(0.0, CAPTION), Sense::click());
    let picture = Rect::from_min_size(rect.min, CARD);
    ui.painter().rect_filled(rect, 3, theme::RAISED);
    ui.painter().rect_filled(picture, 0, theme::CANVAS);
    ui.painter().text(
        rect.left_bottom() + vec2(8.0, -CAPTION / 2.0),
        Align2::LEFT_CENTER,
        caption,
        FontId::proportional(13.0),
        theme::TEXT,
    );
    if response.hovered() || response.has_focus() {
        ui.painter().rect_stroke(rect, 3, (2.0, theme::ACCENT), StrokeKind::Outside);
    }
    (picture, widgets::named(response, caption).clicked())
}
