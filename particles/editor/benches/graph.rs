//! The CPU time of a frame in which a graph of 500 nodes is panned. A frame at 60 Hz has 16.7 ms.

use criterion::{Criterion, criterion_group, criterion_main};
use effect_editor::{Desktop, Editor, SystemDialogs};
use eframe::egui::{self, Event, Modifiers, PointerButton, RawInput, Rect, pos2};
use serde_json::json;

fn graph(criterion: &mut Criterion) {
    let action =
        json!({ "type": "add", "attribute": "size", "value": ["mul", ["sin", "life"], "dt"] });
    let modifier = json!({ "type": "expression", "graph": { "actions": vec![action; 100] } });
    let layer = json!({ "name": "a", "capacity": 100, "initial": { "lifetime": 1 }, "modifiers": [modifier] });
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("effect.json");
    std::fs::write(&file, json!({ "version": 1, "layers": [layer] }).to_string()).unwrap();

    let context = egui::Context::default();
    let system = Desktop::new(folder.path().join("drafts"), Box::new(SystemDialogs));
    let mut editor = Editor::new(&context, Box::new(system), None);
    editor.open_file(&file);
    editor.reveal("layers[0].modifiers[0]");
    let mut frame = |events| {
        let screen_rect = Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(1920.0, 1080.0)));
        let mut output = context
            .run_ui(RawInput { screen_rect, events, ..RawInput::default() }, |ui| editor.show(ui));
        output.textures_delta.clear();
        context.tessellate(output.shapes, 1.0)
    };
    let pos = pos2(400.0, 900.0);
    (0..3).for_each(|_| drop(frame(vec![Event::PointerMoved(pos)])));
    frame(vec![Event::PointerButton {
        pos,
        button: PointerButton::Middle,
        pressed: true,
        modifiers: Modifiers::NONE,
    }]);
    let mut offsets = (0..40u8).cycle();
    criterion.bench_function("editor/pan_500_nodes", |bencher| {
        bencher.iter(|| {
            frame(vec![Event::PointerMoved(
                pos + egui::Vec2::X * f32::from(offsets.next().unwrap_or(0)),
            )])
        })
    });
}

criterion_group!(benches, graph);
criterion_main!(benches);
