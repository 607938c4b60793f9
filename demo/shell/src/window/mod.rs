//! Playing in a window or a web page. The game draws into a canvas, as it does headless, and eframe
//! shows that under the HUD.

mod backlog;
mod governor;
mod host;
mod hud;
mod input;
mod loading;
mod pace;
mod panel;
mod playback;
mod pointer;
mod screen;
mod session;
mod touch;

use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use eframe::egui;
use eframe::egui_wgpu::{SurfaceConfig, WgpuConfiguration, WgpuSetupCreateNew};
use web_time::Instant;

pub use host::Host;
pub use loading::Loading;
pub use playback::Need;

use crate::app::{App, Supplies};
use crate::{Flags, Game, Gpu, Profile, sources};
use screen::Screen;
use session::{Journey, Session};

/// How often a window that is hidden or at rest on the desktop looks whether it is needed again.
const RESTING_POLL: Duration = Duration::from_millis(200);

/// How eframe is to open the GPU.
pub fn gpu_configuration() -> WgpuConfiguration {
    let setup = WgpuSetupCreateNew {
        instance_descriptor: Gpu::instance_descriptor(),
        power_preference: Gpu::POWER,
        device_descriptor: Arc::new(Gpu::device_descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    };
    let surface = SurfaceConfig::HIGH_THROUGHPUT;
    WgpuConfiguration { surface, wgpu_setup: setup.into(), ..Default::default() }
}

enum Phase<G> {
    Fetching(Pin<Box<dyn Future<Output = Result<Supplies>>>>),
    /// For one turn, in which the progress bar says why it is about to stand still.
    Building(Box<Supplies>),
    Playing(Box<Session<G>>),
    Failed,
}

/// One game after another, as the player goes from place to place.
pub struct Window<G: Game, H> {
    host: H,
    gpu: Gpu,
    screen: Screen,
    phase: Phase<G>,
    /// What the present game is opened with.
    journey: Journey<G>,
    /// What to open again if this place fails to load.
    way_back: Option<Journey<G>>,
    /// For the next game to show.
    notice: Option<String>,
    has_taken_size: bool,
}

impl<G: Game, H: Host> Window<G, H> {
    pub fn open(
        creation: &eframe::CreationContext,
        host: H,
        flags: Flags,
        own_flags: G::Flags,
    ) -> Result<Self> {
        let egui = creation.wgpu_render_state.clone().context("eframe opened no GPU")?;
        let gpu = Gpu::adopt(egui.adapter.clone(), egui.device.clone(), egui.queue.clone());
        creation.egui_ctx.set_theme(egui::Theme::Dark);
        let profile = Profile::choose(&flags, &gpu);
        let screen = Screen::new(&gpu, egui, profile.size, flags.size.filter(|_| H::IS_PAGE))?;
        let journey = Journey { flags, own_flags };
        Ok(Self {
            phase: fetch(&host, &journey),
            host,
            gpu,
            screen,
            journey,
            way_back: None,
            notice: None,
            has_taken_size: false,
        })
    }

    /// Does what needs no frame. A page calls it between frames, since even an empty one can cost its
    /// software GPU a tenth of a second.
    pub fn work(&mut self) -> Need {
        self.open_dropped();
        if matches!(self.phase, Phase::Failed) {
            return Need::Nothing;
        }
        if let Err(error) = self.gpu.check().and(self.host.check()) {
            self.way_back = None;
            self.recover(error);
        } else if self.host.is_hidden() {
            self.interrupt();
            return Need::Nothing;
        } else if let Err(error) = self.move_on() {
            self.recover(error);
        }
        self.report()
    }

    /// Files that cannot be played must not end the game, and ones that can start it again after an error.
    fn open_dropped(&mut self) {
        let dropped = self.host.take_dropped();
        if dropped.is_empty() {
            return;
        }
        let mut next = self.journey.clone();
        (next.flags.dropped, next.flags.at) = (dropped, None);
        if let Phase::Playing(session) = &self.phase {
            next.own_flags = session.playback.app.game.flags_elsewhere();
            self.way_back = Some(self.journey.clone());
        }
        self.set_out(next);
    }

    fn move_on(&mut self) -> Result<()> {
        self.phase = match std::mem::replace(&mut self.phase, Phase::Failed) {
            Phase::Fetching(mut pending) => match sources::poll(pending.as_mut())? {
                Poll::Ready(supplies) => Phase::Building(Box::new(supplies)),
                Poll::Pending => Phase::Fetching(pending),
            },
            Phase::Building(mut supplies) => {
                self.notice.take().into_iter().for_each(|notice| supplies.sources.notify(notice));
                let (Journey { flags, own_flags }, gpu) = (&self.journey, self.gpu.clone());
                let profile = Profile { size: self.screen.size(), ..Profile::suit(flags, &gpu) };
                let app = App::new(gpu, flags.clone(), own_flags, &profile, *supplies)?;
                Phase::Playing(Box::new(Session::new(app, &self.host)))
            }
            Phase::Playing(mut session) => {
                session.work(&mut self.host, &self.screen)?;
                Phase::Playing(session)
            }
            Phase::Failed => Phase::Failed,
        };
        Ok(())
    }

    fn frame(&mut self, ui: &mut egui::Ui) -> Result<()> {
        // Only now is the window's scale known.
        if !std::mem::replace(&mut self.has_taken_size, true) {
            self.host.take_size(&Profile::suit(&self.journey.flags, &self.gpu));
        }
        let Phase::Playing(session) = &mut self.phase else { return Ok(()) };
        let next = session.frame(ui, &mut self.host, &mut self.screen)?;
        self.way_back.take_if(|_| session.loading.is_none());
        if let Some(next) = next {
            let mut back = next.clone();
            back.flags.at = self.journey.flags.at;
            self.way_back = Some(back);
            self.set_out(next);
        }
        Ok(())
    }

    fn loading(&self) -> Option<Loading> {
        match &self.phase {
            Phase::Fetching(_) => Some(Loading::fetching()),
            Phase::Building(_) => Some(Loading::building()),
            Phase::Playing(session) => session.loading.clone(),
            Phase::Failed => None,
        }
    }

    /// Tells the host how loading goes, and says what should come next.
    fn report(&mut self) -> Need {
        self.host.show_loading(self.loading());
        match &self.phase {
            Phase::Fetching(_) | Phase::Building(_) => Need::Work,
            // An error comes again in the frame.
            Phase::Playing(session) => session.need().unwrap_or(Need::Frame),
            Phase::Failed => Need::Nothing,
        }
    }

    fn interrupt(&mut self) {
        if let Phase::Playing(session) = &mut self.phase {
            session.interrupt();
        }
    }

    fn set_out(&mut self, journey: Journey<G>) {
        self.phase = fetch(&self.host, &journey);
        self.journey = journey;
    }

    /// A place that the panel offered must not end the game, whatever the terrain covers.
    fn recover(&mut self, error: anyhow::Error) {
        self.phase = Phase::Failed;
        match self.way_back.take() {
            Some(back) => {
                self.notice = Some(format!("That place could not be loaded: {error:#}"));
                self.set_out(back);
            }
            None => self.host.fail(error),
        }
    }
}

fn fetch<G: Game>(host: &impl Host, journey: &Journey<G>) -> Phase<G> {
    let (flags, started) = (journey.flags.clone(), Instant::now());
    let options = host.source_options(&flags);
    let download = G::file(&journey.own_flags).map(|(flag, file)| (flag, host.download(file)));
    Phase::Fetching(Box::pin(async move {
        let download = match download {
            Some((flag, download)) => download.await.with_context(|| format!("--{flag}"))?,
            None => None,
        };
        Ok(Supplies { sources: sources::open(&flags, G::HOME, options).await?, download, started })
    }))
}

impl<G: Game, H: Host> eframe::App for Window<G, H> {
    #[cfg(target_family = "wasm")]
    fn as_any_mut(&mut self) -> Option<&mut dyn std::any::Any> {
        Some(self)
    }

    /// This alone is called while eframe knows the window to be covered or minimised.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        if context.input(|input| input.viewport().visible()) == Some(false) {
            self.interrupt();
        } else if !H::IS_PAGE {
            self.work();
        }
        if !H::IS_PAGE {
            context.request_repaint_after(RESTING_POLL);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if self.host.is_hidden() {
            return;
        }
        if let Err(error) = self.frame(ui) {
            self.recover(error);
        }
        self.loading().filter(|_| !H::IS_PAGE).inspect(|loading| loading.paint(ui));
        match self.report() {
            Need::Frame => ui.request_repaint(),
            Need::Work if !H::IS_PAGE => ui.request_repaint(),
            Need::Work | Need::Nothing => {}
        }
    }

    fn on_exit(&mut self) {
        let Flags { screenshot, report, .. } = &self.journey.flags;
        let finished = match &mut self.phase {
            Phase::Playing(session) => session.playback.finish(&mut self.host, &self.screen.canvas),
            Phase::Fetching(_) | Phase::Building(_) if screenshot.is_some() || report.is_some() => {
                Err(anyhow!("the world had not loaded, so there is no picture or report"))
            }
            _ => Ok(()),
        };
        finished.unwrap_or_else(|error| self.host.fail(error));
    }
}
