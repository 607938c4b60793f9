//! The buttons in the corner, and the panel that they open: time of day, weather, quality and place.

use eframe::egui::{self, Align, Align2, Color32, Layout, vec2};

use super::input::Command;
use crate::{Place, Quality, Weather};

/// Each is at a great drop, and in a region that the default terrain's credit covers.
const PLACES: [(&str, Place); 7] = [
    ("Grand Canyon", Place { lon: -112.1071, lat: 36.0608 }),
    ("Yosemite", Place { lon: -119.5738, lat: 37.7306 }),
    ("Horseshoe Bend", Place { lon: -111.5104, lat: 36.8792 }),
    ("Dead Horse Point", Place { lon: -109.7400, lat: 38.4695 }),
    ("Na Pali Coast", Place { lon: -159.6460, lat: 22.1511 }),
    ("Crater Lake", Place { lon: -122.1459, lat: 42.9116 }),
    ("Table Mountain", Place { lon: 18.4035, lat: -33.9575 }),
];
const RAINS: [(&str, f32); 4] = [("Dry", 0.0), ("Light", 0.125), ("Heavy", 1.0), ("Torrent", 3.0)];
const QUALITIES: [(&str, Option<Quality>); 4] = [
    ("Auto", None),
    ("Low", Some(Quality::Low)),
    ("Medium", Some(Quality::Medium)),
    ("High", Some(Quality::High)),
];
/// In points.
const WIDTH: f32 = 250.0;
const ROW: f32 = 26.0;

/// What the panel shows.
pub struct Settings {
    pub weather: Weather,
    /// The player's choice, and what the game has.
    pub chosen_quality: Option<Quality>,
    pub quality: Quality,
    pub size: [u32; 2],
    pub fps: f32,
    /// Where the game started.
    pub at: Place,
    pub is_paused: bool,
}

#[derive(Default)]
pub struct Panel {
    pub is_open: bool,
}

impl Panel {
    /// Returns what was chosen.
    pub fn show(&self, ui: &egui::Ui, settings: &Settings) -> Vec<Command> {
        let mut commands = Vec::new();
        let corner = |name: &'static str, down: f32| {
            egui::Area::new(egui::Id::unique(name))
                .anchor(Align2::RIGHT_TOP, vec2(-8.0, down))
                .constrain(false)
        };
        corner("corner", 8.0).show(ui, |ui| {
            ui.set_opacity(if self.is_open || ui.ui_contains_pointer() { 1.0 } else { 0.55 });
            ui.allocate_ui_with_layout(
                vec2(0.0, ROW),
                Layout::left_to_right(Align::Center),
                |ui| {
                    let pause = if settings.is_paused { "Play" } else { "Pause" };
                    for (text, command) in
                        [(pause, Command::Pause), ("Options", Command::TogglePanel)]
                    {
                        let button = ui.add_sized([58.0, ROW], egui::Button::new(text));
                        commands.extend(button.clicked().then_some(command));
                    }
                },
            );
        });
        // A stray Tab must not take Space and the arrows from the game.
        if let Some(focused) = ui.memory(|memory| memory.focused()).filter(|_| !self.is_open) {
            ui.memory_mut(|memory| memory.surrender_focus(focused));
        }
        if self.is_open {
            let height = ui.max_rect().height() - ROW - 44.0;
            let frame = egui::Frame::popup(ui.style()).fill(Color32::from_rgb(12, 16, 26));
            corner("panel", ROW + 14.0).show(ui, |ui| {
                frame.show(ui, |ui| {
                    ui.set_width(WIDTH);
                    let scroll =
                        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
                    scroll.show(ui, |ui| rows(ui, settings, &mut commands));
                });
            });
        }
        commands
    }
}

fn rows(ui: &mut egui::Ui, settings: &Settings, commands: &mut Vec<Command>) {
    let Settings { weather, quality, size: [width, height], fps, .. } = *settings;
    let spacing = ui.spacing_mut();
    (spacing.slider_width, spacing.interact_size.y, spacing.button_padding.x) = (WIDTH, ROW, 8.0);

    let mut minutes = (weather.hours * 60.0).round() as u32;
    ui.label(format!("Time of day: {:02}:{:02}", minutes / 60, minutes % 60));
    if ui.add(egui::Slider::new(&mut minutes, 0..=24 * 60 - 1).show_value(false)).changed() {
        commands.push(Command::SetWeather(Weather { hours: minutes as f32 / 60.0, ..weather }));
    }
    let rain = weather.rain.and_then(|rain| choice(ui, "Weather", &RAINS, rain));
    commands.extend(rain.map(|rain| Command::SetWeather(Weather { rain: Some(rain), ..weather })));
    let title = format!("Quality: {quality:?}, {width}×{height}, {fps:.0} FPS");
    commands
        .extend(choice(ui, &title, &QUALITIES, settings.chosen_quality).map(Command::SetQuality));
    commands.extend(choice(ui, "Place", &PLACES, settings.at).map(Command::Travel));
    if let Some(mut flashes) = weather.flashes
        && ui.checkbox(&mut flashes, "Lightning flashes").changed()
    {
        commands.push(Command::SetWeather(Weather { flashes: Some(flashes), ..weather }));
    }
    ui.separator();
    ui.horizontal(|ui| {
        for (text, command) in [("Start again", Command::Reset), ("Share the view", Command::Share)]
        {
            commands.extend(ui.button(text).clicked().then_some(command));
        }
    });
}

/// The option that was clicked, unless it is the `present` one.
fn choice<T: Copy + PartialEq>(
    ui: &mut egui::Ui,
    title: &str,
    options: &[(&str, T)],
    present: T,
) -> Option<T> {
    ui.label(title);
    let mut chosen = present;
    ui.horizontal_wrapped(|ui| {
        for &(name, value) in options {
            let button = egui::Button::new(name).selected(value == present);
            if ui.add(button.wrap_mode(egui::TextWrapMode::Extend)).clicked() {
                chosen = value;
            }
        }
    });
    (chosen != present).then_some(chosen)
}
