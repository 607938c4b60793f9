//! A list to choose from, which typing narrows.

use eframe::egui::{
    Area, Button, Frame, Key, Modifiers, Order, Pos2, ScrollArea, TextEdit, Ui, Vec2,
};

use crate::theme;

const WIDTH: f32 = 250.0;
const LIST_HEIGHT: f32 = 230.0;
const HELP_HEIGHT: f32 = 64.0;

pub struct Item<T> {
    group: String,
    name: String,
    help: String,
    value: T,
}

impl<T> Item<T> {
    pub fn new(group: &str, name: String, help: &str, value: T) -> Self {
        Self { group: group.into(), name, help: help.into(), value }
    }

    pub fn group(&self) -> &str {
        &self.group
    }

    /// Lower is better.
    fn rank(&self, query: &str) -> Option<u8> {
        let name = self.name.to_lowercase();
        let has_words = |text: &str| query.split_whitespace().all(|word| text.contains(word));
        let in_help = || has_words(&format!("{name} {} {}", self.group, self.help).to_lowercase());
        let tests: [&dyn Fn() -> bool; 4] =
            [&|| name == query, &|| name.starts_with(query), &|| has_words(&name), &in_help];
        tests.iter().position(|passes| passes()).map(|rank| rank as u8)
    }
}

pub struct Picker {
    corner: Pos2,
    query: String,
    /// Among the items that match.
    current: usize,
    /// The click that opened it must not close it.
    is_new: bool,
}

impl Picker {
    pub fn at(corner: Pos2) -> Self {
        Self { corner, query: String::new(), current: 0, is_new: true }
    }

    /// Gives `Some` when it closes, with what was chosen.
    pub fn show<T>(&mut self, ui: &Ui, items: Vec<Item<T>>) -> Option<Option<T>> {
        let pressed = |key| ui.input_mut(|it| it.consume_key(Modifiers::NONE, key));
        let [up, down, enter, escape] =
            [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Escape].map(pressed);
        let area = Area::new(ui.scope_id().with("picker"))
            .order(Order::Foreground)
            .fixed_pos(self.corner)
            .constrain(true);
        let content = |ui: &mut Ui| {
            ui.set_width(WIDTH);
            let search = ui
                .add(TextEdit::singleline(&mut self.query).hint_text("Search").desired_width(WIDTH))
                .accessible_name("Search");
            search.request_focus();
            // After the field, since the last letters and Enter can come in one frame.
            let mut matches = matching(items, &self.query);
            let from = if search.changed() { 0 } else { self.current };
            self.current = (from + usize::from(down))
                .saturating_sub(usize::from(up))
                .min(matches.len().saturating_sub(1));
            let clicked = self.list(ui, &matches, up || down || search.changed() || self.is_new);
            ui.separator();
            let mut help = super::marked_up(
                ui,
                matches.get(self.current).map_or("Nothing matches.", |item| &item.help),
                theme::FAINT,
            );
            help.wrap.max_rows = 4;
            ui.allocate_ui([WIDTH, HELP_HEIGHT].into(), |ui| {
                (ui.set_min_height(HELP_HEIGHT), ui.label(help))
            });
            let entered = Some(self.current).filter(|_| enter && !matches.is_empty());
            clicked.or(entered).map(|nth| matches.swap_remove(nth).value)
        };
        let area = area.show(ui.ctx(), |ui| Frame::menu(ui.style()).show(ui, content).inner);
        let is_left =
            escape || (!std::mem::take(&mut self.is_new) && area.response.clicked_elsewhere());
        area.inner.map(Some).or(is_left.then_some(None))
    }

    /// Gives the one that was clicked.
    fn list<T>(&mut self, ui: &mut Ui, matches: &[Item<T>], scrolls: bool) -> Option<usize> {
        let mut clicked = None;
        ScrollArea::vertical()
            .max_height(LIST_HEIGHT)
            .min_scrolled_height(LIST_HEIGHT)
            .auto_shrink(false)
            .show(ui, |ui| {
                for (nth, item) in matches.iter().enumerate() {
                    if self.query.trim().is_empty()
                        && (nth == 0 || matches[nth - 1].group != item.group)
                    {
                        ui.weak(&item.group);
                    }
                    let row = ui.add(
                        Button::selectable(nth == self.current, &item.name)
                            .min_size([ui.available_width(), 0.0].into()),
                    );
                    if row.hovered() && ui.input(|it| it.pointer.delta() != Vec2::ZERO) {
                        self.current = nth;
                    }
                    if scrolls && nth == self.current {
                        row.scroll_to_me(None);
                    }
                    clicked = clicked.or(row.clicked().then_some(nth));
                }
            });
        clicked
    }
}

/// The best first.
fn matching<T>(items: Vec<Item<T>>, query: &str) -> Vec<Item<T>> {
    let query = query.trim().to_lowercase().replace('_', " ").replace("colour", "color");
    let mut ranked: Vec<_> =
        items.into_iter().filter_map(|item| Some((item.rank(&query)?, item))).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}
