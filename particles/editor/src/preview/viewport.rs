//! The preview's panel: its picture, its camera, and what lies over it.

use effect_stage::has_grid;
use eframe::egui::{
    Align, Color32, Frame, Key, Layout, Modifiers, PointerButton, Rect, Response, Sense, Ui,
    UiBuilder, pos2, vec2,
};
use particles::glam::{UVec2, Vec3};

use super::Preview;
use super::gizmos::Gizmos;
use crate::session::Session;
use crate::theme;

/// Radians of orbit for each point dragged.
const ORBIT: f32 = 0.006;
/// Points of scrolling that halve the distance.
const SCROLL_TO_HALVE: f32 = 300.0;
const MARGIN: f32 = 6.0;

impl Preview {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let (rect, area) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let area = area.accessible_name("Preview");
        let largest = self.player.gpu.device.limits().max_texture_dimension_2d;
        let size = UVec2::from(
            <[f32; 2]>::from(rect.size() * ui.pixels_per_point())
                .map(|side| (side.round() as u32).clamp(1, largest)),
        );
        ui.painter().image(
            self.fit_picture(size),
            rect,
            Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
            Color32::WHITE,
        );
        self.steer(ui, &area, size);

        let (motion, properties, grid_mesh) =
            (self.player.motion, self.settings.properties.clone(), self.settings.grid_mesh.clone());
        if self.settings.shows_gizmos {
            let gizmos = Gizmos { ui, rect, view: &self.view(size) };
            gizmos.show(
                &mut session.document.effect,
                &session.selected,
                motion.pose(self.player.time),
            );
            if session.selected.0.is_empty() {
                self.player.motion.position +=
                    gizmos.mover("the emitter", motion.position).unwrap_or_default();
                self.player.motion.position = self.player.motion.position.clamp_length_max(1e4);
            }
        }
        self.overlay(ui, rect.shrink(MARGIN), session);
        if motion != self.player.motion || properties != self.settings.properties {
            self.clock.invalidate(&self.player);
        }
        session.files.revision += u64::from(grid_mesh != self.settings.grid_mesh);
    }

    fn steer(&mut self, ui: &Ui, area: &Response, size: UVec2) {
        let (view, drag, camera) = (self.view(size), area.drag_delta(), &mut self.camera);
        if area.dragged_by(PointerButton::Primary) && !ui.input(|it| it.modifiers.shift) {
            (camera.yaw, camera.pitch) =
                (camera.yaw - drag.x * ORBIT, (camera.pitch + drag.y * ORBIT).clamp(-1.55, 1.55));
        } else if area.dragged() {
            let metres = 2.0 * camera.distance / view.clip_from_view.y_axis.y / area.rect.height();
            camera.target +=
                view.view_from_world.inverse().transform_vector3(Vec3::new(-drag.x, drag.y, 0.0))
                    * metres;
        }
        if area.contains_pointer() {
            let nearer = ui
                .input(|it| it.zoom_delta() * (it.smooth_scroll_delta.y / SCROLL_TO_HALVE).exp2());
            camera.distance = (camera.distance / nearer).clamp(0.01, 1e5);
        }
        if area.contains_pointer() && !ui.text_edit_focused() {
            self.wants_framing |= ui.input_mut(|it| it.consume_key(Modifiers::NONE, Key::F));
            self.settings.shows_gizmos ^=
                ui.input_mut(|it| it.consume_key(Modifiers::NONE, Key::G));
        }
    }

    fn overlay(&mut self, ui: &mut Ui, rect: Rect, session: &Session) {
        let effect = self.player.effect.as_ref();
        let meshes = effect
            .and_then(|it| it.sdf.as_ref())
            .is_some_and(has_grid)
            .then_some(&*session.fields.meshes);
        let properties = effect.map_or(Vec::new(), |it| it.properties.clone());
        let bar = &mut ui
            .new_child(UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Min)));
        self.settings.toolbar(bar, &mut self.player.motion, meshes);
        self.wants_framing |=
            bar.button("Frame").on_hover_text("Show the whole effect (F)").clicked();
        if self.player.is_busy() {
            bar.spinner();
            bar.weak("Compiling");
        } else if !session.fields.problems.is_empty() {
            let words = if self.player.effect.is_some() {
                "Showing the last effect with no problems"
            } else {
                "It shows once its problems are mended"
            };
            Frame::new()
                .fill(theme::CANVAS)
                .inner_margin(2)
                .show(bar, |ui| ui.colored_label(theme::FAULT, words));
        }
        if !properties.is_empty() {
            let below = &mut ui.new_child(UiBuilder::new().id_salt("properties").max_rect(
                Rect::from_min_size(rect.min + vec2(0.0, 28.0), vec2(190.0, rect.height() - 28.0)),
            ));
            Frame::new()
                .fill(theme::PANEL.gamma_multiply(0.85))
                .inner_margin(6)
                .corner_radius(4)
                .show(below, |ui| {
                    eframe::egui::ScrollArea::vertical()
                        .show(ui, |ui| self.settings.sliders(ui, &properties));
                });
        }
    }
}
