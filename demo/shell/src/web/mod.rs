//! A web page: the query for flags, the browser's `fetch` and workers, and the document for messages.
//!
//! The page and its workers run one module, and so one `main`.

mod page;

use std::cell::OnceCell;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use eframe::egui::{FontData, FontDefinitions, FontFamily};
use geo_terrain::{BrowserFetcher, SourceOptions, WebWorkers};

use crate::app::App;
use crate::canvas::Canvas;
use crate::window::{Host, Loading, Need, Window, gpu_configuration};
use crate::{Flags, Game, log, query, report};

/// Milliseconds after which a game that has no work between frames is looked at again.
const RESTING_POLL: u32 = 30;
/// Bytes that the heap gets at the start, about what the terrain comes to. Growing it during play makes
/// the browser collect garbage in the middle of a frame. What is never written takes no memory.
const HEAP: usize = 640 << 20;
/// The sources that are no place on a server.
const SOURCE_NAMES: [&str; 7] =
    ["aws", "generated", "generated-mountains", "generated-coast", "usgs", "esri", "none"];

/// Starts a game in the page, which shows any error. `split` takes the flags apart.
pub fn main<G: Game, Line: clap::Parser + 'static>(
    split: fn(Line) -> (Flags, G::Flags),
) -> ExitCode {
    if web_sys::window().is_none() {
        // The page hears what a worker throws.
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        return WebWorkers::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    std::panic::set_hook(Box::new(|panic| page::show_error(&format!("The game {panic}"))));
    _ = std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(HEAP);
    log::start::<G>(None, || Console);
    wasm_bindgen_futures::spawn_local(async move {
        if let Err(error) = start::<G, Line>(split).await {
            page::show_error(&format!("{error:#}"));
        }
    });
    ExitCode::SUCCESS
}

async fn start<G: Game, Line: clap::Parser>(split: fn(Line) -> (Flags, G::Flags)) -> Result<()> {
    let words = page::query();
    let pairs: Vec<_> =
        words.as_chunks().0.iter().cloned().map(|[name, value]| (name, value)).collect();
    let (mut flags, own_flags) = split(query::parse(&pairs)?);
    // Tiles may lie beside the page.
    for source in flags.terrain.iter_mut().chain(&mut flags.imagery) {
        if SOURCE_NAMES.contains(&source.to_lowercase().as_str()) {
            source.make_ascii_lowercase();
        } else if !source.contains("://") {
            *source = page::absolute_url(source);
        }
    }
    let count = page::processor_count().saturating_sub(1).clamp(2, 6);
    let host = Page { workers: Arc::new(WebWorkers::new(count, page::start_worker)?), shown: None };

    let mut options = eframe::WebOptions { dithering: false, ..Default::default() };
    options.wgpu_options = gpu_configuration();
    let (runner, context) = (eframe::WebRunner::new(), Rc::new(OnceCell::new()));
    let own_context = context.clone();
    let open: eframe::AppCreator = Box::new(move |creation| {
        own_context.get_or_init(|| creation.egui_ctx.clone()).set_fonts(fonts());
        Ok(Box::new(Window::<G, _>::open(creation, host, flags, own_flags)?))
    });
    runner.start(page::canvas(), options, open).await.map_err(page::error)?;

    // After a panic, eframe gives out no window.
    while let Some(need) = runner.app_mut::<Window<G, Page>>().map(|mut window| window.work()) {
        if page::fit_canvas() || need == Need::Frame {
            context.get().inspect(|context| context.request_repaint());
        }
        let pause = if need == Need::Work { 0 } else { RESTING_POLL };
        page::sleep(pause).await;
    }
    Ok(())
}

/// One font for all text, since egui's monospaced one is 0.15 MB of the download.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    fonts
        .font_data
        .insert("text".into(), FontData::from_static(epaint_default_fonts::UBUNTU_LIGHT).into());
    fonts.families = [FontFamily::Proportional, FontFamily::Monospace]
        .map(|family| (family, vec!["text".into()]))
        .into();
    fonts
}

struct Page {
    workers: Arc<WebWorkers>,
    /// The progress bar as the document has it.
    shown: Option<Loading>,
}

impl Host for Page {
    const IS_PAGE: bool = true;

    fn source_options(&self, _: &Flags) -> SourceOptions {
        let mut options = SourceOptions::default();
        options.fetcher = Some(Arc::new(BrowserFetcher));
        options.job_runner = Some(self.workers.clone());
        options
    }

    fn download(&self, file: &Path) -> impl Future<Output = Result<Option<Vec<u8>>>> + 'static {
        let url = file.to_string_lossy().into_owned();
        async move {
            let bytes = page::download(&url).await.map_err(page::error)?;
            Ok(Some(js_sys::Uint8Array::new(&bytes).to_vec()))
        }
    }

    fn take_dropped(&mut self) -> Vec<String> {
        let files = page::take_dropped();
        if files.is_empty() {
            return Vec::new();
        }
        self.shown = None;
        BrowserFetcher::add_files(files.into_iter().map(|file| (page::name_of(&file), file)))
    }

    fn check(&self) -> Result<()> {
        self.workers.error().map_or(Ok(()), |error| Err(error.into()))
    }

    fn has_touch_screen(&self) -> bool {
        page::has_touch_screen()
    }

    fn is_hidden(&self) -> bool {
        page::is_hidden()
    }

    fn show_loading(&mut self, loading: Option<Loading>) {
        if self.shown != loading {
            match &loading {
                Some(Loading { share, text }) => page::show_loading(*share, text),
                None => page::show_game(),
            }
            self.shown = loading;
        }
    }

    fn share(&mut self, flags: &[(&str, Option<String>)]) -> &'static str {
        // Whoever follows the link is to see this view, and not a script's.
        let others = [("script", None), ("seconds", None)];
        others
            .iter()
            .chain(flags)
            .for_each(|(name, value)| page::set_query(name, value.as_deref()));
        "This view is now in the address, to be shared."
    }

    fn finish<G: Game>(&mut self, app: &mut App<G>, _: &Canvas) -> Result<()> {
        page::publish_report(&report::to_json(app)?.to_string());
        Ok(())
    }

    fn fail(&mut self, error: anyhow::Error) {
        page::show_error(&format!("{error:#}"));
    }
}

/// The log writes a line at a time.
struct Console;

impl Write for Console {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        web_sys::console::info_1(&String::from_utf8_lossy(line).trim_end().into());
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
