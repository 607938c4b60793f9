//! What an effect costs, what it compiles to, and what is wrong with it.

use eframe::egui::{Button, Grid, ScrollArea, TextStyle, TextWrapMode, Ui};
use particles::Effect;
use serde_json::Value;

use crate::document::format::names;
use crate::document::{Path, Problem};
use crate::preview::Preview;
use crate::preview::meter::Meter;
use crate::{stack, theme, widgets};

const COLUMNS: [(&str, &str); 8] = [
    ("Layer", ""),
    ("Alive", "Now, and the most since the last edit"),
    ("Dropped", "Births that found the layer full, since the effect started"),
    ("Capacity", ""),
    ("Would fit", "From the most that were alive, or the share that was dropped. Click to use it"),
    ("Memory", "Of one emitter in a game"),
    ("Step", "GPU time for births, modifiers and deaths. A game's baked shaders are faster"),
    ("Draw", "GPU time that the layer adds to this picture"),
];

/// What is worked out from the effect that plays, until that changes.
#[derive(Default)]
pub struct Insight {
    memory: Option<(Effect, Vec<u64>)>,
    wgsl: Option<(Effect, usize, String)>,
}

impl Insight {
    pub fn layers(&mut self, ui: &mut Ui, preview: &Preview, document: &mut Value) {
        let Some(effect) = &preview.player.effect else { return };
        self.memory.take_if(|it| it.0 != *effect);
        let memory = &self
            .memory
            .get_or_insert_with(|| (effect.clone(), effect.layer_memory().unwrap_or_default()))
            .1;
        let milliseconds =
            |time: Option<f32>| time.map_or("–".into(), |it| format!("{it:.3} ms"));
        let table = |ui: &mut Ui| {
            for (heading, help) in COLUMNS {
                let label = ui.weak(heading);
                Some(help).filter(|it| !it.is_empty()).map(|help| label.on_hover_text(help));
            }
            ui.end_row();
            for ((layer, reading), bytes) in
                effect.layers.iter().zip(&preview.meter.readings).zip(memory)
            {
                let dropped = reading.counters.dropped;
                ui.label(&layer.name);
                ui.label(format!(
                    "{} / {}",
                    widgets::count(reading.counters.alive),
                    widgets::count(reading.most_alive)
                ));
                ui.colored_label(
                    if dropped > 0 { theme::FAULT } else { theme::TEXT },
                    widgets::count(dropped),
                );
                ui.label(widgets::count(layer.capacity.into()));
                let fitting = reading.fitting_capacity(layer).filter(|&it| it != layer.capacity);
                match fitting
                    .zip(names(&document["layers"]).iter().position(|name| *name == layer.name))
                {
                    Some((capacity, index)) => {
                        if ui
                            .small_button(widgets::count(capacity.into()))
                            .accessible_name(format!("Fit {}", layer.name))
                            .clicked()
                        {
                            Path::layer(index).key("capacity").set(document, capacity.into());
                        }
                    }
                    None => drop(ui.weak("–")),
                }
                ui.label(if *bytes < 1 << 20 {
                    format!("{} KiB", bytes.div_ceil(1024))
                } else {
                    format!("{:.1} MiB", *bytes as f64 / 1_048_576.0)
                });
                ui.label(milliseconds(reading.step_time));
                ui.label(milliseconds(reading.draw_time));
                ui.end_row();
            }
        };
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            Grid::new("layers")
                .striped(true)
                .min_col_width(60.0)
                .spacing([18.0, 4.0])
                .show(ui, table);
            if !Meter::can_time(&preview.player) {
                ui.weak("This device gives no timestamps, so there are no times.");
            }
        });
    }

    /// Of the selected layer, as a game gets it.
    pub fn wgsl(&mut self, ui: &mut Ui, effect: &Effect, selected: &Path) {
        let index = selected.layer_index().filter(|&it| it < effect.layers.len()).unwrap_or(0);
        self.wgsl.take_if(|it| it.1 != index || it.0 != *effect);
        let name = &effect.layers[index].name;
        let code = &self
            .wgsl
            .get_or_insert_with(|| {
                (effect.clone(), index, effect.wgsl(name).unwrap_or_else(|it| it.to_string()))
            })
            .2;
        ui.horizontal(|ui| {
            ui.weak(format!("The shader that simulates {name} in a game"));
            if ui.small_button("Copy").clicked() {
                ui.copy_text(code.clone());
            }
        });
        let (lines, height): (Vec<_>, _) =
            (code.lines().collect(), ui.text_style_height(&TextStyle::Monospace));
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        ui.spacing_mut().item_spacing.y = 1.0;
        ScrollArea::both().auto_shrink(false).show_rows(ui, height, lines.len(), |ui, rows| {
            lines[rows].iter().for_each(|line| drop(ui.monospace(*line)))
        });
    }
}

/// Gives the place of the one that was clicked.
pub fn problems(ui: &mut Ui, effect: &Value, problems: &[Problem]) -> Option<Path> {
    if problems.is_empty() {
        ui.weak("There are none.");
    }
    let mut clicked = None;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for Problem { path, message } in problems {
            let owner = stack::owner(effect, path);
            let parts = [Some(owner.prefix(2)), Some(owner.clone()).filter(|it| it.0.len() > 2)]
                .into_iter()
                .flatten()
                .map(|it| stack::label(effect, &it));
            let rest = Some(Path(path.0[owner.0.len().min(path.0.len())..].to_vec()))
                .filter(|it| !it.0.is_empty())
                .map(|it| it.to_string());
            let place = parts.chain(rest).collect::<Vec<_>>().join(" › ");
            let mut words = widgets::marked_up(ui, &format!("{place}  "), theme::ACCENT);
            widgets::append_marked_up(&mut words, ui, message, theme::TEXT);
            let link = ui
                .add(Button::new(words).frame_when_inactive(false).wrap())
                .accessible_name(format!("Problem at {path}"));
            clicked = clicked.take().or(link.clicked().then(|| path.clone()));
        }
    });
    clicked
}
