//! One game in the window: its input, its quality, and what is shown over it.

use anyhow::Result;
use clap::ValueEnum;
use eframe::egui;
use web_time::Instant;

use super::governor::{Governor, Level};
use super::hud::{Hud, Status};
use super::input::{Command, Input};
use super::panel::{Panel, Settings};
use super::playback::{Need, Playback, Run};
use super::screen::Screen;
use super::{Host, Loading};
use crate::app::App;
use crate::{Flags, Game, Profile, Quality};

/// A window that has grown by this factor of pixels is tried again.
const GROWTH: f32 = 1.5;

/// What a game is opened with.
pub struct Journey<G: Game> {
    pub flags: Flags,
    pub own_flags: G::Flags,
}

impl<G: Game> Clone for Journey<G> {
    fn clone(&self) -> Self {
        Self { flags: self.flags.clone(), own_flags: self.own_flags.clone() }
    }
}

pub struct Session<G> {
    pub playback: Playback<G>,
    /// Until the player takes over.
    pub loading: Option<Loading>,
    input: Input,
    hud: Hud,
    panel: Panel,
    /// The quality that the game has.
    quality: Quality,
    /// Only while the quality is automatic.
    governor: Option<Governor>,
    /// `None` after a break.
    last_frame: Option<Instant>,
}

impl<G: Game> Session<G> {
    pub fn new(app: App<G>, host: &impl Host) -> Self {
        Self {
            quality: Profile::suit(&app.flags, &app.gpu).quality,
            playback: Playback::new(app),
            loading: Some(Loading::building()),
            input: Input::new(host.has_touch_screen()),
            hud: Hud::default(),
            panel: Panel::default(),
            governor: None,
            last_frame: None,
        }
    }

    /// Notes that the window is hidden, so that the game does not leap when it is shown again.
    pub fn interrupt(&mut self) {
        self.last_frame = None;
        self.playback.interrupt();
    }

    pub fn need(&self) -> Result<Need> {
        Ok(match self.playback.need()? {
            Need::Nothing if self.hud.is_fading() => Need::Frame,
            need => need,
        })
    }

    /// Does what needs no frame.
    pub fn work(&mut self, host: &mut impl Host, screen: &Screen) -> Result<()> {
        self.playback.advance(host, &screen.canvas, false)?;
        self.loading.iter_mut().for_each(|loading| loading.follow(&self.playback.app));
        Ok(())
    }

    /// Returns where the player wants to go, if anywhere.
    pub fn frame<H: Host>(
        &mut self,
        ui: &mut egui::Ui,
        host: &mut H,
        screen: &mut Screen,
    ) -> Result<Option<Journey<G>>> {
        let seconds = self.last_frame.replace(Instant::now()).map(|it| it.elapsed().as_secs_f32());
        let (controls, mut commands) = self.input.read(ui);
        if self.loading.is_none() {
            self.playback.take_controls(controls);
        }
        self.govern::<H>(ui, screen, seconds)?;
        self.playback.advance(host, &screen.canvas, true)?;

        let is_tried = self.governor.as_ref().map_or(!self.is_governed(), Governor::has_chosen);
        self.loading.take_if(|_| self.playback.app.game.is_playing() && is_tried);
        match &mut self.loading {
            Some(loading) => {
                loading.follow(&self.playback.app);
                // Under a page's cover, its code compiles and its letters are drawn before they can hold up play.
                if H::IS_PAGE && self.playback.app.frames_drawn > 0 {
                    Hud::warm_up(ui);
                    self.show::<H>(ui, screen, 0.0)?;
                }
                commands.retain(|command| *command == Command::Back && !H::IS_PAGE);
            }
            None => commands.extend(self.show::<H>(ui, screen, seconds.unwrap_or(0.0))?),
        }
        let mut next = None;
        for command in commands {
            next = next.or(self.obey(command, host)?);
        }
        Ok(next)
    }

    /// A script's pictures, and those that are saved, should not depend on the machine, and a software GPU needs no trial.
    fn is_governed(&self) -> bool {
        let app @ App { flags, game, gpu, .. } = &self.playback.app;
        flags.quality.is_none() && !game.is_scripted() && !app.is_captioned() && !gpu.is_software
    }

    /// Brings the quality and the canvas in line with the window, the panel and the GPU.
    fn govern<H: Host>(
        &mut self,
        ui: &egui::Ui,
        screen: &mut Screen,
        seconds: Option<f32>,
    ) -> Result<()> {
        let (pixels, submitted) = (screen.full_pixels(ui), self.playback.backlog.submitted);
        let is_governed = self.is_governed() && self.playback.app.game.is_playing();
        self.governor.take_if(|governor| !is_governed || pixels > GROWTH * governor.pixels);
        let App { flags, gpu, .. } = &self.playback.app;
        let suited = Profile::suit(flags, gpu);
        let level = if is_governed {
            let governor = self.governor.get_or_insert_with(|| Governor::new(pixels, submitted));
            match seconds.filter(|_| self.playback.run == Run::Going) {
                Some(seconds) => {
                    governor.watch(seconds, submitted, self.playback.backlog.finished())
                }
                None => governor.interrupt(),
            }
            governor.level()
        } else if H::IS_PAGE && gpu.is_software && flags.quality.is_none() {
            // As many pixels as the window that the desktop would open.
            Level { quality: suited.quality, most_pixels: (suited.size[0] * suited.size[1]) as f32 }
        } else {
            Level::unlimited(suited.quality)
        };
        if std::mem::replace(&mut self.quality, level.quality) != level.quality {
            self.playback.app.game.set_profile(&Profile { quality: level.quality, ..suited })?;
            self.playback.app.forget_picture();
        }
        // The size that the user asked for stays.
        let most_pixels =
            if self.playback.app.flags.size.is_some() { f32::INFINITY } else { level.most_pixels };
        if screen.fit(&self.playback.app.gpu, ui, most_pixels, H::IS_PAGE)? {
            self.playback.app.resize(screen.size())?;
        }
        Ok(())
    }

    /// The picture, the HUD, the touch controls and the panel. Returns what was clicked.
    fn show<H: Host>(
        &mut self,
        ui: &mut egui::Ui,
        screen: &Screen,
        seconds: f32,
    ) -> Result<Vec<Command>> {
        let is_player = !self.playback.app.game.is_scripted()
            && matches!(self.playback.run, Run::Going | Run::Paused);
        let status = Status {
            guide: is_player.then(|| self.playback.app.game.guide()).transpose()?,
            is_paused: self.playback.run == Run::Paused,
            has_touch: self.input.touch.is_in_use,
            is_page: H::IS_PAGE,
            picture: screen.paint(ui),
        };
        let mut commands = Vec::from_iter(self.hud.show(ui, &self.playback.app, &status, seconds));
        if is_player && self.playback.run == Run::Going {
            self.input.touch.paint(ui);
        }
        let settings = Settings {
            weather: self.playback.app.game.weather(),
            chosen_quality: self.playback.app.flags.quality,
            quality: self.quality,
            size: screen.size(),
            fps: self.hud.fps(),
            at: crate::sources::start(
                &self.playback.app.flags,
                G::HOME,
                &self.playback.app.sources,
            ),
            is_paused: status.is_paused,
        };
        commands.extend(self.panel.show(ui, &settings));
        Ok(commands)
    }

    fn obey<H: Host>(&mut self, command: Command, host: &mut H) -> Result<Option<Journey<G>>> {
        match command {
            Command::Back if self.panel.is_open => self.panel.is_open = false,
            Command::Back if !H::IS_PAGE => host.quit(),
            Command::Pause | Command::Back => match self.playback.run {
                Run::Going => self.playback.run = Run::Paused,
                Run::Paused => self.playback.run = Run::Going,
                Run::Ending | Run::Over => {}
            },
            Command::TogglePanel => self.panel.is_open ^= true,
            Command::ToggleLog => self.hud.shows_log ^= true,
            Command::Help => self.hud.show_help(),
            Command::Share => {
                if let Some(mut flags) = self.playback.app.game.view_flags() {
                    let quality =
                        self.playback.app.flags.quality.and_then(|it| it.to_possible_value());
                    flags.insert(0, ("quality", quality.map(|it| it.get_name().to_owned())));
                    self.hud.notify(host.share(&flags));
                    // On a narrow screen it would cover that notice.
                    self.panel.is_open &= !self.input.touch.is_in_use;
                }
            }
            Command::Reset => {
                self.playback.app.reset()?;
                if self.playback.run == Run::Paused {
                    self.playback.run = Run::Going;
                }
            }
            Command::SetWeather(weather) => {
                // More rain than the GPU can hold leaves the rain as it was.
                if let Err(error) = self.playback.app.game.set_weather(weather) {
                    self.hud.notify(format!("{error:#}"));
                }
                self.playback.app.unsettle_picture();
            }
            Command::SetQuality(quality) => self.playback.app.flags.quality = quality,
            Command::Travel(place) => {
                let flags = Flags { at: Some(place), ..self.playback.app.flags.clone() };
                return Ok(Some(Journey {
                    flags,
                    own_flags: self.playback.app.game.flags_elsewhere(),
                }));
            }
        }
        Ok(None)
    }
}
