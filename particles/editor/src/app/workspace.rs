//! The panels around an open effect.

use eframe::egui::{Align, CentralPanel, Frame, Layout, Panel, RichText, Ui, UiBuilder};

use crate::document::Path;
use crate::insight::{self, Insight};
use crate::preview::Preview;
use crate::session::Session;
use crate::{stack, theme, timeline};

/// The shares of the height that the tabs take, as usual and when they are large.
const DOCK_SHARES: [f32; 2] = [0.44, 0.75];

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Graph,
    Insight,
    Wgsl,
    Problems,
}

#[derive(Default)]
pub struct Workspace {
    /// The one that is open.
    tab: Option<Tab>,
    is_large: bool,
    /// What was selected in the last frame.
    selected: Path,
    insight: Insight,
}

impl Workspace {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        preview: &mut Result<Preview, String>,
    ) {
        leave_field_on_press(ui);
        if let Ok(preview) = preview {
            preview.is_timed = self.tab == Some(Tab::Insight);
            let burst = Panel::bottom("timeline")
                .exact_size(42.0)
                .show(ui, |ui| timeline::show(ui, preview))
                .inner;
            burst.into_iter().for_each(|path| session.reveal(path));
        }
        session.settle_selection();
        // First, so that what has been typed is taken in before a click selects something else.
        let inspected = session.selected.clone();
        Panel::right("inspector").default_size(350.0).size_range(280.0..=620.0).show(ui, |ui| {
            let ui = &mut filling(ui);
            session.fields.show(ui, &mut session.document.effect, &session.selected);
        });
        session.fields.revealed = None;
        session.apply_rename();
        Panel::left("stack").default_size(220.0).size_range(160.0..=420.0).show(ui, |ui| {
            let ui = &mut filling(ui);
            session.stack.show(
                ui,
                &mut session.document.effect,
                &mut session.selected,
                &session.fields.problems,
            );
        });
        session.settle_selection();
        if self.selected != session.selected
            && stack::graph_of(&session.document.effect, &session.selected).is_some()
        {
            self.tab = Some(Tab::Graph);
        }
        self.selected.clone_from(&session.selected);

        let height = ui.available_height();
        let dock = match self.tab {
            Some(_) => Panel::bottom(("dock", self.is_large))
                .resizable(true)
                .default_size(height * DOCK_SHARES[usize::from(self.is_large)])
                .size_range(120.0..=(height - 130.0).max(120.0)),
            None => Panel::bottom("tabs").exact_size(28.0),
        };
        dock.show(ui, |ui| self.dock(ui, session, preview.as_ref().ok()));
        match preview {
            Ok(preview) => {
                CentralPanel::no_frame().show(ui, |ui| preview.show(ui, session));
            }
            Err(cause) => {
                let panel = CentralPanel::no_frame().frame(Frame::new().fill(theme::CANVAS));
                panel.show(ui, |ui| {
                    ui.centered_and_justified(|ui| ui.weak(format!("There is no preview: {cause}")))
                });
            }
        }
        session.apply_rename();
        if session.selected != inspected {
            ui.request_repaint();
        }
    }

    fn dock(&mut self, ui: &mut Ui, session: &mut Session, preview: Option<&Preview>) {
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            let problems = match session.fields.problems.len() {
                0 => RichText::new("Problems"),
                count => RichText::new(format!("Problems ({count})")).color(theme::FAULT),
            };
            for (tab, label) in [
                (Tab::Graph, "Graph".into()),
                (Tab::Insight, "Insight".into()),
                (Tab::Wgsl, "WGSL".into()),
                (Tab::Problems, problems),
            ] {
                if ui.selectable_label(self.tab == Some(tab), label).clicked() {
                    self.tab = Some(tab).filter(|_| self.tab != Some(tab));
                }
            }
            if let Some(graph) = session.graph.as_ref().filter(|_| self.tab == Some(Tab::Graph)) {
                let effect = &session.document.effect;
                ui.weak(format!(
                    "{} › {}",
                    stack::label(effect, &graph.prefix(2)),
                    stack::label(effect, &stack::owner(effect, graph))
                ));
            }
            if self.tab.is_some() {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.toggle_value(&mut self.is_large, "Large")
                });
            }
        });
        let Session { document, graph, canvas, fields, selected, last_good, .. } = session;
        match (self.tab, &*graph, &*last_good, preview) {
            (Some(Tab::Graph), Some(graph), ..) => {
                let problems = fields.problems.clone();
                if let Some(chosen) =
                    canvas.show(ui, &mut document.effect, graph, fields, &problems)
                {
                    *selected = chosen;
                }
            }
            (Some(Tab::Graph), None, ..) => drop(ui.weak(
                "Select an Expression in the stack, or add one to a layer: it is under Logic.",
            )),
            (Some(Tab::Insight), _, _, Some(preview)) => {
                self.insight.layers(ui, preview, &mut document.effect)
            }
            (Some(Tab::Wgsl), _, Some(effect), _) => self.insight.wgsl(ui, effect, selected),
            (Some(Tab::Problems), ..) => {
                insight::problems(ui, &document.effect, &fields.problems)
                    .into_iter()
                    .for_each(|path| session.reveal(path));
            }
            _ => {}
        }
        ui.take_available_space();
    }
}

/// One that takes all of a panel, and that no content can widen.
fn filling(ui: &mut Ui) -> Ui {
    let (_, rect) = ui.allocate_space(ui.available_size());
    ui.new_child(UiBuilder::new().max_rect(rect.with_min_y(rect.top() + 4.0)))
}

/// egui waits for the click's end, and a drag has none. By then the field may no longer be shown.
fn leave_field_on_press(ui: &Ui) {
    let press = ui.input(|it| it.pointer.interact_pos().filter(|_| it.pointer.any_pressed()));
    if let Some((press, id)) = press.zip(ui.memory(|it| it.focused()))
        && ui.text_edit_focused()
        && ui
            .read_response(id)
            .is_some_and(|it| it.layer_id == ui.layer_id() && !it.rect.contains(press))
    {
        ui.memory_mut(|it| it.surrender_focus(id));
    }
}
