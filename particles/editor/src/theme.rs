//! The editor's colours and spacing.

use eframe::egui::{self, Color32, Stroke, Theme, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(240, 140, 60);
pub const FAULT: Color32 = Color32::from_rgb(255, 110, 110);
pub const TEXT: Color32 = Color32::from_rgb(208, 213, 222);
pub const FAINT: Color32 = Color32::from_rgb(134, 141, 155);
pub const PANEL: Color32 = Color32::from_rgb(29, 32, 39);
pub const RAISED: Color32 = Color32::from_rgb(40, 44, 54);
pub const CANVAS: Color32 = Color32::from_rgb(19, 21, 26);
/// Of X, Y and Z, and of red, green and blue.
pub const AXES: [Color32; 3] = [
    Color32::from_rgb(240, 96, 96),
    Color32::from_rgb(120, 210, 100),
    Color32::from_rgb(100, 150, 255),
];

pub fn apply(context: &egui::Context) {
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        (style.spacing.item_spacing, style.spacing.button_padding) =
            (vec2(5.0, 4.0), vec2(5.0, 2.0));
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.spacing.tooltip_width = 340.0;
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (PANEL, PANEL, CANVAS);
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (Color32::from_rgb(122, 70, 30), Stroke::new(1.0, Color32::WHITE));
        (visuals.hyperlink_color, visuals.error_fg_color, visuals.weak_text_color) =
            (ACCENT, FAULT, Some(FAINT));
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(50, 54, 65);
        for (widget, fill) in [
            (&mut widgets.inactive, Color32::from_rgb(52, 57, 69)),
            (&mut widgets.hovered, Color32::from_rgb(68, 75, 91)),
        ] {
            (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        }
    });
}
