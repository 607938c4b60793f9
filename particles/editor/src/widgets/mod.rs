//! Small parts that several panels use.

mod icon;
pub mod picker;

use eframe::egui::text::LayoutJob;
use eframe::egui::{Color32, Response, Role, TextFormat, TextStyle, Ui, WidgetInfo};

pub use self::icon::Icon;
use crate::theme;

/// Text in which `code` stands between backticks.
pub fn marked_up(ui: &Ui, text: &str, color: Color32) -> LayoutJob {
    let mut job = LayoutJob::default();
    append_marked_up(&mut job, ui, text, color);
    job
}

pub fn append_marked_up(job: &mut LayoutJob, ui: &Ui, text: &str, color: Color32) {
    for (nth, part) in text.split('`').enumerate() {
        let style = if nth % 2 == 0 { TextStyle::Body } else { TextStyle::Monospace };
        job.append(part, 0.0, TextFormat::simple(style.resolve(ui.style()), color));
    }
}

pub fn help(ui: &mut Ui, text: &str) {
    ui.label(marked_up(ui, text, theme::TEXT));
}

/// Gives something that is painted a name for screen readers.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    response
}

/// `950`, `12.3 k`, `1.20 M`.
pub fn count(count: u64) -> String {
    match count {
        ..10_000 => count.to_string(),
        10_000..1_000_000 => format!("{:.1} k", count as f64 / 1e3),
        _ => format!("{:.2} M", count as f64 / 1e6),
    }
}
