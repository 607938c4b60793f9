//! How the effect is shown, which is no part of its file.

use std::collections::BTreeMap;

use effect_stage::{Backdrop, CUBE, Floor};
use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{DragValue, PopupCloseBehavior, Slider, SliderClamping, Ui};
use particles::glam::{Vec2, Vec3, Vec4};
use particles::{Constant, Property, View};

use super::player::Motion;
use crate::widgets;

const SKIES: [(&str, Vec4); 4] = [
    ("Night", Backdrop::NIGHT),
    ("Dusk", Vec4::new(0.05, 0.045, 0.085, 1.0)),
    ("Day", Vec4::new(0.3, 0.45, 0.75, 1.0)),
    ("White", Vec4::new(2.5, 2.5, 2.5, 1.0)),
];
/// Each with the way to the key light, its colour and the ambient light. The first is the viewer's.
const LIGHTS: [(&str, [Vec3; 3]); 4] = [
    ("Studio", [Vec3::new(0.5, 0.8, 0.3), Vec3::splat(0.9), Vec3::splat(0.6)]),
    ("Noon", [Vec3::new(0.2, 1.0, 0.3), Vec3::new(2.2, 2.1, 1.9), Vec3::new(0.5, 0.6, 0.8)]),
    ("Sunset", [Vec3::new(-1.0, 0.15, -0.5), Vec3::new(2.0, 0.9, 0.35), Vec3::new(0.2, 0.18, 0.3)]),
    (
        "Moonlight",
        [Vec3::new(-0.4, 0.7, -0.6), Vec3::new(0.2, 0.28, 0.5), Vec3::new(0.03, 0.04, 0.08)],
    ),
];

pub struct Settings {
    sky: usize,
    light: usize,
    floor: Floor,
    pub shows_gizmos: bool,
    /// The mesh that stands for the `grid` of a distance field.
    pub grid_mesh: String,
    /// What the sliders give properties, as a game would.
    pub properties: BTreeMap<String, Vec<f32>>,
}

pub fn numbers_of(constant: Constant) -> Vec<f32> {
    match constant {
        Constant::Scalar(it) => vec![it],
        Constant::Vec2(it) => it.to_array().into(),
        Constant::Vec3(it) => it.to_array().into(),
        Constant::Vec4(it) => it.to_array().into(),
        _ => Vec::new(),
    }
}

fn menu(ui: &mut Ui, title: &str, content: impl FnOnce(&mut Ui)) {
    MenuButton::new(title)
        .config(MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside))
        .ui(ui, content);
}

impl Settings {
    pub fn new() -> Self {
        Self {
            sky: 0,
            light: 0,
            floor: Floor::Grid,
            shows_gizmos: true,
            grid_mesh: CUBE.into(),
            properties: BTreeMap::new(),
        }
    }

    pub fn backdrop(&self) -> Backdrop {
        Backdrop { sky: SKIES[self.sky].1, floor: self.floor }
    }

    pub fn light(&self, view: &mut View) {
        [view.light_direction, view.light_color, view.ambient] = LIGHTS[self.light].1;
    }

    pub fn value_of(&self, property: &Property) -> Constant {
        let given = self
            .properties
            .get(&property.name)
            .filter(|it| it.len() == numbers_of(property.value).len());
        match given.map(Vec::as_slice) {
            Some(&[x]) => x.into(),
            Some(&[x, y]) => Vec2::new(x, y).into(),
            Some(&[x, y, z]) => Vec3::new(x, y, z).into(),
            Some(&[x, y, z, w]) => Vec4::new(x, y, z, w).into(),
            _ => property.value,
        }
    }

    /// `meshes` are those to choose from for a distance field's grid, if the effect has one.
    pub fn toolbar(&mut self, ui: &mut Ui, motion: &mut Motion, meshes: Option<&[String]>) {
        menu(ui, "Scene", |ui| {
            let mut choose = |title: &str, current: &mut usize, names: &[&str]| {
                ui.weak(title);
                ui.horizontal(|ui| {
                    (0..)
                        .zip(names)
                        .for_each(|(nth, name)| drop(ui.selectable_value(current, nth, *name)))
                });
            };
            choose("Backdrop", &mut self.sky, &SKIES.map(|it| it.0));
            choose("Light, for layers that are lit", &mut self.light, &LIGHTS.map(|it| it.0));
            ui.weak("Ground");
            let floors = [(Floor::Grid, "Grid"), (Floor::Plain, "Plain"), (Floor::None, "None")];
            ui.horizontal(|ui| {
                floors.map(|(floor, name)| ui.selectable_value(&mut self.floor, floor, name))
            });
            if let Some(meshes) = meshes {
                ui.weak("Mesh for the distance field's grid");
                for name in [CUBE].into_iter().chain(meshes.iter().map(String::as_str)) {
                    ui.selectable_value(&mut self.grid_mesh, name.into(), name);
                }
            }
        });
        menu(ui, "Emitter", |ui| {
            ui.weak("Position. To drag it, select Effect in the stack.");
            ui.horizontal(|ui| {
                motion
                    .position
                    .as_mut()
                    .each_mut()
                    .map(|it| ui.add(DragValue::new(it).speed(0.02).range(-1e4..=1e4)))
            });
            ui.checkbox(&mut motion.circles, "Circle");
            ui.add_enabled(
                motion.circles,
                Slider::new(&mut motion.radius, 0.1..=50.0)
                    .logarithmic(true)
                    .suffix(" m")
                    .text("Radius"),
            );
            ui.add_enabled(
                motion.circles,
                Slider::new(&mut motion.speed, 0.1..=50.0)
                    .logarithmic(true)
                    .suffix(" m/s")
                    .text("Speed"),
            );
        });
        ui.toggle_value(&mut self.shows_gizmos, "Gizmos")
            .on_hover_text("Outlines and handles of the selected layer (G)");
    }

    pub fn sliders(&mut self, ui: &mut Ui, properties: &[Property]) {
        for property in properties {
            let (first, mut numbers) =
                (numbers_of(property.value), numbers_of(self.value_of(property)));
            let reach = first.iter().fold(1.0f32, |reach, it| reach.max(2.0 * it.abs()));
            let least = if first.len() > 1 || first[0] < 0.0 { -reach } else { 0.0 };
            ui.horizontal(|ui| {
                ui.label(&property.name);
                if numbers != first
                    && widgets::Icon::Reset
                        .small(
                            ui,
                            &format!("Reset {}", property.name),
                            "Back to the effect's value",
                        )
                        .clicked()
                {
                    numbers.clone_from(&first);
                }
            });
            for number in &mut numbers {
                ui.add(Slider::new(number, least..=reach).clamping(SliderClamping::Never))
                    .accessible_name(format!("Try {}", property.name));
                *number = if number.is_nan() { 0.0 } else { number.clamp(-1e9, 1e9) };
            }
            match numbers == first {
                true => self.properties.remove(&property.name),
                false => self.properties.insert(property.name.clone(), numbers),
            };
        }
    }
}
