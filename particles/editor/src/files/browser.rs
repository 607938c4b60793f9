//! The editor in a web page. `page/start.js` is the other side.

use std::path::Path;

use eframe::egui::DroppedFileHandle;
use wasm_bindgen::prelude::*;

use super::{Post, System, name_of};
use crate::{Editor, Gpu};

#[wasm_bindgen]
extern "C" {
    /// What the page does for the editor.
    pub type Page;
    #[wasm_bindgen(method, js_name = pickFiles)]
    fn pick_files(this: &Page, receive: JsValue);
    #[wasm_bindgen(method)]
    fn download(this: &Page, name: &str, bytes: &[u8]);
    #[wasm_bindgen(method, js_name = keptKeys)]
    fn kept_keys(this: &Page) -> Vec<String>;
    #[wasm_bindgen(method)]
    fn kept(this: &Page, key: &str) -> Option<String>;
    /// Gives the cause of a failure.
    #[wasm_bindgen(method)]
    fn keep(this: &Page, key: &str, text: Option<&str>) -> Option<String>;
    #[wasm_bindgen(method, js_name = noteState)]
    fn note_state(this: &Page, title: &str, draft: Option<&str>);
    #[wasm_bindgen(method)]
    fn address(this: &Page) -> String;
    /// From the address's query or its fragment.
    #[wasm_bindgen(method)]
    fn parameter(this: &Page, name: &str) -> Option<String>;

    #[wasm_bindgen(js_name = reportError)]
    fn report_error(message: &str);
}

/// Hands a panic's message to the page, as an error.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| report_error(&panic.to_string())));
}

/// Those that egui has by default. That feature is off here, since the demo shares this build and has no room for them all.
fn fonts() -> eframe::egui::FontDefinitions {
    use eframe::egui::{FontData, FontDefinitions, FontFamily};
    use epaint_default_fonts::{EGUI_ICONS, HACK_REGULAR, UBUNTU_LIGHT};
    let files = [("code", HACK_REGULAR), ("text", UBUNTU_LIGHT), ("icons", EGUI_ICONS)];
    let from = |first: usize| files[first..].iter().map(|file| file.0.into()).collect();
    let mut fonts = FontDefinitions::empty();
    fonts.font_data =
        files.map(|(name, bytes)| (name.into(), FontData::from_static(bytes).into())).into();
    fonts.families = [(FontFamily::Monospace, from(0)), (FontFamily::Proportional, from(1))].into();
    fonts
}

/// Runs the editor on a canvas.
#[wasm_bindgen]
pub async fn start(canvas: web_sys::HtmlCanvasElement, page: Page) -> Result<(), JsValue> {
    let options = eframe::WebOptions { wgpu_options: crate::wgpu_options(), ..Default::default() };
    let create = Box::new(|creation: &eframe::CreationContext| {
        creation.egui_ctx.set_fonts(fonts());
        let [draft, link, effect] = ["draft", "e", "effect"].map(|name| page.parameter(name));
        let mut editor = Editor::new(
            &creation.egui_ctx,
            Box::new(page),
            creation.wgpu_render_state.as_ref().map(Gpu::from),
        );
        match (link, effect) {
            _ if draft.is_some_and(|id| editor.recover(&id)) => {}
            (Some(link), _) => editor.open_link(&link),
            (None, Some(name)) => editor.open_shipped(&name),
            (None, None) => {}
        }
        Ok(Box::new(editor) as _)
    });
    eframe::WebRunner::new().start(canvas, options, create).await
}

impl System for Page {
    fn has_paths(&self) -> bool {
        false
    }

    fn pick_files(&self, _: Option<&Path>, post: Post) {
        let receive = Closure::<dyn Fn(String, Vec<u8>)>::new(move |name: String, bytes| {
            post.file(name.into(), Ok(bytes))
        });
        self.pick_files(receive.into_js_value());
    }

    fn read_dropped(&self, file: DroppedFileHandle, post: Post) {
        wasm_bindgen_futures::spawn_local(async move {
            post.file(file.path().into(), file.bytes_async().await)
        });
    }

    fn choose_destination(&self, suggested: &Path, post: Post) {
        post.destination(Some(suggested.into()));
    }

    fn store(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        self.download(&name_of(path), bytes);
        Ok(())
    }

    fn kept_keys(&self) -> Vec<String> {
        self.kept_keys()
    }

    fn kept(&self, key: &str) -> Option<String> {
        self.kept(key)
    }

    fn keep(&self, key: &str, text: Option<&str>) -> Result<(), String> {
        self.keep(key, text).map_or(Ok(()), Err)
    }

    fn note_state(&self, title: &str, draft: Option<&str>) {
        self.note_state(title, draft);
    }

    fn address(&self) -> Option<String> {
        Some(self.address())
    }
}
