//! An editor in a folder of its own, and short ways to work it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use effect_editor::{Desktop, Dialogs, Editor, Gpu};
use eframe::egui::{DroppedFile, mutex::RwLock};
pub use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Vec2, vec2};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
pub use serde_json::{Value, json};
use tempfile::TempDir;

/// What the next dialog answers.
#[derive(Clone, Default)]
pub struct Answer(pub Arc<Mutex<Option<PathBuf>>>);

impl Dialogs for Answer {
    fn pick(&self, _: Option<&Path>, answer: Box<dyn FnOnce(Vec<PathBuf>) + Send>) {
        answer(self.0.lock().unwrap().take().into_iter().collect());
    }

    fn save(&self, _: &Path, answer: Box<dyn FnOnce(Option<PathBuf>) + Send>) {
        answer(self.0.lock().unwrap().take());
    }
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

pub struct Rig {
    pub harness: Harness<'static, Option<Editor>>,
    pub folder: Arc<TempDir>,
    answer: Answer,
}

/// An effect of one layer named `a`, with `changes` to it.
pub fn one_layer(changes: Value) -> Value {
    let mut layer = json!({ "name": "a", "capacity": 100, "spawn": { "rate": 20 }, "initial": { "lifetime": 1 } });
    layer.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!({ "version": 1, "layers": [layer] })
}

impl Rig {
    /// At its start page, with no preview.
    pub fn new() -> Self {
        Self::in_folder(Arc::new(TempDir::new().unwrap()), None)
    }

    pub fn with(effect: &Value) -> Self {
        let mut rig = Self::new();
        rig.open("effect.json", effect.to_string());
        rig
    }

    pub fn playing(effect: &Value) -> Self {
        let harness::Gpu { device, queue, .. } = harness::Gpu::with_everything();
        let renderer = eframe::egui_wgpu::Renderer::new(
            &device,
            particles::wgpu::TextureFormat::Rgba8Unorm,
            Default::default(),
        );
        let mut rig = Self::in_folder(
            Arc::new(TempDir::new().unwrap()),
            Some(Gpu { device, queue, renderer: Arc::new(RwLock::new(renderer)) }),
        );
        rig.open("effect.json", effect.to_string());
        rig.settle();
        rig
    }

    /// Another run of the editor, as after a crash of this one.
    pub fn restarted(&self) -> Self {
        Self::in_folder(self.folder.clone(), None)
    }

    fn in_folder(folder: Arc<TempDir>, gpu: Option<Gpu>) -> Self {
        let (answer, drafts) = (Answer::default(), folder.path().join("drafts"));
        let dialogs = answer.clone();
        let frame = move |ui: &mut eframe::egui::Ui, editor: &mut Option<Editor>| {
            let system = || Box::new(Desktop::new(drafts.clone(), Box::new(dialogs.clone())));
            editor.get_or_insert_with(|| Editor::new(ui.ctx(), system(), gpu.clone())).show(ui);
        };
        let harness = Harness::builder()
            .with_size([1280.0, 720.0])
            .with_step_dt(1.0 / 30.0)
            .build_ui_state(frame, None);
        Self { harness, folder, answer }
    }

    pub fn editor(&mut self) -> &mut Editor {
        self.harness.state_mut().as_mut().unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn open(&mut self, name: &str, bytes: impl AsRef<[u8]>) {
        let file = self.write(name, bytes);
        self.editor().open_file(&file);
        self.steps(3);
    }

    pub fn answer_with(&self, name: &str) {
        *self.answer.0.lock().unwrap() = Some(self.path(name));
    }

    pub fn drop_file(&mut self, file: PathBuf) {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(file)));
        self.steps(3);
    }

    pub fn text(&mut self) -> String {
        self.editor().text().unwrap()
    }

    pub fn effect(&mut self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    pub fn steps(&mut self, steps: usize) {
        self.harness.run_steps(steps);
    }

    /// Until the preview has caught up.
    pub fn settle(&mut self) {
        let start = std::time::Instant::now();
        while self.editor().is_busy() {
            assert!(start.elapsed().as_secs() < 300, "it never settled");
            self.steps(1);
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    }

    pub fn has(&self, label: &str) -> bool {
        self.harness.query_all_by_label(label).next().is_some()
    }

    pub fn says(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    /// The last of that name, which is the one on top.
    #[track_caller]
    pub fn node<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.harness
            .query_all_by_label(label)
            .last()
            .unwrap_or_else(|| panic!("nothing is named {label:?}"))
    }

    #[track_caller]
    pub fn center(&self, label: &str) -> Pos2 {
        self.node(label).rect().center()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.node(label).scroll_to_me();
        self.steps(2);
        self.node(label).click();
        self.steps(3);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.steps(2);
    }

    pub fn hover(&mut self, at: Pos2) {
        self.harness.hover_at(at);
        self.steps(2);
    }

    /// Into whatever has the focus, in place of what it holds, and then Enter.
    pub fn type_in(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.steps(2);
        self.press(Modifiers::NONE, Key::Enter);
    }

    #[track_caller]
    pub fn enter(&mut self, label: &str, text: &str) {
        self.click(label);
        self.type_in(text);
    }

    pub fn button(&mut self, at: Pos2, pressed: bool, modifiers: Modifiers) {
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.harness.event(Event::PointerButton {
            pos: at,
            button: PointerButton::Primary,
            pressed,
            modifiers,
        });
        self.steps(1);
    }

    /// In several frames.
    pub fn drag_with(&mut self, modifiers: Modifiers, from: Pos2, to: Pos2) {
        self.hover(from);
        self.button(from, true, modifiers);
        (1..=4).for_each(|nth| self.hover(from.lerp(to, nth as f32 / 4.0)));
        self.button(to, false, modifiers);
        self.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.steps(2);
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(Modifiers::NONE, from, to);
    }

    #[track_caller]
    pub fn drag_by(&mut self, label: &str, by: Vec2) {
        self.drag(self.center(label), self.center(label) + by);
    }

    pub fn reveal(&mut self, place: &str) {
        self.editor().reveal(place);
        self.steps(4);
    }

    pub fn undo(&mut self) {
        self.press(Modifiers::COMMAND, Key::Z);
    }
}
