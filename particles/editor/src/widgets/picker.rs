//! A list to choose from, which typing narrows.

use eframe::egui::{Area, Button, Frame, Key, Modifiers, Order, Pos2, ScrollArea, TextEdit, Ui};

use crate::theme;

const WIDTH: f32 = 250.0;
const LIST_HEIGHT: f32 = 230.0;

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
        let query = self.query.trim().to_lowercase().replace('_', " ");
        let mut matches: Vec<_> =
            items.into_iter().filter_map(|item| Some((item.rank(&query)?, item))).collect();
        matches.sort_by_key(|(rank, _)| *rank);
        let [up, down, enter, escape] = [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Escape]
            .map(|key| ui.input_mut(|it| it.consume_key(Modifiers::NONE, key)));
        self.current = (self.current + usize::from(down))
            .saturating_sub(usize::from(up))
            .min(matches.len().saturating_sub(1));
        let mut chosen = Some(self.current).filter(|_| enter && !matches.is_empty());

        let area = Area::new(ui.scope_id().with("picker"))
            .order(Order::Foreground)
            .fixed_pos(self.corner)
            .constrain(true)
            .show(ui.ctx(), |ui| {
                Frame::menu(ui.style()).show(ui, |ui| {
                    ui.set_width(WIDTH);
                    let search = ui
                        .add(
                            TextEdit::singleline(&mut self.query)
                                .hint_text("Search")
                                .desired_width(WIDTH),
                        )
                        .accessible_name("Search");
                    search.request_focus();
                    let scrolls = up || down || search.changed() || self.is_new;
                    self.current *= usize::from(!search.changed());
                    ScrollArea::vertical()
                        .max_height(LIST_HEIGHT)
                        .min_scrolled_height(LIST_HEIGHT)
                        .auto_shrink(false)
                        .show(ui, |ui| {
                            for (nth, (_, item)) in matches.iter().enumerate() {
                                if query.is_empty()
                                    && (nth == 0 || matches[nth - 1].1.group != item.group)
                                {
                                    ui.weak(&item.group);
                                }
                                let row = ui.add(
                                    Button::selectable(nth == self.current, &item.name)
                                        .min_size([ui.available_width(), 0.0].into()),
                                );
                                if row.hovered() && ui.input(|it| it.pointer.is_moving()) {
                                    self.current = nth;
                                }
                                if scrolls && nth == self.current {
                                    row.scroll_to_me(None);
                                }
                                chosen = chosen.or(row.clicked().then_some(nth));
                            }
                        });
                    ui.separator();
                    let help = matches
                        .get(self.current)
                        .map_or("Nothing matches.", |(_, item)| &item.help);
                    ui.allocate_ui([WIDTH, 64.0].into(), |ui| {
                        ui.set_min_height(64.0);
                        let mut job = super::marked_up(ui, help, theme::FAINT);
                        job.wrap.max_rows = 4;
                        ui.label(job);
                    });
                });
            });
        let is_left =
            escape || (!std::mem::take(&mut self.is_new) && area.response.clicked_elsewhere());
        chosen.map(|nth| Some(matches.swap_remove(nth).1.value)).or(is_left.then_some(None))
    }
}
