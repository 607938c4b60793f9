//! The functions of `page/page.js`, which owns the document.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./page.js")]
extern "C" {
    pub fn canvas() -> web_sys::HtmlCanvasElement;
    #[wasm_bindgen(js_name = fitCanvas)]
    pub fn fit_canvas() -> bool;
    #[wasm_bindgen(js_name = hasTouchScreen)]
    pub fn has_touch_screen() -> bool;
    #[wasm_bindgen(js_name = isHidden)]
    pub fn is_hidden() -> bool;
    pub async fn sleep(milliseconds: u32);
    #[wasm_bindgen(js_name = processorCount)]
    pub fn processor_count() -> usize;
    #[wasm_bindgen(js_name = startWorker, catch)]
    pub fn start_worker() -> Result<web_sys::Worker, JsValue>;

    /// Names and values in turn.
    pub fn query() -> Vec<String>;
    #[wasm_bindgen(js_name = setQuery)]
    pub fn set_query(name: &str, value: Option<&str>);
    #[wasm_bindgen(js_name = absoluteUrl)]
    pub fn absolute_url(reference: &str) -> String;
    #[wasm_bindgen(catch)]
    pub async fn download(url: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = takeDropped)]
    pub fn take_dropped() -> Vec<web_sys::Blob>;
    #[wasm_bindgen(js_name = nameOf)]
    pub fn name_of(file: &web_sys::Blob) -> String;

    #[wasm_bindgen(js_name = showLoading)]
    pub fn show_loading(share: f32, text: &str);
    #[wasm_bindgen(js_name = showGame)]
    pub fn show_game();
    #[wasm_bindgen(js_name = showError)]
    pub fn show_error(text: &str);
    #[wasm_bindgen(js_name = publishReport)]
    pub fn publish_report(json: &str);
}

/// What JavaScript threw.
pub fn error(thrown: JsValue) -> anyhow::Error {
    let message = thrown.dyn_ref::<js_sys::Error>().map(|error| error.message().into());
    anyhow::Error::msg(message.or_else(|| thrown.as_string()).unwrap_or_default())
}
